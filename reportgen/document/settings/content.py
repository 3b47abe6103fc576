"""The keys that say what a page shows: its sections, notation, parts of lessons and chunks."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from reportgen.document.settings.fields import Fold, Inches, Keys, TextList, TextValue, converted, described
from reportgen.document.yaml_text import typed


class Section(Keys):
    """Any other key is an option of the lesson or of the code."""

    model_config = ConfigDict(extra="allow")

    heading: TextValue | None = None
    level: float = described("The depth of the heading, from 1 to 5; or a lesson's confidence level.", 1)
    text: TextValue | None = described("Markdown.")
    code: TextValue | None = described("Python.")
    lesson: str | None = None
    include: str | None = described("A Markdown file.")
    solution: bool = described("Shows this section only in the key.", False)

    @property
    def level_is_option(self) -> bool:
        return bool(self.lesson) and "level" in self.model_fields_set and (not self.heading or self.level < 1)

    @property
    def depth(self) -> int:
        return 1 if self.level_is_option else int(self.level)

    @model_validator(mode="after")
    def whole_depth(self) -> Self:
        if not self.level_is_option and self.level not in range(1, 6):
            raise ValueError("a heading's 'level' should be a whole number from 1 to 5")
        return self


class NotationSettings(Keys):
    transpose: Literal["top", "T", "prime"] = "top"
    vectors: Literal["plain", "bold", "underline"] = "plain"
    residual_ss: Literal["RSS", "SSE", "SSR", "SSRes"] = "RSS"
    regression_ss: Literal["RegSS", "SSR", "SSReg", "SSM", "ESS", "MSS"] = "RegSS"
    total_ss: Literal["TSS", "SST", "SSTO", "SYY"] = "TSS"
    p_counts_intercept: bool = False
    matrices: bool = described("False teaches with sums and means.", True)
    estimates: Literal["beta-hat", "b"] = "beta-hat"
    error_variance: Literal["sigma-hat", "s", "MSE"] = "sigma-hat"

    @model_validator(mode="after")
    def distinct(self) -> Self:
        if self.residual_ss == self.regression_ss:
            raise ValueError("the residual and regression sums of squares need different names")
        return self


def _comma_separated(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


_PartNames: TypeAlias = Annotated[list[str], converted(_comma_separated, str | list[str])]


class PartChoices(Keys):
    """Each list holds kinds of part, or parts' names."""

    show: _PartNames | None = described("Shows only these kinds or parts.")
    hide: _PartNames = described("Leaves out these kinds or parts.", [])
    add: _PartNames = described("Shows these kinds or parts as well.", [])
    replace: dict[str, TextValue] = described("A part's name → Markdown to stand in its place.", {})
    echo: bool | None = described("False leaves out the code.")
    code_fold: Fold | None = described("True folds the code.")


class ChunkOptions(Keys):
    echo: bool = described("Shows the code.", True)
    eval: bool = described("Runs the code.", True)
    output: Annotated[Literal[True, False, "asis"], BeforeValidator(typed)] = True
    include: bool = described("False hides both the code and its output.", True)
    warning: bool = True
    message: bool = True
    error: bool = described("Shows an exception on the page, and goes on.", False)
    results: Literal["markup", "hide", "asis", "hold"] = "markup"
    fig_show: Literal["asis", "hide", "hold"] = "asis"
    code_fold: Fold = False
    code_summary: TextValue = ""
    label: TextValue | None = None
    fig_cap: TextList = []
    fig_alt: TextList = []
    fig_width: Inches | None = None
    fig_height: Inches | None = None
    fig_asp: float | None = described("The figure's height as a share of its width.", gt=0, le=10)
    out_width: TextValue | None = None
    tbl_cap: TextList = []
    purl: bool = described("False keeps the code out of scripts and notebooks.", True)


class KnitrSettings(Keys):
    opts_chunk: dict[str, Any] = Field(default={}, alias="opts_chunk", description="Defaults for chunks.")
    opts_knit: dict[str, Any] = Field(default={}, alias="opts_knit", description="Such as root.dir.")

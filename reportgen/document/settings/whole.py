"""The keys at the top level of a spec."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from reportgen.document.settings.analysis import DataSettings, HypothesisSettings, ModelSettings
from reportgen.document.settings.content import (
    ChunkOptions,
    KnitrSettings,
    NotationSettings,
    PartChoices,
    Section,
)
from reportgen.document.settings.fields import (
    ANY_CASE,
    Alpha,
    Fold,
    Keys,
    TextList,
    TextValue,
    as_list,
    converted,
    described,
    short_for,
)
from reportgen.document.yaml_text import typed


class AuthorSettings(Keys):
    name: str
    affiliation: str = ""


class Variants(Keys):
    count: int | None = Field(None, ge=1, le=10_000)
    roster: str | None = described("A table with a row for each student.")
    id: str | None = described("The roster's column of IDs.")

    @model_validator(mode="after")
    def one_kind(self) -> Self:
        if self.model_fields_set not in ({"count"}, {"roster", "id"}):
            raise ValueError("give either 'count', or both 'roster' and 'id'")
        return self


_Author: TypeAlias = Annotated[AuthorSettings, short_for("name", AuthorSettings | str)]
_Data: TypeAlias = Annotated[DataSettings, short_for("path", DataSettings | str)]
_Model: TypeAlias = Annotated[ModelSettings, short_for("formula", ModelSettings | str)]
_Hypothesis: TypeAlias = Annotated[HypothesisSettings, short_for("h0", HypothesisSettings | str | list[str])]
_Section: TypeAlias = Annotated[Section, short_for("lesson", Section | str)]
_Download: TypeAlias = Literal["script", "notebook", "data"]


class Settings(Keys):
    title: TextValue | None = described("The file's name by default.")
    subtitle: TextValue = ""
    abstract: TextValue = described("Markdown that stands before the first section.", "")
    author: Annotated[list[_Author], converted(as_list, _Author | list[_Author])] = []
    date: TextValue = ""
    lang: str = described("The language of the text, such as en or fr-CA.", "en", pattern=r"^\w+(-\w+)*$")
    appendix: str | None = described("A letter, such as C.", pattern=r"^[A-Za-z]$")
    data: _Data | None = None
    datasets: dict[str, _Data] = described("Name → data, for a document with several.", {})
    models: dict[str, _Model] = described("Name → an R formula.", {})
    hypotheses: dict[str, _Hypothesis] = described(
        "Name → a statement about the coefficients, or a test.", {}
    )
    sections: list[_Section] = described("The outline; by default it follows from the models.", [])
    alpha: Alpha = described("The level of tests and intervals.", 0.05)
    digits: int = described("Significant digits of printed results.", 7, ge=1, le=15)
    seed: int = described("Seeds every random draw.", 1, ge=0, lt=2**31)
    params: Annotated[dict[str, Any], BeforeValidator(typed)] = described("Name → value; -P overrides.", {})
    notation: NotationSettings = Field(default_factory=NotationSettings)
    macros: str = described("LaTeX definitions, or a .tex file of them.", "")
    language: Annotated[Literal["python", "r"], ANY_CASE] = described("Of the lessons' code.", "python")
    library: Literal["reportgen", "statsmodels"] = described("Whose calls Python lessons show.", "reportgen")
    lessons: PartChoices = Field(default_factory=PartChoices, description="Defaults for every lesson.")
    checks: bool = described("False leaves the marks and the list of checks off the page.", True)
    toc: bool = True
    number_sections: bool = True
    code_fold: Fold = False
    execute: ChunkOptions = Field(default_factory=ChunkOptions, description="Defaults for chunks.")
    timeout: float = described("Seconds that one chunk or lesson may run.", 600, gt=0, le=10**6)
    embed_resources: bool = True
    downloads: Annotated[list[_Download], converted(as_list, _Download | list[_Download])] = []
    templates: str | None = described("A folder searched before the built-in templates.")
    css: TextList = described("An extra style sheet.", [])
    bibliography: TextList = described("Files of sources to cite: BibTeX, BibLaTeX, or CSL JSON or YAML.", [])
    references: list[dict[str, Any]] = described("Sources to cite, typed here in CSL YAML.", [])
    nocite: TextList = described("Sources to list though nothing cites them: '@key', or '@*' for all.", [])
    csl: str | None = described("A CSL file, which sets the style of citations.")
    reference_section_title: TextValue = described("The heading over the list of sources.", "")
    suppress_bibliography: bool = described("True leaves out the list of sources.", False)
    slide_level: int | None = described("The deepest heading that starts a slide.", ge=0, le=6)
    incremental: bool = described("Slides show a list one item at a time.", False)
    reference_doc: str | None = described("A Word file whose styles --to docx takes.")
    variants: Variants | None = None
    paper: Annotated[Literal["letter", "a4"], ANY_CASE] = "letter"
    name_line: bool | None = described("A line for the student's name. By default, where there are points.")
    knitr: KnitrSettings = Field(default_factory=KnitrSettings, description="As in Quarto, for R chunks.")
    cache: bool = described("Reuse the results of your own code while its inputs are unchanged.", False)
    freeze: bool = described("The same as `cache`.", False)
    enabled: bool = described("Under `execute`: false runs no chunk.", True)
    ignore: TextList = described("Keys and options of Quarto or knitr to do without, such as filters.", [])

    @property
    def tables(self) -> dict[str, DataSettings]:
        """Every dataset by name, the default one first."""
        return ({"data": self.data} if self.data else {}) | self.datasets

    def models_of(self, hypothesis: str) -> list[str]:
        """The model that a hypothesis is tested in, then any that it is tested against. A `test` has none."""
        given = self.hypotheses[hypothesis]
        if given.test:
            return []
        return [given.model or next(iter(self.models)), *filter(None, [given.against])]

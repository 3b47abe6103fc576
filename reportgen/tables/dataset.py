"""A table, with the code that gives the same table in Python and in R."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions import Node, columns_in
from reportgen.report import Language
from reportgen.tables.levels import factors_in_r
from reportgen.tables.rows.names import identifying_columns
from reportgen.tables.script import TableScript
from reportgen.tables.spec import DataSpec, Label

_R_IN_UTF8 = 'if (!l10n_info()$`UTF-8`) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))\n'


@dataclass(frozen=True, eq=False)
class Dataset:
    """The code assumes that numpy and pandas are imported as np and pd."""

    frame: pd.DataFrame  # after every step
    as_read: pd.DataFrame  # what the Python of `reading` gives
    before_steps: pd.DataFrame  # `as_read`, with its rows repeated by `counts` and labelled as in `frame`
    spec: DataSpec
    reader: TableScript = field(repr=False)
    stepper: TableScript = field(repr=False)
    how: str  # one line for the console
    dropped: tuple[tuple[str, int], ...]  # ("where" or "sample", a number of rows)
    labels: Mapping[str, Label]  # only of the columns that have one
    observation: tuple[str, str]  # what a row is: the singular and the plural
    shown_as: str = ""  # the path as typed, or the URL without its secrets
    origin: str = ""  # names the source among the inputs of a build
    sha256: str = ""
    file_name: str = "data.csv"
    # A document narrows these three, so that its code spells out no value of a column that it never uses.
    used: tuple[str, ...] = ()  # the columns of its models and tests, in the table's order
    named: Collection[str] | None = None  # those, and any that its lessons or code name; None for all
    whole: bool = True  # whether some code may look at the other columns too

    @property
    def rows_read(self) -> int:
        return len(self.as_read)

    @property
    def labelled(self) -> bool:
        """Whether the rows have names, and not just numbers."""
        return self.frame.index.dtype.kind not in "iu"

    @property
    def derived(self) -> dict[str, Node]:
        """What `derive` made from columns that the table still has, with means and such written out."""
        made = self.stepper.derived.items()
        return {name: node for name, node in made if {name, *columns_in(node)} <= set(self.frame.columns)}

    def columns_to_show(self, asked: Sequence[str] | None = None) -> list[str]:
        """What a lesson's option `columns` asks for. By default those used, or all that name nobody."""
        names = list(self.frame.columns)
        if not asked:
            private = [] if self.used else identifying_columns(self.frame, self.spec)
            return list(self.used) or [name for name in names if name not in private] or names
        if list(asked) == ["all"]:
            return names
        for name in asked:
            if name not in names:
                raise ReportError(f"there is no column '{name}'", suggest(name, map(str, names), "columns"))
        return list(dict.fromkeys(asked))

    def reading(self, language: Language, file: str | None = None) -> str:
        """Code that gives `as_read`, from the document's folder or else from the local `file`."""
        code = self.reader.code(language, self._needed(), file)
        return _R_IN_UTF8 + code if code and language == "r" and self.reader.needs_utf8 else code

    def steps(self, language: Language) -> str:
        """Code that turns `as_read` into `frame`."""
        last = TableScript(self.stepper.name, self.frame)
        if language == "r":
            factors_in_r(last, self.frame.columns if self.named is None else self.named, others=self.whole)
        return _joined(self.stepper.code(language, self._needed()), last.code(language))

    def code(self, language: Language, file: str | None = None) -> str:
        return _joined(self.reading(language, file), self.steps(language))

    def _needed(self) -> set[str]:
        wanted = self.frame.columns if self.whole or self.named is None else self.named
        return {*wanted, *self.stepper.columns_read}


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, (part.strip() for part in parts)))

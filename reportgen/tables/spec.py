"""What a document asks of one table."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from reportgen.errors import Location, located

CellValue = str | int | float | bool


class Label(NamedTuple):
    """What a column measures, in words. `unit` is empty if none is known."""

    text: str
    unit: str = ""


@dataclass(frozen=True)
class DataSpec:
    """The data keys. None leaves a choice to be made from the file."""

    path: str | None = None
    sheet: str | int | None = None  # a name, or a position counted from 1
    object: str | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip: int | None = None
    columns: Sequence[str] | None = None
    missing: Sequence[CellValue] | None = None
    drop_rows: Sequence[CellValue] | None = None  # by number or by first cell
    keep_rows: Sequence[CellValue] | None = None
    counts: str | Literal[False] | None = None  # False says that no column holds counts
    factors: Mapping[str, Sequence[CellValue] | None] = field(default_factory=dict)
    derive: Mapping[str, str] = field(default_factory=dict)
    where: str | None = None
    sample: int | None = None
    select: Sequence[str] | None = None
    row_names: bool | None = None
    labels: Mapping[str, Label] = field(default_factory=dict)
    observation: Sequence[str] | None = None  # the singular, and the plural if it is given
    lines: Mapping[str, Location] = field(default_factory=dict)  # by key: "path", "derive.NAME", …

    def at(self, key: str) -> AbstractContextManager[None]:
        """Place an error raised inside at the line of `key`, or of the nearest key whose line is known."""
        where = self.lines.get(key) or self.lines.get(key.partition(".")[0]) or self.lines.get("path")
        return located(where) if where else nullcontext()

"""Markdown with holes in it. Each hole holds a piece that every format sets in its own way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from reportgen.errors import Location
from reportgen.render.math.formula import Formula
from reportgen.report import Box, Cell, Figure, Heading, Math, Output, Reference, Text

# Private-use characters, which mean nothing to Markdown.
HOLE = re.compile("\ue000(\\d+)\ue001")
HOLE_MARKS = re.compile("[\ue000\ue001]")


@dataclass(frozen=True)
class Listing:
    """Code to show, whether or not it ran."""

    language: str
    source: str


@dataclass(frozen=True)
class PipeTable:
    """A table typed in Markdown; its piece's body holds the rows."""


@dataclass(frozen=True)
class RawHtml:
    """An element such as `<style>` or `<pre>`, whose content is not Markdown."""

    html: str


@dataclass(frozen=True)
class TagLine:
    """A line that starts with a block-level tag; its piece's body holds the line."""


@dataclass(frozen=True)
class Footnote:
    """A footnote; its piece's body holds the text."""


@dataclass(frozen=True)
class BareReference:
    """LaTeX's `\\ref` or `\\eqref`: a number without its noun."""

    label: str
    parenthesised: bool


Record: TypeAlias = (
    Text | Math | Reference | Figure | Heading | Cell | Box | Output
    | Listing | PipeTable | RawHtml | TagLine | Footnote | BareReference
)  # fmt: skip


@dataclass(eq=False)
class Piece:
    """A record with its Markdown. Numbering and resolving fill in the later fields."""

    record: Record
    where: Location
    label: str | None = None
    title: str = ""  # a heading's text, a caption, a box's title
    body: str = ""
    solution: bool = False  # whether it is a solution or stands in one
    number: str = ""
    name: str = ""  # "Figure 2", "Exercise C.1", "Note"; for a reference, what it reads
    anchor: str = ""
    page: str = ""  # for a reference to another page, that page's stem
    level: int = 0  # of a heading; the top level is 1
    formula: Formula | None = None
    mathml: str = ""

    @property
    def is_display(self) -> bool:
        """Whether it is a formula on lines of its own."""
        if not (isinstance(self.record, Math) and self.formula and self.mathml):
            return False
        return self.record.display or bool(self.formula.tag)


@dataclass
class Pieces:
    all: list[Piece] = field(default_factory=list)

    def hole(self, piece: Piece) -> str:
        self.all.append(piece)
        return f"\ue000{len(self.all) - 1}\ue001"

    def __getitem__(self, hole: re.Match[str]) -> Piece:
        return self.all[int(hole[1])]

    def within(self, markdown: str) -> Iterator[Piece]:
        """The pieces in its own holes, not those inside them."""
        return (self[hole] for hole in HOLE.finditer(markdown))

    def as_typed(self, code: str) -> str:
        """Code with whatever was lifted out of it, in the belief that it was prose, put back."""

        def typed(hole: re.Match[str]) -> str:
            match record := self[hole].record:
                case Math():
                    return f"$${record.tex}$$" if record.display else f"${record.tex}$"
                case Reference():
                    return f"@{record.label}"
            return record.text if isinstance(record, Text) else ""

        return HOLE.sub(typed, code)

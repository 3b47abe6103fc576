"""The records of a finished report: plain, immutable values that every format is rendered from."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from reportgen.errors import Location

Language: TypeAlias = Literal["python", "r"]


@dataclass(frozen=True)
class Markup:
    """Markdown source, with math, references, images and live values already taken out."""

    text: str


@dataclass(frozen=True)
class Text:
    """Characters to show as they are, whatever they would mean in Markdown or HTML."""

    text: str


@dataclass(frozen=True)
class Math:
    """LaTeX without its dollar signs. A bare environment keeps its `\\begin` and `\\end`."""

    tex: str
    display: bool
    where: Location
    label: str | None = None


@dataclass(frozen=True)
class Reference:
    """`@eq-name`, or its `fig-`, `tbl-`, `sec-` and theorem-like kin; `label` is all after the `@`."""

    label: str
    where: Location


@dataclass(frozen=True)
class Figure:
    """A plot or a local image. One with a caption or a label is numbered."""

    media_type: str
    data: bytes
    alt: str = ""
    caption: "Inline" = ()
    label: str | None = None
    width: str | None = None  # a CSS length


Span: TypeAlias = Markup | Text | Math | Reference | Figure
Inline: TypeAlias = tuple[Span, ...]


@dataclass(frozen=True)
class Code:
    """Whole statements of a chunk, up to one that gave output."""

    language: Language
    source: str
    script: str  # what does the same in a script: a displayed value is printed; "" if it did not run
    shown: bool = True
    reads_data: bool = False  # if so, `source` runs in a student's folder and `script` in the document's

    def runnable(self, notebook: bool, data_beside: bool) -> str:
        """The code for a script or a notebook. With `data_beside`, it finds the data in its own folder."""
        return self.source if (data_beside if self.reads_data else notebook) else self.script


@dataclass(frozen=True)
class Printed:
    text: str


@dataclass(frozen=True)
class Condition:
    kind: Literal["message", "warning", "error"]
    text: str


@dataclass(frozen=True)
class Table:
    """Cells as finished text. The first `stub` columns label the rows."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[bool, ...]
    stub: int = 0
    note: str = ""  # says what was left out of a long table
    caption: Inline = ()
    label: str | None = None


@dataclass(frozen=True)
class Html:
    """An object's own notebook representation, with plain text for formats that hold no HTML."""

    html: str
    text: str


@dataclass(frozen=True)
class Verbatim:
    """Markdown that code wrote. The runner parses it into blocks, so no finished report holds one."""

    markdown: str


Output: TypeAlias = Code | Printed | Condition | Table | Figure | Html | Verbatim


@dataclass(frozen=True)
class Prose:
    """Lines of Markdown as typed, indentation included. A list may run on across other blocks."""

    spans: Inline
    where: Location


@dataclass(frozen=True)
class Heading:
    level: int
    spans: Inline
    where: Location
    label: str | None = None
    numbered: bool = True


@dataclass(frozen=True)
class Cell:
    """A chunk's code and output, in the order they happened."""

    outputs: tuple[Output, ...]
    where: Location
    indent: int = 0  # above 0 inside a list item
    fold: Literal["closed", "open"] | None = None
    summary: str = "Code"
    checked: tuple[str, ...] = ()  # the results of this cell that agreed with the engine


@dataclass(frozen=True)
class Box:
    """A `:::` block. `kind` is `callout-note` or its kin, `exercise`, `solution`, `theorem`, … or a class."""

    kind: str
    blocks: "tuple[Block, ...]"
    where: Location
    title: Inline = ()
    label: str | None = None
    fold: Literal["closed", "open"] | None = None
    indent: int = 0


Block: TypeAlias = Prose | Heading | Cell | Box


@dataclass(frozen=True)
class Check:
    """A by-hand result that agreed with the engine's."""

    label: str
    lesson: str
    subject: str  # the model or hypothesis
    rule: str  # what agreement meant: "exactly", "to 7 digits", …


@dataclass(frozen=True)
class Source:
    """A table that the report read."""

    shown_as: str  # the path or URL as the page's code spells it
    sha256: str
    file_name: str
    content: bytes | None = None  # held only when the data are to be published


@dataclass(frozen=True)
class Author:
    name: str
    affiliation: str = ""


@dataclass(frozen=True)
class Report:
    where: Location
    title: Inline
    blocks: tuple[Block, ...]
    subtitle: Inline = ()
    authors: tuple[Author, ...] = ()
    date: str = ""
    lang: str = "en"
    appendix: str | None = None  # a letter
    chapter: int | None = None
    toc: bool = True
    number_sections: bool = True
    embed_resources: bool = True
    css: str = ""
    templates: str | None = None  # a folder searched before the built-in one
    macros: Math | None = None
    language: Language = "python"  # of the script and the notebook
    preamble: Mapping[Language, str] = field(default_factory=dict)  # a script's first lines
    downloads: tuple[str, ...] = ()
    solutions: bool = False
    variant: str | None = None
    checks: tuple[Check, ...] = ()
    sources: tuple[Source, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    results: Mapping[str, Any] = field(default_factory=dict)  # "models" and "hypotheses", ready for JSON


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block in reading order, each box before its contents."""
    for block in blocks:
        yield block
        if isinstance(block, Box):
            yield from walk(block.blocks)

"""The records of a finished report: plain, immutable values that every format is rendered from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from operator import is_not
from typing import Any, ClassVar, Literal, Self, TypeAlias

from reportgen.errors import Location
from reportgen.phrases import Phrases

Language: TypeAlias = Literal["python", "r"]


class Node:
    """A part of a document's tree. The kinds that are typed in Markdown are in `markup/nodes.py`."""

    branches: ClassVar[tuple[str, ...]] = ()  # the fields that hold other nodes, in reading order

    def inside(self) -> Iterator["Node"]:
        for name in self.branches:
            yield from getattr(self, name)

    def map(self, change: Callable[[tuple["Node", ...]], Iterable["Node"]]) -> Self:
        """The node with `change` applied to each of its sequences of nodes."""
        changed = {}
        for name in self.branches:
            before, after = getattr(self, name), tuple(change(getattr(self, name)))
            if len(before) != len(after) or any(map(is_not, before, after)):
                changed[name] = after
        return replace(self, **changed) if changed else self  # type: ignore[type-var]


Block: TypeAlias = Node
Inline: TypeAlias = tuple[Node, ...]


@dataclass(frozen=True)
class Figure(Node):
    """A plot or a local image. One with a caption or a label is numbered."""

    branches = ("caption",)
    media_type: str
    data: bytes
    alt: str = ""
    caption: Inline = ()
    label: str | None = None
    width: str | None = None  # a CSS length


@dataclass(frozen=True)
class Code(Node):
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
class Printed(Node):
    text: str


@dataclass(frozen=True)
class Message(Node):
    """A message, warning or error that a chunk gave."""

    kind: Literal["message", "warning", "error"]
    text: str


@dataclass(frozen=True)
class Table(Node):
    """Cells as finished text. The first `stub` columns label the rows."""

    branches = ("caption",)
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[bool, ...]
    stub: int = 0
    rows_shown: tuple[int, int] | None = None  # how many of how many, if some were left out
    columns_shown: tuple[int, int] | None = None
    # The rows again, with the same decimals down each column; empty if that changes nothing.
    even_rows: tuple[tuple[str, ...], ...] = ()
    caption: Inline = ()
    label: str | None = None


@dataclass(frozen=True)
class Html(Node):
    """An object's own notebook representation, with plain text for formats that hold no HTML."""

    branches = ("content",)
    html: str
    text: str
    content: Inline = ()  # the same HTML cut at its formulas, if it has any


@dataclass(frozen=True)
class Verbatim(Node):
    """Markdown that code wrote. The runner parses it into blocks, so no finished report holds one."""

    markdown: str


@dataclass(frozen=True)
class Gap(Node):
    """Stands for code that ran, but that this reader may not have."""


Output: TypeAlias = Code | Gap | Printed | Message | Table | Figure | Html | Verbatim


@dataclass(frozen=True)
class Cell(Node):
    """A chunk's code and output, in the order they happened."""

    branches = ("outputs",)
    outputs: tuple[Output, ...]
    where: Location
    fold: Literal["closed", "open"] | None = None
    summary: str = ""  # the author's words for the fold
    holds: Literal["code", "set-up", "figure-code"] = "code"  # names a fold that has no summary
    checked: tuple[str, ...] = ()  # the results of this cell that agreed with the engine

    @property
    def fold_is_printed(self) -> bool:
        return self.holds == "code"


@dataclass(frozen=True)
class Check:
    """A by-hand result that agreed with the engine's."""

    label: str
    lesson: str
    subject: str  # the model or hypothesis
    rule: str  # what agreement meant: "exactly", "to 7 digits", …


@dataclass(frozen=True)
class TableCredit:
    """Names a table that the report read, with its checksum."""

    shown_as: str  # the path or URL as the page's code spells it
    sha256: str
    file_name: str
    content: bytes | None = None  # held only when the data are to be published


@dataclass(frozen=True)
class Author:
    name: str  # this and the affiliation are plain text, for templates
    affiliation: str
    words: Inline  # both, with their links, emphasis and footnotes


@dataclass(frozen=True)
class Bibliography:
    files: tuple[tuple[str, str], ...]  # the name and text of each
    style: str = ""  # the text of a CSL file
    references: tuple[Mapping[str, Any], ...] = ()  # sources that are typed among the keys
    nocite: str = ""  # citations of sources to list all the same
    title: str | None = "References"  # of the list of sources; None if there is to be no list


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
    macros: str = ""  # LaTeX definitions
    bibliography: Bibliography | None = None
    reference_doc: str | None = None  # the Word file whose styles ours takes
    slide_level: int | None = None  # the deepest heading that starts a slide, if not all do
    incremental: bool = False
    is_deck: bool = False  # whether its source names no format but slides
    in_project: bool = False  # of Quarto or bookdown, which let a label be used twice
    profiles: frozenset[str] = frozenset()  # these two settle `when-profile` and `when-meta`
    metadata: Mapping[str, Any] = field(default_factory=dict)
    language: Language = "python"  # of the script and the notebook
    preamble: Mapping[Language, str] = field(default_factory=dict)  # a script's first lines
    downloads: tuple[str, ...] = ()
    solutions: bool = False
    variant: str | None = None
    seed: int = 1  # with the variant, it shuffles choices
    paper: str = "letter"
    name_line: bool | None = None  # by default, where there are points
    checks: tuple[Check, ...] = ()
    shows_checks: bool = True
    sources: tuple[TableCredit, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    results: Mapping[str, Any] = field(default_factory=dict)  # "models" and "hypotheses", ready for JSON

    @property
    def phrases(self) -> Phrases:
        return Phrases.of(self.lang, self.metadata)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Every node in reading order, each before those inside it."""
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        for name in reversed(node.branches):
            waiting += getattr(node, name)[::-1]

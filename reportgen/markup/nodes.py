"""What can be typed in Markdown. The nodes that have to be run are in `steps.py`."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from reportgen.errors import Location
from reportgen.markup.attributes import Attributes
from reportgen.report import Figure, Inline, Node


@dataclass(frozen=True)
class Parent(Node):
    branches: ClassVar[tuple[str, ...]] = ("children",)
    children: tuple[Node, ...]


@dataclass(frozen=True)
class Text(Node):
    """Characters to show as they are, whatever they would mean in Markdown or HTML."""

    text: str
    typed: str = field(default="", compare=False)  # the Markdown source, if an author typed it


@dataclass(frozen=True)
class InlineCode(Node):
    text: str


@dataclass(frozen=True)
class Raw(Node):
    """HTML, which is passed on as it is."""

    html: str


@dataclass(frozen=True)
class LineBreak(Node):
    pass


@dataclass(frozen=True)
class Math(Node):
    """LaTeX without its dollar signs. A bare environment keeps its `\\begin` and `\\end`."""

    tex: str
    display: bool
    where: Location
    label: str | None = None
    otherwise: str = ""  # what to show if it is no formula after all; without this, that is an error


@dataclass(frozen=True)
class Definitions(Node):
    """Hidden LaTeX that is kept only for the macros that it defines."""

    tex: str


@dataclass(frozen=True)
class Reference(Node):
    r"""A cross-reference.

    `@fig-a` reads "Figure 1", `\ref{fig-a}` reads "1", and `\eqref{eq-a}` reads "(1)".
    """

    label: str
    where: Location
    style: Literal["name", "ref", "eqref"] = "name"


@dataclass(frozen=True)
class Mention(Node):
    """An `@word` that is not a label or a citation. It shows the number of that example, or else itself."""

    name: str


@dataclass(frozen=True)
class Citation(Parent):
    """`[@key, p. 3]` or `@key` in a document with a bibliography.

    Its children are shown if the key is unknown.
    """

    typed: str
    keys: tuple[str, ...]
    where: Location


@dataclass(frozen=True)
class Styled(Parent):
    tag: str  # as in HTML: strong, em, del, sub, sup, u or code


@dataclass(frozen=True)
class Span(Parent):
    attributes: Attributes


@dataclass(frozen=True)
class Link(Parent):
    branches = ("children", "address")
    address: Inline  # text, in which a live value may stand
    title: str = ""


@dataclass(frozen=True)
class NamedLink(Parent):
    """`[text][name]` or `[name]`: a link if a `LinkAddress` has the name, or else text in brackets."""

    name: str
    suffix: Inline  # the second brackets, as text
    is_image: bool = False  # it was typed after a `!`


@dataclass(frozen=True)
class LinkAddress(Node):
    name: str
    address: str
    title: str
    picture: Figure | None = None  # what is there, if it is a local image


@dataclass(frozen=True)
class Footnote(Parent):
    """A note where it is cited. One with a name is only defined here, for a `FootnoteMark` to cite."""

    where: Location
    name: str = ""


@dataclass(frozen=True)
class FootnoteMark(Node):
    name: str


@dataclass(frozen=True)
class Paragraph(Parent):
    where: Location


@dataclass(frozen=True)
class Heading(Parent):
    level: int
    where: Location
    attributes: Attributes = field(default_factory=Attributes)


@dataclass(frozen=True)
class Box(Parent):
    """A `:::` block. `kind` is `callout-note` or its kin, `exercise`, `solution`, `tab`, … or a class."""

    branches = ("title", "children")
    kind: str
    where: Location
    title: Inline = ()
    label: str | None = None
    fold: Literal["closed", "open"] | None = None
    attributes: Attributes = field(default_factory=Attributes)


@dataclass(frozen=True)
class BoxEdge(Parent):
    """A `:::` line that can be paired only after the run. Its children are what follows the colons."""

    where: Location


@dataclass(frozen=True)
class Quotation(Parent):
    where: Location


@dataclass(frozen=True)
class Item(Parent):
    where: Location
    label: str = ""  # of an example, `(@label)`


@dataclass(frozen=True)
class ItemList(Parent):
    style: str  # "-" for bullets, "@" for examples, or what it counts in: "1", "a", "A", "i" or "I"
    where: Location
    start: int = 1
    tight: bool = True  # no blank lines set its items apart
    punctuation: str = "."  # around each number or letter: ".", ")" or "()"


@dataclass(frozen=True)
class Term(Parent):
    """What the items after it in a `DefinitionList` define."""


@dataclass(frozen=True)
class DefinitionList(Parent):
    where: Location


@dataclass(frozen=True)
class LineBlock(Parent):
    """Running text that keeps its line breaks and indentation."""

    where: Location


@dataclass(frozen=True)
class HtmlBlock(Parent):
    """Running text that starts with a tag such as `<div>`, and so is no paragraph."""

    where: Location


@dataclass(frozen=True)
class Listing(Node):
    """A block of code that is shown but not run."""

    language: str
    source: str
    where: Location


@dataclass(frozen=True)
class Row(Parent):
    """A row of a typed table. Each child is an `Item` that holds one cell."""


@dataclass(frozen=True)
class TypedTable(Parent):
    branches = ("caption", "children")
    aligns: tuple[str, ...]  # "left", "center", "right" or ""
    head: int  # how many of its rows are the header
    where: Location
    caption: Inline = ()
    label: str | None = None


@dataclass(frozen=True)
class Rule(Node):
    where: Location


@dataclass(frozen=True)
class PartEdge(Node):
    """A lesson's part of this kind starts here. Without a kind, what follows is the author's own."""

    kind: str = ""
    lesson: str = ""


@dataclass(frozen=True)
class End(Node):
    """The document stops here, as at `knit_exit()`."""


@dataclass(frozen=True)
class DeferredError(Node):
    """An error in text that only some formats show. It is raised only for those formats."""

    message: str
    fix: str
    where: Location | None

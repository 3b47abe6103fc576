"""The parts of a document that have to be run, and the blocks that hold them until they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from reportgen.errors import Location
from reportgen.report import Figure, Language, Span


@dataclass(frozen=True)
class Live:
    """An expression whose value stands in the text."""

    language: Language
    code: str
    in_math: bool
    where: Location = field(repr=False)


@dataclass(frozen=True)
class Claim:
    """A Python condition that has to hold for `sentence` to be true."""

    condition: str
    sentence: str = field(repr=False)
    where: Location = field(repr=False)


@dataclass(frozen=True)
class Chunk:
    language: Language
    code: str
    options: Mapping[str, Any]
    where: Location = field(repr=False)  # the first line of code
    indent: int = 0
    computed: Mapping[str, str] = field(default_factory=dict)  # options given as R expressions
    foreign: Mapping[str, Any] = field(default_factory=dict)  # all that are not ours, by their names as typed
    places: Mapping[str, Location] = field(default_factory=dict, repr=False)  # of each option


@dataclass(frozen=True)
class LessonCall:
    name: str
    options: Mapping[str, Any]
    where: Location = field(repr=False)
    indent: int = 0


@dataclass(frozen=True)
class Mark:
    """A place that matters to the runner: where code may begin, the default outline, a solution's edges."""

    kind: Literal["prologue", "outline", "solution", "end of solution"]
    where: Location = field(repr=False)
    indent: int = 0


Step: TypeAlias = Live | Claim | Chunk | LessonCall | Mark
"""A step's repr holds all that decides its result, and no line number."""


@dataclass(frozen=True)
class DraftMath:
    parts: tuple[str | Live, ...]
    display: bool
    where: Location
    label: str | None


@dataclass(frozen=True)
class DraftFigure:
    figure: Figure
    caption: "DraftInline"


DraftInline: TypeAlias = tuple[Span | DraftMath | DraftFigure | Live | Claim, ...]


@dataclass(frozen=True)
class DraftProse:
    spans: DraftInline
    where: Location


@dataclass(frozen=True)
class DraftHeading:
    level: int
    spans: DraftInline
    where: Location
    label: str | None = None
    numbered: bool = True


@dataclass(frozen=True)
class DraftBox:
    kind: str
    blocks: "tuple[Draft, ...]"
    where: Location
    title: DraftInline = ()
    label: str | None = None
    fold: Literal["closed", "open"] | None = None
    indent: int = 0


Draft: TypeAlias = DraftProse | DraftHeading | DraftBox | Chunk | LessonCall | Mark

"""The parts of a document that have to be run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from reportgen.errors import Location
from reportgen.markup.nodes import Parent
from reportgen.report import Language, Node, walk


@dataclass(frozen=True)
class Live(Node):
    """An expression whose value stands in the text."""

    language: Language
    code: str
    in_math: bool
    where: Location = field(repr=False)
    in_attributes: bool = False  # of a block, where its value is not Markdown
    is_answer: bool = False  # the whole of one, whose number keeps all its digits


@dataclass(frozen=True)
class Claim(Node):
    """A condition that has to hold for `sentence` to be true."""

    condition: str
    sentence: str = field(repr=False)
    where: Location = field(repr=False)
    language: Language = "python"


@dataclass(frozen=True)
class Verdict(Claim):
    """A condition that says whether a choice is right. Unlike a claim, it may be false."""


@dataclass(frozen=True)
class Chunk(Node):
    language: Language
    code: str
    options: Mapping[str, Any]
    where: Location = field(repr=False)  # the first line of code
    computed: Mapping[str, str] = field(default_factory=dict)  # options given as R expressions
    foreign: Mapping[str, Any] = field(default_factory=dict)  # all that are not ours, by their names as typed
    places: Mapping[str, Location] = field(default_factory=dict, repr=False)  # of each option


@dataclass(frozen=True)
class LessonCall(Node):
    name: str
    options: Mapping[str, Any]
    where: Location = field(repr=False)


@dataclass(frozen=True)
class Mark(Node):
    """A place that matters to the runner: where code may begin, the default outline, a solution's edges."""

    kind: Literal["prologue", "outline", "solution", "end of solution"]
    where: Location = field(repr=False)
    in_text: bool = False  # an answer's edge, where no block can stand


Step: TypeAlias = Live | Claim | Chunk | LessonCall | Mark
"""A step's repr holds all that decides its result, and no line number."""


def steps_in(nodes: Iterable[Node]) -> list[Step]:
    return [node for node in walk(nodes) if isinstance(node, Step)]


def r_code_in(steps: Iterable[Step]) -> str:
    """All that the author has typed in R: chunks and their options, live values and claims."""
    parts: list[str] = []
    for step in steps:
        if isinstance(step, Chunk):
            parts += step.computed.values()
        if isinstance(step, Chunk | Live | Claim) and step.language == "r":
            parts.append(step.condition if isinstance(step, Claim) else step.code)
    return "\n".join(parts)


@dataclass(frozen=True)
class LiveMath(Parent):
    """A formula that waits for its live values. It holds those, and its LaTeX as text."""

    display: bool
    where: Location
    label: str | None

"""What a lesson asks of its code. Each `expression` is evaluated in the code's own language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Close:
    """A check that each value agrees to the page's digits, relative to the larger of itself and `scale`."""

    expression: str
    expected: Any
    scale: Any = 0.0
    digits: int | None = None  # the most to ask for
    lost: int = 0  # digits that this step of the calculation may cost


@dataclass(frozen=True)
class Equal:
    expression: str
    expected: Any


@dataclass(frozen=True)
class PValue:
    """The p-values agree on a log scale."""

    expression: str
    log_p: Any
    digits: int | None = None
    lost: int = 0


@dataclass(frozen=True)
class Prints:
    """The chunk prints some of the engine's `values`, as a library's summary does, to the digits printed."""

    label: str
    values: Sequence[Any]  # numbers and arrays
    p_values: Sequence[Any] = ()  # likewise; a small one keeps fewer digits than its statistic
    scale: Any = 0.0  # as in Close: one for all, or a list with one for each of `values`
    digits: int | None = None
    lost: int = 0


@dataclass(frozen=True)
class Holds:
    """A property that the lesson has tested itself, such as that random draws are what they claim to be."""

    claim: str
    true: bool


Requirement: TypeAlias = Close | Equal | PValue | Prints | Holds
Checks: TypeAlias = Iterator[Requirement]

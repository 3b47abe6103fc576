"""Errors that say where the fault is and what to do about it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Location:
    """A line, counted from 1, of a file named as the user would name it."""

    file: str
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def below(self, lines: int) -> "Location":
        return Location(self.file, self.line + lines)


class Pinned(Location):
    """The location of generated text, all of whose lines are reported at one line of the author's."""

    def below(self, lines: int) -> Location:
        return self


class ReportError(Exception):
    """A fault in the user's input. It prints as `FILE:LINE: what is wrong`, then the likely fix."""

    def __init__(self, message: str, fix: str = "", where: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.where = where

    def __str__(self) -> str:
        first = f"{self.where}: {self.message}" if self.where else self.message
        return "\n".join([first, *(f"  {line}" for line in self.fix.splitlines())])


class ReportErrors(ReportError):
    """Several faults, reported together."""

    def __init__(self, errors: Sequence[ReportError]) -> None:
        super().__init__(errors[0].message, errors[0].fix, errors[0].where)
        self.args = (errors,)
        self.errors = errors

    def __str__(self) -> str:
        return "\n".join(dict.fromkeys(map(str, self.errors)))


@contextmanager
def located(where: Location) -> Iterator[None]:
    """Give `where` to any error raised inside that has no place yet."""
    try:
        yield
    except ReportError as caught:
        for error in caught.errors if isinstance(caught, ReportErrors) else [caught]:
            error.where = error.where or where
        raise


class Faults:
    """Collects errors, so that one run reports them all."""

    def __init__(self) -> None:
        self.errors: list[ReportError] = []

    def add(self, error: ReportError) -> None:
        self.errors += error.errors if isinstance(error, ReportErrors) else [error]

    @contextmanager
    def at(self, where: Location) -> Iterator[None]:
        """Keep an error raised inside, and go on after the block."""
        try:
            with located(where):
                yield
        except ReportError as error:
            self.add(error)

    def raise_any(self) -> None:
        if self.errors:
            raise self.errors[0] if len(self.errors) == 1 else ReportErrors(self.errors)


def suggest(name: str, valid: Iterable[str], plural: str = "choices") -> str:
    """The fix for a mistyped name: the nearest valid one or, when none is near, a list of them."""
    names = list(valid)
    by_folded = {choice.casefold(): choice for choice in names}
    if near := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    if not names:
        return f"There are no {plural}."
    return f"The {plural} are: {', '.join(names[:40])}{', …' if len(names) > 40 else ''}."

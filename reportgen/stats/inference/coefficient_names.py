"""Finding the coefficient or term that a piece of a statement names, however it is spaced or quoted."""

import re
from collections import defaultdict
from contextlib import suppress

from reportgen.errors import ReportError, suggest
from reportgen.expressions import deparse, parse
from reportgen.stats.formula.design import Design

Columns = tuple[int, ...]


def _respell_call(call: re.Match[str]) -> str:
    text = call[0]
    with suppress(ReportError):  # a level such as "[0,5)" is no expression
        text = deparse(parse(text))
    return "".join(text.split())


def _loosely(name: str) -> tuple[str, ...]:
    """A key that ignores backticks, the order of an interaction, and spelling inside a call.

    Spaces around + − * / outside a call still count, so that `a - b` never means a column called a-b.
    """
    parts = (re.sub(r"[\w.]*\(.*\)", _respell_call, part) for part in name.split(":"))
    return tuple(sorted(re.sub(r"\s*([<>)]=?)\s*", r"\1", part.replace("`", "")).strip() for part in parts))


class CoefficientNames:
    """The names that a statement about one model may use."""

    def __init__(self, design: Design) -> None:
        self._design = design
        named: list[tuple[str, Columns]] = [(name, (j,)) for j, name in enumerate(design.names)]
        named += [(term.label, term.columns) for term in design.terms if term.label not in design.names]
        self._exact: dict[str, set[Columns]] = defaultdict(set)
        self._loose: dict[tuple[str, ...], set[Columns]] = defaultdict(set)
        for name, columns in named:
            self._exact[name].add(columns)
            self._loose[_loosely(name)].add(columns)
        if design.intercept:
            for alias in "Intercept", "intercept":
                self._loose.setdefault((alias,), {(0,)})
        self.longest = max((len(name) for name, _ in named), default=0)

    def find(self, text: str) -> Columns | None:
        """The design's columns that `text` stands for."""
        found = self._exact.get(text) or self._loose.get(_loosely(text))
        if found and (len(found) > 1 or self._splits(text)):
            raise ReportError(
                f"'{text}' can be read in more than one way",
                "Put backticks around a name and spaces around an operator, or rename a column.",
            )
        return next(iter(found)) if found else None

    def _splits(self, text: str) -> bool:
        """Whether an odd name, typed without its backticks, is also arithmetic on other names."""
        pieces = re.split(r"\s*[-+]\s*", text)
        return text not in self._exact and len(pieces) > 1 and all(piece in self._exact for piece in pieces)

    def unknown(self, text: str) -> ReportError:
        """The error for a name that `find` does not know."""
        design = self._design
        for label, variable in design.variables.items():
            if design.contrasts == "treatment" and variable.levels and text == label + variable.levels[0]:
                return ReportError(
                    f"{text} has no coefficient: {variable.levels[0]} is the reference level of {label}",
                    "The other levels' coefficients are differences from it, so write 0 in its place.",
                )
        message = f"the model {design.formula} has no coefficient '{text}'"
        if within := [label for label, variable in design.variables.items() if text in variable.columns]:
            return ReportError(message, f"Did you mean '{within[0]}'?")
        return ReportError(message, suggest(text, self._exact, "coefficients and terms"))

"""The evaluated arguments of a call, checked as they are read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from reportgen.errors import ReportError
from reportgen.expressions.deparse import deparse
from reportgen.expressions.evaluation.values import Floats, Value
from reportgen.expressions.nodes import Call

T = TypeVar("T")


@dataclass(frozen=True)
class Arguments:
    call: Call
    given: dict[str, Value]
    memory: dict[str, Any]

    def __getitem__(self, name: str) -> Value:
        return self.given[name]

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def error(self, problem: str, fix: str = "") -> ReportError:
        return ReportError(f"in {deparse(self.call)}, {problem}", fix)

    def learn(self, compute: Callable[[], T]) -> T:
        """What this call takes from a whole column, such as a mean or knots, is kept for new data."""
        key = deparse(self.call, exact=True)
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]

    def observed(self) -> Floats:
        """The values of `x` that are not missing."""
        x = self["x"].numbers()
        self["x"].refuse_non_finite()
        if np.isnan(x).all():
            raise self.error(f"{self['x'].label} has no values")
        return x[~np.isnan(x)]

    def constants(self, name: str) -> Floats:
        value = self[name]
        if value.rows is not None or not value.is_numeric or np.isnan(value.data).any():
            raise self.error(f"'{name}' must be a number or a list of numbers, not {value.label}")
        return value.data

    def number(self, name: str) -> float:
        value = self[name]
        if not (value.is_scalar and value.is_numeric and np.isfinite(value.data[0])):
            raise self.error(f"'{name}' must be one number, not {value.label}")
        return float(value.data[0])

    def whole(self, name: str, default: int, least: int, most: int) -> int:
        number = self.number(name) if name in self else default
        if number != int(number) or not least <= number <= most:
            raise self.error(f"'{name}' must be a whole number from {least} to {most}")
        return int(number)

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.number(name)) if name in self else default

"""Pieces of Python source that know when they need parentheses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from reportgen.expressions.evaluation.values import Value
from reportgen.expressions.quoting import python_string

COMPARISON, PREFIX, ATOM = 1, 6, 8
_STRENGTH = {"|": 2, "&": 3, "+": 4, "-": 4, "*": 5, "/": 5, "%": 5, "//": 5, "**": 7}


@dataclass(frozen=True)
class PythonCode:
    """Source text for `value`. It is `exact` if its dtype is the one that `Value.series` gives.

    Integers are not, since they overflow; nor are plain booleans that stand for a logical with NAs.
    A comparison with NAs also has `apart`: the plain comparison, and the rows where it is NA.
    """

    text: str
    value: Value
    strength: int = ATOM
    exact: bool = True
    apart: tuple[str, str] | None = None

    def within(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"

    def then(self, suffix: str) -> "PythonCode":
        """This code with a method called on it."""
        return PythonCode(f"{self.within(ATOM)}.{suffix}", self.value)

    def as_float(self) -> "PythonCode":
        if self.exact and self.value.kind == "number":
            return self
        if self.value.rows is not None:
            return self.then("astype(float)")
        if self.text.lstrip("-").isdigit():
            return replace(self, text=f"{self.text}.0", exact=True)
        return PythonCode(f"np.float64({self.text})", self.value)

    def as_operand(self) -> "PythonCode":
        """This code in a form that arithmetic with a float can take."""
        return self.as_float() if self.value.kind == "logical" else self


def infix(op: str, left: PythonCode, right: PythonCode, value: Value) -> PythonCode:
    strength = _STRENGTH.get(op, COMPARISON)
    if op == "**":
        return PythonCode(f"{left.within(ATOM)} ** {right.within(PREFIX)}", value, strength)
    first = left.within(strength + (strength == COMPARISON))
    return PythonCode(f"{first} {op} {right.within(strength + 1)}", value, strength)


def python_literal(item: Any) -> str:
    if isinstance(item, str):
        return python_string(item)
    if isinstance(item, pd.Timestamp):
        return f"pd.Timestamp({python_string(str(item).removesuffix(' 00:00:00'))})"
    if item is None or isinstance(item, bool | int):
        return repr(item)
    if not isinstance(item, float):
        return python_string(str(item))
    if not math.isfinite(item):
        return repr(float(item)).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(float(item)).removesuffix(".0")


def python_list(items: Iterable[Any]) -> str:
    return f"[{', '.join(map(python_literal, items))}]"

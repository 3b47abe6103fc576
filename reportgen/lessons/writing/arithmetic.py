"""Arithmetic with the numbers put in, which comes out when a student redoes it with the digits shown."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Self

from reportgen.numbers import number

MOST_DIGITS = 15


class Rounded(float):
    """A number that the filters `num` and `factor` write with exactly the digits that it was rounded to."""

    tex: str

    def __new__(cls, value: float, digits: int) -> Self:
        rounded = super().__new__(cls, number(float(value), digits).replace("NA", "nan"))
        rounded.tex = number(float(value), digits, tex=True)
        return rounded


def worked(formula: Callable[..., float], /, digits: int = 4, **operands: float) -> SimpleNamespace:
    """The operands by name, and the `result` of the formula to `digits` digits.

    The operands get the fewest digits, and no fewer than the result, with which the formula gives that
    result. Integers stay whole.
    """
    result = Rounded(formula(**operands), digits)
    for count in range(digits, MOST_DIGITS + 3):
        shown = {name: x if isinstance(x, int) else Rounded(x, count) for name, x in operands.items()}
        try:
            if Rounded(formula(**shown), digits) == result:
                break
        except (ZeroDivisionError, ValueError):
            continue  # two close operands were rounded to one value
    return SimpleNamespace(**shown, result=result)

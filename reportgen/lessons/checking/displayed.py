"""Whether the numbers that a chunk displays are the ones that were checked."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.report import Code, Output, Printed, Table

# Whole numbers and short decimals are counts, row labels and levels as often as they are results.
_DECIMAL = re.compile(r"(?<![\w.^)\]])-?(\d+\.\d+|\d+(?=e[-+]\d))(?:e([-+]\d+))?(?![\w.]| ?%)")
_ANY_NUMBER = re.compile(r"(?<![\w.])-?(\d+(?:\.\d+)?)(?:e([-+]\d+))?(?![\w.])")
LEAST_DIGITS = 3


@dataclass(frozen=True)
class DisplayedNumber:
    text: str
    unit: float  # the value of a 1 in its last digit
    statement: str  # the code that displayed it


@dataclass(frozen=True)
class CheckedValues:
    """Checked values, and how far from each a printed number may lie, besides its rounding."""

    values: Any
    slack: Any = 0.0

    def covers(self, shown: DisplayedNumber) -> bool:
        x = float(shown.text)
        with np.errstate(invalid="ignore"):
            return bool(np.any(np.abs(self.values - x) <= self.slack + shown.unit + 1e-13 * abs(x)))


def numbers_shown(outputs: Iterable[Output], labels: str) -> Iterator[DisplayedNumber]:
    """The results among the outputs. A number that is part of `labels`, as 2.25 is of I(x^2.25), is none."""
    statement = ""
    for output in outputs:
        if isinstance(output, Code):
            statement = re.split(r"\n(?=[^\s)\]}])", output.source)[-1]
        for found in _DECIMAL.finditer(_text(output)):
            whole, _, decimals = found[1].partition(".")
            digits = (whole + decimals).lstrip("0")
            if len(digits) >= LEAST_DIGITS and found[0].lstrip("-") not in labels:
                # Zeros at the end may only pad a number that was rounded to fewer digits.
                least = 1 if found[2] else LEAST_DIGITS
                padding = min(len(digits) - len(digits.rstrip("0")), len(digits) - least)
                yield DisplayedNumber(
                    found[0], 10.0 ** (int(found[2] or 0) - len(decimals) + padding), statement
                )


def every_number(outputs: Iterable[Output]) -> Iterator[DisplayedNumber]:
    """Every number in the outputs, even one that `numbers_shown` passes over, such as a slope of 2.

    A whole number is taken to have three digits at least: 2 stands for 2.00, and 12000 for 1.20e4.
    """
    for output in outputs:
        for found in _ANY_NUMBER.finditer(_text(output)):
            whole, _, decimals = found[1].partition(".")
            place = -len(decimals) or len(whole) - max(len(whole.rstrip("0")), LEAST_DIGITS)
            yield DisplayedNumber(found[0], 10.0 ** (int(found[2] or 0) + place), "")


def _text(output: Output) -> str:
    if isinstance(output, Table):
        return "  ".join(cell for row in output.rows for cell in row[output.stub :])
    return output.text if isinstance(output, Printed) else ""

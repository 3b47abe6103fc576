"""The formula for h₀, the leverage of a new point, with the numbers put in.

Each function gives the fewest digits with which the arithmetic comes to `wanted`, the h₀ that the page
prints. It gives nothing if that would take more than a student can be asked to type.
"""

import re

import numpy as np

from reportgen.lessons.writing.arithmetic import Rounded
from reportgen.lessons.writing.filters import tex_factor, tex_matrix
from reportgen.stats import Fit
from reportgen.stats.fitting.compensated import Array

MOST_COLUMNS = 3  # a wider matrix does not fit on the page
MOST_CHARACTERS = 48  # across the three matrices; the page would break a longer product in two
DIGITS = range(4, 9)


def line_leverage_tex(fit: Fit, x_new: float, wanted: Rounded) -> str:
    """1/n + (x₀ − x̄)² / Sxx, for a model with an intercept and one numeric predictor."""
    operands = x_new, fit.R[0, 1] / fit.R[0, 0], fit.R[1, 1] ** 2
    for digits in DIGITS:
        x, x_bar, S_xx = (Rounded(each, digits) for each in operands)
        if _rounds_to(1 / fit.n + (x - x_bar) ** 2 / S_xx, wanted):
            return f"1/{fit.n} + ({x.tex} - {tex_factor(x_bar)})^2 / {tex_factor(S_xx)}"
    return ""


def matrix_leverage_tex(V: Array, x_new: Array, wanted: Rounded) -> str:
    """x₀'Vx₀ as a product of three matrices, where V is (X'X)⁻¹."""
    if len(x_new) > MOST_COLUMNS:
        return ""
    # In a balanced design, an entry that is 0 comes out as rounding error.
    V = np.where(np.abs(V) > 1e-12 * np.sqrt(np.outer(np.diag(V), np.diag(V))), V, 0)
    for digits in DIGITS:
        x = [Rounded(each, digits) for each in x_new]
        inverse = [[Rounded(each, digits) for each in row] for row in V]
        if _rounds_to(float(np.array(x) @ np.array(inverse) @ np.array(x)), wanted):
            matrices = [[x], inverse, [[each] for each in x]]
            fits = sum(map(_width, matrices)) <= MOST_CHARACTERS
            return " ".join(map(tex_matrix, matrices)) if fits else ""
    return ""


def _width(matrix: list[list[Rounded]]) -> int:
    """About how many characters lie across it. A power of ten takes the room of five."""
    columns = zip(*matrix, strict=True)
    return sum(max(len(re.sub(r" \\times.*", "x10-5", each.tex)) for each in column) for column in columns)


def _rounds_to(value: float, wanted: Rounded) -> bool:
    return any(Rounded(value, digits) == wanted for digits in range(4, 16))

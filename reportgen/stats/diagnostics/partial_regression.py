"""A column of X and the response, each less its regression on the other columns."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.diagnostics.measures import require_least_squares
from reportgen.stats.effects import Effects
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.option_names import coefficient_named


@dataclass(frozen=True)
class PartialRegression:
    column: int  # its position in fit.names
    e_x: Array
    e_y: Array
    slope: float
    correlation: float  # the partial one; NaN if the other columns fit the response exactly
    slope_alone: float  # with no other column but the intercept, if there is one
    heaviest: int  # the row with the largest e_x²
    share: float  # that row's share of the sum of e_x²

    def __repr__(self) -> str:
        return f"slope = {number(self.slope, 4)}, partial correlation = {number(self.correlation, 4)}"


def _default_column(fit: LinearFit) -> int:
    """The first that is a term by itself, whose variable is in no other; failing that, the nearest."""
    effects = Effects(fit)
    drawbacks = {
        fit.kept.index(j): (not effects.of_term(term).stands_alone, len(term.columns) > 1)
        for term in fit.design.terms
        for j in term.columns
        if j in fit.kept
    }
    return min(drawbacks, key=drawbacks.__getitem__)


def added_variable(fit: LinearFit, name: str | None = None) -> PartialRegression:
    """One column and the response, each adjusted for the other columns.

    Both come from the full fit alone: e_x is column j of XV over Vⱼⱼ, and e_y is e + β̂ⱼ·e_x.
    """
    require_least_squares(fit, "added_variable")
    if fit.rank < 2:
        raise ReportError(
            "this model has a single column, so there is nothing to adjust for", "Add a predictor."
        )
    j = _default_column(fit) if name is None else coefficient_named(fit, name)
    start = int(fit.design.intercept)
    if j < start:
        raise ReportError("the intercept is not a predictor", f"Name one, such as '{fit.names[1]}'.")
    u = solve_triangular(fit.R, np.eye(fit.rank)[j], trans="T")
    e_x = fit.X @ solve_triangular(fit.R, u / (u @ u))
    slope, spread = float(fit.beta[j]), float(e_x @ e_x)
    left = slope**2 * spread + fit.rss
    alone = fit.R[start:, j]
    heaviest = int(np.argmax(e_x**2))
    return PartialRegression(
        column=j,
        e_x=e_x,
        e_y=fit.e + slope * e_x,
        slope=slope,
        correlation=slope * math.sqrt(spread / left) if fit.rss or left > 1e-20 * fit.tss > 0 else math.nan,
        slope_alone=float(alone @ fit.effects[start:] / (alone @ alone)),
        heaviest=heaviest,
        share=float(e_x[heaviest] ** 2 / spread),
    )

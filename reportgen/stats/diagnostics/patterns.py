"""What a reader should see in plots of the residuals: a curve, a changing spread, or a shape."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import orth, solve_triangular

from reportgen.expressions import deparse
from reportgen.stats.diagnostics.measures import (
    pearson_residuals,
    root_weights,
    standardized,
    weighted_columns,
)
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.design import Variable
from reportgen.stats.formula.variables import Positions, take
from reportgen.stats.inference.distributions import f_log_p

# With fewer rows than this, skewness and kurtosis say nothing about the shape of the errors.
ROWS_FOR_SHAPE = 15
# With many rows, a pattern too small to see is still significant.
VISIBLE_SHARE = 0.005
VISIBLE_RATIO = 1.3
STRETCHES = 5
LEAST_IN_STRETCH = 8
WAVE_DEGREE = 5


@dataclass(frozen=True)
class ResidualAxis:
    """What the residuals are plotted against: a predictor or, with no `variable`, the linear predictor."""

    values: Array
    variable: Variable | None = None

    @property
    def is_factor(self) -> bool:
        return bool(self.variable and self.variable.kind == "factor")

    @property
    def label(self) -> str:
        if self.variable and self.variable.kind == "basis":
            return deparse(self.variable.source.node)
        return self.variable.label if self.variable else ""

    @property
    def groups(self) -> Positions:
        """Each row's level or, for numbers, its stretch of the axis. Ties stay together."""
        if self.is_factor:
            return self.values.astype(np.intp)
        n = len(self.values)
        count = max(2, min(STRETCHES, n // LEAST_IN_STRETCH))
        return np.searchsorted(np.sort(self.values), self.values) * count // n


def predictor_axes(fit: Fit) -> list[ResidualAxis]:
    """An axis for each predictor. A square, or another function of the same columns, adds none."""
    axes: dict[tuple[str, ...], ResidualAxis] = {}
    for variable in fit.design.variables.values():
        values = take(variable.source.data, variable.rows) if variable.kind == "basis" else variable.values
        axes.setdefault(variable.columns, ResidualAxis(np.asarray(values, dtype=float), variable))
    return [axis for axis in axes.values() if np.ptp(axis.values) > 0]


def fitted_axis(fit: Fit) -> ResidualAxis:
    """The axis of the linear predictor, centred if the model has an intercept.

    It is built without the intercept, so that a large mean costs no digits.
    """
    design, first = fit.design, int(fit.design.intercept)
    fitted = design.X[:, list(fit.kept[first:])] @ fit.beta[first:]
    fitted += 0 if design.offset is None else design.offset
    return ResidualAxis(fitted - fitted.mean() if design.intercept else fitted)


@dataclass(frozen=True)
class Pattern:
    axis: ResidualAxis
    log_p: float
    size: float  # a curve's share of the residual variation, or the ratio of the widest spread to the least
    direction: Literal["up", "down", "uneven"]


class CurvatureTests:
    """Tests of whether more columns would explain some of the residuals, leaving out the rows `without`."""

    def __init__(self, fit: Fit, without: Sequence[int] = ()) -> None:
        self._Q = solve_triangular(fit.R, weighted_columns(fit).T, trans="T").T
        # Counts that happen to vary less than their family says must not make a slight curve look clear.
        self._least_variance = 1e-30 * fit.dispersion if fit.family.estimates_dispersion else 1
        self._root, self._e, self._df = root_weights(fit)[:, None], pearson_residuals(fit), fit.df_residual
        if without:
            # A column that marks one row fits it exactly, which is the same as leaving it out.
            marks = 1.0 * (np.arange(fit.n)[:, None] == np.array(without))
            self._Q = orth(np.hstack([self._Q, marks]), rcond=1e-7)
            self._e, self._df = self._e - self._Q @ (self._Q.T @ self._e), fit.n - self._Q.shape[1]

    def _added(self, columns: Array) -> tuple[Array, float, float] | None:
        """What is new in the columns, its share of the residuals, and the log p-value of its F."""
        columns = columns * self._root
        new = columns = columns / np.linalg.norm(columns, axis=0)
        for _ in range(2):
            new = new - self._Q @ (self._Q.T @ new)
        basis, sizes, _ = np.linalg.svd(new, full_matrices=False)
        basis = basis[:, sizes > 1e-7]
        count = basis.shape[1]
        if not 0 < count < self._df:
            return None
        explained, total = float(np.sum((self._e @ basis) ** 2)), float(self._e @ self._e)
        df = self._df - count
        variance = max((total - explained) / df, self._least_variance)
        return new, explained / total, f_log_p(explained / count / variance, count, df)

    def bend(self, axis: ResidualAxis) -> Pattern | None:
        """Tukey's test, with the square of the axis as one more column; None if there is no room for it."""
        values = axis.values - axis.values.mean() if axis.variable else axis.values
        if axis.is_factor or not values.any():
            return None
        if not (found := self._added((values[:, None] / np.abs(values).max()) ** 2)):
            return None
        new, share, log_p = found
        return Pattern(axis, log_p, share, "up" if self._e @ new[:, 0] > 0 else "down")

    def wave(self, axis: ResidualAxis) -> Pattern | None:
        """What a square cannot find: steps between stretches of the axis or, with enough rows, a quintic."""
        if axis.is_factor:
            return None
        groups, n = axis.groups, len(axis.values)
        shapes = [1.0 * (groups[:, None] == np.unique(groups))]
        if n >= STRETCHES * LEAST_IN_STRETCH:
            # In the ranks, so that the polynomial cannot chase a few distant points.
            ranks = np.searchsorted(np.sort(axis.values), axis.values)
            shapes.append(np.vander((2 * ranks + 0.5) / n - 1, WAVE_DEGREE + 1))
        found = [each for each in map(self._added, shapes) if each]
        if not found:
            return None
        _, share, log_p = min(found, key=lambda each: each[2])
        return Pattern(axis, min(log_p + math.log(len(found)), 0), share, "uneven")


def _clearest(patterns: list[Pattern], alpha: float, least_size: float) -> Pattern | None:
    """The clearest of the patterns that are large enough to see, and significant after Bonferroni's
    correction.
    """
    clear = (p for p in patterns if p.log_p < math.log(alpha / len(patterns)) and p.size > least_size)
    return min(clear, key=lambda p: (p.direction == "uneven", round(p.log_p, 6)), default=None)


def curves(fit: Fit, axes: list[ResidualAxis], without: Sequence[int] = ()) -> list[Pattern]:
    tests = CurvatureTests(fit, without)
    return [found for axis in axes for found in (tests.bend(axis), tests.wave(axis)) if found]


def clearest_curve(patterns: list[Pattern], alpha: float) -> Pattern | None:
    return _clearest(patterns, alpha, VISIBLE_SHARE)


def spreads(fit: Fit, axes: list[ResidualAxis]) -> list[Pattern]:
    """Levene's test along each axis. A generalized model fixes only the mean square, so it uses squares."""
    r = standardized(fit, pearson=True)
    sizes = np.abs(r) if fit.linear else r**2
    found = []
    for axis in axes:
        # The residuals of a pair are equal in size, and would pass for a perfectly known spread.
        groups = axis.groups
        used = ~np.isnan(r) & (np.bincount(groups, ~np.isnan(r))[groups] > 2)
        _, groups, counts = np.unique(groups[used], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            continue
        means = np.bincount(groups, sizes[used]) / counts
        within, df = np.sum((sizes[used] - means[groups]) ** 2), len(groups) - len(counts)
        between = counts @ (means - sizes[used].mean()) ** 2 / (len(counts) - 1)
        log_p = f_log_p(float(between / max(within / df, 1e-12)), len(counts) - 1, df)
        spread = np.sqrt(np.bincount(groups, r[used] ** 2) / counts) + 1e-12
        steady = 0 if axis.is_factor else _trend(spread)
        ratio = float(spread.max() / spread.min())
        found.append(Pattern(axis, log_p, ratio, "up" if steady > 0 else "down" if steady else "uneven"))
    return found


def _trend(spread: Array) -> int:
    """1 if the values rise from first to last, with no step back of more than a fifth; −1 if they fall so."""
    for sign, values in (1, spread), (-1, spread[::-1]):
        if values[-1] > VISIBLE_RATIO * values[0] and (values > 0.8 * np.maximum.accumulate(values)).all():
            return sign
    return 0


def clearest_spread(patterns: list[Pattern], alpha: float) -> Pattern | None:
    return _clearest(patterns, alpha, VISIBLE_RATIO)


def departure_from_normal(residuals: Array, least: int = ROWS_FOR_SHAPE) -> str | None:
    """How the residuals depart from a normal sample, by more than two standard errors and enough to see."""
    n = len(residuals)
    if n < least:
        return None
    z = (residuals - residuals.mean()) / residuals.std()
    skewness, excess_kurtosis = np.mean(z**3), np.mean(z**4) - 3
    if abs(skewness) > max(2 * math.sqrt(6 / n), 0.2):
        # If the furthest point lies against the skew, neither tail is plainly the longer.
        if skewness * (z.max() + z.min()) < 0 < excess_kurtosis:
            return "heavy-tailed"
        return "right-skewed" if skewness > 0 else "left-skewed"
    if abs(excess_kurtosis) > max(2 * math.sqrt(24 / n), 0.4):
        return "heavy-tailed" if excess_kurtosis > 0 else "light-tailed"
    return "normal"

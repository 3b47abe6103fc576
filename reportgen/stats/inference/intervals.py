"""Confidence intervals for coefficients: one at a time, all at once, and for a pair jointly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_probability
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.inference.distributions import f_quantile
from reportgen.stats.inference.option_names import coefficient_named


def confidence_level(given: float | None, alpha: float) -> float:
    level = round(1 - alpha, 15) if given is None else given
    require_probability("the level", level, 0.95)
    return level


def digits_apart(lower: float, upper: float) -> int:
    """Significant digits enough to show the width of an interval, however far it lies from 0."""
    ratio = max(abs(lower), abs(upper)) / (upper - lower) if upper > lower else 1
    return min(max(4, 3 + math.floor(math.log10(ratio))), 15)


@dataclass(frozen=True)
class Intervals:
    """Intervals of the form estimate ± critical · std_error."""

    estimate: Array
    std_error: Array
    critical: float

    @property
    def margin(self) -> Array:
        return self.critical * self.std_error

    @property
    def lower(self) -> Array:
        return self.estimate - self.margin

    @property
    def upper(self) -> Array:
        return self.estimate + self.margin

    @property
    def exclude_zero(self) -> list[int]:
        return [int(j) for j in np.flatnonzero(np.abs(self.estimate) > self.margin)]


def coefficient_intervals(fit: Fit, level: float, family: int = 1) -> Intervals:
    """The intervals for the kept coefficients.

    By Bonferroni, any `family` of them hold together at `level`.
    """
    return Intervals(
        fit.beta, fit.std_error.to_numpy()[list(fit.kept)], -fit.quantile((1 - level) / 2 / family)
    )


@dataclass(frozen=True)
class Ellipse:
    """The values of two coefficients within `radius` of their estimates, in Mahalanobis distance."""

    pair: list[int]
    correlation: float
    radius: float
    holds_origin: bool


def joint_region(fit: Fit, level: float, names: Sequence[str] | None) -> Ellipse | None:
    """The confidence ellipse for the coefficients named.

    By default they are the first two slopes, or the intercept and a lone slope.
    """
    if names is not None:
        pair = [coefficient_named(fit, name) for name in names]
        if len(pair) != 2 or pair[0] == pair[1]:
            raise ReportError(
                "'pair' should name two different coefficients", f"They are: {', '.join(fit.names[:40])}."
            )
    elif fit.rank < 2:
        return None
    else:
        pair = [1, 2] if fit.design.intercept and fit.rank > 2 else [0, 1]
    L = np.eye(fit.rank)[pair]
    radius = math.sqrt(2 * f_quantile(level, 2, fit.df_test))
    correlation = fit.covariance_of(L)[0, 1] / fit.std_error_of(L).prod() if not fit.perfect else math.nan
    return Ellipse(pair, float(np.clip(correlation, -1, 1)), radius, bool(fit.wald(L) <= radius**2))

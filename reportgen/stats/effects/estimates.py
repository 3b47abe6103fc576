"""An estimate with its interval, and the linear combinations of coefficients that most estimates are."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit


@dataclass(frozen=True)
class Estimate:
    """An estimate with its interval.

    `value` is NaN if the data do not determine it, and the ends are NaN too if the fit is perfect.
    """

    value: float
    lower: float
    upper: float

    @property
    def is_determined(self) -> bool:
        return math.isfinite(self.value)

    @property
    def has_interval(self) -> bool:
        return math.isfinite(self.lower) and math.isfinite(self.upper)

    def excludes(self, value: float) -> bool:
        return self.has_interval and not self.lower <= value <= self.upper

    def through(self, function: Callable[[Array], Array]) -> "Estimate":
        """The estimate of a rising or falling function of the same quantity."""
        with np.errstate(all="ignore"):
            value, *ends = map(float, function(np.array([self.value, self.lower, self.upper])))
        return Estimate(value, min(ends), max(ends))


@dataclass(frozen=True, eq=False)
class Combination(Estimate):
    """The estimate of weights · β̂ + constant, with a weight for each kept column.

    The constant comes from an offset.
    """

    weights: Array
    constant: float
    std_error: float
    statistic: float  # of the test that it is 0
    p_value: float


def combination(fit: Fit, row: Array, constant: float, level: float) -> Combination:
    """Estimate a combination, given a weight for every column of the design, the aliased ones included."""
    weights = row[list(fit.kept)]
    if not (np.isfinite(row).all() and math.isfinite(constant) and fit.estimable(row[None])[0]):
        return Combination(math.nan, math.nan, math.nan, weights, constant, math.nan, math.nan, math.nan)
    value = float(weights @ fit.beta + constant)
    error = float(fit.std_error_of(weights)[0])
    if not error > 0:
        return Combination(value, math.nan, math.nan, weights, constant, error, math.nan, math.nan)
    margin, statistic = -fit.quantile((1 - level) / 2) * error, value / error
    p_value = math.exp(fit.log_p(statistic))
    return Combination(value, value - margin, value + margin, weights, constant, error, statistic, p_value)

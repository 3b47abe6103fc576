"""One coefficient in a bootstrap resample, and the summary of many."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.lessons.resampling.simulation import mean_and_sd, refit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import factorise, triangulate
from reportgen.stats.fitting.linear import LinearFit

FEWEST_USABLE = 20


def by_cases(fit: LinearFit, j: int, drawn: Array) -> float:
    """Coefficient j on the rows at positions `drawn`, or NaN if they do not determine it.

    A row drawn m times is a row of weight m. Placed last, column j is kept just when it is estimable.
    """
    counts = np.bincount(drawn.astype(int), minlength=fit.n).astype(float)
    factor = factorise(
        triangulate([np.delete(fit.X, j, axis=1), fit.X[:, j], fit.e], counts, intercept=False)
    )
    if fit.rank - 1 not in factor.kept:
        return math.nan
    return float(fit.beta[j] + factor.effects[-1] / factor.R[-1, -1])


def by_residuals(fit: LinearFit, j: int, drawn: Array) -> float:
    """Coefficient j when the errors are the residuals at `drawn`, centred and multiplied by √(n / df)."""
    pool = (fit.e - fit.e.mean()) * math.sqrt(fit.n / fit.df_residual)
    return refit(fit, j, pool[drawn.astype(int)])[0]


@dataclass(frozen=True)
class Spread:
    std_error: float
    lower: float
    upper: float
    unusable: int = 0  # resamples that gave no estimate

    @property
    def row(self) -> tuple[float, float, float]:
        return self.std_error, self.lower, self.upper

    @property
    def holds_zero(self) -> bool:
        return self.lower <= 0 <= self.upper


def by_formula(fit: LinearFit, j: int, level: float) -> Spread:
    """The usual standard error and t interval."""
    return Spread(fit.std_error.iloc[fit.kept[j]], *fit.confint(level).iloc[fit.kept[j]])


def percentile(estimates: Array, level: float) -> Spread:
    """The standard deviation and percentile interval (R's quantile type 7) of the estimates that exist."""
    usable = np.sort(estimates[~np.isnan(estimates)])
    if len(usable) < FEWEST_USABLE:
        raise ReportError(
            f"only {len(usable)} of the {len(estimates):,} resamples determine the coefficient",
            "Ask for more replicates, merge rare levels, or choose another term.",
        )
    lower, upper = np.interp([(1 - level) / 2, (1 + level) / 2], np.linspace(0, 1, len(usable)), usable)
    return Spread(mean_and_sd(usable)[1], lower, upper, len(estimates) - len(usable))

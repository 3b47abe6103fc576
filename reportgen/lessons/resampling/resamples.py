"""One coefficient in a bootstrap resample, and the summary of many."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtri

from reportgen.errors import ReportError
from reportgen.lessons.resampling.simulation import mean_and_sd, refit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import factorise, triangulate
from reportgen.stats.fitting.linear import LinearFit

FEWEST_USABLE = 20
# A resample misses this many given rows with a probability below 1e-13.
NEVER_ALL_MISSED = 30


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


def any_loses_rank(fit: LinearFit, draws: Iterable[Array]) -> bool:
    """Whether the columns are dependent, or all but, on the rows of any of these resamples."""
    # Rows without which the rank falls have leverages that add up to at least 1.
    if np.sort(fit.leverage)[-NEVER_ALL_MISSED:].sum() < 0.99:
        return False
    Q = solve_triangular(fit.R, fit.X.T, trans="T").T
    return any(np.linalg.eigvalsh(rows.T @ rows)[0] < 1e-6 for rows in (Q[drawn] for drawn in draws))


def by_residuals(fit: LinearFit, j: int, drawn: Array) -> float:
    """Coefficient j when the errors are the residuals at `drawn`, centred and multiplied by √(n / df)."""
    pool = (fit.e - fit.e.mean()) * math.sqrt(fit.n / fit.df_residual)
    return refit(fit, j, pool[drawn.astype(int)])[0]


@dataclass(frozen=True)
class Uncertainty:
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


def by_formula(fit: LinearFit, j: int, level: float) -> Uncertainty:
    """The usual standard error and t interval."""
    return Uncertainty(fit.std_error.iloc[fit.kept[j]], *fit.confint(level).iloc[fit.kept[j]])


def percentile(estimates: Array, level: float, fewest: int = FEWEST_USABLE) -> Uncertainty:
    """The standard deviation and percentile interval (R's quantile type 7) of the estimates that exist."""
    usable = np.sort(estimates[~np.isnan(estimates)])
    if len(usable) < fewest:
        raise ReportError(
            f"only {len(usable)} of the {len(estimates):,} resamples determine the coefficient",
            "Ask for more replicates, merge rare levels, or choose another term.",
        )
    lower, upper = np.interp([(1 - level) / 2, (1 + level) / 2], np.linspace(0, 1, len(usable)), usable)
    return Uncertainty(mean_and_sd(usable)[1], lower, upper, len(estimates) - len(usable))


def ends_as_in_boot(estimates: Array, tails: list[float]) -> Array:
    """The percentile interval of R's boot.ci, which interpolates on the normal scale."""
    usable = np.sort(estimates[~np.isnan(estimates)])
    return np.interp(ndtri(tails), ndtri(np.arange(1, len(usable) + 1) / (len(usable) + 1)), usable)


@dataclass(frozen=True)
class FarthestEstimates:
    """The hundredth of the estimates that lie farthest from the mean."""

    count: int
    share: float  # of the variance; about 0.08 if the estimates are normal


def extremes(estimates: Array) -> FarthestEstimates:
    usable = estimates[~np.isnan(estimates)]
    squares, count = np.sort((usable - usable.mean()) ** 2), math.ceil(len(usable) / 100)
    return FarthestEstimates(count, float(squares[-count:].sum() / (squares.sum() or 1)))

"""One coefficient under simulated errors, and the summary of its sampling distribution."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import triangulate
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.option_names import coefficient_named


def coefficient(fit: LinearFit, term: str | None) -> int:
    """The position in `fit.names` of the coefficient named; by default of the first estimable slope."""
    if term is not None:
        return coefficient_named(fit, term)
    slopes = range(fit.rank - fit.df_model, fit.rank)
    estimable = fit.estimable(np.eye(len(fit.design.names))[list(fit.kept)])
    return next((j for j in slopes if estimable[j]), slopes[0] if slopes else 0)


def coefficients_and_rss(X: Array, y: Array) -> tuple[Array, float]:
    """The coefficients and the RSS of y on independent columns X, from a factorisation of [X y]."""
    triangle = triangulate([X, y], None, intercept=False)
    return solve_triangular(triangle[:-1, :-1], triangle[:-1, -1]), float(triangle[-1, -1] ** 2)


def refit(fit: LinearFit, j: int, errors: Array) -> tuple[float, float]:
    """Coefficient j and its standard error, had the response been Xβ̂ + errors."""
    shift, rss = coefficients_and_rss(fit.X, errors)
    return float(fit.beta[j] + shift[j]), math.sqrt(rss / fit.df_residual * fit.V[j, j])


def mean_and_sd(values: Array) -> tuple[float, float]:
    mean = math.fsum(values) / len(values)
    return mean, math.sqrt(math.fsum((values - mean) ** 2) / (len(values) - 1))


@dataclass(frozen=True)
class Sampling:
    """Simulated estimates of one coefficient, whose true value is the fit's own."""

    mean: float
    sd: float
    covers: Array  # whether each replicate's interval holds the true value
    coverage: float
    agrees_with_theory: bool  # the mean, sd and coverage are each within three of their simulation errors


def sampling(fit: LinearFit, j: int, estimates: Array, std_errors: Array, level: float) -> Sampling:
    count, truth, theory = len(estimates), fit.beta[j], fit.sigma * math.sqrt(fit.V[j, j])
    mean, sd = mean_and_sd(estimates)
    covers = np.abs(estimates - truth) / std_errors <= -fit.quantile((1 - level) / 2)
    coverage, error = float(covers.mean()), math.sqrt(level * (1 - level) / count)
    gaps = [
        abs(mean - truth) / theory * math.sqrt(count),
        abs(sd / theory - 1) * math.sqrt(2 * (count - 1)),
        abs(coverage - level) / error,
    ]
    return Sampling(mean, sd, covers, coverage, max(gaps) <= 3)

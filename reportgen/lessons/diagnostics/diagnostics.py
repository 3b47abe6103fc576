"""Leverages, standardized residuals, and what the four residual plots show."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import triangulate
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.fitting.precision import Precision
from reportgen.stats.formula.variables import Positions
from reportgen.stats.inference.distributions import chisq_log_p, t_log_p

# With fewer rows than this, skewness and kurtosis say nothing about the shape of the errors.
ROWS_FOR_SHAPE = 15


def row_names(fit: LinearFit, positions: Positions) -> list[str]:
    return list(map(str, fit.design.labels[positions]))


@dataclass(frozen=True)
class Leverages:
    exact: list[str]  # the rows of leverage 1, which the fit passes through whatever their response
    gap: float  # a leverage within this of 1 is one of theirs
    lost: int  # the digits that 1 − h loses in the other rows
    equal: bool
    high: int  # how many are above twice the average


def leverages(fit: LinearFit) -> Leverages:
    h = fit.leverage
    least_room = float(np.min(1 - h, where=h < 1, initial=1))
    return Leverages(
        exact=row_names(fit, np.flatnonzero(h == 1)),
        gap=min(1e-6, least_room / 2),
        lost=Precision.lost(1 / least_room),
        equal=bool(np.ptp(h) < 1e-9 * h.max()),
        high=int(np.count_nonzero(h > 2 * fit.rank / fit.n + 1e-10)),
    )


def hat_corner(fit: LinearFit, size: int) -> Array:
    """The first rows and columns of H = QQ', where Q = XR⁻¹."""
    Q = np.linalg.solve(fit.R.T, fit.X[:size].T).T
    return Q @ Q.T


def standardized(fit: LinearFit) -> Array:
    """eᵢ / (σ̂ √(1 − hᵢ)), which is NaN in a row of leverage 1."""
    return fit.e / (fit.sigma * np.sqrt(np.where(fit.leverage < 1, 1 - fit.leverage, np.nan)))


def cooks_distance(fit: LinearFit) -> Array:
    """rᵢ² hᵢ / (p (1 − hᵢ)), with p coefficients."""
    return standardized(fit) ** 2 * fit.leverage / (fit.rank * (1 - fit.leverage))


def _centred_fitted(fit: LinearFit) -> Array:
    """Built without the intercept, so that a large mean costs no digits. Not centred if there is none."""
    design, first = fit.design, int(fit.design.intercept)
    fitted = design.X[:, list(fit.kept[first:])] @ fit.beta[first:]
    fitted += 0 if design.offset is None else design.offset
    return fitted - fitted.mean() if design.intercept else fitted


def curvature(fit: LinearFit) -> float | None:
    """Tukey's t, for the squared fitted values as one more column; None if the model has no room for it."""
    square = _centred_fitted(fit) ** 2 * (1 if fit.design.weights is None else np.sqrt(fit.design.weights))
    (new, along), (_, rest) = triangulate([fit.X, square, fit.e], None, intercept=False)[-2:, -2:]
    if fit.df_residual < 2 or abs(new) <= 1e-7 * np.linalg.norm(square) or not rest:
        return None
    return float(np.sign(new) * along / abs(rest) * math.sqrt(fit.df_residual - 1))


def spread(fit: LinearFit) -> float | None:
    """√n × the correlation of rᵢ² with the fitted values; its square is a Breusch–Pagan statistic."""
    free = fit.leverage < 1
    squares, fitted = standardized(fit)[free] ** 2, _centred_fitted(fit)[free]
    if np.ptp(squares) < 1e-9 or np.ptp(fitted) <= 1e-9 * fit.sigma:
        return None
    return math.sqrt(len(fitted)) * float(np.corrcoef(squares, fitted)[0, 1])


def shape(residuals: Array) -> str | None:
    """How the residuals depart from a normal sample, by more than two standard errors and enough to see."""
    n = len(residuals)
    if n < ROWS_FOR_SHAPE:
        return None
    z = (residuals - residuals.mean()) / residuals.std()
    skewness, excess_kurtosis = np.mean(z**3), np.mean(z**4) - 3
    if abs(skewness) > max(2 * math.sqrt(6 / n), 0.2):
        return "right-skewed" if skewness > 0 else "left-skewed"
    if abs(excess_kurtosis) > max(2 * math.sqrt(24 / n), 0.4):
        return "heavy-tailed" if excess_kurtosis > 0 else "light-tailed"
    return "normal"


@dataclass(frozen=True)
class Reading:
    """What the residual plots show. A p-value is None where its test cannot be made."""

    bend: float | None
    bend_p: float | None
    spread: float | None
    spread_p: float | None
    shape: str | None
    beyond_two: int
    influential: list[str]  # rows with a Cook's distance above 0.5, largest first


def read_plots(fit: LinearFit) -> Reading:
    r, cook = standardized(fit)[fit.leverage < 1], np.nan_to_num(cooks_distance(fit))
    t, z = curvature(fit), spread(fit)
    return Reading(
        bend=t,
        bend_p=None if t is None else math.exp(t_log_p(t, fit.df_residual - 1)),
        spread=z,
        spread_p=None if z is None else math.exp(chisq_log_p(z**2, 1)),
        shape=shape(r),
        beyond_two=int(np.count_nonzero(np.abs(r) > 2)),
        influential=row_names(fit, np.argsort(-cook)[: np.count_nonzero(cook > 0.5)]),
    )

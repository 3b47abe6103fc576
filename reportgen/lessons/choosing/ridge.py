"""Ridge regression, with the scaling and the GCV of R's MASS::lm.ridge.

The columns are centred if there is an intercept, which is not penalised, and scaled to mean square 1.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import lengths
from reportgen.stats.fitting.linear import LinearFit

STEPS_A_DECADE = 20


@dataclass(frozen=True, eq=False)
class Ridge:
    scaled: Array  # the slopes of the scaled columns
    beta: Array  # every coefficient, in the data's units
    df: float  # the trace of the hat matrix, not counting the intercept
    rss: float
    gcv: float  # RSS / (n − df)²

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.scaled))


def _scaled(fit: LinearFit) -> tuple[Array, Array, Array]:
    """The factor R of the scaled columns, Q'y, and the scales. Dropping R's first row centres the columns."""
    first = int(fit.design.intercept)
    scales = lengths(fit.R[first:, first:]) / math.sqrt(fit.n)
    return fit.R[first:, first:] / scales, fit.effects[first:], scales


def scales(fit: LinearFit) -> Array:
    return _scaled(fit)[2]


def ridge(fit: LinearFit, penalty: float) -> Ridge:
    """Least squares on the data with the rows √λ·I added, each with response 0."""
    R, effects, size = _scaled(fit)
    # Householder's QR keeps its digits on rows of very unequal size if the larger come first.
    blocks, step = [R, math.sqrt(penalty) * np.eye(len(R))], -1 if penalty > fit.n else 1
    Q, triangle = np.linalg.qr(np.vstack(blocks[::step]))
    data_rows = np.split(Q, 2)[::step][0]
    scaled = solve_triangular(triangle, effects @ data_rows)
    beta = scaled / size
    if fit.design.intercept:
        means = fit.R[0, 1:] / fit.R[0, 0]
        beta = np.append(fit.beta[0] + means @ (fit.beta[1:] - beta), beta)
    df, rss = float(np.sum(data_rows**2)), fit.rss + float(np.sum((effects - R @ scaled) ** 2))
    return Ridge(scaled, beta, df, rss, rss / (fit.n - df) ** 2)


@dataclass(frozen=True, eq=False)
class Path:
    """Ridge fits for λ evenly spaced on a log scale, from 10^low to 10^high."""

    low: int
    high: int
    penalties: Array
    scaled: Array  # a row for each λ
    gcv: Array


def path(fit: LinearFit) -> Path:
    """From nearly least squares, and below the λ where GCV first turns, until the slopes are nearly 0."""
    R, effects, _ = _scaled(fit)
    U, d, _ = np.linalg.svd(R)
    # Near 0, GCV falls until λ is about σ̂² Σ(1/d²) / Σ(u'y / d²)².
    pull = float(np.sum((effects @ U / d**2) ** 2))
    turn = fit.dispersion * float(np.sum(d**-2)) / pull if pull else math.inf
    low = math.floor(math.log10(min(d[-1] ** 2 / 100, turn / 5)))
    high = math.ceil(math.log10(d[0] ** 2 * 30))
    penalties = np.logspace(low, high, STEPS_A_DECADE * (high - low) + 1)
    fits = [ridge(fit, penalty) for penalty in penalties]
    return Path(
        low, high, penalties, np.array([one.scaled for one in fits]), np.array([one.gcv for one in fits])
    )

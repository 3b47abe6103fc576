"""The influence of single rows, found by really leaving each one out and fitting again."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.diagnostics.measures import standardized
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.variables import Positions
from reportgen.stats.inference.distributions import t_log_p


def without_row(fit: LinearFit, i: int) -> LinearFit:
    """The fit of the residuals on X, less row i.

    It has the residuals of the fit of y, and its coefficients are β̂₍ᵢ₎ − β̂ with nothing lost to subtraction.
    """
    design, keep = fit.design, np.arange(fit.n) != i
    rest = replace(
        design,
        X=design.X[np.ix_(keep, fit.kept)],
        y=fit.residuals.to_numpy()[keep],
        weights=None if design.weights is None else design.weights[keep],
        offset=None,
        labels=design.labels[keep],
        names=fit.names,
    )
    return LinearFit(rest)


def refitted_without(fit: GeneralizedFit, i: int) -> GeneralizedFit | None:
    """The fit without row i, or None if the other rows give none, as when it alone prevents separation."""
    rest = fit.design.with_rows(np.arange(fit.n) != i)
    try:
        refit = fit.refit(replace(rest, X=rest.X[:, fit.kept], names=fit.names))
    except ReportError:
        return None
    return refit if refit.rank == fit.rank else None


def one_step_change(fit: GeneralizedFit, i: int) -> Array:
    """Pregibon's approximation to β̂ − β̂₍ᵢ₎: one step of the iteration, from β̂."""
    return fit.V @ fit.scores()[i] / (1 - fit.leverage[i])


@dataclass(frozen=True)
class Deletions:
    """An entry, or a row, for each row that was left out."""

    sigma: Array
    change: Array  # β̂ − β̂₍ᵢ₎
    studentized: Array
    cook: Array
    dffits: Array
    dfbetas: Array


def deletions(fit: LinearFit, positions: Positions) -> Deletions:
    """The influence of the rows at these positions, each measure from its definition.

    No row may have leverage 1.
    """
    sigmas, changes, studentized = [], [], []
    for i in positions:
        refit, x = without_row(fit, i), fit.X[[i]]
        error = fit.e[i] - x[0] @ refit.beta
        sigmas.append(refit.sigma)
        changes.append(-refit.beta)
        studentized.append(error / (refit.sigma * math.sqrt(1 + refit.unscaled_variance(x)[0])))
    sigma, change, h = np.array(sigmas), np.array(changes), fit.leverage[positions]
    # A row of zeros has no leverage and moves nothing.
    dffits = np.sum(fit.X[positions] * change, axis=1) / (sigma * np.sqrt(np.where(h > 0, h, 1)))
    return Deletions(
        sigma=sigma,
        change=change,
        studentized=np.array(studentized),
        cook=np.sum((change @ fit.R.T) ** 2, axis=1) / (fit.rank * fit.dispersion),
        dffits=dffits,
        dfbetas=change / np.outer(sigma, np.sqrt(np.diag(fit.V))),
    )


@dataclass(frozen=True)
class Outlier:
    """The row with the largest studentized residual."""

    position: int
    share_left: float  # of the RSS, once it is left out
    tests: int  # the rows that have a studentized residual
    studentized: float
    log_p: float  # with Bonferroni's correction


def worst_outlier(fit: LinearFit) -> Outlier:
    r = standardized(fit)
    i, tests = int(np.nanargmax(np.abs(r))), int(np.count_nonzero(fit.leverage < 1))
    refit = without_row(fit, i)
    t = float(r[i] * fit.sigma / refit.sigma) if refit.rss else math.inf
    log_p = min(0, math.log(tests) + t_log_p(t, fit.df_residual - 1))
    return Outlier(i, refit.rss / fit.rss, tests, t, log_p)

"""Errors of prediction for rows that a fit has not seen. Least squares needs no refitting for them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.linear import LinearFit

USUAL_FOLDS = 10
# Of an orthonormal basis of X, the rows left in have lost a direction if its singular value is below this.
SINGULAR = 1e-6


@dataclass(frozen=True, eq=False)
class HeldOut:
    errors: Array  # NaN where the other rows do not determine a prediction
    magnification: float  # the most that leaving rows out magnifies rounding error

    @property
    def unknown(self) -> list[int]:
        return np.flatnonzero(np.isnan(self.errors)).tolist()

    @property
    def rmse(self) -> float:
        return math.sqrt(np.nanmean(self.errors**2))

    @property
    def worst(self) -> int:
        return int(np.nanargmax(np.abs(self.errors)))

    @property
    def worst_share(self) -> float:
        """The worst row's share of the sum of squared errors."""
        return float(self.errors[self.worst] ** 2 / np.nansum(self.errors**2))


def leave_one_out(fit: LinearFit) -> HeldOut:
    """Each row's error when it is predicted from the others, which is eᵢ / (1 − hᵢ)."""
    rest = np.where(fit.leverage < 1, 1 - fit.leverage, np.nan)
    return HeldOut(fit.e / rest, 1 / float(np.nanmin(rest)))


def fold_count(n: int, asked: int | None) -> int:
    if asked is not None and not 2 <= asked <= n:
        raise ReportError(f"{n} rows cannot fill {asked} folds", f"Ask for at least 2 and at most {n}.")
    return asked or min(USUAL_FOLDS, n)


def folds_of(n: int, folds: ArrayLike | None, seed: int) -> Array:
    """Each row's fold: as given, or dealt at random into so many."""
    given: Any = folds
    if given is None or isinstance(given, int | np.integer):
        count = fold_count(n, None if given is None else int(given))
        given = np.random.default_rng(seed).permutation(np.arange(n) % count) + 1
    fold = np.asarray(given)
    if fold.shape != (n,) or pd.isna(fold).any() or len(np.unique(fold)) < 2:
        fix = f"Give a number of folds, or the fold of each of the {n} rows that the model uses."
        raise ReportError("`folds` does not divide the rows into two or more folds", fix)
    return fold


def k_fold(fit: LinearFit, fold: Array) -> HeldOut:
    """Each row's error when it is predicted from the other folds.

    With X = QR, the errors of the rows S, left out together, are e_S + Q_S (I − Q_S'Q_S)⁺ Q_S'e_S.
    """
    Q = np.linalg.qr(fit.X)[0]
    errors, smallest = np.empty(fit.n), 1.0
    for label in np.unique(fold):
        out = fold == label
        left, directions = np.linalg.eigh(np.eye(fit.rank) - Q[out].T @ Q[out])
        seen = left > SINGULAR**2
        known, lost = Q[out] @ directions[:, seen], Q[out] @ directions[:, ~seen]
        missed = fit.e[out] + known @ (fit.e[out] @ known / left[seen])
        errors[out] = np.where(np.linalg.norm(lost, axis=1) < SINGULAR, missed, np.nan)
        smallest = left[seen].min(initial=smallest)
    if np.isnan(errors).all():
        raise ReportError(
            f"without a fold, too few rows are left to estimate {fit.rank} coefficients",
            "Ask for more folds, or fit a smaller model.",
        )
    return HeldOut(errors, 1 / smallest)


@dataclass(frozen=True, eq=False)
class HeldOutDeviance:
    """The deviance of rows that were held out.

    Only the folds that could be predicted count: the others may be separated, or lack a level.
    """

    fold: Array
    deviances: dict[Any, float]  # by fold
    eta: Array  # each row's, from the other folds; NaN in a fold that failed
    reach: tuple[float, float]  # the least and greatest η that any of those fits gives to any row
    is_beyond_r: bool

    @property
    def predicted(self) -> Any:
        return ~np.isnan(self.eta)

    @property
    def mean(self) -> float:
        return sum(self.deviances.values()) / int(self.predicted.sum())


def _without(fit: GeneralizedFit, out: Any) -> GeneralizedFit | None:
    try:
        refit = GeneralizedFit(fit.design.with_rows(~out), fit.family, fit.link)
    except ReportError:
        return None
    return refit if refit.kept == fit.kept else None


def k_fold_deviance(fit: GeneralizedFit, fold: Array) -> HeldOutDeviance:
    X, offset = fit.design.X[:, list(fit.kept)], 0 if fit.design.offset is None else fit.design.offset
    deviances, held_out, ends, beyond_r = {}, np.full(fit.n, np.nan), [], False
    for label in np.unique(fold).tolist():
        out = fold == label
        if refit := _without(fit, out):
            eta = X @ refit.beta + offset
            deviance = float(fit.likelihood.deviances(eta)[out].sum())
            if math.isfinite(deviance):
                deviances[label], held_out[out] = deviance, eta[out]
                ends += [float(eta.min()), float(eta.max())]
                beyond_r |= refit.where_r_stops.beyond_r
    if not deviances:
        raise ReportError(
            "whichever fold is left out, the model cannot be fitted to the rest and predict it",
            "Ask for more folds, or fit a smaller model.",
        )
    return HeldOutDeviance(fold, deviances, held_out, (min(ends), max(ends)), beyond_r)


def cross_validate(fit: Fit, folds: ArrayLike | None = None, *, seed: int = 1) -> pd.Series:
    """Each row's loss when it is predicted from the other folds, or NaN if it cannot be.

    The loss is the weighted squared error or, for a generalized model, the row's deviance.
    """
    if fit.instrumented:
        raise ReportError(
            "a model with instruments is not fitted to predict", "Leave out the | and what follows."
        )
    if not fit.df_residual:
        raise ReportError("with a coefficient for each row, no row can be left out", "Fit a smaller model.")
    if isinstance(fit, GeneralizedFit):
        split = k_fold_deviance(fit, folds_of(fit.n, folds, seed))
        losses = np.where(split.predicted, fit.likelihood.deviances(split.eta), np.nan)
    else:
        assert isinstance(fit, LinearFit)
        fold = folds_of(fit.n, folds, seed)
        losses = (leave_one_out(fit) if len(np.unique(fold)) == fit.n else k_fold(fit, fold)).errors ** 2
    return pd.Series(losses, index=fit.design.labels)

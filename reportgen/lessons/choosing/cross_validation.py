"""Errors of prediction for rows that a fit has not seen, found from the one fit to all the rows."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit

USUAL_FOLDS = 10
MOST_REFITS, SAMPLED_REFITS = 500, 10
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
    """eᵢ / (1 − hᵢ)."""
    rest = np.where(fit.leverage < 1, 1 - fit.leverage, np.nan)
    return HeldOut(fit.e / rest, 1 / float(np.nanmin(rest)))


def rows_to_refit(fit: LinearFit) -> list[int]:
    """The rows with leverage below 1: all of them, or if refitting so often is slow, an even sample."""
    rows = np.flatnonzero(fit.leverage < 1)
    if len(rows) * max(1, fit.rank / 20) > MOST_REFITS:
        rows = np.unique(rows[np.linspace(0, len(rows) - 1, SAMPLED_REFITS).astype(int)])
    return rows.tolist()


def fold_count(fit: LinearFit, asked: int | None) -> int:
    if asked is not None and asked > fit.n:
        raise ReportError(f"{fit.n} rows cannot fill {asked} folds", f"Ask for at most {fit.n}.")
    return asked or min(USUAL_FOLDS, fit.n)


def k_fold(fit: LinearFit, fold: Array) -> HeldOut:
    """With X = QR, the errors of the rows S, left out together, are e_S + Q_S (I − Q_S'Q_S)⁺ Q_S'e_S."""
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

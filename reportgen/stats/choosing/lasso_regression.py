"""The lasso, with the scaling, the grid and the cross-validation of R's glmnet."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from reportgen.errors import ReportError
from reportgen.stats.choosing.cross_validation import folds_of
from reportgen.stats.choosing.standardized import Penalized, Standardized, data_of, is_wide, standardize
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit

GRID_SIZE = 100
# Of the least penalty at which every slope is 0: a pull that exceeds the penalty by less is rounding.
TOLERANCE = 1e-11
# Added to the diagonal, it makes a step along a direction that the data cannot see long, and not infinite.
JITTER = 1e-12
MOST_ROUNDS = 1000


def _jump(G: Array, c: Array, b: Array, penalty: float) -> None:
    """Move b to the minimum among slopes of the same signs, dropping each that reaches 0 on the way."""
    while (on := np.flatnonzero(b)).size:
        rows = G[on]
        step = np.linalg.solve(
            rows[:, on] + JITTER * np.eye(len(on)), c[on] - rows @ b - penalty * np.sign(b[on])
        )
        overshoot = -step / b[on]
        b[on] += step / max(1, overshoot.max())
        if overshoot.max() < 1:
            return
        b[on[overshoot.argmax()]] = 0


def descend(data: Standardized, penalties: ArrayLike) -> Array:
    """The standardized slopes, with a row for each penalty. Each fit starts from the one before."""
    n = len(data.y)
    G, c = data.Z.T @ data.Z / n, data.Z.T @ data.y / n
    b, path, slack = np.zeros(len(c)), [], TOLERANCE * np.abs(c).max()
    for penalty in np.asarray(penalties):
        for _ in range(MOST_ROUNDS):
            _jump(G, c, b, penalty)
            entering = np.flatnonzero((b == 0) & (np.abs(c - G @ b) > penalty + slack))
            if not entering.size:
                break
            for j in entering:
                pull = c[j] - G[j] @ b
                b[j] = np.sign(pull) * (abs(pull) - penalty) * (abs(pull) > penalty + slack)
        else:
            raise ReportError("the lasso did not converge", "Leave out columns that nearly repeat others.")
        path.append(b.copy())
    return np.array(path)


class Lasso(Penalized):
    def __init__(self, fit: Fit, penalty: float | None, folds: ArrayLike | None, seed: int) -> None:
        super().__init__(fit, penalty)
        if not fit.design.intercept:
            raise ReportError(
                f"the lasso needs an intercept, which {fit.design.formula} lacks", "Put it back."
            )
        self._given, self._folds, self._seed = penalty, folds, seed
        self.largest = float(np.abs(self.data.Z.T @ self.data.y / fit.n).max())
        if self.largest <= 1e-12 * self.data.y.std():
            reason = "no predictor is correlated with the response, so every slope is 0 at any penalty"
            raise ReportError(reason, "Try other predictors.")
        self.decades = 2 if is_wide(fit) else 4
        self.penalties = self.largest * np.logspace(0, -self.decades, GRID_SIZE)
        self.scaled_path = descend(self.data, self.penalties)

    @cached_property
    def fold(self) -> Array:
        fold = folds_of(self.fit.n, self._folds, self._seed)
        if self.fit.n - np.unique(fold, return_counts=True)[1].max() < 2:
            raise ReportError(
                "without a fold, too few rows are left to fit a slope", "Use more rows or folds."
            )
        return fold

    @cached_property
    def _by_fold(self) -> tuple[Array, Array]:
        """Each fold's mean squared error at each penalty, and each fold's total weight."""
        X, y, w = data_of(self.fit)
        errors, sizes = [], []
        for label in np.unique(self.fold):
            out = self.fold == label
            rest = standardize(self.fit, ~out)
            slopes = descend(rest, self.penalties) / rest.scales
            missed = (y[out] - rest.y_mean)[:, None] - (X[out] - rest.x_means) @ slopes.T
            errors.append(np.average(missed**2, axis=0, weights=w[out]))
            sizes.append(w[out].sum())
        return np.array(errors), np.array(sizes)

    @cached_property
    def cv_error(self) -> Array:
        errors, sizes = self._by_fold
        return np.average(errors, axis=0, weights=sizes)

    @cached_property
    def cv_std_error(self) -> Array:
        errors, sizes = self._by_fold
        return np.sqrt(np.average((errors - self.cv_error) ** 2, axis=0, weights=sizes) / (len(sizes) - 1))

    @property
    def best(self) -> int:
        """The position in `penalties` of the least error."""
        return int(self.cv_error.argmin())

    @property
    def simplest(self) -> int:
        """The position of the largest penalty whose error is within one standard error of the least."""
        return int(np.argmax(self.cv_error <= (self.cv_error + self.cv_std_error)[self.best]))

    @property
    def best_penalty(self) -> float:
        return float(self.penalties[self.best])

    @property
    def one_se_penalty(self) -> float:
        return float(self.penalties[self.simplest])

    @cached_property
    def penalty(self) -> float:  # type: ignore[override]
        return self.best_penalty if self._given is None else self._given

    @cached_property
    def slopes(self) -> Array:  # type: ignore[override]
        return descend(self.data, [*self.penalties[self.penalties > self.penalty], self.penalty])[-1]


def lasso(fit: Fit, penalty: float | None = None, *, folds: ArrayLike | None = None, seed: int = 1) -> Lasso:
    """The lasso on the columns of a linear model; by default at the least cross-validated error."""
    return Lasso(fit, penalty, folds, seed)

"""Ridge regression, with the scaling and the GCV of R's MASS::lm.ridge."""

import math

import numpy as np

from reportgen.stats.choosing.standardized import Penalized, is_wide
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.least_squares import triangulate

STEPS_A_DECADE = 20


class Ridge(Penalized):
    def __init__(self, fit: Fit, penalty: float | None) -> None:
        super().__init__(fit, penalty)
        # lm.ridge leaves the intercept out of GCV, which then rewards a fit that passes through every point.
        self.counts_intercept = fit.design.intercept and fit.df_residual < fit.rank
        Z, y = self.data.Z, self.data.y
        if not is_wide(fit):
            triangle = triangulate([Z, y], None, intercept=False)
            Z, y = triangle[:, :-1], triangle[:, -1]
        U, d, axes = np.linalg.svd(Z, full_matrices=False)
        U, self._d, self._axes = U[:, : fit.df_model], d[: fit.df_model], axes[: fit.df_model]
        self._along = y @ U
        self._least_rss = 0.0 if is_wide(fit) else float(np.sum((y - U @ self._along) ** 2))

        self.low, self.high = self._ends()
        self.penalties = np.logspace(self.low, self.high, STEPS_A_DECADE * (self.high - self.low) + 1)
        self.scaled_path = np.array([self.slopes_at(each) for each in self.penalties])
        self.gcv = np.array([self.gcv_at(each) for each in self.penalties])
        self.best_penalty = float(self.penalties[self.gcv.argmin()])
        self.penalty = self.best_penalty if penalty is None else penalty
        self.slopes, self.df = self.slopes_at(self.penalty), self.df_at(self.penalty)

    def _ends(self) -> tuple[int, int]:
        """The powers of ten at the ends of the grid: from nearly no penalty, and below GCV's first turn,
        until the slopes are nearly 0.
        """
        d = self._d
        # Near 0, GCV falls until λ is about σ̂² Σ(1/d²) / Σ(u'y / d²)².
        pull = float(np.sum((self._along / d**2) ** 2))
        push = self._least_rss / max(self.fit.df_residual, 1) * float(np.sum(d**-2))
        turn = push / pull if pull and push else math.inf
        return math.floor(math.log10(min(d[-1] ** 2 / 100, turn / 5))), math.ceil(math.log10(d[0] ** 2 * 30))

    @property
    def eigenvalues(self) -> Array:
        """The eigenvalues of Z'Z, from the largest."""
        return self._d**2

    def slopes_at(self, penalty: float) -> Array:
        return (self._along * self._d / (self._d**2 + penalty)) @ self._axes

    def df_at(self, penalty: float) -> float:
        """The trace of the hat matrix, not counting the intercept."""
        return float(np.sum(self._d**2 / (self._d**2 + penalty)))

    def gcv_at(self, penalty: float) -> float:
        rss = self._least_rss + float(np.sum((self._along * penalty / (self._d**2 + penalty)) ** 2))
        return rss / (self.fit.n - self.counts_intercept - self.df_at(penalty)) ** 2


def ridge(fit: Fit, penalty: float | None = None) -> Ridge:
    """Ridge regression on the columns of a linear model; by default with the penalty of least GCV."""
    return Ridge(fit, penalty)

"""Maximum likelihood by iteratively reweighted least squares, with R's start and R's stopping rule."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import Family
from reportgen.stats.fitting.least_squares import EPSILON, triangulate

TOLERANCE = 1e-8
R_ITERATIONS = 25
# From above, Newton's method lowers a Poisson η by 1 a step, and exp(η) is finite up to about 700.
MOST_ITERATIONS = 1000


@dataclass(frozen=True)
class Iterate:
    """The state after an iteration. `R` and `weights` are those that the iteration began with, as in R."""

    beta: Array
    eta: Array
    deviance: float
    R: Array
    weights: Array
    step: Array  # the change in η
    iterations: int
    converged: bool
    beyond_r: bool = False  # whether R's own route had failed

    def require_convergence(self) -> None:
        if not self.converged:
            raise ReportError(
                f"the fit did not converge in {self.iterations} iterations",
                "Look for extreme values in the predictors and the offset, or try a simpler model.",
            )


@dataclass(frozen=True)
class Likelihood:
    """A response, its prior weights, its family, and a first guess at μ."""

    family: Family
    y: Array
    weights: Array
    start: Array

    def deviances(self, eta: Array) -> Array:
        """Each row's share of the deviance."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.weights * np.maximum(self.family.unit_deviance(self.y, eta), 0)

    def maximise(self, X: Array, offset: Array) -> Iterate:
        """Fit η = Xβ + offset, where X has full rank: by R's route or, where that fails, a guarded one."""
        eta = self.family.link(self.start)
        deviance = float(self.deviances(eta).sum())
        first = Iterate(np.zeros(X.shape[1]), eta, deviance, np.eye(0), self.weights, eta, 0, converged=False)
        for guarded, limit in (False, R_ITERATIONS), (True, MOST_ITERATIONS):
            # The start is no point of the model, so the first step need not improve on it.
            last = self.improve(first, X, offset, guarded=False)
            while not last.converged and last.iterations < limit:
                before, last = last, self.improve(last, X, offset, guarded=guarded)
                if last.eta is before.eta:
                    break
            if last.converged:
                break
        return replace(last, beyond_r=guarded)

    def improve(self, last: Iterate, X: Array, offset: Array, *, guarded: bool = True) -> Iterate:
        """One step of Newton's method, halved while the deviance would overflow or, if guarded, rise."""
        variance = np.maximum(self.family.variance(last.eta), EPSILON)
        weights = self.weights * variance
        z = last.eta - offset + (self.y - self.family.mean(last.eta)) / variance
        triangle = triangulate([X, z], weights, intercept=False)
        R = triangle[:-1, :-1]
        if np.isfinite(triangle).all() and np.diag(R).all():
            change = solve_triangular(R, triangle[:-1, -1]) - last.beta
            for halvings in range(80):
                beta = last.beta + change / 2.0**halvings
                eta = X @ beta + offset
                deviance = float(self.deviances(eta).sum())
                rise = (deviance - last.deviance) / (deviance + 0.1)
                if rise < (TOLERANCE if guarded else np.inf):
                    converged = halvings == 0 and abs(rise) < TOLERANCE
                    return Iterate(
                        beta, eta, deviance, R, weights, eta - last.eta, last.iterations + 1, converged
                    )
        return replace(last, iterations=last.iterations + 1)

    def polish(self, last: Iterate, X: Array, offset: Array) -> Iterate:
        """Go on until η stands still. Where R stops, standard errors are good to only four or five digits."""
        for _ in range(10):
            if np.abs(last.step).max() < 1e-9:
                break
            last = self.improve(last, X, offset)
        return last

    def least_deviance(self, X: Array, offset: Array) -> float:
        last = self.maximise(X, offset)
        last.require_convergence()
        return last.deviance

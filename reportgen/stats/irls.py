"""Maximum likelihood by iteratively reweighted least squares, with R's start and R's stopping rule."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.compensated import Array
from reportgen.stats.families import Family
from reportgen.stats.least_squares import EPSILON, triangulate

TOLERANCE = 1e-8
MOST_ITERATIONS = 100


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

    def require_convergence(self) -> None:
        if not self.converged:
            raise ReportError(
                f"The fit did not converge in {self.iterations} iterations.",
                "Look for extreme values in the predictors and the offset, or try a simpler model.",
            )


@dataclass(frozen=True)
class Likelihood:
    """A response, its prior weights and its family."""

    family: Family
    y: Array
    weights: Array

    def deviances(self, eta: Array) -> Array:
        """Each row's share of the deviance."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.weights * np.maximum(self.family.unit_deviance(self.y, eta), 0)

    def maximise(self, X: Array, offset: Array) -> Iterate:
        """Fit η = Xβ + offset, where X has full rank. A step that would raise the deviance is halved."""
        family = self.family
        eta = family.link(family.start(self.y, self.weights))
        beta, deviance = np.zeros(X.shape[1]), float(self.deviances(eta).sum())
        iterations, converged = 0, False
        while not converged and iterations < MOST_ITERATIONS:
            variance = np.maximum(family.variance(eta), EPSILON)
            weights = self.weights * variance
            z = eta - offset + (self.y - family.mean(eta)) / variance
            triangle = triangulate([X, z], weights, intercept=False)
            R = triangle[:-1, :-1]
            if not (np.isfinite(triangle).all() and np.diag(R).all()):
                return Iterate(beta, eta, deviance, R, weights, eta, iterations, converged=False)
            slack = TOLERANCE * (deviance + 0.1)
            # The start is no point of the model, so the first step need not improve on it.
            ceiling = deviance + slack if iterations else np.inf
            change = solve_triangular(R, triangle[:-1, -1]) - beta
            for halvings in range(80):
                new_beta = beta + change / 2.0**halvings
                new_eta = X @ new_beta + offset
                new_deviance = float(self.deviances(new_eta).sum())
                if new_deviance < ceiling:
                    break
            converged = not X.size or (halvings == 0 and abs(new_deviance - deviance) < slack)
            beta, step, eta, deviance = new_beta, new_eta - eta, new_eta, new_deviance
            iterations += 1
        return Iterate(beta, eta, deviance, R, weights, step, iterations if X.size else 0, converged)

    def least_deviance(self, X: Array, offset: Array) -> float:
        last = self.maximise(X, offset)
        last.require_convergence()
        return last.deviance

"""Maximum likelihood by iteratively reweighted least squares, with R's start and R's stopping rule."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import Family
from reportgen.stats.fitting.least_squares import EPSILON, triangulate
from reportgen.stats.fitting.links import LinkFunction

TOLERANCE = 1e-8
R_ITERATIONS = 25
# From above, Newton's method lowers a Poisson η by 1 a step, and exp(η) is finite up to about 700.
MOST_ITERATIONS = 1000
# With a link that is not canonical, each step removes only a fixed share of the error.
MOST_POLISHING = 200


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
    halved: bool = False  # whether any step so far had to be shortened

    def require_convergence(self) -> None:
        if not self.converged:
            raise ReportError(
                f"the fit did not converge in {self.iterations} iterations",
                "Look for extreme values in the predictors and the offset, or try a simpler model.",
            )


@dataclass(frozen=True)
class Likelihood:
    """A response, its prior weights, its family and link, and a first guess at μ."""

    family: Family
    link: LinkFunction
    y: Array
    weights: Array
    start: Array

    @property
    def can_leave_range(self) -> bool:
        """Whether some coefficients would give means that the family cannot have."""
        return self.link.means[0] < self.family.means[0] or self.link.means[1] > self.family.means[1]

    def deviances(self, eta: Array) -> Array:
        """Each row's share of the deviance."""
        with np.errstate(all="ignore"):
            return self.weights * np.maximum(self.family.unit_deviance(self.y, eta, self.link), 0)

    def working(self, eta: Array) -> tuple[Array, Array]:
        """The working weights and residuals. Their product stays exact where a weight is kept from 0."""
        within = np.clip(eta, *self.link.reach)
        with np.errstate(all="ignore"):
            slope = self.link.slope(within)
            ratio = slope / self.family.variance_at(within, self.link)
            weights = slope * ratio
            weights = np.maximum(weights, EPSILON * min(1, weights.max()))
            return self.weights * weights, ratio * (self.y - self.link.mean(eta)) / weights

    def maximise(self, X: Array, offset: Array) -> Iterate:
        """Fit η = Xβ + offset, where X has full rank: by R's route or, where that fails, a guarded one."""
        eta = self.link.of(self.start)
        deviance = float(self.deviances(eta).sum())
        start = Iterate(self._refuge(X, offset), eta, deviance, np.eye(0), self.weights, eta, 0, False)
        # The start is no point of the model, so the first step need not improve on it.
        first = self.improve(start, X, offset, guarded=False)
        for guarded, limit in (False, R_ITERATIONS), (True, MOST_ITERATIONS):
            last = first
            while not last.converged and last.iterations < limit:
                before, last = last, self.improve(last, X, offset, guarded=guarded)
                if last.eta is before.eta:
                    break
            if last.converged:
                break
        return replace(last, beyond_r=guarded or (first.halved and self.can_leave_range))

    def _refuge(self, X: Array, offset: Array) -> Array:
        """Coefficients to fall back towards if the first step gives impossible means."""
        if not (self.can_leave_range and X.size):
            return np.zeros(X.shape[1])
        level = self.link.of(np.full(len(X), self.start.mean()))
        inward = offset.max() if self.link.gives_ratios else offset.min()
        for target in level - offset, level - inward:
            beta = np.linalg.lstsq(X, target)[0]
            if np.isfinite(self.deviances(X @ beta + offset)).all():
                break
        return beta

    def improve(self, last: Iterate, X: Array, offset: Array, *, guarded: bool = True) -> Iterate:
        """One step of Fisher scoring, halved while the deviance would be undefined or, if guarded, rise."""
        weights, residuals = self.working(last.eta)
        with np.errstate(all="ignore"):
            triangle = triangulate([X, last.eta - offset + residuals], weights, intercept=False)
        R = triangle[:-1, :-1]
        if np.isfinite(triangle).all() and np.diag(R).all():
            change = solve_triangular(R, triangle[:-1, -1]) - last.beta
            for halvings in range(80):
                beta = last.beta + change / 2.0**halvings
                eta = X @ beta + offset
                deviance = float(self.deviances(eta).sum())
                rise = (deviance - last.deviance) / (deviance + 0.1)
                if rise < (TOLERANCE if guarded else np.inf):
                    # Scoring can overshoot for ever with some links, so that only halved steps settle.
                    settles = halvings == 0 or (guarded and halvings < 4)
                    converged, halved = settles and abs(rise) < TOLERANCE, last.halved or halvings > 0
                    step, count = eta - last.eta, last.iterations + 1
                    return Iterate(beta, eta, deviance, R, weights, step, count, converged, halved=halved)
        return replace(last, iterations=last.iterations + 1)

    def polish(self, last: Iterate, X: Array, offset: Array) -> Iterate:
        """Go on until η stands still. Where R stops, standard errors are good to only four or five digits."""
        unit = float(np.abs(last.eta).max()) if self.link.has_units else 1
        for _ in range(MOST_POLISHING):
            size = np.abs(last.step).max()
            if size < 1e-9 * unit:
                break
            before, last = last, self.improve(last, X, offset)
            if last.step @ before.step < 0 and np.abs(last.step).max() > size / 2:
                # The steps swing from side to side, so the maximum lies between the last two points.
                beta, step = (before.beta + last.beta) / 2, last.step / 2
                eta = X @ beta + offset
                last = replace(last, beta=beta, eta=eta, step=step, deviance=float(self.deviances(eta).sum()))
            elif size <= np.abs(last.step).max() < 1e-6 * unit:
                break  # only rounding is left
        return last

    def settle(self, X: Array, offset: Array) -> Iterate:
        """The fit, carried on only until its deviance is accurate."""
        last = self.maximise(X, offset)
        last.require_convergence()
        # R's rule leaves ten digits or more, unless convergence is slow or the deviance has small units.
        settled = self.link == self.family.links[0] and not self.family.estimates_dispersion
        return last if settled else replace(self.polish(last, X, offset), beyond_r=last.beyond_r)

    def least_deviance(self, X: Array, offset: Array) -> float:
        return self.settle(X, offset).deviance

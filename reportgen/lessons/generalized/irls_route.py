"""Which safeguards the textbook's reweighted least squares needs on a model, found by trying it."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.stats import GeneralizedFit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import columns_of, triangulate
from reportgen.stats.fitting.precision import precision_of

# A mean this close to the end of its range, relative to its usual size, has lost its digits.
EDGE = 1e-15


@dataclass(frozen=True)
class IrlsRoute:
    """One form of the stage `irls`. `follow` does in numpy what that form's code does."""

    fit: GeneralizedFit
    tolerance: float  # it stops once η changes by less than this
    clips: bool = False  # it keeps η within `limits`
    halves: bool = False  # it starts from a flat fit, and halves any step that raises the deviance
    damping: int = 1  # what it divides every step by, where full steps would swing for ever

    @property
    def X(self) -> Array:
        return columns_of(self.fit.design.X, self.fit.kept)

    @property
    def offset(self) -> Array | float:
        return 0 if self.fit.design.offset is None else self.fit.design.offset

    @property
    def most_iterations(self) -> int:
        return 1000 if self.halves else 100

    @property
    def can_leave_range(self) -> bool:
        return self.fit.likelihood.can_leave_range

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The η within which the plain formulas keep their digits, for a link that has tails."""
        link, y = self.fit.link, self.fit.design.y
        if link.has_units:
            return None
        low = link.of(np.array(EDGE * min(1, np.abs(y).mean())))
        high = link.of(np.array(1 - EDGE)) if link.means[1] == 1 else 300
        return math.ceil(low), math.floor(10 * high) / 10

    @property
    def keeps_tails(self) -> bool:
        """Whether the code works with the logarithms of probabilities, since some round to 0 or 1."""
        return self.clips and self.fit.link.means == (0, 1)

    @property
    def limits(self) -> tuple[float, float] | None:
        return self.fit.link.reach if self.keeps_tails else self.bounds if self.clips else None

    @property
    def guarded(self) -> "IrlsRoute":
        return replace(self, clips=self.bounds is not None, halves=True)

    def _within(self, eta: Array) -> Array:
        return np.clip(eta, *self.limits) if self.limits else eta

    def _deviance(self, eta: Array) -> float:
        return float(self.fit.likelihood.deviances(self._within(eta)).sum())

    def _improve(self, X: Array, y: Array, eta: Array, offset: Array | float) -> Array:
        fit, within = self.fit, self._within(eta)
        mu, slope = fit.link.mean(within), fit.link.slope(within)
        v = fit.family.variance_at(within, fit.link)
        W = np.maximum(slope**2 / v, EDGE * self.keeps_tails)
        z = eta - offset + (y - mu) * (slope / v) / W
        triangle = triangulate([X, z], fit.prior_weights * W, intercept=False)
        return solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])

    def follow(self, X: Array, offset: Array | float) -> list[tuple[Array, float]]:
        """The estimates and the deviance after each iteration, or nothing if this route fails."""
        try:
            with np.errstate(all="ignore"):
                return self._follow(X, offset)
        except (ValueError, np.linalg.LinAlgError):
            return []  # a weight or a working response was not a number

    def _follow(self, X: Array, offset: Array | float) -> list[tuple[Array, float]]:
        fit, path = self.fit, []
        y, link = fit.design.y, fit.link
        if self.halves:
            flat = np.full(len(y), y.mean())
            beta = self._improve(X, flat, link.of(flat), offset)
            eta = X @ beta + offset
        else:
            eta = link.of(fit.family.start(y, np.ones(len(y)), link) if fit.family.means[0] == 0 else y)
        low, high = self.bounds if self.bounds and not self.clips else (-np.inf, np.inf)
        # Rounding differs between languages, so the route must arrive with iterations to spare.
        for _ in range(self.most_iterations * 3 // 4):
            proposal = self._improve(X, y, eta, offset)
            if self.halves:
                ceiling, step = self._deviance(eta) * (1 + 1e-12), (proposal - beta) / self.damping
                steps = (step / 2.0**k for k in range(60))
                proposal = beta + next((s for s in steps if self._deviance(eta + X @ s) <= ceiling), 0)
            beta, previous, eta = proposal, eta, X @ proposal + offset
            path.append((beta, self._deviance(eta)))
            if not (low < eta.min() and eta.max() < high and math.isfinite(path[-1][1])):
                return []
            if np.abs(eta - previous).max() < self.tolerance:
                return path
        return []

    def reaches(self, deviance: float, X: Array, offset: Array | float) -> bool:
        """Whether it finds that least deviance for a model of the same response."""
        if X.size:
            found = path[-1][1] if (path := self.follow(X, offset)) else math.nan
        else:
            eta = np.zeros(len(X)) + offset
            plain = self.clips or not self.bounds or self.bounds[0] < eta.min() <= eta.max() < self.bounds[1]
            found = self._deviance(eta) if plain else math.nan
        return abs(found - deviance) <= 1e-8 * max(deviance, deviance_scale(self.fit))


def deviance_scale(fit: GeneralizedFit) -> float:
    """The size against which a deviance's digits are counted: large counts cancel some."""
    mu = fit.fitted.to_numpy()
    size = fit.prior_weights @ (
        mu if fit.family.of_trials else mu**2 / np.maximum(fit.family.variance(mu), 1e-300)
    )
    return max(0.0 if fit.family.estimates_dispersion else 1.0, 1e-7 * float(size))


def simplest_route(fit: GeneralizedFit) -> IrlsRoute:
    """The first that finds the fit, or else the most guarded."""
    unit = float(np.abs(fit.linear_predictor).max()) if fit.link.has_units else 1
    digits = min(8 if fit.link == fit.family.links[0] else 10, precision_of(fit).digits - 1)
    plain = IrlsRoute(fit, 10.0 ** (math.floor(math.log10(unit or 1)) - max(digits, 4)))
    routes = [plain, *[replace(plain, clips=True)] * bool(plain.bounds)]
    routes += [replace(plain.guarded, damping=damping) for damping in (1, 2, 8)]
    return next(
        (route for route in routes if route.reaches(fit.deviance, route.X, route.offset)), plain.guarded
    )

"""The Box–Cox profile likelihood of a linear model."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve
from scipy.optimize import brentq, minimize_scalar

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.distributions import chisq_quantile

GRID_POINTS = 41
FAMILIAR = {
    0: "the logarithm",
    0.5: "the square root",
    1 / 3: "the cube root",
    -1: "the reciprocal",
    2: "the square",
    -0.5: "the reciprocal of the square root",
    -2: "the reciprocal of the square",
}


@dataclass(frozen=True)
class Power:
    estimate: float
    flat: bool  # so that rounding error may decide where the maximum is
    at_edge: bool  # the likelihood is highest at an end of the range searched
    low: float | None  # None where the interval runs past the range
    high: float | None
    covers_one: bool | None  # None if 1 is outside the range
    familiar: float | None  # the nearest familiar power in the interval


class Profile:
    """ℓ(λ) = −(n/2) log RSS(λ), for the positive response over its geometric mean, as MASS::boxcox has it."""

    def __init__(self, fit: LinearFit, lower: float, upper: float) -> None:
        y, weights = fit.design.y, fit.design.weights
        self.fit = fit
        self.grid = np.linspace(lower, upper, GRID_POINTS)
        self.root_w = np.ones(fit.n) if weights is None else np.sqrt(weights)
        # The logarithms of nearly equal numbers would differ only in their last digits.
        self.narrow = bool(y.max() < 1.01 * y.min())
        logs = np.log1p((y - y.min()) / y.min()) if self.narrow else np.log(y)
        self.log_u = logs - logs.mean()
        self.overflows = bool(np.abs(self.log_u).max() * np.abs(self.grid).max() > 300)

    def _residuals(self, z: Array) -> Array:
        """By the seminormal equations, applied twice to win back what squaring R loses."""
        for _ in range(2):
            z = z - self.fit.X @ cho_solve((self.fit.R, False), z @ self.fit.X)
        return z

    def _transformed(self, power: float) -> Array:
        return self.root_w * (np.expm1(power * self.log_u) / power if power else self.log_u)

    def __call__(self, power: float) -> float:
        e = self._residuals(self._transformed(power))
        return -self.fit.n / 2 * math.log(max(float(e @ e), math.ulp(0)))

    @property
    def has_constant(self) -> bool:
        """Whether the columns can absorb a shift of the response, as an intercept or a whole factor can."""
        rest = np.linalg.norm(self._residuals(self.root_w))
        return self.fit.design.intercept or bool(rest < 1e-9 * np.linalg.norm(self.root_w))

    @cached_property
    def values(self) -> Array:
        return np.array([self(power) for power in self.grid])

    @cached_property
    def peak(self) -> float:
        best = int(self.values.argmax())
        bounds = self.grid[max(best - 1, 0)], self.grid[min(best + 1, GRID_POINTS - 1)]
        found = minimize_scalar(lambda x: -self(x), bounds=bounds, options={"xatol": 1e-10})
        return float(found.x if -found.fun > self.values[best] else self.grid[best])

    @property
    def exact(self) -> bool:
        """Whether the best power leaves only rounding error, so that the likelihood has no finite maximum."""
        z = self._transformed(self.peak)
        return bool(np.linalg.norm(self._residuals(z)) < 1e-7 * np.linalg.norm(z))

    def power(self, alpha: float) -> Power:
        """The estimate and its likelihood-ratio interval."""
        lower, upper = self.grid[0], self.grid[-1]
        edge = next((end for end in (lower, upper) if abs(self.peak - end) < 1e-4), None)
        estimate = self.peak if edge is None else float(edge)
        cutoff = self(estimate) - chisq_quantile(1 - alpha, 1) / 2
        low, high = (
            brentq(lambda x: self(x) - cutoff, end, estimate) if self(end) < cutoff else None
            for end in (lower, upper)
        )
        inside = [x for x in FAMILIAR if lower <= x <= upper and self(x) >= cutoff]
        return Power(
            estimate=estimate,
            flat=bool(np.ptp(self.values) < 0.01),
            at_edge=edge is not None,
            low=low,
            high=high,
            covers_one=self(1) >= cutoff if lower <= 1 <= upper else None,
            familiar=min(inside, key=lambda x: abs(x - estimate), default=None),
        )

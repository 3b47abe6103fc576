"""The Box–Cox profile likelihood of a linear model."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.arguments import require_probability
from reportgen.stats.diagnostics.measures import require_least_squares
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.distributions import chisq_quantile

GRID_POINTS = 41
FAMILIAR = (0, 1 / 2, 1 / 3, -1, 2, -1 / 2, -2)


@dataclass(frozen=True)
class BoxCoxPower:
    estimate: float
    flat: bool  # so that rounding error may decide where the maximum is
    at_edge: bool  # the likelihood is highest at an end of the range searched
    low: float | None  # None where the interval runs past the range
    high: float | None
    covers_one: bool | None  # None if 1 is outside the range
    familiar: float | None  # the nearest familiar power in the interval

    def __repr__(self) -> str:
        values = {"estimate": self.estimate, "low": self.low, "high": self.high}
        return ", ".join(f"{name} = {x:.3f}" for name, x in values.items() if x is not None)


class BoxCoxProfile:
    """The profile likelihood ℓ(λ) = −(n/2) log RSS(λ), for the positive response over its geometric mean, as
    MASS::boxcox has it.
    """

    def __init__(self, fit: LinearFit, lower: float, upper: float) -> None:
        y, weights = fit.design.y, fit.design.weights
        self.fit = fit
        self._Q = np.asfortranarray(np.linalg.qr(fit.X)[0])
        self.grid = np.linspace(lower, upper, GRID_POINTS)
        self.root_w = np.ones(fit.n) if weights is None else np.sqrt(weights)
        # The logarithms of nearly equal numbers would differ only in their last digits.
        self.narrow = bool(y.max() < 1.01 * y.min())
        logs = np.log1p((y - y.min()) / y.min()) if self.narrow else np.log(y)
        self.log_u = logs - logs.mean()
        self.overflows = bool(np.abs(self.log_u).max() * np.abs(self.grid).max() > 300)

    def _residuals(self, z: Array) -> Array:
        return z - self._Q @ (z @ self._Q)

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

    def power(self, alpha: float) -> BoxCoxPower:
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
        return BoxCoxPower(
            estimate=estimate,
            flat=bool(np.ptp(self.values) < 0.01),
            at_edge=edge is not None,
            low=low,
            high=high,
            covers_one=self(1) >= cutoff if lower <= 1 <= upper else None,
            familiar=min(inside, key=lambda x: abs(x - estimate), default=None),
        )


def checked_profile(fit: LinearFit, lower: float, upper: float) -> BoxCoxProfile:
    """The profile, or an error that says why this model has none."""
    design = fit.design
    y, response = design.y, design.response
    if not lower < upper:
        raise ReportError(f"'lower' is {lower}, which is not below 'upper', {upper}")
    if y.min() <= 0:
        raise ReportError(
            f"Box–Cox needs a positive response, but {response} is {number(float(y.min()), 4)} "
            f"in row {design.labels[y.argmin()]}",
            "If the response is a logarithm, give Box–Cox the variable itself. Otherwise check that value, "
            "and if it is right, add a constant to the response, as in I(y + 1).",
        )
    if design.offset is not None:
        raise ReportError(
            "the model's offset is on the scale of the response, so it would not fit any power of it",
            "Make the offset an ordinary predictor.",
        )
    if np.unique(y).size < 3:
        raise ReportError(
            f"{response} has fewer than three different values, so a power would only relabel them"
        )
    profile = BoxCoxProfile(fit, lower, upper)
    if not profile.has_constant:
        raise ReportError(
            "Box–Cox shifts the response, which the model cannot absorb, as it has no intercept",
            "Keep the intercept.",
        )
    if profile.overflows:
        raise ReportError(
            f"{response} spans too many orders of magnitude for these powers",
            "Bring `lower` and `upper` nearer to 0.",
        )
    if fit.perfect or profile.exact:
        power = number(1 if fit.perfect else round(profile.peak, 3), 4)
        raise ReportError(
            f"the model fits {response} exactly at the power {power}, so the likelihood has no maximum"
        )
    return profile


def box_cox(fit: LinearFit, lower: float = -2, upper: float = 2, level: float = 0.95) -> BoxCoxPower:
    """The power of the response that makes the data most likely, and its interval."""
    require_least_squares(fit, "box_cox")
    require_probability("the level", level, 0.95)
    return checked_profile(fit, lower, upper).power(1 - level)

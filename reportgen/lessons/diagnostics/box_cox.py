"""Choosing a power of the response by its likelihood."""

import math
from functools import cached_property

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.diagnostics.observations import library_agrees
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.subject import refusing
from reportgen.stats import LinearFit
from reportgen.stats.diagnostics.box_cox import BoxCoxPower, BoxCoxProfile, checked_profile
from reportgen.stats.inference.distributions import chisq_quantile


class BoxCox(Facts[LinearFit]):
    lower = Option[float]()
    upper = Option[float]()
    profile: BoxCoxProfile

    def require(self) -> None:
        with refusing():
            self.profile = checked_profile(self.fit, self.lower, self.upper)

    @cached_property
    def power(self) -> BoxCoxPower:
        return self.profile.power(self.alpha)

    @property
    def level(self) -> float:
        return round(1 - self.alpha, 15)

    @property
    def quantile(self) -> float:
        return chisq_quantile(self.level, 1)

    @property
    def ends(self) -> list[str]:
        """The ends of the interval that lie within the range."""
        return [end for end in ("low", "high") if getattr(self.power, end) is not None]

    @property
    def marks(self) -> list[str]:
        """The variables that the code prints and the plot marks."""
        return [] if self.power.flat else ["lambda_hat", *self.ends]

    @property
    def close_up(self) -> tuple[float, float] | None:
        """The powers to plot, if the interval would be a sliver of the whole range."""
        low, high = self.power.low, self.power.high
        if low is None or high is None or high - low > (self.upper - self.lower) / 8:
            return None
        rises = np.diff(self.profile.values) > 0
        if (rises[1:] > rises[:-1]).any():  # a second peak must stay in view
            return None
        width = high - low
        decimals = 1 - math.floor(math.log10(width))
        start, end = (round(x, decimals) + 0.0 for x in (low - 1.5 * width, high + 1.5 * width))
        return max(start, self.lower), min(end, self.upper)

    @property
    def plotted(self) -> tuple[float, float]:
        return self.close_up or (self.lower, self.upper)

    @property
    def library_agrees(self) -> bool:
        """Whether the library finds the same power.

        MASS leaves out the weights, and only our own function keeps the digits of a narrow response.
        """
        if self.uses_our_library:
            return not self.power.flat
        is_hard = self.power.flat or self.profile.narrow or not library_agrees(self)
        return not is_hard and (self.statsmodels or (not self.weighted and self.r_has("MASS")))

    def check_profile(self) -> Checks:
        yield from self._check_heights()
        if self.marks:
            yield Close("lambda_hat", self.power.estimate, 1, digits=3)
        for end in self.ends:
            yield Close(end, getattr(self.power, end), 1, digits=4)

    def check_plot(self) -> Checks:
        yield from self._check_heights()
        if self.close_up:
            heights = [self.profile(power) for power in np.linspace(*self.close_up, 50)]
            yield Close("close_heights", heights, self.fit.n, digits=5)

    def _check_heights(self) -> Checks:
        yield Close("heights", self.profile.values, self.fit.n, digits=5)
        yield Close("cutoff", self.profile(self.power.estimate) - self.quantile / 2, self.fit.n, digits=4)

    def check_library(self) -> Checks:
        if self.language == "r" or self.statsmodels:
            yield Close("best", self.power.estimate, 1, digits=2)
        else:
            ends = [getattr(self.power, end) for end in self.ends]
            yield Prints("the library's power", [self.power.estimate, *ends], scale=1)

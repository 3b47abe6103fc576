"""Intervals for the coefficients: one at a time, all at once, and for a pair jointly."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.facts import Option
from reportgen.lessons.inference.interval_facts import IntervalFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Fit
from reportgen.stats.effects import TermMeaning
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.intervals import Ellipse, Intervals, coefficient_intervals, joint_region

MOST_DRAWN = 10
WEAK_CORRELATION = 0.2
# Past this many degrees of freedom, R's qf() takes them to be infinite.
R_MOST_DF = 400_000


class ConfidenceIntervals(IntervalFacts[Fit]):
    pair = Option[list[str] | None]()

    def require(self) -> None:
        if not self.fit.perfect and not self.single.std_error.all():
            refuse(
                f"under `vcov`, the standard error of {self.fit.names[self.single.std_error.argmin()]} is 0",
                "Leave out `vcov`, or any term that gives a cluster or a single row its own coefficient.",
            )
        _ = self.ellipse  # a mistaken `pair` is an error even if the plot is hidden

    @cached_property
    def single(self) -> Intervals:
        return coefficient_intervals(self.fit, self.level)

    @property
    def first(self) -> int:
        """The coefficient that serves as the example."""
        return (self.slopes or [0])[0]

    @property
    def first_excludes_zero(self) -> bool:
        return self.first in self.single.exclude_zero

    @property
    def meaning(self) -> TermMeaning | None:
        return self.effects.of_coefficient(self.fit.names[self.first])

    @property
    def has_plain_reading(self) -> bool:
        """Whether the interval, rescaled, is one for what a single variable does."""
        meaning = self.meaning
        if not meaning or self.effects.response.only_means:
            return False
        return meaning.stands_alone and len(meaning.variables) == len(meaning.term.columns) == 1

    @cached_property
    def margin(self) -> SimpleNamespace:
        error = float(self.single.std_error[self.first])
        return worked(lambda star, se: star * se, min(self.digits, 4), star=self.single.critical, se=error)

    @property
    def gives_ratios(self) -> bool:
        """Whether the exponentials of the slopes and their limits are ratios of odds or of means."""
        link, ends = self.fit.link, np.abs([self.single.lower, self.single.upper])
        return (
            (link.gives_odds_ratios or link.gives_ratios)
            and self.intercept
            and bool(self.slopes and ends[:, self.slopes].max() < 30)
        )

    @cached_property
    def multipliers(self) -> Array:
        """With one factor, a row for each coefficient that gives it in terms of the groups' means."""
        (factor,) = self.design.variables.values()
        firsts = np.unique(factor.values, return_index=True)[1]
        return np.linalg.inv(self.design.X[firsts]).round(14).astype(float) + 0

    @property
    def family(self) -> list[int]:
        """The coefficients whose intervals are to hold together."""
        return self.slopes if len(self.slopes) > 1 else list(range(self.fit.rank))

    @property
    def family_is_the_slopes(self) -> bool:
        return self.intercept and 0 not in self.family

    @property
    def has_several(self) -> bool:
        return self.fit.rank > 1

    @cached_property
    def together(self) -> Intervals:
        return coefficient_intervals(self.fit, self.level, len(self.family))

    @property
    def widening(self) -> float:
        return self.together.critical / self.single.critical - 1

    @property
    def clear(self) -> list[str]:
        """The coefficients in `family` whose separate intervals exclude 0."""
        return [self.fit.names[j] for j in self.single.exclude_zero if j in self.family]

    @property
    def no_longer_clear(self) -> list[str]:
        still = {self.fit.names[j] for j in self.together.exclude_zero}
        return [name for name in self.clear if name not in still]

    @property
    def drawn(self) -> list[int]:
        return (self.slopes or [0])[:MOST_DRAWN]

    @property
    def share_units(self) -> bool:
        """Whether the coefficients drawn can go on one scale."""
        return len(self.drawn) == 1 or all(each.kind == "factor" for each in self.design.variables.values())

    @property
    def draws_only_some(self) -> bool:
        return len(self.slopes) > MOST_DRAWN

    def axis_of(self, j: int) -> str:
        return self.naming.without_unit(self.fit.names[j])

    @property
    def drawn_labels(self) -> list[str]:
        return list(map(self.axis_of, self.drawn))

    @property
    def ellipse_labels(self) -> list[str]:
        assert self.ellipse
        return [
            f"coefficient of {self.axis_of(j)}" if j in self.slopes else "intercept"
            for j in self.ellipse.pair
        ]

    @cached_property
    def ellipse(self) -> Ellipse | None:
        """The joint region for two coefficients, or None if there are too few of them or of clusters."""
        region = joint_region(self.fit, self.level, self.pair)
        if region is None or math.isnan(self.fit.wald(np.eye(self.fit.rank)[region.pair])):
            return None
        return region

    @property
    def correlation_is_weak(self) -> bool:
        assert self.ellipse
        return abs(self.ellipse.correlation) < WEAK_CORRELATION

    @property
    def one_of_the_pair_is_clear(self) -> bool:
        assert self.ellipse
        return any(j in self.single.exclude_zero for j in self.ellipse.pair)

    @property
    def has_library(self) -> bool:
        if self.uses_our_library:
            return True
        # sandwich and statsmodels invert X'X, which loses digits on awkward columns.
        if self.precision.qr and (self.fit.vcov or self.statsmodels):
            return False
        if self.language == "r" and self.fit.vcov and not (self.r_has("lmtest") and self.r_has("sandwich")):
            return False
        return self.library_finds_the_fit

    @property
    def library_prefers_profile(self) -> bool:
        """Whether confint() would give profile-likelihood intervals."""
        return not (self.linear or self.fit.vcov or self.statsmodels)

    def _scale(self, intervals: Intervals) -> Array:
        return self.precision.beta_scale + intervals.margin

    def check_intervals(self) -> Checks:
        single = self.single
        yield Close(self.critical, single.critical)
        yield Close(
            "beta_hat" if not self.by_sums else "estimates", single.estimate, self.precision.beta_scale
        )
        yield Close("se", single.std_error)
        yield Close("lower", single.lower, self._scale(single))
        yield Close("upper", single.upper, self._scale(single))

    def check_ratios(self) -> Checks:
        single = self.single
        ratios = np.exp(np.column_stack([single.estimate, single.lower, single.upper])[self.slopes])
        yield Close("ratios", ratios, lost=2)

    def check_bonferroni(self) -> Checks:
        together = self.together
        yield Close(f"{self.fit.letter}_bonferroni", together.critical)
        yield Close("lower_all", together.lower, self._scale(together))
        yield Close("upper_all", together.upper, self._scale(together))

    def check_library(self) -> Checks:
        scale = self._scale(self.single)
        yield Prints("the library's intervals", [self.single.lower, self.single.upper], scale=[scale, scale])

    def check_plot(self) -> Checks:
        yield Close(
            "ends",
            np.c_[self.single.lower, self.single.upper][self.drawn],
            self._scale(self.single)[self.drawn, None],
        )

    def check_ellipse(self) -> Checks:
        assert self.ellipse
        yield Close("rho", self.ellipse.correlation, 1)
        is_rough = self.language == "r" and self.fit.df_test > R_MOST_DF
        yield Close("radius", self.ellipse.radius, digits=4 if is_rough else None)

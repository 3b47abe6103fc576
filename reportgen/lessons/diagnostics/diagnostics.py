"""The lesson `diagnostics`: standardized residuals, their plots, and tests of fit for counts."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Holds, PValue
from reportgen.lessons.diagnostics.observations import largest_first
from reportgen.lessons.diagnostics.pattern_facts import PatternFacts
from reportgen.lessons.effects.curves import panel_grid
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats.diagnostics import measures, patterns
from reportgen.stats.diagnostics.binned_residuals import ResidualBins, binned, expected_counts
from reportgen.stats.diagnostics.patterns import ResidualAxis
from reportgen.stats.inference.distributions import chisq_log_p, t_log_p

MOST_PANELS = 16
MOST_NAMED_LEVELS = 20
LEAST_DF = 5


class Diagnostics(PatternFacts):
    longest_label = 6

    def require(self) -> None:
        self.require_residuals()

    @cached_property
    def position(self) -> int:
        """The position of the largest standardized residual."""
        return int(largest_first(np.abs(self.r))[0])

    @property
    def first(self) -> str:
        return self.name_of(self.position)

    @property
    def largest(self) -> SimpleNamespace:
        e, h = measures.deviance_residuals(self.fit)[self.position], self.fit.leverage[self.position]
        sigma = math.sqrt(self.fit.dispersion) if self.fit.family.estimates_dispersion else 1
        return worked(lambda e, s, h: e / (s * math.sqrt(1 - h)), 3, e=float(e), s=sigma, h=float(h))

    @property
    def is_tiny(self) -> bool:
        """Whether the sample is too small for the rule that a residual beyond 2 is large.

        In a linear model no standardized residual can exceed √df, which is then 2 at most.
        """
        return self.fit.df_residual < LEAST_DF

    @property
    def beyond_two(self) -> int:
        return int(np.sum(np.abs(self.r) > 2))

    @property
    def expected_beyond_two(self) -> float:
        """How many standardized residuals would lie beyond ±2 if the errors were normal.

        Here t is the studentized residual that goes with a standardized one of 2.
        """
        df = self.fit.df_residual
        expected = self.free * math.exp(t_log_p(2 * math.sqrt((df - 1) / (df - 4)), df - 1))
        return round(expected) if expected > 2 else float(f"{expected:.1g}")

    # The plots

    @property
    def has_too_many_predictors(self) -> bool:
        return len(self._predictors) + (not self.linear) > MOST_PANELS

    @cached_property
    def panels(self) -> list[ResidualAxis]:
        """The predictors to plot against. One that the conclusion names is never left out."""
        room = MOST_PANELS - (not self.linear)
        if not self.has_too_many_predictors:
            return self._predictors
        named = [each.axis for each in (self.curve, self.spread) if each]
        return sorted(self._predictors, key=lambda axis: not any(axis is each for each in named))[:room]

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of panels."""
        return panel_grid(len(self.panels) + (not self.linear))

    @property
    def panels_are_crowded(self) -> bool:
        return self.fit.n * len(self.panels) > 1000

    @property
    def has_factor(self) -> bool:
        return any(axis.is_factor for axis in self.panels)

    def ticks(self, axis: ResidualAxis) -> list[str]:
        """A factor's levels, or none if there are too many to write."""
        levels = list(axis.variable.levels) if axis.variable and axis.is_factor else []
        return levels if len(levels) * self.grid[1] <= 2 * MOST_NAMED_LEVELS else []

    @property
    def has_long_ticks(self) -> bool:
        """Whether some factor's levels would overprint if written side by side."""
        widths = (len(ticks) * (1 + max(map(len, ticks))) for ticks in map(self.ticks, self.panels) if ticks)
        return max(widths, default=0) > min(50, 66 / self.grid[1])

    @property
    def shows_trend(self) -> bool:
        """Whether there are enough different fitted values for a local average."""
        fitted = patterns.fitted_axis(self.fit).values
        return len(np.unique((fitted / (np.ptp(fitted) or 1)).round(8))) >= 10

    @property
    def r_draws_the_plots(self) -> bool:
        return self.language == "r" and self.library_agrees

    def marked(self) -> list[int]:
        """The positions that the panels label.

        Each panel labels its own extremes, and R's panels use residuals of several kinds.
        """
        sizes = [self.r] if self.leverages_are_equal else [self.r, self.cook]
        if self.language == "r":
            raw = self.fit.residuals.to_numpy() if self.linear else measures.pearson_residuals(self.fit)
            sizes += [raw, measures.standardized(self.fit, pearson=True)]
        return [int(i) for each in sizes for i in largest_first(np.abs(each))[: self.count]]

    # Counts

    @property
    def can_be_binned(self) -> bool:
        """Whether a plot of binned residuals can show anything.

        If the model leaves no room for a curve, every bin would average 0.
        """
        return self.is_sparse and self.fit.n >= 20 and self.can_curve

    @property
    def wanted_bins(self) -> int:
        return min(math.isqrt(self.fit.n), 20)

    @cached_property
    def bins(self) -> ResidualBins:
        """The code chooses them, since rounding may put a near tie on either side of a boundary."""
        return binned(self._generalized, self.value("bins", "bins").astype(int))

    @property
    def too_many_bins_miss(self) -> bool:
        """Whether more bins miss than the 1 in 20 expected, by a binomial test."""
        count, outside = len(self.bins.mean), self.bins.outside
        chance = sum(math.comb(count, i) * 0.05**i * 0.95 ** (count - i) for i in range(outside, count + 1))
        return chance < self.alpha

    @property
    def can_test_fit(self) -> bool:
        """Whether the family fixes the variance, and the counts are large enough for a chi-square test."""
        if self.linear or self.fit.family.estimates_dispersion or self.fit.vcov:
            return False
        return self.glm.can_show_dispersion and not self.is_sparse

    @property
    def has_small_counts(self) -> bool:
        return bool(np.mean(expected_counts(self._generalized) < 5) > 0.2)

    @property
    def _fit_log_p(self) -> list[float]:
        return [chisq_log_p(x, self.fit.df_residual) for x in (self.fit.deviance, self._generalized.pearson)]

    @property
    def fit_p_values(self) -> list[float]:
        """The p-values of the tests of fit by the deviance and by Pearson's statistic."""
        return [math.exp(log_p) for log_p in self._fit_log_p]

    @property
    def rejections(self) -> int:
        return sum(p < self.alpha for p in self.fit_p_values)

    # Checks

    def _check_r(self) -> Checks:
        yield Close("r", self.r, 1, self.checked_digits, self.lost)

    def check_standardized(self) -> Checks:
        e, scale = measures.deviance_residuals(self.fit), math.sqrt(self.fit.dispersion)
        yield from self.check_leverage()
        yield Close("e" if self.linear else "e_deviance", e, scale, self.checked_digits)
        if not self.linear:
            yield Close("e_pearson", measures.pearson_residuals(self.fit), scale, self.checked_digits)
        yield from self._check_r()
        yield Close(
            "abs(r[top])", np.abs(self.r)[largest_first(np.abs(self.r))[: self.count]], 1, 4, self.lost
        )

    def check_four_plots(self) -> Checks:
        yield Close("fitted", self.fit.fitted, math.sqrt(self.fit.dispersion))
        yield Close("cook", self.cook, 1, lost=self.lost + 1)
        yield from self._check_r()

    def check_plot_of_fit(self) -> Checks:
        fitted = "fitted(fit)[weights(fit) > 0]" if self.design.zero_weight_rows else "fitted(fit)"
        yield Close(fitted, self.fit.fitted, np.abs(self.design.y).max(), digits=3)
        yield Close("hatvalues(fit)", self.fit.leverage, 1, digits=2)

    def check_predictor_plots(self) -> Checks:
        yield from self._check_r()
        for axis in self.panels:
            assert axis.variable
            values = axis.values + (axis.is_factor and self.language == "r")
            yield Close(self.model_code.variable(axis.variable), values, np.abs(values).max())

    def check_bins(self) -> Checks:
        bins = self.bins
        yield Holds("each bin holds a run of the fitted values", bins.are_in_order)
        yield Close("mean_fitted", bins.fitted, digits=4)
        yield Close("mean_residual", bins.mean, bins.std_error, 4)
        yield Close("std_error", bins.std_error, digits=4)
        yield Equal("outside", bins.outside)

    def check_binned_plot(self) -> Checks:
        yield Close("mean_residual", self.bins.mean, self.bins.std_error, 4)

    def check_goodness_of_fit(self) -> Checks:
        yield Close("statistics", [self.fit.deviance, self._generalized.pearson], 1, 5)
        yield PValue("p_values", self._fit_log_p, 4)

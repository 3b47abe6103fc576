"""What the plots of the residuals show: a curve, a changing spread, or a departure from normality."""

import math
from functools import cached_property
from typing import cast

import numpy as np

from reportgen.lessons.diagnostics.observations import ObservationFacts, largest_first
from reportgen.stats import Fit, GeneralizedFit
from reportgen.stats.diagnostics import patterns
from reportgen.stats.diagnostics.patterns import Pattern, ResidualAxis


class PatternFacts(ObservationFacts[Fit]):
    @property
    def _generalized(self) -> GeneralizedFit:
        return cast(GeneralizedFit, self.fit)

    @cached_property
    def _predictors(self) -> list[ResidualAxis]:
        return patterns.predictor_axes(self.fit)

    @cached_property
    def _axes(self) -> list[ResidualAxis]:
        """The axes along which to look for a pattern.

        With one factor or one straight line, the fitted values only repeat the predictor.
        """
        own = self._predictors
        is_repeat = len(own) == 1 and (own[0].is_factor or self.fit.df_model == 1) and not self.has_offset
        return own if is_repeat else [patterns.fitted_axis(self.fit), *own]

    @cached_property
    def _curves(self) -> list[Pattern]:
        return patterns.curves(self.fit, self._axes)

    @property
    def can_curve(self) -> bool:
        return bool(self._curves)

    @cached_property
    def curve(self) -> Pattern | None:
        return patterns.clearest_curve(self._curves, self.alpha)

    @property
    def hint_of_curve(self) -> Pattern | None:
        """A curve that would be significant if it were the only one looked for."""
        hints = (each for each in self._curves if patterns.clearest_curve([each], self.alpha))
        return min(hints, key=lambda each: round(each.log_p, 6), default=None)

    @cached_property
    def curve_rests_on_influential(self) -> bool:
        """Whether there is a clear curve, but its test finds none without the influential points."""
        if not self.curve or not self.influential:
            return False
        rest = patterns.curves(self.fit, [self.curve.axis], self.positions_of_influential)
        is_wave = self.curve.direction == "uneven"
        return any(
            (each.direction == "uneven") == is_wave and each.log_p > math.log(self.alpha) for each in rest
        )

    @cached_property
    def _spreads(self) -> list[Pattern]:
        return [] if self.is_sparse else patterns.spreads(self.fit, self._axes)

    @cached_property
    def spread(self) -> Pattern | None:
        return patterns.clearest_spread(self._spreads, self.alpha)

    @property
    def spread_is_even(self) -> bool:
        """Whether, along every axis, no stretch is twice as spread as another."""
        return bool(self._spreads) and max(each.size for each in self._spreads) < 2

    @property
    def spread_is_in_doubt(self) -> bool:
        """Whether the spread looks uneven for some reason other than one wild point, which gets its own
        sentence.
        """
        is_one_point = self.linear and self.shape == "one-point"
        return bool(self._spreads) and not (self.spread_is_even or is_one_point)

    @cached_property
    def shape(self) -> str | None:
        """How the residuals depart from a normal sample, or "one-point" if the largest alone makes the
        departure.
        """
        if len(np.unique(self.design.y)) == 2:
            return "two-valued"
        r = self.r[largest_first(np.abs(self.r))[: self.free]]
        shape = patterns.departure_from_normal(r)
        if shape in (None, "normal", "light-tailed"):
            return shape
        rest = patterns.departure_from_normal(r[1:], least=0)
        if rest == "normal" and abs(r[0]) > max(3, 1.3 * abs(r[1])):
            return "one-point"
        # If one point decides which way the residuals lean, then both tails are long.
        return shape if rest in ("normal", "light-tailed", shape) else "heavy-tailed"

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the response takes so few values that single residuals fall in bands."""
        family = self.fit.family
        if family.of_trials:
            return not self.glm.is_fraction and bool(np.median(self._generalized.trials) < 5)
        return family.of_counts and bool(np.median(self.fit.fitted) < 2) and not (self.design.y % 1).any()

"""The t-tests of one mean, of paired differences and of two means."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal
from reportgen.lessons.first_course.sample_facts import SampleFacts
from reportgen.lessons.first_course.shape import SampleShape
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.lessons.writing.filters import tex_number

MOST_POINTS = 300


class MeanFacts(SampleFacts):
    numeric = ("x", "first", "second")

    def amount(self, x: float) -> str:
        """A value of what is estimated, for a sentence."""
        return self.naming.amount(x, self.first, 15 if x == self.h.value else self.places)

    @property
    def scale(self) -> float:
        measured = zip(self.variables, self.sample.values, strict=False)
        return max(float(np.abs(value.data).max()) for name, value in measured if name in self.numeric)

    @property
    def interval(self) -> SimpleNamespace:
        return self.ends(self.h.estimate, self.critical, self.h.std_error)

    @property
    def deviation(self) -> float:
        """The standard deviation that the effect is measured in."""
        raise NotImplementedError

    @property
    def effect(self) -> SimpleNamespace:
        h = self.h
        return worked(
            lambda estimate, null, sd: (estimate - null) / sd,
            3,
            estimate=h.estimate,
            null=h.value,
            sd=self.deviation,
        )

    @property
    def effect_is(self) -> str:
        return self.by_convention(self.effect.result, (0.2, 0.5, 0.8))

    @cached_property
    def asked_margin(self) -> SimpleNamespace:
        h = self.h
        margin = h.estimate - h.lower if h.alternative == "greater" else h.upper - h.estimate
        return solved(margin, lambda critical, se: critical * se, critical=self.critical, se=h.std_error)

    def check_statistic(self) -> Checks:
        yield Close("estimate", self.h.estimate, self.h.std_error, lost=self.lost)
        yield Close("std_error", self.h.std_error, lost=self.lost)
        yield from self.decision_checks()

    def check_effect_size(self) -> Checks:
        yield Close("effect_size", self.h.effect_size, 1, lost=self.lost)


class OneSample(MeanFacts):
    letter = "x"  # of the sample, in formulas and in code

    @cached_property
    def shape(self) -> SampleShape:
        return SampleShape(self.sample.numbers(0))

    @property
    def deviation(self) -> float:
        return self.shape.sd

    @property
    def axis_title(self) -> str:
        return self.naming.axis(self.first)

    @property
    def null_is_in_view(self) -> bool:
        """Whether the value in H₀ is near enough to draw without squeezing the histogram."""
        reach = self.shape.greatest - self.shape.least
        return self.shape.least - reach <= self.h.value <= self.shape.greatest + reach

    @property
    def t(self) -> SimpleNamespace:
        return worked(
            lambda mean, null, sd, n: (mean - null) / (sd / math.sqrt(n)),
            mean=self.h.estimate,
            null=self.h.value,
            sd=self.deviation,
            n=self.n,
        )

    @cached_property
    def asked_t(self) -> SimpleNamespace:
        return solved(
            self.h.statistic,
            lambda mean, null, sd: (mean - null) / (sd / math.sqrt(self.n)),
            mean=self.shape.mean,
            null=self.h.value,
            sd=self.deviation,
        )

    @cached_property
    def asked_error(self) -> SimpleNamespace:
        return solved(self.h.std_error, lambda sd: sd / math.sqrt(self.n), sd=self.asked_t.sd)

    def check_statistic(self) -> Checks:
        yield Equal("n", self.n)
        yield Close(f"s_{self.letter}", self.deviation, lost=self.lost)
        yield from super().check_statistic()

    def check_plot(self) -> Checks:
        yield Equal("sum(counts)", self.n)
        yield Close("centre", self.h.estimate, self.h.std_error, lost=self.lost)


class Paired(OneSample):
    letter = "d"
    variables = ("first", "second")

    @cached_property
    def shape(self) -> SampleShape:
        return SampleShape(self.sample.numbers(0) - self.sample.numbers(1))

    @property
    def _unit(self) -> str:
        unit = self.naming.unit(self.first)
        return unit if unit == self.naming.unit(self.last) else ""

    @property
    def units_differ(self) -> bool:
        return len({self.naming.unit(self.first), self.naming.unit(self.last)} - {""}) == 2

    def amount(self, x: float) -> str:
        digits = 15 if x == self.h.value else self.places
        return self.naming.change(x, self.first, digits) if self._unit else f"${tex_number(x, digits)}$"

    @property
    def axis_title(self) -> str:
        return f"{self.first} minus {self.last}" + f" ({self._unit})" * bool(self._unit)

    @property
    def sample_code(self) -> str:
        return f"{super().sample_code}\nd {'<-' if self.language == 'r' else '='} first - second"


class TwoSample(MeanFacts):
    variables = ("x", "group")

    @cached_property
    def shapes(self) -> list[SampleShape]:
        return [SampleShape(self.sample.numbers(0)[self.groups.codes == code]) for code in (0, 1)]

    def amount(self, x: float) -> str:
        if not self.naming.unit(self.first):
            return super().amount(x)
        return self.naming.change(x, self.first, 15 if x == self.h.value else self.places)

    @property
    def deviation(self) -> float:
        return math.sqrt(sum((each.n - 1) * each.sd**2 for each in self.shapes) / (self.n - 2))

    @property
    def spreads_differ(self) -> bool:
        """Whether one standard deviation is more than twice the other."""
        smaller, larger = sorted(each.sd for each in self.shapes)
        return larger > 2 * smaller

    @property
    def t(self) -> SimpleNamespace:
        one, two = self.shapes
        sds = [self.deviation] * 2 if self.h.pooled else [one.sd, two.sd]
        return worked(
            lambda mean_1, mean_2, null, sd_1, sd_2: (
                (mean_1 - mean_2 - null) / math.sqrt(sd_1**2 / one.n + sd_2**2 / two.n)
            ),
            mean_1=one.mean,
            mean_2=two.mean,
            null=self.h.value,
            sd_1=sds[0],
            sd_2=sds[1],
        )

    def _std_error(self, sd_1: float, sd_2: float) -> float:
        n_1, n_2 = (each.n for each in self.shapes)
        if self.h.pooled:
            sd_1 = sd_2 = math.sqrt(((n_1 - 1) * sd_1**2 + (n_2 - 1) * sd_2**2) / (self.n - 2))
        return math.sqrt(sd_1**2 / n_1 + sd_2**2 / n_2)

    @cached_property
    def asked_t(self) -> SimpleNamespace:
        one, two = self.shapes
        return solved(
            self.h.statistic,
            lambda mean_1, mean_2, null, sd_1, sd_2: (mean_1 - mean_2 - null) / self._std_error(sd_1, sd_2),
            mean_1=one.mean,
            mean_2=two.mean,
            null=self.h.value,
            sd_1=one.sd if one.n > 1 else 0,
            sd_2=two.sd if two.n > 1 else 0,
        )

    @cached_property
    def asked_error(self) -> SimpleNamespace:
        return solved(self.h.std_error, self._std_error, sd_1=self.asked_t.sd_1, sd_2=self.asked_t.sd_2)

    @property
    def draws_points(self) -> bool:
        return self.n <= MOST_POINTS

    @property
    def also_printed(self) -> list[Any]:
        return [each.mean for each in self.shapes]

    def check_groups(self) -> Checks:
        yield Equal("sizes", self.groups.counts)
        yield Close("means", [each.mean for each in self.shapes], self.h.std_error, lost=self.lost)
        yield Close("sds", [each.sd for each in self.shapes], self.h.std_error, lost=self.lost)

    def check_plot(self) -> Checks:
        yield Close("centres", [each.mean for each in self.shapes], self.h.std_error, lost=self.lost)

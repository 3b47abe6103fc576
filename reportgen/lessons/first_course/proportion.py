"""The z test of one proportion, or of two."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.expressions import Binary, Number, String, deparse
from reportgen.expressions.nodes import ungrouped
from reportgen.lessons.checking.checks import Checks, Close, Equal
from reportgen.lessons.first_course.sample_facts import SampleFacts, spelled
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.lessons.writing.filters import percent, tex_number

ENOUGH = 10  # expected successes, and failures


class Proportion(SampleFacts):
    variables = ("success", "group")

    @property
    def equality(self) -> tuple[str, str] | None:
        """The variable and its value, if a success is that they are equal."""
        match self.sample.nodes[0]:
            case Binary("==", variable, String(text)):
                return spelled(ungrouped(variable)), text
            case Binary("==", variable, Number() as number):
                return spelled(ungrouped(variable)), deparse(number)
        return None

    @cached_property
    def sizes(self) -> list[int]:
        return [self.n] if self.has_one_variable else self.groups.counts.tolist()

    @cached_property
    def successes(self) -> list[int]:
        codes = np.zeros(self.n, int) if self.has_one_variable else self.groups.codes
        return np.bincount(codes, self.sample.numbers(0)).astype(int).tolist()

    @property
    def shares(self) -> list[float]:
        return [count / size for count, size in zip(self.successes, self.sizes, strict=True)]

    @property
    def null_share(self) -> float:
        """The proportion that H₀ expects in each group."""
        return self.h.value if self.has_one_variable else sum(self.successes) / self.n

    @property
    def least_expected(self) -> float:
        return round(min(self.sizes) * min(self.null_share, 1 - self.null_share), 9)

    @property
    def is_large_enough(self) -> bool:
        return self.least_expected >= ENOUGH

    @property
    def has_a_rough_interval(self) -> bool:
        """Whether a group has too few successes or failures for the interval of a difference."""
        return (
            not self.has_one_variable and min(*self.successes, *np.subtract(self.sizes, self.successes)) < 5
        )

    def amount(self, x: float) -> str:
        return percent(x) if self.has_one_variable else f"${tex_number(100 * x, 3)}$"

    @property
    def z(self) -> SimpleNamespace:
        if self.has_one_variable:
            return worked(
                lambda share, null: (share - null) / math.sqrt(null * (1 - null) / self.n),
                share=self.h.estimate,
                null=self.h.value,
            )
        return worked(
            lambda one, two, null: (
                (one - two) / math.sqrt(null * (1 - null) * sum(1 / n for n in self.sizes))
            ),
            one=self.shares[0],
            two=self.shares[1],
            null=self.null_share,
        )

    @property
    def interval(self) -> SimpleNamespace:
        """The arithmetic of the interval for a difference of two proportions."""
        variance = sum(share * (1 - share) / n for share, n in zip(self.shares, self.sizes, strict=True))
        return self.ends(self.h.estimate, self.critical, math.sqrt(variance))

    @property
    def interval_is_cut(self) -> bool:
        return not self.has_one_variable and any(
            abs(getattr(self.interval, end).result) > 1 for end in self.end_names
        )

    @property
    def has_a_ratio(self) -> bool:
        return math.isfinite(self.h.effect_size)

    @property
    def ratio(self) -> SimpleNamespace:
        below = self.h.value if self.has_one_variable else self.shares[1]
        return worked(lambda above, below: above / below, 3, above=self.shares[0], below=below)

    @property
    def bar_names(self) -> list[str]:
        return ["observed", "null hypothesis"] if self.has_one_variable else self.groups.names

    @property
    def share_title(self) -> str:
        event = f"{self.naming.axis(self.equality[0])} is {self.equality[1]}" if self.equality else self.first
        return f"percent for which {event}"

    @property
    def also_printed(self) -> list[Any]:
        return [self.h.statistic**2, self.shares]

    def _std_error(self, null: float) -> float:
        return math.sqrt(null * (1 - null) * sum(1 / size for size in self.sizes))

    @cached_property
    def asked_error(self) -> SimpleNamespace:
        return solved(self.h.std_error, self._std_error, null=self.null_share)

    @cached_property
    def asked_z(self) -> SimpleNamespace:
        """An exercise on the z statistic.

        Its operands are not shown, since the student works from the counts.
        """
        other = self.h.value if self.has_one_variable else self.shares[1]
        given = {"share": self.shares[0], "other": other, "error": self._std_error(self.null_share)}
        return solved(self.h.statistic, lambda share, other, error: (share - other) / error, **given)

    def check_counts(self) -> Checks:
        yield Equal("successes", self.successes)
        yield Equal("sizes" if len(self.sizes) == 2 else "n", self.sizes)
        yield Close("shares" if len(self.sizes) == 2 else "estimate", self.shares)

    def check_statistic(self) -> Checks:
        yield Close("estimate", self.h.estimate, self.h.std_error)
        yield Close("std_error", self.h.std_error)
        yield from self.decision_checks()

    def check_effect_size(self) -> Checks:
        yield Close("effect_size", self.h.effect_size)

    def check_plot(self) -> Checks:
        yield Close("percents", 100 * np.array([*self.shares, self.h.value][:2]))

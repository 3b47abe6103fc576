"""Pearson's test of fit, or of independence."""

import math
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from reportgen.codegen.samples import categories_code
from reportgen.lessons.checking.checks import Checks, Close, Equal
from reportgen.lessons.first_course.sample_facts import SampleFacts
from reportgen.lessons.situation import Situation
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.samples.counts import wilson_limit

MOST_SHADES = 6


class Side(NamedTuple):
    variable: str
    names: list[str]


@dataclass(frozen=True)
class TableCell:
    names: list[str]  # its category of each variable
    observed: int
    expected: float


class ChiSquare(SampleFacts):
    lost = 0

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        assert self.h.observed is not None and self.h.expected is not None
        self.observed, self.expected = self.h.observed.to_numpy(), self.h.expected.to_numpy()
        self.names: list[list[str]] = [list(axis) for axis in self.h.observed.axes]
        self._terms = (self.observed - self.expected) ** 2 / self.expected

    @property
    def quoted(self) -> list[str]:
        return [*super().quoted, *self.names[0], *self.names[-1]]

    def categories(self, position: int) -> str:
        """Code for a variable as categories, among them any that H₀ names and the data lack."""
        found = self.sample.categories(position)
        known = dict(zip(found.names, found.levels, strict=True))
        levels = [known.get(name, name) for name in self.names[position]]
        return categories_code(self.variables[position], levels, self.language)

    @property
    def null_shares(self) -> list[float]:
        return (self.expected / self.n).tolist()

    @property
    def shares_are_equal(self) -> bool:
        return bool(np.ptp(self.expected) < 1e-9)

    @property
    def shares_code(self) -> list[float]:
        """The shares or the ratio, as the author typed them."""
        value = self._given.value
        return list(value.values()) if isinstance(value, dict) else np.ravel(value or []).tolist()

    @property
    def is_a_ratio(self) -> bool:
        return abs(sum(self.shares_code) - 1) > 1e-12

    @property
    def least_expected(self) -> float:
        return round(float(self.expected.min()), 9)

    @property
    def small_cells(self) -> int:
        return int((self.expected.round(9) < 5).sum())

    @property
    def meets_cochrans_rule(self) -> bool:
        return self.least_expected >= 1 and 5 * self.small_cells <= self.expected.size

    def _cell(self, position: int) -> TableCell:
        place = np.unravel_index(position, self.observed.shape)
        names = [names[i] for names, i in zip(self.names, place, strict=True)]
        return TableCell(names, int(self.observed[place]), float(self.expected[place]))

    @property
    def largest_cell(self) -> TableCell:
        """The one that adds most to the statistic."""
        return self._cell(int(self._terms.argmax()))

    @property
    def first_term(self) -> SimpleNamespace:
        cell = self._cell(0)
        return worked(
            lambda observed, expected: (observed - expected) ** 2 / expected,
            observed=cell.observed,
            expected=cell.expected,
        )

    @property
    def divisor(self) -> int:
        return 1 if self.has_one_variable else min(self.observed.shape) - 1

    @property
    def effect(self) -> SimpleNamespace:
        return worked(lambda x2: math.sqrt(x2 / self.n / self.divisor), 3, x2=self.h.statistic)

    @property
    def effect_is(self) -> str:
        """Cohen's word for the size of the effect. His steps are for the statistic divided by n alone."""
        return self.by_convention(self.effect.result * math.sqrt(self.divisor), (0.1, 0.3, 0.5))

    @property
    def is_turned(self) -> bool:
        """Whether the second variable has too many categories to divide a bar, and so makes the bars."""
        return len(self.names[-1]) > max(MOST_SHADES, len(self.names[0]))

    @property
    def bars(self) -> Side:
        """The variable whose categories the plot compares."""
        return Side(self.last, self.names[-1]) if self.is_turned else Side(self.first, self.names[0])

    @property
    def shades(self) -> Side:
        """The variable that divides each bar."""
        return Side(self.first, self.names[0]) if self.is_turned else Side(self.last, self.names[-1])

    @cached_property
    def column(self) -> int:
        """The column whose shares get intervals: the second of two, or the one that adds most."""
        return 1 if len(self.names[1]) == 2 else int(self._terms.sum(axis=0).argmax())

    @property
    def figure_height(self) -> float:
        return 1.5 + 0.25 * max(map(len, self.names))

    @cached_property
    def asked_expected(self) -> SimpleNamespace:
        """An exercise on the expected count of the first cell."""
        if self.has_one_variable:
            return solved(self.expected[0], lambda share: self.n * share, share=self.null_shares[0])
        totals = {"row": int(self.observed[0].sum()), "column": int(self.observed[:, 0].sum())}
        return solved(self.expected[0, 0], lambda row, column: row * column / self.n, **totals)

    @cached_property
    def asked_term(self) -> SimpleNamespace:
        cell = self._cell(0)
        return solved(
            self._terms.flat[0],
            lambda observed, under_null: (observed - under_null) ** 2 / under_null,
            observed=cell.observed,
            under_null=cell.expected,
        )

    @property
    def asked_tolerance(self) -> float:
        """A term near 0 hangs on how the expected count was rounded."""
        return max(0.01, self.asked_term.result / 100)

    @property
    def degrees(self) -> int:
        return int(self.h.df[0])

    def check_observed(self) -> Checks:
        yield Equal(self.values_of("observed"), self.observed)

    def check_expected(self) -> Checks:
        yield Close(self.values_of("expected"), self.expected)

    def values_of(self, table: str) -> str:
        return f"unclass({table})" if self.language == "r" else table

    def check_statistic(self) -> Checks:
        yield from self.decision_checks()

    def check_interval(self) -> Checks:
        one = self.has_one_variable
        n = self.n if one else self.observed.sum(axis=1)
        share = (self.observed if one else self.observed[:, self.column]) / n
        yield Close("share", share)
        yield Close("lower", wilson_limit(share, n, -self.critical), 1e-3)
        yield Close("upper", wilson_limit(share, n, self.critical), 1e-3)

    def check_effect_size(self) -> Checks:
        yield Close("effect_size", self.h.effect_size, 1)

    def check_plot(self) -> Checks:
        if self.has_one_variable:
            yield Close("heights", [self.observed, self.expected])
        else:
            table = self.observed.T if self.is_turned else self.observed
            yield Close(self.values_of("percents"), 100 * table / table.sum(axis=1)[:, None])

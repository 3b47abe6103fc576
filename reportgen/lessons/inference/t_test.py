"""The t-test of one coefficient or one linear combination."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.inference.hypothesis_facts import TestFacts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.lessons.writing.filters import tex_factor, tex_number
from reportgen.stats import Hypothesis, LinearFit, hypothesis
from reportgen.stats.effects import TermMeaning
from reportgen.stats.fitting.compensated import Array


class TTest(TestFacts[LinearFit]):
    def default_test(self) -> Hypothesis:
        """Whether the first slope that can be estimated is 0."""
        names = [*self.fit.names[self.intercept :], self.fit.names[0]]
        entangled = {name for others in self.fit.aliased.values() for name in others}
        name = next((name for name in names if name not in entangled), names[0])
        return hypothesis(self.fit, f"{name} = 0", alpha=self.alpha)

    @property
    def a(self) -> Array:
        assert self.h.L is not None
        return self.h.L[0]

    @property
    def null_value(self) -> float:
        assert self.h.c is not None
        return float(self.h.c[0])

    @property
    def estimate(self) -> float:
        assert self.h.estimate is not None
        return float(self.h.estimate[0])

    @property
    def std_error(self) -> float:
        assert self.h.std_error is not None
        return self.h.std_error

    @property
    def column(self) -> int:
        return self.involved[0]

    @property
    def is_one_coefficient(self) -> bool:
        return len(self.involved) == 1 and self.a[self.column] == 1

    @property
    def is_the_intercept(self) -> bool:
        return self.is_one_coefficient and self.column not in self.slopes

    @property
    def asks_if_it_is_zero(self) -> bool:
        return self.null_value == 0 and self.h.alternative == "two-sided"

    @property
    def is_in_the_summary(self) -> bool:
        return self.is_one_coefficient and self.asks_if_it_is_zero and self.h.p_value > 1e-300

    @cached_property
    def meaning(self) -> TermMeaning | None:
        """What the coefficient measures, if one slope is tested."""
        return self.effects.of_coefficient(self.fit.names[self.column]) if self.is_one_coefficient else None

    @property
    def has_other_predictors(self) -> bool:
        return len(self.design.terms) > 1 and self.null_value == 0

    @property
    def combination(self) -> str:
        return self.combination_tex(self.a)

    @property
    def estimated_combination(self) -> str:
        return self.combination_tex(self.a, hat=True)

    @property
    def multipliers(self) -> str:
        return ", ".join(tex_number(x, 7) for x in self.a)

    @cached_property
    def t(self) -> SimpleNamespace:
        if self.by_wald:
            operands = {"estimate": self.estimate, "null": self.null_value, "error": self.std_error}
            return worked(
                lambda estimate, null, error: (estimate - null) / error, min(self.digits, 4), **operands
            )
        return worked(
            lambda estimate, null, sigma, v: (estimate - null) / (sigma * math.sqrt(v)),
            digits=min(self.digits, 4),
            estimate=self.estimate,
            null=self.null_value,
            sigma=self.fit.sigma,
            v=(self.std_error / self.fit.sigma) ** 2,
        )

    @cached_property
    def asked_t(self) -> SimpleNamespace:
        given = {"estimate": self.estimate, "null": self.null_value, "std_error": self.std_error}
        return solved(
            self.h.statistic, lambda estimate, null, std_error: (estimate - null) / std_error, **given
        )

    @property
    def critical(self) -> float:
        return abs(self.h.critical) * (-1 if self.h.alternative == "less" else 1)

    @property
    def level(self) -> float:
        return 1 - self.h.alpha

    @property
    def low(self) -> float:
        return self.estimate + self.fit.quantile(self.h.alpha / 2) * self.std_error

    @property
    def high(self) -> float:
        return 2 * self.estimate - self.low

    @property
    def interval_holds_null(self) -> bool:
        return self.low <= self.null_value <= self.high

    @cached_property
    def multipliers_of_means(self) -> Array:
        """With one factor, the combination in terms of the groups' means."""
        return self.in_group_means(self.a)

    @property
    def df_by_sums(self) -> str:
        return f"n - {self.fit.rank}"

    @property
    def v_by_sums(self) -> str:
        if self.is_one_way:
            sizes = np.bincount(next(iter(self.design.variables.values())).values)
            pairs = zip(self.multipliers_of_means, sizes, strict=True)
            return " + ".join(f"{tex_number(share**2)}/{size}" for share, size in pairs if share)
        first, second = self.a
        if self.is_one_coefficient:
            return "1 / S_{xx}" if second else r"1/n + \bar x^2 / S_{xx}"
        lever = rf"{tex_number(second, 7)} - {tex_factor(first, 7)}\bar x"
        return f"{tex_number(first**2)}/n + ({lever})^2 / S_{{xx}}"

    @property
    def estimate_by_sums(self) -> str:
        pairs = zip(self.a, (self.b0, self.b1), strict=True)
        return " + ".join(
            name if x == 1 else f"{literal(x, self.language)} * {name}" for x, name in pairs if x
        )

    @property
    def v_code(self) -> str:
        first, second = (literal(x, self.language) for x in self.a)
        square = "^2" if self.language == "r" else "**2"
        if self.is_one_coefficient:
            return "1 / S_xx" if self.column else f"1 / n + x_bar{square} / S_xx"
        return f"({first}){square} / n + ({second} - {first} * x_bar){square} / S_xx"

    @cached_property
    def _scale(self) -> float:
        return float(np.abs(self.a) @ self.precision.beta_scale)

    @property
    def _lost(self) -> int:
        ratio = self._scale / self.std_error / max(1, abs(self.h.statistic))
        return max(self.precision.lost(ratio), self.lost_in_sandwich(self.a[None]))

    def check_statistic(self) -> Checks:
        yield Close(self.sigma, self.fit.sigma)
        yield Close("estimate", self.estimate, self._scale)
        yield Close("std_error", self.std_error, lost=self.lost_in_sandwich(self.a[None]))
        yield Close("t_stat", self.h.statistic, 1, lost=self._lost)
        yield Equal(self.df_code, self.h.df[0])
        yield PValue("p_value", self.h.log_p, lost=self._lost)

    def check_library(self) -> Checks:
        values = [self.estimate, self.std_error, self.h.statistic, self.h.alpha, self.null_value, self.a]
        yield Prints(
            "the library's test", values, [self.h.p_value], digits=self.library_digits, lost=self._lost
        )

"""Tukey's comparisons of every pair of a factor's levels."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.factors.group_facts import GroupFacts
from reportgen.lessons.inference.interval_facts import IntervalFacts
from reportgen.lessons.subject import refuse, refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import percent
from reportgen.numbers import counted
from reportgen.stats import LinearFit
from reportgen.stats.formula.design import Variable
from reportgen.stats.inference import tukey
from reportgen.stats.inference.intervals import Intervals
from reportgen.stats.inference.option_names import factor_term

MOST_DRAWN = 36
MOST_TOLD = 4


class Pairwise(GroupFacts, IntervalFacts[LinearFit]):
    def require(self) -> None:
        fit = self.fit
        with refusing():
            self.term = factor_term(self.design, self.options["term"])
            tukey.require_comparable(fit, self.term)
            if fit.perfect:
                return
            if tukey.trusted_digits(fit.df_residual, self.level) < 1:
                refuse(
                    f"the model '{self.model}' leaves {counted(fit.df_residual, 'degree')} of freedom "
                    f"for error, too few for Tukey's intervals at {percent(self.level, 6)}",
                    "Use more rows or fewer terms; with 3 degrees of freedom or more, lower the `level`.",
                )
            self.found = tukey.comparisons(fit, self.term, self.level)

    @property
    def grouped(self) -> list[Variable]:
        return [self.design.variables[self.term.label]]

    @property
    def levels(self) -> list[str]:
        return list(self.found.levels)

    @property
    def ci(self) -> Intervals:
        return self.found.intervals

    @property
    def has_one_pair(self) -> bool:
        return len(self.levels) == 2

    @property
    def is_adjusted(self) -> bool:
        return len(self.design.terms) > 1 or self.has_offset

    @property
    def can_move_alone(self) -> bool:
        """Whether no other term depends on the factor's variable."""
        return self.effects.of_term(self.term).stands_alone

    @cached_property
    def is_as_for_plain_means(self) -> bool:
        """Whether each difference is that of two groups' means, as in a one-way or a balanced design."""
        if self.weighted or self.has_offset:
            return False
        sizes = np.bincount(self.grouped[0].values)
        earlier, later = np.triu_indices(len(sizes), 1)
        # No other unbiased estimate is as precise as the difference of the means.
        least = self.fit.sigma * np.sqrt(1 / sizes[earlier] + 1 / sizes[later])
        return bool(np.allclose(self.ci.std_error, least, rtol=1e-13, atol=0))

    @property
    def is_equally_precise(self) -> bool:
        return bool(self.ci.std_error.max() < (1 + 1e-9) * self.ci.std_error.min())

    @property
    def q_star(self) -> float:
        return self.ci.critical * math.sqrt(2)

    @cached_property
    def margin(self) -> SimpleNamespace:
        digits = min(self.found.digits, self.digits)
        return worked(lambda q, se: q / math.sqrt(2) * se, digits, q=self.q_star, se=self.ci.std_error[0])

    @property
    def least_p(self) -> str:
        """The smallest adjusted p-value that is printed."""
        return f"{10.0**-self.found.digits:.{self.found.digits}f}"

    @property
    def clear(self) -> list[SimpleNamespace]:
        """The pairs whose intervals exclude 0, the clearest first."""
        ci, pairs = self.ci, self.found.pairs
        order = sorted(ci.exclude_zero, key=lambda i: -round(float(abs(ci.estimate[i]) / ci.std_error[i]), 9))
        return [
            SimpleNamespace(
                higher=pairs[i][int(ci.estimate[i] < 0)],
                lower=pairs[i][int(ci.estimate[i] > 0)],
                size=abs(ci.estimate[i]),
            )
            for i in order
        ]

    @property
    def all_are_clear(self) -> bool:
        return len(self.clear) == len(self.found.pairs)

    @property
    def told(self) -> list[SimpleNamespace]:
        return self.clear if len(self.clear) <= MOST_TOLD else self.clear[:1]

    @property
    def drawn(self) -> int:
        return min(len(self.found.pairs), MOST_DRAWN)

    @property
    def draws_only_some(self) -> bool:
        return len(self.found.pairs) > MOST_DRAWN

    @property
    def difference_axis(self) -> str:
        return f"{'adjusted ' * self.is_adjusted}difference in mean {self.naming.axis(self.response)}"

    @property
    def has_library(self) -> bool:
        """Whether the library makes the same comparisons.

        R's TukeyHSD() and statsmodels compare plain means; ours adjusts them.
        """
        if self.statsmodels:
            return self.uses_means
        if self.language == "python":
            return True
        # TukeyHSD() does not take a logical variable for a factor, nor find a name that needs backticks.
        only_factors = all(
            each.kind == "factor" and tuple(each.levels) != ("FALSE", "TRUE") and "`" not in each.label
            for each in self.design.variables.values()
        )
        is_usual = (
            self.intercept
            and not self.fit.aliased
            and all(map(self.model_code.spells_as_typed, self.design.terms))
        )
        return self.is_as_for_plain_means and only_factors and is_usual

    @property
    def _size(self) -> float:
        own = 2 * self.precision.beta_scale[self.found.columns].max()
        return float(max(own, np.abs(self.design.y).max()) if self.uses_means else own)

    def _check_differences(self) -> Checks:
        fit, ci = self.fit, self.ci
        largest = np.diag(fit.V)[self.found.columns].max() * fit.dispersion
        yield Close("difference", ci.estimate, self._size)
        yield Close("se", ci.std_error, lost=self.precision.lost(largest / ci.std_error.min() ** 2))

    def check_intervals(self) -> Checks:
        ci, digits = self.ci, self.found.digits
        lost = self.precision.lost(self._size / ci.std_error.min())
        yield from self._check_differences()
        yield Close("q_star", self.q_star, digits=digits)
        yield Close("lower", ci.lower, self._size + ci.margin, digits=digits)
        yield Close("upper", ci.upper, self._size + ci.margin, digits=digits)
        yield Close("p_adjusted", self.found.p_values, 1, digits=digits, lost=lost)

    def check_library(self) -> Checks:
        ci = self.ci
        ends = np.array([ci.estimate, ci.lower, ci.upper])
        # statsmodels sorts the levels, and so may subtract them the other way round.
        values = [np.vstack([ends, -ends]) if self.statsmodels else ends, self.found.p_values, self.miss_rate]
        scales = [ci.margin + np.abs(ci.estimate), 1, 0]
        yield Prints("the library's comparisons", values, scale=scales, digits=self.found.digits)

    def check_plot(self) -> Checks:
        yield Close("margin", self.ci.margin, digits=self.found.digits)

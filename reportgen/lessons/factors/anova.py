"""The analysis of variance: what each term adds to a model of some of the others."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.factors.group_facts import GroupFacts
from reportgen.lessons.subject import refuse, refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.numbers import SMALLEST_P
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.formula.design import Variable
from reportgen.stats.inference import term_sums
from reportgen.stats.inference.option_names import factor_terms

MOST_LEVELS_LISTED = 30


class AnalysisOfVariance(GroupFacts):
    def require(self) -> None:
        if not self.fit.df_model:
            refuse(f"the model '{self.model}' has no term to analyse", "Add a predictor.")
        with refusing():
            self.coded = term_sums.coded_for(self.fit, self.kind)
        self.lines = term_sums.sums_by_term(self.coded, self.kind)
        if not self.lines:
            refuse(
                f"no term of the model '{self.model}' adds anything to the others",
                "Use type 1, or remove the aliased terms.",
            )

    @property
    def kind(self) -> int:
        return int(self.options["type"])

    @property
    def grouped(self) -> list[Variable]:
        factors = (self.design.variables[term.label] for term in factor_terms(self.design))
        return [factor for factor in factors if len(factor.levels) <= MOST_LEVELS_LISTED]

    @property
    def plots_the_groups(self) -> bool:
        return len(self.design.variables) == 1 and bool(self.grouped)

    @property
    def is_one_sum(self) -> bool:
        """Whether the one term's sum of squares is found from sums and means, and not by refitting."""
        return self.uses_means or self.by_sums

    @property
    def labels(self) -> list[str]:
        return [line.label for line in self.lines]

    @property
    def has_several_lines(self) -> bool:
        return len(self.lines) > 1

    @property
    def without_a_line(self) -> list[str]:
        return [term.label for term in self.design.terms if term.label not in self.labels]

    @property
    def has_total(self) -> bool:
        """Whether the lines add up to the total sum of squares."""
        return self.kind == 1 or len(self.design.terms) == 1

    @property
    def is_recoded(self) -> bool:
        return self.coded is not self.fit and not self.is_one_sum

    @property
    def restores_aliases(self) -> bool:
        """Whether the code needs the aliased columns, which can count once other columns are left out."""
        return self.kind == 2 and bool(self.fit.aliased)

    @property
    def aliases(self) -> Array:
        return term_sums.aliases(self.fit)

    @property
    def columns(self) -> str:
        """The variable that holds every column."""
        return "X_sum" if self.is_recoded else "X_all" if self.restores_aliases else "X"

    @property
    def adds_each_to_all(self) -> bool:
        return self.kind == 3 or (self.kind == 2 and not (self.nested or self.restores_aliases))

    @cached_property
    def nested(self) -> list[str]:
        return term_sums.within_interactions(self.fit)

    @property
    def lower_powers(self) -> list[str]:
        """Terms judged after a power or product of their own variable that is not a written interaction."""
        terms = (
            term for term in self.design.terms if term.label in self.labels and term.label not in self.nested
        )
        return [term.label for term in terms if self.kind > 1 and self.effects.of_term(term).is_conditional]

    @cached_property
    def changed(self) -> SimpleNamespace | None:
        found = term_sums.most_changed(self.fit)
        if found is None:
            return None
        label, first, second = found
        digits = next(d for d in range(4, 18) if f"{first:.{d}g}" != f"{second:.{d}g}")
        return SimpleNamespace(label=label, first=first, second=second, digits=digits)

    @property
    def clear(self) -> list[str]:
        return [line.label for line in self.lines if line.log_p < math.log(self.alpha)]

    @property
    def unclear(self) -> list[str]:
        return [label for label in self.labels if label not in self.clear]

    @property
    def first_p_value(self) -> float:
        return math.exp(self.lines[0].log_p)

    @property
    def tests_means_against_zero(self) -> list[str]:
        """With no intercept, the factors that have a column for every level."""
        return [
            term.label
            for term in factor_terms(self.design)
            if not term.contrasted[0] and term.label in self.labels
        ]

    @cached_property
    def F(self) -> SimpleNamespace:
        line, df = self.lines[0], self.fit.df_residual
        return worked(
            lambda ss, rss: (ss / line.df) / (rss / df), self.shown_digits, ss=line.sum_sq, rss=self.fit.rss
        )

    @property
    def largest(self) -> term_sums.TermSum:
        return max(self.lines, key=lambda line: line.sum_sq)

    @property
    def has_tiny_p(self) -> bool:
        return min(line.log_p for line in self.lines) < math.log(SMALLEST_P)

    @property
    def shows_rounding_error(self) -> bool:
        return not self.fit.perfect and bool((self._sums < 1e-12 * self._before).any())

    @cached_property
    def library_call(self) -> str | None:
        """The function that prints this table, if the page's library has one."""
        if self.uses_our_library:
            return "anova"
        if self.statsmodels:
            library = self.code_of(self.coded).statsmodels
            is_in_order = self.kind > 1 or library.order == sorted(library.order)
            is_usual = self.intercept and not self.weighted and not self.precision.qr
            return "anova_lm" if library.formula and is_in_order and is_usual else None
        if self.kind == 1:
            return "anova"
        if self.fit.aliased or self.fit.condition > 1e6:
            return None
        return "drop1" if self.adds_each_to_all else "Anova" if self.r_has("car") and self.intercept else None

    @cached_property
    def _sums(self) -> Array:
        return np.array([line.sum_sq for line in self.lines])

    @cached_property
    def _before(self) -> Array:
        return np.array([line.rss_before for line in self.lines])

    @property
    def _lost(self) -> int:
        return self.precision.lost((self._before / np.maximum(self._sums, self.fit.dispersion)).max())

    @property
    def shown_digits(self) -> int:
        return max(min(self.precision.digits - self._lost, self.digits, 4), 1)

    @property
    def F_format(self) -> str:
        """The format of the F column: two decimals for all, where the digits are sound and that hides no
        statistic.
        """
        most = 10.0 ** (min(self.precision.digits - self._lost, self.digits) - 2)
        fits = all(0.01 <= line.statistic < most for line in self.lines)
        return ".2f" if fits else f".{self.shown_digits}g"

    @property
    def _noise(self) -> float:
        fit = self.fit
        return (fit.tss or float(fit.y @ fit.y) or 1) if fit.perfect else 0

    def check_sums(self) -> Checks:
        scale = np.maximum(self._before, self._noise)
        yield Close("sum_sq", self._sums, scale)
        if self.is_one_sum:
            yield Close(self.RSS, self.fit.rss, self._noise)
            yield Close(self.TSS, self.fit.tss, self._noise)
        else:
            yield Close("before", self._before, self._noise)
            yield Close("after", self._before - self._sums, scale)

    def check_table(self) -> Checks:
        fit = self.fit
        df = np.array([*(line.df for line in self.lines), fit.df_residual])
        sums, scale = np.append(self._sums, fit.rss), np.append(self._before, 0)
        yield Equal("df_all", df)
        yield Close("ss_all", sums, scale)
        yield Close("ms_all", sums / df, scale)
        yield Close("F_stats", [line.statistic for line in self.lines], 1, lost=self._lost)
        yield PValue("p_values", [line.log_p for line in self.lines], digits=5, lost=self._lost)
        if self.has_total:
            yield Close("sum(ss_all)", fit.tss)

    def check_library(self) -> Checks:
        df = [line.df for line in self.lines]
        values = [
            self._sums,
            self._sums / df,
            [self.fit.rss, self.fit.dispersion, self.fit.df_residual],
            [line.statistic for line in self.lines],
        ]
        p_values = [math.exp(line.log_p) for line in self.lines]
        yield Prints(
            "the library's table", values, p_values, [self._before, self._before, 0, 1], lost=self._lost
        )

    def check_plot(self) -> Checks:
        yield Close("bars", [*self._sums, self.fit.rss], self._before.max())

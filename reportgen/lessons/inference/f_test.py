"""The F-test of all slopes, of a reduced model, or of any linear restrictions."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import cast

import numpy as np

from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.inference.hypothesis_facts import TestFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Hypothesis, LinearFit, hypothesis
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.nesting import shared_columns


class FTest(TestFacts[LinearFit], LinearFacts):
    def default_test(self) -> Hypothesis:
        if not self.fit.df_model:
            refuse(f"the model '{self.model}' has no slope to test")
        return hypothesis(self.fit, "all slopes", alpha=self.alpha)

    @property
    def q(self) -> int:
        return self.h.df[0]

    @property
    def is_one_restriction(self) -> bool:
        return self.q == 1

    @property
    def tests_equal_means(self) -> bool:
        return self.is_one_way and self.tests_all_slopes and not self.has_offset

    @property
    def by_restrictions(self) -> bool:
        """Whether the statistic comes from Lβ = c: sums of squares would mislead, or no model obeys H₀."""
        drops_intercept = self.intercept and self.fit.names[0] in self.h.dropped
        leaves_nothing = self.h.form == "subset" and self.q == self.fit.rank
        return self.by_wald or self.h.form == "general" or drops_intercept or leaves_nothing

    @property
    def by_totals(self) -> bool:
        return self.tests_all_slopes and not self.by_wald

    @property
    def picked(self) -> list[int]:
        """The coefficients that a Wald test sets to 0, if that is all that it does."""
        h = self.h
        assert h.L is not None and h.c is not None
        return self.involved if len(self.involved) == self.q and not h.c.any() else []

    @property
    def by_reduced_model(self) -> bool:
        return not (self.tests_all_slopes or self.by_restrictions)

    @property
    def reduced(self) -> LinearFit:
        return cast(LinearFit, self.h.reduced)

    @cached_property
    def kept_columns(self) -> list[int] | None:
        """The columns of X that make the reduced model's matrix, if some do."""
        return shared_columns(self.reduced, self.fit)

    @property
    def needs_own_matrices(self) -> bool:
        return self.kept_columns is None

    @property
    def shares_the_total(self) -> bool:
        return not self.needs_own_matrices and self.reduced.design.intercept == self.intercept

    @property
    def reduced_y(self) -> str:
        return "y0" if self.needs_own_matrices else self.y if self.shares_the_total else "y"

    @property
    def sums_shown(self) -> list[str]:
        return [f"{name}{i}" for name in [self.RSS, *[self.RegSS] * self.shares_the_total] for i in (0, 1)]

    @property
    def right_sides(self) -> Array:
        assert self.h.c is not None
        return self.h.c.reshape(-1, 1)

    @cached_property
    def lost_variables(self) -> tuple[str, ...]:
        """The variables that H₀ takes out of the model, if that is all that it does."""
        lost = self.effects.lost_without(self.h.dropped)
        theirs = {name for variable in lost for name in self.effects[variable].coefficients}
        keeps_a_mean = self.intercept and self.fit.names[0] not in self.h.dropped
        return lost if keeps_a_mean and theirs == set(self.h.dropped) else ()

    @property
    def is_one_variable(self) -> bool:
        return len(self.lost_variables) == 1

    @property
    def keeps_predictors(self) -> bool:
        return self.q < self.fit.df_model

    @property
    def dropped_terms(self) -> list[str]:
        """The terms that R's update() can take out to leave the reduced model on the same rows."""
        design = self.design
        terms = [t for t in design.terms if all(design.names[j] in self.h.dropped for j in t.columns)]
        whole = sum(len(term.columns) for term in terms) == len(self.h.dropped) and self.intercept
        kept = [term for term in design.terms if term not in terms]
        recodes = any(set(term.variables) < set(other.variables) for term in terms for other in kept)
        same_code = all(self.model_code.spells_as_typed(term) for term in terms) and design.contrasts != "sum"
        plain = whole and same_code and not (recodes or design.missing_rows or self.fit.aliased)
        return [term.label for term in terms] if plain else []

    @cached_property
    def F(self) -> SimpleNamespace:
        q, df, digits = self.q, self.fit.df_residual, min(self.digits, 4)
        if self.by_wald:
            return worked(lambda wald: wald / q, digits, wald=self.h.statistic * q)
        if self.by_reduced_model:
            sums = {"reduced": self.fit.rss + self._extra, "rss": self.fit.rss}
            return worked(lambda reduced, rss: (reduced - rss) / q / (rss / df), digits, **sums)
        return worked(lambda extra, rss: extra / q / (rss / df), digits, extra=self._extra, rss=self.fit.rss)

    @property
    def _extra(self) -> float:
        assert self.h.extra_ss is not None
        return self.h.extra_ss

    @cached_property
    def _lost(self) -> int:
        """The digits that the subtraction in the statistic may cost."""
        fit, h = self.fit, self.h
        if h.L is None:
            return self.precision.lost(math.sqrt(fit.df_residual))
        errors = fit.std_error_of(h.L)
        ratio = float((np.abs(h.L) @ self.precision.beta_scale / errors).max())
        return self.lost_in_sandwich(h.L) + self.precision.lost(
            max(2 * ratio / max(1, math.sqrt(h.statistic)), math.sqrt(fit.df_residual))
        )

    def check_reduced_model(self) -> Checks:
        yield Close(f"{self.RSS}0", self.reduced.rss)
        yield Close(f"{self.RSS}1", self.fit.rss)
        if self.shares_the_total:
            yield Close(f"{self.RegSS}0", self.reduced.reg_ss, self.fit.tss)
            yield Close(f"{self.RegSS}1", self.fit.reg_ss, self.fit.rss)

    def check_statistic(self) -> Checks:
        yield Close("F_stat", self.h.statistic, 1, lost=self._lost)
        yield Equal("q", self.q)
        yield Equal(self.df_code, self.h.df[1])
        yield PValue("p_value", self.h.log_p, lost=self._lost)

    def check_library(self) -> Checks:
        h, rss = self.h, self.fit.rss
        sums = [] if self.by_wald else [rss, rss + self._extra, self._extra]
        values = [sums, h.statistic, h.alpha]
        yield Prints("the library's test", values, [h.p_value], [rss, 1, 0], self.library_digits, self._lost)

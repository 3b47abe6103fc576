"""The facts of the Wald test and the test by deviance, in the lesson `deviance`."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints, PValue
from reportgen.lessons.generalized.both_tests import BothTests, TestStatistic, both_tests
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.inference.hypothesis_facts import TestFacts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import tex_number
from reportgen.stats import GeneralizedFit, Hypothesis, hypothesis
from reportgen.stats.effects import TermMeaning

MOST_EQUATIONS = 6


def default_test(fit: GeneralizedFit, alpha: float) -> Hypothesis:
    """The test that the first estimable term is 0.

    Failing such a term, it tests all slopes, or else the intercept.
    """
    determined = fit.estimable(np.eye(len(fit.design.names))[list(fit.kept)])
    slopes = {fit.kept[j] for j in range(fit.rank - fit.df_model, fit.rank) if determined[j]}
    for term in fit.design.terms:
        if slopes >= set(term.columns):
            names = [fit.design.names[j] for j in term.columns]
            return hypothesis(fit, " = ".join([*names, "0"]), alpha=alpha)
    return hypothesis(fit, "all slopes" if fit.df_model else f"{fit.names[0]} = 0", alpha=alpha)


class DevianceTestFacts(TestFacts[GeneralizedFit], GeneralizedFacts):
    def default_test(self) -> Hypothesis:
        return default_test(self.fit, self.alpha)

    @cached_property
    def both(self) -> BothTests:
        return both_tests(self.h)

    @property
    def is_single(self) -> bool:
        return self.h.form == "single"

    @property
    def is_one_sided(self) -> bool:
        return self.h.alternative != "two-sided"

    @property
    def is_one_coefficient(self) -> bool:
        return self.is_single and self.both.fixes_values

    @property
    def is_in_the_summary(self) -> bool:
        plain = self.is_one_coefficient and not (self.is_one_sided or self.shifts_offset or self.fit.vcov)
        return plain and self.h.p_value > 1e-300

    @cached_property
    def meaning(self) -> TermMeaning | None:
        """What the tested coefficients measure, if they all belong to one term."""
        return self.effects.of_restrictions(self.both.L)

    @property
    def decides_by_wald(self) -> bool:
        return self.is_single or self.fit.tests_by_wald

    @property
    def combination(self) -> str:
        return self.combination_tex(self.both.L[0])

    @property
    def null_value(self) -> float:
        return float(self.both.c[0])

    @property
    def estimate(self) -> float:
        return float(self.both.L[0] @ self.fit.beta)

    @property
    def equations(self) -> str:
        sides, values = [self.combination_tex(row) for row in self.both.L], self.both.c
        all_zero = not values.any()
        parts = (
            sides if all_zero else [f"{a} = {tex_number(b, 7)}" for a, b in zip(sides, values, strict=True)]
        )
        if len(parts) > MOST_EQUATIONS:
            parts = [*parts[:2], r"\cdots", parts[-1]]
        return " = ".join([*parts, "0"]) if all_zero else r",\ ".join(parts)

    @cached_property
    def z(self) -> SimpleNamespace:
        return worked(
            lambda estimate, null, std_error: (estimate - null) / std_error,
            min(self.digits, 4),
            estimate=self.estimate,
            null=self.null_value,
            std_error=self.h.std_error or math.nan,
        )

    @property
    def wald_formula(self) -> str:
        form = r"\vv{d}\T\,[\operatorname{Cov}(\vv{d})]^{-1}\,\vv{d}"
        return f"F = {form} / q" if self.uses_t else form

    @property
    def by_root(self) -> bool:
        """Whether the variance of a combination must come from the QR factorisation."""
        return self.precision.qr and not self.fit.vcov

    @cached_property
    def reduced_stage(self) -> str | None:
        reduced = self.both.reduced
        return self.stage_that_reaches(reduced.deviance, reduced.X, reduced.offset) if reduced else None

    @property
    def can_refit(self) -> bool:
        """Whether the model can be fitted by hand with H₀ imposed."""
        return self.reduced_stage is not None

    @property
    def shifts_offset(self) -> bool:
        return bool(self.both.c.any())

    @property
    def reduced_offset(self) -> str:
        return "offset0" if self.shifts_offset else "offset" * self.has_offset

    @property
    def ratio_variable(self) -> str:
        return "F_stat" if self.uses_t else "G2"

    @property
    def _reduced_deviance(self) -> float:
        assert self.both.reduced
        return self.both.reduced.deviance

    @property
    def _deviance_scale(self) -> float:
        return max(deviance_scale(self.fit), 1e-5 * self.fit.deviance)

    @cached_property
    def rise(self) -> SimpleNamespace:
        noise, q = 1e-8 * self._deviance_scale, self.both.q if self.uses_t else 1
        full = self.fit.deviance if self.fit.deviance > noise else 0
        return worked(
            lambda reduced, full, dispersion: (reduced - full) / (q * dispersion),
            min(self.digits, 4),
            reduced=self._reduced_deviance if self._reduced_deviance - full > noise else full,
            full=full,
            dispersion=self.fit.dispersion if self.uses_t else 1,
        )

    @property
    def other_test(self) -> TestStatistic | None:
        return self.both.ratio if self.decides_by_wald else self.both.wald

    @property
    def tests_disagree(self) -> bool:
        return self.other_test is not None and (self.other_test.p_value < self.h.alpha) != self.h.rejected

    @cached_property
    def reduced_fit(self) -> GeneralizedFit | None:
        """The model under H₀, if a formula gives it."""
        design, dropped = self.design, set(self.h.dropped)
        if self.h.against or not dropped:
            return self.h.against if isinstance(self.h.against, GeneralizedFit) else None
        # An aliased column must go too, or it would stand in for one that was dropped.
        wanted = set(self.fit.names) - dropped
        left = [term for term in design.terms if wanted >= {design.names[j] for j in term.columns}]
        smaller = design.with_terms([term.label for term in left])
        return self.fit.refit(smaller) if wanted and set(smaller.names) == wanted else None

    @property
    def library_compares(self) -> bool:
        """Whether the library part shows the test by deviance, and not Wald's."""
        if self.decides_by_wald or self.uses_our_library:
            return not self.decides_by_wald
        return self.reduced_fit is not None and not self.reduced_fit.where_r_stops.beyond_r

    @property
    def library_can_test(self) -> bool:
        by_inverse = not (self.uses_our_library or self.library_compares or self.is_in_the_summary)
        return self.library_agrees and not (by_inverse and self.precision.qr)

    @property
    def _wald_lost(self) -> int:
        """The digits that forming L·Cov·L' and inverting it cost."""
        if self.by_root:
            return 0
        sizes = np.abs(self.both.L) @ self.fit.std_error_of(np.eye(self.fit.rank))
        relative = self.fit.covariance_of(self.both.L) / np.outer(sizes, sizes)
        return self.precision.lost(1 / max(np.linalg.eigvalsh(relative)[0], 1e-16))

    def check_wald(self) -> Checks:
        wald, lost = self.both.wald, self._wald_lost
        if self.is_single:
            yield Close(
                "estimate", self.estimate, np.abs(self.both.L[0]) @ self.precision.beta_scale, digits=7
            )
            yield Close("std_error", self.h.std_error, digits=7, lost=lost)
        yield Close("wald", wald.statistic, 1, digits=7, lost=lost)
        yield PValue("p_value", wald.log_p, digits=6, lost=lost)

    def check_likelihood_ratio(self) -> Checks:
        ratio, scale = self.both.ratio, self._deviance_scale
        assert ratio
        yield Close("reduced_deviance", self._reduced_deviance, scale, digits=7)
        scale = max(1, scale / self.fit.dispersion)
        yield Close(self.ratio_variable, ratio.statistic, scale, digits=7)
        # Near 0 the p-value moves with the square root of the statistic, which magnifies its rounding.
        lost = self.precision.lost(scale / math.sqrt(max(ratio.statistic, 1e-8)) / 10)
        yield PValue("p_value", ratio.log_p, digits=6, lost=lost)

    def check_library(self) -> Checks:
        h, fit = self.h, self.fit
        test = TestStatistic(h.statistic, h.log_p) if self.library_compares else self.both.wald
        values = [test.statistic, h.alpha, self.both.L, self.both.c]
        if self.is_single:
            values += [self.estimate, h.std_error or math.nan]
        if self.library_compares:
            values += [fit.deviance, self._reduced_deviance, self._reduced_deviance - fit.deviance]
        # R prints the smallest p-values as "< 2.2e-16".
        yield Prints("the library's test", [*values, 2.2e-16], p_values=[test.p_value], scale=1e-3)

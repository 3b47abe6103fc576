"""Two-stage least squares by matrices, the strength of the instruments, and the right standard errors."""

import math
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.econometrics.error_facts import STRONG
from reportgen.lessons.econometrics.refitting import RefitFacts, errors_of
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import LinearFit
from reportgen.stats.econometrics.first_stage import excluded_columns, exogenous_columns, first_stage_test
from reportgen.stats.fitting.instrumental import InstrumentalFit


class Instruments(RefitFacts):
    fit: InstrumentalFit

    def require(self) -> None:
        if not self.fit.instrumented:
            refuse(
                f"the model '{self.model}' has no instruments",
                "List them after a |, as in y ~ x + w | z + w.",
            )
        if not self.fit.endogenous:
            refuse(
                "the instruments reproduce every predictor, so this fit is ordinary least squares",
                "Leave the endogenous predictor out of the list after the |.",
            )
        if self.fit.perfect or not self.fit.reduced_form.df_residual:
            refuse("this model fits every row exactly, so it has no errors to study", "Use more rows.")

    @cached_property
    def before(self) -> LinearFit:
        """Ordinary least squares, with the usual errors."""
        return LinearFit(replace(self.design, instruments=None))

    @property
    def after(self) -> LinearFit:
        return self.fit

    @property
    def refits(self) -> list[LinearFit]:
        return [self.before, *(test.fit for test in self.strengths if isinstance(test.fit, LinearFit))]

    @property
    def focus(self) -> int:
        return self.endogenous[0]

    @property
    def endogenous(self) -> list[int]:
        return [self.fit.names.index(name) for name in self.fit.endogenous]

    @property
    def has_one_endogenous(self) -> bool:
        return len(self.endogenous) == 1

    @property
    def exogenous(self) -> list[int]:
        return exogenous_columns(self.fit)

    @cached_property
    def excluded(self) -> list[int]:
        return excluded_columns(self.fit)

    @property
    def excluded_names(self) -> list[str]:
        return [self.fit.reduced_form.names[j] for j in self.excluded]

    @property
    def q(self) -> int:
        return len(self.excluded)

    @property
    def has_one_instrument(self) -> bool:
        return self.q == 1

    @property
    def strength_is_robust(self) -> bool:
        return bool(self.strengths[0].fit.vcov)

    @property
    def weakest(self) -> float:
        return min(test.statistic for test in self.strengths)

    @cached_property
    def F(self) -> SimpleNamespace:
        test = self.strengths[0]
        q, df, rss = self.q, test.fit.df_residual, test.fit.deviance
        sums = {"reduced": rss * (1 + test.statistic * q / df), "rss": rss}
        return worked(lambda reduced, rss: (reduced - rss) / q / (rss / df), min(self.digits, 4), **sums)

    @cached_property
    def asked_strength(self) -> SimpleNamespace:
        """The usual first-stage F of the first endogenous column, whatever the model's `vcov`."""
        test = first_stage_test(self.fit.with_vcov(None), self.focus_name)
        q, df, rss = self.q, self.first_df, test.fit.deviance
        sums = {"reduced": rss * (1 + test.statistic * q / df), "rss": rss}
        return solved(test.statistic, lambda reduced, rss: (reduced - rss) / q / (rss / df), **sums)

    @property
    def asked_is_weak(self) -> bool:
        return bool(self.asked_strength.expected < STRONG)

    @property
    def first_df(self) -> int:
        return self.fit.reduced_form.df_residual

    @cached_property
    def wrong_sigma(self) -> float:
        """The estimate of σ that the second stage's own residuals would wrongly give."""
        fit = self.fit
        root = 1 if self.design.weights is None else np.sqrt(self.design.weights)
        gaps = fit.y - root * (fit.projected @ fit.beta)
        return math.sqrt(float(gaps @ gaps) / fit.df_residual)

    @cached_property
    def wrong_by(self) -> SimpleNamespace:
        sigmas = {"wrong": self.wrong_sigma, "right": self.fit.sigma}
        return worked(lambda wrong, right: wrong / right, min(self.digits, 4), **sigmas)

    @property
    def loses_precision(self) -> bool:
        """Whether the instruments make the standard error clearly larger. Robust errors are not compared."""
        return not self.fit.vcov and bool(self.error_ratios[self.focus] > 1.2)

    @cached_property
    def interval(self) -> list[float]:
        return self.fit.confint(1 - self.alpha).loc[self.focus_name].tolist()

    @property
    def level(self) -> float:
        return 1 - self.alpha

    @property
    def interval_holds_ols(self) -> bool:
        return self.interval[0] <= self.estimate_in(self.before) <= self.interval[1]

    @property
    def has_library_strength(self) -> bool:
        """Whether the library can show the first-stage test.

        AER's diagnostics tell endogenous columns by their names, and here take no `vcov`.
        """
        if self.language == "r":
            named_alike = {self.fit.names[j] for j in self.exogenous} <= set(self.fit.reduced_form.names)
            aliased = self.fit.aliased or self.fit.reduced_form.aliased
            return named_alike and not (self.fit.vcov or aliased or self.weighted)
        return not self.statsmodels and self.strength_is_robust == bool(self.fit.vcov)

    def check_first_stage(self) -> Checks:
        lost = max(self.lost_in_sandwich(test.L, test.fit) for test in self.strengths if test.L is not None)
        yield Close("F_first", [test.statistic for test in self.strengths], 1, self.kept_digits, lost)

    def check_estimates(self) -> Checks:
        yield from self.close_to(self.before, "beta_ols", "se_ols")
        yield from self.close_to_the_model()

    def check_second_stage_errors(self) -> Checks:
        usual = errors_of(self.fit.with_vcov(None))
        yield Close("se_wrong", usual * self.wrong_sigma / self.fit.sigma, digits=self.kept_digits)
        yield Close("se_right", usual)

    def check_library(self) -> Checks:
        digits = min(self.kept_digits, self.library_digits or 15)
        yield Prints("the library's fit", *self.table_values(self.fit), digits=digits)

    def check_library_strength(self) -> Checks:
        tests = self.strengths
        values, p_values = [[test.statistic for test in tests]], [[test.p_value for test in tests]]
        yield Prints("the library's first-stage test", values, p_values, 1, self.kept_digits)

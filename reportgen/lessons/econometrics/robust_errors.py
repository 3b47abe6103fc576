"""The sandwich estimate of the covariance of the estimates, beside the usual one."""

from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.errors import ReportError
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.econometrics.refitting import TwoFitFacts, errors_of
from reportgen.lessons.subject import refuse, refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Fit
from reportgen.stats.econometrics.breusch_pagan import BreuschPagan, breusch_pagan
from reportgen.stats.fitting.precision import ENOUGH_DIGITS
from reportgen.stats.fitting.sandwich import HC_KINDS, Vcov


class RobustErrors(TwoFitFacts[Fit]):
    def require(self) -> None:
        if self.fit.perfect or not self.fit.df_residual:
            refuse("this model fits every row exactly, so it has no errors to estimate", "Drop a term.")
        with refusing():
            errorless = [name for name in self.fit.names if not self.after.std_error[name]]
        if errorless and not (self.of_single_clusters and self.sound_slopes):
            refuse(
                f"the robust standard error of {errorless[0]} is 0, as its residuals cancel",
                "It may rest on a single row or cluster. Merge that level with another, or leave it out.",
            )

    @cached_property
    def before(self) -> Fit:
        return self.fit.with_vcov(None)

    @cached_property
    def after(self) -> Fit:
        return self.fit if self.fit.vcov else self.fit.with_vcov("HC3" if self.can_use_leverage else "HC1")

    @property
    def library_subject(self) -> Fit:
        return self.after

    @cached_property
    def library_fault(self) -> str:
        return "it would divide by standard errors of 0" if self.errorless else super().library_fault

    @property
    def vcov(self) -> Vcov:
        assert self.after.vcov
        return self.after.vcov

    @property
    def can_use_leverage(self) -> bool:
        return bool(self.fit.leverage.max() < 1)

    @property
    def is_independent(self) -> bool:
        """Whether the sandwich still takes the errors to be uncorrelated."""
        return self.vcov.kind in HC_KINDS

    @property
    def is_small(self) -> bool:
        return self.fit.df_residual < 50

    @property
    def bread(self) -> str:
        X = self.regressors_tex
        return rf"({X}\T {X})^{{-1}}" if self.linear else r"(\X\T\mm{W}\X)^{-1}"

    @property
    def kinds(self) -> list[str]:
        return list(HC_KINDS if self.can_use_leverage else HC_KINDS[:2])

    @cached_property
    def focus(self) -> int:
        """The slope whose standard error changes most."""
        sound = [j for j in self.slopes if self.fit.names[j] in self.sound_slopes]
        return max(sound or self.slopes or [0], key=lambda j: abs(np.log(self.error_ratios[j])))

    @cached_property
    def ratio(self) -> SimpleNamespace:
        errors = {"robust": self.error_in(self.after), "usual": self.error_in(self.before)}
        return worked(lambda robust, usual: robust / usual, min(self.digits, 3), **errors)

    @property
    def changes_little(self) -> bool:
        return bool(0.9 < self.error_ratios[self.focus] < 1.1)

    @property
    def grows(self) -> bool:
        return bool(self.error_ratios[self.focus] > 1)

    @cached_property
    def asked_statistic(self) -> SimpleNamespace:
        given = {"estimate": self.estimate_in(self.after), "robust": self.error_in(self.after)}
        return solved(
            self.after.statistic[self.focus_name], lambda estimate, robust: estimate / robust, **given
        )

    @cached_property
    def asked_ratio(self) -> SimpleNamespace:
        given = {"robust": self.asked_statistic.robust, "usual": self.error_in(self.before)}
        return solved(self.error_ratios[self.focus], lambda robust, usual: robust / usual, **given)

    @cached_property
    def spread_test(self) -> BreuschPagan | None:
        """The test for unequal variances, if it applies and the residuals have digits enough to be squared
        and regressed.
        """
        if not self.is_independent or self.precision.uncentred_digits < ENOUGH_DIGITS:
            return None
        try:
            return breusch_pagan(self.before)
        except ReportError:
            return None

    @cached_property
    def spread_sum(self) -> SimpleNamespace:
        assert self.spread_test
        return worked(lambda share: self.fit.n * share, min(self.digits, 4), share=self.spread_test.r_squared)

    @property
    def spread_changes(self) -> bool:
        return bool(self.spread_test and self.spread_test.p_value < self.alpha)

    def check_breusch_pagan(self) -> Checks:
        test = self.spread_test
        assert test
        yield Close("R2_spread", test.r_squared, 1 / self.fit.n, lost=2)
        yield Close("BP", test.statistic, 1, lost=2)
        yield PValue("p_value", test.log_p, digits=5, lost=2)

    def _close(self, name: str, fit: Fit) -> Close:
        lost = self.precision.lost(1 / (1 - self.fit.leverage.max())) if self.can_use_leverage else 0
        return Close(name, errors_of(fit), errors_of(self.before), None if self.linear else 6, lost)

    def check_sandwich(self) -> Checks:
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale, None if self.linear else 7)
        yield self._close("se_usual", self.before)
        robust = self._close("se_robust", self.after)
        yield robust
        yield replace(robust, expression="se_robust / se_usual", expected=self.error_ratios, scale=1)
        if self.fit.clusters:
            yield Equal("G", self.fit.clusters)

    def check_corrections(self) -> Checks:
        for kind in self.kinds:
            yield self._close(kind, self.fit.with_vcov(kind))

    def check_library(self) -> Checks:
        yield Prints("the library's table", *self.table_values(self.after), digits=self.library_digits)

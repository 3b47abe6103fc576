"""Errors that are correlated in time: the lag plot, the Durbin–Watson test and a corrected fit."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints, PValue
from reportgen.lessons.econometrics.refitting import RefitFacts
from reportgen.lessons.subject import refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import LinearFit
from reportgen.stats.econometrics.autocorrelation import DurbinWatson, ar1, durbin_watson, lag_slope
from reportgen.stats.fitting.sandwich import clusters_of


class Autocorrelation(RefitFacts):
    def require(self) -> None:
        with refusing():
            _ = self.test

    @cached_property
    def test(self) -> DurbinWatson:
        return durbin_watson(self.fit)

    @cached_property
    def rho(self) -> float:
        return lag_slope(self.fit)

    @property
    def can_be_corrected(self) -> bool:
        return abs(self.rho) < 1

    @cached_property
    def after(self) -> LinearFit:
        return ar1(self.fit).fit

    @property
    def refits(self) -> list[LinearFit]:
        return [self.after] if self.can_be_corrected else []

    @cached_property
    def DW(self) -> SimpleNamespace:
        sums = {"steps": self.test.statistic * self.fit.rss, "rss": self.fit.rss}
        return worked(lambda steps, rss: steps / rss, min(self.digits, 4), **sums)

    @property
    def null_sd(self) -> float:
        return math.sqrt(self.test.variance)

    @property
    def is_positive(self) -> bool:
        return self.test.p_value < self.alpha

    @property
    def is_negative(self) -> bool:
        """Whether the other tail of the test shows clear negative autocorrelation."""
        return 1 - self.test.p_value < self.alpha / 2

    @property
    def is_nearly_a_walk(self) -> bool:
        return self.rho > 0.9

    @property
    def gaps(self) -> int:
        """How often rows of the table are left out between two that are used."""
        return int(np.sum(np.diff(self.design.rows) > 1))

    @property
    def cluster_changes(self) -> int:
        """How often neighbouring rows belong to different clusters, as in a panel."""
        vcov = self.fit.vcov
        if not (vcov and vcov.cluster):
            return 0
        return int(np.count_nonzero(np.diff(clusters_of(self.design, vcov.cluster))))

    @cached_property
    def lagged_response(self) -> str | None:
        """A column that holds the response of the row before."""
        X, y = self.fit.X, self.design.y
        found = (j for j in self.slopes if np.mean(np.isclose(X[1:, j], y[:-1], 1e-5, 0)) > 0.8)
        return next((self.fit.names[j] for j in found), None)

    @property
    def library_subject(self) -> LinearFit:
        return self.fit.with_vcov(None)

    @property
    def r_packages(self) -> list[str]:
        return ["lmtest"]

    @cached_property
    def library_fault(self) -> str:
        if self.language == "r" and (self.has_offset or self.fit.aliased or self.fit.condition > 1e5):
            return "lmtest::dwtest() mishandles an offset, and columns that are dependent or nearly so"
        return super().library_fault

    @property
    def has_library_fit(self) -> bool:
        """Whether the library can make the corrected fit.

        The other libraries form the whole matrix of correlations, and gls() takes only a plain model.
        """
        plain = self.fit.n <= 1000 and not (self.has_offset or self.fit.aliased or self.refits_by_qr)
        return self.uses_our_library or (plain and (self.statsmodels or self.r_has("nlme")))

    @cached_property
    def asked_statistic(self) -> SimpleNamespace:
        sums = {"steps": float(np.sum(np.diff(self.fit.e) ** 2)), "rss": self.fit.rss}
        return solved(self.test.statistic, lambda steps, rss: steps / rss, **sums)

    @cached_property
    def asked_correlation(self) -> SimpleNamespace:
        """An exercise on 1 − DW/2, which differs from the lag correlation only through the first and last
        residuals.
        """
        e = self.fit.e
        implied = (e[1:] @ e[:-1] + (e[0] ** 2 + e[-1] ** 2) / 2) / (e @ e)
        return solved(implied, lambda DW: 1 - DW / 2, DW=self.test.statistic)

    def check_slope(self) -> Checks:
        yield Close("rho_hat", self.rho, 1)

    def check_lag_plot(self) -> Checks:
        yield Close("e", self.fit.e, self.fit.sigma)

    def check_statistic(self) -> Checks:
        yield Close("DW", self.test.statistic)

    def check_p_value(self) -> Checks:
        yield PValue("p_value", self.test.log_p, 6, lost=1)

    def check_corrected(self) -> Checks:
        yield from self.close_to_the_model()
        yield from self.close_to(self.after, "beta_ar", "se_ar")

    def check_library(self) -> Checks:
        # R's series for the exact p-value is good to a few decimal places, and no further.
        values, scales = [self.test.statistic, self.test.p_value], [0, 0.1]
        yield Prints("the library's test", values, [self.test.p_value], scales, digits=3)

    def check_library_fit(self) -> Checks:
        yield self.prints_table(self.after, self.rho)

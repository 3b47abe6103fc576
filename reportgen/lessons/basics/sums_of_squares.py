"""Fitted values, residuals, and the split of the total sum of squares."""

import math
from functools import cached_property
from types import SimpleNamespace

from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved


class SumsOfSquares(LinearFacts):
    @property
    def less_the_mean(self) -> str:
        return "" if not self.intercept else r" - \sqrt{w_i}\,\bar y" if self.weighted else r" - \bar y"

    @property
    def slope_estimates(self) -> str:
        estimates = [self.beta(j, hat=True) for j in self.slopes]
        return ", ".join(estimates if len(estimates) < 3 else [estimates[0], r"\ldots", estimates[-1]])

    @property
    def has_several_terms(self) -> bool:
        return len(self.fit.sequential()) > 2

    @property
    def has_library_table(self) -> bool:
        """Whether statsmodels can print this table.

        statsmodels has a table only for a formula, and it is ours only if the terms are in our order.
        """
        library = self.model_code.statsmodels
        return bool(library.formula) and library.order == sorted(library.order) and not self.weighted

    @cached_property
    def total(self) -> SimpleNamespace:
        sums = {"regression": self.fit.reg_ss, "residual": self.fit.rss}
        return worked(lambda regression, residual: regression + residual, min(self.digits, 5), **sums)

    @cached_property
    def variance(self) -> SimpleNamespace:
        return worked(
            lambda rss, df: rss / df, min(self.digits, 4), rss=self.fit.rss, df=self.fit.df_residual
        )

    @property
    def df_total(self) -> int:
        return self.fit.df_model + self.fit.df_residual

    @cached_property
    def asked_regression(self) -> SimpleNamespace:
        return solved(self.fit.reg_ss, lambda tss, rss: tss - rss, tss=self.fit.tss, rss=self.fit.rss)

    @property
    def asked_regression_mean(self) -> SimpleNamespace:
        df = self.fit.df_model
        return solved(self.fit.reg_ss / df, lambda ss: ss / df, ss=self.asked_regression.result)

    @property
    def asked_variance(self) -> SimpleNamespace:
        return solved(
            self.fit.sigma**2, lambda rss: rss / self.fit.df_residual, rss=self.asked_regression.rss
        )

    @cached_property
    def _raw_total(self) -> float:
        return float(self.fit.y @ self.fit.y)

    @property
    def _scale(self) -> float:
        return self.fit.rss or self.fit.tss or self._raw_total or 1

    def check_fitted_values(self) -> Checks:
        fit, scale = self.fit, math.sqrt(self._scale)
        yield Close("y", fit.y, scale)
        yield Close("y_hat", fit.y - fit.e, scale)
        yield Close("e", fit.e, scale)

    def check_sums(self) -> Checks:
        yield Close(self.RegSS, self.fit.reg_ss, self._scale)
        yield Close(self.RSS, self.fit.rss, self._scale)
        yield Close(self.TSS, self.fit.tss, self._scale)

    def check_uncorrected_table(self) -> Checks:
        fit = self.fit
        yield Equal("df_uncorrected", [fit.rank, fit.df_residual, fit.n])
        yield Close("ss_uncorrected", [fit.effects @ fit.effects, fit.rss, self._raw_total], self._scale)

    def check_anova_table(self) -> Checks:
        fit = self.fit
        column = "table${}" if self.language == "r" else 'table["{}"]'
        df, sums = [fit.df_model, fit.df_residual, fit.n - self.intercept], [fit.reg_ss, fit.rss, fit.tss]
        yield Equal(column.format("df"), df)
        yield Close(column.format("SS"), sums, self._scale)
        means = [total / count if count else math.nan for total, count in zip(sums, df, strict=True)]
        yield Close(column.format("MS"), means, self._scale)

    def check_library(self) -> Checks:
        table = self.fit.sequential().to_numpy()
        values, scales = [table[:, 1:3], table[:, 3], self.fit.reg_ss], [self.fit.rss, 1, self.fit.rss]
        yield Prints("the library's table", values, [table[:, 4]], scales)

"""The share of the variation that a linear model explains."""

from functools import cached_property
from types import SimpleNamespace

from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.writing.arithmetic import worked


class RSquared(LinearFacts):
    @property
    def varies(self) -> bool:
        return self.fit.tss > 0

    @property
    def less_the_correction(self) -> str:
        return f" - {self.correction}" * self.intercept

    @property
    def df_total_tex(self) -> str:
        return "(n - 1)" if self.intercept else "n"

    @property
    def has_adjusted(self) -> bool:
        return bool(self.fit.df_model and self.fit.df_residual)

    @cached_property
    def ratio(self) -> SimpleNamespace:
        sums = {"regression": self.fit.reg_ss, "total": self.fit.tss}
        return worked(lambda regression, total: regression / total, min(self.digits, 4), **sums)

    @cached_property
    def adjusted(self) -> SimpleNamespace:
        return worked(
            lambda rss, df, tss, df_total: 1 - (rss / df) / (tss / df_total),
            min(self.digits, 4),
            rss=self.fit.rss,
            df=self.fit.df_residual,
            tss=self.fit.tss,
            df_total=self.fit.n - self.intercept,
        )

    @property
    def by_chance(self) -> float:
        """The expected R² when no predictor matters."""
        return self.fit.df_model / (self.fit.n - 1)

    @property
    def is_flattered(self) -> bool:
        return self.by_chance > 0.2 and self.fit.r_squared - self.fit.adj_r_squared > 0.05

    @property
    def library_agrees(self) -> bool:
        """Whether the library's R² is ours.

        R before 4.3 counts an offset as explained, and statsmodels finds an intercept among dummies.
        """
        differs = self.has_offset if self.language == "r" else self.statsmodels and not self.intercept
        return self.has_adjusted and not differs

    @property
    def library_names(self) -> tuple[str, str]:
        if self.language == "r":
            return "summary(fit)$r.squared", "summary(fit)$adj.r.squared"
        return (
            ("fit.rsquared", "fit.rsquared_adj")
            if self.statsmodels
            else ("fit.r_squared", "fit.adj_r_squared")
        )

    def check_ratio(self) -> Checks:
        yield Close("R2", self.fit.r_squared, 1)

    def check_matrix_form(self) -> Checks:
        yield Close("R2_matrix", self.fit.r_squared, 1)

    def check_adjusted(self) -> Checks:
        yield Close("R2_adjusted", self.fit.adj_r_squared, 1)

    def check_library(self) -> Checks:
        yield Prints("the library's R²", [self.fit.r_squared, self.fit.adj_r_squared], scale=1)

"""The deviance of a generalized model, its odds or rate ratios, and the tests of a hypothesis."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.generalized.deviance_tests import DevianceTestFacts
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.generalized.ratios import RatioFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved


class Deviance(DevianceTestFacts, RatioFacts):
    def require(self) -> None:
        if self.options["hypothesis"] and not self.options["test"]:
            refuse(
                f"'test' is false, so there is no use for the hypothesis '{self.hypothesis}'",
                "Leave out one of the two.",
            )

    @property
    def shows_fit(self) -> bool:
        return not self.options["hypothesis"]

    @property
    def deviance_term(self) -> str:
        term = self.family_tex.unit_deviance("y_i", r"\hat\mu_i")
        return f"2 {self.w}{term[2:]}" if term.startswith("2 ") else self.w + term

    @property
    def has_zero_terms(self) -> bool:
        """Whether some response is at an end of its range."""
        return bool(np.isin(self.design.y, self.fit.family.means).any())

    @cached_property
    def _null_stage(self) -> str | None:
        route = self.irls_route
        if not self.fit.df_model or not math.isfinite(self.fit.null_deviance):
            return None
        return self.stage_that_reaches(self.fit.null_deviance, route.X[:, : self.intercept], route.offset)

    @property
    def has_null_model(self) -> bool:
        """Whether the null model differs from the fitted model, and has possible means."""
        return self._null_stage is not None

    @property
    def null_stage(self) -> str:
        return self._null_stage or "irls"

    @property
    def deviance(self) -> float:
        return self.fit.deviance if self.fit.deviance > 1e-8 * deviance_scale(self.fit) else 0

    @property
    def predictors_lower_deviance(self) -> bool:
        """Whether the predictors lower the deviance by more than rounding.

        Without an intercept, the null model is no fair yardstick.
        """
        noise = 1e-8 * max(self.fit.null_deviance, deviance_scale(self.fit))
        return self.intercept and self.has_null_model and self.fit.null_deviance - self.deviance > noise

    @cached_property
    def fall(self) -> SimpleNamespace:
        return worked(
            lambda null, deviance: 1 - deviance / null, 3, null=self.fit.null_deviance, deviance=self.deviance
        )

    @cached_property
    def asked_ratio(self) -> SimpleNamespace:
        ratio = self.ratios[0]
        step = ratio.step or 1
        given = {"change": ratio.change.value / step, "step": step}
        return solved(ratio.estimate.value, lambda change, step: math.exp(change * step), **given)

    @cached_property
    def asked_fall(self) -> SimpleNamespace:
        given = {"null": self.fit.null_deviance, "deviance": self.deviance}
        share = 1 - self.fit.deviance / self.fit.null_deviance if self.deviance else 1.0
        return solved(100 * share, lambda null, deviance: 100 * (null - deviance) / null, **given)

    @cached_property
    def asked_wald(self) -> SimpleNamespace:
        given = {
            "estimate": self.estimate,
            "null": self.null_value,
            "std_error": self.h.std_error or math.nan,
        }
        return solved(
            self.h.statistic, lambda estimate, null, std_error: (estimate - null) / std_error, **given
        )

    @cached_property
    def asked_rise(self) -> SimpleNamespace:
        """An exercise on the test by deviance.

        Pearson's statistic is given in place of the dispersion, which another lesson asks for.
        """
        assert self.both.ratio
        rise, q, df = self.rise, self.both.q, self.fit.df_residual
        return solved(
            self.both.ratio.statistic if rise.result else 0.0,
            lambda reduced, full, pearson: (reduced - full) / (q * pearson / df if self.uses_t else 1),
            reduced=self._reduced_deviance if rise.result else self.deviance,
            full=self.deviance,
            pearson=self.fit.pearson,
        )

    @property
    def asked_positions(self) -> list[int]:
        """The positions of the coefficients in H₀."""
        return np.flatnonzero(self.both.L.any(axis=0)).tolist()

    def check_deviances(self) -> Checks:
        scale = deviance_scale(self.fit)
        yield Close("residual_deviance", self.fit.deviance, scale, digits=8)
        yield Equal("df_residual", self.fit.df_residual)
        if self.has_null_model:
            yield Close("null_deviance", self.fit.null_deviance, scale, digits=8)

    def check_deviance_library(self) -> Checks:
        values = [self.fit.deviance, self.fit.df_residual]
        yield Prints("the library's deviance", values, scale=deviance_scale(self.fit))

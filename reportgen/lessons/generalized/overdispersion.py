"""Counts that vary more than a Poisson or binomial model allows: the estimate, and the corrected tests."""

import math
from functools import cached_property
from itertools import compress
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.inference.significance import SignificanceChanges, significance_changes
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.numbers import SMALLEST_P
from reportgen.stats import GeneralizedFit, Hypothesis, hypothesis
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import FAMILIES
from reportgen.stats.formula.design import ModelTerm
from reportgen.stats.inference.distributions import normal_log_p

# Cochran's rule: the χ² distribution serves if no more than a fifth of the expected counts are below 5.
SMALL_COUNT, SMALL_SHARE = 5, 0.2


class Overdispersion(GeneralizedFacts):
    def require(self) -> None:
        fit = self.fit
        if fit.family.of_trials and not fit.grouped:
            refuse(
                f"{self.response} is no count out of several trials, so it cannot show overdispersion",
                "The variance of a single 0 or 1 is fixed by its mean. Group the rows, and model "
                "cbind(successes, failures).",
            )
        if not fit.df_residual or self.corrected.perfect:
            refuse("this model fits every row exactly, so no variation is left to measure", "Drop a term.")
        if not self.can_show_dispersion:
            refuse(
                f"the weights {self.design.weights_text} may count repeated rows or scale the variance, "
                "and the dispersion differs between the two",
                f"Repeat the rows, or set family: {fit.family.quasi} to have the weights scale the variance.",
            )

    @cached_property
    def corrected(self) -> GeneralizedFit:
        """The same model with its dispersion estimated."""
        fit = self.fit
        return fit if self.uses_t else GeneralizedFit(fit.design, FAMILIES[fit.family.quasi], fit.link)

    @property
    def over_trials(self) -> str:
        return " / w_i" * self.weighted

    @cached_property
    def estimate(self) -> SimpleNamespace:
        return worked(lambda pearson, df: pearson / df, pearson=self.fit.pearson, df=self.fit.df_residual)

    @cached_property
    def inflation(self) -> SimpleNamespace:
        return worked(lambda dispersion: math.sqrt(dispersion), 3, dispersion=self.dispersion)

    @property
    def dispersion_p_value(self) -> float:
        return math.exp(self.dispersion_log_p)

    @property
    def is_significant(self) -> bool:
        return self.dispersion_p_value < self.alpha

    @property
    def is_too_low_for_chance(self) -> bool:
        """Whether the dispersion is significantly below 1, by the lower tail of χ²."""
        return 1 - self.dispersion_p_value < self.alpha

    @property
    def is_underdispersed(self) -> bool:
        return self.is_too_low_for_chance and not self.counts_are_small

    @property
    def log_steps(self) -> list[int]:
        """Where a logarithmic axis has labels within each power of ten."""
        return [1, 3] if self.fit.fitted.max() < 1000 * self.fit.fitted.min() else [1]

    @property
    def counts_are_small(self) -> bool:
        mu = self.fit.fitted.to_numpy()
        expected = self.fit.prior_weights * (np.minimum(mu, 1 - mu) if self.fit.family.of_trials else mu)
        return bool(np.mean(expected < SMALL_COUNT) > SMALL_SHARE)

    @property
    def largest_share(self) -> float:
        """The largest share of Pearson's statistic that comes from one row."""
        return float(np.max(self.fit.pearson_residuals**2)) / self.fit.pearson

    @property
    def rests_on_one_row(self) -> bool:
        return self.is_overdispersed and self.largest_share > 0.5 and self.fit.df_residual > 5

    @property
    def largest_row(self) -> str:
        return str(self.fit.pearson_residuals.abs().idxmax())

    @property
    def beyond_two(self) -> int:
        return int((self.fit.pearson_residuals.abs() > 2).sum())

    @property
    def has_log_axis(self) -> bool:
        mu = self.fit.fitted
        return bool(self.fit.family.of_counts and mu.max() > 30 * mu.min())

    @cached_property
    def _errors(self) -> tuple[Array, Array]:
        """The standard errors with a dispersion of 1, and with the estimated dispersion."""
        corrected = self.corrected.std_error_of(np.eye(self.fit.rank))
        return corrected / math.sqrt(self.dispersion), corrected

    @cached_property
    def _log_p(self) -> tuple[Array, Array]:
        z, t = (self.fit.beta / errors for errors in self._errors)
        return np.array([*map(normal_log_p, z)]), np.array([*map(self.corrected.log_p, t)])

    @property
    def has_tiny_p_values(self) -> bool:
        """Whether some p-values are too small for a computer's numbers, and would print as 0."""
        return bool(np.min(self._log_p) < math.log(SMALLEST_P))

    @cached_property
    def significance(self) -> SignificanceChanges:
        names = self.fit.names
        plain, corrected = (set(compress(names, log_p < math.log(self.alpha))) for log_p in self._log_p)
        return significance_changes(names[self.intercept :], plain, corrected)

    @cached_property
    def joint_term(self) -> ModelTerm | None:
        """The last term of several columns that can be dropped on its own."""
        terms = self.design.terms if self.intercept and not self.fit.aliased else ()
        inner = {term for term in terms for other in terms if set(term.variables) < set(other.variables)}
        return next((term for term in reversed(terms) if len(term.columns) > 1 and term not in inner), None)

    @cached_property
    def joint(self) -> Hypothesis:
        assert self.joint_term
        return hypothesis(self.corrected, f"{self.joint_term.label} = 0", alpha=self.alpha)

    @cached_property
    def joint_stage(self) -> str | None:
        """The stage that can refit the model without `joint_term`, or None if there is no such term or no
        such stage.
        """
        if self.joint_term is None:
            return None
        route = self.irls_route
        X = np.delete(route.X, self.joint_term.columns, axis=1)
        return self.stage_that_reaches(self.fit.deviance + self._rise, X, route.offset)

    @property
    def _rise(self) -> float:
        return self.joint.extra_ss or 0.0

    @cached_property
    def F(self) -> SimpleNamespace:
        q = self.joint.df[0]
        return worked(
            lambda rise, dispersion: rise / (q * dispersion), rise=self._rise, dispersion=self.dispersion
        )

    @cached_property
    def asked_dispersion(self) -> SimpleNamespace:
        given = {"pearson": self.fit.pearson, "n": self.fit.n, "rank": self.fit.rank}
        return solved(self.corrected.dispersion, lambda pearson, n, rank: pearson / (n - rank), **given)

    @property
    def asked_position(self) -> int:
        """The position of the first slope, or else of the intercept."""
        return min(self.slopes, default=0)

    @cached_property
    def asked_t(self) -> SimpleNamespace:
        j = self.asked_position
        return solved(
            self.corrected.statistic[self.fit.names[j]],
            lambda estimate, plain, dispersion: estimate / (plain * math.sqrt(dispersion)),
            estimate=self.fit.beta[j],
            plain=self._errors[0][j],
            dispersion=self.dispersion,
        )

    def check_dispersion(self) -> Checks:
        yield Close("pearson", self.fit.pearson, digits=7)
        yield Equal("df_residual", self.fit.df_residual)
        yield Close("dispersion", self.dispersion, digits=7)
        yield PValue("p_value", self.dispersion_log_p, digits=5)

    def check_residual_plot(self) -> Checks:
        yield Close("pearson_residuals", self.fit.pearson_residuals, math.sqrt(self.dispersion), digits=6)

    def check_corrected(self) -> Checks:
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale, digits=7)
        for name, errors, log_p in zip(("plain", "corrected"), self._errors, self._log_p, strict=True):
            yield Close(f"se_{name}", errors, digits=7)
            yield PValue(f"p_{name}", log_p, digits=5)

    def check_f_test(self) -> Checks:
        scale = max(deviance_scale(self.fit), 1e-5 * self.fit.deviance)
        yield Close("rise", self._rise, scale, digits=7)
        yield Close("F_stat", self.joint.statistic, max(1, scale / self.dispersion), digits=7)
        yield PValue("p_value", self.joint.log_p, digits=5)

    def check_library(self) -> Checks:
        beta, errors = self.fit.beta, self._errors[1]
        values, scale = [self.dispersion, beta, errors, beta / errors], float(min(errors.min(), 1))
        yield Prints("the library's quasi fit", values, p_values=[np.exp(self._log_p[1])], scale=scale)

"""Weights estimated from the residuals, and the refit with them."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.codegen.rows import rows_used
from reportgen.lessons.checking.checks import Checks, Close, PValue
from reportgen.lessons.econometrics.refitting import RefitFacts, errors_of
from reportgen.lessons.facts import Option
from reportgen.lessons.subject import refusing
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Hypothesis, LinearFit, hypothesis
from reportgen.stats.econometrics.weights import has_zero_residual, reweighted, spread_fit
from reportgen.stats.fitting.compensated import Array

# Beyond this ratio of the largest weight to the smallest, a few observations decide the fit.
EXTREME_WEIGHTS = 1000


class Weighted(RefitFacts):
    by = Option[str]()

    def require(self) -> None:
        with refusing():
            _ = self.after

    @property
    def method(self) -> str:
        return self.options["method"] or ("absolute" if has_zero_residual(self.fit) else "log-squares")

    @property
    def by_logs(self) -> bool:
        return self.method == "log-squares"

    @property
    def by_fitted(self) -> bool:
        return self.by == "fitted"

    @cached_property
    def spread(self) -> LinearFit:
        return spread_fit(self.fit, self.method, self.by)

    @cached_property
    def spread_test(self) -> Hypothesis:
        return hypothesis(self.spread, "all slopes", alpha=self.alpha)

    @property
    def spread_columns(self) -> list[int]:
        """The columns of X that add something to an intercept."""
        return [j - 1 for j in self.spread.kept[1:]]

    @cached_property
    def after(self) -> LinearFit:
        return reweighted(self.fit, self.method, self.by)

    @property
    def refits(self) -> list[LinearFit]:
        return [self.spread, self.after]

    @cached_property
    def kept_digits(self) -> int:
        """The logarithm of a small residual magnifies its rounding error."""
        magnification = self.fit.sigma / np.abs(self.fit.e).min() / self.fit.n if self.by_logs else 1
        return max(1, super().kept_digits - self.precision.lost(magnification))

    @property
    def weights(self) -> Array:
        assert self.after.design.weights is not None
        return self.after.design.weights

    @property
    def weight_ratio(self) -> float:
        return float(self.weights.max() / self.weights.min())

    @property
    def weights_are_extreme(self) -> bool:
        return self.weight_ratio > EXTREME_WEIGHTS

    @property
    def moved_far(self) -> list[str]:
        """The slopes that weighting moves by more than two of their standard errors."""
        far = np.abs(self.after.beta - self.fit.beta) > 2 * errors_of(self.fit)
        return [self.fit.names[j] for j in self.slopes if far[j]]

    @property
    def library_subject(self) -> LinearFit:
        return self.after

    @cached_property
    def library_fault(self) -> str:
        if self.statsmodels and self.has_offset and self.by_fitted:
            return "statsmodels' fitted values leave out the offset"
        if self.language == "r" and rows_used(self.design).also_dropped:
            return "R's call cannot match the weights to the rows of this model"
        return ""

    @property
    def drops_rows(self) -> bool:
        return self.fit.n < len(self.design.data)

    @cached_property
    def asked_ratio(self) -> SimpleNamespace:
        """An exercise on the largest weight over the smallest, from the ends of the fitted spread."""
        ends = {"low": self.spread.fitted.min(), "high": self.spread.fitted.max()}
        return solved(
            self.weight_ratio,
            lambda low, high: math.exp(high - low) if self.by_logs else (high / low) ** 2,
            **ends,
        )

    @cached_property
    def asked_multiplier(self) -> SimpleNamespace:
        roots = np.sqrt(self.weights)
        return solved(roots.max() / roots.min(), lambda ratio: math.sqrt(ratio), ratio=self.weight_ratio)

    def check_weights(self) -> Checks:
        yield Close("w_hat", self.weights, digits=self.kept_digits)
        yield Close("F_stat", self.spread_test.statistic, 1, self.kept_digits)
        yield PValue("p_value", self.spread_test.log_p, self.kept_digits)

    def check_refit(self) -> Checks:
        yield from self.close_to_the_model()
        yield from self.close_to(self.after, "beta_w", "se_w")

    def check_residual_plots(self) -> Checks:
        yield Close("e", self.fit.e, self.fit.sigma)
        yield Close("e_w", self.after.e, self.after.sigma, self.kept_digits)

    def check_library(self) -> Checks:
        yield self.prints_table(self.after)

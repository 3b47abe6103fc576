"""What the lessons on generalized models share."""

import math

import numpy as np

from reportgen.lessons.facts import Facts
from reportgen.stats import GeneralizedFit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.distributions import chisq_log_p

# With many rows, a dispersion too small to matter is still significant.
NOTABLE_DISPERSION = 1.25
MOST_POINTS = 2000


class GeneralizedFacts(Facts[GeneralizedFit]):
    @property
    def is_binary(self) -> bool:
        """Whether each row is a single success or failure."""
        return self.fit.family.of_trials and not self.fit.grouped and not (self.design.y % 1).any()

    @property
    def is_fraction(self) -> bool:
        """Whether the response is a share, but of no stated number of trials."""
        return self.fit.family.of_trials and not self.fit.grouped and not self.is_binary

    @property
    def counts_trials(self) -> bool:
        """Whether the response is cbind(successes, failures), or a proportion of the weights."""
        return self.fit.grouped or self.design.trials is not None

    @property
    def has_other_weights(self) -> bool:
        """Whether weights were given that are not just the numbers of trials."""
        return bool(self.design.weights_node) and not (self.fit.grouped and self.design.trials is None)

    @property
    def has_levels(self) -> bool:
        """Whether the response names its two outcomes, and is not a condition or a number."""
        return self.design.response_levels not in ((), ("FALSE", "TRUE"))

    @property
    def w(self) -> str:
        """The prior weight as a factor in a formula."""
        return "w_i " * self.weighted

    @property
    def plus_offset(self) -> str:
        return " + o_i" * self.has_offset

    @property
    def can_show_dispersion(self) -> bool:
        """Whether Pearson's statistic can be held against the variance that a binomial or Poisson response
        has.
        """
        fit = self.fit
        weights_are_known = not self.has_other_weights or not fit.family.has_likelihood
        return (fit.grouped or fit.family.of_counts) and fit.df_residual > 0 and weights_are_known

    @property
    def dispersion(self) -> float:
        return self.fit.pearson / self.fit.df_residual

    @property
    def dispersion_log_p(self) -> float:
        return chisq_log_p(self.fit.pearson, self.fit.df_residual)

    @property
    def is_overdispersed(self) -> bool:
        """Whether the dispersion is above 1 significantly, and by enough to matter."""
        significant = self.can_show_dispersion and self.dispersion_log_p < math.log(self.alpha)
        return significant and self.dispersion > NOTABLE_DISPERSION

    @property
    def ignores_overdispersion(self) -> bool:
        """Whether the data are overdispersed, and the model's standard errors make no allowance."""
        return not self.fit.family.estimates_dispersion and not self.fit.vcov and self.is_overdispersed

    def stage_that_reaches(self, deviance: float, X: Array, offset: Array | float) -> str | None:
        """The simplest stage whose irls() finds that least deviance, for other columns or another offset."""
        routes = {"irls": self.irls_route, "guarded-irls": self.irls_route.guarded}
        return next((stage for stage, route in routes.items() if route.reaches(deviance, X, offset)), None)

    @property
    def library_agrees(self) -> bool:
        """Whether the usual call finds this fit and its standard errors, with no starting values or other
        help.
        """
        # statsmodels takes a pseudo-inverse of awkward columns, and rounds extreme probabilities.
        is_awkward = self.precision.qr or not self.fit.df_residual or self.irls_route.clips
        if self.statsmodels and (is_awkward or not self.model_code.statsmodels.is_possible):
            return False
        stop = self.fit.where_r_stops
        is_there = np.abs(stop.beta - self.fit.beta) < 1e-4 * np.maximum(
            abs(self.fit.beta), self.precision.beta_scale
        )
        return self.uses_our_library or (not stop.beyond_r and bool(is_there.all()))

    @property
    def every(self) -> int:
        """The step between the rows that a plot draws: 1 if it draws them all."""
        return math.ceil(self.fit.n / MOST_POINTS)

    @property
    def drawn(self) -> str:
        """An index that picks the rows to draw."""
        if self.every == 1:
            return ""
        return f"[seq(1, n, by = {self.every})]" if self.language == "r" else f"[::{self.every}]"

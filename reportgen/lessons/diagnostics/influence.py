"""How far each observation moves the fit."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import cast

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, PValue
from reportgen.lessons.diagnostics.observations import (
    LARGE_COOK,
    MOST_MARKED,
    ObservationFacts,
    largest_first,
)
from reportgen.lessons.generalized.irls_route import simplest_route
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Fit, GeneralizedFit, LinearFit
from reportgen.stats.diagnostics import leave_one_out, measures
from reportgen.stats.fitting.compensated import Array


class Influence(ObservationFacts[Fit]):
    def require(self) -> None:
        self.require_residuals()
        if self.fit.df_residual < 2:
            reason = f"the model '{self.model}' has one residual degree of freedom"
            refuse(f"{reason}, so none is left once a row is out", "Use fewer terms.")
        least = min(1e-6, 10.0 ** (2 + super().lost - self.precision.digits))
        if self.linear and self.outlier.share_left < least:
            refuse(
                f"without row {self.outlier_name} the model '{self.model}' fits exactly, or nearly, so that"
                " row's studentized residual is beyond measure",
                "Check that row for a mistake.",
            )

    @property
    def _linear_fit(self) -> LinearFit:
        return cast(LinearFit, self.fit)

    @property
    def lost(self) -> int:
        return super().lost + (self.precision.lost(2 / self.outlier.share_left) if self.linear else 0)

    @property
    def cook_decimals(self) -> int:
        return self.decimals + self.precision.lost(0.03 / (self.distance or 1))

    @cached_property
    def position(self) -> int:
        """The position of the observation with the largest Cook's distance."""
        return int(largest_first(self.cook)[0])

    @property
    def first(self) -> str:
        return self.name_of(self.position)

    @property
    def distance(self) -> float:
        return float(self.cook[self.position])

    @property
    def threshold_is_in_view(self) -> bool:
        return self.distance > LARGE_COOK / 2

    @property
    def stands_out(self) -> bool:
        """Whether the largest distance is more than three times the next."""
        return bool(self.distance > 3 * self.cook[largest_first(self.cook)[1]])

    @property
    def worked_distance(self) -> SimpleNamespace:
        r = measures.standardized(self.fit, pearson=True)[self.position]
        h = self.fit.leverage[self.position]
        return worked(lambda r, h, k: r**2 / k * h / (1 - h), 3, r=float(r), h=float(h), k=self.fit.rank)

    @cached_property
    def _refit(self) -> GeneralizedFit | None:
        return leave_one_out.refitted_without(cast(GeneralizedFit, self.fit), self.position)

    @property
    def has_fit_without(self) -> bool:
        return self.linear or self._refit is not None

    @property
    def can_refit_by_hand(self) -> bool:
        """Whether the page's code can refit the model without the most influential row, with no new
        safeguard.
        """
        if self.linear or not self._refit:
            return self.linear and not self.by_sums
        needed, given = simplest_route(self._refit), self.irls_route
        # The row stays in the code, with a weight of 0, so its own formulas must not overflow.
        eta = self.design.X[self.position, list(self.fit.kept)] @ self._refit.beta
        is_tame = self.fit.link.has_units or abs(eta) < (30 if self.fit.link in ("logit", "log") else 3)
        return bool(is_tame) and not (needed.halves or needed.clips or given.halves)

    @cached_property
    def without(self) -> Array:
        """The estimates without the most influential."""
        if self.linear:
            return self.fit.beta + leave_one_out.without_row(self._linear_fit, self.position).beta
        assert self._refit
        return self._refit.beta

    @cached_property
    def _moves(self) -> Array:
        return np.abs(self.without - self.fit.beta) / self.fit.std_error_of(np.eye(self.fit.rank))

    @property
    def most_moved(self) -> int:
        """The slope, if there is one, that moves by the most standard errors."""
        among = self.slopes or [0]
        return among[int(self._moves[among].round(8).argmax())]

    @property
    def move(self) -> float:
        return float(self._moves[self.most_moved])

    @property
    def estimate_digits(self) -> int:
        """The digits that tell the estimate with the most influential observation from the one without it."""
        before, after = self.fit.beta[self.most_moved], self.without[self.most_moved]
        return min(max(4, 2 + self.precision.lost(abs(before) / (abs(before - after) or math.inf))), 15)

    @cached_property
    def outlier(self) -> leave_one_out.Outlier:
        return leave_one_out.worst_outlier(self._linear_fit)

    @property
    def outlier_name(self) -> str:
        return self.name_of(self.outlier.position)

    @property
    def outlier_p(self) -> float:
        return math.exp(self.outlier.log_p)

    @property
    def is_outlier(self) -> bool:
        return self.outlier_p < self.alpha

    @property
    def df_without(self) -> int:
        return self.fit.df_residual - 1

    @cached_property
    def _left_out(self) -> leave_one_out.Deletions:
        """The measures of the rows that the code lists, each from a fit that really leaves the row out."""
        top = np.atleast_1d(self.value("measures", "top")).astype(int) - (self.language == "r")
        return leave_one_out.deletions(self._linear_fit, top)

    def marked(self) -> list[int]:
        return largest_first(self.cook)[: min(self.count, MOST_MARKED)].tolist()

    def check_measures(self) -> Checks:
        lost, digits = self.lost, self.checked_digits
        yield from self.check_leverage()
        yield from self.check_plot()
        listed = self.cook[largest_first(self.cook)[: self.count]]
        yield Close("cook[top]", listed, self.distance, digits=4, lost=lost)
        if self.linear:
            left_out = self._left_out
            yield Close("studentized[top]", left_out.studentized, 1, lost=lost)
            yield Close("DFFITS[top]", left_out.dffits, np.abs(left_out.dffits).max(), lost=lost)
        else:
            yield Close("r_pearson", measures.standardized(self.fit, pearson=True), 1, digits, lost)

    def check_plot(self) -> Checks:
        yield Close("cook", self.cook, self.distance, self.checked_digits, self.lost)

    def check_dfbetas(self) -> Checks:
        scale = max(1, np.abs(self._left_out.dffits).max())
        yield Close("DFBETAS", self._left_out.dfbetas, scale, lost=self.lost)

    def check_refit(self) -> Checks:
        scale, digits, by_formula = self.precision.beta_scale, self.checked_digits, self.without
        if isinstance(self.fit, GeneralizedFit):
            by_formula = self.fit.beta - leave_one_out.one_step_change(self.fit, self.position)
        yield Close("beta_hat", self.fit.beta, scale, digits)
        yield Close("refitted", self.without, scale, digits, self.lost)
        yield Close("by_formula", by_formula, scale, digits, self.lost)

    def check_outlier_test(self) -> Checks:
        yield Close("largest", abs(self.outlier.studentized), lost=self.lost)
        yield PValue("p_value", self.outlier.log_p, lost=self.lost + 1)

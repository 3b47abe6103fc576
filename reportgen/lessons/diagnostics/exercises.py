"""The numbers that the exercises on checking a model give and ask for."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.diagnostics.added_variable import AddedVariable
from reportgen.lessons.diagnostics.box_cox import BoxCox
from reportgen.lessons.diagnostics.collinearity import Collinearity
from reportgen.lessons.diagnostics.diagnostics import Diagnostics
from reportgen.lessons.diagnostics.hat_matrix import HatMatrix
from reportgen.lessons.diagnostics.influence import Influence
from reportgen.lessons.writing.exercises import solved, solved_statistic, solved_within, upper_tail_test
from reportgen.stats import Fit
from reportgen.stats.diagnostics import measures
from reportgen.stats.diagnostics.inflation import Inflation

LARGEST_VIF = 1e10  # beyond it, too few digits tell the auxiliary R² from 1


def _scale(fit: Fit) -> float:
    """The residual standard error, or the square root of the dispersion."""
    return math.sqrt(fit.dispersion) if fit.family.estimates_dispersion else 1


class DiagnosticsExercises(Diagnostics):
    @cached_property
    def asked_standardized(self) -> SimpleNamespace:
        fit, i = self.fit, self.position
        given = {"e": measures.deviance_residuals(fit)[i], "s": _scale(fit), "h": fit.leverage[i]}
        return solved(self.r[i], lambda e, s, h: e / (s * math.sqrt(1 - h)), **given)

    @property
    def asked_is_large(self) -> bool:
        return bool(abs(self.r[self.position]) > 2)


class InfluenceExercises(Influence):
    @cached_property
    def asked_distance(self) -> SimpleNamespace:
        fit, i = self.fit, self.position
        given = {"e": measures.pearson_residuals(fit)[i], "s": _scale(fit), "h": fit.leverage[i]}
        return solved(self.distance, lambda e, s, h: (e / s) ** 2 * h / (fit.rank * (1 - h) ** 2), **given)

    @property
    def asked_miss(self) -> SimpleNamespace:
        """An exercise on how far the fit without the most influential observation misses that observation."""
        fit, i, given = self.fit, self.position, self.asked_distance
        shift = self.design.X[i, list(fit.kept)] @ (self.without - fit.beta)
        return solved(fit.residuals.iloc[i] - shift, lambda: given.e / (1 - given.h))


class HatMatrixExercises(HatMatrix):
    @cached_property
    def asked_multiple(self) -> SimpleNamespace:
        fit = self.fit
        return solved(self.highest / fit.leverage.mean(), lambda h: h / (fit.rank / fit.n), h=self.highest)

    @property
    def asked_pull(self) -> SimpleNamespace:
        """The rise in the fitted value when its own response rises by `rise`."""
        return solved(5 * self.highest, lambda rise: rise * self.asked_multiple.h, rise=5)


class AddedVariableExercises(AddedVariable):
    @cached_property
    def asked_share(self) -> SimpleNamespace:
        e_x, e_y = self.found.e_x, self.found.e_y
        sums = {
            "xx": float(e_x @ e_x),
            "yy": float(e_y @ e_y),
            "xy": 0.0 if self.is_flat else float(e_x @ e_y),
        }
        return solved_within(self.share_explained, 0.002, lambda xx, yy, xy: xy / xx * xy / yy, **sums)


class CollinearityExercises(Collinearity):
    @cached_property
    def asked_term(self) -> Inflation:
        """The term for the exercises: one with a single column if possible, and by preference the lesson's
        own.
        """
        terms = [self.own, *self.terms]
        return min(terms, key=lambda term: (term.vif > LARGEST_VIF, len(term.columns) > 1))

    @property
    def asks_for_vif(self) -> bool:
        return len(self.asked_term.columns) == 1 and self.asked_term.vif <= LARGEST_VIF

    @cached_property
    def asked_vif(self) -> SimpleNamespace:
        vif = self.asked_term.vif
        share = 1 - 1 / vif if vif > 1 + 1e-12 else 0.0
        return solved(vif, lambda share: 1 / (1 - share), share=share)

    @property
    def asked_root(self) -> SimpleNamespace:
        """The factor by which each standard error is inflated."""
        term = self.asked_term
        degree = 2 * len(term.columns)
        return solved(
            math.sqrt(term.per_column), lambda vif, degree: vif ** (1 / degree), vif=term.vif, degree=degree
        )


class BoxCoxExercises(BoxCox):
    @cached_property
    def asked_value(self) -> SimpleNamespace:
        """The largest response, transformed with the power one half."""
        y = self.design.y.max()
        expected = float(2 * np.expm1(np.log(y) / 2))
        return solved_statistic(expected, lambda y: (math.sqrt(y) - 1) / 0.5, y=y)

    @property
    def can_test_one(self) -> bool:
        """Whether the power 1 is in the range that was searched."""
        return self.power.covers_one is not None

    @cached_property
    def asked_ratio(self) -> SimpleNamespace:
        best, one = self.profile(self.power.estimate), self.profile(1)
        return solved_statistic(2 * (best - one), lambda best, one: 2 * (best - one), best=best, one=one)

    @property
    def asked_test(self) -> SimpleNamespace:
        return upper_tail_test(self.alpha, self.quantile, not self.power.covers_one)

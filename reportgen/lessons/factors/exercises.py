"""The numbers that the exercises on factors and the analysis of variance give and ask for."""

import math
from functools import cached_property
from types import SimpleNamespace

from reportgen.lessons.effects.moves import Move, first_move
from reportgen.lessons.factors.anova import AnalysisOfVariance
from reportgen.lessons.factors.dummy_coding import DummyCoding
from reportgen.lessons.factors.interaction import Interaction
from reportgen.lessons.factors.lack_of_fit import LackOfFit
from reportgen.lessons.factors.pairwise import Pairwise
from reportgen.lessons.inference.exercises import solved_f
from reportgen.lessons.writing.exercises import (
    solved,
    solved_ends,
    solved_statistic,
    solved_within,
    upper_tail_test,
)
from reportgen.stats.inference.distributions import f_quantile
from reportgen.stats.inference.term_sums import TermSum

MOST_ADDED = 8  # estimates that a student adds up


def _solved_drop(drop: float, before: float, after: float) -> SimpleNamespace:
    """The fall from one sum of squares to another."""
    tolerance = max(0.01 * drop, 1e-9 * before)
    return solved_within(drop, tolerance, lambda before, after: before - after, before=before, after=after)


class InteractionExercises(Interaction):
    @cached_property
    def move(self) -> Move | None:
        """The move for the exercises.

        It is at the last setting, since at the first the interaction's columns are often 0.
        """
        return first_move(self.compared, reversed(self.compared.settings))

    @cached_property
    def asked_f(self) -> SimpleNamespace:
        return solved_f(self.h)


class AnovaExercises(AnalysisOfVariance):
    @property
    def asked_line(self) -> TermSum:
        return self.lines[-1]

    @cached_property
    def asked_sum(self) -> SimpleNamespace:
        line = self.asked_line
        return _solved_drop(line.sum_sq, line.rss_before, line.rss_before - line.sum_sq)

    @cached_property
    def asked_f(self) -> SimpleNamespace:
        line, fit, drop = self.asked_line, self.fit, self.asked_sum.result
        if math.isclose(line.rss_before - line.sum_sq, fit.rss):  # then it is printed twice, and must match
            rss = self.asked_sum.after
            work = solved_statistic(line.statistic, lambda: drop / line.df / (rss / fit.df_residual))
            return SimpleNamespace(**vars(work), rss=rss)
        return solved_statistic(
            line.statistic, lambda rss: drop / line.df / (rss / fit.df_residual), rss=fit.rss
        )

    @property
    def asked_test(self) -> SimpleNamespace:
        critical = f_quantile(1 - self.alpha, self.asked_line.df, self.fit.df_residual)
        return upper_tail_test(self.alpha, critical, self.asked_line.label in self.clear)


class DummyCodingExercises(DummyCoding):
    @cached_property
    def asked_effect(self) -> SimpleNamespace | None:
        """An exercise on the last level's effect under sum coding, or else on the difference of the last two
        levels.
        """
        effects = self.found.effects
        if effects is None or self.scheme == "polynomial" or not self.can_be_read:
            return None
        if not self.fit_is_free_of_the_coding or (self.scheme == "sum" and len(effects) > MOST_ADDED + 1):
            return None
        last = len(effects) - 1
        if self.scheme == "sum":
            signs, expected = dict.fromkeys(range(last), -1), effects[last]
        else:
            signs, expected = {last - 1: 1, last: -1}, effects[last - 1] - effects[last]
        if self.scheme == "treatment":
            signs.pop(0, None)  # the reference level has no coefficient
        work = solved_within(
            expected,
            max(0.01 * abs(expected), 1e-9 * abs(effects).max()) or 0.01,
            lambda **b: sum(sign * b[f"b{j}"] for j, sign in signs.items()),
            **{f"b{j}": effects[j] for j in signs},
        )
        work.given = [SimpleNamespace(level=self.levels[j], b=getattr(work, f"b{j}")) for j in signs]
        return work


class PairwiseExercises(Pairwise):
    @property
    def asked_false_alarms(self) -> SimpleNamespace:
        g = len(self.levels)
        expected = len(self.found.pairs) * self.miss_rate
        return solved(expected, lambda rate: g * (g - 1) / 2 * rate, rate=self.miss_rate)

    @cached_property
    def asked_interval(self) -> SimpleNamespace:
        """An exercise on the interval for the first pair."""
        ci = self.ci
        given = {"centre": ci.estimate[0], "q": self.q_star, "se": ci.std_error[0]}
        return solved_ends(ci.lower[0], ci.upper[0], lambda q, se: q / math.sqrt(2) * se, **given)

    @property
    def first_pair_differs(self) -> bool:
        return 0 in self.ci.exclude_zero


class LackOfFitExercises(LackOfFit):
    @cached_property
    def asked_sum(self) -> SimpleNamespace:
        return _solved_drop(self.split.ss_lack, self.fit.rss, self.split.ss_pure)

    @cached_property
    def asked_f(self) -> SimpleNamespace:
        split, given = self.split, self.asked_sum
        return solved_statistic(
            split.statistic, lambda: given.result / split.df_lack / (given.after / split.df_pure)
        )

    @property
    def asked_test(self) -> SimpleNamespace:
        critical = f_quantile(1 - self.alpha, self.split.df_lack, self.split.df_pure)
        return upper_tail_test(self.alpha, critical, self.split.p_value < self.alpha)

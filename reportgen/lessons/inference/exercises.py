"""The numbers that the exercises on F-tests, intervals and prediction give and ask for."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.inference.confidence_intervals import ConfidenceIntervals
from reportgen.lessons.inference.f_test import FTest
from reportgen.lessons.inference.prediction import Prediction
from reportgen.lessons.writing.exercises import solved_ends, solved_statistic, solved_within
from reportgen.stats import Hypothesis


def solved_f(h: Hypothesis) -> SimpleNamespace:
    """The F statistic, from the residual sums of squares with and without the restrictions."""
    assert h.extra_ss is not None
    q, df, rss = h.df[0], h.fit.df_residual, h.fit.deviance
    return solved_statistic(
        h.statistic, lambda reduced, rss: (reduced - rss) / q / (rss / df), reduced=rss + h.extra_ss, rss=rss
    )


class FTestExercises(FTest):
    @cached_property
    def asked_f(self) -> SimpleNamespace:
        return solved_f(self.h)


class ConfidenceIntervalExercises(ConfidenceIntervals):
    @cached_property
    def asked_interval(self) -> SimpleNamespace:
        found, j = self.single, self.first
        given = {"centre": found.estimate[j], "star": found.critical, "se": found.std_error[j]}
        return solved_ends(found.lower[j], found.upper[j], lambda star, se: star * se, **given)

    @property
    def asked_level(self) -> SimpleNamespace:
        """An exercise on the level, in percent, of each of Bonferroni's intervals."""
        count, miss = len(self.family), 100 * self.miss_rate
        each = -self.together.critical
        expected = 100 * (1 - math.exp(self.fit.log_p(each)))
        return solved_within(expected, 0.05 * miss / count, lambda miss: 100 - miss / count, miss=miss)


class PredictionExercises(Prediction):
    @property
    def can_ask(self) -> bool:
        return not self.fit.perfect and bool(self.points.mean.std_error[0] > 0)

    @cached_property
    def asked_mean(self) -> SimpleNamespace:
        """The interval for the linear predictor at the first point."""
        found = self.points.mean
        given = {"centre": found.estimate[0], "star": found.critical, "se": found.std_error[0]}
        return solved_ends(found.lower[0], found.upper[0], lambda star, se: star * se, **given)

    @cached_property
    def asked_one(self) -> SimpleNamespace:
        found, mean = self.points.single, self.asked_mean
        assert found
        own_variance = found.std_error[0] ** 2 - self.points.mean.std_error[0] ** 2
        return solved_ends(
            found.lower[0],
            found.upper[0],
            lambda sigma, weight: mean.star * math.sqrt(mean.se**2 + sigma**2 / weight),
            centre=mean.centre,
            sigma=math.sqrt(self.fit.dispersion),
            weight=self.fit.dispersion / own_variance if self.weighted else 1,
        )

    @cached_property
    def asked_limits(self) -> list[SimpleNamespace]:
        """The fitted mean and the ends of its interval, through the inverse of the link."""
        found, link, first = self.points.mean, self.fit.link, self.first
        etas = [found.estimate[0], *(found.lower[0], found.upper[0])[:: 1 if link.increasing else -1]]
        tolerances = [0.01 * min(abs(x) or 1, 2 * (first.upper - first.lower) or 1) for x in first[:3]]
        return [
            solved_within(mean, tolerance, lambda eta: float(link.mean(np.array(eta))), eta=eta)
            for mean, tolerance, eta in zip(first[:3], tolerances, etas, strict=True)
        ]

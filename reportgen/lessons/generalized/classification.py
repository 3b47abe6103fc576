"""A binomial model as a classifier: its confusion table, its ROC curve and its calibration."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np
from scipy.special import betainc

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.facts import Option
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.distributions import chisq_quantile

# Probabilities that agree to so many decimals are equal; how the fit was found decides the rest.
DECIMALS = 7
TRIALS_IN_A_BIN = 25
MOST_LISTED = 2_000_000


def area_under_curve(scores: Array, successes: Array, failures: Array) -> float:
    """The share of the pairs of a success and a failure that `scores` orders rightly. A tie counts half."""
    _, group = np.unique(scores, return_inverse=True)
    good, bad = np.bincount(group, successes), np.bincount(group, failures)
    return float(good @ (np.cumsum(bad) - bad / 2) / (good.sum() * bad.sum()))


@dataclass(frozen=True)
class CalibrationBin:
    """Trials with similar fitted probabilities."""

    trials: float
    fitted: float
    observed: float

    @property
    def tail(self) -> float:
        """The binomial chance of a count at least this far out, on its own side."""
        count, p = self.trials * self.observed, self.fitted
        if self.observed < self.fitted:
            count, p = self.trials - count, 1 - p
        return float(betainc(count, self.trials - count + 1, p)) if count else 1.0


class Classification(GeneralizedFacts):
    threshold = Option[float]()
    bins = Option[int | None]()

    def require(self) -> None:
        if self.is_fraction:
            refuse(
                f"{self.response} is a share of no stated number of trials, so it counts no successes",
                "Give a response of 0 or 1, cbind(successes, failures), or the trials as weights.",
            )
        if not (self._successes.any() and self._failures.any()):
            refuse(f"{self.response} has only one outcome, so there is nothing to tell apart")
        if np.ptp(self._p) == 0:
            refuse(
                f"{self.design.formula} gives every row the same probability, so it cannot tell them apart",
                "Add a predictor.",
            )

    @property
    def _successes(self) -> Array:
        return self.fit.prior_weights * self.design.y

    @property
    def _failures(self) -> Array:
        return self.fit.prior_weights * (1 - self.design.y)

    @cached_property
    def _p(self) -> Array:
        return self.fit.fitted.to_numpy().round(DECIMALS)

    @cached_property
    def needs_rounding(self) -> bool:
        """Whether some probabilities are equal to each other or to a cut, which rounding error could undo."""
        values = np.sort([*self.fit.fitted, *{self.threshold, *self.edges}])
        return bool(np.diff(values).min() < 2 * 10.0**-DECIMALS)

    @property
    def _scores(self) -> Array:
        return self._p if self.needs_rounding else self.fit.fitted.to_numpy()

    @property
    def decimals(self) -> int:
        return DECIMALS

    @cached_property
    def _table(self) -> Array:
        """The confusion table.

        Its rows are the successes and the failures, and its columns are what they were called.
        """
        called = self._p >= self.threshold
        return np.array([self._successes, self._failures]) @ np.column_stack([called, ~called])

    def _share(self, part: float, whole: float) -> SimpleNamespace:
        counts = (round(x) if abs(x - round(x)) < 1e-6 else x for x in (part, whole))
        return worked(
            lambda part, whole: part / whole, 3, **dict(zip(("part", "whole"), counts, strict=True))
        )

    @property
    def sensitivity(self) -> SimpleNamespace:
        return self._share(self._table[0, 0], self._table[0].sum())

    @property
    def specificity(self) -> SimpleNamespace:
        return self._share(self._table[1, 1], self._table[1].sum())

    @property
    def accuracy(self) -> SimpleNamespace:
        return self._share(np.trace(self._table), self._table.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always calling the commoner outcome."""
        return float(self._table.sum(axis=1).max() / self._table.sum())

    @property
    def beats_baseline(self) -> bool:
        return bool(np.trace(self._table) / self._table.sum() > self.baseline + 1e-9)

    @property
    def calls_no_success(self) -> bool:
        return not self._table[:, 0].any()

    @property
    def calls_no_failure(self) -> bool:
        return not self._table[:, 1].any()

    @property
    def misses_most_successes(self) -> bool:
        return bool(self._table[0, 0] < self._table[0, 1])

    @cached_property
    def area(self) -> float:
        return area_under_curve(self._scores, self._successes, self._failures)

    @property
    def has_ties(self) -> bool:
        """Whether some success shares its probability with a failure."""
        return bool(np.intersect1d(self._p[self._successes > 0], self._p[self._failures > 0]).size)

    @property
    def area_digits(self) -> int:
        """The digits to print, which are enough not to round an imperfect area up to 1."""
        return next((d for d in range(3, 10) if round(self.area, d) < 1), 3)

    @cached_property
    def edges(self) -> list[float]:
        """Round cuts that give the bins about equal numbers of trials, and leave none empty."""
        weights, p = self.fit.prior_weights, self._p
        count = self.bins or int(np.clip(self.fit.trials.sum() // TRIALS_IN_A_BIN, 3, 10))
        values, group = np.unique(p, return_inverse=True)
        shares = np.cumsum(np.bincount(group, weights)) / weights.sum()
        wanted = np.arange(1, count) / count
        places = (
            np.arange(len(values) - 1) if len(values) <= count else np.searchsorted(shares, wanted - 1e-9)
        )
        edges = []
        for i in np.unique(np.minimum(places, len(values) - 2)):
            # Each cut may move a little, to a rounder number.
            slack = len(values) // (10 * count)
            low, high = values[max(i - slack, 0)], values[min(i + 1 + slack, len(values) - 1)]
            middle = float(values[i] + values[i + 1]) / 2
            edges.append(next(x for d in range(1, 10) if low < (x := round(middle, d)) < high))
        edges = sorted(set(edges))
        filled = np.bincount(np.searchsorted(edges, p, side="right"), minlength=len(edges) + 1) > 0
        return [edge for edge, below in zip(edges, filled, strict=False) if below]

    @cached_property
    def calibration(self) -> list[CalibrationBin]:
        place = np.searchsorted(self.edges, self._p, side="right")
        weights = self.fit.prior_weights
        trials, fitted, observed = (np.bincount(place, weights * x) for x in (1, self._scores, self.design.y))
        return [
            CalibrationBin(*each) for each in zip(trials, fitted / trials, observed / trials, strict=True)
        ]

    @property
    def worst_bin(self) -> CalibrationBin:
        return min(self.calibration, key=lambda each: each.tail)

    @property
    def is_calibrated_by_design(self) -> bool:
        """Whether the model reproduces the share in every bin, as one with a single factor must."""
        return all(abs(each.fitted - each.observed) < 1e-6 for each in self.calibration)

    @property
    def can_judge_calibration(self) -> bool:
        """Whether the counts in the bins are those of independent trials, as far as the model knows."""
        return not (self.has_other_weights or self.fit.vcov or self.fit.family.estimates_dispersion)

    @property
    def is_miscalibrated(self) -> bool:
        """Whether some bin is significantly far from its fitted probability, by Bonferroni's rule."""
        return 2 * self.worst_bin.tail * len(self.calibration) < self.alpha

    @property
    def misses_add_up(self) -> bool:
        """Whether Hosmer and Lemeshow's test rejects, over the bins that expect each outcome once."""
        bins = [each for each in self.calibration if each.trials * min(each.fitted, 1 - each.fitted) >= 1]
        statistic = sum(b.trials * (b.observed - b.fitted) ** 2 / (b.fitted * (1 - b.fitted)) for b in bins)
        return len(bins) > 2 and statistic > chisq_quantile(1 - self.alpha, len(self.calibration) - 2)

    @property
    def has_library(self) -> bool:
        """Whether the library can find the area.

        The usual calls take one outcome at a time, so the counts must be whole and not vast.
        """
        counts = np.array([self._successes, self._failures])
        return self.library_agrees and np.allclose(counts, counts.round()) and counts.sum() <= MOST_LISTED

    @property
    def uses_proc(self) -> bool:
        return self.r_has("pROC")

    @cached_property
    def asked_counts(self) -> list[list[float]]:
        """The confusion table, with whole counts as integers."""
        return [[round(x) if abs(x - round(x)) < 1e-6 else x for x in row] for row in self._table.tolist()]

    @cached_property
    def asked_shares(self) -> SimpleNamespace:
        (hits, misses), (alarms, passes) = self.asked_counts
        called = self._p >= self.threshold

        def share(right: float, wrong: float) -> float:
            return right / (right + wrong)

        is_right = np.where(called, self.design.y, 1 - self.design.y)
        accuracy = np.average(is_right, weights=self.fit.prior_weights)
        return SimpleNamespace(
            sensitivity=solved(np.average(called, weights=self._successes), share, right=hits, wrong=misses),
            specificity=solved(
                np.average(~called, weights=self._failures), share, right=passes, wrong=alarms
            ),
            accuracy=solved(accuracy, share, right=hits + passes, wrong=misses + alarms),
        )

    def check_confusion(self) -> Checks:
        table = self._table
        yield Close("confusion", table, 1)
        yield Close("sensitivity", table[0, 0] / table[0].sum(), 1)
        yield Close("specificity", table[1, 1] / table[1].sum(), 1)
        yield Close("accuracy", np.trace(table) / table.sum(), 1)

    def check_area(self) -> Checks:
        yield Close("area", self.area, 1, digits=6)

    def check_roc_plot(self) -> Checks:
        yield from self.check_area()

    def check_calibration(self) -> Checks:
        expected = [[each.trials, each.fitted, each.observed] for each in self.calibration]
        yield Close("calibration", expected, 1, digits=6)

    def check_calibration_plot(self) -> Checks:
        yield from self.check_calibration()

    def check_library(self) -> Checks:
        yield Prints("the library's area", [self.area])

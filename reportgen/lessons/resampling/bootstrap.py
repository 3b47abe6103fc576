"""The bootstrap of one coefficient, by resampling cases and by resampling residuals."""

import math
from functools import cached_property
from itertools import chain, islice
from statistics import fmean, stdev
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Holds, Prints
from reportgen.lessons.resampling import resamples
from reportgen.lessons.resampling.draws import RESAMPLE, drawn_by, seeded_r
from reportgen.lessons.resampling.replicates import ReplicateFacts
from reportgen.lessons.resampling.resamples import FarthestEstimates, Uncertainty
from reportgen.lessons.resampling.simulation import mean_and_sd
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.fitting.compensated import Array

ASKED_RESAMPLES = 5
_CLAIM = "{} are drawn evenly and with replacement, and each estimate has its own resample"


class Bootstrap(ReplicateFacts):
    usual_count = 2_000

    @property
    def refits_by_means(self) -> bool:
        """Whether each resample is refitted from its groups' means.

        The groups' means serve for one factor in any notation, and are far quicker with many levels.
        """
        plain = not (self.weighted or self.has_offset or self.precision.centred)
        return self.by_sums or (self.is_one_way and plain)

    @property
    def cost(self) -> float:
        """A refit takes time in proportion to the rows and to the square of the columns."""
        columns = self.fit.rank
        if self.refits_by_means:
            return 1.5 * self.fit.n + 25 * columns
        return self.fit.n * (4 + columns + columns**2 / 10) / 8.5

    @property
    def tails(self) -> list[float]:
        return [round((1 - self.level) / 2, 15), round((1 + self.level) / 2, 15)]

    @property
    def enlargement(self) -> float:
        return math.sqrt(self.fit.n / self.fit.df_residual)

    @property
    def residuals_sum_to_zero(self) -> bool:
        return bool(abs(self.fit.e.mean()) < 1e-9 * self.fit.sigma)

    @cached_property
    def groups_involved(self) -> list[int]:
        return np.flatnonzero(self.multipliers_of_means).tolist()

    @property
    def is_last_column(self) -> bool:
        return self.j == self.fit.rank - 1

    @property
    def library_order(self) -> str:
        """R's positions of the estimated columns with ours last, unless they stand so already."""
        kept = list(self.fit.kept)
        order = [*kept[: self.j], *kept[self.j + 1 :], kept[self.j]]
        if order == list(range(len(self.design.names))):
            return ""
        if self.fit.aliased or self.fit.rank < 8:
            return self.at(order)
        return f"c(seq_len({self.fit.rank})[-{self.j + 1}], {self.j + 1})"

    @cached_property
    def _scipy_draws(self) -> list[Array]:
        from scipy.stats import bootstrap  # slow to import, and R lessons do without

        rows, options = (np.arange(self.fit.n),), {"n_resamples": self.library_count, "rng": self.seed}
        return drawn_by(lambda f: bootstrap(rows, f, method="percentile", **options).bootstrap_distribution)

    @cached_property
    def loses_rank(self) -> bool:
        """Whether some resample of the Python code lacks a group or has dependent columns, so it needs a
        test.
        """
        draws = chain(RESAMPLE.in_python(self.seed, self.fit.n, self.count), self._scipy_draws)
        if self.refits_by_means and self.is_one_way:
            (factor,) = self.design.variables.values()
            sizes = (
                np.bincount(factor.values[drawn.astype(int)], minlength=self.fit.rank) for drawn in draws
            )
            return any(not each[self.groups_involved].all() for each in sizes)
        return resamples.any_loses_rank(self.fit, draws)

    @property
    def library_gives_interval(self) -> bool:
        """Whether the resamples differ, and are enough for one to lie beyond each end."""
        pulls = (self.fit.X @ self.fit.V[self.j]) * self.fit.e
        # R's boot.ci takes estimates for equal if they are this close.
        least = min(1e-8, self.estimate / 1e6) if self.language == "r" else 0
        vary = np.linalg.norm(pulls) > max(1e-6 * self.usual.std_error, 2 * least)
        return bool(vary and (self.library_count + 1) * self.tails[0] > 1)

    @cached_property
    def _by_cases(self) -> Array:
        return np.asarray(self.value("cases", "by_cases"))

    @cached_property
    def _by_residuals(self) -> Array:
        return np.asarray(self.value("by-residuals", "by_residuals"))

    @cached_property
    def usual(self) -> Uncertainty:
        return resamples.by_formula(self.fit, self.j, self.level)

    @cached_property
    def cases(self) -> Uncertainty:
        return resamples.percentile(self._by_cases, self.level)

    @cached_property
    def residuals(self) -> Uncertainty:
        return resamples.percentile(self._by_residuals, self.level)

    @property
    def end_digits(self) -> int:
        """The digits that tell the ends of an interval apart."""
        return min(15, 3 + self.precision.lost(abs(self.estimate) / self.usual.std_error / 10))

    @property
    def cases_ratio(self) -> float:
        return round(self.cases.std_error / self.usual.std_error, 2)

    @property
    def residuals_ratio(self) -> float:
        return self.residuals.std_error / self.usual.std_error

    @property
    def _usable(self) -> int:
        return self.count - self.cases.unusable

    @property
    def cases_agree_with_formula(self) -> bool:
        return 0.9 <= self.cases_ratio <= 1.1 and not self.often_loses_the_coefficient

    @property
    def cases_differ_from_formula(self) -> bool:
        """Whether the two standard errors differ by more than a tenth, and by more than the luck of the draws
        would explain.
        """
        is_wide = abs(self.cases_ratio - 1) > max(0.105, 3 / math.sqrt(2 * self._usable))
        return is_wide and not self.often_loses_the_coefficient

    @property
    def share_unusable(self) -> float:
        return self.cases.unusable / self.count

    @property
    def often_loses_the_coefficient(self) -> bool:
        return self.share_unusable > 0.01

    @cached_property
    def extremes(self) -> FarthestEstimates:
        return resamples.extremes(self._by_cases)

    @property
    def few_resamples_dominate(self) -> bool:
        """Whether a few resamples supply much of the variance, and lie well outside the interval."""
        lie_beyond = self.extremes.count < self._usable * self.tails[0]
        return self.cases_ratio > 0 and self.extremes.share > 0.2 and lie_beyond

    @property
    def ends_are_rough(self) -> bool:
        return self._usable * self.tails[0] < 20

    @property
    def sample_is_small(self) -> bool:
        return self.fit.n < 30 and self.cases.upper - self.cases.lower < self.usual.upper - self.usual.lower

    @property
    def _ends(self) -> Array:
        return np.array([self.cases.row[1:], self.residuals.row[1:]])

    @property
    def _range(self) -> Array:
        both = np.concatenate([self._by_cases, self._by_residuals])
        return np.array([np.nanmin(both), np.nanmax(both)])

    @property
    def plot_is_trimmed(self) -> bool:
        """Whether a few wild estimates would squeeze all the others into a few bars."""
        return bool(np.ptp(self._range) > 3 * np.ptp(self._ends) and self.level >= 0.9)

    @cached_property
    def asked_estimates(self) -> list[float]:
        """A few resamples of the engine's own, so that a homework runs no code. They may be too few."""
        draws = RESAMPLE.in_python(self.seed, self.fit.n, 20 * ASKED_RESAMPLES)
        found = (resamples.by_cases(self.fit, self.j, drawn) for drawn in draws)
        return list(islice(filter(math.isfinite, found), ASKED_RESAMPLES))

    @cached_property
    def asked_spread(self) -> SimpleNamespace | None:
        """An exercise on the spread of a few resamples, or None if they are too few or all alike."""
        found = self.asked_estimates
        if len(found) < ASKED_RESAMPLES or np.ptp(found) < 1e-6 * self.usual.std_error:
            return None
        given = {f"estimate_{k}": x for k, x in enumerate(found)}
        work = solved(mean_and_sd(np.array(found))[1], lambda **each: stdev(each.values()), **given)
        work.estimates = [getattr(work, name) for name in given]
        work.mean = fmean(work.estimates)
        return work

    @cached_property
    def asked_missed(self) -> SimpleNamespace:
        n = self.fit.n
        return solved(n * math.exp(n * math.log1p(-1 / n)), lambda n: n * (1 - 1 / n) ** n, n=n)

    def _from_cases(self, drawn: Array) -> float:
        if self.by_sums and self.is_line and not np.ptp(self.fit.X[drawn.astype(int), 1]):
            return math.nan
        return resamples.by_cases(self.fit, self.j, drawn)

    def _from_residuals(self, drawn: Array) -> float:
        return resamples.by_residuals(self.fit, self.j, drawn)

    def _check_loop(self, chunk: str, name: str, estimates: Array) -> Checks:
        refit = self._from_cases if name == "cases" else self._from_residuals
        draws, scale = self.first_draws(chunk, RESAMPLE), self.usual.std_error
        yield self.begin_as_drawn(_CLAIM.format(name), estimates, draws, refit, scale, self.kept_digits)
        yield Holds(f"the {name} are resampled {self.count:,} times", len(estimates) == self.count)
        last, digits = refit(self.positions(chunk, "drawn")), min(5, self.kept_digits)
        scale = self.precision.beta_scale[self.j]
        yield Close(f"by_{name}[{self.at(self.count - 1)}]", last, scale, digits, lost=3)
        spread = resamples.percentile(estimates, self.level)
        yield Prints(f"the standard error by {name}", [spread.std_error], scale=self.usual.std_error)

    def check_cases(self) -> Checks:
        yield from self._check_loop("cases", "cases", self._by_cases)

    def check_by_residuals(self) -> Checks:
        yield from self._check_loop("by-residuals", "residuals", self._by_residuals)

    def check_intervals(self) -> Checks:
        scale = self.precision.beta_scale[self.j] * np.array([1e-6, 1, 1])
        yield Close("spreads", [self.usual.row, self.cases.row, self.residuals.row], scale, self.kept_digits)

    def check_library(self) -> Checks:
        if self.language == "r":
            run = f"boot::boot(seq_len({self.fit.n}) - 1, function(rows, i) rows[i], {self.library_count})"
            draws = list(self.value("library", seeded_r(self.seed, f"{run}$t[1:{self.checked_count}, ]")))
            estimates = self.value("library", "resampled$t[, 1]")
        else:
            draws, estimates = self._scipy_draws, self.value("library", "resampled.bootstrap_distribution")
        claim, scale = _CLAIM.format("the library's cases"), self.usual.std_error
        digits = self.precision.uncentred_digits
        yield self.begin_as_drawn(claim, estimates, draws, self._from_cases, scale, digits)
        std_error, *ends = resamples.percentile(estimates, self.level, fewest=2).row
        if self.language == "r":
            ends = resamples.ends_as_in_boot(estimates, self.tails).tolist()
        yield Prints("the library's bootstrap", [std_error, *ends], scale=scale)

    def check_plot(self) -> Checks:
        ends, scale = self._ends, self.precision.beta_scale[self.j]
        trimmed = [ends.min() - np.ptp(ends) / 2, ends.max() + np.ptp(ends) / 2]
        yield Close("ends", ends, scale)
        yield Close("span", trimmed if self.plot_is_trimmed else self._range, scale)

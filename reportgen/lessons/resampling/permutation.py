"""The permutation test of any hypothesis about a linear model."""

import math
from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal
from reportgen.lessons.inference.hypothesis_facts import TestFacts
from reportgen.lessons.resampling import shuffles
from reportgen.lessons.resampling.draws import SHUFFLE, drawn_by
from reportgen.lessons.resampling.replicates import ReplicateFacts, affordable
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Hypothesis, LinearFit
from reportgen.stats.effects import TermMeaning
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.nesting import shared_columns
from reportgen.stats.inference.restrictions import Restrictions

ASKED_SHUFFLES = 199
_CLAIM = "each of {} is a random permutation, and each statistic has its own"


class Permutation(TestFacts[LinearFit], ReplicateFacts):
    usual_count = 9_999
    smallest_rss = shuffles.SMALLEST_RSS

    def default_test(self) -> Hypothesis:
        self._require_a_predictor()
        return shuffles.term_test(self.fit, self.term, self.alpha)

    def _require_a_predictor(self) -> None:
        if not self.fit.df_model or not np.ptp(self.fit.X, axis=0).any():
            reason = f"the model '{self.model}' has no predictor to shuffle the response against"
            refuse(reason, "Add a predictor.")

    def require(self) -> None:
        if self.term and self.options["hypothesis"]:
            refuse("'term' and 'hypothesis' both say what to test", "Leave out one of them.")
        self._require_a_predictor()
        super().require()

    @property
    def default_count(self) -> int:
        """The default number of shuffles. With the observed order it makes a round number."""
        return affordable(self.cost, self.usual_count + 1) - 1

    @property
    def is_t(self) -> bool:
        return self.h.kind == "t"

    @property
    def is_two_sided(self) -> bool:
        return self.is_t and self.h.alternative == "two-sided"

    @property
    def followed(self) -> Array:
        assert self.h.L is not None
        return self.h.L[0]

    @cached_property
    def j(self) -> int:
        return self.involved[0]

    @property
    def combination(self) -> str:
        return self.combination_tex(self.followed)

    @property
    def meaning(self) -> TermMeaning | None:
        """What the tested coefficients measure, if they all belong to one term."""
        return None if self.h.L is None else self.effects.of_restrictions(self.h.L)

    @cached_property
    def reduced(self) -> shuffles.ReducedLinearModel:
        return shuffles.reduced(self.fit, self.h)

    @property
    def h0(self) -> Restrictions | None:
        return self.reduced.restrictions

    @property
    def has_free_columns(self) -> bool:
        return self.reduced.X.shape[1] > 0

    @property
    def fixes_a_part(self) -> bool:
        """Whether H₀ gives some coefficient a value other than 0."""
        return self.h0 is not None and bool(self.h0.origin.any())

    @cached_property
    def kept_columns(self) -> list[int] | None:
        """The columns of X that make the reduced model's matrix, if some do."""
        if self.h0 is None:
            return shared_columns(cast(LinearFit, self.h.against), self.fit)
        return self.h0.free if np.count_nonzero(self.h0.directions) == len(self.h0.free) else None

    @property
    def needs_own_matrices(self) -> bool:
        return self.h0 is None and self.kept_columns is None

    @property
    def leaves_one_mean(self) -> bool:
        return self.intercept and self.kept_columns == [0] and not (self.weighted or self.fixes_a_part)

    @property
    def by_sums(self) -> bool:
        return super().by_sums and (self.is_t or self.leaves_one_mean)

    @property
    def centres(self) -> bool:
        return self.precision.centred and self.reduced.has_constant

    @property
    def y0(self) -> str:
        """The variable that the reduced model is fitted to."""
        return "y0" if self.fixes_a_part or self.needs_own_matrices else "y_c" if self.centres else "y"

    @property
    def may_fit_exactly(self) -> bool:
        """Whether a shuffle may leave nothing unexplained, as it may with few or much repeated residuals."""
        e = self.reduced.e
        return self.fit.df_residual < 15 or len(np.unique((e / np.abs(e).max()).round(6))) <= self.fit.n / 2

    @cached_property
    def _digits(self) -> int:
        """The digits that the statistic keeps."""
        lost = self.precision.lost(float(np.linalg.norm(self.reduced.e)) / math.sqrt(self.fit.rss))
        subtraction = 0 if self.is_t else self.precision.lost(self.fit.df_residual / self.h.df[0])
        return max(1, self.kept_digits - lost - subtraction - 1)

    @property
    def statistic_digits(self) -> int:
        return min(4, self._digits)

    @property
    def decimals(self) -> int:
        """The number of decimals to which two statistics must agree to count as a tie."""
        return min(9, self._digits) - self.precision.lost(abs(self.h.statistic))

    @property
    def tolerance(self) -> float:
        return float(f"1e{-self.decimals}")

    @cached_property
    def _observed(self) -> float:
        return float(self.value("statistic", "observed"))

    @cached_property
    def _shuffled(self) -> Array:
        return np.asarray(self.value("shuffles", "shuffled"))

    @cached_property
    def found(self) -> shuffles.PermutationResult:
        return shuffles.permutation_result(self.h, self._observed, self._shuffled, self.tolerance)

    @property
    def span(self) -> list[float]:
        return [float(f"{end:.3g}") for end in self.found.span]

    @property
    def is_off_the_scale(self) -> bool:
        return abs(self.h.statistic) > self.span[1]

    @property
    def is_on_the_left(self) -> bool:
        """Whether the observed statistic is in the plot's left half."""
        return self.h.statistic < sum(self.span) / 2

    @property
    def fewest_to_reject(self) -> int:
        return math.ceil(round(1 / self.h.alpha - 1, 6))

    @property
    def can_never_reject(self) -> bool:
        return self.count < self.fewest_to_reject

    @property
    def verdicts_agree(self) -> bool:
        return self.h.rejected == self.found.rejected

    @property
    def verdict_is_close(self) -> bool:
        near = abs(self.found.p_value - self.h.alpha) < 2 * self.found.std_error
        return near and not self.can_never_reject

    @property
    def library_tries_every_order(self) -> bool:
        return self.language == "python" and math.factorial(min(self.fit.n, 10)) <= self.library_count

    def _statistic(self, order: Array) -> float:
        return shuffles.statistic(self.fit, self.h, self.reduced, order)

    @cached_property
    def asked_p(self) -> SimpleNamespace:
        """An exercise on the p-value of a short run that the engine makes itself, so that a homework runs no
        code.
        """
        count = min(ASKED_SHUFFLES, self.default_count)
        shuffled = np.array([*map(self._statistic, SHUFFLE.in_python(self.seed, self.fit.n, count))])
        found = shuffles.permutation_result(self.h, self.h.statistic, shuffled, self.tolerance)
        work = solved(
            found.p_value, lambda extreme, B: (extreme + 1) / (B + 1), extreme=found.extreme, B=count
        )
        work.rejected = found.rejected
        return work

    def check_statistic(self) -> Checks:
        yield Close("observed", self.h.statistic, 1, self._digits)

    def check_shuffles(self) -> Checks:
        draws, claim = self.first_draws("shuffles", SHUFFLE), _CLAIM.format("the shuffles")
        yield self.begin_as_drawn(claim, self._shuffled, draws, self._statistic, 1, self._digits + 2)
        last = self._statistic(self.positions("shuffles", "shuffle"))
        yield Close(f"shuffled[{self.at(self.count - 1)}]", last, 1, self._digits)
        yield Equal("replicates", self.count)
        yield Equal("extreme", self.found.extreme)
        yield Close("p_value", self.found.p_value)

    def _scipy_draws(self) -> Sequence[Array]:
        from scipy.stats import permutation_test  # slow to import, and R lessons do without

        rows = (np.arange(self.fit.n),)
        options: dict[str, Any] = {"permutation_type": "pairings", "n_resamples": self.library_count}
        return drawn_by(lambda f: permutation_test(rows, f, rng=self.seed, **options).null_distribution)

    def _as_scipy_sees_it(self, order: Array) -> float:
        return abs(self._statistic(order)) if self.is_two_sided else self._statistic(order)

    def check_library(self) -> Checks:
        if self.language == "r":
            p_code, values = "mean(as_extreme)", self.value("library", "statistics[-1]")
            draws, statistic = self.first_draws("library", SHUFFLE), self._statistic
            found = shuffles.permutation_result(self.h, self._observed, values, self.tolerance)
        else:
            p_code, values = "test.pvalue", self.value("library", "test.null_distribution")
            draws, statistic = self._scipy_draws(), self._as_scipy_sees_it
            found = shuffles.permutation_result(
                self.h, round(self._observed, self.decimals), values, self.tolerance / 2
            )
        claim, scale = _CLAIM.format("the library's shuffles"), max(1, 1e5 * self.tolerance)
        yield self.begin_as_drawn(claim, values, draws, statistic, scale, self._digits + 2)
        yield Close(p_code, found.extreme / len(values) if self.library_tries_every_order else found.p_value)

    def check_plot(self) -> Checks:
        edges = self.value("plot", "edges")
        yield Close("heights", np.histogram(self._shuffled, edges)[0] / self.count / np.diff(edges))

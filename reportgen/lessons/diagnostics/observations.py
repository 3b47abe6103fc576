"""What the lessons on leverage, residuals and influence share."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse
from reportgen.stats import Fit
from reportgen.stats.diagnostics import measures
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.formula.variables import Positions

F = TypeVar("F", bound=Fit)

MOST_POINTS = 2000
LARGE_COOK = 0.5
MOST_MARKED = 3  # in a plot with a spike for each observation


def largest_first(values: Array) -> Positions:
    """The positions of the values, from the largest down.

    Rounding keeps ties in the order of the rows. NaN comes last.
    """
    return np.argsort(-values.round(10), kind="stable")


def library_agrees(facts: Facts[Any]) -> bool:
    """Whether the usual call finds this fit. statsmodels takes a pseudo-inverse of awkward columns."""
    if not facts.linear:
        return GeneralizedFacts(facts.situation).library_agrees
    return not (facts.statsmodels and facts.precision.qr)


class ObservationFacts(Facts[F]):
    rows = Option[int]()
    longest_label = 16  # the most characters of a name that the plot has room for

    def require_residuals(self) -> None:
        counts_match = not self.fit.family.estimates_dispersion and self.fit.deviance < 1e-10
        if self.fit.perfect or not self.fit.df_residual or counts_match:
            reason = f"the model '{self.model}' fits its data exactly, so it has no residuals to examine"
            refuse(reason, "Choose another with `model`.")

    def name_of(self, position: int) -> str:
        return str(self.design.labels[position])

    def marked(self) -> list[int]:
        """The positions of the observations that the lesson's plot labels."""
        raise NotImplementedError

    @cached_property
    def plot_key(self) -> dict[int, str]:
        """The name behind each number, if the plot labels them with numbers because names would overprint."""
        names = {i + 1: self.name_of(i) for i in sorted(set(self.marked()))}
        return names if max(map(len, names.values()), default=0) > self.longest_label else {}

    @cached_property
    def glm(self) -> GeneralizedFacts:
        return GeneralizedFacts(self.situation)

    @property
    def is_overdispersed(self) -> bool:
        """Whether the counts vary more than the family allows, which inflates every measure."""
        return not self.fit.family.estimates_dispersion and self.glm.is_overdispersed

    @property
    def library_agrees(self) -> bool:
        return library_agrees(self)

    @cached_property
    def leverage_one(self) -> list[str]:
        """The names of the observations that the fit passes through whatever their response."""
        return [self.name_of(int(i)) for i in np.flatnonzero(self.fit.leverage == 1)]

    @property
    def free(self) -> int:
        """How many have a leverage below 1."""
        return self.fit.n - len(self.leverage_one)

    @property
    def count(self) -> int:
        """How many observations a table lists."""
        return min(self.rows, self.free)

    @cached_property
    def _least_room(self) -> float:
        return float(np.nanmin(1 - measures.free_leverage(self.fit)))

    @property
    def gap(self) -> float:
        """How near to 1 a leverage must be for the page's code to count it as 1."""
        return min(1e-6, self._least_room / 2)

    @property
    def lost(self) -> int:
        """The digits that 1 − h loses."""
        return self.precision.lost(1 / self._least_room)

    @property
    def decimals(self) -> int:
        return max(1, min(self.digits, self.precision.digits - self.lost, 4))

    @property
    def checked_digits(self) -> int | None:
        """An iteration stops short of the last digits, and a deviance residual near 0 keeps only half."""
        return None if self.linear else 4

    @property
    def leverages_are_equal(self) -> bool:
        return bool(np.ptp(self.fit.leverage) < 1e-9 * self.fit.leverage.max())

    @property
    def is_dense(self) -> bool:
        return self.fit.n > MOST_POINTS

    @property
    def residual_stage(self) -> str:
        return self.route("variance") if self.linear else "irls"

    @property
    def coefficients(self) -> str:
        """Code for the number of coefficients."""
        if not self.by_sums:
            return self.k
        return "2" if self.is_line else "length(means)" if self.language == "r" else "len(means)"

    @cached_property
    def r(self) -> Array:
        return measures.standardized(self.fit)

    @cached_property
    def cook(self) -> Array:
        return measures.cooks_distance(self.fit)

    @property
    def influential(self) -> list[str]:
        return [self.name_of(i) for i in self.positions_of_influential]

    @property
    def positions_of_influential(self) -> list[int]:
        """The positions of the observations with a large Cook's distance, the largest first."""
        return [int(i) for i in largest_first(self.cook)[: np.sum(self.cook > LARGE_COOK)]]

    def check_leverage(self) -> Checks:
        yield Close("h", measures.free_leverage(self.fit), self.fit.rank / self.fit.n, self.checked_digits)

    def check_library(self) -> Checks:
        table = measures.influence(self.fit)
        yield Prints("the library's measures", [table.to_numpy()], scale=1, lost=self.lost + 1)

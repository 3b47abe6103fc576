"""What the lessons that simulate, resample or shuffle share."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.errors import ReportError
from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Holds
from reportgen.lessons.facts import Option
from reportgen.lessons.resampling import simulation
from reportgen.lessons.resampling.draws import Draw
from reportgen.lessons.subject import refuse
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.intervals import confidence_level

ROUND_COUNTS = (10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50)
# In rows drawn over all replicates: what a default may cost, and what a user may ask for.
USUAL_DRAWS, MOST_DRAWS = 20_000_000, 1_000_000_000


def affordable(cost: float, usual: int) -> int:
    """The usual number of replicates, or a smaller round one. Each costs as much as drawing `cost` rows."""
    most = min(usual, USUAL_DRAWS / cost)
    return next((count for count in ROUND_COUNTS if count <= most), ROUND_COUNTS[-1])


class ReplicateFacts(LinearFacts):
    term = Option[str | None]()
    replicates = Option[int | None]()
    usual_count: ClassVar[int]

    def require(self) -> None:
        if self.fit.perfect:
            reason = (
                f"the model '{self.model}' fits its data exactly, so there is no random variation to show"
            )
            refuse(reason, "Choose a model that leaves residuals.")
        most = max(MOST_DRAWS // self.fit.n, 200)
        if self.count > most:
            raise ReportError(
                f"{self.count:,} replicates of {self.fit.n:,} rows would take too long",
                f"Ask for at most {most:,}.",
            )

    @property
    def cost(self) -> float:
        """The cost, in rows drawn, of one replicate that keeps the predictors as they are."""
        return self.fit.n * max(1, self.fit.rank / 8)

    @property
    def default_count(self) -> int:
        return affordable(self.cost, self.usual_count)

    @property
    def count(self) -> int:
        return self.replicates or self.default_count

    @property
    def count_was_lowered(self) -> bool:
        return self.replicates is None and self.count < self.usual_count

    @property
    def library_count(self) -> int:
        """The replicates of the library part: at most a quarter of ours, so that it adds little time."""
        return min(999, max(19, (min(self.count, self.default_count) + 1) // 4 - 1))

    @property
    def bins(self) -> int:
        return 40 if self.count >= 999 else 15

    @property
    def level(self) -> float:
        return confidence_level(self.options["level"], self.alpha)

    @cached_property
    def j(self) -> int:
        """The position in `fit.names` of the coefficient that is followed."""
        return simulation.coefficient(self.fit, self.term)

    @property
    def followed(self) -> Array:
        """The coefficient that is followed, as a combination of all the coefficients."""
        return np.eye(1, self.fit.rank, self.j)[0]

    @property
    def follows_one_coefficient(self) -> bool:
        return np.count_nonzero(self.followed) == 1 and self.followed[self.j] == 1

    @property
    def is_the_intercept(self) -> bool:
        return self.j not in self.slopes

    @property
    def estimate(self) -> float:
        return float(self.fit.beta[self.j])

    @property
    def plain_name(self) -> str:
        """The coefficient's label for an axis.

        It has no unit, since a coefficient is not in its variable's unit.
        """
        return self.naming.without_unit(self.fit.names[self.j])

    @property
    def library_column(self) -> int:
        """Where the library's fit has the coefficient, as the language counts."""
        if self.language == "r":
            return self.fit.kept[self.j] + 1
        return self.model_code.statsmodels.order.index(self.j) if self.statsmodels else self.j

    @cached_property
    def multipliers_of_means(self) -> Array:
        """With one factor, what is followed in terms of the groups' means."""
        return self.in_group_means(self.followed)

    @property
    def estimate_code(self) -> str:
        if not self.by_sums:
            return f"beta_hat[[{self.j + 1}]]" if self.language == "r" else f"beta_hat[{self.j}]"
        if self.is_line:
            return self.b1 if self.j else self.b0
        return "sum(k * y)" if self.language == "r" else "np.sum(k * y)"

    @property
    def line_multipliers(self) -> str:
        """Code for the multipliers of the responses in what is followed."""
        if self.follows_one_coefficient:
            return "(x - x_bar) / S_xx" if self.j else "1 / n - x_bar * (x - x_bar) / S_xx"
        first, second = (literal(x, self.language) for x in self.followed)
        return f"{first} / n + ({second} - {first} * x_bar) * (x - x_bar) / S_xx"

    @property
    def kept_digits(self) -> int:
        """The digits that a replicate keeps. Sums and means do not take out a large mean first."""
        return min(self.precision.digits, self.precision.uncentred_digits if self.by_sums else 15)

    @property
    def checked_count(self) -> int:
        """How many replicates the engine computes again."""
        return min(self.library_count, max(3, self.default_count // 100), 20)

    def first_draws(self, chunk: str, kind: Draw) -> Sequence[Array]:
        """What the chunk should have drawn for its first replicates."""
        sizes = self.seed, self.fit.n, self.checked_count
        if self.language == "r":
            return list(self.value(chunk, kind.r_code(*sizes)))
        return list(kind.in_python(*sizes))

    def positions(self, chunk: str, variable: str) -> Array:
        """A variable of the code that holds positions of rows, counted from 0."""
        return np.asarray(self.value(chunk, variable) - (self.language == "r"))

    def begin_as_drawn(
        self,
        claim: str,
        replicates: Array,
        draws: Sequence[Array],
        replicate: Callable[[Array], float],
        scale: float,
        digits: int,
    ) -> Holds:
        """The first `replicates` are those that the engine computes from the right draws."""
        expected = np.array([replicate(drawn) for drawn in draws[: self.checked_count]])
        # A resample can be far worse conditioned than the data.
        tolerance = 10.0 ** -min(5, max(1, digits - 3))
        got = replicates[: len(expected)]
        return Holds(claim, np.allclose(got, expected, tolerance, tolerance * scale, equal_nan=True))

"""The hat matrix and the leverages on its diagonal."""

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.diagnostics.observations import MOST_MARKED, ObservationFacts, largest_first
from reportgen.lessons.subject import refuse
from reportgen.stats import LinearFit
from reportgen.stats.diagnostics.measures import hat_corner

LARGEST_MATRIX = 1000


class HatMatrix(ObservationFacts[LinearFit]):
    def require(self) -> None:
        if not self.fit.df_residual:
            reason = f"the model '{self.model}' has a coefficient for every row"
            refuse(f"{reason}, so its hat matrix is the identity", "Use fewer terms.")

    @property
    def is_too_large_to_form(self) -> bool:
        return self.fit.n > LARGEST_MATRIX

    @property
    def entries(self) -> int:
        return self.fit.n**2

    @property
    def corner(self) -> int:
        return min(self.fit.n, 4)

    @property
    def count(self) -> int:
        return min(self.rows, self.fit.n)

    @property
    def decimals(self) -> int:
        return min(self.digits, 4) + self.precision.lost(0.1 / self.highest)

    @property
    def average(self) -> float:
        return self.fit.rank / self.fit.n

    @property
    def highest(self) -> float:
        return float(self.fit.leverage.max())

    @property
    def times_the_average(self) -> float:
        return self.highest / self.average

    @property
    def first(self) -> str:
        return self.name_of(largest_first(self.fit.leverage)[0])

    @property
    def tied(self) -> int:
        """How many others share the largest leverage."""
        return int(np.sum(self.fit.leverage > self.highest - 1e-10)) - 1

    @property
    def high(self) -> int:
        """How many are above twice the average."""
        return int(np.sum(self.fit.leverage > 2 * self.average + 1e-10))

    @property
    def can_be_high(self) -> bool:
        """Whether twice the average is a possible leverage."""
        return self.average < 0.5

    def marked(self) -> list[int]:
        return largest_first(self.fit.leverage)[: min(self.count, MOST_MARKED)].tolist()

    def check_matrix(self) -> Checks:
        yield Equal("symmetric", True)
        yield Equal("idempotent", True)
        yield Close("corner", hat_corner(self.fit, self.corner), self.highest)

    def check_leverages(self) -> Checks:
        h = self.fit.leverage
        yield Close("trace", self.fit.rank)
        yield Close("h", h, self.average)
        yield Close("relative", h / self.average, 1)
        yield Close("h[top]", np.sort(h)[::-1][: self.count], self.average, digits=4)

    def check_plot(self) -> Checks:
        yield Close("h", self.fit.leverage, self.average)

    def check_library(self) -> Checks:
        yield Prints("the library's leverages", [self.fit.leverage], scale=self.average)

"""One coefficient as the slope of residuals on residuals."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.diagnostics.observations import MOST_POINTS, library_agrees
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import LinearFit
from reportgen.stats.diagnostics import partial_regression
from reportgen.stats.effects import TermMeaning


class AddedVariable(Facts[LinearFit]):
    term = Option[str | None]()

    def require(self) -> None:
        if self.fit.rank < 2:
            reason = f"the model '{self.model}' has a single column, so there is nothing to adjust for"
            refuse(reason, "Add a predictor.")

    @cached_property
    def found(self) -> partial_regression.PartialRegression:
        return partial_regression.added_variable(self.fit, self.term)

    @property
    def j(self) -> int:
        return self.found.column

    @property
    def column(self) -> str:
        return self.fit.names[self.j]

    @property
    def beta_j(self) -> str:
        return self.beta(self.j, hat=True)

    @cached_property
    def meaning(self) -> TermMeaning | None:
        return self.effects.of_coefficient(self.column)

    @property
    def is_a_whole_variable(self) -> bool:
        """Whether the column can move while the others stay fixed, and is the only one for its variable."""
        meaning = self.meaning
        return bool(
            meaning and meaning.stands_alone and len(meaning.term.columns) == len(meaning.variables) == 1
        )

    @property
    def moves_with_others(self) -> bool:
        """Whether the column's variable is in other columns too, besides a factor's other levels."""
        assert self.meaning
        variables = [self.design.variables[label] for label in self.meaning.term.variables]
        is_basis = len(self.meaning.term.columns) > 1 and any(each.kind == "basis" for each in variables)
        return is_basis or not self.meaning.stands_alone

    @property
    def only_other_is_the_intercept(self) -> bool:
        return self.intercept and self.fit.rank == 2

    @property
    def nothing_is_left(self) -> bool:
        """Whether the other columns fit the response exactly."""
        return math.isnan(self.found.correlation)

    @property
    def is_flat(self) -> bool:
        return abs(self.found.correlation) < 1e-9

    @property
    def share_explained(self) -> float:
        return self.found.correlation**2

    @property
    def sign_is_reversed(self) -> bool:
        return self.found.slope_alone * self.found.slope < 0

    @property
    def one_point_dominates(self) -> bool:
        return self.found.share > max(0.25, 8 / self.fit.n)

    @property
    def heaviest(self) -> str:
        return str(self.design.labels[self.found.heaviest])

    @property
    def heaviest_is_on_the_left(self) -> bool:
        return bool(self.found.e_x[self.found.heaviest] < 0)

    @property
    def ratio(self) -> SimpleNamespace:
        bottom = float(self.found.e_x @ self.found.e_x)
        top = 0.0 if self.is_flat or self.nothing_is_left else self.found.slope * bottom
        return worked(lambda top, bottom: top / bottom, top=top, bottom=bottom)

    @property
    def is_dense(self) -> bool:
        return self.fit.n > MOST_POINTS

    @property
    def library_agrees(self) -> bool:
        return library_agrees(self)

    @cached_property
    def library_draws_the_plot(self) -> bool:
        """Whether car or statsmodels can draw the plot, as they can for an ordinary model."""
        fit, precision = self.fit, self.precision
        is_awkward = self.weighted or self.has_offset or fit.aliased or precision.qr or precision.centred
        is_ordinary = self.intercept and fit.rank > 2 and not (is_awkward or fit.perfect or self.is_dense)
        return is_ordinary and (self.statsmodels or self.r_has("car"))

    def _check_residuals(self, e_x: str, e_y: str) -> Checks:
        found, fit = self.found, self.fit
        noise = math.sqrt(fit.tss or fit.y @ fit.y) * fit.perfect
        yield Close(e_x, found.e_x, np.linalg.norm(found.e_x))
        yield Close(e_y, found.e_y, np.linalg.norm(found.e_y) + noise)

    def check_slope(self) -> Checks:
        yield from self.check_plot()
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale)

    def check_plot(self) -> Checks:
        yield from self._check_residuals("e_x", "e_y")
        yield Close("partial_slope", self.found.slope, self.precision.beta_scale[self.j])

    def check_library_plot(self) -> Checks:
        names = ("drawn[, 1]", "drawn[, 2]") if self.language == "r" else ("drawn[0]", "drawn[1]")
        yield from self._check_residuals(*names)

    def check_library(self) -> Checks:
        yield Prints("the library's slope", [self.found.slope], scale=self.precision.beta_scale[self.j])
        if self.uses_our_library:
            yield Prints("the partial correlation", [self.found.correlation], scale=1e-3)

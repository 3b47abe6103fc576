"""What the lessons on factors share: the table of group means and the plot of the groups."""

import numpy as np
import pandas as pd

from reportgen.codegen.variables import group_code
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.facts import Facts
from reportgen.stats import LinearFit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.formula.design import Variable

MOST_DOTS = 1000
# The usual rule of thumb for the largest standard deviation of a group over the smallest.
UNEQUAL_SPREADS = 2
FEWEST_FOR_A_SPREAD = 5


class GroupFacts(Facts[LinearFit]):
    @property
    def grouped(self) -> list[Variable]:
        """The factors whose groups are listed. The first is the one that is plotted."""
        raise NotImplementedError

    @property
    def uses_means(self) -> bool:
        """Whether this is a plain one-way model, which is taught with its groups' means whatever the
        notation.
        """
        is_plain = self.is_one_way and not (self.weighted or self.has_offset)
        return is_plain and (self.by_sums or not self.precision.centred)

    @property
    def group_stage(self) -> str:
        return "matrices" if self.notation.matrices and not self.uses_means else "variables"

    @property
    def given(self) -> str:
        """The variable that holds the responses, before any weighting."""
        return "y_given" if self.weighted and self.group_stage == "matrices" else "y"

    def group_code(self, factor: Variable) -> str:
        if self.group_stage == "variables" and len(self.design.variables) == 1:
            return "group"
        return group_code(self.design, factor, self.language, self.source)

    @property
    def mean_word(self) -> str:
        return "weighted mean" if self.weighted else "mean"

    @property
    def less_the_offset(self) -> str:
        return " less the offset" * self.has_offset

    @property
    def response_axis(self) -> str:
        return self.naming.axis(self.response) + self.less_the_offset

    @property
    def is_dense(self) -> bool:
        return self.fit.n > MOST_DOTS

    def summary_of(self, factor: Variable) -> Array:
        """A row for each level: its size, its mean and, without weights, its standard deviation."""
        design, count = self.design, len(factor.levels)
        y = design.y if design.offset is None else design.y - design.offset
        w = np.ones(len(y)) if design.weights is None else design.weights
        totals = np.bincount(factor.values, w, count)
        means = (
            np.bincount(factor.values, w * (y - y[0]), count) / np.where(totals > 0, totals, np.nan) + y[0]
        )
        spreads = pd.Series(y - y[0]).groupby(factor.values).std().reindex(range(count))
        columns = [np.bincount(factor.values, minlength=count), means, spreads]
        return np.column_stack(columns[:2] if self.weighted else columns)

    @property
    def spreads_differ(self) -> bool:
        """Whether the spreads differ in a one-way model, among the groups large enough to judge by."""
        if not self.uses_means or not self.grouped:
            return False
        sizes, _, spreads = self.summary_of(self.grouped[0]).T
        spreads = spreads[sizes >= FEWEST_FOR_A_SPREAD]
        return bool(spreads.size and spreads.max() > UNEQUAL_SPREADS * spreads.min())

    @property
    def highest_level(self) -> str:
        return self.grouped[0].levels[int(np.nanargmax(self.summary_of(self.grouped[0])[:, 1]))]

    def check_group_table(self) -> Checks:
        expected = np.vstack([self.summary_of(factor) for factor in self.grouped])
        size = np.abs(self.design.y).max()
        yield Close("group_table", expected, np.array([0, size, size])[: expected.shape[1]])

    def check_group_plot(self) -> Checks:
        yield Close("centres", self.summary_of(self.grouped[0])[:, 1], np.abs(self.design.y).max())

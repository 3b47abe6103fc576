"""The fitted model as a function of the data's variables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.errors import ReportError
from reportgen.expressions import Node
from reportgen.stats.effects.estimates import Combination, Estimate, combination
from reportgen.stats.effects.response import response_scale
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.definitions import expanded
from reportgen.stats.formula.new_rows import Inputs

Setting = Mapping[str, Any]


class Surface:
    """A *setting* maps variables to values. Those that it leaves out take their `usual` ones."""

    def __init__(self, fit: Fit, level: float) -> None:
        self.fit, self.level = fit, level
        self.inputs = Inputs(fit.design)
        self.response = response_scale(fit)

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """Each predictor and offset of the formula, by its label, written in the data's variables."""
        design = self.fit.design
        labels = [*design.variables, *design.offset_labels]
        return {label: expanded(design.parsed.variables[label], self.inputs.computed) for label in labels}

    @cached_property
    def reads(self) -> dict[str, tuple[str, ...]]:
        """The variables that each predictor and offset depends on, by its label."""
        return {label: self.inputs.variables_in(node) for label, node in self.nodes.items()}

    @cached_property
    def usual(self) -> dict[str, Any]:
        """Medians and commonest levels or, if the model has no value there, the most central row's values."""
        typical = self.inputs.typical
        if np.isfinite(self._rows(typical)).all():
            return typical
        complete = self.inputs.table.notna().all(axis=1)
        return self.inputs.row(int(np.argmin(np.where(complete, self.fit.leverage, np.inf))))

    def _rows(self, values: Setting) -> Array:
        count = max((len(each) for each in values.values() if isinstance(each, list)), default=1)
        try:
            X, offset = self.fit.design.matrix(self.inputs.rows(values))
        except ReportError:
            return np.full((count, len(self.fit.design.names) + 1), np.nan)
        return np.column_stack([X, np.zeros(len(X)) if offset is None else offset])

    def rows(self, setting: Setting) -> Array:
        """Rows of the design, with the offset as a last column; all NaN if a term has no value.

        A setting may hold lists of one length, for several rows.
        """
        return self._rows(self.usual | dict(setting))

    def combine(self, row: Array) -> Combination:
        """The estimate for a weighted sum of such rows."""
        return combination(self.fit, row[:-1], float(row[-1]), self.level)

    def linear_predictor(self, setting: Setting) -> Combination:
        return self.combine(self.rows(setting)[0])

    def mean(self, setting: Setting) -> Estimate:
        """The fitted value of `response.name`, with an interval made on the scale of the linear predictor."""
        return self.linear_predictor(setting).through(self.response.mean)

    def mean_change(self, start: Setting, end: Setting) -> Estimate:
        """The fitted value at `end` less that at `start`, with an interval by the delta method."""
        rows = np.vstack([self.rows(start), self.rows(end)])
        eta = np.array([self.combine(row).value for row in rows])
        change = float(np.diff(self.response.mean(eta))[0])
        gradient = self.combine(self.response.mean_slope(eta) * [-1, 1] @ rows)
        margin = gradient.upper - gradient.value
        return Estimate(change, change - margin, change + margin)

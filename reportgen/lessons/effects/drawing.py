"""What a plot of the data or of fitted curves shows: its scales, its points and its panels."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.lessons.effects.curves import (
    WIDE_RATIO,
    Curve,
    LinesFigure,
    VariableAxis,
    curve,
    log_ticks,
    panel_grid,
)
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.facts import F, Facts
from reportgen.stats.fitting.compensated import Array

MOST_POINTS_DRAWN = 4000
# Beyond this many values of a variable, observed proportions are pooled; likewise for grouped data.
MOST_VALUES, MOST_GROUPED_VALUES = 12, 40
# The characters of a tick label that fit across a figure.
FIGURE_CHARACTERS = 72


class DrawingFacts(Facts[F]):
    """A plot is on the data's own scale: a logged response is drawn as itself, on a logarithmic axis."""

    @property
    def chosen(self) -> Mapping[str, Sequence[Any]]:
        """The values that the author gave for some variables."""
        return {}

    def reading(self, variable: str) -> Reading:
        return Reading(self.effects, variable, self.chosen)

    @cached_property
    def any_reading(self) -> Reading:
        """The reading of any one variable, from which the words for the response can be taken."""
        readings = [self.reading(name) for name in self.effects.variables]
        return next((each for each in readings if not each.is_a_rate), readings[0])

    @property
    def draws_rates(self) -> bool:
        return self.any_reading.is_a_rate

    @property
    def draws_proportions(self) -> bool:
        return self.effects.response.is_probability

    @property
    def is_grouped(self) -> bool:
        return self.draws_proportions and self.weighted

    @cached_property
    def held_at(self) -> dict[str, Any]:
        return self.effects.usual | {name: values[0] for name, values in self.chosen.items()}

    def axis_of(self, name: str) -> VariableAxis:
        return VariableAxis(self.effects[name])

    def curves_of(self, name: str, settings: Sequence[Mapping[str, Any]]) -> list[Curve]:
        made = (
            curve(self.effects, self.axis_of(name), each, self.held_at, self.draws_rates) for each in settings
        )
        return [each for each in made if each]

    def lines_figure(self, name: str, settings: Sequence[Mapping[str, Any]]) -> LinesFigure | None:
        curves = self.curves_of(name, settings)
        if not curves:
            return None
        data = [] if curves[0].axis.is_levels else [self.heights]
        return LinesFigure(curves, self.ticks_for(*data, *(each.fitted for each in curves)))

    def places(self, axis: VariableAxis) -> Array:
        """Where each observation stands along an axis."""
        column = self.effects.inputs.table[axis.name]
        if axis.is_levels:
            return pd.Index(axis.effect.levels).get_indexer(pd.Index(column.tolist())).astype(float)
        return column.to_numpy(float, na_value=np.nan)

    def pools(self, axis: VariableAxis) -> bool:
        """Whether its observed proportions are taken over groups of neighbouring values."""
        most = MOST_GROUPED_VALUES if self.is_grouped else MOST_VALUES
        return self.draws_proportions and not axis.is_levels and len(np.unique(self.places(axis))) > most

    @cached_property
    def observed(self) -> Array:
        design, base = self.design, self.effects.response.log_base
        if design.offset is not None and self.draws_rates:
            return design.y / np.exp(design.offset)
        return base**design.y if base else design.y

    @cached_property
    def is_crushed(self) -> bool:
        """Whether, under a log link, a plain axis would leave most of the data in its lowest tenth."""
        y = self.observed
        if self.fit.link != "log" or self.draws_proportions or y.min() < 0 or not y.any():
            return False
        return bool(np.percentile(y, 70) < y.max() / 10 and y.max() > WIDE_RATIO * y[y > 0].min())

    @property
    def lifts_zeros(self) -> bool:
        return self.is_crushed and not self.observed.all()

    @property
    def height_of_zeros(self) -> float:
        """Where a 0 is drawn on a logarithmic axis: at about half of the least other value."""
        return float(f"{self.observed[self.observed > 0].min() / 2:.1g}")

    @property
    def heights(self) -> Array:
        """Where the observations are drawn."""
        return np.maximum(self.observed, self.height_of_zeros) if self.lifts_zeros else self.observed

    def ticks_for(self, *values: Array) -> list[float]:
        """The ticks of the response's axis, if it is logarithmic."""
        low, high = min(each.min() for each in values), max(each.max() for each in values)
        is_logarithmic = self.effects.response.is_logged or (self.is_crushed and low > 0)
        return log_ticks(low, high) if is_logarithmic else []

    @property
    def thinning(self) -> int:
        """The step between the observations that the plot draws: 1 if it draws them all."""
        return math.ceil(self.fit.n / MOST_POINTS_DRAWN)

    @property
    def is_thinned(self) -> bool:
        return self.thinning > 1 and not self.draws_proportions

    def layout(self, panels: int) -> tuple[int, int]:
        """The rows and columns of a figure."""
        return panel_grid(panels)

    def fitted_title(self, title: str, inches: float) -> str:
        """An axis's title, on two lines if it is too long for a side of this length."""
        width = max(int(11 * inches), math.ceil(len(title) / 2) + 4)
        return "\n".join(textwrap.wrap(title, width, break_long_words=False))

    def room_for(self, axes: Sequence[VariableAxis], across: int = 1) -> float:
        """The inches that turned labels need below a panel."""
        crowded = [axis for axis in axes if axis.is_crowded(FIGURE_CHARACTERS // across - 4)]
        return min(0.07 * max((len(label) for axis in crowded for label in axis.labels), default=0), 1.0)

"""Axes and fitted curves, as `_shared/curves.py.jinja` and its R twin draw them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.expressions import level_text
from reportgen.lessons.effects.comparisons import VariableValue, variable_value
from reportgen.stats.effects import Effect, Effects
from reportgen.stats.fitting.compensated import Array

GRID_POINTS = 60
MOST_LABELS = 16
MOST_TICKS = 5
MOST_IN_LEGEND = 8
# Values that differ by more than this factor need a logarithmic axis.
WIDE_RATIO = 30


def panel_grid(panels: int) -> tuple[int, int]:
    """The rows and columns of a figure with so many panels."""
    across = 2 if panels == 4 else min(panels, 3 if panels <= 9 else 4)
    return math.ceil(panels / across), across


def log_ticks(low: float, high: float) -> list[float]:
    """Round values for a logarithmic axis."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for leads in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), tuple(np.arange(1, 10, 0.5))):
        ticks = [float(f"{lead}e{power}") for power in powers for lead in leads]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) >= 3:
            return ticks[:: math.ceil(len(ticks) / MOST_TICKS)]
    digits = 2 + max(0, math.ceil(math.log10(high / (high - low)))) if high > low else 3
    return sorted({float(f"{tick:.{digits}g}") for tick in np.linspace(low, high, 5)[1:-1]})


@dataclass(frozen=True)
class VariableAxis:
    """A variable along the bottom of a plot. Levels stand at 0, 1, 2 and so on."""

    effect: Effect

    @property
    def name(self) -> str:
        return self.effect.name

    @property
    def is_levels(self) -> bool:
        return self.effect.compares_levels

    @property
    def labels(self) -> list[str]:
        """The names of the levels, or blanks if there are too many to read."""
        levels = self.effect.levels
        return [level_text(level) if len(levels) <= MOST_LABELS else "" for level in levels]

    def is_crowded(self, characters: int) -> bool:
        """Whether the labels would overprint in a panel of this width, unless they are turned."""
        return self.is_levels and (max(map(len, self.labels)) + 1) * len(self.labels) > characters

    def ticks_within(self, characters: int) -> list[float]:
        """As many of the ticks as fit across a panel of this width."""
        ticks = self.ticks
        while len(ticks) > 2 and (max(len(f"{tick:g}") for tick in ticks) + 1) * len(ticks) > characters:
            ticks = ticks[::2]
        return ticks

    @property
    def ticks(self) -> list[float]:
        """The ticks of a logarithmic axis. A plain axis has none of ours."""
        return log_ticks(*self.effect.range) if self.effect.suits_log_axis else []


@dataclass(frozen=True, eq=False)
class Curve:
    """Fitted values along an axis, with some other variables at `where` and the rest at `others`."""

    axis: VariableAxis
    where: tuple[VariableValue, ...]
    values: list[Any]
    fitted: Array
    limits: Array  # the lower ends, then the upper; NaN where there is no interval

    @property
    def label(self) -> str:
        return ", ".join(each.text for each in self.where)

    @property
    def places(self) -> list[int]:
        return [self.axis.effect.levels.index(value) for value in self.values]


def curve(
    effects: Effects, axis: VariableAxis, where: Mapping[str, Any], others: Mapping[str, Any], as_rate: bool
) -> Curve | None:
    """The fitted curve over the values that the data have in this group, less any at which the model
    determines no mean.
    """
    fit, response, table = effects.fit, effects.response, effects.inputs.table
    conditions = tuple(variable_value(effects, name, value) for name, value in where.items())

    def along(values: Sequence[Any]) -> tuple[Array, Array, Any]:
        rows = effects.rows({**others, **where, axis.name: list(values)})
        X = rows[:, fit.kept]
        eta = X @ fit.beta + (0 if as_rate else rows[:, -1])
        is_sound = np.isfinite(eta) & fit.estimable(rows[:, :-1])
        return X, eta, is_sound & ((eta > 0) if fit.link == "inverse" else True)

    def grid(low: float, high: float) -> list[float]:
        return (np.geomspace if axis.ticks else np.linspace)(low, high, GRID_POINTS).tolist()

    if axis.is_levels:
        values = list(axis.effect.levels)
    else:
        for each in conditions:
            table = table[table[each.name] == each.value] if each.is_level else table
        if not len(table):
            return None
        values = grid(float(table[axis.name].min()), float(table[axis.name].max()))
    X, eta, is_sound = along(values)
    if not is_sound.all():
        values = [value for value, sound in zip(values, is_sound, strict=True) if sound]
        if not values:
            return None
        values = values if axis.is_levels else grid(values[0], values[-1])
        X, eta, is_sound = along(values)
    if not is_sound.all():
        return None
    margin = -fit.quantile((1 - effects.level) / 2) * fit.std_error_of(X)
    ends = np.array([eta - margin, eta + margin])
    with np.errstate(all="ignore"):
        limits = np.where((ends > 0) | (fit.link != "inverse"), response.mean(ends), np.nan)
        return Curve(axis, conditions, values, response.mean(eta), limits)


@dataclass(frozen=True)
class LinesFigure:
    """One plot of fitted curves along an axis, over the data if the axis holds numbers."""

    curves: list[Curve]
    ticks: list[float]  # of the response's axis, if it is logarithmic

    @property
    def axis(self) -> VariableAxis:
        return self.curves[0].axis

    @property
    def by(self) -> list[str]:
        return [each.name for each in self.curves[0].where]

    @property
    def shows_data(self) -> bool:
        return not self.axis.is_levels

    @property
    def has_groups(self) -> bool:
        """Whether each observation belongs to one of the curves."""
        return bool(self.by) and all(each.is_level for each in self.curves[0].where)

    @property
    def has_legend(self) -> bool:
        return 1 < len(self.curves) <= MOST_IN_LEGEND

    @property
    def legend_width(self) -> int:
        """The width of the legend, in characters."""
        return max(len(text) for text in [", ".join(self.by), *(each.label for each in self.curves)])

    @property
    def legend_columns(self) -> int:
        """The number of columns in a legend above a small panel."""
        widest = max(len(each.label) for each in self.curves)
        return min(len(self.curves), 3 if widest <= 4 else 2 if widest <= 9 else 1)

    def shift(self, position: int) -> float:
        """How far to move a curve's points sideways, so that those at one level do not hide each other."""
        return round(0.5 * (position - (len(self.curves) - 1) / 2) / max(len(self.curves), 3), 3)

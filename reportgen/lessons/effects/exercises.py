"""The numbers that the exercises on plots and effects give and ask for."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.effects.comparisons import variable_value
from reportgen.lessons.effects.each_variable import EachVariable
from reportgen.lessons.effects.moves import Move, first_move
from reportgen.lessons.effects.scatter import Scatter
from reportgen.lessons.writing.arithmetic import Rounded
from reportgen.lessons.writing.exercises import solved_within
from reportgen.lessons.writing.filters import tex_number
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.intervals import digits_apart


def _middle(values: Array) -> Rounded:
    """A round number near the median or, if ties would leave nothing on one side of that, near the mean."""
    least, greatest = np.nanmin(values), np.nanmax(values)
    digits = digits_apart(least, greatest) - 1
    median = Rounded(float(np.nanmedian(values)), digits)
    return median if least <= median < greatest else Rounded(float(np.nanmean(values)), digits)


class ScatterExercises(Scatter):
    @cached_property
    def asked_split(self) -> SimpleNamespace | None:
        """Two sides of a plot, and how many on each are successes or have a high response."""
        axis = min(self.axes, key=lambda axis: axis.is_levels)
        x, y = np.asarray(self.places(axis), float), np.asarray(self.observed, float)
        counts = np.asarray(self.design.weights) if self.is_grouped else np.ones(len(y))
        cut, high = 0 if axis.is_levels else _middle(x), _middle(y)
        hits = counts * y if self.draws_proportions else (y > high).astype(float)
        are_whole = np.allclose(hits, hits.round()) and np.allclose(counts, counts.round())
        sides = [x <= cut, x > cut]
        if not (are_whole and np.ptp(y) and all(side.any() for side in sides)):
            return None
        left, right = (
            solved_within(
                100 * hits[side].sum() / counts[side].sum(),
                0.6,
                lambda hits, total: 100 * hits / total,
                hits=round(hits[side].sum()),
                total=round(counts[side].sum()),
            )
            for side in sides
        )
        return SimpleNamespace(
            name=axis.name,
            level=variable_value(self.effects, axis.name, axis.effect.levels[0]) if axis.is_levels else None,
            cut=cut,
            high=high,
            left=left,
            right=right,
            gain=right.hits * left.total - left.hits * right.total,
        )


class EffectExercises(EachVariable):
    @cached_property
    def move(self) -> Move | None:
        """The move for the exercises, of a numeric variable if there is one."""
        readings = sorted(self.readings, key=lambda each: each.effect.compares_levels)
        return next(filter(None, (first_move(each, each.settings) for each in readings)), None)

    @property
    def ratio_base_tex(self) -> str:
        return "e" if self._base == math.e else tex_number(self._base, 7)

    @property
    def asked_ratio(self) -> SimpleNamespace | None:
        assert self.move
        change, base = self.move.change.result, self._base
        if not self.effects.response.multiplies or abs(change * math.log(base)) > 20:
            return None
        ratio = self.move.comparison.ratio.value
        tolerance = 0.02 * min(ratio, abs(ratio - 1)) or 0.001
        exact = self.move.comparison.change.value
        return solved_within(ratio, tolerance, lambda change: base**change, change=exact)

"""What happens to the response when one variable moves, and the other variables stay as they are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from reportgen.expressions import Name, level_text, levels_of
from reportgen.stats.effects import shapes
from reportgen.stats.effects.estimates import Combination, Estimate
from reportgen.stats.effects.surface import Setting, Surface
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.formula.model_matrix import ModelTerm

QUARTILES = (25, 50, 75)
GRID_POINTS = 201
# The five-point rule for a derivative, which is exact for polynomials up to degree 4.
_NODES, _RULE = np.array([-2.0, -1.0, 1.0, 2.0]), np.array([1.0, -8.0, 8.0, -1.0]) / 12


@dataclass(frozen=True)
class TurningPoint(Estimate):
    """A value of the variable at which the fitted curve is flat. The interval is by the delta method."""

    is_peak: bool
    is_within_data: bool
    share_above: float  # of the rows that lie to its right


class Effect:
    """What one variable does to the fit.

    Changes and slopes are on the scale of the linear predictor; `Effects.response` says what that means.
    Exactly one of `compares_levels`, `is_straight`, `is_logged`, `bends` and `has_corners` holds. `at` fixes
    other variables. It matters to a change or slope only for those in `interacts_with`.
    """

    def __init__(self, name: str, surface: Surface) -> None:
        self.name, self._surface = name, surface
        self._column = surface.inputs.table[name]
        design = surface.fit.design
        self._labels = [label for label, read in surface.reads.items() if name in read]
        self.terms: tuple[ModelTerm, ...] = tuple(
            t for t in design.terms if set(t.variables) & set(self._labels)
        )
        self._products = [term.variables for term in self.terms]
        self._products += [(label,) for label in design.offset_labels if label in self._labels]

    def __repr__(self) -> str:
        return f"<effect of {self.name}>"

    @cached_property
    def coefficients(self) -> tuple[str, ...]:
        """The names of the columns of X that move with it, leaving out aliased ones."""
        fit = self._surface.fit
        return tuple(fit.design.names[j] for term in self.terms for j in term.columns if j in fit.kept)

    @cached_property
    def followers(self) -> tuple[str, ...]:
        """The derived or stored columns that move with it."""
        inputs = self._surface.inputs
        return tuple(name for name in inputs.computed if self.name in inputs.variables_in(Name(name)))

    @cached_property
    def interacts_with(self) -> tuple[str, ...]:
        """The variables on whose values its effect depends. Without them, its fitted curves are parallel."""
        surface, found = self._surface, set()
        for labels in self._products:
            parts = shapes.addends(surface.nodes[labels[0]])
            groups = [surface.inputs.variables_in(part) for part in parts]
            others = {name for label in labels for name in surface.reads[label]}
            found |= (
                others if len(labels) > 1 else {n for group in groups if self.name in group for n in group}
            )
        return tuple(name for name in surface.inputs.table.columns if name in found - {self.name})

    @cached_property
    def held_fixed(self) -> tuple[str, ...]:
        """The model's other variables."""
        read = dict.fromkeys(name for names in self._surface.reads.values() for name in names)
        return tuple(name for name in read if name != self.name)

    @cached_property
    def _shape(self) -> shapes.CurveShape:
        variables, nodes = self._surface.fit.design.variables, self._surface.nodes
        if any(label in variables and variables[label].kind == "factor" for label in self._labels):
            return shapes.BROKEN
        each = {label: shapes.shape_of(nodes[label], self.name) for label in self._labels}
        terms = ([each[label] for label in labels if label in each] for labels in self._products)
        return shapes.shape_of_sum(map(shapes.shape_of_product, terms))

    @cached_property
    def compares_levels(self) -> bool:
        """Whether the variable is a factor, or holds only 0 and 1."""
        return self.name in self._surface.inputs.categories or bool(self._column.isin((0, 1)).all())

    @property
    def is_straight(self) -> bool:
        """Whether equal steps have equal effects."""
        return not self.compares_levels and (self._shape.scale, self._shape.degree) == ("plain", 1)

    @property
    def is_logged(self) -> bool:
        """Whether equal ratios, such as doublings, have equal effects."""
        return not self.compares_levels and (self._shape.scale, self._shape.degree) == ("log", 1)

    @property
    def has_corners(self) -> bool:
        """Whether the curve may jump or kink, as with cut() or pmax(): speak of changes, not slopes."""
        return not self.compares_levels and self._shape.scale == "broken"

    @property
    def bends(self) -> bool:
        """Whether the slope depends on where it is taken, as with a polynomial, a spline or a root."""
        return not (self.compares_levels or self.is_straight or self.is_logged or self.has_corners)

    @property
    def has_one_slope(self) -> bool:
        """Whether one slope holds everywhere, with everything else fixed."""
        return self.is_straight and not self.interacts_with

    @property
    def is_quadratic(self) -> bool:
        return self.bends and (self._shape.scale, self._shape.degree) == ("plain", 2)

    @cached_property
    def log_base(self) -> float | None:
        """The base in which it is logged, if there is just one."""
        nodes = self._surface.nodes
        bases = {base for label in self._labels for base in shapes.bases_in(nodes[label], self.name)}
        return bases.pop() if len(bases) == 1 and self._shape.scale == "log" else None

    @property
    def suits_log_axis(self) -> bool:
        """Whether the variable enters the model through its logarithm alone, straight or not."""
        return not self.compares_levels and self._shape.scale == "log" and self.range[0] > 0

    @cached_property
    def levels(self) -> tuple[Any, ...]:
        """The values that occur, the reference first."""
        found = levels_of(self._column)
        for label in self._labels:
            # The formula may choose another order, as with relevel().
            variable = self._surface.fit.design.variables.get(label)
            if variable and variable.kind == "factor" and set(variable.levels) >= set(map(level_text, found)):
                return tuple(sorted(found, key=lambda level: variable.levels.index(level_text(level))))
        return found

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self._column.min()), float(self._column.max())

    @cached_property
    def shown_values(self) -> tuple[Any, ...]:
        """Its levels, or its quartiles rounded, or its ends if those coincide."""
        if self.compares_levels:
            return self.levels
        x = self._column.dropna().to_numpy(float)
        values = np.unique(np.percentile(x, QUARTILES, method="nearest"))
        values = values if len(values) > 1 else np.unique([*self.range, *values])
        for digits in range(2, 16):
            rounded = np.array([float(f"{value:.{digits}g}") for value in values])
            inside = self.range[0] <= rounded[0] and rounded[-1] <= self.range[1]
            if inside and (np.abs(rounded - values) <= np.diff(values).min(initial=np.inf) / 10).all():
                return tuple(rounded.tolist())
        return tuple(values.tolist())

    @cached_property
    def step(self) -> float:
        """A step that suits the data: 1, or else the power of ten at or below one standard deviation."""
        spread = float(self._column.std())
        is_whole = bool((self._column.dropna() % 1 == 0).all())
        if not spread > 0 or 0.5 <= spread < 20 or (is_whole and spread < 1):
            return 1.0
        return 10.0 ** math.floor(math.log10(spread))

    @property
    def factor(self) -> float:
        """The multiple that suits a logged variable: a doubling if the data span one, or else a rise of 10%
        or 1%.
        """
        low, high = self.range
        return next((factor for factor in (2.0, 1.1) if high / low >= factor**1.5), 1.01)

    def settings(self, at: Setting | None = None) -> Iterator[dict[str, Any]]:
        """Each combination of values of what it interacts with: those in `at`, or the shown ones."""
        given = {name: each if isinstance(each, list) else [each] for name, each in (at or {}).items()}
        choices = [given.get(n) or Effect(n, self._surface).shown_values for n in self.interacts_with]
        return (dict(zip(self.interacts_with, each, strict=True)) for each in product(*choices))

    def _rows(self, values: Any, at: Setting | None) -> Array:
        return self._surface.rows({**(at or {}), self.name: list(values)})

    def change(self, start: Any, end: Any, at: Setting | None = None) -> Combination:
        """The change as the variable goes from one value or level to another."""
        before, after = self._rows([start, end], at)
        return self._surface.combine(after - before)

    def per_step(self, step: float = 1.0, at: Setting | None = None) -> Combination:
        """The change for a rise of `step`, where the effect `is_straight`."""
        return self._surface.combine(step * self._slopes([self.range[0]], at)[0])

    def per_factor(self, factor: float = 2.0, at: Setting | None = None) -> Combination:
        """The change when the variable is multiplied by `factor`, where the effect `is_logged`."""
        return self.change(self.range[0], self.range[0] * factor, at)

    def elasticity(self, at: Setting | None = None) -> Combination:
        """d log y / d log x, where it `is_logged` and the response `multiplies`."""
        before, after = self._rows([self.range[0], self.range[0] * math.e], at)
        return self._surface.combine(
            _tidied((after - before) * math.log(self._surface.response.log_base or math.e))
        )

    def slope(self, value: float, at: Setting | None = None, step: float = 1.0) -> Combination:
        """The derivative at `value`, times `step`."""
        return self._surface.combine(step * self._slopes([value], at)[0])

    def bend(self, at: Setting | None = None) -> Combination:
        """The second derivative, where it `is_quadratic`."""
        low, high = self._slopes(self.range, at)
        change = np.where(np.abs(high - low) > 1e-11 * np.abs(high), high - low, 0)
        return self._surface.combine(_tidied(change / (self.range[1] - self.range[0])))

    def _slopes(self, values: Any, at: Setting | None) -> Array:
        x, width = np.asarray(values, float), (self.range[1] - self.range[0]) or 1.0
        if self._shape.scale == "plain" and self._shape.degree <= 4:
            h = np.full(len(x), width)
        else:
            h = 1e-3 * np.where(self.range[0] >= 0, np.minimum(width, np.where(x > 0, x, width)), width)
        h = 2.0 ** np.round(np.log2(h))
        rows = self._rows((x[:, None] + h[:, None] * _NODES).ravel().tolist(), at).reshape(len(x), 4, -1)
        slopes = _RULE @ (rows - rows[:, :1]) / h[:, None]
        slopes[np.abs(slopes) * h[:, None] < 1e-14 * np.abs(rows).max(axis=1)] = 0
        return _tidied(slopes) if len(x) == 1 else slopes

    def turning_points(self, at: Setting | None = None) -> list[TurningPoint]:
        """Where a curve that `bends` turns, within the data. A parabola's is given wherever it is."""
        if not self.bends:
            return []
        low, high = self.range
        space = np.geomspace if self.suits_log_axis else np.linspace
        grid = np.array(self.range) if self.is_quadratic else space(low, high, GRID_POINTS)[1:-1]
        slopes = self._slopes(grid, at)
        fit = self._surface.fit
        if not (np.isfinite(slopes).all() and fit.estimable(slopes[:, :-1]).all()):
            return []
        s = slopes[:, fit.kept] @ fit.beta + slopes[:, -1]
        crossings = np.flatnonzero((s[:-1] > 0) != (s[1:] > 0))
        if self.is_quadratic:
            crossings = np.flatnonzero(np.abs(np.diff(s)) > 1e-9 * np.abs(s).max())
        return [self._turning_point(grid[i : i + 2], s[i : i + 2], at) for i in crossings]

    def _turning_point(self, ends: Array, slopes: Array, at: Setting | None) -> TurningPoint:
        """Find a turning point by the secant method, from two nearby values and the slopes there."""
        curvature = float(np.diff(slopes)[0] / np.diff(ends)[0])
        x = float(ends[0] - slopes[0] / curvature)
        for _ in range(0 if self.is_quadratic else 3):
            x = float(np.clip(x - self.slope(x, at).value / curvature, *ends))
        flat = self.slope(x, at)
        margin = (flat.upper - flat.value) / abs(curvature)
        inside = self.range[0] < x < self.range[1]
        return TurningPoint(
            x, x - margin, x + margin, curvature < 0, inside, float((self._column > x).mean())
        )

    def mean_change(self, start: Any, end: Any, at: Setting | None = None) -> Estimate:
        """The change in the fitted probability or mean. Unless the response `adds`, all of `at` matters."""
        return self._surface.mean_change({**(at or {}), self.name: start}, {**(at or {}), self.name: end})


def _tidied(weights: Array) -> Array:
    """The weights without their last digits, which are rounding error, so that a weight of 1 is exactly 1."""
    return np.array([float(f"{weight:.13g}") for weight in weights.ravel()]).reshape(weights.shape)

"""The comparisons that describe a variable, as `_shared/effects.md.jinja` puts them into words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from reportgen.expressions import deparse
from reportgen.lessons.effects.comparisons import Comparison, ComparisonKind, VariableValue, variable_value
from reportgen.stats.effects import Effects, TurningPoint
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.response import response_parts

MOST_COMPARISONS = 24
MOST_NAMED = 3
MOST_STEPS = 8


class Reading:
    """What a lesson can say about one variable. `at` lists values to use in place of the usual ones."""

    def __init__(self, effects: Effects, name: str, at: Mapping[str, Sequence[Any]] | None = None) -> None:
        self.effects, self.effect, self.response = effects, effects[name], effects.response
        self.name, self._at = self.effect.name, {key: list(values) for key, values in (at or {}).items()}

    @property
    def step(self) -> float:
        """The step that sentences use: one unit, unless the data span much less or a ratio for one unit would
        be too near 1 to read.
        """
        return min(self.effect.step, 1.0) if self.response.adds else self.effect.step

    @property
    def values(self) -> list[Any]:
        return self._at.get(self.name) or list(self.effect.shown_values)

    @property
    def ends(self) -> tuple[Any, Any]:
        """Two values to go between: those given, or else the quartiles."""
        values = self.values if len(set(self.values)) > 1 else self.effect.shown_values
        return values[0], values[-1]

    @cached_property
    def _spanning(self) -> list[float]:
        """A value on each step of a staircase. Otherwise the least, the middle and the greatest."""
        x = self.effects.inputs.table[self.name].dropna().to_numpy(float)
        values = np.unique(np.percentile(x, np.arange(101), method="nearest"))
        rows = self.effects.rows({self.name: values.tolist()})
        steps = np.split(values, 1 + np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)))
        if 1 < len(steps) <= MOST_STEPS:
            return [float(step[len(step) // 2]) for step in steps]
        shown = self.effect.shown_values
        return sorted({*self.effect.range, shown[len(shown) // 2]})

    def _moves(self) -> list[tuple[ComparisonKind, Any, Any]]:
        effect = self.effect
        if effect.compares_levels:
            return [("levels", effect.levels[0], level) for level in effect.levels[1:]]
        if effect.has_corners or (self.response.only_means and effect.bends):
            values = self.values if len(self._at.get(self.name, ())) > 1 else self._spanning
            return [("between", start, end) for start, end in pairwise(values)]
        if self.response.only_means:
            return [("between", *self.ends)]
        if effect.bends:
            return [("slope", value, value) for value in self.values]
        start = self.ends[0]
        return [
            ("factor", start, start * effect.factor)
            if effect.is_logged
            else ("step", start, start + self.step)
        ]

    def compare(self, kind: ComparisonKind, start: Any, end: Any, setting: Mapping[str, Any]) -> Comparison:
        effects, effect = self.effects, self.effect
        step = effect.factor if kind == "factor" else self.step if kind in ("step", "slope") else 1.0
        if kind == "step":
            change = effect.per_step(step, setting)
        elif kind == "slope":
            change = effect.slope(start, setting, step)
        else:
            change = effect.change(start, end, setting)
        where = tuple(variable_value(effects, name, value) for name, value in setting.items())
        others = {name: values[0] for name, values in self._at.items() if name != self.name}
        ends = variable_value(effects, self.name, start), variable_value(effects, self.name, end)
        return Comparison(effects, kind, *ends, step, where, others, change)

    @cached_property
    def settings(self) -> list[dict[str, Any]]:
        return list(islice(self.effect.settings(self._at), MOST_COMPARISONS + 1))

    def _all(self) -> Iterator[tuple[ComparisonKind, Any, Any, dict[str, Any]]]:
        return ((*move, setting) for setting in self.settings for move in self._moves())

    def _determined(self, moves: Any) -> list[Comparison]:
        made = (self.compare(*each) for each in moves)
        return [each for each in made if each.change.is_determined and each.told.is_determined]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The comparisons that the data determine, up to a limit."""
        return self._determined(islice(self._all(), MOST_COMPARISONS))

    @property
    def count(self) -> int:
        return len(self.settings) * len(self._moves())

    @property
    def is_cut_short(self) -> bool:
        return self.count > MOST_COMPARISONS

    @property
    def has_undetermined(self) -> bool:
        return len(self.comparisons) < min(self.count, MOST_COMPARISONS)

    @cached_property
    def highlights(self) -> list[Comparison]:
        """The one or two comparisons that a short description gives."""
        found = self.comparisons
        if self.effect.interacts_with and found:
            middle = found[len(self._moves()) // 2 % len(found)] if self.effect.bends else found[0]
            found = [each for each in found if (each.start, each.end) == (middle.start, middle.end)]
        if len(found) < 3:
            return found
        # Levels have no ends, so the two that differ most stand for the rest.
        if any(each.is_level for each in (found[0].end, *found[0].where)):
            order = np.argsort([float(f"{each.change.value:.9g}") for each in found], kind="stable")
            return [found[i] for i in sorted(order[[0, -1]])]
        return [found[0], found[-1]]

    @cached_property
    def changes_of_mean(self) -> list[Comparison]:
        """Comparisons between two stated values, which a change in a probability needs."""
        if self.response.only_means or self.effect.compares_levels or self.effect.has_corners:
            return self.comparisons
        given = self._at.get(self.name, [])
        pairs = list(pairwise(given if len(given) > 1 else self.values if self.effect.bends else self.ends))
        moves = (("between", *pair, setting) for setting in self.settings for pair in pairs)
        return self._determined(islice(moves, MOST_COMPARISONS))

    @cached_property
    def turns(self) -> list[TurningPoint]:
        """The turning points within the data, if they are the same at all values of the other variables."""
        if self.effect.interacts_with or self.response.link == "inverse":
            return []
        return [point for point in self.effect.turning_points() if point.is_within_data]

    @property
    def turn(self) -> TurningPoint | None:
        return self.turns[0] if len(self.turns) == 1 else None

    @property
    def moving_with_it(self) -> list[str]:
        """The derived or stored columns that follow it, if the model also uses it in another way."""
        return list(self.effect.followers) if len(self.effect.terms) > 1 else []

    @property
    def is_in_offset(self) -> bool:
        return self.name in self._in_offsets

    @property
    def is_a_rate(self) -> bool:
        """Whether the mean is per unit of an exposure, which this variable is no part of."""
        return self.response.exposure is not None and not self.is_in_offset

    @property
    def _in_offsets(self) -> set[str]:
        return {name for label in self.effects.fit.design.offset_labels for name in self.effects.reads[label]}

    @property
    def fixed(self) -> list[str]:
        """The other variables whose values a sentence need not give."""
        exposure = self._in_offsets - set(self.effects.variables) if self.is_a_rate else set()
        return [
            name for name in self.effect.held_fixed if name not in {*self.effect.interacts_with, *exposure}
        ]

    @property
    def has_many_fixed(self) -> bool:
        return len(self.fixed) > MOST_NAMED

    @property
    def fixed_at(self) -> list[VariableValue]:
        """The variables in `fixed`, each with the value at which fitted means are taken."""
        values = self.effects.usual | {name: given[0] for name, given in self._at.items()}
        return [variable_value(self.effects, name, values[name]) for name in self.fixed]

    @property
    def event(self) -> VariableValue | None:
        """For a response of two values, the one that counts as a success."""
        design = self.effects.fit.design
        if design.response_levels:
            return VariableValue(self.response.name, design.response_levels[-1], True)
        is_binary = design.trials is None and set(design.y.tolist()) <= {0, 1}
        return VariableValue(self.response.name, 1, True) if is_binary else None

    @property
    def successes(self) -> str:
        return successes_of(self.effects.fit.design)


def successes_of(design: Design) -> str:
    """For grouped trials, the count or share that is modelled."""
    return deparse(response_parts(design.response_node)[0]).strip("`")

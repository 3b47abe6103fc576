"""A move of one variable between two values, for a student to turn into a change in the fit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.lessons.effects.comparisons import Comparison
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.writing.exercises import solved_within

MOST_COLUMNS = 6


@dataclass(frozen=True)
class Move:
    reading: Reading
    comparison: Comparison
    columns: list[SimpleNamespace]  # those that change: name, estimate `b`, value `before` and `after`
    change: SimpleNamespace  # in the linear predictor; `offset` is the offset's share

    @property
    def is_plain(self) -> bool:
        """Whether the one column that changes is the variable itself."""
        return [each.name for each in self.columns] == [self.reading.name] and not self.change.offset


def _ends(reading: Reading) -> tuple[Any, Any]:
    """Two values to move between, chosen so that the change is not just one of the estimates."""
    effect = reading.effect
    if effect.compares_levels:
        return effect.levels[-1], effect.levels[-2]
    start, end = reading.ends
    return effect.range if end - start == 1 else (start, end)


def first_move(reading: Reading, settings: Iterable[Mapping[str, Any]]) -> Move | None:
    """The move at the first setting where the data determine the change and few columns take part in it."""
    if reading.effect.compares_levels and len(reading.effect.levels) < 2:
        return None
    fit, ends = reading.effects.fit, _ends(reading)
    for setting in settings:
        comparison = reading.compare("between", *ends, setting)
        found = comparison.change
        moving = np.flatnonzero(found.weights).tolist()
        if not found.is_determined or comparison.is_nil or not 0 < len(moving) <= MOST_COLUMNS:
            continue
        before, after = reading.effects.rows({**setting, reading.name: list(ends)})[:, list(fit.kept)]
        numbers = {"b": fit.beta, "before": before, "after": after}
        change = solved_within(
            found.value,
            0.01 * abs(found.value),
            lambda offset, moving=moving, **o: (
                offset + sum(o[f"b{j}"] * (o[f"after{j}"] - o[f"before{j}"]) for j in moving)
            ),
            offset=found.constant,
            **{f"{key}{j}": values[j] for key, values in numbers.items() for j in moving},
        )
        columns = [
            SimpleNamespace(name=fit.names[j], **{key: getattr(change, f"{key}{j}") for key in numbers})
            for j in moving
        ]
        return Move(reading, comparison, columns, change)
    return None

"""Whether the numbers of one row are the sums, means or other statistics of other rows."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = slice | NDArray[np.bool_]


def _spreads(x: Floats) -> list[float]:
    sd, population = x.std(ddof=1), x.std()
    return [sd, population, sd**2, population**2, sd / math.sqrt(len(x)), np.ptp(x)]


# What a cell of each kind of row may hold. A row of totals often gives the mean where a sum makes no sense.
_STATISTICS: dict[str, Callable[[Floats], Iterable[float]]] = {
    "total": lambda x: [x.sum(), x.mean(), len(x)],
    "mean": lambda x: [x.mean()],
    "median": lambda x: [np.median(x)],
    "quantile": lambda x: [*np.quantile(x, [0.25, 0.75]), *np.quantile(x, [0.25, 0.75], method="weibull")],
    "spread": _spreads,
    "minimum": lambda x: [x.min()],
    "maximum": lambda x: [x.max()],
    "count": lambda x: [len(x)],
}
_UNLABELLED: dict[str, Callable[[Floats], float]] = {
    "sums": np.sum,
    "means": np.mean,
    "standard deviations": lambda x: float(x.std(ddof=1)),
    "medians": lambda x: float(np.median(x)),
    "minima": np.min,
    "maxima": np.max,
}
_OF_ORDER = ("medians", "minima", "maxima")
_ROUNDED_PARTS = 0.002  # how far, as a share, a published total may be from the sum of its rounded parts


class NumericColumns:
    """The columns of numbers in a table. Rows are positions, counted from 0."""

    def __init__(self, columns: Sequence[pd.Series]) -> None:
        self.columns = [
            column.to_numpy() if column.dtype == "int64" else _floats(column) for column in columns
        ]
        self.size = len(columns[0]) if columns else 0

    def all_but(self, rows: set[int]) -> Rows:
        chosen = np.ones(self.size, bool)
        chosen[list(rows)] = False
        return chosen

    def references(self, row: int, summaries: set[int], whole: bool = True) -> list[Rows]:
        """What `row` may sum up: the run of observations above it, the run below it, or all of them."""
        end, start = row, row + 1
        while end - 1 in summaries:
            end -= 1
        while start in summaries:
            start += 1
        above = slice(max((other + 1 for other in summaries if other < end), default=0), end)
        below = slice(start, min((other for other in summaries if other >= start), default=self.size))
        return [above, below, *([self.all_but(summaries | {row})] if whole else [])]

    def agree(
        self, row: int, kinds: Sequence[str], summaries: set[int], by_chance: float, misses: bool = True
    ) -> bool:
        """Whether its numbers are what its label announces, and less likely so than `by_chance`.

        With `misses`, it is enough that most of them are.
        """
        cells = self._cells(row)
        for rows in self.references(row, summaries):
            chances = [
                min(_labelled_chance(value, others, kind) for kind in kinds)
                for value, column in cells
                if len(others := _present(column[rows])) > (0 if by_chance == 1 else 1)
            ]
            matches = [chance for chance in chances if chance <= 1]
            enough = len(matches) > len(chances) / 2 if misses else len(matches) == len(chances)
            if enough and math.prod(matches) <= by_chance:
                return True
        return False

    def explain(
        self, row: int, references: Sequence[Rows], by_chance: float, in_sequence: bool
    ) -> str | None:
        """The statistic that the row holds, if an observation would match it less often than `by_chance`.

        A row `in_sequence` looks like its neighbours, so it may well repeat one of them.
        """
        repeats = in_sequence and self._repeats_neighbour(row)
        kinds = [kind for kind in _UNLABELLED if not (repeats and kind in _OF_ORDER)]
        apt = (
            kind for rows in references for kind in kinds if self._joint_chance(row, rows, kind) < by_chance
        )
        return next(apt, None)

    def _joint_chance(self, row: int, rows: Rows, kind: str) -> float:
        cells, chance = self._cells(row), 1.0
        spare = len(cells) // 2 if kind == "sums" else 0  # Beside sums there may be a year or a rate.
        for value, column in cells:
            others = _present(column[rows])
            found = _chance(value, _UNLABELLED[kind](others), others, kind) if len(others) > 2 else math.inf
            if found > 1 and len(others) > 2 and _counts_rows(others):
                continue
            if found > 1 and (spare := spare - 1) < 0:
                return math.inf
            chance *= min(found, 10)
        return chance

    def _cells(self, row: int) -> list[tuple[float, Floats]]:
        return [(float(column[row]), column) for column in self.columns if np.isfinite(column[row])]

    def _repeats_neighbour(self, row: int) -> bool:
        """Whether the row equals one next to it.

        A sorted table may end in two equal rows, each of which holds the other rows' extremes.
        """
        neighbours = [other for other in (row - 1, row + 1) if 0 <= other < self.size]
        return any(all(column[other] == value for value, column in self._cells(row)) for other in neighbours)


def _floats(column: pd.Series) -> Floats:
    values: Floats = (
        column.to_numpy(float) if column.dtype == float else column.to_numpy(float, na_value=np.nan)
    )
    return values


def _present(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return (values if finite.all() else values[finite]).astype(float, copy=False)


def _counts_rows(values: Floats) -> bool:
    return bool(values[1] - values[0] == 1 and (np.diff(values) == 1).all())


def _labelled_chance(value: float, others: Floats, kind: str) -> float:
    if kind == "limit":  # Extra credit can take a score past the points possible.
        return 1.0 if np.mean(others <= value) >= 0.8 else math.inf
    if len(others) < 2 and kind == "spread":
        return math.inf
    name = "sums" if kind == "total" else kind
    return min(_chance(value, statistic, others, name) for statistic in _STATISTICS[kind](others))


def _chance(value: float, statistic: float, others: Floats, kind: str) -> float:
    """Roughly how often an observation would come this close to `statistic`. Infinite if it is not close."""
    decimals = max(-int(Decimal(f"{value:.12g}").as_tuple().exponent), 0)
    step, miss = 10.0**-decimals, abs(value - statistic)
    noise = 1e-10 * max(abs(others[0]), abs(others[-1]), abs(statistic))
    if not miss <= max(0.501 * step, noise, abs(statistic) * _ROUNDED_PARTS * (kind == "sums")):
        return math.inf
    mean, ordered = others.mean(), np.sort(others)
    scale = others.std() + abs(value - mean)
    # A design's centre point is the mean of the other runs because it was put there.
    if not scale or (abs(value - mean) <= noise and np.allclose(ordered + ordered[::-1], 2 * mean)):
        return 1.0
    chance = max(step, 2 * miss) / scale
    if kind == "sums" and 0 <= ordered[0] <= ordered[-1] < value:
        chance *= (ordered[-1] / value) ** 2  # Few observations dwarf all the others.
    if decimals and (others.round(decimals - 1) == others).all():
        chance /= 20  # Few have more digits than all the others.
    if kind in _OF_ORDER:  # In a sorted or a bunched column, one of the last few values is often next.
        chance = max(chance, 0.005)
    return float(min(1.0, max(chance, np.mean(others == value))))

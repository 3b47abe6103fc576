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
_ROUNDED_PARTS = 0.002  # how far, as a share, a published total may be from the sum of its rounded parts


class Numbers:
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

    def agree(self, row: int, kinds: Sequence[str], summaries: set[int], by_chance: float = 1.0) -> bool:
        """Whether most of its numbers are what its label announces, and less likely than `by_chance`."""
        cells = self._cells(row)
        for rows in self.references(row, summaries):
            chances = [
                min(_labelled_chance(value, others, kind) for kind in kinds)
                for value, column in cells
                if len(others := _present(column[rows])) > (0 if by_chance == 1 else 1)
            ]
            matches = [chance for chance in chances if chance <= 1]
            if len(matches) > len(chances) / 2 and math.prod(matches) <= by_chance:
                return True
        return False

    def explain(self, row: int, references: Sequence[Rows], by_chance: float) -> str | None:
        """The statistic that the row holds, if an observation would match it less often than `by_chance`."""
        cells = self._cells(row)
        for rows in references:
            for kind, statistic in _UNLABELLED.items():
                if kind in ("medians", "minima", "maxima") and self._repeats_neighbour(row):
                    break
                chance, misses = 1.0, 0
                # Beside sums there may be a year or a rate, which is no sum.
                allowed = len(cells) // 2 if kind == "sums" else 0
                for value, column in cells:
                    others = _present(column[rows])
                    found = _chance(value, statistic(others), others, kind) if len(others) > 2 else math.inf
                    if found > 1 and len(others) > 2 and _counts_rows(others):
                        continue
                    if found > 1 and (misses := misses + 1) > allowed:
                        break
                    chance *= found if found <= 1 else 10
                else:
                    if chance < by_chance:
                        return kind
        return None

    def _cells(self, row: int) -> list[tuple[float, Floats]]:
        return [(float(column[row]), column) for column in self.columns if np.isfinite(column[row])]

    def _repeats_neighbour(self, row: int) -> bool:
        """A sorted table may end in two equal rows, each of which holds the other rows' extremes."""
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
    step = 10.0 ** min(int(Decimal(f"{value:.12g}").as_tuple().exponent), 0)  # the last digit that is written
    miss = abs(value - statistic)
    if not miss <= max(0.501 * step, abs(statistic) * (_ROUNDED_PARTS if kind == "sums" else 1e-9)):
        return math.inf
    mean, ties = others.mean(), np.mean(others == value)
    scale = others.std() + abs(value - mean)
    ordered = np.sort(others)
    # A design's centre point is the mean of the other runs because it was put there.
    if not scale or (
        miss < 1e-9 * scale > abs(value - mean) and np.allclose(ordered + ordered[::-1], 2 * mean)
    ):
        return 1.0
    if kind == "sums" and value > ordered[-1] and ordered[0] >= 0:
        scale *= max(1.0, value / max(ordered[-1], step)) ** 2  # few observations dwarf all the others
    return float(min(1.0, max(max(step, 2 * miss) / scale, ties)))

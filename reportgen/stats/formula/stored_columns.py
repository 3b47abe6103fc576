"""Notice that a column in the data file is a power, a logarithm or a product of other columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.expressions import Binary, Call, Group, Node, Number
from reportgen.expressions.evaluation.values import Floats
from reportgen.expressions.nodes import walk

POWERS = (2.0, 3.0, 4.0, 5.0, -1.0, 0.5, -2.0)
LOGARITHMS = {"log": np.log, "log10": np.log10, "log2": np.log2, "log1p": np.log1p}
# The search for products tries every pair of columns for every column.
MOST_COLUMNS = 200
# A match is tried on this many rows before it is tried on all.
FIRST_ROWS = 24
# Stata keeps 7 significant digits, and many programs write 6.
RELATIVE_ROUNDING = 6e-6
# However coarsely a column is rounded, a formula must miss it by less than this share of its range.
LOOSEST = 0.02
# A column of whole numbers is more often measured than rounded.
LOOSEST_WHOLE = 0.001


@dataclass(frozen=True, eq=False)
class StoredColumn:
    """Numbers on the rows that a model uses, and the expression that gives them."""

    node: Node
    values: Floats

    @cached_property
    def decimals(self) -> int:
        """How many decimals the file seems to have kept, up to 7."""

        def fits(values: Floats, decimals: int) -> bool:
            return bool((np.abs(values - values.round(decimals)) <= 1e-7 * np.abs(values)).all())

        return next((d for d in range(7) if fits(self.values[:FIRST_ROWS], d) and fits(self.values, d)), 7)

    @cached_property
    def rounding(self) -> Floats:
        """How far each value may be from what was computed. Whole numbers are taken to be exact."""
        last_place = 0.51 * 10.0**-self.decimals if self.decimals else 0
        return last_place + RELATIVE_ROUNDING * np.abs(self.values)

    @cached_property
    def distinct(self) -> int:
        """How many values it has, up to 5."""
        return 5 if len(np.unique(self.values[:FIRST_ROWS])) >= 5 else min(len(np.unique(self.values)), 5)

    @cached_property
    def top(self) -> int:
        """The row that is furthest from 0."""
        return int(np.abs(self.values).argmax())

    @cached_property
    def bottom(self) -> int:
        """The row with the least value."""
        return int(self.values.argmin())

    @cached_property
    def spread(self) -> float:
        return float(np.ptp(self.values))

    def is_near(self, computed: Floats, slack: Floats, rows: slice = slice(None)) -> np.ndarray:
        """Whether `computed`, itself known to within `slack`, rounds to this column in each of `rows`."""
        own = self.rounding[rows] + (0 if self.decimals else min(0.5, LOOSEST_WHOLE * self.spread))
        return np.abs(computed - self.values[rows]) <= np.minimum(own + slack, LOOSEST * self.spread)


def logarithm_of(column: StoredColumn, sources: Sequence[StoredColumn]) -> Iterator[Node]:
    """Each way in which `column` is a logarithm of one of `sources`."""
    for source in _varied(column, sources):
        for name, function in LOGARITHMS.items():
            if _follows(column, source, function):
                yield Call(name, (source.node,))


def power_of(column: StoredColumn, sources: Sequence[StoredColumn]) -> Iterator[Node]:
    """Each way in which it is a power, perhaps over a power of ten, or a square about some centre."""
    for source in _varied(column, sources):
        x, y, top = source.values, column.values, column.top
        for power in POWERS:
            unit = 10.0 ** np.round(np.log10(x[top] ** power / y[top]))
            if 0 < unit < np.inf and _follows(column, source, lambda x, p=power, u=unit: x**p / u):
                yield _over(_raised(source.node, power), float(unit))
        if y[column.bottom] >= 0 and source.distinct > 4:
            centre = float(f"{x[top] - np.sign(x[top] - x[column.bottom]) * np.sqrt(y[top]):.7g}")
            if centre > 0 and _follows(column, source, lambda x, c=centre: (x - c) ** 2):
                yield _raised(Group(Binary("-", source.node, Number(centre))), 2.0)


def product_of(column: StoredColumn, sources: Sequence[StoredColumn]) -> Iterator[Node]:
    """Each pair of `sources` whose product it is."""
    others = [source for source in sources if source.node != column.node]
    if len(others) < 2 or column.distinct < 2:
        return
    top = column.top
    at_top = np.array([source.values[top] for source in others])
    close = np.abs(np.outer(at_top, at_top) - column.values[top]) <= LOOSEST * column.spread
    for i, j in np.argwhere(np.triu(close, 1)):
        a, b = others[i], others[j]
        matches = all(_is_product(column, a, b, rows) for rows in (slice(FIRST_ROWS), slice(None)))
        # A column that repeats another is not a product, though multiplying by 1 would give it.
        if matches and not any(np.array_equal(column.values, each.values) for each in (a, b)):
            yield Binary("*", a.node, b.node)


def formulas_among(
    columns: Mapping[str, StoredColumn], sources: Sequence[StoredColumn]
) -> list[tuple[str, Node]]:
    """Every formula that gives one of `columns` from `sources`, the likeliest first.

    If a is the square of b, then b is the root of a. What was computed has the more decimals.
    """
    if len(sources) > MOST_COLUMNS:
        return []
    with np.errstate(all="ignore"):
        found = [
            (name, node)
            for search in (power_of, logarithm_of, product_of)
            for name, column in columns.items()
            for node in search(column, sources)
        ]

    def doubt(pair: tuple[str, Node]) -> tuple[bool, bool]:
        name, node = pair
        used = [source for source in sources if source.node in walk(node)]
        is_root = any(isinstance(part, Call) and part.function == "sqrt" for part in walk(node))
        return any(source.decimals > columns[name].decimals for source in used), is_root

    return sorted(found, key=doubt)


def _varied(column: StoredColumn, sources: Sequence[StoredColumn]) -> list[StoredColumn]:
    """The sources that may give `column`. Both need three values or more, since any function fits two."""
    if column.distinct < 3:
        return []
    return [source for source in sources if source.node != column.node and source.distinct > 2]


def _follows(column: StoredColumn, source: StoredColumn, function: Callable[..., Floats]) -> bool:
    # This rules out nearly every pair before the columns' rounding, which takes all their rows, is needed.
    gaps = np.abs(function(source.values[:FIRST_ROWS]) - column.values[:FIRST_ROWS])
    if not (gaps <= LOOSEST * column.spread).all():
        return False
    for rows in (slice(FIRST_ROWS), slice(None)):
        x = source.values[rows]
        computed = function(x)
        if not column.is_near(computed, np.abs(function(x + source.rounding[rows]) - computed), rows).all():
            return False
    return True


def _is_product(column: StoredColumn, a: StoredColumn, b: StoredColumn, rows: slice) -> bool:
    x, z = a.values[rows], b.values[rows]
    return bool(
        column.is_near(x * z, np.abs(x) * b.rounding[rows] + np.abs(z) * a.rounding[rows], rows).all()
    )


def _raised(node: Node, power: float) -> Node:
    if power == 0.5:
        return Call("sqrt", (node,))
    raised = node if abs(power) == 1 else Binary("^", node, Number(abs(power)))
    return raised if power > 0 else Binary("/", Number(1.0), raised)


def _over(node: Node, unit: float) -> Node:
    if unit == 1:
        return node
    return Binary("/", node, Number(unit)) if unit > 1 else Binary("*", node, Number(float(round(1 / unit))))

"""The variables that a test is of, on the rows that have them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportError
from reportgen.expressions import Binary, Name, Node, columns_in, deparse, level_text, parse, row_filter
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Floats, Value
from reportgen.numbers import counted
from reportgen.stats.arguments import as_frame

Of: TypeAlias = str | Sequence[str]

# The ways to write `of`.
ONE, PAIR, BY_GROUP = "x", "[x, y]", "x ~ group"


@dataclass(frozen=True, eq=False)
class Categories:
    levels: tuple[Any, ...]
    codes: NDArray[np.intp]  # each row's position among the levels

    @property
    def names(self) -> list[str]:
        return list(map(level_text, self.levels))

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.levels))


class Sample:
    """The variables of a test, on the rows that have them all.

    `rows` are the positions used, and `values` holds each of the `nodes` on them.
    """

    def __init__(self, data: pd.DataFrame, nodes: Sequence[Node], subset: Node | None = None) -> None:
        self.data, self.nodes, self.subset = data, tuple(nodes), subset
        whole = list(map(Scope(data).column, nodes))
        for value in whole:
            value.refuse_non_finite()
        chosen = row_filter(subset, data) if subset else np.ones(len(data), bool)
        self.rows = np.flatnonzero(chosen & ~np.any([value.missing for value in whole], axis=0))
        self.values: list[Value] = [
            replace(value, data=value.data[self.rows], rows=data.index[self.rows], undefined=False)
            for value in whole
        ]
        self.n = len(self.rows)
        self.excluded_rows = int((~chosen).sum())
        self.missing_rows = len(data) - self.n - self.excluded_rows

    @property
    def labels(self) -> list[str]:
        return list(map(deparse, self.nodes))

    @property
    def columns(self) -> set[str]:
        nodes = filter(None, [*self.nodes, self.subset])
        return {name for node in nodes for name in columns_in(node, self.data.columns)}

    def require_rows(self, least: int) -> None:
        if self.n < least:
            raise ReportError(
                f"the test needs at least {counted(least, 'row')} with {' and '.join(self.labels)}, "
                f"but has {self.n}",
                "Look for missing values, and at `subset` and `where`.",
            )

    def numbers(self, position: int) -> Floats:
        return self.values[position].numbers()

    def categories(self, position: int) -> Categories:
        """The levels that occur, in order."""
        self.values[position].refuse_stray_word()
        factor = self.values[position].as_factor()
        return Categories(factor.levels, factor.data.astype(np.intp))

    def two_groups(self) -> Categories:
        """The groups that the variable after the ~ makes."""
        groups, label = self.categories(1), self.labels[1]
        if len(groups.levels) != 2:
            listed = ", ".join(groups.names[:6]) + ", …" * (len(groups.levels) > 6)
            raise ReportError(
                f"the test compares two groups, but {label} has {len(groups.levels):,}: {listed}",
                "The groups come after the ~. Choose two of them with `subset`."
                if len(groups.levels) > 2
                else "The other group may have been left out by missing values, `subset` or `where`.",
            )
        return groups


def read_sample(of: Of, data: Any, subset: str | None, forms: Sequence[str], example: str) -> Sample:
    """The sample that `of` names.

    `forms` are the ways of writing `of` that the test takes, and `example` shows one.
    """
    frame = as_frame(data)
    texts = [of] if isinstance(of, str) else list(of)
    if not all(isinstance(text, str) for text in texts):
        raise ReportError(
            "'of' names the variables, and does not hold their values", f"For example, {example}."
        )
    nodes = [Name(text) if text in frame.columns else parse(text) for text in texts]
    form = {1: ONE, 2: PAIR}.get(len(nodes))
    match nodes:
        case [Binary("~", left, right)]:
            form, nodes = BY_GROUP, [left, right]
    if form not in forms:
        raise ReportError(f"this test is of {' or of '.join(forms)}", f"For example, {example}.")
    for node in nodes:
        if not columns_in(node, frame.columns):
            raise ReportError(f"{deparse(node)} is a constant", "Name a column of the data, without quotes.")
    if form == BY_GROUP and isinstance(nodes[1], Binary) and nodes[1].op in ("+", "*", ":"):
        raise ReportError("one variable makes the groups", f"For example, {example}. For more, fit a model.")
    sample = Sample(frame, nodes, parse(subset) if subset else None)
    sample.require_rows(1)
    return sample

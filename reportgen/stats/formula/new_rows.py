"""Rows to predict at: the values that a user gives, completed by typical ones."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions import Call, Name, Node, columns_in, deparse, level_text, levels_of
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import is_number
from reportgen.expressions.nodes import walk
from reportgen.expressions.signatures import FACTOR_MAKERS
from reportgen.stats.formula.definitions import definitions, expanded, model_columns
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.stored_columns import FIRST_ROWS
from reportgen.stats.formula.terms import is_call

MOST_POINTS = 100


class Inputs:
    """The variables that a new row needs, for the predictors, offsets and weight.

    `table` has them on the rows used. The columns in `computed`, such as a stored square, follow from them.
    `named` are the columns that a user gave values for: a logarithm may be given in place of its source.
    """

    def __init__(self, design: Design, named: Iterable[str] = ()) -> None:
        self.design, self._used = design, model_columns(design)
        known = definitions(design)
        reads = [*self._used, *(source for node in known.values() for source in self._read_by(node))]
        named = {_column_name(key, self._used) for key in named}
        self.computed: Mapping[str, Node] = {
            name: node
            for name, node in known.items()
            if name not in named or any(s in named or reads.count(s) > 1 for s in self._read_by(node))
        }
        names = dict.fromkeys(source for name in self._used for source in self.variables_in(Name(name)))
        table = design.data[list(names)]
        self.table = table if len(design.rows) == len(table) else table.iloc[design.rows]

    def _read_by(self, node: Node) -> tuple[str, ...]:
        return columns_in(node, self.design.data.columns)

    def variables_in(self, node: Node) -> tuple[str, ...]:
        """The variables that an expression depends on."""
        return self._read_by(expanded(node, self.computed))

    @cached_property
    def categories(self) -> list[str]:
        """The variables that have nothing between their values."""
        design, table = self.design, self.table
        nodes = [*design.parsed.variables.values(), *([design.weights_node] if design.weights_node else [])]
        factored = [
            design.scope.arguments(part)["x"].node
            for node in nodes
            for part in walk(node)
            if isinstance(part, Call) and is_call(part, *FACTOR_MAKERS)
        ]
        return [name for name in table if table[name].dtype.kind not in "iuf" or Name(name) in factored]

    def is_counted(self, name: str) -> bool:
        """Whether the variable is a category or a 0/1 column, whose typical value is its commonest."""
        column = self.table[name]
        return name in self.categories or all(
            rows.isin((0, 1)).all() for rows in (column.head(FIRST_ROWS), column)
        )

    @cached_property
    def typical(self) -> dict[str, Any]:
        """The commonest value of a category or a 0/1 column, the first on a tie; otherwise the median."""

        def of(column: pd.Series) -> Any:
            if not self.is_counted(str(column.name)):
                return float(f"{column.median():.15g}")
            counts = column.value_counts().to_dict()
            return max(levels_of(column), key=lambda level: counts.get(level, 0))

        return {name: of(self.table[name]) for name in self.table.columns}

    def row(self, position: int) -> dict[str, Any]:
        """The variables in one of the rows used."""
        return {name: self.table[name].iloc[[position]].tolist()[0] for name in self.table.columns}

    def values(self, name: str, typed: Any) -> list[Any]:
        """What a user typed for one variable, as a list of values as the data hold them."""
        values = typed if isinstance(typed, list) else [typed]
        if not values or any(value is None or value == "" for value in values):
            raise ReportError(
                f"in 'at', {name} lacks a value", "Give one, or leave it out for a typical one."
            )
        if len(values) > MOST_POINTS:
            raise ReportError(f"in 'at', {name} has {len(values):,} values; the limit is {MOST_POINTS}")
        return [_level(self.table[name], v) if name in self.categories else _number(name, v) for v in values]

    def variable_named(self, key: str) -> str:
        """The variable that a key of `at` names."""
        name = _column_name(key, [*self.table.columns, *self.computed])
        if name in self.computed:
            sources = " and ".join(self.variables_in(Name(name)))
            raise ReportError(
                f"in 'at', {name} cannot be chosen freely: it is {deparse(self.computed[name])}",
                f"Give {sources} instead, and {name} will follow.",
            )
        if name not in self.table.columns:
            fix = suggest(name, self.table.columns, "columns that it uses")
            raise ReportError(f"in 'at', '{key}' is not a column that the model predicts from", fix)
        return name

    def given(self, at: Mapping[str, Any]) -> dict[str, list[Any]]:
        """The values in `at`, as lists of one length that are read side by side.

        A single value serves for every row. A computed column may be given too, if it agrees with what it is
        computed from.
        """
        spare = {key: at[key] for key in at if _column_name(key, self.computed) in self.computed}
        names = {key: self.variable_named(key) for key in at if key not in spare}
        given = {name: self.values(name, at[key]) for key, name in names.items()}
        count = max(map(len, given.values()), default=1)
        for name, values in given.items():
            if len(values) not in (1, count):
                raise ReportError(
                    f"in 'at', {name} has {len(values)} values but another column has {count}",
                    "The lists are read side by side, a point at a time. Make them equally long.",
                )
        given = {name: values * (count // len(values)) for name, values in given.items()}
        for key, typed in spare.items():
            if not _agrees(typed, self.rows(given)[_column_name(key, self.computed)].tolist()):
                self.variable_named(key)
        return given

    def rows(self, values: Mapping[str, Any]) -> pd.DataFrame:
        """A table of `values`, lists or single ones, with rows counted from 1.

        Variables that are left out take typical values, and the computed columns come last.
        """
        values = self.typical | dict(values)
        count = max((len(each) for each in values.values() if isinstance(each, list)), default=1)
        new = pd.DataFrame(values, index=pd.RangeIndex(1, count + 1))
        for name in self.table.columns:
            new[name] = self._like_the_data(name, new[name])
        for name, node in self.computed.items():
            value = Scope(new).column(node)
            value.refuse_non_finite()
            new[name] = self._like_the_data(name, value.series())
        return new

    def _like_the_data(self, name: str, column: pd.Series) -> Any:
        dtype = self.design.data[name].dtype
        if not isinstance(dtype, pd.CategoricalDtype):
            return column
        levels = {level_text(level): level for level in dtype.categories}
        return pd.Categorical([levels.get(level_text(each)) for each in column.tolist()], dtype=dtype)


def _column_name(key: Any, names: Iterable[str]) -> str:
    return str(key) if key in names else str(key).strip("`")


def _agrees(typed: Any, computed: list[Any]) -> bool:
    """Whether the typed values are the computed ones, to about three digits."""
    values = typed if isinstance(typed, list) else [typed] * len(computed)
    return len(values) == len(computed) and all(
        np.isclose(float(a), float(b), rtol=5e-3)
        if is_number(str(a)) and is_number(str(b))
        else level_text(a) == level_text(b)
        for a, b in zip(values, computed, strict=True)
    )


def _level(column: pd.Series, value: Any) -> Any:
    known = {level_text(level): level for level in levels_of(column)}
    if level_text(value) in known:
        return known[level_text(value)]
    # YAML has already turned true into a truth value and 2.50 into a number, whatever the column holds.
    for text, level in known.items():
        if isinstance(value, bool) and text.upper() == level_text(value):
            return level
        if is_number(text) and is_number(str(value)) and float(text) == float(value):
            return level
    raise ReportError(
        f"{column.name} has no level '{value}' in the rows that the model was fitted to",
        suggest(str(value), known, "levels"),
    )


def _number(name: str, value: Any) -> float:
    if not is_number(str(value)) or not math.isfinite(float(value)):
        raise ReportError(
            f"in 'at', {name} should be a number, not '{value}'", "For several, write [1, 2.5]."
        )
    return float(value)

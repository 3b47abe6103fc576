"""Rows to predict at: the values that a user gives, completed by typical ones."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions import Call, Name, Node, columns_in, level_text, levels_of
from reportgen.expressions.evaluation.values import is_number
from reportgen.expressions.nodes import walk
from reportgen.expressions.signatures import FACTOR_MAKERS
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.terms import is_call

MOST_POINTS = 100


def _nodes(design: Design) -> list[Node]:
    nodes = [variable.node for variable in design.variables.values()]
    nodes += [design.parsed.variables[label] for label in design.offset_labels]
    return [*nodes, design.weights_node] if design.weights_node else nodes


def inputs(design: Design) -> pd.DataFrame:
    """On the rows used, the columns that a new row needs: for the predictors, offsets and weight."""
    names = dict.fromkeys(name for node in _nodes(design) for name in columns_in(node, design.data.columns))
    return design.data[list(names)].iloc[design.rows]


def categorical(design: Design, table: pd.DataFrame) -> list[str]:
    """The columns that have nothing between their values."""
    factored = [
        design.scope.arguments(part)["x"].node
        for node in _nodes(design)
        for part in walk(node)
        if isinstance(part, Call) and is_call(part, *FACTOR_MAKERS)
    ]
    return [name for name in table.columns if table[name].dtype.kind not in "iuf" or Name(name) in factored]


def typical(table: pd.DataFrame, categories: list[str]) -> dict[str, Any]:
    """The commonest level of each category, the first on a tie, and the median of each other column."""

    def of(column: pd.Series) -> Any:
        if column.name not in categories:
            return float(f"{column.median():.15g}")
        counts = column.value_counts().to_dict()
        return max(levels_of(column), key=lambda level: counts.get(level, 0))

    return {name: of(table[name]) for name in table.columns}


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


def given_values(at: Mapping[str, Any], table: pd.DataFrame, categories: list[str]) -> dict[str, list[Any]]:
    """Lists of one length, of values as the data hold them. A single value serves for every row."""
    given = {}
    for key, typed in at.items():
        name = str(key) if key in table.columns else str(key).strip("`")
        if name not in table.columns:
            fix = suggest(name, table.columns, "columns that it uses")
            raise ReportError(f"in 'at', '{key}' is not a column that the model predicts from", fix)
        values = typed if isinstance(typed, list) else [typed]
        if not values or any(value is None or value == "" for value in values):
            raise ReportError(
                f"in 'at', {name} lacks a value", "Give one, or leave it out for a typical one."
            )
        if len(values) > MOST_POINTS:
            raise ReportError(f"in 'at', {name} has {len(values):,} values; the limit is {MOST_POINTS}")
        given[name] = [_level(table[name], v) if name in categories else _number(name, v) for v in values]
    count = max(map(len, given.values()), default=1)
    for name, values in given.items():
        if len(values) not in (1, count):
            raise ReportError(
                f"in 'at', {name} has {len(values)} values but another column has {count}",
                "The lists are read side by side, a point at a time. Make them equally long.",
            )
    return {name: values * (count // len(values)) for name, values in given.items()}


def as_rows(values: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    """A table of `values`, lists or single ones, with rows counted from 1 and the factors of `table`."""
    count = max((len(each) for each in values.values() if isinstance(each, list)), default=1)
    new = pd.DataFrame(dict(values), index=pd.RangeIndex(1, count + 1))
    for name in table.select_dtypes("category").columns:
        levels = dict(
            zip(map(level_text, table[name].cat.categories), table[name].cat.categories, strict=True)
        )
        new[name] = pd.Categorical([levels[level_text(each)] for each in new[name]], dtype=table[name].dtype)
    return new

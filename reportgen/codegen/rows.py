"""Which rows a model uses, as a condition that Python and R can both state."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.expressions import Binary, Call, Group, Name, Node, Number, Unary, columns_in, row_filter
from reportgen.expressions.evaluation.values import Mask
from reportgen.expressions.nodes import walk
from reportgen.expressions.signatures import BASES, FACTOR_MAKERS, SUMMARIES
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.response import response_parts
from reportgen.stats.formula.terms import is_call
from reportgen.stats.formula.variables import source_of

_READ_WHOLE_COLUMN = (
    *SUMMARIES,
    *BASES,
    *FACTOR_MAKERS,
    "quantile",
    "scale",
    "cut",
    "as.numeric",
    "as.integer",
)


@dataclass(frozen=True)
class RowsUsed:
    """The rows that have all the `complete` columns and meet the `conditions`, less those at `also_dropped`.

    A model that was refitted on fewer rows needs the `borrowed` columns to be complete as well.
    """

    complete: list[str]
    borrowed: list[str]
    conditions: list[Node]
    also_dropped: list[int]


def rows_used(design: Design) -> RowsUsed:
    data, scope = design.data, design.scope
    complete: list[str] = []
    conditions = [design.subset_node] if design.subset_node else []
    keep = row_filter(design.subset_node, data) if design.subset_node else np.ones(len(data), bool)
    used = np.zeros(len(data), bool)
    used[design.rows] = True

    def explains(absent: Mask) -> bool:
        """Drop the `absent` rows if that brings us closer to the rows used, and return whether it did."""
        if (absent & used).any() or not (absent & keep).any():
            return False
        keep[absent] = False
        return True

    weights = [design.weights_node] if design.weights_node else []
    counts = response_parts(design.response_node)
    for node in [*counts, *design.parsed.variables.values(), *weights] if design.missing_rows else []:
        complete += [
            name for name in columns_in(node, data.columns) if explains(data[name].isna().to_numpy())
        ]
        if explains((source := source_of(node, scope)).missing):
            conditions.append(is_present(source.node))
    totals = [Binary("+", *map(operand, counts))] if len(counts) == 2 else []
    for node in [*weights, *totals] if design.zero_weight_rows else []:
        if explains(scope.column(node).data == 0):
            conditions.append(Binary(">", operand(node), Number(0)))
    others = data.columns if (keep & ~used).any() else []
    borrowed = [name for name in others if explains(data[name].isna().to_numpy())]
    return RowsUsed(complete, borrowed, conditions, np.flatnonzero(keep & ~used).tolist())


def is_present(node: Node) -> Node:
    return Unary("!", Call("is.na", (node,)))


def operand(node: Node) -> Node:
    """`node`, in parentheses unless it is arithmetic."""
    return Group(node) if isinstance(node, Binary | Unary) and node.op not in "+-*/^" else node


def all_of(conditions: list[Node]) -> Node:
    if len(conditions) == 1:
        return conditions[0]
    parts = [Group(node) if isinstance(node, Binary) and node.op == "|" else node for node in conditions]
    return reduce(lambda left, right: Binary("&", left, right), parts)


def library_subset(design: Design, selection: RowsUsed) -> Node | None:
    """The `subset` that makes lm() use the design's rows, `also_dropped` apart."""
    conditions = [design.subset_node] if design.subset_node else []
    conditions += [is_present(Name(name)) for name in selection.borrowed]
    return all_of(conditions) if conditions else None


def needs_all_rows(design: Design, node: Node) -> bool:
    """Whether `node` must be computed before rows are dropped, as a mean or a knot must."""
    return len(design.rows) < len(design.data) and any(
        is_call(each, *_READ_WHOLE_COLUMN) for each in walk(node)
    )


def without_level_order(design: Design, node: Node) -> Node:
    """`node` without the calls around it that only choose or order its levels."""
    while isinstance(node, Call) and is_call(node, *FACTOR_MAKERS):
        arguments = design.scope.arguments(node)
        if "labels" in arguments:
            break
        node = arguments["x"].node
    return node

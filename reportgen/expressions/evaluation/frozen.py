"""An expression that means on new rows what it meant on the data."""

from collections.abc import Sequence
from typing import Any

from reportgen.expressions.evaluation.factors import breaks_of, chosen_levels
from reportgen.expressions.evaluation.functions import centre_and_spread
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import is_number
from reportgen.expressions.nodes import (
    Binary,
    Call,
    Group,
    Logical,
    Name,
    Node,
    Number,
    String,
    Unary,
    children,
    fold,
    with_children,
)
from reportgen.expressions.quoting import level_text
from reportgen.expressions.signatures import SUMMARIES, bind, function_of


def _constant(item: Any) -> Node:
    if isinstance(item, bool):
        return Logical(item)
    if not isinstance(item, int | float):
        return String(level_text(item))
    size: Node = Name("Inf") if abs(item) == float("inf") else Number(float(abs(item)))
    return Unary("-", size) if item < 0 else size


def _operand(item: float) -> Node:
    return Group(_constant(item)) if item < 0 else _constant(item)


def _listed(items: Sequence[Any]) -> Node:
    return Call("c", tuple(map(_constant, items)))


def _factor(node: Node, levels: Sequence[Any], ordered: bool, *more: tuple[str, Node]) -> Node:
    order = [("ordered", Logical(True))] * ordered
    return Call("factor", (node,), (("levels", _listed(levels)), *more, *order))


def frozen(node: Node, scope: Scope) -> Node:
    """`node`, with what it takes from whole columns written out: means, breaks and the order of levels."""

    def visit(each: Node, parts: list[Node]) -> Node:
        if isinstance(each, Binary) and each.op in ("<", "<=", ">", ">="):
            sides = zip(parts, map(scope.value, children(each)), strict=True)
            parts = [_factor(part, side.levels, True) if side.ordered else part for part, side in sides]
        if not isinstance(each, Call):
            return with_children(each, parts)
        function, a, given = function_of(each), scope.arguments(each), bind(each, parts)
        if function in (*SUMMARIES, "quantile"):
            values = scope.value(each).data.tolist()
            return _operand(values[0]) if len(values) == 1 else _listed(values)
        if function == "scale":
            centre, spread = map(float, centre_and_spread(a))
            return Group(
                Binary("/", Group(Binary("-", Group(given["x"]), _operand(centre))), _operand(spread))
            )
        if function == "cut":
            others = tuple((name, part) for name, part in given.items() if name not in ("x", "breaks"))
            return Call("cut", (given["x"], _listed(breaks_of(a).tolist())), others)
        if function in ("factor", "as.factor", "ordered"):
            labels = [("labels", given["labels"])] if "labels" in given else []
            return _factor(given["x"], chosen_levels(a), scope.value(each).ordered, *labels)
        if function in ("relevel", "as.numeric", "as.integer") and not a["x"].is_numeric:
            numerals = a["x"].kind == "text" and function != "relevel" and all(map(is_number, a["x"].levels))
            if not numerals:
                parts = [
                    _factor(part, a["x"].levels, False) if part is given["x"] else part for part in parts
                ]
        return with_children(each, parts)

    return fold(node, visit)

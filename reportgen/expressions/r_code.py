"""A tree as R code that gives our values."""

from collections.abc import Sequence

import pandas as pd

from reportgen.expressions.deparse import deparse
from reportgen.expressions.evaluation import Scope
from reportgen.expressions.nodes import (
    Binary,
    Call,
    Name,
    Node,
    Number,
    String,
    children,
    fold,
    with_children,
)
from reportgen.expressions.quoting import level_text
from reportgen.expressions.signatures import MODEL_ONLY, bind, function_of
from reportgen.expressions.values import Value, is_number


def to_r(node: Node, frame: pd.DataFrame | None = None) -> str:
    """Code for use inside with() or subset(). Given the `frame`, it also avoids the traps of `for_r`."""
    return deparse(node if frame is None else for_r(node, frame), exact=True)


def for_r(node: Node, frame: pd.DataFrame) -> Node:
    """`node`, changed only where R would answer otherwise than we do.

    R's integers overflow; its text columns are factors here, which ifelse() turns into numbers and `<`
    refuses; and it sorts new levels by the locale.
    """
    scope = Scope(frame)
    if isinstance(node, Call) and function_of(node) in MODEL_ONLY:
        return with_children(node, [for_r(part, frame) for part in children(node)])

    def visit(each: Node, below: list[tuple[Node, Value]]) -> tuple[Node, Value]:
        values = [value for _, value in below]
        value = scope.step(each, values)
        return _adjusted(with_children(each, [part for part, _ in below]), values, value), value

    return fold(node, visit)[0]


def sorts_alike(labels: Sequence[str]) -> bool:
    """Whether R puts `labels` in this order in every locale."""
    plain = all(label.isascii() and label.isalnum() for label in labels)
    return plain and list(labels) == sorted(labels) == sorted(labels, key=str.casefold)


def _with_level_order(node: Node, value: Value) -> Node:
    """`node` as a factor with the levels of `value`, unless R would choose those anyway."""
    if sorts_alike(labels := list(map(level_text, value.as_factor().levels))):
        return node
    return Call("factor", (node,), (("levels", Call("c", tuple(map(String, labels)))),))


def _adjusted(node: Node, inputs: list[Value], value: Value) -> Node:
    def converted(function: str, wanted: list[bool]) -> Node:
        parts = zip(children(node), wanted, strict=True)
        return with_children(node, [Call(function, (part,)) if wrap else part for part, wrap in parts])

    is_label = [not each.is_numeric and each.rows is not None and each.kind != "date" for each in inputs]
    match node:
        case Binary("+" | "-" | "*", left, right) if not isinstance(left, Number) and not isinstance(
            right, Number
        ):
            whole = all(((each.data % 1 == 0) | each.missing).all() for each in inputs)
            return converted("as.numeric", [whole and bool((abs(value.data) >= 2**31).any()), False])
        case Binary("<" | "<=" | ">" | ">=") if not any(each.ordered for each in inputs):
            return converted("as.character", is_label)
        case Binary("==" | "!=") if all(is_label):
            return converted("as.character", is_label)
        case Call():
            function = function_of(node)
            if function == "ifelse":
                return converted("as.character", is_label)
            if function in ("as.numeric", "as.integer") and inputs[0].kind == "text":
                if not all(map(is_number, inputs[0].levels)):
                    return Call(
                        function, (Call("factor", (_with_level_order(children(node)[0], inputs[0]),)),)
                    )
                return converted("as.character", [isinstance(inputs[0].node, Name)])
            if function in ("factor", "as.factor", "ordered", "relevel"):
                return _with_our_order(node, inputs)
    return node


def _with_our_order(call: Call, inputs: list[Value]) -> Node:
    position = bind(call, range(len(inputs)))
    parts, x = list(children(call)), inputs[position["x"]]
    if "levels" in position or x.kind == "factor" or (x.kind == "text" and isinstance(x.node, Name)):
        return call
    typed = parts[position["x"]]
    part = _with_level_order(typed, x) if x.kind == "text" else typed
    parts[position["x"]] = (
        Call("factor", (part,)) if part is typed and function_of(call) == "relevel" else part
    )
    return with_children(call, parts)

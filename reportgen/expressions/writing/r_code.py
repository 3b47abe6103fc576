"""Write an expression as R code that gives our values."""

from collections.abc import Sequence

import pandas as pd

from reportgen.expressions.deparse import deparse
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Value, is_number
from reportgen.expressions.nodes import (
    Binary,
    Call,
    Name,
    Node,
    Number,
    String,
    children,
    fold,
    ungrouped,
    with_children,
)
from reportgen.expressions.quoting import level_text
from reportgen.expressions.signatures import FACTOR_MAKERS, MODEL_ONLY, bind, function_of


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


def factor_call(node: Node, labels: Sequence[str]) -> Node:
    """factor(node), with its levels listed unless R would choose those anyway."""
    levels = ("levels", Call("c", tuple(map(String, labels))))
    return Call("factor", (node,), () if sorts_alike(labels) else (levels,))


def _adjusted(node: Node, inputs: list[Value], value: Value) -> Node:
    parts = children(node)

    def converted(function: str, wanted: list[bool]) -> Node:
        pairs = zip(parts, wanted, strict=True)
        return with_children(node, [Call(function, (part,)) if wrap else part for part, wrap in pairs])

    def text_as_factor(position: int) -> Node:
        factor = factor_call(parts[position], list(map(level_text, inputs[position].as_factor().levels)))
        return with_children(node, [*parts[:position], factor, *parts[position + 1 :]])

    is_label = [each.kind in ("text", "factor") and each.rows is not None for each in inputs]
    match node:
        case Binary("+" | "-" | "*") if not any(isinstance(part, Number) for part in parts):
            overflows = (abs(value.data) >= 2**31).any()
            if overflows and all(((each.data % 1 == 0) | each.missing).all() for each in inputs):
                return converted("as.numeric", [True, False])
        case Binary("<" | "<=" | ">" | ">=") if not any(each.ordered for each in inputs):
            return converted("as.character", is_label)
        case Binary("==" | "!=") if all(is_label):
            return converted("as.character", is_label)
        case Call() if function_of(node) == "ifelse":
            return converted("as.character", is_label)
        case Call() if function_of(node) in ("as.numeric", "as.integer") and inputs[0].kind == "text":
            is_column = not is_computed_text(inputs[0])
            if all(map(is_number, inputs[0].levels)):
                return converted("as.character", [is_column])
            return node if is_column else text_as_factor(0)
        case Call() if function_of(node) in FACTOR_MAKERS:
            position = bind(node, range(len(parts)))
            x, is_relevel = inputs[position["x"]], function_of(node) == "relevel"
            if "levels" not in position and is_computed_text(x):
                if is_relevel or not sorts_alike(x.as_factor().levels):
                    return text_as_factor(position["x"])
            elif is_relevel and x.kind == "logical":
                return text_as_factor(position["x"])
    return node


def is_computed_text(value: Value) -> bool:
    """Whether the value is text that an expression made.

    The data's own text columns reach R as factors; text from ifelse() does not.
    """
    return value.kind == "text" and not isinstance(ungrouped(value.node), Name)

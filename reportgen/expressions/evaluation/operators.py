"""R's operators, with its rules for NA."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions.deparse import deparse
from reportgen.expressions.evaluation.powers import power
from reportgen.expressions.evaluation.values import Floats, Value, is_number, require_same_length, result
from reportgen.expressions.nodes import Binary, Unary
from reportgen.expressions.quoting import level_text

MAX_RANGE = 100_000

ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": power,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip
COMPARISONS = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip


def unary(node: Unary, operand: Value) -> Value:
    if node.op == "~":
        raise ReportError(f"'~' cannot stand in {deparse(node)}", "Write ! for 'not'.")
    x = operand.numbers()
    if node.op == "!":
        return result(node, "logical", np.where(np.isnan(x), np.nan, x == 0), operand)
    return result(node, "number", -x if node.op == "-" else x, operand)


def binary(node: Binary, left: Value, right: Value) -> Value:
    if node.op in ("=", "~"):
        fix = "To compare, write ==." if node.op == "=" else "A formula has one ~, after the response."
        raise ReportError(f"'{node.op}' cannot stand in {deparse(node)}", fix)
    if node.op == ":":
        return _range(node, left, right)
    if node.op == "%in%":
        a, b = _comparable(node, left, right)
        found = np.isin(a, b) | (np.isnan(a) & np.isnan(b).any())
        return result(node, "logical", found, left)
    require_same_length(node, [left, right])
    if node.op not in ARITHMETIC and any(side.is_scalar and np.isnan(side.data[0]) for side in (left, right)):
        raise ReportError(
            f"in {deparse(node)}, one side is always NA", "To find missing values, use is.na()."
        )
    if node.op in COMPARISONS:
        a, b = _comparable(node, left, right)
        truth = np.where(np.isnan(a) | np.isnan(b), np.nan, COMPARISONS[node.op](a, b))
        return result(node, "logical", truth, left, right)
    a, b = left.numbers(), right.numbers()
    if node.op in ARITHMETIC:
        return result(node, "number", ARITHMETIC[node.op](a, b), left, right)
    # One side settles the answer even if the other is NA: FALSE for &, TRUE for |.
    settles = node.op == "|"
    settled = (np.abs(np.sign(a)) == settles) | (np.abs(np.sign(b)) == settles)
    truth = np.where(settled, settles, np.where(np.isnan(a) | np.isnan(b), np.nan, not settles))
    return result(node, "logical", truth, left, right)


def _range(node: Binary, left: Value, right: Value) -> Value:
    if not (left.is_scalar and right.is_scalar):
        raise ReportError(f"in {deparse(node)}, ':' needs a number on each side", "For a product, write *.")
    first, last = left.numbers()[0], right.numbers()[0]
    if not abs(last - first) < MAX_RANGE:
        raise ReportError(f"{deparse(node)} lists more than {MAX_RANGE:,} numbers", "Compare with < and >.")
    return Value(node, "number", first + np.copysign(np.arange(int(abs(last - first)) + 1), last - first))


def _comparable(node: Binary, left: Value, right: Value) -> tuple[Floats, Floats]:
    """Both sides as numbers that compare as the values do."""
    if left.is_numeric and right.is_numeric:
        return left.data, right.data
    if left.rows is None and right.rows is not None:
        return _comparable(node, right, left)[::-1]
    right = like(left, right)
    if left.is_numeric:
        return left.data, right.numbers()
    if right.kind == "number" and left.kind == "text":
        left.refuse_stray_word()
        if not all(map(is_number, left.levels)):
            left.numbers()
    theirs = right.as_factor().levels
    if node.op in ("==", "!=", "%in%"):
        levels = [*left.levels, *theirs]
    elif left.ordered:
        levels = list(left.levels)
    elif left.kind == right.kind == "date" or all(map(_is_iso_date, [*left.levels, *theirs])):
        levels = sorted({*left.levels, *theirs})
    else:
        raise ReportError(
            f"in {deparse(node)}, {left.label} holds categories, which have no order",
            "Compare them with ==, != or %in%.",
        )
    _refuse_mistyped_level(left, right, only_known=left.ordered and node.op not in ("==", "!=", "%in%"))
    return left.with_levels(levels).data, right.with_levels(levels).data


def like(column: Value, other: Value) -> Value:
    """`other` read as the kind of thing that `column` holds, if it is typed text such as "4" or a date."""
    if other.kind != "text" or other.rows is not None:
        return other
    if column.kind == "date":
        try:
            return replace(other, kind="date", levels=tuple(_date(column, text) for text in other.levels))
        except ValueError:
            raise ReportError(f"{other.label} is not a date", 'Write a date as "2024-12-31".') from None
    if column.kind == "number" and all(map(is_number, other.levels)):
        return Value(other.node, "number", other.per_level([float(text) for text in other.levels]))
    if column.kind == "logical" and {*other.levels} <= {"TRUE", "FALSE"}:
        return Value(other.node, "logical", other.per_level([text == "TRUE" for text in other.levels]))
    return other


def _date(column: Value, text: str) -> pd.Timestamp:
    if not _is_iso_date(text) or not all(isinstance(level, pd.Timestamp) for level in column.levels[:1]):
        raise ValueError(text)
    return pd.Timestamp(text, tz=column.levels[0].tz if column.levels else None)


def _is_iso_date(level: Any) -> bool:
    return isinstance(level, str) and re.match(r"\d{4}-\d\d-\d\d", level) is not None


def _refuse_mistyped_level(column: Value, typed: Value, only_known: bool) -> None:
    """Refuse a typed level that seems to be a slip for one of the column's.

    R would match no row with "Setosa" for "setosa", and say nothing.
    """
    known = set(map(level_text, column.levels))
    folded = {label.casefold() for label in known}
    for label in map(level_text, typed.as_factor().levels if typed.rows is None else ()):
        if label not in known and (only_known or label.strip().casefold() in folded):
            raise ReportError(
                f"{column.label} has no level '{label}'", suggest(label, sorted(known), "levels")
            )

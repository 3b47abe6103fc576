"""Write an expression as pandas code that agrees with `evaluate`, no more guarded than the data need."""

from collections.abc import Iterable
from dataclasses import replace
from textwrap import indent

import numpy as np
import pandas as pd

from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.operators import ARITHMETIC, COMPARISONS, like
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Value
from reportgen.expressions.nodes import Binary, Call, Group, Name, Node, Unary, fold, walk
from reportgen.expressions.quoting import level_text, python_string
from reportgen.expressions.signatures import ELEMENTWISE, bind, function_of
from reportgen.expressions.writing.python_calls import (
    as_text,
    call_code,
    condition,
    constant,
    is_finite_scalar,
    is_nullable,
)
from reportgen.expressions.writing.python_syntax import PREFIX, PythonCode, infix, python_list, python_literal

_IN_PYTHON = {"^": "**", "%%": "%", "%/%": "//"}


def to_python(node: Node, frame_name: str, frame: pd.DataFrame) -> str:
    """An expression for a Series, where `frame_name` names `frame` and `np` and `pd` are imported."""
    code = PythonWriter(frame_name, frame).column(node)
    return (code.as_float() if code.value.kind == "number" else code).text


def filter_to_python(node: Node, frame_name: str, frame: pd.DataFrame) -> str:
    """An expression for the mask that `row_filter` gives."""
    return PythonWriter(frame_name, frame).mask(node).text


def without_warnings(statements: str, nodes: Iterable[Node], frame: pd.DataFrame) -> str:
    """`statements`, quietened if they take a function out of its range in rows that ifelse() passes over."""
    calls = (each for node in nodes for each in walk(node) if isinstance(each, Call))
    choices = [call for call in calls if function_of(call) == "ifelse"]
    inner = (each for choice in choices for each in walk(choice) if isinstance(each, Call))
    values = (Scope(frame).value(call) for call in inner if function_of(call) in (*ELEMENTWISE, "log"))
    if all((np.isfinite(value.data) | value.missing).all() for value in values):
        return statements
    opening = 'with np.errstate(all="ignore"):  # np.where computes both choices in every row\n'
    return opening + indent(statements, "    ")


class PythonWriter:
    def __init__(self, frame_name: str, frame: pd.DataFrame) -> None:
        self.frame_name = frame_name
        self.scope = Scope(frame)
        self._may_drop_na: set[int] = set()

    def code(self, node: Node) -> PythonCode:
        return fold(node, self._write)

    def column(self, node: Node) -> PythonCode:
        code = self.code(node)
        if code.value.rows is not None:
            return code
        value = self.scope.column(node)
        dtype = python_string(str(value.series().dtype))
        return PythonCode(f"pd.Series({code.text}, index={self.frame_name}.index, dtype={dtype})", value)

    def mask(self, node: Node) -> PythonCode:
        """Code for a mask that is true where `node` is.

        Under & and | alone, a comparison may take NA as False, as pandas does.
        """

        def joined(each: Node) -> list[Node]:
            if isinstance(each, Binary) and each.op in ("&", "|"):
                return [each.left, each.right]
            return [each.inner] if isinstance(each, Group) else []

        self._may_drop_na = set(map(id, walk(node, joined)))
        code = self.column(node)
        self._may_drop_na = set()
        return condition(code)

    def _write(self, node: Node, parts: list[PythonCode]) -> PythonCode:
        value = self.scope.step(node, [part.value for part in parts])
        match node:
            case Name(name) if value.rows is not None:
                return self._read(name, value)
            case Name("pi"):
                return PythonCode("np.pi", value)
            case Group():
                return replace(parts[0], value=value)
            case Call():
                given = bind(node, parts)
                values = {name: code.value for name, code in given.items()}
                return call_code(Arguments(node, values, self.scope.memory), given, value, self.frame_name)
            case Unary("+" | "-" as op) if value.rows is not None or (
                parts[0].exact and is_finite_scalar(value)
            ):
                return PythonCode(op + parts[0].as_float().within(PREFIX), value, PREFIX)
            case Unary("!", Call("is.na")) if value.rows is not None:
                return PythonCode(parts[0].text.removesuffix("isna()") + "notna()", value)
            case Unary("!") if value.rows is not None:
                return PythonCode("~" + _logical(parts[0]).within(PREFIX), value, PREFIX)
            case Binary(op) if op in ARITHMETIC and (value.rows is not None or is_finite_scalar(value)):
                return _arithmetic(op, parts[0], parts[1], value)
            case Binary("%in%") if value.rows is not None:
                return _membership(parts[0], parts[1], value)
            case Binary(op) if op in COMPARISONS and value.rows is not None:
                return _comparison(op, parts[0], parts[1], value, id(node) in self._may_drop_na)
            case Binary(op) if value.rows is not None:
                left, right = map(_logical, parts)
                nullable = any(map(is_nullable, (left, right)))
                code = replace(infix(op, left, right, value), exact=nullable)
                return code.then("astype(bool)") if nullable and not np.isnan(value.data).any() else code
        return constant(value)

    def _read(self, name: str, value: Value) -> PythonCode:
        code = PythonCode(f"{self.frame_name}[{python_string(name)}]", value)
        dtype = self.scope.frame[name].dtype
        if value.kind == "logical" and dtype != np.dtype(bool):
            return code.then('astype("boolean")' if value.missing.any() else "astype(bool)")
        if value.kind == "text" and dtype == "string" and dtype.na_value is pd.NA:
            return code.then("astype(str)")
        if value.kind == "number" and dtype != np.dtype(float):
            return replace(code, exact=False) if dtype == np.dtype(np.int64) else code.then("astype(float)")
        return code


def _arithmetic(op: str, left: PythonCode, right: PythonCode, value: Value) -> PythonCode:
    left, right = left.as_operand(), right.as_operand()
    if not (left.exact or right.exact or op == "/"):
        if right.value.rows is None:
            right = right.as_float()
        else:
            left = left.as_float()
    return infix(_IN_PYTHON.get(op, op), left, right, value)


def _logical(code: PythonCode) -> PythonCode:
    if code.value.kind == "logical":
        return code
    truth = replace(code.value, kind="logical")
    has_gaps = code.value.rows is not None and np.isnan(code.value.data).any()
    return infix("!=", code.then('astype("Float64")') if has_gaps else code, PythonCode("0", truth), truth)


def _as_levels_of(column: Value, typed: Value) -> list[object]:
    """The typed constants in the form that `column` holds them, so that 4 finds the level "4"."""
    known = {level_text(level): level for level in column.levels}
    return [known.get(level_text(item), item) for item in like(column, typed).items()]


def _membership(left: PythonCode, right: PythonCode, value: Value) -> PythonCode:
    if right.value.rows is not None:
        sides = [side.as_float() if left.value.is_numeric else as_text(side) for side in (left, right)]
        return PythonCode(sides[0].then(f"isin({sides[1].text})").text, value)
    items = _as_levels_of(left.value, right.value)
    found = PythonCode(
        left.then(f"isin({python_list(item for item in items if item is not None)})").text, value
    )
    return infix("|", found, left.then("isna()"), value) if None in items else found


def _comparison(op: str, left: PythonCode, right: PythonCode, value: Value, may_drop_na: bool) -> PythonCode:
    sides = [left, right]
    for position, (side, other) in enumerate([(left, right), (right, left)]):
        if side.value.rows is None and not (side.value.is_numeric and other.value.is_numeric):
            sides[position] = PythonCode(
                python_literal(_as_levels_of(other.value, side.value)[0]), side.value
            )
        elif side.value.kind == "factor" and not _compares_itself(op, side.value, other.value):
            sides[position] = side.then("astype(str)")
    gaps = [side for side in (left, right) if np.isnan(side.value.data).any()]
    plain = infix(op, sides[0], sides[1], value)
    if not gaps:
        return plain
    if may_drop_na and all(side.value.kind != "logical" for side in gaps):
        for side in gaps if op == "!=" else []:
            plain = infix("&", plain, side.then("notna()"), value)
        return replace(plain, exact=False)
    unknown = " | ".join(side.then("isna()").text for side in gaps)
    return replace(plain.then(f'astype("boolean").mask({unknown})'), apart=(plain.text, unknown))


def _compares_itself(op: str, factor: Value, other: Value) -> bool:
    """Whether a factor can be compared without being turned into text.

    pandas compares a Categorical only with a constant or its own kind, and by size only if ordered.
    """
    return factor.ordered if op not in ("==", "!=") else other.rows is None or other.is_numeric

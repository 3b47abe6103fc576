"""The value of an expression on a table."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions.deparse import deparse
from reportgen.expressions.evaluation import operators
from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.functions import FUNCTIONS
from reportgen.expressions.evaluation.values import Mask, Value, from_series
from reportgen.expressions.nodes import (
    CONSTANTS,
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
    walk,
)
from reportgen.expressions.quoting import r_name
from reportgen.expressions.signatures import MODEL_ONLY, bind, function_of


def evaluate(node: Node, frame: pd.DataFrame) -> pd.Series:
    """`node` in each row, as inside I(). A result that is infinite or undefined is an error."""
    value = Scope(frame).column(node)
    value.refuse_non_finite()
    return value.series()


def row_filter(node: Node, frame: pd.DataFrame) -> Mask:
    """The rows where the condition `node` is TRUE, and so not NA."""
    return Scope(frame).condition(node).data == 1


@dataclass(frozen=True)
class Scope:
    """A table, and the `memory` of what functions took from whole columns, which new data must share."""

    frame: pd.DataFrame
    memory: dict[str, Any] = field(default_factory=dict)

    def value(self, node: Node) -> Value:
        # An unknown function explains a fault better than the arguments given to it do.
        for each in walk(node):
            if isinstance(each, Call):
                bind(each, children(each))
        return fold(node, self.step)

    def column(self, node: Node) -> Value:
        """The value of `node`, with a constant repeated down the rows."""
        value = self.value(node)
        if value.rows is not None:
            return value
        if not value.is_scalar:
            raise ReportError(
                f"{value.label} is a list, where a value for each row is needed",
                "Use a column. Rows are chosen by a condition, such as id != 42, and not by their numbers.",
            )
        return replace(value, data=np.repeat(value.data, len(self.frame)), rows=self.frame.index)

    def condition(self, node: Node) -> Value:
        value = self.column(node)
        if value.kind != "logical":
            raise ReportError(
                f"{value.label} is not a condition on the rows",
                'Write a comparison, such as age >= 18 or group != "control".',
            )
        value.refuse_non_finite()
        return value

    def arguments(self, call: Call) -> Arguments:
        given = bind(call, children(call))
        return Arguments(call, {name: self.value(node) for name, node in given.items()}, self.memory)

    def step(self, node: Node, parts: list[Value]) -> Value:
        """The value of `node`, given those of its children."""
        with np.errstate(all="ignore"):
            match node:
                case Number(number):
                    return Value(node, "number", np.array([number], float))
                case Logical(truth):
                    return Value(node, "logical", np.array([truth], float))
                case String(text):
                    return Value(node, "text", np.zeros(1), levels=(text,))
                case Name():
                    return self._named(node)
                case Group():
                    return replace(parts[0], node=node)
                case Unary():
                    return operators.unary(node, *parts)
                case Binary():
                    return operators.binary(node, *parts)
                case Call():
                    if (function := function_of(node)) in MODEL_ONLY:
                        place = (
                            "a binomial model's response" if function == "cbind" else "a term of a formula"
                        )
                        raise ReportError(f"{deparse(node)} can only stand by itself, as {place}")
                    return FUNCTIONS[function](Arguments(node, bind(node, parts), self.memory))

    def _named(self, node: Name) -> Value:
        name = node.name
        if name in self.frame.columns:
            if isinstance(series := self.frame[name], pd.DataFrame):
                raise ReportError(f"the data have more than one column called '{name}'", "Rename one.")
            return from_series(node, series)
        if name not in CONSTANTS:
            raise ReportError(f"the data have no column '{name}'", self._fix_for(name))
        constant = CONSTANTS[name]
        return Value(node, "logical" if isinstance(constant, bool) else "number", np.array([constant], float))

    def _fix_for(self, name: str) -> str:
        columns = [column for column in self.frame.columns if isinstance(column, str)]
        if name.casefold() not in map(str.casefold, columns):
            if name.upper() in ("TRUE", "FALSE", "NA"):
                return f"Write {name.upper()}, in capitals."
            if name[-1] in "²³" and name[:-1] in columns:
                return f"Write I({name[:-1]}^{'²³'.index(name[-1]) + 2})."
            for column in columns:
                if r_name(column) != column and name in re.split(r"[^\w.]+", column):
                    return f"Did you mean {r_name(column)}? A name with spaces or signs goes in backticks."
            if self.frame.head(1000).select_dtypes(exclude="number").isin([name]).any(axis=None):
                return f'If you mean the value, put it in quotes: "{name}".'
        return suggest(name, map(r_name, columns), "columns")

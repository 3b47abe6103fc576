"""A model's predictors, and the columns that each gives."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportError
from reportgen.expressions import Call, Node, columns_in, deparse, level_text
from reportgen.expressions.evaluation.factors import recoded
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Floats, Value, is_number
from reportgen.expressions.signatures import BASES
from reportgen.stats.formula.bases import basis, polynomial_contrasts, width_of
from reportgen.stats.formula.terms import is_call

Positions: TypeAlias = NDArray[np.intp]

MAX_ORDERED_LEVELS = 95
# Text with no more values than this is taken as categories, whatever they look like.
FEW_LEVELS = 10

_AMOUNT = re.compile(r"[-+$€£\s]*[0-9.][0-9.,\s]*([eE][-+]?[0-9]+)?[%€]?")


@dataclass(frozen=True, eq=False)
class Variable:
    """One predictor of a formula, such as x, factor(g) or poly(x, 2).

    `source` covers the whole table, so a column of floats is not copied; `rows` are the positions used.
    """

    label: str
    node: Node
    kind: Literal["numeric", "factor", "basis"]
    columns: tuple[str, ...]
    contrasts: str
    source: Value
    rows: Positions
    scope: Scope

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(map(level_text, self.source.levels))

    @property
    def ordered(self) -> bool:
        return self.source.ordered

    @property
    def values(self) -> NDArray[Any]:
        """The values on the rows used: a vector of floats or of level codes, or a basis's matrix."""
        if self.kind == "basis":
            return self._basis
        values = take(self.source.data, self.rows)
        return np.nan_to_num(values, nan=-1).astype(np.intp) if self.kind == "factor" else values

    @cached_property
    def _basis(self) -> Floats:
        assert isinstance(self.node, Call)
        return take(basis(self.scope.arguments(self.node)), self.rows)

    @cached_property
    def coding(self) -> pd.DataFrame | None:
        """A factor's contrasts: a row for each level, and a column for each of its coefficients."""
        if self.kind != "factor":
            return None
        k = len(self.levels)
        if self.ordered:
            matrix = polynomial_contrasts(k)
        elif self.contrasts == "sum":
            matrix = np.vstack([np.eye(k - 1), -np.ones(k - 1)])
        else:
            matrix = np.eye(k)[:, 1:]
        return pd.DataFrame(matrix, list(self.levels), self.suffixes(contrasted=True))

    def suffixes(self, contrasted: bool) -> list[str]:
        """What R adds to the label to name each column."""
        if self.kind == "factor" and not contrasted:
            return list(self.levels)
        if self.kind == "factor":
            numbers = range(1, len(self.levels))
            if self.ordered:
                return [f".{'LQC'[k - 1]}" if k < 4 else f"^{k}" for k in numbers]
            return list(map(str, numbers) if self.contrasts == "sum" else self.levels[1:])
        if self.kind == "basis":
            assert isinstance(self.node, Call)
            if (width := width_of(self.scope.arguments(self.node))) > 1:
                return [str(k + 1) for k in range(width)]
        return [""]

    def multiply(self, block: Floats, contrasted: bool, repeats: int) -> None:
        """Multiply `block` by this variable's columns, each repeated `repeats` times, in a cycle."""
        values = self.values
        if self.kind == "factor":
            coding = self.coding if contrasted else None
            table = np.eye(len(self.levels)) if coding is None else coding.to_numpy()
            # A missing level's code, -1, picks this last row.
            table = np.vstack([table, np.full(table.shape[1], np.nan)])
        else:
            table = values if self.kind == "basis" else values[:, None]
        for j in range(block.shape[1]):
            column = table[:, j // repeats % table.shape[1]]
            block[:, j] *= column[values] if self.kind == "factor" else column

    def on(self, scope: Scope) -> "Variable":
        """The same variable on new data, with the levels that it was fitted with."""
        source = source_of(self.node, scope)
        source.refuse_non_finite()
        source = (
            recoded(source, self.source.levels)
            if self.kind == "factor"
            else replace(source, data=source.numbers())
        )
        return replace(
            self, source=replace(source, ordered=self.ordered), rows=np.arange(len(scope.frame)), scope=scope
        )


def take(values: Floats, rows: Positions) -> Floats:
    """values[rows], for increasing `rows`; no copy if that is all of them."""
    return values if len(rows) == len(values) else values[rows]


def source_of(node: Node, scope: Scope) -> Value:
    """The one column behind a variable: for a basis or an offset, its argument."""
    if isinstance(node, Call) and is_call(node, *BASES, "offset"):
        a = scope.arguments(node)
        argument = a["x"] if "x" in a else a["object"]
        return argument if argument.rows is not None else scope.column(argument.node)
    return scope.column(node)


def predictor(
    node: Node, source: Value, scope: Scope, present: Positions, rows: Positions, contrasts: str
) -> Variable:
    """The variable that a node of the formula stands for.

    As in R, a factor has the levels of the `present` rows, which include those of weight zero.
    """
    kind: Literal["numeric", "factor", "basis"] = "basis" if is_call(node, *BASES) else "numeric"
    columns = columns_in(node, scope.frame.columns)
    if not columns:
        raise ReportError(
            f"{deparse(node)} is a constant, not a predictor", "Name a column of the data in it."
        )
    if kind == "basis" or source.kind in ("number", "date"):
        source.numbers()
    else:
        kind, source = "factor", _on_present_levels(source, present)
    return Variable(deparse(node), node, kind, columns, contrasts, source, rows, scope)


def levels_among(value: Value, rows: Positions) -> tuple[Any, ...]:
    return replace(value, data=take(value.data, rows)).as_factor().levels


def _on_present_levels(value: Value, present: Positions) -> Value:
    if value.kind == "logical":
        return replace(value, levels=(False, True), kind="factor")
    value.refuse_stray_word()
    label, levels = value.label, levels_among(value, present)
    if len(levels) < 2:
        raise ReportError(
            f"{label} has only the level '{level_text(levels[0])}' in the rows that the model uses",
            "A factor needs two levels to compare. Remove it from the formula.",
        )
    if value.kind == "text" and len(levels) > FEW_LEVELS:
        _refuse_false_categories(label, levels, len(present))
    if value.ordered and len(levels) > MAX_ORDERED_LEVELS:
        raise ReportError(
            f"{label} has {len(levels):,} ordered levels; the limit is {MAX_ORDERED_LEVELS}",
            f"Write factor({label}, ordered = FALSE).",
        )
    if len(set(map(level_text, levels))) < len(levels):
        raise ReportError(f"{label} has levels that differ only by rounding error", "Use round() inside it.")
    return value.with_levels(levels)


def _refuse_false_categories(label: str, levels: tuple[str, ...], rows: int) -> None:
    otherwise = f"For a coefficient per value, write factor({label})."
    if all(map(_AMOUNT.fullmatch, levels)):
        odd = next((level for level in levels if not is_number(level)), None)
        fix = "Remove the signs and separators in the data." if odd else f"Write as.numeric({label})."
        raise ReportError(
            f"{label} holds numbers as text, such as '{odd or levels[0]}'", f"{fix} {otherwise}"
        )
    if len(levels) > 0.9 * rows:
        raise ReportError(
            f"{label} is text with {len(levels):,} different values in {rows:,} rows, like an ID",
            f"Leave it out (after a dot, write - {label}). {otherwise}",
        )

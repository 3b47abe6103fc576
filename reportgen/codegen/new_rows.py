"""Code that turns a table called `new` into rows of X, a column at a time, as the data's rows were turned."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import Any

import pandas as pd

from reportgen.codegen.literals import literal
from reportgen.codegen.r_matrices import RMatrices, defeats_r_poly
from reportgen.codegen.rows import without_level_order
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import (
    Call,
    Name,
    Node,
    columns_in,
    deparse,
    level_text,
    python_string,
    r_name,
    to_r,
)
from reportgen.expressions.evaluation.frozen import frozen
from reportgen.expressions.nodes import children, ungrouped, walk
from reportgen.expressions.signatures import BASES, FACTOR_MAKERS, SUMMARIES, function_of
from reportgen.expressions.writing.python_code import PythonWriter
from reportgen.expressions.writing.python_syntax import python_literal
from reportgen.stats.formula.bases import degree_of, knots_of
from reportgen.stats.formula.design import Design, Variable
from reportgen.stats.formula.terms import is_call

_LEARNERS = (*BASES, *SUMMARIES, "quantile", "scale", "cut")
_POLYNOMIALS = '''\
def poly_at(x_new, x, degree):
    """The polynomials that are orthonormal on x, evaluated at x_new."""
    R = np.linalg.qr(np.vander(x - x.mean(), degree + 1, increasing=True), mode="r")
    powers = np.vander(x_new - x.mean(), degree + 1, increasing=True)
    return (np.linalg.solve(R.T, powers.T).T * np.sign(np.diag(R)))[:, 1:]
'''


class NewRowCode:
    """Writes the code that turns new values into rows of X. `rows` holds every value that `new` will have.

    In the code, its factors are plain columns.
    """

    def __init__(
        self, design: Design, kept: Sequence[int], language: str, source: str, rows: pd.DataFrame
    ) -> None:
        self.design, self.kept, self.source, self.r = design, kept, source, language == "r"
        self.rows = pd.DataFrame({name: rows[name].tolist() for name in rows.columns}, range(len(rows)))
        self.steps: dict[str, str] = {}

    def values(self, items: Sequence[Any]) -> str:
        """A list of a column's values."""
        if not self.r:
            return f"[{', '.join(map(python_literal, items))}]"
        plain = [level_text(item) if isinstance(item, datetime) else item for item in items]
        return literal(plain if len(plain) > 1 else plain[0], "r")

    def table(self, new: pd.DataFrame, computed: Mapping[str, Node]) -> str:
        """The statements that define `new`. `computed` is that of the `Inputs` that made it."""
        typed = self._typed(new.drop(columns=list(computed)))
        return "\n".join([typed, *self.follow("new", computed)])

    def follow(self, table: str, computed: Mapping[str, Node]) -> list[str]:
        """The statements that bring the computed columns of `table` into line with its variables."""
        if self.r:
            codes = {name: f"with({table}, {to_r(node, self.rows)})" for name, node in computed.items()}
            return [f"{table}${r_name(name)} <- {code}" for name, code in codes.items()]
        writer = PythonWriter(table, self.rows)
        return [
            f"{table}[{python_string(name)}] = {writer.column(node).text}" for name, node in computed.items()
        ]

    def _typed(self, new: pd.DataFrame) -> str:
        columns = {name: self.values(new[name].tolist()) for name in new.columns}
        if self.r:
            items = [f"{r_name(name)} = {code}" for name, code in columns.items()] or ["row.names = 1"]
            odd = any(r_name(name) != name for name in columns)
            return wrapped("new <- data.frame(", items + ["check.names = FALSE"] * odd, ")")
        items = [f"{python_string(name)}: {code}" for name, code in columns.items()]
        return wrapped("new = pd.DataFrame({", items, f"}}, index=range(1, {len(new) + 1}))")

    @property
    def function(self) -> str:
        """The definition of model_rows(new), whose result has the kept columns."""
        design = self.design
        columns = ["rep(1, nrow(new))" if self.r else "np.ones(len(new))"] * design.intercept
        for term in design.terms:
            pairs = zip(term.variables, term.contrasted, strict=True)
            parts = [self._columns(design.variables[label], contrasted) for label, contrasted in pairs]
            for choice in product(*reversed(parts)):
                columns.append(" * ".join(_factor(c) if len(choice) > 1 else c for c in reversed(choice)))
        columns = [columns[j] for j in self.kept]
        body = [f"{name} {'<-' if self.r else '='} {code}" for code, name in self.steps.items()]
        if self.r:
            lines = "\n".join([*body, wrapped("cbind(", columns, ")")]).replace("\n    ", "\n  ").split("\n")
            return "\n".join(["model_rows <- function(new) {", *(f"  {line}" for line in lines), "}"])
        lines = "\n".join([*body, wrapped("return np.column_stack([", columns, "]).astype(float)")]).split(
            "\n"
        )
        helper = [_POLYNOMIALS] * any(code.startswith("poly_at(") for code in self.steps)
        return "\n".join([*helper, "def model_rows(new):", *(f"    {line}" for line in lines)])

    @property
    def learned(self) -> bool:
        """Whether a term takes numbers from the whole of the data."""
        nodes = (part for variable in self.design.variables.values() for part in walk(variable.node))
        return any(is_call(node, *_LEARNERS) for node in nodes)

    @property
    def offset(self) -> str:
        return " + ".join(_factor(self._column(node)) for node in self.design.offset_nodes)

    @property
    def lone_predictor(self) -> str:
        """In a model of one predictor, its value in each new row or, for a factor, its level's position."""
        (variable,) = self.design.variables.values()
        if variable.kind != "factor":
            return self._column(variable.node)
        x = self._column(without_level_order(self.design, variable.node))
        levels = self.values(variable.source.levels)
        return f"match({x}, {levels})" if self.r else f"pd.Index({levels}).get_indexer({x})"

    @property
    def predictor(self) -> str:
        """The new values of a model's only predictor: its numbers, or its levels."""
        (variable,) = self.design.variables.values()
        return _factor(self._column(without_level_order(self.design, variable.node)))

    @property
    def r_predict_is_safe(self) -> bool:
        """Whether R's predict() codes new rows as the data were coded.

        R's predict() evaluates the terms on the new rows alone, and may find other centres or levels.
        """
        design = self.design
        writer = RMatrices(design, self.source)
        for label, node in design.parsed.variables.items():
            if node == design.response_node:
                continue
            if label in design.variables and deparse(writer.in_formula(label, True), exact=True) != label:
                return False
            inner = children(node)
            is_plain_factor = is_call(node, *FACTOR_MAKERS) and len(inner) == 1 and isinstance(inner[0], Name)
            if isinstance(node, Name) or is_plain_factor:
                continue
            # R remembers what poly(), a spline or scale() learned, if that call is the whole variable.
            parts = [
                part for each in (inner if is_call(node, *BASES, "scale") else [node]) for part in walk(each)
            ]
            if any(is_call(part, *_LEARNERS, *FACTOR_MAKERS, "relevel") for part in parts):
                return False
            if any(design.data[name].dtype == "category" for name in columns_in(node, design.data.columns)):
                return False
        return True

    @property
    def weight(self) -> str:
        return self._column(self.design.weights_node) if self.design.weights_node else ""

    def _column(self, node: Node) -> str:
        while isinstance(node, Call) and is_call(node, "I"):
            (node,) = children(node)
        node = ungrouped(frozen(node, self.design.scope))
        if not self.r:
            return PythonWriter("new", self.rows).column(node).text
        return f"new${r_name(node.name)}" if isinstance(node, Name) else f"with(new, {to_r(node, self.rows)})"

    def _named(self, stem: str, code: str) -> str:
        count = sum(name.startswith(stem) for name in self.steps.values())
        return self.steps.setdefault(code, f"{stem}_{count + 1}" if count else stem)

    def _columns(self, variable: Variable, contrasted: bool) -> list[str]:
        if variable.kind == "numeric":
            return [self._column(variable.node)]
        width = len(variable.suffixes(contrasted))
        if variable.kind == "basis":
            return self._each_column(self._named("basis", self._basis(variable)), width)
        node = without_level_order(self.design, variable.node)
        x, levels = self._column(node), variable.source.levels
        x = x if isinstance(node, Name) else self._named("group", x)
        if contrasted and variable.ordered:
            k, listing = len(levels), self.values(levels)
            code = f"orthogonal_poly(np.arange({k}), {k - 1})[pd.Index({listing}).get_indexer({x})]"
            trends = "trends" if defeats_r_poly(self.design, variable) else "contr.poly"
            code = f"{trends}({k})[match({x}, {listing}), , drop = FALSE]" if self.r else code
            return self._each_column(self._named("trend", code), width)
        dummies = [f"{x} == {self.values([level]) if self.r else python_literal(level)}" for level in levels]
        if contrasted and variable.contrasts == "sum":
            return [f"({dummy}){'' if self.r else ' * 1'} - ({dummies[-1]})" for dummy in dummies[:-1]]
        return dummies[contrasted:]

    def _each_column(self, matrix: str, width: int) -> list[str]:
        return [f"{matrix}[, {k + 1}]" if self.r else f"{matrix}[:, {k}]" for k in range(width)]

    def _basis(self, variable: Variable) -> str:
        """Code for a basis on the new rows, with the centre, scale and knots that the data gave it."""
        assert isinstance(variable.node, Call)
        a, function = self.design.scope.arguments(variable.node), function_of(variable.node)
        x, degree, data = self._column(a["x"].node), degree_of(a), self.design.data
        if a.flag("raw"):
            return f"outer({x}, 1:{degree}, `^`)" if self.r else f"np.c_[{x}] ** np.arange(1.0, {degree + 1})"
        if function == "poly":
            gaps = a["x"].missing.any()
            if self.r:
                seen = f"with({self.source}, {to_r(a['x'].node, data)})"
                return f"predict(poly({f'na.omit({seen})' if gaps else seen}, {degree}), {x})"
            whole = PythonWriter(self.source, data).column(a["x"].node).as_operand()
            return f"poly_at({x}, {(whole.then('dropna()') if gaps else whole).text}, {degree})"
        knots = knots_of(a).tolist()
        inner, ends = knots[degree + 1 : -degree - 1], [knots[0], knots[-1]]
        options = [f"degree = {degree}" if self.r else f"degree={degree}"] * (function == "bs")
        options += ["intercept = TRUE" if self.r else "first=0"] * a.flag("intercept")
        if self.r:
            options = [f"knots = {literal(inner, 'r')}", f"Boundary.knots = {literal(ends, 'r')}", *options]
            return wrapped(f"splines::{function}(", [x, *options], ")")
        options = [f"inner={inner}", f"ends={ends}", *options]
        return wrapped(f"{'b' if function == 'bs' else 'natural'}_splines(", [x, *options], ")")


def _factor(code: str) -> str:
    """The code, in parentheses if it needs them in a product or a sum."""
    return f"({code})" if " " in code and not code.startswith(("with(", "basis", "trend")) else code

"""The R that a student would write for a model's y and X."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from reportgen.codegen.rows import RowsUsed, all_of, needs_all_rows, rows_used, without_level_order
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import (
    Binary,
    Call,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    deparse,
    r_name,
    r_string,
)
from reportgen.expressions.nodes import children, fold, walk, with_children
from reportgen.expressions.writing.r_code import factor_call, for_r, is_computed_text, sorts_alike
from reportgen.stats.fitting.least_squares import condition_number
from reportgen.stats.formula.bases import degree_of
from reportgen.stats.formula.design import Design, Variable
from reportgen.stats.formula.response import response_parts
from reportgen.stats.formula.terms import formula_operands, is_call

_POLYNOMIALS = """\
# R's own polynomials would lose their digits here, so we make each column from the one before.
orthogonal_poly <- function(x, degree) {
  seen <- x[!is.na(x)]
  Q <- matrix(1, length(seen))
  for (k in 1:degree) {
    QR <- qr(cbind(Q, (seen - mean(seen)) * Q[, k]), tol = 0)
    Q <- qr.Q(QR) %*% diag(sign(diag(qr.R(QR))))
  }
  Q[match(x, seen), -1]
}
"""
_TRENDS = "trends <- function(n) replace(contr.poly(n), TRUE, orthogonal_poly(1:n, n - 1))\n"


def r_libraries(design: Design) -> str:
    """The lines that the model's formula needs before it in R."""
    nodes = [*walk(design.parsed.tree), *(walk(design.instruments.parsed.tree) if design.instruments else ())]
    splines = any(is_call(node, "ns", "bs") for node in nodes)
    kinds = {variable.kind for variable in design.variables.values() if defeats_r_poly(design, variable)}
    return (
        "library(splines)\n" * splines + _POLYNOMIALS * bool(kinds) + _TRENDS * ("factor" in kinds)
    ).strip()


def defeats_r_poly(design: Design, variable: Variable) -> bool:
    """Whether poly() or contr.poly() could lose digits, or a column: they factor the powers of x."""
    if variable.kind == "factor" and variable.ordered:
        x, degree = np.arange(len(variable.levels), dtype=float), len(variable.levels) - 1
    elif isinstance(variable.node, Call) and is_call(variable.node, "poly"):
        a = design.scope.arguments(variable.node)
        if a.flag("raw"):
            return False
        x, degree = a.observed(), degree_of(a)
    else:
        return False
    return condition_number(np.vander((x - x.mean()) / np.ptp(x), degree + 1)) > 1e6


class RMatrices:
    def __init__(self, design: Design, source: str) -> None:
        self.design = design
        self.source = source
        self.drops_rows = len(design.rows) < len(design.data)
        self.adjusted = {label: self.adjust(node) for label, node in design.parsed.variables.items()}

    def code(self, kept: Sequence[int]) -> str:
        return "\n".join([*self.rows(rows_used(self.design)), *self.vectors(), *self.matrix("X", kept)])

    def matrix(self, name: str, kept: Sequence[int]) -> list[str]:
        plain = kept and all(variable.kind == "numeric" for variable in self.design.variables.values())
        return self.by_columns(name, kept) if plain else self.by_model_matrix(name, kept)

    def spelt(self, node: Node) -> str:
        return deparse(for_r(node, self.design.data), exact=True)

    def for_each_row(self, node: Node) -> Node:
        """Weights or an offset, with a value for each row.

        R does not repeat a constant that is given as weights or as an offset.
        """
        if self.design.scope.value(node).rows is None:
            return Call("rep", (node, Call("length", (Name(self.design.data.columns[0]),))))
        return for_r(node, self.design.data)

    def adjust(self, node: Node) -> Node:
        """A variable as R must have it. R's poly() refuses missing values unless it is given its coefs."""
        if is_call(node, "offset"):
            return with_children(node, list(map(self.for_each_row, children(node))))
        adjusted = for_r(node, self.design.data)
        if isinstance(node, Call) and isinstance(adjusted, Call) and is_call(node, "poly"):
            a = self.design.scope.arguments(node)
            variable = self.design.variables.get(deparse(node))
            if variable and defeats_r_poly(self.design, variable):
                return Call("orthogonal_poly", (for_r(a["x"].node, self.design.data), Number(degree_of(a))))
            if a["x"].missing.any() and not a.flag("raw"):
                x = for_r(a["x"].node, self.design.data)
                complete = with_children(
                    adjusted, [Call("na.omit", (x,)) if part == x else part for part in children(adjusted)]
                )
                coefs = ("coefs", Call("attr", (complete, String("coefs"))))
                return replace(adjusted, keywords=(*adjusted.keywords, coefs))
        return adjusted

    def right_side(self, in_our_order: bool) -> Node:
        """The right side of the formula, as R must have it.

        With `in_our_order`, computed labels carry their levels, for lack of a later step to set them.
        """

        def visit(node: Node, parts: list[Node]) -> Node:
            if parts:
                return with_children(node, [*parts, *children(node)[len(parts) :]])
            return self.in_formula(deparse(node), in_our_order) if deparse(node) in self.adjusted else node

        return fold(self.design.parsed.tree.right, visit, formula_operands)

    def formula(self, in_our_order: bool = False) -> str:
        right = self.right_side(in_our_order)
        left = for_r(self.design.response_node, self.design.data)
        if self.design.response_levels and is_computed_text(
            self.design.scope.column(self.design.response_node)
        ):
            left = factor_call(left, self.design.response_levels)
        return deparse(Binary("~", left, right), exact=True)

    def instruments(self) -> str:
        """What follows the regressors in the formula of AER::ivreg()."""
        if not self.design.instruments:
            return ""
        writer = RMatrices(self.design.instruments, self.source)
        return f" | {deparse(writer.right_side(in_our_order=True), exact=True)}"

    def in_formula(self, label: str, in_our_order: bool = False) -> Node:
        variable = self.design.variables.get(label)
        if in_our_order and variable and _sorts_otherwise(variable):
            return factor_call(self.adjusted[label], variable.levels)
        return self.adjusted[label]

    def in_frame(self, label: str, in_our_order: bool = False) -> str:
        """The name of a variable's column in the model frame, as a string."""
        node = self.in_formula(label, in_our_order)
        return r_string(node.name if isinstance(node, Name) else deparse(node))

    def contrasts(self, in_our_order: bool = False) -> str:
        """The list for `contrasts`, or "" for R's default."""
        choices = ", ".join(
            f"{self.in_frame(label, in_our_order)} = " + ("trends" if variable.ordered else '"contr.sum"')
            for label, variable in self.design.variables.items()
            if variable.kind == "factor"
            and (
                defeats_r_poly(self.design, variable) if variable.ordered else self.design.contrasts == "sum"
            )
        )
        return choices and f"list({choices})"

    def rows(self, selection: RowsUsed) -> list[str]:
        source, complete = self.source, [*selection.complete, *selection.borrowed]
        if not self.drops_rows:
            return [f"rows <- {source}"]
        conditions: list[Node] = [Call("complete.cases", tuple(map(Name, complete)))] if complete else []
        conditions += [for_r(node, self.design.data) for node in selection.conditions]
        used = f"seq_len(nrow({source}))"
        if conditions:
            used = f"which(with({source}, {deparse(all_of(conditions), exact=True)}))"
        if selection.also_dropped:
            used = f"setdiff({used}, c({', '.join(str(row + 1) for row in selection.also_dropped)}))"
        return [
            f"used <- {used}",
            f"rows <- {source}[used, {', drop = FALSE' * (self.design.data.shape[1] == 1)}]",
        ]

    def vectors(self) -> list[str]:
        design = self.design
        counts = response_parts(design.response_node)
        lines, weights = [], [self.vector(design.weights_node)] if design.weights_node else []
        if len(counts) == 2:
            successes, failures = map(self.vector, counts)
            lines += [f"trials <- {successes} + {failures}", f"y <- {successes} / trials"]
            weights.append("trials")
        elif design.scope.column(counts[0]).is_numeric:
            lines.append(f"y <- {self.vector(counts[0])}")
        else:
            lines.append(
                f"y <- as.numeric({self.column(counts[0])} == {r_string(design.response_levels[1])})"
            )
        if weights:
            lines.append(f"w <- {' * '.join(weights)}")
        if design.offset_nodes:
            lines.append(f"offset <- {' + '.join(map(self.vector, design.offset_nodes))}")
        return lines

    def column(self, node: Node) -> str:
        """Code for `node` on the rows used."""
        while isinstance(node, Call) and is_call(node, "I"):
            (node,) = children(node)
        if isinstance(node, Name) and node.name in self.design.data:
            return f"rows${r_name(node.name)}"
        if needs_all_rows(self.design, node):
            return f"with({self.source}, {self.spelt(node)})[used]"
        return f"with(rows, {deparse(self.for_each_row(node), exact=True)})"

    def vector(self, node: Node) -> str:
        """Code for `node` as plain doubles, since integers overflow in sums and products, and scale() gives a
        matrix.
        """
        data = self.design.scope.column(node).data[self.design.rows]
        plain = np.any(data % 1) and not any(is_call(each, "scale") for each in walk(node))
        return self.column(node) if plain else f"as.numeric({self.column(node)})"

    def by_columns(self, matrix: str, kept: Sequence[int]) -> list[str]:
        design = self.design
        columns = ["1" if len(kept) > 1 else "rep(1, nrow(rows))"] * design.intercept
        for term in design.terms:
            nodes = [design.variables[label].node for label in term.variables]
            parts = [
                Group(node) if isinstance(node, Binary | Unary) and len(nodes) > 1 else node for node in nodes
            ]
            node = reduce(lambda left, right: Binary("*", left, right), parts)
            columns.append(
                self.column(node) if design.intercept and isinstance(node, Name) else self.vector(node)
            )
        names = [name if r_name(name) == name else r_string(name) for name in design.names]
        return [wrapped(f"{matrix} <- cbind(", [f"{names[j]} = {columns[j]}" for j in kept], ")")]

    def by_model_matrix(self, matrix: str, kept: Sequence[int]) -> list[str]:
        design = self.design
        variables = design.variables.values()
        relevelled = [variable for variable in variables if self.has_other_levels(variable)]
        inner = [without_level_order(design, variable.node) for variable in variables]
        contrasts = [f"contrasts.arg = {self.contrasts()}"] * bool(self.contrasts())
        if relevelled or any(needs_all_rows(design, node) for node in inner):
            lines = [
                wrapped("frame <- model.frame(", [self.formula(), self.source, "na.action = na.pass"], ")")
            ]
            lines += ["frame <- frame[used, ]"] * self.drops_rows
            for variable in relevelled:
                column = f"frame[[{self.in_frame(variable.label)}]]"
                levels = f"levels = c({', '.join(map(r_string, variable.levels))})"
                lines.append(wrapped(f"{column} <- factor(", [column, levels], ")"))
            lines.append(wrapped(f"{matrix} <- model.matrix(", ["terms(frame)", "frame", *contrasts], ")"))
        else:
            lines = [wrapped(f"{matrix} <- model.matrix(", [self.formula(), "rows", *contrasts], ")")]
        if any(deparse(self.adjusted[label]) != label for label in design.variables):
            lines.append(
                wrapped(f"colnames({matrix}) <- c(", list(map(r_string, design.names)), ")", fill=True)
            )
        if aliased := [str(j + 1) for j in range(len(design.names)) if j not in kept]:
            kept_only = f"{matrix}[, -c({', '.join(aliased)}), drop = FALSE]"
            lines.append(f"{matrix} <- {kept_only}  # without the aliased columns")
        return lines

    def has_other_levels(self, variable: Variable) -> bool:
        """Whether R, left alone, might give a factor other levels than ours, or another order."""
        if variable.kind != "factor" or (whole := self.design.scope.column(variable.node)).kind == "logical":
            return False
        in_use = len(np.unique(variable.values))
        return not len(whole.levels) == len(variable.levels) == in_use or _sorts_otherwise(variable)


def _sorts_otherwise(variable: Variable) -> bool:
    return is_computed_text(variable.source) and not sorts_alike(variable.levels)

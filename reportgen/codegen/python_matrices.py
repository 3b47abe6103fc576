"""The Python that a student would write for a model's y and X."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

from reportgen.codegen.rows import RowsUsed, all_of, needs_all_rows, rows_used, without_level_order
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import Call, Name, Node, python_string
from reportgen.expressions.evaluation.values import Value
from reportgen.expressions.signatures import function_of
from reportgen.expressions.writing.python_code import PythonWriter, without_warnings
from reportgen.expressions.writing.python_syntax import PythonCode, infix, python_list, python_literal
from reportgen.stats.formula.bases import degree_of, inner_knot_count
from reportgen.stats.formula.design import Design, Variable
from reportgen.stats.formula.response import response_parts

_POLYNOMIALS = '''\
def orthogonal_poly(x, degree):
    """Each column is x times the one before, made orthonormal to all the earlier ones by QR."""
    Q = np.ones((len(x), 1))
    for _ in range(degree):
        Q, R = np.linalg.qr(np.column_stack([Q, (x - x.mean()) * Q[:, -1]]))
        Q *= np.sign(np.diag(R))
    return Q[:, 1:]
'''
_IMPORT = "from scipy.interpolate import BSpline\n"
_B_SPLINES = '''\
def b_splines(x, inner, ends, degree, first=1):
    """The B-splines on these knots. The first is left out, since they add up to 1."""
    knots = np.sort([*inner, *np.repeat(ends, degree + 1)])
    return BSpline(knots, np.eye(len(knots) - degree - 1)[:, first:], degree)(x)
'''
_NATURAL_SPLINES = '''\
def natural_splines(x, inner, ends, first=1):
    """The combinations of cubic B-splines that are straight from each end outwards."""
    knots = np.sort([*inner, *np.repeat(ends, 4)])
    B = BSpline(knots, np.eye(len(knots) - 4)[:, first:], 3)
    Q, _ = np.linalg.qr(B(ends, nu=2).T, mode="complete")
    inside = np.clip(x, *ends)
    return (B(inside) + B(inside, nu=1) * np.c_[x - inside]) @ Q[:, 2:]
'''


class PythonMatrices:
    def __init__(self, design: Design, source: str) -> None:
        self.design = design
        self.source = source
        self.on_data = PythonWriter(source, design.data)
        self.drops_rows = len(design.rows) < len(design.data)
        self.on_rows = PythonWriter("rows", design.data.iloc[design.rows] if self.drops_rows else design.data)
        self.needs_mask = False
        self.definitions: list[str] = []
        self.steps: list[str] = []
        self.named: dict[str, str] = {}

    def code(self, kept: Sequence[int]) -> str:
        vectors, stack = self.vectors(), self.stack("X", kept)
        names = wrapped("names = [", [python_string(self.design.names[j]) for j in kept], "]", fill=True)
        return f"{self.statements([*self.rows(rows_used(self.design)), *vectors], stack)}\n{names}"

    def statements(self, first: list[str], stack: str) -> str:
        """The `first` lines and then `stack`, with the definitions and steps that it needs."""
        design = self.design
        nodes = filter(None, [design.parsed.tree, design.weights_node, design.subset_node])
        statements = without_warnings("\n".join([*first, *self.steps, stack]), nodes, design.data)
        return "\n".join([*dict.fromkeys(self.definitions), statements])

    def stack(self, name: str, kept: Sequence[int]) -> str:
        """The statement that makes a matrix of the `kept` columns."""
        design = self.design
        columns = [self.constant("np.ones(len(rows))")] * design.intercept
        for term in design.terms:
            pairs = zip(term.variables, term.contrasted, strict=True)
            parts = [self.columns(design.variables[label], contrasted) for label, contrasted in pairs]
            columns += [reduce(_times, reversed(choice)) for choice in product(*reversed(parts))]
        columns = [columns[j] for j in kept]
        floats = any(column.exact and column.value.kind == "number" for column in columns)
        stack = wrapped(
            f"{name} = np.column_stack([",
            [c.text for c in columns],
            "])" + ".astype(float)" * (not floats),
            fill=True,
        )
        return stack if columns else f"{name} = np.empty((len(rows), 0))"

    def rows(self, selection: RowsUsed) -> list[str]:
        source, complete = self.source, [*selection.complete, *selection.borrowed]
        if not self.drops_rows:
            return [f"rows = {source}"]
        if not (self.needs_mask or selection.conditions or selection.also_dropped):
            return [f"rows = {source}.dropna(subset={python_list(complete)})"]
        masks = [f"{source}[{python_list(complete)}].notna().all(axis=1)"] * bool(complete)
        if selection.conditions:
            masks.append(self.on_data.mask(all_of(selection.conditions)).text)
        if selection.also_dropped:
            masks.append(f"~np.isin(np.arange(len({source})), {selection.also_dropped})")
        if len(masks) == 1 and not self.needs_mask:
            return [f"rows = {source}[{masks[0]}]"]
        return [f"used = {masks[0]}", *(f"used &= {mask}" for mask in masks[1:]), f"rows = {source}[used]"]

    def vectors(self) -> list[str]:
        design = self.design
        counts = response_parts(design.response_node)
        lines, weights = [], [self.vector(design.weights_node)] if design.weights_node else []
        if len(counts) == 2:
            successes, failures = map(self.vector, counts)
            lines += [f"trials = {successes} + {failures}", f"y = {successes} / trials"]
            weights.append("trials")
        elif (response := self.column(counts[0])).value.is_numeric:
            lines.append(f"y = {_array(response)}")
        else:
            success = response.value.as_factor().levels[
                int(response.value.as_factor().data[design.y.argmax()])
            ]
            lines.append(f"y = ({response.text} == {python_literal(success)}).to_numpy(float)")
        if weights:
            lines.append(f"w = {' * '.join(weights)}")
        if design.offset_nodes:
            lines.append(f"offset = {' + '.join(map(self.vector, design.offset_nodes))}")
        return lines

    def column(self, node: Node) -> PythonCode:
        """Code for `node` on the rows used."""
        if not needs_all_rows(self.design, node):
            return self.on_rows.column(node)
        self.needs_mask = True
        code = self.on_data.column(node)
        value = replace(code.value, data=code.value.data[self.design.rows], rows=self.design.labels)
        return PythonCode(code.then("loc[used]").text, value, exact=code.exact)

    def vector(self, node: Node) -> str:
        return _array(self.column(node))

    def constant(self, text: str) -> PythonCode:
        """Code for a column of floats."""
        return PythonCode(text, Value(Name(text), "number", self.design.y, self.design.labels))

    def name(self, stem: str, text: str) -> str:
        """The name of a variable that holds `text`, assigned on first use."""
        if text not in self.named:
            count = sum(name.startswith(stem) for name in self.named.values())
            self.named[text] = f"{stem}_{count + 1}" if count else stem
            self.steps.append(f"{self.named[text]} = {text}")
        return self.named[text]

    def columns(self, variable: Variable, contrasted: bool) -> list[PythonCode]:
        if variable.kind == "numeric":
            return [self.column(variable.node)]
        if variable.kind == "basis":
            return self.basis(variable)
        node = without_level_order(self.design, variable.node)
        x, levels = self.column(node), variable.source.levels
        if x.value.kind == "logical" and levels == (False, True) and contrasted and _is_treatment(variable):
            return [x]
        if not isinstance(node, Name):
            x = PythonCode(self.name("group", x.text), x.value)
        if contrasted and variable.ordered:
            self.definitions.append(_POLYNOMIALS)
            position = f"pd.Index({python_list(levels)}).get_indexer({x.text})"
            trend = self.name(
                "trend", f"orthogonal_poly(np.arange({len(levels)}), {len(levels) - 1})[{position}]"
            )
            return [self.constant(f"{trend}[:, {k}]") for k in range(len(levels) - 1)]
        truth = replace(x.value, kind="logical")
        dummies = [infix("==", x, PythonCode(python_literal(level), truth), truth) for level in levels]
        if not contrasted or _is_treatment(variable):
            return dummies[contrasted:]
        number = self.constant("").value
        return [infix("-", dummy.as_float(), dummies[-1], number) for dummy in dummies[:-1]]

    def basis(self, variable: Variable) -> list[PythonCode]:
        assert isinstance(variable.node, Call)
        a, function = self.design.scope.arguments(variable.node), function_of(variable.node)
        width = len(variable.suffixes(contrasted=False))
        if a.flag("raw"):
            x = self.column(a["x"].node).as_operand()
            return [x, *(infix("**", x, PythonCode(f"{k}.0", x.value), x.value) for k in range(2, width + 1))]
        whole = self.on_data.column(a["x"].node).as_operand()
        self.needs_mask |= self.drops_rows
        gaps = a["x"].missing.any()
        text = whole.then("dropna()").text if gaps else whole.text
        choice = f"[used[{whole.then('notna()').text}]]" if gaps else "[used]" * self.drops_rows
        if function == "poly":
            self.definitions.append(_POLYNOMIALS)
            call = f"orthogonal_poly({text}, {width})"
        else:
            self.definitions = [
                _IMPORT,
                *self.definitions,
                _B_SPLINES if function == "bs" else _NATURAL_SPLINES,
            ]
            values = inside = self.name("spline_x", text)
            ends = f"[{values}.min(), {values}.max()]"
            if "Boundary.knots" in a:
                ends = python_list(sorted(a.constants("Boundary.knots").tolist()))
                inside = f"{values}[{values}.between(*{ends})]"
            count = inner_knot_count(a)
            inner = f"{inside}.quantile(np.arange(1, {count + 1}) / {count + 1})" if count else "[]"
            if "knots" in a:
                inner = self.on_data.code(a["knots"].node).text
                inner = f"[{inner}]" if count == 1 else inner
            options = f", degree={degree_of(a)}" * (function == "bs") + ", first=0" * a.flag("intercept")
            opening = f"{'b' if function == 'bs' else 'natural'}_splines("
            call = wrapped(opening, [values, f"inner={inner}", f"ends={ends}{options}"], ")")
        name = self.name("basis", call + choice)
        return [self.constant(f"{name}[:, {k}]") for k in range(width)]


def _is_treatment(variable: Variable) -> bool:
    return variable.contrasts == "treatment" and not variable.ordered


def _array(code: PythonCode) -> str:
    return code.then("to_numpy(float)").text


def _times(left: PythonCode, right: PythonCode) -> PythonCode:
    """A product that cannot overflow: of two integer columns, one becomes floats."""
    kinds = {left.value.kind, right.value.kind}
    if kinds == {"logical"}:
        return infix("&", left, right, left.value)
    if kinds == {"number"} and not (left.exact or right.exact):
        left = left.as_float()
    numbers = [code for code in (left, right) if code.value.kind == "number"]
    return replace(infix("*", left, right, numbers[0].value), exact=any(code.exact for code in numbers))

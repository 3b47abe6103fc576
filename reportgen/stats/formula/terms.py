"""R's algebra of model terms: which terms a formula has, in what order, and which factors get contrasts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import TypeAlias

from reportgen.errors import ReportError
from reportgen.expressions import (
    Binary,
    Call,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    columns_in,
    deparse,
    parse,
)
from reportgen.expressions.nodes import children, fold, walk, with_children
from reportgen.expressions.signatures import function_of

MAX_TERMS = 2_000

_OPERATORS = ("+", "-", "*", ":", "/", "^", "%in%")
_DOT = Name(".")

# A term is the set of its variables' labels.
_Terms: TypeAlias = list[frozenset[str]]


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula, expanded into its terms.

    `variables` include instruments and those that `-` removes, since R drops rows that lack any.
    """

    tree: Binary
    variables: dict[str, Node]
    terms: tuple[tuple[str, ...], ...]
    offsets: tuple[str, ...]
    intercept: bool
    instruments: "Formula | None" = None  # the response on what follows a |

    @property
    def response(self) -> Node:
        return self.tree.left

    @property
    def after_bar(self) -> str:
        """The instruments as they follow the regressors, or nothing."""
        return f" | {deparse(self.instruments.tree.right, exact=True)}" if self.instruments else ""

    def written_out(self, terms: Iterable[Sequence[str]]) -> str:
        """The formula with this response, intercept and offsets, and the given terms."""

        def spelt(label: str) -> str:
            node = self.variables[label]
            return deparse(Group(node) if isinstance(node, Binary | Unary) else node, exact=True)

        parts = ["0"] * (not self.intercept) + [":".join(map(spelt, term)) for term in terms]
        return (
            f"{deparse(self.response, exact=True)} ~ {' + '.join([*parts, *map(spelt, self.offsets)]) or 1}"
        )

    def without_dot(self, columns: Sequence[str]) -> str:
        """The formula as R prints it: a dot is a sum of columns, in parentheses unless it opens a sum."""
        names: list[Node] = [Name(name) for name in _others(self.tree, columns)]
        total = reduce(partial(Binary, "+"), names) if names else _DOT

        def visit(node: Node, parts: list[Node]) -> Node:
            opens = isinstance(node, Group) or (isinstance(node, Binary) and node.op == "+")
            parts = [
                part if part != _DOT else total if len(names) < 2 or (opens and not place) else Group(total)
                for place, part in enumerate(parts)
            ]
            return with_children(node, [*parts, *children(node)[len(parts) :]]) if parts else node

        right = total if self.tree.right == _DOT else fold(self.tree.right, visit, formula_operands)
        return deparse(Binary("~", self.response, right), exact=True)


def _others(tree: Binary, columns: Sequence[str]) -> list[str]:
    """The columns that a dot stands for."""
    taken = columns_in(tree.left, columns)
    return [str(column) for column in columns if column not in taken]


def parse_formula(text: str, columns: Sequence[str]) -> Formula:
    tree = parse(text, columns)
    if not isinstance(tree, Binary) or tree.op != "~":
        raise ReportError(
            f"'{text.strip()}' is not a formula with a response",
            "Write the response, then ~, then the predictors, as in y ~ x1 + x2.",
        )
    if not _is_bar(tree.right):
        return _Expansion(tree, columns).formula()
    regressors, listed = children(tree.right)
    if _is_bar(regressors):
        raise ReportError(
            "a formula can have only one |",
            "Write y ~ all the predictors | the exogenous ones and the instruments, as in y ~ x + w | z + w.",
        )

    def visit(node: Node, parts: list[Node]) -> Node:
        """As in AER::ivreg(), a dot among the instruments stands for the regressors."""
        if parts:
            return with_children(node, [*parts, *children(node)[len(parts) :]])
        return Group(regressors) if node == _DOT else node

    model = _Expansion(Binary("~", tree.left, regressors), columns).formula()
    instruments = _Expansion(Binary("~", tree.left, fold(listed, visit, formula_operands)), columns).formula()
    if stray := set(instruments.offsets) - set(model.offsets):
        raise ReportError(f"{min(stray)} cannot be an instrument", "Put it before the |.")
    variables = model.variables | instruments.variables
    return replace(
        model, variables=variables, instruments=replace(instruments, variables=variables, offsets=())
    )


def _is_bar(node: Node) -> bool:
    return isinstance(node, Binary) and node.op == "|"


def formula_operands(node: Node) -> Sequence[Node]:
    """The parts that a formula operator joins. A variable, such as log(x + 1), has none."""
    if isinstance(node, Binary) and node.op == "^":
        return [node.left]
    if isinstance(node, Group) or (isinstance(node, Binary | Unary) and node.op in _OPERATORS):
        return children(node)
    return []


def contrasted(terms: Sequence[Sequence[str]], factors: set[str], intercept: bool) -> list[tuple[bool, ...]]:
    """For each variable of each term, whether it is a factor coded by contrasts, not by all its levels.

    A factor loses a column when the rest of its term is already within an earlier term. Without an intercept,
    the first factor keeps all its columns.
    """
    earlier: list[set[str]] = [set()]
    spare_first = not intercept
    codes = []
    for term in terms:
        code = [name in factors and any(map(({*term} - {name}).issubset, earlier)) for name in term]
        if spare_first and (first := [k for k, name in enumerate(term) if name in factors]):
            code[first[0]] = spare_first = False
        codes.append(tuple(code))
        earlier.append({*term})
    return codes


class _Expansion:
    def __init__(self, tree: Binary, columns: Sequence[str]) -> None:
        self.tree = tree
        self.columns = columns
        self.variables: dict[str, Node] = {}

    def formula(self) -> Formula:
        terms, intercept = fold(self.tree.right, self.expand, formula_operands)
        offsets = [label for label, node in self.variables.items() if is_call(node, "offset")]
        for label in offsets:
            if [term for term in terms if label in term] != [{label}]:
                raise ReportError(
                    f"{label} can only be added to a model", "Write it as a term of its own, with +."
                )
        if {response := deparse(self.tree.left)} in terms:
            raise ReportError(f"{response} is both the response and a predictor", "Remove it after the ~.")
        place = {label: position for position, label in enumerate(self.variables)}
        ordered = [tuple(sorted(term, key=place.__getitem__)) for term in terms if term.isdisjoint(offsets)]
        return Formula(
            self.tree, self.variables, tuple(sorted(ordered, key=len)), tuple(offsets), intercept is not False
        )

    def expand(self, node: Node, parts: list[tuple[_Terms, bool | None]]) -> tuple[_Terms, bool | None]:
        """The terms of `node`, and its last word on the intercept."""
        if not parts:
            return self.leaf(node)
        if isinstance(node, Group):
            return parts[0]
        assert isinstance(node, Binary | Unary)
        (right, said), (left, said_before) = parts[-1], parts[0] if len(parts) > 1 else ([], None)
        intercept = said_before if said is None else said != (node.op == "-")
        if isinstance(node, Binary) and node.op == "^":
            return _power(right, node), intercept
        if node.op not in "+-" and any(isinstance(side, Number) for side in children(node)):
            raise _arithmetic(node)
        return _joined(node.op, left, right), intercept

    def leaf(self, node: Node) -> tuple[_Terms, bool | None]:
        if isinstance(node, Number):
            if node.value not in (0, 1):
                if (name := deparse(node)) in self.columns:
                    raise ReportError(f"{name} is read as a number", f"For the column, write `{name}`.")
                raise _arithmetic(self.tree.right)
            return [], bool(node.value)
        if isinstance(node, String):
            raise ReportError(
                f"{deparse(node)} is text, not a column",
                f"Write {deparse(Name(node.value))}, without quotes.",
            )
        if (
            isinstance(node, Binary)
            and node.op == "|"
            and any(isinstance(n, Number) for n in walk(node.left, formula_operands))
        ):
            raise ReportError(f"({deparse(node)}) is a random effect, which a linear model cannot have")
        nodes = map(Name, _others(self.tree, self.columns)) if node == _DOT else [node]
        found = {deparse(each): each for each in nodes}
        self.variables |= found
        return _distinct(frozenset([label]) for label in found), None


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and function_of(node) in functions


def _arithmetic(node: Node) -> ReportError:
    return ReportError(
        f"a formula cannot do the arithmetic in {deparse(node)}",
        "Put arithmetic inside I(), as in I(x/1000).",
    )


def _joined(op: str, left: _Terms, right: _Terms) -> _Terms:
    match op:
        case "+":
            return _distinct(left + right)
        case "-":
            removed = set(right)
            return [term for term in left if term not in removed]
        case ":":
            return _distinct(a | b for a in left for b in right)
        case "*":
            return _distinct(left + right + _joined(":", left, right))
        case "/":
            return _distinct(left + _joined("%in%", right, left))
    return _joined(":", left, [reduce(frozenset.union, right, frozenset())])


def _power(terms: _Terms, node: Binary) -> _Terms:
    if not isinstance(node.right, Number) or node.right.value < 1 or node.right.value % 1 != 0:
        raise _arithmetic(node)
    if len(terms) == 1 and node.right.value > 1 and _DOT not in walk(node.left):
        power = deparse(node)
        raise ReportError(
            f"in a formula, {power} is just {deparse(node.left)}, since ^ crosses terms",
            f"For the power, write I({power}).",
        )
    crossed = terms
    for _ in range(int(min(node.right.value, len(terms))) - 1):
        crossed, before = _joined(":", terms, crossed), crossed
        if crossed == before:
            break
    return crossed


def _distinct(terms: Iterable[frozenset[str]]) -> _Terms:
    seen: dict[frozenset[str], None] = {}
    for term in terms:
        seen[term] = None
        if len(seen) > MAX_TERMS:
            raise ReportError(
                f"this formula has more than {MAX_TERMS:,} terms, which is the limit",
                "Limit the interactions, as in (a + b + c)^2.",
            )
    return list(seen)

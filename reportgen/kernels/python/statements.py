"""Cut Python source into the steps that run one at a time, and write each step for a script."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class StatementGroup:
    """Top-level statements that share a line, with the comments above them. Most hold one statement."""

    statements: tuple[ast.stmt, ...]
    lines: tuple[str, ...]
    first_line: int

    @property
    def source(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def is_silenced(self, statement: ast.stmt) -> bool:
        """Whether a semicolon ends the statement."""
        return self.source.encode()[self._span(statement)[1] :].lstrip(b" \t").startswith(b";")

    def script(self, displayed: Sequence[ast.Expr], failed: bool = False) -> str:
        """The source with `print` around the `displayed` values, and `try` around it all if it `failed`.

        A `__future__` import is legal only at the top of a script, so it is left to the preamble.
        """
        text = self.source.encode()  # the parser counts columns in bytes
        for statement in reversed(self.statements):
            start, end = self._span(statement)
            if isinstance(statement, ast.Expr) and statement in displayed:
                text = text[:start] + _printed(statement, text[start:end]) + text[end:]
            elif future_features(statement):
                text = text[:start] + text[end:].lstrip(b"; \t")
        return _guarded(text.decode()) if failed else text.decode()

    def _span(self, statement: ast.stmt) -> tuple[int, int]:
        def offset(line: int | None, column: int | None) -> int:
            assert line is not None and column is not None
            return sum(len(above.encode()) + 1 for above in self.lines[: line - self.first_line]) + column

        return (
            offset(statement.lineno, statement.col_offset),
            offset(statement.end_lineno, statement.end_col_offset),
        )


def split_statements(code: str, tree: ast.Module) -> list[StatementGroup]:
    """Steps that cover every line of `code`; comments at the end go with the last."""
    groups: list[list[ast.stmt]] = []
    for statement in tree.body:
        if groups and statement.col_offset:  # only a semicolon puts a top-level statement off the margin
            groups[-1].append(statement)
        else:
            groups.append([statement])
    lines = code.split("\n")
    ends = [group[-1].end_lineno or 0 for group in groups[:-1]]
    return [
        StatementGroup(tuple(group), tuple(lines[start:end]), start + 1)
        for group, start, end in zip(groups or [[]], [0, *ends], [*ends, len(lines)], strict=True)
    ]


def future_features(statement: ast.stmt) -> list[str]:
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return [alias.name for alias in statement.names] if is_future else []  # type: ignore[attr-defined]


def operands(node: ast.expr) -> list[ast.expr]:
    """The quantities that a condition is about, leaving out its constants."""
    match node:
        case ast.BoolOp(values=parts):
            return [found for part in parts for found in operands(part)]
        case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=inner):
            return operands(inner)
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr(), left=left, right=right):
            return operands(left) + operands(right)
        case ast.Call(func=ast.Attribute(value=ast.Compare() | ast.BinOp() as inner, attr="all" | "any")):
            return operands(inner)
        case ast.Call(args=[_, *_] as parts):  # a predicate, such as all(…) or math.isclose(…)
            return [found for part in parts for found in operands(part)]
        case ast.Compare(left=left, comparators=rest):
            quantities = [left, *rest]
        case ast.GeneratorExp():
            quantities = [ast.ListComp(node.elt, node.generators)]
        case _:
            quantities = [node]
    return [part for part in quantities if any(isinstance(inner, ast.Name) for inner in ast.walk(part))]


def _printed(statement: ast.Expr, text: bytes) -> bytes:
    is_bare_tuple = (
        isinstance(statement.value, ast.Tuple) and statement.value.col_offset == statement.col_offset
    )
    if is_bare_tuple and text.startswith(b"("):
        is_bare_tuple = not isinstance(ast.parse(b"f" + text, mode="eval").body, ast.Call)
    return b"print((" + text + b"))" if is_bare_tuple else b"print(" + text + b")"


def _guarded(code: str) -> str:
    body = textwrap.indent(code.strip("\n"), "    ")
    tree = ast.parse(code)
    if ast.dump(ast.parse(f"if 1:\n{body}").body[0]) != ast.dump(ast.If(ast.Constant(1), tree.body, [])):
        body = textwrap.indent(ast.unparse(tree), "    ")  # indenting changed a string of several lines
    return f'try:\n{body}\nexcept Exception as caught:\n    print(f"{{type(caught).__name__}}: {{caught}}")\n'

"""R's grammar for expressions and formulas, by precedence climbing."""

import math
import re
from collections.abc import Iterable

from reportgen.errors import ReportError
from reportgen.expressions.nodes import Binary, Call, Group, Logical, Name, Node, Number, String, Unary
from reportgen.expressions.quoting import r_name
from reportgen.expressions.tokens import Token, tokenize

MAX_LENGTH = 50_000
MAX_DEPTH = 50

_COMPARISON = 6
_INFIX = {
    "=": 1, "~": 2, "|": 3, "&": 4, **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], _COMPARISON),
    "+": 7, "-": 7, "*": 8, "/": 8, "%%": 9, "%/%": 9, "%in%": 9, ":": 10, "^": 12,
}  # fmt: skip
_PREFIX = {"~": 2, "!": 5, "+": 11, "-": 11}
_LITERALS: dict[str, Node] = {
    "TRUE": Logical(True), "FALSE": Logical(False), "NA": Logical(None), "Inf": Number(math.inf)
}  # fmt: skip
_BACKTICKS = "A name with spaces or signs in it goes in backticks, as in `body fat`."
_FIXES = {
    "$": "Name the column alone: x, not data$x. " + _BACKTICKS,
    "[": "To choose rows, use `subset` or `where`. " + _BACKTICKS,
    "and": "Write & for 'and'.",
    "or": "Write | for 'or'.",
    "in": 'Write %in%, as in group %in% c("a", "b").',
    ",": "Decimals take a point, and terms are joined by +.",
    ")": "It closes no '(', or something is missing before it.",
    **dict.fromkeys("\"'`“”‘’", "This quote is never closed."),
}


def parse(text: str, columns: Iterable[object] = ()) -> Node:
    """The tree for `text`. `columns` only sharpen the message when a name lacks its backticks."""
    if len(text) > MAX_LENGTH:
        raise ReportError(
            f"this expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}",
            "In a formula, a dot stands for all the other columns: y ~ .",
        )
    try:
        return _Parser(text).whole()
    except ReportError as error:
        bare = re.sub(r"`[^`]*`", "", text)
        names = [name for name in map(str, columns) if name and r_name(name) != name and name in bare]
        whole = [name for name in names if not any(name != other and name in other for other in names)]
        if whole:
            quoted = ", ".join(map(r_name, sorted(whole, key=bare.index)))
            error.fix = f"Write such a column's name in backticks: {quoted}"
        raise


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(tokenize(text))
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def whole(self) -> Node:
        if self.next.kind == "end":
            raise ReportError("the expression is empty")
        node = self.expression(0, 0)
        if self.next.kind != "end":
            raise self.unexpected()
        return node

    def accept(self, sign: str) -> bool:
        found = self.next[:2] == ("sign", sign)
        self.position += found
        return found

    def expression(self, above: int, depth: int) -> Node:
        """The longest expression whose operators bind more tightly than `above`."""
        if depth > MAX_DEPTH:
            raise ReportError(
                f"this expression is nested more than {MAX_DEPTH} deep", "Compute parts of it with `derive`."
            )
        left = self.operand(depth + 1)
        while self.next.kind == "sign" and (strength := _INFIX.get(op := self.next.text, 0)) > above:
            if strength == _COMPARISON and isinstance(left, Binary) and _INFIX[left.op] == _COMPARISON:
                raise self.unexpected("Join two comparisons with &, as in 1 < x & x < 5.")
            self.position += 1
            from_right = op in ("^", "=")
            left = Binary(op, left, self.expression(strength - from_right, depth + 1))
        return left

    def operand(self, depth: int) -> Node:
        kind, text, _ = self.next
        if kind in ("stray", "end") or (kind == "sign" and text != "(" and text not in _PREFIX):
            raise self.unexpected()
        self.position += 1
        if kind == "number":
            return Number(float(text))
        if kind == "string":
            return String(text)
        if kind == "backticked":
            return Name(text)
        if kind == "word":
            return self.call(text, depth) if self.accept("(") else _LITERALS.get(text, Name(text))
        if text in _PREFIX:
            return Unary(text, self.expression(_PREFIX[text], depth))
        inner = self.expression(0, depth)
        self.close()
        return Group(inner)

    def call(self, function: str, depth: int) -> Call:
        args: list[Node] = []
        keywords: list[tuple[str, Node]] = []
        if self.accept(")"):
            return Call(function)
        while not (args or keywords) or self.accept(","):
            match self.expression(0, depth):
                case Binary("=", Name(name), value):
                    keywords.append((name, value))
                case value:
                    args.append(value)
        self.close()
        return Call(function, tuple(args), tuple(keywords))

    def close(self) -> None:
        if not self.accept(")"):
            raise self.unexpected("A '(' is never closed." if self.next.kind == "end" else "")

    def unexpected(self, fix: str = "") -> ReportError:
        kind, text, start = self.next
        before = " ".join(self.text[max(start - 60, 0) : start].split())
        if kind == "end":
            return ReportError(
                f"'{before}' ends too soon", fix or "Something is missing after the last sign."
            )
        if self.position and self.tokens[self.position - 1].kind == "number" and kind == "word":
            likely = "Write a product with *, as in 2*x. A name that starts with a digit goes in backticks."
        elif kind == "sign" and text != "(":
            likely = "A name or a number is missing before it."
        else:
            likely = f"{_BACKTICKS} Otherwise a sign such as + is missing."
        place = f"after '{before}'" if before else f"at the start of '{self.text.strip()[:60]}'"
        return ReportError(f"unexpected '{text}' {place}", fix or _FIXES.get(text, likely))

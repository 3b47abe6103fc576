"""A tree as mathematics."""

import math

from reportgen.expressions.deparse import deparse
from reportgen.expressions.nodes import Binary, Call, Group, Name, Node, Number, Unary, fold
from reportgen.expressions.quoting import tex_text
from reportgen.numbers import number

_SIGNS = {
    "*": r"\times", ":": r"\times", "==": "=", "!=": r"\ne", "<": r"\lt", ">": r"\gt", "<=": r"\le",
    ">=": r"\ge", "&": r"\land", "|": r"\lor", "!": r"\lnot ", "~": r"\sim", "%%": r"\bmod", "%in%": r"\in",
}  # fmt: skip
_FUNCTIONS = {
    "sqrt": r"\sqrt{@}", "abs": r"\lvert @\rvert ", "floor": r"\lfloor @\rfloor ", "c": r"\{@\}",
    "ceiling": r"\lceil @\rceil ", "log2": r"\log_{2}(@)", "log10": r"\log_{10}(@)", "log1p": r"\log(1 + @)",
    **{name: rf"\{name}(@)" for name in ("log", "exp", "sin", "cos", "tan", "min", "max")},
}  # fmt: skip


def to_tex(node: Node) -> str:
    """TeX that can stand as a factor in a product. `I()` leaves only the parentheses that it needs."""
    return fold(node, _typeset)


def _text(text: str) -> str:
    return rf"\text{{{tex_text(text)}}}"


def _typeset(node: Node, parts: list[str]) -> str:
    match node:
        case Number(value):
            return number(value, 15, tex=True)
        case Name(name):
            return r"\pi " if name == "pi" else _text(name)
        case Group():
            return f"({parts[0]})"
        case Unary(op):
            return _SIGNS.get(op, op) + parts[0]
        case Binary("^", base, exponent):
            simple = isinstance(base, Name | Group) or _is_plain_number(base)
            power = parts[1][1:-1] if isinstance(exponent, Group) else parts[1]
            return f"{{{parts[0]}}}^{{{power}}}" if simple else f"({parts[0]})^{{{power}}}"
        case Binary(":", Number(), Number()):
            return rf"\{{{parts[0]}, \ldots, {parts[1]}\}}"
        case Binary("%/%"):
            return rf"\lfloor {parts[0]} / {parts[1]}\rfloor "
        case Binary(op):
            return f" {_SIGNS.get(op, op)} ".join(parts)
        case Call("I", (inner,), ()):
            loose = isinstance(inner, Unary) or (isinstance(inner, Binary) and inner.op != "^")
            return f"({parts[0]})" if loose else parts[0]
        case Call(function, args, keywords):
            names = [""] * len(args) + [f"{_text(name)} = " for name, _ in keywords]
            inside = ", ".join(name + part for name, part in zip(names, parts, strict=True))
            if function in _FUNCTIONS:
                return _FUNCTIONS[function].replace("@", inside)
            return f"{_text(function)}({inside})"
    return _text(deparse(node))


def _is_plain_number(node: Node) -> bool:
    return isinstance(node, Number) and math.isfinite(node.value) and "e" not in number(node.value, 15)

"""Write an expression as TeX."""

from reportgen.expressions.deparse import deparse
from reportgen.expressions.nodes import Binary, Call, Group, Name, Node, Number, Unary, fold
from reportgen.expressions.quoting import r_number, tex_text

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
    """An expression as TeX. `I()` becomes the parentheses, if any, that its contents need as a term of a
    model.
    """
    return fold(node, _typeset)


def _text(text: str) -> str:
    return rf"\text{{{tex_text(text)}}}"


def _typeset(node: Node, parts: list[str]) -> str:
    match node:
        case Number(value):
            return _number(value)
        case Name(name):
            return r"\pi " if name == "pi" else _text(name)
        case Group():
            return f"({parts[0]})"
        case Unary(op):
            return _SIGNS.get(op, op) + parts[0]
        case Binary("^", base, exponent):
            simple = isinstance(base, Name | Group) or (isinstance(base, Number) and "^" not in parts[0])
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


def _number(x: float) -> str:
    mantissa, _, exponent = r_number(x).replace("Inf", r"\infty ").partition("e")
    if not exponent:
        return mantissa
    return f"10^{{{int(exponent)}}}" if mantissa == "1" else rf"({mantissa} \times 10^{{{int(exponent)}}})"

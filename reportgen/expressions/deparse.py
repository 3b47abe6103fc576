"""Write an expression in R's own spelling, which is also how R names columns."""

from collections.abc import Callable

from reportgen.expressions.nodes import Binary, Call, Group, Logical, Name, Node, Number, String, Unary, fold
from reportgen.expressions.quoting import r_name, r_number, r_string

_UNSPACED = {"/", "^", ":", "%%", "%/%"}


def deparse(node: Node, *, exact: bool = False) -> str:
    """An expression as R would print it.

    R rounds numbers to 15 digits here. With `exact`, the text parses back to the same numbers.
    """
    return fold(node, lambda each, parts: _spell(each, parts, _exact_number if exact else r_number))


def _exact_number(x: float) -> str:
    return r_number(x) if float(r_number(x)) == x else repr(x)


def _spell(node: Node, parts: list[str], number: Callable[[float], str]) -> str:
    match node:
        case Number(value):
            return number(value)
        case String(text):
            return r_string(text)
        case Logical(truth):
            return "NA" if truth is None else str(truth).upper()
        case Name(name):
            return r_name(name)
        case Group():
            return f"({parts[0]})"
        case Unary(op):
            return op + parts[0]
        case Binary(op):
            return (op if op in _UNSPACED else f" {op} ").join(parts)
        case Call(function, args, keywords):
            names = [""] * len(args) + [f"{r_name(name)} = " for name, _ in keywords]
            return f"{function}({', '.join(name + part for name, part in zip(names, parts, strict=True))})"

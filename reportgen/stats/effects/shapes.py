"""How an expression depends on a variable, read from its syntax tree."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from reportgen.expressions import Binary, Call, Group, Name, Node, Number, Unary, columns_in, deparse
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.nodes import children, fold, walk
from reportgen.expressions.signatures import SUMMARIES, bind, function_of
from reportgen.stats.formula.terms import is_call

BASE_OF = {"log": math.e, "log2": 2.0, "log10": 10.0, "log1p": math.e}
_SMOOTH = (*BASE_OF, "sqrt", "exp", "expm1", "sin", "cos", "tan", "asin", "acos", "atan", "ns", "bs")
_LINEAR = ("I", "offset", "scale", "as.numeric")


@dataclass(frozen=True)
class CurveShape:
    """A polynomial in x ("plain") or in log x ("log"), another smooth curve, or one with corners."""

    scale: Literal["plain", "log", "smooth", "broken"]
    degree: int = 0
    is_power: bool = False  # whether it is a multiple of a power of x, whose logarithm is linear in log x

    @property
    def is_constant(self) -> bool:
        return self.scale == "plain" and not self.degree


CONSTANT, SMOOTH, BROKEN = CurveShape("plain", 0, True), CurveShape("smooth"), CurveShape("broken")


def _combined(shapes: Iterable[CurveShape], multiplied: bool) -> CurveShape:
    moving = [shape for shape in shapes if not shape.is_constant]
    scales, degrees = {shape.scale for shape in moving}, [shape.degree for shape in moving]
    if not moving or "broken" in scales:
        return BROKEN if moving else CONSTANT
    is_power = multiplied and all(shape.is_power for shape in moving)
    if len(scales) > 1:
        return CurveShape("smooth", 0, is_power)
    return CurveShape(moving[0].scale, sum(degrees) if multiplied else max(degrees), is_power)


def shape_of_sum(shapes: Iterable[CurveShape]) -> CurveShape:
    return _combined(shapes, multiplied=False)


def shape_of_product(shapes: Iterable[CurveShape]) -> CurveShape:
    return _combined(shapes, multiplied=True)


def constant_value(node: Node) -> float | None:
    """The value of an expression that reads no column."""
    if columns_in(node):
        return None
    value = Scope(pd.DataFrame()).value(node)
    return float(value.data[0]) if value.is_scalar and value.is_numeric else None


def _raised(shape: CurveShape, power: float | None) -> CurveShape:
    if shape.scale == "broken":
        return BROKEN
    if shape.scale != "smooth" and power and power > 0 and power == int(power):
        return CurveShape(shape.scale, shape.degree * int(power), shape.is_power)
    return CurveShape("smooth", 0, shape.is_power and power is not None)


def shape_of(node: Node, name: str) -> CurveShape:
    """The shape of `node` as the column `name` moves. Means and knots stay as the data gave them."""

    def visit(each: Node, parts: list[CurveShape]) -> CurveShape:
        if each == Name(name):
            return CurveShape("plain", 1, True)
        if all(part.is_constant for part in parts) or is_call(each, *SUMMARIES, "quantile"):
            return CONSTANT
        match each:
            case Group() | Unary("-" | "+", _):
                return parts[0]
            case Binary("+" | "-", _, _):
                return shape_of_sum(parts)
            case Binary("*", _, _):
                return shape_of_product(parts)
            case Binary("/", _, _):
                return (
                    parts[0] if parts[1].is_constant else shape_of_product([parts[0], _raised(parts[1], -1)])
                )
            case Binary("^", _, power):
                return _raised(parts[0], constant_value(power)) if parts[1].is_constant else SMOOTH
            case Call():
                return _shape_of_call(each, parts)
        return BROKEN

    return fold(node, visit)


def _shape_of_call(call: Call, parts: list[CurveShape]) -> CurveShape:
    function, given = function_of(call), bind(call, children(call))
    inner = next(iter(bind(call, parts).values())) if "x" not in given else bind(call, parts)["x"]
    degree = constant_value(given["degree"]) if "degree" in given else None
    if inner.scale == "broken" or (function == "bs" and degree == 1):
        return BROKEN
    if function in _LINEAR:
        return shape_of_sum([inner]) if function == "scale" else inner
    if function == "poly":
        return shape_of_sum([_raised(inner, degree or 1)])
    if function in BASE_OF and function != "log1p" and inner.is_power:
        return CurveShape("log", 1)
    if function == "sqrt":
        return _raised(inner, 0.5)
    return SMOOTH if function in _SMOOTH else BROKEN


def bare(node: Node) -> Node:
    """An expression without the parentheses and I() around it."""
    while isinstance(node, Group) or is_call(node, "I"):
        (node,) = children(node)
    return node


def logarithm(node: Node) -> tuple[Node, float] | None:
    """What `node` is the logarithm of, and the base."""
    node = bare(node)
    if not (isinstance(node, Call) and is_call(node, *BASE_OF)):
        return None
    given, function = bind(node, children(node)), function_of(node)
    base = constant_value(given["base"]) if "base" in given else BASE_OF[function]
    if base is None or base <= 1:
        return None
    return (Binary("+", given["x"], Number(1.0)) if function == "log1p" else given["x"]), base


def bases_in(node: Node, name: str) -> set[float]:
    """The bases of the logarithms that are taken of the column `name`."""
    found = (logarithm(part) for part in walk(node) if isinstance(part, Call))
    return {each[1] for each in found if each and name in columns_in(each[0])}


def addends(node: Node, logged: bool = False) -> list[Node]:
    """Parts whose multiples add up to `node`. Two variables interact only if some part reads both."""
    node = bare(node)
    joins = ("*", "/") if logged else ("+", "-")
    if isinstance(node, Binary) and node.op in joins:
        return [*addends(node.left, logged), *addends(node.right, logged)]
    if isinstance(node, Binary) and node.op in (("^",) if logged else ("*", "/")):
        if not columns_in(node.right):
            return addends(node.left, logged)
        if node.op == "*" and not columns_in(node.left):
            return addends(node.right, logged)
    if not logged and (inner := logarithm(node)):
        return addends(inner[0], logged=True)
    if not logged and is_call(node, "offset", "scale"):
        return addends(children(node)[0])
    return [node]


def factors(node: Node) -> Counter[str]:
    """The parts whose product is `node`, up to a constant, each with its power."""
    node = bare(node)
    if not columns_in(node):
        return Counter()
    if isinstance(node, Binary) and (node.op == "*" or (node.op == "/" and not columns_in(node.right))):
        return factors(node.left) + factors(node.right)
    if isinstance(node, Binary) and node.op == "^":
        power = constant_value(node.right)
        if power and power > 0 and power == int(power):
            return Counter({part: count * int(power) for part, count in factors(node.left).items()})
    return Counter([deparse(node)])

"""The one formatter for numbers in prose, formulas and tables."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Value: TypeAlias = bool | int | float | str | Sequence["Value"] | None

SMALLEST_P = 1e-300


def number(x: float, digits: int = 7, *, tex: bool = False) -> str:
    """`x` to `digits` significant digits, without trailing zeros. Only zero prints as 0."""
    if isinstance(x, int):
        return str(x)
    if math.isnan(x):
        return r"\text{NA}" if tex else "NA"
    if math.isinf(x):
        return "-" * int(x < 0) + (r"\infty" if tex else "Inf")
    text = f"{x + 0.0:.{digits}g}"
    if "e" not in text:
        return text
    mantissa, exponent = text.split("e")
    if int(exponent) > 0 and (abs(x) < 1e6 or (x == int(x) and abs(x) < 1e9)):
        return f"{x:.0f}"
    if not tex:
        return text
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"


def p_value(p: float, digits: int = 3, *, tex: bool = False) -> str:
    """A p-value with its relation, such as "= 0.0312" or "< 1e-300": never 0."""
    if p < SMALLEST_P:
        return "< 10^{-300}" if tex else "< 1e-300"
    return f"= {number(p, digits, tex=tex)}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def bracketed_matrix(rows: Iterable[Iterable[str]]) -> str:
    """LaTeX for a matrix whose entries are LaTeX already."""
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"

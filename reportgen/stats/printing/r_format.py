"""Numbers, vectors and matrices as R's console shows them, 80 columns wide."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

CONSOLE_WIDTH = 80
_SMALLEST_SHOWN_P = 2.0**-52


def _special(x: float) -> str:
    return "NaN" if math.isnan(x) else "Inf" if x > 0 else "-Inf"


def format_numbers(values: Iterable[float], digits: int) -> list[str]:
    """R's format(): one width and one notation, the narrower that shows each to `digits` digits."""
    numbers = [x + 0.0 for x in values]
    mantissa = decimals = whole = 0
    for x in filter(math.isfinite, numbers):
        figures, exponent = f"{abs(x):.{digits - 1}e}".split("e")
        needed = len(figures[2:].rstrip("0"))
        mantissa, decimals = max(mantissa, needed), max(decimals, needed - int(exponent))
        # R reserves room for the rounded number: three places before the point for 99.9993.
        whole = max(whole, len(f"{x:.{max(0, digits - int(exponent))}f}".split(".")[0]))
    fixed = whole + decimals + (decimals > 0)
    scientific = max((len(f"{x:.{mantissa}e}") for x in filter(math.isfinite, numbers)), default=0)
    style = f"{fixed}.{decimals}f" if fixed <= scientific else f"{scientific}.{mantissa}e"
    return [format(x, style) if math.isfinite(x) else _special(x) for x in numbers]


def format_number(x: float, digits: int) -> str:
    return format_numbers([x], digits)[0]


def format_c(x: float, digits: int) -> str:
    """R's formatC(x, digits), which pads to digits + 1 characters."""
    return f"{x:{digits + 1}.{digits}g}" if math.isfinite(x) else _special(x).rjust(digits + 1)


def zap_small(values: Iterable[float], digits: int) -> list[float]:
    """R's zapsmall(): round all to the decimal place of the largest one's last digit."""
    numbers = [float(x) for x in values]
    largest = max((abs(x) for x in numbers if math.isfinite(x)), default=0)
    places = max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest else 0
    return [round(x, places) for x in numbers]


def format_p_values(values: Sequence[float], digits: int) -> list[str]:
    """R's format.pval(): those under 0.0001 are formatted apart, and those under 2⁻⁵² as a bound."""
    lowest_plain = 1e-4
    texts: dict[float, str] = {}
    for low, high in (lowest_plain, math.inf), (_SMALLEST_SHOWN_P, lowest_plain):
        group = [p for p in values if low <= p < high]
        texts |= zip(group, format_numbers(group, digits), strict=True)
    bound_digits, gap = max(1, digits - 2), " "
    width = max(map(len, texts.values()), default=0)
    if texts and bound_digits + 6 > width:
        bound_digits = max(1, min(bound_digits, width - 7))
    if bound_digits == 1 and width <= 6:
        gap = ""
    bound = f"<{gap}{format_number(_SMALLEST_SHOWN_P, bound_digits)}"
    return ["NaN" if math.isnan(p) else texts.get(p, bound) for p in values]


def _escaped(text: str) -> str:
    return text.translate(str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}))


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _padding(text: str, width: int) -> str:
    return " " * (width - _width(text))


def vector_lines(names: Iterable[str], values: Iterable[float], digits: int) -> list[str]:
    """A named vector: names above values, in as many pairs of lines as it takes."""
    rows = [_escaped(name) for name in names], format_numbers(values, digits)
    width = max(_width(text) for row in rows for text in row)
    step = max(1, CONSOLE_WIDTH // (width + 1))
    return [
        "".join(f"{_padding(text, width)}{text} " for text in row[start : start + step])
        for start in range(0, len(rows[0]), step)
        for row in rows
    ]


def matrix_lines(row_names: Iterable[str], columns: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """A matrix of text, given as (heading, cells). Columns that do not fit continue underneath."""
    names = ["", *map(_escaped, row_names)]
    stub_width = max(map(_width, names))
    stub = [name + _padding(name, stub_width) for name in names]
    finished: list[str] = []
    lines = stub
    for heading, cells in columns:
        width = 1 + max(map(len, [heading, *cells]))
        if lines is not stub and len(lines[0]) + width >= CONSOLE_WIDTH:
            finished, lines = finished + lines, stub
        lines = [line + cell.rjust(width) for line, cell in zip(lines, [heading, *cells], strict=True)]
    return finished + lines

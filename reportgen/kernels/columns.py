"""Numbers that stand in a column, as text."""

import math
from collections.abc import Sequence

from reportgen.numbers import number

FEWEST_DIGITS = 3  # no number is rounded to fewer digits than this to match its column


def significant(x: float, digits: int) -> str:
    """`x` with no more than `digits` significant digits, unless it is a whole number."""
    return number(x if not math.isfinite(x) or x == int(x) else float(f"{x:.{digits}g}"), digits)


def aligned(column: Sequence[float], digits: int) -> list[str]:
    """Pad the numbers with zeros to the same decimals, if that keeps them all within `digits`."""
    cells = [significant(x, digits) for x in column]
    finite = [cell for cell, x in zip(cells, column, strict=True) if math.isfinite(x)]
    decimals = max((len(cell.partition(".")[2]) for cell in finite), default=0)
    if not decimals or any("e" in cell for cell in finite):
        return cells
    padded = [
        f"{float(c):.{decimals}f}" if math.isfinite(x) else c for c, x in zip(cells, column, strict=True)
    ]
    fits = all(len(cell.replace(".", "").lstrip("-0")) <= digits for cell in padded if "." in cell)
    return padded if fits else cells


def evened(column: Sequence[float], digits: int) -> list[str]:
    """Give all the numbers the decimals that the largest has room for, unless the smallest would suffer."""
    cells = aligned(column, digits)
    finite = [(x, cell) for x, cell in zip(column, cells, strict=True) if math.isfinite(x)]
    decimals = {len(cell.partition(".")[2]) for _, cell in finite}
    if len(decimals) < 2 or any("e" in cell for _, cell in finite):
        return cells
    room = digits - max(len(cell.partition(".")[0].lstrip("-0")) for _, cell in finite)
    places = min(room, max(decimals))
    least = 10 ** (FEWEST_DIGITS - 1 - places)
    if places < 1 or any(abs(x) < least and round(x, places) != float(cell) for x, cell in finite):
        return cells
    return [
        f"{x + 0.0:.{places}f}" if math.isfinite(x) else cell for x, cell in zip(column, cells, strict=True)
    ]

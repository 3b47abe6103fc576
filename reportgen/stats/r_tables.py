"""R's layout for tables of coefficients and of sums of squares, with their significance stars."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from reportgen.stats.r_format import format_numbers, format_p_values, matrix_lines, zap_small

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]


class Printout:
    """An object that shows the same text when printed and when it is a chunk's last value."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._text = "\n".join(lines)

    def __repr__(self) -> str:
        return self._text


def _statistics(values: Sequence[float], digits: int) -> list[str]:
    return format_numbers([round(x, digits - 1) for x in values], digits)


def _estimates(values: Sequence[float], digits: int) -> list[str]:
    """Estimates and standard errors, together: the smallest sets the decimals, and none reads as zero."""
    smallest = min((abs(x) for x in values if x and math.isfinite(x)), default=1)
    places = max(1, digits - 1 - math.floor(math.log10(smallest)))
    return format_numbers([round(x, places) for x in values], digits)


def _with_p_values(
    table: pd.DataFrame, cells: list[list[str]], digits: int, blank: Sequence[Sequence[str | None]]
) -> list[str]:
    """Lay out `cells` and the table's last column, its p-values. `blank` overrides cells."""
    p_values = table.iloc[:, -1].tolist()
    columns = [
        (
            heading,
            [text.lstrip() if override is None else override for text, override in zip(*pair, strict=True)],
        )
        for heading, *pair in zip(table, [*cells, format_p_values(p_values, digits - 1)], blank, strict=True)
    ]
    if not any(p < 0.1 for p in p_values):
        return matrix_lines(table.index, columns)
    stars = [next((mark for limit, mark in _STARS if p <= limit), "") for p in p_values]
    width = max(map(len, stars))
    return matrix_lines(table.index, [*columns, ("", [mark.ljust(width) for mark in stars])]) + _LEGEND


def coefficient_lines(table: pd.DataFrame, digits: int) -> list[str]:
    """Columns: estimate, standard error, statistic, p-value. A row without an estimate is aliased."""
    estimates, errors, statistics, _ = columns = table.to_numpy().T.tolist()
    both = _estimates(estimates + errors, digits)
    cells = [both[: len(table)], both[len(table) :], _statistics(statistics, digits)]
    blank = [
        [
            "NA" if math.isnan(b) else "NaN" if math.isnan(x) else None
            for b, x in zip(estimates, column, strict=True)
        ]
        for column in columns
    ]
    return _with_p_values(table, cells, digits, blank)


def anova_lines(table: pd.DataFrame, digits: int = 5) -> list[str]:
    """A table with R's column names, the p-values last. Undefined cells are empty."""
    cells = [
        _statistics(table[heading].tolist(), digits)
        if heading in ("F", "F value")
        else format_numbers(zap_small(table[heading], digits), digits)
        for heading in table.columns[:-1]
    ]
    blank = [["" if math.isnan(x) else None for x in table[heading]] for heading in table]
    return _with_p_values(table, cells, digits, blank)


def wrap_call(text: str) -> str:
    """Break code as R's deparser does: after an operator or comma, once a line is past 60 bytes."""
    lines = [""]
    for piece in re.findall(r'`[^`]*`|"(?:\\.|[^"\\])*"| [-+*~<>&|] | [<>=!]= |, |.', text):
        lines[-1] += piece
        if len(piece) > 1 and piece.endswith(" ") and len(lines[-1].encode()) > 60:
            lines.append("    ")
    return "\n".join(lines)

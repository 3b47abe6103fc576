"""R's layout for tables of coefficients and of sums of squares, with their significance stars."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from reportgen.stats.printing.r_format import format_numbers, format_p_values, matrix_lines, zap_small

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


def _table_lines(
    table: pd.DataFrame, cells: list[list[str]], absent: list[list[bool]], mark: str
) -> list[str]:
    """Lay out columns of cells, with stars from the table's last column. Absent cells show `mark`."""
    columns = [
        (heading, [mark if gone else text for text, gone in zip(texts, flags, strict=True)])
        for heading, texts, flags in zip(table, cells, absent, strict=True)
    ]
    p_values = table.iloc[:, -1].tolist()
    if not any(p < 0.1 for p in p_values):
        return matrix_lines(table.index, columns)
    stars = [next((symbol for limit, symbol in _STARS if p <= limit), "") for p in p_values]
    width = max(map(len, stars))
    return matrix_lines(table.index, [*columns, ("", [symbol.ljust(width) for symbol in stars])]) + _LEGEND


def coefficient_lines(table: pd.DataFrame, digits: int) -> list[str]:
    """R's table of coefficients, from the columns estimate, standard error, statistic and p-value.

    A row without an estimate is aliased.
    """
    estimates, errors, statistics, p_values = table.to_numpy().T.tolist()
    both = _estimates(estimates + errors, digits)
    cells = [
        both[: len(table)],
        both[len(table) :],
        _statistics(statistics, digits),
        format_p_values(p_values, digits - 1),
    ]
    return _table_lines(table, cells, [list(map(math.isnan, estimates))] * 4, "NA")


def anova_lines(table: pd.DataFrame, digits: int = 5) -> list[str]:
    """A table with R's column names, the p-values last. A row that tests nothing leaves those cells empty."""
    baseline = table["Df"].isna().tolist()
    untested = (table["Df"].fillna(0) == 0).tolist()
    untested[-1] |= "Mean Sq" in table  # the residuals' row
    cells, absent = [], []
    for heading in table:
        values = table[heading].tolist()
        if heading.startswith("Pr("):
            texts, empty = format_p_values(values, digits - 1), untested
        elif heading.startswith(("F", "Chisq")):
            texts, empty = _statistics(values, digits), untested
        else:
            texts, empty = format_numbers(zap_small(values, digits), digits), baseline
        cells.append(texts)
        absent.append([flag and math.isnan(x) for flag, x in zip(empty, values, strict=True)])
    return _table_lines(table, cells, absent, "")


def wrap_call(text: str) -> str:
    """Break code as R's deparser does: after an operator or comma, once a line is past 60 bytes."""
    lines = [""]
    for piece in re.findall(r'`[^`]*`|"(?:\\.|[^"\\])*"| [-+*~<>&|] | [<>=!]= |, |.', text):
        lines[-1] += piece
        if len(piece) > 1 and piece.endswith(" ") and len(lines[-1].encode()) > 60:
            lines.append("    ")
    return "\n".join(lines)

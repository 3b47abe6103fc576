"""A computed table as HTML, with its numbers aligned on the decimal point."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from reportgen.report import Table

_PLAIN_NUMBER = re.compile(r"\(?[-−]?\d+(?:\.(\d+))?(?:e[-−+](\d+))?(\)?)(\**)")
_NUMERIC = re.compile(r"[<(\[ ]*-?(?:[\d.][\d.,]*(?:[eE][-+]?\d+)?|[iI]nf)[)\]%* ]*")


def typeset(table: Table) -> Table:
    """Return the table as a book would print it, with true minus signs and like decimals down a column."""
    rows = tuple(
        (*row[: table.stub], *map(with_minus, row[table.stub :])) for row in table.even_rows or table.rows
    )
    return replace(table, rows=rows)


def with_minus(cell: str) -> str:
    """Give a cell that is one number true minus signs. A date, a range or a name keeps its hyphens."""
    return cell.replace("-", "−") if "-" in cell and _NUMERIC.fullmatch(cell) else cell


def table_html(table: Table) -> str:
    columns = [_column(table, index) for index in range(len(table.header))]
    head, *body = (
        (f"<tr>{''.join(cells)}</tr>\n" for cells in zip(*columns, strict=True)) if columns else [""]
    )
    head = f"<thead>{head}</thead>" if any(table.header) else ""
    return f"<table>{head}<tbody>{''.join(body)}</tbody></table>"


def _column(table: Table, index: int) -> list[str]:
    """Write one column's cells, the header first."""
    texts = [row[index] for row in table.rows]
    align = ' class="num"' if table.numeric[index] else ""
    cells = [_cell(table.header[index], "col", align)]
    for text, gap in zip(texts, _gaps(texts), strict=True):
        style = f' style="--gap:{gap:g}ch"' if gap and align else ""
        cells.append(_cell(text, "row" if index < table.stub else "", align + style))
    return cells


def _gaps(texts: Sequence[str]) -> list[float]:
    """Find the space to the right of each number, in digits' widths, that lines up the decimal points."""
    numbers = [_PLAIN_NUMBER.fullmatch(text) for text in texts]
    tails = [_tail(number) if number else 0 for number in numbers]
    longest = max(tails, default=0)
    return [longest - tail if number else 0 for number, tail in zip(numbers, tails, strict=True)]


def _tail(number: re.Match[str]) -> float:
    """Estimate the width, in digits, of all that follows the whole part of a number."""
    # A point is about half a digit wide, a bracket two thirds, a star one, and "e−" two.
    decimals, exponent, bracket, stars = number.groups()
    marks = 0.65 * len(bracket) + len(stars)
    return (len(decimals) + 0.5 if decimals else 0) + (len(exponent) + 2 if exponent else 0) + marks


def _cell(text: str, scope: str, attributes: str) -> str:
    if scope and text.strip():
        return f'<th scope="{scope}"{attributes}>{escape(text, quote=False)}</th>'
    return f"<td{attributes}>{escape(text, quote=False)}</td>"

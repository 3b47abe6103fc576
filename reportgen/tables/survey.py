"""Walk a table's rows, to find those that are not data and to refuse those that are broken."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from reportgen.tables.layout import Layout
from reportgen.tables.notation import PLAIN, is_number
from reportgen.tables.rows import Row
from reportgen.tables.script import counted, span

TOTAL = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")
_NOTE = re.compile(r"(?i)[*†(\[]|(sources?|notes?)\b|.*: |(\S+\s+){4}")


def survey(layout: Layout, rows: Callable[[], Iterable[Row]], *, aligned: bool = False) -> None:
    """Fill in the rest of `layout`. In an `aligned` table, a short row does not tell which cell it lacks."""
    layout.count, layout.skipped, layout.last = 0, [], None
    layout.widest, layout.narrowest = layout.width, len(layout.first.cells)
    unused = {i for i in range(layout.width) if not layout.names or not layout.names[i]}
    names = list(filter(None, layout.header.cells)) if layout.header else []
    pending: list[Row] = []  # since the last sure row of data: they are the footer, unless another follows

    def is_data(row: Row) -> bool:
        repeated = (
            names
            and row.first.lstrip("\ufeff") == names[0]
            and list(filter(None, row.cells))[1:] == names[1:]
        )
        return row.filled > 0 and not layout.is_comment(row) and not repeated

    def accept(row: Row) -> None:
        _check(layout, row, aligned)
        layout.count += 1
        layout.last = row
        layout.widest = max(layout.widest, len(row.cells))
        layout.narrowest = min(layout.narrowest, len(row.cells))
        unused.difference_update([i for i in unused if i < len(row.cells) and row.cells[i]])

    for row in rows():
        if len(row.lines) > 1 and row.number >= layout.first.number:
            _check_quotes(layout, row)
        if row.number < layout.first.number:
            if row.number > layout.top.number:
                layout.skipped.append(row)
        elif not is_data(row) or (layout.count and _is_footnote(layout, row, pending, rows)):
            pending.append(row)
        else:
            for earlier in pending:
                accept(earlier) if is_data(earlier) else layout.skipped.append(earlier)
            pending.clear()
            accept(row)
    layout.footer = pending
    layout.used = [i for i in range(layout.width) if i not in unused]


def _is_footnote(layout: Layout, row: Row, pending: list[Row], rows: Callable[[], Iterable[Row]]) -> bool:
    """Whether `row` is no part of the table, should no row of data follow it."""
    whole = layout.fits(row)
    if whole and TOTAL.fullmatch(row.first):
        return _sums_up(layout, row, pending[0] if pending else row, rows)
    if whole and row.filled == layout.width > 1 and not pending:
        return False
    if layout.numbers_in(row):
        prose = bool(_NOTE.match(row.first)) or bool(pending and layout.words_in(row))
        return prose and (not whole or row.filled <= 2 < len(layout.numeric))
    if layout.width == 1 or not layout.numeric:
        return row.filled == 1 and bool(_NOTE.match(row.first)) and (layout.width > 1 or bool(layout.numeric))
    if not whole:
        return True
    noted = bool(_NOTE.match(row.first)) and row.first != "*"
    return noted or (layout.words_in(row) > 0 and (row.filled == 1 or bool(pending)))


def _sums_up(layout: Layout, total: Row, end: Row, rows: Callable[[], Iterable[Row]]) -> bool:
    """Whether a row called Total or Mean really holds the sum or mean of those above `end`."""

    def value(row: Row, column: int) -> float | None:
        text = row.cells[column] if layout.fits(row) else ""
        text = text.replace(".", "").replace(",", ".") if layout.decimal == "," else text.replace(",", "")
        return float(text) if PLAIN.fullmatch(text) else None

    if layout.last is None or layout.last.first == total.first or layout.count < 2:
        return False
    stated = {i: number for i in layout.numeric if (number := value(total, i)) is not None}
    above: dict[int, list[float]] = {i: [] for i in stated}
    for row in rows():
        if row.number >= end.number:
            break
        if row.number >= layout.first.number and row.first == total.first:
            return False
        for i in stated if row.number >= layout.first.number else ():
            above[i] += [number] if (number := value(row, i)) is not None else []
    is_mean = total.first.lower().startswith(("mean", "average"))
    return bool(stated) and all(
        math.isclose(stated[i], sum(values) / (len(values) or 1 if is_mean else 1), rel_tol=0.005)
        for i, values in above.items()
    )


def _check_quotes(layout: Layout, row: Row) -> None:
    """A quoted cell may hold a line break. If it holds what look like rows, its closing mark was lost."""
    swallowed = (
        (re.split("[,;\t|]", line), 0 if below else position)
        for position, cell in enumerate(row.cells)
        if "\n" in cell
        for below, line in enumerate(cell.split("\n"))
    )
    if not layout.fits(row) or any(
        before + len(cells) >= layout.width and any(map(is_number, cells)) for cells, before in swallowed
    ):
        message = f"a quotation mark opens here and runs on to line {row.lines[-1]}"
        raise layout.error(row, message, "Close it or remove it.")


def _check(layout: Layout, row: Row, aligned: bool) -> None:
    # Exporters leave out empty remarks at the end of a row. A lost separator would shift a number instead.
    lacks_only_text = len(row.cells) > max(layout.numeric, default=layout.width) and not layout.words_in(row)
    if layout.fits(row) or (len(row.cells) < layout.width and lacks_only_text and not aligned):
        return
    fix = "Put quotation marks around a value that holds the separator, and write NA for a missing one."
    found = counted(len(row.cells), "value")
    raise layout.error(
        row,
        f"this row has {found}, but the table has {counted(layout.width, 'column')}",
        f"{fix}\nIf the file's layout was misjudged, set the data key `sep` or `skip`.",
    )


def placement(layout: Layout) -> dict[str, Any]:
    """The arguments that point read_csv or read_excel at the table."""
    arguments: dict[str, Any] = {}
    if inside := [row.number for row in layout.skipped if row.cells]:
        arguments["skiprows"] = [*range(layout.top.number), *inside]
    elif layout.top.number:
        arguments["skiprows"] = layout.top.number
    if not layout.plain_header:
        arguments["header"] = None
        if layout.header and isinstance(arguments.get("skiprows"), list):
            arguments["skiprows"] = sorted([*arguments["skiprows"], layout.header.number])
        elif layout.header:
            arguments["skiprows"] = layout.header.number + 1
    if any(row.cells for row in layout.footer):
        arguments["nrows"] = layout.count
    if layout.trimmed:
        arguments["usecols"] = span(layout.used)
    if layout.labelled:
        arguments["index_col"] = 0
    return arguments


def describe(layout: Layout, unit: str) -> list[str]:
    """What was made of the rows around the data, for the console."""
    left_out = [row for row in layout.skipped + layout.footer if row.filled]
    numbers = ", ".join(str(row.lines[0]) for row in left_out[:5]) + ", …" * (len(left_out) > 5)
    notes = {
        f"starting at {unit} {layout.top.lines[0]}": layout.top.number,
        "no header": not layout.names,
        "row names": layout.labelled,
        f"{unit}{'s' * (len(left_out) > 1)} {numbers} left out as not data": left_out,
    }
    return [note for note, applies in notes.items() if applies]

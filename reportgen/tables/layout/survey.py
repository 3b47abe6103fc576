"""Walk a table's rows, to find those that are not data and to refuse those that are broken."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from reportgen.numbers import counted
from reportgen.tables.cells.number_styles import looks_numeric
from reportgen.tables.layout.splitting import FileRow
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import span

_NOTE = re.compile(r"(?i)[*†(\[]|(sources?|notes?)\b|.*: |(\S+\s+){4}")


def survey(
    layout: TableLayout,
    rows: Callable[[], Iterable[FileRow]],
    *,
    aligned: bool = False,
    skimmed: Iterable[FileRow] | None = None,
) -> None:
    """Fill in the rest of `layout`. In an `aligned` table, a short row does not tell which cell it lacks.

    `skimmed`, if given, is walked in place of `rows`: those that it passes over count as plain data.
    """
    layout.count, layout.skipped, layout.last = 0, [], None
    layout.widest, layout.narrowest = layout.width, layout.width
    unused = {i for i in range(layout.width) if not layout.names or not layout.names[i]}
    names = list(filter(None, layout.header.cells)) if layout.header else []
    pending: list[
        FileRow
    ] = []  # since the last sure row of data: they are the footer, unless another follows

    def is_furniture(row: FileRow) -> bool:
        """Whether `row` is blank, a comment, or the header again."""
        first = row.first.lstrip("\ufeff")
        if names and first == names[0] and list(filter(None, row.cells))[1:] == names[1:]:
            return True
        return not first or layout.is_comment(row)

    def accept(row: FileRow) -> None:
        if len(row.cells) != layout.width:
            _check_width(layout, row, aligned)
            layout.widest = max(layout.widest, len(row.cells))
            layout.narrowest = min(layout.narrowest, len(row.cells))
        layout.count += 1
        layout.last = row
        if unused:
            unused.difference_update([i for i in unused if i < len(row.cells) and row.cells[i]])

    def settle(count: int) -> None:
        """The first `count` pending rows turn out to be inside the table."""
        for row in pending[:count]:
            layout.skipped.append(row) if is_furniture(row) else accept(row)
        del pending[:count]

    expected = 0
    for row in skimmed or rows():
        if row.number > expected:
            settle(len(pending))
            layout.count += row.number - expected
        expected = row.number + 1
        if row.number < layout.first.number:
            layout.skipped += [row] * (row.number > layout.top.number)
            continue
        if len(row.lines) > 1:
            _check_quotes(layout, row)
        if is_furniture(row) or (layout.count and _may_be_footer(layout, row, bool(pending))):
            pending.append(row)
        else:
            if pending:
                settle(len(pending))
            accept(row)
    layout.footer = pending
    layout.used = [i for i in range(layout.width) if i not in unused]


def _may_be_footer(layout: TableLayout, row: FileRow, set_apart: bool) -> bool:
    """Whether `row` is no part of the table, should no row of data follow it."""
    if layout.width > 1 and layout.fits(row) and row.cells[1] and not set_apart:
        has_number = any(looks_numeric(row.cells[i]) for i in layout.numeric)
        return not has_number and layout.words_in(row) > 0 and bool(_NOTE.match(row.first))
    whole, prose = layout.fits(row), row.first != "*" and bool(_NOTE.match(row.first))
    if layout.numbers_in(row):
        prose |= set_apart and layout.words_in(row) > 0
        return prose and (not whole or row.filled <= 2 < len(layout.numeric))
    if layout.width == 1 or not layout.numeric:
        return prose and row.filled == 1 and (layout.width > 1 or bool(layout.numeric))
    if layout.words_in(row):
        return not whole or prose or set_apart or row.filled == 1
    return not whole or (prose and row.filled == 1)


def _check_quotes(layout: TableLayout, row: FileRow) -> None:
    """A quoted cell may hold a line break. If it holds what look like rows, its closing mark was lost."""
    swallowed = (
        (re.split("[,;\t|]", line), 0 if below else position)
        for position, cell in enumerate(row.cells)
        if "\n" in cell
        for below, line in enumerate(cell.split("\n"))
    )
    if not layout.fits(row) or any(
        before + len(cells) >= layout.width and any(map(looks_numeric, cells)) for cells, before in swallowed
    ):
        message = f"a quotation mark opens here and runs on to line {row.lines[-1]}"
        raise layout.error(row, message, "Close it or remove it.")


def _check_width(layout: TableLayout, row: FileRow, aligned: bool) -> None:
    if layout.fits(row):
        return
    # Exporters leave out empty remarks at the end of a row. A lost separator would shift a number instead.
    lacks_only_text = max(layout.numeric, default=layout.width) < len(row.cells) < layout.width
    if lacks_only_text and not aligned and not layout.words_in(row):
        return
    fix = "Put quotation marks around a value that holds the separator, and write NA for a missing one."
    found = counted(len(row.cells), "value")
    raise layout.error(
        row,
        f"this row has {found}, but the table has {counted(layout.width, 'column')}",
        f"{fix}\nIf the file's layout was misjudged, set the data key `sep` or `skip`.",
    )


def placement(layout: TableLayout) -> dict[str, Any]:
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


def describe(layout: TableLayout, unit: str) -> list[str]:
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

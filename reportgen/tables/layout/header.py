"""Find a table's header and its first row of data, below any titles, comments and units."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from reportgen.errors import ReportError
from reportgen.tables.cells.cleaning import missing_words
from reportgen.tables.cells.number_styles import PLAIN, decimal_mark, is_word, looks_numeric, mostly_numbers
from reportgen.tables.layout.splitting import FileRow, usual_width
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.spec import DataSpec

HEAD = 300  # the rows from which the layout is decided

_UNIT = re.compile(r"\(.*\)|\[.*\]|-*|=+|<\w+>")


def find_layout(rows: Iterable[FileRow], file: str, spec: DataSpec) -> TableLayout:
    """Decide as much of a table's layout as its first rows show."""
    head = list(islice((row for row in rows if row.lines[0] > (spec.skip or 0) and row.filled), HEAD))
    if not head:
        raise ReportError(f"{file} is empty" + f" after the {spec.skip} lines of `skip`" * bool(spec.skip))
    absent = {word for word in missing_words(spec) if word and not PLAIN.fullmatch(word)}
    judged = [row._replace(cells=["?" if cell in absent else cell for cell in row.cells]) for row in head]
    layout = _columns(judged, file)
    first, header = _first_row_and_header(layout, judged, spec)
    layout.first = first
    if header:
        _take_names(layout, next(row for row in head if row.number == header.number), judged)
    below = [row for row in head if row.number >= layout.first.number and layout.fits(row)]
    layout.decimal = spec.decimal or decimal_mark(row.cells[i] for row in below for i in layout.numeric)
    return layout


def _columns(head: Sequence[FileRow], file: str) -> TableLayout:
    """How many columns the rows of data have, and which of them hold numbers."""
    plain = [row for row in head if not row.first.startswith("#")] or head
    numbered = [row for row in plain if any(map(looks_numeric, row.cells))]
    body = numbered if len(numbered) > 1 or (numbered and len(plain) < 8) else plain
    usual = usual_width(body)
    regular = [row for row in body if len(row.cells) == usual]
    width = max(i + 1 for row in regular for i, cell in enumerate(row.cells) if cell)
    sample = [row.cells for row in plain if len(row.cells) >= width and row.number >= regular[0].number]
    numeric = [i for i in range(width) if mostly_numbers([cells[i] for cells in sample])]
    return TableLayout(file, width, numeric, head[0])


def _first_row_and_header(
    layout: TableLayout, head: Sequence[FileRow], spec: DataSpec
) -> tuple[FileRow, FileRow | None]:
    """The first row that looks like data, and the header, which may be that very row."""
    first, above = head[0], []
    if spec.skip is None:
        head = _below_details(layout, head)
        titles = _titles(layout, head)
        body = [row for row in head if row.number not in titles]
        first = next((row for row in body if _is_data(layout, row)), head[0])
        above = [row for row in head if row.number < first.number and len(row.cells) >= layout.width - 1]
        header = _best_header(layout, [row for row in above if row.number not in titles])
        if header and (layout.fits(header) or not _numbered_names(layout, first, head)):
            return first, header
    names = not layout.numeric and not spec.columns
    names |= layout.words_in(first) > 0 or len(first.cells) == layout.width - 1
    if names or first.cells == list(spec.columns or ()):
        return first, first
    if not spec.columns and _numbered_names(layout, first, head):
        return first, first
    for row in head:
        just_above = row.number == first.number - 1 and not layout.is_comment(row)
        if just_above and not spec.columns and len(row.cells) > 1 and all(map(is_word, row.cells)):
            raise layout.error(
                row,
                f"the header has {len(row.cells)} names, but the rows have {layout.width} values",
                "Put quotation marks around numbers that hold the separator. "
                f"If this line is a title, set the data key `skip: {row.lines[-1]}`.",
            )
    # With no header to mark the start, a sparse row of numbers is data, not a title.
    sparse = (
        row for row in above if layout.fits(row) and layout.numbers_in(row) and not layout.words_in(row)
    )
    return next(sparse, first), None


def _below_details(layout: TableLayout, head: Sequence[FileRow]) -> Sequence[FileRow]:
    """Leave out a block such as `Year:, 2020`, which looks like data but is set apart above a header."""
    for i, row in enumerate(head[: min(20, len(head) // 2 + 1)]):
        apart = i > 0 and row.number > head[i - 1].number + 1
        new = all(row.cells != earlier.cells for earlier in head[:i])
        if apart and new and row.filled == layout.width and 0 < layout.words_in(row) == len(layout.numeric):
            if _is_a_table(head[:i]):
                raise layout.error(
                    row,
                    "a second table starts here",
                    f"To read it, set the data key `skip: {row.lines[0] - 1}`. "
                    "To read the first, save that in a file of its own.",
                )
            return head[i:]
    return head


def _is_a_table(rows: Sequence[FileRow]) -> bool:
    """Whether some row of names stands above three or more rows with numbers in the same columns."""
    kinds = [
        tuple(looks_numeric(cell) for cell in row.cells if cell)
        for row in rows
        if not row.first.endswith(":")
    ]
    for names, *below in zip(kinds, kinds[1:], kinds[2:], kinds[3:], strict=False):
        if not any(names) and len(set(below)) == 1 and any(below[0]) and len(below[0]) == len(names) > 1:
            return True
    return False


def _titles(layout: TableLayout, head: Sequence[FileRow]) -> set[int]:
    """The numbers of the rows that are too sparse to be the header."""
    fullest = max(row.filled for row in head if layout.fits(row))
    numbers = {row.number for row in head}

    def is_title(row: FileRow) -> bool:
        if row.filled == 1 and fullest == 2:
            # One name can head a column beside row names: after an empty cell, or alone as R writes it.
            alone = len(row.cells) == 1 and " " not in row.first and row.number + 1 in numbers
            return not alone and row.cells.index(row.first) != layout.width - 1
        return row.filled < fullest / 2

    return {row.number for row in head if is_title(row)}


def _is_data(layout: TableLayout, row: FileRow) -> bool:
    if len(row.cells) < layout.width or layout.is_comment(row):
        return False
    return not layout.numeric or (layout.fits(row) and layout.numbers_in(row) >= max(layout.words_in(row), 1))


def _is_units(row: FileRow) -> bool:
    """Whether this is a row of units in brackets, or a rule of dashes."""
    return all(_UNIT.fullmatch(cell) and not looks_numeric(cell.strip("()")) for cell in row.cells)


def _best_header(layout: TableLayout, above: Sequence[FileRow]) -> FileRow | None:
    """The likeliest header among the rows above the data: the fullest, and if possible one that is not a
    comment.
    """

    def has_names(row: FileRow) -> bool:
        return any(map(is_word, row.cells)) if len(row.cells) < layout.width else layout.words_in(row) > 0

    rows = [row for row in above if layout.numeric and has_names(row) and not _is_units(row)]
    rows = [row for row in rows if not row.first.startswith("#")] or rows[-1:]
    if layout.width == 1:
        rows = rows[-1:]
    return max(rows, key=lambda row: (layout.fits(row), row.filled), default=None)


def _take_names(layout: TableLayout, header: FileRow, head: Sequence[FileRow]) -> None:
    after = (row for row in head if row.number > header.number and not layout.is_comment(row))
    data = next((row for row in after if not _is_units(row) and row.cells != header.cells), None)
    if data is None:
        raise layout.error(
            header, "there is a header but no rows of data", "Check that the file is complete."
        )
    if layout.words_in(data) == len(layout.numeric) > 1:
        line = data.lines[0]
        raise layout.error(
            data,
            f"lines {header.lines[0]} and {line} both look like the header",
            f"If it is line {line}, set the data key `skip: {line - 1}`. "
            f"Otherwise set `skip: {line}` and give the names in `columns`.",
        )
    layout.header, layout.first, names = header, data, header.cells
    if names[0] == "#" and len(names) > layout.width:
        layout.header, names = None, names[1:]
    elif len(names) == layout.width - 1:
        names = ["", *names]
    layout.width = max([layout.width, *(i + 1 for i, name in enumerate(names) if name)])
    layout.names = (names + [""] * layout.width)[: layout.width]


def _numbered_names(layout: TableLayout, row: FileRow, head: Sequence[FileRow]) -> bool:
    """Whether the numbers of `row` name columns: rising years, or rising integers above decimals."""
    below = [other for other in head if other.number > row.number and layout.fits(other)]
    columns = [i for i in layout.numeric if i < len(row.cells) and row.cells[i]]
    if not all(re.fullmatch("[0-9]{1,9}", row.cells[i]) for i in columns) or len(columns) < 2:
        return False
    values = [int(row.cells[i]) for i in columns]
    cells = [other.cells[i] for other in below for i in columns if other.cells[i]]
    if values not in (sorted(set(values)), sorted(set(values), reverse=True)):
        return False
    if all(1800 <= value <= 2100 for value in values):
        return sum(bool(re.fullmatch(r"(18|19|20)\d\d", cell)) for cell in cells) < len(cells) / 2
    whole_rows = sum(all(other.cells[i].isdigit() for i in columns) for other in below)
    return len(values) > 2 and not whole_rows and sum(map(str.isdigit, cells)) < len(cells) / 4

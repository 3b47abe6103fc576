"""Tell a table from what surrounds it: titles, header, units, comments, blank rows and footnotes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from reportgen.errors import Location, ReportError
from reportgen.tables.notation import decimal_marks, is_number, is_word, mostly_numbers
from reportgen.tables.rows import Row, usual_width
from reportgen.tables.spec import DataSpec

HEAD = 300  # the rows from which the layout is decided

_UNIT = re.compile(r"\(.*\)|\[.*\]|-*|=+|<\w+>")


@dataclass
class Layout:
    """Where a table is. Columns are positions in a row, counted from 0."""

    file: str
    width: int
    numeric: list[int]
    first: Row  # of data
    header: Row | None = None
    names: list[str] = field(default_factory=list)  # as typed, one for each position; none if no header
    decimal: str | None = None  # if the numbers prove it
    # The rest is found by `survey`.
    count: int = 0
    last: Row | None = None
    skipped: list[Row] = field(default_factory=list)  # between the header and the last row of data
    footer: list[Row] = field(default_factory=list)
    used: list[int] = field(default_factory=list)  # the columns with a name or a value
    widest: int = 0
    narrowest: int = 0

    @property
    def top(self) -> Row:
        return self.header or self.first

    @property
    def labelled(self) -> bool:
        """Whether the first column holds row names: it has no name, and the second has one."""
        return bool(self.names) and [bool(self.names[i]) for i in self.used[:2]] == [False, True]

    @property
    def trimmed(self) -> bool:
        """Whether some columns are left out, because they hold neither a name nor a value."""
        return len(self.used) < self.widest

    @property
    def plain_header(self) -> bool:
        """Whether a reader can take the names from the header: it is as long as the rows, or lacks the first."""
        if self.header is None:
            return False
        short = self.labelled and not self.trimmed and len(self.header.cells) == self.widest - 1
        return short or len(self.header.cells) == self.widest

    def numbers_in(self, row: Row) -> int:
        return sum(is_number(row.cells[i]) for i in self.numeric if i < len(row.cells))

    def words_in(self, row: Row) -> int:
        return sum(is_word(row.cells[i]) for i in self.numeric if i < len(row.cells))

    def fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and not any(row.cells[self.width :])

    def is_comment(self, row: Row) -> bool:
        """`#` starts a comment, except in a label such as #1 or in a missing number."""
        if not row.cells or not row.cells[0].startswith("#") or re.fullmatch(r"#[A-Z/0]+[!?]?", row.cells[0]):
            return False
        return row.cells[0].startswith("# ") or 0 in self.numeric or not self.fits(row) or row.filled == 1

    def error(self, row: Row, message: str, fix: str) -> ReportError:
        return ReportError(message, fix, Location(self.file, row.lines[0]))


def find_layout(rows: Iterable[Row], file: str, spec: DataSpec) -> Layout:
    """The header and the first row of data, judged from the first rows."""
    head = list(islice((row for row in rows if row.lines[0] > (spec.skip or 0) and row.filled), HEAD))
    if not head:
        raise ReportError(f"{file} is empty" + f" after the {spec.skip} lines of `skip`" * bool(spec.skip))
    plain = [row for row in head if not row.first.startswith("#")] or head
    numbered = [row for row in plain if any(map(is_number, row.cells))]
    body = numbered if len(numbered) > 1 or (numbered and len(plain) < 8) else plain
    usual = usual_width(body)
    regular = [row for row in body if len(row.cells) == usual]
    width = max(i + 1 for row in regular for i, cell in enumerate(row.cells) if cell)
    sample = [row.cells for row in plain if len(row.cells) >= width and row.number >= regular[0].number]
    sample = sample[1:] or sample
    numeric = [i for i in range(width) if mostly_numbers([cells[i] for cells in sample])]
    layout = Layout(file, width, numeric, head[0])
    _find_header(layout, head, spec)
    below = [row for row in head if row.number >= layout.first.number and layout.fits(row)]
    marks = decimal_marks(row.cells[i] for row in below for i in numeric)
    layout.decimal = spec.decimal or (marks.pop() if len(marks) == 1 else None)
    return layout


def _find_header(layout: Layout, head: Sequence[Row], spec: DataSpec) -> None:
    fullest = max(row.filled for row in head if layout.fits(row))

    def is_title(row: Row) -> bool:
        if row.filled == 1 and layout.width > 1:
            return not (fullest == 2 and row.cells.index(row.first) == layout.width - 1) and fullest > 1
        return row.filled < fullest / 2

    def may_head(row: Row) -> bool:
        return len(row.cells) >= layout.width - 1 and not any(row.cells[2 * layout.width + 8 :])

    if spec.skip is not None:
        first = head[0]
        above = []
    else:
        starts = (row for row in head if len(row.cells) >= layout.width and not layout.is_comment(row))
        starts = (
            row for row in starts if not is_title(row) and (not layout.numeric or _is_data(layout, row))
        )
        first = next(starts, head[0])
        above = [row for row in head if row.number < first.number and may_head(row)]
    below = [row for row in head if row.number > first.number]
    named = [row for row in above if not is_title(row) and _has_names(layout, row)]
    header = _best_header(layout, named)
    if header is None or (_numbered_names(layout, first, below) and not layout.fits(header)):
        given = spec.columns and not layout.words_in(first) and first.cells != list(spec.columns)
        header = first if not given and _heads(layout, first, below) else None
    if header is None:
        # With no header to mark the start, a sparse row of numbers is data, not a title.
        layout.first = next((row for row in above if layout.fits(row) and not layout.words_in(row)), first)
        return
    after = (row for row in head if row.number > header.number and not layout.is_comment(row))
    data = next((row for row in after if not _is_units(layout, row)), None)
    if data is None:
        raise layout.error(
            header, "there is a header but no rows of data", "Check that the file is complete."
        )
    if data in named and len(layout.numeric) > 1 and layout.words_in(data) == len(layout.numeric):
        line = data.lines[0]
        raise layout.error(
            data,
            f"lines {header.lines[0]} and {line} both look like the header",
            f"If it is line {line}, set the data key `skip: {line - 1}`. "
            f"Otherwise set `skip: {line}` and give the names in `columns`.",
        )
    layout.header, layout.first, layout.names = header, data, list(header.cells)
    if header.cells[0] == "#" and len(header.cells) > layout.width:
        layout.header, layout.names = None, header.cells[1:]
    elif len(header.cells) == layout.width - 1:
        layout.names.insert(0, "")
    layout.width = max([layout.width, *(i + 1 for i, name in enumerate(layout.names) if name)])
    layout.names = (layout.names + [""] * layout.width)[: layout.width]


def _is_data(layout: Layout, row: Row) -> bool:
    return layout.fits(row) and layout.numbers_in(row) > 0 and layout.numbers_in(row) >= layout.words_in(row)


def _has_names(layout: Layout, row: Row) -> bool:
    return any(map(is_word, row.cells)) if len(row.cells) < layout.width else layout.words_in(row) > 0


def _is_units(layout: Layout, row: Row) -> bool:
    """A row of units in brackets, or a rule of dashes, under the header."""
    marks = all(map(_UNIT.fullmatch, row.cells)) and not any(
        is_number(cell.strip("()")) for cell in row.cells
    )
    return marks or (not layout.numbers_in(row) and row.cells == layout.names)


def _best_header(layout: Layout, rows: Sequence[Row]) -> Row | None:
    """Of the rows of words above the data: no comment if possible, in the last block, and the fullest."""
    rows = [row for row in rows if not _is_units(layout, row)]
    rows = [row for row in rows if not row.first.startswith("#")] or rows[-1:]
    block = max(
        (after.number for before, after in pairwise(rows) if after.number > before.number + 1), default=0
    )
    rows = [row for row in rows if row.number >= block]
    if layout.width == 1:
        return rows[-1] if rows else None
    return max(rows, key=lambda row: (layout.fits(row), row.filled), default=None)


def _heads(layout: Layout, row: Row, below: Sequence[Row]) -> bool:
    """Whether the table's first row is its header."""
    if not layout.numeric or layout.words_in(row) or len(row.cells) == layout.width - 1:
        return True
    return _numbered_names(layout, row, below)


def _numbered_names(layout: Layout, row: Row, below: Sequence[Row]) -> bool:
    """Whether the numbers of `row` name columns: rising years, or rising integers above decimals."""
    columns = [i for i in layout.numeric if i < len(row.cells) and row.cells[i]]
    if not all(re.fullmatch("[0-9]{1,9}", row.cells[i]) for i in columns) or len(columns) < 2:
        return False
    values = [int(row.cells[i]) for i in columns]
    cells = [other.cells[i] for other in below if layout.fits(other) for i in columns if other.cells[i]]
    if values not in (sorted(set(values)), sorted(set(values), reverse=True)):
        return False
    if all(1800 <= value <= 2100 for value in values):
        return sum(bool(re.fullmatch(r"(18|19|20)\d\d", cell)) for cell in cells) < len(cells) / 2
    whole_rows = sum(all(other.cells[i].isdigit() for i in columns) for other in below if layout.fits(other))
    return len(values) > 2 and not whole_rows and sum(map(str.isdigit, cells)) < len(cells) / 4

"""Where a table lies among the rows of a file."""

import re
from dataclasses import dataclass, field

from reportgen.errors import Location, ReportError
from reportgen.tables.cells.number_styles import is_word, looks_numeric
from reportgen.tables.layout.splitting import FileRow


@dataclass
class TableLayout:
    """Where a table is. Columns are positions in a row, counted from 0."""

    file: str
    width: int
    numeric: list[int]
    first: FileRow  # the first row of data
    header: FileRow | None = None
    names: list[str] = field(default_factory=list)  # as typed, one for each position; none if no header
    decimal: str | None = None  # if the numbers prove it
    # The rest is found by `survey`.
    count: int = 0
    last: FileRow | None = None
    skipped: list[FileRow] = field(default_factory=list)  # between the header and the last row of data
    footer: list[FileRow] = field(default_factory=list)
    used: list[int] = field(default_factory=list)  # the columns with a name or a value
    widest: int = 0
    narrowest: int = 0

    @property
    def top(self) -> FileRow:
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
        """Whether a reader can use the header: it is as long as the rows, or lacks only the first name."""
        if self.header is None:
            return False
        short = self.labelled and not self.trimmed and len(self.header.cells) == self.widest - 1
        return short or len(self.header.cells) == self.widest

    def numbers_in(self, row: FileRow) -> int:
        return sum(looks_numeric(row.cells[i]) for i in self.numeric if i < len(row.cells))

    def words_in(self, row: FileRow) -> int:
        return sum(is_word(row.cells[i]) for i in self.numeric if i < len(row.cells))

    def fits(self, row: FileRow) -> bool:
        return len(row.cells) >= self.width and not any(row.cells[self.width :])

    def is_comment(self, row: FileRow) -> bool:
        """Whether the row is a comment.

        `#` starts a comment, except in a label such as #1 or in a missing number.
        """
        if not row.cells or not row.cells[0].startswith("#") or re.fullmatch(r"#[A-Z/0]+[!?]?", row.cells[0]):
            return False
        spaced = row.cells[0].startswith("# ") or (row.cells[0] == "#" and not self.numbers_in(row))
        return spaced or 0 in self.numeric or not self.fits(row) or row.filled == 1

    def error(self, row: FileRow, message: str, fix: str) -> ReportError:
        return ReportError(message, fix, Location(self.file, row.lines[0]))

"""Split text into rows of cells, and find the separator that does it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reportgen.tables.cells.number_styles import looks_numeric

SPACES, GAPS = r"\s+", r"\s{2,}"
NO_SEPARATOR = ("\t", ";", "|")  # for one column that holds commas, the first of these that is absent
NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces", GAPS: "runs of spaces"}

_WORD = re.compile(r'"((?:[^"]|"")*)"|([^ \t\n]+)')
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*)"(?![^\s,;|])')
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


class FileRow(NamedTuple):
    number: int  # counted from 0, as pandas counts rows to skip
    lines: range  # counted from 1; more than one if a quoted cell holds a line break
    cells: list[str]  # without the spaces around them; none on an empty line

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def first(self) -> str:
        return next(filter(None, self.cells), "")


def split_rows(lines: Iterable[str], sep: str) -> Iterator[FileRow]:
    if sep in (SPACES, GAPS):
        for number, line in enumerate(lines):
            if sep == GAPS:
                cells = re.split(GAPS, line.strip()) if line.strip() else []
            elif line.isascii() and '"' not in line:
                cells = line.split()
            else:
                cells = [(quoted.replace('""', '"') or bare).strip() for quoted, bare in _WORD.findall(line)]
            yield FileRow(number, range(number + 1, number + 2), cells)
        return
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    done = 0
    for number, cells in enumerate(reader):
        yield FileRow(number, range(done + 1, reader.line_num + 1), list(map(str.strip, cells)))
        done = reader.line_num


def usual_width(rows: Iterable[FileRow]) -> int:
    """The commonest number of cells. A title is narrower than its table, so a tie goes to the wider."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width] + 0.5 * (width > 1), width), default=0)


def find_separator(lines: Sequence[str]) -> str:
    """The separator that makes the most regular table of `lines`. Spaces count only if no other does."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")] or lines
    # What stands between quotation marks separates nothing.
    lines = [_QUOTED.sub(lambda cell: cell[0] if looks_numeric(cell[1]) else '"a"', line) for line in lines]
    text = "".join(lines)
    if not text:
        return ","
    spaced = {sep: _regularity(lines, sep) for sep in (SPACES, GAPS)}
    marked = {sep: _regularity(lines, sep) for sep in "\t;|," if sep in text}
    if "," in marked and "," not in _DECIMAL_COMMA.sub("", text):
        if max(spaced.values()) >= max(marked[","], 0.5):
            del marked[","]
        elif "," not in lines[0] and all(looks_numeric(line.strip()) for line in lines[1:]):
            return next(sep for sep in NO_SEPARATOR if sep not in text)
    # Decimal commas and punctuation in labels split some rows of an aligned table, but by chance.
    if spaced[SPACES] > max(marked.values(), default=0) + 1.5 / len(lines):
        return SPACES if spaced[SPACES] >= spaced[GAPS] else GAPS
    for scores in (marked, spaced):
        if any(scores.values()):
            return max(scores, key=scores.__getitem__)
    return next((sep for sep in (",", *NO_SEPARATOR) if sep not in text), ",")


def _regularity(lines: Sequence[str], sep: str) -> float:
    """The share of rows that have the usual width; 0 if `sep` does not look like the separator."""
    rows = [row for row in split_rows(lines, sep) if row.filled]
    divided = [row for row in rows if len(row.cells) > 1]
    width = usual_width(divided)
    regular = [row for row in divided if len(row.cells) == width]
    bare_numbers = sum(len(row.cells) == 1 and looks_numeric(row.first) for row in rows)
    one_column = bare_numbers >= len(divided) and not any(looks_numeric(row.first) for row in regular)
    if len(regular) < min(2, len(rows)) or one_column:
        return 0
    has_numbers = any(looks_numeric(cell) for row in regular for cell in row.cells)
    if not has_numbers and len(regular) < (len(rows) if sep in (SPACES, GAPS) else len(rows) / 2):
        return 0
    share = len(regular) / len(rows)
    # Cells such as "18.0  8  307" show that spaces do the real separating.
    glued = sum(any(map(_several_numbers, row.cells)) for row in regular[:20])
    if glued > len(regular[:20]) / 2 and sep not in (SPACES, GAPS) and _regularity(lines, SPACES) >= share:
        return 0
    return share


def _several_numbers(cell: str) -> bool:
    return not looks_numeric(cell) and sum(map(looks_numeric, cell.split())) > 1

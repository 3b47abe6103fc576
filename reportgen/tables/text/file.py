"""A text file, with its encoding and separator decided."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice

import pandas as pd

from reportgen.errors import ReportError
from reportgen.tables.layout.splitting import SPACES, FileRow, find_separator, split_rows
from reportgen.tables.sources.files import ENCODING_FIX, SourceFile, encoding_of
from reportgen.tables.spec import DataSpec

FIRST_LINES = 2000  # of a longer file, the rest is walked only if the table that pandas returns is in doubt

_SEPARATORS = {"tab": "\t", r"\t": "\t", "comma": ",", "semicolon": ";"}
_SEPARATORS |= dict.fromkeys(["", " ", "space", "whitespace", SPACES], SPACES)


@dataclass(frozen=True)
class TextFile:
    source: SourceFile
    encoding: str
    sep: str
    head: list[str]  # the first lines
    old_mac: bool  # whether lines end in a bare carriage return

    def rows(self) -> Iterator[FileRow]:
        with self.source.text(self.encoding) as lines:
            yield from split_rows(lines, self.sep)

    def skim(self, is_plain: Callable[[str], bool]) -> Iterator[FileRow]:
        """The rows of a file with no quotation marks, less long runs of plain lines away from its ends."""
        with self.source.text(self.encoding) as stream:
            start, size = 0, len(self.head)
            batches = iter(lambda: list(islice(stream, size)), [])
            lines, following = next(batches), next(batches, [])
            for later in chain(batches, [[], []]):
                if not (start and later and all(map(is_plain, lines))):
                    for row in split_rows(lines, self.sep):
                        number = start + row.number
                        yield FileRow(number, range(number + 1, number + 2), row.cells)
                start, lines, following = start + len(lines), following, later

    def blocks(self, after: int = 0) -> Iterator[str]:
        """The text below line `after`, in large pieces that end at the end of a line."""
        with self.source.text(self.encoding) as stream:
            for _ in range(after):
                stream.readline()
            while block := stream.read(1 << 20):
                yield block + stream.readline()


@contextmanager
def readable(source: SourceFile, spec: DataSpec) -> Iterator[None]:
    """Put a failure to decode or to split the text into the user's terms."""
    try:
        yield
    except UnicodeError:
        with spec.at("encoding"):
            raise ReportError(
                f"{source.shown_as} is not in the encoding {spec.encoding}", ENCODING_FIX
            ) from None
    except (csv.Error, pd.errors.ParserError):
        raise ReportError(
            f"cannot split {source.shown_as} into rows and columns",
            "Look for a quotation mark that is never closed, or set the data key `sep`.",
        ) from None


def open_text(source: SourceFile, spec: DataSpec) -> TextFile:
    with spec.at("encoding"):
        encoding = encoding_of(source, spec.encoding)
    with source.text(encoding) as lines:
        head = list(islice(lines, FIRST_LINES + (spec.skip or 0)))
        old_mac = lines.newlines == "\r"
    start = "".join(head[:20]).lstrip()
    if re.match(r"(?i)<(!doctype|html|\?xml|head|body|table|meta|script|!--)\W", start):
        raise ReportError(
            f"{source.shown_as} is a web page, not a table",
            "Use the address of the file itself (on GitHub, the Raw link), or save the table as CSV.",
        )
    if start.startswith("version https://git-lfs"):
        raise ReportError(f"{source.shown_as} is a Git LFS pointer, not the data", "Run: git lfs pull")
    if re.match(r'%PDF|\{\\rtf|\[?\s*\{\s*"', start) or "\0" in start:
        raise ReportError(
            f"{source.shown_as} is not a table in a format that can be read",
            "Save it as CSV. If it is one, name its encoding, as in `encoding: utf-16-le`.",
        )
    if spec.sep is not None:
        sep = _SEPARATORS.get(spec.sep, spec.sep)
        with spec.at("sep"):
            if sep != SPACES and (len(sep.encode()) != 1 or sep in '"\r\n'):
                raise ReportError(
                    f"`sep` cannot be '{sep}'", 'Give one character such as ";", or tab, or space.'
                )
    elif declared := re.match(r'"?sep=([,;\t|])', start):
        sep = declared[1]
    else:
        sep = find_separator(head[spec.skip or 0 :][:200])
    return TextFile(source, encoding, sep, head, old_mac)

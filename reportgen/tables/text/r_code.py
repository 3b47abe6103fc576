"""The base R that reads a text file as our call to pandas did."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from reportgen.expressions import r_name
from reportgen.tables.cells.cleaning import text_columns, words
from reportgen.tables.layout.naming import are_row_names
from reportgen.tables.layout.splitting import GAPS, SPACES
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import DATA, FILE, RawCode, TableScript, r, r_call, r_column, span
from reportgen.tables.text.file import TextFile

_ENCODINGS = {
    "iso8859-1": "latin1",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "mac-roman": "macintosh",
}
# R would turn a column of nothing but these into truth values, or hexadecimal or complex numbers.
CONVERTIBLE = re.compile(r"(?i)t|f|true|false|nan|inf(inity)?|[-+]?(0x.*|[\d.,]+([de][-+]?\d*)?|.*[\d.]i)|")


def r_reading(
    script: TableScript,
    layout: TableLayout,
    names: Sequence[str],
    ours: Mapping[str, Any],
    text: TextFile,
) -> tuple[bool, bool]:
    """Add the code to `script`. Returns whether it labels the rows, and whether it names the columns."""
    sep, encoding = text.sep, text.encoding
    frame = script.frame
    header = layout.plain_header and not layout.trimmed
    short = header and layout.header is not None and len(layout.header.cells) < layout.width
    labelled = header and layout.labelled and are_row_names(frame.index)
    if text.source.compression:
        script.download("r")

    characters = set("".join([*layout.names, *_text(frame)]))
    function, arguments = _dialect(text, layout, header, characters)
    skipped = (layout.first if not header else layout.top).lines[0] - 1
    inside = [line for row in layout.skipped if row.cells for line in row.lines if line > skipped]
    if encoding == "utf-8" and text.source.start.startswith(b"\xef\xbb\xbf"):
        encoding = "utf-8-bom"
    named_encoding = "" if encoding in ("ascii", "utf-8") else _ENCODINGS.get(encoding, encoding.upper())
    script.needs_utf8 = encoding != "ascii"
    bare = _bare_quotes(text) if '"' in characters else None
    if inside or sep == GAPS or bare:
        lines = _lines(script, named_encoding, [*range(1, skipped + 1), *inside], sep)
        # R takes any quotation mark to open a quotation; four of them stand for one.
        first = "text = " + (f"gsub({r(bare)}, {r(4 * chr(34))}, {lines}, perl = TRUE)" if bare else lines)
    else:
        first = FILE
        arguments |= {"fileEncoding": named_encoding} if named_encoding else {}
        arguments |= {"skip": skipped} if skipped else {}
    if "nrows" in ours:
        arguments["nrows"] = ours["nrows"]
    if layout.trimmed or (not header and layout.narrowest < layout.widest):
        arguments["col.names"] = range(1, layout.widest + 1)
    if labelled != short:
        arguments["row.names"] = 1 if labelled else None
    if ours.get("skipinitialspace"):
        arguments["strip.white"] = True
    has_gaps = frame.index.hasnans or any(column.hasnans for _, column in text_columns(frame))
    if has_gaps or len(ours["na_values"]) > 2:
        arguments["na.strings"] = ours["na_values"]
    named = header and list(names) == layout.names[layout.labelled :] and "\n" not in "".join(names)
    if named and any(r_name(name) != name or not name.isascii() for name in names):
        arguments["check.names"] = False
    if classes := _classes(frame, layout):
        arguments["colClasses"] = classes
    kept = f"[{r(span([i + 1 for i in layout.used]))}]"
    script.show(r_code=f"{DATA} <- {r_call(function, first, arguments)}{kept * layout.trimmed}")
    default_names = not layout.trimmed and not header and list(names) == [f"V{i + 1}" for i in layout.used]
    return labelled, named or (default_names and "col.names" not in arguments)


def r_truth_values(script: TableScript, text: TextFile) -> None:
    """R's reader knows TRUE but not True or true, though as.logical() does."""
    truths = [name for name, column in script.frame.items() if pd.api.types.infer_dtype(column) == "boolean"]
    if truths and any(re.search("rue|alse", block) for block in text.blocks()):
        for name in truths:
            with script.changing(name):
                script.show(r_code=f"{r_column(name)} <- as.logical({r_column(name)})")


def _text(frame: pd.DataFrame) -> list[str]:
    return [word for column in (frame.index, *dict(text_columns(frame)).values()) for word in words(column)]


def _dialect(
    text: TextFile, layout: TableLayout, header: bool, characters: set[str]
) -> tuple[str, dict[str, Any]]:
    sep, comma = text.sep, layout.decimal == ","
    arguments: dict[str, Any] = {} if header == (sep != SPACES) else {"header": header}
    if sep == SPACES:
        function = "read.table"
        arguments |= {"dec": ","} if comma else {}
        arguments |= {"quote": '"'} if "'" in characters else {}
        arguments |= (
            {"comment.char": ""} if "#" in characters or any("#" in line for line in text.head) else {}
        )
    elif sep in ("\t", GAPS):
        function = "read.delim2" if comma else "read.delim"
    elif sep == ";" and comma:
        function = "read.csv2"
    else:
        function = "read.csv"
        arguments |= {"sep": sep} if sep != "," else {}
        arguments |= {"dec": ","} if comma else {}
    return function, arguments


def _bare_quotes(text: TextFile) -> str | None:
    """A pattern for quotation marks that enclose no cell, as in 5" nail, if the file has any."""
    if text.sep == SPACES:
        return None
    sep = "	" if text.sep == GAPS else text.sep
    quoted = f'(^|[{re.escape(sep) if sep in "^]" else sep}]) *"([^"]|"")*"'
    if any('"' in re.sub(quoted, "", block, flags=re.MULTILINE) for block in text.blocks()):
        return f'{quoted}(*SKIP)(*FAIL)|"'
    return None


def _lines(script: TableScript, encoding: str, left_out: Sequence[int], sep: str) -> str:
    """Read the file's lines, and return the expression for those of the table."""
    if encoding:
        opening = r_call("file", FILE, {"encoding": encoding})
        script.show(r_code=f"input <- {opening}\nlines <- readLines(input, warn = FALSE)\nclose(input)")
    else:
        script.show(r_code=f"lines <- readLines({FILE}, warn = FALSE)")
    lines = f"lines[-{r(left_out)}]" if left_out else "lines"
    return f'gsub({r(GAPS)}, "\\t", trimws({lines}))' if sep == GAPS else lines


def _classes(frame: pd.DataFrame, layout: TableLayout) -> RawCode | None:
    """`colClasses`, if R would otherwise convert a column that is text to us."""
    columns = [frame.index] * layout.labelled + [column for _, column in frame.items()]
    classes = [RawCode("NA")] * layout.widest
    for position, column in zip(layout.used, columns, strict=True):
        if (cells := words(column)) and all(CONVERTIBLE.fullmatch(cell.strip()) for cell in cells):
            classes[position] = RawCode('"character"')
    return RawCode(r(classes)) if set(classes) != {"NA"} else None

"""Read a text file with one call, which has the fewest arguments that do the job."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pandas as pd

from reportgen.tables.cells import cleaning
from reportgen.tables.cells.cleaning import PANDAS_MISSING, missing_words, text_columns, words
from reportgen.tables.cells.number_styles import (
    MISSING_NUMBERS,
    PLAIN,
    decimal_marks,
    is_word,
    mixes_points_and_hundreds,
    refuse_lone_points,
)
from reportgen.tables.layout import naming
from reportgen.tables.layout.header import find_layout
from reportgen.tables.layout.splitting import GAPS, NAMES, SPACES, FileRow
from reportgen.tables.layout.survey import describe, placement, survey
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import DATA, FILE, RawCode, TableScript, python_call
from reportgen.tables.sources.files import COMPRESSIONS, SourceFile
from reportgen.tables.spec import DataSpec
from reportgen.tables.text.file import FIRST_LINES, TextFile, open_text, readable
from reportgen.tables.text.r_code import r_reading, r_truth_values

_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}


def read_delimited(script: TableScript, source: SourceFile, spec: DataSpec) -> None:
    with readable(source, spec):
        _read(script, open_text(source, spec), spec)


def _read(script: TableScript, text: TextFile, spec: DataSpec) -> None:
    layout = find_layout(text.rows(), text.source.shown_as, spec)
    if not layout.decimal:
        rows = [row for row in islice(text.rows(), layout.first.number, FIRST_LINES) if layout.fits(row)]
        columns = [[row.cells[i] for row in rows] for i in layout.numeric]
        doubtful = [cells for cells in columns if text.sep == ";" or mixes_points_and_hundreds(cells)]
        if doubtful and not decimal_marks(chain(*columns)):
            refuse_lone_points([*chain(*doubtful)])
    arguments = _first_reading(script, text, layout, spec)
    final = _refined(arguments, script.frame, spec)
    if final != arguments:
        _attempt(script, final)
    if PANDAS_MISSING.isdisjoint(_all_words(script.frame)):
        # No cell is one that pandas' own list would blank, so leaving that list in place changes nothing.
        extra = [word for word in final["na_values"] if word not in PANDAS_MISSING]
        shown = {key: value for key, value in final.items() if key not in ("keep_default_na", "na_values")}
        shown |= {"na_values": extra} if extra else {}
    else:
        shown = final
    script.show(_call(shown))
    _check_row_names(script.frame, layout)
    script.notes += _how(text, layout, final)
    names = naming.column_names(layout, spec, script.notes)
    r_labelled, r_named = r_reading(script, layout, names, final, text)
    naming.name_rows_and_columns(script, layout, names, r_labelled=r_labelled, r_named=r_named)
    r_truth_values(script, text)
    cleaning.clean_text(script, spec, layout.decimal)


def _first_reading(
    script: TableScript, text: TextFile, layout: TableLayout, spec: DataSpec
) -> dict[str, Any]:
    """Read the table into `script`, and return the arguments that did it."""
    aligned = text.sep in (SPACES, GAPS)
    skimmed = None
    if len(text.head) >= FIRST_LINES and text.sep != GAPS:
        survey(layout, lambda: islice(text.rows(), FIRST_LINES + (spec.skip or 0)), aligned=aligned)
        arguments = _arguments(text, layout, spec)
        if not {"nrows", "usecols"} & set(arguments):
            with suppress(pd.errors.ParserError):  # The walk below names the line.
                _attempt(script, arguments)
                if not _in_doubt(script.frame, text, layout):
                    return arguments
        skimmed = None if aligned else _skimmed(text, layout)
    survey(layout, text.rows, aligned=aligned, skimmed=skimmed)
    arguments = _arguments(text, layout, spec)
    _attempt(script, arguments)
    if script.frame.shape != (layout.count, len(layout.used) - layout.labelled):
        raise pd.errors.ParserError
    return arguments


def _skimmed(text: TextFile, layout: TableLayout) -> Iterator[FileRow] | None:
    """The rows worth a look, if counting separators can tell that a line is like the first rows of data."""
    if layout.used != list(range(len(layout.used))) or any('"' in block for block in text.blocks()):
        return None
    sep, count = text.sep, layout.widest - 1
    ending = sep * (layout.widest - len(layout.used)) + "\n"
    doubtful = ("#", " ", "\t", "\n", "\ufeff", sep, *filter(None, layout.names[:1]))
    return text.skim(
        lambda line: line.count(sep) == count and line.endswith(ending) and not line.startswith(doubtful)
    )


def _in_doubt(frame: pd.DataFrame, text: TextFile, layout: TableLayout) -> bool:
    """Whether some row may be short, blank, a comment, a second header or a footnote."""
    suspects = [frame.index, *(column for _, column in text_columns(frame))]
    names = set(filter(None, layout.names))
    for word in (word for column in suspects for word in words(column)):
        if word.startswith("#") or "\n" in word or word.strip() in names:
            return True
    last = frame.iloc[-1:]
    numeric = [i - layout.labelled for i in layout.numeric if i >= layout.labelled]
    if any(is_word(word.strip()) for i in numeric for word in words(last.iloc[:, i])):
        return True
    if text.sep == SPACES:
        return frame.iloc[:, -1].hasnans
    # pandas passes over a line of spaces in silence, and R does not.
    if any(" " in block and re.search(r"\n +(\n|$)", f"\n{block}") for block in text.blocks()):
        return True
    if not frame.iloc[:, -1].hasnans:
        return False
    if frame.iloc[:, 1:].isna().all(axis=1).any():
        return True
    # No row is too long, so none is too short if the separators add up.
    found = sum(block.count(text.sep) for block in text.blocks(after=layout.first.lines[0] - 1))
    quoted = any(text.sep in word for column in suspects for word in words(column))
    return quoted or layout.decimal == text.sep or found != len(frame) * (layout.width - 1)


def _arguments(text: TextFile, layout: TableLayout, spec: DataSpec) -> dict[str, Any]:
    source = text.source
    arguments: dict[str, Any] = {}
    extension = COMPRESSIONS[source.compression][1] if source.compression else ""
    named = source.address.lower()
    if not named.endswith(extension) or (not extension and named.endswith((".gz", ".bz2", ".xz", ".zip"))):
        arguments["compression"] = source.compression
    if text.sep != ",":
        arguments["sep"] = RawCode(f'r"{text.sep}"') if text.sep in (SPACES, GAPS) else text.sep
    if text.sep == GAPS:
        arguments["engine"] = "python"
    elif text.old_mac:
        arguments["lineterminator"] = "\r"  # without it, pandas miscounts the rows to skip
    if layout.decimal == ",":
        arguments["decimal"] = ","
    if text.encoding not in ("ascii", "utf-8"):
        arguments["encoding"] = text.encoding
    unquoted = re.sub('"[^"]*"', '""', "".join(text.head[layout.top.lines[0] - 1 :][:5]))
    if f"{text.sep} " in unquoted and text.sep != "\t":
        arguments["skipinitialspace"] = True
    arguments |= placement(layout)
    # Numbers are matched later and by value.
    missing = [word for word in missing_words(spec) if not PLAIN.fullmatch(word)]
    return arguments | {"keep_default_na": False, "na_values": missing}


def _refined(arguments: dict[str, Any], frame: pd.DataFrame, spec: DataSpec) -> dict[str, Any]:
    """The arguments again, with what only the whole table shows."""
    marks: set[str] = set()
    labels = set(words(frame.index))
    mixed = []
    for name, column in text_columns(frame):
        cells = set(words(column))
        if cleaning.holds_numbers(column, spec):
            marks |= cells.intersection(MISSING_NUMBERS)
        else:
            labels |= cells
        if cells and column.dtype == object:
            mixed.append((name, cells))
    marks -= labels
    refined = arguments | {"na_values": [*arguments["na_values"], *sorted(marks)]}
    # pandas types a long file piece by piece, so one late word leaves a mixture of numbers and text.
    if types := {name: "str" for name, cells in mixed if cells - marks}:
        refined["dtype"] = types
    if frame.index.dtype == object or frame.index.dtype.kind in "fb":
        refined["dtype"] = {0: "str", **types}
    return refined


def _all_words(frame: pd.DataFrame) -> Iterator[str]:
    for column in (frame.index, *(column for _, column in text_columns(frame))):
        yield from words(column)


def _call(arguments: dict[str, Any]) -> str:
    return f"{DATA} = {python_call('pd.read_csv', FILE, arguments)}"


def _attempt(script: TableScript, arguments: dict[str, Any]) -> None:
    script.frame = None  # so that two copies of a long table are never held
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        script.frame = script.attempt(_call(arguments))


def _check_row_names(frame: pd.DataFrame, layout: TableLayout) -> None:
    """A header one name short announces row names, unless they are numbers that repeat."""
    short = layout.header and len(layout.header.cells) < layout.width
    if short and 0 in layout.numeric and not frame.index.is_unique:
        raise layout.error(
            layout.top,
            "the header has one name fewer than the rows have values",
            "Add the missing name, or put quotation marks around numbers that hold the separator.",
        )


def _how(text: TextFile, layout: TableLayout, arguments: dict[str, Any]) -> list[str]:
    notes = [f"separated by {NAMES.get(text.sep, text.sep)}"] * (layout.width > 1)
    notes += ["decimal commas"] * (layout.decimal == ",")
    notes += [f"in {_ENCODINGS.get(text.encoding, text.encoding)}"] * ("encoding" in arguments)
    marks = [word for word in arguments["na_values"] if word in MISSING_NUMBERS]
    return notes + describe(layout, "line") + [f"{' and '.join(marks)} read as missing"] * bool(marks)

"""The graders' table: a row for each variant, and a column for each number in its key."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from reportgen.publish.changes import Results

# Text that a spreadsheet would run, or turn into another number, a date or a truth value.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_CONVERTED = re.compile(
    rf"[=+\-@\t\r]|(true|false)$|(?=.*\d)([\d\s.,:/%$€£()+\-e]|[ap]m|{_MONTHS}|uary|ruary|ch|il|y|ust|t|t?ember|ober)+$",
    re.IGNORECASE,
)
_PLAIN_INTEGER = re.compile(r"[1-9]\d{0,10}")  # longer ones are shown as 1.2E+11


def answers_csv(results: Mapping[str, Results]) -> bytes:
    rows = [{"id": student, **dict(_cells(found))} for student, found in results.items()]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    for cells in [columns, *([row.get(column) for column in columns] for row in rows)]:
        csv.writer(text).writerow(map(_spelled, cells))
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark


def _cells(results: Results) -> Iterator[tuple[str, object]]:
    for name, model in results.get("models", {}).items():
        yield from _flattened(name, {key: value for key, value in model.items() if key != "coefficients"})
        yield from _flattened(name, model["coefficients"])
    for name, test in results.get("hypotheses", {}).items():
        yield from _flattened(name, test)


def _flattened(name: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}", inner)
    elif isinstance(value, list | tuple):
        for position, inner in enumerate(value, 1):
            yield from _flattened(f"{name}{position}", inner)
    else:
        yield name, value


def _spelled(cell: object) -> object:
    """A leading apostrophe is the spreadsheets' own mark for text."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str) and _CONVERTED.match(cell) and not _PLAIN_INTEGER.fullmatch(cell):
        return f"'{cell}"
    return cell

"""The graders' table: a row for each variant, and a column for each number in its key."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from reportgen.publish.changes import Results

_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|"
    "aug(ust)?|sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)
_REINTERPRETED = re.compile(
    rf"""[=+\-@\t\r]                                                     # a formula
      | (true|false)$
      | (?=.*\d) ([\d\s.,:/%$€£()+\-] | (?<=\d)e | [ap]m | {_MONTH})+$  # a number, a date or a time
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN_INTEGER = re.compile(r"[1-9]\d{0,10}")  # longer ones are shown as 1.2E+11


def answers_csv(results: Mapping[str, Results], answers: Mapping[str, Mapping[str, float | str]]) -> bytes:
    """Write the table from each student's results and answers. The answers' columns come first."""
    rows = [
        {**dict(_cells(found)), **answers.get(student, {}), "id": student}
        for student, found in results.items()
    ]
    asked = (name for student in results for name in answers.get(student, {}))
    columns = list(dict.fromkeys(["id", *asked, *(column for row in rows for column in row)]))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_spelled, columns))
    writer.writerows([_spelled(row.get(column)) for column in columns] for row in rows)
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
    """Spell a cell.

    Text that a spreadsheet would reinterpret gets a leading apostrophe, its mark for text.
    """
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str) and _REINTERPRETED.match(cell) and not _PLAIN_INTEGER.fullmatch(cell):
        return f"'{cell}"
    return cell

"""An R data frame or matrix as a Table record."""

from collections.abc import Callable, Sequence
from typing import Any

from reportgen.kernels.columns import aligned, evened
from reportgen.report import Table


def event_as_table(event: dict[str, Any]) -> Table:
    """Make a Table of what `table_event` in values.R gives."""
    stub = [list(map(str, event["row_names"]))] if event["row_names"] else []
    columns = [(column, not isinstance(column[0], str)) for column in event["columns"]]

    def rows(write: Callable[[Sequence[float], int], list[str]]) -> tuple[tuple[str, ...], ...]:
        cells = [write(column, event["digits"]) if is_numeric else column for column, is_numeric in columns]
        return tuple(zip(*stub, *cells, strict=True))

    printed, even = rows(aligned), rows(evened)
    return Table(
        (*[event["corner"]] * len(stub), *map(str, event["header"])),
        printed,
        (*[False] * len(stub), *(is_numeric or event["flush_right"] for _, is_numeric in columns)),
        len(stub),
        even_rows=even if even != printed else (),
    )

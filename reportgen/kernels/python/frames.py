"""A DataFrame or Series as a Table record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.kernels.python.printing import Printer
from reportgen.report import Table

MOST_COLUMNS = 26  # shown whole; the limit for rows is the one in pandas, 60 by default
END_ROWS, END_COLUMNS = 5, 10  # of a larger table, this many at each end


def frame_as_table(data: Any, printer: Printer) -> Table:
    frame = data.to_frame("value" if data.name is None else data.name) if data.ndim == 1 else data
    n_rows, n_columns = frame.shape
    most_rows = pd.get_option("display.max_rows") or 10_000  # an author may ask for them all
    rows, columns = _ends(n_rows, most_rows, END_ROWS), _ends(n_columns, MOST_COLUMNS, END_COLUMNS)
    part = frame if (len(rows), len(columns)) == frame.shape else frame.iloc[rows, columns]

    index = frame.index
    is_default = index.name is None and index.dtype.kind in "iu" and index.equals(pd.RangeIndex(n_rows))
    levels = [] if is_default and n_columns else range(index.nlevels)
    header = ["" if index.names[level] is None else str(index.names[level]) for level in levels]
    cells = [_cells(part.index.get_level_values(level), printer) for level in levels]
    stub = len(cells)
    numeric = [False] * stub

    names = [_cells(part.columns.get_level_values(i), printer) for i in range(part.columns.nlevels)]
    header += [" / ".join(filter(None, parts)) for parts in zip(*names, strict=True)]
    even = [list(texts) for texts in cells]
    for _, column in part.items():
        cells.append(_cells(column, printer))
        even.append(_cells(column, printer, even=True))
        numeric.append(_is_numeric(column))
    if stub and (across := " / ".join(str(name) for name in frame.columns.names if name is not None)):
        header[stub - 1] = f"{header[stub - 1]} \\ {across}".lstrip(" \\")

    rows_shown = columns_shown = None
    if len(rows) < n_rows:
        rows_shown = len(rows), n_rows
        for texts in (*cells, *even):
            texts.insert(len(rows) // 2, "⋮")
    if len(columns) < n_columns:
        columns_shown = len(columns), n_columns
        gap = stub + END_COLUMNS
        header.insert(gap, "…")
        numeric.insert(gap, False)
        for texts_by_column in cells, even:
            texts_by_column.insert(gap, ["…"] * len(cells[0]))
    printed = Table(
        tuple(header), tuple(zip(*cells, strict=True)), tuple(numeric), stub, rows_shown, columns_shown
    )
    return printed if even == cells else replace(printed, even_rows=tuple(zip(*even, strict=True)))


def _ends(count: int, most: int, end: int) -> Sequence[int]:
    return range(count) if count <= max(most, 2 * end) else [*range(end), *range(count - end, count)]


def _is_numeric(column: Any) -> bool:
    """Whether the column holds numbers, even if it is a column of objects with some blank cells."""
    if column.dtype != object:
        return column.dtype.kind in "iufc"
    filled = [item for item in column.dropna() if not (isinstance(item, str) and not item)]
    return bool(filled) and all(
        isinstance(x, int | float | np.number) and type(x) is not bool for x in filled
    )


def _cells(column: Any, printer: Printer, even: bool = False) -> list[str]:
    if column.dtype.kind in "mM":  # as a whole, so that dates without a time of day show none
        column = column.astype(str).where(column.notna())
    items = column.tolist()
    if column.dtype == np.float32:  # by their shortest decimals, or 0.1 would show the digits of 0.100000001
        items = [float(str(x)) for x in column.to_numpy()]
    floats = iter(printer.column([float(x) for x in items if isinstance(x, float | np.floating)], even))
    return [
        next(floats) if isinstance(item, float | np.floating) else "NA" if missing else printer.text(item)
        for item, missing in zip(items, pd.isna(column.array), strict=True)
    ]

"""A merged cell of a workbook applies to every row that it spans. Readers give it to the first alone."""

import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np

from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import DATA, TableScript, python, python_column, r, r_column, span
from reportgen.tables.sources.files import SourceFile

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_cells(source: SourceFile, name: str, sheet: Any) -> list[tuple[int, range]]:
    """The first column and the rows, counted from 0, of each merged cell in one of calamine's sheets."""
    if b"opendocument" in source.start:
        return list(_merged_in_ods(source, name))
    return [(left, range(top, bottom + 1)) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]


def _merged_in_ods(source: SourceFile, name: str) -> Iterator[tuple[int, range]]:
    """The merged cells of an OpenDocument sheet, which calamine does not report."""
    with zipfile.ZipFile(source.file) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{_ODS}table")
    top = 0
    for row in next(table for table in tables if table.get(f"{_ODS}name") == name).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if height := cell.get(f"{_ODS}number-rows-spanned"):
                yield left, range(top, top + int(height))
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def fill_merged(script: TableScript, name: str, layout: TableLayout, merged: Sequence[range]) -> None:
    """Copy the value of each merged cell in one column down. `merged` are rows of the sheet."""
    first, empty = layout.first.number, script.frame[name].isna().to_numpy()
    skipped = [row.number for row in layout.skipped if row.number > first]
    covered: list[int] = []
    for rows in merged:
        start, stop = (row - first - bisect_left(skipped, row) for row in (rows.start, rows.stop))
        if 0 <= start < len(empty) and not empty[start]:
            covered += range(start + 1, min(stop, len(empty)))
    if not covered:
        return
    covered.sort()
    ours, theirs = python_column(name), r_column(name)
    comment = "# A merged cell applies to every row that it spans.\n"
    if covered == np.flatnonzero(empty).tolist():
        ours_below, theirs_below = f"{ours}.isna()", f"which(is.na({theirs}))"
    else:
        ours_below = f"np.isin(range(len({DATA})), {python(span(covered))})"
        theirs_below = r(span([row + 1 for row in covered]))
    filled = (
        f"{ours}.ffill()" if ours_below.endswith("isna()") else f"{ours}.mask({ours_below}, {ours}.ffill())"
    )
    script.run(
        f"{comment}{ours} = {filled}", f"{comment}for (i in {theirs_below}) {theirs}[i] <- {theirs}[i - 1]"
    )
    script.notes.append(f"merged cells of {name} filled down")

"""Give a table's columns distinct names, and its rows distinct labels."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count

import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import counted
from reportgen.tables.cells.cleaning import words
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import DATA, TableScript, python, r
from reportgen.tables.spec import DataSpec


def column_names(layout: TableLayout, spec: DataSpec, notes: list[str]) -> list[str]:
    """A distinct name for each column: V3 for an unnamed third one, x.1 for a second x."""
    positions = layout.used[layout.labelled :]
    typed = [_as_typed(layout.names[i]) if layout.names else "" for i in positions]
    if spec.columns:
        typed = [str(name) for name in spec.columns]
        with spec.at("columns"):
            if len(typed) != len(positions):
                raise ReportError(
                    f"`columns` gives {counted(len(typed), 'name')}, but {layout.file} has "
                    + counted(len(positions), "column"),
                    "Give one name for each column.",
                )
            if repeated := next((name for name in typed if typed.count(name) > 1), None):
                raise ReportError(f"`columns` gives the name '{repeated}' twice", "Make the names differ.")
    names: dict[str, None] = {}
    for position, name in enumerate(typed, 1):
        if not name or name in names:
            stem = name or f"V{position}"
            options = (f"{stem}.{k}" if k else stem for k in count())
            new = next(option for option in options if option not in names and option not in typed)
            notes += [f"a repeated column name '{name}' read as '{new}'"] if name else []
            name = new
        names[name] = None
    return list(names)


def _as_typed(name: str) -> str:
    """`name` as a keyboard gives it: plain spaces for line breaks, and each accent one with its letter."""
    return unicodedata.normalize("NFC", re.sub(r"\s*[\n\u00a0]\s*", " ", name))


def name_rows_and_columns(
    script: TableScript, layout: TableLayout, names: Sequence[str], *, r_labelled: bool, r_named: bool
) -> None:
    """Name the rows and columns. R's reader may have done so already: `r_labelled`, `r_named`."""
    if not layout.labelled:
        script.run(f"{DATA}.index += 1")
    else:
        _label_rows(script, r_labelled)
    if list(script.frame.columns) != list(names):
        script.run(f"{DATA}.columns = {python(names)}")
    if not r_named:
        script.show(r_code=f"names({DATA}) <- {r(names)}")


def are_row_names(index: pd.Index) -> bool:
    """Whether R takes these labels as they are."""
    stripped = pd.Index([word.strip() for word in words(index)])
    return index.is_unique and not index.hasnans and stripped.isin(index).all()


def _label_rows(script: TableScript, r_labelled: bool) -> None:
    labels = f"{DATA}[[1]]"
    if any(word != word.strip() for word in words(script.frame.index)):
        script.run(f"{DATA}.index = {DATA}.index.str.strip()")
        labels = f"trimws({labels})"
    if not are_row_names(script.frame.index):
        rows = f'enumerate({DATA}.index.astype("str").fillna("NA"), 1)'
        script.run(f'{DATA}.index = [f"{{label}}.{{row}}" for row, label in {rows}]')
        labels = f'paste0({labels}, ".", seq_len(nrow({DATA})))'
        script.notes.append("row numbers added to row names that repeat or are missing")
    if not r_labelled:
        script.show(r_code=f"rownames({DATA}) <- {labels}\n{DATA}[[1]] <- NULL")

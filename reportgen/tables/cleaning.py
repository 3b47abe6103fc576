"""Mend what a reader leaves untidy: names, row labels, and columns of numbers or truth values read as text."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import level_text
from reportgen.tables.layout import Layout
from reportgen.tables.notation import MISSING, MISSING_NUMBERS, PLAIN, mostly_numbers, notation_of
from reportgen.tables.script import DATA, Script, counted, python, python_column, r, r_call, r_column
from reportgen.tables.spec import DataSpec

# What pandas takes for missing unless told otherwise, in any column.
PANDAS_MISSING = {
    "", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>", "N/A",
    "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
}  # fmt: skip
_TRUTHS = {"TRUE": True, "True": True, "true": True, "T": True}
_TRUTHS |= {"FALSE": False, "False": False, "false": False, "F": False}


def text_columns(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for name, column in frame.items():
        if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
            yield name, column


def words(column: pd.Series | pd.Index) -> list[str]:
    """The distinct pieces of text in a column."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        return []
    return [value for value in column.unique().tolist() if isinstance(value, str)]


def holds_numbers(column: pd.Series, spec: DataSpec) -> bool:
    """Whether a column of text is mostly numbers, judged from some 2,000 of its cells."""
    cells = column[~column.isin([*MISSING_NUMBERS, *missing_words(spec)])].dropna()
    return mostly_numbers([str(cell).strip() for cell in cells.iloc[:: len(cells) // 2000 + 1]])


def missing_words(spec: DataSpec) -> list[str]:
    """All that stands for a missing value in every column."""
    return list(dict.fromkeys([*MISSING, *map(level_text, spec.missing or ())]))


def column_names(layout: Layout, spec: DataSpec, notes: list[str]) -> list[str]:
    """A distinct name for each column: V3 for an unnamed third one, x.1 for a second x."""
    positions = layout.used[layout.labelled :]
    typed = [re.sub(r"\s*\n\s*", " ", layout.names[i]) if layout.names else "" for i in positions]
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


def shape(script: Script, layout: Layout, names: Sequence[str], *, r_labelled: bool, r_named: bool) -> None:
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


def _label_rows(script: Script, r_labelled: bool) -> None:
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


def clean_text(script: Script, spec: DataSpec, decimal: str | None) -> None:
    """Give each column of text its proper type. A column of numbers with a stray word in it stays text."""
    for name, column in list(text_columns(script.frame)):
        if column.dtype == object:
            if pd.api.types.infer_dtype(column) == "boolean":
                script.assign(name, f'{python_column(name)}.astype("boolean")')
                continue
            script.assign(name, f'{python_column(name)}.astype("str")')
        cells = words(script.frame[name])
        if any(cell != cell.strip() for cell in cells):
            trimmed = r_call("trimws", r_column(name), {"whitespace": r"[\h\v]"})
            script.assign(name, f"{python_column(name)}.str.strip()", trimmed)
            cells = words(script.frame[name])
        numbers = holds_numbers(script.frame[name], spec)
        absent = [*missing_words(spec), *(MISSING_NUMBERS if numbers else ())]
        blank_out(script, name, sorted(set(absent).intersection(cells)))
        cells = words(script.frame[name])
        if numbers:
            _read_numbers(script, name, cells, decimal)
        elif {_TRUTHS.get(cell) for cell in cells} == {True, False}:
            truths = python({cell: _TRUTHS[cell] for cell in cells})
            value = f'{python_column(name)}.map({truths}).astype("boolean")'
            script.assign(name, value, f"as.logical({r_column(name)})")


def blank_out(script: Script, name: str, values: Sequence[object]) -> None:
    """Make `values` missing in one column."""
    if values:
        ours, theirs = python_column(name), r_column(name)
        script.run(
            f"{ours} = {ours}.mask({ours}.isin({python(values)}))",
            f"{theirs}[{theirs} %in% {r(values)}] <- NA",
        )


def _read_numbers(script: Script, name: str, cells: Sequence[str], decimal: str | None) -> None:
    notation = notation_of(name, cells, decimal)
    ours, theirs = python_column(name), r_column(name)
    if notation.drop:
        pattern = python(f"[{notation.drop}]")
        ours, theirs = f'{ours}.str.replace({pattern}, "", regex=True)', f'gsub({pattern}, "", {theirs})'
        example = next(cell for cell in cells if set(cell) & set(notation.drop))
        script.notes.append(f"{example} in {name} read as {notation.plain(example)}")
    for old, new in notation.swaps:
        ours, theirs = (
            f"{ours}.str.replace({python(old)}, {python(new)})",
            f"gsub({r(old)}, {r(new)}, {theirs})",
        )
    if all(PLAIN.fullmatch(notation.plain(cell)) for cell in cells):
        ours, theirs = f"{ours}.astype(float)", f"as.numeric({theirs})"
    if ours != python_column(name):
        script.assign(name, ours, theirs)


def blank_out_codes(script: Script, spec: DataSpec) -> None:
    """Apply `missing` to columns of numbers by value, so that -99 also matches -99.0, and to factors."""
    if not spec.missing:
        return
    listed = missing_words(spec)
    codes = [float(word) for word in listed if PLAIN.fullmatch(word)]
    for name, column in list(script.frame.items()):
        if column.dtype.kind in "iuf":
            blank_out(script, name, [code for code in codes if (column == code).any()])
        elif isinstance(column.dtype, pd.CategoricalDtype):
            blank_out(script, name, [word for word in listed if word in column.cat.categories])

"""Read one sheet of a workbook. Its layout is found as a text file's is."""

import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from reportgen.errors import ReportError, suggest
from reportgen.tables.cells import cleaning
from reportgen.tables.cells.number_styles import MISSING, decimal_mark, looks_numeric, refuse_lone_points
from reportgen.tables.layout import naming
from reportgen.tables.layout.header import find_layout
from reportgen.tables.layout.splitting import FileRow
from reportgen.tables.layout.survey import describe, placement, survey
from reportgen.tables.layout.table_layout import TableLayout
from reportgen.tables.script import (
    DATA,
    FILE,
    RawCode,
    TableScript,
    python_call,
    python_column,
    r,
    r_call,
    r_column,
)
from reportgen.tables.sources.files import SourceFile
from reportgen.tables.sources.merged import fill_merged, merged_cells
from reportgen.tables.spec import DataSpec

Grid = Sequence[Sequence[Any]]
_R_GUESSES_FROM = 1000  # rows


class Sheet(NamedTuple):
    name: str
    grid: Grid
    alone: bool  # whether the workbook has no other sheet
    merged: list[tuple[int, range]]  # the column and the rows of each merged cell


def read_workbook(script: TableScript, source: SourceFile, spec: DataSpec) -> None:
    sheet, grid, alone, merged = chosen_sheet(source, spec)
    rows = text_rows(grid)
    layout = find_layout(rows, source.shown_as, spec)
    survey(layout, lambda: rows)
    columns = list(zip(*grid[layout.first.number :], strict=True))
    typed = [cell for column in columns for cell in column if isinstance(cell, str)]
    numbers_typed = [cell for i in layout.numeric for cell in columns[i] if isinstance(cell, str)]
    decimal = spec.decimal or decimal_mark(numbers_typed)
    if not decimal:
        refuse_lone_points(numbers_typed)

    arguments: dict[str, Any] = {} if alone else {"sheet_name": sheet}
    arguments |= {"engine": "calamine", **placement(layout)}
    if isinstance(arguments.get("usecols"), range):
        arguments["usecols"] = layout.used
    if not cleaning.PANDAS_MISSING.isdisjoint({cell for cell in typed if cell not in MISSING}):
        arguments |= {"keep_default_na": False, "na_values": MISSING}
    # pandas would read the text 12.351 as a decimal, whatever the rest of the sheet shows.
    grouped = [i for i in layout.numeric if decimal == "," and _points_only_in_text(columns[i])]
    keys = grid[layout.top.number] if layout.plain_header else range(len(columns))
    if grouped:
        arguments["dtype"] = {keys[i]: "str" for i in grouped}
    # Both readers would turn a TRUE among numbers into 1. As in a text file, it is a word in the wrong place.
    mixed = [i for i in layout.used[layout.labelled :] if _mixes_truths_and_numbers(columns[i])]
    if mixed:
        arguments["converters"] = {keys[i]: RawCode("str") for i in mixed}
    with _quietly():
        script.run(f"{DATA} = {python_call('pd.read_excel', FILE, arguments)}")
    script.notes += [f"sheet '{sheet}'", *describe(layout, "row")]
    names = naming.column_names(layout, spec, script.notes)
    named = _read_in_r(script, layout, names, grid, mixed, {} if alone else {"sheet": sheet})
    naming.name_rows_and_columns(script, layout, names, r_labelled=False, r_named=named)
    for name, i in zip(names, layout.used[layout.labelled :], strict=True):
        with script.changing(name):
            _convert_in_r(script, name, columns[i])
            if i in mixed:
                script.assign(name, f'{python_column(name)}.replace({{"True": "TRUE", "False": "FALSE"}})')
            fill_merged(script, name, layout, [rows for column, rows in merged if column == i])
    cleaning.clean_text(script, spec, decimal)


def _mixes_truths_and_numbers(cells: Sequence[Any]) -> bool:
    kinds = set(map(type, cells))
    return bool in kinds and not kinds.isdisjoint({int, float})


def _points_only_in_text(cells: Sequence[Any]) -> bool:
    return {isinstance(cell, str) for cell in cells if "." in _text(cell)} == {True}


def _quietly() -> AbstractContextManager[None]:
    """Silence calamine, which warns on every sheet of a coming change to merged cells."""
    return warnings.catch_warnings(action="ignore", category=DeprecationWarning)


def text_rows(grid: Grid) -> list[FileRow]:
    return [FileRow(i, range(i + 1, i + 2), list(map(_text, cells))) for i, cells in enumerate(grid)]


def _text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def chosen_sheet(source: SourceFile, spec: DataSpec) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with source.file.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        wanted = visible if spec.sheet is None else [_named(spec, names)]
        with _quietly():
            sheets = {name: book.get_sheet_by_name(name) for name in wanted}
            grids = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    except CalamineError as error:
        raise ReportError(
            f"cannot read {source.shown_as} as a workbook: {error}",
            "Save it again as xlsx, with no password.",
        ) from None
    filled = [name for name in grids if grids[name]] or wanted[:1]
    tables = [name for name in filled if _holds_numbers(grids[name])] or filled
    if len(tables) != 1:
        raise ReportError(
            f"{source.shown_as} has tables on several sheets: {', '.join(tables)}",
            f"Choose one with the data key `sheet`, as in `sheet: {names[0]}`.",
        )
    name = tables[0]
    return Sheet(name, grids[name], len(names) == 1, merged_cells(source, name, sheets[name]))


def _named(spec: DataSpec, names: Sequence[str]) -> str:
    if str(spec.sheet) in names:
        return str(spec.sheet)
    if isinstance(spec.sheet, int) and 1 <= spec.sheet <= len(names):
        return names[spec.sheet - 1]
    with spec.at("sheet"):
        raise ReportError(f"there is no sheet '{spec.sheet}'", suggest(str(spec.sheet), names, "sheets"))


def _holds_numbers(grid: Grid) -> bool:
    return sum(any(looks_numeric(_text(cell)) for cell in row) for row in grid[:200]) > 1


def _read_in_r(
    script: TableScript,
    layout: TableLayout,
    names: Sequence[str],
    grid: Grid,
    as_text: Sequence[int],
    arguments: dict[str, Any],
) -> bool:
    """Add the R that reads the sheet, and return whether it gives the columns their names."""
    assert script.source and layout.last
    script.download("r")
    named = (
        list(names) == layout.names and layout.plain_header and layout.first.number == layout.top.number + 1
    )
    top = layout.top if named else layout.first
    if top.number or layout.footer or layout.trimmed:
        corners = f"R{top.number + 1}C{layout.used[0] + 1}:R{layout.last.number + 1}C{layout.used[-1] + 1}"
        arguments["range"] = corners
    if not named:
        arguments |= {"col_names": False, ".name_repair": "minimal"}
    if any("NA" in row for row in grid):
        arguments["na"] = MISSING
    if len(grid) > _R_GUESSES_FROM:
        arguments["guess_max"] = len(grid)
    is_ods = b"opendocument" in script.source.start
    if as_text and not is_ods:
        spanned = range(layout.used[0], layout.used[-1] + 1)
        arguments["col_types"] = ["text" if i in as_text else "guess" for i in spanned]
    reader = "readODS::read_ods" if is_ods else "readxl::read_excel"
    script.show(r_code=f"{DATA} <- as.data.frame({r_call(reader, FILE, arguments)})")
    if layout.used[-1] - layout.used[0] >= len(layout.used):
        script.show(r_code=f"{DATA} <- {DATA}[{r([i - layout.used[0] + 1 for i in layout.used])}]")
    if inside := [row.number - top.number + (not named) for row in layout.skipped if row.number > top.number]:
        script.show(r_code=f"{DATA} <- {DATA}[-{r(inside)}, , drop = FALSE]\nrownames({DATA}) <- NULL")
    return named


def _convert_in_r(script: TableScript, name: str, cells: Sequence[Any]) -> None:
    """Add the R that gives a column the type that it has in Python.

    One cell of text makes a column text to R, with its numbers spelt to 17 digits.
    """
    has_text = any(isinstance(cell, str) and cell not in MISSING for cell in cells)
    if not (has_text or _mixes_truths_and_numbers(cells)):
        return
    column, kind = r_column(name), script.frame[name].dtype.kind
    if kind in "iufb":
        script.show(r_code=f"{column} <- as.{'logical' if kind == 'b' else 'numeric'}({column})")
    elif any(isinstance(cell, float) and not cell.is_integer() for cell in cells):
        long = f'grepl("^-?[0-9.]{{16,}}(E-?[0-9]+)?$", {column})'
        script.show(r_code=f"long <- {long}\n{column}[long] <- as.numeric({column}[long])")

"""Mend columns that a reader left as text: numbers with signs and separators, truth values, untidy labels."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from reportgen.expressions import level_text
from reportgen.tables.cells.number_styles import (
    MISSING,
    MISSING_BY_MACHINE,
    MISSING_NUMBERS,
    PLAIN,
    looks_numeric,
    mostly_numbers,
    style_of,
)
from reportgen.tables.script import TableScript, python, python_column, r, r_call, r_column
from reportgen.tables.spec import DataSpec

# What pandas takes for missing unless told otherwise, in any column.
PANDAS_MISSING = {
    "", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>", "N/A",
    "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
}  # fmt: skip
# A letter with separate accents, a no-break space, or a full-width letter, digit, point or minus.
_LOOKALIKE = re.compile("[^\\W_][\u0300-\u036f]+|[\u00a0０-９Ａ-Ｚａ-ｚ．－]")
_DEBIT = re.compile("^[(](.+)[)]$|^(.+)-$")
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


def clean_text(
    script: TableScript, spec: DataSpec, decimal: str | None, only: Sequence[str] | None = None
) -> None:
    """Give each column of text its proper type. A column of numbers with a stray word in it stays text."""
    for name, _ in list(text_columns(script.frame)):
        if only is not None and name not in only:
            continue
        settle_type(script, name)
        _respell(script, name)
        numbers = holds_numbers(script.frame[name], spec)
        absent = [*missing_words(spec), *(MISSING_NUMBERS if numbers else MISSING_BY_MACHINE)]
        blank_out(script, name, sorted(set(absent).intersection(words(script.frame[name]))))
        cells = words(script.frame[name])
        if numbers:
            _read_numbers(script, name, cells, decimal)
        elif {_TRUTHS.get(cell) for cell in cells} == {True, False}:
            truths = python({cell: _TRUTHS[cell] for cell in cells})
            value = f'{python_column(name)}.map({truths}).astype("boolean")'
            script.assign(name, value, f"as.logical({r_column(name)})")
        elif twins := _twins(cells):
            script.notes.append(f"{name} has both '{twins[0]}' and '{twins[1]}', kept as different labels")


def settle_type(script: TableScript, name: str) -> None:
    """Make a column of mixed Python objects one of truth values or of text."""
    if script.frame[name].dtype == object:
        kind = "boolean" if pd.api.types.infer_dtype(script.frame[name]) == "boolean" else "str"
        script.assign(name, f"{python_column(name)}.astype({python(kind)})")


def _respell(script: TableScript, name: str) -> None:
    """Remove differences that nobody sees or means: outer spaces, look-alike characters, (1.5) for -1.5."""
    cells = words(script.frame[name])
    ours, theirs = python_column(name), r_column(name)
    if any(cell != cell.strip() for cell in cells):
        ours, theirs = f"{ours}.str.strip()", r_call("trimws", theirs, {"whitespace": r"[\h\v]"})
        cells = [cell.strip() for cell in cells]
    found = set(_LOOKALIKE.findall("\n".join(cell for cell in cells if not cell.isascii())))
    for old in sorted(found, key=lambda piece: (-len(piece), piece)):
        if (new := unicodedata.normalize("NFKC", old)) != old:
            ours, theirs = _replaced(ours, theirs, old, new)
    # Without a decimal mark or a currency, (1) and 2- are more likely a label and a grade.
    debits = [match[1] or match[2] or "" for match in map(_DEBIT.match, cells) if match]
    if all(map(looks_numeric, debits)) and not all(map(str.isdigit, debits)):
        pattern, negative = python(_DEBIT.pattern), python(r"-\1\2")
        ours = f"{ours}.str.replace({pattern}, {negative}, regex=True)"
        theirs = f"sub({pattern}, {negative}, {theirs})"
    if ours != python_column(name):
        script.assign(name, ours, theirs)


def _replaced(ours: str, theirs: str, old: str, new: str) -> tuple[str, str]:
    return f"{ours}.str.replace({python(old)}, {python(new)})", f"gsub({r(old)}, {r(new)}, {theirs})"


def _twins(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two labels that differ only in case or in a final period. They may be meant, as Aa and AA are."""
    seen: dict[str, str] = {}
    for label in labels[:100]:
        if (other := seen.setdefault(label.casefold().rstrip("."), label)) != label:
            return other, label
    return None


def blank_out(script: TableScript, name: str, values: Sequence[object]) -> None:
    """Make `values` missing in one column."""
    if values:
        ours, theirs = python_column(name), r_column(name)
        with script.changing(name):
            script.run(
                f"{ours} = {ours}.mask({ours}.isin({python(values)}))",
                f"{theirs}[{theirs} %in% {r(values)}] <- NA",
            )


def _read_numbers(script: TableScript, name: str, cells: Sequence[str], decimal: str | None) -> None:
    notation = style_of(name, cells, decimal)
    ours, theirs = python_column(name), r_column(name)
    if notation.drop:
        pattern = python(f"[{notation.drop}]")
        ours, theirs = f'{ours}.str.replace({pattern}, "", regex=True)', f'gsub({pattern}, "", {theirs})'
        example = next(cell for cell in cells if set(cell) & set(notation.drop))
        script.notes.append(f"{example} in {name} read as {notation.plain(example)}")
    for old, new in notation.swaps:
        ours, theirs = _replaced(ours, theirs, old, new)
    if all(PLAIN.fullmatch(notation.plain(cell)) for cell in cells):
        ours, theirs = f"{ours}.astype(float)", f"as.numeric({theirs})"
    if ours != python_column(name):
        script.assign(name, ours, theirs)


def blank_out_codes(script: TableScript, spec: DataSpec) -> None:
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

"""What an expression evaluates to: R's vectors, all held as floats with NaN for NA."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportError
from reportgen.expressions.deparse import deparse
from reportgen.expressions.nodes import Name, Node
from reportgen.expressions.quoting import level_text

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
ValueKind: TypeAlias = Literal["number", "logical", "text", "factor", "date"]

# Unicode's collation, which R follows, puts these before the digits, and so do we.
_SIGNS = {ord(sign): rank for rank, sign in enumerate(" _-–—,;:!?.'\"()[]{}@*/\\&#%`^°+±<=>|~≤≥$£€")}
_NUMBER = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")
_AMOUNT = re.compile(
    r"(?:[(\[]|([<>≤≥]?)=? ?[$£€]?)(-?(?:(?<![(\[])[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)"
)
_BAND = re.compile(
    r"(?i)[<>≤≥]=? ?[0-9]+|[0-9]+ ?(\+|[-–] ?[0-9]+|(or|and) (more|over|above|less|fewer|under))"
)
_MOST_COUNTS = 12


@dataclass(frozen=True, eq=False)
class Value:
    """The value of an expression.

    Text, factors and dates hold positions in `levels`. A column has the table's `rows`; a constant or a list
    such as c(1, 2) has None. `undefined` marks the NaNs that arithmetic made, as in log(-1): unlike missing
    values, they may not quietly drop a row.
    """

    node: Node
    kind: ValueKind
    data: Floats
    rows: pd.Index | None = None
    levels: tuple[Any, ...] = ()
    ordered: bool = False
    undefined: Mask | bool = False

    @property
    def label(self) -> str:
        return deparse(self.node)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "logical")

    @property
    def is_scalar(self) -> bool:
        return self.rows is None and len(self.data) == 1

    @property
    def missing(self) -> Mask:
        return np.isnan(self.data) & ~np.asarray(self.undefined)

    def per_level(self, numbers: Sequence[float] | Floats) -> Floats:
        """For each element, the number that goes with its level."""
        return np.append(numbers, np.nan)[np.nan_to_num(self.data, nan=-1).astype(np.intp)]

    def numbers(self) -> Floats:
        if self.is_numeric:
            return self.data
        self.refuse_stray_word()
        if self.rows is None:
            raise ReportError(f"{self.label} is text, where a number is needed", "Names take no quotes.")
        if self.kind == "date":
            raise ReportError(
                f"{self.label} holds dates, where numbers are needed",
                f"Add a column of numbers, such as days since the start, or write factor({self.label}).",
            )
        example = f", such as '{level_text(self.levels[0])}'" if self.levels else ""
        if self.kind == "text":
            raise ReportError(f"{self.label} holds text{example}, where numbers are needed")
        raise ReportError(
            f"{self.label} is a factor, where numbers are needed",
            f"If its levels are numbers, write as.numeric(as.character({self.label})).",
        )

    def refuse_stray_word(self) -> None:
        """Refuse text that is mostly numbers, since it is a column of numbers with a slip in it."""
        if self.kind != "text" or self.rows is None or _are_counts_and_bands(self.levels):
            return
        is_word = self.per_level([not is_number(level) for level in self.levels])
        words = np.flatnonzero(is_word == 1)
        if 0 < len(words) <= np.sum(is_word == 0):
            word, row = self.levels[int(self.data[words[0]])], name_rows(self.rows[words[:1]])
            others = f" (and text in {name_rows(self.rows[words[1:]])})" if len(words) > 1 else ""
            raise ReportError(
                f"{self.label} is a column of numbers, but {row} has '{word}'{others}",
                "Correct it in the data, list it under `missing`, or list its row under `drop-rows`.\n"
                f"If these are categories, write factor({self.label}).",
            )

    def refuse_non_finite(self, among: Mask | bool = True) -> None:
        bad = (np.isinf(self.data) | self.undefined) & among
        if bad.any():
            place = "" if self.rows is None else f" in {name_rows(self.rows[bad])}"
            fault = "infinite" if np.isinf(self.data[bad]).all() else "not a finite number"
            raise ReportError(
                f"{self.label} is {fault}{place}",
                "Look for an Inf in the data, a division by zero, or a log or root out of range.\n"
                "Change the expression, or leave those rows out with `where`.",
            )

    def as_factor(self) -> "Value":
        """As R's factor(): the levels that occur, in order."""
        present = np.unique(self.data[~np.isnan(self.data)])
        if self.kind == "number":
            levels = _as_r_reads(present.tolist())
        else:
            levels = [bool(x) if self.kind == "logical" else self.levels[int(x)] for x in present]
        codes = np.where(np.isnan(self.data), np.nan, np.searchsorted(present, self.data))
        return replace(self, kind="factor", data=codes, levels=tuple(levels))

    def with_levels(self, levels: Sequence[Any]) -> "Value":
        """The same elements as positions in `levels`; NA where they are not among them."""
        source = self.as_factor() if self.is_numeric else self
        position = {_identity(level): code for code, level in enumerate(levels)}
        codes = source.per_level([position.get(_identity(level), np.nan) for level in source.levels])
        return replace(source, data=codes, levels=tuple(levels))

    def items(self) -> list[Any]:
        """The elements as plain Python values, with None for NA."""
        factor = self.as_factor()
        return [None if np.isnan(code) else factor.levels[int(code)] for code in factor.data]

    def series(self) -> pd.Series:
        if self.is_numeric:
            logical = "boolean" if np.isnan(self.data).any() else bool
            return pd.Series(self.data, self.rows).astype(float if self.kind == "number" else logical)
        codes = np.nan_to_num(self.data, nan=-1).astype(np.intp)
        series = pd.Series(pd.Categorical.from_codes(codes, list(self.levels), self.ordered), self.rows)
        if self.kind == "factor":
            return series
        return series.astype(str if self.kind == "text" else series.cat.categories.dtype)


def from_series(node: Node, series: pd.Series) -> Value:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        levels = tuple(_as_r_reads(series.cat.categories.tolist()))
        data = np.where(codes < 0, np.nan, codes)
        return Value(node, "factor", data, series.index, levels, bool(series.cat.ordered))
    holds = pd.api.types.infer_dtype(series)
    if holds in ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"):
        data = series.to_numpy(float) if series.dtype == float else series.to_numpy(float, na_value=np.nan)
        return Value(node, "logical" if holds == "boolean" else "number", data, series.index)
    is_date = holds.startswith(("date", "time", "period"))
    codes, found = pd.factorize(series if is_date or holds == "string" else series.astype("str"))
    kind: ValueKind = "date" if is_date else "text"
    value = Value(node, kind, np.where(codes < 0, np.nan, codes), series.index, tuple(found.tolist()))
    return value.with_levels(sorted(value.levels) if is_date else sorted_labels(value.levels))


def levels_of(series: pd.Series) -> tuple[Any, ...]:
    """The values that occur, in a Categorical's own order or else as `in_order` sorts them."""
    return from_series(Name(str(series.name)), series).as_factor().levels


def sorted_labels(labels: Sequence[str]) -> list[str]:
    """Sort labels: signs, then numbers by value, then letters, with case and accents only breaking ties."""
    if all(map(is_number, labels)):
        return sorted(labels, key=lambda label: (float(label), label))
    return sorted(labels, key=_place)


def _place(label: str) -> tuple[str, float, str, str, str]:
    """A label that begins with an amount goes by its value: <5, 5 mg, 10 mg, 10+, >10."""
    letters = _unaccented(label.casefold()).translate(_SIGNS)
    if amount := _AMOUNT.match(label):
        side = -1 if amount[1] in ("<", "≤") else amount[1] in (">", "≥")
        value = float(amount[2].replace(",", ""))
        return "0", value, f"{side + 1}{letters}", label.casefold(), label.swapcase()
    return letters, 0, "", label.casefold(), label.swapcase()


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def _are_counts_and_bands(labels: Sequence[str]) -> bool:
    """Whether the labels are like 0, 1, 2, 3+, and not measurements among which <5 marks the limit of
    detection.
    """
    counts = [int(label) for label in labels if label.isdecimal() and len(label) < 10]
    if len(labels) > 2 * _MOST_COUNTS or not counts or max(counts) - min(counts) > _MOST_COUNTS:
        return False
    return len(counts) + sum(bool(_BAND.fullmatch(label)) for label in labels) == len(labels)


def name_rows(labels: pd.Index) -> str:
    """Name some rows for a message, as in "row 3" or "rows 1, 2, 3, 5, 8 and 4 more"."""
    more = f" and {len(labels) - 5:,} more" if len(labels) > 5 else ""
    return f"row{'s' * (len(labels) > 1)} {', '.join(map(str, labels[:5]))}{more}"


def result(node: Node, kind: ValueKind, data: NDArray[Any], *inputs: Value) -> Value:
    """The value of an element-by-element operation. A NaN that no missing input explains is undefined."""
    undefined = np.isnan(data)
    if undefined.any():
        for value in inputs:
            undefined = undefined & ~value.missing
    rows = next((value.rows for value in inputs if value.rows is not None), None)
    return Value(node, kind, data.astype(float, copy=False), rows, undefined=undefined)


def require_same_length(node: Node, values: Sequence[Value]) -> None:
    """Refuse values of different lengths.

    R would recycle the shorter, which in a table is nearly always a slip.
    """
    if len({(len(value.data), value.rows is None) for value in values if not value.is_scalar}) > 1:
        raise ReportError(
            f"{deparse(node)} pairs a list of values with something of another length",
            'To test for any of several values, write %in%, as in group %in% c("a", "b").',
        )


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def _plain(level: Any) -> Any:
    return int(level) if isinstance(level, float) and level.is_integer() and abs(level) < 2**53 else level


def _as_r_reads(levels: list[Any]) -> list[Any]:
    """The levels as integers if all are whole.

    R writes the integer 100000 in full, and the double as 1e+05.
    """
    plain = list(map(_plain, levels))
    return levels if any(isinstance(level, float) for level in plain) else plain


def _identity(level: Any) -> str:
    """The key by which levels are matched. R matches levels as text, so 4 and "4" are the same level."""
    return level_text(_plain(level))

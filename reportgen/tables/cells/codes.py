"""Ask about values that may be codes for a missing value, such as -99 among ages or N/A among labels."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportError
from reportgen.expressions import columns_in, parse
from reportgen.expressions.evaluation.values import name_rows
from reportgen.tables.cells.cleaning import holds_numbers, words
from reportgen.tables.dataset import Dataset
from reportgen.tables.spec import DataSpec

_NINES = [10**digits - 1 for digits in range(2, 10)]
_CODES = {*_NINES, *(nines + 0.9 for nines in _NINES), *(nines + 0.99 for nines in _NINES)}
_CODES |= {
    *(nines - 1 for nines in _NINES),
    *(nines - 2 for nines in _NINES[1:]),
    77,
    88,
    97,
    888,
    8888,
    777,
    7777,
}
_CODES |= {-code for code in {*_CODES, 1, 7, 8, 9, 9.9, 9.99}}
_SORTED_CODES = np.array(sorted(_CODES))
_MARK = re.compile(r"(?i)\?|\.|n/a|n\.a\.|null|-9+|--+|\(blank\)")
_FEWEST = 4  # other values, from which to tell what is far outside


def refuse_codes(dataset: Dataset, columns: Collection[str], rows: NDArray[np.intp]) -> None:
    """Refuse a likely code for a missing value in these rows of the file's columns behind `columns`.

    Giving `missing` settles the matter.
    """
    spec, table = dataset.spec, dataset.before_steps
    if spec.missing is not None or not spec.path:
        return
    read = set(columns)
    for name, text in reversed(list(spec.derive.items())):
        if name in read:
            read = (read - {name}) | set(columns_in(parse(str(text)), table.columns))
    places = slice(None) if len(rows) == len(table) else table.index.get_indexer(dataset.frame.index[rows])
    for name in table.columns:
        if name in read:
            _refuse_in(table[name].iloc[places], spec)


def _refuse_in(column: pd.Series, spec: DataSpec) -> None:
    if column.dtype.kind in "iuf":
        codes, remark = _far_codes(column.dropna().to_numpy(float))
    else:
        codes, remark = [word for word in words(column) if _MARK.fullmatch(word)], "among its labels"
        if codes and holds_numbers(column, spec):
            return
    if codes:
        listed = [f'"{code}"' if isinstance(code, str) else f"{code:.12g}" for code in codes]
        rows = name_rows(column.index[column.isin(codes)])
        with spec.at("path"):
            raise ReportError(
                f"{column.name} has {' and '.join(listed)} in {rows}, {remark}",
                f"If that stands for a missing value, set the data key `missing: [{', '.join(listed)}]`.\n"
                "If it is a real value, set `missing: []`.",
            )


def _far_codes(values: NDArray[np.float64]) -> tuple[list[float] | list[str], str]:
    """The usual codes that lie far outside the column's other values."""
    if not len(values) or not _CODES.intersection([values.min(), values.max()]):
        return [], ""
    distinct = np.unique(values)
    others = distinct[~np.isin(distinct, _SORTED_CODES)]
    if len(others) < 2 or np.isin(values, others).sum() < _FEWEST:
        return [], ""
    low, high = others[0], others[-1]

    def is_far(code: float) -> bool:
        gap = max(low - code, code - high)
        if code < 0 <= low:
            # The only negative value among amounts needs no distance, unless it is just below them.
            return bool(code <= -77 or gap > 1 + (high - low) / 4 + 1)
        return bool(abs(code) >= 77 and gap > (high - low) * (1 if abs(code) in _NINES else 3))

    codes = [float(code) for code in distinct[(distinct < low) | (distinct > high)] if is_far(code)]
    return codes, f"far from its other values, which run from {low:.6g} to {high:.6g}"

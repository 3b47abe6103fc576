"""A table that holds counts: each row stands for as many observations as one of its columns says."""

import math
from collections.abc import Collection

import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions import level_text
from reportgen.expressions.evaluation.values import name_rows
from reportgen.numbers import counted
from reportgen.tables.dataset import Dataset
from reportgen.tables.rows.names import numbering_code
from reportgen.tables.script import DATA, TableScript, python, python_column, r_column

MOST_OBSERVATIONS = 10_000_000
_USUAL_NAMES = {"freq", "frequency", "count", "counts", "n", "number", "observed"}


def _are_counts(column: pd.Series) -> pd.Series:
    if column.dtype.kind not in "iuf":
        return pd.Series(False, column.index)
    return (column >= 0) & (column % 1 == 0)


def repeat_rows(script: TableScript, name: str) -> None:
    """Repeat each row as often as the column `name` says, and drop that column."""
    frame = script.frame
    if name not in frame:
        fix = suggest(name, map(str, frame.columns), "columns")
        raise ReportError(f"`counts` names '{name}', which is not a column", fix)
    if frame.shape[1] == 1:
        raise ReportError(f"the table has no column but {name}", "Add one that says what was counted.")
    if not (valid := _are_counts(frame[name])).all():
        where = f" in {name_rows(frame.index[~valid])}" if valid.any() else ""
        raise ReportError(
            f"{name} does not hold a count{where}",
            "Each count must be a whole number, 0 or more. Percentages and weights will not do.",
        )
    total = int(frame[name].astype(float).sum())
    if not 0 < total <= MOST_OBSERVATIONS:
        raise ReportError(
            f"the counts in {name} add up to {total:,}, but must come to between 1 and {MOST_OBSERVATIONS:,}",
            "For more, fit a Poisson or binomial model to the counts as they stand.",
        )
    comment = "# Repeat each row as often as it was counted\n"
    repeated = f"np.arange(len({DATA})).repeat({python_column(name)}.astype(int))"
    rows = f"rep(seq_len(nrow({DATA})), {r_column(name)})"
    script.run(
        f"{comment}{DATA} = {DATA}.iloc[{repeated}].drop(columns={python(name)})",
        f"{comment}{DATA} <- {DATA}[{rows}, ]\n{r_column(name)} <- NULL",
    )
    script.run(numbering_code(DATA, "python"), numbering_code(DATA, "r"))
    script.columns_read.add(name)
    script.notes.append(f"counts of {counted(total, 'observation')}")


def refuse_counts(dataset: Dataset, columns: Collection[str], *, measured: bool = False) -> None:
    """Ask about a column that evidently holds counts. Giving `counts` settles the matter.

    `columns` are those analysed. If they are taken as `measured`, none of them is suspected.
    """
    if dataset.spec.counts is not None:
        return
    table = dataset.before_steps
    for name, column in table.items():
        if str(name).lower() not in _USUAL_NAMES or not _are_counts(column).all() or column.max() < 2:
            continue
        if measured and name in columns:
            continue
        others = table.drop(columns=name)
        if _lists_cells(others.filter(items=list(columns)), 1) or _lists_cells(others, 4):
            with dataset.spec.at("path"):
                raise ReportError(
                    f"{name} seems to hold counts, but each of the {len(table):,} rows would be taken "
                    "as one observation",
                    f"If a row stands for that many observations, set the data key `counts: {name}`.\n"
                    "If each row is one observation, set `counts: false`.",
                )


def _lists_cells(table: pd.DataFrame, sparseness: int) -> bool:
    """Whether each row is another cell of a cross-table, which has at most `sparseness` cells to a row."""
    sizes = [column.nunique(dropna=False) for _, column in table.items()]
    has_an_id = len(sizes) > 1 and len(table) in sizes
    fits = bool(sizes) and not has_an_id and math.prod(sizes) <= sparseness * len(table)
    return fits and not table.duplicated().any()


def refuse_lost_category(dataset: Dataset, column: str) -> None:
    """A category with a count of 0 has no row left, but equal shares would have to include it."""
    if not dataset.spec.counts or column not in dataset.as_read:
        return
    totals = dataset.as_read.groupby(column, observed=True)[dataset.spec.counts].sum()
    if len(lost := totals.index[totals == 0]):
        shares = ", ".join(f"{level_text(level)}: 1" for level in totals.index)
        raise ReportError(
            f"{column} has a count of 0 for '{level_text(lost[0])}', so its categories must be named",
            f"For equal shares, write `value: {{{shares}}}`. Leave out any that cannot occur.",
        )

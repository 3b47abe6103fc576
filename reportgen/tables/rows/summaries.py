"""Find the rows that summarise a table, such as totals and means, and are not observations.

A row is dropped when its label and its values both say that it is one. When only one of them does, we ask.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.tables.cells.cleaning import clean_text, holds_numbers, text_columns, words
from reportgen.tables.levels import drop_unused_levels
from reportgen.tables.rows.statistics import NumericColumns
from reportgen.tables.rows.vocabulary import SummaryLabel, meanings
from reportgen.tables.script import DATA, TableScript, python, r
from reportgen.tables.spec import CellValue, DataSpec

_EDGE = 8  # so many rows at the foot of a table may be a block of summaries
_MOST_GAPS = 500  # with more rows that lack a label, the lack means nothing
_LONG = 50_000  # rows; a longer table's unlabelled summaries are sought only in its first and last row
_CHANCE = 1e-4  # that an observation's values match a summary's
_CHANCE_WITHOUT_LABEL = 0.02  # the same, for a row whose label is empty
_CHANCE_WITH_LABEL = 0.1  # and for one that is labelled as a summary


def drop_summaries(script: TableScript, spec: DataSpec) -> None:
    table = _Table(script.frame, spec)
    with spec.at("drop-rows"):
        dropped = table.find(spec.drop_rows or (), "drop-rows")
    with spec.at("keep-rows"):
        kept = table.find(spec.keep_rows or (), "keep-rows")
        if both := sorted(dropped & kept):
            raise ReportError(f"{table.name(both[0])} is in both `drop-rows` and `keep-rows`", "Choose one.")
    sure, doubts = table.judge(dropped, kept)
    if doubts:
        raise table.question(doubts, dropped)
    if rows := sorted(dropped | sure):
        _drop(script, rows, table)
        clean_text(script, spec, ".", table.numbers_with_words)


def _drop(script: TableScript, rows: list[int], table: "_Table") -> None:
    if len(rows) == len(script.frame):
        raise ReportError("`drop-rows` leaves no row", "List only the rows that are not observations.")
    comment = "  # not observations" if len(rows) > 1 else "  # not an observation"
    script.run(
        f"{DATA} = {DATA}.drop({DATA}.index[{python(rows)}]){comment}",
        f"{DATA} <- {DATA}[-{r([row + 1 for row in rows])}, , drop = FALSE]{comment}",
    )
    script.notes.append(f"{_some(list(map(table.name, rows)))} left out")
    drop_unused_levels(script)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


class _Table:
    """A table in which to look for summaries. Rows are positions, counted from 0."""

    def __init__(self, frame: pd.DataFrame, spec: DataSpec) -> None:
        self.frame, self.size = frame, len(frame)
        text = dict(text_columns(frame))
        self.numbers_with_words = [name for name, column in text.items() if holds_numbers(column, spec)]
        columns = [column for _, column in frame.items() if column.dtype.kind in "iuf"]
        columns += [pd.to_numeric(text[name], errors="coerce") for name in self.numbers_with_words]
        self.numbers = NumericColumns(columns)
        names = [frame.index.to_series()] if frame.index.dtype.kind not in "iu" else []
        self.texts = [
            *names,
            *text.values(),
            *(column for _, column in frame.select_dtypes("category").items()),
        ]
        self.first = names[0] if names else frame.iloc[:, 0]

    def find(self, listed: Sequence[CellValue], key: str) -> set[int]:
        """The rows that a key lists, by number or by first cell."""
        found: set[int] = set()
        for item in map(str, listed):
            if item.isdecimal() and 1 <= int(item) <= self.size:
                found.add(int(item) - 1)
                continue
            cells = self.first.astype("str").str.removesuffix(".0")
            rows = np.flatnonzero(cells.str.casefold() == item.strip().casefold())
            if not rows.size:
                fix = f"The rows are numbered from 1 to {self.size}, below the header."
                fix = fix if item.isdecimal() else suggest(item, words(cells.iloc[-2000:]), "first cells")
                raise ReportError(f"`{key}` lists '{item}', but no row has that number or first cell", fix)
            found.update(rows.tolist())
        return found

    def name(self, row: int) -> str:
        first = self.first.iloc[row]
        label = next(iter(meanings(self._labels_of(row))), first if isinstance(first, str) else None)
        return f"row {row + 1}" + (f" ('{label}')" if label else "")

    def judge(self, dropped: set[int], kept: set[int]) -> tuple[set[int], dict[int, str]]:
        """The sure summaries, and the doubtful ones with what is odd about each."""
        if not self.numbers.columns or self.size < 3:
            return set(), {}
        gaps = self._lacking_labels()
        apart: dict[int, SummaryLabel] = {}
        loose: list[tuple[list[int], SummaryLabel]] = []
        for meaning, labelled in self._labelled():
            if rows := _without(labelled, dropped | kept):
                if self._stands_apart(meaning, rows, gaps):
                    apart |= dict.fromkeys(rows, meaning)
                elif meaning.may_be_subtotal:
                    loose.append((rows, meaning))
        sure: set[int] = set()
        # A label that may be an observation's counts only if every row that bears it is clearly a summary.
        for rows, meaning in sorted(loose)[:_MOST_GAPS]:
            summaries = {*dropped, *apart, *sure, *rows}
            if all(self.numbers.agree(row, meaning.kinds, summaries, 0.01, misses=False) for row in rows):
                sure.update(rows)
        summaries = {*dropped, *apart, *sure}
        doubts: dict[int, str] = {}
        for row, meaning in apart.items():
            # Max, the last student, may happen to share the top score.
            convincing = row in gaps or (meaning.plain and self._at_edge(row))
            chance = 1.0 if convincing else _CHANCE_WITH_LABEL
            if len(doubts) < _MOST_GAPS and self.numbers.agree(row, meaning.kinds, summaries, chance):
                sure.add(row)
            else:
                doubts[row] = (
                    "is labelled like a summary, but its values do not clearly sum up the other rows"
                )
        settled = dropped | sure | set(doubts)
        for row, kind in self._unlabelled(settled, kept, _without(sorted(gaps), settled | kept)):
            doubts[row] = f"holds the {kind} of other rows, but is not labelled as a summary"
        return sure, doubts

    def _labelled(self) -> Iterator[tuple[SummaryLabel, list[int]]]:
        """Each label that sounds like a summary's, with its rows."""
        for column in self.texts:
            for label, meaning in meanings(words(column)).items():
                yield meaning, np.flatnonzero(column == label).tolist()

    def _lacking_labels(self) -> set[int]:
        """The rows that leave empty the first cell, or a label that most rows fill."""
        found: set[int] = set()
        for column in (self.first, *self.texts):
            empty = np.flatnonzero(column.isna())
            if len(empty) <= min(self.size / 2, _MOST_GAPS):
                found.update(empty.tolist())
        return found

    def _stands_apart(self, meaning: SummaryLabel, rows: list[int], gaps: set[int]) -> bool:
        """Whether the label can be taken at its word. Max may be a student, and Average a rating."""
        if meaning.plain and (len(rows) == 1 or "total" in meaning.kinds):
            return len(rows) <= self.size / 2
        if gaps.issuperset(rows) and meaning.kinds != ("count",):
            return True
        return len(rows) == 1 and self._at_edge(rows[0])

    def _at_edge(self, row: int) -> bool:
        """Whether the row is the first, or all the rows below it are labelled like summaries too."""
        below = range(row + 1, self.size)
        return not row or (len(below) < _EDGE and all(meanings(self._labels_of(other)) for other in below))

    def _labels_of(self, row: int) -> list[str]:
        return [cell for column in self.texts if isinstance(cell := column.iloc[row], str)]

    def _unlabelled(self, settled: set[int], kept: set[int], gaps: list[int]) -> Iterator[tuple[int, str]]:
        """The rows at an end of the table or without a label, whose values are too apt for chance."""
        long = self.size > _LONG
        foot = range(max(self.size - (1 if long else _EDGE), 3), self.size)
        for row in _without(sorted({0, *foot, *gaps}), settled | kept):
            chance = _CHANCE_WITHOUT_LABEL / len(gaps) if row in gaps else _CHANCE
            # Other summaries may lie below a row at the foot, so it is held against the rows above it.
            left_out = settled.union(range(row, self.size) if row in foot else ())
            references = [self.numbers.all_but(left_out | {row})] if not long or row in (0, *foot) else []
            if row in gaps:
                references += self.numbers.references(row, settled.union(gaps), whole=not long)
            if kind := self.numbers.explain(row, references, chance, in_sequence=row not in gaps):
                settled = settled | {row}
                yield row, kind

    def question(self, doubts: dict[int, str], dropped: set[int]) -> ReportError:
        first, *others = rows = sorted(doubts)
        message = f"{self.name(first)} {doubts[first]}"
        also = f"The same doubt hangs over {_some(list(map(self.name, others)))}.\n" if others else ""
        drop, keep = self._listing(sorted({*rows, *dropped})), self._listing(rows)
        return ReportError(
            message,
            f"{also}To leave out what is not an observation, set the data key `drop-rows: {drop}`.\n"
            f"To keep a real observation, set `keep-rows: {keep}`. Rows count from 1, below the header.",
        )

    def _listing(self, rows: list[int]) -> str:
        """The rows as a list for a data key.

        They go by their first cells where those are unique, which survives changes to the file.
        """
        cells = self.first.iloc[rows]
        plain = all(isinstance(cell, str) and re.fullmatch(r"[^\W\d][\w .-]*", cell) for cell in cells)
        if plain and self.first.isin(cells).sum() == len(rows):
            return f"[{', '.join(dict.fromkeys(cells))}]"
        return f"[{', '.join(str(row + 1) for row in rows)}]"


def _without(rows: Sequence[int], others: set[int]) -> list[int]:
    return [row for row in rows if row not in others]

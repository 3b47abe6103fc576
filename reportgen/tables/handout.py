"""The CSV file that students are given in place of the source, and the code that reads it back."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.expressions import level_text, levels_of, r_name
from reportgen.tables.cells.cleaning import PANDAS_MISSING, text_columns, words
from reportgen.tables.dataset import Dataset
from reportgen.tables.loading import finish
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
from reportgen.tables.spec import DataSpec
from reportgen.tables.text.r_code import CONVERTIBLE


def hand_out(dataset: Dataset, file: Path) -> Dataset:
    """Write the table as it is after its steps, and return it as read from that `file`.

    We wrote the file, so nothing about it is guessed: the code states whatever a reader might mistake.
    """
    frame = dataset.frame.rename(columns=str).rename_axis(None)
    text = _text(frame)
    cells = {word for column in (frame.index, *text.values()) for word in words(column)}
    absent = "" if "NA" in cells else "NA"
    truths = [name for name, column in frame.items() if _holds(column) == "boolean"]
    spelt = frame.assign(**{name: frame[name].map({True: "TRUE", False: "FALSE"}) for name in truths})
    content = spelt.to_csv(index=dataset.labelled, lineterminator="\n", na_rep=absent).encode()
    file.write_bytes(content)
    sha256 = hashlib.sha256(content).hexdigest()
    script = TableScript(
        dataset.reader.name, source=SourceFile(file.name, file.name, str(file), file, sha256, None)
    )
    _read(script, frame, dataset.labelled, absent if cells & PANDAS_MISSING else None)
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            _restore_factor(script, name, column, as_text=name in text)
        elif name in truths and column.hasnans:
            script.assign(name, f'{python_column(name)}.astype("boolean")')
    spec = DataSpec(observation=dataset.observation, row_names=True)
    labels = {name: label for name, label in dataset.labels.items() if name in frame}
    return replace(
        finish(script, spec, 0), labels=labels, shown_as=file.name, sha256=sha256, file_name=file.name
    )


def _holds(column: pd.Series) -> str:
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    return str(pd.api.types.infer_dtype(column.cat.categories if is_factor else column))


def _text(frame: pd.DataFrame) -> dict[str, pd.Series]:
    columns = {**dict(text_columns(frame)), **dict(frame.select_dtypes("category").items())}
    kinds = ("boolean", "integer", "floating", "mixed-integer-float", "empty")
    return {name: column.astype("str") for name, column in columns.items() if _holds(column) not in kinds}


def _read(script: TableScript, frame: pd.DataFrame, labelled: bool, only_missing: str | None) -> None:
    """Add the calls that read the file.

    `only_missing` is the one mark of a missing value, if some label looks like one of the usual marks.
    """
    ours: dict[str, Any] = {"index_col": 0} if labelled else {}
    theirs: dict[str, Any] = {"row.names": 1} if labelled else {}
    columns: dict[Any, pd.Series | pd.Index] = {0: frame.index} if labelled else {}
    columns.update(_text(frame))
    if kept := [name for name, column in columns.items() if _convertible(column)]:
        ours["dtype"] = dict.fromkeys(kept, "str")
        names = [0] * labelled + list(frame.columns)
        theirs["colClasses"] = RawCode(r(["character" if name in kept else RawCode("NA") for name in names]))
    if dates := list(frame.select_dtypes(["datetime", "datetimetz"]).columns):
        ours["parse_dates"] = dates
    if only_missing is not None:
        ours |= {"keep_default_na": False, "na_values": [only_missing]}
        theirs |= {} if only_missing else {"na.strings": ""}
    if any(r_name(name) != name or not name.isascii() for name in frame.columns):
        theirs["check.names"] = False
    script.run(
        f"{DATA} = {python_call('pd.read_csv', FILE, ours)}", f"{DATA} <- {r_call('read.csv', FILE, theirs)}"
    )
    if not labelled:
        script.run(f"{DATA}.index += 1")


def _convertible(column: pd.Series | pd.Index) -> bool:
    """Whether a reader may take this text for numbers. pandas judges a long file a piece at a time."""
    judge = any if len(column) > 1000 else all
    return judge(CONVERTIBLE.fullmatch(re.sub(r"\s", "", word)) for word in words(column))


def _restore_factor(script: TableScript, name: str, column: pd.Series, *, as_text: bool) -> None:
    levels = [level_text(level) if as_text else level for level in levels_of(column)]
    ordered = {"ordered": True} if column.cat.ordered else {}
    script.assign(
        name,
        python_call("pd.Categorical", python_column(name), {"categories": levels, **ordered}),
        r_call("factor", r_column(name), {"levels": levels, **ordered}),
    )

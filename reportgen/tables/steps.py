"""The steps from a table as read to the one analysed: `derive`, `where`, `factors`, `sample`, `select`."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest
from reportgen.expressions import (
    Call,
    Name,
    Node,
    columns_in,
    evaluate,
    filter_to_python,
    level_text,
    levels_of,
    parse,
    row_filter,
    to_python,
    to_r,
)
from reportgen.expressions.evaluation.frozen import frozen
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.nodes import children, ungrouped, walk
from reportgen.expressions.signatures import FACTOR_MAKERS, function_of
from reportgen.expressions.writing.python_code import without_warnings
from reportgen.numbers import counted
from reportgen.tables.levels import drop_unused_levels, factor_in_r, factors_in_r
from reportgen.tables.script import (
    DATA,
    TableScript,
    python,
    python_call,
    python_column,
    r,
    r_call,
    r_column,
)
from reportgen.tables.spec import CellValue, DataSpec

LISTED_ROWS = 100
# Products of two numbers below this prime are exact in R's doubles, and cubing permutes them (it is 2 mod 3).
_PRIME = 67_108_859


def apply_steps(script: TableScript, spec: DataSpec, seed: int) -> tuple[tuple[str, int], ...]:
    """Apply `derive`, `where`, `factors` and `sample`, and return how many rows were dropped by which."""
    for name, text in spec.derive.items():
        with spec.at(f"derive.{name}"):
            _derive(script, str(name), str(text))
    unfiltered = script.frame
    dropped = []
    if spec.where is not None:
        with spec.at("where"):
            _filter(script, str(spec.where))
        dropped.append(("where", len(unfiltered) - len(script.frame)))
    for name, levels in spec.factors.items():
        with spec.at(f"factors.{name}"):
            _declare(script, str(name), levels, unfiltered)
    if spec.sample is not None:
        dropped.append(("sample", len(script.frame) - spec.sample))
        with spec.at("sample"):
            _sample(script, spec.sample, seed)
    if dropped:
        drop_unused_levels(script)
    return tuple(dropped)


def select_columns(script: TableScript, spec: DataSpec) -> None:
    if spec.select is None:
        return
    names = list(dict.fromkeys(map(str, spec.select)))
    with spec.at("select"):
        if not names:
            raise ReportError("`select` lists no column", "List the columns to keep, or remove the key.")
        for name in names:
            _require_column(script, "select", name)
    script.run(f"{DATA} = {DATA}[{python(names)}]", f"{DATA} <- {DATA}[{r(names)}]")


def _require_column(script: TableScript, key: str, name: str) -> None:
    if name not in script.frame:
        fix = suggest(name, map(str, script.frame.columns), "columns")
        raise ReportError(f"`{key}` names '{name}', which is not a column", fix)


def _parsed(script: TableScript, text: str) -> Node:
    """Parse an expression, and note the columns that it reads.

    Text becomes a factor in R only after the steps, unless this expression depends on its levels.
    """
    node = parse(text)
    script.columns_read.update(columns_in(node, script.frame.columns))
    for call in walk(node):
        if isinstance(call, Call) and function_of(call) in ("as.numeric", "as.integer", *FACTOR_MAKERS):
            factors_in_r(
                script, [part.name for part in map(ungrouped, children(call)) if isinstance(part, Name)]
            )
    return node


def _derive(script: TableScript, name: str, text: str) -> None:
    node, frame = _parsed(script, text), script.frame
    values = evaluate(node, frame)
    script.show(
        without_warnings(f"{python_column(name)} = {to_python(node, script.name, frame)}", [node], frame),
        f"{r_column(name)} <- with({DATA}, {to_r(node, frame)})",
    )
    # A definition no longer holds once a column that it reads is overwritten.
    known = script.derived | {name: frozen(node, Scope(frame))}
    script.derived = {column: each for column, each in known.items() if name not in columns_in(each)}
    frame[name] = values
    if isinstance(values.dtype, pd.CategoricalDtype):
        factor_in_r(script, name)


def _filter(script: TableScript, text: str) -> None:
    node, frame = _parsed(script, text), script.frame
    keep = row_filter(node, frame)
    if not keep.any():
        raise ReportError(
            f"no row has {text}", "Check the values, and the case of any text, against the data."
        )
    script.show(
        without_warnings(f"{DATA} = {DATA}[{filter_to_python(node, script.name, frame)}]", [node], frame),
        f"{DATA} <- subset({DATA}, {to_r(node, frame)})",
    )
    script.frame = frame[keep]


def _declare(
    script: TableScript, name: str, declared: Sequence[CellValue] | None, unfiltered: pd.DataFrame
) -> None:
    _require_column(script, "factors", name)
    column = script.frame[name]
    levels = levels_of(column)
    if declared:
        levels = _in_declared_order(name, levels, declared, levels_of(unfiltered[name]))
    # A declared reference level asks for treatment coding, which an ordered factor would not get.
    ordered = {"ordered": not declared} if getattr(column.dtype, "ordered", False) else {}
    script.assign(
        name,
        python_call("pd.Categorical", python_column(name), {"categories": levels, **ordered}),
        r_call("factor", r_column(name), {"levels": levels, **ordered}),
    )


def _in_declared_order(
    name: str, present: Sequence[Any], declared: Sequence[CellValue], before_filter: Sequence[Any]
) -> tuple[Any, ...]:
    listed, known = list(map(_key, declared)), list(map(_key, before_filter))
    by_key = {_key(level): level for level in present}
    unlisted = [key for key in by_key if key not in listed]
    unknown = [key for key in listed if key not in known]
    if repeated := next((key for key in listed if listed.count(key) > 1), None):
        raise ReportError(f"the levels of {name} list '{repeated}' twice", "List each level once.")
    if unlisted:
        fix = "Add it to the list, name it in `missing`, or leave its rows out with `where`."
        if unknown:
            fix = (
                f"The list has '{unknown[0]}', which the data do not. {suggest(unknown[0], known, 'values')}"
            )
        raise ReportError(f"{name} has the value '{unlisted[0]}', which its levels in `factors` omit", fix)
    if listed[0] in unknown:
        fix = suggest(listed[0], known, "values")
        raise ReportError(f"the reference level '{listed[0]}' is not a value of {name}", fix)
    return tuple(by_key[key] for key in listed if key in by_key)


def _key(level: Any) -> str:
    """What a level is called, whether it was typed as 4, 4.0 or "4"."""
    whole = isinstance(level, float) and level.is_integer()
    return level_text(int(level) if whole else level)


def _sample(script: TableScript, size: int, seed: int) -> None:
    """Keep the rows whose scrambled numbers are smallest: arithmetic that both languages do exactly."""
    n = len(script.frame)
    if not 0 < size <= n:
        raise ReportError(f"cannot draw a `sample` of {size} from {counted(n, 'row')}", f"Ask for 1 to {n}.")
    draws = random.Random(seed)
    a, b = (1 + int(draws.random() * (_PRIME - 1)) for _ in range(2))
    p = _PRIME
    ours = f"key = (np.arange(len({DATA})) * {a} + {b}) % {p}\n"
    ours += f'drawn = np.sort(np.argsort(key * key % {p} * key % {p}, kind="stable")[:{size}])\n'
    theirs = f"key <- ((seq_len(nrow({DATA})) - 1) * {a} + {b}) %% {p}\n"
    theirs += f"drawn <- sort(order(((key * key) %% {p} * key) %% {p})[1:{size}])\n"
    if size <= LISTED_ROWS:
        drawn = np.asarray(script.attempt(f"{ours}{DATA} = drawn"))
        ours, theirs = f"drawn = {python(drawn.tolist())}\n", f"drawn <- {r((drawn + 1).tolist())}\n"
    comment = f"# A random sample of {counted(size, 'row')}\n"
    script.run(
        f"{comment}{ours}{DATA} = {DATA}.iloc[drawn]",
        f"{comment}{theirs}{DATA} <- {DATA}[drawn, , drop = FALSE]",
    )

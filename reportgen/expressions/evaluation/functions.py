"""The functions on numbers, and the table of all that evaluate to one column."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from reportgen.expressions.evaluation import factors
from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.values import (
    Floats,
    Value,
    is_number,
    require_same_length,
    result,
    sorted_labels,
)
from reportgen.expressions.quoting import level_text
from reportgen.expressions.signatures import ELEMENTWISE, SUMMARIES


def _elementwise(name: str, a: Arguments) -> Value:
    return result(a.call, "number", getattr(np, name)(a["x"].numbers()), a["x"])


def _log(a: Arguments) -> Value:
    x = a["x"].numbers()
    if "base" not in a:
        return _elementwise("log", a)
    base = a.number("base")
    logs = np.log10(x) if base == 10 else np.log2(x) if base == 2 else np.log(x) / np.log(base)
    return result(a.call, "number", logs, a["x"])


def _round(a: Arguments) -> Value:
    """R's rule: the nearer of the two neighbours as doubles, and only on a tie the even one."""
    x, scale = a["x"].numbers(), 10.0 ** a.whole("digits", 0, -15, 15)
    rounded = np.round(x, a.whole("digits", 0, -15, 15))
    for other in (np.floor(x * scale) / scale, np.ceil(x * scale) / scale) if scale > 1 else ():
        rounded = np.where(np.abs(other - x) < np.abs(rounded - x), other, rounded)
    return result(a.call, "number", rounded, a["x"])


def _extreme(pick: np.ufunc, a: Arguments) -> Value:
    values = list(a.given.values())
    require_same_length(a.call, values)
    return result(a.call, "number", reduce(pick, [value.numbers() for value in values]), *values)


def _summary(method: str, a: Arguments) -> Value:
    def compute() -> Floats:
        x = pd.Series(a.observed())
        if len(x) < len(a["x"].data) and not a.flag("na.rm"):
            raise a.error(f"{a['x'].label} has missing values, so the result is NA", "Add na.rm = TRUE.")
        if method != "quantile":
            return np.array([getattr(x, method)()])
        if (np.abs(a.constants("probs") - 0.5) > 0.5).any():
            raise a.error("'probs' must lie between 0 and 1")
        return x.quantile(a.constants("probs")).to_numpy()

    return result(a.call, "number", a.learn(compute))


def centre_and_spread(a: Arguments) -> tuple[float, float]:
    """What a call to scale() subtracts, and what it divides by."""

    def is_given(name: str) -> bool:
        return name in a and a[name].kind != "logical"

    def compute() -> tuple[float, float]:
        x = a.observed()
        centre = a.number("center") if is_given("center") else x.mean() * a.flag("center", True)
        if is_given("scale") or not a.flag("scale", True):
            return centre, a.number("scale") if is_given("scale") else 1.0
        if x.min() == x.max():
            raise a.error(f"{a['x'].label} is constant, so it cannot be scaled")
        return centre, np.sqrt(np.sum((x - centre) ** 2) / (len(x) - 1))

    return a.learn(compute)


def _scale(a: Arguments) -> Value:
    centre, spread = centre_and_spread(a)
    return result(a.call, "number", (a["x"].numbers() - centre) / spread, a["x"])


def _in_common(values: list[Value]) -> list[Value]:
    """The values as one kind, as R coerces them: logical, else numbers, else text."""
    if all(value.is_numeric for value in values):
        logical = all(value.kind == "logical" for value in values)
        return [replace(value, kind="logical" if logical else "number") for value in values]
    if any(value.kind == "number" for value in values):
        for value in values:
            value.refuse_stray_word()
    labels = sorted_labels(
        list({level_text(level) for value in values for level in value.as_factor().levels})
    )
    return [replace(value.with_levels(labels), kind="text", ordered=False) for value in values]


def _list(a: Arguments) -> Value:
    if columns := [value for value in a.given.values() if value.rows is not None]:
        raise a.error(f"c() lists fixed values, but {columns[0].label} is a column", "Put text in quotes.")
    values = _in_common(list(a.given.values()))
    data = np.concatenate([value.data for value in values])
    return Value(a.call, values[0].kind, data, levels=values[0].levels)


def _ifelse(a: Arguments) -> Value:
    require_same_length(a.call, list(a.given.values()))
    if a["test"].rows is None:
        raise a.error("the test must depend on a column")
    test = a["test"].numbers()
    yes, no = _in_common([a["yes"], a["no"]])
    data = np.where(np.isnan(test), np.nan, np.where(test != 0, yes.data, no.data))
    undefined = np.where(
        np.isnan(test), a["test"].undefined, np.where(test != 0, yes.undefined, no.undefined)
    )
    return Value(a.call, yes.kind, data, a["test"].rows, yes.levels, undefined=undefined)


def _as_numeric(a: Arguments) -> Value:
    """R's as.numeric().

    Numerals give their values; a factor or other text gives the positions of its levels, from 1.
    """
    x = a["x"]
    if x.is_numeric or x.kind == "date":
        return result(a.call, "number", x.numbers(), x)
    x.refuse_stray_word()
    if x.kind == "text" and all(map(is_number, x.levels)):
        return result(a.call, "number", x.per_level([float(level) for level in x.levels]), x)
    return result(a.call, "number", factors.recoded(x, a.learn(lambda: x.levels)).data + 1, x)


def _as_integer(a: Arguments) -> Value:
    value = _as_numeric(a)
    return replace(value, data=np.trunc(value.data))


def _as_character(a: Arguments) -> Value:
    x = a["x"].as_factor()
    text = replace(x.with_levels(sorted_labels(list(set(map(level_text, x.levels))))), kind="text")
    return replace(text, node=a.call, ordered=False)


FUNCTIONS: dict[str, Callable[[Arguments], Value]] = {
    **{name: partial(_elementwise, in_numpy) for name, in_numpy in ELEMENTWISE.items()},
    **{name: partial(_summary, method) for name, method in SUMMARIES.items()},
    "quantile": partial(_summary, "quantile"),
    "I": lambda a: replace(a["x"], node=a.call),
    "is.na": lambda a: result(a.call, "logical", np.isnan(a["x"].data), a["x"]),
    "log": _log,
    "round": _round,
    "pmin": partial(_extreme, np.minimum),
    "pmax": partial(_extreme, np.maximum),
    "scale": _scale,
    "c": _list,
    "ifelse": _ifelse,
    "as.numeric": _as_numeric,
    "as.integer": _as_integer,
    "as.character": _as_character,
    "factor": factors.factor,
    "as.factor": factors.factor,
    "ordered": lambda a: replace(factors.factor(a), ordered=True),
    "relevel": factors.relevel,
    "cut": factors.cut,
}

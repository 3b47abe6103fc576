"""Predictions at new rows, their intervals, and whether they reach beyond the data."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import Call, Node, deparse, level_text, levels_of
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.nodes import children
from reportgen.stats.effects import Effects
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.new_rows import Inputs
from reportgen.stats.inference.intervals import Intervals

GRID_POINTS = 100
MOST_LEVELS_DRAWN = 20


@dataclass(frozen=True)
class Predictions:
    new: pd.DataFrame
    X: Array  # the kept columns, unweighted
    h: Array  # x'Vx
    mean: Intervals
    single: Intervals  # for one new observation

    @property
    def limits(self) -> Array:
        mean, single = self.mean, self.single
        return np.column_stack([mean.estimate, mean.lower, mean.upper, single.lower, single.upper])


def _weights(fit: LinearFit, new: pd.DataFrame) -> Array:
    design = fit.design
    if not design.weights_node:
        return np.ones(len(new))
    weights = Scope(new, design.scope.memory).column(design.weights_node).numbers()
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise ReportError(
            f"a new row's weight, {design.weights_text}, must be a number above 0",
            "Change its values in 'at'.",
        )
    return weights


def _describe(new: pd.DataFrame, position: int) -> str:
    return ", ".join(f"{name} = {level_text(new[name].tolist()[position])}" for name in new.columns)


def predictions(fit: LinearFit, new: pd.DataFrame, level: float) -> Predictions:
    """Refuses a row whose mean the data do not determine."""
    try:
        X, offset = fit.design.matrix(new)
    except ReportError as error:
        fix = "Give values in 'at' at which every term of the model is defined."
        raise ReportError(f"among the points to predict at, {error.message}", fix) from error
    offset = np.zeros(len(new)) if offset is None else offset
    for i in np.flatnonzero(~np.isfinite(X.sum(axis=1) + offset)):
        raise ReportError(
            f"a term of the model has no value at {_describe(new, int(i))}",
            "Look for a value outside the breaks of cut(), or the levels of factor().",
        )
    for i in np.flatnonzero(~fit.estimable(X)):
        raise ReportError(
            f"the mean at {_describe(new, int(i))} is not estimable: it depends on a coefficient that the "
            f"data cannot determine (aliased: {', '.join(fit.aliased)})",
            "Choose values that keep the relation among the predictors, and levels that occur together.",
        )
    X = X[:, fit.kept]
    mean, h, critical = X @ fit.beta + offset, fit.unscaled_variance(X), -fit.quantile((1 - level) / 2)
    if not np.isfinite(h).all():
        raise ReportError("a value in 'at' is too large to compute with", "Choose one nearer the data.")
    errors = fit.sigma * np.sqrt([h, h + 1 / _weights(fit, new)])
    return Predictions(new, X, h, Intervals(mean, errors[0], critical), Intervals(mean, errors[1], critical))


@dataclass(frozen=True)
class Band:
    """Predictions as one column runs over its range or its levels, with the rest as in the first point."""

    column: str
    continuous: bool
    values: list[Any]
    predictions: Predictions
    on_log_axis: bool

    @property
    def labels(self) -> list[str]:
        return list(map(level_text, self.values))


@dataclass(frozen=True)
class Forecast:
    inputs: Inputs
    points: Predictions
    filled: list[str]  # the columns that `at` left out
    filled_from: Any  # the label of the row that they came from, or None for medians and commonest levels
    h_max: float  # over the data's rows
    outside: dict[int, list[str]]  # by point, the columns that are beyond their range
    hidden: list[int]  # the points within every range, but with h above h_max
    farther: int  # the rows of the data with an h as large as any point's
    band: Band | None
    logged: str | None  # what the response is the natural logarithm of

    @property
    def all_rows(self) -> pd.DataFrame:
        return pd.concat([self.points.new, *([self.band.predictions.new] if self.band else [])])


def _band(fit: LinearFit, inputs: Inputs, new: pd.DataFrame, order: list[str], level: float) -> Band | None:
    """Along the first column that can vary alone, preferring a continuous one."""
    table, categories = inputs.table, inputs.categories
    effects = Effects(fit)
    first = {name: new[name].tolist()[0] for name in table.columns}
    for name in sorted(order, key=lambda name: name in categories):
        on_log_axis = effects[name].suits_log_axis if name in effects.variables else False
        if name in categories:
            values = list(levels_of(table[name]))
            if len(values) > MOST_LEVELS_DRAWN:
                continue
        else:
            both = pd.concat([table[name], new[name]])
            on_log_axis = on_log_axis and both.min() > 0
            values = (np.geomspace if on_log_axis else np.linspace)(
                both.min(), both.max(), GRID_POINTS
            ).tolist()
        with suppress(ReportError):
            along = predictions(fit, inputs.rows(first | {name: values}), level)
            if values[0] != values[-1]:
                return Band(name, name not in categories, values, along, on_log_axis)
    return None


def _logged(response: Node) -> str | None:
    natural = isinstance(response, Call) and response.function == "log" and len(children(response)) == 1
    return deparse(children(response)[0]) if natural else None


def forecast(fit: LinearFit, at: Mapping[str, Any] | None, level: float) -> Forecast:
    """Columns that `at` leaves out take typical values or, if those will not do, the most central row's."""
    design = fit.design
    inputs = Inputs(design, at or ())
    table, categories, given = inputs.table, inputs.categories, inputs.given(at or {})
    filled, filled_from = [name for name in table.columns if name not in given], None
    h = fit.leverage if design.weights is None else fit.leverage / design.weights
    usual = inputs.typical
    try:
        predictions(fit, inputs.rows(usual), level)
    except ReportError:
        central = int(np.argmin(np.where(table.notna().all(axis=1), h, np.inf)))
        usual = inputs.row(central)
        filled_from = design.labels[central]
    points = predictions(fit, inputs.rows(usual | given), level)

    nodes = [variable.node for variable in design.variables.values()]
    predictors = list(dict.fromkeys(name for node in nodes for name in inputs.variables_in(node)))
    outside: dict[int, list[str]] = {}
    for name in (name for name in predictors if name not in categories):
        for i in np.flatnonzero(~points.new[name].between(table[name].min(), table[name].max())):
            outside.setdefault(int(i), []).append(name)
    rounding = 1 + max(1e-9, 1e-14 * fit.condition)
    far = np.flatnonzero(points.h > h.max() * rounding)
    order = sorted(predictors, key=lambda name: (points.new[name].nunique() == 1, name not in given))
    return Forecast(
        inputs=inputs,
        points=points,
        filled=filled,
        filled_from=filled_from,
        h_max=float(h.max()),
        outside=dict(sorted(outside.items())),
        hidden=[int(i) for i in far if i not in outside],
        farther=int(np.count_nonzero(h * rounding >= points.h.max())),
        band=None if fit.perfect else _band(fit, inputs, points.new, order, level),
        logged=_logged(design.response_node),
    )

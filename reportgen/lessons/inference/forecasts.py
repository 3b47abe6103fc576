"""Predictions at new rows, their intervals, and whether they reach beyond the data."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import level_text, levels_of
from reportgen.expressions.evaluation.scope import Scope
from reportgen.stats.effects import Effects
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.new_rows import Inputs
from reportgen.stats.inference.intervals import Intervals

GRID_POINTS = 100
MOST_LEVELS_DRAWN = 20


@dataclass(frozen=True)
class Predictions:
    new: pd.DataFrame
    X: Array  # the kept columns, unweighted
    h: Array  # x'Vx
    mean: Intervals  # on the scale of the link
    single: Intervals | None  # for one new observation, if the errors have one variance
    limits: Array  # on the response's scale: the prediction, then the ends of each interval


def _is_possible(fit: Fit, eta: Intervals) -> Any:
    """Where the fitted mean is one that the family allows, and its interval has two ends."""
    low, high = fit.family.means
    with np.errstate(all="ignore"):
        mean, ends = fit.link.mean(eta.estimate), fit.link.mean(np.array([eta.lower, eta.upper]))
    is_bounded = fit.link.increasing | (eta.lower * eta.upper > 0)
    has_ends = np.isfinite(ends).all(axis=0) & is_bounded & (eta.lower > fit.link.reach[0])
    return (low <= mean) & (mean <= high) & (has_ends | fit.linear | fit.perfect)


def _weights(fit: Fit, new: pd.DataFrame) -> Array:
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


def _estimable_rows(fit: Fit, new: pd.DataFrame) -> tuple[Array, Array]:
    """The kept columns and the offset. Refuses a row whose mean the data do not determine."""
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
    return X[:, fit.kept], offset


def predictions(fit: Fit, new: pd.DataFrame, level: float) -> Predictions:
    X, offset = _estimable_rows(fit, new)
    eta, h, critical = X @ fit.beta + offset, fit.unscaled_variance(X), -fit.quantile((1 - level) / 2)
    if not np.isfinite(h).all():
        raise ReportError("a value in 'at' is too large to compute with", "Choose one nearer the data.")
    mean, single = Intervals(eta, fit.std_error_of(X), critical), None
    limits = [eta, *([mean.lower, mean.upper] if fit.link.increasing else [mean.upper, mean.lower])]
    if fit.linear and not fit.vcov:
        single = Intervals(eta, np.sqrt(fit.dispersion * (h + 1 / _weights(fit, new))), critical)
        limits += [single.lower, single.upper]
    with np.errstate(all="ignore"):
        return Predictions(new, X, h, mean, single, fit.link.mean(np.column_stack(limits)))


@dataclass(frozen=True)
class Band:
    """Predictions as one column runs over its range or its levels, with the rest as in the first point."""

    column: str
    continuous: bool
    is_logged: bool  # the values are evenly spaced on a log axis
    values: list[Any]
    predictions: Predictions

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
    h_mean: float
    outside: dict[int, list[str]]  # by point, the columns that are beyond their range
    hidden: list[int]  # the points within every range, but with h above h_max
    farther: int  # the rows of the data with an h as large as any point's
    band: Band | None

    @property
    def all_rows(self) -> pd.DataFrame:
        return pd.concat([self.points.new, *([self.band.predictions.new] if self.band else [])])


def _band(fit: Fit, inputs: Inputs, new: pd.DataFrame, order: list[str], level: float) -> Band | None:
    """The band along the first column that can vary alone, preferring a continuous one."""
    table, effects = inputs.table, Effects(fit)
    first = {name: new[name].tolist()[0] for name in table.columns}
    seen = {name: pd.concat([table[name], new[name]]) for name in order if name not in inputs.categories}
    continuous = [name for name, values in seen.items() if not values.isin((0, 1)).all()]
    for name in sorted(order, key=lambda name: name not in continuous):
        is_logged = name in continuous and name in effects.variables and effects[name].suits_log_axis
        if name in continuous:
            is_logged = is_logged and bool(seen[name].min() > 0)
            spaced = np.geomspace if is_logged else np.linspace
            values = spaced(seen[name].min(), seen[name].max(), GRID_POINTS).tolist()
        elif len(values := list(levels_of(table[name]))) > MOST_LEVELS_DRAWN:
            continue
        with suppress(ReportError):
            along = predictions(fit, inputs.rows(first | {name: values}), level)
            drawn = np.flatnonzero(
                _is_possible(fit, along.mean) & ((along.mean.std_error > 0) | (along.h == 0))
            )
            if len(drawn) < 2 or values[0] == values[-1] or (np.diff(drawn) > 1).any():
                continue
            if len(drawn) < len(values):
                values = [values[i] for i in drawn]
                along = predictions(fit, inputs.rows(first | {name: values}), level)
            return Band(name, name in continuous, is_logged, values, along)
    return None


def forecast(fit: Fit, at: Mapping[str, Any] | None, level: float) -> Forecast:
    """Predict at the values in `at`, and judge how far they lie from the data.

    Columns that `at` leaves out take typical values or, if those will not do, the most central row's.
    """
    design = fit.design
    inputs = Inputs(design, at or ())
    table, categories, given = inputs.table, inputs.categories, inputs.given(at or {})
    filled, filled_from = [name for name in table.columns if name not in given], None
    h = fit.unscaled_variance(design.X[:, list(fit.kept)])
    usual = inputs.typical
    try:
        _estimable_rows(fit, inputs.rows(usual))
    except ReportError:
        central = int(np.argmin(np.where(table.notna().all(axis=1), h, np.inf)))
        usual = inputs.row(central)
        filled_from = design.labels[central]
    points = predictions(fit, inputs.rows(usual | given), level)
    for i in np.flatnonzero(~_is_possible(fit, points.mean)):
        raise ReportError(
            f"at {_describe(points.new, int(i))}, the {fit.link} link gives a mean or an interval "
            f"that is not possible for the {fit.family} family",
            "Choose values in 'at' nearer the middle of the data, or another link.",
        )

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
        h_mean=float(h.mean()),
        outside=dict(sorted(outside.items())),
        hidden=[int(i) for i in far if i not in outside],
        farther=int(np.count_nonzero(h * rounding >= points.h.max())),
        band=None if fit.perfect else _band(fit, inputs, points.new, order, level),
    )

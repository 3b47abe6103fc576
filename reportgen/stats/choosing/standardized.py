"""The centred and scaled columns on which ridge and the lasso put their penalty."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.arguments import as_frame
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.least_squares import lengths


def is_wide(fit: Fit) -> bool:
    """Whether least squares has a coefficient for every row, and perhaps columns to spare."""
    return not fit.df_residual or (fit.perfect and len(fit.design.names) >= fit.n)


def penalized_columns(fit: Fit) -> list[int]:
    """The design's positions of the slopes that least squares keeps or, if it is wide, of all columns that
    vary.
    """
    design = fit.design
    if not is_wide(fit):
        return list(fit.kept[design.intercept :])
    return np.flatnonzero(np.ptp(design.X, axis=0) if design.intercept else design.X.any(axis=0)).tolist()


def require_penalizable(fit: Fit, penalty: float | None) -> None:
    formula = fit.design.formula
    if not fit.linear or fit.instrumented:
        raise ReportError(f"{formula} is not fitted by ordinary least squares", "Penalize a fit from lm().")
    if not fit.df_model:
        raise ReportError(f"{formula} has no slope to shrink", "Add a predictor.")
    if (fit.perfect and not is_wide(fit)) or not np.ptp(fit.design.y):
        reason = f"{formula} fits its data exactly, so there is no noise for a penalty to reduce"
        raise ReportError(reason, "Choose a model that leaves residuals.")
    if penalty is not None and not 0 <= penalty < math.inf:
        raise ReportError(f"the penalty is {penalty}", "Give a number from 0 up, or leave it to be chosen.")
    if penalty == 0 and is_wide(fit):
        raise ReportError("with so many columns, a penalty of 0 singles out no one fit", "Give one above 0.")


@dataclass(frozen=True, eq=False)
class Standardized:
    """The centred and scaled data.

    Rows are multiplied by the root of weights that average 1. Each column then has mean square 1.
    """

    Z: Array
    y: Array
    x_means: Array
    y_mean: float
    scales: Array  # infinite for a constant column, which then stays out of the fit
    intercept: bool

    def in_data_units(self, slopes: Array) -> Array:
        """The intercept, if any, and the slopes; from the slopes of Z, which run along the last axis."""
        beta = slopes / self.scales
        constant = (self.y_mean - beta @ self.x_means)[..., None]
        return np.concatenate([constant, beta], axis=-1) if self.intercept else beta


def data_of(fit: Fit) -> tuple[Array, Array, Array]:
    """The penalized columns, the response less any offset, and the weights."""
    design = fit.design
    y = design.y if design.offset is None else design.y - design.offset
    return (
        design.X[:, penalized_columns(fit)],
        y,
        np.ones(fit.n) if design.weights is None else design.weights,
    )


def standardize(fit: Fit, rows: Any = slice(None)) -> Standardized:
    X, y, w = (values[rows] for values in data_of(fit))
    w, intercept = w / w.mean(), fit.design.intercept
    x_means, y_mean = intercept * (w @ X) / len(y), intercept * float(np.average(y, weights=w))
    Z = (X - x_means) * np.sqrt(w)[:, None]
    scales = np.where(intercept & (np.ptp(X, axis=0) == 0), np.inf, lengths(Z) / math.sqrt(len(y)))
    return Standardized(Z / scales, (y - y_mean) * np.sqrt(w), x_means, y_mean, scales, intercept)


class Penalized:
    """What a ridge fit and a lasso fit share."""

    penalty: float
    penalties: Array  # those on the path
    slopes: Array  # of the standardized columns, at `penalty`
    scaled_path: Array  # the same, with a row for each of `penalties`

    def __init__(self, fit: Fit, penalty: float | None) -> None:
        require_penalizable(fit, penalty)
        self.fit, self.data = fit, standardize(fit)
        self.columns = [0] * fit.design.intercept + penalized_columns(fit)
        self.names = [fit.design.names[j] for j in self.columns]

    @property
    def coef(self) -> pd.Series:
        return pd.Series(self.data.in_data_units(self.slopes), index=self.names)

    @property
    def path(self) -> pd.DataFrame:
        """The coefficients, with a row for each penalty."""
        return pd.DataFrame(self.data.in_data_units(self.scaled_path), self.penalties, self.names)

    def predict(self, new: Any = None) -> pd.Series:
        design = self.fit.design
        new = None if new is None else as_frame(new)
        X, offset = (design.X, design.offset) if new is None else design.matrix(new)
        mean = X[:, self.columns] @ self.coef.to_numpy() + (0 if offset is None else offset)
        return pd.Series(mean, index=design.labels if new is None else new.index)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__.lower()} {self.fit.design.formula}: penalty = {number(self.penalty, 4)}>"
        )

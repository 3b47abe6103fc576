"""Leverages, standardized residuals and Cook's distances, for a linear or a generalized fit."""

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.least_squares import columns_of
from reportgen.stats.fitting.linear import LinearFit


def root_weights(fit: Fit) -> Array:
    """What multiplies each row in the least-squares problem that gave the fit."""
    weights = fit.working_weights if isinstance(fit, GeneralizedFit) else fit.design.weights
    return np.ones(fit.n) if weights is None else np.sqrt(weights)


def weighted_columns(fit: Fit) -> Array:
    return columns_of(fit.design.X, fit.kept) * root_weights(fit)[:, None]


def pearson_residuals(fit: Fit) -> Array:
    if isinstance(fit, GeneralizedFit):
        return fit.pearson_residuals.to_numpy()
    return fit.residuals.to_numpy() * root_weights(fit)


def deviance_residuals(fit: Fit) -> Array:
    """The deviance residuals, which in a linear model are also Pearson's."""
    return fit.deviance_residuals.to_numpy() if isinstance(fit, GeneralizedFit) else pearson_residuals(fit)


def free_leverage(fit: Fit) -> Array:
    """The leverages, with NaN in place of a leverage of 1, where every measure is 0 / 0."""
    return np.where(fit.leverage < 1, fit.leverage, np.nan)


def standardized(fit: Fit, pearson: bool = False) -> Array:
    """Each residual over √(dispersion × (1 − h)), as R's rstandard()."""
    residuals = pearson_residuals(fit) if pearson else deviance_residuals(fit)
    return residuals / np.sqrt(fit.dispersion * (1 - free_leverage(fit)))


def cooks_distance(fit: Fit) -> Array:
    h = free_leverage(fit)
    return standardized(fit, pearson=True) ** 2 * h / (fit.rank * (1 - h))


def studentized(fit: LinearFit) -> Array:
    """Each residual against the σ̂ of the fit without its row. Infinite if that fit is exact."""
    r, df = standardized(fit), fit.df_residual
    with np.errstate(divide="ignore", invalid="ignore"):
        return r * np.sqrt((df - 1 or np.nan) / np.maximum(df - r**2, 0))


def hat_corner(fit: LinearFit, size: int) -> Array:
    """The first rows and columns of H = QQ', where Q = XR⁻¹."""
    Q = np.linalg.solve(fit.R.T, fit.X[:size].T).T
    return Q @ Q.T


def influence(fit: Fit) -> pd.DataFrame:
    """Each row's leverage, standardized residual and Cook's distance, and more for a linear fit."""
    require_no_instruments(fit, "influence")
    missing = np.full(fit.n, np.nan)
    exact = fit.perfect or not fit.df_residual
    columns = {
        "leverage": fit.leverage,
        "standardized": missing if exact else standardized(fit),
        "cook": missing if exact else cooks_distance(fit),
    }
    if isinstance(fit, LinearFit):
        t, h = missing if exact else studentized(fit), free_leverage(fit)
        columns |= {"studentized": t, "dffits": t * np.sqrt(h / (1 - h))}
    return pd.DataFrame(columns, index=fit.design.labels)


def require_no_instruments(fit: Fit, function: str) -> None:
    if not isinstance(fit, Fit) or fit.instrumented:
        raise ReportError(f"{function}() needs a fitted model without instruments", "Use lm() or glm().")


def require_least_squares(fit: Fit, function: str) -> None:
    if not isinstance(fit, LinearFit) or fit.instrumented:
        raise ReportError(f"{function}() needs a linear model without instruments", "Fit one with lm().")

"""Feasible weighted least squares: weights estimated from the residuals of an ordinary fit."""

from dataclasses import replace

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_choice
from reportgen.stats.econometrics.auxiliary import ordinary, regress
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.linear import LinearFit


def has_zero_residual(fit: LinearFit) -> bool:
    """Whether some residual is so small that its logarithm would be that of rounding error."""
    return bool(np.abs(fit.e).min() < 1e-7 * fit.sigma)


def spread_fit(fit: Fit, method: str, by: str) -> LinearFit:
    """The regression of log e², or of |e|, on the predictors or the fitted values."""
    require_choice("method", method, ("log-squares", "absolute"))
    require_choice("by", by, ("predictors", "fitted"))
    fit = ordinary(fit, "estimating weights")
    if method == "log-squares" and has_zero_residual(fit):
        raise ReportError("a residual is 0, which has no logarithm", "Use the method 'absolute'.")
    size = np.log(fit.e**2) if method == "log-squares" else np.abs(fit.e)
    first = int(fit.design.intercept)
    columns, names = (fit.X[:, first:], fit.names[first:]) if by == "predictors" else (fit.fitted, ["fitted"])
    spread = regress(fit, size, np.column_stack([np.ones(fit.n), columns]), ["(Intercept)", *names], True)
    if not (fit.df_model and spread.df_model):
        raise ReportError("this model has no predictor for the variance to depend on", "Add one.")
    if method == "absolute" and spread.fitted.min() < 1e-7 * fit.sigma:
        raise ReportError(
            f"the standard deviation fitted to row {spread.fitted.idxmin()} is not above 0",
            "Merge any level that has a single row with another, or use robust standard errors."
            if has_zero_residual(fit)
            else "Use the method 'log-squares', whose variances are always positive.",
        )
    return spread


def reweighted(fit: Fit, method: str = "log-squares", by: str = "predictors") -> LinearFit:
    """The model refitted with weights of 1 over the variance that its own residuals suggest."""
    fitted = spread_fit(fit, method, by).fitted.to_numpy()
    weights = np.exp(-fitted) if method == "log-squares" else fitted**-2
    return LinearFit(replace(fit.design, weights=weights))

"""The Breusch–Pagan test for unequal variances, in Koenker's form, which needs no normal errors."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.econometrics.auxiliary import ordinary, regress
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.inference.distributions import chisq_log_p


@dataclass(frozen=True)
class BreuschPagan:
    r_squared: float  # of the squared residuals on the predictors
    statistic: float
    df: int
    log_p: float

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)


def breusch_pagan(fit: Fit) -> BreuschPagan:
    fit = ordinary(fit, "the Breusch–Pagan test")
    if not (fit.design.intercept and fit.df_model):
        raise ReportError("the Breusch–Pagan test needs an intercept and a predictor", "Add what is missing.")
    squares = (fit.e / fit.sigma) ** 2
    if np.ptp(squares) < 1e-6:
        raise ReportError(
            "the residuals are all of one size, so there is no spread to test", "Use more rows."
        )
    r_squared = regress(fit, squares, fit.X, fit.names, intercept=True).r_squared
    statistic = fit.n * r_squared
    return BreuschPagan(r_squared, statistic, fit.df_model, chisq_log_p(statistic, fit.df_model))

"""Residuals of a generalized model, averaged over bins of rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.formula.variables import Positions


@dataclass(frozen=True)
class ResidualBins:
    """An entry for each bin. Means use the prior weights."""

    fitted: Array
    mean: Array  # of y − μ̂
    std_error: Array  # of that mean, if the model is right
    are_in_order: bool  # no bin overlaps the next

    @property
    def outside(self) -> int:
        """How many means are more than two standard errors from 0."""
        return int(np.sum(np.abs(self.mean) > 2 * self.std_error))


def binned(fit: GeneralizedFit, bins: Positions) -> ResidualBins:
    w, mu = fit.prior_weights, fit.fitted.to_numpy()
    variance = fit.family.variance_at(np.clip(fit.linear_predictor.to_numpy(), *fit.link.reach), fit.link)
    terms = np.column_stack([np.ones(fit.n), mu, fit.residuals, variance]) * w[:, None]
    size, fitted, residual, variances = pd.DataFrame(terms).groupby(bins).sum().to_numpy().T
    low, high = pd.Series(mu).groupby(bins).agg(["min", "max"]).to_numpy().T
    in_order = bool(np.all(high[:-1] <= low[1:] + 1e-6 * mu.max()))
    return ResidualBins(fitted / size, residual / size, np.sqrt(fit.dispersion * variances) / size, in_order)


def expected_counts(fit: GeneralizedFit) -> Array:
    """The fitted counts or, for a binomial response, the fitted successes and then the failures."""
    mu = fit.fitted.to_numpy()
    return np.concatenate([fit.trials * mu, fit.trials * (1 - mu)]) if fit.family.of_trials else mu

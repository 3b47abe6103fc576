"""Logistic and Poisson regression."""

import math
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import FAMILIES
from reportgen.stats.fitting.fit import Fit, as_frame, factorise_design, require_choice
from reportgen.stats.fitting.irls import Likelihood
from reportgen.stats.fitting.least_squares import columns_of
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.fitting.separation import refuse_separation
from reportgen.stats.formula.design import Design, build_design
from reportgen.stats.inference.distributions import normal_log_p, normal_quantile
from reportgen.stats.printing.r_tables import Printout
from reportgen.stats.printing.summary import generalized_summary


def _trials(design: Design, weights: Array) -> Array:
    """The trials behind each proportion: as cbind() gave them, or its weight unless all are 0 or 1."""
    if design.trials is not None:
        return design.trials
    return np.ones(len(weights)) if np.isin(design.y, (0, 1)).all() else weights


def _require_counts(design: Design, family: str, trials: Array) -> None:
    y = design.y
    if family == "poisson":
        counts, need = y, "counts (0, 1, 2, …)"
        fix = "For a rate, model the count and add offset(log(exposure))."
    else:
        counts, need = y * trials, "0 or 1, or a whole number of successes out of the trials"
        fix = "Write cbind(successes, failures) ~ …, or give a proportion with the trials as weights."
    wrong = (y < 0) | (y > FAMILIES[family].largest) | (np.abs(counts - np.round(counts)) > 1e-3)
    if wrong.any():
        row = int(wrong.argmax())
        raise ReportError(
            f"a {family} response must be {need}, but {design.response} is {number(float(y[row]))} "
            f"in row {design.labels[row]}",
            fix,
        )


class GeneralizedFit(Fit):
    """A maximum-likelihood fit. `fitted` is μ̂, and `residuals` is y − μ̂.

    The numbers are those at the maximum. `iterations` and summary() are those of R's stopping rule.
    """

    dispersion = 1.0

    def __init__(self, design: Design, family: str) -> None:
        require_choice("family", family, tuple(FAMILIES))
        self.family = family
        y, kind = design.y, FAMILIES[family]
        weights = np.ones(len(y)) if design.weights is None else design.weights
        trials = _trials(design, weights) if family == "binomial" else np.ones(len(y))
        _require_counts(design, family, trials)
        start = kind.start(y, weights if design.trials is None else design.trials)
        self.likelihood = Likelihood(kind, y, weights, start)
        self._offset = np.zeros(len(y)) if design.offset is None else design.offset

        factor = factorise_design(design, y)
        self._X = X = columns_of(design.X, factor.kept)
        last = self.likelihood.maximise(X, self._offset)
        refuse_separation(self.likelihood, last, X, factor.R, [design.names[j] for j in factor.kept])
        last.require_convergence()
        self.where_r_stops = last
        self.iterations = last.iterations
        last = self.likelihood.polish(last, X, self._offset)
        super().__init__(design, factor, last.beta, last.R, last.weights)

        self.linear_predictor = pd.Series(last.eta, index=design.labels)
        self.fitted = pd.Series(kind.mean(last.eta), index=design.labels)
        self.residuals = y - self.fitted
        self.deviance_residuals = np.sign(self.residuals) * np.sqrt(self.likelihood.deviances(last.eta))
        self.deviance = last.deviance
        self.null_deviance = self.leading_deviance(int(design.intercept))
        self.df_null = self.n - int(design.intercept)
        self.parameters = self.rank
        self.log_likelihood = float((weights / trials) @ kind.log_mass(y, trials)) - self.deviance / 2

    def __repr__(self) -> str:
        numbers = f"n = {self.n}, deviance = {number(self.deviance, 4)} on {self.df_residual} df"
        return f"<glm {self.design.formula}: {self.family}, {numbers}>"

    def log_p(self, statistic: float, alternative: str = "two-sided") -> float:
        return normal_log_p(statistic, alternative)

    def quantile(self, p: float) -> float:
        return normal_quantile(p)

    def leading_deviance(self, columns: int) -> float:
        """The deviance of the model with only the first so many kept columns."""
        if columns == self.rank:
            return self.deviance
        return self.likelihood.least_deviance(self._X[:, :columns], self._offset)

    def restricted_deviance(self, origin: Array, directions: Array) -> float:
        """The least deviance among β = origin + directions·γ."""
        return self.likelihood.least_deviance(self._X @ directions, self._offset + self._X @ origin)

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals, as R's confint() gives. `wald_interval` is R's confint.default()."""
        table = self.wald_interval(level)
        z = self.quantile((1 + level) / 2)
        for position, j in enumerate(self.kept):
            margin = z * self.std_error.iloc[j]
            table.iloc[j] = [self._profile_limit(position, sign * margin, z) for sign in (-1, 1)]
        return table

    def _profile_limit(self, j: int, margin: float, z: float) -> float:
        """The value of βⱼ, on the side of `margin`, at which the deviance has risen by z²."""
        from scipy.optimize import brentq  # slow to import

        unit = np.eye(self.rank)

        def excess(reach: float) -> float:
            held = self.restricted_deviance(unit[j] * (self.beta[j] + reach * margin), np.delete(unit, j, 1))
            return math.sqrt(max(held - self.deviance, 0)) - z

        near, far = 0.0, 1.0
        while excess(far) < 0:
            near, far = far, 1.5 * far
        return float(self.beta[j] + margin * brentq(excess, near, far, xtol=1e-9))

    def summary(self) -> Printout:
        return generalized_summary(self)

    def predict(self, new: pd.DataFrame | None = None, type: str = "link") -> pd.Series:
        """η̂ at `new` (default: the rows used) or, with type="response", μ̂."""
        require_choice("type", type, ("link", "response"))
        eta, _ = self._predictor(new)
        return eta if type == "link" else self.likelihood.family.mean(eta)

    def results(self) -> dict[str, Any]:
        return super().results() | {
            "deviance": self.deviance,
            "null_deviance": self.null_deviance,
            "df_null": self.df_null,
            "iterations": self.iterations,
        }


def fit_design(design: Design, family: str) -> Fit:
    """The fit of any family; gaussian is the linear model."""
    require_choice("family", family, ("gaussian", *FAMILIES))
    return LinearFit(design) if family == "gaussian" else GeneralizedFit(design, family)


def glm(
    formula: str,
    data: pd.DataFrame,
    family: str = "gaussian",
    *,
    weights: str | Array | None = None,
    subset: str | None = None,
    contrasts: str = "treatment",
) -> Fit:
    """Fit a logistic ("binomial") or Poisson regression, as R's glm() does; "gaussian" gives `lm`'s fit."""
    require_choice("family", family, ("gaussian", *FAMILIES))
    binomial = family == "binomial"
    design = build_design(
        formula, as_frame(data), weights=weights, subset=subset, contrasts=contrasts, binomial=binomial
    )
    return fit_design(design, family)

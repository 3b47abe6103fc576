"""Generalized linear models."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.arguments import require_choice, require_probability
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import Family
from reportgen.stats.fitting.fit import Fit, finite_or_none
from reportgen.stats.fitting.irls import Likelihood
from reportgen.stats.fitting.least_squares import columns_of, factorise_design, unscaled_errors
from reportgen.stats.fitting.links import LinkFunction
from reportgen.stats.fitting.separation import refuse_edge, refuse_separation
from reportgen.stats.formula.design import Design
from reportgen.stats.inference.distributions import normal_quantile
from reportgen.stats.printing import summary
from reportgen.stats.printing.r_tables import Printout


def _trials(design: Design, weights: Array) -> Array:
    """The trials behind each proportion: as cbind() gave them, or its weight unless all are 0 or 1."""
    if design.trials is not None:
        return design.trials
    return np.ones(len(weights)) if np.isin(design.y, (0, 1)).all() else weights


def _require_possible(design: Design, family: Family, trials: Array) -> None:
    if (wrong := family.impossible(design.y, trials)).any():
        row = int(wrong.argmax())
        raise ReportError(
            f"a {family} response must be {family.needs}, but {design.response} is "
            f"{number(float(design.y[row]))} in row {design.labels[row]}",
            family.advice,
        )


class GeneralizedFit(Fit):
    """A fit by maximum likelihood or quasi-likelihood. `fitted` is μ̂, and `residuals` is y − μ̂.

    The numbers are those at the maximum. `iterations` and summary() are those of R's stopping rule.
    """

    linear = False

    def __init__(self, design: Design, family: Family, link: LinkFunction) -> None:
        self.family, self.link = family, link
        y, ones = design.y, np.ones(len(design.y))
        self.prior_weights = weights = ones if design.weights is None else design.weights
        self.trials = _trials(design, weights) if family.of_trials else ones
        _require_possible(design, family, self.trials)
        start = family.start(y, weights if design.trials is None else design.trials, link)
        self.likelihood = Likelihood(family, link, y, weights, start)
        self._offset = np.zeros(len(y)) if design.offset is None else design.offset

        factor = factorise_design(design, y)
        self._X = X = columns_of(design.X, factor.kept)
        self.where_r_stops = stop = self.likelihood.maximise(X, self._offset)
        refuse_separation(self.likelihood, stop, X, factor.R, [design.names[j] for j in factor.kept])
        last = self.likelihood.polish(stop, X, self._offset) if stop.converged else stop
        refuse_edge(self.likelihood, last, design.labels)
        stop.require_convergence()
        self.iterations = stop.iterations
        super().__init__(design, factor, last.beta, last.R, last.weights)

        self.linear_predictor = pd.Series(last.eta, index=design.labels)
        self.fitted = pd.Series(link.mean(last.eta), index=design.labels)
        self.residuals = y - self.fitted
        self.working_weights, self.working_residuals = self.likelihood.working(last.eta)
        self.deviance_residuals = np.sign(self.residuals) * np.sqrt(self.likelihood.deviances(last.eta))
        variance = family.variance_at(np.clip(last.eta, *link.reach), link)
        self.pearson_residuals = self.residuals * np.sqrt(weights / variance)
        self.pearson = float(np.sum(self.pearson_residuals**2))
        self.deviance = last.deviance
        exact = not self.df_residual or bool(np.abs(self.residuals).max() <= 1e-12 * np.abs(y).max())
        self.perfect = family.estimates_dispersion and exact
        self.dispersion = self._dispersion(self.pearson)
        self.df_null = self.n - int(design.intercept)
        self.parameters = self.rank + int(family.estimates_dispersion)
        self.log_likelihood = family.log_likelihood(
            y, weights, self.trials, 0 if self.perfect else self.deviance
        )

    def _dispersion(self, pearson: float) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        return math.nan if not self.df_residual else 0.0 if self.perfect else pearson / self.df_residual

    def __repr__(self) -> str:
        numbers = f"n = {self.n}, deviance = {number(self.deviance, 4)} on {self.df_residual} df"
        link = "" if self.link == self.family.links[0] else f" ({self.link} link)"
        return f"<glm {self.design.formula}: {self.family}{link}, {numbers}>"

    @property
    def grouped(self) -> bool:
        """Whether the response is a proportion of several trials."""
        return bool((self.trials > 1).any())

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with no predictor, or NaN if a model without an intercept has no possible means at β =
        0.
        """
        if self.design.intercept:
            return self.leading_deviance(1)
        return float(self.likelihood.deviances(self._offset).sum())

    def refit(self, design: Design) -> Self:
        return type(self)(design, self.family, self.link).with_vcov(self.vcov)

    def scores(self) -> Array:
        return self._X * (self.working_weights * self.working_residuals * (not self.perfect))[:, None]

    def leading_deviance(self, columns: int) -> float:
        """The deviance of the model with only the first so many kept columns."""
        if columns == self.rank:
            return self.deviance
        return self.likelihood.least_deviance(self._X[:, :columns], self._offset)

    def restricted_deviance(self, origin: Array, directions: Array) -> float:
        """The least deviance among β = origin + directions·γ."""
        return self.likelihood.least_deviance(self._X @ directions, self._offset + self._X @ origin)

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals, as R's confint() gives; under `vcov`, Wald's."""
        table = self.wald_interval(level)
        if self.vcov or self.perfect:
            return table
        z = normal_quantile((1 + level) / 2)
        for position, j in enumerate(self.kept):
            margin = z * self.std_error.iloc[j]
            table.iloc[j] = [self._profile_limit(position, sign * margin, z) for sign in (-1, 1)]
        return table

    def _profile_limit(self, j: int, margin: float, z: float) -> float:
        """The βⱼ, on the side of `margin`, at which the scaled deviance has risen by z², or else NaN."""
        from scipy.optimize import brentq  # slow to import

        unit = np.eye(self.rank)

        def excess(reach: float) -> float:
            origin = unit[j] * (self.beta[j] + reach * margin)
            try:
                held = self.restricted_deviance(origin, np.delete(unit, j, 1))
            except ReportError:
                return z  # no means in the family's range go with this value
            return math.sqrt(max(held - self.deviance, 0) / self.dispersion) - z

        near, far = 0.0, 1.0
        while excess(far) < 0:
            if far > 1e6:
                return math.nan
            near, far = far, 1.5 * far
        root = brentq(excess, near, far, xtol=1e-9)
        return float(self.beta[j] + margin * root) if abs(excess(root)) < 1e-3 else math.nan

    def summary(self) -> Printout:
        stop = self.where_r_stops
        dispersion = self._dispersion(float(stop.weights @ self.likelihood.working(stop.eta)[1] ** 2))
        coef, std_error = map(self.over_all_names, (stop.beta, dispersion**0.5 * unscaled_errors(stop.R)))
        if self.vcov or stop.beyond_r:
            coef, std_error, dispersion = self.coef, self.std_error, self.dispersion
        return Printout(
            [
                *summary.call_lines(self),
                *summary.coefficient_table(self, coef, std_error),
                *summary.deviance_lines(self, dispersion, self.null_deviance, self.iterations),
            ]
        )

    def predict(
        self,
        new: pd.DataFrame | None = None,
        type: str = "link",
        interval: str | None = None,
        level: float = 0.95,
    ) -> pd.Series | pd.DataFrame:
        """η̂ at `new` (default: the rows used) or, with type="response", μ̂.

        With interval="confidence", columns fit, lwr and upr. The interval is made on the scale of the link.
        """
        require_choice("type", type, ("link", "response"))
        eta, X = self._predictor(new)
        if interval is None:
            return eta if type == "link" else self.link.mean(eta)
        require_choice("interval", interval, ("confidence",))
        require_probability("the level", level, 0.95)
        margin = -self.quantile((1 - level) / 2) * self.std_error_of(X)
        lower, upper = eta - margin, eta + margin
        if type == "link":
            return pd.DataFrame({"fit": eta, "lwr": lower, "upr": upper})
        low, high = self.link.mean(lower), self.link.mean(upper)
        if not self.link.increasing:
            # An interval for 1/μ that holds 0 leaves μ without a bound on one side.
            open_ended = lower * upper <= 0
            low, high = (
                np.where(open_ended & (eta < 0), -np.inf, high),
                np.where(open_ended & (eta > 0), np.inf, low),
            )
        return pd.DataFrame({"fit": self.link.mean(eta), "lwr": low, "upr": high})

    def results(self) -> dict[str, Any]:
        return super().results() | {
            "deviance": self.deviance,
            "null_deviance": finite_or_none(self.null_deviance),
            "df_null": self.df_null,
            "dispersion": finite_or_none(self.dispersion),
            "iterations": self.iterations,
        }

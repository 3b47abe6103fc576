"""What linear and generalized fits have in common."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.arguments import as_frame, require_probability
from reportgen.stats.fitting import sandwich
from reportgen.stats.fitting.compensated import Array, row_blocks
from reportgen.stats.fitting.families import Family
from reportgen.stats.fitting.least_squares import (
    Factorisation,
    condition_number,
    lengths,
)
from reportgen.stats.fitting.links import LinkFunction
from reportgen.stats.formula.design import Design
from reportgen.stats.inference.distributions import f_log_p, t_log_p, t_quantile
from reportgen.stats.printing.r_tables import Printout


def finite_or_none(x: float) -> float | None:
    """A number for the results file, which has no NaN or infinity."""
    return float(x) if math.isfinite(x) else None


class Fit(ABC):
    """A fitted model. Series cover every column of the design; `names`, `beta`, `R` and `V` the kept ones."""

    family: Family
    link: LinkFunction
    linear: bool  # whether it is a least-squares fit
    instrumented = False
    perfect = False  # whether the residuals are only rounding, which leaves no dispersion to estimate
    vcov: sandwich.Vcov | None = None
    clusters: int | None = None  # how many there are
    fitted: pd.Series
    residuals: pd.Series
    deviance: float  # the RSS of a linear model
    log_likelihood: float
    dispersion: float  # σ², or 1 where the family fixes it
    parameters: int  # as AIC counts them

    def __init__(
        self, design: Design, factor: Factorisation, beta: Array, R: Array, weights: Array | None
    ) -> None:
        self.design = design
        self.kept = tuple(factor.kept)
        self.names = tuple(design.names[j] for j in self.kept)
        self.dependent = factor.dependent
        self.aliased = {
            design.names[j]: {design.names[i]: multiplier for i, multiplier in others.items()}
            for j, others in factor.dependent.items()
        }
        self.beta = beta
        self.R = R
        self.n = len(design.y)
        self.rank = len(self.kept)
        self.df_residual = self.n - self.rank
        self.df_model = self.rank - int(design.intercept)
        self._weights = weights
        self._meat: Array | None = None  # the covariance of Rβ̂, under `vcov`

    @abstractmethod
    def summary(self) -> Printout:
        """What R's summary() prints."""

    @abstractmethod
    def refit(self, design: Design) -> Self:
        """The fit of another design with the same family, link and `vcov`."""

    @abstractmethod
    def scores(self) -> Array:
        """Each row's term in the equations that β̂ solves, so that every column sums to 0."""

    def with_vcov(self, vcov: sandwich.VcovLike) -> Self:
        """The same estimates, with every standard error, test and interval taken from that covariance."""
        vcov = sandwich.read_vcov(vcov)
        if vcov == self.vcov:
            return self
        fit = copy.copy(self)
        for cached in "std_error", "statistic", "p_value":
            vars(fit).pop(cached, None)
        fit.vcov, fit.clusters, fit._meat = vcov, None, None
        if vcov:
            scores = self._rotated(self.scores()).T
            fit._meat, fit.clusters = sandwich.meat(vcov, scores, self.design, self.leverage)
        return fit

    @property
    def tests_by_wald(self) -> bool:
        """Whether joint tests must come from the covariance, as a rise in RSS or deviance would mislead."""
        return self.vcov is not None or self.instrumented

    @property
    def df_test(self) -> float:
        """The degrees of freedom of t, and of the denominator of F. They are infinite for z and χ²."""
        if self.clusters:
            return self.clusters - 1
        return self.df_residual if self.family.estimates_dispersion else math.inf

    @property
    def letter(self) -> Literal["t", "z"]:
        """The name of an estimate divided by its standard error."""
        return "z" if self.df_test == math.inf else "t"

    def log_p(self, statistic: float, alternative: str = "two-sided") -> float:
        """The log p-value of an estimate divided by its standard error."""
        return t_log_p(statistic, self.df_test, alternative)

    def quantile(self, p: float) -> float:
        """The quantile of that same distribution."""
        return t_quantile(p, self.df_test)

    def f_ratio(self, rise: float, df: float) -> float:
        """A rise in the RSS or deviance, for each degree of freedom, over the dispersion."""
        return rise / df / self.dispersion if df and not self.perfect else math.nan

    def f_p_value(self, F: float, df: float) -> float:
        return math.exp(f_log_p(F, df, self.df_test))

    def over_all_names(self, values: Array) -> pd.Series:
        """A value for each kept column, by name, with NaN for the aliased ones."""
        padded = np.full(len(self.design.names), np.nan)
        padded[list(self.kept)] = values
        return pd.Series(padded, index=self.design.names)

    @cached_property
    def coef(self) -> pd.Series:
        return self.over_all_names(self.beta)

    @cached_property
    def std_error(self) -> pd.Series:
        return self.over_all_names(self.std_error_of(np.eye(self.rank)))

    def tests_of_zero(self, coef: pd.Series, std_error: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Each estimate over its standard error, and the two-sided p-value of that."""
        statistic = coef / std_error.where(std_error > 0)
        return statistic, statistic.map(lambda value: math.exp(self.log_p(value)))

    @cached_property
    def statistic(self) -> pd.Series:
        return self.tests_of_zero(self.coef, self.std_error)[0]

    @cached_property
    def p_value(self) -> pd.Series:
        return self.tests_of_zero(self.coef, self.std_error)[1]

    @cached_property
    def V(self) -> Array:
        """(X'WX)⁻¹ = R⁻¹R⁻ᵀ."""
        inverse = solve_triangular(self.R, np.eye(self.rank))
        return inverse @ inverse.T

    @property
    def covariance(self) -> Array:
        return self.covariance_of(np.eye(self.rank))

    def _rotated(self, L: Array) -> Array:
        """R⁻ᵀL', whose columns give the same combinations in terms of Rβ̂."""
        return solve_triangular(self.R, np.atleast_2d(L).T, trans="T", check_finite=False)

    def covariance_of(self, L: Array) -> Array:
        """The covariance matrix of Lβ̂, where L has the kept columns."""
        A = self._rotated(L)
        return self.dispersion * A.T @ A if self._meat is None else A.T @ self._meat @ A

    def std_error_of(self, L: Array) -> Array:
        """The standard error of each entry of Lβ̂."""
        A = self._rotated(L)
        if self._meat is None:
            return math.sqrt(self.dispersion) * lengths(A)
        variances = (A * (self._meat @ A)).sum(axis=0)
        return np.sqrt(np.where(variances <= self._rounding() * (A**2).sum(axis=0), 0, variances))

    def _rounding(self) -> float:
        """The variance under `vcov` below which a combination of Rβ̂ of length 1 counts as having none."""
        assert self._meat is not None
        return 1e-14 * max(float(np.trace(self._meat)), 1e-6 * self.dispersion)

    def wald(self, L: Array, c: Array | float = 0.0) -> float:
        """(Lβ̂ − c)'[Cov Lβ̂]⁻¹(Lβ̂ − c). NaN if that covariance is singular, as with too few clusters."""
        if self.perfect:
            return math.nan
        Q, T = np.linalg.qr(self._rotated(L))
        gap = solve_triangular(T, L @ self.beta - c, trans="T")
        if self._meat is None:
            return float(gap @ gap) / self.dispersion
        variances, axes = np.linalg.eigh(Q.T @ self._meat @ Q)
        return float(np.sum((gap @ axes) ** 2 / variances)) if variances[0] > self._rounding() else math.nan

    @cached_property
    def condition(self) -> float:
        return condition_number(self.R)

    def unscaled_variance(self, X: Array) -> Array:
        """x'Vx for each row x of a matrix with the kept columns, as |R⁻ᵀx|², which cancels nothing."""
        return (self._rotated(X) ** 2).sum(axis=0)

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix. A value within rounding of 1 is exactly 1."""
        X, kept = self.design.X, list(self.kept)
        h = np.concatenate([self.unscaled_variance(X[rows, kept]) for rows in row_blocks(self.n, 8192)])
        if self._weights is not None:
            h *= self._weights
        h[h > 1 - min(1e-14 * self.condition, 1e-6)] = 1
        return h

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n) * self.parameters - 2 * self.log_likelihood

    def wald_interval(self, level: float = 0.95) -> pd.DataFrame:
        """Each estimate ± a quantile times its standard error."""
        require_probability("the level", level, 0.95)
        tail = (1 - level) / 2
        margin = -self.quantile(tail) * self.std_error
        ends = {tail: self.coef - margin, 1 - tail: self.coef + margin}
        return pd.DataFrame({f"{100 * p:.6g} %": end for p, end in ends.items()})

    def combine(self, multipliers: Mapping[str, Sequence[float]], level: float = 0.95) -> pd.DataFrame:
        """Combinations of the coefficients, with Wald intervals, from a multiplier for each of `names`."""
        require_probability("the level", level, 0.95)
        for label, row in multipliers.items():
            if len(row) != self.rank:
                fix = f"Give one for each of: {', '.join(self.names[:40])}."
                raise ReportError(f"'{label}' has {len(row)} multipliers, not {self.rank}", fix)
        L = np.array(list(multipliers.values()), dtype=float).reshape(-1, self.rank)
        estimate, error = L @ self.beta, self.std_error_of(L)
        margin = -self.quantile((1 - level) / 2) * error
        columns = {
            "estimate": estimate,
            "std_error": error,
            "lower": estimate - margin,
            "upper": estimate + margin,
        }
        return pd.DataFrame(columns, index=list(multipliers))

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        return self.wald_interval(level)

    def estimable(self, rows: Array) -> Any:
        """Which rows, with a column for every name, are combinations that the data determine."""
        answer = np.ones(len(rows), dtype=bool)
        for j, others in self.dependent.items():
            shares = rows[:, list(others)] * list(others.values())
            answer &= np.abs(rows[:, j] - shares.sum(axis=1)) <= 1e-7 * np.abs(shares).sum(axis=1)
        return answer

    def _predictor(self, new: pd.DataFrame | None) -> tuple[pd.Series, Array]:
        """Xβ̂ + offset, and the kept columns of X. NaN where the answer would depend on what was dropped."""
        if new is None:
            X, offset, labels = self.design.X, self.design.offset, self.design.labels
        else:
            new = as_frame(new)
            (X, offset), labels = self.design.matrix(new), new.index
        kept = X[:, list(self.kept)]
        if new is not None:
            kept[~self.estimable(X)] = np.nan
        return pd.Series(kept @ self.beta + (0 if offset is None else offset), index=labels), kept

    def results(self) -> dict[str, Any]:
        """This model's entry in the results file."""
        columns = self.coef, self.std_error, self.statistic, self.p_value
        keys = "estimate", "std_error", "statistic", "p_value"
        return {
            "formula": self.design.formula,
            "family": str(self.family),
            "link": str(self.link),
            "vcov": self.vcov and self.vcov.as_given(),
            "n": self.n,
            "df_residual": self.df_residual,
            "aic": finite_or_none(self.aic),
            "bic": finite_or_none(self.bic),
            "coefficients": {
                name: dict(zip(keys, map(finite_or_none, row), strict=True))
                for name, *row in zip(self.design.names, *columns, strict=True)
            },
            "aliased": self.aliased,
        }

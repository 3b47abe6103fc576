"""What linear and generalized fits have in common."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError, suggest
from reportgen.stats.fitting.compensated import Array, row_blocks
from reportgen.stats.fitting.least_squares import (
    Factor,
    condition_number,
    factorise,
    lengths,
    triangulate,
    unscaled_errors,
)
from reportgen.stats.formula.design import Design
from reportgen.stats.printing.r_tables import Printout

# Beyond this, or its reciprocal, sums of squares leave the range of a double.
LARGEST_COLUMN = 1e140


def factorise_design(design: Design, y: Array) -> Factor:
    triangle = triangulate([design.X, y], design.weights, design.intercept)
    for name, size in zip([*design.names, design.response], lengths(triangle), strict=True):
        if size and not 1 / LARGEST_COLUMN < size < LARGEST_COLUMN:
            raise ReportError(
                f"the values of {name} are too {'small' if size < 1 else 'large'} to square",
                "Change its units, so that they lie between 1e-100 and 1e100.",
            )
    factor = factorise(triangle)
    if design.terms and not factor.kept:
        raise ReportError(
            "every column of this model is 0, so it has no coefficient to estimate", "Keep the intercept."
        )
    return factor


def defined(x: float) -> float | None:
    """A number for the results file, which has no NaN or infinity."""
    return float(x) if math.isfinite(x) else None


def require_probability(name: str, value: float, example: float) -> None:
    if not 0 < value < 1:
        raise ReportError(f"{name} is {value}, but must lie between 0 and 1", f"For example, {example}.")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ReportError(f"unknown {name} '{value}'", suggest(str(value), choices))


class Fit(ABC):
    """A fitted model. Series cover every column of the design; `names`, `beta`, `R` and `V` the kept ones."""

    family: str
    fitted: pd.Series
    residuals: pd.Series
    deviance: float  # the RSS of a linear model
    log_likelihood: float
    dispersion: float  # σ², or 1 where the family fixes it
    parameters: int  # as AIC counts them

    def __init__(self, design: Design, factor: Factor, beta: Array, R: Array, weights: Array | None) -> None:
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

    @abstractmethod
    def summary(self) -> Printout:
        """What R's summary() prints."""

    @abstractmethod
    def log_p(self, statistic: float, alternative: str = "two-sided") -> float:
        """The log p-value of an estimate divided by its standard error: from t, or from the normal."""

    @abstractmethod
    def quantile(self, p: float) -> float:
        """The quantile of that same distribution."""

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
        return self.over_all_names(math.sqrt(self.dispersion) * unscaled_errors(self.R))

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
        return self.dispersion * self.V

    @cached_property
    def condition(self) -> float:
        return condition_number(self.R)

    def unscaled_variance(self, X: Array) -> Array:
        """x'Vx for each row x of a matrix with the kept columns, as |R⁻ᵀx|², which cancels nothing."""
        return (solve_triangular(self.R, X.T, trans="T", check_finite=False) ** 2).sum(axis=0)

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
            "family": self.family,
            "n": self.n,
            "df_residual": self.df_residual,
            "aic": defined(self.aic),
            "bic": defined(self.bic),
            "coefficients": {
                name: dict(zip(keys, map(defined, row), strict=True))
                for name, *row in zip(self.design.names, *columns, strict=True)
            },
            "aliased": self.aliased,
        }


def as_frame(data: Any) -> pd.DataFrame:
    """A DataFrame, from one or from a mapping of column names to values; rows then count from 1."""
    if isinstance(data, pd.DataFrame):
        return data
    try:
        frame = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    except (AttributeError, TypeError, ValueError):
        raise ReportError(
            "the data must be a DataFrame, or a dict of columns of equal length",
            'For a file, pass read_table("name.csv").',
        ) from None
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))

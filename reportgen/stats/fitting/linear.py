"""Linear models."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.numbers import number
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import (
    Fit,
    as_frame,
    defined,
    factorise_design,
    require_choice,
    require_probability,
)
from reportgen.stats.fitting.least_squares import DATA_ROUNDING, columns_of, lengths, solve
from reportgen.stats.formula.design import Design, build_design
from reportgen.stats.inference.distributions import f_log_p, t_log_p, t_quantile
from reportgen.stats.printing.r_tables import Printout
from reportgen.stats.printing.summary import linear_summary


class LinearFit(Fit):
    """A least-squares fit. Sums of squares are weighted, and are those of y − offset.

    When the residuals are no more than the rounding of the data, the fit is `perfect`: they count as
    exactly 0, and every test statistic is undefined.
    """

    family = "gaussian"

    def __init__(self, design: Design) -> None:
        target = design.y if design.offset is None else design.y - design.offset
        factor = factorise_design(design, target)
        beta, residuals = solve(factor, columns_of(design.X, factor.kept), target, design.weights)
        super().__init__(design, factor, beta, factor.R, design.weights)
        self.y = self._weighted(target)
        noise = DATA_ROUNDING * (np.linalg.norm(self._weighted(design.y)) + lengths(self.R) @ np.abs(beta))
        self.perfect = bool(self.df_residual == 0 or np.linalg.norm(self._weighted(residuals)) <= noise)
        if self.perfect:
            residuals = np.zeros(self.n)
        self.e = self._weighted(residuals)
        self.residuals = pd.Series(residuals, index=design.labels)
        self.fitted = pd.Series(design.y - residuals, index=design.labels)

        # Rβ̂ is Q'y, but owes nothing to the intercept past its first entry: a large mean costs no digits.
        self.effects = self.R @ beta
        if self.perfect:
            self.effects[np.abs(self.effects) <= noise] = 0
        self.rss = self.deviance = float(np.sum(self.e**2))
        self.reg_ss = float(np.sum(self.effects[int(design.intercept) :] ** 2))
        self.tss = self.reg_ss + self.rss
        self.dispersion = self.rss / self.df_residual if self.df_residual else math.nan
        self.sigma = math.sqrt(self.dispersion)
        self.r_squared = self.reg_ss / self.tss if self.tss else math.nan
        mean_total = self.tss / (self.df_model + self.df_residual) if self.tss else math.nan
        self.adj_r_squared = 1 - self.dispersion / mean_total
        self.f_statistic = self.f_ratio(self.reg_ss, self.df_model)
        self.parameters = self.rank + 1

        log_weights = 0 if design.weights is None else float(np.log(design.weights).sum())
        log_variance = math.log(2 * math.pi * self.rss / self.n) if self.rss else -math.inf
        self.log_likelihood = (log_weights - self.n * (log_variance + 1)) / 2

    def __repr__(self) -> str:
        numbers = f"n = {self.n}, sigma = {number(self.sigma, 4)}, R-squared = {number(self.r_squared, 4)}"
        return f"<lm {self.design.formula}: {numbers}>"

    def _weighted(self, values: Array) -> Array:
        return values if self.design.weights is None else (np.sqrt(self.design.weights) * values.T).T

    @cached_property
    def X(self) -> Array:
        """√w · the kept columns."""
        return self._weighted(columns_of(self.design.X, self.kept))

    def log_p(self, statistic: float, alternative: str = "two-sided") -> float:
        return t_log_p(statistic, self.df_residual, alternative)

    def quantile(self, p: float) -> float:
        return t_quantile(p, self.df_residual)

    def f_ratio(self, sum_sq: float, df: float) -> float:
        """(sum_sq / df) / σ̂²."""
        return sum_sq / df / self.dispersion if df and not self.perfect else math.nan

    def f_p_value(self, F: float, df: float) -> float:
        return math.exp(f_log_p(F, df, self.df_residual))

    def sequential(self) -> pd.DataFrame:
        """What each term adds to those before it, as in anova(). A wholly aliased one has no row."""
        squares = dict(zip(self.kept, (self.effects**2).tolist(), strict=True))
        labels, rows = [], []
        for term in self.design.terms:
            if parts := [squares[j] for j in term.columns if j in squares]:
                df, sum_sq = len(parts), sum(parts)
                F = self.f_ratio(sum_sq, df)
                labels.append(term.label)
                rows.append((df, sum_sq, sum_sq / df, F, self.f_p_value(F, df)))
        rows.append((self.df_residual, self.rss, self.dispersion, math.nan, math.nan))
        return pd.DataFrame(rows, [*labels, "Residuals"], ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"])

    def summary(self) -> Printout:
        return linear_summary(self)

    def predict(
        self, new: pd.DataFrame | None = None, interval: str | None = None, level: float = 0.95
    ) -> pd.Series | pd.DataFrame:
        """The fitted mean at `new` (default: the rows used), or with an interval, columns fit, lwr and upr.

        As in R, a prediction interval takes a new row's weight to be 1, and an old row's to be its own.
        """
        mean, X = self._predictor(new)
        if interval is None:
            return mean
        require_choice("interval", interval, ("confidence", "prediction"))
        require_probability("the level", level, 0.95)
        variance = self.unscaled_variance(X)
        if interval == "prediction":
            variance += 1 / self.design.weights if new is None and self.design.weights is not None else 1
        margin = -self.quantile((1 - level) / 2) * self.sigma * np.sqrt(variance)
        return pd.DataFrame({"fit": mean, "lwr": mean - margin, "upr": mean + margin})

    def results(self) -> dict[str, Any]:
        return super().results() | {
            "sigma": defined(self.sigma),
            "r_squared": defined(self.r_squared),
            "adj_r_squared": defined(self.adj_r_squared),
            "anova": {
                label: {"df": df, "sum_sq": sum_sq, "statistic": defined(F), "p_value": defined(p)}
                for label, df, sum_sq, _, F, p in self.sequential().itertuples()
            },
        }


def lm(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | Array | None = None,
    subset: str | None = None,
    contrasts: str = "treatment",
) -> LinearFit:
    """Fit a linear model, as R's lm() does. `weights` and `subset` are expressions in the data's columns."""
    return LinearFit(
        build_design(formula, as_frame(data), weights=weights, subset=subset, contrasts=contrasts)
    )

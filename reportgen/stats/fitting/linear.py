"""Linear models."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from reportgen.numbers import number
from reportgen.stats.arguments import require_choice, require_probability
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import family_and_link
from reportgen.stats.fitting.fit import Fit, finite_or_none
from reportgen.stats.fitting.least_squares import (
    DATA_ROUNDING,
    Factorisation,
    columns_of,
    factorise_design,
    lengths,
    solve,
)
from reportgen.stats.formula.design import Design
from reportgen.stats.printing import summary
from reportgen.stats.printing.r_tables import Printout


class LinearFit(Fit):
    """A least-squares fit. Sums of squares are weighted, and are those of y − offset.

    When the residuals are no more than the rounding of the data, the fit is `perfect`: they count as
    exactly 0, and every test statistic is undefined.
    """

    family, link = family_and_link("gaussian")
    linear = True

    def __init__(self, design: Design) -> None:
        target = design.y if design.offset is None else design.y - design.offset
        factor, beta, residuals = self._solve(design, target)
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
        self.reg_ss, self.tss = self._explained_and_total()
        self.dispersion = self.rss / self.df_residual if self.df_residual else math.nan
        self.sigma = math.sqrt(self.dispersion)
        self.r_squared = self.reg_ss / self.tss if self.tss else math.nan
        mean_total = self.tss / (self.df_model + self.df_residual) if self.tss else math.nan
        self.adj_r_squared = 1 - self.dispersion / mean_total
        self.parameters = self.rank + 1
        ones = np.ones(self.n)
        weights = ones if design.weights is None else design.weights
        self.log_likelihood = self.family.log_likelihood(target, weights, ones, self.rss)

    def _solve(self, design: Design, target: Array) -> tuple[Factorisation, Array, Array]:
        """The factorisation, the estimates and the residuals."""
        factor = factorise_design(design, target)
        return factor, *solve(factor, columns_of(design.X, factor.kept), target, design.weights)

    def _explained_and_total(self) -> tuple[float, float]:
        explained = float(np.sum(self.effects[int(self.design.intercept) :] ** 2))
        return explained, explained + self.rss

    def __repr__(self) -> str:
        numbers = f"n = {self.n}, sigma = {number(self.sigma, 4)}, R-squared = {number(self.r_squared, 4)}"
        return f"<lm {self.design.formula}: {numbers}>"

    def _weighted(self, values: Array) -> Array:
        return values if self.design.weights is None else (np.sqrt(self.design.weights) * values.T).T

    @cached_property
    def X(self) -> Array:
        """√w · the kept columns."""
        return self._weighted(columns_of(self.design.X, self.kept))

    def refit(self, design: Design) -> Self:
        return type(self)(design).with_vcov(self.vcov)

    def scores(self) -> Array:
        return self.X * self.e[:, None]

    def _f_of_effects(self, positions: list[int]) -> float:
        """F for the hypothesis that those entries of Rβ are 0."""
        if self.tests_by_wald and positions:
            return self.wald(self.R[positions]) / len(positions)
        return self.f_ratio(float(np.sum(self.effects[positions] ** 2)), len(positions))

    @property
    def f_statistic(self) -> float:
        """The F statistic for the hypothesis that every slope is 0."""
        return self._f_of_effects(list(range(self.rank - self.df_model, self.rank)))

    def sequential(self) -> pd.DataFrame:
        """What each term adds to those before it, as in anova(). A wholly aliased one has no row."""
        place = {j: position for position, j in enumerate(self.kept)}
        labels, rows = [], []
        for term in self.design.terms:
            if parts := [place[j] for j in term.columns if j in place]:
                df, sum_sq = len(parts), float(np.sum(self.effects[parts] ** 2))
                F = self._f_of_effects(parts)
                labels.append(term.label)
                rows.append((df, sum_sq, sum_sq / df, F, self.f_p_value(F, df)))
        rows.append((self.df_residual, self.rss, self.dispersion, math.nan, math.nan))
        return pd.DataFrame(rows, [*labels, "Residuals"], ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"])

    def summary(self) -> Printout:
        F = self.f_statistic
        fit_lines = summary.r_squared_lines(self, self.r_squared, self.adj_r_squared, F)
        return Printout(
            [
                *summary.call_lines(self),
                *summary.residual_lines(self, self.e),
                *summary.coefficient_table(self, self.coef, self.std_error),
                *summary.sigma_lines(self, self.sigma),
                *(fit_lines if self.df_model else []),
                "",
            ]
        )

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
        error = self.std_error_of(X)
        if interval == "prediction":
            weights = self.design.weights if new is None and self.design.weights is not None else 1
            error = np.hypot(error, self.sigma / np.sqrt(weights))
        margin = -self.quantile((1 - level) / 2) * error
        return pd.DataFrame({"fit": mean, "lwr": mean - margin, "upr": mean + margin})

    def results(self) -> dict[str, Any]:
        terms = [] if self.instrumented else self.sequential().itertuples()
        return super().results() | {
            "sigma": finite_or_none(self.sigma),
            "r_squared": finite_or_none(self.r_squared),
            "adj_r_squared": finite_or_none(self.adj_r_squared),
            "anova": {
                label: {
                    "df": df,
                    "sum_sq": sum_sq,
                    "statistic": finite_or_none(F),
                    "p_value": finite_or_none(p),
                }
                for label, df, sum_sq, _, F, p in terms
            },
        }

"""The numbers that the exercises on fitting a model give and ask for."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.basics.data import Data
from reportgen.lessons.basics.equation import tidy_estimates
from reportgen.lessons.basics.least_squares import LeastSquares
from reportgen.lessons.basics.r_squared import RSquared
from reportgen.lessons.basics.simple_regression import SimpleRegression
from reportgen.lessons.basics.summary import Summary
from reportgen.lessons.writing.arithmetic import Rounded
from reportgen.lessons.writing.exercises import solved_statistic, solved_within
from reportgen.stats import LinearFit
from reportgen.stats.diagnostics import measures

FIRST_ROWS = 5
MOST_TERMS = 6  # in a sum that a student works out


def ordinary_observation(fit: LinearFit, place: float) -> int:
    """The observation whose residual has this place by size, from 0 for the largest to 1 for the smallest.

    It is neither of those whose residuals the exercises on diagnostics and influence print.
    """
    order = np.argsort(-np.abs(fit.residuals.to_numpy()), kind="stable")
    printed = [np.nanargmax(np.abs(measures.standardized(fit))), np.nanargmax(measures.cooks_distance(fit))]
    others = order[~np.isin(order, printed)] if fit.n > 3 else order
    return int(others[int(place * len(others))])


def residual_tolerance(fit: LinearFit, i: int) -> float:
    return 0.02 * max(abs(fit.residuals.iloc[i]), fit.residuals.abs().mean())


class DataExercises(Data):
    @cached_property
    def asked_rows(self) -> SimpleNamespace | None:
        """The first values of a numeric column, the response if it is one, and their mean."""
        head = self.dataset.frame[self.shown_columns].head(FIRST_ROWS).select_dtypes("number")
        columns = [name for name in head if np.isfinite(head[name].to_numpy(float, na_value=np.nan)).all()]
        if self.size < 2 * FIRST_ROWS or not columns:
            return None
        column = self.response if self.has_model and self.response in columns else columns[-1]
        values = head[column].to_numpy(float)
        tolerance = 0.01 * (np.ptp(values) or abs(values[0]) or 1)
        given = {f"x{i}": value for i, value in enumerate(values)}
        mean = solved_within(head[column].mean(), tolerance, lambda **x: sum(x.values()) / len(x), **given)
        return SimpleNamespace(column=column, numbers=[getattr(mean, name) for name in given], mean=mean)


class SimpleRegressionExercises(SimpleRegression):
    @property
    def can_ask(self) -> bool:
        return not (self.fit.perfect or self.weighted or self.has_offset)

    @cached_property
    def asked(self) -> SimpleNamespace:
        """One observation's fitted value and residual, from the means and sums."""
        fit, i = self.fit, ordinary_observation(self.fit, 1 / 3)
        tolerance, y = residual_tolerance(fit, i), self.design.y
        residual = solved_within(
            fit.residuals.iloc[i],
            tolerance,
            lambda y, y_bar, xy, xx, x, x_bar: y - y_bar - xy / xx * (x - x_bar),
            y=y[i],
            y_bar=y.mean(),
            xy=self.slope.xy,
            xx=self.slope.xx,
            x=self.x[i],
            x_bar=self.x.mean(),
        )
        on_line = residual.y_bar + residual.xy / residual.xx * (residual.x - residual.x_bar)
        fitted = solved_within(fit.fitted.iloc[i], tolerance, lambda: on_line)
        return SimpleNamespace(name=str(self.design.labels[i]), fitted=fitted, residual=residual)


class LeastSquaresExercises(LeastSquares):
    @cached_property
    def asked(self) -> SimpleNamespace:
        """One observation's fitted value and residual. `rest` is what the columns not listed add."""
        fit, i = self.fit, ordinary_observation(self.fit, 1 / 4)
        row, tolerance = self.design.X[i, list(fit.kept)], residual_tolerance(fit, i)
        listed = range(min(fit.rank, MOST_TERMS))
        rest = float(row[MOST_TERMS:] @ fit.beta[MOST_TERMS:])
        # Where few digits are kept, an estimate that looks like rounding error may still count in the sum.
        beta = tidy_estimates(self) if self.precision.digits > 8 else fit.beta
        residual = solved_within(
            fit.residuals.iloc[i],
            tolerance,
            lambda y, rest, **o: y - rest - sum(o[f"b{j}"] * o[f"x{j}"] for j in listed),
            y=self.design.y[i],
            rest=rest if self.design.offset is None else rest + self.design.offset[i],
            **{f"b{j}": beta[j] for j in listed},
            **{f"x{j}": row[j] for j in listed},
        )
        shown = vars(residual)
        terms = [SimpleNamespace(name=fit.names[j], b=shown[f"b{j}"], x=shown[f"x{j}"]) for j in listed]
        total = residual.rest + sum(term.b * term.x for term in terms)
        return SimpleNamespace(
            name=str(self.design.labels[i]),
            terms=terms,
            has_more_columns=fit.rank > MOST_TERMS,
            fitted=solved_within(fit.fitted.iloc[i], tolerance, lambda: total),
            residual=residual,
        )


class RSquaredExercises(RSquared):
    @property
    def can_ask(self) -> bool:
        return self.varies and self.has_adjusted and not self.fit.perfect

    @property
    def df_total(self) -> int:
        return self.fit.n - self.intercept

    @cached_property
    def asked_adjusted(self) -> SimpleNamespace:
        fit = self.fit
        return solved_within(
            fit.adj_r_squared,
            0.001,
            lambda rss, tss: 1 - (rss / fit.df_residual) / (tss / self.df_total),
            rss=fit.rss,
            tss=fit.tss,
        )

    @property
    def asked_share(self) -> SimpleNamespace:
        given = self.asked_adjusted
        return solved_within(self.fit.r_squared, 0.001, lambda: 1 - given.rss / given.tss)


class SummaryExercises(Summary):
    @cached_property
    def asked_lines(self) -> list[SimpleNamespace]:
        """The last two lines of the table of coefficients."""
        fit = self.fit
        return [
            SimpleNamespace(
                name=name,
                key=f"statistic-{place}",
                size=Rounded(abs(fit.statistic[name]), 4),
                ratio=solved_statistic(
                    fit.statistic[name],
                    lambda estimate, error: estimate / error,
                    estimate=fit.coef[name],
                    error=fit.std_error[name],
                ),
            )
            for place, name in enumerate(fit.names[-2:], 1)
        ]

    @property
    def clearer(self) -> str | None:
        """Which of the two has the smaller p-value, or None if their statistics agree to four digits."""
        first, second = self.asked_lines
        return (
            None
            if math.isclose(first.size, second.size)
            else (first if first.size > second.size else second).name
        )

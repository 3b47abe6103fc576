"""Tukey's comparisons of all pairs of a factor's levels, and the studentized range behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_probability
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import ModelTerm
from reportgen.stats.inference.intervals import Intervals
from reportgen.stats.inference.option_names import factor_term
from reportgen.stats.inference.term_sums import containing
from reportgen.stats.printing.r_tables import Printout

MOST_LEVELS = 30


def range_tail(q: float, groups: int, df: int) -> float:
    """P(range of `groups` standard normals / s > q), where df·s² is χ²(df); to about 1e-9.

    The trapezoid rule, over log s and the largest normal z. Both integrands are smooth and die away.
    """
    low, high = np.log(special.chdtri(df, [1 - 1e-12, 1e-12]) / df) / 2
    log_s = np.linspace(low, high, 200)
    density = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    z = np.linspace(-7, 8, 101)
    below = special.ndtr(z)
    largest = np.exp(-(z**2) / 2) * below ** (groups - 1)
    all_near = (1 - special.ndtr(z - q * np.exp(log_s)[:, None]) / below) ** (groups - 1)
    return float(density @ (1 - all_near) @ largest / (density.sum() * largest.sum()))


def range_quantile(p: float, groups: int, df: int) -> float:
    """R's qtukey(p, groups, df), by bisection on log q."""
    low, high = -20.0, 20.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if range_tail(np.exp(middle), groups, df) > 1 - p else (low, middle)
    return float(np.exp(low))


def trusted_digits(df: int, level: float) -> int:
    """The digits that R's studentized range keeps, at most 4.

    Its quadrature is coarse on few degrees of freedom, and it takes more than 25,000 as infinite. The bound
    on its tail probability's error is fitted to comparisons with `range_tail`.
    """
    if df < 3:
        return 0
    tail_error = max(5e-4 * (3 / df) ** 5, 5e-8)
    return min(int(-np.log10(tail_error / (1 - level) / 2)), 4 if df <= 25_000 else 3)


@dataclass(frozen=True)
class TukeyComparisons:
    """Each later level minus each earlier one, in R's order."""

    levels: tuple[str, ...]
    coding: Array  # a row for each level, and a column for each of `columns`
    columns: list[int]  # the factor's, among the kept ones
    pairs: list[tuple[str, str]]  # later, earlier
    intervals: Intervals
    p_values: Array
    digits: int

    @property
    def decimals(self) -> int:
        """The decimal places that those digits give every end of an interval."""
        return self.digits - 1 - int(np.floor(np.log10(self.intervals.margin.max())))


def require_comparable(fit: LinearFit, term: ModelTerm) -> None:
    if crossed := containing(fit.design, term):
        raise ReportError(
            f"{term.label} is in the interaction {crossed[0].label}, "
            "so two of its levels have no single difference",
            "Compare them in a model without the interaction, or within a `subset` of the rows.",
        )
    if (count := len(fit.design.variables[term.label].levels)) > MOST_LEVELS:
        raise ReportError(
            f"{term.label} has {count} levels; the limit for comparing every pair is {MOST_LEVELS}",
            "Keep the levels of interest with `subset`.",
        )


def comparisons(fit: LinearFit, term: ModelTerm, level: float) -> TukeyComparisons:
    """Compare every pair of the factor's levels, with the other terms held fixed."""
    variable = fit.design.variables[term.variables[0]]
    levels, groups, df = variable.levels, len(variable.levels), fit.df_residual
    rows = np.zeros((groups, len(fit.design.names)))
    rows[:, term.columns] = variable.coding if term.contrasted[0] else np.eye(groups)
    earlier, later = np.array(list(combinations(range(groups), 2))).T
    L = rows[later] - rows[earlier]
    if not fit.estimable(L).all():
        raise ReportError(
            f"the data cannot tell some differences between the levels of {term.label} "
            "from the rest of the model",
            "Remove the terms that it is aliased with, and any level whose rows all have weight 0.",
        )
    L = L[:, fit.kept]
    estimate, std_error = L @ fit.beta, fit.sigma * np.sqrt(fit.unscaled_variance(L))
    own = [j for j in term.columns if j in fit.kept]
    return TukeyComparisons(
        levels=levels,
        coding=rows[:, own],
        columns=[fit.kept.index(j) for j in own],
        pairs=[(levels[a], levels[b]) for a, b in zip(later, earlier, strict=True)],
        intervals=Intervals(estimate, std_error, range_quantile(level, groups, df) / np.sqrt(2)),
        p_values=np.array([range_tail(q, groups, df) for q in np.sqrt(2) * np.abs(estimate) / std_error]),
        digits=trusted_digits(df, level),
    )


class TukeyTable(Printout):
    """Tukey's comparisons, ready to print.

    `table` holds the numbers under the column names of R's TukeyHSD().
    """

    def __init__(self, heading: str, table: pd.DataFrame) -> None:
        formats: dict[str, Callable[[float], str]] = dict.fromkeys(table.columns, "{:.7g}".format)
        formats["p adj"] = lambda p: f"{p:.7f}" if p >= 1e-7 else "< 1e-07"
        super().__init__([heading, "", table.to_string(formatters=formats)])
        self.table = table


def tukey_hsd(fit: LinearFit, term: str | None = None, level: float = 0.95) -> TukeyTable:
    """Every difference between a factor's levels, adjusted for the other terms, with Tukey's intervals."""
    if not isinstance(fit, LinearFit) or fit.tests_by_wald or fit.perfect:
        raise ReportError(
            "tukey_hsd() needs a linear model with residual variation, and without `vcov` or instruments",
            'For example, tukey_hsd(lm("y ~ group", data)).',
        )
    require_probability("the level", level, 0.95)
    factor = factor_term(fit.design, term)
    require_comparable(fit, factor)
    found = comparisons(fit, factor, level)
    ci = found.intervals
    columns = {"diff": ci.estimate, "lwr": ci.lower, "upr": ci.upper, "p adj": found.p_values}
    heading = f"Tukey's comparisons for {factor.label}, {100 * level:g}% family-wise confidence level"
    return TukeyTable(heading, pd.DataFrame(columns, index=["-".join(pair) for pair in found.pairs]))

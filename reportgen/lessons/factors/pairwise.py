"""Tukey's comparisons of all pairs of a factor's levels, and the studentized range behind them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from reportgen.errors import ReportError
from reportgen.lessons.factors.dummy_coding import factor_terms
from reportgen.lessons.factors.interaction import containing
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design, Term
from reportgen.stats.inference.intervals import Intervals
from reportgen.stats.inference.option_names import term_named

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
    """Those that R's studentized range keeps, at most 4.

    Its quadrature is coarse on few degrees of freedom, and it takes more than 25,000 as infinite. The bound
    on its tail probability's error is fitted to comparisons with `range_tail`.
    """
    if df < 3:
        return 0
    tail_error = max(5e-4 * (3 / df) ** 5, 5e-8)
    return min(int(-np.log10(tail_error / (1 - level) / 2)), 4 if df <= 25_000 else 3)


def factor_term(design: Design, name: str | None) -> Term | None:
    """The factor named; by default the first, preferring one that is in no interaction."""
    factors = factor_terms(design)
    if name is None:
        return min(factors, key=lambda term: bool(containing(design, term)), default=None)
    term = term_named(design, name)
    if term not in factors:
        fix = f"Name one of: {', '.join(each.label for each in factors)}." if factors else ""
        raise ReportError(
            f"{term.label} is not a factor, so it has no levels to compare",
            fix or "To treat a column of numbers as groups, put it inside factor() in the formula.",
        )
    return term


@dataclass(frozen=True)
class Comparisons:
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


def comparisons(fit: LinearFit, term: Term, level: float) -> Comparisons | None:
    """With the other terms held fixed. None if the data do not determine every difference."""
    variable = fit.design.variables[term.variables[0]]
    levels, groups, df = variable.levels, len(variable.levels), fit.df_residual
    rows = np.zeros((groups, len(fit.design.names)))
    rows[:, term.columns] = variable.coding if term.contrasted[0] else np.eye(groups)
    earlier, later = np.array(list(combinations(range(groups), 2))).T
    L = rows[later] - rows[earlier]
    if not fit.estimable(L).all():
        return None
    L = L[:, fit.kept]
    estimate, std_error = L @ fit.beta, fit.sigma * np.sqrt(fit.unscaled_variance(L))
    own = [j for j in term.columns if j in fit.kept]
    return Comparisons(
        levels=levels,
        coding=rows[:, own],
        columns=[fit.kept.index(j) for j in own],
        pairs=[(levels[a], levels[b]) for a, b in zip(later, earlier, strict=True)],
        intervals=Intervals(estimate, std_error, range_quantile(level, groups, df) / np.sqrt(2)),
        p_values=np.array([range_tail(q, groups, df) for q in np.sqrt(2) * np.abs(estimate) / std_error]),
        digits=trusted_digits(df, level),
    )

"""The permutation test of Freedman and Lane, which shuffles the residuals of the model under H₀."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.lessons.resampling.simulation import coefficients_and_rss
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.hypotheses import Hypothesis, hypothesis
from reportgen.stats.inference.option_names import coefficient_named, term_named
from reportgen.stats.inference.restrictions import Restrictions, all_slopes, read_restrictions

# A shuffle may fit exactly. Its RSS counts as this share of the observed one, so its statistic is defined.
SMALLEST_RSS = 1e-12


def term_test(fit: LinearFit, term: str | None, alpha: float) -> Hypothesis:
    """The test that a coefficient or a whole term is 0; by default the first term that is estimable."""
    design = fit.design
    if term is not None:
        try:
            name = term_named(design, term).label
        except ReportError:
            name = fit.names[coefficient_named(fit, term)]
        return hypothesis(fit, f"{name} = 0", alpha=alpha)
    estimable = fit.estimable(np.eye(len(design.names)))
    whole = (f"{first.label} = 0" for first in design.terms if estimable[list(first.columns)].all())
    return hypothesis(fit, next(whole, "all slopes"), alpha=alpha)


@dataclass(frozen=True, eq=False)
class ReducedLinearModel:
    """The model under H₀."""

    X: Array
    e: Array
    restrictions: Restrictions | None  # None if the user gave the model itself
    has_constant: bool  # its residuals have (weighted) mean 0
    exact: bool  # its residuals are the errors, but for a common shift, so the test is exact


def reduced(fit: LinearFit, test: Hypothesis) -> ReducedLinearModel:
    h0 = None
    if isinstance(test.against, LinearFit):
        X, e = test.against.X, test.against.e
    else:
        h0 = all_slopes(fit) if test.form == "all slopes" else read_restrictions(fit, [test.statement])
        X = fit.X @ h0.directions
        # Measured from the point of H₀ that shares β̂'s free coefficients, a large intercept drops out.
        gap = fit.X @ (fit.beta - h0.origin - h0.directions @ fit.beta[h0.free])
        e = fit.e + gap - X @ coefficients_and_rss(X, gap)[0]
    constant = np.ones(fit.n) if fit.design.weights is None else np.sqrt(fit.design.weights)
    has_constant = coefficients_and_rss(X, constant)[1] <= 1e-16 * (constant @ constant)
    return ReducedLinearModel(X, e, h0, bool(has_constant), exact=not np.ptp(X, axis=0).any())


def statistic(fit: LinearFit, test: Hypothesis, null: ReducedLinearModel, order: Array) -> float:
    """The test's t or F when the reduced model's residuals come in this order."""
    shuffled = null.e[order.astype(int)]
    shift, rss = coefficients_and_rss(fit.X, shuffled)
    variance = max(rss, SMALLEST_RSS * fit.rss) / fit.df_residual
    if test.kind == "t" and test.L is not None:
        return float(test.L[0] @ shift) / math.sqrt(variance * fit.unscaled_variance(test.L)[0])
    extra = fit.X @ shift - null.X @ coefficients_and_rss(null.X, shuffled)[0]
    return float(extra @ extra) / test.df[0] / variance


@dataclass(frozen=True)
class PermutationResult:
    extreme: int  # shuffles at least as extreme as the data, ties included
    ties: int
    p_value: float
    std_error: float  # of the p-value, from one set of shuffles to the next
    rejected: bool
    span: tuple[float, float]  # for a plot: nearly all the shuffles, and the observed value if it is near


def permutation_result(
    test: Hypothesis, observed: float, shuffled: Array, tolerance: float
) -> PermutationResult:
    """Count the shuffles that are as extreme as the data, and find p = (1 + extreme) / (1 + shuffles).

    Statistics within `tolerance` of the observed one tie with it.
    """
    if test.kind == "t" and test.alternative == "two-sided":
        excess = np.abs(shuffled) - abs(observed)
    else:
        excess = observed - shuffled if test.alternative == "less" else shuffled - observed
    extreme = int(np.count_nonzero(excess >= -tolerance))
    p = (1 + extreme) / (1 + len(shuffled))
    critical = max(abs(test.critical), 1)
    edge = float(np.clip(np.quantile(np.abs(shuffled), 0.999), critical, 10 * critical))
    edge = max(edge, 1.2 * float(np.median(np.abs(shuffled))))  # with no intercept, all may lie far out
    edge = 1.1 * (max(edge, abs(observed)) if abs(observed) < 2 * edge else edge)
    return PermutationResult(
        extreme,
        int(np.count_nonzero(np.abs(excess) <= tolerance)),
        p,
        math.sqrt(p * (1 - p) / len(shuffled)),
        p <= test.alpha,
        (-edge if test.kind == "t" else 0, edge),
    )

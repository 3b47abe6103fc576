"""Tail probabilities as natural logarithms, finite long after the probability underflows, and quantiles."""

import math

from scipy import special

from reportgen.numbers import SMALLEST_P

# This far into a tail, the continued fractions settle within a dozen terms.
_TERMS = 60


def _log_beta_tail(a: float, b: float, odds: float) -> float:
    """log Iₓ(a, b) at x = 1 / (1 + odds)."""
    if odds == math.inf:
        return -math.inf
    x = 1 / (1 + odds)
    p = special.betainc(a, b, x) if odds > 1 else special.betaincc(b, a, odds * x)
    if not p < SMALLEST_P:
        return math.log(p)
    fraction = 1.0
    for m in range(_TERMS, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_density = -a * math.log1p(odds) - b * math.log1p(1 / odds) - float(special.betaln(a, b))
    return log_density - math.log(a * fraction)


def _sided(log_both_tails: float, statistic: float, alternative: str) -> float:
    if alternative == "two-sided":
        return log_both_tails
    if (statistic > 0) == (alternative == "greater"):
        return log_both_tails - math.log(2)
    return math.log1p(-math.exp(log_both_tails) / 2)


def f_log_p(F: float, df1: float, df2: float) -> float:
    """log P(F(df1, df2) ≥ F). With df2 infinite, df1·F is χ²."""
    if df2 == math.inf:
        return chisq_log_p(F * df1, df1)
    return _log_beta_tail(df2 / 2, df1 / 2, F * df1 / df2) if df1 and df2 else math.nan


def t_log_p(t: float, df: float, alternative: str = "two-sided") -> float:
    """The log p-value of a t statistic; `alternative` is two-sided, less or greater."""
    if df == math.inf:
        return normal_log_p(t, alternative)
    return _sided(f_log_p(t * t, 1, df), t, alternative)


def normal_log_p(z: float, alternative: str = "two-sided") -> float:
    """The log p-value of a z statistic."""
    return _sided(float(special.log_ndtr(-abs(z))) + math.log(2), z, alternative)


def chisq_log_p(chisq: float, df: float) -> float:
    """log P(χ²(df) ≥ chisq)."""
    a, x = df / 2, chisq / 2
    if x == math.inf:
        return -math.inf
    p = special.gammaincc(a, x) if df else math.nan
    if not p < SMALLEST_P:
        return math.log(p)
    fraction = 0.0
    for m in range(_TERMS, 0, -1):
        fraction = m * (a - m) / (x + 2 * m + 1 - a + fraction)
    return a * math.log(x) - x - math.lgamma(a) - math.log(x + 1 - a + fraction)


def t_quantile(p: float, df: float) -> float:
    """R's qt(p, df)."""
    return normal_quantile(p) if df == math.inf else float(special.stdtrit(df, p))


def normal_quantile(p: float) -> float:
    """R's qnorm(p)."""
    return float(special.ndtri(p))


def f_quantile(p: float, df1: float, df2: float) -> float:
    """R's qf(p, df1, df2)."""
    return chisq_quantile(p, df1) / df1 if df2 == math.inf else float(special.fdtri(df1, df2, p))


def chisq_quantile(p: float, df: float) -> float:
    """R's qchisq(p, df)."""
    return 2 * float(special.gammaincinv(df / 2, p))

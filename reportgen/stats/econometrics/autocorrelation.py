"""Errors that are correlated in time: the Durbin–Watson test, and the fit under AR(1) errors."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.numbers import number, p_value
from reportgen.stats.arguments import require_choice
from reportgen.stats.econometrics.auxiliary import ordinary, regress
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.distributions import normal_log_p
from reportgen.stats.printing.summary import coefficient_table

EXACT_BELOW = 100  # rows, as in R's lmtest::dwtest()


@dataclass(frozen=True, repr=False)
class DurbinWatson:
    """The result of the Durbin–Watson test.

    `mean` and `variance` are those of the statistic when the errors are independent and normal.
    """

    statistic: float
    log_p: float
    alternative: str
    exact: bool
    mean: float
    variance: float

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)

    def __repr__(self) -> str:
        against = {"greater": "positive ", "less": "negative "}.get(self.alternative, "")
        result = f"DW = {number(self.statistic, 4)}, p {p_value(self.p_value)}"
        return f"<Durbin-Watson test against {against}autocorrelation: {result}>"


def _log_chance_below_zero(c: Array) -> float:
    """log P(Σ cⱼzⱼ² < 0), for independent standard normal zⱼ.

    The moment generating function is inverted along the line through its saddle point. Nothing cancels
    there, so a tiny probability keeps its digits.
    """
    from scipy import integrate, optimize

    if c.min() >= 0:
        return -math.inf

    def log_mgf(s: complex) -> complex:
        return complex(-0.5 * np.sum(np.log(1 - s * c / c.min())))

    s = optimize.minimize_scalar(lambda s: log_mgf(s).real - math.log(s), bounds=(0, 1)).x
    top = log_mgf(s).real
    area = integrate.quad(
        lambda u: (np.exp(log_mgf(s + s * u * 1j) - top) / (1 + u * 1j)).real, 0, math.inf, limit=500
    )[0]
    return min(top + math.log(area / math.pi), 0)


def durbin_watson(fit: Fit, alternative: str = "greater") -> DurbinWatson:
    """Test for correlation between each error and the next, with the rows in time order."""
    require_choice("alternative", alternative, ("greater", "less", "two-sided"))
    fit = ordinary(fit, "the Durbin–Watson test")
    n, df, exact = fit.n, fit.df_residual, fit.n < EXACT_BELOW
    statistic = float(np.sum(np.diff(fit.e) ** 2) / fit.rss)
    Q = np.linalg.qr(fit.X, mode="complete" if exact else "reduced").Q
    # The statistic is e'Ae / e'e, where A = D'D and D takes differences. Its moments are traces.
    DQ = np.diff(Q[:, : fit.rank], axis=0)
    AQ = np.diff(DQ, axis=0, prepend=0, append=0)
    mean = float(2 * (n - 1) - np.sum(DQ**2)) / df
    squares = float(6 * n - 8 - 2 * np.sum(AQ**2) + np.sum((DQ.T @ DQ) ** 2))
    variance = 2 * (squares - df * mean**2) / (df * (df + 2))
    if exact:
        c = np.linalg.svd(np.diff(Q[:, fit.rank :], axis=0), compute_uv=False) ** 2 - statistic
        c = np.append(c, [-statistic] * (df - len(c)))
        low, high = _log_chance_below_zero(c), _log_chance_below_zero(-c)
    else:
        z = (statistic - mean) / math.sqrt(variance)
        low, high = normal_log_p(z, "less"), normal_log_p(z, "greater")
    log_p = {"greater": low, "less": high}.get(alternative, min(math.log(2) + min(low, high), 0))
    return DurbinWatson(statistic, log_p, alternative, exact, mean, variance)


def lag_slope(fit: LinearFit) -> float:
    """The slope of the line through the origin that predicts each residual from the one before."""
    return float(fit.e[1:] @ fit.e[:-1] / (fit.e[:-1] @ fit.e[:-1]))


@dataclass(frozen=True, repr=False)
class Ar1:
    """A fit with AR(1) errors.

    `fit` is that of the transformed rows. Its coefficients are the model's; its R² is not.
    """

    rho: float
    fit: LinearFit

    def __repr__(self) -> str:
        table = coefficient_table(self.fit, self.fit.coef, self.fit.std_error)
        return "\n".join([f"AR(1) errors, with rho = {number(self.rho, 4)}", *table]).rstrip()


def ar1(fit: Fit) -> Ar1:
    """Prais and Winsten's two-step fit, for errors that each carry over a share of the one before."""
    fit = ordinary(fit, "the fit with AR(1) errors")
    rho = lag_slope(fit)
    if abs(rho) >= 1:
        raise ReportError(
            f"each residual is about {number(rho, 3)} times the one before, so the errors never settle down",
            "Model the changes from one row to the next.",
        )
    both = np.column_stack([fit.y, fit.X])
    both = np.vstack([math.sqrt(1 - rho**2) * both[0], both[1:] - rho * both[:-1]])
    return Ar1(rho, regress(fit, both[:, 0], both[:, 1:], fit.names, False))

"""The binomial and Poisson families, each with its canonical link, for which dμ/dη is the variance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaln, logit, xlogy

from reportgen.stats.fitting.compensated import Array


@dataclass(frozen=True)
class Family:
    link_name: str
    link: Callable[[Array], Array]
    mean: Callable[[Array], Array]  # of η
    variance: Callable[[Array], Array]  # of η
    start: Callable[[Array, Array], Array]  # R's first guess at μ, from y and the number of trials
    unit_deviance: Callable[[Array, Array], Array]  # of y and η
    log_mass: Callable[[Array, Array], Array]  # log P(y) when μ = y, from y and the number of trials
    largest: float  # of the possible values of y


def _binomial_deviance(y: Array, eta: Array) -> Array:
    saturated = xlogy(y, y) + xlogy(1 - y, 1 - y)
    return 2 * (saturated + y * np.logaddexp(0, -eta) + (1 - y) * np.logaddexp(0, eta))


def _binomial_log_mass(y: Array, trials: Array) -> Array:
    successes, failures = trials * y, trials * (1 - y)
    ways = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(failures + 1)
    return ways + xlogy(successes, y) + xlogy(failures, 1 - y)


def _poisson_deviance(y: Array, eta: Array) -> Array:
    """2[y log(y/μ) − (y − μ)], in a form that keeps its digits when a large count is fitted closely."""
    log_ratio = eta - np.log(np.where(y > 0, y, 1))
    return 2 * np.where(y > 0, y * (np.expm1(log_ratio) - log_ratio), np.exp(eta))


FAMILIES = {
    "binomial": Family(
        link_name="logit",
        link=logit,
        mean=expit,
        variance=lambda eta: expit(eta) * expit(-eta),
        start=lambda y, trials: (trials * y + 0.5) / (trials + 1),
        unit_deviance=_binomial_deviance,
        log_mass=_binomial_log_mass,
        largest=1,
    ),
    "poisson": Family(
        link_name="log",
        link=np.log,
        mean=np.exp,
        variance=np.exp,
        start=lambda y, trials: y + 0.1,
        unit_deviance=_poisson_deviance,
        log_mass=lambda y, trials: xlogy(y, y) - y - gammaln(y + 1),
        largest=np.inf,
    ),
}

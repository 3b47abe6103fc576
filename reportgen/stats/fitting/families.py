"""Families: how a response varies about its mean. The link between the mean and the predictors is apart."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_choice
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.links import LINKS, LinkFunction

Mask = NDArray[np.bool_]


class Family(str, ABC):
    """A family equals its name, as in `fit.family == "binomial"`."""

    links: tuple[str, ...]  # the default comes first
    means: tuple[float, float]  # the ends of the range of μ
    needs, advice = "", ""  # what the response must be, and what to do if it is not
    estimates_dispersion = False
    has_likelihood = True
    of_trials = False  # whether the mean is a probability of success
    of_counts = False
    quasi = ""  # the family with the same variance function and a free dispersion, if that is another

    @property
    def r_name(self) -> str:
        return str(self)

    @abstractmethod
    def variance(self, mu: Array) -> Array:
        """V(μ): the variance of a response of weight 1, over the dispersion."""

    def variance_at(self, eta: Array, link: LinkFunction) -> Array:
        return self.variance(link.mean(eta))

    @abstractmethod
    def unit_deviance(self, y: Array, eta: Array, link: LinkFunction) -> Array:
        """Each row's deviance before its weight, or NaN where the mean is outside the family's range."""

    @abstractmethod
    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        """The log-likelihood that R's logLik() gives for a fit with that deviance."""

    @abstractmethod
    def impossible(self, y: Array, trials: Array) -> Mask:
        """The responses that this family cannot give."""

    def start(self, y: Array, trials: Array, link: LinkFunction) -> Array:
        """R's first guess at μ."""
        return y


def _fractional(counts: Array) -> Mask:
    return np.abs(counts - np.round(counts)) > 1e-3


def _ratio_deviance(y: Array, log_mean: Array, sign: int) -> Array:
    """2(r − 1 − log r) for r = (μ/y)^sign, in a form that keeps its digits when y is fitted closely."""
    log_ratio = sign * (log_mean - np.log(np.where(y > 0, y, 1)))
    return 2 * (np.expm1(log_ratio) - log_ratio)


class Gaussian(Family):
    links, means = ("identity", "log", "inverse"), (-math.inf, math.inf)
    estimates_dispersion = True

    def variance(self, mu: Array) -> Array:
        return np.ones(np.shape(mu))

    def unit_deviance(self, y: Array, eta: Array, link: LinkFunction) -> Array:
        return (y - link.mean(eta)) ** 2

    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        log_variance = math.log(2 * math.pi * deviance / len(y)) if deviance else -math.inf
        return (float(np.log(weights).sum()) - len(y) * (log_variance + 1)) / 2

    def impossible(self, y: Array, trials: Array) -> Mask:
        return np.zeros(len(y), dtype=bool)

    def start(self, y: Array, trials: Array, link: LinkFunction) -> Array:
        """The responses, but their mean size for any whose link is undefined, where R would give up."""
        return np.where((y > link.means[0]) & (y != 0), y, np.abs(y).mean())


class Binomial(Family):
    links, means = ("logit", "probit", "cloglog", "log", "identity"), (0, 1)
    needs = "0 or 1, or a whole number of successes out of the trials"
    advice = "Write cbind(successes, failures) ~ …, or give a proportion with the trials as weights."
    of_trials, quasi = True, "quasibinomial"

    def variance(self, mu: Array) -> Array:
        return mu * (1 - mu)

    def variance_at(self, eta: Array, link: LinkFunction) -> Array:
        return link.mean(eta) * np.exp(link.log_complement(eta))

    def unit_deviance(self, y: Array, eta: Array, link: LinkFunction) -> Array:
        saturated = xlogy(y, y) + xlogy(1 - y, 1 - y)
        return 2 * (saturated - y * link.log_mean(eta) - (1 - y) * link.log_complement(eta))

    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        successes, failures = trials * y, trials * (1 - y)
        ways = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(failures + 1)
        saturated = ways + xlogy(successes, y) + xlogy(failures, 1 - y)
        return float((weights / trials) @ saturated) - deviance / 2

    def impossible(self, y: Array, trials: Array) -> Mask:
        return (y < 0) | (y > 1) | _fractional(y * trials)

    def start(self, y: Array, trials: Array, link: LinkFunction) -> Array:
        return (trials * y + 0.5) / (trials + 1)


class Poisson(Family):
    links, means = ("log", "identity"), (0, math.inf)
    needs = "counts (0, 1, 2, …)"
    advice = "For a rate, model the count and add offset(log(exposure))."
    of_counts, quasi = True, "quasipoisson"

    def variance(self, mu: Array) -> Array:
        return mu

    def unit_deviance(self, y: Array, eta: Array, link: LinkFunction) -> Array:
        log_mean = link.log_mean(eta)
        return np.where(y > 0, y * _ratio_deviance(y, log_mean, 1), 2 * np.exp(log_mean))

    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        return float(weights @ (xlogy(y, y) - y - gammaln(y + 1))) - deviance / 2

    def impossible(self, y: Array, trials: Array) -> Mask:
        return (y < 0) | _fractional(y)

    def start(self, y: Array, trials: Array, link: LinkFunction) -> Array:
        return y + 0.1


class Gamma(Family):
    links, means = ("inverse", "log", "identity"), (0, math.inf)
    needs = "above 0"
    advice = "For amounts that can be 0, use family: quasipoisson."
    estimates_dispersion = True

    @property
    def r_name(self) -> str:
        return "Gamma"

    def variance(self, mu: Array) -> Array:
        return mu**2

    def unit_deviance(self, y: Array, eta: Array, link: LinkFunction) -> Array:
        return _ratio_deviance(y, link.log_mean(eta), -1)

    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        """R takes the shape from the deviance here, and not from Pearson's statistic."""
        if not deviance:
            return math.inf
        shape = weights.sum() / deviance
        saturated = shape * (math.log(shape) - 1) - gammaln(shape) - np.log(y)
        return float(weights @ saturated - shape * deviance / 2)

    def impossible(self, y: Array, trials: Array) -> Mask:
        return y <= 0


class Quasi(Family):
    """Keeps another family's mean and variance function, but no distribution, and frees the dispersion."""

    estimates_dispersion, has_likelihood = True, False

    def log_likelihood(self, y: Array, weights: Array, trials: Array, deviance: float) -> float:
        return math.nan

    def impossible(self, y: Array, trials: Array) -> Mask:
        return (y < self.means[0]) | (y > self.means[1])


class QuasiBinomial(Quasi, Binomial):
    needs = "between 0 and 1"


class QuasiPoisson(Quasi, Poisson):
    needs, advice = "0 or more", "For a response that can be negative, use family: gaussian."


FAMILIES: dict[str, Family] = {
    str(family): family
    for family in (
        Gaussian("gaussian"),
        Binomial("binomial"),
        Poisson("poisson"),
        Gamma("gamma"),
        QuasiBinomial("quasibinomial"),
        QuasiPoisson("quasipoisson"),
    )
}


def family_and_link(family: str, link: str | None = None) -> tuple[Family, LinkFunction]:
    """The family and link of these names, in upper or lower case.

    Without a link, it gives the family's usual one.
    """
    name = str(family).lower()
    require_choice("family", name, tuple(FAMILIES))
    found = FAMILIES[name]
    link = found.links[0] if link is None else str(link).lower()
    require_choice("link", link, tuple(LINKS))
    if link not in found.links:
        suited = next(other for other in FAMILIES.values() if link in other.links)
        raise ReportError(
            f"the {name} family does not take the {link} link",
            f"Its links are {', '.join(found.links)}. For the {link} link, set family: {suited}.",
        )
    return found, LINKS[link]

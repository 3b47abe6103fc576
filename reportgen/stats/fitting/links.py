"""Link functions, which carry a mean μ to the scale of the linear predictor η and back."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from reportgen.stats.fitting.compensated import Array


class LinkFunction(str, ABC):
    """A link equals its name, as in `fit.link == "logit"`."""

    means = (-math.inf, math.inf)  # the ends of the range of μ
    reach = (-math.inf, math.inf)  # the η beyond which the slope would underflow
    increasing = True
    has_units = False  # whether η changes with the units of the response
    gives_odds_ratios = False  # whether exp(β) multiplies the odds
    gives_ratios = False  # whether exp(β) multiplies the mean

    @abstractmethod
    def of(self, mu: Array) -> Array:
        """η = g(μ)."""

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """μ = g⁻¹(η)."""

    @abstractmethod
    def slope(self, eta: Array) -> Array:
        """dμ/dη."""

    def log_mean(self, eta: Array) -> Array:
        """log μ. A link overrides this and `log_complement` to keep the digits of its far tails."""
        return np.log(self.mean(eta))

    def log_complement(self, eta: Array) -> Array:
        """log(1 − μ)."""
        return np.log1p(-self.mean(eta))


class Logit(LinkFunction):
    means, reach = (0, 1), (-700, 700)
    gives_odds_ratios = True

    def of(self, mu: Array) -> Array:
        return special.logit(mu)

    def mean(self, eta: Array) -> Array:
        return special.expit(eta)

    def slope(self, eta: Array) -> Array:
        return special.expit(eta) * special.expit(-eta)

    def log_mean(self, eta: Array) -> Array:
        return special.log_expit(eta)

    def log_complement(self, eta: Array) -> Array:
        return special.log_expit(-eta)


class Probit(LinkFunction):
    means, reach = (0, 1), (-37, 37)

    def of(self, mu: Array) -> Array:
        return special.ndtri(mu)

    def mean(self, eta: Array) -> Array:
        return special.ndtr(eta)

    def slope(self, eta: Array) -> Array:
        return np.exp(-(eta**2) / 2) / math.sqrt(2 * math.pi)

    def log_mean(self, eta: Array) -> Array:
        return special.log_ndtr(eta)

    def log_complement(self, eta: Array) -> Array:
        return special.log_ndtr(-eta)


class ComplementaryLogLog(LinkFunction):
    means, reach = (0, 1), (-700, 6.5)

    def of(self, mu: Array) -> Array:
        return np.log(-np.log1p(-mu))

    def mean(self, eta: Array) -> Array:
        return -np.expm1(self.log_complement(eta))

    def slope(self, eta: Array) -> Array:
        return np.exp(eta + self.log_complement(eta))

    def log_mean(self, eta: Array) -> Array:
        return np.where(eta < -40, eta, np.log(self.mean(np.maximum(eta, -40))))

    def log_complement(self, eta: Array) -> Array:
        return -np.exp(np.minimum(eta, 700))


class Log(LinkFunction):
    means, reach = (0, math.inf), (-700, 700)
    gives_ratios = True

    def of(self, mu: Array) -> Array:
        return np.log(mu)

    def mean(self, eta: Array) -> Array:
        return np.exp(eta)

    def slope(self, eta: Array) -> Array:
        return np.exp(eta)

    def log_mean(self, eta: Array) -> Array:
        return eta


class Identity(LinkFunction):
    has_units = True

    def of(self, mu: Array) -> Array:
        return mu

    def mean(self, eta: Array) -> Array:
        return eta

    def slope(self, eta: Array) -> Array:
        return np.ones(np.shape(eta))


class Inverse(LinkFunction):
    increasing, has_units = False, True

    def of(self, mu: Array) -> Array:
        return 1 / mu

    def mean(self, eta: Array) -> Array:
        return 1 / eta

    def slope(self, eta: Array) -> Array:
        return -1 / eta**2


LINKS: dict[str, LinkFunction] = {
    str(link): link
    for link in (
        Logit("logit"),
        Probit("probit"),
        ComplementaryLogLog("cloglog"),
        Log("log"),
        Identity("identity"),
        Inverse("inverse"),
    )
}

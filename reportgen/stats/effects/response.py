"""What a change in the linear predictor means for the response."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.expressions import Name, deparse
from reportgen.expressions.nodes import children
from reportgen.stats.effects.estimates import Estimate
from reportgen.stats.effects.shapes import bare, logarithm
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.definitions import definitions, expanded, response_in_full


@dataclass(frozen=True)
class ResponseScale:
    """How the linear predictor acts on the response.

    Exactly one of `adds`, `multiplies` and `only_means` holds.
    """

    fit: Fit
    name: str  # what sentences are about: wage, for a response log(wage) or a stored lwage
    log_base: float | None  # of a linear model's logged response

    @property
    def is_logged(self) -> bool:
        """Whether this is a linear model of log y.

        Its ratios are of y's geometric mean (its median, given symmetry).
        """
        return self.log_base is not None

    @property
    def adds(self) -> bool:
        """Whether a change in the linear predictor is that same change in the mean of `name`."""
        return self.link == "identity" and not self.is_logged

    @property
    def multiplies(self) -> bool:
        """Whether a change in the linear predictor multiplies the odds, the mean, the rate or the geometric
        mean, by `ratio`.
        """
        return self.is_logged or self.link in ("log", "logit")

    @property
    def only_means(self) -> bool:
        """Whether a change in the linear predictor has no plain meaning, as under a probit link, so that only
        fitted means can be compared.
        """
        return not self.adds and not self.multiplies

    @property
    def multiplies_odds(self) -> bool:
        return self.link == "logit"

    @property
    def is_probability(self) -> bool:
        return self.fit.family.of_trials

    @property
    def exposure(self) -> str | None:
        """Under a log link with offset(log(t)), the t that the mean is a rate per unit of."""
        design = self.fit.design
        if self.link != "log" or len(design.offset_labels) != 1:
            return None
        offset = expanded(design.parsed.variables[design.offset_labels[0]], definitions(design))
        found = logarithm(children(offset)[0])
        return deparse(bare(found[0])) if found and found[1] == math.e else None

    @property
    def link(self) -> str:
        return self.fit.link

    def mean(self, eta: Array) -> Array:
        """The fitted value of `name` at a value of the linear predictor."""
        if self.log_base:
            return np.asarray(self.log_base**eta)
        return self.fit.link.mean(eta)

    def mean_slope(self, eta: Array) -> Array:
        """The derivative of `mean`."""
        if self.log_base:
            return self.mean(eta) * math.log(self.log_base)
        return self.fit.link.slope(eta)

    def ratio(self, change: Estimate) -> Estimate:
        """The factor by which a change in the linear predictor multiplies, where it `multiplies`."""
        return change.through(lambda eta: (self.log_base or math.e) ** eta)

    def percent(self, change: Estimate) -> Estimate:
        """The `ratio` as a change in percent, which is 100 (ratio − 1)."""
        return change.through(lambda eta: 100 * np.expm1(math.log(self.log_base or math.e) * eta))


def response_scale(fit: Fit) -> ResponseScale:
    node = bare(fit.design.response_node)
    found = logarithm(response_in_full(fit.design)) if fit.linear else None
    node, base = (bare(found[0]), found[1]) if found else (node, None)
    return ResponseScale(fit, node.name if isinstance(node, Name) else deparse(node), base)

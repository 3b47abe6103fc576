"""A hypothesis about a generalized model, tested by Wald's statistic and by the rise in deviance."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats import GeneralizedFit, Hypothesis
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import columns_of
from reportgen.stats.inference.distributions import f_log_p
from reportgen.stats.inference.nesting import as_restrictions
from reportgen.stats.inference.restrictions import Restrictions, all_slopes, read_restrictions


@dataclass(frozen=True)
class TestStatistic:
    statistic: float
    log_p: float

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)


@dataclass(frozen=True)
class ReducedGeneralizedModel:
    """The model under H₀, as a matrix and an offset, and its least deviance."""

    X: Array
    offset: Array
    deviance: float


@dataclass(frozen=True)
class BothTests:
    """The Wald test and the test by deviance of one hypothesis.

    H₀ is Lβ = c. It fixes the coefficients at `solved`, given those at `free`. `reduced` and `ratio` are None
    under `vcov`, and if H₀ is so far from the data that no fit converges.
    """

    L: Array
    c: Array
    solved: list[int]
    free: list[int]
    wald: TestStatistic
    reduced: ReducedGeneralizedModel | None = None
    ratio: TestStatistic | None = None

    @property
    def q(self) -> int:
        return len(self.L)

    @property
    def fixes_values(self) -> bool:
        """Whether H₀ just gives a value to each of some coefficients."""
        return np.array_equal(self.L[:, self.solved], np.eye(self.q)) and not self.L[:, self.free].any()


def _equations(h: Hypothesis) -> Restrictions:
    if h.against:
        return as_restrictions(h.against, h.fit)
    return all_slopes(h.fit) if h.form == "all slopes" else read_restrictions(h.fit, [h.statement])


def _joint(fit: GeneralizedFit, scaled: float, q: int) -> TestStatistic:
    """The joint test of q restrictions: F where single tests are t, and otherwise χ²."""
    return TestStatistic(scaled / q if fit.letter == "t" else scaled, f_log_p(scaled / q, q, fit.df_test))


def both_tests(h: Hypothesis) -> BothTests:
    """Test the hypothesis in both ways.

    Wald's statistic is z or t for one equation. A one-sided ratio test uses the signed root.
    """
    fit = h.fit
    assert isinstance(fit, GeneralizedFit)
    h0 = _equations(h)
    L, c, free = h0.L, h0.c, h0.free
    solved = [j for j in range(fit.rank) if j not in free]
    wald = TestStatistic(h.statistic, h.log_p) if h.form == "single" else _joint(fit, fit.wald(L, c), len(L))
    if fit.vcov:
        return BothTests(L, c, solved, free, wald)
    X = columns_of(fit.design.X, fit.kept)
    X0, offset = X @ h0.directions, X @ h0.origin + (0 if fit.design.offset is None else fit.design.offset)
    try:
        deviance = max(fit.likelihood.least_deviance(X0, offset), fit.deviance)
    except ReportError:
        return BothTests(L, c, solved, free, wald)
    scaled = fit.f_ratio(deviance - fit.deviance, 1)
    ratio = _joint(fit, scaled, len(L))
    if h.alternative != "two-sided":
        ratio = TestStatistic(
            ratio.statistic, fit.log_p(math.copysign(scaled**0.5, h.statistic), h.alternative)
        )
    return BothTests(L, c, solved, free, wald, ReducedGeneralizedModel(X0, offset, deviance), ratio)

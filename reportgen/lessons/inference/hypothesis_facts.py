"""What the lessons that test a hypothesis share."""

from functools import cached_property

import numpy as np

from reportgen.lessons.checking.checks import Checks
from reportgen.lessons.econometrics.error_facts import ErrorFacts
from reportgen.lessons.facts import F
from reportgen.lessons.inference.direction_facts import DirectionFacts
from reportgen.lessons.inference.null_plot import NullPlot
from reportgen.lessons.situation import Situation
from reportgen.lessons.writing.filters import tex_number, tex_sum
from reportgen.stats import Hypothesis
from reportgen.stats.fitting.compensated import Array


class TestFacts(DirectionFacts[F], ErrorFacts[F]):
    h: Hypothesis

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.h = situation.subject.test or self.default_test()

    def default_test(self) -> Hypothesis:
        """The test to show when the document has none that suits."""
        raise NotImplementedError

    @property
    def can_be_tested(self) -> bool:
        return self.h.rejected is not None

    @property
    def involved(self) -> list[int]:
        """The positions of the coefficients that the hypothesis names."""
        assert self.h.L is not None
        return np.flatnonzero(self.h.L.any(axis=0)).tolist()

    def combination_tex(self, multipliers: Array, hat: bool = False) -> str:
        return " ".join(tex_sum(multipliers, [self.beta(j, hat) for j in range(len(multipliers))], 7))

    @property
    def tests_all_slopes(self) -> bool:
        return self.h.form == "all slopes" or (self.intercept and self.h.dropped == self.fit.names[1:])

    @property
    def null_hypothesis(self) -> str:
        h = self.h
        if h.dropped:
            betas = [self.beta(self.fit.names.index(name)) for name in h.dropped]
            long = len(betas) > 5 and self.tests_all_slopes
            return " = ".join([*([*betas[:2], r"\cdots", betas[-1]] if long else betas), "0"])
        assert h.L is not None and h.c is not None
        equations = (
            f"{self.combination_tex(row)} = {tex_number(c, 7)}" for row, c in zip(h.L, h.c, strict=True)
        )
        return r", \quad ".join(equations)

    @cached_property
    def null_plot(self) -> NullPlot:
        h = self.h
        return NullPlot(
            h.kind,
            h.df,
            h.statistic,
            h.critical,
            h.alternative,
            h.alpha,
            not h.fit.linear or h.fit.tests_by_wald,
        )

    def check_null_plot(self) -> Checks:
        yield from self.null_plot.checks()

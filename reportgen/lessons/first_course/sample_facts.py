"""What the lessons share that show a test with no model."""

import math
from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from reportgen.codegen.samples import level_code, our_call_code, sample_code
from reportgen.expressions import Name, Node, deparse
from reportgen.lessons.checking.checks import Checks, Close, Prints, PValue
from reportgen.lessons.inference.direction_facts import DirectionFacts
from reportgen.lessons.inference.null_plot import NullPlot
from reportgen.lessons.situation import Situation
from reportgen.lessons.writing.arithmetic import Rounded, worked
from reportgen.stats import Fit
from reportgen.stats.samples import SampleTest
from reportgen.stats.samples.result import multiplier
from reportgen.stats.samples.sample import Categories

Z_OR_T = {"z": "z_stat", "t": "t_stat", "chisq": "chi_square"}


def spelled(node: Node) -> str:
    """A column's own name, or an expression."""
    return node.name if isinstance(node, Name) else deparse(node)


class SampleFacts(DirectionFacts[Fit]):
    h: SampleTest
    variables: Sequence[str] = ("x", "y")  # the names in code of what is tested
    numeric: Sequence[str] = ()  # those of them that must hold numbers

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        assert self.hypothesis
        self.h = situation.sample_tests[self.hypothesis]
        self.sample, self.n = self.h.sample, self.h.n
        self.first, self.last = spelled(self.sample.nodes[0]), spelled(self.sample.nodes[-1])
        self.level = 1 - self.h.alpha
        self._given = situation.settings.hypotheses[self.hypothesis]
        self.subset_text = self._given.subset

    @property
    def quoted(self) -> list[str]:
        return [self.h.statement]

    @property
    def has_one_variable(self) -> bool:
        return len(self.sample.nodes) == 1

    @cached_property
    def groups(self) -> Categories:
        return self.sample.two_groups()

    @property
    def null_value(self) -> float:
        return self.h.value

    @property
    def is_two_sided(self) -> bool:
        return self.h.alternative == "two-sided"

    @property
    def interval_disagrees(self) -> bool:
        return self.h.rejected == (self.h.lower <= self.h.value <= self.h.upper)

    @property
    def places(self) -> int:
        """Significant digits that tell the estimate from the ends of its interval."""
        return min(15, max(4, 2 + math.ceil(math.log10(1 + abs(self.h.estimate) / self.h.std_error))))

    @property
    def critical(self) -> float:
        """The multiplier of the standard error in the interval."""
        return multiplier(self.h.df[0] if self.h.kind == "t" else math.inf, self.h.alternative, self.h.alpha)

    def ends(self, centre: float, critical: float, std_error: float) -> SimpleNamespace:
        """The arithmetic of the `lower` and `upper` ends of an interval."""
        operands = {"centre": centre, "critical": critical, "se": std_error}
        lower = worked(lambda centre, critical, se: centre - critical * se, self.places, **operands)
        upper = worked(lambda centre, critical, se: centre + critical * se, self.places, **operands)
        # The two read better with the same operands, where those of one serve for the other too.
        for one, other, sign in ((lower, upper, 1), (upper, lower, -1)):
            if Rounded(one.centre + sign * one.critical * one.se, self.places) == other.result:
                other.centre, other.critical, other.se = one.centre, one.critical, one.se
        return SimpleNamespace(lower=lower, upper=upper)

    def by_convention(self, size: float, steps: Sequence[float]) -> str:
        """Cohen's name for an effect, by the sizes at which it becomes small, medium and large."""
        return ("slight", "small", "medium", "large")[sum(round(abs(size), 4) >= step for step in steps)]

    @property
    def sample_code(self) -> str:
        names = self.variables[: len(self.sample.nodes)]
        return sample_code(self.sample, names, self.numeric, self.language, self.source)

    @property
    def group_codes(self) -> list[str]:
        return [level_code(level, self.language) for level in self.groups.levels]

    @property
    def our_call(self) -> str:
        function, call = our_call_code(self.h, self._given.of or [], self._given.arguments, self.source)
        return f"from reportgen import {function}\n\n{call}"

    @property
    def options_code(self) -> str:
        """The last arguments of R's or scipy's call."""
        equals = " = " if self.language == "r" else "="
        side = f', alternative{equals}"{self.h.alternative}"' * (not self.is_two_sided)
        return side + f", conf.level = {self.level:.15g}" * (self.language == "r" and self.h.alpha != 0.05)

    @property
    def quantile_code(self) -> str:
        return f"1 - {self.h.alpha}{' / 2' * self.is_two_sided}"

    @property
    def end_names(self) -> list[str]:
        """The ends that the interval has."""
        return {"less": ["upper"], "greater": ["lower"]}.get(self.h.alternative, ["lower", "upper"])

    @property
    def scale(self) -> float:
        """The size of the numbers that the estimate is made from."""
        return 1.0

    @property
    def lost(self) -> int:
        """Of the digits that are checked, how many a mean that dwarfs the spread may cost."""
        return max(0, math.ceil(math.log10(self.scale / self.h.std_error)) - 7)

    def decision_checks(self) -> Checks:
        yield Close(Z_OR_T[self.h.kind], self.h.statistic, 1, lost=self.lost)
        yield PValue("p_value", self.h.log_p, lost=self.lost)
        if self.h.df:
            yield Close("degrees", self.h.df[0], lost=self.lost)

    def check_interval(self) -> Checks:
        yield Close("critical", self.critical, 1, lost=self.lost)
        for end in self.end_names:
            yield Close(end, getattr(self.h, end), self.h.std_error, lost=self.lost)

    @property
    def also_printed(self) -> list[Any]:
        """What else the library's call shows."""
        return []

    def check_library(self) -> Checks:
        h = self.h
        values = [h.statistic, h.df, h.value, h.estimate, h.lower, h.upper, h.alpha, 100 * self.level]
        scale = 1.0 if self.lost or abs(h.statistic) < 1e-6 else 0.0
        yield Prints("the library's test", [*values, *self.also_printed], [h.p_value], scale, lost=self.lost)

    @cached_property
    def null_plot(self) -> NullPlot:
        h = self.h
        is_exact = h.kind == "t" and (h.pooled or h.method != "two-sample")
        return NullPlot(h.kind, h.df, h.statistic, h.critical, h.alternative, h.alpha, not is_exact)

    def check_null_plot(self) -> Checks:
        yield from self.null_plot.checks()

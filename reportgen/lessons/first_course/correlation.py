"""The test of a correlation."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal
from reportgen.lessons.first_course.sample_facts import SampleFacts
from reportgen.lessons.first_course.shape import SampleShape
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.lessons.writing.filters import tex_number
from reportgen.stats.inference.distributions import f_log_p
from reportgen.stats.samples.result import multiplier

MOST_POINTS = 1500


class Correlation(SampleFacts):
    numeric = ("x", "y")

    @cached_property
    def shapes(self) -> list[SampleShape]:
        return [SampleShape(self.sample.numbers(position)) for position in (0, 1)]

    @cached_property
    def _scores(self) -> list[np.ndarray]:
        return [(each.values - each.mean) / each.sd for each in self.shapes]

    @property
    def r_digits(self) -> int:
        """The digits to print, which are enough not to round the correlation to 1."""
        return max(3, 1 - math.floor(math.log10(1 - abs(self.h.estimate))))

    def amount(self, x: float) -> str:
        return f"${tex_number(x, self.r_digits)}$"

    @property
    def covariance(self) -> float:
        return self.h.estimate * self.shapes[0].sd * self.shapes[1].sd

    @property
    def r(self) -> SimpleNamespace:
        x, y = self.shapes
        return worked(lambda xy, x, y: xy / (x * y), self.r_digits, xy=self.covariance, x=x.sd, y=y.sd)

    @property
    def t(self) -> SimpleNamespace:
        def formula(r: float) -> float:
            return r * math.sqrt(self.n - 2) / math.sqrt(1 - r**2)

        return worked(formula, min(4, max(1, 7 - self.lost)), r=self.h.estimate)

    @property
    def r_squared(self) -> float:
        return self.h.estimate**2

    @property
    def effect_is(self) -> str:
        return self.by_convention(self.r.result, (0.1, 0.3, 0.5))

    @property
    def has_an_interval(self) -> bool:
        return self.n > 3

    @property
    def critical(self) -> float:
        return multiplier(math.inf, self.h.alternative, self.h.alpha)

    @property
    def is_too_small_to_judge(self) -> bool:
        return self.shapes[0].is_too_small_to_judge

    @cached_property
    def without_one(self) -> float:
        """Of the correlations with one observation left out, the farthest from that of them all."""
        (x, y), n = self._scores, self.n
        xx, yy, xy = (a @ b - n / (n - 1) * a * b for a, b in ((x, x), (y, y), (x, y)))
        defined = (xx > 1e-9) & (yy > 1e-9)
        others = xy[defined] / np.sqrt(xx[defined] * yy[defined])
        return float(others[np.abs(others - self.h.estimate).argmax()])

    @property
    def hangs_on_one_point(self) -> bool:
        return not self.is_too_small_to_judge and abs(self.without_one - self.h.estimate) > max(
            0.1, 3 / self.n
        )

    @cached_property
    def bends(self) -> bool:
        """Whether a parabola explains clearly more of y than a line does."""
        x, y = self._scores
        if self.is_too_small_to_judge or self.shapes[0].distinct < 3:
            return False
        X = np.column_stack([np.ones(self.n), x, x**2])
        curve = float(np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2))
        gain = float(np.sum((y - self.h.estimate * x) ** 2)) - curve
        return gain > 0.05 * curve and f_log_p(
            gain * (self.n - 3) / max(curve, 1e-20), 1, self.n - 3
        ) < math.log(0.01)

    @property
    def far_from_normal(self) -> list[str]:
        pairs = zip((self.first, self.last), self.shapes, strict=True)
        return [name for name, each in pairs if each.is_coarse or each.is_strongly_skewed]

    @property
    def thinning(self) -> int:
        """The step between the points that the plot draws: 1 if it draws them all."""
        return math.ceil(self.n / MOST_POINTS)

    @property
    def lost(self) -> int:
        """A large mean costs digits, and so does 1 − r² when r is near 1."""
        size = max(max(-each.least, each.greatest) / each.sd for each in self.shapes)
        return max(0, math.ceil(math.log10(size / (1 - self.r_squared))) - 7)

    @cached_property
    def asked_r(self) -> SimpleNamespace:
        """An exercise on the correlation, with digits enough to give the test statistic too."""
        x, y = self.shapes
        given = {"xy": self.covariance, "x": x.sd, "y": y.sd}
        work = worked(lambda xy, x, y: xy / (x * y), self.r_digits + 1, **given)
        work.expected = self.h.estimate
        return work

    @cached_property
    def asked_t(self) -> SimpleNamespace:
        return solved(self.h.statistic, lambda r: r * math.sqrt((self.n - 2) / (1 - r**2)), r=self.h.estimate)

    def check_coefficient(self) -> Checks:
        yield Close("s_x", self.shapes[0].sd, lost=self.lost)
        yield Close("s_y", self.shapes[1].sd, lost=self.lost)
        yield Close("s_xy", self.covariance, self.shapes[0].sd * self.shapes[1].sd, lost=self.lost)
        yield Close("r", self.h.estimate, 1, lost=self.lost)

    def check_statistic(self) -> Checks:
        yield from self.decision_checks()

    def check_plot(self) -> Checks:
        yield Equal(
            "length(drawn)" if self.language == "r" else "len(drawn)", math.ceil(self.n / self.thinning)
        )
        yield Close("centre", [each.mean for each in self.shapes], [each.sd for each in self.shapes])

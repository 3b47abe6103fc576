"""The shape of one sample, as a sentence about a histogram or about a test's conditions needs it."""

from functools import cached_property

import numpy as np

from reportgen.expressions.evaluation.values import Floats


class SampleShape:
    def __init__(self, values: Floats) -> None:
        self.values, self.n = values, len(values)
        self.five_numbers = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
        self.least, self.q1, self.median, self.q3, self.greatest = map(float, self.five_numbers)
        shifted = values - self.median  # a large mean would swamp the digits that matter
        self.mean = self.median + float(shifted.mean())
        self.sd = float(shifted.std(ddof=1)) if self.n > 1 else np.nan
        self._deviations = shifted - shifted.mean()

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values))

    @property
    def is_constant(self) -> bool:
        return self.least == self.greatest

    @cached_property
    def skewness(self) -> float:
        return 0.0 if self.is_constant else float(np.mean((self._deviations / self._deviations.std()) ** 3))

    @property
    def is_too_small_to_judge(self) -> bool:
        return self.n < 10

    @property
    def is_coarse(self) -> bool:
        """Whether a few values are repeated many times, so that no smooth curve describes them."""
        return self.distinct <= min(5, self.n / 2) or self.q1 == self.q3

    @property
    def has_a_bar_for_each_value(self) -> bool:
        """Whether the sample holds a few whole numbers, which the usual bars of a histogram would split
        unevenly.
        """
        reach = self.greatest - self.least
        return reach <= min(15, self.n / 2) and bool(np.all(self.values % 1 == 0)) and abs(self.least) < 1e6

    @cached_property
    def far_values(self) -> list[float]:
        """The values more than three interquartile ranges beyond a quartile, the farthest first."""
        if self.is_coarse or self.n < 6:
            return []
        beyond = np.maximum(self.q1 - self.values, self.values - self.q3)
        far = np.flatnonzero(beyond > 3.000001 * (self.q3 - self.q1))
        return self.values[far[np.argsort(-beyond[far], kind="stable")]].tolist()

    def _leans(self, side: int, skewness: float) -> bool:
        """Whether a tail is longer on this side, and it is more than one stray value."""
        low, high = np.quantile(self.values, [0.1, 0.9]) - self.median
        lopsided = side * (high + low) > 0.1 * (high - low) and side * (self.mean - self.median) > 0
        return not self.is_too_small_to_judge and side * self.skewness > skewness and bool(lopsided)

    @property
    def is_skewed_right(self) -> bool:
        return self._leans(1, 0.5)

    @property
    def is_skewed_left(self) -> bool:
        return self._leans(-1, 0.5)

    @property
    def is_strongly_skewed(self) -> bool:
        return not self.is_too_small_to_judge and abs(self.skewness) > 1

    @property
    def has_a_stray_value(self) -> bool:
        """Whether some value lies far out, and it is not just the end of a long tail."""
        if not self.far_values:
            return False
        rest = SampleShape(self.values[self.values != self.far_values[0]])
        return not (self.is_strongly_skewed and rest.is_strongly_skewed)

    @property
    def has_a_nearly_normal_mean(self) -> bool:
        """Whether there are the usual 30 observations, and the further ones that Cochran's rule asks of a
        skewed population.
        """
        return not self.is_constant and self.n >= max(30, 25 * self.skewness**2)

    @property
    def digits(self) -> int:
        """Significant digits that tell its values apart."""
        size = 0 if self.is_constant else abs(self.median) / self.sd
        return min(15, max(4, 2 + int(np.ceil(np.log10(1 + size)))))

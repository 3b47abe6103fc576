"""One comparison: what happens to the response when a variable goes from one value to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from reportgen.expressions import level_text
from reportgen.stats.effects import Combination, Effects, Estimate

ComparisonKind = Literal["step", "factor", "slope", "levels", "between"]


@dataclass(frozen=True)
class VariableValue:
    """A variable at one of its values."""

    name: str
    value: Any
    is_level: bool

    @property
    def text(self) -> str:
        return level_text(self.value) if self.is_level else f"{self.value:.7g}"


def variable_value(effects: Effects, name: str, value: Any) -> VariableValue:
    is_level = (
        effects[name].compares_levels if name in effects.variables else name in effects.inputs.categories
    )
    return VariableValue(name, value, is_level)


@dataclass(frozen=True)
class Comparison:
    """The variable goes from `start` to `end`, while those that it interacts with are at `where`.

    A "step" or a "factor" has one effect wherever it starts. A "slope" is taken at `start`, times `step`.
    """

    effects: Effects
    kind: ComparisonKind
    start: VariableValue
    end: VariableValue
    step: float  # added, or for a "factor" multiplied
    where: tuple[VariableValue, ...]
    others: Mapping[str, Any]  # the values chosen for the remaining variables
    change: Combination

    @property
    def name(self) -> str:
        return self.start.name

    @property
    def setting(self) -> dict[str, Any]:
        return {**self.others, **{each.name: each.value for each in self.where}}

    @property
    def is_doubling(self) -> bool:
        return self.kind == "factor" and self.step == 2

    @property
    def percent_step(self) -> int:
        return round(100 * (self.step - 1))

    @property
    def ratio(self) -> Estimate:
        return self.effects.response.ratio(self.change)

    @property
    def is_told_as_ratio(self) -> bool:
        """Whether a sentence gives the change as a ratio, as for odds and very large percentages."""
        response = self.effects.response
        return response.multiplies and (response.multiplies_odds or not 0.05 < self.ratio.value < 2)

    @property
    def is_told_as_percent(self) -> bool:
        return self.effects.response.multiplies and not self.is_told_as_ratio

    @cached_property
    def means(self) -> tuple[Estimate, Estimate]:
        """The fitted values at `start` and at `end`."""
        before, after = (
            self.effects.mean(self.setting | {self.name: e.value}) for e in (self.start, self.end)
        )
        return before, after

    @cached_property
    def mean_change(self) -> Estimate:
        return self.effects[self.name].mean_change(self.start.value, self.end.value, self.setting)

    @property
    def told(self) -> Estimate:
        """The change as a sentence gives it: a ratio, a percentage or a difference."""
        if self.effects.response.only_means:
            return self.mean_change
        if self.is_told_as_percent:
            return self.effects.response.percent(self.change)
        return self.ratio if self.is_told_as_ratio else self.change

    @property
    def falls(self) -> bool:
        return self.told.value < 0

    @property
    def is_nil(self) -> bool:
        """Whether the change is 0 to within rounding."""
        scale = (
            abs(self.change.weights) @ abs(self.effects.fit.beta) + abs(self.effects.fit.design.y).max() / 100
        )
        return bool(abs(self.change.value) <= 1e-13 * scale)

    @property
    def sign_is_clear(self) -> bool:
        return self.told.excludes(1 if self.is_told_as_ratio else 0)

    @property
    def has_sensible_interval(self) -> bool:
        """Whether the change has an interval that can be printed.

        The delta method can suggest that a probability changes by more than 1.
        """
        response, told = self.effects.response, self.told
        is_bounded = response.only_means and response.is_probability
        return told.has_interval and not (is_bounded and max(-told.lower, told.upper) > 1)

    @property
    def ratio_digits(self) -> int:
        """The digits that show on which side of 1 a ratio and the ends of its interval lie."""
        ratio = self.ratio
        values = [x for x in (ratio.value, ratio.lower, ratio.upper) if x != 1]
        return next((d for d in range(3, 12) if all(float(f"{x:.{d}g}") != 1 for x in values)), 3)

    @property
    def sizes(self) -> Estimate:
        """The change `told` without its sign, for a sentence that says "rises" or "falls"."""
        return self.told.through(abs)

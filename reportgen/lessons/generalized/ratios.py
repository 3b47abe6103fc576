"""Odds ratios and ratios of means, each for a step of its variable that can be compared with the others."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.expressions import level_text
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import tex_factor, tex_number
from reportgen.lessons.writing.naming import Naming
from reportgen.numbers import number
from reportgen.stats.effects import Combination, Effect, Effects, Estimate
from reportgen.stats.fitting.compensated import Array

MOST_RATIOS = 30
LARGEST_EXPONENT = 200
MOST_PROFILED = 10_000  # cells of X


@dataclass(frozen=True)
class Ratio:
    """The ratio for a `level` against the `reference`, a rise of `step`, or multiplying by `factor`."""

    variable: str
    change: Combination  # in the linear predictor
    level: str = ""
    reference: str = ""
    step: float = 0.0
    factor: float = 0.0

    @property
    def estimate(self) -> Estimate:
        return self.change.through(np.exp)

    @property
    def excludes_one(self) -> bool:
        return self.change.excludes(0)

    @property
    def digits(self) -> int:
        """The digits that tell the ends of the interval apart."""
        return int(np.clip(2 - np.floor(np.log10(self.change.upper - self.change.lower)), 3, 7))

    def label(self, naming: Naming) -> str:
        name = naming.axis(self.variable)
        if self.step:
            return f"{name}: +{number(self.step)}"
        return (
            f"{name}: x{number(self.factor)}" if self.factor else f"{name}: {self.level} vs {self.reference}"
        )


def comparable_step(values: Any) -> float:
    """A standard deviation, to one digit; a whole number if the values are."""
    step = float(f"{values.std():.1g}")
    return step if (values.dropna() % 1).any() else max(step, 1)


def has_one_ratio(effect: Effect) -> bool:
    """Whether the same step, doubling or change of level has the same effect in every row."""
    return not effect.interacts_with and (effect.compares_levels or effect.is_straight or effect.is_logged)


def _ratios_of(effect: Effect, values: Any) -> Iterator[Ratio]:
    if effect.compares_levels:
        first, *others = effect.levels
        for level in others:
            yield Ratio(effect.name, effect.change(first, level), level_text(level), level_text(first))
    elif effect.is_logged:
        yield Ratio(effect.name, effect.per_factor(effect.factor), factor=effect.factor)
    else:
        step = comparable_step(values)
        yield Ratio(effect.name, effect.per_step(step), step=step)


def ratios(effects: Effects) -> list[Ratio]:
    """The ratios that the data determine.

    It stops at one more than `MOST_RATIOS`, which shows that there are more.
    """
    table = effects.inputs.table
    found = (
        each for effect in effects if has_one_ratio(effect) for each in _ratios_of(effect, table[effect.name])
    )
    usable = (
        each
        for each in found
        if each.change.has_interval and max(-each.change.lower, each.change.upper) < LARGEST_EXPONENT
    )
    return list(islice(usable, MOST_RATIOS + 1))


class RatioFacts(GeneralizedFacts):
    @property
    def has_ratios(self) -> bool:
        return (self.fit.link.gives_odds_ratios or self.fit.link.gives_ratios) and not self.fit.perfect

    @cached_property
    def _found(self) -> list[Ratio]:
        return ratios(self.effects) if self.has_ratios else []

    @property
    def ratios(self) -> list[Ratio]:
        return self._found[:MOST_RATIOS]

    @property
    def has_more_ratios(self) -> bool:
        return len(self._found) > MOST_RATIOS

    @property
    def without_one_ratio(self) -> list[str]:
        """The variables that interact or bend."""
        return [effect.name for effect in self.effects if not has_one_ratio(effect)] * self.has_ratios

    @property
    def is_rate(self) -> bool:
        """Whether the mean is per unit of an exposure that none of the changes moves."""
        return self.effects.response.exposure is not None and not self.ratio_constants.any()

    @property
    def has_an_effect_to_tell(self) -> bool:
        variables = self.effects.variables
        return bool(variables) and not self.fit.perfect and bool(self.reading(variables[0]).highlights)

    @property
    def ratio_name(self) -> str:
        """The column heading and axis title."""
        if self.fit.link.gives_odds_ratios:
            return "odds ratio"
        if self.fit.family.of_trials and not self.is_fraction:
            return "risk ratio"
        return "rate ratio" if self.fit.family.of_counts else "mean ratio"

    @property
    def level(self) -> float:
        return round(1 - self.alpha, 15)

    @property
    def upper_tail(self) -> float:
        return round(1 - self.alpha / 2, 15)

    @property
    def multiplier(self) -> float:
        return self.fit.quantile(self.upper_tail)

    @property
    def has_steps(self) -> bool:
        return any(ratio.step for ratio in self.ratios)

    @property
    def clear_ratios(self) -> int:
        return sum(ratio.excludes_one for ratio in self.ratios)

    @property
    def example(self) -> Ratio:
        """The first whose interval excludes 1, or else the first."""
        return next((ratio for ratio in self.ratios if ratio.excludes_one), self.ratios[0])

    @property
    def _example_step(self) -> float:
        """What the example's one coefficient is multiplied by, if that is a round number."""
        weights = self.example.change.weights
        is_plain = np.count_nonzero(weights) == 1 and not self.example.change.constant
        return self.example.step if is_plain and weights.sum() == self.example.step else 0

    @cached_property
    def example_ratio(self) -> SimpleNamespace:
        step = self._example_step or 1
        slope = self.example.change.value / step
        return worked(lambda slope: math.exp(step * slope), self.example.digits, slope=slope)

    @property
    def example_exponent(self) -> str:
        if self._example_step in (0, 1):
            return tex_number(self.example_ratio.slope)
        return rf"{tex_factor(self._example_step)} \times {tex_factor(self.example_ratio.slope)}"

    @property
    def holds_others_fixed(self) -> bool:
        return any(name != self.example.variable for name in self.effects.variables)

    @property
    def odds_ratio_overstates(self) -> bool:
        """Whether the outcome is common enough for a reader to be misled by taking odds for probabilities."""
        is_common = np.average(self.design.y, weights=self.fit.prior_weights) > 0.1
        return self.fit.link.gives_odds_ratios and not self.is_fraction and bool(is_common)

    @property
    def ratio_weights(self) -> Array:
        return np.array([ratio.change.weights for ratio in self.ratios])

    @property
    def ratio_constants(self) -> Array:
        return np.array([ratio.change.constant for ratio in self.ratios])

    @property
    def ratio_columns(self) -> list[int]:
        """The one column of X that each change moves, if each moves just one."""
        moved = self.ratio_weights != 0
        is_plain = (moved.sum(axis=1) == 1).all() and not self.ratio_constants.any()
        return moved.argmax(axis=1).tolist() if is_plain else []

    @property
    def ratio_steps(self) -> list[float]:
        return [float(f"{step:.12g}") for step in self.ratio_weights.sum(axis=1)]

    @property
    def ratio_labels(self) -> list[str]:
        return [ratio.label(self.naming) for ratio in self.ratios]

    @property
    def _table(self) -> Array:
        return np.exp([[each.change.value, each.change.lower, each.change.upper] for each in self.ratios])

    @property
    def ratio_plot_height(self) -> float:
        return round((1.1 if self.language == "r" else 0.8) + 0.28 * len(self.ratios), 2)

    @property
    def ratio_ticks(self) -> list[float]:
        """Round values across a short logarithmic axis; none for a long one, whose own ticks serve."""
        low, high = min(self._table.min(), 1), max(self._table.max(), 1)
        if high / low > 300:
            return []
        ticks = np.outer(10.0 ** np.arange(-3, 4), [1, 2, 5]).ravel()
        if high / low < 8:
            gap = next(
                gap for gap in np.outer(10.0 ** np.arange(-15, 1), [1, 2, 5]).ravel() if 7 * gap > high - low
            )
            ticks = 1 + gap * np.arange(-7, 8)
        return [float(f"{tick:.12g}") for tick in ticks if low <= tick <= high]

    @property
    def coefficients_are_ratios(self) -> bool:
        """Whether exp(β) is a ratio for every slope, in a table of modest size."""
        fit = self.fit
        widest = np.abs(fit.wald_interval(self.level).to_numpy()[1:]).max(initial=0)
        is_plain = (
            self.intercept and not fit.aliased and not self.without_one_ratio and bool(self.ratio_columns)
        )
        # Only we can give t limits without profiling.
        has_limits = self.language == "python" or self.library_profiles or bool(fit.vcov) or not self.uses_t
        return is_plain and has_limits and fit.rank <= MOST_RATIOS and widest < LARGEST_EXPONENT / 4

    @property
    def library_profiles(self) -> bool:
        """Whether the library part profiles the deviance, which takes dozens of fits for each coefficient."""
        fit = self.fit
        is_quick = fit.n * fit.rank <= MOST_PROFILED and not fit.likelihood.can_leave_range
        return is_quick and not (fit.vcov or self.statsmodels or self.irls_route.clips or self.precision.qr)

    def check_ratios(self) -> Checks:
        sizes = np.abs(self.ratio_weights) @ self.fit.std_error_of(np.eye(self.fit.rank))
        cancelled = max((sizes / [ratio.change.std_error for ratio in self.ratios]) ** 2)
        lost = self.precision.lost(cancelled * np.abs(np.log(self._table)).max())
        yield Close("ratios", self._table, digits=6, lost=lost)

    def check_ratio_plot(self) -> Checks:
        yield from self.check_ratios()

    def check_ratio_library(self) -> Checks:
        limits = (self.fit.confint if self.library_profiles else self.fit.wald_interval)(self.level)
        values = np.exp([*self.fit.beta[1:], *limits.to_numpy()[1:].ravel()])
        # R interpolates its profile, and an error in the exponent grows with the exponent.
        yield Prints("the library's ratios", [values], digits=2 if np.ptp(np.log(values)) < 5 else 1)

"""The lesson `scatter`: the response plotted against each variable, and the trends that can be seen."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import level_text
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.effects.curves import LinesFigure, VariableAxis
from reportgen.lessons.effects.drawing_code import DrawingCodeFacts
from reportgen.lessons.facts import Option
from reportgen.lessons.subject import refuse
from reportgen.stats import Fit
from reportgen.stats.effects import TurningPoint
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.distributions import t_log_p

MOST_PANELS = 12
MOST_GROUPS = 6
# A trend is told only if a reader could see it.
LEAST_CORRELATION = 0.2
# A trend this strong is told even if the fitted curve turns.
STRONG_CORRELATION = 0.5
# A turn can be seen if this share of the curve's rise and fall goes the other way.
LEAST_RETURN = 0.03
# On so many rows, this is over five standard errors of the gap between two correlations.
SAMPLED_ROWS, SAMPLING_ERROR = 50_000, 0.035


@dataclass(frozen=True)
class Trend:
    name: str
    rises: bool
    is_a_proportion: bool
    is_the_clearest_of_several: bool


@dataclass(frozen=True)
class ExtremeLevels:
    name: str
    highest: str
    lowest: str


class Scatter(DrawingCodeFacts[Fit]):
    predictors = Option[list[str] | None]()

    def require(self) -> None:
        if not self.effects.variables:
            refuse(f"the model '{self.model}' has no predictor to plot against")
        for name in self.predictors or ():
            try:
                self.effects[name]
            except ReportError as error:
                refuse(f"'{name}' is not a predictor of the model '{self.model}'", error.fix)

    @cached_property
    def axes(self) -> list[VariableAxis]:
        names = self.predictors or self.effects.variables[:MOST_PANELS]
        return [self.axis_of(name) for name in dict.fromkeys(self.effects[name].name for name in names)]

    @property
    def shows_every_variable(self) -> bool:
        return len(self.axes) == len(self.effects.variables)

    @cached_property
    def lines(self) -> LinesFigure | None:
        """The figure with the fit, if one plot can show everything that the fit depends on."""
        if self.linear and not self.library_can_fit:
            return None
        numbers = [axis for axis in self.axes if not axis.is_levels]
        groups = [axis for axis in self.axes if axis.is_levels]
        if len(numbers) != 1 or len(groups) > 1 or any(len(each.labels) > MOST_GROUPS for each in groups):
            return None
        if not {*self.reading(numbers[0].name).fixed, *self.effects.variables} <= {e.name for e in self.axes}:
            return None
        settings = [{each.name: level} for each in groups for level in each.effect.levels] or [{}]
        return self.lines_figure(numbers[0].name, settings)

    @property
    def looks_straight(self) -> bool:
        assert self.lines
        effect, response = self.lines.axis.effect, self.effects.response
        return (effect.is_straight or effect.is_logged) and response.link == "identity"

    @property
    def has_levels(self) -> bool:
        return any(axis.is_levels for axis in self.axes)

    @property
    def has_log_axis(self) -> bool:
        return self.effects.response.is_logged or any(axis.ticks for axis in self.axes)

    @property
    def any_is_pooled(self) -> bool:
        return any(map(self.pools, self.axes))

    @property
    def is_forced_through_origin(self) -> bool:
        if not self.lines or self.lines.has_groups or self.intercept or not self.effects.response.adds:
            return False
        effect = self.lines.axis.effect
        return effect.is_straight and not self.effects.rows({effect.name: 0.0}).any()

    def _clear_correlation(self, axis: VariableAxis, of_ranks: bool) -> float:
        """The correlation with the response as it is drawn, or 0 if that is weak or could be chance."""
        x, y = self.places(axis), self.observed
        if of_ranks:
            x, y = _ranks(x), self._observed_ranks
        else:
            x, y = np.log(x) if axis.ticks else x, np.log(y) if self.effects.response.is_logged else y
        if not (known := ~np.isnan(x)).all():
            x, y = x[known], y[known]
        df = len(x) - 2
        if df < 2 or not (x.min() < x.max() and y.min() < y.max()):
            return 0.0
        r = float(np.corrcoef(x - x[0], y - y[0])[0, 1])  # a large mean would cost digits
        statistic = r * math.sqrt(df / max(1 - r * r, 1e-300))
        return r if abs(r) >= LEAST_CORRELATION and t_log_p(statistic, df) < math.log(0.05) else 0.0

    @cached_property
    def _observed_ranks(self) -> Array:
        return _ranks(self.observed)

    @cached_property
    def _rank_correlations(self) -> dict[str, float]:
        """Each numeric variable's rank correlation with the response, if it is clear.

        Ranking a large table is slow, so one that a sample shows to be far from the best gets 0.
        """
        axes = [axis for axis in self.axes if not axis.is_levels]
        contenders = axes
        if self.fit.n > 2 * SAMPLED_ROWS and len(axes) > 1:
            rows = np.random.default_rng(0).integers(self.fit.n, size=SAMPLED_ROWS)
            sample = pd.DataFrame(
                np.column_stack([self.observed[rows], *(self.places(a)[rows] for a in axes)])
            )
            sizes = sample.rank().corr()[0].abs().to_numpy()[1:]
            least = np.fmax.reduce([*sizes, LEAST_CORRELATION]) - SAMPLING_ERROR
            contenders = [axis for axis, size in zip(axes, sizes, strict=True) if not size < least]
        ranked = {axis.name: self._clear_correlation(axis, True) for axis in contenders}
        return {axis.name: ranked.get(axis.name, 0.0) for axis in axes}

    @property
    def thinning(self) -> int:
        """A table that is thinned at all is thinned more for many panels, so that the page stays small."""
        usual = super().thinning
        return usual * math.ceil(len(self.axes) / 2) if usual > 1 else 1

    @property
    def _is_alone(self) -> bool:
        return bool(self.lines and not self.lines.has_groups)

    @property
    def line_opposes_most_points(self) -> bool:
        if not (self.lines and self._is_alone and self.looks_straight and self.intercept and self.linear):
            return False
        rise = np.diff(self.lines.curves[0].fitted[[0, -1]]).item()
        is_plain = not (self.weighted or self.fit.instrumented)
        return is_plain and rise * self._rank_correlations[self.lines.axis.name] < 0

    @cached_property
    def turns(self) -> list[TurningPoint]:
        """The turning points of a lone curve, if they can be seen and one has a tenth of the data on each
        side.
        """
        if not (self.lines and self._is_alone):
            return []
        steps = np.diff(self.lines.curves[0].fitted)
        if min(steps[steps > 0].sum(), -steps[steps < 0].sum()) < LEAST_RETURN * np.abs(steps).sum():
            return []
        turns = self.reading(self.axes[0].name).turns
        return turns if any(0.1 <= each.share_above <= 0.9 for each in turns) else []

    @cached_property
    def trend(self) -> Trend | None:
        """The strongest rank correlation, if it is clear and no group in the plot runs the other way."""
        found = self._rank_correlations
        name = max(found, key=lambda name: abs(found[name]), default=None)
        if name is None or not found[name] or (self.turns and abs(found[name]) < STRONG_CORRELATION):
            return None
        curves = self.lines.curves if self.lines and self.lines.has_groups else []
        if any((each.fitted[-1] - each.fitted[0]) * found[name] < 0 for each in curves):
            return None
        return Trend(name, found[name] > 0, self.draws_proportions, len(found) > 1)

    @property
    def has_no_clear_trend(self) -> bool:
        """Whether neither the ranks, nor the values, nor the model's own test shows a trend."""
        if not self._is_alone or self.trend or self._clear_correlation(self.axes[0], of_ranks=False):
            return False
        return not any(each.sign_is_clear for each in self.reading(self.axes[0].name).comparisons)

    @cached_property
    def extremes(self) -> ExtremeLevels | None:
        """For a lone factor, the levels whose marks are highest and lowest, if there are no ties."""
        axis = self.axes[0]
        if len(self.axes) > 1 or not axis.is_levels:
            return None
        y = np.log(self.observed) if self.effects.response.is_logged else self.observed
        counts = self.design.weights if self.is_grouped else np.ones(len(y))
        places = self.places(axis).astype(int)
        means = np.bincount(places, counts * (y - y[0])) / np.bincount(places, counts)
        order, gaps = means.argsort(), np.diff(np.sort(means))
        if len(gaps) == 0 or min(gaps[0], gaps[-1]) <= 1e-9 * np.ptp(means):
            return None
        return ExtremeLevels(axis.name, *(level_text(axis.effect.levels[i]) for i in order[[-1, 0]]))

    @property
    def panel_needs(self) -> list[str]:
        if not self.draws_proportions:
            return ["variables"]
        return ["variables", "fit"] if self.library_can_fit else ["irls"]

    @property
    def fitted_code(self) -> str:
        if not self.library_can_fit:
            return "mu_hat"
        if self.language == "r":
            return "fitted(fit)[fit$prior.weights > 0]" if self.design.zero_weight_rows else "fitted(fit)"
        return f"np.asarray(fit.{'fittedvalues' if self.statsmodels else 'fitted'})"

    @property
    def figure_size(self) -> tuple[float, float]:
        down, across = self.layout(len(self.axes))
        height = {1: 3.2, 2: 2.4, 3: 1.9, 4: 1.55}[across] + self.room_for(self.axes, across)
        return 6.4 if across == 1 else 7.0, round(0.2 + down * height, 2)

    @property
    def point_area(self) -> int:
        return 4 if self.fit.n > 1000 else 16 if self.fit.n < 200 and len(self.axes) < 5 else 8

    def check_lines(self) -> Checks:
        assert self.lines
        yield from self.figure_checks(self.lines)

    def check_panels(self) -> Checks:
        yield from self.data_checks(self.axes[-1])
        if self.draws_proportions:
            yield Close("probability", self.fit.fitted.to_numpy(), 1, digits=3)


def _ranks(values: Array) -> Array:
    """Tied values share their mean rank, and a missing one has none. pandas takes twice as long."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - (counts - 1) / 2)[positions])

"""The lesson `effects`: what each variable does to the response."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.codegen.literals import antilog_code, literal
from reportgen.codegen.wrapping import wrapped
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.effects.comparison_facts import ComparisonFacts, row_label
from reportgen.lessons.effects.comparisons import Comparison, VariableValue, variable_value
from reportgen.lessons.effects.curves import WIDE_RATIO, Curve, LinesFigure, log_ticks
from reportgen.lessons.effects.parabolas import Parabola, parabola
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.facts import Option
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import tex_number
from reportgen.stats import Fit
from reportgen.stats.effects import Combination, Effects
from reportgen.stats.inference.intervals import confidence_level

MOST_VARIABLES = 12
MOST_WORKED = 4
MOST_CURVES = 6
ROOM_TO_MOVE = 1.5  # a normal predictor exceeds it at a variance inflation factor of about 5


class EachVariable(ComparisonFacts[Fit]):
    variable = Option[list[str] | None]()

    @cached_property
    def effects(self) -> Effects:
        return self.situation.effects_of(self.fit, confidence_level(self.options["level"], self.alpha))

    def require(self) -> None:
        if not self.effects.variables:
            refuse(f"the model '{self.model}' has no predictor")
        if not self.comparisons:
            refuse(
                f"the data do not determine the effect of {self.readings[0].name}",
                "Look for an aliased term, or for a value in 'at' at which a term is not defined.",
            )

    @cached_property
    def chosen(self) -> dict[str, list[Any]]:
        inputs = self.effects.inputs
        named = {inputs.variable_named(key): typed for key, typed in (self.options["at"] or {}).items()}
        return {name: list(dict.fromkeys(inputs.values(name, typed))) for name, typed in named.items()}

    @property
    def at_was_given(self) -> bool:
        return bool(self.chosen)

    @cached_property
    def readings(self) -> list[Reading]:
        names = self.variable or self.effects.variables[:MOST_VARIABLES]
        return [self.reading(name) for name in dict.fromkeys(self.effects[name].name for name in names)]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [each for reading in self.readings for each in reading.comparisons]

    @cached_property
    def worked_readings(self) -> list[Reading]:
        """The variables whose comparisons are worked out in the text: the first of each kind."""
        kinds: dict[tuple[str, bool], Reading] = {}
        for each in self.readings:
            if each.highlights:
                kinds.setdefault((each.highlights[0].kind, bool(each.effect.interacts_with)), each)
        return list(kinds.values())[:MOST_WORKED]

    @property
    def has_more_than_worked(self) -> bool:
        return len(self.comparisons) > sum(len(each.highlights) for each in self.worked_readings)

    @property
    def has_logged_variable(self) -> bool:
        return any(each.effect.is_logged for each in self.readings)

    @cached_property
    def entangled(self) -> list[str]:
        """The variables whose quartiles lie further apart than the other predictors leave them room to move.

        The room is `ROOM` standard deviations each way, of what a regression on those predictors leaves.
        """
        R = np.linalg.qr(self.design.X[:, self.fit.kept]).R

        def leaves_the_data(name: str) -> bool:
            quartiles = np.nanpercentile(self.places(self.axis_of(name)), [25, 75]).tolist()
            start, end = self.effects.rows({name: quartiles})[:, self.fit.kept]
            squared_distance = self.fit.n * np.sum(np.linalg.solve(R.T, (end - start) / 2) ** 2)
            return bool(squared_distance > ROOM_TO_MOVE**2 * np.count_nonzero(end - start))

        numeric = (r for r in self.readings if r.highlights and r.fixed and not r.effect.compares_levels)
        return [r.name for r in numeric if not r.effect.interacts_with and leaves_the_data(r.name)]

    @property
    def ignores_overdispersion(self) -> bool:
        return not self.linear and GeneralizedFacts(self.situation).ignores_overdispersion

    @property
    def _base(self) -> float:
        return self.effects.response.log_base or math.e

    @cached_property
    def first_ratio(self) -> SimpleNamespace:
        with np.errstate(over="ignore"):
            return worked(
                lambda change: np.power(self._base, change), change=self.comparisons[0].change.value
            )

    @property
    def power_tex(self) -> str:
        base = "e" if self._base == math.e else tex_number(self._base, 7)
        return f"{base}^{{{tex_number(self.first_ratio.change)}}}"

    def power_code(self, exponent: str) -> str:
        return antilog_code(exponent, self._base, self.language)

    @cached_property
    def elasticities(self) -> list[tuple[Reading, Combination]]:
        response = self.effects.response
        if not response.multiplies or response.multiplies_odds:
            return []
        logged = (each for each in self.readings if each.effect.is_logged and not each.effect.interacts_with)
        return [(each, each.effect.elasticity()) for each in logged if each.comparisons]

    @cached_property
    def parabolas(self) -> list[Parabola]:
        return [
            parabola(self, reading, setting, point)
            for reading in self.readings
            if reading.effect.is_quadratic and not reading.is_in_offset and self.fit.link != "inverse"
            for setting in reading.settings[:MOST_CURVES]
            for point in reading.effect.turning_points(setting)
        ]

    @cached_property
    def mean_comparisons(self) -> list[Comparison]:
        """Changes in probability, or in a mean that no ratio describes."""
        response = self.effects.response
        if not self.has_intervals or not (
            response.only_means or (response.is_probability and response.multiplies)
        ):
            return []
        return [each for reading in self.readings for each in reading.changes_of_mean]

    def probability_changes(self, reading: Reading) -> list[Comparison]:
        """The one change in probability that goes with an odds ratio, if there is just one."""
        found = reading.changes_of_mean if self.effects.response.multiplies_odds else []
        return found if len(found) == 1 else []

    @property
    def usual_values(self) -> list[VariableValue]:
        names = dict.fromkeys(name for each in self.readings for name in each.fixed)
        return [variable_value(self.effects, name, self.held_at[name]) for name in names]

    def mean_settings(self, end: int) -> dict[str, list[Any]]:
        """What varies among the comparisons of means, at their starts (0) or their ends (1)."""
        rows = [
            each.setting | {each.name: (each.start, each.end)[end].value} for each in self.mean_comparisons
        ]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [row.get(name, self.held_at[name]) for row in rows] for name in names}

    @property
    def multipliers_by_label(self) -> str:
        """The statement that lists each comparison's multipliers, in the library's order."""
        order = self.model_code.statsmodels.order if self.statsmodels else slice(None)
        rows = {
            literal(row_label(each), self.language): [float(f"{x:.15g}") for x in each.change.weights[order]]
            for each in self.comparisons
        }
        r = self.language == "r"
        items = [f"{label}{' =' if r else ':'} {literal(row, self.language)}" for label, row in rows.items()]
        return wrapped("multipliers <- rbind(", items, ")") if r else wrapped("multipliers = {", items, "}")

    @cached_property
    def panels(self) -> list[LinesFigure]:
        def settings(reading: Reading) -> list[dict[str, Any]]:
            first = reading.effect.interacts_with[:1]
            values = [value for name in first for value in self.reading(name).values] if first else []
            return [{first[0]: value} for value in values[:MOST_CURVES]] or [{}]

        found = (self.curves_of(each.name, settings(each)) for each in self.readings)
        return [LinesFigure(curves, []) for curves in found if curves]

    @property
    def all_curves(self) -> list[Curve]:
        return [each for panel in self.panels for each in panel.curves]

    @cached_property
    def draws_bands(self) -> bool:
        """Whether the intervals are drawn.

        They are not if one has no end, or if rounding error would spoil it.
        """
        is_finite = all(np.isfinite(each.limits).all() for each in self.all_curves)
        return self.has_intervals and is_finite and self.lost_in(self.design.X[:200, self.fit.kept]) < 11

    @property
    def response_ticks(self) -> list[float]:
        """A log link gets a log axis too, if a plain one would press most of the plot against 0."""
        drawn = [each.limits if self.draws_bands else each.fitted for each in self.all_curves]
        low, high = min(each.min() for each in drawn), max(each.max() for each in drawn)
        is_wide = self.effects.response.link == "log" and low > 0 and WIDE_RATIO < high / low < 1e12
        return log_ticks(low, high) if is_wide else self.ticks_for(*drawn)

    @property
    def legend_lines(self) -> int:
        """The lines of text above the panel that has most."""
        rows = (math.ceil(len(each.curves) / each.legend_columns) for each in self.panels if each.has_legend)
        return max(rows, default=-1) + 1

    @property
    def figure_size(self) -> tuple[float, float]:
        down, across = self.layout(len(self.panels))
        height = {1: 2.9, 2: 2.3, 3: 2.0, 4: 1.55}[across] + 0.22 * self.legend_lines
        height += self.room_for([panel.axis for panel in self.panels], across)
        return 5.6 if across == 1 else 7.0, round(0.2 + down * height, 2)

    def check_ratios(self) -> Checks:
        logs = self.table[:, [0, 2, 3] if self.has_intervals else [0]]
        with np.errstate(over="ignore"):
            table = scale = self._base**logs
        if not self.effects.response.multiplies_odds:
            table = np.column_stack([table, 100 * (table[:, 0] - 1)])
            scale = np.column_stack([scale, 100 * scale[:, 0]])
        lost = self.lost_in(self.multipliers) + self.precision.lost(3 * self.scale_of(self.multipliers).max())
        yield from self.table_checks("ratios", table, scale, self.comparisons, lost)

    def check_turning_point(self) -> Checks:
        points = np.array([each.point.value for each in self.parabolas])
        doubts = [self.scale_of(each.bend.weights) / abs(each.bend.value) for each in self.parabolas]
        widths = [np.abs(self.effects[each.name].range).max() for each in self.parabolas]
        name = "turning_points$turning_point" if self.language == "r" else "turning_points"
        yield Close(name, points, widths, lost=1 + self.precision.lost(np.max(doubts)))
        yield Prints(
            "the table", [points, [h.value for p in self.parabolas for h in p.where if not h.is_level]]
        )

    def check_means(self) -> Checks:
        rows = self.mean_comparisons
        changes = [each.mean_change for each in rows]
        table = np.array(
            [
                [*(m.value for m in row.means), c.value, c.lower, c.upper]
                for row, c in zip(rows, changes, strict=True)
            ]
        )
        lost = 1 + self.lost_in(self.design.X[:200, self.fit.kept])
        yield from self.table_checks("mean_changes", table, np.abs(table).max(), rows, lost)

    def check_library(self) -> Checks:
        table = self.table - np.outer(self.constants, [1, 0, 1, 1])
        values = [table, self.labels_shown(self.comparisons)]
        if self.by_sums:
            values = [self.fit.beta, self.fit.confint(self.effects.level)]
        yield Prints("the library's estimates", values, lost=self.lost_in(self.multipliers))

    def check_plot(self) -> Checks:
        yield from self.curves_checks(self.all_curves, self.draws_bands)

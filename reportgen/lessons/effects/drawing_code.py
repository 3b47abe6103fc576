"""The pieces of Python and R that draw the data and the fitted curves, and the checks on what they draw."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.codegen.literals import antilog_code, column_code, literal, mapping_code
from reportgen.codegen.new_rows import NewRowCode
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import Call, Name, level_text, python_string
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.effects.curves import (
    GRID_POINTS,
    Curve,
    LinesFigure,
    VariableAxis,
)
from reportgen.lessons.effects.drawing import FIGURE_CHARACTERS, DrawingFacts
from reportgen.lessons.facts import F
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.stats.effects.shapes import logarithm
from reportgen.stats.formula.definitions import model_columns


class DrawingCodeFacts(DrawingFacts[F]):
    def heights_code(self, observed: str) -> str:
        larger = "pmax" if self.language == "r" else "np.maximum"
        return f"{larger}({observed}, {self.height_of_zeros})" if self.lifts_zeros else observed

    @property
    def observed_code(self) -> str:
        """Code for the responses on the data's own scale. It needs the stage `variables`."""
        if self.draws_rates:
            return f"y / {antilog_code('offset', math.e, self.language)}"
        y, base = "y + offset" if self.linear and self.has_offset else "y", self.effects.response.log_base
        return antilog_code(y, base, self.language) if base else y

    def mean_code(self, eta: str) -> str:
        base = self.effects.response.log_base
        return antilog_code(eta, base, self.language) if base else self.family_code.mean(eta)

    def places_code(self, axis: VariableAxis) -> str:
        column, levels = (
            column_code("rows", axis.name, self.language),
            axis.effect.levels if axis.is_levels else (),
        )
        if levels and self.language == "r":
            texts = [literal(level_text(level), "r") for level in levels]
            return wrapped(f"match(as.character({column}), c(", texts, ")) - 1", fill=True)
        if levels:
            return f"pd.Index({self.new_code.values(levels)}).get_indexer({column})"
        # A student's file may hold only the logarithm that the model uses.
        for name, node in self.effects.inputs.computed.items():
            found = logarithm(node) if isinstance(node, Call) and name not in self.design.derived else None
            if found and found[0] == Name(axis.name) and axis.name not in model_columns(self.design):
                column = antilog_code(column_code("rows", name, self.language), found[1], self.language)
        return column if self.language == "r" else f"np.asarray({column}, float)"

    def numbers_code(self, name: str) -> str:
        """The values of a numeric column on the rows used, whether or not it is one of the variables."""
        is_variable = name in self.effects.variables and not self.axis_of(name).is_levels
        return (
            self.places_code(self.axis_of(name)) if is_variable else column_code("rows", name, self.language)
        )

    def group_code(self, line: Curve) -> str:
        """Which observations belong to a curve."""
        columns = {column_code("rows", each.name, self.language): each for each in line.where}
        if self.language == "r":
            tests = [f"as.character({code}) == {literal(each.text, 'r')}" for code, each in columns.items()]
        else:
            tests = [f"{code} == {self.value_code(each.value)}" for code, each in columns.items()]
        return tests[0] if len(tests) == 1 else " & ".join(f"({test})" for test in tests)

    def frame_arguments(self, axis: VariableAxis, across: int = 1) -> str:
        """What follows the title in a call to `frame`."""
        equals = " = " if self.language == "r" else "="
        width = FIGURE_CHARACTERS // across - 4
        levels = axis.labels if axis.is_levels else []
        given = {"levels": levels, "turned": axis.is_crowded(width), "ticks": axis.ticks_within(width)}
        return "".join(f", {key}{equals}{literal(x, self.language)}" for key, x in given.items() if x)

    @cached_property
    def new_code(self) -> NewRowCode:
        inputs = self.effects.inputs
        # Every level must be there, and numbers as the whole numbers that they may be typed as.
        names = [name for name in inputs.categories if name in inputs.table]
        firsts = {
            0,
            *(i for name in names for i in np.flatnonzero(~inputs.table[name].duplicated()).tolist()),
        }
        rows = self.design.data.iloc[self.design.rows[sorted(firsts)]][[*inputs.table, *inputs.computed]]
        return self.model_code.new_rows(pd.concat([rows, inputs.rows(self.held_at)]))

    @cached_property
    def library_can_fit(self) -> bool:
        """Whether the library can fit the model.

        If not, a generalized model's curves come from the estimates made by hand.
        """
        if self.linear:
            return not self.statsmodels or self.model_code.statsmodels.is_possible
        return GeneralizedFacts(self.situation).library_agrees

    @property
    def curve_needs(self) -> list[str]:
        """The stages that drawing a curve needs. The matrices bring the functions for splines and trends."""
        if self.by_sums:
            return ["sums-variance"]
        if not self.library_can_fit:
            return ["covariance"]
        variables = self.design.variables.values()
        has_functions = any(
            each.ordered or each.label.startswith(("ns", "bs", "splines::")) for each in variables
        )
        return ["matrices"] * has_functions + ["variables", "fit"]

    def value_code(self, value: Any) -> str:
        """Code for one value or a list.

        In Python a number is a float, so that it can be raised to any power.
        """
        if self.language == "r":
            return self.new_code.values(value if isinstance(value, list) else [value])
        if isinstance(value, list):
            return f"[{', '.join(map(self.value_code, value))}]"
        return repr(value) if isinstance(value, float) else self.new_code.values([value])[1:-1]

    def values_code(self, values: Mapping[str, Any], start: str = "") -> str:
        """A dict or a list of values by variable, after `start`."""
        items = [mapping_code({name: self.value_code(x)}, self.language) for name, x in values.items()]
        if self.language == "r":
            return wrapped(f"{start}list(", [item[5:-1] for item in items], ")", fill=True)
        return wrapped(f"{start}{{", [item[1:-1] for item in items], "}", fill=True)

    def along_code(self, line: Curve) -> str:
        """Code for the places of a curve's points along its axis."""
        if line.axis.is_levels:
            places = literal(line.places, self.language)
            return places if self.language == "r" else f"np.array({places})"
        low, high = (literal(line.values[i], self.language) for i in (0, -1))
        if self.language == "python":
            return f"np.{'geomspace' if line.axis.ticks else 'linspace'}({low}, {high}, {GRID_POINTS})"
        steps = f"seq(0, 1, length.out = {GRID_POINTS})"
        if line.axis.ticks:
            return f"pmin({low} * ({high} / {low})^{steps}, {high})"
        return f"seq({low}, {high}, length.out = {GRID_POINTS})"

    def setting_code(self, line: Curve) -> str:
        """The values that vary on a curve, where `along` holds its places."""
        codes = {line.axis.name: self.value_code(line.values) if line.axis.is_levels else "along"}
        return mapping_code(
            codes | {each.name: self.value_code(each.value) for each in line.where}, self.language
        )

    def needs_usual_values(self, curves: Sequence[Curve]) -> bool:
        """Whether new rows need columns besides those that the curves give values to."""
        given = [{each.axis.name, *(held.name for held in each.where)} for each in curves]
        return bool(self.effects.inputs.computed) or any(set(self.held_at) - each for each in given)

    @property
    def is_plain_line(self) -> bool:
        """Whether the fitted value is just the intercept plus the slope times a column of the data."""
        if not self.is_line or self.has_offset or self.effects.inputs.computed:
            return False
        (variable,) = self.design.variables.values()
        return isinstance(variable.node, Name) and not self.axis_of(variable.node.name).is_levels

    def library_estimates(self, with_covariance: bool) -> str:
        """Statements that take `beta` and `covariance` from the library's fit, in our columns' order."""
        if not self.library_can_fit:
            assign = "<-" if self.language == "r" else "="
            return f"beta {assign} beta_hat\ncovariance {assign} cov_beta"
        if self.language == "r":
            covariance = self.model_code.r_vcov("fit")
            if self.fit.aliased:
                covariance += "[names(beta), names(beta)]"
            lines = ["beta <- na.omit(coef(fit))" if self.fit.aliased else "beta <- coef(fit)"]
            return "\n".join(lines + [f"covariance <- {covariance}"] * with_covariance)
        if not self.statsmodels:
            return "beta, covariance = fit.beta, fit.covariance" if with_covariance else "beta = fit.beta"
        names = [python_string(name) for name in self.model_code.statsmodels.names]
        lines = [wrapped("terms = [", names, "]", fill=True), "beta = fit.params[terms].to_numpy()"]
        return "\n".join(
            lines + ["covariance = fit.cov_params().loc[terms, terms].to_numpy()"] * with_covariance
        )

    def critical_code(self, df: str) -> str:
        tail = literal(round((1 + self.effects.level) / 2, 15), self.language)
        if self.fit.letter == "z":
            return f"qnorm({tail})" if self.language == "r" else f"stats.norm.ppf({tail})"
        df = df if self.fit.df_test == self.fit.df_residual else literal(self.fit.df_test, self.language)
        return f"qt({tail}, {df})" if self.language == "r" else f"stats.t.ppf({tail}, {df})"

    def data_checks(self, last_drawn: VariableAxis) -> Checks:
        yield Close("observed", self.observed, np.abs(self.observed).max())
        # A column that is recovered from its stored logarithm has the rounding of the file.
        places = self.places(last_drawn)
        yield Close(
            "place", places, np.nanmax(np.abs(places)), digits=1 if self.effects.inputs.computed else None
        )

    def figure_checks(self, figure: LinesFigure) -> Checks:
        yield from self.curves_checks(figure.curves)
        if figure.shows_data:
            yield from self.data_checks(figure.axis)

    def curves_checks(self, curves: Sequence[Curve], with_bands: bool = False) -> Checks:
        """Check the curves to the digits that a plot can show, and that a library's stopping rule keeps."""
        if not curves:
            return
        parts = [
            np.vstack([each.fitted, each.limits]) if with_bands else each.fitted[None] for each in curves
        ]
        expected = np.hstack(parts).T
        scale = np.maximum(np.abs(expected).max(axis=1, keepdims=True), np.abs(expected[:, 0]).max())
        yield Close(
            "drawn" if self.language == "r" else "np.hstack(drawn).T", expected, scale, 3 - with_bands
        )

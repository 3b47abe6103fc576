"""Predictions at new values, with intervals for the mean and for one new observation."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from reportgen.codegen.new_rows import NewRowCode
from reportgen.expressions import r_name
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.effects.comparisons import VariableValue
from reportgen.lessons.effects.readings import successes_of
from reportgen.lessons.inference.forecast_facts import ForecastFacts
from reportgen.lessons.inference.new_leverage import line_leverage_tex, matrix_leverage_tex
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import tex_factor, tex_number
from reportgen.stats.inference.intervals import digits_apart

HIGH_LEVERAGE = 3  # times the mean
MOST_NAMED = 4
MOST_TERMS_WRITTEN = 5


class Limits(NamedTuple):
    estimate: float
    lower: float
    upper: float
    lower_one: float = math.nan
    upper_one: float = math.nan


class Prediction(ForecastFacts):
    @property
    def has_several_points(self) -> bool:
        return len(self.points.new) > 1

    @property
    def first(self) -> Limits:
        return Limits(*self.points.limits[0])

    # The first point, in words.

    @property
    def named_values(self) -> list[VariableValue]:
        """All the variables or, if they are many, those that `at` gives."""
        names, new = self._variables, self.points.new
        names = names if len(names) <= MOST_NAMED else [n for n in names if n not in self.found.filled]
        return [
            VariableValue(name, new[name].tolist()[0], name in self.found.inputs.categories) for name in names
        ]

    @property
    def has_unnamed_values(self) -> bool:
        return len(self.named_values) < len(self._variables)

    @property
    def at_commonest(self) -> list[str]:
        return list(filter(self.found.inputs.is_counted, self.found.filled))

    @property
    def at_median(self) -> list[str]:
        return [name for name in self.found.filled if name not in self.at_commonest]

    @property
    def is_all_but_certain(self) -> bool:
        """Whether the fitted probability is printed as 1."""
        return self.fit.family.of_trials and round(self.first.estimate, self.estimate_digits) == 1

    @property
    def estimate_digits(self) -> int:
        return digits_apart(self.first.lower, self.first.upper)

    @property
    def counts_trials(self) -> bool:
        return self.generalized.counts_trials

    @property
    def successes(self) -> str:
        return successes_of(self.design)

    @property
    def has_levels(self) -> bool:
        return self.generalized.has_levels

    @property
    def response_with_unit(self) -> str:
        """The column whose unit the mean has. A probability has none."""
        return "" if self.fit.family.of_trials else self.response

    # Formulas, and the same with the numbers put in.

    @property
    def plus_offset(self) -> str:
        return " + o_0" * self.has_offset

    @property
    def over_weight(self) -> str:
        return " / w_0" * self.weighted

    @property
    def h_tex(self) -> str:
        if self.by_sums:
            return r"1/n + (x_0 - \bar x)^2 / S_{xx}" if self.is_line else "1 / n_j"
        weights = "" if self.linear else r"\mm{W}"
        return rf"\vv{{x}}_0\T(\X\T{weights}\X)^{{-1}}\vv{{x}}_0"

    @cached_property
    def h_with_numbers(self) -> str:
        """The formula `h_tex` at the first point, or nothing if it would be too long to work by hand."""
        x, wanted = self.points.X[0], self.for_mean.h
        if self.by_sums and self.is_one_way:
            return f"1/{round(1 / self.points.h[0])}"
        if self.by_sums:
            return line_leverage_tex(self.fit, x[1], wanted)
        return matrix_leverage_tex(self.fit.V, x, wanted)

    @cached_property
    def sum_tex(self) -> str:
        """The linear predictor at the first point: a sum if it is short, and its value."""
        x, mean = self.points.X[0], self.points.mean
        value = float(mean.estimate[0])
        digits = 4 if self.fit.perfect else digits_apart(mean.lower[0], mean.upper[0])
        pairs = [(float(b), float(each)) for b, each in zip(self.fit.beta, x, strict=True) if each]
        if self.has_offset:
            pairs.append((value - float(x @ self.fit.beta), 1.0))
        is_lost = abs(value) < 1e-9 * sum(abs(b * each) for b, each in pairs)
        if is_lost or not 1 < len(pairs) <= MOST_TERMS_WRITTEN or (self.by_sums and self.is_one_way):
            return tex_number(value, digits)
        operands = {f"{letter}{j}": pair[i] for j, pair in enumerate(pairs) for i, letter in enumerate("bx")}
        places = range(len(pairs))
        shown = vars(worked(lambda **o: sum(o[f"b{j}"] * o[f"x{j}"] for j in places), digits, **operands))
        terms = [
            tex_number(shown[f"b{j}"]) + rf" \times {tex_factor(shown[f'x{j}'])}" * (pairs[j][1] != 1)
            for j in places
        ]
        return f"{' + '.join(terms).replace('+ -', '- ')} = {tex_number(shown['result'])}"

    def _worked(self, formula: Any, **operands: float) -> SimpleNamespace:
        return worked(formula, min(self.digits, 4), star=self.points.mean.critical, **operands)

    @cached_property
    def margin(self) -> SimpleNamespace:
        return self._worked(lambda star, se: star * se, se=self.points.mean.std_error[0])

    @property
    def _spread(self) -> dict[str, float]:
        return {"sigma": math.sqrt(self.fit.dispersion), "h": self.points.h[0]}

    @cached_property
    def for_mean(self) -> SimpleNamespace:
        return self._worked(lambda star, sigma, h: star * sigma * math.sqrt(h), **self._spread)

    @cached_property
    def for_one(self) -> SimpleNamespace:
        assert self.points.single
        own = self.points.single.std_error[0] ** 2 / self.fit.dispersion - self.points.h[0]
        return self._worked(
            lambda star, sigma, h, own: star * sigma * math.sqrt(own + h),
            own=own if self.weighted else 1,
            **self._spread,
        )

    # What the intervals say.

    @property
    def unlogged(self) -> Limits | None:
        """The first point's limits on the data's own scale, if the response is a logarithm."""
        base = self.effects.response.log_base
        if not base or base < 1 or np.abs(self.points.limits[0]).max() * math.log(base) > 700:
            return None
        return Limits(*base ** self.points.limits[0])

    @property
    def leaves_the_possible_range(self) -> bool:
        low, high = self.fit.family.means
        return self.first.lower < low or self.first.upper > high

    @property
    def reaches_below_zero(self) -> bool:
        return self.first.lower_one < 0 <= self.design.y.min()

    @property
    def can_extrapolate(self) -> bool:
        """Whether a new point can lie outside the data.

        It cannot with one factor, whose every level has been observed.
        """
        kinds = [variable.kind for variable in self.design.variables.values()]
        return not self.fit.perfect and self.fit.df_model > 0 and kinds != ["factor"]

    @property
    def can_hide_extrapolation(self) -> bool:
        return len(self.effects.variables) > 1

    @property
    def outside(self) -> list[int]:
        """The points that lie outside the range of a predictor, counted from 1."""
        return [i + 1 for i in self.found.outside]

    @property
    def beyond_range(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.found.outside.values() for name in names))

    @property
    def hidden(self) -> list[int]:
        return [i + 1 for i in self.found.hidden if self.can_hide_extrapolation]

    @property
    def has_little_support(self) -> bool:
        """Whether hardly any observation is as far out: 1 in 100, or in a small sample one distant row."""
        found = self.found
        is_distant = self.points.h.max() > HIGH_LEVERAGE * found.h_mean
        return not self.outside and 0 < found.farther <= max(self.fit.n / 100, 1 if is_distant else 0)

    # The code.

    @cached_property
    def new_code(self) -> NewRowCode:
        return self.model_code.new_rows(self.found.all_rows)

    @property
    def new_table(self) -> str:
        return self.new_code.table(self.points.new, self.found.inputs.computed)

    @property
    def estimate_stage(self) -> str:
        if self.by_sums:
            return "line" if self.is_line else "group-means"
        return "estimate" if self.linear else "irls"

    @property
    def has_library(self) -> bool:
        if not self.library_finds_the_fit:
            return False
        if self.language == "r":
            return self.new_code.r_predict_is_safe
        is_awkward = self.precision.qr or (self.linear and self.has_offset)
        return not (self.statsmodels and (is_awkward or (self.by_sums and self.library_needs_rows)))

    @property
    def library_needs_rows(self) -> bool:
        """Whether statsmodels was given arrays, so it cannot code new values."""
        return self.statsmodels and not self.model_code.statsmodels.formula

    @property
    def library_gives_intervals(self) -> bool:
        """Whether the library's prediction comes with an interval.

        R's predict() knows nothing of `vcov`, and statsmodels has no t interval for a glm.
        """
        if self.fit.perfect or (self.statsmodels and not self.linear and self.uses_t):
            return False
        return self.uses_our_library or not self.fit.vcov

    @property
    def library_gives_both(self) -> bool:
        """Whether the library also gives the interval for one observation.

        Our own predict() takes a new row's weight to be 1.
        """
        return (
            self.library_gives_intervals
            and self.is_classical
            and not (self.weighted and self.uses_our_library)
        )

    @property
    def r_newdata(self) -> str:
        """The new table for R's predict(), which wants a factor where the data have one."""
        new, data = self.points.new, self.design.data
        names = [
            r_name(name)
            for name in new
            if data[name].dtype == "category" and not isinstance(new[name].tolist()[0], str)
        ]
        return (
            f"transform(new, {', '.join(f'{name} = factor({name})' for name in names)})" if names else "new"
        )

    # The checks.

    def check_prediction(self) -> Checks:
        points = self.points
        if not self.by_sums:
            yield Close("X_new", points.X, np.abs(self.design.X).max(axis=0)[list(self.fit.kept)])
        yield Close("y_new", points.limits[:, 0], self._scale(points)[:, 0])
        yield Prints("the new values", [points.new.select_dtypes("number"), points.limits[:, 0]], digits=5)

    def check_intervals(self) -> Checks:
        yield Close("limits", self.points.limits, self._scale(self.points), lost=self._lost)

    def check_library(self) -> Checks:
        yield Prints("the library's prediction", [self.points.limits], scale=[self._scale(self.points)])

    check_library_one = check_library

    def check_leverage(self) -> Checks:
        yield Close("h_new", self.points.h, self.found.h_max)
        yield Close("h_max", self.found.h_max)

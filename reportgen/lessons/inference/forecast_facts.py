"""The points that the lesson on prediction is about, and the plot of its intervals along one variable."""

import math
from functools import cached_property

import numpy as np

from reportgen.codegen.literals import antilog_code
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.effects.curves import log_ticks
from reportgen.lessons.effects.drawing_code import DrawingCodeFacts
from reportgen.lessons.inference.forecasts import Band, Forecast, Predictions, forecast
from reportgen.lessons.inference.interval_facts import IntervalFacts
from reportgen.stats import Fit
from reportgen.stats.fitting.compensated import Array

MOST_DOTS = 5000


class ForecastFacts(IntervalFacts[Fit]):
    @cached_property
    def found(self) -> Forecast:
        return forecast(self.fit, self.options["at"], self.level)

    def require(self) -> None:
        _ = self.found  # a mistake in `at` is an error whichever parts are shown

    @property
    def points(self) -> Predictions:
        return self.found.points

    @property
    def band(self) -> Band | None:
        return self.found.band

    @cached_property
    def _variables(self) -> list[str]:
        return list(self.found.inputs.table.columns)

    def _scale(self, points: Predictions) -> Array:
        """The size, on the response's scale, against which the digits of each limit are counted."""
        margin = 0 if self.fit.perfect else (points.single or points.mean).margin
        size = (np.abs(points.X) @ self.precision.beta_scale + margin)[:, None]
        if self.fit.link == "identity":
            return size
        # Near the pole of the inverse link, an end of the interval is far more sensitive than its centre.
        sensitivity = points.limits**2 if self.fit.link == "inverse" else points.limits
        return size * sensitivity + 1e-6 * self.fit.family.of_trials

    @property
    def _lost(self) -> int:
        """A sum over a robust covariance matrix cancels digits that the QR factors would keep."""
        return self.precision.lost(self.fit.condition) if self.fit.vcov and self.precision.qr else 0

    # The plot.

    @property
    def has_other_variables(self) -> bool:
        return len(self._variables) > 1

    @property
    def marks_the_data(self) -> bool:
        return (
            bool(self.band and self.band.continuous) and self.fit.n <= MOST_DOTS and self.has_other_variables
        )

    @property
    def draws_the_data(self) -> bool:
        return self.fit.n <= MOST_DOTS and not self.has_other_variables

    @property
    def sizes_by_trials(self) -> bool:
        return self.fit.family.of_trials and self.weighted

    @property
    def across(self) -> str:
        """Code for the data's values of the variable that the band runs along."""
        assert self.band
        return DrawingCodeFacts(self.situation).numbers_code(self.band.column)

    @property
    def observed(self) -> str:
        """Code for the responses as given."""
        y = "y_given" if self.linear and self.weighted else "y"
        return f"({y} + offset)" if self.linear and self.has_offset else y

    @cached_property
    def on_log_axis(self) -> bool:
        base = self.effects.response.log_base
        return bool(
            base and self.band and np.abs(self.band.predictions.limits).max() * abs(math.log(base)) < 300
        )

    @property
    def ticks(self) -> dict[str, list[float]]:
        """Round values for each axis, x or y, that is logarithmic."""
        assert self.band
        band, ticks = self.band, {}
        if band.is_logged:
            ticks["x"] = log_ticks(band.values[0], band.values[-1])
        if self.on_log_axis:
            limits = self.effects.response.mean(band.predictions.limits)
            ticks["y"] = log_ticks(limits.min(), limits.max())
        return ticks

    def unlog(self, code: str) -> str:
        """Code for values of the response as the plot shows them."""
        base = self.effects.response.log_base
        return antilog_code(code, base, self.language) if base and self.on_log_axis else code

    @property
    def plotted_response(self) -> str:
        return self.effects.response.name if self.on_log_axis else self.response

    @property
    def response_axis(self) -> str:
        return "probability" if self.fit.family.of_trials else self.naming.axis(self.plotted_response)

    def check_plot(self) -> Checks:
        assert self.band
        limits, scale = self.band.predictions.limits, self._scale(self.band.predictions)
        if self.on_log_axis:
            limits = self.effects.response.mean(limits)
            scale = 3 * scale * limits
        yield Close("band", limits, scale, lost=self._lost)

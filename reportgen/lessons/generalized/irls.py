"""Fitting a generalized model by iteratively reweighted least squares."""

from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.basics.equation import linear_predictor_tex
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.intervals import digits_apart

MOST_STEPS = 5
MOST_COLUMNS = 6


class Irls(GeneralizedFacts):
    @property
    def variance_tex(self) -> str:
        """The variance of a response, in terms of vᵢ."""
        over = " / w_i" * (self.fit.grouped or (self.weighted and self.fit.family.estimates_dispersion))
        return r"\new\phi\, " * self.fit.family.estimates_dispersion + f"v_i{over}"

    @property
    def minus_offset(self) -> str:
        return " - o_i" * self.has_offset

    @cached_property
    def _path(self) -> list[tuple[Array, float]]:
        return self.irls_route.follow(self.irls_route.X, self.irls_route.offset)

    def require(self) -> None:
        if not self._path:
            refuse(
                "the plain steps of reweighted least squares do not settle on this model",
                "Look for extreme values in the predictors, or use the family's usual link.",
            )

    @property
    def steps(self) -> int:
        """How many iterations the table shows."""
        return min(len(self._path), MOST_STEPS)

    @property
    def columns(self) -> int:
        return min(self.fit.rank, MOST_COLUMNS)

    @property
    def is_wide(self) -> bool:
        return self.columns < self.fit.rank

    @property
    def deviance_heading(self) -> str:
        return "model_deviance" if "deviance" in self.fit.names else "deviance"

    @property
    def has_errors(self) -> bool:
        return not self.fit.perfect

    @property
    def equation(self) -> str:
        return linear_predictor_tex(self)

    @property
    def means_differ(self) -> bool:
        return bool(np.ptp(self.fit.fitted) > 1e-6 * np.abs(self.fit.fitted).max())

    @property
    def lowest(self) -> float:
        return float(self.fit.fitted.min())

    @property
    def highest(self) -> float:
        return float(self.fit.fitted.max())

    @property
    def range_digits(self) -> int:
        """The digits that tell the lowest fitted mean from the highest."""
        return max(3, digits_apart(self.lowest, self.highest) - 1)

    @property
    def reaches_almost_one(self) -> bool:
        return self.fit.family.of_trials and self.highest > 0.9995

    @property
    def reaches_almost_zero(self) -> bool:
        return self.fit.family.of_trials and self.lowest < 0.0005

    @property
    def has_one_predictor(self) -> bool:
        """Whether η is a straight line in the last column of X, which is a number from the data."""
        kinds = [variable.kind for variable in self.design.variables.values()]
        return kinds == ["numeric"] and self.fit.df_model == 1 and not self.has_offset

    @property
    def x_axis(self) -> str:
        return self.naming.axis(self.fit.names[-1])

    @property
    def y_axis(self) -> str:
        level = f" is {self.design.response_levels[1]}" if self.has_levels else ""
        return self.naming.axis(self.response) + level

    @property
    def _std_errors(self) -> Array:
        return self.fit.std_error_of(np.eye(self.fit.rank))

    @cached_property
    def asked_row(self) -> SimpleNamespace:
        """The observation that the exercises follow: one whose fitted mean is not extreme."""
        fit, offsets = self.fit, self.design.offset
        i = int(np.argsort(fit.fitted.to_numpy(), kind="stable")[fit.n // 3])
        eta, offset = fit.linear_predictor.iloc[i], 0 if offsets is None else offsets[i]

        def mean(eta: float) -> float:
            return float(fit.link.mean(np.array([eta]))[0])

        def slope(eta: float) -> float:
            return float(fit.link.slope(np.array([eta]))[0])

        def working(eta: float, y: float, offset: float) -> float:
            return eta - offset + (y - mean(eta)) / slope(eta)

        z = eta - offset + np.asarray(fit.working_residuals)[i]
        step = solved(z, working, eta=eta, y=self.design.y[i], offset=offset)
        # The two terms may nearly cancel, and the student has rounded the mean in one of them.
        tolerance = max(abs(z), abs(eta - offset)) / 100 or 0.01
        if fit.link == "probit":  # a student has no tables, so the mean and the slope are given
            given = {"eta": eta, "y": self.design.y[i], "offset": offset, "mu": mean(eta), "rate": slope(eta)}
            step = solved(z, lambda eta, y, offset, mu, rate: eta - offset + (y - mu) / rate, **given)
            return SimpleNamespace(mean=None, mu=step.mu, slope=step.rate, step=step, tolerance=tolerance)
        fitted = solved(fit.fitted.iloc[i], mean, eta=step.eta)
        return SimpleNamespace(
            mean=fitted, mu=fitted.result, slope=slope(eta), step=step, tolerance=tolerance
        )

    def check_iterations(self) -> Checks:
        fit = self.fit
        yield Close("beta_hat", fit.beta, self.precision.beta_scale, digits=8)
        yield Close("deviance_of(eta_hat)", fit.deviance, self._scale, digits=8)
        estimates, deviances = zip(*self._path[: self.steps], strict=True)
        yield Close("path", estimates, self.precision.beta_scale, digits=6)
        yield Close("deviances", deviances, self._scale, digits=6)

    @property
    def _scale(self) -> float:
        return deviance_scale(self.fit)

    def check_errors(self) -> Checks:
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale, digits=8)
        yield Close("std_errors", self._std_errors, digits=7)

    def check_library(self) -> Checks:
        scale = float(self.precision.beta_scale.min())
        yield Prints("the library's estimates", [self.fit.beta, self._std_errors], scale=scale)

    def check_curve(self) -> Checks:
        ends = "range(curve)" if self.language == "r" else "[curve.min(), curve.max()]"
        yield Close(ends, [self.lowest, self.highest], abs(self.highest), digits=6)

"""The sampling distribution of one coefficient, by simulation from the fitted model."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Holds, Prints
from reportgen.lessons.resampling import simulation
from reportgen.lessons.resampling.draws import NORMAL
from reportgen.lessons.resampling.replicates import ReplicateFacts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.inference.distributions import t_quantile

_CLAIM = "the simulated errors are independent and normal with the fitted variance, and each {} has its own"


class SamplingDistribution(ReplicateFacts):
    usual_count = 10_000

    @cached_property
    def true_sd(self) -> SimpleNamespace:
        v = float(self.fit.V[self.j, self.j])
        return worked(lambda sigma, v: sigma * math.sqrt(v), sigma=self.fit.sigma, v=v)

    @property
    def critical(self) -> float:
        return -self.fit.quantile((1 - self.level) / 2)

    @cached_property
    def _estimates(self) -> Array:
        return np.asarray(self.value("simulation", "estimates"))

    @cached_property
    def _std_errors(self) -> Array:
        return np.asarray(self.value("simulation", "std_errors"))

    @cached_property
    def found(self) -> simulation.Sampling:
        return simulation.sampling(self.fit, self.j, self._estimates, self._std_errors, self.level)

    @property
    def first_misses(self) -> int:
        return 50 - int(self.found.covers[:50].sum())

    @property
    def _sd(self) -> float:
        return self.fit.sigma * math.sqrt(self.fit.V[self.j, self.j])

    @cached_property
    def asked_reach(self) -> SimpleNamespace:
        z = -t_quantile((1 - self.level) / 2, math.inf)
        return solved(z * self._sd, lambda z, sd: z * sd, z=z, sd=self.fit.std_error[self.fit.names[self.j]])

    @cached_property
    def asked_sd(self) -> SimpleNamespace:
        """An exercise on the standard deviation that four times the data would give."""
        return solved(self._sd / 2, lambda sd: sd / math.sqrt(4), sd=self.asked_reach.sd)

    @cached_property
    def asked_misses(self) -> SimpleNamespace:
        return solved(
            self.count * (1 - self.level), lambda B, level: B - B * level, B=self.count, level=self.level
        )

    def _as_drawn(self, chunk: str, name: str, values: Array, digits: int, which: int = 0) -> Holds:
        return self.begin_as_drawn(
            _CLAIM.format(name),
            values,
            self.first_draws(chunk, NORMAL),
            lambda z: simulation.refit(self.fit, self.j, self.fit.sigma * z)[which],
            self._sd,
            digits,
        )

    def check_simulation(self) -> Checks:
        scale, digits = self.precision.beta_scale[self.j], self.kept_digits
        yield self._as_drawn("simulation", "estimate", self._estimates, digits)
        yield self._as_drawn("simulation", "standard error", self._std_errors, digits, which=1)
        estimate, std_error = simulation.refit(self.fit, self.j, self.value("simulation", "errors"))
        last = self.at(self.count - 1)
        yield Close(f"estimates[{last}]", estimate, scale, digits, lost=2)
        yield Close(f"std_errors[{last}]", std_error, self._sd, digits, lost=2)
        yield Equal("replicates", self.count)
        yield Close("true_value", self.estimate, scale, digits)
        yield Close("true_sd", self._sd, digits=digits)
        yield Close("simulated_mean", self.found.mean, self._sd)
        yield Close("simulated_sd", self.found.sd, digits=4)

    def check_coverage(self) -> Checks:
        yield Close("margins", self.critical * self._std_errors)
        yield Close("coverage", self.found.coverage, 1)

    def check_library(self) -> Checks:
        refitted = self.value("library", "refitted")
        yield self._as_drawn("library", "library estimate", refitted, self.precision.uncentred_digits)
        yield Prints("the library's simulation", simulation.mean_and_sd(refitted), scale=self._sd, digits=4)

    def check_plot(self) -> Checks:
        estimates, margins = self._estimates[:50], self.critical * self._std_errors[:50]
        yield Close("lower", estimates - margins, self._sd)
        yield Close("upper", estimates + margins, self._sd)

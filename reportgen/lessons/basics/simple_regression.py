"""The least-squares line, from means and sums."""

from functools import cached_property
from types import SimpleNamespace

from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats.fitting.compensated import Array


class SimpleRegression(LinearFacts):
    def require(self) -> None:
        if not self.intercept or self.fit.rank != 2:
            refuse(
                f"simple regression needs an intercept and one predictor, but the model '{self.model}' is"
                f" {self.design.formula}",
                "Use the lesson least-squares, which fits any linear model.",
            )

    @property
    def predictor(self) -> str:
        return self.fit.names[1]

    @property
    def x(self) -> Array:
        return self.design.X[:, self.fit.kept[1]]

    @property
    def _S_xx(self) -> float:
        return float(self.fit.R[1, 1] ** 2)

    @cached_property
    def slope(self) -> SimpleNamespace:
        S_xy = self.fit.beta[1] * self._S_xx
        return worked(lambda xy, xx: xy / xx, min(self.digits, 4), xy=S_xy, xx=self._S_xx)

    @cached_property
    def height(self) -> SimpleNamespace:
        intercept, slope = self.fit.beta
        x_bar = self.fit.R[0, 1] / self.fit.R[0, 0]
        y_bar = intercept + slope * x_bar
        return worked(lambda y, slope, x: y - slope * x, min(self.digits, 4), y=y_bar, slope=slope, x=x_bar)

    @property
    def is_flat(self) -> bool:
        return self.fit.reg_ss <= 1e-20 * self.fit.tss

    @property
    def zero_is_outside_the_data(self) -> bool:
        return bool(self.x.min() > 0 or self.x.max() < 0)

    def check_estimates(self) -> Checks:
        beta, scale = self.fit.beta, self.precision.beta_scale
        yield Close("S_xy", beta[1] * self._S_xx, scale[1] * self._S_xx)
        yield Close("S_xx", self._S_xx)
        yield Close(self.b1, beta[1], scale[1])
        yield Close(self.b0, beta[0], scale[0])

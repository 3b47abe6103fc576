"""Ridge regression."""

from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.choosing.penalized import PenalizedFacts
from reportgen.lessons.subject import refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats.choosing.ridge_regression import STEPS_A_DECADE, Ridge, ridge

SLIGHT_GAIN = 0.01


class RidgeRegression(PenalizedFacts):
    steps_a_decade = STEPS_A_DECADE

    def require(self) -> None:
        with refusing():
            _ = self.result

    @cached_property
    def result(self) -> Ridge:
        return ridge(self.fit, self.lambda_)

    @property
    def uses_decomposition(self) -> bool:
        """Whether solving the normal equations would lose digits."""
        return self.precision.qr or self.is_wide

    @property
    def df_left_tex(self) -> str:
        return "n - 1" if self.result.counts_intercept else "n"

    @cached_property
    def least_gcv(self) -> SimpleNamespace:
        result = self.result
        n, df = self.fit.n - result.counts_intercept, result.df_at(result.best_penalty)
        rss = float(result.gcv.min()) * (n - df) ** 2
        return worked(lambda rss, n, df: rss / (n - df) ** 2, min(4, self.digits), rss=rss, n=n, df=df)

    @property
    def gain(self) -> float:
        """The share by which the least GCV is below that of least squares."""
        return 1 - float(self.result.gcv.min()) / self.result.gcv_at(0)

    @property
    def gains_little(self) -> bool:
        return self.gain < SLIGHT_GAIN

    @property
    def finds_nothing(self) -> bool:
        return bool(self.result.best_penalty == self.result.penalties[-1])

    @property
    def wants_no_penalty(self) -> bool:
        return bool(self.result.best_penalty == self.result.penalties[0])

    @property
    def flipped(self) -> list[str]:
        """The slopes whose sign is not that of least squares."""
        if self.is_wide:
            return []
        beta, shrunk, scale = self.fit.beta, self.result.coef.to_numpy(), self.precision.beta_scale
        return [
            self.fit.names[j]
            for j in self.slopes
            if beta[j] * shrunk[j] < 0 and abs(beta[j]) > 1e-8 * scale[j]
        ]

    @property
    def near_the_least(self) -> list[int]:
        """The first and last point of the grid at which GCV is drawn: further out it dwarfs the dip."""
        gcv = self.result.gcv
        lower_end, best = min(gcv[0], gcv[-1]), int(gcv.argmin())
        near = np.flatnonzero(gcv <= lower_end + 3 * (lower_end - gcv.min()))
        first, last = min(near[0], best - STEPS_A_DECADE // 2), max(near[-1], best + STEPS_A_DECADE // 2)
        return [int(max(first, 0)), int(min(last, len(gcv) - 1))]

    @property
    def has_library(self) -> bool:
        """Whether the usual library can make this fit.

        lm.ridge takes no weights, needs two slopes, and would keep the columns that we leave out.
        """
        return self.language == "python" or not (self.weighted or self.left_out or len(self.slope_names) < 2)

    @property
    def library_chooses(self) -> bool:
        return not (
            self.is_given or self.statsmodels or (self.language == "r" and self.result.counts_intercept)
        )

    @property
    def lm_ridge(self) -> str:
        grid = f"10^seq({self.result.low}, {self.result.high}, by = {1 / STEPS_A_DECADE})"
        penalty = grid if self.library_chooses else literal(float(f"{self.result.penalty:.9g}"), "r")
        call = self.model_code.library_fit("ridge_fit").replace(
            "ridge_fit <- lm(", "ridge_fit <- MASS::lm.ridge("
        )
        return f"{call.removesuffix(')').rstrip()},\n  lambda = {penalty})"

    @property
    def asked_penalty(self) -> float:
        """A round value among the eigenvalues, at which the shrinking is plain to see."""
        return float(f"{np.median(self.result.eigenvalues) / 2:.1g}")

    @cached_property
    def asked_shares(self) -> list[SimpleNamespace]:
        """An exercise on the shrinking along the directions of the largest and the smallest eigenvalue."""
        values, penalty = self.result.eigenvalues, self.asked_penalty
        ends = [values[0], values[-1]][: len(values)]
        return [solved(1 / (1 + penalty / xi), lambda xi: xi / (xi + penalty), xi=xi) for xi in ends]

    @cached_property
    def asked_gcv(self) -> SimpleNamespace:
        given = {name: getattr(self.least_gcv, name) for name in ("rss", "n", "df")}
        return solved(self.result.gcv.min(), lambda rss, n, df: rss / (n - df) ** 2, **given)

    def check_path(self) -> Checks:
        result, digits = self.result, self.checked_digits
        yield Close("path", result.scaled_path, self.slope_scale, digits, lost=1)
        yield Close("gcv", result.gcv, digits=min(digits, 5), lost=1)
        yield Close("lambda_gcv", result.best_penalty)

    def check_coefficients(self) -> Checks:
        yield from self.check_least_squares()
        yield Close("beta_ridge", self.result.coef, self.beta_scale, self.checked_digits)

    def check_library(self) -> Checks:
        values, digits = [self.result.coef, self.result.penalty], min(self.checked_digits, 6)
        yield Prints("the library's ridge fit", values, scale=[self.beta_scale, 0], digits=digits)

    def check_plot(self) -> Checks:
        yield Equal("named", np.add(self.named, self.language == "r"))

"""What the lessons on ridge regression and the lasso share."""

import numpy as np

from reportgen.codegen.matrices import matrix_code
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.facts import Facts, Option
from reportgen.stats import LinearFit
from reportgen.stats.choosing.standardized import Penalized, is_wide
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.precision import ENOUGH_DIGITS

MOST_NAMED, MOST_LISTED, MOST_DRAWN = 6, 20, 40


class PenalizedFacts(Facts[LinearFit]):
    lambda_ = Option[float | None]()

    @property
    def result(self) -> Penalized:
        raise NotImplementedError

    @property
    def is_given(self) -> bool:
        return self.lambda_ is not None

    @property
    def is_wide(self) -> bool:
        return is_wide(self.fit)

    @property
    def wide_matrices(self) -> str:
        """The stage `matrices` holds only the columns that least squares can estimate."""
        return matrix_code(self.design, self.result.columns, self.language, self.source).strip()

    @property
    def slope_names(self) -> list[str]:
        return self.result.names[self.intercept :]

    @property
    def left_out(self) -> list[str]:
        return [name for j, name in enumerate(self.design.names) if j not in self.result.columns]

    def _largest(self, slopes: Array, most: int) -> list[int]:
        return sorted(np.argsort(-np.abs(slopes), kind="stable")[:most].tolist())

    @property
    def _sizes(self) -> Array:
        """A size for each slope: its size at the chosen penalty, with ties broken by the rest of its path."""
        return np.abs(self.result.slopes) + 1e-9 * np.abs(self.result.scaled_path).sum(axis=0)

    @property
    def named(self) -> list[int]:
        """The slopes whose paths have a colour and a name."""
        return self._largest(self._sizes, MOST_NAMED)

    @property
    def named_labels(self) -> list[str]:
        return [self.naming.without_unit(self.slope_names[j]) for j in self.named]

    @property
    def in_gray(self) -> list[int]:
        return [j for j in self._largest(self._sizes, MOST_DRAWN) if j not in self.named]

    @property
    def draws_all(self) -> bool:
        return len(self.slope_names) <= MOST_DRAWN

    @property
    def lists_all(self) -> bool:
        return len(self.slope_names) <= MOST_LISTED

    @property
    def listed(self) -> list[int]:
        """The rows of the table of coefficients."""
        return [0] * self.intercept + [j + self.intercept for j in self._largest(self._sizes, MOST_LISTED)]

    @property
    def checked_digits(self) -> int:
        return min(ENOUGH_DIGITS, self.precision.uncentred_digits)

    @property
    def slope_scale(self) -> float:
        """The size against which the digits of a standardized slope are counted."""
        return max(float(np.abs(self.result.scaled_path).max()), float(self.result.data.y.std()))

    @property
    def beta_scale(self) -> Array:
        data = self.result.data
        slopes = max(float(np.abs(self.result.slopes).max()), float(data.y.std())) / data.scales
        return np.append(slopes @ np.abs(data.x_means), slopes) if self.intercept else slopes

    def check_standardize(self) -> Checks:
        yield Close("scales", self.result.data.scales)

    def check_least_squares(self) -> Checks:
        if not self.is_wide:
            yield Close("beta_hat", self.fit.beta, self.precision.beta_scale)

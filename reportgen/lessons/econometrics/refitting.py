"""What the lessons share that set a second fit, or second standard errors, beside the first."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.econometrics.error_facts import ErrorFacts
from reportgen.lessons.facts import F
from reportgen.lessons.inference.significance import SignificanceChanges, significance_changes
from reportgen.stats import Fit, LinearFit
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.precision import Precision, precision_of

MOST_DRAWN = 1000


def errors_of(fit: Fit) -> Array:
    return fit.std_error_of(np.eye(fit.rank))


class TwoFitFacts(ErrorFacts[F]):
    @property
    def before(self) -> Fit:
        return self.fit

    @property
    def after(self) -> Fit:
        raise NotImplementedError

    @cached_property
    def error_ratios(self) -> Array:
        return errors_of(self.after) / errors_of(self.before)

    @property
    def focus(self) -> int:
        """The coefficient to speak of: the first slope."""
        return min(int(self.intercept), self.fit.rank - 1)

    @property
    def focus_name(self) -> str:
        return self.fit.names[self.focus]

    def estimate_in(self, fit: Fit) -> float:
        return float(fit.beta[self.focus])

    def error_in(self, fit: Fit) -> float:
        return float(errors_of(fit)[self.focus])

    @cached_property
    def significance(self) -> SignificanceChanges:
        slopes = [name for name in self.fit.names[self.intercept :] if name not in self.of_single_clusters]
        before, after = ({*fit.p_value.index[fit.p_value < self.alpha]} for fit in (self.before, self.after))
        return significance_changes(slopes, before, after)

    @property
    def every(self) -> int:
        """The step between the observations that a plot draws: 1 if it draws them all."""
        return -(-self.fit.n // MOST_DRAWN)

    @property
    def drawn(self) -> str:
        """Code for an index that picks the observations to draw."""
        if self.every == 1:
            return ""
        return f"[c(TRUE, logical({self.every - 1}))]" if self.language == "r" else f"[::{self.every}]"


class RefitFacts(TwoFitFacts[LinearFit]):
    """The code fits further regressions with the function `least_squares` of _shared/refit.*.jinja."""

    @property
    def refits(self) -> Sequence[LinearFit]:
        raise NotImplementedError

    @cached_property
    def _precisions(self) -> list[Precision]:
        return [self.precision, *map(precision_of, self.refits)]

    @property
    def refits_by_qr(self) -> bool:
        return any(each.qr for each in self._precisions)

    @cached_property
    def kept_digits(self) -> int:
        """A refit starts from rounded results, and does not take out a large mean."""
        return max(1, min(min(each.digits, each.uncentred_digits) for each in self._precisions) - 1)

    @property
    def digits(self) -> int:
        return min(super().digits, self.kept_digits)

    def close_to(self, fit: LinearFit, estimates: str, errors: str) -> Checks:
        yield Close(estimates, fit.beta, errors_of(fit), self.kept_digits)
        yield Close(errors, errors_of(fit), digits=self.kept_digits)

    def close_to_the_model(self) -> Checks:
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale)
        yield Close("std_errors", errors_of(self.fit), errors_of(self.fit.with_vcov(None)))

    def prints_table(self, fit: LinearFit, *others: float) -> Prints:
        values, p_values, scales = self.table_values(fit)
        return Prints("the library's fit", [*values, others], p_values, [*scales, 1], self.kept_digits)

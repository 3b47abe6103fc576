"""What the lessons on choosing a model share."""

from functools import cached_property

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.lessons.checking.checks import Checks, Holds
from reportgen.lessons.facts import F, Facts, Option
from reportgen.lessons.writing.naming import Naming
from reportgen.stats import Fit, GeneralizedFit
from reportgen.stats.choosing.cross_validation import fold_count
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.precision import precision_of

# The usual rule of thumb: a model whose AIC is within this much of the best is about as well supported.
CLOSE = 2


def library_digits(fit: Fit) -> int:
    """How many digits of this fit's RSS or deviance a library keeps."""
    return min(precision_of(fit).uncentred_digits, 10 if fit.linear else 5)


def scoring_is_safe(fit: Fit) -> bool:
    """Reweighted least squares with this link converges without halving its steps."""
    return (fit.family.of_trials and fit.link in ("logit", "probit")) or (
        fit.family.of_counts and fit.link == "log"
    )


def library_fit(facts: Facts[F], fit: Fit, name: str, source: str = "") -> str:
    """The usual call for any model, with starting values if R would not find the fit alone."""
    code = facts.code_of(fit, source).library_fit(name)
    if facts.language == "r" and isinstance(fit, GeneralizedFit) and fit.where_r_stops.beyond_r:
        return f"{code.removesuffix(')').rstrip()},\n  start = {literal(fit.coef.fillna(0), 'r')})"
    return code


def statsmodels_has_aic(fit: Fit) -> bool:
    """Its likelihood is R's, which it is not with prior weights or a dispersion."""
    return fit.linear or not (fit.family.estimates_dispersion or fit.design.weights is not None)


def without_unit(naming: Naming, expression: str) -> str:
    """A label as plain text, for a quantity that no longer has the column's unit."""
    return naming.axis(expression).removesuffix(f" ({naming.unit(expression)})")


class FoldFacts(Facts[F]):
    """For a lesson whose chunk `folds` deals the rows into folds."""

    folds = Option[int | None]()

    @property
    def fold_count(self) -> int:
        return fold_count(self.fit.n, self.folds)

    @property
    def dealing(self) -> str:
        n, count = self.fit.n, self.fold_count
        if self.language == "r":
            return f"set.seed({self.seed})\nK <- {count}\nfold <- sample(rep_len(1:K, {n}))"
        seeding = f"rng = np.random.default_rng({self.seed})"
        return f"{seeding}\nK = {count}\nfold = rng.permutation(np.arange({n}) % K) + 1"

    @cached_property
    def fold(self) -> Array:
        return np.asarray(self.value("folds", "fold")).astype(int)

    def check_folds(self) -> Checks:
        n, fold = self.fit.n, np.asarray(self.value("folds", "fold"))
        in_turn = np.arange(n) % self.fold_count + 1
        dealt = np.array_equal(np.sort(fold), np.sort(in_turn))
        yield Holds(
            "the folds are even and shuffled", dealt and (n < 30 or not np.array_equal(fold, in_turn))
        )

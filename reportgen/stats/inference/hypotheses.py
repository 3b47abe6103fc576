"""Tests of linear hypotheses and of nested models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_choice, require_probability
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.least_squares import triangulate
from reportgen.stats.inference.anova_tables import improvement
from reportgen.stats.inference.decision import Decision
from reportgen.stats.inference.distributions import chisq_log_p, chisq_quantile, f_log_p, f_quantile
from reportgen.stats.inference.nesting import as_restrictions, on_shared_rows, require_nested
from reportgen.stats.inference.restrictions import Restrictions, all_slopes, read_restrictions

Form = Literal["single", "all slopes", "subset", "nested", "general"]


@dataclass(frozen=True, eq=False, repr=False)
class Hypothesis(Decision):
    """A finished test of H₀: Lβ = c, or of a smaller model. "t" and "z" are Wald's.

    "F" and "chisq" come from the rise in RSS or deviance, unless the fit `tests_by_wald`.
    """

    fit: Fit
    statement: str
    form: Form
    kind: Literal["t", "F", "z", "chisq"]
    alpha: float
    statistic: float
    df: tuple[int, ...]
    log_p: float
    critical: float
    alternative: str = "two-sided"
    L: Array | None = None
    c: Array | None = None
    estimate: Array | None = None  # Lβ̂
    std_error: float | None = None
    extra_ss: float | None = None
    dropped: tuple[str, ...] = ()
    refitted: bool = False
    against: Fit | None = None  # the smaller model, when the user gave one

    @property
    def n(self) -> int:
        return self.fit.n

    @cached_property
    def reduced(self) -> Fit | None:
        """The model under H₀, where that is a smaller model or this one less some columns."""
        if not self.dropped:
            return self.against
        design = self.fit.design
        left = [j for j in self.fit.kept if design.names[j] not in self.dropped]
        names = tuple(design.names[j] for j in left)
        parsed = replace(design.parsed, intercept=design.intercept and 0 in left)
        smaller = replace(design, parsed=parsed, X=design.X[:, left], names=names, terms=())
        return self.fit.refit(smaller)


def _single(fit: Fit, statement: str, h0: Restrictions, alternative: str, alpha: float) -> Hypothesis:
    """The test of one restriction, whose statistic is (Lβ̂ − c) over its standard error."""
    std_error = float(fit.std_error_of(h0.L)[0])
    statistic = float(h0.L[0] @ fit.beta - h0.c[0]) / std_error if std_error else math.nan
    lower = fit.quantile(alpha / 2 if alternative == "two-sided" else alpha)
    if not std_error and not fit.perfect:
        raise _untestable(fit, 1)
    return Hypothesis(
        fit,
        statement,
        "single",
        fit.letter,
        alpha,
        statistic,
        df=(int(fit.df_test),) if fit.letter == "t" else (),
        log_p=fit.log_p(statistic, alternative),
        critical=lower if alternative == "less" else -lower,
        alternative=alternative,
        std_error=std_error,
    )


def _untestable(fit: Fit, q: int) -> ReportError:
    if fit.clusters and q >= fit.clusters:
        return ReportError(
            f"{fit.clusters} clusters can test at most {fit.clusters - 1} restrictions at once, not {q}",
            "Test fewer coefficients, or use data with more clusters.",
        )
    return ReportError(
        f"with standard errors that are {fit.vcov}, part of this hypothesis has no variance to be judged by",
        "A coefficient may rest on a single cluster or row. Test others, or leave out vcov.",
    )


def _joint(fit: Fit, statement: str, form: Form, scaled: float, q: int, alpha: float) -> Hypothesis:
    """The test of q restrictions from `scaled`, which would be χ² if the dispersion were known."""
    if math.isnan(scaled) and not fit.perfect:
        raise _untestable(fit, q)
    if fit.letter == "t":
        F, df = scaled / q, (q, int(fit.df_test))
        return Hypothesis(
            fit, statement, form, "F", alpha, F, df, f_log_p(F, *df), f_quantile(1 - alpha, *df)
        )
    critical = chisq_quantile(1 - alpha, q)
    return Hypothesis(fit, statement, form, "chisq", alpha, scaled, (q,), chisq_log_p(scaled, q), critical)


def _by_cost(fit: Fit, statement: str, form: Form, cost: float, q: int, alpha: float) -> Hypothesis:
    """The test of q restrictions that raise the RSS, or the deviance, by `cost`."""
    test = _joint(fit, statement, form, fit.f_ratio(cost, 1), q, alpha)
    return replace(test, extra_ss=cost if test.kind == "F" else None)


def _cost(fit: Fit, h0: Restrictions) -> float:
    """How much the restrictions add to the deviance; for the RSS that is the least |R(β̂ − β)|² under H₀."""
    if isinstance(fit, GeneralizedFit):
        try:
            return max(fit.restricted_deviance(h0.origin, h0.directions) - fit.deviance, 0.0)
        except ReportError:
            raise ReportError(
                "this hypothesis is so far from the data that the fit under it does not converge",
                f"Check its values: a coefficient is a change in the {fit.link} link "
                "of the mean, for one unit of its column.",
            ) from None
    # Measured from the point of H₀ that shares β̂'s free coefficients, a large intercept drops out exactly.
    gap = fit.beta - (h0.origin + h0.directions @ fit.beta[h0.free])
    return float(triangulate([fit.R @ h0.directions, fit.R @ gap], None, intercept=False)[-1, -1] ** 2)


def hypothesis(
    fit: Fit, statement: str | Sequence[str], *, alternative: str = "two-sided", alpha: float = 0.05
) -> Hypothesis:
    """Test `all slopes`, or linear equations in the coefficients such as "a = b = 0, c = 2*d"."""
    require_choice("alternative", alternative, ("two-sided", "less", "greater"))
    require_probability("alpha", alpha, 0.05)
    parts = [statement] if isinstance(statement, str) else list(statement)
    text = ", ".join(parts)
    overall = text.lower().replace("=", " = ").split() in (["all", "slopes"], ["all", "slopes", "=", "0"])
    h0 = all_slopes(fit) if overall else read_restrictions(fit, parts)
    if len(h0.L) == 1 and not overall:
        test = _single(fit, text, h0, alternative, alpha)
    elif alternative != "two-sided":
        raise ReportError(
            f"'{text}' is a joint test, with no direction, so its alternative cannot be {alternative}",
            "Leave out alternative, or state a single equation.",
        )
    else:
        form: Form = "all slopes" if overall else "subset" if h0.zeroed else "general"
        if fit.tests_by_wald:
            test = _joint(fit, text, form, fit.wald(h0.L, h0.c), len(h0.L), alpha)
        else:
            test = _by_cost(fit, text, form, _cost(fit, h0), len(h0.L), alpha)
    dropped = tuple(fit.names[j] for j in h0.zeroed)
    return replace(test, L=h0.L, c=h0.c, estimate=h0.L @ fit.beta, dropped=dropped)


def compare(small: Fit, large: Fit, *, alpha: float = 0.05) -> Hypothesis:
    """Test a model against one that contains it, given in either order, on the rows that both can use."""
    require_probability("alpha", alpha, 0.05)
    fits, refitted = on_shared_rows([small, large])
    small, large = sorted(fits, key=lambda fit: fit.rank)
    require_nested(small, large)
    if small.rank == large.rank:
        raise ReportError(
            f"{small.design.formula} and {large.design.formula} are the same model: nothing to test",
            "Of two nested models, one must have a column that the other cannot make.",
        )
    statement = f"{small.design.formula} against {large.design.formula}"
    q = large.rank - small.rank
    if large.tests_by_wald:
        h0 = as_restrictions(small, large)
        test = _joint(large, statement, "nested", large.wald(h0.L, h0.c), q, alpha)
        test = replace(test, L=h0.L, c=h0.c, estimate=h0.L @ large.beta)
    else:
        test = _by_cost(large, statement, "nested", improvement(small, large), q, alpha)
    return replace(test, against=small, refitted=refitted)

"""Regressions on columns that a model's formula does not give."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.linear import LinearFit


def regress(fit: Fit, y: Array, X: Array, names: Sequence[str], intercept: bool) -> LinearFit:
    """Least squares of y on X, with the rows and weights of `fit`. An intercept is the first column."""
    parsed = replace(fit.design.parsed, intercept=intercept)
    return LinearFit(
        replace(
            fit.design, parsed=parsed, y=y, X=X, names=tuple(names), terms=(), offset=None, instruments=None
        )
    )


def ordinary(fit: Fit, what: str) -> LinearFit:
    """The fit, if it is an unweighted least-squares fit with residuals to study."""
    if not isinstance(fit, LinearFit) or fit.instrumented or fit.design.weights is not None:
        raise ReportError(
            f"{what} starts from an ordinary least-squares fit",
            "Give it a linear model with no weights and no instruments.",
        )
    if fit.perfect or fit.df_residual < 3:
        raise ReportError(
            f"{what} needs residuals to study, and this model leaves too few",
            "Use more rows, or fewer terms.",
        )
    return fit

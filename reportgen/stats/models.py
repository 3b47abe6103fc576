"""lm() and glm(): from a formula and a table to the fit that suits them."""

import pandas as pd

from reportgen.errors import ReportError
from reportgen.stats.arguments import as_frame
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.families import family_and_link
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.instrumental import InstrumentalFit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.fitting.sandwich import VcovLike
from reportgen.stats.formula.design import Design, build_design


def _least_squares(design: Design) -> LinearFit:
    return InstrumentalFit(design) if design.instruments else LinearFit(design)


def fit_design(design: Design, family: str = "gaussian", link: str | None = None) -> Fit:
    """The fit of any family. Gaussian with the identity link is the linear model."""
    chosen = family_and_link(family, link)
    if chosen == (LinearFit.family, LinearFit.link):
        return _least_squares(design)
    if design.instruments:
        raise ReportError(
            "a | in a formula gives instruments, which only a linear model can have",
            "Leave out family and link. For 'a or b', write I(a | b).",
        )
    return GeneralizedFit(design, *chosen)


def lm(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | Array | None = None,
    subset: str | None = None,
    contrasts: str = "treatment",
    vcov: VcovLike = None,
) -> LinearFit:
    """Fit a linear model, as R's lm() does; or y ~ x | z by two-stage least squares, as AER::ivreg() does.

    `weights` and `subset` are expressions in the data's columns.
    """
    design = build_design(formula, as_frame(data), weights=weights, subset=subset, contrasts=contrasts)
    return _least_squares(design).with_vcov(vcov)


def glm(
    formula: str,
    data: pd.DataFrame,
    family: str = "gaussian",
    *,
    link: str | None = None,
    weights: str | Array | None = None,
    subset: str | None = None,
    contrasts: str = "treatment",
    vcov: VcovLike = None,
) -> Fit:
    """Fit a generalized linear model, as R's glm() does. The defaults give `lm`'s fit."""
    binomial = family_and_link(family, link)[0].of_trials
    design = build_design(
        formula, as_frame(data), weights=weights, subset=subset, contrasts=contrasts, binomial=binomial
    )
    return fit_design(design, family, link).with_vcov(vcov)

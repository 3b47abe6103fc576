"""How the usual libraries fit a model, and what they can be trusted for, in the lessons that fit several."""

from reportgen.codegen.literals import literal
from reportgen.lessons.facts import F, Facts
from reportgen.stats import Fit, GeneralizedFit
from reportgen.stats.fitting.precision import precision_of


def library_digits(fit: Fit) -> int:
    """How many digits of this fit's RSS or deviance a library keeps."""
    return min(precision_of(fit).uncentred_digits, 10 if fit.linear else 5)


def scoring_is_safe(fit: Fit) -> bool:
    """Whether reweighted least squares with this link converges without halving its steps."""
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
    """Whether statsmodels' likelihood is R's. It is not with prior weights or an estimated dispersion."""
    return fit.linear or not (fit.family.estimates_dispersion or fit.design.weights is not None)

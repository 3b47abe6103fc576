"""The coefficient or term that a lesson's option names."""

from reportgen.errors import ReportError, suggest
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.design import Design, ModelTerm
from reportgen.stats.inference.coefficient_names import CoefficientNames, Columns
from reportgen.stats.inference.term_sums import containing


def _columns_named(design: Design, text: str) -> Columns | None:
    """A column of the data stands for the one term made of it alone, as cyl does for factor(cyl)."""
    if found := CoefficientNames(design).find(text):
        return found
    made = [
        term.columns
        for term in design.terms
        if [design.variables[label].columns for label in term.variables] == [(text,)]
    ]
    return made[0] if len(made) == 1 else None


def term_named(design: Design, text: str) -> ModelTerm:
    columns = _columns_named(design, text)
    for term in design.terms:
        if term.columns == columns:
            return term
    fix = suggest(text, [term.label for term in design.terms], "terms")
    raise ReportError(f"the model {design.formula} has no term '{text}'", fix)


def factor_terms(design: Design) -> list[ModelTerm]:
    """The terms that are a factor by itself."""
    return [
        term
        for term in design.terms
        if [design.variables[label].kind for label in term.variables] == ["factor"]
    ]


def factor_term(design: Design, text: str | None) -> ModelTerm:
    """The factor named; by default the first, preferring one that is in no interaction."""
    factors = factor_terms(design)
    if not factors:
        raise ReportError(
            f"the model {design.formula} has no factor as a term by itself",
            "To treat a column of numbers as groups, put it inside factor() in the formula.",
        )
    if text is None:
        return min(factors, key=lambda term: bool(containing(design, term)))
    term = term_named(design, text)
    if term not in factors:
        fix = f"Name one of: {', '.join(each.label for each in factors)}."
        raise ReportError(f"{term.label} is not a factor by itself", fix)
    return term


def coefficient_named(fit: Fit, text: str) -> int:
    """The position in `fit.names` of the coefficient that `text` names."""
    columns = _columns_named(fit.design, text)
    if columns is None:
        fix = suggest(text, fit.names, "coefficients")
        raise ReportError(f"the model {fit.design.formula} has no coefficient '{text}'", fix)
    names = [fit.design.names[j] for j in columns]
    if len(names) > 1:
        raise ReportError(
            f"'{text}' has {len(names)} coefficients", f"Name one of them, such as '{names[0]}'."
        )
    if names[0] in fit.aliased:
        raise ReportError(
            f"{names[0]} is aliased with other columns, so its coefficient has no estimate",
            "Name another, or remove the columns that it depends on.",
        )
    return fit.names.index(names[0])

"""The coefficient or term that a lesson's option names."""

from reportgen.errors import ReportError, suggest
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.design import Design, Term
from reportgen.stats.inference.coefficient_names import CoefficientNames, Columns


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


def term_named(design: Design, text: str) -> Term:
    columns = _columns_named(design, text)
    for term in design.terms:
        if term.columns == columns:
            return term
    fix = suggest(text, [term.label for term in design.terms], "terms")
    raise ReportError(f"the model {design.formula} has no term '{text}'", fix)


def coefficient_named(fit: Fit, text: str) -> int:
    """Its position in `fit.names`."""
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

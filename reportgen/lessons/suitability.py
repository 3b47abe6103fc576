"""Whether a lesson's formulas hold for a model, by what the lesson says of itself."""

from reportgen.document.catalog import Lesson
from reportgen.errors import ReportError
from reportgen.stats import Fit


def mismatch(lesson: Lesson, model: str, fit: Fit) -> ReportError | None:
    """Why the lesson cannot be about this fit, if it cannot."""
    usual = fit.family.links[0]
    # In a lesson's list, gaussian means least squares. With another link, it is taught as gamma is.
    taught_as = "gamma" if fit.family == "gaussian" and not fit.linear else fit.family
    if fit.family not in lesson.families and taught_as not in lesson.families:
        reason = f"whose family is {fit.family}"
        fix = f"It needs a model whose family is {' or '.join(lesson.families)}."
    elif fit.link != usual and not ("links" in lesson.supports and taught_as in lesson.families):
        reason = f"whose link is {fit.link}"
        fix = f"Its formulas are those of the {usual} link. Give it a model without `link`."
    elif fit.instrumented and "instruments" not in lesson.supports:
        reason = "which has instruments"
        fix = "Its formulas are those of ordinary least squares. Give it a model without the |."
    elif fit.vcov and "vcov" not in lesson.supports:
        reason = f"whose standard errors are {fit.vcov}"
        fix = "Its formulas assume the usual standard errors. Give it a model without `vcov`."
    else:
        return None
    return ReportError(f"the lesson '{lesson.name}' does not apply to '{model}', {reason}", fix)

"""The set-up code of a lesson: a model's matrices by hand, and the same model from the library.

The by-hand code builds X its own way, so that checking it against the engine means something.
"""

from collections.abc import Sequence

from reportgen.codegen.python_matrices import PythonMatrices
from reportgen.codegen.r_matrices import RMatrices, r_libraries
from reportgen.codegen.rows import all_of, library_subset, rows_used
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import deparse, python_string
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.instrumental import InstrumentalFit
from reportgen.stats.fitting.sandwich import HC_KINDS, Vcov
from reportgen.stats.formula.design import Design
from reportgen.stats.printing.summary import r_family


def matrix_code(design: Design, kept: Sequence[int], language: str, source: str) -> str:
    """Code that defines `rows`, `y` and the `kept` columns of `X` from the table named `source`.

    It also defines `w` and `offset` if the model has them and, in Python, the columns' `names`.
    Weights must have come from an expression, as they do in a spec.
    """
    if language == "r":
        return f"{r_libraries(design)}\n{RMatrices(design, source).code(kept)}".lstrip()
    return PythonMatrices(design, source).code(kept)


def instruments_code(fit: Fit, language: str, source: str) -> str:
    """Code that defines `Z`, the independent columns of the instruments. It follows `matrix_code`."""
    assert isinstance(fit, InstrumentalFit)
    design, kept = fit.reduced_form.design, fit.reduced_form.kept
    if language == "r":
        return "\n".join([r_libraries(design), *RMatrices(design, source).matrix("Z", kept)]).lstrip()
    writer = PythonMatrices(design, source)
    stack = writer.stack("Z", kept)
    return writer.statements(writer.rows(rows_used(fit.design)) if writer.needs_mask else [], stack)


def lm_code(fit: Fit, language: str, source: str) -> str:
    """One expression that fits the same model. In R, where `vcov` is no part of a fit, see `r_vcov_code`."""
    design = fit.design
    selection = rows_used(design)
    subset, dropped = library_subset(design, selection), selection.also_dropped
    if language == "r":
        if fit.vcov and design.zero_weight_rows:  # sandwich would count them as observations
            subset = all_of([*filter(None, [subset]), *selection.conditions[bool(design.subset_node) :]])
        writer = RMatrices(design, source)
        table = f"{source}[-c({', '.join(str(row + 1) for row in dropped)}), ]" if dropped else source
        first = [writer.formula(in_our_order=True) + writer.instruments(), f"data = {table}"]
        options = {
            "family": None if fit.linear else r_family(fit),
            "weights": design.weights_node and deparse(writer.for_each_row(design.weights_node), exact=True),
            "subset": subset and writer.spelt(subset),
            "contrasts": writer.contrasts(in_our_order=True),
            # At its default tolerance, R would take a nearly dependent column for an aliased one.
            "tol": "1e-13" if fit.linear and not fit.instrumented and fit.condition > 1e6 else None,
        }
        named = [f"{name} = {code}" for name, code in options.items() if code]
    else:
        table = f"{source}[~np.isin(np.arange(len({source})), {dropped})]" if dropped else source
        first = [python_string(design.formula), table]
        options = {
            "family": None if fit.linear else fit.family,
            "link": None if fit.link == fit.family.links[0] else fit.link,
            "weights": design.weights_text,
            "subset": subset and deparse(subset, exact=True),
            "contrasts": None if design.contrasts == "treatment" else design.contrasts,
        }
        named = [f"{name}={python_string(text)}" for name, text in options.items() if text]
        named += [f"vcov={_python_vcov(fit.vcov)}"] if fit.vcov else []
    function = "AER::ivreg" if fit.instrumented and language == "r" else "lm" if fit.linear else "glm"
    return wrapped(f"{function}(", [*first, *named], ")")


def _python_vcov(vcov: Vcov) -> str:
    if vcov.kind in HC_KINDS:
        return f'"{vcov.kind}"'
    return f'{{"{vcov.kind}": {python_string(vcov.cluster) if vcov.cluster else vcov.lags}}}'


def clusters_code(fit: Fit, language: str, source: str) -> str:
    """An expression for the cluster of each of the `rows`."""
    assert fit.vcov
    node = fit.vcov.node(fit.design)
    if language == "r":
        return RMatrices(fit.design, source).column(node)
    return f"np.asarray({PythonMatrices(fit.design, source).on_rows.column(node).text})"


def r_vcov_code(fit: Fit, name: str, source: str) -> str:
    """R's expression for the covariance matrix of the fit called `name`."""
    vcov = fit.vcov
    if vcov is None:
        return f"vcov({name})"
    if vcov.kind == "cluster":
        # sandwich would count a factor's unused levels as clusters.
        clusters = f"with({source}, {RMatrices(fit.design, source).spelt(vcov.node(fit.design))})"
        if fit.n < len(fit.design.data):
            clusters = f"{clusters}[match(rownames(model.frame({name})), rownames({source}))]"
        return wrapped("sandwich::vcovCL(", [name, f"cluster = factor({clusters})", 'type = "HC1"'], ")")
    if vcov.kind == "lags":
        return f"sandwich::NeweyWest({name}, lag = {vcov.lags}, prewhite = FALSE, adjust = TRUE)"
    return f'sandwich::vcovHC({name}, type = "{vcov.kind}")'

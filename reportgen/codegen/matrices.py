"""The set-up code of a lesson: a model's matrices by hand, and the same model from the library.

The by-hand code builds X its own way, so that checking it against the engine means something.
"""

from collections.abc import Sequence

from reportgen.codegen.python_matrices import PythonMatrices
from reportgen.codegen.r_matrices import RMatrices, r_libraries
from reportgen.codegen.rows import library_subset, selection_of
from reportgen.codegen.wrapping import listed
from reportgen.expressions import deparse, python_string
from reportgen.stats.formula.design import Design


def matrix_code(design: Design, kept: Sequence[int], language: str, source: str) -> str:
    """Code that defines `rows`, `y` and the `kept` columns of `X` from the table named `source`.

    It also defines `w` and `offset` if the model has them and, in Python, the columns' `names`.
    Weights must have come from an expression, as they do in a spec.
    """
    if language == "r":
        return f"{r_libraries(design)}\n{RMatrices(design, source).code(kept)}".lstrip()
    return PythonMatrices(design, source).code(kept)


def lm_code(design: Design, language: str, source: str, family: str = "gaussian") -> str:
    """One expression that fits the same model with lm() or glm()."""
    selection = selection_of(design)
    subset, dropped = library_subset(design, selection), selection.also_dropped
    family_name = None if family == "gaussian" else family
    if language == "r":
        writer = RMatrices(design, source)
        table = f"{source}[-c({', '.join(str(row + 1) for row in dropped)}), ]" if dropped else source
        first = [writer.formula(in_our_order=True), f"data = {table}"]
        options = {
            "family": family_name,
            "weights": design.weights_node and deparse(writer.for_each_row(design.weights_node), exact=True),
            "subset": subset and writer.spelt(subset),
            "contrasts": writer.contrasts(in_our_order=True),
        }
        named = [f"{name} = {code}" for name, code in options.items() if code]
    else:
        table = f"{source}[~np.isin(np.arange(len({source})), {dropped})]" if dropped else source
        first = [python_string(design.formula), table]
        options = {
            "family": family_name,
            "weights": design.weights_text,
            "subset": subset and deparse(subset, exact=True),
            "contrasts": None if design.contrasts == "treatment" else design.contrasts,
        }
        named = [f"{name}={python_string(text)}" for name, text in options.items() if text]
    return listed("glm(" if family_name else "lm(", [*first, *named], ")")

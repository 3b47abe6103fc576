"""Code for one variable of a model on the rows used, for a lesson that plots or groups by it."""

from reportgen.codegen.python_matrices import PythonMatrices
from reportgen.codegen.r_matrices import RMatrices
from reportgen.codegen.rows import without_level_order
from reportgen.expressions import r_string
from reportgen.expressions.writing.python_syntax import literals
from reportgen.stats.formula.design import Design, Variable


def variable_code(design: Design, variable: Variable, language: str, source: str) -> str:
    """Its numbers; a basis's argument; or each row's position among the levels, as the language counts."""
    writer = (RMatrices if language == "r" else PythonMatrices)(design, source)
    if variable.kind != "factor":
        return writer.vector(variable.source.node)
    node = without_level_order(design, variable.node)
    if isinstance(writer, RMatrices):
        return f"match(as.character({writer.column(node)}), c({', '.join(map(r_string, variable.levels))}))"
    return f"pd.Index({literals(variable.source.levels)}).get_indexer({writer.column(node).text})"

"""Code for the variables of a model on the rows used, for a lesson that needs no matrix."""

from reportgen.codegen.python_matrices import PythonMatrices
from reportgen.codegen.r_matrices import RMatrices
from reportgen.codegen.rows import rows_used, without_level_order
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import r_string
from reportgen.expressions.writing.python_syntax import python_list
from reportgen.stats.formula.design import Design, Variable


def variable_code(design: Design, variable: Variable, language: str, source: str) -> str:
    """Code for a variable's numbers, a basis's argument, or each row's position among a factor's levels."""
    writer = (RMatrices if language == "r" else PythonMatrices)(design, source)
    if variable.kind != "factor":
        return writer.vector(variable.source.node)
    node = without_level_order(design, variable.node)
    if isinstance(writer, RMatrices):
        return f"match(as.character({writer.column(node)}), c({', '.join(map(r_string, variable.levels))}))"
    return f"pd.Index({python_list(variable.source.levels)}).get_indexer({writer.column(node).text})"


def group_code(design: Design, variable: Variable, language: str, source: str) -> str:
    """A factor on the rows used, with its levels in order."""
    return _group((RMatrices if language == "r" else PythonMatrices)(design, source), variable)


def variables_code(design: Design, language: str, source: str) -> str:
    """The rows used and the response, with a lone predictor as `x` or, if it is a factor, as `group`."""
    writer = (RMatrices if language == "r" else PythonMatrices)(design, source)
    lines, assign = writer.vectors(), "<-" if language == "r" else "="
    for variable in design.variables.values() if len(design.variables) == 1 else ():
        if variable.kind == "numeric":
            lines.append(f"x {assign} {writer.vector(variable.node)}")
        elif variable.kind == "factor":
            lines.append(f"group {assign} {_group(writer, variable)}")
    return "\n".join([*writer.rows(rows_used(design)), *lines])


def _group(writer: PythonMatrices | RMatrices, variable: Variable) -> str:
    node = without_level_order(writer.design, variable.node)
    if isinstance(writer, RMatrices):
        levels = wrapped("levels = c(", list(map(r_string, variable.levels)), ")", fill=True)
        return wrapped("factor(", [writer.column(node), levels], ")")
    return wrapped("pd.Categorical(", [writer.column(node).text, python_list(variable.source.levels)], ")")

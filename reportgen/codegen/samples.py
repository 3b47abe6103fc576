"""Code for a test that needs no model: its variables on the rows that it uses, and our own call."""

from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.codegen.literals import column_code, literal
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import Name, Node, filter_to_python, level_text, to_python, to_r
from reportgen.expressions.writing import python_syntax
from reportgen.expressions.writing.python_code import without_warnings
from reportgen.report import Language
from reportgen.stats.samples import TESTS, SampleTest
from reportgen.stats.samples.sample import Sample


def our_call_code(
    test: SampleTest, of: Sequence[str], arguments: Mapping[str, Any], source: str
) -> tuple[str, str]:
    """The name of our function that makes this test, and the call of it."""
    function = TESTS[test.method].__name__
    keywords = {**arguments, **({"alpha": test.alpha} if test.alpha != 0.05 else {})}
    words = [literal(of[0] if len(of) == 1 else of, "python"), source]
    words += [f"{key}={literal(value, 'python')}" for key, value in keywords.items()]
    return function, wrapped(f"{function}(", words, ")", fill=True)


def level_code(level: Any, language: Language) -> str:
    if language == "python":
        return python_syntax.python_literal(level)
    return literal(level if isinstance(level, int) else level_text(level), "r")


def categories_code(values: str, levels: Sequence[Any], language: Language) -> str:
    """The code `values` as a factor with these levels, in their order."""
    if language == "r":
        names = [literal(level_text(level), "r") for level in levels]
        return wrapped("factor(", [values, wrapped("c(", names, ")", fill=True)], ")")
    return wrapped("pd.Categorical(", [values, python_syntax.python_list(levels)], ")")


def sample_code(
    sample: Sample, names: Sequence[str], numeric: Sequence[str], language: Language, source: str
) -> str:
    """Code that gives each variable one of the `names`, on the rows used.

    In `numeric` ones, TRUE becomes 1.
    """
    lines = [(_in_r if language == "r" else _in_python)(sample, names, source)]
    for name, value in zip(names, sample.values, strict=True):
        if name in numeric and value.kind == "logical":
            lines.append(
                f"{name} <- as.numeric({name})" if language == "r" else f"{name} = {name}.astype(float)"
            )
    return "\n".join(lines)


def _in_python(sample: Sample, names: Sequence[str], source: str) -> str:
    lines = []
    for name, node in zip(names, sample.nodes, strict=True):
        if isinstance(node, Name) and sample.data[node.name].dtype in ("int64", "float64"):
            lines.append(f"{name} = {column_code(source, node.name, 'python')}")
        else:
            lines.append(f"{name} = {to_python(node, source, sample.data)}")
    conditions = [f"{name}.notna()" for name in names if sample.missing_rows]
    if sample.subset:
        chosen = filter_to_python(sample.subset, source, sample.data)
        conditions.append(f"({chosen})" if conditions else chosen)
    if conditions:
        lines.append(f"used = {' & '.join(conditions)}")
        lines.append(f"{', '.join(names)} = {', '.join(f'{name}[used]' for name in names)}")
    return without_warnings("\n".join(lines), filter(None, [*sample.nodes, sample.subset]), sample.data)


def _in_r(sample: Sample, names: Sequence[str], source: str) -> str:
    def column(node: Node) -> str:
        if isinstance(node, Name):
            return column_code(source, node.name, "r")
        return f"with({source}, {to_r(node, sample.data)})"

    lines = [f"{name} <- {column(node)}" for name, node in zip(names, sample.nodes, strict=True)]
    conditions = [f"!is.na({name})" for name in names if sample.missing_rows]
    conditions += [column(sample.subset)] if sample.subset else []
    if conditions:
        lines += [f"used <- which({' & '.join(conditions)})", *(f"{name} <- {name}[used]" for name in names)]
    return "\n".join(lines)

"""Tells which steps can read nothing but the document's data, so that their results may be cached."""

import ast
import re

from reportgen.markup.steps import Chunk, LessonCall, Live, Mark, Step

_GIVEN_NAMES = {"data", "datasets", "models", "hypotheses", "params"}
_PURE_BUILTINS = {
    "abs",
    "all",
    "any",
    "bool",
    "float",
    "int",
    "len",
    "list",
    "max",
    "min",
    "round",
    "str",
    "sum",
}
# These run text as code, call a method by its name, or reach the disk or the clock.
_IMPURE_ATTRIBUTES = re.compile(
    "_|eval|query|agg|apply|transform|pipe|style|plot|to_|tofile|dump|now|today|ctypes"
)


def may_hold_code(markdown: str) -> bool:
    return bool(re.search(r"`[{r]|\]\{|\{\{<|!\[", markdown))


def reads_only_inputs(step: Step) -> bool:
    if isinstance(step, LessonCall | Mark):
        return True
    if isinstance(step, Chunk) or step.language == "r":
        return False
    try:
        nodes = list(
            ast.walk(ast.parse(step.code if isinstance(step, Live) else step.condition.strip(), mode="eval"))
        )
    except (SyntaxError, ValueError):
        return False
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = (node.attr for node in nodes if isinstance(node, ast.Attribute))
    return names <= _GIVEN_NAMES | _PURE_BUILTINS and not any(map(_IMPURE_ATTRIBUTES.match, attributes))

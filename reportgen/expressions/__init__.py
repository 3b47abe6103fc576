"""R-style expressions: one syntax tree, evaluated on a table or written as R, Python or TeX.

Names that need pandas load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.expressions.deparse import deparse
from reportgen.expressions.nodes import (
    Binary,
    Call,
    Group,
    Logical,
    Name,
    Node,
    Number,
    String,
    Unary,
    columns_in,
)
from reportgen.expressions.parser import parse
from reportgen.expressions.quoting import level_text, python_string, r_name, r_string, tex_text
from reportgen.expressions.writing.tex import to_tex

if TYPE_CHECKING:
    from reportgen.expressions.evaluation.scope import evaluate, row_filter
    from reportgen.expressions.evaluation.values import levels_of
    from reportgen.expressions.writing.python_code import filter_to_python, to_python
    from reportgen.expressions.writing.r_code import to_r

_HOMES = {
    "evaluate": "evaluation.scope",
    "filter_to_python": "writing.python_code",
    "levels_of": "evaluation.values",
    "row_filter": "evaluation.scope",
    "to_python": "writing.python_code",
    "to_r": "writing.r_code",
}
__all__ = [
    "Binary", "Call", "Group", "Logical", "Name", "Node", "Number", "String", "Unary",
    "columns_in", "deparse", "evaluate", "filter_to_python", "level_text", "levels_of", "parse",
    "python_string", "r_name", "r_string", "row_filter", "tex_text", "to_python", "to_r", "to_tex",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

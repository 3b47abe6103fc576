"""The data's own words: a column's label and unit, as sentences, axes and formulas need them."""

import re
from collections.abc import Mapping
from typing import Any

from reportgen.errors import ReportError
from reportgen.expressions import Call, Name, parse
from reportgen.expressions.nodes import Node, ungrouped
from reportgen.lessons.writing.filters import PROSE_DIGITS, code_span, markdown_text, tex_number
from reportgen.tables import Label

_SAME_QUANTITY = {"factor", "as.factor", "ordered", "relevel", "I"}
_TRANSFORMATIONS = {"log", "log2", "log10", "sqrt"}
_MULTIPLES = {"1000": "thousand", "1000000": "million", "1000000000": "billion"}
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "¥"}


class Naming:
    """The labels and units of a table's columns, for sentences and plots.

    Each method takes a column's name, or an expression such as `factor(cyl)` or `log(wt)`.
    """

    def __init__(self, labels: Mapping[str, Label]) -> None:
        self._labels = labels

    def _label(self, expression: str) -> Label | None:
        if expression in self._labels or not self._labels:
            return self._labels.get(expression)
        try:
            return self._label_of(parse(expression))
        except ReportError:
            return None  # the name of a coefficient, such as factor(cyl)6, is no expression

    def _label_of(self, node: Node) -> Label | None:
        match ungrouped(node):
            case Name(name):
                return self._labels.get(name)
            case Call(function, (inner, *_)) if function in _SAME_QUANTITY:
                return self._label_of(inner)
            case Call(function, (inner,), ()) if function in _TRANSFORMATIONS:
                return (label := self._label_of(inner)) and Label(f"{function}({label.text})", "")
        return None

    def name(self, expression: str) -> str:
        """For a sentence or a caption: the label or, without one, the expression as code."""
        label = self._label(expression)
        return markdown_text(label.text) if label else code_span(_unquoted(expression))

    def unit(self, expression: str) -> str:
        label = self._label(expression)
        return label.unit if label else ""

    def axis(self, expression: str) -> str:
        """Plain text for a plot: the label with its unit."""
        unit = self.unit(expression)
        return self.without_unit(expression) + f" ({unit})" * bool(unit)

    def without_unit(self, expression: str) -> str:
        """The label as plain text, for a quantity such as a coefficient that does not have its unit."""
        label = self._label(expression)
        return label.text if label else _unquoted(expression)

    def amount(self, x: Any, expression: str, digits: int = PROSE_DIGITS) -> str:
        """A value with its unit, for a sentence."""
        return _with_unit(tex_number(x, digits), self.unit(expression))

    def change(self, x: Any, expression: str, digits: int = PROSE_DIGITS) -> str:
        """The difference between two values, for a sentence. It always has a unit, if only "units"."""
        value, unit = tex_number(x, digits), self.unit(expression)
        if unit.lower() in ("", "%", "percent", "per cent"):
            unit = ("percentage point" if unit else "unit") + "s" * (value != "1")
        return _with_unit(value, unit)


def _unquoted(expression: str) -> str:
    """A lone name without its backticks.

    R puts a name such as `Hours studied` in backticks to name its coefficient. A sentence needs none.
    """
    return re.sub(r"^`([^`\\]+)`$", r"\1", expression)


def _singular(unit: str) -> str:
    """The singular of a unit whose first or second word is plural: "miles per gallon", "square feet"."""
    plural = r"^((?!per )\w+ )??(?:([a-z]{2,}[cs]h)es|([a-z]{2,}[a-hj-rtv-z])s|feet)\b"
    return re.sub(plural, lambda found: (found[1] or "") + (found[2] or found[3] or "foot"), unit)


def _with_unit(value: str, unit: str) -> str:
    if re.match(r"[$£€¥]?\d", unit):
        return _with_multiple(value, unit)
    if found := re.fullmatch(rf"({'|'.join(_MULTIPLES.values())})s?(?: of)?( .+)?", unit):
        unit = found[1] + (found[2] or "")
    elif value == "1":
        unit = _singular(unit)
    return f"${value}${' ' * (unit not in ('', '%'))}{markdown_text(unit)}"


def _with_multiple(value: str, unit: str) -> str:
    """A value whose unit begins with a number: 3 of "1000 lb" is "3 thousand lb".

    The value stays as the data have it, so that it agrees with the tables and formulas around it.
    """
    found = re.fullmatch(r"([$£€¥]?)(10+)(s?)(?: of)?( .+)?", unit.replace(",", ""))
    if found and value == "1" and not found[3]:
        return markdown_text(unit)
    if found and found[2] in _MULTIPLES:
        words = _MULTIPLES[found[2]], _CURRENCIES.get(found[1]), (found[4] or "").strip()
        return f"${value}$ {markdown_text(' '.join(filter(None, words)))}"
    return f"${value}$ (in units of {markdown_text(unit)})"

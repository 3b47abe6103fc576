"""Turns running text into bare words, for titles, anchors, comments and the search index."""

from collections.abc import Iterable
from html import unescape

from reportgen.errors import ReportError
from reportgen.markup.nodes import InlineCode, LineBreak, Link, Math, Mention, Reference, Span, Styled, Text
from reportgen.render.math.mathml import characters, to_mathml
from reportgen.render.places import Places
from reportgen.report import Node

RUNNING_TEXT = (Styled, Span, Link)
_COMBINING = str.maketrans("ˆ˜¯‾˙", "\u0302\u0303\u0304\u0305\u0307")


def plain_text(nodes: Iterable[Node], places: Places) -> str:
    """Return the nodes' words on one line, without footnotes or figures."""
    return " ".join("".join(characters_of(node, places) for node in nodes).split())


def characters_of(node: Node, places: Places) -> str:
    match node:
        case Text() | InlineCode():
            return node.text
        case Styled() | Span() | Link():
            return "".join(characters_of(child, places) for child in node.children)
        case LineBreak():
            return " "
        case Mention():
            return places.mention(node.name)
        case Reference() if node in places:
            return places[node].name
        case Math():
            formula = places[node].formula if node in places else None
            try:
                mathml = to_mathml(formula.tex if formula else node.tex, False, node.where)
            except ReportError:  # reported when the page is set
                return ""
            return unescape(characters(mathml)).translate(_COMBINING)
    return ""

"""Markdown with holes → bare text, for titles, anchors, comments and the search index."""

import re
from html import unescape

from reportgen.errors import ReportError
from reportgen.render.math.mathml import characters, to_mathml
from reportgen.render.notes import CODE_SPAN
from reportgen.render.pieces import HOLE, BareReference, Piece, Pieces
from reportgen.report import Reference, Text

_SYNTAX = re.compile(
    rf"{CODE_SPAN}|\\(?P<escaped>[^\w\s]|_)|(?P<entity>&#?\w+;)"
    r"|\]\([^()]*\)|\]\{[^{}]*\}|!?\[(?=[^\[\]]*\][({])|</?[a-zA-Z][^<>:]*>|\*+(?=\S)|(?<=\S)\*+|~~|\b_+|_+\b"
)
_COMBINING = str.maketrans("ˆ˜¯˙", "\u0302\u0303\u0304\u0307")


def plain_text(markdown: str, pieces: Pieces) -> str:
    """The words of the text itself, on one line; blocks in its holes are left out."""
    text = HOLE.sub(lambda hole: _piece(pieces[hole]), _SYNTAX.sub(_without_syntax, markdown))
    return " ".join(text.split())


def _without_syntax(match: re.Match[str]) -> str:
    if match["ticks"]:
        return match[0].strip("`")
    return HOLE.sub("", unescape(match["entity"])) if match["entity"] else match["escaped"] or ""


def _piece(piece: Piece) -> str:
    if isinstance(piece.record, Text):
        return piece.record.text
    if isinstance(piece.record, Reference | BareReference):
        return piece.name
    if piece.formula:
        try:
            mathml = piece.mathml or to_mathml(piece.formula.tex, False, piece.where)
        except ReportError:  # reported when the page is set
            return ""
        return unescape(characters(mathml)).translate(_COMBINING)
    return ""

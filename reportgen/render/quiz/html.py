"""HTML for a learning platform, which has MathJax but none of our style sheets."""

import hashlib
import mimetypes
import re
from html import escape

from reportgen.markup import nodes as n
from reportgen.markup.questions import PageBreak, Space
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.html.writer import HtmlWriter
from reportgen.render.quiz.model import FILES
from reportgen.report import Node, Table, walk

_OPENS_MATH = re.compile(r"(?<=\\)(?=[(\[])|(?<=\$)(?=\$)")
_TABLE = '<table border="1" cellpadding="5" style="border-collapse: collapse">'


class _Attachments(Resources):
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files

    def address(self, media_type: str, data: bytes) -> str:
        name = hashlib.sha256(data).hexdigest()[:12] + (mimetypes.guess_extension(media_type) or "")
        self.files[name] = data
        return FILES + name


class QuizWriter(HtmlWriter):
    def __init__(self, edition: Edition, files: dict[str, bytes]) -> None:
        super().__init__(edition, _Attachments(files), for_pdf=False)
        self.stand_ins: dict[int, str] = {}  # HTML in place of some nodes, by their identity

    def passage(self, nodes: list[Node]) -> str:
        """Blocks, followed by the footnotes that they cite."""
        notes = {id(node): node for node in walk(nodes) if isinstance(node, n.Footnote)}.values()
        cited = (f"<div>{self.node(note)} {self.blocks(note.children)}</div>" for note in notes)
        return self.blocks(nodes) + "".join(cited)

    def _typeset(self, table: Table) -> Table:
        """Keep the hyphens, since a student may paste a number into a box that takes no true minus sign."""
        return table

    def option(self, item: Node) -> str:
        """A choice or a part, on one line if it is one paragraph."""
        return self.inline(item.inside()) if isinstance(item, n.Span) else self._item(item)

    def node(self, node: Node) -> str:
        if id(node) in self.stand_ins:
            return self.stand_ins[id(node)]
        match node:
            case Space() | PageBreak():
                return ""
            case n.Math() if (place := self.edition[node]).formula and place.mathml:
                tex = escape(" ".join(place.formula.tex.split()), quote=False)
                tag = rf"\tag{{{escape(place.formula.tag)}}}" if place.formula.tag else ""
                return f"$${tex}{tag}$$" if place.is_display else rf"\({tex}\)"
            case n.Reference():
                return escape(self.edition[node].name)
            case n.Footnote():
                return f"<sup>{self.edition[node].number}</sup>"
            case n.Heading():
                return f"<h4>{self.inline(node.children)}</h4>"
            case n.Text() | Table():  # a word joiner keeps MathJax from taking their text for a formula
                return _OPENS_MATH.sub("\u2060", super().node(node)).replace("<table>", _TABLE)
            case n.TypedTable():
                return super().node(node).replace("<table>", _TABLE)
            case n.ItemList():
                return re.sub(r'^(<ol[^>]*) style="[^"]*"', r"\1", super().node(node))
        return super().node(node)

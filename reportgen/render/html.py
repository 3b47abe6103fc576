"""Each kind of piece as HTML."""

import re
from html import escape
from urllib.parse import quote

from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.highlight import highlight
from reportgen.render.html_table import table_html
from reportgen.render.math.mathml import LONG, characters
from reportgen.render.numbering import label_key
from reportgen.render.pieces import HOLE, BareReference, Footnote, Listing, Piece, PipeTable, RawHtml, TagLine
from reportgen.render.plain import plain_text
from reportgen.render.prose import inline_to_html, to_html
from reportgen.report import (
    Box,
    Cell,
    Condition,
    Figure,
    Heading,
    Html,
    Math,
    Printed,
    Reference,
    Table,
    Text,
)

_HOLE_IN_HTML = re.compile(f"(<p>)?{HOLE.pattern}(?(1)</p>)")
_PUNCTUATED_HOLE = re.compile(rf"(?:\(|&l[sd]quo;)?{HOLE.pattern}(?:[-,.;:!?)]|&r[sd]quo;|th\b)*")
_TAG_WITH_HOLE = re.compile("<[^<>\ue000]*\ue000[^<>]*>")
_HEADER_CELL = re.compile(r"<th\b([^>]*)>(.*?)</th>")
_BLANK_HEAD = re.compile(r"<thead>\s*<tr>\s*(<td></td>\s*)*</tr>\s*</thead>")
_INLINE = (Text, Math, Reference, BareReference, Footnote)
# A keyboard can scroll only what it can focus. The page's script takes this from all that fits.
_SCROLLS = 'tabindex="0"'


class HtmlWriter:
    def __init__(self, edition: Edition, resources: Resources, for_pdf: bool) -> None:
        self.pieces, self.resources, self.for_pdf = edition.pieces, resources, for_pdf
        self._cited: set[Piece] = set()

    def flow(self, markdown: str) -> str:
        return self._fill(to_html(markdown))

    def inline(self, markdown: str) -> str:
        return self._fill(self._named(inline_to_html(markdown)))

    def link_text(self, markdown: str) -> str:
        """Inline HTML that can stand inside a link: without footnotes, or links of its own."""
        markdown = HOLE.sub(lambda m: "" if isinstance(self.pieces[m].record, Footnote) else m[0], markdown)
        return re.sub(r"</?a\b[^>]*>", "", self.inline(markdown))

    def _named(self, html: str) -> str:
        """Some screen readers find no name in a heading, link or table header that holds only math."""
        if HOLE.sub("", html).strip() or not any(piece.mathml for piece in self.pieces.within(html)):
            return html
        return f'<span role="math" aria-label="{html}">{html}</span>'

    def _fill(self, html: str) -> str:
        def in_attribute(hole: re.Match[str]) -> str:
            return escape(plain_text(hole[0], self.pieces))

        def filled(hole: re.Match[str]) -> str:
            piece = self.pieces.all[int(hole[2])]
            text = self._piece(piece, alone=bool(hole[1]))
            return f"<p>{text}</p>" if hole[1] and text and isinstance(piece.record, _INLINE) else text

        def unbroken(run: re.Match[str]) -> str:
            """A browser would otherwise end a line between a formula and its comma."""
            piece = self.pieces.all[int(run[1])]
            is_glued = piece.mathml and not piece.is_display and not HOLE.fullmatch(run[0])
            return f'<span class="unbroken">{run[0]}</span>' if is_glued else run[0]

        html = _TAG_WITH_HOLE.sub(lambda tag: HOLE.sub(in_attribute, tag[0]), html)
        return _HOLE_IN_HTML.sub(filled, _PUNCTUATED_HOLE.sub(unbroken, html))

    def _piece(self, piece: Piece, alone: bool) -> str:
        match record := piece.record:
            case Text():
                return escape(record.text)
            case Math():
                return _formula(piece, self.for_pdf)
            case Reference() | BareReference():
                page = f"{quote(piece.page)}.html" if piece.page else ""
                return f'<a class="reference" href="{page}#{escape(piece.anchor)}">{escape(piece.name)}</a>'
            case Footnote():
                return self._footnote_mark(piece)
            case Heading():
                return self._heading(piece)
            case Figure():
                return self._figure(piece, record, alone)
            case Table():
                return self._table(piece, table_html(record), record.note)
            case PipeTable():
                return self._table(piece, self._typed_table(piece))
            case Cell():
                return self._cell(piece, record)
            case Box():
                return self._box(piece, record)
            case Listing():
                code = highlight(record.source, record.language)
                return f'<div class="listing{_short(code)}"><pre {_SCROLLS}><code>{code}</code></pre></div>'
            case Printed() | Condition():
                kind = f" {record.kind}" if isinstance(record, Condition) else ""
                text = escape(record.text.strip("\n"), quote=False)
                return f'<pre class="output{kind}{_short(text)}" {_SCROLLS}><samp>{text}</samp></pre>'
            case Html():
                return f'<div class="rich" {_SCROLLS}>{record.html}</div>'
            case RawHtml():
                return record.html
            case TagLine():
                return self.inline(piece.body)
        raise TypeError(f"a finished report holds no {type(record).__name__}")

    def _footnote_mark(self, piece: Piece) -> str:
        back = "" if piece in self._cited else f' id="{piece.anchor}:mark"'
        self._cited.add(piece)
        return f'<sup><a href="#{piece.anchor}"{back} role="doc-noteref">{piece.number}</a></sup>'

    def _heading(self, piece: Piece) -> str:
        tag = f"h{min(piece.level + 1, 6)}"
        number = f'<span class="number">{escape(piece.number)}</span> ' if piece.number else ""
        return f"<{tag}{_id(piece)}>{number}{self.inline(piece.title)}</{tag}>"

    def _caption(self, piece: Piece) -> str:
        if not piece.name:
            return ""
        name = f'<span class="name">{escape(piece.name)}{"." * bool(piece.title)}</span>'
        return f"<figcaption>{name} {self.inline(piece.title)}</figcaption>"

    def _figure(self, piece: Piece, figure: Figure, alone: bool) -> str:
        alt = figure.alt or plain_text(piece.title, self.pieces)
        width = f' style="width:{escape(figure.width)}"' if figure.width else ""
        image = (
            f'<img src="{self.resources.address(figure.media_type, figure.data)}" alt="{escape(alt)}"{width}>'
        )
        return f"<figure{_id(piece)}>{image}{self._caption(piece)}</figure>" if alone or piece.name else image

    def _table(self, piece: Piece, table: str, note: str = "") -> str:
        note = f'<p class="note">{escape(note)}</p>' if note else ""
        table = f'<div class="scroll" {_SCROLLS}>{table}</div>'
        return f'<figure class="table"{_id(piece)}>{self._caption(piece)}{table}{note}</figure>'

    def _typed_table(self, piece: Piece) -> str:
        def header(cell: re.Match[str]) -> str:
            return f"<th{cell[1]}>{self._named(cell[2])}</th>" if cell[2] else "<td></td>"

        return self._fill(_BLANK_HEAD.sub("", _HEADER_CELL.sub(header, to_html(piece.body))))

    def _cell(self, piece: Piece, cell: Cell) -> str:
        parts = []
        for part in self.pieces.within(piece.body):
            html = self._piece(part, alone=True)
            if isinstance(part.record, Figure):
                html = html.replace("<img", '<img class="plot"', 1)
            if cell.fold and isinstance(part.record, Listing):
                html = f"<details{_open(cell.fold)}><summary>{escape(cell.summary)}</summary>{html}</details>"
            parts.append(html)
        if parts and cell.checked:
            names = ", ".join(f"<code>{escape(name)}</code>" for name in cell.checked)
            parts.append(f'<p class="checked"><a href="#:checks">Checked</a> {names}</p>')
        return '<div class="cell">{}</div>'.format("\n".join(parts)) if parts else ""

    def _box(self, piece: Piece, box: Box) -> str:
        title, name = self.inline(piece.title), escape(piece.name)
        family = "callout" if box.kind.startswith("callout") else "statement" if name else "block"
        if family == "statement" and title:
            title = f'{name} <span class="aside">({title})</span>'
        title = title or name
        attributes = f'class="{family} {escape(box.kind)}"{_id(piece)}'
        body = self.flow(piece.body)
        if box.fold:
            summary = f'<summary class="title">{title or "Details"}</summary>'
            return f"<details {attributes}{_open(box.fold)}>{summary}\n{body}</details>"
        title = f'<p class="title">{title}</p>\n' if title else ""
        return f"<div {attributes}>{title}{body}</div>"


def _id(piece: Piece) -> str:
    return f' id="{escape(piece.anchor)}"' if piece.anchor else ""


def _short(text: str) -> str:
    """The class of a listing or an output that is kept on one printed page."""
    return " short" if text.count("\n") < 20 else ""


def _open(fold: str) -> str:
    return " open" if fold == "open" else ""


def _formula(piece: Piece, for_pdf: bool) -> str:
    if not piece.formula or not piece.mathml:
        return ""
    anchors = "".join(f'<span id="{escape(label_key(label))}"></span>' for label in piece.formula.labels)
    tag = f'<span class="tag">({escape(piece.formula.tag)})</span>' if piece.formula.tag else ""
    math = piece.mathml
    if for_pdf:  # a PDF holds no MathML, and takes alternative text only from an image
        math = f'<span role="img" aria-label="{escape(" ".join(piece.formula.tex.split()))}">{math}</span>'
    if piece.is_display or len(characters(piece.mathml)) > LONG:
        math = f'<span class="scroll" {_SCROLLS}>{math}</span>'
    return anchors + (f'<span class="equation">{math}{tag}</span>' if piece.is_display else math)

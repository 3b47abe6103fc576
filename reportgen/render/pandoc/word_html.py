"""The HTML that pandoc turns into Word: the page's, with Word's styles in place of our classes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from html import escape
from importlib.metadata import files
from urllib.parse import quote

from reportgen.errors import ReportError
from reportgen.markup import nodes as n
from reportgen.markup.questions import PageBreak, Space
from reportgen.render.cells import shown, table_note
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.html.table import table_html
from reportgen.render.html.writer import HtmlWriter
from reportgen.render.numbering import label_key
from reportgen.render.places import Place
from reportgen.report import Cell, Code, Figure, Html, Node, Table

# The classes of what `word.py` mends.
NOTE, PAGE_BREAK, LIST = "reportgen-note", "reportgen-page-break", "reportgen-list"
_PUNCTUATION = {".": "Period", ")": "OneParen", "()": "TwoParens"}
_LINES_IN = {"in": 5.1, "cm": 2, "mm": 0.2, "pt": 0.071, "px": 0.053, "ex": 0.43}  # an em is 0.85
_DOTS = 240  # to the inch
_TEXT_WIDTH = 6.25  # inches, which fit on Letter and on A4


class WordWriter(HtmlWriter):
    def __init__(self, edition: Edition, equations: Mapping[Place, str]) -> None:
        super().__init__(edition, Resources(edition.stem, embedded=True), for_pdf=False)
        self.equations = equations

    def whole(self) -> str:
        """Write a block each for the title, the subtitle, the authors and the footnotes, then the body."""
        edition = self.edition
        notes = "".join(f"<div>{self.blocks(note.node.inside())}</div>" for note in edition.footnotes)
        authors = "".join(f"<p>{self._words(words)}</p>" for words in edition.authors)
        front = [self._words(edition.title), self._words(edition.subtitle), authors, notes]
        cover = [" · ".join(filter(None, [*edition.labels, edition.total]))]
        cover += [f"{self.say('name')} {'_' * 45}"] * edition.has_name_line
        opening = "".join(_styled("Definition Term", escape(line)) for line in cover)
        return "".join(f"<div>{part}</div>" for part in front) + opening + self.blocks(edition.body)

    def inline(self, nodes: Iterable[Node]) -> str:
        return self._words(tuple(nodes))

    def _words(self, nodes: Sequence[Node]) -> str:
        return "".join(map(self.node, nodes))

    def node(self, node: Node) -> str:
        match node:
            case n.Math() if (place := self.edition[node]).formula and place.mathml:
                anchors = (f'<span id="{escape(label_key(label))}"></span>' for label in place.formula.labels)
                return "".join(anchors) + self.equations[place]
            case PageBreak():
                return f'<span class="{PAGE_BREAK}">*</span>'
            case Space():
                return "&nbsp;<br>" * _lines(node.height) + "&nbsp;"
            case n.ItemList() if node.style != "-":
                punctuation = _PUNCTUATION["()" if node.style == "@" else node.punctuation]
                return f'<div class="{LIST}" data-punctuation="{punctuation}">{super().node(node)}</div>'
            case n.Link():
                address = escape(self.edition.address(node, "docx"))
                return self._link(f'href="{address}"', self._words(node.children))
            case n.Reference() if (place := self.edition[node]).page:
                return self._link(f'href="{escape(quote(place.page))}.docx"', escape(place.name))
            case n.Listing():
                return f'<pre class="{escape(node.language)}"><code>{escape(node.source)}</code></pre>'
            case Table():
                tables = "".join(_computed_table(*part) for part in _column_groups(node))
                return self._table(node, tables, table_note(node, self.say))
            case Html() if "<table" not in node.html:  # a widget, or the like
                return f"<pre>{escape(node.text)}</pre>"
        return super().node(node)

    def _footnote_mark(self, place: Place) -> str:
        if place in self._cited:  # Word has one mark for each note
            return f"<sup>{self.edition.footnotes.index(place) + 1}</sup>"
        self._cited.add(place)
        return f'<span class="{NOTE}" data-note="{self.edition.footnotes.index(place)}">*</span>'

    def _heading(self, heading: n.Heading) -> str:
        place = self.edition[heading]
        tag, words = f"h{min(place.level, 6)}", f"{escape(place.number)} {self.inline(heading.children)}"
        return f'<{tag} id="{escape(place.anchor)}">{words}</{tag}>' if heading.children else ""

    def _caption(self, node: Node, caption: Sequence[Node]) -> str:
        place = self.edition[node]
        name = f'<span id="{escape(place.anchor)}">{escape(place.name)}{"." * bool(caption)}</span>'
        return f"{name} {self.inline(caption)}" if place.name else ""

    def _image(self, figure: Figure, is_plot: bool = False) -> str:
        if figure.media_type == "image/svg+xml":
            figure = _as_png(figure)
        width = f' width="{escape(figure.width.removesuffix("px"))}"' if figure.width else ""
        alt = escape(figure.alt or self.edition.plain(figure.caption))
        return f'<img src="{self.resources.address(figure.media_type, figure.data)}" alt="{alt}"{width}>'

    def _figure(self, figure: Figure, is_plot: bool = False) -> str:
        caption = self._caption(figure, figure.caption)
        picture = _styled("Captioned Figure" if caption else "Figure", self._image(figure))
        return picture + _styled("Image Caption", caption)

    def _table(self, node: Table | n.TypedTable, table: str, note: str = "") -> str:
        if caption := self._caption(node, node.caption):
            table = table.replace("<table>", f"<table><caption>{caption}</caption>", 1)
        return table + _styled("Compact", escape(note))

    def _cell(self, cell: Cell) -> str:
        if not cell.fold_is_printed:
            cell = replace(cell, outputs=tuple(out for out in cell.outputs if not isinstance(out, Code)))
        return "".join(
            self._figure(part) if isinstance(part, Figure) else self.node(part) for part in shown(cell)
        )

    def _box(self, box: n.Box) -> str:
        place, body = self.edition[box], self.blocks(box.children)
        if box.kind == "figure" and place.name:
            return body + _styled("Image Caption", self._caption(box, box.title))
        if box.kind == "table" and place.name:
            return _styled("Table Caption", self._caption(box, box.title)) + body
        title, name = self.inline(box.title), escape(place.name)
        title = (
            f"{name} ({title})" if name and title and not box.kind.startswith("callout") else title or name
        )
        body = _styled("Definition Term", title) + body
        if box.kind == "csl-entry":
            body = f'<div data-custom-style="Bibliography">{body}</div>'
        elif box.kind.startswith("callout") or box.kind in ("solution", "notes"):
            body = f"<blockquote>{body}</blockquote>"
        return f'<div id="{escape(place.anchor)}">{body}</div>'


def _styled(style: str, words: str) -> str:
    return f'<div data-custom-style="{style}"><p>{words}</p></div>' if words else ""


def _lines(height: str) -> int:
    """How many empty lines take about that CSS length."""
    length = re.fullmatch(r"([\d.]+)(\D*)", height)
    return min(round(float(length[1]) * _LINES_IN.get(length[2], 0.85)), 200) if length else 0


def _column_groups(table: Table) -> Iterator[tuple[Table, list[float]]]:
    """Yield a table with its columns' widths.

    One that is too wide comes in parts, so that no number wraps.
    """
    widths = [0.25 + 0.088 * max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    stub = list(range(table.stub))
    groups = [stub.copy()]
    for index in range(table.stub, len(widths)):
        if groups[-1] != stub and sum(widths[i] for i in [*groups[-1], index]) > _TEXT_WIDTH:
            groups.append(stub.copy())
        groups[-1].append(index)
    for group in groups:
        header, *rows = (tuple(row[i] for i in group) for row in (table.header, *table.rows))
        part = Table(header, tuple(rows), tuple(table.numeric[i] for i in group))
        yield part, [widths[i] for i in group]


def _computed_table(table: Table, widths: Sequence[float]) -> str:
    whole = max(sum(widths), _TEXT_WIDTH)
    columns = "".join(f'<col width="{100 * width / whole:.0f}%">' for width in widths)
    html = table_html(table).replace(' class="num"', ' align="right"')
    return html.replace("<table>", f"<table><colgroup>{columns}</colgroup>", 1)


@cache
def _fonts() -> list[str]:
    """List matplotlib's serif fonts, which a figure falls back on even on a computer without fonts."""
    return [str(file.locate()) for file in files("matplotlib") or () if file.match("STIXGeneral*.ttf")]


def _as_png(figure: Figure) -> Figure:
    """Draw an SVG figure as a PNG, since LibreOffice and Word before 2016 cannot show an SVG."""
    from resvg_py import svg_to_bytes

    try:
        png = bytes(
            svg_to_bytes(
                svg_string=figure.data.decode(),
                font_files=_fonts(),
                background="white",
                dpi=96,
                zoom=_DOTS / 96,
            )
        )
    except ValueError as error:
        raise ReportError(f"an SVG image cannot be drawn for Word: {error}", "Save it as a PNG.") from None
    inches = min(int.from_bytes(png[16:20]) / _DOTS, _TEXT_WIDTH)  # a PNG's header gives its width there
    return replace(figure, media_type="image/png", data=png, width=figure.width or f"{inches:.2f}in")

"""Writes each kind of node as HTML."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from urllib.parse import quote

from reportgen.markup import nodes as n
from reportgen.markup.attributes import Attributes, css_length
from reportgen.render.cells import fold_summary, shown, table_note
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.html.highlight import highlight
from reportgen.render.html.table import table_html, typeset, with_minus
from reportgen.render.math.mathml import LONG, characters
from reportgen.render.numbering import label_key
from reportgen.render.places import Place
from reportgen.report import Cell, Figure, Html, Message, Node, Printed, Table

_BEFORE_FORMULA = re.compile(r"[(‘“]\Z")
_AFTER_FORMULA = re.compile(r"(?:[-,.:!?)’”;]|th\b)*")
# A keyboard can scroll only what it can focus. The page's script takes this from all that fits.
_SCROLLS = 'tabindex="0"'


class HtmlWriter:
    def __init__(self, edition: Edition, resources: Resources, for_pdf: bool) -> None:
        self.edition, self.resources, self.for_pdf = edition, resources, for_pdf
        self.say = edition.say
        self._cited: set[Place] = set()
        self._in_link = False

    def blocks(self, nodes: Iterable[Node]) -> str:
        return "\n".join(filter(None, map(self.node, nodes)))

    def inline(self, nodes: Iterable[Node]) -> str:
        """Write a title. One that is all math gets a label, since some screen readers find no name in it."""
        nodes = tuple(nodes)
        html = self._words(nodes)
        if nodes and all(isinstance(node, n.Math) for node in nodes):
            return f'<span role="math" aria-label="{escape(self.edition.plain(nodes))}">{html}</span>'
        return html

    def link_text(self, nodes: Iterable[Node]) -> str:
        """Write the text of a link, leaving out footnotes and links, which cannot stand inside one."""
        self._in_link = True
        html = self.inline(nodes)
        self._in_link = False
        return html

    def _words(self, nodes: Sequence[Node]) -> str:
        """Write inline nodes, tying each formula to its punctuation so that no line ends between them."""
        parts = ["", *map(self.node, nodes), ""]
        for i, node in enumerate(nodes, 1):
            if isinstance(node, n.Math) and self.edition[node].mathml and not self.edition[node].is_display:
                before = "".join(_BEFORE_FORMULA.findall(parts[i - 1][-1:]))
                after = _AFTER_FORMULA.findall(parts[i + 1])[0]
                if before or after:
                    parts[i - 1], parts[i + 1] = parts[i - 1].removesuffix(before), parts[i + 1][len(after) :]
                    parts[i] = f'<span class="unbroken">{before}{parts[i]}{after}</span>'
        return "".join(parts)

    def node(self, node: Node) -> str:
        match node:
            case n.Text():
                return escape(node.text, quote=not node.typed)  # a live value may stand inside a tag
            case n.InlineCode():
                return f"<code>{escape(node.text, quote=False)}</code>"
            case n.Raw():
                return node.html
            case n.LineBreak():
                return "<br>\n"
            case n.Math():
                return _formula(self.edition[node], self.for_pdf) or node.otherwise
            case n.Definitions() | n.PartEdge():
                return ""
            case n.Mention():
                return escape(self.edition.numbering.mention(node.name))
            case n.Styled():
                return f"<{node.tag}>{self._words(node.children)}</{node.tag}>"
            case n.Span():
                return f"<span{_attributes(node.attributes)}>{self._words(node.children)}</span>"
            case n.Link():
                title = f' title="{escape(node.title)}"' if node.title else ""
                address = escape(self.edition.address(node, "html"))
                return self._link(f'href="{address}"{title}', self._words(node.children))
            case n.Reference():
                place = self.edition[node]
                page = f"{quote(place.page)}.html" if place.page else ""
                return self._link(
                    f'class="reference" href="{page}#{escape(place.anchor)}"', escape(place.name)
                )
            case n.Footnote():
                return "" if self._in_link else self._footnote_mark(self.edition[node])
            case n.Paragraph():
                return self._paragraph(node)
            case n.Heading():
                return self._heading(node)
            case n.Box():
                return self._box(node)
            case n.Quotation():
                return f"<blockquote>\n{self.blocks(node.children)}\n</blockquote>"
            case n.ItemList():
                return self._list(node)
            case n.DefinitionList():
                return f"<dl>\n{self.blocks(node.children)}\n</dl>"
            case n.Term():
                return f"<dt>{self._words(node.children)}</dt>"
            case n.Item():
                return f"<dd>{self._item(node)}</dd>"
            case n.LineBlock():
                return f'<div class="line-block">{self._words(node.children)}</div>'
            case n.HtmlBlock():
                return self._words(node.children)
            case n.Rule():
                return "<hr>"
            case n.Listing():
                code = highlight(node.source, node.language)
                return f'<div class="listing{_short(code)}"><pre {_SCROLLS}><code>{code}</code></pre></div>'
            case n.TypedTable():
                return self._table(node, self._typed_table(node))
            case Table():
                return self._table(node, table_html(self._typeset(node)), table_note(node, self.say))
            case Figure():
                return self._figure(node) if self.edition[node].name else self._image(node)
            case Cell():
                return self._cell(node)
            case Printed() | Message():
                kind = f" {node.kind}" if isinstance(node, Message) else ""
                text = escape(node.text.strip("\n"), quote=False)
                return f'<pre class="output{kind}{_short(text)}" {_SCROLLS}><samp>{text}</samp></pre>'
            case Html():
                return f'<div class="rich" {_SCROLLS}>{self._words(node.content) or node.html}</div>'
        raise TypeError(f"a finished report holds no {type(node).__name__}")

    def _link(self, attributes: str, words: str) -> str:
        return words if self._in_link else f"<a {attributes}>{words}</a>"

    def _footnote_mark(self, place: Place) -> str:
        back = "" if place in self._cited else f' id="{place.anchor}:mark"'
        self._cited.add(place)
        return f'<sup><a href="#{place.anchor}"{back} role="doc-noteref">{place.number}</a></sup>'

    def _paragraph(self, paragraph: n.Paragraph, bare: bool = False) -> str:
        """Write a paragraph. A picture that stands alone or has a number becomes a figure outside it."""
        alone, parts = len(paragraph.children) == 1, []
        for is_figure, run in groupby(
            paragraph.children,
            lambda node: isinstance(node, Figure) and bool(alone or self.edition[node].name),
        ):
            if is_figure:
                parts += [self._figure(node) for node in run if isinstance(node, Figure)]
            elif words := self._words(tuple(run)).strip(" \n"):
                parts.append(words if bare else f"<p>{words}</p>")
        return "\n".join(parts)

    def _heading(self, heading: n.Heading) -> str:
        place = self.edition[heading]
        tag = f"h{min(place.level + 1, 6)}"
        number = f'<span class="number">{escape(place.number)}</span> ' if place.number else ""
        if not heading.children and heading.attributes.words:  # R Markdown's way to end a tabset
            return ""
        return f"<{tag}{_id(place)}>{number}{self.inline(heading.children)}</{tag}>"

    def _item(self, item: Node, tight: bool = True) -> str:
        """Write a list's item or a table's cell. If it is `tight`, a lone paragraph gets no <p> tags."""
        blocks = tuple(item.inside())
        bare = tight and sum(isinstance(block, n.Paragraph) for block in blocks) == 1
        return "\n".join(
            self._paragraph(b, bare) if isinstance(b, n.Paragraph) else self.node(b) for b in blocks
        )

    def _list(self, items: n.ItemList) -> str:
        start = int(self.edition[items].number or items.start)
        tag = "ul" if items.style == "-" else "ol"
        attributes = f' type="{items.style}"' * items.style.isalpha() + f' start="{start}"' * (start != 1)
        attributes += ' class="examples"' * (items.style == "@")
        if items.punctuation != ".":
            counting = {
                "1": "decimal",
                "a": "lower-alpha",
                "A": "upper-alpha",
                "i": "lower-roman",
                "I": "upper-roman",
            }
            brackets = "enclosed" if items.punctuation == "()" else "closed"
            attributes += f' style="list-style-type: {brackets}-{counting[items.style]}"'
        body = "\n".join(f"<li>{self._item(item, items.tight)}</li>" for item in items.children)
        return f"<{tag}{attributes}>\n{body}\n</{tag}>"

    def _caption(self, node: Node, caption: Sequence[Node]) -> str:
        if not (name := self.edition[node].name):
            return ""
        name = f'<span class="name">{escape(name)}{"." * bool(caption)}</span>'
        return f"<figcaption>{name} {self.inline(caption)}</figcaption>"

    def _image(self, figure: Figure, is_plot: bool = False) -> str:
        alt = escape(figure.alt or self.edition.plain(figure.caption))
        width = f' style="width:{escape(figure.width)}"' if figure.width else ""
        kind = ' class="plot"' * is_plot
        return (
            f'<img{kind} src="{self.resources.address(figure.media_type, figure.data)}" alt="{alt}"{width}>'
        )

    def _figure(self, figure: Figure, is_plot: bool = False) -> str:
        caption = self._caption(figure, figure.caption)
        return f"<figure{_id(self.edition[figure])}>{self._image(figure, is_plot)}{caption}</figure>"

    def _table(self, node: Table | n.TypedTable, table: str, note: str = "") -> str:
        note = f'<p class="note">{escape(note)}</p>' if note else ""
        table = f'{self._caption(node, node.caption)}<div class="scroll" {_SCROLLS}>{table}</div>'
        return f'<figure class="table"{_id(self.edition[node])}>{table}{note}</figure>'

    def _typeset(self, table: Table) -> Table:
        return typeset(table)

    def _typed_table(self, table: n.TypedTable) -> str:
        def cell(item: Node, align: str, is_head: bool) -> str:
            style = f' style="text-align: {align};"' if align else ""
            match tuple(item.inside()):
                case [n.Paragraph() as words] if is_head:
                    return f"<th{style}>{self.inline(words.children)}</th>"
            return f"<td{style}>{with_minus(self._item(item))}</td>"

        rows = [
            "".join(cell(*pair, i < table.head) for pair in zip(row.inside(), table.aligns, strict=True))
            for i, row in enumerate(table.children)
        ]
        head, body = (
            "".join(f"<tr>{row}</tr>\n" for row in part) for part in (rows[: table.head], rows[table.head :])
        )
        return f"<table>{f'<thead>{head}</thead>' if head else ''}<tbody>{body}</tbody></table>"

    def _cell(self, cell: Cell) -> str:
        parts = []
        for part in shown(cell):
            html = self._figure(part, is_plot=True) if isinstance(part, Figure) else self.node(part)
            if cell.fold and isinstance(part, n.Listing):
                attributes = _open(cell.fold) + ' class="unprinted"' * (not cell.fold_is_printed)
                summary = escape(fold_summary(cell, self.say))
                html = f"<details{attributes}><summary>{summary}</summary>{html}</details>"
            parts.append(html)
        if parts and cell.checked and self.edition.report.shows_checks:
            word = self.say("checked")
            parts.append(f'<a class="checked" href="#:checks" title="{word}" aria-label="{word}">✓</a>')
        return '<div class="cell">{}</div>'.format("\n".join(parts)) if parts else ""

    def _box(self, box: n.Box) -> str:
        place, body = self.edition[box], self.blocks(box.children)
        if box.kind in ("figure", "table") and place.name:
            body, caption = f"<div{_layout(box)}>{body}</div>", self._caption(box, box.title)
            return (
                f"<figure{_id(place)}>{body + caption if box.kind == 'figure' else caption + body}</figure>"
            )
        title, name = self.inline(box.title), escape(place.name)
        family = "callout" if box.kind.startswith("callout") else "statement" if name else "block"
        if family == "statement" and title:
            title = f'{name} <span class="aside">({title})</span>'
        title = title or name
        classes = dict.fromkeys([family, box.kind, *box.attributes.words])
        attributes = f'class="{escape(" ".join(classes))}"{_id(place)}{_layout(box)}'
        if box.fold:
            summary = f'<summary class="title">{title or self.say("details")}</summary>'
            return f"<details {attributes}{_open(box.fold)}>{summary}\n{body}</details>"
        title = f'<p class="title">{title}</p>\n' if title else ""
        return f"<div {attributes}>{title}{body}</div>"


def _layout(box: n.Box) -> str:
    """The attributes that set a box's parts side by side, or give a column its width."""
    values = box.attributes.values
    styles = [values.get("style", "").strip("; ")]
    if width := css_length(values.get("width")):
        styles.append(f"--width: {width}")
    if is_grid := values.get("layout-ncol", "").isdigit():
        styles.append(f"--columns: {values['layout-ncol']}")
    style = "; ".join(filter(None, styles))
    return " data-grid" * is_grid + (f' style="{escape(style)}"' if style else "")


def _attributes(attributes: Attributes) -> str:
    named = {"id": attributes.label, "class": " ".join(attributes.words), **attributes.values}
    return "".join(
        f' {key}="{escape(value)}"' for key, value in named.items() if value and key.isidentifier()
    )


def _id(place: Place) -> str:
    return f' id="{escape(place.anchor)}"' if place.anchor else ""


def _short(text: str) -> str:
    """Return the class that keeps a listing or an output on one printed page, if it is short enough."""
    return " short" if text.count("\n") < 20 else ""


def _open(fold: str) -> str:
    return " open" if fold == "open" else ""


def _formula(place: Place, for_pdf: bool) -> str:
    if not place.formula or not place.mathml:
        return ""
    anchors = "".join(f'<span id="{escape(label_key(label))}"></span>' for label in place.formula.labels)
    tag = f'<span class="tag">({escape(place.formula.tag)})</span>' if place.formula.tag else ""
    math = place.mathml
    if for_pdf:  # a PDF holds no MathML, and takes alternative text only from an image
        math = f'<span role="img" aria-label="{escape(" ".join(place.formula.tex.split()))}">{math}</span>'
    if place.is_display or len(characters(place.mathml)) > LONG:
        math = f'<span class="scroll" {_SCROLLS}>{math}</span>'
    return anchors + (f'<span class="equation">{math}{tag}</span>' if place.is_display else math)

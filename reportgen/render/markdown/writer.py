"""Each kind of node as the Markdown that GitHub and Jupyter read."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from textwrap import indent
from urllib.parse import quote

from reportgen.markup import nodes as n
from reportgen.render.cells import fold_summary, shown, table_note
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.numbering import label_key
from reportgen.render.places import Place
from reportgen.report import Cell, Figure, Html, Message, Node, Printed, Table

_MARKS = {"strong": "**", "em": "*", "del": "~~"}
_OPENS_BLOCK = re.compile(r"(?<=\n)(\d*)((?<=\d)[.)](?= )|(?<!\d)(?:[-+*#](?= )|>))")
_ROMAN = [(50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_ACTIVE = re.compile(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])|^[-+](?= )|(?<=\d)[.)](?= )")
# GitHub reads these as Markdown even between dollar signs.
_FRAGILE_INLINE = re.compile(r"\\[^a-zA-Z ]|[*<]|\W_")
_FRAGILE_DISPLAY = re.compile(r"(?<!\\)\\[^a-zA-Z\s\\]|\*|^\s*[-+=>#]|<[a-zA-Z]", re.M)
_ALERTS = {"callout-note", "callout-tip", "callout-important", "callout-warning", "callout-caution"}


def escape_markdown(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", re.sub(r"\s*[\r\n]\s*", " ", text))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


class MarkdownWriter:
    suffix = "md"
    alerts = True

    def __init__(self, edition: Edition, resources: Resources) -> None:
        self.edition, self.resources = edition, resources
        self.images: dict[str, str] = {}  # address → name, for the definitions that end the file
        self._in_table = False

    def blocks(self, nodes: Iterable[Node]) -> str:
        parts: list[str] = []
        last = None
        for node in nodes:
            if text := self.node(node):
                # Two lists in a row would be read as one.
                parts += ["<!-- -->"] * (isinstance(node, n.ItemList) and isinstance(last, n.ItemList)) + [
                    text
                ]
                last = node
        return _paragraphs(*parts)

    def inline(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self.node, nodes))

    def node(self, node: Node) -> str:
        match node:
            case n.Text():
                return node.typed.replace("\\$", "$").replace("$", "\\$") or escape_markdown(node.text)
            case n.InlineCode():
                ticks = "`" * (max(map(len, re.findall("`+", node.text)), default=0) + 1)
                return f"{ticks}{' ' * (len(ticks) > 1)}{node.text}{' ' * (len(ticks) > 1)}{ticks}"
            case n.Raw():
                return node.html
            case n.LineBreak():
                return "<br>" if self._in_table else "\\\n"
            case n.Math():
                return self._inline_math(self.edition[node])
            case n.Definitions() | n.PartEdge():
                return ""
            case n.Mention():
                return escape_markdown(self.edition.numbering.mention(node.name))
            case n.Styled():
                words, mark = self.inline(node.children), _MARKS.get(node.tag)
                return (
                    f"{mark}{words}{mark}"
                    if mark and words == words.strip()
                    else f"<{node.tag}>{words}</{node.tag}>"
                )
            case n.Span() | n.HtmlBlock() | n.LineBlock():
                return self.inline(node.children)
            case n.Link():
                address = quote(self.edition.address(node, self.suffix), safe="/:?#[]@!$&'*+,;=%~")
                title = ' "{}"'.format(node.title.replace('"', "&quot;")) if node.title else ""
                return f"[{self.inline(node.children)}]({address}{title})"
            case n.Reference():
                place = self.edition[node]
                page = f"{quote(place.page)}.{self.suffix}" if place.page else ""
                return f"[{escape_markdown(place.name)}]({page}#{quote(place.anchor)})"
            case n.Footnote():
                return self.footnote_mark(self.edition[node])
            case n.Paragraph():
                return self._paragraph(node)
            case n.Heading():
                place = self.edition[node]
                text = f"{place.number} {self.inline(node.children)}".strip()
                return _paragraphs(_anchor(place.anchor), text and f"{'#' * min(place.level + 1, 6)} {text}")
            case n.Box():
                return self._box(node)
            case n.Quotation():
                return _quoted(self.blocks(node.children))
            case n.ItemList():
                items = (self.item(node, i, tuple(item.inside())) for i, item in enumerate(node.children))
                return ("\n" if node.tight else "\n\n").join(items)
            case n.DefinitionList() | n.Item():
                return self.blocks(node.children)
            case n.Term():
                return f"**{self.inline(node.children)}**"
            case n.Rule():
                return "---"
            case n.Listing():
                return fenced(node.source, node.language)
            case n.TypedTable():
                return _paragraphs(self.caption(node), self._typed_table(node))
            case Table():
                return _paragraphs(
                    self.caption(node), pipe_table(node), escape_markdown(table_note(node, self.edition.say))
                )
            case Figure():
                alt = escape_markdown(node.alt or self.edition.plain(node.caption))
                return _paragraphs(self.image(node, alt), self.caption(node))
            case Cell():
                return self._cell(node)
            case Printed() | Message() | Html():
                return fenced(node.text.strip("\n"), "text")
        raise TypeError(f"a finished report holds no {type(node).__name__}")

    def image(self, figure: Figure, alt: str) -> str:
        address = self.resources.address(figure.media_type, figure.data)
        if not self.resources.embedded:
            return f"![{alt}]({address})"
        return f"![{alt}][{self.images.setdefault(address, f'image-{len(self.images) + 1}')}]"

    def footnote_mark(self, place: Place) -> str:
        return f"[^{place.number}]"

    def math(self, tex: str, display: bool) -> str:
        if display:
            return fenced(tex, "math") if _FRAGILE_DISPLAY.search(tex) else f"$$\n{tex}\n$$"
        return f"$`{tex}`$" if _FRAGILE_INLINE.search(tex) else f"${tex}$"

    def caption(self, node: Figure | Table | n.TypedTable) -> str:
        if not (place := self.edition[node]).name:
            return ""
        name = f"{place.name}{'.' * bool(node.caption)}"
        return f"{_anchor(place.anchor)}**{name}** {self.inline(node.caption)}".rstrip()

    def box_title(self, box: n.Box) -> str:
        title, name = self.inline(box.title), self.edition[box].name
        if name and not box.kind.startswith("callout"):
            return f"**{name}**" + (f" ({title})" if title else "")
        return f"**{title or name}**" if title or name else ""

    def item(self, items: n.ItemList, index: int, blocks: Sequence[Node]) -> str:
        """Write a list item.

        Markdown counts only in numbers, so a lettered item becomes a bullet with its letter.
        """
        number = int(self.edition[items].number or items.start) + index
        marker = f"{number}. " if items.style in "1@" else "- "
        text = self.blocks(blocks)
        if items.tight and [type(block) for block in blocks] == [n.Paragraph, n.ItemList]:
            text = "\n".join(map(self.node, blocks))
        starts_with_words = (
            bool(blocks) and isinstance(blocks[0], n.Paragraph) and not text.startswith(("$$", "```"))
        )
        if items.style.isalpha():
            label = "(" * (items.punctuation == "()") + _ordinal(number, items.style) + items.punctuation[-1]
            text = label + (" " if starts_with_words else "\n\n") + text
        elif not starts_with_words:
            marker = marker.ljust(4)
        return (marker + indent(text, " " * max(4, len(marker))).lstrip(" ")).rstrip()

    def _paragraph(self, paragraph: n.Paragraph) -> str:
        """Write a paragraph, cut at each displayed formula or numbered figure in it."""

        def is_block(node: Node) -> bool:
            place = self.edition[node] if isinstance(node, n.Math | Figure) and not self._in_table else None
            return bool(place and (place.is_display or place.name))

        parts = []
        for are_blocks, run in groupby(paragraph.children, is_block):
            if are_blocks:
                parts += [
                    self._display(self.edition[x]) if isinstance(x, n.Math) else self.node(x) for x in run
                ]
            else:
                parts.append(_OPENS_BLOCK.sub(r"\1\\\2", "\n" + self.inline(run).strip(" \n"))[1:])
        return _paragraphs(*parts)

    def _inline_math(self, place: Place) -> str:
        if not place.formula or not place.mathml:
            return ""
        tex = place.formula.tex
        if self._in_table:
            tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
        return self.math(" ".join(tex.split()), False)

    def _display(self, place: Place) -> str:
        assert place.formula
        tex = "\n".join(line.strip() for line in place.formula.tex.split("\n") if line.strip())
        tex += rf" \tag{{{place.formula.tag}}}" if place.formula.tag else ""
        anchors = "".join(_anchor(label_key(label)) for label in place.formula.labels)
        return _paragraphs(anchors, self.math(tex, True))

    def _typed_table(self, table: n.TypedTable) -> str:
        def cell(item: Node) -> str:
            text = re.sub(r"\n+(?=\n|- |\d+\. )", "<br>", self.node(item))
            return re.sub(r"(?<!\\)\|", r"\\|", " ".join(text.split()))

        self._in_table = True
        rows = [[cell(item) for item in row.inside()] for row in table.children]
        self._in_table = False
        rules = [{"left": ":--", "center": ":-:", "right": "--:"}.get(align, "---") for align in table.aligns]
        head = rows.pop(0) if table.head else [""] * len(rules)
        return "\n".join([_row(head), f"|{'|'.join(rules)}|", *map(_row, rows)])

    def _cell(self, cell: Cell) -> str:
        parts = []
        for part in shown(cell):
            text = self.node(part)
            folded = cell.fold and isinstance(part, n.Listing)
            summary = escape(fold_summary(cell, self.edition.say))
            parts.append(_details(summary, text, cell.fold) if folded else text)
        if parts and cell.checked and self.edition.report.shows_checks:
            parts.append(f"<sub>✓ {self.edition.say('checked')}</sub>")
        return _paragraphs(*parts)

    def _box(self, box: n.Box) -> str:
        place, body = self.edition[box], self.blocks(box.children)
        if box.fold:
            summary = self.edition.plain(box.title) or place.name or self.edition.say("details")
            return _paragraphs(_anchor(place.anchor), _details(escape(summary), body, box.fold))
        text = _paragraphs(self.box_title(box), body)
        if self.alerts and box.kind in _ALERTS:
            alert = box.kind.removeprefix("callout-")  # GitHub shows this word, and only in English
            is_titled = box.title or place.name.lower() != alert
            text = f"[!{alert.upper()}]\n{text if is_titled else body}"
        return _paragraphs(_anchor(place.anchor), _quoted(text) if place.name else text)


def pipe_table(table: Table) -> str:
    rows = [[escape_markdown(cell.strip()) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    columns = list(zip(widths, table.numeric, strict=True))
    lines = [
        [c.rjust(w) if right else c.ljust(w) for c, (w, right) in zip(r, columns, strict=True)] for r in rows
    ]
    lines.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    return "\n".join(map(_row, lines))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _ordinal(number: int, style: str) -> str:
    letters = ""
    for value, numeral in _ROMAN:
        times, number = divmod(number, value) if style in "iI" else (0, number)
        letters += numeral * times
    letters = letters or chr(ord("a") + (number - 1) % 26)
    return letters.upper() if style.isupper() else letters


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _anchor(name: str) -> str:
    return f'<a id="{escape(name)}"></a>' if name else ""


def _details(summary: str, body: str, fold: str | None) -> str:
    return f"<details{' open' * (fold == 'open')}>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)

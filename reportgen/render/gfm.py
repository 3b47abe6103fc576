"""Each kind of piece as the Markdown that GitHub and Jupyter read."""

import re
from html import escape
from urllib.parse import quote

from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.notes import CODE_SPAN
from reportgen.render.numbering import label_key
from reportgen.render.pieces import HOLE, BareReference, Footnote, Listing, Piece, PipeTable, RawHtml, TagLine
from reportgen.render.plain import plain_text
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

_MARGIN = re.compile(r"((?: *> ?)* *)((?:[-+*]|\d+[.)]) )?")
_LETTERED = re.compile(r"^((?: *> ?)* *)(?:([a-z]|[ivx]{2,5}|[A-Z](?=[.)]  )|[IVX]{2,5})|#)([.)]) +")
_PANDOC_INLINE = re.compile(
    rf"{CODE_SPAN}|\\.|\]\([^()]*\)|<[^<>]*>|~~|\[(?P<span>[^\[\]]*)\]\{{[^{{}}]*\}}"
    r"|~(?P<sub>[^\s~]+)~(?!~)|\^(?P<sup>[^\s^]+)\^|(?P<dollar>\$)"
)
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
        self.pieces, self.resources = edition.pieces, resources
        self.images: dict[str, str] = {}  # address → name, for the definitions that end the file

    def flow(self, markdown: str) -> str:
        lines = [""]
        for line in markdown.split("\n"):
            line = _LETTERED.sub(lambda m: f"{m[1]}- ({m[2]}) " if m[2] else f"{m[1]}1{m[3]} ", line)
            margin = _MARGIN.match(line)
            assert margin
            hanging = margin[1] + "    " * bool(margin[2])
            first, *rest = self.inline(line[margin.end() :]).split("\n")
            for prefix, text in [(margin[0], first), *((hanging, text) for text in rest)]:
                if text or lines[-1].strip("> ") or (rest and first.startswith("`")):
                    lines.append(prefix + text if text else prefix.rstrip())
        return "\n".join(lines).strip("\n")

    def inline(self, markdown: str) -> str:
        text = HOLE.sub(
            lambda hole: self.piece(self.pieces[hole]), _PANDOC_INLINE.sub(_without_pandoc, markdown)
        )
        return text.replace("\n\n\ue003 ", "\n\n").replace("\ue003", "")

    def piece(self, piece: Piece) -> str:
        match record := piece.record:
            case Text():
                return escape_markdown(record.text)
            case Math():
                return self._formula(piece, record.display)
            case Reference() | BareReference():
                page = f"{quote(piece.page)}.{self.suffix}" if piece.page else ""
                return f"[{escape_markdown(piece.name)}]({page}#{quote(piece.anchor)})"
            case Footnote():
                return self.footnote_mark(piece)
            case Heading():
                text = f"{piece.number} {self.inline(piece.title)}".strip()
                return _paragraphs(_anchor(piece.anchor), f"{'#' * min(piece.level + 1, 6)} {text}")
            case Figure():
                alt = escape_markdown(record.alt or plain_text(piece.title, self.pieces))
                return _paragraphs(self.image(record, alt), self.caption(piece))
            case Table():
                return _paragraphs(self.caption(piece), pipe_table(record), escape_markdown(record.note))
            case PipeTable():
                return _paragraphs(self.caption(piece), self._typed_table(piece))
            case Cell():
                return self._cell(piece, record)
            case Box():
                return self._box(piece, record)
            case Listing():
                return fenced(record.source, record.language)
            case Printed() | Condition() | Html():
                return fenced(record.text.strip("\n"), "text")
            case RawHtml():
                return HOLE.sub(lambda hole: self.piece(self.pieces[hole]), record.html)
            case TagLine():
                return self.inline(piece.body)
        raise TypeError(f"a finished report holds no {type(record).__name__}")

    def image(self, figure: Figure, alt: str) -> str:
        address = self.resources.address(figure.media_type, figure.data)
        if not self.resources.embedded:
            return f"![{alt}]({address})"
        return f"![{alt}][{self.images.setdefault(address, f'image-{len(self.images) + 1}')}]"

    def footnote_mark(self, piece: Piece) -> str:
        return f"[^{piece.number}]"

    def math(self, tex: str, display: bool) -> str:
        if display:
            return fenced(tex, "math") if _FRAGILE_DISPLAY.search(tex) else f"$$\n{tex}\n$$"
        return f"$`{tex}`$" if _FRAGILE_INLINE.search(tex) else f"${tex}$"

    def caption(self, piece: Piece) -> str:
        if not piece.name:
            return ""
        name = f"{piece.name}{'.' * bool(piece.title)}"
        return f"{_anchor(piece.anchor)}**{name}** {self.inline(piece.title)}".rstrip()

    def box_title(self, piece: Piece, box: Box) -> str:
        title = self.inline(piece.title)
        if piece.name and not box.kind.startswith("callout"):
            return f"**{piece.name}**" + (f" ({title})" if title else "")
        return f"**{title or piece.name}**" if title or piece.name else ""

    def _formula(self, piece: Piece, display: bool) -> str:
        if not piece.formula or not piece.mathml:
            return ""
        formula = piece.formula
        anchors = "".join(_anchor(label_key(label)) for row in formula.rows for label in row.labels)
        if not (display or formula.tag):
            return anchors + self.math(" ".join(formula.tex.split()), False)
        tex = "\n".join(line.strip() for line in formula.tex.split("\n") if line.strip())
        tex += rf" \tag{{{formula.tag}}}" if formula.tag else ""
        return f"\n\n{_paragraphs(anchors, self.math(tex, True))}\n\n\ue003"

    def _typed_table(self, piece: Piece) -> str:
        def cell_safe(hole: re.Match[str]) -> str:
            inner = self.pieces[hole]
            if not inner.formula:
                return " ".join(self.piece(inner).split())
            tex = " ".join(inner.formula.tex.split()).replace(r"\|", r"\Vert ").replace("|", r"\vert ")
            return self.math(tex.strip(), False)

        return HOLE.sub(cell_safe, _PANDOC_INLINE.sub(_without_pandoc, piece.body))

    def _cell(self, piece: Piece, cell: Cell) -> str:
        parts = []
        for part in self.pieces.within(piece.body):
            text = self.piece(part)
            folded = cell.fold and isinstance(part.record, Listing)
            parts.append(_details(escape(cell.summary), text, cell.fold) if folded else text)
        if parts and cell.checked:
            parts.append(f"<sub>✓ Checked: {escape_markdown(', '.join(cell.checked))}</sub>")
        return _paragraphs(*parts)

    def _box(self, piece: Piece, box: Box) -> str:
        anchor, body = _anchor(piece.anchor), self.flow(piece.body)
        if box.fold:
            summary = plain_text(piece.title, self.pieces) or piece.name or "Details"
            return _paragraphs(anchor, _details(escape(summary), body, box.fold))
        text = _paragraphs(self.box_title(piece, box), body)
        if self.alerts and box.kind in _ALERTS:
            text = f"[!{piece.name.upper()}]\n{text if piece.title else body}"
        if piece.name:
            text = "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
        return _paragraphs(anchor, text)


def pipe_table(table: Table) -> str:
    rows = [[escape_markdown(cell.strip()) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    columns = list(zip(widths, table.numeric, strict=True))
    lines = [
        [c.rjust(w) if right else c.ljust(w) for c, (w, right) in zip(r, columns, strict=True)] for r in rows
    ]
    lines.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _without_pandoc(match: re.Match[str]) -> str:
    if match["sub"] or match["sup"]:
        return f"<sub>{match['sub']}</sub>" if match["sub"] else f"<sup>{match['sup']}</sup>"
    return r"\$" if match["dollar"] else match["span"] or match[0]


def _anchor(name: str) -> str:
    return f'<a id="{escape(name)}"></a>' if name else ""


def _details(summary: str, body: str, fold: str | None) -> str:
    return f"<details{' open' * (fold == 'open')}>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)

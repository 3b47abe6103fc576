"""Each kind of piece as the Markdown that GitHub and Jupyter read."""

import re
from collections.abc import Iterator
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

_MARGIN = re.compile(r"^((?: *> ?)* *)((?:[-+*]|\d+[.)]) (?=.)|)")
_LETTERED = re.compile(r"^((?: *> ?)* *)(?:([a-z]|[ivx]{2,5}|[A-Z](?=[.)]  )|[IVX]{2,5})|#)([.)]) +")
_PANDOC_INLINE = re.compile(
    rf"{CODE_SPAN}|\\.|\]\([^()]*\)|<[^<>]*>|~~|\[(?P<span>[^\[\]]*)\]\{{[^{{}}]*\}}"
    r"|~(?P<sub>[^\s~]+)~(?!~)|\^(?P<sup>[^\s^]+)\^|https?://\S+|\$|-{2,}"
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
            quoted, marker, text = _MARGIN.split(line, maxsplit=1)[1:]
            margin, hanging = quoted + marker, quoted + "    " * bool(marker)
            blank = [hanging.rstrip()]
            if not text and lines[-1].strip("> "):
                lines += blank
            for part, is_block in self._parts(text):
                if is_block and margin == hanging and lines[-1].strip("> "):
                    lines += blank
                for row in part.split("\n"):
                    lines.append(margin + row if row else margin.rstrip())
                    margin = hanging
                lines += blank * is_block
        return "\n".join(lines).strip("\n")

    def _parts(self, line: str) -> Iterator[tuple[str, bool]]:
        """A line's text, cut at each display or figure in it; and whether a part is one of those."""
        start = 0
        for hole in HOLE.finditer(line):
            piece = self.pieces[hole]
            if piece.is_display or (isinstance(piece.record, Figure) and piece.name):
                if before := line[start : hole.start()].strip():
                    yield self.inline(before), False
                yield self._display(piece) if piece.formula else self.piece(piece), True
                start = hole.end()
        if text := self.inline(line[start:].lstrip()):
            yield text, False

    def inline(self, markdown: str) -> str:
        return HOLE.sub(lambda hole: self.piece(self.pieces[hole]), _as_github(markdown))

    def piece(self, piece: Piece) -> str:
        match record := piece.record:
            case Text():
                return escape_markdown(record.text)
            case Math():
                return self._inline_math(piece)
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
                return record.html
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

    def _inline_math(self, piece: Piece, in_table: bool = False) -> str:
        if not piece.formula or not piece.mathml:
            return ""
        tex = piece.formula.tex
        if in_table:
            tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
        return self.math(" ".join(tex.split()), False)

    def _display(self, piece: Piece) -> str:
        assert piece.formula
        tex = "\n".join(line.strip() for line in piece.formula.tex.split("\n") if line.strip())
        tex += rf" \tag{{{piece.formula.tag}}}" if piece.formula.tag else ""
        anchors = "".join(_anchor(label_key(label)) for label in piece.formula.labels)
        return _paragraphs(anchors, self.math(tex, True))

    def _typed_table(self, piece: Piece) -> str:
        def in_cell(hole: re.Match[str]) -> str:
            inner = self.pieces[hole]
            return self._inline_math(inner, True) if inner.formula else " ".join(self.piece(inner).split())

        head, rule, *rows = piece.body.split("\n")
        return HOLE.sub(in_cell, "\n".join([_as_github(head), rule, *map(_as_github, rows)]))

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


def _as_github(markdown: str) -> str:
    """Without the inline syntax that only pandoc has."""

    def replacement(match: re.Match[str]) -> str:
        if match["sub"] or match["sup"]:
            return f"<sub>{match['sub']}</sub>" if match["sub"] else f"<sup>{match['sup']}</sup>"
        return match["span"] or {"$": r"\$", "--": "–", "---": "—"}.get(match[0], match[0])

    return markdown if not markdown.strip("- ") else _PANDOC_INLINE.sub(replacement, markdown)


def _anchor(name: str) -> str:
    return f'<a id="{escape(name)}"></a>' if name else ""


def _details(summary: str, body: str, fold: str | None) -> str:
    return f"<details{' open' * (fold == 'open')}>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)

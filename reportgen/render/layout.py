"""Pandoc's block syntax → what Python-Markdown reads.

Lists come out nested by four spaces. Code, tables, raw HTML and definitions are taken out of the text.
"""

import re
from typing import NamedTuple

from reportgen.errors import Location, ReportError
from reportgen.render.notes import Notes
from reportgen.render.pieces import HOLE, Listing, Piece, Pieces, PipeTable, RawHtml, Record, TagLine
from reportgen.render.typed_tables import read_table

_ORDINAL = r"\d{1,9}|[a-z]|[ivx]{2,5}|#"
_ITEM = re.compile(
    rf"([-+*]|\(@\)|\(?(?:{_ORDINAL}|[A-Z]|[IVX]+)\)|(?:{_ORDINAL}|[IVX]{{2,5}}|[A-Z](?=\.  ))\.)( +|$)"
)
_NOTHING = "&#8203;"  # keeps an item without text an item
_TICK_BOXES = {"[ ] ": "☐ ", "[x] ": "☒ "}
_RULE = re.compile(r"([-*_])( *\1){2,} *")
_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,}) *\{?[.{]?([\w+#-]*)")
_TOO_DEEP = re.compile(r"(?:> *){31}")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]: *(.*)")
_LINK = re.compile(r"""\[([^\]^][^\]]*)\]: *(<[^>]*>|\S+)( +(?:".*"|'.*'|\(.*\)))? *""")
_CAPTION = re.compile(r"(?:[Tt]able)?: ++(.*?)(?<! ) *(?:\{ *(?:#([\w:.-]+))?[^{}]*\})? *")
_OPAQUE = re.compile(r"<(script|style|pre|textarea|svg)\b", re.I)
_BLOCK_TAG = re.compile(
    r"</?(?:address|article|aside|blockquote|caption|center|col|colgroup|d[dlt]|details|div|figcaption|figure"
    r"|footer|form|h[1-6r]|header|iframe|li|nav|[ou]l|p|section|summary|table|t[dhr]|tbody|tfoot|thead|video)"
    r"(?:\s|/?>|$)",
    re.I,
)
_PRINT_SPACING = re.compile(r"\\(?:(?:big|med|small)skip|vfill|[vh]space\*?\{[^{}]*\}) *")


class Line(NamedTuple):
    indent: int
    text: str  # without the indentation; "" if blank
    where: Location

    @classmethod
    def of(cls, typed: str, where: Location) -> "Line":
        text = typed.lstrip(" \t")
        return cls(len(typed[: len(typed) - len(text)].expandtabs(4)), text, where)

    def after(self, columns: int) -> str:
        """The line as typed, less up to that much indentation."""
        return " " * (self.indent - columns) + self.text


class _Item(NamedTuple):
    marker: int  # the columns at which its marker and its content start
    content: int


class Layout:
    """One pass over the lines of a document, a box, a quotation or a footnote."""

    def __init__(self, lines: list[Line], pieces: Pieces, notes: Notes) -> None:
        self.lines, self.pieces, self.notes = lines, pieces, notes
        self.typed = [line.after(0) for line in lines]
        self.at = 0
        self.out = [""]
        self.items: list[_Item] = []
        self.block_depth = 0  # how deep the current run of lines began
        self.margin = ""  # of the paragraph in hand
        self.in_html = False

    def markdown(self) -> str:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            self.at += 1
            if not line.text:
                self._break()
            elif not self._item(line):
                self._content(line)
        return "\n".join(self.out).strip("\n")

    def _break(self) -> None:
        if self.out[-1]:
            self.out.append("")

    def _write(self, depth: int, text: str) -> None:
        if not self.out[-1]:
            self.block_depth = depth
        self.margin = "    " * depth
        self.out.append(self.margin + text)

    def _leave_items(self, line: Line) -> None:
        while self.items and line.indent < self.items[-1].marker + 2:
            self.items.pop()

    def _is_code(self, line: Line) -> bool:
        margin = max(self.items[-1].content, self.items[-1].marker + 4) if self.items else 0
        return line.indent >= margin + 4 and not (self.out[-1] or self.in_html or HOLE.search(line.text))

    def _item(self, line: Line) -> bool:
        item = _ITEM.match(line.text)
        if not item or _RULE.fullmatch(line.text) or self._is_code(line):
            return False
        if self.out[-1] and not self.items:
            # As in pandoc, a list does not interrupt a paragraph, unless a colon has announced it.
            if not self.out[-1].rstrip("*_ ").endswith(":"):
                return False
            self._break()
        was_continued = self.margin == "    " * len(self.items)
        self._leave_items(line)
        if len(self.items) < self.block_depth or was_continued:
            self._break()
        text = line.text[item.end() :]
        content = Line(line.indent + item.end(), text, line.where)
        is_block = _FENCE.match(text)
        marker = "#." if "@" in item[1] else item[1].lstrip("(")
        text = _TICK_BOXES.get(text[:4].lower(), text[:4]) + text[4:]
        gap = "  " if marker[0].isupper() else " "
        text = _NOTHING if is_block or not text else self.notes.lift(text, line.where)
        self._write(len(self.items), marker + gap + text)
        self.items.append(_Item(line.indent, content.indent))
        if is_block:
            self._content(content)
        return True

    def _content(self, line: Line) -> None:
        starts = not self.out[-1]
        if starts or _FENCE.match(line.text) or _BLOCK_TAG.match(line.text):
            self._leave_items(line)
        if self._is_code(line):
            rows = self._while_indented(line.indent, as_code=True)
            self._block(Listing("", self._verbatim([line, *rows], line.indent)), line)
        elif fence := _FENCE.match(line.text):
            self._fenced(line, fence[1], fence[2])
        elif footnote := _FOOTNOTE.match(line.text):
            self._footnote(line, footnote[1], footnote[2])
        elif link := _LINK.fullmatch(f"{line.text} {self._text(self.at)}") or _LINK.fullmatch(line.text):
            self.at += link[0] != line.text  # the address or the title was on the next line
            self.notes.define_link(link[1], link[2], link[3] or "")
        elif opaque := _OPAQUE.match(line.text):
            self.at -= 1
            rows = self._through(re.compile(f".*</{opaque[1]}>.*", re.I))
            self._block(RawHtml(self._verbatim(rows, line.indent)), line)
        elif _BLOCK_TAG.match(line.text):
            self._block(TagLine(), line, body=self.notes.lift(line.text, line.where))
            self.in_html = not line.text.startswith("</")
        elif line.text.startswith(">") and (starts or self.out[-1].endswith(":")):
            self._quotation(line)
        elif self._table(line) or _PRINT_SPACING.fullmatch(line.text):
            pass
        elif starts:
            self._write(len(self.items), self.notes.lift(line.text, line.where))
        else:
            self.out.append(self.margin + self.notes.lift(line.text, line.where))

    def _text(self, index: int) -> str:
        return self.lines[index].text if index < len(self.lines) else ""

    def _take(self, end: int) -> list[Line]:
        taken, self.at = self.lines[self.at : end], end
        return taken

    def _through(self, last: re.Pattern[str]) -> list[Line]:
        ends = (i + 1 for i in range(self.at, len(self.lines)) if last.fullmatch(self._text(i)))
        return self._take(next(ends, len(self.lines)))

    def _while_indented(self, indent: int, as_code: bool = False) -> list[Line]:
        end = self.at
        for index in range(self.at, len(self.lines)):
            if self._text(index):
                if self.lines[index].indent < indent or (as_code and HOLE.search(self._text(index))):
                    break
                end = index + 1
        return self._take(end)

    def _paragraph(self) -> list[Line]:
        end = self.at
        while self._text(end) and not (_FOOTNOTE.match(self._text(end)) or _LINK.fullmatch(self._text(end))):
            end += 1
        return self._take(end)

    def _block(
        self, record: Record, line: Line, label: str | None = None, title: str = "", body: str = ""
    ) -> None:
        self._break()
        self._write(len(self.items), self.pieces.hole(Piece(record, line.where, label, title, body)))
        self._break()

    def _verbatim(self, lines: list[Line], margin: int) -> str:
        return self.pieces.as_typed("\n".join(line.after(margin) for line in lines))

    def _inner(self, lines: list[Line]) -> str:
        return Layout(lines, self.pieces, self.notes).markdown()

    def _fenced(self, line: Line, fence: str, language: str) -> None:
        closing = re.compile(f"{fence}+ *")
        rows = self._through(closing)
        source = self._verbatim([row for row in rows if not closing.fullmatch(row.text)], line.indent)
        self._block(Listing(language, source), line)

    def _footnote(self, line: Line, name: str, text: str) -> None:
        first = [Line(0, row.text, row.where) for row in self._paragraph()]
        rest = self._while_indented(line.indent + 2)
        rest = [row._replace(indent=max(row.indent - line.indent - 4, 0)) for row in rest]
        self.notes.define_footnote(name, self._inner([Line(0, text, line.where), *first, *rest]), line.where)

    def _quotation(self, line: Line) -> None:
        if _TOO_DEEP.match(line.text):
            raise ReportError(
                "quotations are nested more than 30 deep", "Remove some of the > signs.", line.where
            )
        rows = [Line.of(re.sub("^> ?", "", row.text), row.where) for row in [line, *self._paragraph()]]
        self._break()
        for text in self._inner(rows).split("\n"):
            self._write(len(self.items), f"> {text}")

    def _table(self, line: Line) -> bool:
        """Take a table with the caption before or after it, if one starts here."""
        caption = _CAPTION.fullmatch(line.text)
        table = read_table(self.typed, self.at + (not self._text(self.at)) if caption else self.at - 1)
        if not table:
            return False
        self.at = end = table[1]
        rows = [self.notes.lift(row, line.where) for row in table[0]]
        below = end + (not self._text(end))
        if not caption and _CAPTION.fullmatch(self._text(below)):
            self.at = below
            caption = _CAPTION.fullmatch(" ".join(row.text for row in self._paragraph()))
        title, label = (self.notes.lift(caption[1], line.where), caption[2]) if caption else ("", None)
        self._block(PipeTable(), line, label, title, "\n".join(rows))
        return True

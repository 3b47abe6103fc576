"""Pandoc's lists: bullets, numbers, letters, roman numerals, examples and definitions; and footnotes."""

import re
from typing import NamedTuple

from reportgen.markup.nodes import DefinitionList, Footnote, Item, ItemList, NamedLink, Paragraph, Term, Text
from reportgen.markup.parsing.lines import Lines
from reportgen.markup.parsing.tables import starts_table
from reportgen.report import Node

RULE = re.compile(r"([-*_])(?:[ \t]*\1){2,}")
_ORDINAL = r"\d{1,9}|[a-zA-Z]|[ivxl]+|[IVXL]+|#|@[\w-]*"
_MARKER = re.compile(rf"(?:[-+*]|(\()?({_ORDINAL})(?(1)\)|[.)]))(?=[ \t]|$)")
# An initial, as in "R. A. Fisher", and a page number only look like markers.
_NO_MARKER = re.compile(r"[A-Z]\.(?!  |\t| \t)|p\. +\d")
_ROMAN = re.compile("(xl|l?x{0,3})(ix|iv|v?i{0,3})")
_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50}
_DEFINITION = re.compile(r"[:~][ \t]")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")


class _Marker(NamedTuple):
    width: int
    ordinal: str  # "" for a bullet
    punctuation: str

    def number(self, style: str) -> int | None:
        """Return the marker's number in a list of that style, or None if it cannot belong to one."""
        ordinal = self.ordinal
        if style in "-@" or not ordinal or ordinal[0] == "@":
            return 1 if (ordinal[:1] or "-") == style else None
        if ordinal == "#":
            return 1
        if style == "1" or not ordinal.isalpha():
            return int(ordinal) if style == "1" and ordinal.isdigit() else None
        if ordinal.islower() != style.islower():
            return None
        if style in "aA":
            return ord(ordinal.lower()) - ord("a") + 1 if len(ordinal) == 1 else None
        if not _ROMAN.fullmatch(ordinal.lower()):
            return None
        values = [_NUMERALS[letter] for letter in ordinal.lower()]
        return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))

    @property
    def style(self) -> str | None:
        """The style of a list that starts with this marker."""
        styles = "iI" if self.ordinal in ("i", "I") else "-@1aAiI"
        return next((style for style in styles if self.number(style) is not None), None)


def _marker(text: str) -> _Marker | None:
    match = _MARKER.match(text)
    if not match or RULE.fullmatch(text) or _NO_MARKER.match(text):
        return None
    marker = _Marker(match.end(), match[2] or "", match[0].replace(match[2], "") if match[2] else "")
    return marker if marker.style else None


def item_list(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if not (first := _marker(lines.text(line))):
        return False
    if silent:  # as in pandoc a list does not interrupt a paragraph, unless a colon has announced it
        return lines.in_list or lines.text(line - 1).rstrip("*_").endswith(":")
    follows_text = lines.in_list and lines.found and not lines.isEmpty(line - 1)
    if lines.is_code_block(line) and not follows_text:
        return False
    style = first.style or "-"
    items: list[Node] = []
    at, tight = line, True
    while (marker := _marker(lines.within(at, end))) and marker.number(style) is not None:
        if marker.punctuation != first.punctuation and marker.ordinal != "#":
            break
        with lines.setting(in_list=True, tight=True):
            blocks = lines.after_marker(at, end, marker.width)
            tight = tight and lines.tight and not (items and lines.isEmpty(at - 1))
        items.append(Item(_ticked(blocks), lines.where(at), marker.ordinal[1:] if style == "@" else ""))
        at = lines.line
    start = first.number(style) or 0
    punctuation = "." if style in "-@" else first.punctuation
    return lines.take(at, ItemList(tuple(items), style, lines.where(line), start, tight, punctuation))


def _ticked(blocks: tuple[Node, ...]) -> tuple[Node, ...]:
    match blocks:
        case [
            Paragraph(children=[NamedLink(name=" " | "x" | "X" as mark), Text() as text, *rest]) as first,
            *_,
        ]:
            if text.text.startswith(" "):
                return (Paragraph((Text("☐" if mark == " " else "☒"), text, *rest), first.where), *blocks[1:])
    return blocks


def _definition_at(lines: Lines, line: int, end: int) -> int | None:
    """Where a definition starts, if one does at that line or after a blank one."""
    line += line < end and lines.isEmpty(line)
    if not _DEFINITION.match(lines.within(line, end)) or lines.sCount[line] > lines.blkIndent + 2:
        return None
    is_caption = line + 2 < end and lines.isEmpty(line + 1) and starts_table(lines, line + 2, end)
    return None if is_caption else line


def definition_list(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if silent:
        return lines.in_definition and bool(_DEFINITION.match(lines.text(line)))
    found: list[Node] = []
    at = line
    while (term := lines.within(at, end)) and _definition_at(lines, at + 1, end) is not None:
        if found and lines.interrupts(at, end):
            break
        found.append(Term(lines.inline(term, at)))
        at += 1
        while (start := _definition_at(lines, at, end)) is not None:
            with lines.setting(in_definition=True):
                found.append(Item(lines.after_marker(start, end, 1), lines.where(start)))
            at = lines.line
    return bool(found) and lines.take(at, DefinitionList(tuple(found), lines.where(line)))


def footnote(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if not (match := _FOOTNOTE.match(lines.text(line))) or silent:
        return bool(match)
    blocks = lines.after_marker(line, end, match.end(), indent=lines.sCount[line] + 4)
    return lines.take(lines.line, Footnote(blocks, lines.where(line), match[1]))

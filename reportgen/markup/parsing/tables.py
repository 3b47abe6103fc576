"""Pandoc's four styles of table, and their captions."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from textwrap import dedent
from typing import NamedTuple

from reportgen.errors import ReportError
from reportgen.markup.attributes import parse_attributes
from reportgen.markup.conditions import may_hide
from reportgen.markup.nodes import Box, Item, Paragraph, Row, TypedTable
from reportgen.markup.parsing.lines import Lines
from reportgen.report import Node

_TALLEST_HEADER = 30  # lines
_PIPE_RULE = re.compile(r"(?=.*\|)\|? *:?-+:? *(?:[|+] *:?-+:? *)*\|?")
_GRID_RULE = re.compile(r"\+(?::?[-=]+:?\+)+")
_COLUMN_RULE = re.compile(r"(?=.*--)-++(?: +-++)+")
_DASHES = re.compile(r"--[- ]*")
_CAPTION = re.compile(r"(?:[Tt]able)?:(?![^\w\s])\s*(?=\S)")
_CAPTION_MARKS = re.compile(r"\(\\?#(tab:[\w/-]+)\)|(\{\s*(?:[#.]|[\w-]+=)[^{}]*\})\s*$")


class _Cells(NamedTuple):
    """A table as text."""

    rows: list[tuple[int, list[str]]]  # each with its first line
    aligns: list[str]
    head: int
    end: int
    holds_blocks: bool = False


def table(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if silent:
        return _is_pipe_table(lines, line, end)
    start, caption = line, None
    if _CAPTION.match(lines.text(line)):
        caption = line, lines.paragraph_end(line, end)
        start = lines.skipEmptyLines(caption[1])
    if not (cells := _cells(lines, start, end)):
        return False
    lines.line = cells.end
    below = lines.skipEmptyLines(cells.end)
    if not caption and _CAPTION.match(lines.within(below, end)):
        caption = below, lines.paragraph_end(below, end)
        lines.line = caption[1]
    text = _CAPTION.sub("", lines.joined(*caption), count=1) if caption else ""
    marks = _CAPTION_MARKS.search(text)
    attributes = parse_attributes(marks[2] or f"#{marks[1]}" if marks else "")
    title = lines.inline(_CAPTION_MARKS.sub("", text), caption[0]) if caption else ()
    rows = tuple(_row(lines, at, texts, cells) for at, texts in cells.rows)
    where = lines.where(start)
    found = TypedTable(rows, tuple(cells.aligns), cells.head, where, title, attributes.label)
    return lines.take(
        lines.line, Box((found,), "div", where, attributes=attributes) if may_hide(attributes) else found
    )


def starts_table(lines: Lines, line: int, end: int) -> bool:
    return _cells(lines, line, end) is not None


def _row(lines: Lines, line: int, texts: list[str], cells: _Cells) -> Row:
    def content(text: str) -> tuple[Node, ...]:
        if cells.holds_blocks:
            return lines.apart(text, line)
        return (Paragraph(words, lines.where(line)),) if (words := lines.inline(text, line)) else ()

    texts = [*texts, *[""] * len(cells.aligns)][: len(cells.aligns)]
    return Row(tuple(Item(content(text), lines.where(line)) for text in texts))


def _cells(lines: Lines, line: int, end: int) -> _Cells | None:
    first, second = lines.within(line, end), lines.within(line + 1, end)
    if not (first and second):
        return None
    if _GRID_RULE.fullmatch(first):
        return _grid(lines, line, end)
    if _is_pipe_table(lines, line, end):
        return _pipes(lines, line, end)
    if _DASHES.fullmatch(first):
        return _between_dashes(lines, line, end)
    if _COLUMN_RULE.fullmatch(second) and not lines.left_open(first)[0]:
        stop = _run(lines, line + 2, end)
        rows = [[at] for at in range(line + 2, stop) if not _DASHES.fullmatch(lines.text(at))]
        return _by_columns(lines, [line], line + 1, rows, stop) if rows else None
    return None


def _run(lines: Lines, line: int, end: int) -> int:
    """Return the first line from `line` on that is blank, or that opens or closes a box."""
    while (text := lines.within(line, end)) and not text.startswith(":::"):
        line += 1
    return line


def _align(left: bool, right: bool) -> str:
    return "center" if left and right else "left" if left else "right" if right else ""


def _is_pipe_table(lines: Lines, line: int, end: int) -> bool:
    return "|" in lines.text(line) and line + 1 < end and bool(_PIPE_RULE.fullmatch(lines.text(line + 1)))


def _pipes(lines: Lines, line: int, end: int) -> _Cells:
    stop = line + 2
    while stop < end and "|" in lines.text(stop):
        stop += 1
    rules = re.findall(":?-+:?", lines.text(line + 1))
    rows = [(at, _between_bars(lines, lines.text(at))) for at in (line, *range(line + 2, stop))]
    has_head = any(text.strip() for text in rows[0][1])
    aligns = [_align(rule[0] == ":", rule[-1] == ":") for rule in rules]
    return _Cells(rows if has_head else rows[1:], aligns, int(has_head), stop)


def _between_bars(lines: Lines, text: str) -> list[str]:
    """Split a row into cells. A bar in code, in a formula or after a backslash does not split it."""
    masked = lines.tokens_of_text.sub(lambda m: m[0] if m[0].startswith("h") else "x" * len(m[0]), text)
    bars = [bar.start() for bar in re.finditer(r"\|", masked)]
    cuts = [-1] * (masked[0] != "|") + bars + [len(text)] * (masked[-1] != "|")
    return [text[left + 1 : right] for left, right in pairwise(cuts)]


def _between_dashes(lines: Lines, line: int, end: int) -> _Cells | None:
    """A multiline table, or a simple one without a header."""
    opening = range(line + 2, _run(lines, line, min(end, line + _TALLEST_HEADER)) - 1)
    rule = next((at for at in opening if _COLUMN_RULE.fullmatch(lines.text(at))), line)
    if not _COLUMN_RULE.fullmatch(lines.text(rule)):
        return None
    for last in range(rule + 2, end):
        text = lines.text(last)
        if text.startswith((":::", "```")) or (text and not lines.within(last, end)):
            break
        if _DASHES.fullmatch(text):
            body = range(rule + 1, last)
            rows = [list(row) for blank, row in groupby(body, lines.isEmpty) if not blank]
            if rule == line and not any(map(lines.isEmpty, body)):
                rows = [[at] for at in body]
            return _by_columns(lines, range(line + 1, rule), rule, rows, last + 1)
    return None


def _by_columns(lines: Lines, header: Sequence[int], rule: int, rows: list[list[int]], end: int) -> _Cells:
    def typed(line: int) -> str:
        return (" " * lines.sCount[line] + lines.text(line)).expandtabs(4)

    spans = [dashes.span() for dashes in re.finditer("-+", typed(rule))]
    cuts = [0, *(left for left, _ in spans[1:]), None]

    def cells(line: int) -> list[str]:
        text = typed(line)
        by_gaps = re.split(" {2,}", text.strip())
        # Live values and wide characters do not take the room that they seem to.
        if len(by_gaps) == len(spans) and ("`" in text or not text.isascii()):
            return by_gaps
        return [text[left:right].strip() for left, right in pairwise(cuts)]

    # Where the first row stands over its dashes gives the alignment.
    first = typed(header[0] if header else rows[0][0]).ljust(spans[-1][1])
    flush = [(first[left] != " ", first[right - 1] != " ") for left, right in spans]
    aligns = ["" if left and right else _align(not right, not left) for left, right in flush]
    texts = [
        (row[0], ["\n".join(filter(None, column)) for column in zip(*map(cells, row), strict=True)])
        for row in [header, *rows]
        if row
    ]
    return _Cells(texts, aligns, int(bool(header)), end)


def _grid(lines: Lines, line: int, end: int) -> _Cells | None:
    stop = line
    while lines.within(stop, end).startswith(("+", "|")):
        stop += 1
    rules = [at for at in range(line, stop) if _GRID_RULE.fullmatch(lines.text(at))]
    if len(rules) < 2 or lines.text(line + 1)[0] != "|":
        return None
    below_head = next((i for i, at in enumerate(rules) if "=" in lines.text(at)), 0)
    marks = lines.text(rules[below_head])[1:-1].split("+")
    corners = [corner.start() for corner in re.finditer(r"\+", lines.text(rules[below_head]))]

    def cells(at: int) -> list[str]:
        text = lines.text(at)
        if all(text[corner : corner + 1] == "|" for corner in corners):
            return [text[left + 1 : right] for left, right in pairwise(corners)]
        if len(found := _between_bars(lines, text)) == len(marks):
            return found
        fix = "Give each line a | under every + of the border. A cell cannot span rows or columns."
        raise ReportError("this line does not fit the grid of its table", fix, lines.where(at))

    rows = []
    for above, below in pairwise(rules):
        columns = zip(*map(cells, range(above + 1, below)), strict=True)
        rows.append((above + 1, [dedent("\n".join(map(str.rstrip, column))) for column in columns]))
    aligns = [_align(mark[0] == ":", mark[-1] == ":") for mark in marks]
    return _Cells(rows, aligns, below_head, rules[-1] + 1, holds_blocks=True)

"""The rules for blocks that are marked off by backticks, colons or braces."""

import re
from dataclasses import replace

from reportgen.errors import Faults, ReportError
from reportgen.markup import nodes
from reportgen.markup.attributes import Attributes
from reportgen.markup.boxes import box_attributes, make_box, never_closed, stray_colons
from reportgen.markup.conditions import depends_on_format
from reportgen.markup.parsing.inline import with_live_values
from reportgen.markup.parsing.lines import FENCE, Lines
from reportgen.markup.parsing.tokens import LIVE
from reportgen.report import Node

_CHUNK = re.compile(r"(?:```|~~~)[`~]*\s*\{ *(?i:python|r)\b")
_SHORTCODE = re.compile(r"\{\{<\s*+(?!(?:pagebreak|var|meta)\b)([^\s>]++)(.*)>\}\}")
_HTML_BOX = re.compile(r"<(div|aside)\s((?=.*class)(?:`[^`]*`|[^<>`])*)>", re.I)


def code_fence(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if not (fence := FENCE.fullmatch(lines.text(line))) or silent:
        return bool(fence)
    follows_text = lines.found and not lines.isEmpty(line - 1)
    if lines.is_code_block(line) and not (follows_text or ignores_indentation(lines, line)):
        return False
    marks, info = fence.groups()

    def take(last: int, after: int) -> bool:
        lines.line = after
        code = lines.getLines(line + 1, last, lines.sCount[line], False).split("\n")
        return lines.take(after, *lines.source.fence(info, code, lines.where(line)))

    for last in range(line + 1, end):
        text = lines.text(last)
        if text.startswith(marks) and not text.strip(marks[0]):
            return take(last, last + 1)
        if (
            text.startswith(marks)
            and marks[0] not in text[len(marks) :]
            and lines.sCount[last] <= lines.sCount[line]
        ):
            # This opens another block. Reading on could swallow a solution and show it as code.
            holds_block = "\n:::" in lines.joined(line, last)
            if _CHUNK.match(fence[0]) and _CHUNK.match(text) and not holds_block:  # as in knitr
                return take(last, last)
            if info or holds_block:
                break
    else:
        last = end
    lines.line = last
    raise ReportError("this code block is never closed", f"End it with a line {marks}.")


def ignores_indentation(lines: Lines, line: int) -> bool:
    """Whether the line opens a chunk, a `:::` block or a shortcode, which work at any indentation."""
    text = lines.text(line)
    return bool(text.startswith(":::") or _CHUNK.match(text) or _SHORTCODE.fullmatch(text))


def box(lines: Lines, line: int, end: int, silent: bool) -> bool:
    text, where = lines.text(line), lines.where(line)
    if lines.box_scope == end and lines.box_closer == (text.lower() if text.strip(":") else text[:3]):
        if not silent:
            lines.closed_at, lines.line = line, end  # every container in between stops too
        return True
    if text.startswith(":::"):
        closer, opening = ":::", text.strip(": \t")
    elif (tag := _HTML_BOX.fullmatch(text)) and _may_hide(tag[1], tag[2]):
        closer, opening = f"</{tag[1].lower()}>", tag[2]
    elif lines.box_closer == "</div>" and re.fullmatch(r"<div\b[^<>]*>", text, re.I):
        closer, opening = "</div>", text[4:-1] or "div"  # so its end does not close the outer box
    else:
        return False
    if silent:
        return True
    if not opening:
        if not lines.source.written:
            raise stray_colons(where)
        return lines.take(line + 1, nodes.BoxEdge((), where))
    attributes = Attributes()
    if not (is_live := re.search(LIVE, opening)):
        with lines.source.faults.at(where):
            attributes = box_attributes(lines.source.expanded(opening))
    children, is_closed = _box_contents(lines, line, end, closer, depends_on_format(attributes))
    if not is_closed and not (lines.source.written and closer == ":::"):
        raise never_closed(where)
    if is_live or not is_closed:
        parts = (
            nodes.Text(part) if isinstance(part, str) else replace(part, in_attributes=True)
            for part in with_live_values(opening, where)
        )
        closing = [nodes.BoxEdge((), where)] * is_closed
        return lines.take(lines.line, nodes.BoxEdge(tuple(parts), where), *children, *closing)
    return lines.take(
        lines.line, make_box(attributes, children, where, lambda text: lines.inline(text, line))
    )


def _may_hide(tag: str, attributes: str) -> bool:
    hiding = "hidden|content-visible|d-none|`" + "|notes" * (tag.lower() == "aside")
    return bool(re.search(rf"""class\s*=\s*["']?(?:[^"']*\s)?(?:content-)?(?:{hiding})(?!-)""", attributes))


def _box_contents(
    lines: Lines, line: int, end: int, closer: str, some_formats: bool
) -> tuple[tuple[Node, ...], bool]:
    """Return a box's blocks and whether it is closed.

    With `some_formats`, errors inside it are deferred to the formats that show it.
    """
    source, outer = lines.source, lines.source.faults
    source.faults = faults = Faults() if some_formats else outer
    try:
        with lines.setting(box_scope=end, box_closer=closer, closed_at=None, in_html=False):
            children = lines.contents(line + 1, end, lines.sCount[line], 0)
            closed_at = lines.closed_at
    finally:
        source.faults = outer
    if closed_at is not None:
        lines.line = closed_at + 1
    kept = (
        nodes.DeferredError(error.message, error.fix, error.where) for error in faults.errors if some_formats
    )
    return (*children, *kept), closed_at is not None


def shortcode(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if not (match := _SHORTCODE.fullmatch(lines.text(line))) or silent:
        return bool(match)
    return lines.take(line + 1, *lines.source.shortcode(match[1], match[2].strip(), lines.where(line)))

"""The block rules, in the order in which markdown-it-py tries them.

A rule is given the lines, the one to start at and the end of the container. With `silent` it only says
whether its block would start there, in the middle of a paragraph.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.ruler import Ruler

from reportgen.errors import Location, ReportError
from reportgen.markup import nodes
from reportgen.markup.attributes import BRACES
from reportgen.markup.parsing import fenced, lists, tables
from reportgen.markup.parsing.inline import (
    read_attributes,
    read_inline,
    with_live_values,
    without_html_comments,
)
from reportgen.markup.parsing.lines import Lines, TooDeep
from reportgen.markup.parsing.source import TextSource
from reportgen.markup.parsing.tokens import PRINT_ONLY, TAG
from reportgen.markup.solutions import refuse_claims
from reportgen.report import Node

BlockRule = Callable[[Lines, int, int, bool], bool]

_HEADING = re.compile(r"(#{1,6})(?:\s++|$)(.*?)(?:(?<!\S)#++)?")
_HEADING_ATTRIBUTES = re.compile(rf"(?<![\]`])(?=\{{\s*(?:[#.-]|[\w-]+=[\"'\w]))({BRACES})$")
_YAML_START = re.compile(r"#|[\w.-]+:(?: |$)")
_UNDERLINE = re.compile(r"=+|-+")
_LINK_ADDRESS = re.compile(r"""\[[^\]^][^\]]*\]: *(?:<[^>]*>|\S+)(?: +(?:".*"|'.*'|\(.*\)))?""")
_INVISIBLE = re.compile(rf"(?:\s|<!--(?:(?!-->).)*+-->|{PRINT_ONLY})++", re.DOTALL)
_OPAQUE = re.compile(r"<(script|style|pre|textarea|svg)\b", re.I)
_BLOCK_TAG = re.compile(
    r"</?(?:(?:address|article|aside|blockquote|caption|center|col|colgroup|d[dlt]|details|div|figcaption|figure"
    r"|footer|form|h[1-6r]|header|iframe|li|nav|[ou]l|p|section|summary|table|t[dhr]|tbody|tfoot|thead|video)"
    r"(?:\s|/?>|$)|(?:del|ins|button|object)\b[^<>]*>$)",
    re.I,
)


def read_blocks(text: str, start: Location, source: TextSource) -> tuple[Node, ...]:
    lines = Lines(text, start, source, _parser(), 0)
    with source.faults.at(start):
        return lines.contents(0, lines.lineMax, 0, 0)
    return ()


def read_heading(level: int, text: str, where: Location, source: TextSource) -> nodes.Heading:
    braces = _HEADING_ATTRIBUTES.search(text)
    attributes = read_attributes(braces[1] if braces else "")
    refuse_claims(attributes)
    words = read_inline(text[: braces.start()] if braces else text, where, source)
    return nodes.Heading(words, level, where, attributes)


def _indented_code(lines: Lines, line: int, end: int, silent: bool) -> bool:
    is_html = lines.in_html and (lines.text(line).startswith("<") or not lines.isEmpty(line - 1))
    if is_html or not lines.is_code_block(line):
        return False
    stop = line + 1
    while (
        stop < end
        and (lines.isEmpty(stop) or lines.is_code_block(stop))
        and not fenced.ignores_indentation(lines, stop)
    ):
        stop += 1
    rules_block.code(lines, line, stop, False)
    return lines.take(lines.line, nodes.Listing("", lines.tokens.pop().content[:-1], lines.where(line)))


def _quotation(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if not lines.text(line).startswith(">") or lines.is_code_block(line):
        return False
    if silent:
        return lines.text(line - 1).endswith(":")
    with lines.setting(box_scope=None):
        children = lines.nested(line, lambda: rules_block.blockquote(lines, line, end, False))
    return lines.take(min(lines.line, end), nodes.Quotation(children, lines.where(line)))


def _heading(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if lines.is_code_block(line) or not (match := _HEADING.fullmatch(lines.text(line))):
        return False
    return silent or lines.take(
        line + 1, read_heading(len(match[1]), match[2].rstrip(), lines.where(line), lines.source)
    )


def _underlined(lines: Lines, line: int, end: int, silent: bool) -> bool:
    text, below = lines.text(line), lines.within(line + 1, end)
    if not _UNDERLINE.fullmatch(below) or lines.is_code_block(line + 1) or lines.left_open(text)[0]:
        return False
    lines.line = line + 2
    return lines.take(line + 2, read_heading(1 if "=" in below else 2, text, lines.where(line), lines.source))


def _rule(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if lines.is_code_block(line) or not lists.RULE.fullmatch(lines.text(line)):
        return False
    return silent or lines.take(line + 1, nodes.Rule(lines.where(line)))


def _metadata(lines: Lines, line: int, end: int, silent: bool) -> bool:
    """Skip a block of YAML between two rules. As in pandoc, it is metadata wherever it stands."""
    if (
        lines.text(line) != "---"
        or lines.is_code_block(line)
        or not _YAML_START.match(lines.within(line + 1, end))
    ):
        return False
    last = next((at for at in range(line + 1, end) if lines.text(at) in ("---", "...")), None)
    if last is None:
        return False
    text = lines.getLines(line + 1, last, lines.sCount[line], False)
    return lines.source.is_metadata(text, lines.where(line + 1)) and lines.take(last + 1)


def _link_address(lines: Lines, line: int, end: int, silent: bool) -> bool:
    if silent:
        return bool(_LINK_ADDRESS.fullmatch(lines.text(line)))
    if not lines.text(line).startswith("[") or not rules_block.reference(lines, line, end, False):
        return False
    found = lines.tokens.pop().meta
    picture = None
    if re.fullmatch(r"(?i)[^:]*\.(?:png|jpe?g|gif|svg|webp)", found["url"]):
        with suppress(ReportError):  # it may only be linked to
            picture = lines.source.image(found["url"])
    return lines.take(lines.line, nodes.LinkAddress(found["label"], found["url"], found["title"], picture))


def _html(lines: Lines, line: int, end: int, silent: bool) -> bool:
    """Read a block of HTML. As in pandoc, the text between block-level tags is Markdown."""
    text, where = lines.text(line), lines.where(line)
    opaque = _OPAQUE.match(text)
    if not (opaque or _BLOCK_TAG.match(text)) or silent:
        return bool(opaque or _BLOCK_TAG.match(text))
    if opaque:
        closer = f"</{opaque[1].lower()}>"
        stop = next((at + 1 for at in range(line, end) if closer in lines.text(at).lower()), end)
        html = without_html_comments(lines.getLines(line, stop, lines.sCount[line], False))
        parts = (nodes.Raw(part) if isinstance(part, str) else part for part in with_live_values(html, where))
        return lines.take(stop, nodes.HtmlBlock(tuple(parts), where))
    stop = lines.paragraph_end(line, end)
    text = lines.joined(line, stop)
    if tags := re.match(rf"(?:{TAG}[ \t]*+)++(?=\n)", text):
        text, stop = tags[0], line + 1 + tags[0].count("\n")
    lines.in_html = not re.search(
        r"</(?:div|table|details|center|[ou]l|figure|iframe|video|p)>\s*$", text, re.I
    )
    return lines.take(stop, nodes.HtmlBlock(lines.inline(text, line), where))


def _line_block(lines: Lines, line: int, end: int, silent: bool) -> bool:
    rows: list[tuple[int, str]] = []
    stop = line
    while text := lines.within(stop, end):
        if text == "|" or text.startswith("| "):
            rows.append((stop, text[2:]))
        elif rows and lines.sCount[stop] > lines.sCount[line]:
            rows[-1] = rows[-1][0], f"{rows[-1][1]} {text}"
        else:
            break
        stop += 1
    found: list[Node] = []
    for at, text in rows:
        found += [
            nodes.LineBreak(),
            *lines.inline("&nbsp;" * (len(text) - len(text.lstrip())) + text.lstrip(), at),
        ]
    return bool(rows) and lines.take(stop, nodes.LineBlock(tuple(found[1:]), lines.where(line)))


def _paragraph(lines: Lines, line: int, end: int, silent: bool) -> bool:
    stop = lines.paragraph_end(line, end)
    text = lines.joined(line, stop)
    # Any block may follow a comment or a page break on the next line.
    if (invisible := _INVISIBLE.match(text)) and "\n" in (
        after := invisible[0][len(invisible[0].rstrip()) :]
    ):
        stop, text = line + invisible[0].count("\n") - after.count("\n") + 1, invisible[0]
        words = tuple(node for node in lines.inline(text, line) if not isinstance(node, nodes.Text))
    else:
        words = lines.inline(text, line)
    return lines.take(stop, *([nodes.Paragraph(words, lines.where(line))] if words else []))


# The flag says whether a rule may interrupt a paragraph. markdown-it-py looks for the name "code".
_RULES: list[tuple[str, BlockRule, bool]] = [
    ("fence", fenced.code_fence, True),
    ("box", fenced.box, True),
    ("shortcode", fenced.shortcode, True),
    ("list", lists.item_list, True),
    ("code", _indented_code, False),
    ("quotation", _quotation, True),
    ("heading", _heading, True),
    ("html", _html, True),
    ("footnote", lists.footnote, True),
    ("link address", _link_address, True),
    ("metadata", _metadata, False),
    ("table", tables.table, True),
    ("rule", _rule, True),
    ("underlined heading", _underlined, False),
    ("line block", _line_block, False),
    ("definitions", lists.definition_list, True),
    ("paragraph", _paragraph, False),
]


def _noting_faults(rule: BlockRule) -> BlockRule:
    """Wrap a rule so that its error is noted and the parse goes on, and one pass finds all the errors."""

    def noting(lines: Lines, line: int, end: int, silent: bool) -> bool:
        try:
            return rule(lines, line, end, silent)
        except TooDeep:
            raise
        except ReportError as error:
            if not silent:
                lines.line = max(lines.line, line + 1)
                with lines.source.faults.at(lines.where(line)):
                    raise error
            return True

    return noting


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"inline_definitions": True, "maxNesting": 100})
    parser.block.ruler = ruler = Ruler()  # type: ignore[var-annotated]
    for name, rule, interrupts in _RULES:
        ruler.push(name, _noting_faults(rule), {"alt": ["paragraph", "blockquote", "reference"] * interrupts})
    return parser

"""markdown-it-py's state, with what our block rules share: the nodes so far, and where a paragraph ends."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from reportgen.errors import Location, ReportError
from reportgen.markup.parsing.inline import read_inline
from reportgen.markup.parsing.source import TextSource
from reportgen.markup.parsing.tokens import tokens
from reportgen.report import Inline, Node

MAX_NESTING = 30
FENCE = re.compile(r"(`{3,}(?=[^`]*$|\s*\{)|~{3,})\s*(.*)")
_CLOSERS = {"$$": "$$", "<!--": "-->", "\\[": "\\]"}
_MAY_RUN_ON = re.compile(r"\$\$|<!--|\\\[|\\begin")


class TooDeep(ReportError):
    """Ends the parse, since every line after it would be at fault too."""


class Lines(StateBlock):
    """The parser's state.

    Lines count from 0, and a rule that takes some moves `line` on and adds to `found`.
    """

    def __init__(
        self, text: str, start: Location, source: TextSource, parser: MarkdownIt, depth: int
    ) -> None:
        super().__init__(text, parser, {}, [])
        self.start, self.source, self.depth = start, source, depth
        self.tokens_of_text = tokens(source.context.latex_brackets)
        self.found: list[Node] = []
        self.in_list = self.in_definition = self.in_html = False
        self.box_scope: int | None = None  # where the text that holds the innermost open box ends
        self.box_closer = ":::"
        self.closed_at: int | None = None  # the line that has just closed that box

    def text(self, line: int) -> str:
        """Return a line without its indentation, the marks of its containers, or spaces at its end."""
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]].rstrip(" \t")

    def within(self, line: int, end: int) -> str:
        """Return a line's text if it belongs to the present container, or else ""."""
        return self.text(line) if line < end and self.sCount[line] >= self.blkIndent else ""

    def where(self, line: int) -> Location:
        return self.start.below(line)

    def joined(self, line: int, end: int) -> str:
        return "\n".join(self.src[self.bMarks[i] + self.tShift[i] : self.eMarks[i]] for i in range(line, end))

    def inline(self, text: str, line: int) -> Inline:
        return read_inline(text, self.where(line), self.source)

    def take(self, end: int, *nodes: Node) -> bool:
        self.line = end
        self.found += nodes
        return True

    def interrupts(self, line: int, end: int) -> bool:
        """Whether a block starts there, although no blank line is before it."""
        return any(rule(self, line, end, True) for rule in self.md.block.ruler.getRules("paragraph"))

    def paragraph_end(self, line: int, end: int) -> int:
        """Find the line after a paragraph.

        An open comment or displayed formula runs on to its closing mark.
        """
        last, searched = line, 0
        while True:
            stop = last + 1
            while stop < end and not self.isEmpty(stop) and not self.interrupts(stop, end):
                stop += 1
            closer, searched = self.left_open(self.joined(line, stop), searched)
            if not closer or (last := self._line_with(closer, stop, end)) == end:
                return stop

    def left_open(self, text: str, start: int = 0) -> tuple[str, int]:
        """Find the first comment or formula that is left open, and return its closing mark and its start."""
        if _MAY_RUN_ON.search(text, start):
            for token in self.tokens_of_text.finditer(text, start):
                if token.lastgroup in ("unclosed", "unclosed_latex"):
                    return _CLOSERS.get(token[0][:4]) or token[0].replace("begin", "end", 1), token.start()
        return "", start

    def _line_with(self, closer: str, start: int, end: int) -> int:
        for line in range(start, end) if self.src.find(closer, self.bMarks[start]) >= 0 else ():
            text = self.text(line)
            # A stray $$ must not take a solution's mark for mathematics.
            if closer != "-->" and (text.startswith(":::") or FENCE.match(text)):
                break
            if closer in text:
                return line
        return end

    @contextmanager
    def setting(self, **values: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)

    def nested(self, line: int, read: Callable[[], object]) -> tuple[Node, ...]:
        """The nodes that `read` finds inside a container that opens at that line."""
        if self.depth >= MAX_NESTING:
            fix = "Close each `:::` block, and indent or quote less."
            raise TooDeep(f"blocks are nested more than {MAX_NESTING} deep", fix, self.where(line))
        with self.setting(found=[], depth=self.depth + 1):
            read()
            return tuple(self.found)

    def contents(self, line: int, end: int, indent: int, least: int) -> tuple[Node, ...]:
        """Parse the blocks from `line` on. They should start at column `indent`, but `least` is accepted."""

        def read() -> None:
            self.line, margin = line, indent
            while self.line < end:
                with self.setting(blkIndent=margin):
                    self.md.block.tokenize(self, self.line, end)
                if self.line >= end or (margin := self.sCount[self.line]) < least:
                    break
            self.line = min(self.line, end)

        return self.nested(line, read)

    def after_marker(self, line: int, end: int, width: int, indent: int | None = None) -> tuple[Node, ...]:
        """Parse an item whose marker is `width` wide.

        Lines indented two spaces beyond the marker's start belong to it.
        """
        shift, column = self.tShift[line], self.sCount[line]
        rest = self.text(line)[width:]
        spaces = rest[: len(rest) - len(rest.lstrip(" \t"))]
        offset = self.bsCount[line] + column + width
        gap = len((" " * offset + spaces).expandtabs(4)) - offset
        content = column + width + (gap if rest and gap <= 4 else 1)
        self.tShift[line] = shift + width + len(spaces) if rest else self.eMarks[line] - self.bMarks[line]
        self.sCount[line] = indent or column + width + gap
        try:
            return self.contents(line, end, indent or content, column + 2)
        finally:
            self.tShift[line], self.sCount[line] = shift, column

    def apart(self, text: str, line: int) -> tuple[Node, ...]:
        """Parse a text that was cut out of the lines from `line` on, such as a cell of a grid table."""
        inner = Lines(text, self.where(line), self.source, self.md, self.depth)
        return inner.contents(0, inner.lineMax, 0, 0)

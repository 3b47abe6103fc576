"""The one place where anything is hidden. What this walk drops, no writer can leak.

It is made twice. Before the run it drops solutions, and the lessons and claims of hidden text, whose
chunks still run as they do in Quarto. After the run it drops all else that one format's reader may not see.
"""

from collections.abc import Iterable, Iterator

from reportgen.markup.conditions import Audience
from reportgen.markup.nodes import Box, Definitions, End, Heading, Math, PartEdge, Span, Text
from reportgen.markup.steps import Claim, LessonCall, Mark
from reportgen.report import Cell, Code, Gap, Node, walk


def is_key_only(node: Node) -> bool:
    return isinstance(node, Box) and node.kind in ("solution", "notes")


def select(nodes: Iterable[Node], audience: Audience) -> tuple[Node, ...]:
    return tuple(_Selection(audience).among(nodes, False))


class _Selection:
    def __init__(self, audience: Audience) -> None:
        self.audience = audience
        self.has_run = audience.format is not None
        self.ended = False

    def among(self, nodes: Iterable[Node], in_hidden: bool) -> Iterator[Node]:
        hidden_level = 0  # of the heading whose section is hidden
        for node in nodes:
            if isinstance(node, Text) and not (hidden_level or self.ended):  # most nodes, and so quickly
                yield node
                continue
            self.ended |= self.has_run and isinstance(node, End)
            if self.ended:
                return
            if isinstance(node, Heading) and not 0 < hidden_level < node.level:
                hidden_level = node.level if self.audience.misses(node.attributes) else 0
            yield from self._node(node, in_hidden or bool(hidden_level) or self._is_hidden(node))

    def _is_hidden(self, node: Node) -> bool:
        if is_key_only(node) and not self.audience.solutions:
            return True
        if isinstance(node, PartEdge):
            return self.has_run and self.audience.format != "slides"
        return isinstance(node, Box | Span) and self.audience.misses(node.attributes)

    def _node(self, node: Node, hidden: bool) -> Iterator[Node]:
        if isinstance(node, Box) and node.kind == "solution":
            kept = list(self._kept(node, hidden)) if self.audience.solutions else []
            edges = Mark("solution", node.where), Mark("end of solution", node.where)
            yield from kept if self.has_run else (edges[0], *kept, edges[1])
        else:
            yield from self._kept(node, hidden)

    def _kept(self, node: Node, hidden: bool) -> Iterator[Node]:
        if hidden and self.has_run:
            yield from self._remains(node)
        elif not (hidden and isinstance(node, LessonCall | Claim)):
            yield node.map(lambda nodes: self.among(nodes, hidden)) if node.branches else node

    def _remains(self, hidden: Node) -> Iterator[Node]:
        """Its macros still hold, and a script has to say that code is missing."""
        for node in walk([hidden]):
            if isinstance(node, End):
                self.ended = True
                return
            if isinstance(node, Math):
                yield Definitions(node.tex)
            elif isinstance(node, Cell) and any(
                isinstance(out, Gap) or (isinstance(out, Code) and out.script) for out in node.outputs
            ):
                yield Cell((Gap(),), node.where)

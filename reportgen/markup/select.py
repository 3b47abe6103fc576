"""The one place where anything is hidden. What this walk drops, no writer can leak.

It is made twice. Before the run it drops solutions and answers, and the lessons and claims of hidden text,
whose chunks still run as in Quarto. After the run it drops all else that one format's reader may not see.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from reportgen.errors import ReportError
from reportgen.markup.conditions import Audience
from reportgen.markup.nodes import Box, Definitions, End, Heading, Math, PartEdge, Span, Text
from reportgen.markup.questions import (
    HOW_TO_CHOOSE,
    Answer,
    Blank,
    ChoiceItem,
    Choices,
    MarkedChoice,
    Omitted,
)
from reportgen.markup.steps import Claim, LessonCall, Mark, steps_in
from reportgen.report import Cell, Code, Figure, Gap, Node, Table, walk


def is_key_only(node: Node) -> bool:
    return isinstance(node, Box) and node.kind in ("solution", "notes", "key-only")


def select(nodes: Iterable[Node], audience: Audience) -> tuple[Node, ...]:
    return tuple(_Selection(audience).among(nodes, False))


class _Selection:
    def __init__(self, audience: Audience) -> None:
        self.audience = audience
        self.has_run = audience.format is not None
        self.ended = False

    def among(self, nodes: Iterable[Node], in_hidden: bool) -> Iterator[Node]:
        hidden_level = 0  # of the heading whose section is hidden
        for node in _without_omitted(tuple(nodes)) if self.has_run else nodes:
            if isinstance(node, Text) and not (hidden_level or self.ended):  # a short cut for most nodes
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
            return self.has_run and self.audience.format not in ("html", "pdf", "slides")
        return isinstance(node, Box | Span) and self.audience.misses(node.attributes)

    def _node(self, node: Node, hidden: bool) -> Iterator[Node]:
        if isinstance(node, Box) and node.kind == "solution":
            kept = list(self._kept(node, hidden)) if self.audience.solutions else []
            edges = Mark("solution", node.where), Mark("end of solution", node.where)
            yield from kept if self.has_run else (edges[0], *kept, edges[1])
        elif isinstance(node, MarkedChoice):
            raise ReportError("this choice is not among choices", HOW_TO_CHOOSE, node.where)
        elif isinstance(node, Answer):
            kept = list(self._kept(node if self.audience.solutions else Blank(has_answer=True), hidden))
            edges = Mark("solution", node.where, True), Mark("end of solution", node.where, True)
            yield from (edges[0], *kept, edges[1]) if not self.has_run and steps_in([node]) else kept
        elif isinstance(node, Choices) and self.has_run and not hidden:
            yield self._dealt(node.map(lambda items: self.among(items, False)))
        else:
            yield from self._kept(node, hidden)

    def _dealt(self, choices: Choices) -> Choices:
        """Shuffle the choices by a hash of their words, so the order tells nothing, and drop the verdicts."""
        items = [(_wording(item), item) for item in choices.children if isinstance(item, ChoiceItem)]
        right = {wording for wording, item in items if item.verdict}
        if not right:
            fix = "Mark one with [x], or make the conditions cover every case."
            raise ReportError("none of these choices is right", fix, choices.where)
        if twins := [item for wording, item in items if wording in right and not item.verdict]:
            raise ReportError("this wrong choice reads the same as a right one", "Reword it.", twins[0].where)
        if choices.shuffle:
            salt = self.audience.copy + "".join(sorted(wording for wording, _ in items))
            items.sort(key=lambda pair: hashlib.sha256((salt + pair[0]).encode()).digest())
        for_key = self.audience.solutions
        dealt = (replace(item, verdict=(), is_right=for_key and bool(item.verdict)) for _, item in items)
        return replace(choices, children=tuple(dealt))

    def _kept(self, node: Node, hidden: bool) -> Iterator[Node]:
        if hidden and self.has_run:
            yield from self._remains(node)
        elif not (hidden and isinstance(node, LessonCall | Claim)):
            yield node.map(lambda nodes: self.among(nodes, hidden)) if node.branches else node

    def _remains(self, hidden: Node) -> Iterator[Node]:
        """Yield what survives of a hidden node: its LaTeX macros, and a `Gap` in place of its code."""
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


def _wording(node: Node) -> str:
    """Return the text of a node that is the same for students and in the key."""
    match node:
        case _ if is_key_only(node) or isinstance(node, Answer | Blank):
            return ""
        case Math():
            return node.tex
        case Figure():
            return hashlib.sha256(node.data).hexdigest()
        case Table():
            return repr(node.rows)
        case Code(shown=False):
            return ""
    own = "".join(
        getattr(node, name, None) or "" for name in ("text", "source", "html", "label", "name", "tag")
    )
    return own + "".join(map(_wording, node.inside()))


def _without_omitted(nodes: tuple[Node, ...]) -> Iterable[Node]:
    """Drop the lessons that show nothing, and any unlabelled heading that has nothing else under it."""
    if not any(isinstance(node, Omitted) for node in nodes):
        return nodes
    return [
        node
        for at, node in enumerate(nodes)
        if not (node == Omitted() or _heads_nothing(node, nodes[at + 1 :]))
    ]


def _heads_nothing(node: Node, after: tuple[Node, ...]) -> bool:
    if not isinstance(node, Heading) or node.attributes.label:
        return False
    section = list(
        takewhile(lambda each: not (isinstance(each, Heading) and each.level <= node.level), after)
    )
    shown = (each for each in section if not isinstance(each, Omitted | Heading))
    return Omitted() in section and not any(map(_wording, shown))

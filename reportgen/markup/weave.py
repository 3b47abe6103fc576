"""Puts the result of each step in its place, asking for them in reading order."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.errors import ReportError
from reportgen.markup.conditions import Audience
from reportgen.markup.context import Context
from reportgen.markup.nodes import Math, Paragraph, Text
from reportgen.markup.select import select
from reportgen.markup.steps import Claim, Live, LiveMath, Step, Verdict
from reportgen.report import Node

_TAKE_ONE_TOKEN = ("^", "_", r"\sqrt", r"\frac")


@dataclass(frozen=True)
class Weaver:
    # It runs a step and returns nodes. For a live value it returns text, unless that is Markdown.
    perform: Callable[[Step], Any]
    solutions: bool = False
    context: Context = field(default_factory=Context)

    def blocks(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        """Select the nodes for this reader, and then put results in place of their steps."""
        return self.filled(
            select(nodes, Audience(self.solutions, self.context.profiles, self.context.metadata))
        )

    def filled(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        """Put results in place of the steps among nodes that have already been selected."""
        return tuple(result for node in nodes for result in self._node(node))

    def _node(self, node: Node) -> Iterable[Node]:
        if isinstance(node, Text):  # a short cut for most nodes
            return (node,)
        if isinstance(node, Paragraph):
            return self._paragraph(node)
        if isinstance(node, Live):
            inline, blocks = self._value(node)
            if blocks:
                fix = "Put the code on a line of its own."
                raise ReportError("this code writes a block, which cannot stand here", fix, node.where)
            return inline
        if isinstance(node, LiveMath):
            return [Math("".join(self._tex(node)), node.display, node.where, node.label)]
        if isinstance(node, Claim) and not isinstance(node, Verdict):
            self.perform(node)
            return []
        return self.perform(node) if isinstance(node, Step) else [node.map(self.filled)]

    def _value(self, live: Live) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        """Return a live value as a pair: its running text, and any blocks that it wrote instead."""
        match value := self.perform(live):
            case str():
                return (Text(value),), ()
            case [Paragraph()]:
                return value[0].children, ()
        return (), value

    def _paragraph(self, paragraph: Paragraph) -> Iterator[Node]:
        """The paragraph, cut wherever a live value writes blocks."""
        if not any(node.branches or isinstance(node, Step | LiveMath) for node in paragraph.children):
            yield paragraph
            return
        words: list[Node] = []
        for node in paragraph.children:
            inline, blocks = self._value(node) if isinstance(node, Live) else (self._node(node), ())
            words += inline
            if blocks:
                yield from (replace(paragraph, children=tuple(words)), *blocks)
                words = []
        yield replace(paragraph, children=tuple(words))

    def _tex(self, math: LiveMath) -> Iterator[str]:
        """Yield a formula's LaTeX with its values.

        Each is kept as one operand, since x^12 and -2^2 would mean something else.
        """
        texts = ["", *(part.text if isinstance(part, Text) else "" for part in math.children), ""]
        for before, part, text, after in zip(texts, math.children, texts[1:], texts[2:], strict=False):
            if not isinstance(part, Live):
                yield text
                continue
            value = self.perform(part)
            if after.lstrip().startswith("^") and re.match(r"-|[\d.]+ \\times", value):
                value = f"({value})"
            yield f"{{{value}}}" if before.rstrip().endswith(_TAKE_ONE_TOKEN) else value

"""What a slide keeps of a lesson: its formulas, results, plots and conclusion, and only short prose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from reportgen.markup.nodes import Math, Paragraph, PartEdge, Text
from reportgen.report import Cell, Code, Figure, Inline, Node, walk

_SHORT = 40  # words, of which a formula is one
_WHOLE_KINDS = ("", "conclusion", "exercises")
# A sentence with one of these words needs the one before it.
_LOOKS_BACK = re.compile(r"\b(?:[Tt]he(?:y|m|ir|se)|[Tt]his|[Ii]ts?|That|Those|So|Then|But|Instead)\b")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z]|$)")


def briefly(nodes: Iterable[Node]) -> Iterator[Node]:
    """Shorten the lessons' parts. The author's own text, which stands outside any part, is kept whole."""
    kind = ""
    for node, following in pairwise([*nodes, None]):
        match node:
            case PartEdge():
                kind = node.kind
                yield node
            case Cell(holds="set-up" | "figure-code"):
                yield replace(node, outputs=tuple(out for out in node.outputs if not isinstance(out, Code)))
            case Paragraph() if kind not in _WHOLE_KINDS and _words(node.children) > _SHORT:
                if words := _needed(node.children, _has_display([following] if following else [])):
                    yield replace(node, children=words)
            case Node():
                yield node


def _needed(words: Inline, before_formula: bool) -> Inline:
    """Cut a long paragraph to its opening, if that states a formula, and the sentence that leads to one."""
    sentences = _sentences(words)
    opening = length = 0
    for count, sentence in enumerate(sentences, 1):
        length += _words(sentence)
        ends_a_formula = count == 1 and isinstance(sentence[0], Text) and sentence[0].text[:1].islower()
        states_one = any(isinstance(node, Math) and "=" in node.tex for node in sentence)
        if ends_a_formula or (states_one and length <= _SHORT):
            opening = count
    kept: list[Node] = []
    is_needed = before_formula
    for count, sentence in reversed(list(enumerate(sentences, 1))):
        if is_needed or count <= opening or _has_display(sentence):
            kept = [*sentence, Text(" "), *kept]
            is_needed = any(isinstance(node, Text) and _LOOKS_BACK.search(node.text) for node in sentence)
    return tuple(kept)


def _sentences(words: Inline) -> list[list[Node]]:
    sentences: list[list[Node]] = [[]]
    for node in words:
        if isinstance(node, Text):
            first, *others = _SENTENCE_END.split(node.text)
            sentences[-1].append(Text(first))
            sentences += [[Text(text)] if text else [] for text in others]
        else:
            sentences[-1].append(node)
    return list(filter(None, sentences))


def _words(nodes: Sequence[Node]) -> int:
    leaves = (node for node in walk(nodes) if not node.branches)
    return sum(len(re.findall(r"\w\S*", node.text)) if isinstance(node, Text) else 1 for node in leaves)


def _has_display(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, Figure) or (isinstance(node, Math) and node.display) for node in walk(nodes))

"""Emphasis and links, by Python-Markdown's inline parser; and quotation marks, dashes and ellipses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import groupby, zip_longest
from xml.etree.ElementTree import Element, SubElement

from reportgen.markup.nodes import LineBreak, Link, NamedLink, Raw, Styled, Text
from reportgen.report import Inline, Node

# Python-Markdown is shown a number between two private-use characters for each node that was read before.
_STAND_IN = re.compile("\ue000(\\d+)\ue001|\x02(\\d+)\x03")
_SYNTAX = re.compile(r"[*_\[<^~]|  \n")
_PUNCTUATION = re.compile(r"""["']|(?<!-)-{2,3}(?!-)|(?<!\.)\.{3}(?!\.)""")
_TYPESET = {"--": "–", "---": "—", "...": "…", '"': "“”", "'": "‘’"}


def styled(parts: Sequence[str | Inline]) -> Inline:
    """Parse the emphasis and links in a sequence of Markdown strings and nodes that are already parsed."""
    known: list[Inline] = []
    text = ""
    for part in filter(None, parts):
        text += part if isinstance(part, str) else f"\ue000{len(known)}\ue001"
        known += [] if isinstance(part, str) else [part]
    root = Element("div")
    SubElement(root, "p").text = text.strip(" \t\n")
    if _SYNTAX.search(text):
        from reportgen.markup.parsing.library import mark_up  # slow to load, and often not needed

        mark_up(root)
    return _Converter(known).inside(root[0])


class _Converter:
    """Converts Python-Markdown's elements to our nodes."""

    def __init__(self, known: list[Inline]) -> None:
        self.known = known
        self.last = " "  # the character before, which tells an opening quotation mark from a closing one

    def inside(self, element: Element) -> Inline:
        # The text of <https://a.org> is of a class of its own, and stays as it is.
        nodes = list(self._text(element.text or "", is_prose=type(element.text) is str))
        for child in element:
            nodes += [self._element(child), *self._text(child.tail or "", is_prose=True)]
        return _joined(nodes)

    def _element(self, element: Element) -> Node:
        children = self.inside(element)
        if element.tag == "br":
            self.last = " "
            return LineBreak()
        if element.tag == "named":
            suffix = _joined(self._text(element.attrib["suffix"]))
            return NamedLink(children, element.attrib["name"], suffix, bool(element.attrib["before"]))
        if element.tag != "a":
            return Styled(children, element.tag)
        address, title = (_joined(self._text(element.get(name, ""))) for name in ("href", "title"))
        words = [word for node in children for word in (node.children if isinstance(node, Link) else [node])]
        return Link(tuple(words), address, "".join(node.text for node in title if isinstance(node, Text)))

    def _text(self, text: str, is_prose: bool = False) -> Iterator[Node]:
        pieces = _STAND_IN.split(text if is_prose else _decoded(text))
        for plain, known, sign in zip_longest(pieces[::3], pieces[1::3], pieces[2::3]):
            if plain:
                yield self._typeset(plain) if is_prose else Text(plain, plain)
            if known:
                yield from (nodes := self.known[int(known)])
                self.last = (
                    self.last if isinstance(nodes[-1], Raw) else getattr(nodes[-1], "text", "")[-1:] or "x"
                )
            elif sign:  # a star or an underscore that marks nothing
                yield Text(chr(int(sign)), chr(int(sign)))

    def _typeset(self, typed: str) -> Text:
        def typeset(mark: re.Match[str]) -> str:
            before, after = (self.last + typed)[mark.start()], typed[mark.end() : mark.end() + 3]
            opens = (before.isspace() or before in "([{-–—/=\"'") and not re.match(r"[\s,.;:!?)]|\d0s", after)
            return _TYPESET[mark[0]][0 if opens else -1]

        text = _PUNCTUATION.sub(typeset, typed)
        self.last = typed[-1]
        # GitHub would not set the dashes, but its quotation marks can stay straight.
        return Text(text, _PUNCTUATION.sub(lambda m: _TYPESET[m[0]] if "-" in m[0] else m[0], typed))


def _decoded(text: str) -> str:
    """Decode entities that end in a semicolon, so that the `&copy=1` of an address is left alone."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text.replace("\x02amp\x03", "&"))


def _joined(nodes: Iterable[Node]) -> Inline:
    joined: list[Node] = []
    for is_typed, run in groupby(nodes, lambda node: isinstance(node, Text) and bool(node.typed)):
        if is_typed:
            texts = [node for node in run if isinstance(node, Text)]
            joined.append(Text("".join(text.text for text in texts), "".join(text.typed for text in texts)))
        else:
            joined += run
    return tuple(joined)

"""Emphasis, links and punctuation, by Python-Markdown's inline parser."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import unescape
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

from markdown import Markdown
from markdown.extensions.smarty import SmartyExtension
from markdown.inlinepatterns import InlineProcessor, SimpleTagInlineProcessor

from reportgen.markup.nodes import LineBreak, Link, NamedLink, Styled, Text
from reportgen.report import Inline, Node

# Python-Markdown is shown a number between two private-use characters for each node that was read before.
_STAND_IN = re.compile("\ue000(\\d+)\ue001|\x02wzxhzdk:(\\d+)\x03|\x02(\\d+)\x03")
_RESERVED = re.compile("[\ue000\ue001\x02\x03]")
_SYNTAX = re.compile(r"[*_\[<&^~]|  \n")
_PUNCTUATION = re.compile(r"""["']|--|\.\.\.""")
_STRAIGHT = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."})
_NOT_WANTED = "backtick escape html reference short_reference image_link image_reference short_image_ref"
_WRAPPERS = [
    ("del", r"(~~)(?=\S)(.+?)(?<=\S)~~", 67),
    ("sub", r"(~)([^\s~]+)~", 66),
    ("sup", r"(\^)([^\s^]+)\^", 65),
    ("strong", r"(\*\*)(?=\S)([^*]+\s)\*\*", 55),  # pandoc allows a space before the closing stars
]


class _NamedLink(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        link = Element("named", name=self.unescape(m[3] or m[2]), before=m[1])
        link.set("suffix", self.unescape(data[m.end(2) + 1 : m.end()]))
        link.text = m[2]
        return link, m.start(), m.end()


@cache
def _library() -> Markdown:
    # An instance, since naming an extension makes the library search every installed package.
    library = Markdown(extensions=[SmartyExtension()])
    patterns = library.inlinePatterns
    for name in _NOT_WANTED.split():
        patterns.deregister(name)
    patterns.register(
        _NamedLink(r"(!?)\[((?:[^\[\]]|\[[^\[\]]*\])++)\](?:\[([^\[\]]*)\])?", library), "named_link", 85
    )
    for tag, pattern, priority in _WRAPPERS:
        patterns.register(SimpleTagInlineProcessor(pattern, tag), tag, priority)
    return library


def styled(parts: Sequence[str | Inline]) -> Inline:
    """The nodes of Markdown that has other nodes between its strings."""
    known: list[Inline] = []
    pieces = []
    for part in filter(None, parts):
        if isinstance(part, str):
            pieces.append(_RESERVED.sub(lambda mark: f"&#{ord(mark[0])};", part))
        else:
            pieces.append(f"\ue000{len(known)}\ue001")
            known.append(part)
    text = "".join(pieces)
    root = Element("div")
    paragraph = SubElement(root, "p")
    paragraph.text = text.strip(" \t\n")
    stashed: list[str] = []
    for name, sign in (("inline", _SYNTAX), ("smarty", _PUNCTUATION)):
        if sign.search(text):
            _library().treeprocessors[name].run(root)
            stashed = list(map(str, _library().htmlStash.rawHtmlBlocks))
    if stashed:
        _library().htmlStash.reset()
    return _Converter(known, stashed).inside(paragraph)


class _Converter:
    """Python-Markdown's elements → our nodes."""

    def __init__(self, known: list[Inline], stashed: list[str]) -> None:
        self.known, self.stashed = known, stashed

    def inside(self, element: Element) -> Inline:
        nodes = list(self._text(element.text or ""))
        for child in element:
            nodes += [self._element(child), *self._text(child.tail or "")]
        return _joined(nodes)

    def _element(self, element: Element) -> Node:
        children = self.inside(element)
        if element.tag == "br":
            return LineBreak()
        if element.tag == "named":
            suffix = _joined(self._text(element.attrib["suffix"]))
            return NamedLink(children, element.attrib["name"], suffix, bool(element.attrib["before"]))
        if element.tag != "a":
            return Styled(children, element.tag)
        address, title = (_joined(self._text(_decoded(element.get(name, "")))) for name in ("href", "title"))
        words = [word for node in children for word in (node.children if isinstance(node, Link) else [node])]
        return Link(tuple(words), address, "".join(node.text for node in title if isinstance(node, Text)))

    def _text(self, text: str) -> Iterator[Node]:
        pieces = _STAND_IN.split(_decoded(text) if "\x02amp" in text else text)  # as in an email address
        for i in range(0, len(pieces), 4):
            if plain := pieces[i]:
                yield Text(plain, plain)
            match pieces[i + 1 : i + 4]:
                case [str(number), _, _]:
                    yield from self.known[int(number)]
                case [_, str(number), _]:
                    entity = self.stashed[int(number)]
                    yield Text(unescape(entity), _typed(entity))
                case [_, _, str(number)]:  # a star or an underscore that marks nothing
                    yield Text(chr(int(number)), chr(int(number)))


def _decoded(text: str) -> str:
    """Only whole entities: the `&copy=1` of an address is none."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text.replace("\x02amp\x03", "&"))


def _typed(entity: str) -> str:
    return unescape(entity).translate(_STRAIGHT) if re.search("quo;|hellip|dash", entity) else entity


def _joined(nodes: Iterable[Node]) -> Inline:
    joined: list[Node] = []
    for is_typed, run in groupby(nodes, lambda node: isinstance(node, Text) and bool(node.typed)):
        if is_typed:
            texts = [node for node in run if isinstance(node, Text)]
            joined.append(Text("".join(text.text for text in texts), "".join(text.typed for text in texts)))
        else:
            joined += run
    return tuple(joined)

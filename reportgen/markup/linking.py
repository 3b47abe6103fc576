"""Resolves footnotes, named links and bookdown's named texts. A definition shows only where it is cited."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.markup.nodes import (
    Footnote,
    FootnoteMark,
    Heading,
    Link,
    LinkAddress,
    NamedLink,
    Paragraph,
    Text,
)
from reportgen.markup.select import is_key_only
from reportgen.phrases import Phrases
from reportgen.report import Inline, Node

_TEXT_NAME = re.compile(r"(\(ref:[\w/-]+\))")


def linked(nodes: Iterable[Node], say: Phrases) -> tuple[Node, ...]:
    """Move each definition to the places that cite it. A footnote that is cited twice stays one object."""
    nodes = tuple(nodes)
    return tuple(_Scope(nodes, None, say).link(nodes))


def image_link_text(words: Inline, say: Phrases) -> Inline:
    """What a link to an image on the web reads."""
    return (Text(say("image") + f"{say('colon')} " * bool(words)), *words)


class _Scope:
    """The definitions of the document, or of one solution, which the text outside it cannot cite."""

    def __init__(self, nodes: Iterable[Node], outer: "_Scope | None", say: Phrases) -> None:
        self.outer, self.say = outer, say
        self.addresses: ChainMap[str, LinkAddress] = outer.addresses.new_child() if outer else ChainMap()
        self.texts: ChainMap[str, Inline] = outer.texts.new_child() if outer else ChainMap()
        self.waiting: dict[str, Footnote] = {}
        self.notes: dict[str, Footnote] = {}
        self.addresses.maps.append({})  # the headings, which count where nothing else has the name
        self._collect(nodes)

    def _collect(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if isinstance(node, LinkAddress):
                self.addresses.maps[0].setdefault(_key(node.name), node)
            elif isinstance(node, Footnote) and node.name:
                self.waiting.setdefault(node.name, node)
            elif isinstance(node, Heading) and len(node.children) == 1 and isinstance(node.children[0], Text):
                name = node.children[0].typed
                address = LinkAddress(name, f"#{node.attributes.label or slug(name)}", "")
                self.addresses.maps[-1].setdefault(_key(name), address)
            elif named := _named_text(node):
                self.texts.maps[0].setdefault(*named)
            if node.branches and not is_key_only(node):
                self._collect(node.inside())

    def link(self, nodes: Iterable[Node]) -> Iterator[Node]:
        for node in nodes:
            match node:
                case Text() if "(ref:" not in node.text:
                    yield node
                case FootnoteMark():
                    yield self._note(node.name) or Text(f"[^{node.name}]")
                case NamedLink() if found := self.addresses.get(_key(node.name)):
                    words = tuple(self.link(node.children))
                    if node.is_image and found.picture:
                        yield replace(found.picture, caption=words, alt="" if words else found.picture.alt)
                    else:
                        words = image_link_text(words, self.say) if node.is_image else words
                        yield Link(words, (Text(found.address),), found.title)
                case NamedLink():
                    opening = "![" if node.is_image else "["
                    yield from self.link(
                        (Text(opening, opening), *node.children, Text("]", "]"), *node.suffix)
                    )
                case Paragraph() if _named_text(node):
                    pass
                case Text() if self.texts and _TEXT_NAME.search(node.text):
                    for part in filter(None, _TEXT_NAME.split(node.text)):
                        yield from self._text(part)
                case _ if is_key_only(node):
                    yield node.map(_Scope(node.inside(), self, self.say).link)
                case _ if not (isinstance(node, LinkAddress) or (isinstance(node, Footnote) and node.name)):
                    yield node.map(self.link)

    def _text(self, name: str) -> Inline:
        if name not in self.texts:
            return (Text(name),)
        outer, words = self.texts, self.texts[name]
        self.texts = outer.new_child({name: ()})  # stops a text that cites itself
        found = tuple(self.link(words)) if words else ()
        self.texts = outer
        return found

    def _note(self, name: str) -> Footnote | None:
        if note := self.waiting.pop(name, None):  # popping stops a note that cites itself
            self.notes[name] = replace(note, name="").map(self.link)
        return self.notes.get(name) or (self.outer._note(name) if self.outer else None)


def slug(text: str) -> str:
    """Pandoc's identifier for a heading, so that typed links to it hold."""
    words = re.sub(r"[^\w\s.-]", "", text.lower()).split()
    return re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"


def _named_text(node: Node) -> tuple[str, Inline] | None:
    """Return the name and the words of a paragraph such as `(ref:name) The words.`"""
    match node:
        case Paragraph(children=[Text(text=text), *rest]) if text.startswith("(ref:"):
            name, space, words = text.partition(" ")
            if space and _TEXT_NAME.fullmatch(name):
                return name, (Text(words), *rest)
    return None


def _key(name: str) -> str:
    return " ".join(name.casefold().split())

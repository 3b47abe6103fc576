"""Python-Markdown's inline parser, with what pandoc adds and without what `tokens.py` reads."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.inlinepatterns import LINK_RE, InlineProcessor, LinkInlineProcessor, SimpleTagInlineProcessor

_NOT_WANTED = (
    "backtick escape html entity reference short_reference image_link image_reference short_image_ref"
)
_WRAPPERS = [
    ("del", r"(~~)(?=\S)(.+?)(?<=\S)~~", 67),
    ("sub", r"(~)([^\s~]+)~", 66),
    ("sup", r"(\^)([^\s^]+)\^", 65),
    ("strong", r"(\*\*)(?=\S)([^*]+\s)\*\*", 55),  # pandoc allows a space before the closing stars
]

_WORDS = r"(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]"
_ADDRESS = r"""\((?:<[^<>]*+>|"[^"]*+"(?=\s*\))|[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"""
# The library would search to the end of the paragraph from each bracket that is never closed.
_CLOSED_LINK = f"{LINK_RE}(?={_WORDS}{_ADDRESS})"


class _NamedLink(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        link = Element("named", name=self.unescape(m[3] or m[2]), before=m[1])
        link.set("suffix", self.unescape(data[m.end(2) + 1 : m.end()]))
        link.text = m[2]
        return link, m.start(), m.end()


@cache
def _library() -> Markdown:
    library = Markdown()
    patterns = library.inlinePatterns
    for name in _NOT_WANTED.split():
        patterns.deregister(name)
    patterns.register(LinkInlineProcessor(_CLOSED_LINK, library), "link", 160)
    patterns.register(
        _NamedLink(r"(!?)\[((?:[^\[\]]|\[[^\[\]]*\])++)\](?:\[([^\[\]]*)\])?", library), "named_link", 85
    )
    for tag, pattern, priority in _WRAPPERS:
        patterns.register(SimpleTagInlineProcessor(pattern, tag), tag, priority)
    return library


def mark_up(root: Element) -> None:
    """Turn the Markdown in the text of its children into elements."""
    _library().treeprocessors["inline"].run(root)

"""Markdown → HTML by Python-Markdown, with pandoc's inline syntax added."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.attr_list import AttrListExtension, get_attrs_and_remainder
from markdown.extensions.smarty import SmartyExtension
from markdown.extensions.tables import TableExtension
from markdown.inlinepatterns import (
    IMAGE_LINK_RE,
    InlineProcessor,
    LinkInlineProcessor,
    SimpleTagInlineProcessor,
)
from pymdownx.fancylists import FancyListExtension
from pymdownx.saneheaders import SaneHeadersExtension

SPAN = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\{([^{}]*)\}"
STRIKE = r"(~~)(?=\S)(.+?)(?<=\S)~~"
SUBSCRIPT = r"(~)([^\s~]+)~"
SUPERSCRIPT = r"(\^)([^\s^]+)\^"


class _RemoteImage(LinkInlineProcessor):
    """A link in place of the image, since the page makes no request."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element | None, int | None, int | None]:
        link, start, end = super().handleMatch(m, data)
        if link is not None:
            link.text = f"Image: {link.text}" if link.text else "Image"
        return link, start, end  # type: ignore[return-value]


class _Span(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:
        span = Element("span")
        span.text = m[1]
        for key, value in get_attrs_and_remainder(m[2])[0]:
            if key == ".":
                span.set("class", f"{span.get('class', '')} {value}".strip())
            elif key.isidentifier():
                span.set(key, value)
        return span, m.start(), m.end()


class _Replacement(InlineProcessor):
    """Pandoc's escaped line end and escaped space."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element | str, int, int]:
        return Element("br") if m[1] == "\n" else "\u00a0", m.start(), m.end()


@cache
def _converter() -> Markdown:
    # Instances, since naming an extension makes the library search every installed package.
    extensions = [TableExtension(), FancyListExtension(), SaneHeadersExtension(), SmartyExtension()]
    converter = Markdown(extensions=[*extensions, AttrListExtension()], output_format="html")
    converter.ESCAPED_CHARS += [c for c in "\"$%&',/:;<=?@^|~" if c not in converter.ESCAPED_CHARS]
    # The layout has dealt with these already.
    converter.preprocessors.deregister("html_block")
    converter.parser.blockprocessors.deregister("reference")
    converter.parser.blockprocessors.deregister("setextheader")
    patterns = converter.inlinePatterns
    for name in ("reference", "image_reference", "short_reference", "short_image_ref"):
        patterns.deregister(name)
    patterns.register(_RemoteImage(IMAGE_LINK_RE, converter), "image_link", 150)
    patterns.register(_Replacement(r"(?<!\\)\\([ \n])"), "escaped_space", 185)
    patterns.register(_Span(SPAN), "span", 165)
    for priority, (pattern, tag) in enumerate(
        [(SUPERSCRIPT, "sup"), (SUBSCRIPT, "sub"), (STRIKE, "del")], 65
    ):
        patterns.register(SimpleTagInlineProcessor(pattern, tag), tag, priority)
    return converter


def to_html(markdown: str) -> str:
    return _converter().reset().convert(markdown)


def inline_to_html(markdown: str) -> str:
    """For a heading or caption, in which a leading "1." or "-" starts no list."""
    if re.fullmatch(r"[^\W_]*(?:[ ,][^\W_]*)*", markdown):
        return markdown
    return to_html(f"\ue003 {markdown}").removeprefix("<p>\ue003 ").removesuffix("</p>")

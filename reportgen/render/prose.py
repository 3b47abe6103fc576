"""Markdown → HTML by Python-Markdown, with pandoc's inline syntax added."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.attr_list import get_attrs_and_remainder
from markdown.extensions.def_list import DefListExtension
from markdown.extensions.smarty import SmartyExtension
from markdown.extensions.tables import TableExtension
from markdown.inlinepatterns import InlineProcessor, SimpleTagInlineProcessor, SubstituteTagInlineProcessor
from pymdownx.fancylists import FancyListExtension
from pymdownx.saneheaders import SaneHeadersExtension

_SPAN = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\{([^{}]*)\}"
_WRAPPERS = {"sup": r"(\^)([^\s^]+)\^", "sub": r"(~)([^\s~]+)~", "del": r"(~~)(?=\S)(.+?)(?<=\S)~~"}
_REMOTE_IMAGE = re.compile(r"""(<a\b[^<>]*>)?<img\b(?=[^<>]*\bsrc=["']((?:https?:)?//[^"']*))[^<>]*>""")
_ALT = re.compile(r'\balt="([^"]+)"')


class _Span(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        span = Element("span")
        span.text = m[1]
        for key, value in get_attrs_and_remainder(m[2])[0]:
            if key == ".":
                span.set("class", f"{span.get('class', '')} {value}".strip())
            elif key.isidentifier():
                span.set(key, value or "")
        return span, m.start(), m.end()


@cache
def _converter() -> Markdown:
    # Instances, since naming an extension makes the library search every installed package.
    extensions = [TableExtension(), FancyListExtension(), SaneHeadersExtension(), SmartyExtension()]
    converter = Markdown(extensions=[*extensions, DefListExtension()], output_format="html")
    converter.ESCAPED_CHARS += [c for c in "\"$%&',/:;<=?@^|~" if c not in converter.ESCAPED_CHARS]
    # The layout has dealt with these already.
    converter.preprocessors.deregister("html_block")
    converter.parser.blockprocessors.deregister("reference")
    converter.parser.blockprocessors.deregister("setextheader")
    patterns = converter.inlinePatterns
    for name in ("reference", "image_reference", "short_reference", "short_image_ref"):
        patterns.deregister(name)
    patterns.register(SubstituteTagInlineProcessor(r"(?<!\\)\\\n", "br"), "escaped_line_end", 185)
    patterns.register(_Span(_SPAN), "span", 165)
    for priority, (tag, pattern) in enumerate(_WRAPPERS.items(), 65):
        patterns.register(SimpleTagInlineProcessor(pattern, tag), tag, priority)
    return converter


def to_html(markdown: str) -> str:
    return _REMOTE_IMAGE.sub(_as_link, _converter().reset().convert(markdown))


def _as_link(image: re.Match[str]) -> str:
    """The page makes no request, so an image on the web is offered as a link."""
    text = f"Image: {alt[1]}" if (alt := _ALT.search(image[0])) else "Image"
    return image[1] + text if image[1] else f'<a href="{image[2]}">{text}</a>'


def inline_to_html(markdown: str) -> str:
    """For a heading or caption, in which a leading "1." or "-" starts no list."""
    if re.fullmatch(r"[^\W_]*(?:[ ,][^\W_]*)*", markdown):
        return markdown
    return to_html(f"\ue003 {markdown}").removeprefix("<p>\ue003 ").removesuffix("</p>")

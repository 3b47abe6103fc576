"""The HTML page: one file that makes no request."""

from collections.abc import Iterable
from functools import cache
from html import unescape
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from markupsafe import Markup

from reportgen.markup.nodes import PartEdge
from reportgen.render import script
from reportgen.render.colophon import checks_to_show, imports_reportgen
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources, data_address
from reportgen.render.html.writer import HtmlWriter
from reportgen.render.math.mathml import characters
from reportgen.render.site import SEARCH_INDEX
from reportgen.render.templating import render_template
from reportgen.report import Node
from reportgen.resources import TEMPLATES

_FONTS = TEMPLATES / "fonts"


class Download(NamedTuple):
    kind: str
    name: str
    address: str


class PageWriter(HtmlWriter):
    def blocks(self, nodes: Iterable[Node]) -> str:
        """Write blocks, with one element around neighbouring parts of one kind for the style to set off."""
        kind, written = "", []
        for node in nodes:
            if isinstance(node, PartEdge):
                kind = node.kind
            elif html := self.node(node):
                written.append((kind, html))
        return "\n".join(
            self._part(kind, "\n".join(html for _, html in run))
            for kind, run in groupby(written, itemgetter(0))
        )

    def _part(self, kind: str, html: str) -> str:
        return f'<div data-part="{kind}" data-name="{self.say(kind)}">\n{html}\n</div>' if kind else html


def files(edition: Edition) -> dict[str, bytes]:
    resources = Resources(edition.stem, edition.report.embed_resources)
    html = page_html(edition, resources)
    return {f"{edition.stem}.html": html.encode(), **resources.files}


def page_html(
    edition: Edition,
    resources: Resources | None = None,
    for_pdf: bool = False,
    template: str = "",
    **more: object,
) -> str:
    """Write the whole page. A `template` that extends the page's may be given `more` values."""
    report, site = edition.report, edition.site
    resources = resources or Resources(edition.stem, embedded=True)
    writer = PageWriter(edition, resources, for_pdf)
    math_font = _math_font(edition)
    return render_template(
        template or ("index" if site and site.root + edition.stem == "index" else "page") + ".html.jinja",
        report.templates,
        **more,
        report=report,
        say=edition.say,
        stem=edition.stem,
        plain_title=edition.plain_title,
        title=Markup(_title(writer)),
        subtitle=Markup(writer.inline(edition.subtitle)),
        authors=[Markup(writer.inline(words)) for words in edition.authors],
        labels=edition.labels,
        running_head=Markup(_css_string(" · ".join(edition.labels))),
        total=edition.total,
        name_line=edition.has_name_line,
        contents=[(place, Markup(writer.link_text(place.node.inside()))) for place in edition.contents],
        body=Markup(writer.blocks(edition.body)),
        footnotes=[(place, Markup(writer.blocks(place.node.inside()))) for place in edition.footnotes],
        checks=checks_to_show(report),
        imports_reportgen=imports_reportgen(report),
        all_code=script.listings(edition),
        downloads=_downloads(edition),
        math_font=resources.address("font/woff2", math_font) if math_font else None,
        css=Markup(report.css.replace("</", r"<\/")),
        site=site,
        neighbours=site.neighbours(edition.stem) if site else (None, None),
        search_index=SEARCH_INDEX,
    )


def _title(writer: HtmlWriter) -> str:
    """Write the title, with any chapter number in an element of its own, which the style sets above it."""
    html = writer.inline(writer.edition.title)
    if not writer.edition.numbering.prefix:
        return html
    chapter, dash, words = html.partition(" — ")
    return f'<span class="chapter">{chapter}<span>{dash}</span></span>{words}'


def _math_font(edition: Edition) -> bytes:
    """Choose the math font: none without formulas, and the smaller one if it has all their characters."""
    formulas = "".join(place.mathml for place in edition.order)
    has_raw_math = any("<math" in getattr(place.node, "html", "") for place in edition.order)
    if not formulas and not has_raw_math:
        return b""
    is_common = set(unescape(characters(formulas))) <= set(_font_file("common.txt").decode())
    return _font_file("common.woff2" if is_common and not has_raw_math else "math.woff2")


@cache
def _font_file(name: str) -> bytes:
    return (_FONTS / name).read_bytes()


def _css_string(text: str) -> str:
    return '"{}"'.format("".join(c if c.isalnum() or c == " " else f"\\{ord(c):06x} " for c in text))


def _downloads(edition: Edition) -> list[Download]:
    wanted = edition.report.downloads
    offered: list[tuple[str, dict[str, bytes]]] = []
    if "script" in wanted:
        offered.append(("script", script.files(edition, data_beside=True)))
    if "notebook" in wanted:
        from reportgen.render.markdown import notebook

        offered.append(("notebook", notebook.files(edition, data_beside=True)))
    if "data" in wanted:
        offered.append(
            ("data", {s.file_name: s.content for s in edition.report.sources if s.content is not None})
        )
    return [
        Download(edition.say(kind), name, data_address("application/octet-stream", content))
        for kind, named in offered
        for name, content in named.items()
    ]

"""The slides as one HTML file, which reads as a page until its script starts."""

from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from reportgen.markup import nodes as n
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.html.page import page_html
from reportgen.render.html.writer import HtmlWriter
from reportgen.render.places import Place
from reportgen.render.slides import ENDING
from reportgen.render.slides.deck import Slide, slides_of
from reportgen.report import Node, walk

_PAUSE = '<span class="pause"></span>'


class WrittenSlide(NamedTuple):
    heading: Markup
    classes: tuple[str, ...]
    kind: str  # of a lesson's part, in words
    body: Markup
    footnotes: list[tuple[Place, Markup]]


def files(edition: Edition) -> dict[str, bytes]:
    writer = SlideWriter(edition, Resources(edition.stem, embedded=True), for_pdf=False)
    slides = [writer.slide(slide) for slide in slides_of(edition)]
    frame = replace(edition, body=(), site=None, report=replace(edition.report, downloads=()))
    html = page_html(frame, template="slides.html.jinja", slides=slides)
    return {f"{edition.stem}{ENDING}.html": html.encode()}


class SlideWriter(HtmlWriter):
    def slide(self, slide: Slide) -> WrittenSlide:
        heading, title = slide.heading, ""
        if heading and heading.children:
            title = f"<h2>{self.link_text(heading.children)}</h2>" if slide.continued else self.node(heading)
        own = [heading] if heading and not slide.continued else []
        marks = (node for node in walk([*own, *slide.blocks]) if isinstance(node, n.Footnote))
        notes = dict.fromkeys(self.edition[mark] for mark in marks)
        return WrittenSlide(
            Markup(title),
            (*(heading.attributes.words if heading else ()), *["sparse"] * slide.is_sparse),
            slide.kind and self.say(slide.kind),
            Markup(self.blocks(slide.blocks)),
            [(note, Markup(self.blocks(note.node.inside()))) for note in notes],
        )

    def node(self, node: Node) -> str:
        match node:
            case n.Paragraph(children=[n.Text() as words]) if words.text.strip() == ". . .":
                return _PAUSE
            case n.Quotation(children=[n.ItemList() as items]):  # pandoc's way to turn the default round
                usual = self.edition.report.incremental
                return f'<div class="{"non" * usual}incremental">{self.node(items)}</div>'
        return super().node(node)

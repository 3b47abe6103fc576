"""A Report as one Markdown text with holes, so that lists and notes run on across its blocks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from reportgen.errors import Location
from reportgen.render.layout import Layout, Line
from reportgen.render.notes import Notes
from reportgen.render.pieces import HOLE_MARKS, Listing, Piece, Pieces
from reportgen.report import (
    Block,
    Box,
    Cell,
    Code,
    Figure,
    Heading,
    Inline,
    Markup,
    Math,
    Output,
    Prose,
    Reference,
    Report,
    Span,
    Table,
)


class Manuscript:
    def __init__(self, report: Report) -> None:
        self.pieces = Pieces()
        self._notes = Notes(self.pieces)
        self._key_notes = Notes(self.pieces, self._notes)
        self._in_key: set[Piece] = set()
        self.title = self._inline(report.title, report.where)
        self.subtitle = self._inline(report.subtitle, report.where)
        self.body = self._flow(report.blocks)
        self.title, self.subtitle, self.body = (
            self._notes.cite(text, report.where) for text in (self.title, self.subtitle, self.body)
        )
        for piece in self.pieces.all:  # grows by each inline footnote, which is then visited too
            with self._scope(piece in self._in_key):
                piece.title = self._notes.cite(piece.title, piece.where)
                piece.body = self._notes.cite(piece.body, piece.where)

    @contextmanager
    def _scope(self, solution: bool) -> Iterator[None]:
        """Footnotes and links that a solution defines are for solutions alone."""
        before, count = self._notes, len(self.pieces.all)
        self._notes = self._key_notes if solution else before
        yield
        self._in_key.update(self.pieces.all[count:] if solution else ())
        self._notes = before

    def _flow(self, blocks: Iterable[Block], boxed: bool = False) -> str:
        lines = [line for block in blocks for line in self._lines(block)]
        if boxed:
            margin = min((line.indent for line in lines if line.text), default=0)
            lines = [line._replace(indent=max(line.indent - margin, 0)) for line in lines]
        return Layout(lines, self.pieces, self._notes).markdown()

    def _lines(self, block: Block) -> Iterator[Line]:
        where = block.where
        match block:
            case Prose():
                yield from self._prose(block)
            case Heading():
                piece = Piece(block, where, block.label, self._inline(block.spans, where))
                yield Line(0, self.pieces.hole(piece), where)
            case Cell():
                body = "\n\n".join(self._output(output, where) for output in _shown(block.outputs))
                yield Line(block.indent, self.pieces.hole(Piece(block, where, body=body)), where)
            case Box():
                with self._scope(block.kind == "solution"):
                    title, body = self._inline(block.title, where), self._flow(block.blocks, boxed=True)
                    hole = self.pieces.hole(Piece(block, where, block.label, title, body))
                yield Line(block.indent, hole, where)
        yield Line(0, "", where)

    def _prose(self, prose: Prose) -> Iterator[Line]:
        text, where, swallowed = "", prose.where, 0
        for span in prose.spans:
            first, *others = self._span(span, where).split("\n")
            text += first
            swallowed += span.tex.count("\n") if isinstance(span, Math) else 0
            for following in others:
                yield Line.of(text, where)
                text, where, swallowed = following, where.below(1 + swallowed), 0
        yield Line.of(text, where)

    def _inline(self, spans: Inline, where: Location) -> str:
        text = "".join(self._span(span, where) for span in spans)
        return self._notes.lift(text.replace("\n", " ").strip(), where)

    def _span(self, span: Span, where: Location) -> str:
        match span:
            case Markup():
                return HOLE_MARKS.sub(lambda mark: f"&#{ord(mark[0])};", span.text)
            case Figure():
                return self._output(span, where)
            case Math():
                return self.pieces.hole(Piece(span, span.where, span.label))
            case Reference():
                return self.pieces.hole(Piece(span, span.where))
        return self.pieces.hole(Piece(span, where))

    def _output(self, output: Output | Listing, where: Location) -> str:
        if isinstance(output, Figure | Table):
            return self.pieces.hole(Piece(output, where, output.label, self._inline(output.caption, where)))
        return self.pieces.hole(Piece(output, where))


def _shown(outputs: Iterable[Output]) -> list[Output | Listing]:
    """What a reader sees of a cell. Code with no output in between is one listing."""
    shown: list[Output | Listing] = []
    for output in outputs:
        if not isinstance(output, Code):
            shown.append(output)
        elif output.shown and output.source.strip():
            source = output.source.removesuffix("\n")
            if shown and isinstance(last := shown[-1], Listing) and last.language == output.language:
                shown[-1] = Listing(output.language, f"{last.source}\n{source}")
            else:
                shown.append(Listing(output.language, source.lstrip("\n")))
    return shown

"""Numbers, names and anchors, given in reading order. Nothing in a solution shifts anything outside it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.errors import Faults, Location, ReportError
from reportgen.render.manuscript import Manuscript
from reportgen.render.math.formula import read_formula
from reportgen.render.math.macros import Macros
from reportgen.render.pieces import Footnote, Piece, PipeTable
from reportgen.render.plain import plain_text
from reportgen.report import Box, Figure, Heading, Math, Report, Table

COUNTED_BOXES = frozenset(
    [
        "exercise",
        "theorem",
        "lemma",
        "corollary",
        "proposition",
        "conjecture",
        "definition",
        "example",
        "algorithm",
    ]
)
NAMED_BOXES = frozenset(["solution", "proof", "remark"])


@dataclass(frozen=True)
class Target:
    """What a reference points at."""

    name: str  # "Figure 2"
    number: str
    anchor: str


def label_key(label: str) -> str:
    """LaTeX's `eq:slope` and Quarto's `eq-slope` are the same label."""
    return label.replace(":", "-")


class Numbering:
    """Numbers the pieces that a reader meets, and lists them in `order`."""

    def __init__(self, report: Report, manuscript: Manuscript, faults: Faults) -> None:
        self.pieces, self.faults = manuscript.pieces, faults
        self.prefix = report.appendix or str(report.chapter or "")
        self.order: list[Piece] = []
        self.targets: dict[str, Target] = {}
        self.solution_targets: dict[str, Target] = {}
        self._labelled: dict[str, Location] = {}
        self._seen: set[Piece] = set()
        self._counts: Counter[tuple[str, bool]] = Counter()
        macros = Macros()
        if report.macros:
            macros.read(report.macros.tex)
        self._solutions: dict[Piece, Macros] = {}
        outside = list(self._visit(manuscript.title + manuscript.subtitle + manuscript.body, macros, False))
        # Solutions come last, and with their own copy of the macros, so that they can change nothing outside.
        for piece in outside:
            self.order.append(piece)
            if piece in self._solutions:
                piece.solution = True
                with faults.at(piece.where):
                    self._number(piece, macros)
                self.order += self._visit(piece.title + piece.body, self._solutions[piece], True)
        self._number_headings(report.number_sections)

    def _visit(self, markdown: str, macros: Macros, solution: bool) -> Iterator[Piece]:
        for piece in self.pieces.within(markdown):
            if piece in self._seen:  # a footnote that is cited again
                continue
            self._seen.add(piece)
            yield piece
            if isinstance(piece.record, Box) and piece.record.kind == "solution" and not solution:
                self._solutions[piece] = macros.copy()
                continue
            piece.solution = solution
            with self.faults.at(piece.where):
                self._number(piece, macros)
            yield from self._visit(piece.title + piece.body, macros, solution)

    def _number(self, piece: Piece, macros: Macros) -> None:
        match record := piece.record:
            case Math():
                piece.formula = read_formula(record.tex, record.label, macros)
                for row in piece.formula.rows:
                    if row.counted and not row.tag:
                        row.tag = self._next("equation", piece)
                    for label in row.labels:
                        self._register(label, piece, f"Equation {row.tag}", row.tag or "")
            case Footnote():
                piece.number = self._next("footnote", piece, prefixed=False)
                piece.anchor = f"fn:{piece.number}"
            case Figure() | Table() | PipeTable() if piece.title or piece.label:
                self._count("figure" if isinstance(record, Figure) else "table", piece)
            case Box(kind=kind) if kind in COUNTED_BOXES:
                self._count(kind, piece)
            case Box(kind=kind):
                if kind in NAMED_BOXES or kind.startswith("callout"):
                    piece.name = (kind.removeprefix("callout").lstrip("-") or "note").capitalize()
                self._anchor(piece, plain_text(piece.title, self.pieces) or piece.name or "this block")

    def _next(self, kind: str, piece: Piece, prefixed: bool = True) -> str:
        self._counts[kind, piece.solution] += 1
        count = self._counts[kind, piece.solution]
        if piece.solution:
            return f"S{count}"
        return f"{self.prefix}.{count}" if self.prefix and prefixed else str(count)

    def _count(self, kind: str, piece: Piece) -> None:
        piece.number = self._next(kind, piece)
        piece.name = f"{kind.capitalize()} {piece.number}"
        self._anchor(piece, piece.name)

    def _anchor(self, piece: Piece, name: str) -> None:
        if piece.label:
            piece.anchor = label_key(piece.label)
            self._register(piece.label, piece, name, piece.number or name)

    def _register(self, label: str, piece: Piece, name: str, number: str) -> None:
        key = label_key(label)
        if key in self._labelled:
            raise ReportError(
                f"the label '{label}' is used twice",
                f"It is also at {self._labelled[key]}. Rename one of them.",
            )
        self._labelled[key] = piece.where
        (self.solution_targets if piece.solution else self.targets)[key] = Target(name, number, key)

    def _number_headings(self, number_sections: bool) -> None:
        headings = [(piece, piece.record) for piece in self.order if isinstance(piece.record, Heading)]
        open_levels: list[int] = []  # as typed, of the sections that we are in; a skipped level closes up
        counts: list[int] = []
        taken = {*self.targets, *(label_key(p.label) for p, _ in headings if p.label and not p.solution)}
        repeats: Counter[str] = Counter()
        for piece, heading in headings:
            text = plain_text(piece.title, self.pieces)
            if piece.solution:
                piece.level = len(open_levels) + 1
            else:
                open_levels = [*(level for level in open_levels if level < heading.level), heading.level]
                piece.level = len(open_levels)
                if heading.numbered and number_sections:
                    counts = [*counts, *[0] * piece.level][: piece.level]
                    counts[-1] += 1
                    piece.number = ".".join([self.prefix, *map(str, counts)]).lstrip(".")
                if not piece.label:
                    piece.anchor = slug = _slug(text)
                    while piece.anchor in taken:
                        repeats[slug] += 1
                        piece.anchor = f"{slug}-{repeats[slug]}"
                    taken.add(piece.anchor)
            with self.faults.at(piece.where):
                self._anchor(piece, f"Section {piece.number}" if piece.number else text)


def _slug(text: str) -> str:
    """Pandoc's identifier for a heading, so that typed links to it hold."""
    words = re.sub(r"[^\w\s.-]", "", text.lower()).split()
    return re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"

"""A report made ready for any format: numbered, its references resolved and its math checked."""

import re
from dataclasses import dataclass

from reportgen.errors import Faults, ReportError, suggest
from reportgen.render.manuscript import Manuscript
from reportgen.render.math.mathml import to_mathml
from reportgen.render.numbering import Numbering, Target, label_key
from reportgen.render.pieces import BareReference, Footnote, Piece, Pieces
from reportgen.render.plain import plain_text
from reportgen.render.site import Site
from reportgen.report import Heading, Math, Reference, Report

_REFERENCE_IN_MATH = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")


@dataclass(frozen=True)
class Edition:
    report: Report
    stem: str
    site: Site | None
    title: str  # Markdown with holes, as are the next two
    subtitle: str
    body: str
    pieces: Pieces
    order: list[Piece]  # the pieces that a reader meets

    @property
    def plain_title(self) -> str:
        return plain_text(self.title, self.pieces)

    @property
    def labels(self) -> list[str]:
        """What sets this copy apart from the ordinary handout."""
        key = ["Solutions key"] if self.report.solutions else []
        return key + ([f"Variant {self.report.variant}"] if self.report.variant is not None else [])

    @property
    def contents(self) -> list[Piece]:
        """The headings for a table of contents, if one is wanted and there is something to list."""
        headings = [
            p for p in self.order if isinstance(p.record, Heading) and not p.solution and p.level <= 2
        ]
        return headings if self.report.toc and len(headings) > 1 else []

    @property
    def footnotes(self) -> list[Piece]:
        notes = [piece for piece in self.order if isinstance(piece.record, Footnote)]
        return sorted(notes, key=lambda note: note.solution)


def prepare(report: Report, stem: str, site: Site | None) -> Edition:
    faults = Faults()
    manuscript = Manuscript(report)
    numbering = Numbering(report, manuscript, faults)
    for piece in numbering.order:
        with faults.at(piece.where):
            _resolve(piece, numbering, stem, site)
    faults.errors.sort(key=lambda error: (error.where.file, error.where.line) if error.where else ("", 0))
    faults.raise_any()
    title = manuscript.title
    if report.appendix:
        title = f"Appendix {report.appendix} — {title}"
    elif report.chapter:
        title = f"Chapter {report.chapter} — {title}"
    return Edition(
        report, stem, site, title, manuscript.subtitle, manuscript.body, manuscript.pieces, numbering.order
    )


def _resolve(piece: Piece, numbering: Numbering, stem: str, site: Site | None) -> None:
    def find(label: str) -> Target:
        piece.page, target = _find(label, piece.solution, numbering, stem, site)
        return target

    def in_math(match: re.Match[str]) -> str:
        number = find(match[2].strip()).number
        return rf"\text{{({number})}}" if match[1] else rf"\text{{{number}}}"

    match record := piece.record:
        case Reference():
            target = find(record.label)
            piece.name, piece.anchor = target.name, target.anchor
        case BareReference():
            target = find(record.label)
            piece.name, piece.anchor = (
                f"({target.number})" if record.parenthesised else target.number,
                target.anchor,
            )
        case Math() if piece.formula:
            for row in piece.formula.rows:
                row.tex = _REFERENCE_IN_MATH.sub(in_math, row.tex)
            if piece.formula.tex.strip():
                piece.mathml = to_mathml(piece.formula.tex, record.display, piece.where)


def _find(
    label: str, in_solution: bool, numbering: Numbering, stem: str, site: Site | None
) -> tuple[str, Target]:
    """The target of a label, after the stem of its page if that is another."""
    key = label_key(label)
    if key in numbering.targets:
        return "", numbering.targets[key]
    if in_solution and key in numbering.solution_targets:
        return "", numbering.solution_targets[key]
    others = [page for page in site.pages if page.stem != stem or key in page.targets] if site else []
    homes = [page for page in others if key in page.targets]
    if len(homes) == 1:
        return homes[0].stem, homes[0].targets[key]
    if homes:
        raise ReportError(
            f"the label '{label}' is on several pages: {', '.join(page.stem for page in homes)}",
            "Rename it on all but one of them.",
        )
    if key in numbering.solution_targets:
        fix = "It is inside a solution, which students do not see; only a solution can refer to it."
    elif site and site.failed:
        raise ReportError(
            f"the label '{label}' cannot be looked up, as {' and '.join(site.failed)} did not build",
            "Mend that first.",
        )
    else:
        fix = suggest(
            key, [*numbering.targets, *(name for page in others for name in page.targets)], "labels"
        )
    raise ReportError(f"nothing has the label '{label}'", fix)

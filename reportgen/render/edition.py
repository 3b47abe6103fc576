"""A report made ready for one format: selected, numbered, its references resolved and its math checked."""

import re
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

from reportgen.errors import Faults, ReportError, suggest
from reportgen.markup.nodes import Footnote, Heading, Link, Math, Paragraph, Reference, Text
from reportgen.phrases import Phrases
from reportgen.render.links import resolved
from reportgen.render.marking import points_of
from reportgen.render.math.mathml import to_mathml
from reportgen.render.numbering import Numbering, label_key
from reportgen.render.places import Place, Target
from reportgen.render.plain import plain_text
from reportgen.render.site import Site
from reportgen.report import Inline, Node, Report, walk

_REFERENCE_IN_MATH = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")


@dataclass(frozen=True)
class Edition:
    report: Report
    stem: str
    site: Site | None
    title: Inline
    subtitle: Inline
    body: tuple[Node, ...]  # all that a writer may show; `report.blocks` still holds what is hidden
    numbering: Numbering

    def __getitem__(self, node: Node) -> Place:
        return self.numbering[node]

    @property
    def say(self) -> Phrases:
        return self.numbering.say

    @property
    def order(self) -> list[Place]:
        return self.numbering.order

    def plain(self, nodes: Iterable[Node]) -> str:
        return plain_text(nodes, self.numbering)

    def address(self, link: Link, suffix: str) -> str:
        """Where a link leads, from a file with that suffix."""
        return resolved(self.plain(link.address), suffix, self.stem, self.numbering, self.site)

    @property
    def authors(self) -> list[Inline]:
        return list(filter(None, self.numbering.authors))

    @property
    def plain_title(self) -> str:
        return self.plain(self.title)

    @property
    def labels(self) -> list[str]:
        """The words that set this copy apart from the ordinary handout, such as "Variant 3"."""
        key = [self.say("solutions-key")] if self.report.solutions else []
        variant = self.report.variant
        return key + ([] if variant is None else [self.say.numbered("variant", variant)])

    @cached_property
    def total(self) -> str:
        """The points of all the exercises, in words; "" if there are none."""
        points = points_of(self.body)
        return "" if points is None else self.say("total", points=self.say.points(points))

    @property
    def has_name_line(self) -> bool:
        """Whether to add a line for the student's name.

        A paper with points gets one, unless the author typed one.
        """
        if self.report.solutions or self.report.name_line is not None:
            return bool(self.report.name_line) and not self.report.solutions
        texts = (self.plain(node.children) for node in walk(self.body) if isinstance(node, Paragraph))
        typed = rf"(?i)(\w+ )?(name|{self.say('name')})\b[^.]{{0,20}}___"
        return bool(self.total) and not any(re.match(typed, text) for text in texts)

    @property
    def contents(self) -> list[Place]:
        """The headings for a table of contents, if one is wanted and there is something to list."""
        headings = [
            place
            for place in self.order
            if isinstance(place.node, Heading) and "unlisted" not in place.node.attributes.words
            if not place.solution and place.level <= 2
        ]
        return headings if self.report.toc and len(headings) > 1 else []

    @property
    def footnotes(self) -> list[Place]:
        notes = [place for place in self.order if isinstance(place.node, Footnote)]
        return sorted(notes, key=lambda note: note.solution)


def make_edition(report: Report, stem: str, site: Site | None, format: str = "html") -> Edition:
    faults = Faults()
    numbering = Numbering(report, format, faults, site.cited if site else ())
    for place in numbering.order:
        if isinstance(place.node, Reference | Math):
            with faults.at(place.where):
                _resolve(place, numbering, stem, site)
    faults.errors.sort(key=lambda error: (error.where.file, error.where.line) if error.where else ("", 0))
    faults.raise_any()
    title = numbering.title
    if numbering.prefix:
        name = numbering.say.numbered("appendix" if report.appendix else "chapter", numbering.prefix)
        title = (Text(f"{name} — "), *title)
    return Edition(report, stem, site, title, numbering.subtitle, numbering.body, numbering)


def _resolve(place: Place, numbering: Numbering, stem: str, site: Site | None) -> None:
    def find(label: str) -> Target:
        place.page, target = _find(label, place.solution, numbering, stem, site)
        return target

    def in_math(match: re.Match[str]) -> str:
        number = find(match[2].strip()).number
        return rf"\text{{({number})}}" if match[1] else rf"\text{{{number}}}"

    match node := place.node:
        case Reference():
            target = find(node.label)
            place.anchor = target.anchor
            place.name = {"name": target.name, "ref": target.number, "eqref": f"({target.number})"}[
                node.style
            ]
        case Math() if place.formula:
            for row in place.formula.rows:
                row.tex = _REFERENCE_IN_MATH.sub(in_math, row.tex)
            with suppress(ReportError) if node.otherwise else nullcontext():
                if place.formula.tex.strip():
                    place.mathml = to_mathml(place.formula.tex, node.display, place.where)


def _find(
    label: str, in_solution: bool, numbering: Numbering, stem: str, site: Site | None
) -> tuple[str, Target]:
    """Return the stem of a label's page, which is "" for this page, and the label's target."""
    key = label_key(label)
    if key in numbering.doubtful:
        raise numbering.doubtful[key]
    if key in numbering.targets:
        return "", numbering.targets[key]
    if in_solution and key in numbering.solution_targets:
        return "", numbering.solution_targets[key]
    if key in numbering.sections:
        return "", numbering.sections[key]
    others = site.pages if site else ()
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
    elif site and site.failed and site.unresolved is not None:
        site.unresolved.add(label)
        return "", Target(f"?@{label}", "??", "")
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

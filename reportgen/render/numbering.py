"""Numbers, names and anchors, given in reading order. Nothing in a solution shifts anything outside it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext, suppress

from reportgen.errors import Faults, Location, ReportError
from reportgen.markup.boxes import CALLOUTS, THEOREMS, tabbed
from reportgen.markup.conditions import Audience
from reportgen.markup.linking import linked, slug
from reportgen.markup.nodes import (
    Box,
    DeferredError,
    Definitions,
    Footnote,
    Heading,
    Item,
    ItemList,
    Math,
    Paragraph,
    Raw,
    Reference,
    TypedTable,
)
from reportgen.markup.select import is_key_only, select
from reportgen.render.marking import annotated, refuse_shared_names
from reportgen.render.math.formula import read_tex_formula
from reportgen.render.math.macros import Macros
from reportgen.render.pandoc.citations import with_citations
from reportgen.render.places import Place, Places, Target
from reportgen.render.plain import plain_text
from reportgen.report import Cell, Figure, Html, Node, Report, Table

_NAMED_BOXES = ("solution", "notes", "proof", "remark", *CALLOUTS)
_PLACED = (
    Box | Cell | Figure | Footnote | Heading | Html | ItemList | Math | Raw | Reference | Table | TypedTable
)


def label_key(label: str) -> str:
    """LaTeX's `eq:slope` and Quarto's `eq-slope` are the same label."""
    return label.replace(":", "-")


class Numbering(Places):
    """Selects what the reader of one format meets, and numbers it."""

    def __init__(
        self, report: Report, format: str, faults: Faults, cited_in_course: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.faults = faults
        self.say = report.phrases
        self.prefix = report.appendix or str(report.chapter or "")
        self.targets: dict[str, Target] = {}
        self.solution_targets: dict[str, Target] = {}
        self.sections: dict[str, Target] = {}  # by the identifiers that their headings imply
        self._implies_labels = report.where.file.lower().endswith(".rmd")  # as bookdown does
        self.doubtful: dict[str, ReportError] = {}  # labels used twice, which nothing may refer to
        self._in_project = report.in_project
        self._labelled: dict[str, Location] = {}
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._solutions: dict[Place, Macros] = {}
        audience = Audience(
            report.solutions, report.profiles, report.metadata, format, f"{report.seed}/{report.variant}"
        )
        texts = (report.title, report.subtitle, *(author.words for author in report.authors))
        front = [Paragraph(words, report.where) for words in texts]
        selected = tabbed(select([*front, *report.blocks], audience))
        tree = linked(annotated(selected, report.solutions, self.say), self.say)
        refuse_shared_names(tree)
        self.cited: tuple[str, ...] = ()  # the keys of sources, but for those of solutions
        if report.bibliography:
            tree, self.cited = with_citations(tree, report, cited_in_course, faults)
        self.title, self.subtitle, *self.authors = (tuple(each.inside()) for each in tree[: len(front)])
        self.body = tree[len(front) :]
        macros = Macros()
        macros.read(report.macros)
        # Solutions come last, and with their own copy of the macros, so that they can change nothing outside.
        for place in list(self._visit(tree, report.where, macros, False)):
            self.order.append(place)
            if place in self._solutions:
                place.solution = True
                with faults.at(place.where):
                    self._number(place, macros)
                self.order += self._visit(place.node.inside(), place.where, self._solutions[place], True)
        self._number_headings(report.number_sections)

    def _visit(
        self, nodes: Iterable[Node], where: Location, macros: Macros, solution: bool
    ) -> Iterator[Place]:
        for node in nodes:
            if isinstance(node, Definitions):
                macros.read(node.tex)
            elif isinstance(node, DeferredError):
                self.faults.add(ReportError(node.message, node.fix, node.where))
            elif isinstance(node, Footnote) and node in self:  # it is cited again
                continue
            where = getattr(node, "where", None) or where
            if isinstance(node, _PLACED):
                yield (place := self.add(Place(node, where, _label(node), solution)))
                if is_key_only(node) and not solution:
                    self._solutions[place] = macros.copy()
                    continue
                with self.faults.at(where):
                    self._number(place, macros)
            if node.branches:
                yield from self._visit(node.inside(), where, macros, solution)

    def _number(self, place: Place, macros: Macros) -> None:
        match node := place.node:
            case Math():
                with suppress(ReportError) if node.otherwise else nullcontext():
                    place.formula = read_tex_formula(node.tex, node.label, macros)
                for row in place.formula.rows if place.formula else ():
                    if row.counted and not row.tag:
                        row.tag = self._next("equation", place)
                    for label in row.labels:
                        self._register(label, place, self.say.cited("equation", row.tag), row.tag or "")
            case Footnote():
                place.number = self._next("footnote", place, prefixed=False)
                place.anchor = f"fn:{place.number}"
            case ItemList(style="@"):
                numbers = [self._next("(@)", place, prefixed=False) for _ in node.children]
                place.number = numbers[0].lstrip("S")
                for item, number in zip(node.children, numbers, strict=True):
                    if isinstance(item, Item) and item.label:
                        self.examples.setdefault(item.label, number.lstrip("S"))
            case Figure() | Table() | TypedTable() if node.caption or node.label:
                self._count("figure" if isinstance(node, Figure) else "table", place)
            case Box(kind=kind) if kind in THEOREMS or (kind in ("figure", "table") and node.label):
                self._count(kind, place)
            case Box(kind=kind):
                if kind in _NAMED_BOXES or kind.startswith("callout"):
                    place.name = self.say(kind if kind in _NAMED_BOXES else "callout-note")
                self._anchor(place, plain_text(node.title, self) or place.name or self.say("this-block"))

    def _next(self, kind: str, place: Place, prefixed: bool = True) -> str:
        self._counts[kind, place.solution] += 1
        count = self._counts[kind, place.solution]
        if place.solution:
            return f"S{count}"
        return f"{self.prefix}.{count}" if self.prefix and prefixed else str(count)

    def _count(self, kind: str, place: Place) -> None:
        place.number = self._next(kind, place)
        place.name = self.say.numbered(kind, place.number)
        self._anchor(place, self.say.cited(kind, place.number))

    def _anchor(self, place: Place, name: str) -> None:
        if place.label:
            place.anchor = label_key(place.label)
            self._register(place.label, place, name, place.number or name)

    def _register(self, label: str, place: Place, name: str, number: str) -> None:
        key = label_key(label)
        if key in self._labelled:
            fix = f"It is also at {self._labelled[key]}. Rename one of them."
            self.doubtful[key] = ReportError(f"the label '{label}' is used twice", fix, place.where)
            if not self._in_project:
                raise self.doubtful[key]
            place.anchor = ""
            return
        self._labelled[key] = place.where
        (self.solution_targets if place.solution else self.targets)[key] = Target(name, number, key)

    def _number_headings(self, number_sections: bool) -> None:
        headings = [(place, place.node) for place in self.order if isinstance(place.node, Heading)]
        open_levels: list[int] = []  # as typed, of the sections that we are in; a skipped level closes up
        counts: list[int] = []
        taken = {*self.targets, *(label_key(p.label) for p, _ in headings if p.label and not p.solution)}
        repeats: Counter[str] = Counter()
        for place, heading in headings:
            text = plain_text(heading.children, self)
            if place.solution:
                place.level = len(open_levels) + 1
            else:
                open_levels = [*(level for level in open_levels if level < heading.level), heading.level]
                place.level = len(open_levels)
                if number_sections and not {"-", "unnumbered"} & set(heading.attributes.words):
                    counts = [*counts, *[0] * place.level][: place.level]
                    counts[-1] += 1
                    place.number = ".".join([self.prefix, *map(str, counts)]).lstrip(".")
                if not place.label:
                    place.anchor = first = slug(text)
                    while place.anchor in taken:
                        repeats[first] += 1
                        place.anchor = f"{first}-{repeats[first]}"
                    taken.add(place.anchor)
                    if self._implies_labels:
                        name = self.say.cited("section", place.number) if place.number else text
                        self.sections[place.anchor] = Target(name, place.number or text, place.anchor)
            with self.faults.at(place.where):
                self._anchor(place, self.say.cited("section", place.number) if place.number else text)


def _label(node: Node) -> str | None:
    if isinstance(node, Heading):
        return node.attributes.label
    return None if isinstance(node, Reference) else getattr(node, "label", None)

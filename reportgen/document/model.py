"""A document as read, what running it gives, and the report that the two make together."""

import ast
import hashlib
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.document.bibliography import read_bibliography
from reportgen.document.files import Files, beside
from reportgen.document.settings import Settings
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Faults, Location
from reportgen.markup.boxes import paired
from reportgen.markup.conditions import Audience
from reportgen.markup.context import Context
from reportgen.markup.nodes import Heading, Paragraph, Text
from reportgen.markup.questions import Answer, Choices, RightMark
from reportgen.markup.select import select
from reportgen.markup.steps import Chunk, Claim, LessonCall, Live, Mark, Step, Verdict, steps_in
from reportgen.markup.weave import Weaver
from reportgen.report import (
    Author,
    Cell,
    Check,
    Figure,
    Inline,
    Language,
    Node,
    Report,
    Table,
    TableCredit,
    walk,
)

_COMPUTING_KEYS = {
    *("data", "datasets", "models", "hypotheses", "alpha", "digits", "seed", "params"),
    *("notation", "language", "code_fold", "execute", "downloads", "templates", "library", "lessons"),
    *("bibliography", "references"),  # which change how the text under `replace` is read
}
_GIVEN_NAMES = {"data", "datasets", "models", "hypotheses", "params"}
_PURE_BUILTINS = {
    "abs",
    "all",
    "any",
    "bool",
    "float",
    "int",
    "len",
    "list",
    "max",
    "min",
    "round",
    "str",
    "sum",
}
# These run text as code, call a method by its name, or reach the disk or the clock.
_IMPURE_ATTRIBUTES = re.compile(
    "_|eval|query|agg|apply|transform|pipe|style|plot|to_|tofile|dump|now|today|ctypes"
)


@dataclass(frozen=True)
class Run:
    """The result of each step of a document, in reading order, with the run's checks, inputs and notices."""

    outcomes: tuple[Any, ...]
    checks: tuple[Check, ...] = ()
    results: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[TableCredit, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    preamble: Mapping[Language, str] = field(default_factory=dict)
    inputs: Mapping[str, str | None] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    solutions: bool = False
    variant: str | None = None
    cut_short: bool = False  # by knit_exit()
    is_recorded: bool = False  # whether `inputs` holds all that the author's own code read
    written: Mapping[str, str | None] = field(default_factory=dict)  # the files that it wrote, if recorded


@dataclass(frozen=True)
class Document:
    path: Path
    settings: Settings
    places: KeyLocations
    title: Inline
    subtitle: Inline
    date: Inline
    blocks: tuple[Node, ...]
    css: str
    macros: str
    template_folder: Path | None
    inputs: Mapping[str, str | None]
    notices: tuple[str, ...]
    context: Context

    @property
    def folder(self) -> Path:
        """The folder in which the document's code runs."""
        return self.context.folder or self.path.parent

    def where(self, *key_path: str | int) -> Location:
        return self.places.of(*key_path)

    def audience(self, solutions: bool, format: str | None = None) -> Audience:
        return Audience(solutions, self.context.profiles, self.context.metadata, format)

    def tree(self, solutions: bool) -> tuple[Node, ...]:
        """Return the nodes to run: the body, then a paragraph each for the title, the subtitle and the date.

        Those come last, as their live values may use what the body computed.
        """
        if solutions not in self._trees:
            front = [Paragraph(words, self.where()) for words in (self.title, self.subtitle, self.date)]
            audience = self.audience(solutions)
            self._trees[solutions] = select(self.blocks, audience) + select(front, audience)
        return self._trees[solutions]

    @cached_property
    def _trees(self) -> dict[bool, tuple[Node, ...]]:
        return {}

    def steps(self, solutions: bool = True) -> list[Step]:
        return list(self._steps[solutions])

    @cached_property
    def _steps(self) -> dict[bool, list[Step]]:
        return {solutions: steps_in(self.tree(solutions)) for solutions in (False, True)}

    @cached_property
    def hides_steps(self) -> bool:
        """Whether any code, lesson or answer is kept from students, in some format."""
        if any(isinstance(node, Answer | Choices) for node in walk(self.blocks)):
            return True
        holders = [block for block in self.blocks if isinstance(block, Heading) or steps_in([block])]
        shown = (
            select(holders, self.audience(False, format)) for format in ("html", "pdf", "slides", "docx")
        )
        return any(len(steps_in(blocks)) < len(steps_in(holders)) for blocks in shown)

    def languages(self, solutions: bool = True) -> set[Language]:
        """Return the languages that the document's steps run in."""
        languages: set[Language] = set()
        for step in self.steps(solutions):
            if isinstance(step, Chunk | Live | Claim):
                languages.add("r" if isinstance(step, Chunk) and step.computed else step.language)
                languages.add(step.language)
            elif isinstance(step, LessonCall) or step.kind == "outline":
                languages.add(self.settings.language)
        if any(re.search(r"`(r |\{r\})|language=.?r\b", text) for text in self._replacements(solutions)):
            languages.add("r")
        return languages

    def _replacements(self, solutions: bool) -> list[str]:
        """The Markdown that stands in place of lessons' parts."""
        calls = [step.options for step in self.steps(solutions) if isinstance(step, LessonCall)]
        given = [self.settings.lessons.replace, *(options.get("replace") for options in calls)]
        return [text for each in given if isinstance(each, Mapping) for text in each.values()]

    def has_own_r_code(self) -> bool:
        """Whether the author has written any R code. A lesson's code does not count."""
        steps = [step for step in self.steps() if isinstance(step, Chunk | Live)]
        return any(step.language == "r" or (isinstance(step, Chunk) and step.computed) for step in steps)

    @property
    def needs(self) -> frozenset[str]:
        """What a worker must load for this document: "numerics", "r", both or neither."""
        return frozenset(["numerics"] * bool(self.settings.tables) + ["r"] * ("r" in self.languages()))

    @property
    def data_origins(self) -> tuple[str, ...]:
        """The absolute path or the URL of each table."""
        sources = [data.path for data in self.settings.tables.values() if data.path]
        return tuple(
            source if is_remote(source) else str(beside(self.folder / "-", source)) for source in sources
        )

    def program(self, solutions: bool) -> str | None:
        """Hash everything but the data that decides the results.

        It is None if the author's code could read anything.
        """
        steps = self.steps(solutions)
        templates = self.template_folder.rglob("*.jinja") if self.template_folder else ()
        lessons_are_ours = all(file.name.startswith(("page.", "index.", "slides.")) for file in templates)
        simulated = any(data.code for data in self.settings.tables.values())
        if any(map(_may_hold_code, self._replacements(solutions))):
            return None
        if simulated or not lessons_are_ours or not all(map(_reads_only_inputs, steps)):
            return None
        return self.steps_digest(solutions)

    def steps_digest(self, solutions: bool) -> str:
        """A hash of the steps, and of the settings that they depend on."""
        steps = self.steps(solutions)
        keys = self.settings.model_dump(include=_COMPUTING_KEYS, exclude_unset=True)
        described = repr((str(self.path), str(self.folder), solutions, keys, steps, self.hides_steps))
        return hashlib.sha256(described.encode()).hexdigest()


def is_remote(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "rdatasets:"))


def _may_hold_code(markdown: str) -> bool:
    return bool(re.search(r"`[{r]|\]\{|\{\{<|!\[", markdown))


def _reads_only_inputs(step: Step) -> bool:
    if isinstance(step, LessonCall | Mark):
        return True
    if isinstance(step, Chunk) or step.language == "r":
        return False
    try:
        nodes = list(
            ast.walk(ast.parse(step.code if isinstance(step, Live) else step.condition.strip(), mode="eval"))
        )
    except (SyntaxError, ValueError):
        return False
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = (node.attr for node in nodes if isinstance(node, ast.Attribute))
    return names <= _GIVEN_NAMES | _PURE_BUILTINS and not any(map(_IMPURE_ATTRIBUTES.match, attributes))


def assemble(document: Document, run: Run) -> Report:
    """Join the document's prose to a run of the same program."""
    outcomes = iter(run.outcomes)
    weaver, tree = Weaver(lambda _: next(outcomes)), document.tree(run.solutions)
    blocks = paired(weaver.filled(tree[:-3]))
    title, subtitle, date = (weaver.filled(paragraph.inside()) for paragraph in tree[-3:])
    date = select(date, document.audience(run.solutions, "html"))
    settings = document.settings
    chunk_languages = {step.language for step in document.steps(run.solutions) if isinstance(step, Chunk)}
    only_r = chunk_languages == {"r"} and not run.checks
    return Report(
        where=document.where(),
        title=title,
        subtitle=subtitle,
        blocks=blocks,
        authors=tuple(Author(author.name, author.affiliation) for author in settings.author),
        date="".join(node.text for node in walk(date) if isinstance(node, Text)),
        lang=settings.lang,
        appendix=settings.appendix and settings.appendix.upper(),
        toc=settings.toc,
        number_sections=settings.number_sections,
        embed_resources=settings.embed_resources,
        css=document.css,
        templates=str(document.template_folder) if document.template_folder else None,
        macros=document.macros,
        # Read again, since the run may have written it. Its faults were found the first time.
        bibliography=read_bibliography(document.path, settings, document.places, Files(), Faults()),
        reference_doc=settings.reference_doc,
        slide_level=settings.slide_level,
        incremental=settings.incremental,
        is_deck=document.context.is_deck,
        in_project=bool(document.context.project or document.context.book),
        profiles=document.context.profiles,
        metadata=document.context.metadata,
        language="r" if only_r else settings.language,
        preamble=run.preamble,
        downloads=tuple(
            dict.fromkeys([*settings.downloads, *["data"] * any(s.content for s in run.sources)])
        ),
        seed=settings.seed,
        paper=settings.paper,
        name_line=settings.name_line,
        solutions=run.solutions,
        variant=run.variant,
        checks=run.checks,
        shows_checks=settings.checks,
        sources=run.sources,
        versions=run.versions,
        results=run.results,
    )


def report_without_running(document: Document) -> Report:
    """The report with stand-ins for whatever has to be run: enough to check its formulas and references."""
    count = itertools.count()

    def stand_in(step: Step) -> Any:
        label = str(step.options.get("label", "")) if isinstance(step, Chunk) else ""
        if label.startswith(("fig-", "tbl-")) or (label and isinstance(step, Chunk) and step.language == "r"):
            figure = Figure("image/svg+xml", b"<svg/>", label=f"fig-{label.removeprefix('fig-')}")
            table = Table((), (), (), label=label if label.startswith("tbl-") else f"tab-{label}")
            return (Cell((figure, table), step.where),)
        if isinstance(step, Verdict):
            return (RightMark(),)
        return f"1{next(count):03}" if isinstance(step, Live) else ()  # no two choices may read the same

    return assemble(document, Run(tuple(map(stand_in, document.steps())), solutions=True))

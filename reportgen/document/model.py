"""A document as it was read, and what running it gives."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from reportgen.document.files import is_remote, path_in
from reportgen.document.purity import may_hold_code, reads_only_inputs
from reportgen.document.settings import Settings
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Location
from reportgen.markup.conditions import Audience
from reportgen.markup.context import Context
from reportgen.markup.nodes import Heading, Paragraph
from reportgen.markup.questions import Answer, Choices
from reportgen.markup.select import select
from reportgen.markup.steps import Chunk, Claim, LessonCall, Live, Step, steps_in
from reportgen.report import (
    Check,
    Inline,
    Language,
    Node,
    TableCredit,
    walk,
)

_COMPUTING_KEYS = {
    *("data", "datasets", "models", "hypotheses", "alpha", "digits", "seed", "params"),
    *("notation", "language", "code_fold", "execute", "downloads", "templates", "library", "lessons"),
    *("bibliography", "references"),  # which change how the text under `replace` is read
    "lang",  # of the words that kernels add to the output
}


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
    surroundings: tuple[str, ...] = ()  # what else it depends on, if recorded, such as `variable:TZ`


@dataclass(frozen=True)
class Document:
    path: Path
    settings: Settings
    places: KeyLocations
    title: Inline
    subtitle: Inline
    date: Inline
    authors: tuple[tuple[Inline, Inline], ...]  # the name and the affiliation of each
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
        """Return the nodes to run. The front is last, as its live values may use what the body made."""
        return self.body(solutions) + self.front(solutions)

    def body(self, solutions: bool) -> tuple[Node, ...]:
        return self._selected(solutions)[0]

    def front(self, solutions: bool) -> tuple[Node, ...]:
        """Return a paragraph each for the title, the subtitle, the date, and each name and affiliation."""
        return self._selected(solutions)[1]

    def _selected(self, solutions: bool) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        if solutions not in self._trees:
            texts = (self.title, self.subtitle, self.date, *chain(*self.authors))
            front = [Paragraph(words, self.where()) for words in texts]
            audience = self.audience(solutions)
            self._trees[solutions] = select(self.blocks, audience), select(front, audience)
        return self._trees[solutions]

    @cached_property
    def _trees(self) -> dict[bool, tuple[tuple[Node, ...], tuple[Node, ...]]]:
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
        return tuple(source if is_remote(source) else str(path_in(self.folder, source)) for source in sources)

    def program_digest(self, solutions: bool) -> str | None:
        """Hash everything but the data that decides the results.

        It is None if the author's code could read anything.
        """
        steps = self.steps(solutions)
        templates = self.template_folder.rglob("*.jinja") if self.template_folder else ()
        lessons_are_ours = all(file.name.startswith(("page.", "index.", "slides.")) for file in templates)
        simulated = any(data.code for data in self.settings.tables.values())
        if any(map(may_hold_code, self._replacements(solutions))):
            return None
        if simulated or not lessons_are_ours or not all(map(reads_only_inputs, steps)):
            return None
        return self.steps_digest(solutions)

    def steps_digest(self, solutions: bool) -> str:
        """A hash of the steps, and of the settings that they depend on."""
        steps = self.steps(solutions)
        keys = self.settings.model_dump(include=_COMPUTING_KEYS, exclude_unset=True)
        described = repr((str(self.path), str(self.folder), solutions, keys, steps, self.hides_steps))
        return hashlib.sha256(described.encode()).hexdigest()

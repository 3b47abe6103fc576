"""What the pieces of the lesson runner share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jinja2 import Environment

from reportgen.document.catalog import Lesson
from reportgen.document.parser import Parser
from reportgen.document.parts import Part
from reportgen.document.settings import ChunkOptions, PartChoices
from reportgen.errors import Location
from reportgen.kernels import Kernel
from reportgen.lessons.facts import Facts
from reportgen.lessons.page_state import PageState
from reportgen.lessons.subject import refuse
from reportgen.markup.steps import Chunk
from reportgen.markup.weave import Weaver
from reportgen.report import Block, Check, Output
from reportgen.runner.analysis import Analysis
from reportgen.runner.lessons.r_packages import RPackages
from reportgen.runner.tables import NamedTable
from reportgen.runner.workspace import Workspace
from reportgen.stats import Fit
from reportgen.stats.effects import Effects


@dataclass
class DocumentContext:
    """The run that a document's lessons are part of, and what they have done in it so far."""

    workspace: Workspace
    analysis: Analysis
    weaver: Weaver  # performs any step in a lesson's text but its own chunks
    options: Callable[[Chunk, Mapping[str, Any]], ChunkOptions]
    display: Callable[[tuple[Output, ...], Chunk, ChunkOptions, Parser], tuple[Block, ...]]
    state: PageState = field(default_factory=PageState)
    checks: list[Check] = field(default_factory=list)
    r_packages: RPackages = field(default_factory=RPackages)
    effects_of: Callable[[Fit, float], Effects] = field(default_factory=lambda: cache(Effects))


@dataclass
class LessonContext:
    """One lesson, as a document has asked for it."""

    shared: DocumentContext
    lesson: Lesson
    where: Location
    facts: Facts[Any]
    table: NamedTable
    choices: list[PartChoices]  # later ones count for more
    env: Environment
    parser: Parser
    other_models: list[str]  # other models that it has asked for, whose tables its code may need
    part: Part | None = None  # the part that is being rendered

    @property
    def kernel(self) -> Kernel:
        return self.shared.workspace.kernels[self.facts.language]

    @property
    def in_exercises(self) -> bool:
        return bool(self.part and self.part.kind == "exercises")

    def require_matrices(self) -> None:
        if self.part and self.lesson.facts and not self.facts.notation.matrices:
            refuse(
                f"the part '{self.part.name}' of the lesson '{self.lesson.name}' needs matrices for this"
                " model, but the notation says `matrices: false`",
                "Sums and means serve for one predictor or one factor. Hide the part, show only others,"
                " as with `show: [library]`, or set `matrices: true`.",
            )

"""Renders one lesson's text, keeping the parts that were chosen.

The text is rendered a piece at a time. At the end of a part, and when a sentence needs a value from the code,
the text so far is parsed and its chunks are run. So later sentences can follow from what the code gave.
"""

import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from jinja2 import Environment, Template, TemplateSyntaxError

from reportgen.document.catalog import Lesson, lesson_source
from reportgen.document.files import short_path
from reportgen.document.parser import Parser
from reportgen.document.parts import KINDS, Part, is_shown
from reportgen.document.settings import NotationSettings
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Location, Pinned, ReportError, suggest
from reportgen.lessons.checking.agreement import Disagreement
from reportgen.lessons.facts import Facts, facts_of
from reportgen.lessons.situation import Situation
from reportgen.lessons.subject import Subject, suited_fit
from reportgen.lessons.writing.notation import speller
from reportgen.lessons.writing.symbols import Glossary, has_matrices, read_meanings
from reportgen.lessons.writing.tags import DIVIDER
from reportgen.lessons.writing.templating import FACTS, lesson_environment
from reportgen.markup.nodes import PartEdge
from reportgen.markup.steps import Chunk, LessonCall, Mark, Step
from reportgen.report import Block, Node
from reportgen.runner.lessons.code import LessonCode
from reportgen.runner.lessons.context import DocumentContext, LessonContext
from reportgen.runner.lessons.exercises import Exercises
from reportgen.runner.lessons.inline import confirm_marks, inline_names
from reportgen.runner.usage import columns_used
from reportgen.stats import Fit

_CLOSING_FENCE = re.compile(r"^`{3,}\n", re.MULTILINE)
_QUEUED = re.compile(r"@(\d+)")


Replacement: TypeAlias = str
"""The author's Markdown in place of a part."""


class LessonText:
    def __init__(
        self,
        shared: DocumentContext,
        lesson: Lesson,
        call: LessonCall,
        subject: Subject,
        in_outline: bool = False,
    ) -> None:
        self.shared, self.lesson, self.call = shared, lesson, call
        self.where = Pinned(call.where.file, call.where.line)
        self.done: list[Block | Replacement] = []
        self.other_models: list[str] = []
        self.left_parts_out = self.printed_results = self.set_exercises = False
        document, analysis = shared.workspace.document, shared.analysis
        self.settings, self.folder = document.settings, document.template_folder
        own = lesson.choices(call.options, KeyLocations(call.where))
        # What the default outline leaves out is no choice of the author's, and gives way to theirs.
        self._usual = [own] * in_outline
        self.choices = [own, self.settings.lessons] if in_outline else [self.settings.lessons, own]
        self._parts_shown: set[str] = set()
        table = subject.table or next(iter(analysis.tables))
        self.table = analysis.table_of[subject.model] if subject.model else analysis.tables[table]
        self.situation = Situation(
            self.settings,
            call.options,
            subject,
            self.table.dataset,
            self.table.origin,
            self.table.variable,
            bool(self.table.simulation),
            analysis.models,
            analysis.model_tests,
            analysis.tested,
            analysis.sample_tests,
            {name: table.variable for name, table in analysis.table_of.items()},
            self.folder,
            self._use_model,
            self._computed,
            shared.effects_of,
            lambda package: shared.r_packages.has(package, shared.workspace.kernels["r"], self.where),
        )
        self.facts = facts_of(lesson, self.situation)
        self.env = lesson_environment(self.folder, self.settings.language)
        self._spelling = self.settings.notation, subject.fit.design.intercept if subject.fit else True
        self.parser = Parser(document.path, self.folder, respell=speller(*self._spelling))
        self.context = LessonContext(
            shared,
            lesson,
            self.where,
            self.facts,
            self.table,
            self.choices,
            self.env,
            self.parser,
            self.other_models,
        )
        self.code = LessonCode(self.context)
        self._exercises = Exercises(self.context)
        self._unplaced: list[Block] = []  # code that an exercise has run for a value
        self._pending: list[str] = []
        self._queue: list[Callable[[], list[Block]]] = []
        self._ran_inline = self._skipped_inline = False

    def blocks(self) -> list[Block | Replacement]:
        try:
            self.facts.require()
            for piece in self.env.get_template(self.lesson.template).generate(self._names()):
                self._pending.append(piece)
            self.flush()
            if self._ran_inline:
                confirm_marks(self.code, self.done)
        except Exception as error:
            raise self._explained(error) from error
        if self._skipped_inline and not self._ran_inline:
            fix = f"Add {{{self.settings.language}}} chunks to its template."
            raise ReportError(f"the lesson '{self.call.name}' has no code in {self.settings.language}", fix)
        self.shared.state.taught |= self._parts_shown | set(map(self._of_this_model, self._parts_shown))
        return self.done

    def _names(self) -> dict[str, Any]:
        return {
            FACTS: self.facts,
            "_part": self._begin_part,
            "_end_part": self._end_part,
            "_code": self._queued,
            "_figure": partial(self._captioned, "fig-cap"),
            "_table": partial(self._captioned, "tbl-cap"),
            "answer": self._exercises.answer,
            "shown": self._shown,
            "echo": self.code.echo,
            "taught": self._taught,
            **({} if self.lesson.facts else inline_names(self.code, self.done, self.flush)),
        }

    def _of_this_model(self, name: str) -> str:
        return f"{name} of {self.facts.model}"

    def _taught(self, name: str, here: bool = False) -> bool:
        """Whether an earlier lesson showed a stage or a LESSON/PART; with `here`, for this model."""
        return (self._of_this_model(name) if here else name) in self.shared.state.taught

    def _shown(self, word: str) -> bool:
        """Whether a part of this name or kind is on the page in the lesson's own words."""
        parts = [part for part in self.lesson.parts if word in (part.name, part.kind)]
        return any(is_shown(part, self.choices) and self._replacement(part) is None for part in parts)

    def _replacement(self, part: Part) -> str | None:
        return (self.choices[0].replace | self.choices[1].replace).get(part.name)

    def _begin_part(self, name: str, kind: str = "", results: bool = False) -> bool:
        """Return whether to render the part.

        `results` says that it prints the estimates or the test's statistic.
        """
        part = Part(name, kind or name)
        if part.kind not in KINDS:
            raise ReportError(f"'{part.kind}' is not a kind of part", suggest(part.kind, KINDS, "kinds"))
        self.flush()
        wanted, replacement = is_shown(part, self.choices), self._replacement(part)
        if wanted and replacement is None:
            self.context.part = part
            self.done.append(PartEdge(part.kind, self.lesson.name))
            self._parts_shown.add(f"{self.lesson.name}/{name}")
            self.printed_results |= results
            self.left_parts_out |= self.context.in_exercises  # their answers, for students
            return True
        self.left_parts_out |= is_shown(part, self._usual)
        if wanted and replacement:
            self.done.append(replacement)
        return False

    def _end_part(self) -> None:
        if self.context.in_exercises and "".join(self._pending).strip():
            self._pending.insert(0, self._setting())
            self.set_exercises = True
        self.flush()
        self.done += [*self._unplaced, PartEdge()]
        self.context.part, self._unplaced = None, []

    def _setting(self) -> str:
        """Return a sentence on what the exercises are about, unless the page has already said it."""
        if "models" in self.call.options:
            return ""  # exercises on several models name the ones that they use
        facts, taught = self.facts, self.shared.state.taught
        said = self._of_this_model("setting" if facts.has_model else f"setting of {self.table.name}")
        if said in taught or self._taught("data/model", here=True):
            return ""
        taught.add(said)
        columns = columns_used([facts.fit]) if facts.has_model else facts.dataset.used
        labelled = [name for name in facts.dataset.frame if name in columns and name in facts.dataset.labels]
        names = {FACTS: Facts(self.situation), "labelled": labelled}
        return self.env.get_template("_shared/setting.md.jinja").render(names)

    def _queued(self, chunk: str, options: dict[str, str] | None = None) -> str:
        """A fence that stands for the named chunk until the text is parsed."""
        show = partial(self.code.show, chunk, options or {})
        if self.context.in_exercises:  # a `:::` block cannot be parsed by halves, so its chunks run at once
            blocks, self._unplaced = [*self._unplaced, *show()], []
            self._queue.append(lambda: blocks)
        else:
            self._queue.append(show)
        return f"\n```{{{self.settings.language}}}\n@{len(self._queue) - 1}\n```\n\n"

    def _captioned(self, option: str, chunk: str, caller: Callable[[], str]) -> str:
        words = [" ".join(text.split()) for text in caller().split(DIVIDER)]
        return self._queued(chunk, dict(zip([option, "fig-alt"], words, strict=False)))

    def flush(self, chunks_only: bool = False) -> None:
        """Run the text so far or, leaving a paragraph that may be unfinished, as far as its last chunk."""
        text = "".join(self._pending)
        end = (
            max((fence.end() for fence in _CLOSING_FENCE.finditer(text)), default=0)
            if chunks_only
            else len(text)
        )
        self._pending[:] = [text[end:]]
        other = "r" if self.settings.language == "python" else "python"
        text, skipped = re.subn(rf"(?ms)^(`{{3,}})\{{{other}\b.*?^\1$", "", text[:end])
        self._skipped_inline |= bool(skipped)
        if not text.strip():
            return
        if self.context.part and self.lesson.facts:
            text = self._glossary().explained(text)
            if has_matrices(text):
                self.context.require_matrices()
        if self.folder:  # a user's lesson may include files, which may change
            drafts = _parsed(self.parser, text, self.where)
        else:
            drafts = _parsed_before(text, self.where, self.parser.path, *self._spelling)
        for draft in self._exercises.named(drafts) if self.context.in_exercises else drafts:
            self.done += replace(self.shared.weaver, perform=self._perform).blocks([draft])

    def _glossary(self) -> Glossary:
        names = {FACTS: self.facts}
        return Glossary(
            _meanings(lesson_source("_shared/symbols.md.jinja", self.folder)),
            self.shared.state.symbols,
            lambda line: _compiled(self.env, line).render(names) if re.search("<[<%]", line) else line,
            lambda lines: self.env.get_template("_shared/definitions.md.jinja").render(meanings=lines),
        )

    def _perform(self, step: Step) -> Any:
        if isinstance(step, Mark) and self.context.in_exercises:
            return ()
        if not isinstance(step, Chunk):
            return self.shared.weaver.perform(step)
        if queued := _QUEUED.fullmatch(step.code):
            return self._queue[int(queued[1])]()
        self._ran_inline = True
        return self.code.run_inline(step)

    def _computed(self, chunk: str, expression: str) -> Any:
        if self.context.in_exercises:
            self._unplaced += [] if self.code.has_run(chunk) else self.code.set_up([chunk], seen=False)
        elif not self.code.has_run(chunk):
            self.flush(chunks_only=True)
            self.done += self.code.set_up([chunk], seen=False)
        return self.code.numbers(expression)

    def _use_model(self, name: str) -> Fit:
        fit = suited_fit(self.lesson, name, self.shared.analysis.models)
        self.other_models.append(name)
        return fit

    def _explained(self, error: Exception) -> ReportError:
        """The error at the document's line, naming the template's line too if that is where to look."""
        if isinstance(error, ReportError):
            error.where = self.call.where
            return error
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".jinja")
        ]
        place = f"{short_path(Path(frames[-1].filename))}:{frames[-1].lineno}" if frames else ""
        if isinstance(error, Disagreement):
            fix = f"Mend the code {error.place or f'before the check at {place}'}."
            return ReportError(f"in the lesson '{self.call.name}', {error}", fix, self.call.where)
        problem = (
            error.message if isinstance(error, TemplateSyntaxError) else f"{type(error).__name__}: {error}"
        )
        return ReportError(
            f"the lesson '{self.call.name}' fails: {problem}", place and f"See {place}.", self.call.where
        )


def _parsed(parser: Parser, text: str, where: Location) -> tuple[Node, ...]:
    drafts = parser.blocks(text, where)
    parser.faults.raise_any()
    return drafts


@lru_cache(2048)
def _parsed_before(
    text: str, where: Location, document: Path, notation: NotationSettings, intercept: bool
) -> tuple[Node, ...]:
    """When the data change, most of a lesson's words do not."""
    return _parsed(Parser(document, respell=speller(notation, intercept)), text, where)


_meanings = cache(read_meanings)


@cache
def _compiled(env: Environment, line: str) -> Template:
    return env.from_string(line)

"""Runs lessons.

A template is rendered a piece at a time. When it asks for set-up, a check or a computed value, the text
so far is parsed and run first, so its later sentences can follow from what its own code gave.
"""

import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import TemplateSyntaxError

from reportgen.document.catalog import find_lesson
from reportgen.document.files import shown
from reportgen.document.parser import Parser
from reportgen.document.steps import Chunk, LessonCall, Step
from reportgen.document.weave import Weaver
from reportgen.errors import Location, Pinned, ReportError
from reportgen.lessons.context import Subject, choose, document_names, model_names, suited_fit
from reportgen.lessons.notation import speller
from reportgen.lessons.setup import Setup
from reportgen.lessons.templating import environment, lesson_template
from reportgen.report import Block, Cell, Check, Code
from reportgen.runner import cells, checks
from reportgen.stats import Fit
from reportgen.stats.fitting.precision import ENOUGH_DIGITS

if TYPE_CHECKING:
    from reportgen.runner.session import Session

_CLOSING_FENCE = re.compile(r"^`{3,}\n", re.MULTILINE)


class Teacher:
    """Holds what one document's lessons share."""

    def __init__(self, session: "Session") -> None:
        assert session.workspace.analysis
        self.session = session
        self.analysis = session.workspace.analysis
        self.setup = Setup()
        self.checks: list[Check] = []
        self.models_used: set[str] = set()
        self.hypotheses_used: set[str] = set()

    def teach(self, call: LessonCall) -> tuple[Block, ...]:
        analysis = self.analysis
        lesson = find_lesson(call.name, self.session.document.template_folder)
        subject = choose(lesson, call.options, analysis.models, analysis.hypotheses, analysis.tested)
        self.models_used.update(filter(None, [subject.model]))
        if subject.hypothesis:
            self.hypotheses_used.add(subject.hypothesis)
            self.models_used.update(self.session.document.settings.models_of(subject.hypothesis))
        return _LessonRun(self, call, subject).blocks()

    def outline(self, where: Location) -> tuple[Block, ...]:
        return _LessonRun(self, LessonCall("_outline", {}, where), Subject()).blocks()


class _LessonRun:
    def __init__(self, teacher: Teacher, call: LessonCall, subject: Subject) -> None:
        self.teacher, self.call, self.subject = teacher, call, subject
        self.session = teacher.session
        self.workspace = self.session.workspace
        self.settings = self.session.document.settings
        self.folder = self.session.document.template_folder
        self.kernel = self.workspace.kernels[self.settings.language]
        self.where = Pinned(call.where.file, call.where.line)
        self.pending: list[str] = []
        self.done: list[Block] = []
        self.ran = self.skipped = False
        tables = teacher.analysis.tables
        self.table = (
            teacher.analysis.table_of[subject.model] if subject.model else next(iter(tables.values()))
        )
        self.names = self._names(subject.fit)
        self.digits: int = self.names["digits"]
        respell = speller(self.settings.notation, subject.fit.design.intercept if subject.fit else True)
        self.parser = Parser(self.session.document.path, self.folder, respell=respell)

    def _names(self, fit: Fit | None) -> dict[str, Any]:
        analysis = self.teacher.analysis
        source = self.table.variable
        about_model = (
            model_names(fit, self.settings, source) if fit else {"fit": None, "digits": self.settings.digits}
        )
        return {
            **document_names(self.settings),
            **about_model,
            "source": source,
            "options": self.call.options,
            "model": self.subject.model,
            "hypothesis": self.subject.hypothesis,
            "h": self.subject.test,
            "dataset": self.table.dataset,
            "simulated": bool(self.table.simulation),
            "analysis": analysis,
            "use_model": self.use_model,
            "setup": self.set_up,
            "borrow": self.borrow,
            "stage": self.stage,
            "taught": lambda stage: stage in self.teacher.setup.taught,
            "matrices_of": self.matrices_of,
            "computed": self.computed,
            "check": self.check,
            "check_equal": lambda name, expected: self._check(
                name, lambda got: checks.exactly(got, expected)
            ),
            "check_p": self.check_p,
        }

    def blocks(self) -> tuple[Block, ...]:
        try:
            template = lesson_template(self.call.name, self.folder, self.settings.language)
            for piece in template.generate(self.names):
                self.pending.append(piece)
            self.flush()
        except Exception as error:
            raise self._explained(error) from error
        if self.skipped and not self.ran:
            fix = f"Add {{{self.settings.language}}} chunks to its template."
            raise ReportError(f"the lesson '{self.call.name}' has no code in {self.settings.language}", fix)
        return tuple(self.done)

    def _explained(self, error: Exception) -> ReportError:
        """The error at the document's line, naming the template's line too if that is where to look."""
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".jinja")
        ]
        place = f"{shown(Path(frames[-1].filename))}:{frames[-1].lineno}" if frames else ""
        if isinstance(error, ReportError):
            error.where = self.call.where
            return error
        if isinstance(error, checks.Disagreement):
            message = f"in the lesson '{self.call.name}', {' '.join(error.__notes__)} {error}"
            return ReportError(message, f"Mend the code before the check at {place}.", self.call.where)
        problem = (
            error.message if isinstance(error, TemplateSyntaxError) else f"{type(error).__name__}: {error}"
        )
        return ReportError(
            f"the lesson '{self.call.name}' fails: {problem}", place and f"See {place}.", self.call.where
        )

    def flush(self, chunks_only: bool = False) -> None:
        """Run the text so far or, leaving a paragraph that may be unfinished, as far as its last chunk."""
        text = "".join(self.pending)
        end = (
            max((fence.end() for fence in _CLOSING_FENCE.finditer(text)), default=0)
            if chunks_only
            else len(text)
        )
        self.pending[:] = [text[end:]]
        other = "r" if self.settings.language == "python" else "python"
        text, skipped = re.subn(rf"(?ms)^(`{{3,}})\{{{other}\b.*?^\1$", "", text[:end])
        self.skipped |= bool(skipped)
        text = "\n".join(" " * self.call.indent + line for line in text.split("\n"))
        drafts = self.parser.blocks(text, self.where)
        self.parser.faults.raise_any()
        for draft in drafts:
            self.done += Weaver(self._perform, self.session.weaver.solutions).blocks([draft])

    def _perform(self, step: Step) -> Any:
        if not isinstance(step, Chunk):
            return self.session.perform(step)
        self.ran = True
        return self._run(step)

    def _run(self, chunk: Chunk, before: tuple[Code, ...] = ()) -> tuple[Block, ...]:
        defaults = self.settings.execute.model_dump(
            by_alias=True, exclude_unset=True, include={"echo", "code_fold"}
        )
        options = self.session.options(chunk, defaults)
        try:
            outputs = cells.execute(chunk, options, self.kernel, self.digits)
        except ReportError as error:
            raise ReportError(f"in the lesson '{self.call.name}', {error.message}", error.fix) from error
        return self.session.display((*before, *outputs), chunk, options, self.parser)

    def use_model(self, name: str) -> Fit:
        """Another model than the lesson's own, which the results file then lists too."""
        fit = suited_fit(find_lesson(self.call.name, self.folder), name, self.teacher.analysis.models)
        self.teacher.models_used.add(name)
        return fit

    def borrow(self, *stages: str) -> str:
        """Set-up that is beside the lesson's point: folded, and left for a later lesson to show."""
        self.set_up("data")
        with self.teacher.setup.borrowed():
            return self.set_up(*stages, folded="Set-up: the fitted model")

    def set_up(self, *stages: str, folded: str = "") -> str:
        """Show and run whichever of the stages, and of those before them, are not in place."""
        self.flush()
        setup = self.teacher.setup
        missing = setup.missing(self.subject.fit or self.table, stages)
        known = self.table.name in setup.tables_shown
        repeated = list(takewhile(setup.shown.__contains__, missing)) if known else []
        self._run_stages(repeated, "Set-up, as before")
        self._run_stages(missing[len(repeated) :], folded)
        return ""

    def _run_stages(self, stages: list[str], summary: str) -> None:
        """In one chunk, which is folded if it has a `summary`."""
        setup, language = self.teacher.setup, self.settings.language
        reading = Code(language, "", "")
        if "data" in stages:
            reading = self.workspace.for_lesson(self.table)
            setup.tables_shown.add(self.table.name)
        first = reading.source
        code = "\n\n".join(filter(None, (self._stage_code(stage, self.names) for stage in stages)))
        setup.ran(stages)
        if first or code:
            options = {"code-fold": True, "code-summary": summary} if summary else {}
            chunk = Chunk(language, "\n" * bool(first and code) + code, options, self.where, self.call.indent)
            self.done += self._run(chunk, (reading,) if first else ())

    def stage(self, name: str) -> str:
        """The code of a stage, for a lesson that teaches it in a chunk of its own."""
        self.teacher.setup.missing(self.subject.fit or self.table, [name])
        self.teacher.setup.ran([name])
        self.teacher.setup.taught.add(name)
        return self._stage_code(name, self.names)

    def matrices_of(self, other: Fit) -> str:
        """Code that sets X, y, n and p for another model on the same data, in place of the lesson's own."""
        self.teacher.setup.disturb()
        return self._stage_code("matrices", self._names(other))

    def _stage_code(self, name: str, names: dict[str, Any]) -> str:
        template = environment(self.folder, self.settings.language).get_template(
            f"_setup.{self.settings.language}.jinja"
        )
        return "".join(template.blocks[name](template.new_context(names))).strip()

    def computed(self, expression: str) -> Any:
        """A number or an array that the lesson's code has computed."""
        self.flush(chunks_only=True)
        values = self.kernel.numbers(expression)
        return values.item() if values.size == 1 else values

    def _digits(self, most: int | None, lost: int) -> int:
        kept = self.names["precision"].digits if self.subject.fit else ENOUGH_DIGITS
        return min(max(1, min(kept - lost, max(self.settings.digits, ENOUGH_DIGITS))), most or 15)

    def check(
        self, name: str, expected: Any, scale: Any = 0.0, digits: int | None = None, lost: int = 0
    ) -> str:
        return self._check(
            name, lambda got: checks.to_digits(got, expected, self._digits(digits, lost), scale)
        )

    def check_p(self, name: str, log_p: Any, digits: int | None = None, lost: int = 0) -> str:
        return self._check(name, lambda got: checks.on_log_scale(got, log_p, self._digits(digits, lost)))

    def _check(self, name: str, compare: Callable[[Any], str]) -> str:
        self.flush(chunks_only=True)
        try:
            rule = compare(self.kernel.numbers(name))
        except checks.Disagreement as disagreement:
            disagreement.add_note(name)
            raise
        subject = self.subject.hypothesis or self.subject.model or self.table.name
        self.teacher.checks.append(Check(name, self.call.name, subject, rule))
        for i, block in reversed(list(enumerate(self.done))):
            if isinstance(block, Cell):
                self.done[i] = replace(block, checked=(*block.checked, name))
                break
        return ""

"""Performs a document's steps, one after another."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document import Document
from reportgen.document.files import Files, short_path
from reportgen.document.parser import Parser
from reportgen.document.settings import ChunkOptions
from reportgen.document.yaml_text import split_front_matter
from reportgen.errors import Location, Pinned, ReportError, located
from reportgen.kernels import Kernel
from reportgen.markup.conditions import HIDES
from reportgen.markup.nodes import End, Paragraph
from reportgen.markup.questions import AnswerValue, RightMark
from reportgen.markup.steps import Chunk, Claim, LessonCall, Live, Mark, Step, Verdict
from reportgen.markup.weave import Weaver
from reportgen.report import Block, Gap, Inline, Language, Output, Verbatim, walk
from reportgen.runner import live, replay
from reportgen.runner.chunks import cells
from reportgen.runner.chunks.running import ChunkRunner
from reportgen.runner.ownership import Ownership
from reportgen.runner.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.runner.lessons.runner import LessonRunner

# R Markdown's authors hide text between two pieces of code that write the edges of a comment.
_COMMENT_EDGES = {
    "<!--": "::: hidden",
    r"\begin{comment}": "::: hidden",
    "-->": ":::",
    r"\end{comment}": ":::",
}


class StepRunner:
    def __init__(
        self, document: Document, workspace: Workspace, solutions: bool, progress: Callable[[Location], None]
    ) -> None:
        self.document = document
        self.workspace = workspace
        self.progress = progress
        self.chunks = ChunkRunner(workspace, self._kernel)
        self.weaver = Weaver(self.perform, solutions, document.context)
        self.ended = False  # by knit_exit(), after which nothing more of the body runs
        variables = [table.variable for table in workspace.tables]
        self._ownership = {
            language: Ownership(kernel, document.where(), variables, document.settings.library)
            for language, kernel in workspace.kernels.items()
        }
        if any(not isinstance(step, LessonCall | Mark) for step in document.steps(solutions)):
            for data in document.settings.tables.values():
                self._ownership["python"].simulated(data.code or "")
        self._drawing = replay.drawing(document.steps()) if solutions else []
        self.files = Files()  # that the run has read
        self._open_children: list[Path] = []
        self._solutions: list[ExitStack] = []

    @cached_property
    def lessons(self) -> "LessonRunner":
        # A document without data loads no numerical library.
        from reportgen.runner.lessons.context import DocumentContext
        from reportgen.runner.lessons.runner import LessonRunner

        analysis = self.workspace.analysis
        assert analysis
        return LessonRunner(
            DocumentContext(self.workspace, analysis, self.weaver, self.chunks.options, self.display)
        )

    def perform(self, step: Step) -> Any:
        """Run one step, and return its nodes or, for a live value, its text."""
        if self.ended and not (isinstance(step, Mark) and step.kind != "outline"):
            return "" if isinstance(step, Live) else ()
        self.progress(step.where)
        digits = self.document.settings.digits
        with located(step.where):
            match step:
                case Live():
                    return self._live(step)
                case Claim():
                    kernel = self._kernel(step.language)
                    self._provide(step.condition, step.language, step.where, seen=False)
                    with self._ownership[step.language].expression():
                        if isinstance(step, Verdict):
                            return (RightMark(),) * live.holds(step, kernel)
                        live.verify(step, kernel, digits)
                case Chunk():
                    return self._chunk(step)
                case LessonCall() | Mark(kind="outline") if not self.workspace.analysis:
                    raise ReportError("a lesson needs data", "Add `data:` and `models:` to the spec.")
                case LessonCall():
                    return self._lesson(step)
                case Mark(kind="outline"):
                    return self.lessons.outline(step.where)
                case Mark(kind="solution"):
                    self._solutions.append(self._isolation())
                    return self._for_script(replay.KEEP_RANDOM_STATE, step, len(self._solutions) == 1)
                case Mark(kind="end of solution"):
                    self._solutions.pop().close()
                    return self._for_script(replay.RESTORE_RANDOM_STATE, step, not self._solutions)
        return ()

    def _lesson(self, call: LessonCall) -> tuple[Block, ...]:
        ownership = self._ownership[self.document.settings.language]
        blocks: list[Block] = []
        for block in ownership.lesson(lambda: self.lessons.run(call)):
            blocks += self._replacement(block, call) if isinstance(block, str) else [block]
        return tuple(blocks)

    def _replacement(self, markdown: str, call: LessonCall) -> tuple[Block, ...]:
        """Run the author's text that replaces a lesson's part.

        It runs after the lesson, with the author's variables.
        """
        parser = replace(self._parser(), written=False)
        parsed = parser.blocks(markdown, Pinned(call.where.file, call.where.line))
        parser.faults.raise_any()

        def perform(step: Step) -> Any:
            if isinstance(step, Chunk | LessonCall):
                fix = "Hide the part, and put the chunk or lesson in a section of its own."
                raise ReportError(
                    "'replace' takes text, with live values and claims, but no chunk or lesson", fix
                )
            return self.perform(step)

        return replace(self.weaver, perform=perform).blocks(parsed)

    def _echoes(self, chunk: Chunk) -> bool:
        options = self.document.settings.execute.model_dump() | dict(chunk.options)
        return all(str(options[key]).lower() != "false" for key in ("echo", "include"))

    def _provide(self, code: str, language: Language, where: Location, seen: bool) -> tuple[Block, ...]:
        """Run the set-up for lesson variables that the author's code uses and the page does not define."""
        if "lessons" not in vars(self):
            return ()
        ownership = self._ownership[language]
        names = ownership.foreign_names(code)
        if not self.lessons.lacking(names, language, seen):
            return ()
        return ownership.lesson(lambda: self.lessons.provide(names, language, where, seen))

    def _for_script(self, lines: Mapping[str, str], edge: Mark, outermost: bool) -> tuple[Block, ...]:
        languages = self._drawing if outermost and not edge.in_text else []
        return tuple(cell for each in languages for cell in cells.script_only(each, lines[each], edge.where))

    def _kernel(self, language: Language) -> Kernel:
        if language not in self.workspace.kernels:
            raise ReportError(f"code wrote {language} code into the text, which cannot be run")
        return self.workspace.for_author(language)

    def _isolation(self) -> ExitStack:
        """Return a context inside which random draws and set-up code leave no trace on what follows."""
        stack = ExitStack()
        if self.weaver.solutions:
            for kernel in self.workspace.kernels.values():
                stack.enter_context(kernel.keeping_random_state())
        if self.workspace.analysis:
            stack.enter_context(self.lessons.state.aside())
            stack.callback(self.workspace.disturb)
        return stack

    def _live(self, step: Live) -> str | tuple[Block, ...]:
        self._kernel(step.language)
        self._provide(step.code, step.language, step.where, seen=False)
        had_ended = self.chunks.ended
        with self._ownership[step.language].expression(replay.statement_for(step)):
            value = self.chunks.value(step)
        is_markdown = isinstance(value, Verbatim)
        value = value.markdown if isinstance(value, Verbatim) else value
        text = live.format_value(value, self.document.settings.digits, step.in_math, step.language)
        if step.in_math or step.in_attributes:
            return text
        if step.is_answer and isinstance(value, int | float) and not isinstance(value, bool):
            if not math.isfinite(value):
                raise ReportError(f"this answer is {text}, which no student could give", "Mend its code.")
            return (Paragraph((AnswerValue(text, value=float(value)),), step.where),)
        if self.chunks.ended and not had_ended:
            self.ended = True
            return (Paragraph((End(),), step.where),)
        if re.match(r"\s*\.?content-(hidden|visible)|\s*\.hidden\b", text):
            raise ReportError("code cannot write these attributes", "It can write those of a `:::` block.")
        # A value is text, but text that was meant to hide something must not be shown instead.
        if is_markdown or HIDES.search(text):
            return self._read(self._parser(), text, Pinned(step.where.file, step.where.line))
        return text

    def _chunk(self, chunk: Chunk) -> tuple[Block, ...]:
        self._kernel(chunk.language)
        set_up = self._provide(chunk.code, chunk.language, chunk.where, self._echoes(chunk))
        if self.workspace.analysis:
            self.lessons.state.disturb()
            self.workspace.disturb()
        children: list[Path] = []

        def run() -> tuple[Block, ...]:
            ran = self.chunks.run(chunk)
            children.extend(ran.children)
            outputs = (*ran.outputs, Gap()) if ran.withheld else ran.outputs
            return self.display(outputs, chunk, ran.options, self._parser())

        # What a solution assigns must not change the folds that the rest of the key shares with the handout.
        listed = self._echoes(chunk) and not self._solutions
        blocks = (*set_up, *self._ownership[chunk.language].chunk(chunk.code, run, listed))
        for path in children:
            blocks += () if self.chunks.ended else self._child(path)
        self.ended = self.chunks.ended
        return (*blocks, End()) if self.ended else blocks

    def _child(self, path: Path) -> tuple[Block, ...]:
        """Run one of knitr's child documents. Its knit_exit() ends it, and perhaps its parent too."""
        if path in self._open_children:
            raise ReportError(
                f"{short_path(path)} is a child of itself", "Remove one of the `child` options."
            )
        text = split_front_matter(self.files.text(path))[1]
        self._open_children.append(path)
        with self.chunks.child(path):
            blocks = self._read(self._parser(), text, Location(short_path(path)))
        self._open_children.pop()
        self.ended = False
        return tuple(takewhile(lambda block: End() not in walk([block]), blocks))

    def _parser(self) -> Parser:
        """Return a parser for Markdown that code wrote."""
        document = self.document
        return Parser(
            document.path,
            document.template_folder,
            self.files,
            context=document.context,
            passed_over=self.chunks.passed_over,
            written=True,
        )

    def _read(self, parser: Parser, text: str, where: Location) -> tuple[Block, ...]:
        blocks = parser.blocks(_COMMENT_EDGES.get(text.strip(), text) if parser.written else text, where)
        parser.faults.raise_any()
        return self.weaver.blocks(blocks)

    def display(
        self, outputs: tuple[Output, ...], chunk: Chunk, options: ChunkOptions, parser: Parser
    ) -> tuple[Block, ...]:
        where = Pinned(chunk.where.file, chunk.where.line)

        def inline(text: str) -> Inline:
            spans = parser.inline(text, where)
            parser.faults.raise_any()
            return self.weaver.blocks(spans)

        return cells.display(outputs, chunk, options, inline, lambda text: self._read(parser, text, where))

"""Performs a document's steps, one after another."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reportgen.document import Document
from reportgen.document.parser import Parser
from reportgen.document.settings import ChunkOptions
from reportgen.document.steps import Chunk, Claim, LessonCall, Live, Mark, Step
from reportgen.document.weave import Weaver
from reportgen.errors import Location, Pinned, ReportError, located
from reportgen.kernels import Kernel
from reportgen.report import Block, Inline, Language, Output
from reportgen.runner import cells, effects, live
from reportgen.runner.chunks import ChunkRunner
from reportgen.runner.ownership import Ownership
from reportgen.runner.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.runner.teaching import Teacher


class Session:
    def __init__(
        self, document: Document, workspace: Workspace, solutions: bool, progress: Callable[[Location], None]
    ) -> None:
        self.document = document
        self.workspace = workspace
        self.progress = progress
        self.chunks = ChunkRunner(workspace, self._kernel)
        self.weaver = Weaver(self.perform, solutions)
        variables = [table.variable for table in workspace.tables]
        self._ownership = {
            language: Ownership(kernel, document.where(), variables)
            for language, kernel in workspace.kernels.items()
        }
        if any(not isinstance(step, LessonCall | Mark) for step in document.steps(solutions)):
            for data in document.settings.tables.values():
                self._ownership["python"].simulated(data.code or "")
        self._drawing = effects.drawing(document.steps()) if solutions else []
        self._solutions: list[ExitStack] = []

    @cached_property
    def teacher(self) -> "Teacher":
        # A document without data loads no numerical library.
        from reportgen.runner.teaching import Teacher

        return Teacher(self)

    def perform(self, step: Step) -> Any:
        self.progress(step.where)
        digits = self.document.settings.digits
        with located(step.where):
            match step:
                case Live():
                    self._kernel(step.language)
                    with self._ownership[step.language].expression(effects.replay(step)):
                        value = self.chunks.value(step)
                    return live.formatted(value, digits, step.in_math, step.language)
                case Claim():
                    self._kernel("python")
                    with self._ownership["python"].expression():
                        live.verify(step, self.workspace.python, digits)
                case Chunk():
                    self._kernel(step.language)
                    if self.workspace.analysis:
                        self.teacher.setup.disturb()
                        self.workspace.disturb()
                    ownership = self._ownership[step.language]
                    return ownership.chunk(step.code, lambda: self._chunk(step), step.indent)
                case LessonCall() | Mark(kind="outline") if not self.workspace.analysis:
                    raise ReportError("a lesson needs data", "Add `data:` and `models:` to the spec.")
                case LessonCall():
                    ownership = self._ownership[self.document.settings.language]
                    return ownership.lesson(lambda: self.teacher.teach(step), step.indent)
                case Mark(kind="outline"):
                    return self.teacher.outline(step.where)
                case Mark(kind="solution"):
                    self._solutions.append(self._isolation())
                    return self._for_script(effects.KEEP_RANDOM_STATE, step, len(self._solutions) == 1)
                case Mark(kind="end of solution"):
                    self._solutions.pop().close()
                    return self._for_script(effects.RESTORE_RANDOM_STATE, step, not self._solutions)
        return ()

    def _for_script(self, lines: Mapping[str, str], edge: Mark, outermost: bool) -> tuple[Block, ...]:
        languages = self._drawing if outermost else []
        return tuple(
            cell
            for each in languages
            for cell in cells.script_only(each, lines[each], edge.where, edge.indent)
        )

    def _kernel(self, language: Language) -> Kernel:
        if language not in self.workspace.kernels:
            raise ReportError(f"code wrote {language} code into the text, which cannot be run")
        return self.workspace.for_author(language)

    def _isolation(self) -> ExitStack:
        """Until it is closed, random draws and set-up code leave no trace on what follows."""
        stack = ExitStack()
        if self.weaver.solutions:
            for kernel in self.workspace.kernels.values():
                stack.enter_context(kernel.keeping_random_state())
        if self.workspace.analysis:
            stack.enter_context(self.teacher.setup.aside())
            stack.callback(self.workspace.disturb)
        return stack

    def _chunk(self, chunk: Chunk) -> tuple[Block, ...]:
        ran = self.chunks.run(chunk)
        parser = Parser(self.document.path, self.document.template_folder)
        return self.display(ran.outputs, chunk, ran.options, parser)

    def options(self, chunk: Chunk, defaults: Mapping[str, Any]) -> ChunkOptions:
        return self.chunks.options(chunk, defaults)

    def display(
        self, outputs: tuple[Output, ...], chunk: Chunk, options: ChunkOptions, parser: Parser
    ) -> tuple[Block, ...]:
        where = Pinned(chunk.where.file, chunk.where.line)

        def inline(text: str) -> Inline:
            spans = parser.inline(text, where)
            parser.faults.raise_any()
            return self.weaver.inline(spans)

        def markdown(text: str) -> tuple[Block, ...]:
            blocks = parser.blocks(text, where)
            parser.faults.raise_any()
            return self.weaver.blocks(blocks)

        return cells.display(outputs, chunk, options, inline, markdown)

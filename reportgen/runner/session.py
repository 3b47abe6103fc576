"""Performs a document's steps, one after another."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from reportgen.document import Document
from reportgen.document.chunks import honoured_defaults
from reportgen.document.parser import Parser
from reportgen.document.settings import ChunkOptions
from reportgen.document.steps import Chunk, Claim, LessonCall, Live, Mark, Step
from reportgen.document.validation import validate
from reportgen.document.weave import Weaver
from reportgen.document.yaml_text import Places
from reportgen.errors import Location, Pinned, ReportError, located
from reportgen.kernels import Kernel, RKernel
from reportgen.report import Block, Inline, Language, Output
from reportgen.runner import cells, live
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
        self.passed_over: set[str] = set()
        self.weaver = Weaver(self.perform, solutions)
        self._ownership = {
            language: Ownership(kernel, document.where()) for language, kernel in workspace.kernels.items()
        }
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
                    kernel = self._kernel(step.language)
                    with self._ownership[step.language].expression():
                        return live.formatted(kernel.value(step.code, step.where), digits, step.in_math)
                case Claim():
                    self._kernel("python")
                    with self._ownership["python"].expression():
                        live.verify(step, self.workspace.python, digits)
                case Chunk() if self.workspace.analysis:
                    self._kernel(step.language)
                    self.teacher.setup.disturb()
                    return self._ownership[step.language].chunk(step.code, lambda: self._authors_chunk(step))
                case Chunk():
                    return self._authors_chunk(step)
                case LessonCall() | Mark(kind="outline") if not self.workspace.analysis:
                    raise ReportError("a lesson needs data", "Add `data:` and `models:` to the spec.")
                case LessonCall():
                    ownership = self._ownership[self.document.settings.language]
                    return ownership.lesson(lambda: self.teacher.teach(step))
                case Mark(kind="outline"):
                    return self.teacher.outline(step.where)
                case Mark(kind="solution"):
                    self._solutions.append(self._isolation())
                case Mark(kind="end of solution"):
                    self._solutions.pop().close()
        return ()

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
        return stack

    def _authors_chunk(self, chunk: Chunk) -> tuple[Block, ...]:
        kernel = self._kernel(chunk.language)
        from_r: dict[str, Any] = {}
        if "r" in self.workspace.kernels:
            from_r = dict(cast(RKernel, self.workspace.kernels["r"]).chunk_defaults())
        for name, source in chunk.computed.items():
            from_r[name] = self._kernel("r").value(source, chunk.where.below(-1))
        defaults = self.document.settings.execute.model_dump(by_alias=True, exclude_unset=True)
        options = self.options(chunk, defaults | honoured_defaults(from_r, self.passed_over))
        outputs = cells.execute(chunk, options, kernel)
        return self.display(
            outputs, chunk, options, Parser(self.document.path, self.document.template_folder)
        )

    def options(self, chunk: Chunk, defaults: Mapping[str, Any]) -> ChunkOptions:
        given = {"code-fold": self.document.settings.code_fold, **defaults, **chunk.options}
        return validate(ChunkOptions, given, Places(chunk.where))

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

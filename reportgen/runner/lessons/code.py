"""Runs one lesson's chunks. Whatever a shown chunk needs and the page lacks runs first, in a fold."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from reportgen.document.settings import ChunkOptions
from reportgen.errors import ReportError
from reportgen.lessons.checking.agreement import Disagreement
from reportgen.lessons.checking.checks import Requirement
from reportgen.lessons.facts import Facts
from reportgen.lessons.page_state import ExecutedCode
from reportgen.markup.steps import Chunk
from reportgen.report import Block, Cell, Code, Output
from reportgen.runner.chunks import cells
from reportgen.runner.lessons.checker import Checker
from reportgen.runner.lessons.context import LessonContext
from reportgen.runner.lessons.imports import imports_in, usual_imports, with_imports
from reportgen.runner.lessons.named_chunks import NamedChunk, NamedChunks

# Both define y, and only the first takes weights and an offset out of it.
_ROOTS = ("matrices", "variables")


class LessonCode:
    def __init__(self, context: LessonContext) -> None:
        self.context, self._facts = context, context.facts
        self._shared, self._state = context.shared, context.shared.state
        situation = context.facts.situation
        self._language = situation.settings.language
        self._kernel = context.kernel
        self._own = ExecutedCode()
        self._chunks = NamedChunks(
            context.env, context.lesson.name, situation.template_folder, self._language
        )
        self.checker = Checker(context)
        self._defaults = situation.settings.execute.model_dump(
            by_alias=True, exclude_unset=True, include={"echo", "code_fold"}
        )
        for choice in context.choices:
            self._defaults |= choice.model_dump(
                by_alias=True, exclude_none=True, include={"echo", "code_fold"}
            )

    @property
    def echo(self) -> bool:
        """Whether to show the code.

        By default an exercise's is left out, as it could give the method away.
        """
        return bool(self._defaults.get("echo", not self.context.in_exercises))

    @cached_property
    def _for_stages(self) -> Facts[Any]:
        """The facts for a stage, which is the same in every lesson and so sees none of a lesson's own."""
        return Facts(self._facts.situation)

    def _done(self, name: str) -> ExecutedCode:
        self._state.turn_to(self._facts.fit or self.context.table)
        return self._own if self._chunks.is_own(name) else self._state.stages

    def has_run(self, name: str) -> bool:
        return self._own.has(name, False) or self._done(name).has(name, False)

    def numbers(self, expression: str) -> Any:
        values = self._kernel.numbers(expression)
        return values.item() if values.size == 1 else values

    def _render(self, name: str, seen: bool, as_stage: bool = False) -> NamedChunk:
        facts = self._for_stages if as_stage and not self._chunks.is_own(name) else self._facts
        return self._chunks.render(
            name, facts, self._for_stages, lambda stage: self._done(stage).has(stage, seen)
        )

    def _missing(self, names: Iterable[str], seen: bool) -> Iterator[NamedChunk]:
        """The chunks to run, in order, before these have run. Each counts as done once it is yielded."""
        for name in names:
            if name == "matrices" and seen:
                self.context.require_matrices()
            if not self._done(name).has(name, seen):
                named = self._render(name, seen, as_stage=True)
                yield from self._missing(named.needs, seen)
                self._mark(named, seen)
                yield named

    def _mark(self, named: NamedChunk, seen: bool) -> None:
        for name in (*named.includes, named.name):
            if name in _ROOTS and (self._facts.weighted or self._facts.has_offset):
                self._forget_stages()
            self._done(name).add(name, seen)
            self._state.offered.add(name, seen)
        if named.overwrites:
            self._forget_stages()

    def _forget_stages(self) -> None:
        seen = self._state.stages.has("data", True)
        self._state.stages, self._state.offered = ExecutedCode(), ExecutedCode()
        self._state.stages.add("data", seen)

    def set_up(self, names: Iterable[str], seen: bool) -> list[Block]:
        """Run whichever of these chunks, and of those that they need, have not run. They print nothing."""
        outputs: list[Output] = []
        for named in self._missing(names, seen):
            outputs += self._execute(named, named.calculation, ChunkOptions(), seen)
            self._check(named, None)
        pieces = [output for output in outputs if isinstance(output, Code)]
        if not pieces:
            return []
        source, script = (
            "\n\n".join(getattr(piece, key) for piece in pieces) for key in ("source", "script")
        )
        joined = replace(pieces[0], source=source, script=script, shown=seen)
        return [cells.set_up([joined], self.context.where)]

    def show(self, name: str, captions: Mapping[str, str]) -> list[Block]:
        """Run a named chunk for the page, and check it."""
        named = self._render(name, self.echo)
        if "matrices" in named.includes:
            self.context.require_matrices()
        blocks = self.set_up(named.needs, self.echo)
        is_figure = "fig-alt" in captions
        fold = {"code-fold": True, "code-summary": ""} if is_figure else {}
        chunk = self._chunk("", {**named.options, **captions})
        options = self._shared.options(chunk, self._defaults | fold | {"echo": self.echo})
        # A reader may skip a figure's code, so nothing that follows relies on it.
        relied_on = self.echo and not is_figure
        outputs = self._execute(
            named, f"{named.calculation}\n{named.printing}", options, self.echo, relied_on
        )
        self._mark(named, relied_on)
        self._own.add(name, relied_on)
        self._state.taught.update(named.includes)
        checked = self._check(named, outputs)
        shown = self._shared.display(outputs, chunk, options, self.context.parser)
        return [
            *blocks,
            *(
                replace(block, checked=checked, holds="figure-code" if is_figure else "code")
                if isinstance(block, Cell)
                else block
                for block in shown
            ),
        ]

    def _check(self, named: NamedChunk, outputs: tuple[Output, ...] | None) -> tuple[str, ...]:
        method = getattr(self._facts, f"check_{named.name.replace('-', '_')}", None)
        requirements: Iterable[Requirement] = method() if method else ()
        try:
            return self.checker.verify(requirements, outputs)
        except Disagreement as disagreement:
            disagreement.place = f"of the chunk '{named.name}' in {named.file}"
            raise

    def _chunk(self, code: str, options: Mapping[str, Any]) -> Chunk:
        return Chunk(self._language, code, options, self.context.where)

    def _execute(
        self, named: NamedChunk, code: str, options: ChunkOptions, seen: bool, relied_on: bool | None = None
    ) -> tuple[Output, ...]:
        reading = self._reading(seen) if "data" in (named.name, *named.includes) else ()
        implied = usual_imports(code) if self._language == "python" else []
        code = with_imports(code, implied, self._state.imports, seen)
        self._note_imports(code, seen if relied_on is None else relied_on)
        return (*reading, *(self._run(self._chunk(code, {}), options) if code else ()))

    def _reading(self, seen: bool) -> tuple[Code, ...]:
        """The code that reads each table that is not in place. The engine has already done the reading."""
        workspace, readings = self._shared.workspace, []
        others = [self._shared.analysis.table_of[model] for model in self.context.other_models]
        for table in [self.context.table, *others]:
            if not self._state.tables.has(table.name, seen):
                workspace.disturb()
                self._state.tables.add(table.name, seen)
                readings.append(workspace.for_lesson(table))
                self._note_imports(readings[-1].source, seen)
        return tuple(reading for reading in readings if reading.source)

    def _note_imports(self, code: str, seen: bool) -> None:
        for line in imports_in(code):
            self._state.imports.add(line, seen)

    def _run(self, chunk: Chunk, options: ChunkOptions) -> tuple[Output, ...]:
        try:
            return cells.execute(chunk, options, self._kernel, self._facts.digits)
        except ReportError as error:
            raise ReportError(
                f"in the lesson '{self.context.lesson.name}', {error.message}", error.fix
            ) from error

    def run_inline(self, chunk: Chunk) -> tuple[Block, ...]:
        """Run a chunk that stands in the lesson's text. Its checks follow it there."""
        options = self._shared.options(chunk, self._defaults | {"echo": self.echo})
        lines = usual_imports(chunk.code, ["pd"]) if self._language == "python" else []
        lacking = [
            line for line in lines if not self._state.imports.has(line, False) and line not in chunk.code
        ]
        outputs = self._run(replace(chunk, code="\n".join([*lacking, chunk.code])), options)
        return self._shared.display(outputs, chunk, options, self.context.parser)

    def stage(self, name: str) -> str:
        """The code of a stage, for a lesson that teaches it in an inline chunk."""
        named = self._render(name, self.echo, as_stage=True)
        self._mark(named, self.echo)
        self._state.taught.add(name)
        return named.calculation

"""Settles the options of an author's chunk, and runs it."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any, cast

from reportgen.document.chunks import honoured_defaults
from reportgen.document.settings import ChunkOptions
from reportgen.document.steps import Chunk
from reportgen.document.validation import validate
from reportgen.document.yaml_text import Places
from reportgen.kernels import Kernel, RKernel
from reportgen.report import Language, Output
from reportgen.runner import cells
from reportgen.runner.workspace import Workspace

_CAPTIONS = {"fig-cap", "fig-alt", "tbl-cap"}


@dataclass(frozen=True)
class ChunkResult:
    outputs: tuple[Output, ...]
    options: ChunkOptions
    ends_document: bool = False  # the code called knitr::knit_exit()


class ChunkRunner:
    def __init__(self, workspace: Workspace, kernel: Callable[[Language], Kernel]) -> None:
        self.passed_over: set[str] = set()
        self._workspace = workspace
        self._settings = workspace.document.settings
        self._kernel = kernel

    def run(self, chunk: Chunk) -> ChunkResult:
        defaults = self._settings.execute.model_dump(by_alias=True, exclude_unset=True)
        if "r" in self._workspace.kernels:
            from_r = cast(RKernel, self._workspace.kernels["r"]).chunk_defaults()
            defaults |= honoured_defaults(from_r, self.passed_over)
        # As in knitr, a caption may use what its chunk computes.
        defaults |= self._computed(chunk, chunk.computed.keys() - _CAPTIONS)
        options = self.options(chunk, defaults)
        outputs = cells.execute(chunk, options, self._kernel(chunk.language))
        if options.eval:
            options = self.options(chunk, defaults | self._computed(chunk, chunk.computed.keys() & _CAPTIONS))
        return ChunkResult(outputs, options)

    def options(self, chunk: Chunk, defaults: Mapping[str, Any]) -> ChunkOptions:
        given = {"code-fold": self._settings.code_fold, **defaults, **chunk.options}
        given |= {} if self._settings.enabled else {"eval": False}
        return validate(ChunkOptions, given, Places(chunk.where))

    def _computed(self, chunk: Chunk, names: Set[str]) -> dict[str, Any]:
        where = chunk.where.below(-1)
        values = {name: self._kernel("r").value(chunk.computed[name], where) for name in sorted(names)}
        return honoured_defaults(values, self.passed_over)

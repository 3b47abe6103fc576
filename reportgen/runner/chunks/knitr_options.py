"""A document's chunks and their options, as knitr is to know them."""

import math
from collections.abc import Mapping
from typing import Any

from reportgen.document import Document
from reportgen.document.chunks.options import OURS, our_name
from reportgen.document.settings import ChunkOptions
from reportgen.document.yaml_text import TRUTH, Bare, RCode, typed
from reportgen.errors import Location, Pinned
from reportgen.kernels.r.knitr import Knitr
from reportgen.kernels.r.process import r_literal
from reportgen.markup.steps import Chunk

CHILD = "reportgen.child"
"""The name under which knitr evaluates `child`, so that it leaves the reading of the child to us."""


def for_knitr(options: Mapping[str, Any]) -> dict[str, str]:
    """Each option as R code, by knitr's name for it."""
    return {
        CHILD if name == "child" else our_name(name).replace("-", "."): _r_code(value)
        for name, value in options.items()
    }


def _r_code(value: Any) -> str:
    if isinstance(value, RCode):
        return str(value)
    return r_literal(TRUTH.get(value.lower(), typed(value)) if isinstance(value, Bare) else typed(value))


def as_r_markdown_reads(value: Any) -> Any:
    """Front matter with `yes` and `no` as truth values."""
    if isinstance(value, Mapping):
        return {key: as_r_markdown_reads(item) for key, item in value.items()}
    return TRUTH.get(value.lower(), value) if isinstance(value, str) else value


def header_of(chunk: Chunk) -> dict[str, str]:
    """Return the chunk's own options as R code, without its label."""
    ours = ChunkOptions.model_validate(chunk.options).model_dump(by_alias=True, exclude_unset=True)
    engine = {"engine": "python"} if chunk.language == "python" else {}
    options = {
        **engine,
        **chunk.foreign,
        **ours,
        **{name: RCode(code) for name, code in chunk.computed.items()},
    }
    return for_knitr({name: value for name, value in options.items() if name != "label"})


def from_knitr(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options that R has evaluated, as our schema takes them."""
    taken = {}
    for name, value in options.items():
        key = our_name(name)
        if key in ("fig-width", "fig-height", "out-width") and isinstance(value, list) and value:
            value = value[0]  # of one for each figure
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if is_number and math.isnan(value):  # NA, which sends warnings and messages to the console
            value = False if key in ("warning", "message") else None
        elif key in ("echo", "eval", "warning", "message") and (is_number or isinstance(value, list)):
            value = True  # knitr has picked those with these numbers
        elif key == "error" and is_number:
            value = value == 0
        elif key in OURS and is_number:
            value = f"{value:g}"
        taken[name] = value
    return taken


class Labels:
    """Tells knitr which chunks the running one may refer to. Only a solution may refer to a solution."""

    def __init__(self, document: Document) -> None:
        chunks = [step for step in document.steps() if isinstance(step, Chunk)]
        public = {step.where for step in document.steps(solutions=False) if isinstance(step, Chunk)}
        self._public = [chunk for chunk in chunks if chunk.where in public]
        self._solutions = [chunk for chunk in chunks if chunk.where not in public]
        self._numbers = {chunk.where: i for i, chunk in enumerate(self._public + self._solutions, 1)}
        self._places = {chunk.code.strip("\n"): chunk.where for chunk in chunks}
        # The chapters of a book may share one knitr.
        self._unnamed = f"unnamed-chunk-{document.path.stem}" if document.context.book else "unnamed-chunk"
        self._in_solution: bool | None = None

    def introduce(self, chunk: Chunk, knitr: Knitr) -> str:
        """Tell knitr of the chunk and of those that it may refer to, and return its label."""
        in_solution = chunk in self._solutions
        if self._in_solution and not in_solution:
            knitr.forget(map(self._label, self._solutions))
        if in_solution is not self._in_solution:
            for other in self._public + (self._solutions if in_solution else []):
                self._tell(other, knitr)
        self._in_solution = in_solution
        self._tell(chunk, knitr)
        return self._label(chunk)

    def place_of(self, code: str, chunk: Chunk) -> Location:
        """Where the code that knitr has found for the chunk was typed."""
        if chunk.code.strip() and code.count("\n") == chunk.code.count("\n"):
            return chunk.where
        return self._places.get(code.strip("\n")) or Pinned(chunk.where.file, chunk.where.line - 1)

    def _label(self, chunk: Chunk) -> str:
        number = self._numbers.setdefault(chunk.where, len(self._numbers) + 1)
        return str(chunk.options.get("label") or f"{self._unnamed}-{number}")

    def _tell(self, chunk: Chunk, knitr: Knitr) -> None:
        knitr.know(self._label(chunk), chunk.code, header_of(chunk))

"""Settles the options of an author's chunk, runs it, and decides what of its code a script may hold.

In a document with R code, knitr settles the options and applies the author's hooks, if it is installed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from reportgen.document.chunks.options import (
    KNITRS,
    OURS,
    our_name,
    refuse_options,
    translate_options,
    unknown_among,
)
from reportgen.document.settings import ChunkOptions, as_list
from reportgen.document.validation import validate
from reportgen.document.yaml_text import KeyLocations, RCode
from reportgen.errors import Location, ReportError
from reportgen.kernels import Kernel, RKernel
from reportgen.kernels.r.kernel import WIDTH
from reportgen.kernels.r.knitr import CodeRequest, Knitr
from reportgen.markup.select import select
from reportgen.markup.steps import Chunk, Live, steps_in
from reportgen.numbers import Value
from reportgen.report import Code, Language, Output, Verbatim
from reportgen.runner.chunks import cells
from reportgen.runner.chunks.knitr_options import (
    CHILD,
    Labels,
    as_r_markdown_reads,
    for_knitr,
    from_knitr,
    header_of,
)
from reportgen.runner.chunks.outputs import scripted_in, with_markdown_joined
from reportgen.runner.workspace import Workspace

_CAPTIONS = {"fig-cap", "fig-alt", "tbl-cap"}
# For knitr every string in the text is Markdown. Outside books, one that may well be data stays text.
_WRITTEN_FOR_THE_PAGE = re.compile(r"\A\s*\\(re)?newcommand|\n\n```")
_MARKUP = re.compile(r"\*\w|\$\S.*\$|\]\(|</?[a-z]|\\[A-Za-z@(\[]|`|\A\s*#+ |\n\n")
_HIDING = {"echo", "include", "output", "results", "fig_show"}
_ALREADY_APPLIED = {name: ChunkOptions.model_fields[name].default for name in _HIDING}


@dataclass(frozen=True)
class ChunkResult:
    outputs: tuple[Output, ...]
    options: ChunkOptions
    withheld: bool = False  # some of the code that ran is to be in no script or notebook
    children: tuple[Path, ...] = ()  # documents that stand in the chunk's place


class ChunkRunner:
    def __init__(self, workspace: Workspace, kernel: Callable[[Language], Kernel]) -> None:
        self.passed_over: set[str] = set()
        self._workspace = workspace
        self._document = workspace.document
        self._settings = workspace.document.settings
        self._kernel = kernel
        self._folder = Path.cwd()
        self._chunk = Chunk("r", "", {}, self._document.where())  # the one that is running
        self.scripts: list[Code] = []  # the author's code that a script may hold, wherever it came from
        self._parents: dict[Path, Chunk] = {}  # of each child document

    @property
    def ended(self) -> bool:
        """Whether the author's code has called knitr::knit_exit()."""
        return bool((knitr := vars(self).get("_knitr")) and knitr.ended)

    def run(self, chunk: Chunk) -> ChunkResult:
        if not self._settings.enabled:
            computed = {name: code for name, code in chunk.computed.items() if name != "eval"}
            chunk = replace(chunk, options={**chunk.options, "eval": False}, computed=computed)
        self._chunk = chunk
        result = self._knit(chunk, self._knitr) if self._knitr else self._run_without_knitr(chunk)
        if chunk.where not in self._hidden_places:
            self.scripts += [output for output in result.outputs if isinstance(output, Code)]
        return result

    def value(self, live: Live) -> Value | Verbatim:
        kernel = self._kernel(live.language)
        if live.language == "r" and self._knitr:
            self._chunk = Chunk("r", "", {}, live.where.below(1))
            value = self._knitr.value(live.code, live.where)
            markup = _MARKUP if self._document.context.book else _WRITTEN_FOR_THE_PAGE
            return Verbatim(value) if isinstance(value, str) and markup.search(value) else value
        return kernel.value(live.code, live.where)

    @contextmanager
    def child(self, path: Path) -> Iterator[None]:
        """Chunks that run inside this block are those of the child document at `path`."""
        assert self._knitr
        parent = self._parents[path]
        lent = {name: code for name, code in header_of(parent).items() if name not in (CHILD, "eval")}
        self._knitr.enter_child(path.parent, lent, parent.where)
        yield
        self._knitr.leave_child(parent.where)

    def options(self, chunk: Chunk, defaults: Mapping[str, Any]) -> ChunkOptions:
        given = {"code-fold": self._settings.code_fold, **defaults, **chunk.options}
        return validate(ChunkOptions, given, KeyLocations(chunk.where))

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        execute = self._settings.execute.model_dump(by_alias=True, exclude_unset=True)
        return {**execute, **self._settings.knitr.opts_chunk}

    @cached_property
    def _hidden_places(self) -> set[Location]:
        """The locations of the chunks that run inside a hidden block."""
        tree = self._document.tree(True)
        shown = steps_in(select(tree, self._document.audience(True, "html")))
        return {step.where for step in steps_in(tree)} - {step.where for step in shown}

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self._document)

    @cached_property
    def _knitr(self) -> Knitr | None:
        if not self._document.has_own_r_code() or "r" not in self._workspace.kernels:
            return None
        knitr = Knitr(cast(RKernel, self._kernel("r")), self._run_for_knitr)
        settings, where = self._settings.knitr.opts_knit, self._document.where("knitr")
        if knitr.start(self._document.path.name, for_knitr(self._defaults), for_knitr(settings), where):
            knitr.give_metadata(as_r_markdown_reads(self._document.context.metadata))
            return knitr
        if settings:
            fix = 'Install it in R: install.packages("knitr")'
            raise ReportError("'opts_knit' needs R's package 'knitr'", fix, where)
        return None

    def _run_without_knitr(self, chunk: Chunk) -> ChunkResult:
        given = {**self._defaults, **chunk.foreign, **chunk.options}
        given |= {name: RCode(code) for name, code in chunk.computed.items()}
        computed = {name for name, value in given.items() if isinstance(value, RCode)}

        def settle(names: Iterable[str]) -> ChunkOptions:
            given.update(
                {name: self._kernel("r").value(given[name], _header(chunk)) for name in sorted(names)}
            )
            values = {name: value for name, value in given.items() if not isinstance(value, RCode)}
            return self._validated(from_knitr(values), chunk)

        # As in knitr, a caption may use what its chunk computes.
        captions = {name for name in computed if our_name(name) in _CAPTIONS}
        options = settle(computed - captions)
        self._refuse(unknown_among(given), chunk)
        kernel = self._kernel(chunk.language)
        kernel.last_value_only = (
            self._document.context.last_value_only and not self._document.has_own_r_code()
        )
        outputs = cells.execute(chunk, options, kernel)
        kernel.last_value_only = False
        options = settle(captions if options.eval else ())
        echo = options.echo and options.include
        outputs = tuple(replace(out, shown=echo) if isinstance(out, Code) else out for out in outputs)
        hiding = {name for name in _HIDING if getattr(options, name) in (False, "hide")}
        conditional = any(our_name(name).replace("-", "_") in hiding for name in computed)
        return _result(outputs, [out for out in outputs if isinstance(out, Code)], options, conditional)

    def _knit(self, chunk: Chunk, knitr: Knitr) -> ChunkResult:
        label = self._labels.introduce(chunk, knitr)
        knitted = knitr.knit(label, chunk.language, header_of(chunk), _header(chunk))
        settled = dict(knitted.options)
        children = [
            name.strip() for names in as_list(settled.pop(CHILD, [])) for name in str(names).split(",")
        ]
        if "label" not in chunk.options:
            settled.pop("label", None)
        if unknown := {name for name in unknown_among(settled) if our_name(name) not in KNITRS}:
            self._refuse(unknown.difference(knitr.read_by_author(unknown, _header(chunk))), chunk)
        for hook in {"document", "text"}.intersection(knitted.hooks).difference(self._settings.ignore):
            fix = f"To hide text, use a `::: solution` block. To do without the hook, add `ignore: [{hook}]`."
            raise ReportError(f"knitr's '{hook}' hook, which rewrites the prose, cannot be honoured", fix)
        self.passed_over -= set(knitted.hooks)
        options = self._validated(from_knitr(settled), chunk)
        outputs = knitted.outputs
        if not options.include:
            outputs = tuple(replace(code, shown=False) for code in knitted.ran)
        elif not options.echo:  # a class hid the code, and knitr does not read classes
            outputs = tuple(replace(out, shown=False) if isinstance(out, Code) else out for out in outputs)
        result = _result(outputs, knitted.ran, options, knitted.conditional)
        paths = tuple(knitted.folder / name for name in children if name and options.eval)
        self._parents |= dict.fromkeys(paths, chunk)
        return replace(result, options=options.model_copy(update=_ALREADY_APPLIED), children=paths)

    def _run_for_knitr(self, request: CodeRequest) -> tuple[Output, ...]:
        chunk = self._chunk
        options = self._validated(from_knitr(request.options), chunk)
        where = self._labels.place_of(request.code, chunk)
        kernel = self._kernel(request.language)
        outer, kernel.working_folder = kernel.working_folder, request.folder
        outputs = cells.execute(
            replace(chunk, language=request.language, code=request.code, where=where), options, kernel
        )
        kernel.working_folder = outer
        kept = [output for output in outputs if cells.wanted(output, options)]
        if request.language == "r" and not options.echo:
            kept = with_markdown_joined(kept)
        return tuple(scripted_in(request.folder, self._folder, kept))

    def _validated(self, given: Mapping[str, Any], chunk: Chunk) -> ChunkOptions:
        idle: set[str] = set()
        ours = {key: value for key, value in translate_options(given, idle).items() if key in OURS}
        # The chunk's own idle options were reported when it was read.
        self.passed_over |= {name for name in idle if our_name(name) not in chunk.places}
        typed = {**self._defaults, **chunk.options}
        if (
            self._document.path.suffix == ".qmd"
            and typed.get("warning") in (False, "false")
            and "message" not in typed
        ):
            ours["message"] = False  # as in Quarto
        places = KeyLocations(_header(chunk), {(key,): where for key, where in chunk.places.items()})
        options = validate(ChunkOptions, {"code-fold": self._settings.code_fold, **ours}, places)
        if not options.fig_asp or "fig.dim" in given:
            return options
        width = options.fig_width or WIDTH
        return options.model_copy(update={"fig_width": width, "fig_height": width * options.fig_asp})

    def _refuse(self, names: Iterable[str], chunk: Chunk) -> None:
        refuse_options(names, chunk, self._settings.ignore, self.passed_over)


def _header(chunk: Chunk) -> Location:
    return min([chunk.where.below(-1), *chunk.places.values()], key=lambda where: where.line)


def _result(
    outputs: Iterable[Output], ran: Iterable[Code], options: ChunkOptions, conditional: bool
) -> ChunkResult:
    """Collect a chunk's outputs.

    Code that is not shown stays for the script, unless a condition or `purl` says otherwise.
    """
    kept: list[Output] = []
    outputs = tuple(outputs)
    all_shown = all(output.shown for output in outputs if isinstance(output, Code))
    scripted = options.purl and (all_shown or not conditional)
    for output in outputs:
        if not isinstance(output, Code):
            kept.append(output)
        elif output.shown or (scripted and options.eval):
            kept.append(output if scripted else replace(output, script=""))
    scripts = {output.script for output in kept if isinstance(output, Code)}
    return ChunkResult(tuple(kept), options, any(code.script and code.script not in scripts for code in ran))

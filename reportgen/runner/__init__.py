"""Runs a Document: fits its models, then performs each step in fresh kernels."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from reportgen import __version__
from reportgen.document import Document, Run
from reportgen.document.parser import Parser
from reportgen.document.settings import ChunkOptions
from reportgen.errors import Location, located
from reportgen.kernels import Kernel
from reportgen.markup.steps import Mark, steps_in
from reportgen.report import Language, TableCredit
from reportgen.runner.key import checked_key
from reportgen.runner.prologue import prologue
from reportgen.runner.step_runner import StepRunner
from reportgen.runner.visibility import visible
from reportgen.runner.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.tables.fetch import Downloads


def run(
    document: Document,
    *,
    solutions: bool = False,
    variant: str | None = None,
    downloads: "Downloads | None" = None,
    progress: Callable[[Location], None] = lambda where: None,
) -> Run:
    """Run a document.

    `progress` is called before each step, and `downloads` holds URLs that are already fetched.
    """
    if solutions and has_solutions(document):
        return checked_key(document, lambda key: run_once(document, key, variant, downloads or {}, progress))
    return run_once(document, solutions, variant, downloads or {}, progress)


def warm_up() -> None:
    """Compile what any chunk needs, so that processes forked from this one need not."""
    ChunkOptions().model_dump()
    Parser(Path()).blocks("A *caption*.", Location(""))


def has_solutions(document: Document) -> bool:
    return any(isinstance(step, Mark) and step.kind == "solution" for step in document.steps())


def _seed(seed: int, variant: str | None) -> int:
    """Return a variant's seed, which depends on the student's ID and not on the rest of the class."""
    if variant is None:
        return seed
    return int.from_bytes(hashlib.sha256(f"{seed}/{variant}".encode()).digest()[:4]) >> 1


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def run_once(
    document: Document,
    solutions: bool,
    variant: str | None,
    downloads: "Downloads",
    progress: Callable[[Location], None],
    shared: tuple[dict[Language, Kernel], ExitStack] | None = None,
) -> Run:
    """Run the key or the students' page.

    `shared` holds kernels that outlive this run, and the stack that will close them.
    """
    seed = _seed(document.settings.seed, variant)
    document = replace(document, settings=document.settings.model_copy(update={"seed": seed}))
    with ExitStack() as stack, located(document.where()):
        stack.enter_context(chdir(document.folder))
        stack.enter_context(_environment(document.context.environment))
        workspace = Workspace(document, seed, solutions, *(shared or ({}, stack)))
        if document.settings.tables:
            from reportgen.runner.analysis import analyse
            from reportgen.runner.tables import TableReader

            progress(document.where("data"))
            scratch = cache(lambda: Path(stack.enter_context(TemporaryDirectory())))
            workspace.python.define("params", workspace.params())
            tables = TableReader(document, workspace.python, variant, scratch, downloads).read_all()
            if any(table.hidden_simulation for table in tables.values()):
                # A student's script must repeat the page's later draws without the simulation.
                workspace.reseeding = workspace.python.reseed(_seed(seed, "later"), forget=not solutions)
            workspace.analysis = analyse(document, tables)
        runner = StepRunner(document, workspace, solutions, progress)
        outcomes = [runner.perform(step) for step in steps_in(document.body(solutions))]
        cut_short, runner.ended = runner.ended, False
        outcomes += [runner.perform(step) for step in steps_in(document.front(solutions))]
        seen = visible(document, solutions, outcomes)
        scripts = [code for code in runner.chunks.scripts if code.script in seen.scripts]
        if definitions := tuple(prologue(workspace, scripts, outcomes, solutions)):
            at = [isinstance(step, Mark) and step.kind == "prologue" for step in document.steps(solutions)]
            outcomes[at.index(True)] = definitions
        return replace(_finished(runner, tuple(outcomes), variant, not seen.is_all), cut_short=cut_short)


def _finished(runner: StepRunner, outcomes: tuple[Any, ...], variant: str | None, hid: bool) -> Run:
    document, workspace, solutions = runner.document, runner.workspace, runner.weaver.solutions
    versions = {"reportgen": __version__}
    for kernel in reversed(workspace.kernels.values()):
        versions |= kernel.versions()
    passed_over = ", ".join(sorted(runner.chunks.passed_over))
    notices = (
        [f"also passed over, among the chunks' defaults and output: {passed_over}"] if passed_over else []
    )
    about_data: dict[str, Any] = {"results": {"models": {}, "hypotheses": {}}}
    inputs: dict[str, str | None] = {
        path: checksum for path, checksum in runner.files.checksums.items() if checksum
    }
    if analysis := workspace.analysis:
        lessons, tables = runner.lessons, [table for table in workspace.tables if table.origin.origin]
        whole = solutions or not (
            hid or document.hides_steps or has_solutions(document) or lessons.left_parts_out
        )
        listed = (
            (analysis.models, analysis.hypotheses)
            if whole
            else (lessons.models_reported, lessons.hypotheses_reported)
        )
        # A variant's file is handed out in any case, and exercises are of no use without it.
        published = "data" in document.settings.downloads or (variant is not None and lessons.set_exercises)
        notices = [*analysis.notices(), *notices]
        inputs |= {table.origin.origin: table.origin.sha256 for table in tables}
        inputs |= lessons.shared.r_packages.files.checksums
        about_data = {
            "checks": tuple(lessons.shared.checks),
            "results": analysis.results(*listed),
            "sources": tuple(
                TableCredit(
                    data.shown_as, data.sha256, data.file_name, table.handed_out if published else None
                )
                for table in workspace.tables
                if (data := table.dataset).shown_as
            ),
            "files": {table.page_file: table.handed_out for table in workspace.tables if table.personal},
        }
    preamble = {language: kernel.preamble for language, kernel in workspace.kernels.items()}
    return Run(
        outcomes,
        versions=versions,
        inputs=inputs,
        preamble=preamble,
        notices=tuple(notices),
        solutions=solutions,
        variant=variant,
        **about_data,
    )

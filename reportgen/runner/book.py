"""Runs the chapters of a bookdown book in one session, where each finds what the earlier ones left."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from reportgen.codegen.literals import literal
from reportgen.document import Document, Run
from reportgen.document.files import short_path
from reportgen.errors import Location, ReportError
from reportgen.kernels import Kernel, RKernel
from reportgen.markup.steps import Chunk
from reportgen.report import Language
from reportgen.runner import has_solutions, run_once
from reportgen.runner.key import checked_key

Progress = Callable[[Location], None]

_ASSIGNED = re.compile(
    r"([A-Za-z.][\w.]*)(?:[$@\[][^\n]*?)?\)?\s*<<?-|^\s*([\w.]+)\s*=|->>?\s*([\w.]+)", re.MULTILINE
)
_MAY_HIDE = re.compile(r"_hooks|opts_template|knit_exit|opts_chunk(?s:.*)\b(echo|include|eval|results)\s*=")
_FIRST_LINE = "# This chapter goes on from the earlier ones. Run their scripts first, in the same session.\n"


def run_book(chapters: Sequence[Document], solutions: bool, progress: Progress) -> list[Run | ReportError]:
    """Run a book's first chapters in order. What a solution assigns never reaches a later chapter."""

    def last_of(count: int, key: bool) -> Run:
        *_, last = _in_turn(chapters[:count], [False] * (count - 1) + [key], progress)
        if isinstance(last, ReportError):
            raise last
        return last

    runs = list(_in_turn(chapters, [solutions and not has_solutions(each) for each in chapters], progress))
    for index, chapter in enumerate(chapters):
        if solutions and has_solutions(chapter):
            try:
                runs[index] = checked_key(chapter, partial(last_of, index + 1))
            except ReportError as error:
                runs[index] = error
    return runs


def _in_turn(
    chapters: Sequence[Document], keys: Sequence[bool], progress: Progress
) -> Iterator[Run | ReportError]:
    kernels: dict[Language, Kernel] = {}
    reached: list[Location] = []
    stopped = ""

    def note(where: Location) -> None:
        reached.append(where)
        progress(where)

    with ExitStack() as stack:
        for chapter, key in zip(chapters, keys, strict=True):
            if stopped:
                fix = "The chapters share one R session, unless _bookdown.yml says `new_session: true`."
                yield ReportError(stopped, fix, chapter.where())
                continue
            follows = "r" in kernels
            try:
                run = run_once(chapter, key, None, {}, note, (kernels, stack))
            except ReportError as error:
                if not _forget_the_rest(chapter, reached[-1] if reached else None, kernels):
                    stopped = (
                        f"{short_path(chapter.path)} did not build, and it decides what later chapters show"
                    )
                yield error
                continue
            if run.cut_short:
                stopped = f"knit_exit() in {short_path(chapter.path)} ends the book before this chapter"
            preamble = {**run.preamble, "r": _FIRST_LINE + run.preamble.get("r", "")}
            yield replace(run, preamble=preamble) if follows else run


def _forget_the_rest(chapter: Document, failed: Location | None, kernels: dict[Language, Kernel]) -> bool:
    """Remove the variables that a failed chapter had yet to set, so that no later one uses an older value.

    Returns whether later chapters can safely run.
    """
    steps = chapter.steps(solutions=False)
    first = next((index for index, step in enumerate(steps) if step.where == failed), 0)
    code = "\n".join(step.code for step in steps[first:] if isinstance(step, Chunk))
    names = sorted({"".join(groups) for groups in _ASSIGNED.findall(code)})
    with suppress(ReportError):
        if isinstance(r := kernels.get("r"), RKernel):
            r.ask(None, "abandon")
            r.run(
                f"rm(list = intersect({literal([*names, ''], 'r')}, ls(all.names = TRUE)))", chapter.where()
            )
        return not _MAY_HIDE.search(code)
    return False

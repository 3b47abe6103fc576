"""The names with which a one-file lesson sets up, prints and checks the chunks that stand in its text."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.lessons.checking.checks import Close, Equal, PValue
from reportgen.lessons.subject import refuse
from reportgen.report import Block, Cell
from reportgen.runner.lessons.code import LessonCode
from reportgen.stats import anova, compare, hypothesis


def inline_names(code: LessonCode, done: list[Block | str], flush: Callable[..., None]) -> dict[str, Any]:
    """Return the functions for a one-file lesson's template.

    `done` holds its blocks so far, and `flush` adds the waiting text to them.
    """

    def set_up(*stages: str) -> str:
        flush()
        done.extend(code.set_up(stages, code.echo))
        return ""

    def computed(expression: str) -> Any:
        flush(chunks_only=True)
        return code.numbers(expression)

    def check(requirement: Close | Equal | PValue) -> str:
        flush(chunks_only=True)
        label = code.checker.meet(requirement)
        for i, block in reversed(list(enumerate(done))):
            if isinstance(block, Cell):
                done[i] = replace(block, checked=(*block.checked, label))
                break
        return ""

    return {
        "setup": set_up,
        "stage": code.stage,
        "computed": computed,
        "check": lambda *given, **named: check(Close(*given, **named)),
        "check_equal": lambda *given, **named: check(Equal(*given, **named)),
        "check_p": lambda *given, **named: check(PValue(*given, **named)),
        "refuse": refuse,
        "figure": _figure,
        "table": lambda caption: f"#| tbl-cap: {_single_quoted(caption)}",
        "np": np,
        "zip": zip,
        "anova": anova,
        "compare": compare,
        "test": hypothesis,
    }


def confirm_marks(code: LessonCode, done: list[Block | str]) -> None:
    """Take the tick from each inline chunk whose checks do not cover all that it displays."""
    for i, block in enumerate(done):
        if (
            isinstance(block, Cell)
            and block.checked
            and not code.checker.covers(block.outputs, block.checked)
        ):
            done[i] = replace(block, checked=())


def _figure(caption: str, alt: str, width: float | None = None, height: float | None = None) -> str:
    options = {"fig-cap": caption, "fig-alt": alt, "fig-width": width, "fig-height": height}
    return "\n".join(f"#| {key}: {_single_quoted(value)}" for key, value in options.items() if value)


def _single_quoted(value: object) -> str:
    return "'" + " ".join(str(value).split()).replace("'", "''") + "'"

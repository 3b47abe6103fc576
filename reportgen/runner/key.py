"""Makes sure that a key differs from the student's page in its solutions alone."""

from collections.abc import Iterator, Sequence
from difflib import ndiff
from typing import Any

from reportgen.document import Document
from reportgen.document.steps import Mark, Step
from reportgen.errors import Location, ReportError
from reportgen.report import Cell, Code, Printed, Table, walk


def require_same_outside_solutions(document: Document, student: Sequence[Any], key: Sequence[Any]) -> None:
    """The sequences hold the outcome of each step."""
    pairs = zip(_outside(document.steps(False), student), _outside(document.steps(True), key), strict=True)
    for (step, _, theirs), (_, solution, ours) in pairs:
        if _visible(theirs) != _visible(ours):
            changed = [line for line in ndiff(_lines(theirs)[:200], _lines(ours)[:200]) if line[0] in "+-"]
            shown = [
                f"{side}: {line[2:]}"
                for sign, side in (("-", "students see"), ("+", "the key shows"))
                for line in [line for line in changed if line[0] == sign][:2]
            ]
            if solution is None:
                raise ReportError("this gives another result each time it runs", "\n".join(shown), step.where)
            fix = f"The last solution before it is at {solution}. Give its variables names of their own."
            raise ReportError("a solution changes what is shown here", "\n".join([*shown, fix]), step.where)


def _outside(steps: list[Step], outcomes: Sequence[Any]) -> Iterator[tuple[Step, Location | None, Any]]:
    """Each step outside the solutions, with the last solution before it and its outcome."""
    depth, last = 0, None
    for step, outcome in zip(steps, outcomes, strict=True):
        if isinstance(step, Mark) and step.kind != "outline":
            depth += {"solution": 1, "end of solution": -1}.get(step.kind, 0)
            last = step.where if step.kind == "solution" else last
        elif not depth:
            yield step, last, outcome


def _visible(outcome: Any) -> Any:
    """Without the cells that only the script has."""
    if isinstance(outcome, str):
        return outcome
    return [
        block
        for block in outcome
        if not isinstance(block, Cell) or any(not isinstance(out, Code) or out.shown for out in block.outputs)
    ]


def _lines(outcome: Any) -> list[str]:
    if isinstance(outcome, str):
        return [outcome]
    lines = []
    for output in (out for block in walk(outcome) if isinstance(block, Cell) for out in block.outputs):
        if isinstance(output, Printed):
            lines += output.text.splitlines()
        elif isinstance(output, Table):
            lines += ["  ".join(row) for row in output.rows]
    return lines

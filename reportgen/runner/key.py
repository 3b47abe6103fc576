"""Makes sure that a key differs from the student's page in its solutions alone."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from reportgen.document import Document, Run
from reportgen.errors import Location, ReportError
from reportgen.markup.nodes import Box, Heading, InlineCode, Listing, Math, Paragraph, Raw, Text
from reportgen.markup.questions import Answer, Blank
from reportgen.markup.steps import Mark, Step
from reportgen.report import Code, Figure, Html, Message, Node, Printed, Table


class _Difference(NamedTuple):
    where: Location
    solution: Location | None  # the last one before it
    student: str
    key: str


def checked_key(document: Document, run: Callable[[bool], Run]) -> Run:
    """Run the key, and check it against the students' page.

    `run(True)` gives the key, and `run(False)` the page.

    A clock or a timing differs between any two runs, but a solution makes the same difference each time.
    So where the two builds differ, both are run again.
    """

    def compared() -> tuple[Run, list[_Difference]]:
        student, key = run(False), run(True)
        return key, list(_differences(document, student.outcomes, key.outcomes))

    key, first = compared()
    if not first:
        return key
    again = set(compared()[1])
    if blamed := [difference for difference in first if difference in again and difference.solution]:
        where, solution, student, ours = blamed[0]
        fix = f"The last solution before it is at {solution}. Give its variables names of their own."
        shown = f"students see: {student}\nthe key shows: {ours}\n{fix}"
        raise ReportError("a solution changes what is shown here", shown, where)
    places = dict.fromkeys(difference.where for difference in first)
    notices = [
        f"{where} gives another result each time it runs, so the key differs there" for where in places
    ]
    return replace(key, notices=(*key.notices, *notices))


def _differences(document: Document, student: Sequence[Any], key: Sequence[Any]) -> Iterator[_Difference]:
    """Yield the lines outside solutions that differ between the students' results and the key's."""
    students = {id(step): outcome for step, _, outcome in _outside(document.steps(False), student)}
    for step, solution, ours in _outside(document.steps(True), key):
        theirs = students.get(id(step), ours)  # a lesson among the speaker's notes runs for the key alone
        for one, other in zip_longest(_lines(theirs), _lines(ours), fillvalue="nothing"):
            if one != other:
                yield _Difference(step.where, solution, one, other)


def _outside(steps: list[Step], outcomes: Sequence[Any]) -> Iterator[tuple[Step, Location | None, Any]]:
    """Each step outside the solutions, with the last solution before it and its outcome."""
    depth, last = 0, None
    for step, outcome in zip(steps, outcomes, strict=True):
        if isinstance(step, Mark) and step.kind != "outline":
            depth += {"solution": 1, "end of solution": -1}.get(step.kind, 0)
            last = step.where if step.kind == "solution" else last
        elif not depth:
            yield step, last, outcome


def _lines(outcome: str | Iterable[Node]) -> Iterator[str]:
    """Yield the lines that a reader sees of a step's result."""
    if isinstance(outcome, str):
        yield outcome
        return
    for node in outcome:
        match node:
            # R greets only the first library() call for a package, which may be a solution's.
            case Code(shown=False) | Message(kind="message") | Box(kind="solution") | Answer() | Blank():
                continue
            case Paragraph() | Heading():
                yield from "".join(_lines(node.children)).splitlines()
                continue
            case Code() | Listing():
                yield from node.source.splitlines()
            case Text() | InlineCode():
                yield node.text
            case Math():
                yield node.tex
            case Printed() | Message():
                yield from node.text.splitlines()
            case Html() | Raw():
                yield from node.html.splitlines()
            case Table():
                yield from map("  ".join, (node.header, *node.rows))
            case Figure():
                yield f"the picture {zlib.crc32(node.data):08x}"
        yield from _lines(node.inside())

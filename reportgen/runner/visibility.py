"""Finds which code is on the page after the run, since code can write blocks that hide other code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reportgen.document import Document
from reportgen.errors import ReportError
from reportgen.markup.boxes import paired
from reportgen.markup.nodes import BoxEdge, End
from reportgen.markup.questions import Blank, Choices
from reportgen.markup.select import select
from reportgen.markup.steps import LessonCall, Step, steps_in
from reportgen.markup.weave import Weaver
from reportgen.report import Code, Gap, walk


class Visible(NamedTuple):
    scripts: set[str]  # of the code that a reader may have
    is_all: bool  # whether code has hidden nothing


def visible(document: Document, solutions: bool, outcomes: Sequence[Any]) -> Visible:
    results = iter(outcomes)
    taught: list[Step] = []

    def result(step: Step) -> Any:
        if (outcome := next(results)) and isinstance(step, LessonCall):
            taught.append(step)
            return (step, *outcome)
        return outcome

    woven = Weaver(result).filled(document.tree(solutions))
    page = select(paired(woven), document.audience(solutions, "html"))
    shown = set(map(id, steps_in(page)))
    # Later lessons would leave out the set-up that it showed, and the results file would list its model.
    if lost := [lesson for lesson in taught if id(lesson) not in shown]:
        fix = "Hide it with `::: solution`, `when-profile` or `when-meta`."
        raise ReportError("a lesson cannot be kept off the page by code or by format", fix, lost[0].where)
    return Visible(
        {node.script for node in walk(page) if isinstance(node, Code)},
        not any(isinstance(node, BoxEdge | End | Gap | Blank | Choices) for node in walk(woven)),
    )

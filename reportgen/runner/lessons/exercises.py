"""What is particular to a lesson's part of the kind `exercises`.

Its solutions and answers hold no code, so a key runs just what the students' page runs.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.errors import ReportError
from reportgen.lessons.writing.exercises import answer_span
from reportgen.markup.questions import Answer, Choices
from reportgen.markup.select import is_key_only
from reportgen.markup.steps import steps_in
from reportgen.report import Check, Node
from reportgen.runner.lessons.context import LessonContext


class Exercises:
    def __init__(self, context: LessonContext) -> None:
        self._context = context
        self._subject = context.facts.hypothesis or context.facts.model or context.table.name

    def answer(self, name: str, value: float, tolerance: float | None = None) -> str:
        """Markdown for a blank, once its value has passed its check."""
        span = answer_span(name, value, tolerance)
        rule = "from the numbers given" if hasattr(value, "expected") else "is the engine's"
        self._context.shared.checks.append(
            Check(f"the answer '{name}'", self._context.lesson.name, self._subject, rule)
        )
        return span

    def named(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """Give each answer a name that no other on the page has."""
        for node in nodes:
            if (is_key_only(node) or isinstance(node, Answer)) and steps_in([node]):
                fix = "Show the chunk in the exercise, or put its numbers in the text."
                raise ReportError("a solution or an answer of a lesson's exercises can run no code", fix)
            if isinstance(node, Answer | Choices) and node.name:
                name = f"{self._context.lesson.name}.{self._subject}.{node.name}"
                counts = self._context.shared.state.answers
                counts[name] += 1
                node = replace(node, name=name + f".{counts[name]}" * (counts[name] > 1))
            yield node.map(self.named)

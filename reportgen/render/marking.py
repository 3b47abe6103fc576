"""What a marker needs: the points of each exercise and of the whole, and the key's answers."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.errors import ReportError
from reportgen.markup.attributes import Attributes
from reportgen.markup.nodes import Box, ItemList, Math, Paragraph, Span, Styled, Text
from reportgen.markup.questions import (
    Answer,
    AnswerValue,
    ChoiceItem,
    Choices,
    Scored,
    Space,
    points_in,
    space_in,
)
from reportgen.markup.select import is_key_only
from reportgen.numbers import number
from reportgen.phrases import Phrases
from reportgen.render.places import Places
from reportgen.render.plain import plain_text
from reportgen.report import Node, walk

_NUMBER = re.compile(r"([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d*)?)(?:[eE]([-+]?\d+))?%?")


def points_of(nodes: Iterable[Node]) -> float | None:
    """Add up the nodes' points, or return None if they have none.

    Points inside a solution are not counted.
    """
    found = [each for node in nodes if not is_key_only(node) and (each := _points(node)) is not None]
    return math.fsum(found) if found else None


def _points(node: Node) -> float | None:
    if not node.branches:
        return None
    parts = points_of(node.inside())
    if not isinstance(node, Box | Scored):
        return parts
    own = node.points if isinstance(node, Scored) else points_in(node.attributes)
    if own is None or parts is None:
        return parts if own is None else own
    items = [item for each in node.children if type(each) is ItemList for item in each.children]
    has_a_rest = parts < own and not (items and all(_points(item) is not None for item in items))
    if not (has_a_rest or math.isclose(own, parts)):
        fix = "Make them agree, or give points to the parts alone."
        raise ReportError(f"this has {Phrases().points(own)}, but its parts have {parts:g}", fix, node.where)
    return own


def annotated(nodes: Iterable[Node], for_key: bool, say: Phrases) -> Iterator[Node]:
    """Write out the points and the right choices and, for students, add their room to write in."""
    for node in nodes:
        if not node.branches:
            yield node
            continue
        node = node.map(lambda inner: annotated(inner, for_key, say))
        match node:
            case Box() if node.kind == "exercise" or node.attributes.values.keys() & {"points", "space"}:
                if (points := _points(node)) is not None:
                    node = replace(
                        node, title=(*node.title, Text(", " * bool(node.title) + say.points(points)))
                    )
                if (height := space_in(node.attributes)) and not for_key:
                    node = replace(
                        node, children=(*node.children, Paragraph((Space.of(height),), node.where))
                    )
                yield node
            case Scored():
                yield node
                if node.points is not None:
                    yield Span((Text(f" ({say.points(node.points)})"),), Attributes(words=["points"]))
                if node.space and not for_key:
                    yield Space.of(node.space)
            case Answer():
                yield replace(node, children=(Styled(node.children, "strong"),))
                if (value := _number(node)) is None and (node.tolerance, node.is_relative) != (0.01, True):
                    fix = "Leave only the number between the brackets, and put its unit after them."
                    raise ReportError("this answer has a tolerance, but is not a number", fix, node.where)
                if value is not None and (margin := _margin(node, value)):
                    rounded = number(float(f"{margin:.2g}"))
                    yield Span((Text(f" (±\xa0{rounded})"),), Attributes(words=["tolerance"]))
            case ChoiceItem(is_right=True, children=[*before, Paragraph() as last]):
                yield replace(node, children=(*before, replace(last, children=(*last.children, _tick(say)))))
            case ChoiceItem(is_right=True):
                yield replace(node, children=(*node.children, Paragraph((_tick(say),), node.where)))
            case _:
                yield node


def _tick(say: Phrases) -> Span:
    return Span((Text(" "), Styled((Text(f"✓ {say('correct')}"),), "strong")), Attributes(words=["right"]))


def _margin(answer: Answer, value: float) -> float:
    return answer.tolerance * abs(value) if answer.is_relative else answer.tolerance


def _number(answer: Answer) -> float | None:
    leaves = [node for node in walk(answer.children) if not node.branches]
    match leaves:
        case [AnswerValue(value=value)]:
            return value
    text = "".join(node.tex if isinstance(node, Math) else getattr(node, "text", "?") for node in leaves)
    text = re.sub(r"\\times10\^\{?(-?\d+)\}?", r"e\1", re.sub(r"\s|\\,", "", text))
    found = _NUMBER.fullmatch(text.replace("−", "-").replace("{,}", ",").replace(r"\%", "%"))
    return float(f"{found[1].replace(',', '')}e{found[2] or 0}") if found else None


def value_of(answer: Answer, places: Places) -> float | str:
    """Return an answer as a number if it is one, or else as text."""
    value = _number(answer)
    return plain_text(answer.children, places) if value is None else value


def questions_in(nodes: Iterable[Node]) -> Iterator[Answer | Choices]:
    for node in nodes:
        if isinstance(node, Answer | Choices):
            yield node
        if node.branches:
            yield from questions_in(node.inside())


def refuse_shared_names(nodes: Iterable[Node]) -> None:
    taken = {"id": "the students' column"}
    for question in questions_in(nodes):
        if question.name in taken:
            fix = f"It is also the name of {taken[question.name]}. Rename one of them."
            raise ReportError(f"two columns of answers would be named '{question.name}'", fix, question.where)
        if question.name:
            taken[question.name] = f"the answer at {question.where}"


def answers_in(body: tuple[Node, ...], places: Places) -> dict[str, float | str]:
    """A key's answers by name, and the letters of its right choices. Names default to the exercise's."""
    exercises = [node for node in walk(body) if isinstance(node, Box) and node.kind == "exercise"]
    homes = {id(each): f"exercise-{places[box].number}" for box in exercises for each in questions_in([box])}
    questions = list(questions_in(body))
    answers: dict[str, float | str] = {}
    for question in questions:
        home = homes.get(id(question), "answer")
        beside = [id(each) for each in questions if homes.get(id(each), "answer") == home]
        name = question.name or home + f".{beside.index(id(question)) + 1}" * (len(beside) > 1)
        if isinstance(question, Answer):
            value = value_of(question, places)
            answers[name] = int(value) if isinstance(value, float) and value.is_integer() else value
        else:
            rights = (
                i
                for i, item in enumerate(question.children)
                if isinstance(item, ChoiceItem) and item.is_right
            )
            answers[name] = " ".join(chr(ord("A") + i) for i in rights)
    return answers

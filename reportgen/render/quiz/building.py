"""Builds a quiz from keys.

A platform draws each question from any variant, so each carries all that it needs.

What a student reads comes from the students' edition, and only answers and feedback from the key's.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from html import escape
from itertools import groupby, takewhile
from typing import TypeAlias
from urllib.parse import quote

from reportgen.errors import ReportError
from reportgen.markup.nodes import Box, Heading, Item
from reportgen.markup.questions import Answer, Blank, ChoiceItem, Choices, Scored
from reportgen.markup.select import is_key_only
from reportgen.render.edition import Edition, make_edition
from reportgen.render.marking import points_of, value_of
from reportgen.render.quiz.html import QuizWriter
from reportgen.render.quiz.model import FILES, Essay, Field, Numeric, Pick, Question, Quiz, Words, slot
from reportgen.report import Node, Report, walk

Asked: TypeAlias = Answer | Blank | Choices


def quiz_of(edition: Edition) -> Quiz:
    add_key(quiz := Quiz(), edition.report, {}, edition)
    return quiz


def add_key(quiz: Quiz, report: Report, data: Mapping[str, bytes], page: Edition | None = None) -> None:
    """Add one variant's questions. `data` holds the student's own files, and `page` its place in a course."""
    stem, site = (page.stem, page.site) if page else ("", None)
    key, student = (
        make_edition(replace(report, solutions=s, shows_checks=False), stem, site) for s in (True, False)
    )
    quiz.title, quiz.where = student.plain_title, report.where
    data = {source.file_name: source.content for source in report.sources if source.content} | dict(data)
    quiz.files |= data
    links = ", ".join(f'<a href="{FILES}{quote(name)}">{escape(name)}</a>' for name in data)
    writer, key_writer = QuizWriter(student, quiz.files), QuizWriter(key, quiz.files)
    blocks, key_blocks = list(_opened(student.body)), list(_opened(key.body))
    for stray in _asked(block for block in key_blocks if not _is_exercise(block)):
        where = getattr(stray, "where", None)
        raise ReportError("a quiz asks only what is in an exercise", "Put it in `::: exercise`.", where)
    for exercise, solved in zip(_exercises(blocks), _exercises(key_blocks), strict=True):
        before = blocks[: _position(exercise, blocks)]
        places, questions = list(_asked([exercise])), list(_asked([solved]))
        writer.stand_ins = {}
        fields = dict(enumerate(_fields(exercise, places, questions, writer, key)))
        context = _context(before, writer) + f"<p>{key.say('your-data')} {links}</p>" * bool(links)
        writer.stand_ins = {id(place): slot(number) for number, place in enumerate(places)}
        for number, part in zip(list(fields)[len(places) :], _written(exercise), strict=False):
            words = next(node for node in walk([part]) if isinstance(node, Scored | Box))
            writer.stand_ins[id(words)] = f"{writer.node(words)} {slot(number)}"
        html = context + "<hr>" * bool(context) + writer.passage(list(exercise.children))
        feedback = key_writer.passage(_solutions(solved, key_blocks))
        name = student[exercise].name or key.say.numbered("question", len(list(_exercises(before))) + 1)
        # One variant may lack an exercise that others have, so a name is surer than a number.
        names = [exercise.label, *(getattr(each, "name", "") for each in questions), name]
        pool = quiz.exercises.setdefault(next(filter(None, names)), [])
        pool.append(Question(report.variant, name, len(before), html, fields, feedback, key.say))


def _is_exercise(node: Node) -> bool:
    return isinstance(node, Box) and (node.kind == "exercise" or "points" in node.attributes.values)


def _exercises(blocks: Iterable[Node]) -> Iterator[Box]:
    return (node for node in blocks if isinstance(node, Box) and _is_exercise(node) and not is_key_only(node))


def _position(block: Node, blocks: list[Node]) -> int:
    return next(at for at, each in enumerate(blocks) if each is block)


def _opened(nodes: Iterable[Node]) -> Iterator[Node]:
    """The blocks in reading order, with whatever holds an exercise taken apart."""
    for node in nodes:
        is_whole = _is_exercise(node) or is_key_only(node) or not any(map(_is_exercise, walk([node])))
        yield from [node] if is_whole else _opened(getattr(node, "children", ()))


def _asked(nodes: Iterable[Node]) -> Iterator[Asked]:
    for node in nodes:
        if isinstance(node, Answer | Choices) or (isinstance(node, Blank) and node.has_answer):
            yield node
        elif not is_key_only(node):
            yield from _asked(node.inside())


def _context(before: list[Node], writer: QuizWriter) -> str:
    """The text and output before an exercise. Earlier exercises are in folds, without their choices."""
    last_heading = next((node for node in reversed(before) if isinstance(node, Heading)), None)
    kept = [node for node in before if node is last_heading or not isinstance(node, Heading)]
    kept = [node for node in kept if _is_exercise(node) or writer.node(node).strip()]
    runs = [(are_exercises, list(run)) for are_exercises, run in groupby(kept, _is_exercise)]
    writer.stand_ins = {id(node): "" for node in walk(before) if isinstance(node, Choices)}
    html = ""
    for at, (are_exercises, run) in enumerate(runs, 1):
        passage = writer.passage(run)
        if are_exercises:
            is_open = " open" * (at == len(runs) and len(run) < 3)
            summary = writer.say("earlier-exercises")
            passage = f"<details{is_open}><summary>{summary}</summary>{passage}</details>"
        html += passage
    return html


def _solutions(exercise: Box, blocks: list[Node]) -> list[Node]:
    """The blocks of the solutions inside it, after it, or labelled as its own."""

    def owner(solution: Box) -> Box | None:
        label = (solution.label or "").replace("sol-", "exr-", 1)
        return next((each for each in _exercises(blocks) if label and each.label == label), None)

    at = _position(exercise, blocks)
    near = [exercise, *takewhile(lambda block: not any(_exercises([block])), blocks[at + 1 :])]
    nearby = set(map(id, walk(near)))
    solutions = (node for node in walk(blocks) if isinstance(node, Box) and node.kind == "solution")
    own = (box for box in solutions if owner(box) is exercise or (id(box) in nearby and not owner(box)))
    return [block for box in own for block in box.children]


def _parts(nodes: Iterable[Node]) -> Iterator[Node]:
    """The smallest things that have points. A span that asks nothing leaves them to its list item."""
    for node in nodes:
        if points_of([node]) is None:
            continue
        inner = list(_parts(node.inside()))
        is_its_own = len(inner) == 1 and isinstance(inner[0], Scored) and not any(_asked(inner))
        yield from [node] if not inner or (isinstance(node, Item) and is_its_own) else inner


def _written(exercise: Box) -> list[Node]:
    """The parts that have points and no answer."""
    return [part for part in _parts(exercise.children) if not any(_asked([part]))]


def _fields(
    exercise: Box, places: list[Asked], questions: list[Asked], writer: QuizWriter, key: Edition
) -> Iterator[Field]:
    """Yield a field for each answer, with its share of the points, then an essay for each other part."""
    total, parts = points_of([exercise]), list(_parts(exercise.children))
    if not places:
        yield Essay(1 if total is None else total)
        return
    shares: dict[int, float] = {}
    essays = [Essay(points_of([part]) or 0, writer.option(part)) for part in _written(exercise)]
    for part in parts:
        points, inside = points_of([part]) or 0, list(_asked([part]))
        shares |= {id(place): points / len(inside) for place in inside}
    left = (total or 0) - sum(shares.values()) - sum(essay.points for essay in essays)
    if not (unscored := len(places) - len(shares)) and left > 1e-9:
        essays.append(Essay(left, key.say("the-rest")))
    elif unscored and essays and left < 1e-9:  # points typed beside an answer, and not around it
        left, essays = sum(essay.points for essay in essays), []
    for place, question in zip(places, questions, strict=True):
        points = shares.get(id(place), 1 if total is None else left / max(unscored, 1))
        if isinstance(question, Answer):
            value = value_of(question, key.numbering)
            if isinstance(value, str):
                yield Words(points, value)
            else:
                yield Numeric(points, value, question.tolerance, question.is_relative)
        elif isinstance(question, Choices):
            rights = [isinstance(item, ChoiceItem) and item.is_right for item in question.children]
            texts = [writer.option(item) for item in place.children]
            yield Pick(points, tuple(zip(texts, rights, strict=True)), question.multiple or sum(rights) > 1)
    yield from essays

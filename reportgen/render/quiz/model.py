"""A quiz as plain records, which the writers for Moodle and Canvas share."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.errors import Location, ReportError
from reportgen.phrases import Phrases

FILES = "@@PLUGINFILE@@/"  # stands before the name of a file in a question's HTML, as it does in Moodle
_SLOT = re.compile(r"<slot (\d+)>")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Field:
    """Something for the student to fill in."""

    points: float


@dataclass(frozen=True)
class Numeric(Field):
    value: float
    tolerance: float
    is_relative: bool

    @property
    def margin(self) -> float:
        return self.tolerance * abs(self.value) if self.is_relative else self.tolerance


@dataclass(frozen=True)
class Words(Field):
    text: str


@dataclass(frozen=True)
class Pick(Field):
    options: tuple[tuple[str, bool], ...]  # HTML, and whether it is right
    multiple: bool


@dataclass(frozen=True)
class Essay(Field):
    part: str = ""  # HTML that says what to write about, where the exercise has other fields too


def slot(number: int) -> str:
    """Marks the place of a field in a question's HTML."""
    return f"<slot {number}>"


@dataclass(frozen=True)
class Question:
    variant: str | None
    name: str  # "Exercise 2"
    position: int  # among the blocks of its page
    html: str
    fields: Mapping[int, Field]  # by slot
    feedback: str
    say: Phrases
    is_whole: bool = True  # if not, another pool asks for the exercise's other fields

    @property
    def points(self) -> float:
        return sum(each.points for each in self.fields.values())

    def text(self, fill: Callable[[int, Field], str], escape: Callable[[str], str] = str) -> str:
        """Its HTML, with what `fill` gives for each field. `escape` is applied to all the rest."""
        pieces = _SLOT.split(self.html)
        for at in range(1, len(pieces), 2):
            own = self.fields.get(number := int(pieces[at]))
            pieces[at] = fill(number, own) if own else f"<em>({self.say('asked-separately')})</em>"
        pieces[::2] = map(escape, pieces[::2])
        parts = [each.part for each in self.fields.values() if isinstance(each, Essay) and each.part]
        return "".join(pieces) + "".join(
            f"<p><strong>{self.say('answer-this-part')}</strong> {part}</p>" for part in parts
        )


def line_for(question: Question) -> Callable[[int, Field], str]:
    """Return what fills the place of a lone field, whose box the platform puts below the text."""
    line = "_" * 12 if question.is_whole else f"<strong>[{question.say('give-this-answer')}]</strong>"
    return lambda _, field: "" if isinstance(field, Pick | Essay) else line


@dataclass
class QuestionPool:
    name: str
    questions: list[Question]

    def title(self, question: Question) -> str:
        if question.variant is None:
            return self.name
        return question.say("of-variant", name=self.name, variant=question.variant)


@dataclass
class Quiz:
    title: str = ""
    where: Location | None = None
    exercises: dict[str, list[Question]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # figures and data, by name

    def files_in(self, html: str) -> list[str]:
        """The files that it names, as it spells them."""
        return list(dict.fromkeys(re.findall(rf'(?:src|href)="{FILES}([^"]+)"', html)))

    def in_order(self, variants: list[str]) -> "Quiz":
        """Sort the questions by variant.

        Variants finish in any order, but the same input must give the same file.
        """
        rank = {variant: at for at, variant in enumerate(variants)}
        for questions in self.exercises.values():
            questions.sort(key=lambda question: rank[str(question.variant)])
        pools = sorted(self.exercises.items(), key=lambda pair: (pair[1][0].position, pair[0]))
        return replace(self, exercises=dict(pools))

    def pools(self, can_share: Callable[[Field], bool]) -> Iterator[QuestionPool]:
        """Yield the pools.

        An exercise's fields that `can_share` a question go in one pool, and each other in its own.
        """
        if not self.exercises:
            fix = "Put each question in `::: exercise`, or set `lessons: {show: [exercises]}`."
            raise ReportError("there are no exercises to make a quiz of", fix, self.where)
        for exercise in self.exercises.values():
            parts: dict[int, list[Question]] = {}
            for question in _alike(exercise):
                first = next((number for number, each in question.fields.items() if can_share(each)), 0)
                groups: dict[int, dict[int, Field]] = {}
                for number, each in question.fields.items():
                    groups.setdefault(first if can_share(each) else number, {})[number] = each
                for at, fields in enumerate(groups.values(), 1):
                    parts.setdefault(at, []).append(
                        replace(question, fields=fields, is_whole=len(groups) == 1)
                    )
            name, say = exercise[0].name, exercise[0].say
            for at, questions in parts.items():
                yield QuestionPool(
                    say("question-of", name=name, number=at) if len(parts) > 1 else name, questions
                )


def _alike(questions: list[Question]) -> Iterator[Question]:
    """Give every variant tick boxes if one needs them, since buttons would show that only one is right."""
    several = {
        n for each in questions for n, pick in each.fields.items() if isinstance(pick, Pick) and pick.multiple
    }
    for question in questions:
        fields = {
            number: replace(each, multiple=number in several) if isinstance(each, Pick) else each
            for number, each in question.fields.items()
        }
        yield replace(question, fields=fields)


def decimal(x: float) -> str:
    return f"{x + 0.0:.15g}"


def add(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """New elements, one inside the other. The last has the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def as_xml(root: Element) -> bytes:
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode", short_empty_elements=False))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()

"""Moodle XML: a category for each pool. It follows Moodle's importer, `question/format/xml/format.php`."""

import math
import re
from base64 import b64encode
from fractions import Fraction
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from reportgen.render.quiz.model import (
    Essay,
    Field,
    Numeric,
    Pick,
    Question,
    Quiz,
    Words,
    add,
    as_xml,
    decimal,
    line_for,
)

_MOST_SHARES = 10  # the importer refuses a choice that is worth an eleventh


def files(quiz: Quiz, stem: str) -> dict[str, bytes]:
    root = Element("quiz")
    for pool in quiz.pools(lambda field: not isinstance(field, Essay)):
        path = "/".join(name.strip("/").replace("/", "//") for name in (quiz.title or stem, pool.name))
        add(add(root, "question", type="category"), "category/text", f"$course$/top/{path}")
        for question in pool.questions:
            _question(add(root, "question"), pool.title(question), question, quiz)
    return {f"{stem}-moodle.xml": as_xml(root)}


def _html(element: Element, html: str, quiz: Quiz) -> None:
    element.set("format", "html")
    add(element, "text", html)
    for name in map(unquote, quiz.files_in(html)):
        add(element, "file", b64encode(quiz.files[name]).decode(), name=name, path="/", encoding="base64")


def _question(element: Element, title: str, question: Question, quiz: Quiz) -> None:
    field, *others = question.fields.values()
    is_cloze = bool(others) or (
        isinstance(field, Pick) and field.multiple and len(field.options) > _MOST_SHARES
    )
    add(element, "name/text", title)
    _html(
        add(element, "questiontext"),
        _cloze(question) if is_cloze else question.text(line_for(question)),
        quiz,
    )
    _html(add(element, "generalfeedback"), question.feedback, quiz)
    add(element, "defaultgrade", decimal(question.points))
    match field:
        case _ if is_cloze:
            element.set("type", "cloze")
        case Numeric():
            element.set("type", "numerical")
            add(answer := add(element, "answer", fraction="100"), "text", decimal(field.value))
            add(answer, "tolerance", decimal(field.margin))
        case Words():
            element.set("type", "shortanswer")
            add(element, "usecase", "0")
            add(add(element, "answer", fraction="100"), "text", _without_wildcards(field.text))
        case Pick():
            element.set("type", "multichoice")
            add(element, "single", str(not field.multiple).lower())
            add(element, "shuffleanswers", "false")  # they are shuffled already, or are meant to stay
            add(element, "answernumbering", "ABCD")
            rights = sum(is_right for _, is_right in field.options)
            for html, is_right in field.options:  # ticking every box earns nothing
                share = 100 / rights if is_right else -100 * field.multiple / (len(field.options) - rights)
                _html(add(element, "answer", fraction=decimal(round(share, 5))), html, quiz)
        case _:
            element.set("type", "essay")
            add(element, "responseformat", "editor")
            _html(add(element, "graderinfo"), question.feedback, quiz)


def _cloze(question: Question) -> str:
    """Write a question with embedded fields.

    Moodle's weights are whole numbers, so the points are scaled up.
    """
    shares = {
        number: Fraction(each.points).limit_denominator(1000) for number, each in question.fields.items()
    }
    scale = math.lcm(*(share.denominator for share in shares.values()))
    return question.text(
        lambda number, field: f"{{{shares[number] * scale}:{_embedded(field)}}}",
        lambda html: re.sub(r"\{(?=\d*:|#)", "&#123;", html),
    )


def _embedded(field: Field) -> str:
    match field:
        case Numeric():
            return f"NUMERICAL:={decimal(field.value)}:{decimal(field.margin)}"
        case Words():
            return f"SHORTANSWER:={_alternative(_without_wildcards(field.text))}"
    assert isinstance(field, Pick)
    options = "~".join("=" * is_right + _alternative(html) for html, is_right in field.options)
    return f"{'MULTIRESPONSE' if field.multiple else 'MULTICHOICE_V'}:{options}"


def _alternative(text: str) -> str:
    """Escape one option of an embedded field.

    The importer decodes entities once, and then takes one backslash from before each } and #.
    """
    text = re.sub(r"\\(?=[}#])", r"\\\\", text)
    return re.sub(r"[&<>~#{}\\]|^[=%]", lambda sign: f"&#{ord(sign[0])};", text)


def _without_wildcards(text: str) -> str:
    return text.replace("*", r"\*")

"""A QTI 1.2 package as Canvas exports one: a quiz with a group for each pool, which gives one question."""

import hashlib
import io
import math
import re
import zipfile
from decimal import Decimal
from functools import partial
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from reportgen.phrases import Phrases
from reportgen.render.quiz.model import (
    FILES,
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

_RESPONSE = "response1"


def files(quiz: Quiz, stem: str) -> dict[str, bytes]:
    ident = "g" + hashlib.sha256(f"{stem}/{quiz.title}".encode()).hexdigest()[:32]
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment", ident=ident, title=quiz.title)
    _metadata(add(assessment, "qtimetadata"), cc_maxattempts="1")
    top, total = add(assessment, "section", ident="root_section"), 0.0
    for p, pool in enumerate(quiz.pools(lambda field: isinstance(field, Numeric | Words)), 1):
        section = add(top, "section", ident=f"{ident}_{p}", title=pool.name)
        add(selection := add(section, "selection_ordering/selection"), "selection_number", "1")
        add(selection, "selection_extension/points_per_item", decimal(pool.questions[0].points))
        total += pool.questions[0].points
        for q, question in enumerate(pool.questions, 1):
            _item(add(section, "item", ident=f"{ident}_{p}_{q}", title=pool.title(question)), question)
    # Canvas replaces a course's file that has the same path, so each quiz has a folder.
    folder = f"quiz-{ident[1:9]}"
    attached: dict[str, bytes] = {}
    for text in root.iterfind(".//mattext[@texttype='text/html']"):
        attached |= {
            f"{folder}/{name}": quiz.files[name] for name in map(unquote, quiz.files_in(text.text or ""))
        }
        text.text = (text.text or "").replace(f'="{FILES}', f'="%24IMS-CC-FILEBASE%24/{folder}/')
    package = {
        "imsmanifest.xml": _manifest(ident, list(attached)),
        f"{ident}/{ident}.xml": as_xml(root),
        f"{ident}/assessment_meta.xml": _settings(ident, quiz.title, total),
        **attached,
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, content in package.items():
            zipped.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return {f"{stem}-qti.zip": archive.getvalue()}


def _manifest(ident: str, attached: list[str]) -> bytes:
    root = Element(
        "manifest", identifier=f"{ident}_manifest", xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    )
    add(about := add(root, "metadata"), "schema", "IMS Content")
    add(about, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    quiz = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
    add(quiz, "file", href=f"{ident}/{ident}.xml")
    add(quiz, "dependency", identifierref=f"{ident}_0")
    settings = (
        f"{ident}/assessment_meta.xml",
        "associatedcontent/imscc_xmlv1p1/learning-application-resource",
    )
    for at, (path, kind) in enumerate([settings, *((quote(name), "webcontent") for name in attached)]):
        add(
            add(resources, "resource", identifier=f"{ident}_0" + f"_{at}" * bool(at), type=kind, href=path),
            "file",
            href=path,
        )
    return as_xml(root)


def _settings(ident: str, title: str, points: float) -> bytes:
    root = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    given = {"title": title, "description": "", "shuffle_answers": "false", "quiz_type": "assignment"}
    given |= {"points_possible": decimal(points), "allowed_attempts": "1", "available": "false"}
    for name, value in given.items():
        add(root, name, value)
    return as_xml(root)


def _metadata(parent: Element, **entries: str) -> None:
    for label, entry in entries.items():
        add(field := add(parent, "qtimetadatafield"), "fieldlabel", label)
        add(field, "fieldentry", entry)


def _item(item: Element, question: Question) -> None:
    metadata, shown = add(item, "itemmetadata/qtimetadata"), add(item, "presentation")
    text = add(shown, "material/mattext", texttype="text/html")
    scoring = add(item, "resprocessing")
    add(scoring, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    if question.feedback:
        add(always := add(scoring, "respcondition", **{"continue": "Yes"}), "conditionvar/other")
        add(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
        feedback = add(item, "itemfeedback", ident="general_fb")
        add(feedback, "flow_mat/material/mattext", question.feedback, texttype="text/html")
    if len(question.fields) > 1:
        kind = "fill_in_multiple_blanks"
        text.text = question.text(
            partial(_blank, question.say), lambda html: re.sub(r"\[(?=blank)", "[\u2060", html)
        )
        _blanks(shown, scoring, question)
    else:
        text.text = question.text(line_for(question))
        kind = _lone_field(
            shown, add(scoring, "respcondition", **{"continue": "No"}), *question.fields.values()
        )
    _metadata(metadata, question_type=f"{kind}_question", points_possible=decimal(question.points))


def _lone_field(shown: Element, rule: Element, field: Field) -> str:
    """Adds its box and the rule that marks it. Returns Canvas's name for the kind of question."""
    condition = add(rule, "conditionvar")
    if isinstance(field, Pick):
        cardinality = "Multiple" if field.multiple else "Single"
        options = add(add(shown, "response_lid", ident=_RESPONSE, rcardinality=cardinality), "render_choice")
        condition = add(condition, "and") if field.multiple else condition
        for number, (html, is_right) in enumerate(field.options, 1):
            add(
                add(options, "response_label", ident=str(number)),
                "material/mattext",
                html,
                texttype="text/html",
            )
            if is_right or field.multiple:
                add(condition, "varequal" if is_right else "not/varequal", str(number), respident=_RESPONSE)
        kind = "multiple_answers" if field.multiple else "multiple_choice"
    else:
        box = add(add(shown, "response_str", ident=_RESPONSE, rcardinality="Single"), "render_fib")
        add(box, "response_label", ident="answer1", rshuffle="No")
        if isinstance(field, Numeric):
            box.set("fibtype", "Decimal")
            add(either := add(condition, "or"), "varequal", decimal(field.value), respident=_RESPONSE)
            add(
                between := add(either, "and"),
                "vargte",
                decimal(field.value - field.margin),
                respident=_RESPONSE,
            )
            add(between, "varlte", decimal(field.value + field.margin), respident=_RESPONSE)
            kind = "numerical"
        elif isinstance(field, Words):
            add(condition, "varequal", field.text, respident=_RESPONSE)
            kind = "short_answer"
        else:
            add(condition, "other")
            return "essay"
    add(rule, "setvar", "100", action="Set", varname="SCORE")
    return kind


def _blank(say: Phrases, number: int, field: Field) -> str:
    if not isinstance(field, Numeric) or not field.tolerance:
        return f"[blank{number + 1}]"
    if field.is_relative:
        return f"[blank{number + 1}] <small>({say('to-digits', digits=_digits(field))})</small>"
    nearest = say("to-nearest", step=f"{_step(field):f}")
    return f"[blank{number + 1}] <small>({nearest})</small>"


def _blanks(shown: Element, scoring: Element, question: Question) -> None:
    for number, field in question.fields.items():
        name = f"blank{number + 1}"
        add(response := add(shown, "response_lid", ident=f"response_{name}"), "material/mattext", name)
        options = add(response, "render_choice")
        accepted = spellings(field) if isinstance(field, Numeric) else [getattr(field, "text", "")]
        idents = [str(1000 * (number + 1) + at) for at in range(len(accepted))]
        for ident, text in zip(idents, accepted, strict=True):
            add(add(options, "response_label", ident=ident), "material/mattext", text, texttype="text/plain")
        add(
            rule := add(scoring, "respcondition"),
            "conditionvar/varequal",
            idents[0],
            respident=f"response_{name}",
        )
        add(rule, "setvar", f"{100 / len(question.fields):.2f}", action="Add", varname="SCORE")


def _digits(field: Numeric) -> int:
    return max(1, math.ceil(-math.log10(field.tolerance)) + 1)


def _step(field: Numeric) -> Decimal:
    """The unit to which a student is asked to round. It is never larger than the margin."""
    if field.is_relative:
        return Decimal(1).scaleb(Decimal(decimal(field.value)).adjusted() + 1 - _digits(field))
    return Decimal(1).scaleb(math.floor(math.log10(field.tolerance)))


def spellings(field: Numeric) -> list[str]:
    """List the rounded numbers within a field's tolerance, since Canvas compares blanks as text."""
    value, margin = Decimal(decimal(field.value)), Decimal(decimal(field.margin))
    numbers = [value]
    if margin:
        step = _step(field)
        units = range(math.ceil((value - margin) / step), math.floor((value + margin) / step) + 1)
        numbers = sorted((unit * step for unit in units), key=lambda number: abs(number - value))
        finer = (Decimal(f"{value:.{digits}g}") for digits in range(1, 16))
        numbers += [number for number in finer if abs(number - value) <= margin]
    forms = [
        form
        for number in numbers
        for form in (f"{number:f}", f"{number.normalize():f}", decimal(float(number)))
    ]
    return list(dict.fromkeys([*forms, *(re.sub(r"^(-?)0\.", r"\1.", form) for form in forms)]))

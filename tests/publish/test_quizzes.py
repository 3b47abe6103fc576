"""Moodle XML and QTI, read back by the rules of the platforms' importers.

The rules are from Moodle's question/format/xml/format.php and question/type/multianswer/questiontype.php,
and Canvas's gems/plugins/qti_exporter. The layout of the package is that of text2qti.
"""

import base64
import csv
import html
import io
import random
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import fromstring

import pytest

import reportgen
from reportgen.errors import ReportError
from reportgen.render import render
from reportgen.render.quiz.model import Numeric
from reportgen.render.quiz.qti import spellings

AWKWARD = r"a~b#c} {1:SA:=x} \} & <b> ]]> =%50% * {#1} [blank1] \( &amp;"
# An alternative ends at the first of ~ # } that follows neither a backslash nor an ampersand.
ALTERNATIVE = r"(=|%-?\d+%)?(.+?(?<![\\&])(?<!&amp;)(?=[~#}]|$))"


def cloze_fields(text):
    """Each field's weight, type and alternatives, as Moodle decodes them."""
    found = []
    for field in re.finditer(rf"(?s)\{{(\d*):([A-Z_]+):({ALTERNATIVE}(~{ALTERNATIVE})*)\}}", text):
        alternatives = [
            (html.unescape(words).replace(r"\}", "}").replace(r"\#", "#"), mark == "=")
            for mark, words in re.findall(rf"(?s)~?{ALTERNATIVE}", field[3])
        ]
        found.append((int(field[1]), field[2], alternatives))
    return found


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        files = {name: package.read(name) for name in package.namelist()}
    manifest = fromstring(files["imsmanifest.xml"])
    listed = {unquote(file.get("href")) for file in manifest.iterfind(".//{*}file")}
    assert listed == files.keys() - {"imsmanifest.xml"}
    name = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    return fromstring(re.sub(rb' xmlns="[^"]*"', b"", files[name])), files


def kind(item):
    fields = {
        each.findtext("fieldlabel"): each.findtext("fieldentry") for each in item.iter("qtimetadatafield")
    }
    return fields["question_type"].removesuffix("_question")


@pytest.fixture
def quiz(make):
    def build(body, **options):
        report = make(body, "quiz.qmd", solutions=True, **options).report
        (moodle,), (qti,) = (render(report, format, "quiz").values() for format in ("moodle", "qti"))
        questions = [each for each in fromstring(moodle) if each.get("type") != "category"]
        return questions, list(unzipped(qti)[0].iter("item"))

    return build


def test_the_example_exam_gives_pools_that_agree_with_the_graders_table(root, tmp_path):
    exam = root / "specs/exam.qmd"
    reportgen.build(exam, output=tmp_path, to="moodle,qti", solutions=True)
    rows = list(csv.DictReader((tmp_path / "answers.csv").open(encoding="utf-8-sig")))
    assert list(rows[0])[:4] == ["id", "prediction", "t", "axle"]
    moodle = fromstring((tmp_path / "exam-moodle.xml").read_bytes())
    assert [each.get("type") for each in moodle] == [
        word for type in ("cloze", "essay", "multichoice", "essay") for word in ("category", *[type] * 3)
    ]
    assert moodle[0].findtext("category/text") == "$course$/top/Midterm exam/Exercise 1, question 1"
    for row, cloze, choice in zip(rows, moodle[1:4], moodle[9:12], strict=True):
        text = cloze.findtext("questiontext/text")
        (_, _, [(prediction, _)]), (weight, _, [(t, _)]) = cloze_fields(text)
        assert [*map(float, prediction.split(":"))] == pytest.approx(
            [float(row["prediction"]) / n for n in (1, 100)]
        )
        assert (weight, *map(float, t.split(":"))) == (2, pytest.approx(float(row["t"])), 0.02)
        assert text.count("asked separately") == 1
        assert "Standard error" in text and r"\(t\)" in text and "on average" not in text
        assert "on average" in cloze.findtext("generalfeedback/text")
        data = cloze.find(f"questiontext/file[@name='exam-{row['id']}.csv']").text
        assert base64.b64decode(data) == (tmp_path / f"exam-{row['id']}.csv").read_bytes()
        marks = [each.get("fraction") for each in choice.iter("answer")]
        assert marks == ["100" if letter == row["axle"] else "0" for letter in "ABCD"]
        assert not re.search(rf"correct|{float(row['prediction']):.4g}", choice.findtext("questiontext/text"))
    for text in moodle.iter("questiontext"):
        used = re.findall(r'@@PLUGINFILE@@/([^"]+)', text.findtext("text"))
        assert set(used) == {file.get("name") for file in text.iter("file")}
    qti, files = unzipped((tmp_path / "exam-qti.zip").read_bytes())
    groups = qti.findall("assessment/section/section")
    assert [[kind(item) for item in group.iter("item")] for group in groups] == [
        [name] * 3 for name in ("fill_in_multiple_blanks", "essay", "multiple_choice", "essay")
    ]
    assert [group.findtext(".//points_per_item") for group in groups] == ["4", "2", "2", "4"]
    linked = {path for text in qti.iter("mattext") for path in re.findall(r'FILEBASE%24/([^"]+)', text.text)}
    assert linked <= files.keys() and {Path(path).suffix for path in linked} == {".csv", ".svg"}
    assert len({item.get("ident") for item in qti.iter("item")}) == 12


def test_a_question_carries_the_exercises_before_it_without_their_answers(quiz):
    moodle, _ = quiz(
        "Given.\n\n::: exercise\nFirst [42]{.answer}\n:::\n\n\\newpage\n\n::: exercise\nSecond\n:::\n\n"
        "::: {#exr-c}\nThird\n:::\n\nLater.\n\n::: exercise\nFourth\n:::\n\n::: {#sol-c}\nWhy.\n:::\n"
    )
    text = moodle[2].findtext("questiontext/text")
    assert re.findall(r"Given|<details|First|42|Second|Third|Later", text) == [
        *("Given", "<details", "First", "Second", "Third")
    ]
    assert ["Why" in each.findtext("generalfeedback/text") for each in moodle] == [False, False, True, False]


def test_each_kind_of_question(quiz):
    moodle, qti = quiz(
        "::: {.exercise points=2}\n[-2.5]{.answer tolerance=2%}\n:::\n\n"
        "::: exercise\n[Welch]{.answer}\n:::\n\n"
        "::: exercise\n::: {.choices shuffle=false}\n- [x] a\n- [x] b\n- [x] c\n- d\n:::\n:::\n\n"
        "::: exercise\nWhy?\n\n::: solution\nBecause.\n:::\n:::\n"
    )
    assert [each.get("type") for each in moodle] == ["numerical", "shortanswer", "multichoice", "essay"]
    assert [moodle[0].findtext(path) for path in ("answer/text", "answer/tolerance", "defaultgrade")] == [
        "-2.5",
        "0.05",
        "2",
    ]
    assert [each.get("fraction") for each in moodle[2].iter("answer")] == ["33.33333"] * 3 + ["-100"]
    assert moodle[2].findtext("single") == "false"
    assert list(map(kind, qti)) == ["numerical", "short_answer", "multiple_answers", "essay"]
    assert [qti[0].findtext(f".//or/{path}") for path in ("and/vargte", "varequal", "and/varlte")] == [
        "-2.55",
        "-2.5",
        "-2.45",
    ]
    assert [each.text for each in qti[2].iterfind(".//and/varequal")] == ["1", "2", "3"]
    assert qti[2].findtext(".//and/not/varequal") == "4"
    assert "Because" in qti[3].findtext("itemfeedback//mattext")
    assert not re.search("Because|Welch|2\\.5", qti[3].findtext("presentation//mattext"))


def test_text_from_data_stays_text(quiz):
    live = f"`{{python}} {AWKWARD!r}`"
    (cloze,), (blanks, choice) = quiz(
        f"{live} `{{python}} chr(7)`\n\n::: exercise\n[{live}]{{.answer}} [2]{{.answer}}\n\n"
        f"::: {{.choices shuffle=false}}\n- {live}\n- [x] $\\{{x\\}}$\n- =\n:::\n:::\n"
    )
    text = cloze.findtext("questiontext/text")
    words, _, pick = cloze_fields(text)
    assert words == (1, "SHORTANSWER", [(AWKWARD.replace("*", r"\*"), True)])
    shown = [(html.unescape(option).replace("\u2060", ""), right) for option, right in pick[2]]
    assert shown == [(AWKWARD, False), (r"\(\{x\}\)", True), ("=", False)]
    assert "{#1}" not in text and "<b>" not in text
    assert blanks.findtext("presentation//mattext").count("[blank1]") == 1
    assert kind(choice) == "multiple_choice"


def test_a_question_holds_nothing_that_only_the_key_shows(quiz):
    code = "__import__('pandas').DataFrame({'x': [len('SECRET'), 2]})"
    front = f'---\ndata:\n  code: "{code}"\n---\n'
    body = "::: notes\nSECRET\n:::\n\n" + "::: exercise\nA\n:::\n\n::: solution\nSECRET\n:::\n\n" * 2
    moodle, _ = quiz(front + body, variant="1")
    assert "SECRET" not in "".join(each.findtext("questiontext/text") for each in moodle)


def test_canvas_blanks_take_a_rounded_answer_and_nothing_outside_the_tolerance():
    draw = random.Random(1)
    for _ in range(200):
        value = draw.uniform(-1, 1) * 10 ** draw.randint(-3, 5)
        for field, rounded in (
            (Numeric(1, value, 0.01, True), f"{value:.3g}"),
            (Numeric(1, value, 0.02, False), f"{value:.2f}"),
        ):
            accepted = list(map(float, spellings(field)))
            assert float(rounded) in accepted and len(accepted) < 150
            assert all(abs(number - value) <= field.margin * (1 + 1e-9) for number in accepted)


def test_refusals(quiz, tmp_path):
    with pytest.raises(ReportError, match="Add --solutions"):
        reportgen.build("any.qmd", output=tmp_path, to="qti")
    with pytest.raises(ReportError, match="no exercises"):
        quiz("Text.")
    with pytest.raises(ReportError, match=r"qmd:1: a quiz asks only what is in an exercise"):
        quiz("[1]{.answer}")

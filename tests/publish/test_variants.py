import csv
import io
import json

import pytest

from reportgen.errors import ReportError
from reportgen.publish.answers import answers_csv
from reportgen.publish.variants import checked_ids


@pytest.fixture
def homework(project):
    spec = project.spec.replace("cars.csv", "{path: cars.csv, sample: 20}")
    project.write("hw.yaml", spec + "variants: {roster: class.csv, id: login}\n")
    project.write("class.csv", "name,login\nAda,007\nBo,bo\nCy,cy\n")
    return project


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_students_files_depend_on_nobody_else(homework):
    homework.build("hw.yaml")
    before = homework.files()
    assert set(before) == {
        f"hw-{student}.{kind}" for student in ["007", "bo", "cy"] for kind in ["html", "csv"]
    }
    assert before["hw-bo.csv"] != before["hw-cy.csv"]
    assert "up to date" in homework.build("hw.yaml")

    homework.lose_cache()
    homework.write("class.csv", "name,login\nDi,di\nCy,cy\nAda,007\n")
    homework.build("hw.yaml")
    after = homework.files()
    assert set(before) ^ set(after) == {"hw-bo.html", "hw-bo.csv", "hw-di.html", "hw-di.csv"}
    assert all(after[name] == before[name] for name in before if name in after)
    assert "hw-" not in homework.read("build/.reportgen-files")


def test_the_answers_are_those_of_each_key_and_of_each_data_file(homework):
    import numpy as np

    homework.build("hw.yaml", "--solutions", "--to", "json")
    files = homework.files("build-solutions")
    answers = rows(files["answers.csv"])
    assert [row["id"] for row in answers] == ["'007", "bo", "cy"]
    for row in answers:
        stem = "hw-" + row["id"].lstrip("'")
        slope = json.loads(files[f"{stem}.json"])["models"]["line"]["coefficients"]["wt"]["estimate"]
        wt, mpg = ([float(car[name]) for car in rows(files[f"{stem}.csv"])] for name in ["wt", "mpg"])
        assert float(row["line.wt.estimate"]) == slope == pytest.approx(np.polyfit(wt, mpg, 1)[0])


def test_one_failing_variant_leaves_the_whole_old_set(project):
    project.write("a.md", "---\nvariants: {count: 3}\n---\nOld.\n")
    project.build("a.md")
    before = project.files()
    assert set(before) == {"a-1.html", "a-2.html", "a-3.html"}
    project.edit("a.md", "Old.", "```{python}\nimport os\nos.mkdir('only-once')\n```")
    assert "no variant was written" in project.build("a.md", status=1)
    assert project.files() == before


def test_a_variant_cannot_take_another_documents_name(project):
    project.write("a.md", "---\nvariants: {count: 2}\n---\nEach.\n")
    project.write("a-2.md", "Alone.")
    assert "same file" in project.build("a.md", "a-2.md", status=1)


@pytest.mark.parametrize(
    ("ids", "fault"),
    [
        ([], "no students"),
        (["a", " "], "student 2 of the roster has no ID"),
        (["../up"], "file's name"),
        (["a\\b"], "file's name"),
        (["x" * 300], "file's name"),
        (["Ann", "bo", "ann "], "students 1 and 3"),
        (["Zo\u00eb", "Zoe\u0308"], "same ID"),
    ],
)
def test_ids_must_be_safe_and_distinct(ids, fault):
    with pytest.raises(ReportError, match=fault):
        checked_ids(ids)


def test_text_stays_text_in_a_spreadsheet():
    marked = ["=1+1", "+a", "-a", "@a", "007", "1E5", "3-4", "1.50", "SEPT2", "TRUE", "123456789012345678"]
    plain = ["12", "ann", "e123", "mark1", "Zoë, B", "s007"]
    result = {"hypotheses": {"=h": {"statistic": -1.5, "df": [2, 9], "rejected": True, "p_value": None}}}
    table = rows(answers_csv(dict.fromkeys(marked + plain, result), {}))
    assert [row.pop("id") for row in table] == [f"'{text}" for text in marked] + plain
    assert table[0] == {
        "'=h.statistic": "-1.5",
        "'=h.df1": "2",
        "'=h.df2": "9",
        "'=h.rejected": "TRUE",
        "'=h.p_value": "",
    }

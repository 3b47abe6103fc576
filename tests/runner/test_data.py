"""What a document's data give away, and where its code finds them."""

import json
import re
import subprocess
import sys
from base64 import b64decode

import pytest

from reportgen.errors import ReportError

MARKS = [(68, 67), (70, 66), (85, 77), (97, 84), (42, 42), (48, 48), (77, 71), (59, 62), (63, 55), (90, 88)]
GRADES = '"",email,note,section,midterm,final\n' + "".join(
    f"SECRETé{i}, SECRET{i}@example.org ,SECRET note,{'SECRET' if i > 7 else 'ab'[i % 2]},{x},{y}\n"
    for i, (x, y) in enumerate(MARKS)
)
SIMULATION = """\
import numpy as np, pandas as pd
SECRET = params["SECRETslope"]
x = np.random.uniform(0, 10, 30)
pd.DataFrame({"x": x, "y": SECRET * x + np.random.default_rng().normal(size=30)})
"""


@pytest.fixture
def grades(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "grades.csv").write_text(GRADES, encoding="utf-8")
    return {"path": "private/grades.csv", "where": "midterm != 63 & midterm != 90"}


def downloads(built):
    found = re.findall('download="(.*?)" href="[^,]*,(.*?)"', built.text("html"))
    return {name: b64decode(content).decode() for name, content in found}


def everything(built):
    texts = [built.text(format) for format in ("html", "md", "json", "script", "ipynb")]
    files = [content.decode() for content in built.run.files.values()]
    return re.sub(r"base64,[\w+/=]+", "", "\n".join([*texts, *downloads(built).values(), *files]))


def run(code, language, folder, files=None):
    folder.mkdir(exist_ok=True)
    for name, content in {**(files or {}), "code": code}.items():
        (folder / name).write_text(content, encoding="utf-8")
    program = "Rscript" if language == "r" else sys.executable
    done = subprocess.run([program, "code"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def listings(built):
    return "\n".join(code.source for code in built.outputs("Code") if code.shown)


def notebook_code(text):
    return "\n".join(cell["source"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")


@pytest.mark.parametrize("own_code", [False, True])
def test_unused_columns_held_out_rows_and_names_are_in_no_file(make, grades, language, own_code):
    sections = ["data", "influence"] + [{"text": f"```{{{language}}}\nsum(data[['final']] == 1)\n```"}] * (
        own_code and language == "r"
    )
    sections += [{"code": "len(data)"}] * (own_code and language == "python")
    models = {"m": "final ~ midterm + section"}
    built = make({"data": grades, "models": models, "language": language, "sections": sections})
    assert "SECRET" not in everything(built)
    assert own_code or "email" not in everything(built)


def test_options_show_more(make, grades):
    lesson = {"lesson": "data", "columns": ["email"]}
    spec = {"data": grades | {"row-names": True}, "models": {"m": "final ~ midterm"}, "sections": [lesson]}
    prose = make(spec).prose.replace("\\", "")
    assert "SECRET0@" in prose and "SECRETé0" in prose and "SECRET note" not in prose
    assert "SECRET note" in make(spec | {"sections": [lesson | {"columns": "all"}]}).prose
    with pytest.raises(ReportError, match="Did you mean 'email'"):
        make(spec | {"sections": [lesson | {"columns": ["mail"]}]})
    assert "Mazda RX4" in make("data: mtcars.csv\nmodels: {m: mpg ~ wt}\nsections: [data]").prose


@pytest.mark.parametrize("offered", [False, True])
def test_the_page_runs_in_a_students_folder_and_the_script_in_the_documents(
    make, grades, language, offered, tmp_path
):
    data = grades | {"sample": 6, "select": ["section", "midterm", "final"]}
    spec = {"data": data, "models": {"m": "final ~ midterm"}, "language": language, "sections": ["data"]}
    built = make(spec | {"downloads": ["script", "notebook", *["data"] * offered]})
    assert "SECRET" not in everything(built)
    files = downloads(built)
    if offered:
        header, *rows = files["grades.csv"].splitlines()
        assert (header, len(rows)) == ("section,midterm,final", 6)
    beside = {"grades.csv": files.get("grades.csv", GRADES)}
    script = files["page.R" if language == "r" else "page.py"]
    assert run(script, language, tmp_path / "student", beside) == run(
        built.text("script"), language, tmp_path
    )
    run(listings(built), language, tmp_path / "student")
    assert "private/" not in notebook_code(files["page.ipynb"]) + listings(built)
    assert "private/grades.csv" in notebook_code(built.text("ipynb"))


def test_two_files_of_one_name_stay_apart(make, tmp_path):
    for year, y in (("2023", 1), ("2024", 2)):
        (tmp_path / year).mkdir()
        (tmp_path / year / "d.csv").write_text(f"y\n{y}\n5\n")
    spec = {"datasets": {"a": "2023/d.csv", "b": "2024/d.csv"}, "sections": [{"lesson": "data"}]}
    assert '"2023/d.csv"' in listings(make(spec))
    assert downloads(make(spec | {"downloads": ["data"]})) == {"d-a.csv": "y\n1\n5\n", "d-b.csv": "y\n2\n5\n"}


def test_a_variant_of_simulated_data_shows_no_trace_of_its_code(make, tmp_path):
    spec = {
        "data": {"code": SIMULATION},
        "params": {"SECRETslope": 2.5},
        "variants": {"count": 2},
        "models": {"m": "y ~ x"},
        "sections": ["data", {"code": "print(SECRET)", "solution": True}],
    }
    assert not re.search("SECRET|random|simulat", make(spec, variant="1").text("script"))
    draw = "import numpy as np\nprint(np.random.uniform(0, 10), np.random.default_rng().normal(), data.x[1])"
    spec["sections"].append({"code": draw})
    student, key = make(spec, variant="1"), make(spec, variant="1", solutions=True)
    assert "SECRET" not in everything(student)
    assert "SECRET * x" in key.text("md")
    last = student.printed.splitlines()[-1]
    assert last.split()[0] != last.split()[2]
    files = {name: content.decode() for name, content in student.run.files.items()}
    for built in (student, key):
        assert run(built.text("script"), "python", tmp_path / "out", files).splitlines()[-1] == last


def table_with(value, others=(23, 31, 45, 52, 38, 67, 29, 41)):
    return "x,y,unused\n" + "".join(f"{x},{i * i % 7},-99\n" for i, x in enumerate([*others, value]))


@pytest.mark.parametrize("code", [-99, -9, -1, 999, 9999, -999.9])
def test_a_code_far_outside_a_used_column_is_asked_about(make, tmp_path, code):
    (tmp_path / "d.csv").write_text(table_with(code))
    spec = {"models": {"m": "y ~ z"}, "sections": ["summary"]}
    data = {"path": "d.csv", "derive": {"z": "x / 10"}}
    with pytest.raises(ReportError, match=rf"(?s)x has {code} in row 9.*missing: \[{code}\].*missing: \[\]"):
        make(spec | {"data": data})
    assert "uses 8 of 9 rows" in " ".join(make(spec | {"data": data | {"missing": [code]}}).run.notices)
    assert make(spec | {"data": data | {"missing": []}}).run.results["models"]["m"]["n"] == 9
    assert make(spec | {"data": data | {"where": f"x != {code}"}}).run.results["models"]["m"]["n"] == 8


@pytest.mark.parametrize(
    "content",
    [
        table_with(99),
        table_with(500),
        table_with(-99, (-80, 40, -35, 12, 70)),
        table_with(-1, (0, 1, 0, 1, 0)),
    ],
)
def test_a_plausible_value_is_not(make, tmp_path, content):
    (tmp_path / "d.csv").write_text(content)
    assert "uses" not in " ".join(make("data: d.csv\nmodels: {m: y ~ x}\nsections: [summary]").run.notices)


def test_marks_and_amounts_among_labels(make, tmp_path, language):
    def names(*labels, **keys):
        rows = "".join(f"{label},{i * i % 7}\n" for i, label in enumerate(labels * 3))
        (tmp_path / "d.csv").write_text(f"g,y\n{rows}")
        spec = {"data": {"path": "d.csv", **keys}, "models": {"m": "y ~ g"}, "sections": ["least-squares"]}
        return list(make(spec | {"language": language}).run.results["models"]["m"]["coefficients"])[1:]

    assert names("a", "#N/A", "b", "#DIV/0!") == ["gb"]
    assert names("10 mg", "5 mg", "20 mg") == ["g10 mg", "g20 mg"]
    assert names("0", "1", "2", "3+") == ["g1", "g2", "g3+"]
    with pytest.raises(ReportError, match=r'(?s)g has "N/A" in rows 2, 5, 8.*missing: \[\]'):
        names("a", "N/A", "b")
    with pytest.raises(ReportError, match="column of numbers, but row 1 has '<5'"):
        names("<5", "17", "48", "31")


@pytest.mark.parametrize("term", ["wt^2", "log(wt)^3", "(wt - mean(wt))^2"])
def test_a_power_that_would_vanish_is_refused(make, term):
    with pytest.raises(ReportError, match=re.escape(f"write I({term})")):
        make({"data": "mtcars.csv", "models": {"m": f"mpg ~ wt + {term}"}})


def test_labels_and_observation_reach_the_lessons(make, tmp_path):
    (tmp_path / "templates").mkdir()
    lesson = "<< dataset.labels.wt.text >>|<< dataset.labels.wt.unit >>|<< dataset.observation[1] >>"
    (tmp_path / "templates" / "words.md.jinja").write_text(lesson)
    data = {
        "path": "mtcars.csv",
        "labels": {"wt": {"label": "weight", "unit": "ton"}},
        "observation": "lorry",
    }
    spec = {"data": data, "models": {"m": "mpg ~ wt"}, "templates": "templates", "sections": ["words"]}
    assert "weight|ton|lorries" in make(spec | {"downloads": ["data"]}).prose.replace("\\", "")
    with pytest.raises(ReportError, match=r"(?s)`labels` names 'mpgs'.*Did you mean 'mpg'"):
        make(spec | {"data": data | {"labels": {"mpgs": "economy"}}})


@pytest.mark.parametrize("after_lesson", [False, True])
def test_a_fold_defines_what_the_authors_listings_use_and_no_more(make, language, after_lesson, tmp_path):
    visible = "print(len(data) * params['k'])" if language == "python" else "print(nrow(data) * params$k)"
    model = "print(models['m'].coef['wt'])" if language == "python" else "print(coef(models$m)[['wt']])"
    chunks = [visible, "#| echo: false\nx = params['SECRET']", *[model] * (not after_lesson)]
    head = "data: mtcars.csv\nmodels: {m: mpg ~ wt}\nparams: {k: 2, SECRET: 1}"
    body = "{{< lesson data >}}\n\n" * after_lesson + "".join(
        f"```{{{language}}}\n{c}\n```\n\n" for c in chunks
    )
    built = make(f"---\n{head}\nlanguage: {language}\n---\n\n{body}", "doc.qmd")
    assert listings(built).count("mtcars.csv") == 1
    assert "SECRET" not in built.text("md")
    for code in (listings(built), built.text("script")):
        printed = run(code, language, tmp_path)
        assert "64" in printed and (after_lesson or "-5.34447" in printed)


def test_a_simulated_factor_from_cut_is_the_same_in_the_code(make, language):
    code = (
        "import pandas as pd\npd.DataFrame({'y': [1, 4, 2, 8, 5, 7], 'band': pd.cut(range(6), [-1, 2, 5])})"
    )
    spec = {"data": {"code": code}, "models": {"m": "y ~ band"}, "sections": ["least-squares"]}
    coefficients = make(spec | {"language": language}).run.results["models"]["m"]["coefficients"]
    # The means are 7/3 and 20/3, and the linear contrast of two levels is (-1, 1) / sqrt(2).
    assert coefficients["band.L"]["estimate"] == pytest.approx(13 / 3 / 2**0.5)


def test_with_no_model_a_gradebook_still_names_nobody(make, tmp_path, language):
    rows = "".join(f"Kim{i} Lee,kim{i}@u.edu,9100{i},{'AB'[i % 2]},{60 + i * i}\n" for i in range(7))
    (tmp_path / "d.csv").write_text(f"Full Name,contact,StudentID,section,final\n{rows}")
    built = make({"data": "d.csv"}, language=language)
    assert not re.search(r"Kim\d|kim\d@|9100\d", "".join(map(built.text, ["json", "script"])) + built.prose)
    assert "Kim1 Lee" not in built.text("html")
    assert re.search(r"B\W+61", built.text())
    assert "Kim1 Lee" in make({"data": "d.csv", "sections": [{"lesson": "data", "columns": "all"}]}).text()


def test_one_code_does_not_hide_another(make, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,4\n5,2\n88,3\n2,7\n99,1\n4,6\n3,3\n")
    with pytest.raises(ReportError, match="x has 88 and 99"):
        make({"data": "d.csv", "models": {"m": "y ~ x"}, "sections": ["summary"]})

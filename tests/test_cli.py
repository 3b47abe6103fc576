import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.errors import Location
from reportgen.publish.failures import explained
from reportgen.publish.starter import choose_variables


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0, **env):
    command = [sys.executable, "-m", "reportgen", *arguments]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=os.environ | env
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if status else done.stdout


def test_version():
    assert reportgen.__version__ in run("--version")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["build"], "FILES"),
        (["build", "a.md", "--to", "htlm"], "Did you mean 'html'?"),
        (["build", "a.md", "-P", "alpha"], "NAME=VALUE"),
        (["lessons", "t-tset"], "Did you mean 't-test'?"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, advice):
    assert advice in run(*arguments, status=2)


def test_new_builds_at_once_and_overwrites_nothing():
    run("new")
    run("build", "spec.yaml")
    assert sorted(os.listdir("build")) == [".reportgen-files", "spec.html"]
    Path("spec.yaml").write_text("mine")
    assert "already exists" in run("new", status=1)
    assert Path("spec.yaml").read_text() == "mine"
    Path("spec.yaml").unlink()
    Path("mtcars.csv").write_text("mine")
    assert "already exists" in run("new", status=1)
    assert (Path("mtcars.csv").read_text(), Path("spec.yaml").exists()) == ("mine", False)


def test_the_lines_that_new_offers_for_homework_work():
    run("new")
    spec = Path("spec.yaml")
    spec.write_text(spec.read_text(encoding="utf-8").replace("# lessons:", "lessons:"), encoding="utf-8")
    run("build", "spec.yaml", "--to", "md")
    assert "Exercise 1" in Path("build/spec.md").read_text(encoding="utf-8")


def test_new_quotes_whatever_the_columns_are_called():
    columns = {"ID": range(8), "R&D: #1": [3, 1, 4, 1, 5, 9, 2, 6], "if": [2, 7, 1, 8, 2, 8, 1, 9]}
    pd.DataFrame(columns | {"fat %": [1.5, 4, 1, 4.2, 2, 1.3, 5, 6]}).to_csv("lab #2.csv", index=False)
    run("new", "lab #2.csv")
    assert "# The columns are ID, `R&D: #1`, `if`, `fat %`\n" in Path("spec.yaml").read_text(encoding="utf-8")
    run("build", "spec.yaml", "--to", "json")
    model = json.loads(Path("build/spec.json").read_text(encoding="utf-8"))["models"]["main"]
    assert list(model["coefficients"]) == ["(Intercept)", "`R&D: #1`", "`if`"]


def test_new_names_data_that_it_cannot_use():
    Path("words.csv").write_text("a,b\nx,y\nz,w\n")
    assert "numbers" in run("new", "words.csv", status=1)
    assert "absent.csv" in run("new", "absent.csv", status=1)
    assert os.listdir() == ["words.csv"]


def test_the_guessed_model_can_be_estimated():
    x = pd.Series([3.0, 1, 4, 1, 5, 9, 2, 6])
    data = pd.DataFrame(
        {
            "student id": x**3,
            "one": 1,
            "x": x,
            "twice": 2 * x,
            "holes": x[:2],
            "y": x**2,
            "flag": x % 2,
            "word": "a",
        }
    )
    assert choose_variables(data) == ("y", ["x", "flag"])
    assert choose_variables(data[["word", "x"]]) == ("x", [])
    assert choose_variables(data[["x"]].assign(group=list("aabbccdd"))) == ("x", ["group"])


def test_lessons_and_schema():
    assert "least-squares" in run("lessons")
    assert "hypothesis" in run("lessons", "t-test")
    assert "models" in json.loads(run("schema"))["properties"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_narrow_console_gets_every_message(encoding):
    Path("β.md").write_text("Words.")
    Path("γ.md").write_text("{{< lesson σ >}}", encoding="utf-8")
    assert "\\u03b3.md:1: " in run("build", "β.md", "γ.md", status=1, PYTHONIOENCODING=encoding)
    assert Path("build/β.html").exists()
    assert "least-squares" in run("lessons", PYTHONIOENCODING=encoding)


def test_a_fault_of_ours_has_a_traceback_only_when_asked(monkeypatch):
    monkeypatch.delenv("REPORTGEN_DEBUG", raising=False)
    with pytest.raises(KeyError) as caught:
        {}["x"]
    message = str(explained(caught.value, Location("a.md", 3)))
    assert message.startswith("a.md:3: unexpected KeyError: 'x'")
    assert "Traceback" not in message
    monkeypatch.setenv("REPORTGEN_DEBUG", "1")
    assert "Traceback" in str(explained(caught.value))

import json
import subprocess
import sys
from pathlib import Path

import pytest

import reportgen


def test_build_returns_its_files_whether_written_or_up_to_date(project):
    project.write("a.md", "Words.")
    for _ in range(2):
        assert reportgen.build(Path("a.md"), output="out", to="md,json") == [
            Path("out/a.md"),
            Path("out/a.json"),
        ]
    assert json.loads(project.read("out/a.json"))["format"] == 1


def test_build_raises_every_fault_after_trying_all(project):
    project.write("good.md", "Words.")
    project.write("bad.md", "\n$\\nosuch$")
    with pytest.raises(reportgen.ReportError) as caught:
        reportgen.build("bad.md", "absent.md", "good.md")
    assert "bad.md:2: " in str(caught.value)
    assert "absent.md:1: " in str(caught.value)
    assert list(project.files()) == ["good.html"]


def test_params_keep_their_types(project):
    params = {"n": 3, "word": "007", "flag": True, "items": [1, "b"], "tiny": 1e-8, "note": "a: #1"}
    front = "params: {n: 1, word: x, flag: false, items: [], tiny: 0.5, note: y}"
    project.write("a.md", f"---\n{front}\n---\n```{{python}}\nprint(dict(params))\n```\n")
    reportgen.build("a.md", to=["md"], params=params)
    assert str(params) in project.read("build/a.md")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_script_needs_no_main_guard(project, method, monkeypatch):
    monkeypatch.setenv("REPORTGEN_START_METHOD", method)
    project.write("a.md", "`{python} 1 + 1`")
    project.write("make.py", "from reportgen import build\nprint('started')\nbuild('a.md')\n")
    done = subprocess.run([sys.executable, "make.py"], capture_output=True, text=True, check=True)
    assert (done.stdout.count("started"), done.stderr) == (1, "")
    assert list(project.files()) == ["a.html"]

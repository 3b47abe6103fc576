import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient

from reportgen.errors import ReportError
from reportgen.markup.nodes import Paragraph, Text
from reportgen.render import render
from reportgen.report import Code, Message, Printed, Table, TableCredit


@pytest.mark.parametrize("format", ["html", "md", "json", "script", "ipynb"])
def test_the_same_report_gives_the_same_bytes(specimen, format):
    assert render(specimen, format, "a") == render(specimen, format, "a")


@pytest.mark.parametrize("format", ["html", "md", "script", "ipynb"])
def test_a_key_and_a_variant_say_what_they_are(make, format):
    assert re.search("Solutions key.*Variant 007", make.text(format, solutions=True, variant="007"))
    assert "Solutions key" not in make.text(format)


def test_results_are_strict_json_at_full_precision(make):
    results = {"models": {"m": {"sigma": float("nan"), "aic": -float("inf"), "df": (1, 0.1 + 0.2)}}}
    got = json.loads(make.text("json", results=results), parse_constant=pytest.fail)
    assert got["format"] == 1
    assert got["models"] == {"m": {"sigma": None, "aic": None, "df": [1, 0.30000000000000004]}}


def test_the_script_runs_whatever_the_headings_hold(make):
    script = make.text(
        "script",
        replace(make.heading(""), children=(Text("a\nraise SystemExit(1)\r\0"),)),
        make.cell(
            Code("python", "x = 2", "x = 2", shown=False), Code("python", "x", "print(math.sqrt(x * 8))")
        ),
        make.cell(Code("python", "never()", "")),
        make.cell(Code("r", "y <- 1", "y <- 1")),
        title="Dummy coding: levels",
        preamble={"python": "import math", "r": "set.seed(1)"},
    )
    done = subprocess.run([sys.executable, "-"], input=script.encode(), capture_output=True, check=True)
    assert done.stdout.strip() == b"4.0"
    assert "R code is left out" in script


def test_the_notebook_is_valid_and_gives_its_own_outputs_again(make, specimen):
    nbformat.validate(nbformat.reads(render(specimen, "ipynb", "a")["a.ipynb"].decode(), 4))
    text = make.text(
        "ipynb",
        make.items(
            "1",
            [
                "First",
                make.cell(Code("python", "x = 3", "x = 3", shown=False), "print(x)", Printed("3\n")),
                "then",
            ],
            ["Second"],
        ),
        make.cell("1 / 0", Message("error", "ZeroDivisionError")),
        make.cell(Code("python", "never()", "")),
        make.box("exercise", make.cell("print(math.factorial(x))", Printed("6\n"))),
        preamble={"python": "import math"},
    )
    stored, fresh = nbformat.reads(text, 4), NotebookClient(nbformat.reads(text, 4)).execute()

    def printed(notebook):
        return [
            o.text for cell in notebook.cells for o in cell.get("outputs", []) if o.get("name") == "stdout"
        ]

    assert printed(fresh) == printed(stored) == ["3\n", "6\n"]
    assert "then\n\n2. Second" in [cell.source for cell in stored.cells]


def test_r_gets_its_own_suffix_and_kernel(make):
    report = make.report(make.cell(Code("r", "x <- 1", "x <- 1")), language="r")
    assert render(report, "script", "a")["a.R"].endswith(b"x <- 1\n")
    assert json.loads(render(report, "ipynb", "a")["a.ipynb"])["metadata"]["kernelspec"]["name"] == "ir"


@pytest.mark.parametrize("wanted", [("script",), ("script", "data")])
def test_a_downloaded_script_reads_the_data_beside_it(make, wanted):
    source = TableCredit("a.csv", "0" * 64, "a.csv", b"x\n1\n")
    reading = Code("python", 'read("a.csv")', 'read("../data/a.csv")', reads_data=True)
    page = make.text("html", make.cell(reading), downloads=wanted, sources=(source,))
    files = {name: b64decode(data) for name, data in re.findall('download="(.*?)" href="[^,]*,(.*?)"', page)}
    assert 'read("a.csv")' in files["notes.py"].decode()
    assert files.get("a.csv") == (source.content if "data" in wanted else None)


@pytest.mark.parametrize("format", ["html", "md"])
def test_figures_go_inside_the_file_or_beside_it(make, format):
    figure = make.figure("F")
    assert list(render(make.report(make.cell(figure)), format, "a b")) == [f"a b.{format}"]
    files = render(make.report(make.cell(figure), embed_resources=False), format, "a b")
    page, image = files
    assert files[image] == figure.data
    assert image.replace(" ", "%20") in files[page].decode()


def test_markdown_keeps_code_math_and_names_from_githubs_parser(make):
    text = make.text(
        "md",
        make.items(
            "a",
            [
                "With $$x$$ then $\\{y\\}$",
                make.cell("s = '''\n\n\n```'''", Table(("a|b",), (("<b>",),), (False,))),
            ],
        ),
        Paragraph((Text("$10-$20 *x*"),), make.where),
        "| a |\n|---|\n| $|t|$ -- b |",
    )
    assert "- a. With\n\n    $$\n    x\n    $$\n\n    then $`\\{y\\}`$\n" in text
    assert "    ````python\n    s = '''\n\n\n    ```'''\n    ````\n" in text
    assert all(
        part in text for part in [r"a\|b", r"\<b\>", r"\$10-\$20 \*x\*", "|---|\n| $\\vert t\\vert$ – b"]
    )


@pytest.mark.parametrize("format", ["html", "md"])
def test_a_template_overrides_one_block(make, tmp_path, format):
    name = f"page.{format}.jinja"
    (tmp_path / name).write_text(
        f'{{% extends "builtin/{name}" %}}{{% block footer %}}STAT 1{{% endblock %}}'
    )
    assert re.search("(?s)Body.*STAT 1", make.text(format, "Body", templates=str(tmp_path)))


@pytest.mark.parametrize(
    "fault", ["{{ nothing }}", "{% if %}", '{% include "none" %}', '{% extends "page.html.jinja" %}']
)
def test_a_fault_in_a_template_is_located(make, tmp_path, fault):
    (tmp_path / "page.html.jinja").write_text(f"\n{fault}")
    with pytest.raises(ReportError, match=r"page.html.jinja:2: this template fails"):
        make.text("html", templates=str(tmp_path))

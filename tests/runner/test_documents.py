import re
import subprocess
import sys

import pytest

from reportgen import build
from reportgen.errors import ReportError
from reportgen.report import Cell

FRONT = "---\ndata: mtcars.csv\nmodels: {m: mpg ~ wt}\nhypotheses: {h: wt = 0}\nparams: {k: 3}\n---\n"


def chunk(code, *options, language="python"):
    return "\n".join([f"```{{{language}}}", *(f"#| {option}" for option in options), code, "```", ""])


def fault(make, text, **options):
    with pytest.raises(ReportError) as caught:
        make(text, "doc.md", **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("option", "code_shown", "printed", "warned"),
    [
        ("echo: true", True, True, True),
        ("echo: false", False, True, True),
        ("eval: false", True, False, False),
        ("output: false", True, False, False),
        ("include: false", False, False, False),
        ("warning: false", True, True, False),
    ],
)
def test_chunk_options(make, option, code_shown, printed, warned):
    page = make(chunk("import warnings\nprint(6 * 7)\nwarnings.warn('a' + 'b')", option), "doc.md").text()
    assert ("6 * 7" in page, "42" in page, "Warning: ab" in page) == (code_shown, printed, warned)


def test_a_chunk_overrides_the_defaults(make):
    page = make(
        "---\nexecute: {echo: false}\n---\n" + chunk("a = 1") + chunk("b = 2", "echo: true"), "doc.md"
    ).text()
    assert "a = 1" not in page
    assert "b = 2" in page


def test_captions_labels_and_generated_markdown(make):
    text = (
        FRONT
        + chunk(
            "import matplotlib.pyplot as plt\nplt.plot(data.wt)",
            "label: fig-w",
            "fig-cap: All `{python} len(data)`",
            "fig-alt: Weights",
        )
        + chunk("data.head(2)", "label: tbl-two", "tbl-cap: Two cars")
        + chunk("print('Made *here*: $x^2$')", "output: asis")
        + "See @fig-w and @tbl-two."
    )
    built = make(text, "doc.md")
    assert built.outputs("Figure")[0].alt == "Weights"
    assert all(
        words in built.prose for words in ("All 32", "Two cars", "Made *here*: $x^2$", "[Figure", "[Table")
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("`{python} 1.3e-10`", "1.3e-10"),
        ("$`{python} 1.3e-10`$", r"$1.3 \times 10^{-10}$"),
        ("$`{python} f'{1.3e-10:.2e}'`$", r"$1.30 \times 10^{-10}$"),
        ("`{python} 2 / 3`", "0.6666667"),
        ("`{python} params['k']` and `{python} hypotheses['h'].df`", "3 and 30"),
        ("$`{python} [[1, 2.5], [3, 4]]`$", r"\begin{bmatrix} 1 & 2.5 \\ 3 & 4 \end{bmatrix}"),
        (r"$`{python} -2`^2 + \sqrt`{python} 16`$", r"$(-2)^2 + \sqrt{16}$"),
        ("$`{python} 'mpg'`$", r"\text{mpg}"),
        ("# Of `{python} models['m'].n` cars", "Of 32 cars"),
    ],
)
def test_live_values(make, text, shown):
    assert shown in make(FRONT + text, "doc.md").prose


def test_a_live_string_stays_text_and_the_title_sees_the_chunks(make):
    built = make(
        "---\ntitle: Lab `{python} n`\n---\n" + chunk("n = 4", "echo: false") + "`{python} '<i>*a*</i>'`",
        "doc.md",
    )
    assert "<title>Lab 4</title>" in built.text("html")
    assert "&lt;i&gt;*a*&lt;/i&gt;" in built.text("html")


def test_a_claim_fails_at_its_line_and_shows_the_values(make):
    claim = "Intro.\n[Heavy cars go {}.]{{claim=\"models['m'].coef['wt'] {} 0\"}}"
    assert "Heavy cars go less far." in make(FRONT + claim.format("less far", "<"), "doc.md").prose
    message = fault(make, FRONT + claim.format("further", ">"))
    assert message.startswith('doc.md:8: this is no longer true: "Heavy cars go further."')
    assert "models['m'].coef['wt'] = -5.344472" in message  # R: coef(lm(mpg ~ wt, mtcars))
    assert "neither True nor False" in fault(make, FRONT + "[All.]{claim=\"data['wt'] > 0\"}")


def test_an_exception_is_at_the_authors_line(make):
    assert fault(make, FRONT + chunk("x = 1\n1 / 0", "echo: true")).startswith("doc.md:10: ZeroDivisionError")


def test_lessons_and_the_authors_code_leave_each_other_alone(make, language):
    change = (
        "data = data[data.cyl > 4]\nX = None"
        if language == "python"
        else "data <- subset(data, cyl > 4)\nX <- NULL"
    )
    count = "`{python} len(data)`" if language == "python" else "`r nrow(data)`"
    text = FRONT + "{{< lesson r-squared >}}\n" + chunk(change, language=language)
    text += "{{< lesson t-test >}}\nNow " + count + "."
    built = make(text, "doc.md", language=language)
    assert "Now 21." in built.prose
    assert "with 30 degrees of freedom" in built.prose
    assert "Set-up, which the code below needs" in built.prose


def test_a_lesson_does_not_take_over_the_authors_variables(make, language, tmp_path):
    lesson = "{{< lesson r-squared >}}\n"
    live = f"We have `{{{language}}} n` and `{{{language}}} df_residual`.\n"
    text = (
        FRONT
        + chunk("n = 5", language=language)
        + lesson
        + live
        + lesson
        + chunk("print(n * 111)", language=language)
    )
    built = make(text, "doc.md", language=language)
    assert "We have 5 and 30." in built.prose
    assert built.printed.endswith("555")
    assert script_prints(built, tmp_path).endswith("555")


def script_prints(built, tmp_path):
    (tmp_path / "script").write_text(built.text("script"), encoding="utf-8")
    command = "Rscript" if built.report.language == "r" else sys.executable
    return subprocess.check_output([command, "script"], text=True).strip()


def test_the_author_may_mask_builtins_and_change_the_data_in_place(make, tmp_path):
    text = FRONT + chunk("len = 2\ndata['wt'] *= 1000") + "{{< lesson r-squared >}}\n"
    built = make(text + chunk("print(len, data['wt'].max())"), "doc.md")
    assert built.printed.splitlines()[-1] == script_prints(built, tmp_path).splitlines()[-1] == "2 5424.0"


def test_a_script_survives_the_clearing_of_rs_workspace(make, rscript, tmp_path):
    lesson = "{{< lesson r-squared >}}\n"
    text = FRONT + chunk("n <- 1", language="r") + lesson + chunk("rm(list = ls())", language="r") + lesson
    built = make(text, "doc.md", language="r")
    assert script_prints(built, tmp_path).split() == built.printed.split()


def test_a_script_simulates_and_derives_as_the_page_did(make, tmp_path):
    code = "import numpy as np, pandas as pd\ny = np.random.rand(params['n'])\n"
    code += "pd.DataFrame({'x': y + np.random.rand(9), 'y': y})"
    spec = {
        "data": {"code": code, "derive": {"x": "2 * x"}},
        "models": {"m": "y ~ x"},
        "params": {"n": 9},
        "sections": [{"code": "y = y[:2]; print(data.x.sum())"}, "summary", {"code": "print(len(y))"}],
    }
    built = make(spec)
    assert set(built.printed.splitlines()) <= {"", *script_prints(built, tmp_path).splitlines()}
    assert built.printed.endswith("\n2")


def test_quotations_have_a_greatest_depth(make):
    with pytest.raises(ReportError, match=r"doc\.md:3: blocks are nested"):
        make("A\n\n" + "> " * 2000 + "B", "doc.md").text()


def test_unshown_code_does_not_split_a_list(make):
    item = "1. One\n\n" + "".join(f"   {line}\n" for line in chunk("len(data)").splitlines())
    assert make(FRONT + item + "\n2. Two", "doc.md").text("html").count("<ol") == 1


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"A \textbf{bold $x$} word", "<strong>bold <math"),
        ('# Red {style="color: red"}', "Red</"),
        ("`lm`{.r} fits", "<code>lm</code> fits"),
        ("$x^`{Python}6*2`$", "<mn>12</mn></msup>"),
        ("---\nabstract:\xa0In *brief*.\n---\nText", "In <em>brief</em>."),
        ("- [x] done", "☒ done"),
        ("<pre>\n$a$ \\[\n</pre>", "$a$ \\["),
        ("\\providecommand{\\E} {q}\n\n$\\E$", "<mi>q</mi>"),
        ("::: hidden\nGone $$\\def\\E{q}$$\n:::\n$\\E$", "<mi>q</mi>"),
        ("---\nheader-includes:\n- \\usepackage{bm}\n- \\newcommand{\\E}{q}\n---\n$\\E$", "<mi>q</mi>"),
        ("$$x$$ {#eq-a}\n\nNumber [-@eq-a]", ">1</a>"),
        ("```{css, echo=FALSE}\np { top: 0 }\n```", "<style>\np { top: 0 }\n</style>"),
        ("```{bash, eval=FALSE}\nmkdir\n```", "mkdir"),
    ],
)
def test_text_as_handouts_have_it(make, text, shown):
    page = make(text, "doc.md").text("html")
    assert shown in page
    assert "Gone" not in page


def test_a_parameter_called_data_is_only_a_parameter(make):
    assert (
        "Of b."
        in make("---\nparams: {data: a}\n---\nOf `{python} params['data']`.", "doc.md", data="b").prose
    )


def test_the_script_defines_what_the_authors_code_uses(make, tmp_path):
    built = make(FRONT + chunk("print(len(data), params['k'], models['m'].n, hypotheses['h'].df)"), "doc.md")
    assert script_prints(built, tmp_path) == built.printed == "32 3 32 (30,)"


SIMULATED = {
    "data": {
        "code": "import numpy as np, pandas as pd\nx = np.random.normal(size=30)\n"
        "pd.DataFrame({'x': x, 'g': ['b', 'A', 'c'] * 10, 'y': x + np.random.normal(size=30)})"
    },
    "models": {"m": "y ~ x + g"},
}


def test_simulated_data_are_seeded_and_shown(make, language):
    first, again, other = (make(SIMULATED, language=language, seed=seed) for seed in "112")
    assert first.text("html") == again.text("html")
    assert first.run.results != other.run.results
    assert "data = pd.DataFrame({'x': x" in first.text()


def test_each_model_reads_its_own_dataset(make, language):
    spec = {
        "datasets": {"cars": "mtcars.csv", "body fat": {"path": "bodyfat.csv", "where": "Height > 30"}},
        "models": {"a": "mpg ~ wt", "b": {"formula": "bodyfat ~ Height", "data": "body fat"}},
    }
    built = make(spec, language=language)
    assert [model["n"] for model in built.run.results["models"].values()] == [32, 251]
    assert "The filter removes 1. That leaves 251." in built.prose


def test_a_students_page_reads_the_students_file(make, language, tmp_path):
    spec = {
        "data": {"path": "mtcars.csv", "sample": 20, "factors": {"cyl": [8, 6, 4]}},
        "models": {"m": "mpg ~ wt + cyl"},
    }
    ann, bo = (make(spec, variant=name, language=language) for name in ("ann", "bo"))
    assert ann.run.results != bo.run.results
    assert list(ann.run.results["models"]["m"]["coefficients"])[2:] == ["cyl6", "cyl4"]
    assert '"doc-ann.csv"' in ann.text()
    assert "mtcars" not in ann.text()
    assert ann.run.files["doc-ann.csv"].count(b"\n") == 21


def test_the_author_hears_of_an_outlying_row_on_the_console(make):
    built = make(
        {
            "data": "bodyfat.csv",
            "models": {"m": "bodyfat ~ Weight + Height + Abdomen"},
            "sections": ["summary"],
        }
    )
    assert any("row 42 (Height = 29.5) has leverage 0.67" in notice for notice in built.run.notices)
    assert "has leverage 0.67" not in built.text()


@pytest.mark.parametrize("first", ["titel: A", "models: {m: mpg ~ wgt}"])
def test_faults_of_the_text_come_with_the_others(make, tmp_path, first):
    text = f"---\ndata: mtcars.csv\n{first}\n---\n$\\nosuch$\n\nSee @fig-absent and @fig-a.\n"
    (tmp_path / "doc.md").write_text(text + chunk("1", "label: fig-a"))
    with pytest.raises(ReportError) as caught:
        build("doc.md")
    assert re.findall(r"(?m)^doc\.md:(\d+): ", str(caught.value)) == ["3", "5", "7"]


def test_set_up_is_folded_and_what_a_lesson_teaches_is_not(make):
    built = make(
        FRONT + "{{< lesson least-squares >}}\n" + chunk("k = 1") + "{{< lesson t-test >}}", "doc.md"
    )
    cells = [block for block in built.report.blocks if isinstance(block, Cell)]

    def folds(code):
        return [
            cell.fold for cell in cells if any(code in getattr(out, "source", "") for out in cell.outputs)
        ]

    assert folds("beta_hat = ") == [None, "closed"]
    assert folds("y_hat = ") == ["closed"]

"""An instructor's choice of parts, words and notation. Numbers are R 4.2's, from lm(mpg ~ wt, mtcars)."""

import json
import re

import pytest
from click.testing import CliRunner

from reportgen.cli.commands import commands
from reportgen.errors import ReportError
from reportgen.lessons.subject import Refusal
from reportgen.lessons.writing.arithmetic import worked
from reportgen.resources import TEMPLATES

SPEC = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "hypotheses": {"slope": "wt = 0"}}
T_STATISTIC, SLOPE = "-9.559", "-5.344"
FORMATS = ("html", "md", "json", "script", "ipynb")


def files(built):
    return re.sub(r"base64,[\w+/=]+", "", "".join(map(built.text, FORMATS)))


def test_a_hidden_parts_results_are_in_no_file(make, language):
    built = make(SPEC | {"sections": [{"lesson": "t-test", "show": ["theory"]}]}, language=language)
    assert "standard error" in built.prose
    assert not re.search(f"{T_STATISTIC}|{SLOPE}|t_stat", files(built))
    assert json.loads(built.text("json"))["hypotheses"] == {}


def test_the_results_file_lists_what_a_shown_part_prints(make):
    results = json.loads(make(SPEC | {"sections": [{"lesson": "summary", "show": ["library"]}]}).text("json"))
    assert (list(results["models"]), list(results["hypotheses"])) == (["m"], [])


def test_an_exam_key_has_the_working_and_no_code(make):
    key = {"lesson": "t-test", "show": ["by-hand", "conclusion"], "echo": False, "solution": True}
    spec = SPEC | {"sections": [{"text": "Test the slope."}, key]}
    assert T_STATISTIC not in files(make(spec))
    prose = make(spec, solutions=True).prose
    assert rf"\sqrt{{0.033694}}}} = {T_STATISTIC}" in prose
    assert "```python" not in prose
    assert "so we reject" in prose


def test_a_lessons_choice_outranks_the_documents_and_a_name_its_kind(make):
    sections = [{"lesson": "t-test", "hide": ["theory"], "add": ["hypotheses", "plot"]}]
    built = make(
        SPEC | {"lessons": {"hide": ["plot", "library"], "add": ["derivation"]}, "sections": sections}
    )
    assert "We test" in built.prose
    assert "An estimate varies" not in built.prose
    assert "Why the statistic has" in built.prose
    assert len(built.outputs("Figure")) == 1
    assert "hypothesis(" not in built.prose


def test_the_documents_choice_outranks_the_default_outline(make):
    assert "uncorrected" not in make(SPEC).prose
    assert "uncorrected" in make(SPEC | {"lessons": {"add": ["uncorrected-table"]}}).prose


def test_a_replaced_part_has_the_authors_words_and_variables(make):
    replace = {
        "verdict": "So `{python} n` and $t = `{python} hypotheses['slope'].statistic`$, << not Jinja >>."
    }
    prose = make(SPEC | {"sections": [{"code": "n = 7"}, {"lesson": "t-test", "replace": replace}]}).prose
    assert "So 7 and $t = -9.559044$" in prose
    assert "not Jinja" in prose
    assert "so we reject" not in prose


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            "sections:\n  - lesson: t-test\n    hide: [verdic]",
            r"doc.yaml:5: 'verdic' is neither.*\n.*'verdict'",
        ),
        ("sections:\n  - lesson: t-test\n    replace: {by-hand: x}", "doc.yaml:5: 'by-hand' is not a part"),
        ("lessons:\n  hide: [plots]", r"doc.yaml:4: 'plots' is neither.*\n.*'plot'"),
    ],
)
def test_a_mistyped_part_is_an_error_at_its_line(make, text, error):
    with pytest.raises(ReportError, match=error):
        make(f"data: mtcars.csv\nmodels: {{m: mpg ~ wt}}\n{text}")


@pytest.mark.parametrize(
    "keys",
    [{"lessons": {"show": ["conclusion"]}}, {"lessons": {"echo": False}}, {"notation": {"matrices": False}}],
)
def test_a_fold_defines_the_variables_that_an_authors_chunk_uses(make, language, keys):
    code = (
        "print(round(beta_hat[1], 4), X.shape[1])"
        if language == "python"
        else "cat(round(beta_hat[2], 4), ncol(X))"
    )
    front = json.dumps(SPEC | keys)
    built = make(
        f"---\n{front}\n---\n{{{{< lesson t-test >}}}}\n\n```{{{language}}}\n{code}\n```\n",
        "doc.md",
        language=language,
    )
    assert built.printed.endswith("-5.3445 2")
    assert re.search(r"which the code below needs</summary>((?!</details>).)*beta_hat (=|<-)", built.prose)


def test_a_part_that_needs_matrices_says_so(make):
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt + hp"}, "notation": {"matrices": False}}
    with pytest.raises(Refusal, match="the lesson 't-test' needs matrices"):
        make(spec | {"sections": ["t-test"]})


@pytest.mark.parametrize("formula", ["mpg ~ wt", "mpg ~ factor(cyl)", "mpg ~ wt + hp"])
def test_the_default_outline_can_do_without_matrices(make, language, formula):
    tests = {"all": "all slopes", "first": "(Intercept) = 0"}
    spec = {
        "data": "mtcars.csv",
        "models": {"m": formula},
        "hypotheses": tests,
        "notation": {"matrices": False},
    }
    prose = make(spec, language=language).prose
    assert prose.count("so we reject") == 2
    assert not re.search(r"\bX\b|\\top|matri", prose)


def test_each_symbol_is_defined_once_in_any_order(make):
    prose = make(
        SPEC | {"sections": [{"lesson": name, "show": ["by-hand"]} for name in ("r-squared", "f-test")]}
    ).prose
    assert prose.count("is the residual sum of squares") == prose.count("$p$ is the number of slopes") == 1


def test_the_words_alone_can_be_replaced(make, tmp_path):
    text = (TEMPLATES / "lessons/t-test/text.md.jinja").read_text(encoding="utf-8")
    (tmp_path / "mine/t-test").mkdir(parents=True)
    (tmp_path / "mine/t-test/text.md.jinja").write_text(
        text.replace("For these data", "Pour ces données"), "utf-8"
    )
    built = make(SPEC | {"templates": "mine", "sections": ["t-test"]})
    assert "Pour ces données" in built.prose
    assert "t_stat" in [check.label for check in built.report.checks]


@pytest.mark.parametrize(("shown", "outcome"), [("rmse", "ticked"), ("2 * rmse", "fails"), ("e[0]", "plain")])
def test_a_one_file_lesson_gets_a_tick_only_for_what_it_displays(make, tmp_path, shown, outcome):
    (tmp_path / "mine").mkdir()
    lesson = '<< setup("residuals") >>\n\n```{python}\nrmse = np.sqrt(e @ e / n)\nSHOWN\n```\n'
    lesson += '<< check("rmse", (fit.rss / fit.n) ** 0.5) >>\n'
    (tmp_path / "mine/rmse.md.jinja").write_text(lesson.replace("SHOWN", shown), encoding="utf-8")
    spec = SPEC | {"templates": "mine", "sections": ["rmse"]}
    if outcome == "fails":
        with pytest.raises(ReportError, match="displays something other than the value that is checked"):
            make(spec)
    else:
        assert ("✓" in make(spec).prose) == (outcome == "ticked")


def test_checks_can_be_left_off_the_page_and_still_run(make):
    built = make(SPEC | {"checks": False})
    assert built.report.checks
    assert not re.search("✓|Checks", built.text("html") + built.text())


def test_a_page_that_imports_reportgen_says_how_to_get_it(make):
    assert "pip install" in make(SPEC).text("html")
    assert "pip install" not in make(SPEC | {"library": "statsmodels"}).text("html")


def test_the_command_lists_a_lessons_parts():
    assert re.search(r"verdict +conclusion", CliRunner().invoke(commands, ["lessons", "t-test"]).output)


def test_worked_arithmetic_takes_the_digits_that_a_difference_needs():
    gap = worked(lambda a, b: a - b, a=1571.6812345, b=1571.5444321)
    assert (gap.a.tex, gap.b.tex, gap.result.tex) == ("1571.6812", "1571.5444", "0.1368")


def test_an_authors_variables_do_not_shadow_those_of_statsmodels_formulas(make):
    front = "---\ndata: mtcars.csv\nlibrary: statsmodels\nmodels: {m: mpg ~ factor(cyl) + I(wt^2)}\n---\n"
    text = "```{python}\nC, I = 20, 3\n```\n{{< lesson summary show=[library] >}}\n\nSum `{python} C + I`."
    built = make(front + text, "a.qmd")
    assert "C(cyl)[T.6]" in built.text()
    assert "Sum 23." in built.text()

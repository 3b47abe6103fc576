import subprocess
import sys

import pytest

from reportgen.errors import ReportError

LAB = """
---
data: mtcars.csv
models: {open: mpg ~ wt, secretmodel: mpg ~ qsec}
hypotheses: {secrettest: {h0: qsec = 0, model: secretmodel}}
downloads: [script, notebook]
---
```{python}
import numpy as np
rng = np.random.default_rng(3)
models["open"].n
```
::: exercise
Find it.
:::

::: solution
## Secret heading
Secret text.[^note] $secret$
```{python}
#| fig-cap: Secret caption
#| fig-alt: Secret alt
import matplotlib.pyplot as plt
secret = np.random.normal(size=3) + rng.normal()
plt.plot(secret)
```
{{< lesson t-test >}}
:::

[^note]: Secret footnote.

{{< lesson summary model=secretmodel solution=true >}}

{{< lesson r-squared >}}

```{python}
print(np.random.normal(), rng.normal())
```
"""


@pytest.mark.parametrize("format", ["html", "md", "json", "script", "ipynb"])
def test_no_trace_of_a_solution_in_the_students_files(make, format):
    text = make(LAB, "lab.md").text(format).lower()
    assert not [word for word in ("secret", "t-test", "t_stat", "~ qsec") if word in text]


def test_the_key_adds_the_solutions_and_shifts_no_draw(make):
    student, key = make(LAB, "lab.md"), make(LAB, "lab.md", solutions=True)
    assert all(
        words in key.text("html") for words in ("Secret heading", "Secret footnote", "Secret alt", "t_stat")
    )
    assert key.outputs("Printed")[-1] == student.outputs("Printed")[-1]
    assert list(key.run.results["models"]) == ["open", "secretmodel"]
    assert list(student.run.results["models"]) == ["open"]


def test_a_solution_that_changes_a_variable_fails_the_key(make):
    text = "```{python}\nx = 1\n```\n::: solution\n```{python}\nx = 2\n```\n:::\n\nSo x is `{python} x`.\n"
    assert "So x is 1." in make(text, "lab.md").prose
    with pytest.raises(ReportError) as caught:
        make(text, "lab.md", solutions=True)
    assert str(caught.value).splitlines()[:3] == [
        "lab.md:10: a solution changes what is shown here",
        "  students see: 1",
        "  the key shows: 2",
    ]
    assert "lab.md:4" in caught.value.fix


def fenced(code, language="python"):
    return f"```{{{language}}}\n{code}\n```\n"


def solution(text):
    return f"::: solution\n{text}\n:::\n"


@pytest.mark.parametrize(
    ("inside", "after"),
    [
        ("import helper; helper.k = 2", "import helper; helper.k"),
        ("data['wt'] *= 2", "data['wt'].max()"),
        ("import numpy as np; np.set_printoptions(precision=2)", "data['wt'].to_numpy() / 3"),
        ("import pandas as pd; pd.set_option('display.max_rows', 4)", "print(data)"),
        ("import matplotlib.pyplot as plt; plt.style.use('ggplot')", "data['wt'].plot()"),
    ],
)
def test_any_lasting_change_fails_the_key(make, tmp_path, inside, after):
    (tmp_path / "helper.py").write_text("k = 1")
    text = "---\ndata: mtcars.csv\n---\n" + solution(fenced(inside)) + fenced(after)
    with pytest.raises(ReportError, match=r"lab\.md:11: a solution changes"):
        make(text, "lab.md", solutions=True)


def test_clocks_addresses_and_modules_are_not_blamed_on_a_solution(make, tmp_path):
    (tmp_path / "helper.py").write_text("calls = []")
    steady = fenced("import helper, time\nhelper.calls.append(1)\nprint(helper.calls, lambda: 1)")
    key = make(solution("A") + steady + fenced("time.perf_counter_ns()"), "lab.md", solutions=True)
    assert key.printed.startswith("[1] <function <lambda>>")
    assert [notice.split()[0] for notice in key.run.notices] == ["lab.md:10"]


def test_a_solution_may_change_the_data_before_a_lesson(make, language):
    change = "data['wt'] *= 2" if language == "python" else "data$wt <- 2 * data$wt"
    text = "---\ndata: mtcars.csv\nmodels: {m: mpg ~ wt}\n---\n{{< lesson data >}}\n"
    text += solution(fenced(change, language)) + "{{< lesson summary >}}"
    key = make(text, "lab.md", solutions=True, language=language)
    assert "-5.3445" in key.printed  # R: lm(mpg ~ wt, mtcars)
    assert not [notice for notice in key.run.notices if "another result" in notice]


def test_the_keys_script_draws_what_its_page_shows(make, language, tmp_path):
    start, draw = ("1", "rnorm(1)")
    if language == "python":
        start, draw = "import numpy as np; rng = np.random.default_rng(2)", "np.random.rand() + rng.random()"
    shown = fenced(f"print(round({draw}, 5))", language)
    text = fenced(start, language) + f"`{{{language}}} {draw}`\n" + shown + solution(shown) + shown
    key = make(text, "lab.md", solutions=True)
    (tmp_path / "script").write_text(key.text("script"), encoding="utf-8")
    command = "Rscript" if language == "r" else sys.executable
    assert subprocess.check_output([command, "script"], text=True).strip() == key.printed


def test_a_solutions_footnotes_and_links_are_its_own(make):
    inside = solution("In[^1] [it]\n\n[^1]: Secret.\n\n[it]: secret.html")
    page = make(inside + "Out[^1] [it]\n\n[^1]: Open.", "lab.md", solutions=True).prose
    assert all(words in page for words in ("In[^S1] [it](secret.html)", "[^1]: Open.", "[^S1]: Secret."))
    assert page.count("secret.html") == 1


def test_the_script_defines_nothing_that_only_a_comment_names(make):
    front = "---\ndata: mtcars.csv\ndatasets: {secret: bodyfat.csv}\n"
    front += "models: {a: mpg ~ wt, secret: mpg ~ hp}\nparams: {k: 1, secret: 2}\n---\n"
    code = fenced("models['a'].n, params.get('k')  # the models and params")
    assert "secret" not in make(front + code + solution("A"), "lab.md").text("script")


def test_r_code_cannot_mark_later_chunks_as_solutions(make, rscript):
    with pytest.raises(ReportError, match="shown to students"):
        make(fenced("knitr::opts_chunk$set(solution = TRUE)", "r") + fenced("1", "r"), "lab.Rmd")


def test_any_section_can_be_a_solution(make):
    sections = [{"text": "Open."}, {"heading": "Secret", "lesson": "r-squared", "solution": True}]
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "sections": sections}
    assert "Secret" not in make(spec).text()
    assert "75.3%" in make(spec, solutions=True).text()


def test_r_draws_in_a_solution_shift_nothing(make, rscript):
    text = "::: solution\n```{r}\nrnorm(5)\n```\n:::\n\n`r rnorm(1)`\n"
    assert make(text, "lab.Rmd", solutions=True).run.outcomes[-1] == make(text, "lab.Rmd").run.outcomes[-1]

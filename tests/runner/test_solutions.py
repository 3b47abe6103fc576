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


def test_any_section_can_be_a_solution(make):
    sections = [{"text": "Open."}, {"heading": "Secret", "lesson": "r-squared", "solution": True}]
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "sections": sections}
    assert "Secret" not in make(spec).text()
    assert "75.3%" in make(spec, solutions=True).text()


def test_r_draws_in_a_solution_shift_nothing(make, rscript):
    text = "::: solution\n```{r}\nrnorm(5)\n```\n:::\n\n`r rnorm(1)`\n"
    assert make(text, "lab.Rmd", solutions=True).run.outcomes[-1] == make(text, "lab.Rmd").run.outcomes[-1]

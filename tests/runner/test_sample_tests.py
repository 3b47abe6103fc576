"""A `test` is a hypothesis like any other."""

import json

import pytest

from reportgen import kernels
from reportgen.errors import Location, ReportError
from reportgen.publish.answers import answers_csv
from reportgen.publish.changes import flips

DOCUMENT = """
---
data: mtcars.csv
datasets: {teeth: toothgrowth.csv}
hypotheses:
  mean: {test: one-sample, of: mpg, value: 18}
  supp: {test: two-sample, of: len ~ supp, data: teeth, pooled: true, alternative: greater, subset: dose < 2}
  fit: {test: chi-square, of: cyl, value: {4: 1, 6: 1, 8: 2}}
---

[The p-value]{claim="hypotheses['supp'].rejected"} is `{python} round(hypotheses["mean"].p_value, 4)`.

```{python}
print(hypotheses["supp"], hypotheses["fit"])
```
"""


def test_it_serves_live_values_claims_and_scripts(make):
    built = make(DOCUMENT, "doc.qmd")
    assert "is 0.0588." in built.prose  # t.test(mtcars$mpg, mu = 18)
    with kernels.start("python", seed=1, digits=7) as kernel:
        printed = kernel.run(built.text("script"), Location("script"))
    assert built.printed.strip() in "".join(getattr(each, "text", "") for each in printed)


def test_it_is_in_the_results_the_answers_and_the_flips(make):
    before, after = (
        json.loads(make(DOCUMENT, "doc.qmd", alpha=alpha).text("json")) for alpha in ("0.05", "0.1")
    )
    assert [line.split("'")[1] for line in flips(before, after)] == ["mean"]
    header, row = answers_csv({"a": before}, {}).decode().splitlines()
    assert float(dict(zip(header.split(","), row.split(","), strict=False))["mean.estimate"]) == 20.090625


def test_its_columns_are_used_and_are_searched_for_codes(make, tmp_path):
    (tmp_path / "t.csv").write_text("age,secret,height\n21,a,170\n25,b,-99\n23,c,165\n30,d,181\n28,e,177\n")
    spec = {"data": "t.csv", "sections": ["data"]}
    assert "secret" not in make(spec | {"hypotheses": {"h": {"test": "one-sample", "of": "age"}}}).text()
    with pytest.raises(ReportError, match="height has -99"):
        make(spec | {"hypotheses": {"h": {"test": "one-sample", "of": "height"}}})


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("{test: one-sample}", "needs 'of'"),
        ("{test: anova, of: mpg}", "one-sample"),
        ("{test: one-sample, of: mpg, pooled: true}", "takes no 'pooled'"),
        ("{test: chi-square, of: cyl, alternative: less}", "takes no 'alternative'"),
        ("{test: one-sample, of: mpg, h0: wt = 0}", "takes no 'h0'"),
        ("{test: proportion, of: am, value: 30%}", "write a number"),
        ("{test: one-sample, of: mpg, data: other}", "no dataset 'other'"),
        ("{test: one-sample, of: mgp}", "mpg"),
        ("{h0: wt = 0, value: 3}", "belongs to a 'test'"),
    ],
)
def test_a_mistake_is_located(make, given, words):
    with pytest.raises(ReportError, match=words) as error:
        make(f"data: mtcars.csv\nhypotheses:\n  h: {given}\n")
    assert "doc.yaml:3" in str(error.value)


def test_a_lesson_about_a_model_points_to_the_right_one(make):
    spec = {
        "data": "mtcars.csv",
        "models": {"m": "mpg ~ wt"},
        "hypotheses": {"h": {"test": "one-sample", "of": "mpg"}},
    }
    with pytest.raises(ReportError, match="Use the lesson 'one-sample'"):
        make(spec | {"sections": [{"lesson": "t-test", "hypothesis": "h"}]})

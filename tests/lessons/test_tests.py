"""The lessons t-test and f-test, on every form of hypothesis."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError

MODELS = {
    "m": {"formula": "mpg ~ wt + hp + factor(cyl)"},
    "fewer": {"formula": "mpg ~ wt"},
    "linear": {"formula": "mpg ~ wt + hp + cyl"},
    "origin": {"formula": "mpg ~ 0 + wt"},
}
HYPOTHESES = {
    "less": {"h0": "wt = -1", "alternative": "less"},
    "greater": {"h0": "wt = -1", "alternative": "greater", "alpha": 0.1},
    "contrast": "2*wt - hp/4 = 1",
    "intercept": "(Intercept) = 30",
    "term": "factor(cyl) = 0",
    "with intercept": "(Intercept) = hp = 0",
    "general": "wt = -3, factor(cyl)6 = factor(cyl)8",
    "columns": {"model": "m", "against": "fewer"},
    "span": {"model": "linear", "against": "m"},
    "origin": {"model": "m", "against": "origin"},
}


@pytest.mark.parametrize("weights", [{}, {"weights": "1 / disp"}])
@pytest.mark.parametrize(
    "notation", [{}, {"p-counts-intercept": True, "vectors": "bold", "transpose": "prime"}]
)
def test_every_form_is_derived_and_checked(make, language, weights, notation):
    models = {name: model | weights for name, model in MODELS.items()}
    spec = {"data": "mtcars.csv", "models": models, "hypotheses": HYPOTHESES, "notation": notation}
    built = make(spec, language=language)
    assert {check.subject for check in built.report.checks if check.label == "p_value"} == set(HYPOTHESES)
    assert "<merror" not in built.text("html")


@pytest.mark.parametrize(
    ("hypothesis", "words"),
    [
        ("wt = 0", "so we reject $H_0$. The data are evidence that the coefficient of `wt` is less than $0$"),
        (
            {"h0": "wt = 0", "alternative": "greater"},
            "so we do not reject $H_0$. The estimate, $-5.344$, lies on the other side",
        ),
        ("wt = -9", "is greater than $-9$"),
    ],
)
def test_the_conclusion_follows_the_numbers(make, hypothesis, words):
    spec = {
        "data": "mtcars.csv",
        "models": {"m": "mpg ~ wt"},
        "hypotheses": {"h": hypothesis},
        "sections": ["t-test"],
    }
    assert words in make(spec).prose


def test_a_p_value_that_underflows_is_never_zero_on_the_page(make, language):
    x = np.arange(2000.0)
    pd.DataFrame({"x": x, "y": x + np.sin(x)}).to_csv("line.csv", index=False)
    built = make(
        {"data": "line.csv", "models": {"m": "y ~ x"}, "hypotheses": {"t": "x = 0", "F": "all slopes"}},
        language=language,
    )
    assert (
        built.printed.count("p_value < 1e-300") >= built.prose.count("p-value is less than $10^{-300}$") == 2
    )
    assert not re.search(r"p(_value)? = 0\b(?!\.)", built.prose)
    assert built.run.results["hypotheses"]["t"]["p_value"] == 0


def test_nested_models_share_their_rows(make, language):
    table = pd.read_csv("mtcars.csv")
    table.assign(hp=table.hp.mask(table.index < 3), w=table.wt.mask(table.index > 29)).to_csv(
        "holes.csv", index=False
    )
    models = {"m": "mpg ~ wt + hp", "small": "mpg ~ w"}
    built = make(
        {"data": "holes.csv", "models": models, "hypotheses": {"h": {"against": "small"}}}, language=language
    )
    assert "refitted on the 27 observations that they share" in built.prose


def test_a_lesson_says_why_it_cannot_apply(make):
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt + hp"}, "hypotheses": {"h": "all slopes"}}
    for section, words in [
        ({"lesson": "t-test", "hypothesis": "h"}, "'h' is an F-test"),
        ({"lesson": "simple-regression"}, "one predictor"),
        ({"lesson": "summary", "model": "mm"}, "no model 'mm'"),
    ]:
        with pytest.raises(ReportError, match=words):
            make(spec | {"sections": [section]})


@pytest.mark.parametrize("seed", range(12))
def test_checks_raise_no_false_alarm_on_hard_data(make, seed):
    """Nearly dependent columns, wild units, large means and tiny noise, drawn at random."""
    draw = np.random.default_rng(seed)
    n = int(draw.choice([6, 30, 500]))
    x = draw.normal(size=(n, 1)) + 10.0 ** draw.uniform(-6, 0) * draw.normal(size=(n, 3))
    y = (
        x @ draw.normal(size=3)
        + 10.0 ** draw.uniform(-7, 1) * draw.normal(size=n)
        + 10.0 ** draw.uniform(-1, 6)
    )
    x = (x + 10.0 ** draw.uniform(-1, 3, 3)) * 10.0 ** draw.uniform(-6, 6, 3)
    pd.DataFrame(x, columns=list("abc")).assign(y=y).to_csv("hard.csv", index=False)
    tests = {"t": "a = 0", "sum": "a + b = 0", "all": "all slopes", "two": "b = c = 0", "any": "a = 1, b = c"}
    spec = {
        "data": "hard.csv",
        "models": {"m": "y ~ a + b + c"},
        "hypotheses": tests,
        "digits": int(draw.choice([4, 7, 12])),
    }
    assert len(make(spec).report.checks) > 20

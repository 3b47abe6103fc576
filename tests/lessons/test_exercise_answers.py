"""Answers in the keys of the lessons' exercises, against R 4.2 on mtcars."""

import pytest

from reportgen.render.edition import make_edition
from reportgen.render.marking import answers_in

LINEAR = {"models": {"m": "mpg ~ wt + hp"}}
LOGISTIC = {"models": {"m": {"formula": "am ~ wt", "family": "binomial"}}}
POISSON = {"models": {"m": {"formula": "carb ~ wt", "family": "poisson"}}}
TWO_MEANS = {"hypotheses": {"m": {"test": "two-sample", "of": "mpg ~ am"}}}
CORRELATION = {"hypotheses": {"m": {"test": "correlation", "of": ["mpg", "wt"]}}}


@pytest.mark.parametrize(
    ("lesson", "spec", "expected"),
    [
        ("deviance", LOGISTIC, {"ratio": 0.01788183, "by-deviance": 24.05365}),  # exp(coef), anova
        ("classification", LOGISTIC, {"sensitivity": 0.8461538}),
        ("compare", LOGISTIC, {"aic-2": 23.17608, "bic-2": 26.10756}),
        ("overdispersion", POISSON, {"dispersion": 0.8313715, "t": 2.511942}),  # quasipoisson
        ("selection", LINEAR, {"change-1": 24.58629}),  # AIC without wt
        ("cross-validation", LINEAR, {"rmse": 2.775486}),  # rstandard(type = "pred")
        ("ridge", LINEAR, {"gcv": 0.2155789}),  # MASS::lm.ridge
        ("autocorrelation", LINEAR, {"durbin-watson": 1.362399}),  # lmtest::dwtest
        ("two-sample", TWO_MEANS, {"t": -3.767123, "standard-error": 1.923202}),
        ("correlation", CORRELATION, {"t": -9.559044}),
    ],
)
def test_answers_are_those_of_r(make, lesson, spec, expected):
    homework = {"data": "mtcars.csv", "sections": [lesson], "lessons": {"show": ["exercises"]}}
    key = make_edition(make(homework | spec, solutions=True).report, "page", None)
    answers = answers_in(key.body, key.numbering)
    assert {name: answers[f"{lesson}.m.{name}"] for name in expected} == pytest.approx(expected, rel=1e-3)

"""Answers in the keys of the lessons' exercises, against R 4.2 on mtcars."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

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


def key_of(make, lesson, models, data="mtcars.csv"):
    spec = {"data": data, "models": models, "sections": [lesson], "lessons": {"show": ["exercises"]}}
    return make(spec, solutions=True).prose


def test_both_intervals_are_about_the_centre_that_was_given_and_name_their_scale(make):
    key = key_of(make, "prediction", {"m": "log(mpg) ~ wt"})
    given = re.search(r"is \$([\d.]+)\$, with the standard error", key)[1]
    assert re.findall(r"The interval is \$([\d.]+) ", key) == [given, given]
    assert "interval for the mean of `log(mpg)`" in key and "prediction interval for `log(mpg)`" in key


def test_a_skewed_variable_is_split_into_sides_of_like_size(make):
    x = 1.5 ** np.arange(20)
    pd.DataFrame({"x": x, "y": x * (2 + np.sin(x))}).to_csv("made.csv", index=False)
    key = key_of(make, "scatter", {"m": "log(y) ~ log(x)"}, "made.csv")
    assert re.findall(r"100 \\times \d+ / (\d+)", key) == ["10", "10"]


@pytest.mark.parametrize("lesson", ["compare", "regression-table"])
def test_exercises_on_several_models_are_not_said_to_use_the_first(make, lesson):
    key = key_of(make, lesson, {"a": "mpg ~ hp", "b": "mpg ~ hp + wt"})
    assert "`mpg ~ hp + wt`" in key and "These exercises use the model" not in key


def test_a_wide_tolerance_is_written_out(make):
    # anova(lm(disp ~ wt, mtcars)) has 375476 for wt, and 1% of that is allowed.
    assert "(± 3800)" in key_of(make, "sums-of-squares", {"m": "disp ~ wt"})


def test_a_probit_exercise_needs_no_table_of_the_normal_distribution(make):
    key = key_of(make, "irls", {"m": {"formula": "am ~ wt", "family": "binomial", "link": "probit"}})
    numbers = (re.search(rf"{symbol} = (-?[\d.]+)\$", key)[1] for symbol in ("eta_i", "mu_i", "mu_i'"))
    eta, mean, slope = map(float, numbers)
    assert (mean, slope) == pytest.approx((norm.cdf(eta), norm.pdf(eta)), rel=0.01)
    assert "Phi" not in key

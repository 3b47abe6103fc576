"""The lessons effects, scatter and interaction say what is true. The numbers are from R."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError


@pytest.fixture
def teach(make):
    def build(lesson, model, data="mtcars.csv", language="python", **options):
        sections = [{"lesson": lesson, **options}]
        built = make({"data": data, "models": {"m": model}, "sections": sections, "language": language})
        assert not built.outputs("Message")
        return " ".join(built.text().split())

    return build


def saved(**columns):
    pd.DataFrame(columns).to_csv("made.csv", index=False)
    return "made.csv"


SQUARED = {"path": "mtcars.csv", "derive": {"hp2": "hp^2"}}


def test_a_derived_square_moves_with_its_variable(teach, language):
    # b <- coef(lm(mpg ~ hp + I(hp^2), mtcars)); b[2] + 2 * 150 * b[3]; -b[2] / (2 * b[3])
    text = teach("effects", "mpg ~ hp + hp2", SQUARED, language, at={"hp": 150})
    assert "falls at a rate of $0.08706$ units" in text
    assert "trough where `hp` is $253.4$" in text
    assert "held fixed" not in text


def test_prediction_follows_a_derived_square(teach):
    # predict(lm(mpg ~ hp + I(hp^2), mtcars), data.frame(hp = 150))
    assert "17.881" in teach("prediction", "mpg ~ hp + hp2", SQUARED, at={"hp": 150})


@pytest.mark.parametrize("base", ["log", "log2", "log10"])
def test_a_doubling_is_the_same_in_any_base(teach, base):
    # 2^coef(lm(log(mpg) ~ log(hp), mtcars))[2] is 0.6925
    text = teach("effects", f"{base}(mpg) ~ {base}(hp)", show=["ratios", "conclusion"])
    assert "falls by $30.7$%" in text
    assert "a change of about $-0.53$%" in text


def test_odds_and_probabilities(teach, language):
    # fit <- glm(am ~ wt, binomial, mtcars); exp(coef(fit)); predict(fit, data.frame(wt = 2:3), "response")
    model = {"formula": "am ~ wt", "family": "binomial"}
    text = teach("effects", model, language=language, at={"wt": [2, 3]})
    assert "The odds that `am` is `1` are multiplied by $0.0179$" in text
    assert "$0.982$ where `wt` is $2$, and $0.492$ where it is $3$" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variable": "hpp"}, "not a variable"),
        ({"at": {"hp2": 4}}, "cannot be chosen freely"),
        ({"at": {"hp": "high"}}, "should be a number"),
        ({"level": 95}, "between 0 and 1"),
    ],
)
def test_bad_options_are_named(teach, options, message):
    with pytest.raises(ReportError, match=message):
        teach("effects", "mpg ~ hp + hp2", SQUARED, **options)


def test_parallel_curves_are_tested_as_a_whole(teach):
    # anova(lm(mpg ~ factor(am) + wt + I(wt^2), mtcars), lm(mpg ~ factor(am) * (wt + I(wt^2)), mtcars))
    formula = "mpg ~ factor(am) * (wt + I(wt^2))"
    whole = teach("interaction", formula)
    assert "would be parallel" in whole
    assert "with 2 and 26 degrees" in whole
    part = teach("interaction", formula, term="factor(am):I(wt^2)")
    assert "parallel" not in part
    assert "tests only part of the interaction" in part


def test_a_stored_product_is_an_interaction(teach):
    data = {"path": "mtcars.csv", "derive": {"both": "wt * am"}}
    assert "= -9.084" in teach("interaction", "mpg ~ wt + am + both", data)


def test_a_line_that_a_few_points_set_is_no_trend(teach):
    x = np.arange(1.0, 21)
    text = teach("scatter", "y ~ x", saved(x=[*x, 900, 1000], y=[*x, 8, 9]))
    assert "most of the points follow a trend the other way" in text
    assert "tend to" not in text


def test_no_trend_is_claimed_against_the_groups(teach):
    x, g = np.arange(20.0), np.repeat(["a", "b"], 10)
    assert "tend to" not in teach("scatter", "y ~ x + g", saved(x=x, g=g, y=40 * (g == "b") - x + np.sin(x)))


def test_a_column_may_have_the_name_of_an_attribute(teach):
    x = np.arange(12.0)
    data = saved(dtype=x % 3, shape=x, values=np.sin(x))
    assert "against `shape`" in teach("scatter", "values ~ shape", data)
    assert "each predictor" in teach("scatter", "values ~ shape + dtype", data)


@pytest.mark.parametrize(
    "formula",
    ["mpg ~ ns(hp, 3) * factor(am)", "mpg ~ I(hp^-1) + ordered(gear)", "mpg ~ cut(hp, 3) + I(wt - mean(wt))"],
)
def test_curves_are_drawn_through_any_term(teach, language, formula):
    assert "as each variable changes" in teach("effects", formula, language=language)


def test_the_band_of_a_logged_predictor_is_on_a_logarithmic_axis(teach, language):
    axis = {"python": 'xscale="log"', "r": 'log = "xy"'}[language]
    assert axis in teach("prediction", "log10(mpg) ~ log10(disp)", language=language)


def test_the_levels_that_differ_most_are_the_ones_told(teach):
    x, slopes = np.tile(np.arange(10.0), 3), np.repeat([1, 9, 2], 10)
    data = saved(x=x, g=np.repeat(list("abc"), 10), y=slopes * x + np.tile([0.1, -0.1], 15))
    text = teach("interaction", "y ~ x * g", data, show=["verdict"])
    assert "`g` is `a`" in text and "`g` is `b`" in text and "`g` is `c`" not in text


@pytest.mark.parametrize(
    ("peak", "rises", "turns"), [(10, False, True), (15, True, True), (17.8, True, False)]
)
def test_a_turn_hides_no_strong_trend_and_is_told_only_if_it_can_be_seen(teach, peak, rises, turns):
    x = np.arange(21.0)
    text = teach("scatter", "y ~ x + I(x^2)", saved(x=x, y=np.cos(9 * x) - (x - peak) ** 2))
    assert ("tend to have higher" in text, "curve turns" in text) == (rises, turns)

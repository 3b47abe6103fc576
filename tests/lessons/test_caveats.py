"""Sentences that hold only for some models appear for those, and not for their neighbours."""

import numpy as np
import pandas as pd
import pytest

WEIGHTED = {"formula": "mpg ~ wt + factor(cyl)", "weights": "hp"}
SCALED = "multiplied by the square root of its weight"
COUNTS = {"formula": "hp ~ wt + qsec", "family": "poisson"}
STEADY_COUNTS = {"formula": "carb ~ wt + qsec", "family": "poisson"}
OVERDISPERSED = "vary more than this family allows"


@pytest.fixture
def prose(make):
    def build(lesson, model, data="mtcars.csv", **options):
        sections = [{"lesson": lesson, "hide": ["plot", "library"], **options}]
        return make({"data": data, "models": {"m": model}, "sections": sections}).prose

    return build


@pytest.mark.parametrize(
    ("lesson", "sentence", "true_of", "false_of"),
    [
        ("confidence-intervals", SCALED, WEIGHTED, "mpg ~ wt"),
        ("prediction", SCALED, WEIGHTED, "mpg ~ wt"),
        ("pairwise", SCALED, WEIGHTED, "mpg ~ wt + factor(cyl)"),
        ("t-test", SCALED, WEIGHTED, "mpg ~ wt"),
        ("dummy-coding", "offset at the reference", "mpg ~ factor(am) + offset(wt)", "mpg ~ factor(am)"),
        ("prediction", "an error of weight 1", WEIGHTED, "mpg ~ wt"),
        ("confidence-intervals", "joint level of at least", "mpg ~ wt", STEADY_COUNTS),
        ("prediction", "as common as any for `am`", "mpg ~ wt + am", "mpg ~ wt + gear"),
        ("anova", "variation about 0", "mpg ~ 0 + wt", "mpg ~ wt"),
        ("dummy-coding", "outside the range", "mpg ~ factor(am) * wt", "mpg ~ factor(am) * I(wt - 3)"),
        ("permutation", "only where `hp` is 0", "mpg ~ wt * hp", "mpg ~ wt + hp"),
        ("selection", OVERDISPERSED, COUNTS, STEADY_COUNTS),
        ("regression-table", "more than its family allows", COUNTS, STEADY_COUNTS),
        ("compare", OVERDISPERSED, COUNTS, STEADY_COUNTS),
    ],
)
def test_a_sentence_follows_the_model(prose, lesson, sentence, true_of, false_of):
    assert sentence in prose(lesson, true_of)
    assert sentence not in prose(lesson, false_of)


@pytest.mark.parametrize("lesson", ["anova", "pairwise"])
def test_a_tiny_group_does_not_hide_unequal_spreads(prose, lesson):
    # The groups of 4, 6 and 8 cylinders have 11, 7 and 14 cars, and R gives them SDs of 4.5, 1.5 and 2.6.
    assert "more than twice" in prose(lesson, "mpg ~ factor(cyl + (hp > 300))")


def test_a_prediction_beside_one_distant_observation_has_little_support(prose):
    # Only one car has more than 264 horsepower.
    assert "little support" in prose("prediction", "mpg ~ hp", at={"hp": 320})
    assert "little support" not in prose("prediction", "mpg ~ hp", at={"hp": 150})


def test_a_probability_is_never_said_to_be_1(prose):
    model = {"formula": "am ~ wt", "family": "binomial", "link": "cloglog"}
    assert "very nearly $1$" in prose("prediction", model, at={"wt": 1})
    assert "very nearly" not in prose("prediction", model)


def test_selection_notices_a_stored_square_that_is_kept_alone(prose):
    x = np.arange(-10, 11)
    pd.DataFrame({"x": x, "squared": x**2, "y": x**2 + 5 * np.cos(2 * x)}).to_csv("bowl.csv", index=False)
    assert "put the lower power back" in prose("selection", "y ~ x + squared", "bowl.csv")


def test_the_plot_of_shuffles_holds_them_when_there_is_no_intercept(make):
    sections = [{"lesson": "permutation", "replicates": 199}]
    built = make({"data": "mtcars.csv", "models": {"m": "qsec ~ 0 + factor(am)"}, "sections": sections})
    assert "beyond the edge of the plot" not in built.prose

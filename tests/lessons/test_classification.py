"""The lessons `classification` and `overdispersion`, beside R 4.2 and pROC 1.18 on the bundled data."""

import numpy as np
import pytest

from reportgen.lessons.facts import Facts
from reportgen.lessons.generalized.classification import area_under_curve
from reportgen.lessons.subject import Refusal


@pytest.fixture
def build(make, root):
    def built(data, formula, family, lesson, options=(), model=(), **keys):
        models = {"m": {"formula": formula, "family": family, **dict(model)}}
        sections = [{"lesson": lesson, **dict(options)}]
        return make({"data": str(root / f"data/{data}.csv"), "models": models, "sections": sections, **keys})

    return built


def test_confusion_table_and_area_are_rs(build):
    prose = build("birthwt", "low ~ lwt + smoke + ht", "binomial", "classification", {"threshold": 0.3}).prose
    assert r"\frac{40}{59}" in prose and r"\frac{85}{130}" in prose and "0.6914602" in prose
    assert "no better than always predicting" in prose


def test_grouped_trials_count_one_by_one(build):
    assert "0.6209981" in build("mtcars", "cbind(carb, gear) ~ wt + am", "binomial", "classification").prose


def test_r_does_without_proc(build, monkeypatch):
    monkeypatch.setattr(Facts, "r_has", lambda facts, package: False)
    options = {"show": ["library"]}
    built = build("birthwt", "low ~ lwt + smoke + ht", "binomial", "classification", options, language="r")
    assert "wilcox.test" in built.prose and "0.6914602" in built.printed


def test_the_area_is_the_share_of_pairs_in_the_right_order():
    draw = np.random.default_rng(1)
    for _ in range(20):
        scores, y = draw.integers(0, 6, 30), draw.permutation(30) < draw.integers(1, 30)
        signs = np.sign(scores[y][:, None] - scores[~y])
        assert area_under_curve(scores, y, ~y) == pytest.approx((1 + signs.mean()) / 2)


@pytest.mark.parametrize(
    ("formula", "sentence"),
    [
        ("low ~ factor(race)", "no evidence of a good fit"),
        ("low ~ age", "never predicts a success"),
        ("low ~ lwt + smoke", "no clear sign of poor calibration"),
        ("I(lwt > 105 & lwt < 140) ~ lwt", "not well calibrated"),
    ],
)
def test_classification_verdicts(build, formula, sentence):
    assert sentence in build("birthwt", formula, "binomial", "classification", {"show": ["conclusion"]}).prose


def test_a_probability_equal_to_the_threshold_counts_as_a_success(build):
    # Of the six cars in this subset that do not have 4 gears, three have vs = 1.
    model, options = (
        {"subset": "gear == 3 & vs == 1 | gear == 5 & cyl > 4 | gear == 4"},
        {"show": ["confusion"]},
    )
    prose = build("mtcars", "vs ~ I(gear == 4)", "binomial", "classification", options, model).prose
    assert r"\frac{13}{13}" in prose


@pytest.mark.parametrize("family", ["poisson", "quasipoisson"])
def test_corrected_tests_are_rs(build, family):
    prose = build("warpbreaks", "breaks ~ wool + tension", family, "overdispersion").prose
    assert "4.261522" in prose and "= 8.324" in prose and "0.000758" in prose
    assert "The data are overdispersed" in prose
    assert "changes a conclusion: for `woolB` and `tensionM`," in prose


@pytest.mark.parametrize(
    ("formula", "sentence"),
    [
        ("carb ~ hp", "no clear evidence of more variation"),
        ("round(qsec) ~ wt + hp", "vary clearly less"),
        ("I(round(qsec) + 200 * (hp > 300)) ~ wt", "Maserati Bora alone makes up"),
    ],
)
def test_overdispersion_verdicts(build, formula, sentence):
    assert sentence in build("mtcars", formula, "poisson", "overdispersion", {"show": ["conclusion"]}).prose


@pytest.mark.parametrize(
    ("formula", "family", "lesson", "model", "reason"),
    [
        ("am ~ 1", "binomial", "classification", {}, "same probability"),
        ("I(mpg / 40) ~ wt", "quasibinomial", "classification", {}, "counts no successes"),
        ("carb ~ wt", "poisson", "overdispersion", {"weights": "gear"}, "repeated rows"),
        ("hp ~ factor(wt)", "poisson", "overdispersion", {"subset": "wt < 2.2"}, "fits every row"),
    ],
)
def test_refusals(build, formula, family, lesson, model, reason):
    with pytest.raises(Refusal, match=reason):
        build("mtcars", formula, family, lesson, model=model)

"""The lessons on leverage, residuals, influence and Box–Cox. Numbers for mtcars are from R."""

import numpy as np
import pandas as pd
import pytest

from reportgen.lessons.subject import Refusal

LESSONS = ["hat-matrix", "diagnostics", "influence", "box-cox"]


@pytest.fixture
def teach(make):
    def build(lesson, formula="mpg ~ wt + hp", data="mtcars.csv", spec=None, **options):
        sections = [{"lesson": lesson, **options}]
        return make({"data": data, "models": {"m": formula}, "sections": sections, **(spec or {})})

    return build


@pytest.fixture
def simulate(make):
    def write(response, n=300):
        rng = np.random.default_rng(3)
        x = rng.uniform(1, 10, n)
        pd.DataFrame({"x": x, "y": response(x, rng.normal(size=n))}).to_csv("drawn.csv", index=False)
        return {"formula": "y ~ x", "data": "drawn.csv"}

    return write


@pytest.mark.parametrize(
    ("lesson", "sentence"),
    [
        ("hat-matrix", "in row `Maserati Bora`, is $0.394$"),
        ("diagnostics", "$2.38$, in row `Toyota Corolla`"),
        ("influence", "Row `Chrysler Imperial` has the largest Cook"),
        ("box-cox", "try the logarithm of `mpg`"),
    ],
)
def test_conclusion_is_about_these_data(teach, language, lesson, sentence):
    assert sentence in teach(lesson, spec={"language": language}).prose


@pytest.mark.parametrize("lesson", LESSONS[:3])
@pytest.mark.parametrize(("rows", "listed"), [(1, 1), (7, 7), (50, 32)])
def test_rows_says_how_many_to_list(teach, lesson, rows, listed):
    tables = [table for table in teach(lesson, rows=rows).outputs("Table") if "leverage" in table.header]
    assert [len(table.rows) for table in tables] == [listed]


@pytest.mark.parametrize("lesson", LESSONS[:3])
def test_rows_of_leverage_one_are_named(teach, lesson):
    prose = teach(lesson, "mpg ~ wt + factor(carb)").prose
    assert "The leverage is 1 in rows `Ferrari Dino` and `Maserati Bora`" in prose


def test_balanced_design_has_no_high_leverage(teach):
    assert "Every row has the same leverage" in teach("hat-matrix", "mpg ~ 1").prose


def test_large_data_need_no_square_matrix(make, simulate, language):
    model = simulate(lambda x, z: 20 + x + z, n=3000)
    built = make(
        {"data": model["data"], "models": {"m": model["formula"]}, "sections": LESSONS, "language": language}
    )
    assert "we never form it" in built.prose
    assert not built.outputs("Condition")


@pytest.mark.parametrize(
    ("response", "sentence"),
    [
        (lambda x, z: x**2 + z, "bends upwards"),
        (lambda x, z: z - x**2, "bends downwards"),
        (lambda x, z: x + x * z / 5, "spread grows"),
        (lambda x, z: x * z / 5 - x, "spread shrinks"),
        (lambda x, z: x - np.exp(z), "skewed to the left"),
    ],
)
def test_diagnostics_name_the_fault(teach, simulate, response, sentence):
    assert sentence in teach("diagnostics", **simulate(response)).prose


def test_a_planted_outlier_is_found(teach, simulate):
    prose = teach("influence", **simulate(lambda x, z: x + z + 12 * (np.arange(300) == 41))).prose
    assert "belongs to row `42`" in prose
    assert "further from the fit than normal errors would explain" in prose


@pytest.mark.parametrize(
    ("response", "options", "sentence"),
    [
        (lambda x, z: 20 + x + z, {}, "no clear reason to transform"),
        (lambda x, z: (5 + x + z / 2) ** 2, {}, "try the square root"),
        (lambda x, z: (5 + x + z / 2) ** 0.2, {}, "highest at the end of the range"),
        (lambda x, z: (5 + x + z / 2) ** 0.2, {"upper": 8}, "No familiar power"),
        (lambda x, z: 1e6 + x + z, {}, "cannot choose among them"),
    ],
)
def test_box_cox_verdict(teach, simulate, language, response, options, sentence):
    assert sentence in teach("box-cox", **simulate(response), spec={"language": language}, **options).prose


@pytest.mark.parametrize(
    ("lesson", "formula", "options", "reason"),
    [
        ("box-cox", "I(mpg - 10.4) ~ wt", {}, "positive response, but .* is 0 in row Cadillac Fleetwood"),
        ("box-cox", "mpg ~ 0 + wt", {}, "no intercept"),
        ("box-cox", "mpg ~ wt + offset(hp / 50)", {}, "offset"),
        ("box-cox", "I(am + 1) ~ wt", {}, "fewer than three"),
        ("box-cox", "exp(wt) ~ wt", {}, "exactly at the power 0"),
        ("box-cox", "mpg ~ wt", {"lower": 3}, "not below 'upper'"),
        ("diagnostics", "I(2 * wt) ~ wt", {}, "fits its data exactly"),
        ("influence", "I(wt + (hp > 300)) ~ wt", {}, "without row Maserati Bora"),
        ("influence", {"formula": "mpg ~ wt", "subset": "mpg < 14"}, {}, "one residual degree"),
    ],
)
def test_refusals(teach, lesson, formula, options, reason):
    with pytest.raises(Refusal, match=reason):
        teach(lesson, formula, **options)

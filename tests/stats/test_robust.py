"""Robust covariances and instruments beside sandwich's and AER's answers, which families.R stores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen import ReportError, anova, compare, glm, hypothesis, lm
from reportgen.codegen.matrices import lm_code

HERE = Path(__file__).parent
CASES = json.loads((HERE / "families.json").read_text(encoding="utf-8"))["robust"]
CARS = pd.read_csv(HERE.parents[1] / "data" / "mtcars.csv")


@pytest.mark.parametrize("name", CASES)
def test_numbers_are_rs(name):
    r = CASES[name]
    model = r["model"] | {"data": CARS}
    fit, small = glm(**model), glm(**model | {"formula": r["smaller"]})
    rtol = 1e-8 if fit.linear else 1e-5
    assert_allclose(
        np.transpose([fit.coef, fit.std_error, fit.statistic, fit.p_value]), r["coefficients"], rtol
    )
    assert_allclose(fit.confint(), r["confint"], rtol)
    assert_allclose(np.sqrt(np.diag(fit.covariance)), fit.std_error)
    assert hypothesis(fit, f"{fit.names[1]} = 0").p_value == pytest.approx(fit.p_value.iloc[1])
    for test in hypothesis(fit, " = ".join([*r["dropped"], "0"])), compare(small, fit):
        wald = test.statistic * (test.df[0] if test.kind == "F" else 1)
        assert_allclose([wald, test.p_value], [r["wald"], r["p_value"]], rtol)
    assert anova(small, fit).table.iloc[-1, -1] == pytest.approx(r["p_value"], rtol)
    if fit.linear:
        assert_allclose([fit.r_squared, fit.sigma], [r["r_squared"], r["sigma"]], rtol)
    again = eval(lm_code(fit, "python", "CARS"), {"CARS": CARS, "lm": lm, "glm": glm})
    assert again.results() == json.loads(json.dumps(fit.results(), allow_nan=False))


def test_vcov_reaches_the_summary_the_sequential_table_and_predictions():
    fit = lm("mpg ~ wt + hp", CARS, vcov={"cluster": "carb"})
    overall = hypothesis(fit, "all slopes")
    assert fit.f_statistic == pytest.approx(overall.statistic) and overall.df == (2, 5)
    assert "clustered by carb (6 clusters, 5 degrees of freedom)" in str(fit.summary())
    assert f"Wald test: {overall.statistic:.4g} on 2 and 5 DF" in str(fit.summary())
    assert fit.results()["anova"]["hp"]["p_value"] == pytest.approx(fit.p_value["hp"])
    at_zero = fit.predict({"wt": 0, "hp": 0}, "confidence")
    assert_allclose(at_zero.iloc[0, 1:], fit.confint().iloc[0])
    assert_allclose(fit.with_vcov(None).std_error, lm("mpg ~ wt + hp", CARS).std_error)
    counts = glm("carb ~ wt + hp", CARS, "poisson", vcov="HC0")
    assert anova(counts).table.loc["hp", "Pr(>Chisq)"] == pytest.approx(counts.p_value["hp"])


@pytest.mark.parametrize(
    ("smaller", "statement"),
    [("mpg ~ I(wt + qsec)", "wt = qsec"), ("mpg ~ qsec + offset(-4 * wt)", "wt = -4")],
)
def test_a_nested_model_is_the_restriction_that_it_implies(smaller, statement):
    fit = lm("mpg ~ wt + qsec", CARS, vcov="HC3")
    assert compare(lm(smaller, CARS), fit).p_value == pytest.approx(hypothesis(fit, statement).p_value)


def test_a_row_without_an_instrument_is_left_out():
    holes = CARS.assign(disp=CARS.disp.mask(CARS.index < 3))
    fit = lm("mpg ~ hp + wt | wt + disp", holes)
    assert (fit.n, fit.endogenous, fit.design.formula) == (29, ("hp",), "mpg ~ hp + wt | wt + disp")
    assert_allclose(fit.coef, lm("mpg ~ hp + wt | wt + disp", CARS[3:]).coef)
    assert_allclose(fit.first_stage("hp").coef, lm("hp ~ wt + disp", holes).coef)
    assert_allclose(lm("mpg ~ wt | wt", CARS).std_error, lm("mpg ~ wt", CARS).std_error)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lm("mpg ~ hp + wt | disp", CARS), "cannot identify the coefficients of hp, wt"),
        (
            lambda: lm("y ~ x | z", {"y": [1, 2, 4, 3], "x": [1, 1, 2, 2], "z": [0, 1, 0, 1]}),
            "cannot identify",
        ),
        (lambda: lm("mpg ~ wt | hp | disp", CARS), "only one"),
        (lambda: glm("am ~ wt | disp", CARS, "binomial"), "only a linear model"),
        (lambda: anova(lm("mpg ~ wt | disp", CARS)), "no sums of squares"),
        (lambda: lm("mpg ~ wt", CARS, vcov="HC4"), "unknown vcov"),
        (lambda: lm("mpg ~ wt", CARS, vcov={"lags": 1.5}), "unknown vcov"),
        (lambda: lm("mpg ~ wt", CARS, vcov={"lags": 32}), "32 lags need more"),
        (lambda: lm("mpg ~ wt", CARS, vcov={"cluster": "crab"}), "carb"),
        (lambda: lm("mpg ~ wt", CARS, subset="am == 1", vcov={"cluster": "am"}), "single cluster"),
        (lambda: lm("mpg ~ wt", CARS.assign(g=CARS.am.shift()), vcov={"cluster": "g"}), "missing in row 0"),
        (lambda: lm("mpg ~ factor(carb)", CARS, vcov="HC3"), "leverage is 1"),
        (lambda: hypothesis(lm("mpg ~ wt + hp", CARS, vcov={"cluster": "am"}), "all slopes"), "at most 1"),
        (
            lambda: hypothesis(lm("mpg ~ factor(cyl)", CARS, vcov={"cluster": "cyl"}), "factor(cyl)6 = 0"),
            "no variance",
        ),
        (lambda: compare(lm("mpg ~ 1", CARS, vcov="HC1"), lm("mpg ~ wt", CARS)), "differ in vcov"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ReportError, match=message):
        call()

"""Ratios, dispersion and the two tests, against the answers that deviance.R stores."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from reportgen import read_table
from reportgen.lessons.generalized.deviance import both_tests, default_test, dispersion, ratios
from reportgen.stats import compare, glm, hypothesis

CASES = json.loads(Path(__file__).with_name("deviance.json").read_text(encoding="utf-8"))


@pytest.fixture
def mtcars(root):
    return read_table(root / "data/mtcars.csv")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["statement"])
def test_against_r(mtcars, case):
    fit = glm(case["formula"], mtcars, case["family"])
    h = hypothesis(fit, case["statement"])
    both = both_tests(h)
    assert_allclose(ratios(fit, 0.1).table, case["ratios"], rtol=1e-8)
    assert_allclose(both.wald.statistic ** (2 if h.kind == "z" else 1), case["wald"], rtol=1e-8)
    assert_allclose(both.likelihood_ratio.statistic, case["G2"], rtol=1e-8)
    assert_allclose(
        [both.wald.p_value, both.likelihood_ratio.p_value], [case["p_wald"], case["p_ratio"]], rtol=1e-7
    )
    if case["formula"].startswith("am"):
        assert dispersion(fit, 0.05) is None
    else:
        assert_allclose(dispersion(fit, 0.05).estimate, case["dispersion"], rtol=1e-8)


def test_nested_models_are_tested_as_the_dropped_columns_are(cars):
    small, large = (glm(formula, cars, "poisson") for formula in ("carb ~ hp", "carb ~ wt + hp + qsec"))
    nested, stated = both_tests(compare(small, large)), both_tests(hypothesis(large, "wt = qsec = 0"))
    assert nested.wald.statistic == pytest.approx(stated.wald.statistic)
    assert nested.likelihood_ratio.statistic == pytest.approx(stated.likelihood_ratio.statistic)


def test_one_sided_ratio_test_halves_the_p_value_on_its_own_side(cars):
    fit = glm("am ~ wt", cars, "binomial")
    two, less, greater = (
        both_tests(hypothesis(fit, "wt = 0", alternative=side)).likelihood_ratio.p_value
        for side in ("two-sided", "less", "greater")
    )
    assert (less, greater) == pytest.approx((two / 2, 1 - two / 2))


@pytest.mark.parametrize(
    ("formula", "statement"),
    [
        ("carb ~ wt + pounds + hp", "hp = 0"),
        ("carb ~ wt + pounds", "all slopes"),
        ("carb ~ 1", "(Intercept) = 0"),
    ],
)
def test_default_test_is_estimable(cars, formula, statement):
    assert default_test(glm(formula, cars, "poisson"), 0.05).statement == statement


@pytest.mark.parametrize(
    "terms", ["wt * hp", "wt + I(wt^2)", "0 + factor(cyl)", "wt + pounds", "poly(wt, 2)"]
)
def test_entangled_ratio_is_not_read_alone(cars, terms):
    assert ratios(glm(f"carb ~ {terms}", cars, "poisson"), 0.05).example is None

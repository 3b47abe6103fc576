"""Ratios, dispersion and the two tests, against the answers that deviance.R stores."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen import read_table
from reportgen.lessons.generalized.both_tests import both_tests
from reportgen.lessons.generalized.deviance_tests import default_test
from reportgen.lessons.generalized.ratios import ratios
from reportgen.stats import compare, glm, hypothesis
from reportgen.stats.effects import Effects

CASES = json.loads(Path(__file__).with_name("deviance.json").read_text(encoding="utf-8"))


@pytest.fixture
def mtcars(root):
    return read_table(root / "data/mtcars.csv")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["statement"])
def test_against_r(mtcars, case):
    fit = glm(case["formula"], mtcars, case["family"])
    h = hypothesis(fit, case["statement"])
    both = both_tests(h)
    found = ratios(Effects(fit, 0.9))
    per_unit = [
        np.exp(np.array([r.change.value, r.change.lower, r.change.upper]) / (r.step or 1)) for r in found
    ]
    assert_allclose(per_unit, case["ratios"], rtol=1e-8)
    assert_allclose(both.wald.statistic ** (2 if h.kind == "z" else 1), case["wald"], rtol=1e-8)
    assert_allclose(both.ratio.statistic, case["G2"], rtol=1e-8)
    assert_allclose([both.wald.p_value, both.ratio.p_value], [case["p_wald"], case["p_ratio"]], rtol=1e-7)
    if not case["formula"].startswith("am"):
        assert_allclose(fit.pearson / fit.df_residual, case["dispersion"], rtol=1e-8)


def test_nested_models_are_tested_as_the_dropped_columns_are(cars):
    small, large = (glm(formula, cars, "poisson") for formula in ("carb ~ hp", "carb ~ wt + hp + qsec"))
    nested, stated = both_tests(compare(small, large)), both_tests(hypothesis(large, "wt = qsec = 0"))
    assert nested.wald.statistic == pytest.approx(stated.wald.statistic)
    assert nested.ratio.statistic == pytest.approx(stated.ratio.statistic)


def test_one_sided_ratio_test_halves_the_p_value_on_its_own_side(cars):
    fit = glm("am ~ wt", cars, "binomial")
    two, less, greater = (
        both_tests(hypothesis(fit, "wt = 0", alternative=side)).ratio.p_value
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


@pytest.mark.parametrize("terms", ["wt * hp", "wt + I(wt^2)", "poly(wt, 2)"])
def test_an_entangled_variable_has_no_ratio(cars, terms):
    assert not ratios(Effects(glm(f"carb ~ {terms}", cars, "poisson")))


@pytest.mark.parametrize(("terms", "contrasts"), [("0 + factor(cyl)", "treatment"), ("factor(cyl)", "sum")])
def test_ratios_of_levels_do_not_depend_on_the_coding(mtcars, terms, contrasts):
    found = ratios(Effects(glm(f"carb ~ {terms}", mtcars, "poisson", contrasts=contrasts)))
    means = mtcars.groupby("cyl").carb.mean().to_numpy()
    assert_allclose([ratio.estimate.value for ratio in found], means[1:] / means[0])

"""Diagnostics, Box–Cox, inflation factors and lines beside those that R gave in diagnostics.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen.lessons.diagnostics import diagnostics
from reportgen.lessons.diagnostics.box_cox import Profile
from reportgen.lessons.diagnostics.collinearity import collinearity
from reportgen.lessons.diagnostics.influence import deletions, worst_outlier
from reportgen.lessons.factors.dummy_coding import coding
from reportgen.lessons.factors.interaction import picture, without
from reportgen.stats import compare, lm
from reportgen.stats.inference.option_names import term_named

R = json.loads(Path(__file__).with_name("diagnostics.json").read_text(encoding="utf-8"))


@pytest.fixture(params=R["fits"])
def case(request, fit_as_r):
    answers = R["fits"][request.param]
    return fit_as_r(answers["model"]), answers


def floats(values):
    return np.array(values, dtype=float)


def test_residuals_and_leverages(case):
    fit, r = case
    assert_allclose(fit.leverage, r["leverage"], rtol=1e-10)
    assert_allclose(np.diag(diagnostics.hat_corner(fit, 4)), r["leverage"][:4], rtol=1e-10)
    assert_allclose(diagnostics.standardized(fit), floats(r["standardized"]), rtol=1e-9)
    assert_allclose(diagnostics.cooks_distance(fit), floats(r["cook"]), rtol=1e-9)


def test_curvature_and_spread(case):
    fit, r = case
    assert diagnostics.curvature(fit) == pytest.approx(r["curvature"], rel=1e-8)
    assert diagnostics.spread(fit) == pytest.approx(r["spread"], rel=1e-8)


def test_leaving_each_row_out_gives_rs_measures(case):
    fit, r = case
    free = np.flatnonzero(fit.leverage < 1)
    left_out = deletions(fit, free)
    for name in ("studentized", "cook", "dffits", "dfbetas"):
        assert_allclose(getattr(left_out, name), floats(r[name])[free], rtol=1e-8, atol=1e-12)


def test_bonferroni_outlier(case):
    fit, r = case
    outlier = worst_outlier(fit)
    assert fit.design.labels[outlier.position] == r["outlier"]["row"]
    assert np.exp(outlier.log_p) == pytest.approx(r["outlier"]["p"], rel=1e-8)


def test_inflation_factors(case):
    fit, r = case
    assert_allclose([term.vif for term in collinearity(fit).terms], r["vif"], rtol=1e-9)


def test_inflation_does_not_depend_on_the_coding(cars):
    fits = [lm("mpg ~ factor(cyl) + wt + hp", cars, contrasts=scheme) for scheme in ("treatment", "sum")]
    assert_allclose(*([term.vif for term in collinearity(fit).terms] for fit in fits))


def test_one_factor_leaves_no_room_for_a_bend(cars):
    assert diagnostics.curvature(lm("I(mpg + 1e12) ~ factor(cyl)", cars)) is None


@pytest.mark.parametrize(
    ("draw", "shape"),
    [
        ("normal", "normal"),
        ("exponential", "right-skewed"),
        ("laplace", "heavy-tailed"),
        ("uniform", "light-tailed"),
    ],
)
def test_shape_of_a_large_sample(draw, shape):
    assert diagnostics.shape(getattr(np.random.default_rng(1), draw)(size=20_000)) == shape


@pytest.mark.parametrize("r", R["box_cox"], ids=lambda r: r["formula"])
def test_box_cox(r, cars):
    profile = Profile(lm(r["formula"], cars), -2, 2)
    power = profile.power(0.05)
    assert profile.has_constant
    assert_allclose(profile.values, r["profile"], rtol=1e-9)
    # R's values are from a grid in steps of 1e-4.
    assert_allclose([power.estimate, power.low, power.high], [r["estimate"], *r["interval"]], atol=1e-4)


def test_weighted_box_cox_is_the_likelihood_but_for_a_constant(cars):
    values = Profile(lm("mpg ~ wt + hp", cars, weights="1/disp"), -2, 2).values[::5]
    assert_allclose(np.diff(values), np.diff(R["weighted_profile"]), rtol=1e-8)


@pytest.mark.parametrize("truth", [-1, 0.5, 1.5])
def test_box_cox_recovers_a_power_in_any_units(truth):
    rng = np.random.default_rng(2)
    x = rng.uniform(1, 10, 500)
    table = pd.DataFrame({"x": x, "y": (x + rng.normal(0, 0.05, 500)) ** (1 / truth)})
    found = [Profile(lm(f"I(y * {unit}) ~ x", table), -2, 2).peak for unit in (1, 1e-30)]
    assert found[0] == pytest.approx(truth, abs=0.02)
    assert found[1] == pytest.approx(found[0], abs=1e-6)


@pytest.mark.parametrize("formula", ["factor(cyl) + wt", "0 + factor(cyl) + wt", "ordered(cyl) + wt"])
@pytest.mark.parametrize("contrasts", ["treatment", "sum"])
def test_adjusted_means_under_every_coding(cars, formula, contrasts):
    fit = lm(f"mpg ~ {formula}", cars, contrasts=contrasts)
    assert_allclose(coding(fit, fit.design.terms[0]).adjusted, R["adjusted_means"], rtol=1e-10)


def test_lines_hold_another_interaction_at_its_mean(cars):
    fit = lm("mpg ~ factor(cyl) * (wt + hp)", cars)
    term = term_named(fit.design, "factor(cyl):wt")
    assert_allclose(picture(fit, term).fitted.ravel(), R["interaction"]["lines"], rtol=1e-10)
    assert compare(without(fit, term), fit).statistic == pytest.approx(R["interaction"]["F"], rel=1e-9)


def test_a_square_follows_its_variable(cars):
    fit = lm("mpg ~ wt * hp + I(hp^2) + qsec", cars)
    found = picture(fit, term_named(fit.design, "wt:hp"))
    assert_allclose(found.fitted[:, found.labels.index("123")], R["interaction"]["at_hp_123"], rtol=1e-10)

"""Diagnostics, Box–Cox, inflation factors and lines beside those that R gave in diagnostics.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen import ReportError, added_variable, box_cox, glm, influence, vif
from reportgen.lessons.factors.dummy_coding import coding
from reportgen.stats import compare, lm
from reportgen.stats.diagnostics import measures, patterns
from reportgen.stats.diagnostics.binned_residuals import binned
from reportgen.stats.diagnostics.box_cox import BoxCoxProfile
from reportgen.stats.diagnostics.inflation import collinearity
from reportgen.stats.diagnostics.leave_one_out import deletions, refitted_without, worst_outlier
from reportgen.stats.effects import Effects
from reportgen.stats.inference.distributions import t_log_p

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
    assert_allclose(np.diag(measures.hat_corner(fit, 4)), r["leverage"][:4], rtol=1e-10)
    table = influence(fit)
    for name in ("standardized", "cook", "studentized", "dffits"):
        free = fit.leverage < 1
        assert_allclose(table[name][free], floats(r[name])[free], rtol=1e-9)
        assert table[name][~free].isna().all()


def test_a_bend_is_found_by_tukeys_test(case):
    fit, r = case
    bend = patterns.CurvatureTests(fit).bend(patterns.fitted_axis(fit))
    assert bend.log_p == pytest.approx(t_log_p(r["curvature"], fit.df_residual - 1), rel=1e-7)
    assert (bend.direction == "up") == (r["curvature"] > 0)


def test_spread_is_compared_by_levenes_test(cars):
    fit = lm("mpg ~ factor(cyl) + wt", cars)
    assert np.exp(patterns.spreads(fit, patterns.predictor_axes(fit))[0].log_p) == pytest.approx(R["levene"])


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma"])
def test_a_correct_model_seldom_shows_a_pattern(family):
    rng, curves, spreads = np.random.default_rng(4), 0, 0
    for _ in range(100):
        x, z = rng.uniform(size=(2, 60))
        mean = 2 + x + z
        draws = {
            "gaussian": rng.normal(mean),
            "poisson": rng.poisson(np.exp(mean)),
            "gamma": rng.gamma(10, 1 / mean),
        }
        fit = glm("y ~ x + z", {"x": x, "z": z, "y": draws[family]}, family)
        axes = [patterns.fitted_axis(fit), *patterns.predictor_axes(fit)]
        curves += bool(patterns.clearest_curve(patterns.curves(fit, axes), 0.05))
        spreads += bool(patterns.clearest_spread(patterns.spreads(fit, axes), 0.05))
    assert max(curves, spreads) <= 10


@pytest.mark.parametrize("r", R["generalized"], ids=lambda r: f"{r['family']}-{r['link']}")
def test_measures_of_a_generalized_fit(r, cars):
    fit = glm(r["formula"], cars, r["family"], link=r["link"])
    for name, column in influence(fit).items():
        assert_allclose(column, r[name], rtol=1e-5)
    assert_allclose(refitted_without(fit, r["worst"] - 1).beta, r["without"], rtol=1e-5)
    bins = binned(fit, np.arange(1, 33) % 3)
    assert_allclose([bins.mean, bins.std_error], [r["binned"], r["binned_error"]], rtol=1e-5)
    assert not bins.are_in_order


@pytest.mark.parametrize("function", [added_variable, box_cox, vif])
def test_some_functions_need_a_linear_fit(cars, function):
    with pytest.raises(ReportError, match="needs a linear model"):
        function(glm("am ~ mpg + wt", cars, "binomial"))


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
    assert_allclose(vif(fit).iloc[:, 0], r["vif"], rtol=1e-9)


def test_inflation_of_an_additive_model_does_not_depend_on_the_coding(cars):
    fits = [lm("mpg ~ factor(cyl) + wt + hp", cars, contrasts=scheme) for scheme in ("treatment", "sum")]
    assert_allclose(*([term.vif for term in collinearity(fit).terms] for fit in fits))


def test_one_factor_leaves_no_room_for_a_bend(cars):
    fit = lm("I(mpg + 1e12) ~ factor(cyl)", cars)
    assert not patterns.curves(fit, [patterns.fitted_axis(fit)])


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
    assert patterns.departure_from_normal(getattr(np.random.default_rng(1), draw)(size=20_000)) == shape


@pytest.mark.parametrize("r", R["box_cox"], ids=lambda r: r["formula"])
def test_box_cox(r, cars):
    profile = BoxCoxProfile(lm(r["formula"], cars), -2, 2)
    power = profile.power(0.05)
    assert profile.has_constant
    assert_allclose(profile.values, r["profile"], rtol=1e-9)
    # R's values are from a grid in steps of 1e-4.
    assert_allclose([power.estimate, power.low, power.high], [r["estimate"], *r["interval"]], atol=1e-4)


def test_weighted_box_cox_is_the_likelihood_but_for_a_constant(cars):
    values = BoxCoxProfile(lm("mpg ~ wt + hp", cars, weights="1/disp"), -2, 2).values[::5]
    assert_allclose(np.diff(values), np.diff(R["weighted_profile"]), rtol=1e-8)


@pytest.mark.parametrize("truth", [-1, 0.5, 1.5])
def test_box_cox_recovers_a_power_in_any_units(truth):
    rng = np.random.default_rng(2)
    x = rng.uniform(1, 10, 500)
    table = pd.DataFrame({"x": x, "y": (x + rng.normal(0, 0.05, 500)) ** (1 / truth)})
    found = [BoxCoxProfile(lm(f"I(y * {unit}) ~ x", table), -2, 2).peak for unit in (1, 1e-30)]
    assert found[0] == pytest.approx(truth, abs=0.02)
    assert found[1] == pytest.approx(found[0], abs=1e-6)


@pytest.mark.parametrize("formula", ["factor(cyl) + wt", "0 + factor(cyl) + wt", "ordered(cyl) + wt"])
@pytest.mark.parametrize("contrasts", ["treatment", "sum"])
def test_adjusted_means_under_every_coding(cars, formula, contrasts):
    fit = lm(f"mpg ~ {formula}", cars, contrasts=contrasts)
    assert_allclose(coding(fit, fit.design.terms[0]).adjusted, R["adjusted_means"], rtol=1e-10)


def test_lines_at_a_fixed_value_of_another_variable(cars):
    fit = lm("mpg ~ factor(cyl) * (wt + hp)", cars)
    assert_allclose(fit.predict(cars.assign(hp=cars.hp.mean())), R["interaction"]["lines"], rtol=1e-10)
    parallel = lm("mpg ~ factor(cyl) * hp + wt", cars)
    assert compare(parallel, fit).statistic == pytest.approx(R["interaction"]["F"], rel=1e-9)


def test_a_square_follows_its_variable(cars):
    effects = Effects(lm("mpg ~ wt * hp + I(hp^2) + qsec", cars))
    found = [effects.mean({"wt": wt, "hp": 123, "qsec": cars.qsec.mean()}).value for wt in cars.wt]
    assert_allclose(found, R["interaction"]["at_hp_123"], rtol=1e-10)

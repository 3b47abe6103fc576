"""Families and links beside R's answers, which families.R stores."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen import ReportError, anova, compare, glm, hypothesis, lm
from reportgen.codegen.families import FamilyCode
from reportgen.stats.fitting.families import FAMILIES, family_and_link

HERE = Path(__file__).parent
CASES = json.loads((HERE / "families.json").read_text(encoding="utf-8"))["generalized"]
PAIRS = [(name, link) for name, family in FAMILIES.items() for link in family.links]


def fitted(name, **changes):
    model = CASES[name]["model"] | changes
    return glm(**model | {"data": pd.read_csv(HERE.parents[1] / "data" / f"{model['data']}.csv")})


@pytest.mark.parametrize("name", CASES)
def test_numbers_are_rs(name):
    fit, r = fitted(name), CASES[name]
    assert_allclose(
        np.transpose([fit.coef, fit.std_error, fit.statistic]), np.array(r["coefficients"])[:, :3], 2e-6
    )
    assert_allclose(fit.p_value, np.array(r["coefficients"])[:, 3], 2e-5)
    assert_allclose([fit.null_deviance, fit.deviance], r["deviance"], 1e-9)
    assert_allclose([fit.dispersion, fit.aic], [r["dispersion"], r["aic"] or np.nan], 1e-6)
    assert_allclose([fit.leverage[:6], fit.pearson_residuals[:6]], [r["leverage"], r["pearson"]], 1e-5)
    # R interpolates its profile.
    assert_allclose((fit.confint(0.9) - np.array(r["confint"])).div(fit.std_error, axis=0), 0, atol=2e-3)
    json.dumps(fit.results(), allow_nan=False)


@pytest.mark.parametrize("name", CASES)
def test_printouts_are_rs(name):
    fit, r = fitted(name), CASES[name]
    assert str(fit.summary()).split("\n\n", 1)[1].split("\n") == r["summary"]
    assert str(anova(fit)).split("\n") == r["anova"]


@pytest.mark.parametrize("name", CASES)
def test_an_interval_for_the_mean_is_made_on_the_scale_of_the_link(name):
    fit, (eta, error) = fitted(name), np.transpose(CASES[name]["eta"])
    quantile = (
        stats.t.ppf(0.975, fit.df_residual) if fit.family.estimates_dispersion else stats.norm.ppf(0.975)
    )
    ends = np.sort(fit.link.mean(np.transpose([eta - quantile * error, eta + quantile * error])))
    found = fit.predict(fit.design.data.head(3), "response", "confidence")
    assert_allclose(found, np.column_stack([fit.link.mean(eta), ends]), 1e-6)


def test_an_estimated_dispersion_gives_t_and_f():
    large, small = fitted("quasipoisson"), fitted("quasipoisson", formula="breaks ~ wool")
    single = hypothesis(large, "woolB = 0")
    assert (single.kind, single.df) == ("t", (50,))
    assert single.p_value == pytest.approx(CASES["quasipoisson"]["coefficients"][1][3])
    for test in compare(small, large), hypothesis(large, "tension = 0"):
        assert (test.kind, test.df) == ("F", (2, 50))
        assert_allclose([test.statistic, test.p_value], CASES["quasipoisson"]["last_term"][-2:], 1e-6)


def test_a_family_and_a_link_equal_their_names():
    fit = pickle.loads(pickle.dumps(fitted("probit").family)), fitted("probit").link
    assert fit == ("binomial", "probit") and json.dumps(fit) == '["binomial", "probit"]'
    assert glm("y ~ x", {"y": [1, 3, 2], "x": [1, 2, 3]}, "Gamma").link == "inverse"
    assert lm("y ~ x", {"y": [1, 3, 2], "x": [1, 2, 3]}).family == "gaussian"


@pytest.mark.parametrize(("family", "link"), PAIRS)
def test_the_code_shown_agrees_with_the_engine(family, link):
    family, link = family_and_link(family, link)
    code, mu = FamilyCode(family, link, "python"), np.array([0.2, 0.5, 0.9])
    y, eta = np.array([0.3 * (family == "gamma"), 0.4, 1]), link.of(mu)
    names = {"np": np, "mu": mu, "eta": eta, "y": y}
    exec(code.imports, names)
    written = (
        code.link("mu"),
        code.mean("eta"),
        code.slope("eta"),
        code.variance("mu"),
        code.unit_deviance("y", "mu"),
    )
    slope = (link.mean(eta + 1e-6) - link.mean(eta - 1e-6)) / 2e-6
    expected = eta, mu, slope, family.variance(mu), family.unit_deviance(y, eta, link)
    assert_allclose([eval(each, names) for each in written], expected, 1e-8)
    assert code.slope_is_variance == np.allclose(link.slope(eta), family.variance(mu))


@pytest.mark.parametrize(("family", "link"), PAIRS)
def test_a_fit_is_a_maximum_or_is_refused(family, link):
    rng, found = np.random.default_rng(3), 0
    for _ in range(12):
        x = rng.normal(size=25)
        mean = 1 / (1 + np.exp(0.5 - x * rng.uniform(0, 1.5)))
        kind = FAMILIES[family]
        y = (
            rng.binomial(1, mean)
            if kind.of_trials
            else rng.poisson(6 * mean)
            if kind.of_counts
            else rng.gamma(1, mean)
        )
        try:
            fit = glm("y ~ x", {"x": x, "y": y}, family, link=link)
        except ReportError as error:
            assert "separation" in str(error) or "pushes the mean" in str(error)
            continue
        found += 1
        if not fit.linear:
            assert (
                np.abs(fit.covariance @ fit.scores().sum(axis=0) / fit.dispersion / fit.std_error).max()
                < 1e-6
            )
    assert found >= 3


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize(
    ("family", "link"),
    [("gamma", "inverse"), ("gamma", "identity"), ("gaussian", "log"), ("quasipoisson", "log")],
)
def test_the_units_of_the_response_change_no_test(family, link, unit):
    usual = fitted("gamma", family=family, link=link)
    scaled = fitted("gamma", family=family, link=link, formula=f"I(mpg * {unit}) ~ wt + hp")
    assert_allclose(scaled.statistic[1:], usual.statistic[1:], 1e-6)
    assert hypothesis(scaled, "all slopes").statistic == pytest.approx(
        hypothesis(usual, "all slopes").statistic
    )


@pytest.mark.parametrize(
    ("y", "family", "link", "message"),
    [
        ([0, 0, 0, 1, 1, 1], "binomial", "probit", "separation"),
        ([0, 0, 0, 1, 1, 1], "quasibinomial", "cloglog", "separation"),
        ([0, 1, 0, 1, 1, 1], "binomial", "log", "pushes the mean to 1 in row 6"),
        ([0, 0, 1, 2, 9, 20], "poisson", "identity", "pushes the mean to 0 in row 1"),
        ([0, 1, 2, 3, 4, 5], "gamma", None, "above 0, but y is 0 in row 1"),
        ([-1, 1, 2, 3, 4, 5], "quasipoisson", None, "0 or more"),
        ([0, 1, 0, 1, 0, 1], "gaussian", "logit", "set family: binomial"),
        ([0, 1, 0, 1, 0, 1], "binomial", "probt", "probit"),
    ],
)
def test_refusals(y, family, link, message):
    with pytest.raises(ReportError, match=message):
        glm("y ~ x", {"y": y, "x": range(6)}, family, link=link)


def test_models_with_different_links_are_not_nested():
    with pytest.raises(ReportError, match="differ in their link"):
        compare(fitted("probit", formula="low ~ lwt", link="logit"), fitted("probit"))

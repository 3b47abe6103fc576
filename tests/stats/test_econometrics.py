"""Expected values are from R 4.2, with lmtest, sandwich, AER and nlme. Each test names its call."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reportgen import ReportError, ar1, durbin_watson, first_stage_test, glm, lm, reweighted
from reportgen.stats.econometrics.breusch_pagan import breusch_pagan


@pytest.fixture
def table(root):
    return lambda name: pd.read_csv(root / f"data/{name}.csv")


@pytest.mark.parametrize(
    ("name", "formula", "alternative", "statistic", "p"),
    [
        ("mtcars", "mpg ~ wt", "greater", 1.2517267346174, 0.0102001453588),
        ("mtcars", "mpg ~ wt", "less", 1.2517267346174, 0.989799854641),
        ("mtcars", "mpg ~ wt", "two-sided", 1.2517267346174, 0.0204002907175),
        ("phillips", "inf ~ unem", "greater", 0.801482311678, 1.48595213476e-07),
        ("mroz", "log(wage) ~ educ + exper", "greater", 1.98128957478, 0.42104045067),
    ],
)
def test_durbin_watson(table, name, formula, alternative, statistic, p):
    """dwtest(fit, iterations = 200)"""
    test = durbin_watson(lm(formula, table(name)), alternative)
    assert (test.statistic, test.p_value) == approx((statistic, p), rel=1e-6)


def test_durbin_watson_p_values_are_uniform_and_the_tails_add_up():
    draw = np.random.default_rng(1)
    fits = [lm("y ~ x", {"x": np.arange(7), "y": draw.normal(size=7)}) for _ in range(100)]
    p = np.array([durbin_watson(fit).p_value for fit in fits])
    assert np.abs(np.sort(p) - np.arange(0.5, 100) / 100).max() < 0.15
    assert p[:10] + [durbin_watson(fit, "less").p_value for fit in fits[:10]] == approx(1)


def test_prais_winsten(table):
    """gls(inf ~ unem, correlation = corAR1(rho, fixed = TRUE))"""
    corrected = ar1(lm("inf ~ unem", table("phillips")))
    assert corrected.rho == approx(0.572054964973)
    assert list(corrected.fit.coef) == approx([5.825770648217, -0.336019800363])
    assert list(corrected.fit.std_error) == approx([1.775566978666, 0.292541641706])


def test_estimated_weights(table):
    """lm() with weights exp(-fitted(lm(log(e^2) ~ speed))), and fitted(lm(abs(e) ~ fitted(fit)))^-2"""
    fit = reweighted(lm("dist ~ speed", table("cars")))
    assert [*fit.coef, *fit.std_error] == approx([-12.92569559151, 3.60315704085, 5.068724351, 0.36764738025])
    fit = reweighted(lm("mpg ~ wt + hp", table("mtcars")), "absolute", "fitted")
    assert (fit.coef["wt"], fit.std_error["wt"]) == approx((-3.5102280183234, 0.5620813884050))


@pytest.mark.parametrize(
    ("formula", "vcov", "df", "F", "p"),
    [
        ("educ + exper | fatheduc + motheduc + exper", None, (2, 424), 56.34664671, 1.99348931454e-22),
        ("educ + exper | fatheduc + motheduc + exper", "HC1", (2, 424), 50.3352884379, 2.42984786039e-20),
        ("educ | fatheduc", None, (1, 426), 88.8407643707, 2.76493557913e-19),
    ],
)
def test_first_stage(table, formula, vcov, df, F, p):
    """summary(ivreg(...), diagnostics = TRUE)"""
    test = first_stage_test(lm(f"log(wage) ~ {formula}", table("mroz"), vcov=vcov), "educ")
    assert (test.kind, test.df) == ("F", df)
    assert (test.statistic, test.p_value / p) == approx((F, 1))


def test_what_cannot_be_done_is_refused(table):
    cars = table("mtcars")
    for function in reweighted, durbin_watson, ar1:
        for fit in (
            lm("mpg ~ wt", cars, weights="hp"),
            lm("mpg ~ wt | hp", cars),
            glm("am ~ wt", cars, "binomial"),
        ):
            with pytest.raises(ReportError, match="ordinary least-squares"):
                function(fit)
    with pytest.raises(ReportError, match="no logarithm"):
        reweighted(lm("mpg ~ factor(carb)", cars))
    with pytest.raises(ReportError, match="never settle"):
        ar1(lm("y ~ 1", {"y": 1.3 ** np.arange(30)}))
    with pytest.raises(ReportError, match="not an endogenous"):
        first_stage_test(lm("mpg ~ wt + hp | disp + hp", cars), "hp")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("mpg ~ wt + I(2 * wt) + hp", (0.880722470179, 2, 0.643803814544)),
        ("mpg ~ wt * factor(am)", (1.448054193999, 3, 0.694310216926)),
        ("hp ~ disp", (1.254763230613, 1, 0.262644672257)),
    ],
)
def test_breusch_pagan(table, formula, expected):
    """bptest(formula), less the aliased term"""
    test = breusch_pagan(lm(formula, table("mtcars")))
    assert (test.statistic, test.df, test.p_value) == approx(expected, rel=1e-9)

"""Accuracy against exact rational arithmetic, and the judgement of rank."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen.errors import ReportError
from reportgen.stats import LinearFit, anova, build_design, compare, hypothesis, lm

rational = np.vectorize(Fraction, otypes=[object])


def polynomial(degree):
    return "y ~ x" + "".join(f" + I(x^{power})" for power in range(2, degree + 1))


def exact_fit(X, y, weights=None):
    """β̂ and RSS from the normal equations, in fractions."""
    X, y, w = rational(X), rational(y), rational(np.ones(len(y)) if weights is None else weights)
    work = (X.T * w) @ np.column_stack([X, y])
    for j in range(len(work)):
        pivot_row = work[j] / work[j, j]
        work -= np.outer(work[:, j], pivot_row)
        work[j] = pivot_row
    return work[:, -1].astype(float), float(w @ (y - X @ work[:, -1]) ** 2)


@pytest.mark.parametrize("noise", [0, 1, 10**3, 10**6])
def test_wampler_polynomial_to_every_digit_whatever_the_residuals(noise):
    """NIST's Wampler1, plus multiples of a sixth difference, which is orthogonal to every quintic."""
    x = np.arange(21.0)
    wobble = np.tile([(-1) ** i * math.comb(6, i) for i in range(7)], 3)
    fit = lm(polynomial(5), {"x": x, "y": np.polyval(np.ones(6), x) + noise * wobble})
    assert_allclose(fit.coef, 1, rtol=1e-15)
    assert fit.rss == pytest.approx(noise**2 * float(wobble @ wobble), rel=1e-14)
    assert fit.perfect is (noise == 0)


@pytest.mark.parametrize("seed", range(6))
def test_ill_conditioned_fit_keeps_all_columns_and_is_exact(seed):
    """The range and degree of NIST's Filip."""
    rng = np.random.default_rng(seed)
    data = {"x": rng.uniform(-9, -3, 60), "y": rng.normal(size=60)}
    weights = rng.uniform(0.1, 9, 60) if seed % 2 else None
    fit = lm(polynomial(10), data, weights=weights)
    beta, rss = exact_fit(fit.design.X, data["y"], weights)
    assert fit.condition > 1e9
    assert_allclose(fit.coef, beta, rtol=1e-14)
    assert fit.rss == pytest.approx(rss, rel=1e-14)


@pytest.mark.parametrize("rows", [30, 18_000])
def test_thirteen_constant_digits_cost_the_sums_of_squares_nothing(rows):
    rng = np.random.default_rng(rows)
    group = np.resize(list("abc"), rows)
    data = {"g": group, "y": 1e12 + rng.integers(0, 9, rows) / 8 + (group == "b") / 4}
    y = rational(data["y"])
    within = sum(((part - part.sum() / len(part)) ** 2).sum() for part in (y[group == g] for g in "abc"))
    between = ((y - y.sum() / rows) ** 2).sum() - within
    F = float(between / 2 / (within / (rows - 3)))
    fit = lm("y ~ g", data)
    assert_allclose(anova(fit).table["Sum Sq"], [float(between), float(within)], rtol=1e-13)
    for test in hypothesis(fit, "all slopes"), hypothesis(fit, "g = 0"), compare(lm("y ~ 1", data), fit):
        assert test.statistic == pytest.approx(F, rel=1e-13)


def test_large_fit_is_accurate_and_copies_no_matrix():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(50_000, 21)), columns=[*"abcdefghijklmnopqrst", "y"])
    design = build_design("y ~ .", data)
    tracemalloc.start()
    fit = LinearFit(design)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < design.X.nbytes / 2
    assert_allclose(fit.coef, np.linalg.lstsq(design.X, design.y)[0], atol=1e-14)


@pytest.mark.parametrize("scale", [1e-100, 1e-8, 1e12, 1e100])
def test_units_change_no_statistic(cars, scale):
    plain, scaled = (lm("mpg ~ wt * hp + qsec", data) for data in (cars, cars.assign(wt=cars.wt * scale)))
    assert_allclose(scaled.statistic, plain.statistic, rtol=1e-11)
    F = hypothesis(plain, "wt = hp, qsec = wt:hp").statistic
    assert hypothesis(scaled, f"{scale}*wt = hp, qsec = {scale}*wt:hp").statistic == pytest.approx(
        F, rel=1e-10
    )


@pytest.mark.parametrize("seed", range(5))
def test_dependencies_that_hold_to_15_digits_are_found_and_named(seed):
    rng = np.random.default_rng(seed)
    income, profit, other, y = rng.normal([1e7, 0, 0, 0], [1e6, 1, 1, 1], size=(40, 4)).T
    data = pd.DataFrame(
        {"y": y, "other": other, "income": income, "cost": income - profit, "profit": profit}
    ).assign(celsius=(other - 32) / 1.8, nothing=0.0)
    fit = lm("y ~ .", data.map(lambda value: float(f"{value:.15g}")))
    assert fit.aliased == {
        "profit": pytest.approx({"income": 1, "cost": -1}),
        "celsius": pytest.approx({"(Intercept)": -32 / 1.8, "other": 1 / 1.8}),
        "nothing": {},
    }
    assert fit.coef[list(fit.aliased)].isna().all()


def test_timestamps_are_not_mistaken_for_a_constant(cars):
    fit = lm("mpg ~ I(1.7e9 + qsec)", cars)
    assert fit.coef.iloc[1] == pytest.approx(lm("mpg ~ qsec", cars).coef["qsec"], rel=1e-6)


def test_values_too_large_to_square_are_refused(cars):
    with pytest.raises(ReportError, match="wt are too large"):
        lm("mpg ~ wt", cars.assign(wt=cars.wt * 1e200))

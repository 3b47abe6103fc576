"""Fits at the edge: perfect, saturated, constant, empty, aliased."""

import math

import numpy as np
import pytest

from reportgen.errors import ReportError
from reportgen.stats import anova, hypothesis, lm

X = np.array([0.1, 0.7, 1.3, 2.9, 3.1, 4.7, 5.3, 6.1, 7.7])


def test_perfect_fit_tests_nothing():
    fit = lm("y ~ x", {"x": X, "y": 0.3 + 1.1 * X})
    assert (fit.perfect, fit.sigma, fit.r_squared) == (True, 0, 1)
    assert fit.p_value.isna().all()
    assert fit.results()["aic"] is None
    for statement in "x = 1", "all slopes":
        test = hypothesis(fit, statement)
        assert (test.rejected, test.results()["statistic"], test.results()["p_value"]) == (None, None, None)
    assert "NaN" in str(fit.summary())
    assert anova(fit).table["F value"].isna().all()


def test_more_columns_than_rows():
    fit = lm("y ~ x + I(x^2) + I(x^3)", {"x": X[:3], "y": [1, 5, 2]})
    assert (fit.rank, fit.df_residual, list(fit.aliased)) == (3, 0, ["I(x^3)"])
    assert math.isnan(fit.sigma)
    assert fit.confint().isna().all(axis=None)
    assert hypothesis(fit, "all slopes").rejected is None
    # As R 4.5 prints them.
    assert "ALL 3 residuals are 0" in str(fit.summary())
    assert "F-statistic:   NaN on 2 and 0 DF,  p-value: NA\n" in str(fit.summary())
    assert str(anova(fit)).splitlines()[-2:] == [
        "I(x^2)     1 8.1667  8.1667     NaN    NaN",
        "Residuals  0 0.0000     NaN               ",
    ]


@pytest.mark.parametrize("value", [0, 0.1, 1e12 / 3])
def test_r_squared_of_a_constant_response_is_undefined(value):
    fit = lm("y ~ x", {"x": X, "y": np.full(len(X), value)})
    assert fit.coef.tolist() == [value, 0]
    assert (fit.results()["r_squared"], fit.results()["adj_r_squared"]) == (None, None)


def test_no_prediction_where_an_aliased_column_would_matter(cars):
    fit = lm("mpg ~ wt + pounds", cars)
    both = fit.predict({"wt": [3, 3], "pounds": [3000, 2000]})
    assert both[1] == pytest.approx(lm("mpg ~ wt", cars).predict({"wt": 3})[1])
    assert math.isnan(both[2])


def test_a_row_alone_in_its_level_has_leverage_one(cars):
    assert (lm("mpg ~ wt + factor(carb)", cars).leverage == 1).tolist() == (cars.carb > 4).tolist()


def test_repr_is_one_line(cars):
    assert repr(lm("mpg ~ disp", cars)) == "<lm mpg ~ disp: n = 32, sigma = 3.251, R-squared = 0.7183>"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda fit: fit.confint(95), "between 0 and 1"),
        (lambda fit: fit.predict(interval="predict"), "Did you mean 'prediction'"),
        (lambda fit: fit.predict([3]), "DataFrame"),
        (lambda fit: lm("mpg ~ wt", "cars.csv"), "read_table"),
        (lambda fit: anova(fit.summary()), "fitted models"),
    ],
)
def test_bad_arguments(cars, call, words):
    with pytest.raises(ReportError, match=words):
        call(lm("mpg ~ wt", cars))

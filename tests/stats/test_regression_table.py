"""The expected entries are from R's summary() and AIC()."""

import pytest

from reportgen import ReportError, glm, lm, regression_table


def test_each_column_is_its_own_model(cars):
    fits = {"line": lm("mpg ~ wt", cars), "logit": glm("am ~ hp + wt", cars, "binomial")}
    table = regression_table(fits, labels={"wt": "weight", "am": "manual"})
    assert table.reset_index().to_numpy().tolist() == [
        ["Response", "mpg", "manual"],
        ["Model", "OLS", "binomial, logit"],
        ["weight", "-5.34***", "-8.1**"],
        ["", "(0.56)", "(3.1)"],
        ["hp", "", "0.036*"],
        ["", "", "(0.018)"],
        ["(Intercept)", "37.3***", "18.9*"],
        ["", "(1.9)", "(7.4)"],
        ["n", "32", "32"],
        ["R²", "0.753", ""],
        ["Adjusted R²", "0.745", ""],
        ["Residual SE", "3.046", ""],
        ["Deviance", "", "10.059"],
        ["AIC", "", "16.1"],
    ]


def test_options(cars):
    fit = lm("mpg ~ wt", cars)
    assert regression_table([fit], stars=False, digits=4).loc["wt", "(1)"] == "-5.3445"
    assert regression_table(fit, stars=[0.1, 1e-20]).loc["wt", "(1)"] == "-5.34*"
    with pytest.raises(ReportError, match="needs fitted models"):
        regression_table(["mpg ~ wt"])

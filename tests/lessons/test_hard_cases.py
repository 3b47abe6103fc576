"""Valid models on which textbook code, or a textbook sentence, goes wrong."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from reportgen import lm
from reportgen.errors import ReportError


def spec(formula, **keys):
    return {"data": "mtcars.csv", "models": {"m": formula}} | keys


def test_polynomials_keep_their_digits_beside_a_far_outlier(make, language):
    data = {"path": "mtcars.csv", "derive": {"far": "ifelse(wt > 5.4, 10000, wt)"}}
    built = make(spec("mpg ~ poly(far, 3)", data=data, digits=9), language=language)
    assert "beta_hat" in {check.label for check in built.report.checks}


def test_a_polynomial_column_is_a_polynomial_at_a_far_outlier():
    x = [*range(20), 30_000]
    columns = [[Fraction(1)] * len(x)]
    for _ in range(3):  # Gram-Schmidt, in exact arithmetic
        new = np.array(x) * np.array(columns[-1])
        columns.append(new - sum(np.dot(new, q) / np.dot(q, q) * np.array(q) for q in columns))
    exact = np.array(columns[1:], dtype=float).T
    X = lm("y ~ poly(x, 3)", pd.DataFrame({"x": x, "y": range(21)})).design.X
    np.testing.assert_allclose(X[:, 1:], exact / np.linalg.norm(exact, axis=0), rtol=0, atol=1e-11)


def test_an_ordered_factor_with_many_levels(make, language):
    rng = np.random.default_rng(1)
    pd.DataFrame({"g": np.arange(120) % 40, "y": rng.normal(size=120)}).to_csv("g.csv", index=False)
    built = make(spec("y ~ ordered(g)", data="g.csv"), language=language)
    assert "beta_hat" in {check.label for check in built.report.checks}


def test_residuals_that_are_only_the_rounding_of_the_data(make, language):
    x = np.arange(6.0)
    pd.DataFrame({"x": x, "y": 0.1 + 1e-9 * x + 4e-16 * (-1) ** x}).to_csv("e.csv", index=False)
    built = make(spec({"formula": "y ~ x", "weights": "x + 1"}, data="e.csv"), language=language)
    assert "This model fits exactly" in built.prose


def test_a_branch_that_is_not_taken_puts_no_warning_on_the_page(make):
    data = {"path": "mtcars.csv", "derive": {"root": "ifelse(wt > 3, sqrt(wt - 3), 0)"}}
    assert not make(spec("mpg ~ root + ifelse(am > 0, log(am * hp), 0)", data=data)).outputs("Message")


def test_a_joint_hypothesis_far_from_counts(make, language):
    model = {"formula": "carb ~ hp + wt", "family": "poisson"}
    built = make(spec(model, hypotheses={"h": "hp = 1, wt = 1"}), language=language)
    # With only the intercept free, the means are those of the offset, scaled to the observed total.
    cars = pd.read_csv("mtcars.csv")
    y, rate = cars["carb"], np.exp(cars["hp"] + cars["wt"])
    deviance = 2 * np.sum(y * np.log(y / (rate * y.sum() / rate.sum())))
    results = built.run.results
    assert results["hypotheses"]["h"]["statistic"] + results["models"]["m"]["deviance"] == pytest.approx(
        deviance
    )


@pytest.mark.parametrize(
    ("formula", "true", "false"),
    [
        ("mpg ~ 0 + wt", "forced through the origin", "tend to have higher"),
        ("mpg ~ offset(wt)", "values of `mpg` less the offset", "the estimate is the mean"),
        ("mpg ~ factor(cyl) + offset(wt)", "the reference level", "mean of its group"),
        ("mpg ~ factor(am) + factor(vs)", "the reference level", "from the same variable"),
        ("mpg ~ wt + I(2 * wt) + hp", "part of any aliased column", "from the same variable"),
        ("mpg ~ factor(am):factor(vs)", "is *aliased*", r"- 1\,"),
    ],
)
def test_sentences_fit_the_model(make, formula, true, false):
    prose = make(spec(formula)).prose
    assert true in prose
    assert false not in prose


@pytest.mark.parametrize(
    "line",
    [
        "weights: hpp",
        "weights: wt - 3",
        "weights: 1 / am",
        "weights: 0",
        "subset: cyl = 4",
        "subset: cyl > 8",
    ],
)
def test_a_fault_in_weights_or_subset_is_at_its_own_line(make, line):
    with pytest.raises(ReportError, match=r"doc\.yaml:5: "):
        make(f"data: mtcars.csv\nmodels:\n  m:\n    formula: mpg ~ wt\n    {line}\n")


def test_the_default_t_test_is_of_a_coefficient_that_can_be_estimated(make):
    assert "is the coefficient of `hp`" in make(spec("mpg ~ wt + I(2 * wt) + hp", sections=["t-test"])).prose


def test_r_is_not_held_to_a_fit_that_it_leaves_unfinished(make, rscript):
    pd.DataFrame({"z": [60, 0, 0, 0, 0], "y": [3, 1, 2, 5, 4]}).to_csv("c.csv", index=False)
    model = {"formula": "y ~ offset(z)", "family": "poisson"}
    assert "too few here" in make(spec(model, data="c.csv", sections=["summary"]), language="r").prose


def test_a_model_of_zeros_is_refused(make):
    with pytest.raises(ReportError, match="every column of this model is 0"):
        make(spec("mpg ~ 0 + I(0 * wt)"))


@pytest.mark.parametrize(
    ("model", "lessons"),
    [
        ({"formula": "mpg ~ wt * factor(am) + hp", "weights": "carb - 1"}, ["robust-errors", "selection"]),
        (
            {"formula": "cbind(carb - 1, 2 * (carb > 1)) ~ wt + hp", "family": "binomial"},
            ["summary", "compare", "robust-errors"],
        ),
    ],
)
def test_rows_of_weight_zero_raise_no_false_alarm_in_r(make, rscript, model, lessons):
    """Some of R's functions count such rows as observations, and others do not."""
    built = make({"language": "r", "data": "mtcars.csv", "models": {"m": model}, "sections": lessons})
    assert {check.lesson for check in built.report.checks} == set(lessons)

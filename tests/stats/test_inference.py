"""The engine behind the lessons on inference, against the answers that inference_answers/answers.R stores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen.lessons.factors.lack_of_fit import split_residuals
from reportgen.lessons.inference.forecasts import forecast
from reportgen.stats import anova, lm, tukey_hsd
from reportgen.stats.diagnostics.partial_regression import added_variable
from reportgen.stats.inference.distributions import t_quantile
from reportgen.stats.inference.intervals import coefficient_intervals, joint_region
from reportgen.stats.inference.option_names import factor_term
from reportgen.stats.inference.term_sums import sum_coded, sums_by_term
from reportgen.stats.inference.tukey import comparisons, range_quantile, range_tail

R = json.loads((Path(__file__).parent / "inference_answers/answers.json").read_text(encoding="utf-8"))


def cases(name):
    return pytest.mark.parametrize("case", R[name], ids=lambda case: case["formula"])


@pytest.fixture
def mtcars(root):
    return pd.read_csv(root / "data/mtcars.csv", index_col=0)


@pytest.fixture
def fit(case, mtcars):
    return lm(case["formula"], mtcars, weights=case["weights"])


@cases("intervals")
def test_intervals_and_ellipse(case, fit):
    for name, family in ("single", 1), ("bonferroni", 3):
        found = coefficient_intervals(fit, 0.9, family)
        assert_allclose(np.c_[found.lower, found.upper], case[name], rtol=1e-10)
    ellipse = joint_region(fit, 0.9, None)
    u, v = ((case["edge"] - fit.beta[1:3]) / found.std_error[1:3]).T
    rho = ellipse.correlation
    assert_allclose((u * u - 2 * rho * u * v + v * v) / (1 - rho**2), ellipse.radius**2, rtol=1e-9)


@cases("predictions")
def test_predictions(case, fit):
    assert_allclose(forecast(fit, case["at"], 0.9).points.limits, case["limits"], rtol=1e-9)


@cases("tables")
def test_anova_tables(case, fit):
    lines = sums_by_term(sum_coded(fit) if case["type"] == 3 else fit, case["type"])
    assert [(line.label, line.df) for line in lines] == list(zip(case["label"], case["df"], strict=True))
    assert_allclose([line.sum_sq for line in lines], case["sum_sq"], rtol=1e-8)
    assert_allclose([line.log_p for line in lines], np.log(case["p"]), rtol=1e-7)
    assert_allclose(anova(fit, type=case["type"]).table["Pr(>F)"].dropna(), case["p"], rtol=1e-6)


@cases("tukey")
def test_tukey(case, fit):
    found = comparisons(fit, factor_term(fit.design, None), 0.9)
    ci = found.intervals
    assert ["-".join(pair) for pair in found.pairs] == case["pairs"]
    assert_allclose(np.c_[ci.estimate, ci.lower, ci.upper, found.p_values], case["table"], atol=1e-6)
    assert_allclose(tukey_hsd(fit, level=0.9).table, case["table"], atol=1e-6)


@pytest.mark.parametrize("case", R["ranges"])
def test_studentized_range(case):
    assert range_tail(case["q"], case["groups"], case["df"]) == pytest.approx(case["tail"], abs=5e-7)
    assert range_quantile(0.95, case["groups"], case["df"]) == pytest.approx(case["quantile"], rel=1e-6)


@pytest.mark.parametrize("df", [3, 8, 100_000])
def test_range_of_two_is_t(df):
    assert range_quantile(0.99, 2, df) == pytest.approx(np.sqrt(2) * t_quantile(0.995, df), rel=1e-8)


@pytest.mark.parametrize(
    ("formula", "contrasts"),
    [
        ("mpg ~ wt + factor(cyl)", "sum"),
        ("mpg ~ 0 + factor(cyl) + wt", "treatment"),
        ("mpg ~ wt + ordered(cyl)", "sum"),
    ],
)
def test_adjusted_differences_ignore_the_coding(mtcars, formula, contrasts):
    six, eight = lm("mpg ~ wt + factor(cyl)", mtcars).beta[2:]
    fit = lm(formula, mtcars, contrasts=contrasts)
    found = comparisons(fit, factor_term(fit.design, "cyl"), 0.95)
    assert_allclose(found.intervals.estimate, [six, eight, eight - six])


@cases("lack_of_fit")
def test_lack_of_fit(case, fit):
    split = split_residuals(fit)
    assert [split.df_lack, split.df_pure] == case["df"]
    assert_allclose([split.ss_lack, split.ss_pure, split.p_value], [*case["ss"], case["p"]], rtol=1e-9)


@cases("added")
def test_added_variable(case, fit):
    found = added_variable(fit, case["term"])
    assert_allclose(np.c_[found.e_x, found.e_y], case["residuals"], atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_types_2_and_3_ignore_the_order_of_terms_and_levels(seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"y": random.normal(size=90), "a": random.integers(3, size=90), "b": random.integers(2, size=90)}
    )
    one = lm("y ~ factor(a) * factor(b)", data)
    other = lm("y ~ factor(1 - b) * factor(2 - a)", data)
    for kind, prepare in (2, lambda fit: fit), (3, sum_coded):
        b, a, both = (line.sum_sq for line in sums_by_term(prepare(other), kind))
        assert_allclose([line.sum_sq for line in sums_by_term(prepare(one), kind)], [a, b, both])

"""Comparing, selecting, validating and shrinking, against what model_choice.R and resampling.R store."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen import ReportError, cross_validate, glm, lasso, lm, read_table, ridge, step
from reportgen.lessons.choosing.compare import side_by_side
from reportgen.stats.choosing import cross_validation
from reportgen.stats.choosing.search import LinearSearch, search_of

R = json.loads(Path(__file__).with_name("model_choice.json").read_text(encoding="utf-8"))
R |= json.loads(Path(__file__).with_name("resampling.json").read_text(encoding="utf-8"))


def assert_close(ours, theirs):
    assert_allclose(ours, np.array(theirs, dtype=float), rtol=1e-9)


@pytest.mark.parametrize("case", R["searches"], ids=lambda case: case["formula"])
def test_search_against_r(root, case):
    table = read_table(root / f"data/{case['data']}.csv")
    fit = glm(case["formula"], table, case["family"], link=case["link"], weights=case["weights"])
    search, chosen = search_of(fit, case["criterion"]), step(fit, case["criterion"])
    assert getattr(chosen, case["criterion"]) == pytest.approx(case["steps"][-1])
    assert search.steps[-1].labels == case["chosen"]
    assert_allclose([choice.score for choice in search.steps], case["steps"], atol=1e-6)
    assert_allclose([choice.score for choice in search.best_of_each_size], case["best"], atol=1e-6)
    assert search.count == case["count"]


@pytest.mark.parametrize("seed", range(5))
def test_best_subset_is_the_best_of_all_refits(seed):
    draws = np.random.default_rng(seed).normal(size=(25, 5)).cumsum(axis=1)
    table = pd.DataFrame(draws, columns=list("abycd"))
    subsets = [list(terms) for size in range(5) for terms in combinations("abcd", size)]
    best = min(subsets, key=lambda terms: lm(f"y ~ {' + '.join(['1', *terms])}", table).bic)
    assert search_of(lm("y ~ .", table), "bic").best.labels == best


@pytest.mark.parametrize(
    ("terms", "entangled"),
    [
        ("0 + factor(cyl) + factor(am)", "factor(am)"),
        ("factor(cyl) + factor(cyl + 10 * am)", "factor(cyl + 10 * am)"),
        ("factor(cyl) * factor(gear)", None),
        ("wt + pounds + hp", None),
    ],
)
def test_terms_whose_columns_depend_on_others_are_found(cars, terms, entangled):
    assert LinearSearch(lm(f"mpg ~ {terms}", cars), "aic").entangled == entangled


@pytest.mark.parametrize("case", R["comparisons"], ids=lambda case: case["family"])
def test_comparison_against_r(cars, case):
    cars.loc[cars.index[[2, 11]], "wt"] = np.nan
    fits, refitted = side_by_side(
        {formula: glm(formula, cars, case["family"]) for formula in case["formulas"]}
    )
    assert refitted
    assert_close([(fit.aic, fit.bic) for fit in fits.values()], np.transpose([case["aic"], case["bic"]]))


def test_cross_validation_is_refitting(cars):
    fit, answers = lm("mpg ~ wt + factor(carb)", cars, weights="1 / disp"), R["validation"]
    assert_close(cross_validation.leave_one_out(fit).errors, answers["leave_one_out"])
    assert_close(cross_validation.k_fold(fit, np.arange(32)).errors, answers["leave_one_out"])
    assert_close(cross_validation.k_fold(fit, np.array(answers["fold"])).errors, answers["k_fold"])


@pytest.mark.parametrize("case", R["held_out"], ids=lambda case: f"{case['family']}-{case['link']}")
def test_held_out_losses_against_r(cars, case):
    fit = glm(case["formula"], cars, case["family"], link=case["link"])
    assert_allclose(cross_validate(fit, R["fold"]), case["losses"], rtol=1e-4, atol=1e-7)


def test_a_fold_whose_absence_separates_the_outcomes_is_not_predicted():
    fit = glm("y ~ x", {"x": range(12), "y": [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1]}, "binomial")
    assert cross_validate(fit, 12).isna().tolist() == [i in (5, 6) for i in range(12)]


@pytest.mark.parametrize("folds", [1, 33, [1, 2], [1] * 32, 2.5])
def test_impossible_folds_are_refused(cars, folds):
    with pytest.raises(ReportError, match="folds"):
        cross_validate(lm("mpg ~ wt", cars), folds)


@pytest.mark.parametrize("case", R["ridge"], ids=lambda case: case["formula"])
def test_ridge_is_lm_ridge(cars, case):
    fits = [ridge(lm(case["formula"], cars), penalty) for penalty in case["lambda"]]
    assert_close([one.coef for one in fits], case["coef"])
    assert_close([one.gcv_at(one.penalty) for one in fits], case["gcv"])
    assert_close(fits[0].data.scales, case["scales"])
    assert_close(fits[0].predict(cars), fits[0].fit.fitted)


def test_ridge_takes_more_columns_than_rows(root):
    table = read_table(root / "data/mtcars.csv").iloc[[0, 2, 4, 7, 11, 17, 28, 30]]
    assert_close(ridge(lm("mpg ~ .", table), 2).coef, R["wide_ridge"])


def test_gcv_does_not_pass_through_every_point_of_noise():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 61))).add_prefix("x")
    assert ridge(lm("x0 ~ .", table)).df < 20


def test_weighted_ridge_is_ridge_on_repeated_rows(cars):
    repeated = cars.loc[cars.index.repeat(cars.carb)].reset_index()
    weighted = ridge(lm("mpg ~ wt + hp", cars, weights="carb"), 0.2 * len(cars))
    assert_close(weighted.coef, ridge(lm("mpg ~ wt + hp", repeated), 0.2 * len(repeated)).coef)


@pytest.mark.parametrize("noise", [1e-4, 0.1, 3])
def test_the_grid_brackets_the_least_gcv(noise):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    gcv = ridge(lm("y ~ a + b + c", data.assign(y=data.a + data.b + rng.normal(0, noise, 200)))).gcv
    assert 0 < gcv.argmin() < len(gcv) - 1


@pytest.mark.parametrize("case", R["lasso"], ids=["every column", "weights", "wide"])
def test_lasso_is_glmnet(root, case):
    table, some = read_table(root / "data/mtcars.csv").iloc[case["rows"]], case["some"]
    result = lasso(lm(case["formula"], table, weights=case["weights"]), folds=np.arange(len(table)) % 3)
    assert_close(result.penalties[some], case["lambda"])
    assert_allclose(result.path.iloc[some], case["path"], rtol=1e-5, atol=1e-12)
    assert_allclose(
        [result.cv_error[some], result.cv_std_error[some]], [case["cvm"], case["cvsd"]], rtol=1e-5
    )
    assert_close([result.penalty, result.one_se_penalty], case["chosen"])


@pytest.mark.parametrize("seed", range(6))
def test_lasso_meets_the_conditions_for_a_minimum(seed):
    """Also where columns outnumber rows, repeat each other, or take only two values."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 8 * seed + 3)).cumsum(axis=1)
    X = np.column_stack([X > 0 if seed % 2 else X, X[:, 0], X[:, 0]])
    table = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 1] + rng.normal(size=20))
    result = lasso(lm("y ~ .", table))
    slopes, Z = result.scaled_path, result.data.Z
    pulls = (result.data.y - slopes @ Z.T) @ Z / 20 / result.penalties[:, None]
    assert np.abs(pulls).max() < 1 + 1e-6
    assert_allclose(pulls[slopes != 0], np.sign(slopes[slopes != 0]), rtol=1e-6)


def test_lasso_without_a_penalty_is_least_squares(cars):
    fit = lm("mpg ~ wt + hp + offset(qsec)", cars)
    assert_close(lasso(fit, 0).predict(cars), fit.fitted)

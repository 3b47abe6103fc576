"""Selection and comparison, against the answers that model_choice.R stores."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen import glm, lm, read_table
from reportgen.lessons.choosing.compare import side_by_side
from reportgen.lessons.choosing.selection import Search

R = json.loads(Path(__file__).with_name("model_choice.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", R["searches"], ids=lambda case: case["formula"])
def test_search_against_r(root, case):
    table = read_table(root / f"data/{case['data']}.csv")
    search = Search(lm(case["formula"], table, weights=case["weights"]), case["criterion"])
    assert search.entangled is None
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
    assert Search(lm("y ~ .", table), "bic").best.labels == best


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
    assert Search(lm(f"mpg ~ {terms}", cars), "aic").entangled == entangled


@pytest.mark.parametrize("case", R["comparisons"], ids=lambda case: case["family"])
def test_comparison_against_r(cars, case):
    cars.loc[cars.index[[2, 11]], "wt"] = np.nan
    result = side_by_side({formula: glm(formula, cars, case["family"]) for formula in case["formulas"]})
    assert result.refitted
    assert_allclose([result.column("aic"), result.column("bic")], [case["aic"], case["bic"]], rtol=1e-9)

"""Resampling against R's answers, which resampling.R writes."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.errors import ReportError
from reportgen.lessons.resampling import resamples, shuffles, simulation
from reportgen.stats import hypothesis, lm

R = json.loads(Path(__file__).with_name("resampling.json").read_text(encoding="utf-8"))


def assert_close(ours, theirs):
    assert_allclose(ours, np.array(theirs, dtype=float), rtol=1e-9)


@pytest.mark.parametrize("case", R["bootstrap"])
def test_resamples_that_lose_a_level(cars, case):
    fit, drawn = lm("mpg ~ wt + factor(carb)", cars), np.array(case["drawn"]) - 1
    assert_close(resamples.by_cases(fit, 1, drawn), case["wt"])
    assert_close(resamples.by_cases(fit, fit.names.index("factor(carb)6"), drawn), case["carb6"])
    assert_close(resamples.by_residuals(fit, 1, drawn), case["residuals"])


def test_percentile_interval_skips_unusable_resamples():
    spread = resamples.percentile(np.array([math.nan, *R["percentile"]["values"]]), 0.9)
    assert_close(spread.row, R["percentile"]["row"])
    assert spread.unusable == 1
    with pytest.raises(ReportError, match="only 1 of the 50"):
        resamples.percentile(np.array([1] + [math.nan] * 49), 0.9)


def test_refit_on_simulated_errors(cars):
    fit = lm("mpg ~ wt + factor(carb)", cars)
    assert_close(simulation.refit(fit, 1, np.array(R["sampling"]["errors"])), R["sampling"]["wt"])


@pytest.mark.parametrize("case", R["permutation"], ids=lambda case: case["statement"])
def test_freedman_lane_statistic(cars, case):
    fit = lm("mpg ~ wt + hp + qsec", cars)
    test = hypothesis(fit, case["statement"])
    null = shuffles.reduced(fit, test)
    assert_close(shuffles.statistic(fit, test, null, np.array(case["order"]) - 1), case["statistic"])
    assert_close(shuffles.statistic(fit, test, null, np.arange(32)), test.statistic)
    assert null.exact == (case["statement"] == "all slopes")


@pytest.mark.parametrize(("alternative", "share"), [("greater", 0.2), ("two-sided", 0.4), ("less", 1)])
def test_every_order_of_binary_data_gives_fishers_exact_test(alternative, share):
    # Both successes fall in the second group of three with probability C(3, 2) / C(6, 2) = 1/5.
    fit = lm("y ~ g", {"y": [0.1, 0.1, 0.1, 0.1, 0.7, 0.7], "g": [0, 0, 0, 1, 1, 1]})
    test = hypothesis(fit, "g = 0", alternative=alternative)
    null = shuffles.reduced(fit, test)
    orders = np.array(list(itertools.permutations(range(6))))
    observed, *others = (shuffles.statistic(fit, test, null, order) for order in orders)
    assert shuffles.permutation_result(test, observed, np.array(others), 1e-9).p_value == pytest.approx(share)

"""Logistic and Poisson fits: their tests, and data that have no fit."""

from contextlib import nullcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.errors import ReportError
from reportgen.stats import compare, glm, hypothesis
from reportgen.stats.fitting import irls


def test_one_restriction_is_wald_and_a_nested_model_the_likelihood_ratio(cars):
    small, large = (glm(formula, cars, "binomial") for formula in ("am ~ wt", "am ~ wt + hp"))
    wald, ratio = hypothesis(large, "hp = 0"), compare(small, large)
    assert (wald.kind, wald.df, ratio.kind, ratio.df) == ("z", (), "chisq", (1,))
    assert wald.p_value == pytest.approx(large.p_value["hp"])
    assert ratio.statistic == pytest.approx(small.deviance - large.deviance)


def test_a_hypothesis_far_from_the_data_is_still_fitted(cars):
    """Unguarded Newton steps diverge here. The least deviance is found by a search over the intercept."""
    fit = glm("am ~ wt + hp", cars, "binomial")
    eta = np.linspace(-200, 0, 100_001)[:, None] + (5 * cars.wt + 0.5 * cars.hp).to_numpy()
    least = 2 * np.logaddexp(0, np.where(cars.am, -eta, eta)).sum(axis=1).min()
    assert hypothesis(fit, "wt = 5, hp = 0.5").statistic == pytest.approx(least - fit.deviance, rel=1e-7)


@pytest.mark.parametrize(
    ("family", "x", "y", "named"),
    [
        ("binomial", [1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], "x"),
        ("binomial", [1, 2, 3, 3, 5, 6], [0, 0, 0, 1, 1, 1], "x"),
        ("binomial", [1e-9, 2e-9, 3e-9, 3e-9, 5e-9], [0, 0, 0, 1, 1], "x"),
        ("binomial", list("aabbcc"), [0, 1, 0, 1, 1, 1], "xc"),
        ("binomial", [1, 2, 3, 4], [1, 1, 1, 1], ""),
        ("poisson", list("aabbcc"), [2, 1, 0, 0, 4, 0], "xb"),
    ],
)
def test_separation_is_an_error_that_names_the_columns(family, x, y, named):
    with pytest.raises(ReportError, match=f"separation: {named}"):
        glm("y ~ x", {"x": x, "y": y}, family)


def test_one_separated_row_among_many_is_found():
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=20_000), "rare": np.arange(20_000) == 7, "y": rng.integers(0, 2, 20_000)}
    with pytest.raises(ReportError, match="separation: rareTRUE can"):
        glm("y ~ x + rare", data, "binomial")


@pytest.mark.parametrize("x", [[1, 2, 3.001, 3, 5, 6], [-1e4, 2, 4, 3, 5, 1e7]])
def test_extreme_probabilities_alone_are_not_separation(x):
    fit = glm("y ~ x", {"x": x, "y": [0, 0, 0, 1, 1, 1]}, "binomial")
    assert_allclose(fit.design.X.T @ fit.residuals, 0, atol=1e-5)


def test_non_convergence_is_an_error(cars, monkeypatch):
    monkeypatch.setattr(irls, "R_ITERATIONS", 2)
    monkeypatch.setattr(irls, "MOST_ITERATIONS", 3)
    with pytest.raises(ReportError, match="did not converge in 3"):
        glm("am ~ wt", cars, "binomial")


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        ("mpg ~ wt", "poisson", "counts.*mpg is 22.8 in row Datsun 710"),
        ("I(carb - 2) ~ wt", "poisson", "counts.*-1"),
        ("gear ~ wt", "binomial", "gear"),
        ("I(carb/10) ~ wt", "binomial", "cbind"),
        ("am ~ wt", "binomal", "Did you mean 'binomial'"),
    ],
)
def test_refusals(cars, formula, family, words):
    with pytest.raises(ReportError, match=words):
        glm(formula, cars, family)


def test_separation_by_one_predictor_is_exactly_a_lack_of_overlap():
    rng = np.random.default_rng(0)
    verdicts = set()
    for _ in range(80):
        x, y = rng.permutation([0, 1, *rng.integers(0, 6, 4)]) * 10.0 ** rng.integers(-6, 7), np.arange(6) < 3
        overlap = x[y].min() < x[~y].max() and x[~y].min() < x[y].max()
        verdicts.add(overlap)
        with nullcontext() if overlap else pytest.raises(ReportError, match="separation"):
            glm("y ~ x", {"x": x, "y": y}, "binomial")
    assert verdicts == {True, False}

"""Which models may be compared."""

import numpy as np
import pytest

from reportgen.errors import ReportError
from reportgen.stats import anova, compare, glm, hypothesis, lm


@pytest.mark.parametrize(
    ("small", "statement"),
    [
        ("mpg ~ wt", "hp = 0"),
        ("mpg ~ I(wt + hp)", "wt = hp"),
        ("mpg ~ scale(pounds * 1e12)", "hp = 0"),
        ("mpg ~ hp + offset(-3 * wt)", "wt = -3"),
        ("mpg ~ 0 + wt + hp", "Intercept = 0"),
    ],
)
def test_nestedness_is_judged_on_column_spaces(cars, small, statement):
    large = lm("mpg ~ wt + hp", cars)
    for test in compare(lm(small, cars), large), compare(large, lm(small, cars)):
        assert (test.kind, test.df, test.fit, test.refitted) == ("F", (1, 29), large, False)
        assert test.statistic == pytest.approx(hypothesis(large, statement).statistic ** 2)


@pytest.mark.parametrize("weights", [None, "1 / disp", np.arange(1.0, 33)])
def test_different_missing_values_refit_both_on_the_shared_rows(cars, weights):
    cars["hp"] = cars.hp.where(cars.carb != 3)
    holed, whole = (
        [lm(formula, data, weights=w) for formula in ("mpg ~ wt", "mpg ~ wt + hp")]
        for data, w in [
            (cars, weights),
            (cars.dropna(), weights[cars.carb != 3] if isinstance(weights, np.ndarray) else weights),
        ]
    )
    test = compare(*holed)
    assert (test.refitted, test.fit.n, test.reduced.n) == (True, 29, 29)
    assert test.statistic == pytest.approx(compare(*whole).statistic)
    assert "Refitted on the 29 rows" in str(anova(*holed))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"formula": "carb ~ qsec"}, "not nested.*qsec"),
        ({"formula": "carb ~ I(wt + 1e-6 * qsec)"}, "not nested"),
        ({"formula": "carb ~ wt + offset(qsec)"}, "not nested.*offsets"),
        ({"formula": "log(carb) ~ wt"}, "response"),
        ({"formula": "carb ~ wt", "weights": "disp"}, "weights"),
        ({"formula": "carb ~ wt", "subset": "cyl > 4"}, "subset"),
        ({"formula": "carb ~ wt", "family": "poisson"}, "family"),
    ],
)
@pytest.mark.parametrize("call", [compare, anova])
def test_refusals(cars, other, words, call):
    with pytest.raises(ReportError, match=words):
        call(glm(data=cars, **other), lm("carb ~ wt + hp", cars))


def test_other_data_are_refused(cars):
    with pytest.raises(ReportError, match="their data"):
        compare(lm("mpg ~ wt", cars.head(20)), lm("mpg ~ wt + hp", cars))


def test_two_spellings_of_one_model_are_no_hypothesis(cars):
    with pytest.raises(ReportError, match="same model"):
        compare(lm("mpg ~ wt", cars), lm("mpg ~ pounds", cars))


@pytest.mark.parametrize(
    ("typed", "printed"),  # by R 4.2.2
    [
        (".", "cyl + disp + hp"),
        (". - hp", "(cyl + disp + hp) - hp"),
        (".^2", "(cyl + disp + hp)^2"),
        ("(.)^2", "(cyl + disp + hp)^2"),
        (". + I(hp^2)", "cyl + disp + hp + I(hp^2)"),
        ("I(hp^2) + .", "I(hp^2) + (cyl + disp + hp)"),
    ],
)
def test_a_comparison_spells_a_dot_as_r_does(cars, typed, printed):
    table = cars[["mpg", "cyl", "disp", "hp"]]
    assert f"Model 2: mpg ~ {printed}\n" in str(anova(lm("mpg ~ 1", table), lm(f"mpg ~ {typed}", table)))


def test_an_odd_response_is_printed_without_backticks(cars):
    assert "Response: fuel %\n" in str(anova(lm("`fuel %` ~ wt", cars.rename(columns={"mpg": "fuel %"}))))

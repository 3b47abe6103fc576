"""A verdict claims no more than the data show, and a plot leaves room to see them."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from reportgen.lessons.checking.displayed import CheckedValues, every_number
from reportgen.lessons.writing.naming import Naming
from reportgen.report import Printed
from reportgen.stats.diagnostics.patterns import departure_from_normal
from reportgen.tables import Label


@pytest.fixture
def teach(make):
    def build(lesson, model, language="python", options=None, **columns):
        if columns:
            pd.DataFrame(columns).to_csv("made.csv", index=False)
        sections = [{"lesson": lesson, **(options or {"show": ["conclusion"]})}]
        data = "made.csv" if columns else "mtcars.csv"
        built = make({"data": data, "models": {"m": model}, "sections": sections, "language": language})
        return " ".join(built.text().split())

    return build


def test_a_wave_is_found_that_averages_out_in_each_fifth(teach):
    x = np.linspace(-1, 1, 200)
    wave = np.polynomial.Legendre.basis(5)(x)
    wave -= np.repeat(wave.reshape(5, -1).mean(axis=1), 40)
    y = x + wave + np.random.default_rng(1).normal(0, 0.3, 200)
    assert "run high in some stretches" in teach("diagnostics", "y ~ x", x=x, y=y)


def test_the_upper_tail_is_not_called_longer_when_the_lower_reaches_further():
    z = norm.ppf(np.linspace(0.001, 0.999, 500))
    skewed = z + 0.2 * z**2
    assert departure_from_normal(skewed) == "right-skewed"
    assert departure_from_normal(np.append(skewed, -6)) == "heavy-tailed"


@pytest.mark.parametrize(("noise", "warns"), [(0.1, True), (1, False)])
def test_moving_one_of_two_collinear_predictors_is_flagged(teach, noise, warns):
    x, z, e = np.random.default_rng(1).normal(size=(3, 100))
    text = teach("effects", "y ~ x + z", x=x, z=x + noise * z, y=x + e)
    assert ("each of `x` and `z` is closely tied" in text) == warns


def test_deviance_tests_a_factor_as_a_whole(teach):
    # drop1(glm(carb ~ factor(cyl), poisson, mtcars), test = "LRT") has 2 degrees of freedom.
    model = {"formula": "carb ~ factor(cyl)", "family": "poisson"}
    assert "with 2 degrees of freedom" in teach("deviance", model, options={"show": ["likelihood-ratio"]})


def test_under_sum_coding_a_lower_term_is_an_average(teach):
    text = teach("t-test", {"formula": "mpg ~ wt * factor(am) * hp", "contrasts": "sum"})
    assert "applies only where `hp` is 0, and is an unweighted average over the levels of" in text


def test_small_misses_of_calibration_add_up(teach):
    # Each of ten groups of 100 misses a logistic curve by about 1.8 standard errors, in turn up and down.
    x = np.linspace(-1, 1, 10)
    successes = np.round(100 / (1 + np.exp(-x)) + 9 * (-1) ** np.arange(10))
    model = {"formula": "cbind(s, 100 - s) ~ x", "family": "binomial"}
    assert "calibration is in doubt" in teach("classification", model, x=x, s=successes)


def test_a_tie_for_the_largest_leverage_is_told(teach):
    text = teach("hat-matrix", "y ~ x", x=[1, 2, 3, 4, 5], y=[2, 1, 4, 3, 7])
    assert "and 1 other share the largest leverage" in text


def test_steep_or_crushed_plots_are_drawn_to_be_seen(teach, language):
    rng, x, plot = np.random.default_rng(1), np.linspace(0, 8, 60), {"show": ["plot"]}
    y = np.exp(x + rng.normal(0, 0.2, 60))
    assert "near its peak" in teach("box-cox", "y ~ x", language, plot, x=x, y=y)
    counts = {"formula": "y ~ x", "family": "poisson"}
    assert "zeros are drawn at $0.5$" in teach("scatter", counts, language, plot, x=x, y=rng.poisson(y / 3))


def test_chance_is_not_credited_with_a_dispersion_far_below_one(teach):
    model, options = {"formula": "y ~ x", "family": "poisson"}, {"show": ["corrected"]}
    text = teach("overdispersion", model, options=options, x=np.arange(60), y=[1, 2] * 30)
    assert "Chance could explain" not in text and "safer to keep the plain" in text


def test_two_terms_share_the_largest_inflation(teach):
    assert "for `wt` and `hp`." in teach("collinearity", "mpg ~ wt + hp")


def test_a_large_table_names_its_clearest_trend(make):
    draw = np.random.default_rng(1)
    table = pd.DataFrame(draw.normal(size=(110_000, 3)), columns=["weak", "close", "best"])
    table["y"] = 0.1 * table.weak + 0.97 * table.close - table.best + draw.normal(size=len(table))
    table.round(3).to_csv("large.csv", index=False)
    prose = make({"data": "large.csv", "models": {"m": "y ~ ."}, "sections": ["scatter"]}).prose
    assert "higher values of `best` tend to have lower" in prose


def test_a_slope_with_few_digits_raises_no_false_alarm(make):
    """The errors are orthogonal to both predictors, so the slope is exactly 2."""
    table = pd.DataFrame({"a": [-1, -1, 1, 1] * 3, "b": [-1, 1, -1, 1] * 3})
    table.assign(y=2 * table.a + table.b + 0.7 * table.a * table.b).to_csv("round.csv", index=False)
    built = make({"data": "round.csv", "models": {"m": "y ~ a + b"}, "sections": ["added-variable"]})
    assert "the library's slope" in [check.label for check in built.report.checks]


@pytest.mark.parametrize(
    ("printed", "value", "matches"),
    [
        ("2", 2.0004, True),
        ("2", 2.3, False),
        ("0.02", 0.0213, True),
        ("0.02", 0.04, False),
        ("12300", 12345, True),
        ("12345", 12399, False),
        ("5e-04", 0.0005, True),
        ("x2", 2, False),
    ],
)
def test_a_number_with_few_digits_can_be_the_value_that_a_library_prints(printed, value, matches):
    assert any(map(CheckedValues(value).covers, every_number([Printed(printed)]))) == matches


@pytest.mark.parametrize(
    ("unit", "value", "words"),
    [
        ("1000 lb", 3.3, "$3.3$ thousand lb"),
        ("1000 lb", 1, "1000 lb"),
        ("$1,000", 20, "$20$ thousand dollars"),
        ("1000s of people", 1, "$1$ thousand people"),
        ("$1000 per pupil", 5, "$5$ thousand dollars per pupil"),
        ("thousands of dollars", 3, "$3$ thousand dollars"),
        ("million tons", 1, "$1$ million tons"),
        ("square feet", 1, "$1$ square foot"),
        ("US dollars", 1, "$1$ US dollar"),
        ("100 km", 3, "$3$ (in units of 100 km)"),
        ("1974 dollars", 1, "$1$ (in units of 1974 dollars)"),
    ],
)
def test_a_unit_that_begins_with_a_number_reads_as_english(unit, value, words):
    assert Naming({"x": Label("size", unit)}).amount(value, "x") == words


def test_a_column_with_a_space_is_named_without_its_backticks(make):
    pd.DataFrame({"Hours studied": [1, 2, 4, 7], "score": [50, 61, 64, 90]}).to_csv("exam.csv", index=False)
    spec = {"data": "exam.csv", "models": {"m": "score ~ `Hours studied`"}}
    assert "Write $x$ for `Hours studied` and" in make(spec | {"sections": ["simple-regression"]}).prose


@pytest.mark.parametrize("terms", ["x + I(x^2)", "poly(x, 2)", "x + square", "I(x / 10)"])
def test_high_leverage_is_traced_to_the_column_that_was_recorded(make, terms):
    x = np.append(np.arange(1.0, 40), 300)
    pd.DataFrame({"x": x, "square": x**2, "y": np.sin(x)}).to_csv("made.csv", index=False)
    built = make({"data": "made.csv", "models": {"m": f"y ~ {terms}"}, "sections": ["data"]})
    assert "in row 40, `x` is $300$, where the others run from $1$ to $39$" in built.prose
    assert any("row 40 (x = 300) has leverage" in notice for notice in built.run.notices)


def test_high_leverage_blames_no_value_that_lies_among_the_others(make):
    a = np.arange(40.0)
    b = np.where(a == 30, 10, a + np.sin(a))
    pd.DataFrame({"a": a, "b": b, "y": np.cos(a)}).to_csv("made.csv", index=False)
    built = make({"data": "made.csv", "models": {"m": "y ~ a + b"}, "sections": ["data"]})
    assert "a combination of predictors unlike any other" in built.prose
    assert any("row 31 has leverage" in notice for notice in built.run.notices)


@pytest.mark.parametrize("lesson", ["overdispersion", "robust-errors"])
def test_no_table_gives_a_p_value_of_zero(teach, language, lesson):
    x = np.arange(400) % 7
    y = np.random.default_rng(1).poisson(np.exp(8 + x / 5))
    model = {"formula": "y ~ x", "family": "poisson"}
    text = teach(lesson, model, language, {"hide": ["plot"]}, x=x, y=y)
    assert re.search(r"< ?(1e-300|2e-16|2.2e-16) ", text)
    assert not re.search(r"\| 0 \||0\.0+e\+00", text)
    assert "poisson family" not in text


def test_a_product_of_matrices_too_wide_for_a_line_is_left_out(teach):
    def worked_out(model, **at):
        return "bmatrix" in teach("prediction", model, options={"at": at, "show": ["intervals"]})

    assert worked_out("mpg ~ wt + hp", wt=3, hp=120)
    assert not worked_out("mpg ~ log(wt) + I(hp / 7e4)", wt=3, hp=120)

"""Where a design goes beyond R, refuses, or must stay small."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError
from reportgen.stats.formula.design import build_design


@pytest.fixture
def data():
    x = np.arange(12.0)
    columns = {
        "y": np.sin(x),
        "x": x,
        "g": list("abc") * 4,
        "gb": np.cos(x),
        "same": "only",
        "id": [f"p{k}" for k in range(12)],
        "slip": ["3.O", *"123456789", "1", "2"],
        "day": pd.date_range("2024-01-01", periods=2).repeat(6),
        "huge": np.where(x == 3, np.inf, 1e200),
        "empty": np.nan,
        "gap": np.where(x == 5, np.nan, x**2),
        "body fat": x,
        "2020": x,
        "price": [f"${k},200" for k in range(12)],
        "digits": x.astype(str),
    }
    return pd.DataFrame(columns, index=range(1, 13))


@pytest.mark.parametrize(
    ("formula", "options", "phrases"),
    [
        ("y = x", {}, ["y ~ x1"]),
        ("~ x", {}, ["response"]),
        ("y ~ x ~ g", {}, ["one ~"]),
        ("y ~ X", {}, ["Did you mean 'x'"]),
        ("y ~ body fat", {}, ["`body fat`"]),
        ("y ~ 2020", {}, ["`2020`"]),
        ('y ~ "x"', {}, ["without quotes"]),
        ("y ~ x/1000", {}, ["I("]),
        ("y ~ x^0.5", {}, ["I("]),
        ("y ~ x + (1 | g)", {}, ["random effect"]),
        ("y ~ y + x", {}, ["both the response"]),
        ("y ~ 0", {}, ["no coefficients"]),
        ("y ~ I(2)", {}, ["constant"]),
        ("y ~ g * offset(x)", {}, ["offset(x)"]),
        ("y ~ same", {}, ["same", "'only'"]),
        ("y ~ g", {"subset": 'g == "a"'}, ["only the level 'a'"]),
        ("y ~ id", {}, ["12 different values", "- id"]),
        ("y ~ price", {}, ["numbers as text", "'$0,200'"]),
        ("y ~ digits", {}, ["as.numeric(digits)"]),
        ("y ~ slip", {}, ["slip", "row 1", "'3.O'"]),
        ("slip ~ x", {}, ["'3.O'"]),
        ("y ~ day", {}, ["dates", "factor(day)"]),
        ("y ~ huge", {}, ["huge is infinite in row 4"]),
        ("y ~ huge:I(huge)", {"subset": "x > 3"}, ["too large", "rows 5, 6"]),
        ("log(x - 1) ~ g", {}, ["log(x - 1)", "rows 1, 2"]),
        ("y ~ poly(log(x), 2)", {}, ["log(x)", "row 1"]),
        ("y ~ empty", {}, ["empty is missing in every row"]),
        ("y ~ g + gb", {}, ["both be called gb"]),
        ("g ~ x", {}, ["categories (a, b, c)", "numbers"]),
        ("g ~ x", {"binomial": True}, ["exactly two"]),
        ("cbind(x, x) ~ g", {}, ["binomial"]),
        ("cbind(x, 10 - x) ~ g", {"binomial": True}, ["10 - x is negative in row 12"]),
        ("y ~ poly(x, 12)", {}, ["different values", "12"]),
        ("y ~ poly(exp(x^2/9), 10)", {}, ["unevenly spread"]),
        ("y ~ poly(x, 1e9)", {}, ["from 1 to 25"]),
        ("y ~ ns(x, df = 1e9)", {}, ["to 200"]),
        ("y ~ bs(x, knots = 20)", {}, ["between 0 and 11"]),
        ("y ~ ns(pmax(x, 9), 4)", {}, ["tied"]),
        ("y ~ x", {"weights": "x - 1"}, ["negative in row 1"]),
        ("y ~ x", {"weights": "1/x"}, ["infinite in row 1"]),
        ("y ~ x", {"weights": "0 * x"}, ["above zero"]),
        ("y ~ x", {"weights": "g"}, ["text"]),
        ("y ~ x", {"weights": [1, 2]}, ["2 weights for 12 rows"]),
        ("y ~ x", {"subset": "x > 99"}, ["no row"]),
        ("y ~ x", {"subset": "x = 1"}, ["=="]),
        ("y ~ x", {"contrasts": "summ"}, ["'sum'"]),
        ("y ~ .^13", {}, ["2,000 terms"]),
        ("y ~ factor(x):factor(y):factor(gb):factor(id)", {}, ["limit is 2,000"]),
    ],
)
def test_refusals(data, formula, options, phrases):
    with pytest.raises(ReportError) as caught:
        build_design(formula, data, **options)
    assert [phrase for phrase in phrases if phrase not in str(caught.value)] == []


def test_factor_makes_categories_of_anything(data):
    assert build_design("y ~ factor(day)", data).names == ("(Intercept)", "factor(day)2024-01-02")
    assert len(build_design("y ~ factor(slip) + factor(id)", data).names) == 1 + 9 + 11


def test_rows_that_are_not_used_may_be_undefined(data):
    assert build_design("y ~ log(x - 1)", data, subset="x > 1").excluded_rows == 2


def test_poly_is_orthonormal_over_the_values_present(data):
    X = build_design("y ~ poly(gap, 8)", data).X[:, 1:]
    np.testing.assert_allclose(X.T @ X, np.eye(8), atol=1e-10)


def test_a_series_of_weights_goes_by_its_labels(data):
    design = build_design("y ~ x", data, weights=(data["x"] + 1)[::-1])
    assert design.weights.tolist() == list(range(1, 13))


def test_new_data_keep_the_mean_and_may_not_add_levels(data):
    design = build_design("y ~ I(x - mean(x)) + g", data, subset='g != "c"')
    assert design.matrix(pd.DataFrame({"x": [100], "g": ["b"]}))[0].tolist() == [[1, 94.5, 1]]
    with pytest.raises(ReportError, match="level 'c'"):
        design.matrix(pd.DataFrame({"x": [1], "g": ["c"]}))


def test_with_terms_keeps_the_rows_and_codes_afresh(data):
    full = build_design("y ~ gap + g * x + offset(x)", data)
    reduced = full.with_terms(["g:x", "g"], contrasts="sum")
    expected = build_design("y ~ g + g:x + offset(x)", data, rows=full.rows, contrasts="sum")
    assert (reduced.formula, reduced.names) == (expected.formula, expected.names)
    np.testing.assert_array_equal(reduced.X, expected.X)
    assert full.with_terms([]).formula == "y ~ offset(x)"


def test_expanded_is_the_same_model(data):
    design = build_design("y ~ 0 + . + (x > 2):g", data[["y", "x", "g", "body fat"]])
    assert design.expanded == "y ~ 0 + (x + g + `body fat`) + (x > 2):g"
    assert build_design(design.expanded, data).names == design.names


def test_a_formula_may_list_a_thousand_columns():
    wide = pd.DataFrame(np.eye(3, 1201)).add_prefix("x")
    assert build_design("x0 ~ " + " + ".join(wide.columns[1:]), wide).X.shape == (3, 1201)


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_table_is_copied_once():
    table = pd.DataFrame(np.ones((50_000, 21))).add_prefix("x")
    table.loc[0, "x1"] = np.nan
    assert peak_bytes(lambda: build_design("x0 ~ .", table)) < 1.5 * table.size * 8


def test_too_large_a_matrix_is_refused_before_it_is_made():
    table = pd.DataFrame({"y": 1.0, "k": np.arange(200_000) % 1500})

    def attempt():
        with pytest.raises(ReportError, match="200,000 × 1,500"):
            build_design("y ~ factor(k)", table)

    assert peak_bytes(attempt) < 50e6

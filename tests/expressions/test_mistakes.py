"""What people type gives the clean result, or a message that points at the cause."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError
from reportgen.expressions import columns_in, deparse, evaluate, levels_of, parse, row_filter

DATA = pd.DataFrame(
    {
        "x": [1.0, 2, 3, None],
        "Weight": [-1, 0, 1, 2],
        "slip": ["1.5", "3.O", "2", None],
        "g": ["a", "b", "a", "b"],
        "body fat": 1.0,
        "R&D": 2.0,
        "day": pd.date_range("2024-01-01", periods=4),
        "huge": [1, np.inf, 1, 1],
    },
    index=["w", "x", "y", "z"],
)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("x**2", "x^2"),
        ("x\u00a0−\u202f1e−3\u200b", "x - 0.001"),
        ("2×x – 1", "2 * x - 1"),
        ("g == “a” || g != ‘b’", 'g == "a" | g != "b"'),
        ("x ≥ 1 && x ≠ 2L", "x >= 1 & x != 2"),
        ("y ∼ a +\n\tb", "y ~ a + b"),
        ("`x` + `a b` + `if` + `2x` + `_a` + Sepal.Length", "x + `a b` + `if` + `2x` + `_a` + Sepal.Length"),
        ("`Variété` + `m²` + 体重", "Variété + `m²` + 体重"),
    ],
)
def test_variations(typed, clean):
    assert deparse(parse(typed)) == clean


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (" ", ["empty"]),
        ("x +", ["ends too soon"]),
        ("log(x", ["never closed"]),
        ("x)", ["closes no"]),
        ('g == "a', ["quote is never closed"]),
        ("2x", ["2*x"]),
        ("1,5", ["Decimals take a point"]),
        ("x > 1 and x < 3", ["Write &"]),
        ("1 < x < 3", ["Join two comparisons"]),
        ("data$x", ["not data$x"]),
        ("body fat / 2", ["backticks: `body fat`"]),
        ("R&D + body fat", ["backticks: `R&D`, `body fat`"]),
        ("R&D", ["no column 'R'", "`R&D`"]),
        ("weight", ["no column 'weight'", "Did you mean 'Weight'"]),
        ("x²", ["I(x^2)"]),
        ("g == a", ['quotes: "a"']),
        ("x > 1 | true", ["TRUE"]),
        ('g = "a"', ["=="]),
        ("ifelse(x = 1, 2, 3)", ["=="]),
        ('g == "A"', ["no level 'A'", "Did you mean 'a'"]),
        ('g == c("a", "b")', ["%in%"]),
        ("x == NA", ["is.na()"]),
        ('g < "b"', ["no order"]),
        ("g > 1", ["g holds text"]),
        ("factor(x) + 1", ["as.numeric(as.character("]),
        ("day + 1", ["dates"]),
        ('day > "1/2/2024"', ["2024-12-31"]),
        ("slip * 2", ["slip", "row x", "'3.O'"]),
        ("slip > 2", ["'3.O'"]),
        ("as.numeric(slip)", ["'3.O'"]),
        ("ifelse(x > 1, slip, 0)", ["'3.O'"]),
        ("log(Weight)", ["log(Weight)", "rows w, x"]),
        ("sqrt(Weight) > 0", ["row w"]),
        ("x/Weight", ["infinite in row x"]),
        ("scale(huge)", ["huge is infinite in row x"]),
        ("scale(`R&D`)", ["constant"]),
        ("x - mean(x)", ["na.rm = TRUE"]),
        ("np.log(x)", ["Write log"]),
        ("sqr(x)", ["'sqrt'"]),
        ('system("ls")', ["'system' is not a function"]),
        ("utils::log(x)", ["not a function"]),
        ("log()", ["lacks its argument 'x'"]),
        ("log(x, 2, 3)", ["too many"]),
        ("log(x, bass = 2)", ["'base'"]),
        ("poly(x, 2) + 1", ["by itself"]),
        ("c(1, 2)", ["a list"]),
        ("x %in% 1:1e12", ["100,000"]),
        ('factor(g, levels = c("a", "B"))', ["no level 'B'", "'b'"]),
        ('factor(g, labels = "one")', ["2 levels"]),
        ('relevel(g, "c")', ["a, b"]),
        ("relevel(factor(x), 8)", ['ref = "8"']),
        ("relevel(x, 1)", ["relevel(factor(x)"]),
        ("cut(x, c(1, 1, 2))", ["not all different"]),
        pytest.param("(" * 5000 + "x" + ")" * 5000, ["50 deep"], id="deep"),
        pytest.param("-" * 5000 + "x", ["50 deep"], id="signs"),
        pytest.param("x+" * 30_000 + "x", ["50,000"], id="long"),
    ],
)
def test_mistakes(text, phrases):
    with pytest.raises(ReportError) as caught:
        evaluate(parse(text, DATA.columns), DATA)
    assert [phrase for phrase in phrases if phrase not in str(caught.value)] == []


def test_a_filter_must_be_a_condition():
    with pytest.raises(ReportError, match="not a condition"):
        row_filter(parse("-2"), DATA)


def test_a_sum_of_many_terms_is_not_deep():
    node = parse("+".join(["Weight"] * 3000))
    assert evaluate(node, DATA).tolist() == [-3000, 0, 3000, 6000]
    assert columns_in(node) == ("Weight",)


def test_a_column_hides_a_constant():
    frame = pd.DataFrame({"T": [300.0]})
    assert evaluate(parse("T + F"), frame).tolist() == [300]
    assert columns_in(parse("T * pi"), frame.columns) == ("T",)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["b", "Éa", "A", "f", "a", None, "C"], ("a", "A", "b", "C", "Éa", "f")),
        (["10", "9", "-1"], ("-1", "9", "10")),
        ([10.0, 9.0, None], (9, 10)),
        ([True, False], (False, True)),
        (pd.Categorical(["a", "z"], ["z", "unused", "a"]), ("z", "a")),
    ],
)
def test_order_of_levels(values, levels):
    assert levels_of(pd.Series(values)) == levels

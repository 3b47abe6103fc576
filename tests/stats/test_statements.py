"""What a statement means, and what is refused."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError
from reportgen.stats import hypothesis, lm


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    numbers = ["y", "a", "b", "c", "a-b", "fat %", "2020", "e1", "x=1, y", "größe"]
    frame = pd.DataFrame(rng.normal(size=(60, len(numbers))), columns=numbers)
    return frame.assign(
        twice=2 * frame.a,
        age=np.resize(["0-17", "18", "18-25", "26 - 40", "41+"], 60),
        dose=np.resize(["0", "<5", ">= 5", "(5,10]"], 60),
        g=np.resize([4, 6, 8], 60),
    )


def equations(test):
    """Each row of Lβ = c as ({name: multiplier}, c)."""
    rows = [{name: x for name, x in zip(test.fit.names, row, strict=True) if x} for row in test.L]
    return list(zip(rows, test.c, strict=True))


@pytest.mark.parametrize(
    ("statement", "form", "expected"),
    [
        ("a = -1", "single", [({"a": 1}, -1)]),
        ("a==−1.5e-1", "single", [({"a": 1}, -0.15)]),
        (".5 = a", "single", [({"a": 1}, 0.5)]),
        ("(Intercept) = 0", "single", [({"(Intercept)": 1}, 0)]),
        ("Intercept + 2a = 3", "single", [({"(Intercept)": 1, "a": 2}, 3)]),
        ("(a + b)/2 - -c*3 = 1/4", "single", [({"a": 0.5, "b": 0.5, "c": 3}, 0.25)]),
        ("2*(a-1) = b", "single", [({"a": 2, "b": -1}, 2)]),
        ("a = 1/3, 3*a = 1", "single", [({"a": 1}, 1 / 3)]),
        ("a = b = 0", "subset", [({"a": 1}, 0), ({"b": 1}, 0)]),
        ("a = b, b = 0", "subset", [({"b": 1}, 0), ({"a": 1}, 0)]),
        ("a = b = c", "general", [({"a": 1, "b": -1}, 0), ({"b": 1, "c": -1}, 0)]),
        ("a = b, b = c, a = c", "general", [({"a": 1, "b": -1}, 0), ({"b": 1, "c": -1}, 0)]),
        (["a = 1", "c = -2*b"], "general", [({"a": 1}, 1), ({"b": 2, "c": 1}, 0)]),
        ("a + 1e-30*b = 0, a = 0", "subset", [({"b": 1}, 0), ({"a": 1}, 0)]),
        (" All  slopes", "all slopes", [({"a": 1}, 0), ({"b": 1}, 0), ({"c": 1}, 0)]),
    ],
)
def test_forms(data, statement, form, expected):
    test = hypothesis(lm("y ~ a + b + c", data), statement)
    assert (test.form, equations(test)) == (form, expected)
    assert test.kind == ("t" if form == "single" else "F")


@pytest.mark.parametrize(
    ("terms", "typed", "name"),
    [
        ("a + I(a^2)", "I( a ^ 2 )", "I(a^2)"),
        ("I(a * 1e-8)", "I(a*1e-8)", "I(a * 1e-08)"),
        ("factor(g)", "factor(g)6", "factor(g)6"),
        ("factor(g)", "`factor(g)6`", "factor(g)6"),
        ("poly(a, 3)", "poly(a,3)2", "poly(a, 3)2"),
        ("a * b", "b : a", "a:b"),
        ("a * factor(g)", "factor(g)8:a", "a:factor(g)8"),
        ("I(a > 0)", "I(a>0)TRUE", "I(a > 0)TRUE"),
        ("I(a > 0)", "I(a > 0)", "I(a > 0)TRUE"),
        ("age", "age18", "age18"),
        ("age", "age18-25", "age18-25"),
        ("age", "age26 - 40", "age26 - 40"),
        ("age", "age41+", "age41+"),
        ("0 + dose", "dose<5", "dose<5"),
        ("0 + dose", "dose>= 5", "dose>= 5"),
        ("0 + dose", "dose(5,10]", "dose(5,10]"),
        ("`fat %`", "fat %", "`fat %`"),
        ("a + b + `a-b`", "`a-b`", "`a-b`"),
        ("`2020`", "`2020`", "`2020`"),
        ("`x=1, y`", "`x=1, y`", "`x=1, y`"),
        ("e1", "e1", "e1"),
        ("größe", "größe", "größe"),
    ],
)
def test_names_that_look_like_expressions(data, terms, typed, name):
    fit = lm(f"y ~ {terms}", data)
    assert equations(hypothesis(fit, f"{typed} = 2020")) == [({name: 1}, 2020)]
    assert equations(hypothesis(fit, f"1e1*({typed}) - 1=0")) == [({name: 10}, 1)]


def test_a_term_stands_for_all_its_columns(data):
    test = hypothesis(lm("y ~ a + factor(g)", data), "factor(g) = a = 0")
    assert test.dropped == ("factor(g)6", "factor(g)8", "a")


def test_all_slopes_is_an_f_test_even_of_one_slope(data):
    fit = lm("y ~ a", data)
    test = hypothesis(fit, "all slopes")
    assert (test.kind, test.df) == ("F", (1, 58))
    assert test.statistic == pytest.approx(fit.statistic["a"] ** 2)


@pytest.mark.parametrize(
    ("alternative", "p_value", "critical", "rejected"),
    [("less", 0.01192871, -1.697261, True), ("greater", 0.9880713, 1.697261, False)],
)
def test_one_sided(cars, alternative, p_value, critical, rejected):
    """R: pt(-2.380203, 30) and qt(0.05, 30)."""
    test = hypothesis(lm("mpg ~ disp", cars), "disp = -0.03", alternative=alternative)
    assert (test.p_value, test.critical) == pytest.approx((p_value, critical), rel=1e-6)
    assert test.rejected is rejected


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_estimability_does_not_depend_on_units(data, scale):
    fit = lm("y ~ a + b + copy", data.assign(copy=scale * data.a))
    t = hypothesis(fit, f"a + {scale}*copy = 0").statistic
    assert t == pytest.approx(lm("y ~ a + b", data).statistic["a"])
    for statement in "a = 0", "copy = 0", "b + copy = 0":
        with pytest.raises(ReportError, match=r"not estimable.*copy = .*\*a"):
            hypothesis(fit, statement)


@pytest.mark.parametrize(
    ("terms", "statement", "words"),
    [
        ("a", "b = 0", "no coefficient 'b'"),
        ("größe", "Größe = 0", "Did you mean 'größe'?"),
        ("log(g)", "g = 0", "Did you mean 'log(g)'?"),
        ("a + I(a^2)", "a^2 = 0", "Did you mean 'I(a^2)'?"),
        ("factor(g)", "factor(g)4 = 0", "reference level"),
        ("factor(g)", "factor(g) = 1", "factor(g)6, factor(g)8"),
        ("factor(g) + g", "factor(g) = 0", "not estimable"),
        ("a + twice", "twice = 0", "twice = 2*a"),
        ("a", "a = 0, a = 1", "no values of a"),
        ("a", "a = 0 = 1e-30", "contradicts itself"),
        ("a", "a = a", "whatever the coefficients"),
        ("a", "a > 0", "alternative"),
        ("a", "a <= 0", "alternative"),
        ("a", "a != 0", "alternative"),
        ("a + b", "a*b = 0", "not linear"),
        ("a + b", "a/b = 1", "not linear"),
        ("a + b + `a-b`", "a-b = 0", "more than one way"),
        ("a + b", "a = 0 b = 0", "from 'b = 0' on"),
        ("a + b", "a = 0 and b = 0", "from 'and b = 0' on"),
        ("a", "a = 1/0", "divides by zero"),
        ("a", "a = 0,5", "with a point"),
        ("a", "a = 1e999", "out of range"),
        ("a", "a", "lacks an ="),
        ("a", "a =", "ends too soon"),
        ("a", "(a = 0", "cannot be read"),
        ("a", " ", "empty"),
        ("a", "(" * 99 + "a = 0", "parentheses"),
        ("1", "all slopes", "no slopes"),
    ],
)
def test_refusals(data, terms, statement, words):
    with pytest.raises(ReportError, match=re.escape(words)):
        hypothesis(lm(f"y ~ {terms}", data), statement)


def test_a_joint_test_has_no_side(data):
    with pytest.raises(ReportError, match="cannot be less"):
        hypothesis(lm("y ~ a + b", data), "a = b = 0", alternative="less")


def test_any_text_gives_a_test_or_a_message(data):
    rng = np.random.default_rng(0)
    fit = lm("y ~ a * b + factor(g)", data)
    pieces = [*"ab=====+-*/(),:` 012.", "factor(g)", "factor(g)6", "e", "<", "a = ", "b"]
    tested = 0
    for _ in range(1500):
        try:
            test = hypothesis(fit, "a" + "".join(rng.choice(pieces, rng.integers(1, 7))))
        except ReportError:
            continue
        assert 0 <= test.p_value <= 1
        tested += 1
    assert tested > 5

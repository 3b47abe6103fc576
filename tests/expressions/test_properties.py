import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError
from reportgen.expressions import deparse, evaluate, levels_of, parse, to_python, to_r, to_tex

DATA = pd.DataFrame(
    {"x": [0.5, -2, None, 3], "k": [3, 1, 0, 2], "g": ["a", "B", None, "a"], "b": [True, False, True, True]}
)
LEAVES = ["x", "k", "g", "b", "x", "k", "2", "0.5", "0", "TRUE", "NA", '"a"', "c(1, 2)"]
SIGNS = ["+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", ">=", "&", "|", "%in%", ":"]
SHAPES = [
    "(@)", "-@", "(!@)", "I(@)", "abs(@)", "exp(@)", "is.na(@)", "ifelse(@, @, @)", "pmax(@, @)",
    "round(@, 1)", "mean(@, na.rm = TRUE)", "scale(@)", "factor(@)", "as.numeric(@)", "as.character(@)",
    "c(@, @)", "cut(@, 2)",
    *(f"(@ {sign} @)" for sign in SIGNS), *(f"@ {sign} @" for sign in "+-*/"),
]  # fmt: skip


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    first, *rest = rng.choice(SHAPES).split("@")
    return first + "".join(random_expression(rng, rng.randrange(depth)) + part for part in rest)


@pytest.mark.parametrize("seed", range(4))
def test_any_expression_is_refused_or_agrees_with_its_python(seed):
    rng, agreed = random.Random(seed), 0
    for _ in range(250):
        node = parse(text := random_expression(rng, 3))
        assert parse(deparse(node)) == node
        try:
            expected = evaluate(node, DATA)
        except ReportError:
            continue
        assert parse(to_r(node, DATA))
        assert to_tex(node)
        with np.errstate(all="ignore"):
            found = eval(to_python(node, "data", DATA), {"np": np, "pd": pd, "data": DATA})
        pd.testing.assert_series_equal(found, expected, check_names=False, check_categorical=False, obj=text)
        agreed += 1
    assert agreed > 80


@pytest.mark.parametrize("exponent", [2, 3, 5, 10, 31])
def test_whole_powers_are_correctly_rounded(exponent):
    x = np.random.default_rng(exponent).uniform(-9, 9, 500)
    found = evaluate(parse(f"x^{exponent}"), pd.DataFrame({"x": x}))
    assert found.tolist() == [float(Fraction(each) ** exponent) for each in x]


@pytest.mark.parametrize(
    "labels",
    [
        ["_a", "-a", "(a)", "<a", "$a", "1", "a b", "a-b", "a1", "a10", "a2", "ab"],  # R, with ICU
        ["0.5 mg", "5 mg", "10 mg", "1,000 mg", "placebo"],
        ["<10", "10-20", "20+", ">20", "100+"],
        ["(0,5]", "(5,100]", "(100,200]"],
    ],
)
def test_signs_come_first_and_amounts_go_by_value(labels):
    assert list(levels_of(pd.Series(sorted(labels)))) == labels

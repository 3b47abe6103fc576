"""The tests that need no model. samples.R made the expected values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import ReportError
from reportgen.stats.samples import TESTS

CASES = json.loads(Path(__file__).with_name("samples.json").read_text())
TABLE = pd.DataFrame(
    {
        "x": [1.1, 2.3, 2.9, 4.4, 5.2, None],
        "y": [2, 1, 4, 3, 7, 9],
        "same": 0.1,
        "two": list("aabbba"),
        "three": list("abcabc"),
    }
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(map(str, case["given"].values())))
def test_agrees_with_r(root, case):
    given = dict(case["given"])
    results = TESTS[given.pop("test")](data=pd.read_csv(root / f"data/{case['data']}.csv"), **given).results()
    for key, expected in case["expect"].items():
        assert results[key] == pytest.approx(expected, rel=1e-11, abs=1e-16), key


@pytest.mark.parametrize("seed", range(10))
def test_the_tests_agree_with_each_other_and_with_models(seed):
    draw = np.random.default_rng(seed)
    x, y = draw.normal(size=(2, 40))
    data = pd.DataFrame({"x": x, "y": y, "g": draw.permutation(40) % 2, "big": x + 1e6})
    data.loc[seed, "y"] = np.nan

    def same(first, second):
        assert first == pytest.approx(second, rel=1e-7)

    same(
        reportgen.two_sample_test("y ~ g", data, pooled=True).statistic,
        -reportgen.lm("y ~ g", data).statistic["g"],
    )
    same(reportgen.correlation_test(["big", "y"], data).p_value, reportgen.lm("y ~ x", data).p_value["x"])
    same(reportgen.paired_test(["x", "y"], data).p_value, reportgen.one_sample_test("x - y", data).p_value)
    shares, table = (
        reportgen.proportion_test("y > 0 ~ g", data),
        reportgen.chi_square_test(["y > 0", "g"], data),
    )
    same(shares.statistic**2, table.statistic)
    assert shares.n == table.n == 39
    # The interval holds just the values that the test does not reject.
    for test, of in [(reportgen.proportion_test, "x > 0"), (reportgen.two_sample_test, "y ~ g")]:
        found = test(of, data)
        same([test(of, data, value=end).p_value for end in (found.lower, found.upper)], [0.05, 0.05])


@pytest.mark.parametrize(
    ("test", "of", "keys", "words"),
    [
        ("one-sample", "same", {}, "same does not vary"),
        ("one-sample", "two", {}, "holds text"),
        ("one-sample", "z", {}, "no column 'z'"),
        ("one-sample", "x", {"subset": "y > 5"}, "at least 2 rows with x, but has 1"),
        ("one-sample", "x", {"subset": "y > 50"}, "but has 0"),
        ("one-sample", "x", {"value": [1, 2]}, "one number"),
        ("one-sample", "log(y - 1)", {}, "infinite"),
        ("one-sample", [1.5, 2], {}, "names the variables"),
        ("one-sample", "x", {"alternative": "more"}, "unknown alternative"),
        ("two-sample", "x ~ three", {}, "three has 3: a, b, c"),
        ("two-sample", "x ~ y > 5", {}, "only one row"),
        ("two-sample", ["x", "y"], {}, "x ~ group"),
        ("two-sample", "x ~ two + three", {}, "one variable makes the groups"),
        ("two-sample", "same ~ two", {}, "does not vary"),
        ("paired", "x ~ two", {}, "each pair in one row"),
        ("paired", ["x", "x + 0.1"], {}, r"x - \(x \+ 0.1\) does not vary"),
        ("proportion", "three", {}, 'three == "c"'),
        ("proportion", "two", {"value": 30}, "between 0 and 1"),
        ("proportion", "y > 0 ~ two", {}, "true in every row"),
        ("proportion", "y > 3 ~ two", {"value": 0.1}, "being equal"),
        ("chi-square", ["two", "same"], {}, "only the value"),
        ("chi-square", "three", {"value": [0.5, 0.5]}, "must list 3 shares"),
        ("chi-square", "three", {"value": 0.5}, "must list 3 shares"),
        ("chi-square", "three", {"value": [0.3, 0.3, 0.3]}, "add up to 0.9"),
        ("chi-square", "two", {"value": {"a": 0.5, "B": 0.5}}, "no share to 'b'"),
        ("chi-square", "two", {"value": [1, 0]}, "above 0"),
        ("correlation", ["x", "same"], {}, "does not vary"),
        ("correlation", ["x", "3 - 2 * x"], {}, "straight line"),
    ],
)
def test_what_cannot_be_tested_is_refused(test, of, keys, words):
    with pytest.raises(ReportError, match=words):
        TESTS[test](of, TABLE, **keys)

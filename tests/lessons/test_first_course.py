"""What the lessons of a first course say about data whose faults are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.errors import ReportError

NORMAL = stats.norm.ppf((np.arange(20) + 0.5) / 20)
SHUFFLED = np.random.default_rng(1).permutation(NORMAL)


def conclusion(make, columns, **test):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    section = {"lesson": test["test"], "show": ["conclusion"]}
    return make({"data": "t.csv", "hypotheses": {"h": test}, "sections": [section]}).prose


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (NORMAL, "no strong skew and no extreme outlier"),
        (np.tile(NORMAL, 3), "60 values are enough"),
        (np.append(np.tile(NORMAL, 3), 40), "the value $40$ lies far"),
        (np.exp(0.7 * NORMAL), "too skewed"),
        (np.exp(1.5 * NORMAL), "too skewed"),
        (NORMAL[::4], "5 values are too few"),
        (NORMAL.round().clip(-1, 1), "tied"),
    ],
)
def test_the_condition_on_a_mean_follows_its_shape(make, x, words):
    assert words in conclusion(make, {"x": x}, test="one-sample", of="x")


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        (NORMAL, NORMAL + SHUFFLED, "no single observation has much sway"),
        (np.tile(NORMAL, 4), np.tile(NORMAL**2 + SHUFFLED / 4, 4), "a curve fits clearly better"),
        ([*NORMAL, 15], [*SHUFFLED, 15], f"would be ${np.corrcoef(NORMAL, SHUFFLED)[0, 1]:.3g}$"),
    ],
)
def test_the_condition_on_a_correlation_follows_the_cloud(make, x, y, words):
    assert words in conclusion(make, {"x": x, "y": y}, test="correlation", of=["x", "y"])


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ({"test": "two-sample", "of": "x ~ g"}, "is less where `g` is `a` than where it is `b`"),
        ({"test": "two-sample", "of": "x ~ g", "alternative": "greater"}, "no support to the alternative"),
        ({"test": "two-sample", "of": "x ~ g", "pooled": True}, "pooling them is doubtful"),
        ({"test": "paired", "of": ["x", "2 * x"]}, "the mean of `x` is less than that of `2 * x`"),
        ({"test": "proportion", "of": "g", "value": 0.25}, "`g` is `b` is greater than 25%"),
        ({"test": "proportion", "of": "g", "value": 0.25}, "so the sample is large enough"),
        ({"test": "proportion", "of": "g", "value": 0.2}, "exact binomial test would be safer"),
        ({"test": "proportion", "of": "x > 3 ~ g"}, "interval cannot be trusted"),
        ({"test": "chi-square", "of": ["g", "x > 8"]}, "fails for 2 of the 4"),
    ],
)
def test_the_conclusion_has_the_right_direction_and_caveat(make, test, words):
    columns = {"x": [*NORMAL, *(5 + 3 * NORMAL)], "g": ["a"] * 20 + ["b"] * 20}
    assert words in conclusion(make, columns, **test)


def test_the_outline_shows_each_test_on_its_own_table(make, language):
    built = make(
        {
            "data": "mtcars.csv",
            "datasets": {"teeth": "toothgrowth.csv"},
            "language": language,
            "lessons": {"hide": ["plot"]},
            "models": {"m": "mpg ~ wt"},
            "hypotheses": {
                "engines": {"test": "chi-square", "of": "cyl"},
                "slope": "wt = 0",
                "supp": {"test": "two-sample", "of": "len ~ supp", "data": "teeth"},
            },
        }
    )
    assert {"describe", "t-test", "chi-square", "two-sample"} <= {
        check.lesson for check in built.report.checks
    }
    assert "The commonest category of `cyl` is `8`" in built.prose
    assert "The median of `len` is $19.25$" in built.prose
    assert "qsec" not in built.prose


def test_a_hidden_test_stays_out_of_the_results(make):
    spec = {"data": "mtcars.csv", "hypotheses": {"h": {"test": "one-sample", "of": "mpg"}}}
    for part, listed in [("interval", []), ("statistic", ["h"])]:
        built = make(spec | {"sections": [{"lesson": "one-sample", "show": [part]}]})
        assert list(built.report.results["hypotheses"]) == listed


def test_describe_passes_over_names_and_asks_about_codes(make):
    table = pd.DataFrame(
        {"x": [21, 25, 23, 30, 28, 22], "name": list("uvwxyz"), "ratio": [1, 2, np.inf, 1, 2, 3]}
    )
    table.to_csv("t.csv", index=False)
    spec = {"data": "t.csv", "sections": [{"lesson": "describe", "hide": ["plot"]}]}
    assert "We pass over `name` and `ratio`" in make(spec).prose
    table.replace(23, -99).to_csv("t.csv", index=False)
    with pytest.raises(ReportError, match="x has -99"):
        make(spec)


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ({"lesson": "paired"}, "needs a hypothesis with `test: paired`"),
        ({"lesson": "paired", "hypothesis": "h"}, "Use the lesson 'one-sample'"),
        ({"lesson": "describe", "by": "wt"}, "29 different values"),
        ({"lesson": "describe", "by": "cly"}, "no column 'cly'"),
        ({"lesson": "describe", "data": "cars"}, "no dataset 'cars'"),
    ],
)
def test_a_lesson_with_the_wrong_subject_says_what_to_do(make, section, words):
    with pytest.raises(ReportError, match=words):
        make(
            {
                "data": "mtcars.csv",
                "hypotheses": {"h": {"test": "one-sample", "of": "mpg"}},
                "sections": [section],
            }
        )


def test_a_long_list_of_categories_makes_the_bars(make, language):
    pd.DataFrame({"won": [0, 1, 1] * 16, "team": list("abcdefgh") * 6}).to_csv("t.csv", index=False)
    spec = {"data": "t.csv", "hypotheses": {"h": {"test": "chi-square", "of": ["won", "team"]}}}
    prose = make(
        spec | {"language": language, "sections": [{"lesson": "chi-square", "show": ["plot"]}]}
    ).prose
    assert "Each bar is a category of `team`, divided by `won`" in prose


def test_small_counts_have_a_bar_each(make, language):
    pd.DataFrame({"x": [0, 0, 0, 1, 1, 2, 4] * 3, "y": range(21)}).to_csv("t.csv", index=False)
    spec = {"data": "t.csv", "hypotheses": {"h": {"test": "one-sample", "of": "x"}}, "language": language}
    sections = [{"lesson": "describe", "columns": "all"}, "one-sample"]
    assert make(spec | {"sections": sections, "lessons": {"show": ["plot"]}}).prose.count(" - 0.5, ") == 2

"""The three lessons that draw replicates: options, refusals and sentences."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError

LESSONS = ["cross-validation", "ridge", "sampling-distribution", "bootstrap", "permutation"]


@pytest.fixture
def teach(make):
    def build(lesson, formula="mpg ~ wt + hp", options=None, **keys):
        section = {"lesson": lesson, **(options or {})}
        return make({"data": "mtcars.csv", "models": {"m": formula}, "sections": [section], **keys})

    return build


def stated(built, pattern):
    return float(re.search(pattern, built.prose.replace("$", "").replace("`", ""))[1].replace(",", ""))


@pytest.mark.parametrize(
    ("lesson", "formula", "options", "message"),
    [
        ("bootstrap", "mpg ~ wt", {"term": "w"}, "no coefficient 'w'"),
        ("bootstrap", "mpg ~ factor(cyl)", {"term": "factor(cyl)"}, "has 2 coefficients"),
        ("bootstrap", "I(2 * wt) ~ wt", {}, "fits its data exactly"),
        ("sampling-distribution", "mpg ~ wt", {"level": 95}, "between 0 and 1"),
        ("permutation", "mpg ~ 1", {}, "no predictor"),
    ],
)
def test_refusals(teach, lesson, formula, options, message):
    with pytest.raises(ReportError, match=message):
        teach(lesson, formula, options)


def test_simulated_intervals_cover_at_their_level(teach, language):
    built = teach("sampling-distribution", options={"term": "hp", "level": 0.8}, language=language)
    assert "the coefficient of `hp`" in built.prose
    # Five standard deviations of a share of 10,000 are 2 points.
    assert stated(built, r"intervals, ([\d.]+)% cover") == pytest.approx(80, abs=2)
    assert "all agree with theory" in built.prose


def test_bootstrap_drops_only_resamples_that_lose_the_coefficient(teach, language):
    formula = "mpg ~ wt + factor(carb)"
    assert "did not determine" not in teach("bootstrap", formula, language=language).prose
    rare = teach("bootstrap", formula, {"term": "factor(carb)8"}, language=language)
    # A resample misses the one such car with probability (31/32)^32; five standard deviations are 108.
    assert stated(rare, r"Here ([\d,]+) of the 2,000") == pytest.approx(2000 * (31 / 32) ** 32, abs=108)
    assert "understate" in rare.prose


def test_only_resampling_cases_notices_unequal_variances(teach, language):
    rng = np.random.default_rng(1)
    x = rng.normal(size=400)
    pd.DataFrame({"x": x, "y": x + x**2 * rng.normal(size=400)}).to_csv("fan.csv", index=False)
    built = teach("bootstrap", "y ~ x", data="fan.csv", language=language)
    assert stated(built, r"standard error ([\d.]+) times") == pytest.approx(1, abs=0.1)
    assert "unequal variances" in built.prose


def test_a_permutation_p_value_is_never_zero(teach, language):
    built = teach("permutation", "mpg ~ wt", {"replicates": 99}, language=language)
    assert stated(built, r"p-value is ([\d.]+), the smallest") == 0.01
    assert "This test is exact" in built.prose
    assert "we reject" in built.prose


def test_too_few_shuffles_for_alpha(teach):
    assert "at least 999 replicates" in teach("permutation", options={"replicates": 99}, alpha=0.001).prose


def test_ties_count(teach, language):
    pd.DataFrame({"y": [0.1] * 4 + [0.7] * 2, "g": list("aaabbb")}).to_csv("tied.csv", index=False)
    built = teach("permutation", "y ~ g", data="tied.csv", language=language)
    # Fisher's exact p-value is 2/5; five standard deviations are 0.025.
    assert stated(built, r"tie with them\), so the p-value is (0.\d+)") == pytest.approx(0.4, abs=0.025)


@pytest.mark.parametrize(
    "statement",
    [
        {"h0": "wt = -3", "alternative": "less"},
        {"h0": "hp = qsec", "alternative": "greater"},
        "hp = qsec, wt = -4",
        "(Intercept) = 20",
        {"model": "m", "against": "sum"},
    ],
    ids=str,
)
def test_permutation_of_any_hypothesis(make, language, statement):
    models = {"m": "mpg ~ wt + hp + qsec", "sum": "mpg ~ I(wt - qsec / 5)"}
    keys = {"models": models, "hypotheses": {"h": statement}, "language": language}
    built = make({"data": "mtcars.csv", "sections": [{"lesson": "permutation", "replicates": 199}], **keys})
    assert "Freedman and Lane" in built.prose
    assert {"observed", "shuffled[r]", "p_value"} <= {check.label for check in built.report.checks}


def test_a_term_takes_the_place_of_the_first_hypothesis(teach):
    tests = {"h": "wt = 0"}
    built = teach("permutation", "mpg ~ wt + factor(cyl)", {"term": "cyl"}, hypotheses=tests)
    assert "`factor(cyl)6`" in built.prose
    with pytest.raises(ReportError, match="both say what to test"):
        teach("permutation", options={"term": "hp", "hypothesis": "h"}, hypotheses=tests)


def test_large_data_get_fewer_replicates_and_refits(teach):
    rng = np.random.default_rng(1)
    pd.DataFrame(rng.normal(size=(60_000, 2)), columns=["x", "y"]).to_csv("long.csv", index=False)
    assert "draw 199 in place of the usual 9,999" in teach("permutation", "y ~ x", data="long.csv").prose
    with pytest.raises(ReportError, match="would take too long"):
        teach("bootstrap", "y ~ x", {"replicates": 100_000}, data="long.csv")


def test_order_does_not_matter_and_the_script_runs_alone(make, language, tmp_path):
    keys = {"data": "mtcars.csv", "models": {"m": "mpg ~ qsec + wt + hp"}, "language": language}
    forward, backward = (make({**keys, "sections": order}) for order in (LESSONS, LESSONS[::-1]))
    lines = set(forward.printed.splitlines())
    assert lines == set(backward.printed.splitlines())
    (tmp_path / "script").write_text(forward.text("script"), encoding="utf-8")
    command = ["Rscript" if language == "r" else sys.executable, "script"]
    alone = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert lines <= set(alone.stdout.splitlines())

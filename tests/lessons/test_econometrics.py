"""`vcov` and instruments through the lessons. A page that builds has passed its checks against the engine."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError
from reportgen.lessons.facts import Facts

TWO_STAGES = "mpg ~ wt + hp | disp + drat + hp"
MODELS = {
    "clustered": {
        "formula": "mpg ~ wt + hp + qsec + I(2 * qsec)",
        "vcov": {"cluster": "carb"},
        "subset": "holes > 0",
    },
    "lagged": {"formula": "mpg ~ wt + hp + year + I(year^2)", "vcov": {"lags": 2}},
    "weighted-instruments": {"formula": TWO_STAGES, "weights": "1 / disp", "vcov": "HC1"},
    "awkward-instruments": {
        "formula": "mpg ~ wt + hp + year + I(year^2) | poly(disp, 2) + factor(cyl) + hp + year + I(year^2)",
        "vcov": "HC3",
        "subset": "holes > 0",
    },
    "two-endogenous": "mpg ~ 0 + wt + hp + offset(qsec) | 0 + disp + drat",
}
HYPOTHESES = {
    "one": "wt = 0",
    "sum": {"h0": "wt + 2*hp = 1", "alternative": "less"},
    "both": "wt = hp = 0",
    "general": "wt = -3, hp = 0",
}


@pytest.mark.parametrize("calls", ["reportgen", "statsmodels", "r"])
@pytest.mark.parametrize("case", MODELS)
def test_the_outline_shows_every_hypothesis(make, cars, request, case, calls):
    if calls == "r":
        request.getfixturevalue("rscript")
    spec = {
        "data": cars,
        "models": {"m": MODELS[case]},
        "hypotheses": HYPOTHESES,
        "lessons": {"hide": ["plot"]},
    }
    built = make(spec | {"language" if calls == "r" else "library": calls})
    assert not built.outputs("Message")
    checks = built.report.checks
    assert {check.subject for check in checks if check.label == "p_value"} == set(HYPOTHESES)
    assert {"summary", "instruments" if "|" in str(MODELS[case]) else "robust-errors"} <= {
        c.lesson for c in checks
    }
    assert "independent and normal with one variance" not in built.prose


@pytest.mark.parametrize("model", [{"vcov": "HC1"}, {"formula": TWO_STAGES}])
def test_nested_models_are_compared_by_walds_test(make, language, model):
    models = {"small": "mpg ~ hp", "large": {"formula": "mpg ~ wt + hp"} | model}
    tests = {"h": {"model": "large", "against": "small"}}
    spec = {"data": "mtcars.csv", "models": models, "hypotheses": tests, "language": language}
    assert (
        "the smaller model is not enough"
        in make(spec | {"sections": [{"lesson": "f-test", "hide": "plot"}]}).prose
    )


def test_without_its_packages_r_works_by_hand(make, rscript, monkeypatch):
    monkeypatch.setattr(Facts, "r_has", lambda self, package: False)
    models = {"m": {"formula": TWO_STAGES, "vcov": "HC1"}}
    spec = {"data": "mtcars.csv", "models": models, "hypotheses": HYPOTHESES, "language": "r"}
    assert not any("::" in code.source for code in make(spec).outputs("Code"))
    with pytest.raises(ReportError, match="not installed: AER, sandwich, lmtest"):
        make(spec | {"sections": [{"lesson": "summary", "show": "library"}]})


@pytest.mark.parametrize(
    ("rho", "formula", "claim"),
    [
        (0.7, "y ~ x", "each error tends to resemble the one before"),
        (-0.7, "y ~ x", "tend to alternate in sign"),
        (0, "y ~ x", "little reason to prefer the corrected fit"),
        (1.1, "y ~ x", "the usual correction does not apply"),
        (0.7, "y ~ x + before", "is the previous response"),
        (0.7, {"formula": "y ~ x", "subset": "x > -1"}, "either side of a gap"),
    ],
)
def test_what_autocorrelation_concludes(make, rho, formula, claim):
    x, y = np.random.default_rng(2).normal(size=(2, 120))
    for i in range(1, len(y)):
        y[i] += rho * y[i - 1]
    pd.DataFrame({"x": x, "y": y, "before": pd.Series(y).shift()}).to_csv("series.csv", index=False)
    section = {"lesson": "autocorrelation", "hide": "plot"}
    assert claim in make({"data": "series.csv", "models": {"m": formula}, "sections": [section]}).prose


@pytest.mark.parametrize(("instrument", "is_weak"), [("disp", False), ("qsec", True)])
def test_a_weak_instrument_is_called_weak(make, instrument, is_weak):
    spec = {"data": "mtcars.csv", "models": {"m": f"mpg ~ wt | {instrument}"}, "sections": ["instruments"]}
    assert ("cannot be trusted" in make(spec).prose) == is_weak


def test_weights_from_absolute_residuals_and_fitted_values(make, language):
    section = {"lesson": "weighted", "method": "absolute", "by": "fitted", "hide": "plot"}
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt + hp"}, "language": language}
    # R: lm(mpg ~ wt + hp, weights = fitted(lm(abs(resid(fit)) ~ fitted(fit)))^-2)
    assert "to $-3.51$" in make(spec | {"sections": [section]}).prose


def on_a_panel(make, formula, sections, **spec):
    """Six firms over eight years. A law reaches two of them, and `noise` is no use as an instrument."""
    rng = np.random.default_rng(1)
    firm, year = np.divmod(np.arange(48), 8)
    x, noise, errors = rng.normal(size=(3, 48))
    columns = {
        "firm": firm,
        "law": (firm > 3) * (year > 3) * 1,
        "x": x,
        "noise": noise,
        "y": firm + x + errors,
    }
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    model = {"formula": formula, "vcov": {"cluster": "firm"}}
    return make({"data": "t.csv", "models": {"m": model}, "sections": sections, **spec}).prose


@pytest.mark.parametrize("lesson", ["summary", "robust-errors", "t-test", "f-test"])
def test_a_clusters_own_coefficient_is_not_vouched_for(make, lesson):
    also = "x = " if lesson == "f-test" else ""
    own = on_a_panel(
        make, "y ~ x + noise + factor(firm)", [lesson], hypotheses={"h": f"{also}factor(firm)1 = 0"}
    )
    assert "cannot be trusted for `factor(firm)1`" in own
    plain = on_a_panel(make, "y ~ x + noise", [lesson], hypotheses={"h": f"{also}noise = 0"})
    assert "cannot be trusted" not in plain


def test_untreated_clusters_do_not_stop_the_lessons(make, language):
    prose = on_a_panel(make, "y ~ law + factor(firm)", ["robust-errors", "summary"], language=language)
    assert "standard error of the coefficient of `law`" in prose
    assert "does not affect the coefficient of `law`" in prose


@pytest.mark.parametrize("lesson", ["weighted", "autocorrelation"])
def test_a_refit_admits_that_it_ignores_the_clusters(make, lesson):
    assert "may be far too small" in on_a_panel(make, "y ~ x", [lesson])


@pytest.mark.parametrize("lesson", ["summary", "t-test"])
def test_weak_instruments_are_named_beside_a_test(make, lesson):
    assert "only weakly" in on_a_panel(make, "y ~ x | noise", [lesson], hypotheses={"h": "x = 0"})

"""The lessons `irls` and `deviance`. A build that succeeds has passed its checks."""

import pandas as pd
import pytest

from reportgen.errors import ReportError

MODELS = {
    "factor-response": ("gearbox ~ wt + hp", "binomial", {}),
    "proportion": ("carb / (carb + gear) ~ wt + factor(am)", "binomial", {"weights": "carb + gear"}),
    "weighted-trials": ("cbind(carb, gear) ~ wt", "binomial", {"weights": "cyl"}),
    "weighted-counts": ("carb ~ wt * factor(am)", "poisson", {"weights": "gear", "contrasts": "sum"}),
    "no-intercept": ("carb ~ 0 + wt + offset(log(gear))", "poisson", {}),
    "intercept-only": ("am ~ 1", "binomial", {}),
    "saturated": ("hp ~ factor(wt)", "poisson", {"subset": "wt < 2.2"}),
    "ill-conditioned": ("carb ~ I(qsec + 2000) + I((qsec + 2000)^2)", "poisson", {}),
    "units": ("am ~ I(wt * 1e-8) + I(hp * 1e12)", "binomial", {}),
    "overshooting": ("carb ~ hp", "poisson", {"link": "identity"}),
    "fraction": ("I(mpg / 40) ~ wt + hp", "quasibinomial", {"link": "cloglog"}),
    "log-gaussian": ("mpg ~ wt + log(hp)", "gaussian", {"link": "log"}),
    "tiny-gamma": ("I(mpg * 1e-9) ~ wt + hp", "gamma", {}),
    "far-tail": (
        "I(vs == 1 | hp > 300) ~ qsec",
        "binomial",
        {"link": "probit", "weights": "1 + 999 * (hp < 200)"},
    ),
    "robust": ("vs ~ wt + drat", "binomial", {"link": "probit", "vcov": "HC3"}),
    "clustered": ("am ~ holes + drat", "binomial", {"vcov": {"cluster": "carb"}}),
    "zero-weights": ("carb ~ holes", "poisson", {"weights": "gear - 3", "vcov": "HC1"}),
    "lagged": ("carb ~ wt + drat", "quasipoisson", {"vcov": {"lags": 2}}),
    "large-counts": ("I(hp * 1e7) ~ wt + qsec", "poisson", {}),
}


@pytest.fixture
def build(make):
    table = pd.read_csv("mtcars.csv", index_col=0)
    extra = {"gearbox": table.am.map({0: "automatic", 1: "manual"}), "holes": table.hp.mask(table.carb == 3)}
    table.assign(**extra).to_csv("cars.csv")

    def built(formula, family, more=None, others=(), **keys):
        formulas = {"m": formula, **dict(others)}
        models = {
            name: {"formula": text, "family": family, **(more or {})} for name, text in formulas.items()
        }
        result = make({"data": "cars.csv", "models": models, **keys})
        assert not result.outputs("Message")
        return result

    return built


@pytest.mark.parametrize("case", MODELS)
def test_awkward_model(build, language, case):
    built = build(*MODELS[case], sections=["irls", "deviance"], language=language)
    assert {"beta_hat", "std_errors", "residual_deviance", "wald"} <= {
        check.label for check in built.report.checks
    }


def test_every_form_of_hypothesis(build, language):
    tests = {
        "value": "wt = 0.5",
        "far": "wt = 3",
        "side": {"h0": "wt = 2 * qsec + 0.1", "alternative": "greater"},
        "general": "wt = qsec, holes = 0.001",
        "everything": "(Intercept) = 1, wt = qsec = holes = 0",
        "columns": {"model": "m", "against": "few"},
        "span": {"model": "m", "against": "sum"},
    }
    others = {"few": "carb ~ wt + offset(log(gear))", "sum": "carb ~ I(wt + qsec) + offset(log(gear) + wt)"}
    formula = "carb ~ wt + qsec + holes + offset(log(gear))"
    built = build(formula, "poisson", others=others, hypotheses=tests, language=language)
    assert [check.subject for check in built.report.checks if check.label == "G2"] == list(tests)
    assert "refitted on the 29 observations" in built.prose


def test_wald_test_stands_alone_where_the_null_model_cannot_be_fitted(build):
    prose = build("carb ~ wt + hp", "poisson", hypotheses={"h": "hp = 100"}).prose
    assert "likelihood-ratio" not in prose
    assert "so we reject" in prose


def test_outline_says_each_thing_once(build):
    prose = build("gearbox ~ wt", "binomial", hypotheses={"a": "wt = 0", "b": "all slopes"}).prose
    assert prose.count("*null deviance*") == prose.count("def irls") == 1
    assert prose.count("*likelihood-ratio test*") == 2
    assert "the probability that `gearbox` is `manual`" in prose


def test_overdispersion_is_noted_only_where_it_shows(build):
    assert "These data are *overdispersed*" in build("hp ~ wt", "poisson", sections=["deviance"]).prose
    assert "overdispersed" not in build("carb ~ wt", "poisson", sections=["deviance"]).prose
    assert "dispers" not in build("am ~ wt", "binomial", sections=["deviance"]).prose


def test_level_is_compared_with_the_reference(build):
    prose = build("carb ~ gearbox", "poisson", sections=["deviance"]).prose
    # The group means are 38/13 and 52/19.
    assert "multiplied by $1.07$ when `gearbox` is `manual` rather than `automatic`" in prose


def test_an_estimate_on_the_other_side_is_not_called_compatible(build):
    prose = build("carb ~ hp", "poisson", hypotheses={"h": {"h0": "hp = 0", "alternative": "less"}}).prose
    assert "lies on the other side" in prose and "too little evidence" not in prose


def test_a_main_effect_under_an_interaction_says_what_it_tests(build):
    prose = build("carb ~ wt * gearbox", "quasipoisson", sections=["deviance"]).prose
    assert "applies only where `gearbox` is `automatic`" in prose and "rate ratio" not in prose


def test_a_probit_is_read_in_probabilities(build):
    prose = build("vs ~ mpg", "binomial", {"link": "probit"}, sections=["deviance"]).prose
    assert "odds" not in prose and "fitted probability that `vs` is" in prose


def test_a_step_is_about_one_standard_deviation(build):
    prose = build("vs ~ disp + drat", "binomial", sections=["deviance"]).prose
    assert "disp: +100" in prose and "drat: +0.5" in prose


def test_disagreement_of_the_tests_is_noted(build):
    assert "opposite decision" in build("am ~ wt + hp", "binomial", sections=["deviance"], alpha=0.001).prose


def test_hypothesis_without_a_test_is_refused(build):
    section = {"lesson": "deviance", "hypothesis": "h", "test": False}
    with pytest.raises(ReportError, match="no use for the hypothesis 'h'"):
        build("am ~ wt", "binomial", hypotheses={"h": "wt = 0"}, sections=[section])

"""The lessons `compare` and `selection`. A build that succeeds has passed its checks."""

import numpy as np
import pandas as pd
import pytest

from reportgen.lessons.subject import Refusal

MODELS = {"log": "log(mpg) ~ wt", "a": "mpg ~ wt", "b": "mpg ~ wt + hp", "c": "mpg ~ 0 + qsec"}


def spec(models, lesson, /, data="mtcars.csv", language="python", **options):
    return {"data": data, "models": models, "language": language, "sections": [{"lesson": lesson, **options}]}


def test_default_is_every_model_of_the_same_response(make, language):
    prose = make(spec(MODELS, "compare", language=language, model="a")).prose
    assert "We compare 3 models of `mpg`" in prose
    assert "AIC is smallest for `b`, $9.38$ ahead of `a`" in prose  # R: 156.6523 and 166.0294
    assert "cannot be compared here" in prose


def test_named_models_need_not_include_the_first(make):
    assert "We compare 2 models of `mpg`" in make(spec(MODELS, "compare", models=["b", "a"])).prose


def test_lone_model_meets_the_intercept(make):
    assert "`intercept only`: `log(mpg) ~ 1`" in make(spec(MODELS, "compare")).prose


def test_models_are_refitted_on_shared_rows(make, language):
    table = pd.read_csv("mtcars.csv", index_col=0)
    table.assign(wt=table.wt.mask(table.carb == 3), hp=table.hp.mask(table.carb == 8)).to_csv("holes.csv")
    built = make(spec({"a": "mpg ~ wt", "b": "mpg ~ poly(disp, 2) + hp"}, "compare", "holes.csv", language))
    assert "refitted on the 28 rows" in built.prose


def test_different_responses_are_refused(make):
    with pytest.raises(Refusal, match="differ in their response"):
        make(spec(MODELS, "compare", models=["a", "log"]))


def test_criterion_changes_the_choice(make, language):
    model = {"m": "bodyfat ~ Age + Weight + Neck + Abdomen + Hip + Thigh + Forearm + Wrist"}
    aic, bic = (make(spec(model, "selection", "bodyfat.csv", language, criterion=c)) for c in ("aic", "bic"))
    assert "keeps every term" in aic.prose
    assert "keeps `Weight`, `Abdomen`, `Forearm` and `Wrist`" in bic.prose


def test_marginality_limits_the_subsets(make, language):
    built = make(spec({"m": "mpg ~ wt * hp * qsec"}, "selection", language=language))
    assert "all 19 allowed models" in built.prose


@pytest.fixture
def noise(make):
    def table(predictors):
        draws = np.random.default_rng(1).normal(size=(200, predictors + 1))
        pd.DataFrame(draws).add_prefix("x").to_csv("noise.csv", index=False)
        return "noise.csv"

    return table


def test_many_terms_are_searched_stepwise_alone(make, noise, language):
    built = make(spec({"m": "x0 ~ ."}, "selection", noise(16), language))
    assert "We stop at 15 terms" in built.prose
    assert [check.label for check in built.report.checks] == ["step_scores"]


def test_too_many_terms_are_refused(make, noise):
    with pytest.raises(Refusal, match="the limit for a search is 100"):
        make(spec({"m": "x0 ~ ."}, "selection", noise(101)))

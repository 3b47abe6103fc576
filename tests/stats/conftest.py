"""Fixtures over fits.json, which holds R's answers and the tables behind them; fits.R writes it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from reportgen.stats import glm

R = json.loads(Path(__file__).with_name("fits.json").read_text(encoding="utf-8"))


def table(name):
    stored = R["tables"][name]
    return pd.DataFrame(stored["columns"], index=stored["labels"])


@pytest.fixture
def cars():
    return table("cars")


@pytest.fixture
def fit_as_r():
    """Fit a model of fits.R, given by its name or its description."""

    def fit(model):
        model = R["fits"][model]["model"] if isinstance(model, str) else model
        return glm(**model | {"data": table(model["data"])})

    return fit


@pytest.fixture(params=R["fits"])
def r_fit(request):
    return R["fits"][request.param]


@pytest.fixture(params=R["comparisons"])
def r_comparison(request):
    return R["comparisons"][request.param]


@pytest.fixture(params=R["hypotheses"], ids=lambda case: f"{case['model']}: {case['statement']}")
def r_hypothesis(request):
    return request.param


@pytest.fixture
def r_tails():
    return R["tails"]

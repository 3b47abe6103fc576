"""Every lesson on every awkward model, in both languages: it passes its checks, or refuses with a reason."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.document import lesson_catalog
from reportgen.errors import ReportError
from reportgen.lessons.context import Refusal

LINEAR = {
    "one-predictor": "mpg ~ cyl",
    "several": "mpg ~ wt + hp + qsec",
    "no-intercept": "mpg ~ 0 + wt + hp",
    "intercept-only": "mpg ~ 1",
    "one-factor": "mpg ~ factor(cyl)",
    "cell-means": "mpg ~ 0 + factor(cyl)",
    "interaction": "mpg ~ wt * factor(am)",
    "sum-coding": {"formula": "mpg ~ factor(cyl) * factor(am)", "contrasts": "sum"},
    "weights": {"formula": "mpg ~ wt + factor(cyl)", "weights": "1 / disp"},
    "offset": "log(mpg) ~ wt + qsec + offset(-hp / 500)",
    "missing": {"formula": "mpg ~ holes + poly(hp, 2)", "subset": "carb < 8"},
    "aliased": "mpg ~ wt + I(2 * wt) + hp",
    "leverage-one": "mpg ~ wt + factor(carb)",
    "perfect": "exact ~ wt + hp",
    "constant": "same ~ wt",
    "ill-conditioned": "mpg ~ year + I(year^2) + wt",
    "units": "mpg ~ I(wt * 1e-8) + I(hp * 1e12)",
    "large-mean": "big ~ factor(cyl) + wt",
    "odd-names": "`fat %` ~ `R&D` + `$10-$20` + class + `<blink>`",
}
GENERALIZED = {
    "logistic": {"formula": "am ~ wt", "family": "binomial"},
    "grouped": {"formula": "cbind(carb, gear) ~ wt + `<blink>`", "family": "binomial"},
    "rates": {
        "formula": "carb ~ holes + I(2 * holes) + factor(cyl) + offset(log(gear))",
        "family": "poisson",
    },
}
CASES = [
    (name, case)
    for name, lesson in lesson_catalog().items()
    for case in [
        *(LINEAR if "gaussian" in lesson.families else ()),
        *(GENERALIZED if "poisson" in lesson.families else ()),
    ]
]


@pytest.fixture
def cars(make, root):
    table = pd.read_csv(root / "data/mtcars.csv", index_col=0)
    extra = {
        "holes": table.wt.mask(np.arange(32) % 9 == 2),
        "exact": 1 + 2 * table.wt - 0.25 * table.hp,
        "same": 3.7,
        "year": 1990 + np.arange(32) * 7 % 31,
        "big": 1e12 + table.mpg,
        "fat %": table.mpg,
        "R&D": table.wt,
        "$10-$20": table.hp,
        "class": table.qsec,
        "<blink>": table.gear.map({3: "a_b *c*", 4: r"$\bad$", 5: "<script>"}),
    }
    table.assign(**extra).to_csv("cars.csv")
    return "cars.csv"


def assert_clean(built):
    assert not built.outputs("Condition")
    page = built.text("html")
    assert "<blink>" not in page
    assert page.count("<script") == 1
    assert not re.search(
        r"np\.float64|(?<!np\.)\bnan\b|(?<![,:(=] )(?<![[(=])\bNone\b|accept|\bp = 0\$|<<|<%", built.prose
    )


@pytest.mark.parametrize(("lesson", "case"), CASES)
def test_lesson_is_right_or_refuses(make, cars, language, lesson, case):
    model = (LINEAR | GENERALIZED)[case]
    try:
        built = make({"data": cars, "models": {"m": model}, "language": language, "sections": [lesson]})
    except ReportError as error:
        assert isinstance(error, Refusal), str(error)
        assert error.where.file == "doc.yaml"
    else:
        assert_clean(built)
        assert (
            built.report.checks
            or case in ("perfect", "constant")
            or (lesson == "summary" and case in GENERALIZED)
        )


@pytest.mark.parametrize("case", LINEAR | GENERALIZED)
def test_default_outline_never_refuses(make, cars, language, case):
    tests = {} if case == "intercept-only" else {"all": "all slopes"}
    built = make(
        {
            "data": cars,
            "models": {"m": (LINEAR | GENERALIZED)[case]},
            "hypotheses": tests,
            "language": language,
        }
    )
    assert_clean(built)
    assert len(built.report.checks) > 3

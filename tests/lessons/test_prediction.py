import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError


@pytest.fixture
def predict(make, root):
    cars = pd.read_csv(root / "data/mtcars.csv", index_col=0)
    cars.assign(
        size=cars.cyl.map({4: "small", 6: "medium", 8: "large"}),
        manual=cars.am == 1,
        holes=cars.hp.mask(np.arange(32) % 9 == 2),
        total=cars.wt + cars.drat,
    ).to_csv("cars.csv")

    def build(model, language="python", **options):
        data = {"path": "cars.csv", "factors": {"gear": [5, 3, 4]}}
        sections = [{"lesson": "prediction", **options}]
        return make({"data": data, "models": {"m": model}, "language": language, "sections": sections})

    return build


@pytest.mark.parametrize(
    ("model", "at"),
    [
        ("mpg ~ I(wt - mean(wt)) * size + scale(-hp)", {"wt": [2, 4], "size": ["small", "large"]}),
        ("mpg ~ poly(log(holes), 3) + poly(wt, 2, raw = TRUE):manual", {"holes": [70, 400], "manual": True}),
        ("mpg ~ ns(holes, 3) + bs(wt, 4, degree = 2) + ns(qsec, 1)", {"holes": [40, 400], "wt": 2}),
        ("mpg ~ cut(wt, 3) + I(hp > quantile(hp, 0.25)) + gear", {"wt": [2, 5], "gear": 4}),
        ("mpg ~ ordered(cyl) * wt + relevel(gear, ref = '4')", {"cyl": 8, "gear": 3}),
        (
            "mpg ~ as.numeric(size) + as.numeric(gear) + factor(am, labels = c('A', 'M'))",
            {"size": "small", "am": 1},
        ),
        ("mpg ~ I(ordered(cyl) > 4) + ifelse(size == 'large', wt, 0) + I(2 * scale(qsec)^2)", {"cyl": 6}),
        ({"formula": "mpg ~ size * manual + gear", "contrasts": "sum"}, {"size": "medium"}),
        ({"formula": "log(mpg) ~ 0 + wt + offset(-hp / mean(hp))", "weights": "1 / wt^2"}, {"hp": [99, 200]}),
    ],
)
def test_new_rows_are_coded_as_the_data_were(predict, language, model, at):
    built = predict(model, language, at=at)
    assert {"X_new", "limits", "band"} <= {check.label for check in built.report.checks}
    assert not built.outputs("Condition")


def test_intervals_are_r_s(predict):
    # predict(lm(mpg ~ wt, mtcars), data.frame(wt = 3), interval = "confidence"), and "prediction"
    prose = predict("mpg ~ wt", at={"wt": 3}).prose
    assert "from $20.12$ to $22.38$" in prose
    assert "from $14.93$ to $27.57$" in prose
    assert "neither check shows extrapolation" in prose


def test_both_kinds_of_extrapolation_are_named(predict):
    prose = predict("mpg ~ wt + disp", at={"wt": [3, 9, 1.6], "disp": [200, 200, 460]}).prose
    assert "Point 2 is outside the observed range of `wt`" in prose
    assert "Point 3 is within the range of every predictor, but" in prose


def test_a_real_row_stands_in_when_the_medians_are_not_estimable(predict):
    assert "the most central in the data" in predict("mpg ~ wt + drat + total").prose


@pytest.mark.parametrize(
    ("model", "at", "message"),
    [
        ("mpg ~ factor(cyl)", {"cyl": 5}, "cyl has no level '5'"),
        ({"formula": "mpg ~ size", "subset": "cyl < 8"}, {"size": "large"}, "size has no level 'large'"),
        ("mpg ~ factor(cyl) * gear", {"cyl": 8, "gear": 4}, "cyl = 8, gear = 4 is not estimable"),
        ("mpg ~ wt + drat + total", {"wt": 3, "drat": 4, "total": 6}, "is not estimable"),
        ("mpg ~ log(wt)", {"wt": -1}, r"log\(wt\) is not a finite number"),
        ("mpg ~ cut(wt, 3)", {"wt": 9}, "no value at wt = 9"),
        ("mpg ~ wt", {"weight": 3}, "'weight' is not a column"),
        ("mpg ~ wt", {"wt": "heavy"}, "should be a number"),
        ("mpg ~ wt", {"wt": []}, "lacks a value"),
        ("mpg ~ wt", {"wt": [3] * 101}, "the limit is 100"),
        ("mpg ~ wt + hp", {"wt": [2, 3], "hp": [90, 100, 110]}, "wt has 2 values but"),
        ({"formula": "mpg ~ wt", "weights": "hp"}, {"hp": 0}, "must be a number above 0"),
    ],
)
def test_refusals(predict, model, at, message):
    with pytest.raises(ReportError, match=message):
        predict(model, at=at)


def test_one_wild_row_does_not_vouch_for_a_far_point(make):
    section = {"lesson": "prediction", "at": {"Weight": 130, "Abdomen": 120}}
    model = "bodyfat ~ Weight + Height + Abdomen"
    built = make({"data": "bodyfat.csv", "models": {"m": model}, "sections": [section]})
    assert "only 1 row of the data lies as far out" in built.prose

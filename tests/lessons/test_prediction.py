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
    assert not built.outputs("Message")


def test_intervals_are_r_s(predict):
    # predict(lm(mpg ~ wt, mtcars), data.frame(wt = 3), interval = "confidence"), and "prediction"
    prose = predict("mpg ~ wt", at={"wt": 3}).prose
    assert "from $20.12$ to $22.38$" in prose
    assert "from $14.93$ to $27.57$" in prose
    assert "no sign of extrapolation" in prose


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
    assert "the data hold only 1 observation as far out" in built.prose


# From R's glm(), lm() and the package sandwich: the mean at wt = 3 with its interval, made on the scale of
# the link, and then Wald's interval for the slope.
@pytest.mark.parametrize(
    ("formula", "keys", "mean", "slope"),
    [
        ("am ~ wt", {"family": "binomial"}, (0.4921156, 0.2282645, 0.7604333), (-6.839513, -1.208427)),
        (
            "am ~ wt",
            {"family": "binomial", "link": "probit"},
            (0.4813038, 0.2418449, 0.7279476),
            (-3.668405, -0.8471206),
        ),
        (
            "am ~ wt",
            {"family": "binomial", "link": "cloglog"},
            (0.4080528, 0.2126561, 0.6833319),
            (-4.139358, -0.8755053),
        ),
        ("am ~ wt", {"family": "quasibinomial"}, (0.4921156, 0.2383657, 0.7499939), (-6.705505, -1.342435)),
        (
            "carb ~ wt",
            {"family": "poisson", "link": "identity"},
            (2.64773, 2.08643, 3.209031),
            (0.1584576, 1.358408),
        ),
        (
            "carb ~ wt",
            {"family": "poisson", "vcov": "HC0"},
            (2.598487, 2.122968, 3.180516),
            (0.135732, 0.341455),
        ),
        ("carb ~ wt", {"family": "quasipoisson"}, (2.598487, 2.096158, 3.221195), (0.04461095, 0.4325761)),
        ("mpg ~ wt", {"family": "gamma"}, (19.92491, 18.9943, 20.95142), (0.01142009, 0.01667276)),
        ("mpg ~ wt", {"link": "log"}, (20.58287, 19.60791, 21.60632), (-0.3479754, -0.2391812)),
        ("mpg ~ wt", {"vcov": "HC3"}, (21.25171, 20.05858, 22.44484), (-6.851886, -3.837057)),
        ("mpg ~ wt", {"vcov": {"cluster": "carb"}}, (21.25171, 19.64608, 22.85734), (-7.523111, -3.165832)),
    ],
)
def test_every_family_and_vcov_gives_r_s_intervals(make, formula, keys, mean, slope):
    sections = [
        {"lesson": "prediction", "at": {"wt": 3}, "show": ["intervals", "library"]},
        {"lesson": "confidence-intervals", "show": ["intervals"]},
    ]
    built = make({"data": "mtcars.csv", "models": {"m": {"formula": formula, **keys}}, "sections": sections})
    by_hand, by_library, coefficients = (
        [row[table.stub :] for row in table.rows] for table in built.outputs("Table")
    )
    for limits in by_hand, by_library:
        assert list(map(float, limits[0])) == pytest.approx(mean, rel=2e-6)
    assert list(map(float, coefficients[1][2:])) == pytest.approx(slope, rel=2e-6)


def test_robust_errors_give_no_prediction_interval(predict):
    prose = predict({"formula": "mpg ~ wt", "vcov": "HC1"}).prose
    assert "We give no *prediction* interval" in prose
    assert "new_lower" not in prose


def test_a_logged_response_is_told_on_its_own_scale(predict):
    # exp(predict(lm(log(mpg) ~ wt, mtcars), data.frame(wt = 3), interval = "prediction"))
    prose = predict("log10(mpg) ~ wt", at={"wt": 3}).prose
    assert "$20.42$ for `mpg` itself, with a prediction interval from $15.39$ to $27.09$" in prose


def test_an_impossible_mean_is_refused(predict):
    with pytest.raises(ReportError, match="not possible for the poisson family"):
        predict({"formula": "carb ~ wt", "family": "poisson", "link": "identity"}, at={"wt": -3})


@pytest.mark.parametrize(
    ("formula", "matrices", "working"),
    [
        ("mpg ~ wt", False, "1/32 + (3 - 3.21"),
        ("mpg ~ factor(cyl)", False, "= 1/14 = 0.07143"),
        ("mpg ~ wt", True, r"\begin{bmatrix} 1 & 3 \end{bmatrix} \begin{bmatrix} 0.38"),
    ],
)
def test_h0_is_worked_out_where_no_code_is_shown(make, formula, matrices, working):
    """R gives mean(wt) = 3.21725, 14 cars of 8 cylinders, and 0.380 as the first entry of (X'X)⁻¹."""
    lesson = {"lesson": "prediction", "show": ["by-hand"], "echo": False}
    lesson |= {"at": {"wt": 3}} if "wt" in formula else {}
    spec = {"data": "mtcars.csv", "models": {"m": formula}, "notation": {"matrices": matrices}}
    assert working in make(spec | {"sections": [lesson]}).prose

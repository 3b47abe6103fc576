"""The lessons on leverage, residuals, influence and Box–Cox. Numbers for mtcars are from R."""

import numpy as np
import pandas as pd
import pytest

from reportgen.lessons.subject import Refusal

LESSONS = ["hat-matrix", "diagnostics", "influence", "box-cox"]


@pytest.fixture
def teach(make):
    def build(lesson, formula="mpg ~ wt + hp", data="mtcars.csv", spec=None, **options):
        sections = [{"lesson": lesson, **options}]
        return make({"data": data, "models": {"m": formula}, "sections": sections, **(spec or {})})

    return build


@pytest.fixture
def simulate(make):
    def write(response, n=300):
        rng = np.random.default_rng(3)
        x = rng.uniform(1, 10, n)
        pd.DataFrame({"x": x, "y": response(x, rng.normal(size=n))}).to_csv("drawn.csv", index=False)
        return {"formula": "y ~ x", "data": "drawn.csv"}

    return write


@pytest.mark.parametrize(
    ("lesson", "sentence"),
    [
        ("hat-matrix", "`Maserati Bora` has the largest leverage, $0.394$"),
        ("diagnostics", r"`Toyota Corolla`: $$ r_i = \frac{e_i}{\hat\sigma\sqrt{1 - h_i}} = \frac{5.85}"),
        ("influence", "Observation `Chrysler Imperial` has the largest Cook"),
        ("box-cox", "try the logarithm of `mpg`"),
    ],
)
def test_conclusion_is_about_these_data(teach, language, lesson, sentence):
    assert sentence in teach(lesson, spec={"language": language}).prose


@pytest.mark.parametrize("lesson", LESSONS[:3])
@pytest.mark.parametrize(("rows", "listed"), [(1, 1), (7, 7), (50, 32)])
def test_rows_says_how_many_to_list(teach, lesson, rows, listed):
    tables = [table for table in teach(lesson, rows=rows).outputs("Table") if "leverage" in table.header]
    assert [len(table.rows) for table in tables] == [listed, listed]  # by hand, and from the library


@pytest.mark.parametrize("lesson", LESSONS[:3])
def test_rows_of_leverage_one_are_named(teach, lesson):
    prose = teach(lesson, "mpg ~ wt + factor(carb)").prose
    assert "The leverage is 1 for observations `Ferrari Dino` and `Maserati Bora`" in prose


def test_balanced_design_has_no_high_leverage(teach):
    assert "Every observation has the same leverage" in teach("hat-matrix", "mpg ~ 1").prose


def test_large_data_need_no_square_matrix(make, simulate, language):
    model = simulate(lambda x, z: 20 + x + z, n=3000)
    built = make(
        {"data": model["data"], "models": {"m": model["formula"]}, "sections": LESSONS, "language": language}
    )
    assert "we never form it" in built.prose
    assert not built.outputs("Message")


@pytest.mark.parametrize(
    ("response", "sentence"),
    [
        (lambda x, z: x**2 + z, "curve upwards"),
        (lambda x, z: z - x**2, "curve downwards"),
        (lambda x, z: x + x * z / 5, "grows with `x`"),
        (lambda x, z: x + (11 - x) * z / 5, "shrinks with `x`"),
        (lambda x, z: x + z * np.exp(-((x - 5.5) ** 2) / 4), "changes along `x`"),
        (lambda x, z: np.sin(2.1 * (x - 5.5)) + x + z / 5, "run high in some stretches"),
        (lambda x, z: x + z + 9 * (np.arange(300) == 41), "normal sample, but for observation `42`"),
        (lambda x, z: x + z, "a hint of a curve"),
        (lambda x, z: x + z[::-1], "finds no clear one"),
        (lambda x, z: x - np.exp(z), "skewed to the left"),
    ],
)
def test_diagnostics_name_the_fault(teach, simulate, response, sentence):
    assert sentence in teach("diagnostics", **simulate(response)).prose


def test_a_planted_outlier_is_found(teach, simulate):
    prose = teach("influence", **simulate(lambda x, z: x + z + 12 * (np.arange(300) == 41))).prose
    assert "Observation `42` lies further from the fit than normal errors would explain" in prose


@pytest.mark.parametrize(
    ("response", "options", "sentence"),
    [
        (lambda x, z: 20 + x + z, {}, "no clear reason to transform"),
        (lambda x, z: (5 + x + z / 2) ** 2, {}, "try the square root"),
        (lambda x, z: (5 + x + z / 2) ** 0.2, {}, "highest at the end of the range"),
        (lambda x, z: (5 + x + z / 2) ** 0.2, {"upper": 8}, "No familiar power"),
        (lambda x, z: 1e6 + x + z, {}, "cannot choose among them"),
    ],
)
def test_box_cox_verdict(teach, simulate, language, response, options, sentence):
    assert sentence in teach("box-cox", **simulate(response), spec={"language": language}, **options).prose


def test_spread_is_judged_along_each_predictor(teach):
    rng = np.random.default_rng(5)
    x, z = rng.uniform(0, 1, (2, 300))
    pd.DataFrame({"x": x, "z": z, "y": 50 * x + rng.normal(0, 0.1 + z)}).to_csv("two.csv", index=False)
    assert "grows with `z`" in teach("diagnostics", "y ~ x + z", "two.csv", show=["verdict"]).prose


def test_a_tiny_sample_is_not_held_to_the_rule_of_two(teach):
    prose = teach("diagnostics", {"formula": "mpg ~ wt", "subset": "mpg < 14.8"}).prose
    assert r"No standardized residual can exceed $\sqrt{3}$" in prose
    assert "normal errors would put" not in prose


def test_a_design_is_plotted_against_its_factors(teach, language):
    spec = {"language": language}
    built = teach("diagnostics", "y ~ a * b", balanced(), spec)
    assert "Points at one level of a factor" in built.prose
    assert "against leverage." not in built.prose.replace("leave out the plot against leverage.", "")
    assert ("plot(fit, which = 1:3)" in built.prose) == (language == "r")
    assert not built.outputs("Message")


def balanced():
    y = np.random.default_rng(6).normal(size=24)
    pd.DataFrame({"a": [*"uv"] * 12, "b": [*"ppqqrr"] * 4, "y": y}).to_csv("design.csv", index=False)
    return "design.csv"


@pytest.mark.parametrize(
    ("model", "said", "unsaid"),
    [
        # R: pchisq(deviance(fit), df.residual(fit), lower.tail = FALSE), for the first.
        (
            {"formula": "hp ~ disp + wt + qsec + carb", "family": "poisson"},
            r"is $2.58 \times 10^{-9}$ by the deviance",
            "binned",
        ),
        ({"formula": "vs ~ mpg", "family": "binomial"}, "5 binned residuals", "chi-square"),
        ({"formula": "hp ~ disp", "family": "quasipoisson"}, "deviance residual", "goodness of fit"),
        (
            {"formula": "mpg ~ wt", "family": "gaussian", "link": "log"},
            "deviance residual",
            "goodness of fit",
        ),
    ],
)
def test_goodness_of_fit_is_tested_only_where_it_holds(teach, model, said, unsaid):
    prose = teach("diagnostics", model).prose
    assert said in prose
    assert unsaid not in prose


def test_one_point_that_prevents_separation(teach):
    pd.DataFrame({"x": range(12), "y": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0]}).to_csv("edge.csv", index=False)
    assert (
        "cannot be fitted" in teach("influence", {"formula": "y ~ x", "family": "binomial"}, "edge.csv").prose
    )


@pytest.mark.parametrize(
    ("formula", "term", "is_held_fixed"),
    [
        ("mpg ~ hp + I(hp^2) + wt", "wt", True),
        ("mpg ~ hp + I(hp^2) + wt", "hp", False),
        ("mpg ~ hp * wt", "wt", False),
        ("mpg ~ poly(hp, 2) + wt", "poly(hp, 2)1", False),
    ],
)
def test_an_added_variable_holds_others_fixed_only_if_it_can(teach, formula, term, is_held_fixed):
    prose = teach("added-variable", formula, term=term, show=["verdict"]).prose
    assert ("held fixed" in prose) == is_held_fixed
    assert ("describes one column" in prose) != is_held_fixed


@pytest.mark.parametrize("formula", ["mpg ~ factor(cyl) * factor(am)", "mpg ~ factor(cyl) + factor(am)"])
def test_inflation_is_said_to_depend_on_the_coding_when_it_does(teach, formula):
    pages = [teach("collinearity", {"formula": formula, "contrasts": each}) for each in ("treatment", "sum")]
    first, second = (page.outputs("Table")[1].rows for page in pages)
    assert ("depend on how the variables are coded" in pages[0].prose) == (first != second)


@pytest.mark.parametrize(
    ("lesson", "call"),
    [
        ("diagnostics", "plot(fit, labels.id"),
        ("influence", "cooks.distance(fit)"),
        ("hat-matrix", "hatvalues(fit)"),
        ("added-variable", "car::avPlot(fit"),
        ("collinearity", "car::vif(fit)"),
        ("box-cox", "MASS::boxcox(fit"),
    ],
)
def test_r_pages_make_the_usual_call(teach, rscript, lesson, call):
    built = teach(lesson, spec={"language": "r"}, show=["library"])
    assert any(call in code.source for code in built.outputs("Code"))


@pytest.mark.parametrize(
    ("lesson", "formula", "options", "reason"),
    [
        ("box-cox", "I(mpg - 10.4) ~ wt", {}, "positive response, but .* is 0 in row Cadillac Fleetwood"),
        ("box-cox", "mpg ~ 0 + wt", {}, "no intercept"),
        ("box-cox", "mpg ~ wt + offset(hp / 50)", {}, "offset"),
        ("box-cox", "I(am + 1) ~ wt", {}, "fewer than three"),
        ("box-cox", "exp(wt) ~ wt", {}, "exactly at the power 0"),
        ("box-cox", "mpg ~ wt", {"lower": 3}, "not below 'upper'"),
        ("diagnostics", "I(2 * wt) ~ wt", {}, "fits its data exactly"),
        ("influence", "I(wt + (hp > 300)) ~ wt", {}, "without row Maserati Bora"),
        ("influence", {"formula": "mpg ~ wt", "subset": "mpg < 14"}, {}, "one residual degree"),
    ],
)
def test_refusals(teach, lesson, formula, options, reason):
    with pytest.raises(Refusal, match=reason):
        teach(lesson, formula, **options)


def test_a_curve_that_one_point_makes_is_not_blamed_on_the_model(teach):
    x = np.r_[np.linspace(1, 10, 40), 20]
    y = np.r_[x[:-1] + np.random.default_rng(1).normal(size=40), 2]
    pd.DataFrame({"x": x, "y": y}).to_csv("drawn.csv", index=False)
    text = teach("diagnostics", "y ~ x", "drawn.csv").prose
    assert "the evidence for that rests on observation `41`" in text
    assert "arch" not in text


@pytest.mark.parametrize(
    ("n", "wild", "sentence"),
    [(100, [12, -8], "tails are heavier"), (15, [15], "but for observation `8`")],
)
def test_one_point_does_not_make_the_residuals_skewed(teach, simulate, n, wild, sentence):
    def response(x, noise):
        noise[7 : 7 + len(wild)] = wild
        return x + noise

    text = teach("diagnostics", **simulate(response, n)).prose
    assert sentence in text and "skewed" not in text


def test_a_response_of_two_values_is_not_called_normal_or_skewed(teach):
    assert "only two values, so the errors cannot be normal" in teach("diagnostics", "am ~ wt").prose


@pytest.mark.parametrize(
    ("lesson", "sentence"),
    [("diagnostics", "The residuals are too large"), ("effects", "these intervals are too narrow")],
)
@pytest.mark.parametrize("family", ["poisson", "quasipoisson"])
def test_small_overdispersed_counts_get_no_all_clear(teach, lesson, sentence, family):
    counts = np.random.default_rng(2).negative_binomial(0.3, 0.2, 120)
    pd.DataFrame({"x": np.arange(120), "y": counts}).to_csv("drawn.csv", index=False)
    text = teach(lesson, {"formula": "y ~ x", "family": family}, "drawn.csv").prose
    assert (sentence in text) == (family == "poisson")


@pytest.mark.parametrize("lesson", ["diagnostics", "influence", "hat-matrix"])
def test_long_row_names_go_in_the_caption_and_not_on_the_plot(teach, language, lesson):
    built = teach(lesson, spec={"language": language}, show=["plot"])
    assert "31 is `Maserati Bora`" in built.prose
    assert b"Maserati" not in built.outputs("Figure")[0].data


def test_r_s_own_plots_allow_for_rows_of_weight_zero(teach, rscript):
    model = {"formula": "mpg ~ wt + hp", "weights": "carb - 1"}
    built = teach("diagnostics", model, spec={"language": "r"}, show=["library"])
    assert "24 is `Maserati Bora`" in built.prose

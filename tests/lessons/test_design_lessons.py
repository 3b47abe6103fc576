"""The lessons on collinearity, the coding of factors and interactions. Numbers for mtcars are from R."""

import pytest

from reportgen.errors import ReportError

SUM = {"formula": "mpg ~ factor(cyl)", "contrasts": "sum"}


@pytest.fixture
def teach(make):
    def build(lesson, formula, language="python", **options):
        sections = [{"lesson": lesson, **options}]
        return make(
            {"data": "mtcars.csv", "models": {"m": formula}, "sections": sections, "language": language}
        )

    return build


@pytest.mark.parametrize(
    ("formula", "options", "sentence"),
    [
        ("mpg ~ wt + hp", {}, "The other columns explain 43.4% of the variation in `wt`"),
        ("mpg ~ wt + qsec", {"term": "qsec"}, "moderate at worst"),
        ("mpg ~ wt + disp + factor(cyl)", {"term": "cyl"}, r"\sqrt{6.97} = 2.64$ times the area"),
        ("mpg ~ wt * hp", {}, "Centring a numeric variable"),
        ("mpg ~ wt + I(2 * wt) + hp", {}, "with an infinite VIF"),
    ],
)
def test_collinearity(teach, formula, options, sentence):
    assert sentence in teach("collinearity", formula, **options).prose


@pytest.mark.parametrize(
    ("formula", "sentence"),
    [
        ("mpg ~ factor(cyl)", "at level `6` is $6.921$ units below that at the reference level, `4`"),
        (
            "mpg ~ relevel(factor(cyl), ref = '8')",
            "at level `4` is $11.56$ units above that at the reference level, `8`",
        ),
        (SUM, "at level `4` is $6.161$ units above the plain average"),
        ("mpg ~ 0 + factor(cyl)", "the mean of `mpg` at level `8`"),
        ("mpg ~ 0 + factor(cyl)", "Simply dropping it would test that they are all 0"),
        ("mpg ~ factor(cyl) + I(cyl * wt)", "alone do not give the differences"),
        ("mpg ~ ordered(cyl)", "linear part of the trend across the levels, which falls"),
        ("mpg ~ factor(cyl) * wt", "only where `wt` is 0"),
        ("mpg ~ factor(cyl) * factor(am)", "only where `factor(am)` is `0`"),
        ("mpg ~ factor(cyl) + I(cyl > 4)", "do not have their usual meaning"),
    ],
)
def test_dummy_coding(teach, language, formula, sentence):
    assert sentence in teach("dummy-coding", formula, language).prose


@pytest.mark.parametrize(
    ("formula", "options", "sentence"),
    [
        ("mpg ~ factor(am) * wt", {}, "= -9.084"),
        ("mpg ~ am * wt", {}, "`mpg` changes with `wt` depends on `am`"),
        ("mpg ~ factor(cyl) * factor(am)", {}, "we do not reject"),
        ("mpg ~ factor(cyl) * factor(gear)", {}, "only 3 of those 4 coefficients"),
        ("mpg ~ factor(am) * (wt + hp)", {"term": "hp:factor(am)"}, "against `hp`"),
        ("mpg ~ poly(hp, 2) * factor(am)", {}, "curves would be parallel"),
        ("mpg ~ wt * hp + qsec", {}, "at 3 values of `hp`"),
        ("mpg ~ wt * factor(am) * factor(vs)", {}, "each combination of"),
        ("mpg ~ wt * hp * qsec", {}, "act together"),
        (
            {"formula": "mpg ~ log(wt) * factor(am)", "weights": "1 / disp", "subset": "carb < 8"},
            {},
            "own slope",
        ),
    ],
)
def test_interaction(teach, language, formula, options, sentence):
    built = teach("interaction", formula, language, **options)
    assert sentence in built.prose
    assert not built.outputs("Message")


@pytest.mark.parametrize(
    ("lesson", "formula", "options", "reason"),
    [
        ("collinearity", "mpg ~ factor(cyl)", {}, "needs two terms"),
        ("collinearity", "mpg ~ wt + hp", {"term": "hpp"}, "no term 'hpp'"),
        ("collinearity", "mpg ~ wt + I(2 * wt) + hp", {"term": "I(2 * wt)"}, "infinite"),
        ("dummy-coding", "mpg ~ cyl", {}, "has no factor"),
        ("dummy-coding", "mpg ~ wt + factor(cyl)", {"term": "wt"}, "wt is not a factor"),
        ("interaction", "mpg ~ wt + hp", {}, "has no interaction"),
        ("interaction", "mpg ~ wt * hp", {"term": "wt"}, "wt is not an interaction"),
        ("interaction", "mpg ~ wt * hp * qsec", {"term": "wt:hp"}, "part of wt:hp:qsec"),
        ("interaction", "mpg ~ factor(am) / wt", {}, "more than the interaction"),
        ("interaction", "mpg ~ wt * hp + I(wt * hp)", {"term": "wt:hp"}, "aliased"),
    ],
)
def test_refusals(teach, lesson, formula, options, reason):
    with pytest.raises(ReportError, match=reason):
        teach(lesson, formula, **options)

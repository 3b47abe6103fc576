"""Options, refusals and conclusions: intervals, ANOVA, pairs, lack of fit and added variables.

The numbers in sentences are those of R's confint(), anova(), car::Anova() and TukeyHSD().
"""

import subprocess

import pytest

from reportgen.errors import ReportError

LESSONS = ["confidence-intervals", "prediction", "anova", "pairwise", "lack-of-fit", "added-variable"]


@pytest.fixture
def teach(make):
    def build(lesson, model, language="python", **options):
        sections = [{"lesson": lesson, **options}]
        return make(
            {"data": "mtcars.csv", "models": {"m": model}, "language": language, "sections": sections}
        )

    return build


@pytest.mark.parametrize(
    ("lesson", "model", "options", "sentences"),
    [
        ("confidence-intervals", "mpg ~ wt", {}, ["from $-6.486$ to $-4.203$. That excludes 0"]),
        ("confidence-intervals", "mpg ~ wt", {"level": 0.99}, ["from $-6.882$ to $-3.807$"]),
        ("confidence-intervals", "mpg ~ wt + hp + disp", {}, ["that excluded 0 still do"]),
        (
            "confidence-intervals",
            "mpg ~ wt + qsec + am",
            {},
            ["For `am`, the separate interval excludes 0 but"],
        ),
        (
            "confidence-intervals",
            "mpg ~ wt + hp + cyl",
            {"pair": ["cyl", "hp"]},
            ["tends to underestimate the other", "although each separate interval includes 0"],
        ),
        (
            "anova",
            "mpg ~ hp + wt",
            {},
            ["`hp` and `wt` each add", "$678.4$ in sequence (type 1), but $83.27$"],
        ),
        ("anova", "mpg ~ disp + wt + hp", {"type": 2}, ["For `disp` the p-value is not below"]),
        ("anova", "mpg ~ wt + I(2 * wt) + hp", {"type": 2}, ["There is no line for `wt` and `I(2 * wt)`"]),
        (
            "pairwise",
            "mpg ~ factor(gear)",
            {},
            ["one excludes 0", "is higher at level `4` than at `3` (by an estimated $8.427$ units)."],
        ),
        (
            "pairwise",
            "mpg ~ factor(am) + factor(cyl)",
            {"term": "cyl"},
            ["*adjusted*", "higher at `4` than at `6`"],
        ),
        ("pairwise", "mpg ~ wt + factor(am)", {}, ["ordinary $t$ interval", "`factor(am)` includes 0"]),
        ("lack-of-fit", "mpg ~ gear", {}, ["so we reject", "its shape is wrong"]),
        ("lack-of-fit", "mpg ~ cyl", {}, ["do not reject", "does not show that the model is right"]),
        (
            "added-variable",
            "mpg ~ wt + am",
            {"term": "am"},
            ["would be $7.245$: adjusting for them reverses"],
        ),
        ("added-variable", "mpg ~ hp + wt + cyl", {}, ["Observation `Maserati Bora` lies far to the right"]),
    ],
)
def test_sentences_follow_the_numbers(teach, lesson, model, options, sentences):
    prose = teach(lesson, model, **options).prose
    for sentence in sentences:
        assert sentence in prose


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        ("mpg ~ factor(cyl) * factor(am) + wt", 2),
        ("mpg ~ factor(cyl) * factor(gear)", 2),
        ("mpg ~ cyl + factor(cyl) + hp", 2),
        ("mpg ~ 0 + wt", 2),
        ("mpg ~ wt * hp", 3),
        (
            {
                "formula": "mpg ~ wt * factor(cyl) + offset(-hp / 50)",
                "weights": "1 / disp",
                "subset": "carb < 8",
            },
            3,
        ),
    ],
)
def test_adjusted_tables_pass_their_checks(teach, language, model, kind):
    built = teach("anova", model, language, type=kind)
    assert "p_values" in {check.label for check in built.report.checks}
    assert not built.outputs("Message")


@pytest.mark.parametrize(
    ("lesson", "model", "options", "message"),
    [
        ("confidence-intervals", "mpg ~ wt", {"level": 95}, "between 0 and 1"),
        ("confidence-intervals", "mpg ~ wt + hp", {"pair": ["wt", "wt"]}, "two different coefficients"),
        ("confidence-intervals", "mpg ~ wt + hp", {"pair": ["wt", "HP"]}, "no coefficient 'HP'"),
        ("anova", "mpg ~ wt", {"type": 4}, "cannot be '4'"),
        ("anova", "mpg ~ factor(cyl) * factor(gear)", {"type": 3}, "type 3 sums of squares are not defined"),
        ("anova", "mpg ~ factor(am):wt + factor(am):factor(vs)", {"type": 3}, "would change its fit"),
        ("pairwise", "mpg ~ wt", {}, "has no factor"),
        ("pairwise", "mpg ~ wt + factor(cyl)", {"term": "wt"}, "wt is not a factor"),
        ("pairwise", "mpg ~ wt * factor(cyl)", {}, "is in the interaction"),
        ("pairwise", "mpg ~ cyl + factor(cyl)", {}, "cannot tell some differences"),
        ("pairwise", "mpg ~ factor(qsec)", {}, "too few for Tukey"),
        ("lack-of-fit", "mpg ~ wt + qsec", {}, "no two rows have the same wt and qsec"),
        ("lack-of-fit", "mpg ~ poly(cyl, 2)", {}, "cannot lack fit"),
        ("lack-of-fit", "I(cyl^2) ~ cyl", {}, "pure error is 0"),
        ("added-variable", "mpg ~ wt + factor(cyl)", {"term": "cyl"}, "has 2 coefficients"),
        ("added-variable", "mpg ~ wt + I(2 * wt)", {"term": "I(2*wt)"}, "is aliased"),
        ("added-variable", "mpg ~ wt", {"term": "Intercept"}, "not a predictor"),
    ],
)
def test_refusals(teach, lesson, model, options, message):
    with pytest.raises(ReportError, match=message):
        teach(lesson, model, **options)


def test_the_lessons_share_a_document_in_either_order(make, language):
    sections = [{"lesson": "anova", "type": 3}, *LESSONS, *reversed(LESSONS), "t-test"]
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ carb + factor(cyl)"}, "language": language}
    built = make(spec | {"sections": sections})
    assert {check.lesson for check in built.report.checks} == {*LESSONS, "t-test"}
    assert not built.outputs("Message")


def test_one_way_table_is_r_s(teach):
    # anova(lm(mpg ~ factor(cyl), mtcars)), and aggregate(mpg ~ cyl, mtcars, sd)
    built = teach("anova", "mpg ~ factor(cyl)", show=["by-hand", "conclusion"])
    groups, _, table = built.outputs("Table")
    assert list(groups.rows[1]) == ["6", "7", "19.74286", "1.453567"]
    assert list(table.rows[0][1:]) == ["2", "824.7846", "412.3923", "39.70", "4.98e-09"]
    assert "more than twice another" in built.prose


def test_r_s_figures_leave_the_layout_as_they_found_it(make, rscript, tmp_path):
    sections = ["confidence-intervals", "pairwise", "anova", "confidence-intervals", "prediction"]
    model = "mpg ~ wt + hp + qsec + drat + factor(cyl)"
    built = make({"data": "mtcars.csv", "models": {"m": model}, "language": "r", "sections": sections})
    script = f"{built.text('script')}\nstopifnot(par('mfrow') == 1)\n"
    (tmp_path / "page.R").write_text(script, encoding="utf-8")
    subprocess.run([rscript, "page.R"], check=True, capture_output=True)


@pytest.mark.parametrize("formula", ["I(1e12 + mpg) ~ factor(cyl)", "mpg ~ I(am == 1)"])
def test_sums_and_means_serve_for_a_large_mean_and_a_logical_factor(make, language, formula):
    sections = ["anova", "pairwise", "prediction"]
    spec = {"data": "mtcars.csv", "models": {"m": formula}, "notation": {"matrices": False}}
    built = make(spec | {"language": language, "sections": sections, "lessons": {"hide": ["plot"]}})
    assert {check.lesson for check in built.report.checks} == set(sections)

"""What holds for every lesson. cases/NAME.yaml gives the lesson's own expectations:

    refuses: the awkward models that it cannot apply to
    slips:   by language, pairs of a piece of its code and a mistaken form, on which the example must fail
    without-matrices: formulas on mtcars that it teaches with sums and means
    awkward: for a lesson that needs no model, its tests (or else its options) on the table `cars`

A lesson's example is its spec in specs/gallery. test_docs.py holds its text to the page in docs/lessons.
"""

import random
import re
import statistics
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from reportgen import kernels
from reportgen.document import lesson_catalog
from reportgen.errors import Location, ReportError
from reportgen.lessons.subject import Refusal
from reportgen.markup.nodes import Box
from reportgen.render.edition import make_edition
from reportgen.render.marking import answers_in, points_of, questions_in
from reportgen.report import Cell, Code, Figure, walk
from reportgen.resources import TEMPLATES

HERE = Path(__file__).parent
LESSONS = lesson_catalog()
EXPECTED = {name: YAML(typ="safe").load(HERE / f"cases/{name}.yaml") for name in LESSONS}
EVERYTHING = {"add": ["derivation"]}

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
GENERALIZED |= {
    "probit": {"formula": "vs ~ mpg + factor(am)", "family": "binomial", "link": "probit"},
    "quasi": {"formula": "carb ~ wt * factor(am)", "family": "quasipoisson"},
    "gamma": {"formula": "mpg ~ log(wt) + hp", "family": "gamma"},
}
LINEAR |= {
    "robust": {"formula": "mpg ~ wt + hp", "vcov": "HC3"},
    "clustered": {"formula": "mpg ~ wt + factor(am)", "vcov": {"cluster": "carb"}},
    "instruments": "mpg ~ wt + hp | disp + drat + hp",
}
MODELS = LINEAR | GENERALIZED
NEEDS = {"probit": "links", "robust": "vcov", "clustered": "vcov", "instruments": "instruments"}
CASES = [
    (name, case)
    for name, lesson in LESSONS.items()
    for case, model in MODELS.items()
    if (model.get("family", "gaussian") if isinstance(model, dict) else "gaussian") in lesson.families
    and lesson.model != "none"
    and NEEDS.get(case) in (None, *lesson.supports)
]


def assert_clean(built):
    assert not built.outputs("Message")
    page = built.text("html")
    assert "<blink>" not in page
    assert page.count("<script") == 1
    assert not re.search(
        r"np\.float64|(?<!np\.)\bnan\b|(?<![,:(=] )(?<![\[(=])\bNone\b|accept|\bp = 0\$|<<|<%|\\new\b",
        built.prose,
    )


def cells_of(built):
    return [block for block in walk(built.report.blocks) if isinstance(block, Cell)]


def assert_all_is_checked(built):
    for cell in cells_of(built):
        results = [each for each in cell.outputs if not isinstance(each, Code) and "sketch" not in repr(each)]
        assert cell.checked or not results, cell.outputs[0]


def example(name, **keys):
    text = (HERE.parents[1] / f"specs/gallery/{name}.yaml").read_text(encoding="utf-8")
    return YAML(typ="safe").load(text.replace("../../data/", "")) | keys


def refuses(lesson, case):
    return case in EXPECTED[lesson].get("refuses", ())


@pytest.mark.parametrize(("lesson", "case"), CASES)
def test_lesson_is_right_or_refuses(make, cars, lesson, case):
    spec = {"data": cars, "models": {"m": MODELS[case]}, "sections": [lesson]}
    if refuses(lesson, case):
        with pytest.raises(Refusal) as refusal:
            make(spec)
        assert refusal.value.where.file == "doc.yaml"
    else:
        built = make(spec | {"lessons": EVERYTHING})
        assert_clean(built)
        assert_all_is_checked(built)
        assert built.report.checks or case in ("perfect", "constant")


@pytest.mark.parametrize("case", MODELS)
def test_the_lessons_are_right_in_r_and_together(make, cars, rscript, case):
    """One page holds all the lessons that take the model, since R starts slowly."""
    lessons = [lesson for lesson, its_case in CASES if its_case == case and not refuses(lesson, case)]
    random.Random(case).shuffle(lessons)
    spec = {"data": cars, "models": {"m": MODELS[case]}, "sections": lessons, "lessons": EVERYTHING}
    built = make(spec, language="r")
    assert_clean(built)
    assert_all_is_checked(built)
    assert {check.lesson for check in built.report.checks} == set(lessons) or case in ("perfect", "constant")


@pytest.mark.parametrize(
    ("lesson", "case"),
    [
        (lesson, case)
        for lesson, case in CASES
        if case in ("interaction", "weights", "missing", "odd-names", "logistic", "rates")
        and not refuses(lesson, case)
    ],
)
def test_statsmodels_pages_import_nothing_of_ours(make, cars, lesson, case):
    built = make(
        {"data": cars, "models": {"m": MODELS[case]}, "library": "statsmodels", "sections": [lesson]}
    )
    assert_clean(built)
    assert_all_is_checked(built)
    assert not any("reportgen" in code.source for code in built.outputs("Code"))


def without_a_model(lesson, case):
    given = EXPECTED[lesson]["awkward"][case]
    if LESSONS[lesson].tests:
        return {"hypotheses": {"h": {"test": lesson} | given}, "sections": [lesson]}
    return {"sections": [{"lesson": lesson} | given]}


@pytest.mark.parametrize(
    ("lesson", "case"), [(name, case) for name in LESSONS for case in EXPECTED[name].get("awkward", ())]
)
def test_lesson_with_no_model_is_right(make, cars, language, lesson, case):
    # The sketch of the null distribution is slow, and is the same for most cases.
    parts = EVERYTHING | {"hide": ["null-plot"] * (case != "one-sided")}
    spec = {"data": cars, "language": language, "notation": {"matrices": False}}
    spec |= without_a_model(lesson, case)
    built = make(spec | {"lessons": parts})
    assert_clean(built)
    assert_all_is_checked(built)
    assert built.report.checks
    if language == "python":
        built = make(spec | {"library": "statsmodels", "lessons": {"show": ["library"]}})
        assert_clean(built)
        assert_all_is_checked(built)
        assert not any("reportgen" in code.source for code in built.outputs("Code"))


def random_choices(lesson, language):
    """Each part alone, then some random sets of parts. R, which starts slowly, gets only the random ones."""
    names = list(dict.fromkeys(part.name for part in LESSONS[lesson].parts))
    draw = random.Random(f"{lesson} {language}")
    alone = [{"show": [name]} for name in names] * (language == "python")
    sets = [draw.sample(names, draw.randint(1, len(names))) for _ in range(3)]
    return [*alone, *({"show": names, "echo": i > 0} for i, names in enumerate(sets))]


@pytest.mark.parametrize("lesson", LESSONS)
def test_any_choice_of_parts_stands_alone(make, language, lesson):
    for choice in random_choices(lesson, language):
        built = make(example(lesson, language=language, lessons=choice, checks=False))
        assert_clean(built)
        prose = re.sub(r"(?s)```.*?```|<summary>.*?</summary>|\n---\n.*", "", built.text())
        assert not re.search(r"(?i)\bas (above|before)\b|\[1\] ", prose), choice
        assert not re.search(r"(?m)^\[1\] ", built.printed), choice
        if not choice.get("echo", True):
            assert not re.search(r"(?i)\bcode\b", prose), choice
        # A student copies the listings in order, and may skip those that only draw a figure.
        cells = [
            cell for cell in cells_of(built) if not any(isinstance(each, Figure) for each in cell.outputs)
        ]
        listings = [
            code.source for cell in cells for code in cell.outputs if isinstance(code, Code) and code.shown
        ]
        if listings:
            with kernels.start(language, seed=1, digits=7) as kernel:
                kernel.run("\n".join(listings), Location(f"copied from {choice}"))


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_planted_slip_fails_the_build(make, language, lesson, tmp_path):
    slips = EXPECTED[lesson]["slips"][language]
    assert slips
    extension = {"python": "py", "r": "R"}[language]
    files = [
        TEMPLATES / f"lessons/{lesson}/code.{extension}.jinja",
        *TEMPLATES.glob(f"lessons/_shared/*.{extension}.jinja"),
    ]
    for i, (right, wrong) in enumerate(slips):
        source = next(file for file in files if right in file.read_text(encoding="utf-8"))
        copy = tmp_path / f"own{i}" / source.parent.name / source.name
        copy.parent.mkdir(parents=True)
        copy.write_text(source.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")
        with pytest.raises(ReportError, match=r"by the engine|was checked|engine's|not true that"):
            make(example(lesson, language=language, templates=f"own{i}"))


@pytest.mark.parametrize(
    ("lesson", "formula"),
    [(name, formula) for name in LESSONS for formula in EXPECTED[name].get("without-matrices", ())],
)
def test_sums_and_means_need_no_matrix(make, language, lesson, formula):
    notation = {"matrices": False, "estimates": "b", "error-variance": "MSE" if language == "r" else "s"}
    spec = {"data": "mtcars.csv", "models": {"m": formula}, "notation": notation, "lessons": EVERYTHING}
    built = make(spec | {"language": language, "sections": [lesson]})
    assert_clean(built)
    assert_all_is_checked(built)
    assert not re.search(
        r"\bX\b|%\*%| @ |\\top|(?i:matri)|\\hat ?\\(beta|sigma)",
        built.prose.replace(LESSONS[lesson].title, ""),
    )


HOMEWORK = {"lessons": {"show": ["exercises"]}}


def boxes_of(key):
    return [node for node in make_edition(key.report, "page", None).body if isinstance(node, Box)]


def assert_exercises_are_whole(key):
    assert_clean(key)
    assert_all_is_checked(key)
    boxes = boxes_of(key)
    assert [box.kind for box in boxes] == ["exercise", "solution"] * (len(boxes) // 2)
    for exercise in boxes[::2]:
        assert points_of([exercise])
        assert (questions := list(questions_in([exercise])))
        assert all(question.name for question in questions)


def assert_gives_nothing_away(student, key):
    """Counts and round numbers turn up by chance, so only answers of three digits or more are sought."""
    files = "\n".join(student.text(format) for format in ("md", "json", "script", "ipynb"))
    files = re.sub(r'data:image\S+|"image/.*|"versions": \{[^}]*|(?i:versions).*', "", files)
    assert not re.search(r"Solution|✓ correct|\[x\]|☒", files)
    assert student.report.results == {"models": {}, "hypotheses": {}}
    printed = [float(number) for number in re.findall(r"(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)?(?!\w)", files)]
    edition = make_edition(key.report, "page", None)
    for name, answer in answers_in(edition.body, edition.numbering).items():
        if isinstance(answer, float) and float(f"{answer:.2g}") != answer:
            assert not any(abs(number / abs(answer) - 1) < 5e-4 for number in printed), name


@pytest.mark.parametrize("lesson", LESSONS)
def test_exercises_are_whole_and_give_nothing_away(make, language, lesson):
    spec = example(lesson, language=language, **HOMEWORK)
    student, key = make(spec), make(spec, solutions=True)
    assert_exercises_are_whole(key)
    assert 2 <= len(boxes_of(key)) / 2 <= 4
    assert_gives_nothing_away(student, key)


@pytest.mark.parametrize("lesson", LESSONS)
def test_exercises_build_on_the_awkward_models(make, cars, lesson):
    cases = [case for name, case in CASES if name == lesson and not refuses(lesson, case)]
    for case in cases:
        spec = {"data": cars, "models": {"m": MODELS[case]}, "sections": [lesson]}
        assert_exercises_are_whole(make(spec | HOMEWORK, solutions=True))
    for case in EXPECTED[lesson].get("awkward", ()):
        spec = {"data": cars} | without_a_model(lesson, case)
        assert_exercises_are_whole(make(spec | HOMEWORK, solutions=True))
    for formula in EXPECTED[lesson].get("without-matrices", ()):
        spec = {"data": cars, "models": {"m": formula}, "sections": [lesson], "notation": {"matrices": False}}
        assert_exercises_are_whole(make(spec | HOMEWORK, solutions=True))


@pytest.mark.parametrize("case", ["one-predictor", "several", "logistic"])
def test_exercises_of_one_lesson_do_not_answer_those_of_another(make, cars, case):
    tests = {"all": "all slopes", "one": f"{'cyl' if case == 'one-predictor' else 'wt'} = 0"}
    spec = {"data": cars, "models": {"m": MODELS[case]}, "hypotheses": tests} | HOMEWORK
    assert_gives_nothing_away(make(spec), make(spec, solutions=True))


def test_texts_hold_words_and_no_logic():
    texts = [*TEMPLATES.glob("lessons/*/*.md.jinja")]
    for path in texts:
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"<%-? *(set|do|with)\b", text), path
        for expression in re.findall(r"<<(.*?)>>", text):
            expression = re.sub(r'"[^"]*"', "", expression)
            assert not re.search(r"\bif\b|\bnp\.| [-+*/~] ", expression), (path, expression)
    assert (
        statistics.median(path.read_bytes().count(b"\n") for path in texts if path.name == "text.md.jinja")
        < 100
    )


def test_each_symbol_has_one_meaning():
    text = (TEMPLATES / "lessons/_shared/symbols.md.jinja").read_text(encoding="utf-8")
    symbols = [re.sub(r"[{} ]", "", symbol) for symbol in re.findall(r"(?m)^\$(.+?)\$", text)]
    assert sorted(symbols) == sorted(set(symbols))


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

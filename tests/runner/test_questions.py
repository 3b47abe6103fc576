"""Points, answers and choices, in an author's text and in a lesson's exercises."""

import itertools
import re
import subprocess

import pytest

from reportgen.errors import ReportError
from reportgen.render import answers_of, render
from reportgen.render.site import summarise

FRONT = "---\ndata: mtcars.csv\nmodels: {m: mpg ~ wt}\nhypotheses: {h: wt = 0}\n---\n"
SLOPE = -5.344471573  # coef(lm(mpg ~ wt, mtcars)) in R 4.2


@pytest.fixture
def exam(make):
    return lambda body, front="", **options: make(front + body, "exam.qmd", **options)


def everything(built):
    formats = ("html", "slides", "md", "json", "script", "ipynb")
    return "\n".join([*map(built.text, formats), repr(summarise(built.report, "exam"))])


def choices(*items, attributes=""):
    return f"::: {{.choices {attributes}}}\n" + "".join(f"- {item}\n" for item in items) + ":::\n"


def test_an_answer_is_a_blank_for_students_and_keeps_its_digits_in_the_key(exam):
    body = 'It is [`{python} models["m"].coef["wt"]`]{.answer name=SECRET tolerance=0.01}.'
    front = FRONT.replace("data:", "digits: 2\ndata:")
    student, key = exam(body, front), exam(body, front, solutions=True)
    assert not re.search(
        r"5\.3|SECRET", everything(student).replace(student.text("html").split("<body")[0], "")
    )
    assert student.report.results == {"models": {}, "hypotheses": {}}
    assert "**-5.3**" in key.text()
    assert answers_of(key.report, "html") == {"SECRET": pytest.approx(SLOPE, rel=1e-9)}


@pytest.mark.parametrize(
    ("typed", "value"),
    [("1,200", 1200), ("−0.5", -0.5), (r"$2.5 \times 10^{-7}$", 2.5e-7), ("12%", 12), ("*Welch*", "Welch")],
)
def test_typed_answers(exam, typed, value):
    body = f"::: exercise\n[{typed}]{{.answer}}\n:::\n"
    assert answers_of(exam(body, solutions=True).report, "html") == {"exercise-1": value}
    assert everything(exam(body)) == everything(exam(body.replace(typed, "0")))


@pytest.mark.parametrize(
    "body",
    [
        "# On [SECRET]{.answer}\n\n# Next",
        "| a |\n|---|\n| [SECRET]{.answer} |",
        "Text^[A note: [SECRET]{.answer}]",
        "[SECRET]{.answer .content-visible when-format=html name=SECRET}",
        "[SECRET]{.answer claim='True' points=1}",
        "[[SECRET]{.answer}](https://example.org)",
        "`{python} '[SEC' + 'RET]{.answer}'`",
    ],
)
def test_an_answer_is_hidden_wherever_it_stands(exam, body):
    assert "SECRET" not in everything(exam(body))
    key = exam(body, solutions=True)
    assert "SECRET" in key.text()
    assert "SECRET" not in repr(summarise(key.report, "exam").entries)


def test_students_files_are_the_same_whichever_choice_is_right_and_however_they_were_typed(exam):
    words = ["One", "$x^2$ it is", "*Three*"]
    rights = ["[x] {}", "[X]  {}", '[{}]{{correct="1 < 2"}}', "[{}]{{.correct}}"]
    wrongs = ["[ ] {}", "{}", '[{}]{{correct="1 > 2"}}', "[] {}"]
    files = set()
    for i, (first, *others) in enumerate(itertools.permutations(words)):
        items = [rights[i % 4].format(first), *(wrongs[(i + j) % 4].format(w) for j, w in enumerate(others))]
        files.add(everything(exam(choices(*items), variant="7")))
    assert len(files) == 1


def test_choices_are_shuffled_for_each_variant_and_the_key_has_the_same_order(exam):
    body, letters = choices("[x] right", "[ ] b", "[ ] c", "[ ] d", attributes="name=q"), set()
    for variant in map(str, range(16)):
        letter = answers_of(exam(body, variant=variant, solutions=True).report, "html")["q"]
        assert f"- {letter}. right\n" in exam(body, variant=variant).text()
        letters.add(letter)
    assert letters == set("ABCD")
    assert "A. z\n- B. y\n- C. x" in exam(choices("z", "[x] y", "x", attributes="shuffle=false")).text()


def test_choices_may_differ_only_in_what_they_refer_to(exam):
    body = "# A {#sec-a}\n\n# B {#sec-b}\n\n" + choices("[x] @sec-a", "@sec-b", "x^2^", "[x] x~2~")
    assert exam(body, solutions=True).text().count("✓") == 2


def test_answers_and_conditions_in_r(make, rscript):
    body = "```{r}\nfit <- lm(mpg ~ wt, mtcars)\n```\n\n[`r coef(fit)[2]`]{.answer name=b}\n\n" + choices(
        '[Falls]{correct="coef(fit)[2] < 0" language=r}',
        '[Rises]{correct="FALSE"}',
        attributes="shuffle=false",
    )
    assert "5.34" not in everything(make(body, "exam.Rmd")).split("<body")[1]
    answers = answers_of(make(body, "exam.Rmd", solutions=True).report, "html")
    assert list(answers.values()) == [pytest.approx(SLOPE, rel=1e-9), "A"]


def test_the_right_choice_follows_the_data(exam):
    rejected = "hypotheses['h'].rejected"
    body = choices(f'[Yes]{{correct="{rejected}"}}', f'[No]{{correct="not {rejected}"}}')
    assert "Yes **✓" in exam(body, FRONT, solutions=True).text()
    assert "No **✓" in exam(body, FRONT.replace("wt = 0", "wt = -5"), solutions=True).text()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (choices('[a]{correct="1 > 2"}', "[ ] b"), "none of these choices is right"),
        (choices('[a]{correct="3"}', "[x] b"), "neither True nor False"),
        (choices("[x] a", "[ ] a"), "reads the same"),
        (choices("[x] a", "[?] b"), "does not say whether"),
        (choices("[x] a", '[b]{corect="True"}'), "Did you mean 'correct'"),
        ("::: choises\n- [x] a\n- b\n:::", "Did you mean 'choices'"),
        ('- [a]{correct="True"}', "not among choices"),
        ("[3]{.anwser}", "Did you mean 'answer'"),
        ("`{python} 3`{.answer}", "belong to no span"),
        ("$t = [3]{.answer}$", "inside a formula"),
        ("[3 kg]{.answer tolerance=1}", "is not a number"),
        ("# One {points=2}", "cannot stand here"),
        ("[3]{.answer tolerance=-1}", "not a tolerance"),
        ("[`{python} float('nan')`]{.answer}", "no student could give"),
        ("[3]{.answer name=a} [4]{.answer name=a}", "two columns"),
        ("::: {.exercise points=two}\nA\n:::", "not a number of points"),
        ("::: {.exercise space=lots}\nA\n:::", "not a height"),
        ("::: {.exercise points=4}\n(a) [A]{points=1}\n(b) [B]{points=2}\n:::", "its parts have 3"),
    ],
)
def test_mistakes_are_errors_at_their_line(exam, body, message):
    with pytest.raises(ReportError, match=message) as raised:
        exam(f"Text.\n\n{body}", solutions="answer" in body).text()
    assert re.match(r"exam.qmd:[3-5]", str(raised.value))


def test_points_add_up_and_students_get_room(exam):
    body = (
        "::: {.exercise points=3 space=2in}\nOne.\n:::\n\n::: solution\n[Method]{points=2}\n:::\n\n"
        "::: exercise\n(a) [Mean.]{points=1.5}\n(b) [Median.]{points=1}\n:::\n"
    )
    student, key = exam(body), exam(body, solutions=True)
    for built in (student, key):
        for words in ("Total: 5.5 points", "**Exercise 2** (2.5 points)", "(b) Median. (1 point)"):
            assert words in built.text()
    assert ["height: 2in" in each.text("html") for each in (student, key)] == [True, False]
    assert ["Name: " in each.text() for each in (student, key)] == [True, False]
    assert exam("Name: \\hrulefill\n\n" + body).text().count("Name") == 1


OWN_LESSON = """<% part "exercises" %>
::: {.exercise points=1}
<% code "shown" %>
Twice it is << answer("twice", value("hidden", "twice")) >>, with $n$ of them.
:::

::: solution
SECRET, with $\\bar y$.SOLUTION
:::

::: {.exercise points=1}
What is $\\bar y$? [1]{.answer name=mean}
:::
<% endpart %>
"""
OWN_CODE = """<% chunk "shown" %>
once = 1357
<% prints %>
once
<% endchunk %>
<% chunk "hidden", needs="shown" %>
twice = 2 * once
<% endchunk %>
"""


def own_lesson(tmp_path, in_solution=""):
    folder = tmp_path / "own/quiz"
    folder.mkdir(parents=True)
    (folder / "lesson.yaml").write_text("facts: basics.linear_facts.LinearFacts")
    (folder / "text.md.jinja").write_text(OWN_LESSON.replace("SOLUTION", in_solution))
    (folder / "code.py.jinja").write_text(OWN_CODE)
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "templates": "own"}
    return spec | {"sections": ["quiz", "quiz"], "lessons": {"show": ["exercises"]}}


def test_a_lessons_exercises_show_output_and_define_their_symbols_for_students(make, tmp_path):
    spec = own_lesson(tmp_path)
    student, key = make(spec), make(spec, solutions=True)
    assert "1357" in student.text() and "once" not in student.text()
    assert not re.search("SECRET|2714", everything(student))
    assert student.text().count("is the mean of the response") == student.text().count("These exercises") == 1
    names = ["quiz.m.twice", "quiz.m.mean", "quiz.m.twice.2", "quiz.m.mean.2"]
    assert answers_of(key.report, "html") == dict(zip(names, [2714, 1] * 2, strict=True))
    assert student.text("script").index("once = ") < student.text("script").index("twice = ")


def test_a_lessons_solution_runs_no_code(make, tmp_path):
    with pytest.raises(ReportError, match="can run no code"):
        make(own_lesson(tmp_path, '\n<% code "hidden" %>'))


def test_a_homework_has_no_empty_headings_and_offers_a_students_data(make):
    spec = {"data": {"path": "mtcars.csv", "sample": 20}, "models": {"m": "mpg ~ wt"}}
    sections = [{"heading": "Gone"}, {"lesson": "data", "show": []}, {"heading": "Kept"}, "t-test"]
    student = make(spec | {"sections": sections, "lessons": {"show": ["exercises"]}}, variant="a")
    assert re.findall(r"(?m)^## (.*)", student.text()) == ["1 Kept"]
    assert 'download="doc-a.csv"' in student.text("html")


def test_an_answer_that_the_numbers_given_do_not_lead_to_fails():
    from reportgen.lessons.checking.agreement import Disagreement
    from reportgen.lessons.writing.exercises import answer_span, solved

    assert answer_span("t", solved(2.5, lambda a, b: a / b, a=5.0, b=2.0)) == '[$2.5$]{.answer name="t"}'
    with pytest.raises(Disagreement, match="by the engine"):
        answer_span("t", solved(2.5, lambda a, b: b / a, a=5.0, b=2.0))


def test_printed_pages_break_where_asked_and_each_names_its_copy(exam, chromium):
    body = "One\n\\newpage\n\n(a) Two\n\n```{=latex}\n\\newpage\n```\n\ni) Three\n\n{{< pagebreak >}}\n# Four"
    key = exam(body, "---\npaper: a4\n---\n", solutions=True, variant="o'b & c")
    pdf = render(key.report, "pdf", "exam")["exam.pdf"]
    assert re.search(rb"/MediaBox \[0 0 59[45]", pdf)
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout
    pages = [" ".join(page.split()) for page in text.decode().split("\f")[:-1]]
    for page, words in zip(pages, ["One", "(a) Two", "i) Three", "Four"], strict=True):
        assert words in page and "Solutions key · Variant o'b & c" in page

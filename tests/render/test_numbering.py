import re

import pytest

from reportgen.errors import ReportError
from reportgen.report import Table


def headings(body):
    return [(tag, re.sub("<[^>]*>", "", text)) for tag, text in re.findall(r"<(h\d)[^>]*>(.*?)</h\d>", body)]


@pytest.mark.parametrize("top", [1, 2, 3])
def test_the_top_level_is_the_smallest_in_use(make, top):
    body = make.body(
        make.heading("A", top),
        make.heading("B", top + 2),
        make.heading("C", top + 1),
        make.heading("D", top, numbered=False),
        make.heading("E", top),
        appendix="C",
    )
    assert headings(body) == [
        ("h2", "C.1 A"),
        ("h3", "C.1.1 B"),
        ("h3", "C.1.2 C"),
        ("h2", "D"),
        ("h2", "C.2 E"),
    ]


def test_an_appendix_says_so_in_its_title(make):
    assert "<title>Appendix C — Notes</title>" in make.text("html", appendix="C")


def test_anchors_are_pandocs_and_unique(make):
    blocks = [make.heading("1. The *fit*, again"), make.heading("Data"), make.heading("Data")]
    body = make.body(*blocks, make.heading("Other", label="data-1"))
    assert re.findall('<h2 id="(.*?)"', body) == ["the-fit-again", "data", "data-2", "data-1"]


def test_references_look_both_ways_and_each_kind_counts_alone(make):
    table = Table(("a",), (("1",),), (True,), label="tbl-b")
    body = make.body(
        "@fig-b @tbl-b @exr-a @thm-a @sec-a",
        make.heading("A", label="sec-a"),
        "|a|\n|-|\n|1|\n\n: Typed",
        make.cell(make.figure(), make.figure("First"), make.figure(label="fig-b"), table),
        make.box("exercise", "Do.", label="exr-a"),
        make.box("theorem", "True.", label="thm-a"),
        chapter=3,
    )
    names = re.findall('class="reference"[^>]*>(.*?)<', body)
    assert names == ["Figure 3.2", "Table 3.2", "Exercise 3.1", "Theorem 3.1", "Section 3.1"]


def test_an_unnumbered_section_is_referred_to_by_its_title(make):
    assert ">The data</a>" in make.body(
        make.heading("The data", label="sec-a"), "@sec-a", number_sections=False
    )


def test_a_solution_changes_nothing_outside_it(make):
    before = [make.heading("Work"), r"$$\def\v{a}\v$$ {#eq-a}"]
    after = [make.heading("More"), r"$$\v$$ {#eq-b}", make.cell(make.figure("F")), "b[^n]\n\n[^n]: Shared."]
    solution = make.box(
        "solution",
        make.heading("More", 1),
        r"$$\def\v{z}\v$$ {#eq-s} by @eq-a and @eq-s^[Own.] and[^n]",
        make.cell(make.figure("G")),
    )
    key = make.text("md", *before, solution, *after, solutions=True).replace("**Solutions key**\n\n", "")
    inside = "".join(re.findall("^>.*\n", key, re.M))
    assert all(text in inside for text in [r"z \tag{S1}", "[Equation S1]", "Figure S1", "[^S1]", "### More"])
    assert re.sub(r"(^>.*\n)+\n|\n\[\^S1\]:.*\n", "", key, flags=re.M) == make.text("md", *before, *after)


def test_a_reference_into_a_solution_dangles(make):
    with pytest.raises(ReportError, match="inside a solution"):
        make.body(make.box("solution", "$$x$$ {#eq-s}"), "@eq-s", solutions=True)


def test_a_dangling_reference_names_the_nearest_label(make):
    with pytest.raises(ReportError, match=r"notes.md:2: .*eq-slop'\n.*'eq-slope'"):
        make.body("$$x$$ {#eq-slope}\n@eq-slop")


def test_a_label_cannot_be_used_twice(make):
    with pytest.raises(ReportError, match=r"notes.md:2: .*used twice\n.*notes.md:1"):
        make.body("$$x$$ {#eq-a}\n$$y \\label{eq:a}$$")

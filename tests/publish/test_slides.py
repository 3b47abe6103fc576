import re
from pathlib import Path

import pytest

DECK = """\
---
title: Talk
format: {format}
---
# Part

## One

Shown.[^a]

### Within

::: notes
MARKER in a note.
:::

::: {{.content-visible when-format="revealjs"}}
## Two

For slides.
:::

---

\\footnotesize

Untitled.

::: {{.content-hidden when-format="slides"}}
MARKER for the page.
:::

::: solution
MARKER in a solution.
:::

[^a]: A footnote.

## MARKER {{visibility="hidden"}}
"""


def slides(project, name):
    """The words of each."""
    main = project.read(name).partition("<main")[2].partition("</main>")[0]
    bare = (
        re.sub(r'<p class="foot">.*|<[^>]*>', " ", slide) for slide in re.split("<section[^>]*>", main)[1:]
    )
    return [" ".join(slide.split()) for slide in bare]


@pytest.mark.parametrize("format", ["revealjs", "beamer"])
def test_a_deck_gives_slides_by_default_and_hides_what_it_should(project, format):
    project.write("talk.qmd", DECK.format(format=format))
    project.build("talk.qmd")
    assert list(project.files()) == ["talk-slides.html"]
    assert slides(project, "build/talk-slides.html") == [
        "Talk",
        "Part",
        "One Shown. 1 Within 1 A footnote.",
        "Two For slides.",
        "Untitled.",
    ]
    assert "MARKER" not in project.read("build/talk-slides.html")
    project.build("talk.qmd", "--to", "html")
    assert "MARKER for the page" in project.read("build/talk.html")
    project.build("talk.qmd", "--solutions")
    key = project.read("build-solutions/talk-slides.html")
    assert re.findall(r"MARKER[\w ]*", key) == ["MARKER in a note", "MARKER in a solution"]


def test_a_document_with_a_page_too_gives_its_page(project):
    project.write("talk.qmd", DECK.format(format="{html: default, revealjs: default}"))
    project.build("talk.qmd")
    assert list(project.files()) == ["talk.html"]


def test_a_deck_in_a_course_gets_both(project):
    project.write("_quarto.yml", "project: {type: website}\nformat: html\n")
    project.write("index.qmd", "Hello.")
    project.write("weeks/talk.qmd", DECK.format(format="revealjs"))
    project.build("_quarto.yml")
    assert {"weeks/talk.html", "weeks/talk-slides.html"} <= project.files().keys()
    assert "index-slides.html" not in project.files()


def test_a_lesson_keeps_its_formulas_and_results_and_the_author_keeps_every_word(project):
    long = "Mine " * 60
    project.write(
        "doc.yaml",
        project.spec.replace("First words.", long).replace("summary", "t-test\n    add: [derivation]"),
    )
    project.build("doc.yaml", "--to", "html,slides")
    page, deck = project.read("build/doc.html"), project.read("build/doc-slides.html")
    assert deck.count('<math display="block"') == page.count('<math display="block"') > 2
    assert deck.count('<img class="plot"') == page.count('<img class="plot"') == 1
    for words in (long.strip(), "9.559", "The data are evidence"):  # R: summary(lm(mpg ~ wt, mtcars))
        assert words in deck
    assert "The residuals are uncorrelated" in page
    assert "The residuals are uncorrelated" not in deck
    assert {"Theory", "By hand", "Plot", "Conclusion"} <= set(re.findall('class="kind">([^<]*)', deck))


def test_what_is_too_long_goes_on_to_more_slides_and_loses_nothing(project):
    items = "".join(f"1. item{i}\n" for i in range(40))
    project.write(
        "doc.md", f"## Long\n\n{items}\n```{{python}}\nfor i in range(50): print(f'line{{i}}')\n```\n"
    )
    project.build("doc.md", "--to", "slides")
    found = slides(project, "build/doc-slides.html")[1:]
    assert len(found) > 4
    assert all("Long" in slide for slide in found)
    expected = [f"item{i}" for i in range(40)] + [f"line{i}" for i in range(50)]
    assert re.findall(r"(?:item|line)\d+", " ".join(found)) == expected


@pytest.mark.parametrize("format", ["slides", "docx"])
@pytest.mark.parametrize("has_list", [True, False])
def test_a_key_never_replaces_the_students_file(project, format, has_list):
    project.write("talk.qmd", DECK.format(format="html"))
    project.build("talk.qmd", "--to", format)
    before = project.files()
    if not has_list:
        Path("build/.reportgen-files").unlink()
        project.lose_cache()
    project.build("talk.qmd", "--to", format, "--solutions", "-o", "build", status=1)
    project.build("talk.qmd", "--to", format, "--force")
    assert project.files() == before
    project.edit("talk.qmd", "Shown", "Changed")
    project.build("talk.qmd", "--to", format)
    assert project.files() != before

"""Quarto and bookdown projects, built as courses."""

import re
from pathlib import Path

import pytest

CHUNK = "```{python}\nprint('MAR' + 'KER')\n```\n"
ALL = ("--to", "html,md,json,script,ipynb")


def holders(project, word="MARKER", folder="build"):
    return [name for name, content in project.files(folder).items() if word.encode() in content]


@pytest.mark.parametrize(
    "keys",
    [
        "format: {html: {include: false}}",
        "format: {html: {output: false}}",
        "execute: {enabled: false}",
        "engine: markdown",
    ],
)
def test_hidden_output_is_in_no_file(project, keys):
    forced = CHUNK.replace("\n", "\n#| eval: true\n", 1)
    project.write("a.qmd", f"---\n{keys}\n---\n{forced}")
    project.build("a.qmd", *ALL)
    assert not holders(project)


def test_a_project_file_that_appears_or_changes_rebuilds_the_page(project):
    project.write("week/a.qmd", "## Lines\n\n## Curves\n")

    def numbered():
        project.build("week/a.qmd")
        return 'class="number">2<' in next(Path("build").rglob("a.html")).read_text(encoding="utf-8")

    assert numbered()
    for index, name in enumerate(["_quarto.yml", "_quarto.yml.local", "_metadata.yml", "week/_metadata.yml"]):
        project.write(name, f"number-sections: {bool(index % 2)}")
        assert numbered() == bool(index % 2), name


def test_a_website_keeps_its_folders_and_follows_its_files(project):
    project.write("_quarto.yml", "project: {type: website}\nwebsite: {title: Stats}")
    project.write("index.qmd", "---\ntitle: Home\nlisting: {contents: labs}\n---\nWelcome.")
    project.write("labs/index.qmd", "# Labs\n\nAll labs.")
    project.write("labs/week/one.qmd", "# One\n\nMARKER")
    project.build("_quarto.yml")
    assert "up to date" in project.build("_quarto.yml")
    assert set(project.files()) == {"index.html", "labs/index.html", "labs/week/one.html", "search-index.js"}
    for name, content in project.files().items():
        for address in re.findall(r'(?:href|data-index)="([^":#]+)"', content.decode()):
            assert (Path("build", name).parent / address).is_file(), (name, address)

    project.write("labs/two.qmd", "# Second lab\n\nText.")
    project.write("labs/week/_metadata.yml", "draft: true")
    project.build("_quarto.yml")
    assert not holders(project)
    assert "Second lab" in project.read("build/index.html").split("Welcome.")[1]


def test_a_book_refers_to_its_chapters_and_renumbers_them(project):
    book = "book: {title: Notes, author: Ann, chapters: [index.qmd, {part: Lines, chapters: [a.qmd, b.qmd]}]}"
    project.write("_quarto.yml", f"project: {{type: book}}\n{book}")
    project.write("index.qmd", "# Preface {.unnumbered}\n\nSee @sec-b.")
    project.write("a.qmd", "# First\n\nText.")
    project.write("b.qmd", "# Second {#sec-b}\n\n## Slopes\n\nThis is @sec-b.")
    project.build("_quarto.yml")
    front = project.read("build/index.html")
    assert all(text in front for text in ("<h1>Notes</h1>", "Ann", "<h2>Lines</h2>", ">Chapter 2</a>"))
    assert ">2.1<" in project.read("build/b.html")
    project.write("a.qmd", "# First {-}\n\nText.")
    project.build("_quarto.yml")
    assert ">Chapter 1</a>" in project.read("build/index.html")
    assert ">1.1<" in project.read("build/b.html")


def test_a_profile_has_a_folder_of_its_own(project):
    project.write("_quarto.yml", "execute: {output: false}")
    project.write("_quarto-staff.yml", "execute: {output: true}")
    project.write(
        "a.qmd", "```{python}\nimport os\nprint('MARKER'.lower(), os.getenv('QUARTO_PROFILE'))\n```"
    )
    project.build("a.qmd")
    project.build("a.qmd", "--profile", "staff")
    assert holders(project, "marker staff", "build-staff") == ["a.html"]
    project.build("a.qmd", "--profile", "staff", "-o", "build", status=1)
    project.build("a.qmd", "-o", "build-staff", status=1)
    assert not holders(project, "marker staff")


def test_code_runs_in_the_projects_folder_on_request(project):
    project.write("_quarto.yml", "project: {execute-dir: project}")
    project.write("word.txt", "MARKER")
    project.write("week/word.txt", "other")
    project.write("week/d.csv", "x\n41\n")
    body = "`{python} open('word.txt').read()` `{python} data['x'].sum() + 1`"
    project.write("week/a.qmd", f"---\ndata: d.csv\n---\n{body}")
    project.build("week/a.qmd")
    assert holders(project, "MARKER 42")


def test_text_before_and_after_the_body_is_shown_without_its_scripts(project):
    project.write("foot.html", "<script>track()</script>\n<p>Licence</p>")
    project.write(
        "a.qmd", "---\ninclude-before-body: {text: Banner}\ninclude-after-body: foot.html\n---\nBody"
    )
    project.build("a.qmd")
    assert re.search("(?s)Banner.*Body.*Licence", project.read("build/a.html"))
    assert not holders(project, "track()")


def test_links_lead_to_pages_and_bring_their_files_but_no_hidden_one(project):
    project.write("_quarto.yml", "project: {type: website}")
    project.write("index.qmd", "# Home\n\n[one](a%20b/one.qmd#sec-x), [draft](draft.qmd)")
    project.write("draft.qmd", "---\ndraft: true\n---\nMARKER")
    links = "[home](/index.qmd) [data](../data/d.csv)\n\n::: solution\n[key](../data/key.csv)\n:::"
    project.write("a b/one.qmd", f"## X {{#sec-x}}\n\n{links}")
    project.write("data/d.csv", "x\n1")
    project.write("data/key.csv", "MARKER")
    project.build("_quarto.yml", "--to", "html,md")
    assert 'href="a%20b/one.html#sec-x">one' in project.read("build/index.html")
    assert "[home](../index.md)" in project.read("build/a b/one.md")
    assert not holders(project)
    project.write("data/d.csv", "x\n2")
    project.build("_quarto.yml", "--to", "html,md")
    assert project.read("build/data/d.csv") == "x\n2"


def test_a_fault_in_the_project_is_reported_once(project):
    project.write("_quarto.yml", "filters: [hide.lua]")
    project.write("a.qmd", "A")
    project.write("b.qmd", "B")
    assert project.build("_quarto.yml", status=1).count("_quarto.yml:1: the filter") == 1


@pytest.fixture
def book(project):
    def chunk(code):
        return f"\n\n```{{r}}\n{code}\n```\n"

    project.write("_bookdown.yml", "before_chapter_script: common.R")
    project.write("common.R", "k <- 100")
    hide = "knitr::opts_chunk$set(echo = FALSE); x <- 1; cat('ran\\n', file = 'log', append = TRUE)"
    project.write("index.Rmd", "---\ntitle: Notes\n---\n# Preface {-}" + chunk(hide))
    solution = "::: solution" + chunk("x <- 50; cat('key', x)") + ":::\n"
    project.write("1.Rmd", "# Straight lines\n\n## The slope" + chunk("x <- 2") + solution)
    text = "\nSee \\@ref(straight-lines) and \\@ref(the-slope)."
    project.write("2.Rmd", "# Curves" + chunk("MARKER <- 0; cat('sum', x + k)") + text)
    return project


def test_a_books_chapters_share_one_session(book):
    book.build("_bookdown.yml")
    assert book.read("log") == "ran\n"
    page = book.read("build/2.html")
    assert all(text in page for text in ("sum 102", '"1.html#:main">1<', '"1.html#the-slope">1.1<'))
    assert not holders(book)
    book.build("_bookdown.yml", "--solutions")
    assert "sum 102" in book.read("build-solutions/2.html")
    assert "key 50" in book.read("build-solutions/1.html")
    book.edit("1.Rmd", "x <- 2", "x <- 3")
    book.build("2.Rmd")
    assert "sum 103" in book.read("build/2.html")


def test_no_chapter_uses_a_value_that_a_failed_one_would_have_replaced(book):
    book.edit("1.Rmd", "x <- 2", "stop('broken')\nx <- 2")
    assert "'x' not found" in book.build("_bookdown.yml", status=1)


@pytest.mark.parametrize("keys", ["knitr: {opts_chunk: {include: false}}", "execute: {enabled: false}"])
def test_a_project_hides_the_output_of_r_chunks(project, keys):
    project.write("_quarto.yml", keys)
    project.write("a.qmd", "```{r}\n#| eval: true\ncat(paste0('MAR', 'KER'))\n```")
    project.build("_quarto.yml", *ALL)
    assert not holders(project)


def test_what_real_courses_write(project):
    chunk = "```{r}\n#| code-fold: false\n#| filename: a.R\n41 + 1\n```"
    text = "\\begin{array}{cc} a & b \\end{array}\n\nAnd \\(x\\)."
    project.write("_quarto.yml", "from: markdown+tex_math_single_backslash")
    project.write("a.md", f"---\nterm: Spring\n---\n{chunk}\n\n{text}")
    project.build("a.md")
    page = project.read("build/a.html")
    assert "[1] 42" in page and "<mtable" in page and "<mi>x</mi>" in page

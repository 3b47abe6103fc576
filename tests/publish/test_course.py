from pathlib import Path

import pytest

from reportgen import build
from reportgen.errors import ReportError


@pytest.fixture
def course(project):
    project.write(
        "course.yaml", "title: Regression\nchapters: [one.md, two.md]\nappendices: [more/extra.md]\n"
    )
    project.write(
        "one.md", "---\ntitle: Lines\n---\nAardvarks: see @eq-two.\n\n::: solution\nxylophone\n:::\n"
    )
    project.write("two.md", "---\ntitle: Planes\n---\nZebras.\n\n$$y = x$$ {#eq-two}\n")
    project.write("more/extra.md", "---\ntitle: Matrices\n---\nQuaggas.\n")
    project.build("course.yaml")
    return project


def written(said):
    return [line.partition(":")[0] for line in said.splitlines() if ": wrote" in line]


def test_a_course_is_a_numbered_site_without_solutions(course):
    files = course.files()
    assert set(files) == {"index.html", "one.html", "two.html", "extra.html", "search-index.js"}
    assert b'href="two.html#eq-two"' in files["one.html"]
    assert b"Appendix A" in files["extra.html"]
    assert not any(b"xylophone" in content for content in files.values())
    course.build("course.yaml", "--solutions")
    assert "xylophone" in course.read("build-solutions/one.html")


def test_a_reference_into_a_chapter_that_failed_is_marked_until_that_builds(project):
    project.write("course.yaml", "title: Regression\nchapters: [one.md, two.md]\n")
    project.write("one.md", "See @eq-two.\n")
    project.write("two.md", "---\ntitel: Planes\n---\n$$y = x$$ {#eq-two}\n")
    with pytest.raises(ReportError, match=r"one\.md:1: the label 'eq-two' .* as two\.md did not build"):
        build("one.md")
    assert "one.md" not in project.build("course.yaml", status=1)
    assert "?@eq-two" in project.read("build/one.html")
    project.edit("two.md", "titel", "title")
    project.build("course.yaml")
    assert 'href="two.html#eq-two"' in project.read("build/one.html")

    project.edit("two.md", "title", "titel")
    project.edit("one.md", "eq-two", "eq-typo")
    project.build("course.yaml", status=1)
    project.edit("two.md", "titel", "title")
    assert "nothing has the label 'eq-typo'" in project.build("course.yaml", status=1)


def test_an_author_is_markdown(project):
    name = "[Ann Lee](https://example.org/ann)^[Hill College] `{python} 6 * 7` [Secret]{.content-hidden}"
    project.write("course.yaml", f"title: Regression\nauthor: ['*Bo*', '{name}']\nchapters: [one.md]\n")
    project.write("one.md", "Words.\n")
    project.build("course.yaml", "--to", "html,md,ipynb,slides")
    page = project.read("build/one.html")
    assert '<a href="https://example.org/ann">Ann Lee</a><sup>' in page
    assert "</sup> 42" in page
    assert "[Ann Lee](https://example.org/ann)[^1] 42" in project.read("build/one.md")
    assert "<em>Bo</em>" in project.read("build/index.html")
    assert not any(b"Secret" in content for content in project.files().values())


def test_only_affected_pages_are_written_and_the_site_equals_a_fresh_one(course):
    assert course.build("course.yaml") == "course.yaml: up to date\n"
    course.edit("two.md", "Zebras", "Okapis")
    assert written(course.build("course.yaml")) == ["two.md", "course.yaml"]
    assert "Okapis" in course.read("build/search-index.js")
    course.edit("two.md", "Planes", "Spaces")
    assert len(written(course.build("course.yaml"))) == 4
    assert course.runs == 0
    course.build("course.yaml", "--force", "-o", "fresh")
    assert course.files() == course.files("fresh")


def test_a_removed_chapter_goes_even_after_the_cache_is_lost(course):
    course.write("build/CNAME", "mine")
    course.lose_cache()
    course.edit("course.yaml", "appendices: [more/extra.md]", "")
    assert "removed" in course.build("course.yaml")
    assert set(course.files()) == {"index.html", "one.html", "two.html", "search-index.js", "CNAME"}
    assert not any(b"Quaggas" in content or b"extra.html" in content for content in course.files().values())


@pytest.mark.parametrize("fault", ["{{< lesson nosuch >}}", "```{python}\n1 / 0\n```", "$\\nosuch$"])
def test_a_failing_chapter_keeps_its_page_and_its_place(course, fault):
    before = course.read("build/two.html")
    course.edit("two.md", "Zebras.", fault)
    course.edit("one.md", "Aardvarks", "Badgers")
    for _ in range(2):
        assert course.build("course.yaml", status=1).startswith("two.md:")
    assert course.read("build/two.html") == before
    assert "Badgers" in course.read("build/one.html")
    assert "two.html" in course.read("build/index.html")


def test_the_index_has_the_courses_author_and_style(course):
    course.write("style.css", ".one { color: red }")
    course.edit("course.yaml", "title: Regression", "title: Regression\nauthor: Ada\ncss: style.css")
    course.build("course.yaml")
    course.edit("style.css", ".one", ".other")
    course.build("course.yaml")
    assert "Ada" in course.read("build/index.html")
    assert ".other" in course.read("build/index.html")


def test_a_chapter_named_beside_its_course_does_not_replace_the_sites_page(course):
    before = course.files()
    course.build("two.md")
    course.build("two.md", "course.yaml", "--force")
    assert course.files() == before


def test_a_missing_chapter_is_reported_where_it_is_listed(course):
    course.edit("course.yaml", "more/extra.md", "more/extar.md")
    said = course.build("course.yaml", status=1)
    assert said.startswith("course.yaml:3: ")
    assert "extra.md" in said


def test_a_search_index_never_outlives_what_it_indexed(course):
    course.edit("more/extra.md", "Quaggas.", "::: solution\nQuaggas.\n:::")
    course.build("course.yaml", "--to", "md")
    assert not any(b"Quaggas" in content for content in course.files().values())


def test_chapters_that_would_share_a_page_are_refused(project):
    project.write("course.yaml", "title: T\nchapters: [one.md, One.qmd]\n")
    project.write("one.md", "One.")
    project.write("One.qmd", "Other.")
    assert "same file" in project.build("course.yaml", status=1)
    assert not Path("build").exists()


def test_a_failing_chapter_keeps_its_place_without_the_cache_too(course):
    before = course.files()
    course.lose_cache()
    course.edit("more/extra.md", "Quaggas.", "```{python}\n1 / 0\n```")
    course.build("course.yaml", status=1)
    assert course.files() == before

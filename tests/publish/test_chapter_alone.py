"""A chapter that is built without its course."""

import os
from pathlib import Path

import pytest

LOGS = "```{python}\n#| include: false\nprint('ran', file=open('log', 'a'), flush=True)\n```\n"


@pytest.fixture
def course(project):
    project.write("course.yaml", "title: Regression\nauthor: Ada\nchapters: [one.md, src/two.md, three.md]\n")
    project.write("one.md", f"---\ntitle: Lines\n---\nAardvarks.\n\n$$y = x$$ {{#eq-one}}\n\n{LOGS}")
    project.write("src/two.md", "---\ntitle: Planes\n---\nZebras: @eq-one.\n\n$$y = z$$ {#eq-two}\n")
    project.write("three.md", "---\ntitle: Spaces\n---\nQuaggas.\n\n$$y = w$$ {#eq-three}\n")
    return project


def whole(course):
    course.build("course.yaml", "-o", "whole")
    return course.files("whole")


@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.parametrize("chapter", ["src/two.md", "three.md"])
def test_the_site_is_what_building_the_course_would_give(course, chapter, cached):
    course.build("course.yaml")
    if not cached:
        course.lose_cache()
    course.edit(chapter, "\n\n$$", " Okapis.\n\n$$")
    course.build(chapter)
    # Only labels that the cache has lost, and that the chapter uses, are worth running another for.
    assert course.read("log").count("ran") == (2 if chapter == "src/two.md" and not cached else 1)
    assert course.build(chapter) == f"{chapter}: up to date\n"
    assert course.files() == whole(course)


@pytest.mark.parametrize("cached", [True, False])
def test_other_chapters_drafts_and_faults_are_not_published(course, cached):
    course.build("course.yaml")
    before = course.files()
    if not cached:
        course.lose_cache()
    course.edit("one.md", "Aardvarks", "Unfinished")
    course.edit("three.md", "Quaggas", "{{< lesson nosuch >}}")
    course.edit("src/two.md", "Zebras", "Okapis")
    course.build("src/two.md")
    after = course.files()
    assert {name for name in after if after[name] != before[name]} == {"two.html", "search-index.js"}
    assert b"Unfinished" not in after["search-index.js"]
    assert b"Quaggas" in after["search-index.js"]
    assert b"three.html" in after["two.html"]


def test_pages_that_show_its_numbers_follow_them(course):
    course.build("course.yaml")
    course.edit("one.md", "Aardvarks.", "$$a = b$$ {#eq-first}")
    course.build("one.md")
    assert course.files() == whole(course)


@pytest.mark.parametrize("format", ["html", "md"])
def test_the_search_forgets_what_has_become_a_solution(course, format):
    course.build("course.yaml")
    course.lose_cache()
    course.edit("three.md", "Quaggas.", "::: solution\nQuaggas.\n:::")
    course.build("three.md", "--to", format)
    assert not any(b"Quaggas" in content for content in course.files().values())
    assert "Aardvarks" in course.read("build/search-index.js")


def test_in_an_empty_folder_its_links_lead_somewhere(course):
    course.build("src/two.md")
    assert course.files() == whole(course)
    course.build("src/two.md", "--to", "md", "-o", "text")
    assert list(course.files("text")) == ["two.md"]


def test_one_that_needs_no_other_is_a_single_file_with_the_courses_keys(course):
    course.build("three.md")
    assert list(course.files()) == ["three.html"]
    page = course.read("build/three.html")
    assert "Ada" in page
    assert "3.1" in page
    assert "index.html" not in page
    course.build("course.yaml")
    assert course.files() == whole(course)


def test_a_mistyped_reference_writes_nothing(course):
    course.edit("src/two.md", "@eq-one", "@eq-on")
    assert "eq-one" in course.build("src/two.md", status=1)
    assert not Path("build").exists()


def test_a_document_notices_that_a_course_has_begun_to_list_it(project):
    project.write("a.md", "Words.")
    project.build("a.md")
    project.write("course.yaml", "title: T\nauthor: Ada\nchapters: [a.md]\n")
    project.build("a.md")
    assert "Ada" in project.read("build/a.html")


def test_a_course_that_cannot_be_read_stops_only_its_own_chapters(course):
    course.edit("course.yaml", "author", "auhtor")
    course.write("other.md", "Words.")
    assert course.build("three.md", "other.md", status=1).startswith("course.yaml:2: ")
    assert list(course.files()) == ["other.html"]


def test_the_output_folder_knows_a_course_that_lies_elsewhere(project):
    project.write("book/course.yaml", "title: T\nchapters: [../a.md, ../b.md]\n")
    project.write("a.md", "One.")
    project.write("b.md", "Two.")
    project.build("book/course.yaml")
    project.lose_cache()
    project.build("a.md", "b.md")
    project.edit("a.md", "One", "Uno")
    project.build("a.md", "b.md")
    assert 'href="b.html"' in project.read("build/a.html")


def test_a_hand_written_index_stops_the_course_before_any_chapter_is_written(course):
    course.write("docs/index.html", "<p>Mine</p>")
    assert "Move or delete it" in course.build("course.yaml", "-o", "docs", status=1)
    assert os.listdir("docs") == ["index.html"]
    assert course.read("docs/index.html") == "<p>Mine</p>"

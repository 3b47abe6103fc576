import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from reportgen.publish import batch
from reportgen.publish.cache.store import Cache


def test_only_what_an_edit_affects_is_done_again(project):
    project.write("a.yaml", project.spec)
    project.build("a.yaml")
    first = project.files()
    assert list(first) == ["a.html"]

    os.utime("cars.csv", (1, 1))
    assert project.build("a.yaml") == "a.yaml: up to date\n"

    Path("build/a.html").write_text("edited")
    project.build("a.yaml")
    assert (project.files(), project.runs) == (first, 0)

    Path("build/a.html").unlink()
    project.edit("a.yaml", "text: First words", "text: |\n      More lines.\n\n      Other words")
    project.build("a.yaml")
    assert "Other words" in project.read("build/a.html")
    assert project.runs == 0

    project.edit("cars.csv", "33.9", "31.9")
    assert "model 'line': wt -5.344 ->" in project.build("a.yaml")
    assert project.runs == 1

    project.build("a.yaml", "--force")
    assert project.runs == 1


def test_a_flipped_conclusion_is_the_first_thing_said(project):
    project.write("a.yaml", project.spec)
    project.build("a.yaml", "--to", "json")
    said = project.build("a.yaml", "--to", "json", "-P", "alpha=1e-12").splitlines()
    assert said[1].startswith("  conclusion flipped: hypothesis 'slope' was rejected")
    assert json.loads(project.read("build/a.json"))["hypotheses"]["slope"]["rejected"] is False


def test_every_kind_of_input_is_followed(project):
    front = "---\nmacros: macros.tex\ncss: style.css\ntemplates: mine\n---\n"
    project.write("a.md", front + "{{< include part.md >}}\n\n![A dot](dot.svg) $\\mine$\n")
    project.write("part.md", "one\n")
    project.write("macros.tex", "\\newcommand{\\mine}{\\text{one}}\n")
    project.write("style.css", ".one { color: red }\n")
    project.write("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" id="one"/>')
    Path("mine").mkdir()
    project.build("a.md")
    for name in ["part.md", "macros.tex", "style.css", "dot.svg"]:
        before = project.files()
        project.edit(name, "one", "two")
        project.build("a.md")
        assert project.files() != before, name
    project.write("mine/lessons/new.md.jinja", "---\nsummary: New.\n---\n")
    assert "wrote" in project.build("a.md")


def test_an_edited_lesson_is_compiled_again(project):
    project.write("a.yaml", project.spec.replace("summary", "mine") + "templates: mine\n")
    for word in ["aardvark", "zebra"]:
        project.write("mine/lessons/mine.md.jinja", f"---\nsummary: Mine.\n---\n{word}\n")
        project.build("a.yaml")
        assert word in project.read("build/a.html")


def test_a_library_upgrade_rebuilds(project, monkeypatch):
    project.write("a.md", "Words.")
    project.build("a.md")
    Path("site/numpy-99.0.dist-info").mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [*sys.path, os.path.abspath("site")])
    assert "wrote" in project.build("a.md")


def test_the_authors_own_code_runs_every_time(project):
    project.write("a.md", "```{python}\nprint(open('note.txt').read())\n```\n")
    for word in ["aardvark", "zebra"]:
        project.write("note.txt", word)
        project.build("a.md")
        assert word in project.read("build/a.html")


def test_data_at_a_url_are_compared_by_content(project):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project.folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/cars.csv"
        project.write("a.yaml", project.spec.replace("cars.csv", url))
        project.build("a.yaml")
        assert "up to date" in project.build("a.yaml")
        project.edit("cars.csv", "33.9", "31.9")
        assert "wt -5.344 ->" in project.build("a.yaml")
        server.shutdown()
    assert project.build("a.yaml", status=1).startswith("a.yaml:2: ")


def test_a_file_edited_during_a_build_does_not_look_fresh(project, monkeypatch):
    project.write("a.md", "Before.")
    render = batch.render
    with monkeypatch.context() as patch:
        patch.setattr(batch, "render", lambda *args: project.write("a.md", "After.") or render(*args))
        project.build("a.md")
    project.build("a.md")
    assert "After." in project.read("build/a.html")


def test_an_unchanged_build_imports_nothing_slow(project):
    project.write("a.md", "Words.")
    project.write("course.yaml", "title: T\nchapters: [a.md]\n")
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", "build", "course.yaml"]
    subprocess.run(command, check=True, capture_output=True)
    second = subprocess.run(command, check=True, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}
    assert "up to date" in second.stdout
    assert "click" in imported
    assert not imported & {"numpy", "pydantic", "ruamel.yaml", "jinja2", "rich", "importlib.metadata"}


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9] + b"\0" + old[-8:]])
def test_a_damaged_cache_is_rebuilt(project, damage):
    project.write("a.md", "Words.")
    project.build("a.md")
    first = project.files()
    for entry in Cache().folder.iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert "wrote" in project.build("a.md")
    assert project.files() == first


def test_a_cache_that_cannot_be_written_fails_nothing(project, monkeypatch):
    monkeypatch.setenv("REPORTGEN_CACHE", "cars.csv/cache")
    project.write("a.md", "Words.")
    assert "wrote" in project.build("a.md")


def test_the_cache_drops_what_was_used_longest_ago_and_only_its_own_files():
    cache = Cache()
    (cache.folder / "thesis.tex").write_bytes(bytes(500_000))
    for key in range(4):
        cache.store(key, bytes(100_000))
    for entry in cache.folder.iterdir():
        os.utime(entry, (1, 1))
    cache.load(0), cache.load(2)
    cache.trim(250_000)
    assert [cache.load(key) is not None for key in range(4)] == [True, False, True, False]
    assert (cache.folder / "thesis.tex").exists()


def test_lessons_in_r_run_again_for_another_r(project, rscript, monkeypatch):
    project.write("a.yaml", project.spec + "language: r\n")
    project.build("a.yaml")
    assert "up to date" in project.build("a.yaml")
    project.write("other-r", f'#!/bin/sh\nexec "{rscript}" "$@"\n')
    os.chmod("other-r", 0o755)
    monkeypatch.setenv("REPORTGEN_RSCRIPT", os.path.abspath("other-r"))
    project.build("a.yaml")
    assert project.runs == 1


def test_what_r_reads_at_start_is_an_input(project, rscript):
    project.write("a.yaml", project.spec + "language: r\n")
    project.build("a.yaml")
    project.write("setup.R", "options(show.signif.stars = FALSE)\n")
    project.write(".Rprofile", 'source("setup.R")\n')
    project.build("a.yaml")
    assert project.runs == 1
    assert "up to date" in project.build("a.yaml")
    project.edit("setup.R", "FALSE", "TRUE")
    project.build("a.yaml")
    assert project.runs == 1


@pytest.mark.parametrize("name", [".note", ".parts/note.html"])
def test_a_hidden_file_that_a_template_includes_is_an_input(project, name):
    footer = '{% block footer %}{% include "footer.html" %}{% endblock %}'
    project.write("mine/page.html.jinja", '{% extends "builtin/page.html.jinja" %}' + footer)
    project.write("mine/footer.html", f"{{%- include '{name}' ignore missing %}}")
    project.write("a.md", "---\ntemplates: mine\n---\nWords.")
    project.build("a.md")
    for word in ["aardvark", "zebra"]:
        project.write(f"mine/{name}", word)
        project.build("a.md")
        assert word in project.read("build/a.html")

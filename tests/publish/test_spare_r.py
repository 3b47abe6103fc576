"""The R process that a lasting worker starts for its next document."""

import os
import time
from pathlib import Path

import psutil
import pytest

from reportgen.publish.builder import Builder, Standby
from reportgen.publish.console import Console
from reportgen.publish.options import Options

LAB = """\
```{r}
writeLines(as.character(Sys.getpid()), "pid")
c(exists("left"), basename(getwd()), basename(Sys.getenv("PWD")))
c(getOption("course", "none"), Sys.getenv("TERM_NAME"))
length(list.files(tempdir()))
left <- rnorm(3)
plot(left)
left
```
"""


@pytest.fixture(params=["fork", "spawn"])
def standby(request, project, monkeypatch):
    monkeypatch.setenv("REPORTGEN_START_METHOD", request.param)
    project.write("lab.Rmd", LAB)
    with Standby() as standby:
        yield standby


def build(standby, name="lab.Rmd"):
    with Builder(Options(Path("build"), force=True), Console(), standby) as builder:
        assert not builder.build([Path(name)]).errors
    return Path("build", name).with_suffix(".html").read_text()


def spare(project):
    """The R process, once it is waiting for a request."""

    def found():
        try:
            children = psutil.Process().children(recursive=True)
            waiting = [child for child in children if child.name() == "R" and child.status() == "sleeping"]
            return next(
                (child for child in waiting if any("cairo" in m.path for m in child.memory_maps())), None
            )
        except psutil.Error:
            return None

    return project.until(found)


def ran_in():
    return int(Path("pid").read_text())


def test_a_document_runs_in_it_as_in_a_new_one(project, standby):
    cold = build(standby)
    waiting = spare(project)
    assert build(standby) == cold
    assert ran_in() == waiting.pid

    spare(project).kill()
    assert build(standby) == cold

    last = spare(project)
    standby.pool().close()
    project.until(lambda: not last.is_running() or last.status() == psutil.STATUS_ZOMBIE)


def test_lessons_run_in_it_too(project, standby):
    project.write("lab.yaml", f"language: r\n{project.spec}")
    cold = build(standby, "lab.yaml")
    waiting = spare(project)
    assert build(standby, "lab.yaml") == cold
    assert not waiting.is_running() or waiting.status() == psutil.STATUS_ZOMBIE


def test_a_lesson_prints_alike_though_the_spare_has_loaded_knitr(project, standby):
    code = 'knit_print.tag <- function(x, ...) cat(6 * 7007)\nstructure(1, class = "tag")'
    project.write(
        "own/tag.md.jinja", f"---\ntitle: T\nsummary: S\nmodel: optional\n---\n```{{r}}\n{code}\n```\n"
    )
    project.write("own.yaml", "language: r\ntemplates: own\ndata: cars.csv\nsections: [tag]\n")
    cold = build(standby, "own.yaml")
    spare(project)
    assert build(standby, "own.yaml") == cold


@pytest.mark.parametrize("standby", ["fork"], indirect=True)
def test_it_is_passed_by_if_a_new_one_would_differ(project, standby, monkeypatch):
    monkeypatch.setenv("R_LIBS_USER", str(project.folder / "library"))
    build(standby)

    def rebuilt_after(change):
        waiting = spare(project)
        time.sleep(0.05)  # it notes the libraries' times last
        change()
        page = build(standby)
        assert ran_in() != waiting.pid
        return page

    rebuilt_after(lambda: os.mkdir("library"))
    assert "Michaelmas" in rebuilt_after(lambda: monkeypatch.setenv("TERM_NAME", "Michaelmas"))
    assert "STAT-201" in rebuilt_after(lambda: project.write(".Rprofile", 'options(course = "STAT-201")\n'))

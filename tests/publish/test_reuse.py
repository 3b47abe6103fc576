"""Reusing the run of an author's own code, where they ask for `cache` or `freeze`."""

import os
import py_compile
import re
import socket

import pytest

from reportgen.document import read
from reportgen.publish.cache.own_code import may_reuse, own_program


def document(language, code, front="cache: true"):
    return f"---\n{front}\n---\n\nFirst words.\n\n```{{{language}}}\n{code}\n```\n"


def runs(project, *arguments):
    project.build("a.qmd", "--to", "md", *arguments)
    return project.runs


@pytest.mark.parametrize(
    ("front", "header", "code", "expected"),
    [
        ("title: A", "r", "1", False),
        ("execute: {freeze: auto}", "r", "1", True),
        ("execute: {cache: refresh}", "r", "1", False),
        ("freeze: true", "python", "1", True),
        ("knitr: {opts_chunk: {cache: true}}", "r", "1", True),
        ("title: A", "r, cache=TRUE", "1", True),
        ("title: A", "python", "#| cache: true\n1", True),
        ("cache: true", "python", "#| cache: false\n1", False),
        ("title: A", "r, cache=FALSE", "knitr::opts_chunk$set(fig.dim = c(1, 2),\n cache = TRUE)", True),
        ("title: A", "r", "knitr::opts_chunk$set(echo = TRUE # , cache = TRUE\n)", False),
        ("title: A", "r", "knitr::opts_chunk$set(echo = TRUE)\nfit(cache = TRUE)", False),
        ("cache: true\ndate: '`r Sys.Date()`'", "r", "1", True),
        ("cache: true\ndate: '`r Sys.time()`'", "r", "1", False),
    ],
)
def test_who_asks(project, front, header, code, expected):
    project.write("a.qmd", document(header, code, front))
    assert may_reuse(read(project.folder / "a.qmd")) == expected
    assert not read(project.folder / "a.qmd").notices


def test_what_the_code_can_see_is_part_of_its_program(project):
    def program(text):
        project.write("a.qmd", text)
        return own_program(read(project.folder / "a.qmd"), False)

    text = document("r", "rmarkdown::metadata$title", "title: A\nparams: {n: 1}")
    hidden = text.replace("```{r}", "::: content-hidden\n```{r}") + ":::\n"
    programs = [
        program(each) for each in (text, text.replace("A", "B"), text.replace("n: 1", "n: 2"), hidden)
    ]
    assert program(text.replace("First", "Other")) == programs[0]
    assert len(set(programs)) == 4


READS = {
    "python": """\
import os, helper
import matplotlib.pyplot as plt
print(open("no" + "te").read(), helper.word, os.path.exists("la" + "ter"), len("named.bin"))
open("out.txt", "w").write("made")
plt.plot([1, 2]);""",
    "r": """\
library(MASS)
cores <- parallel::detectCores()
source(paste0("helper", ".R"))
cat(readLines(paste0("no", "te")), word, file.exists(paste0("la", "ter")), nchar("named.bin"))
writeLines("made", "out.txt")
plot(1:2)""",
}


def test_only_a_change_to_what_the_code_reached_runs_it_again(project, language):
    helper = "helper.py" if language == "python" else "helper.R"
    for name, text in {"note": "one\n", helper: "word = 'alpha'\n", "named.bin": "1"}.items():
        project.write(name, text)
    project.write("a.qmd", document(language, READS[language]))
    assert runs(project) == 1
    project.edit("a.qmd", "First", "Other")
    project.write("unrelated.txt", "")
    assert runs(project) == 0
    reused = project.files()
    assert runs(project, "--force") == 1
    assert project.files() == reused

    for change in (
        lambda: project.edit("note", "one", "two"),
        lambda: project.write(helper, "word = 'beta'\n"),
        lambda: project.write("later", ""),
        lambda: project.edit("named.bin", "1", "2"),
        lambda: os.unlink("out.txt"),
    ):
        change()
        assert runs(project) == 1
    assert re.search("two\\s+beta true", project.read("build/a.md"), re.IGNORECASE)
    assert runs(project) == 0


@pytest.mark.parametrize(
    ("language", "code", "reason"),
    [
        ("python", "import pathlib; list(pathlib.Path().glob('*' + 'csv'))", "lists a folder"),
        ("python", "import subprocess; subprocess.run(['true'])", "starts another program"),
        ("python", "import socket; socket.create_connection(('127.0.0.1', PORT)).close()", "the network"),
        ("python", "open('count', 'a').write('x')", ""),
        ("r", "list.files()", "lists a folder"),
        ("r", "system('true')", "starts another program"),
        ("r", "close(socketConnection('127.0.0.1', PORT))", "the network"),
        ("r", "cat('x', file = 'count', append = TRUE)", ""),
    ],
    indirect=["language"],
)
def test_a_run_that_reached_more_than_files_is_not_reused(project, language, code, reason):
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.write("a.qmd", document(language, code.replace("PORT", str(server.getsockname()[1]))))
        assert reason in project.build("a.qmd")
        assert runs(project) == 1


def test_a_named_folder_may_be_read_whole_by_compiled_code(project):
    for name in "parts/1", "notes/read", "notes/unread":
        project.write(name, "")
    project.write("a.qmd", document("python", 'len("parts"), "~", open("notes" + "/read").read()'))
    assert runs(project) == 1
    project.write("notes/unread", "changed")
    assert runs(project) == 0
    project.write("parts/2", "")
    assert runs(project) == 1


def test_an_r_package_that_is_installed_anew_runs_it_again(project, rscript, monkeypatch):
    project.write("library/.keep", "")
    monkeypatch.setenv("R_LIBS", str(project.folder / "library"))
    project.write("a.qmd", document("r", "library(MASS)"))
    assert [runs(project), runs(project)] == [1, 0]
    project.write("library/MASS/DESCRIPTION", "Package: MASS\nVersion: 99.0\n")
    assert "not a valid installed package" in project.build("a.qmd", status=1)


SURROUNDED = {
    "python": """\
import os, time
try:
    import local_settings
except ImportError:
    pass
print(os.getenv("COURSE_" + "TERM"), os.path.isdir("ex" + "tra"), os.access("la" + "ter", os.R_OK))
print(os.path.getmtime("cars.csv"), len(f"years/{2020}.bin"))""",
    "r": """\
print(c(Sys.getenv(paste0("COURSE_", "TERM")), dir.exists(paste0("ex", "tra")), file.mtime("cars.csv")))
readRenviron(paste0("la", "ter"))
nchar(sprintf("years/%d.bin", 2020))""",
}


def test_so_does_a_change_to_anything_else_that_the_code_asked_about(project, language, monkeypatch):
    project.write("years/2020.bin", "1")
    os.mkdir("extra")
    project.write("a.qmd", document(language, SURROUNDED[language]))
    assert runs(project) == 1
    monkeypatch.setenv("TERM_PROGRAM", "another window")
    assert runs(project) == 0
    changes = [
        lambda: monkeypatch.setenv("COURSE_TERM", "spring"),
        lambda: monkeypatch.setenv("TZ", "Asia/Tokyo"),
        lambda: os.rmdir("extra"),
        lambda: project.write("later", "A=1\n"),
        lambda: os.utime("cars.csv", (1, 1)),
        lambda: project.edit("years/2020.bin", "1", "2"),
    ]
    for change in changes + [lambda: project.write("local_settings.py", "")] * (language == "python"):
        change()
        assert runs(project) == 1
    assert runs(project) == 0


def test_code_that_lists_the_variables_runs_again_when_one_is_added(project, language, monkeypatch):
    code = {"python": "import os\nlen(list(os.environ))", "r": "length(Sys.getenv())"}
    project.write("a.qmd", document(language, code[language]))
    assert [runs(project), runs(project)] == [1, 0]
    monkeypatch.setenv("COURSE_TERM", "spring")
    assert runs(project) == 1


def test_a_figure_that_is_saved_with_the_same_bytes_again_does_not_prevent_reuse(project):
    project.write("a.qmd", document("python", "import PIL.Image\nPIL.Image.new('L', (1, 1)).save('a.png')"))
    assert [runs(project), runs(project), runs(project)] == [1, 1, 0]
    os.unlink("a.png")
    assert runs(project) == 1


def test_a_helper_module_is_not_taken_from_old_bytecode(project):
    project.write("helper.py", "word = 'one'")
    py_compile.compile("helper.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    project.edit("helper.py", "one", "two")
    project.write("a.qmd", document("python", "import helper\nhelper.word"))
    runs(project)
    assert "two" in project.read("build/a.md")

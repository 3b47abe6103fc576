import os
import re
import socket
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest

from reportgen.publish.builder import Builder
from reportgen.publish.options import Options
from reportgen.publish.serve import preview
from reportgen.publish.serve.server import Server
from reportgen.publish.serve.watch import Watcher

LONG = "\n\n".join(f"Paragraph {n}." for n in range(200))


@pytest.fixture
def serve(project):
    def start(*arguments):
        server = project.start("serve", *arguments, "--port", "0")
        line = next(line for line in server.stdout if line.startswith("Serving"))
        server.port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", line)[1])
        server.address = line.split()[1]
        return server

    return start


def get(server, path, **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def shows(project, server, path, text):
    return project.until(lambda: text in get(server, path)[1])


def test_only_the_output_is_served_and_only_to_this_computer(project, serve):
    project.write("a.md", "Words.")
    project.write("private.txt", "private")
    project.write("out/.hidden", "private")
    os.symlink("../private.txt", "out/link.txt")
    server = serve("a.md", "-o", "out")
    assert [connection.laddr.ip for connection in server.net_connections()] == ["127.0.0.1"]
    assert "next-build" in get(server, "/a.html")[1]
    assert "next-build" not in project.read("out/a.html")
    assert get(server, "/")[0] == 302
    outside = ["/../private.txt", "/%2e%2e/private.txt", f"/{project.folder}/private.txt", "/link.txt"]
    assert {get(server, path)[0] for path in [*outside, "/.hidden", "/%00"]} == {404}
    assert get(server, "/a.html", Host="other.invalid")[0] == 403
    assert "cannot listen" in project.start("serve", "a.md", "--port", str(server.port)).communicate()[1]
    server.terminate()
    assert server.communicate()[1] == ""


def test_it_outlives_errors_and_follows_files_that_appear_or_are_replaced(project, serve):
    project.write("notes/a.md", "---\nparams: {who: nobody}\n---\n{{< include ../parts/b.md >}}\n")
    server = serve("notes/a.md", "-P", "who=Ada", "--solutions")
    assert "a.md:4: " in get(server, "/a.html")[1]
    project.write("parts/b.md", '::: solution\nBy `{python} params["who"]`.\n:::\n')
    assert shows(project, server, "/a.html", "By Ada.")
    project.write("parts/draft", "```{python}\nimport os\nos._exit(1)\n```\n")
    os.replace("parts/draft", "parts/b.md")
    assert shows(project, server, "/a.html", "crashed")
    project.write("parts/b.md", "Mended.")
    assert shows(project, server, "/a.html", "Mended.")
    assert "reportgen-error" not in get(server, "/a.html")[1]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_course_reruns_only_the_chapter_that_was_edited(project, serve, method, monkeypatch):
    monkeypatch.setenv("REPORTGEN_START_METHOD", method)
    project.write("course.yaml", "title: T\nchapters: [one.md, two.md]\n")
    project.write("one.md", "```{python}\nprint('ran', file=open('log', 'a'), flush=True)\n```\n")
    project.write("two.md", "Before.")
    server = serve("course.yaml")
    project.save("two.md", "After.")
    assert shows(project, server, "/two.html", "After.")
    assert project.read("log") == "ran\n"
    project.write("three.md", "Third.")
    project.save("course.yaml", "title: T\nchapters: [one.md, two.md, three.md]\n")
    assert shows(project, server, "/three.html", "Third.")


def test_a_document_that_writes_its_own_input_does_not_rebuild_for_ever(project, serve):
    project.write("part.md", "Same.")
    code = "open('part.md', 'w').write('Same.')\nprint('ran', file=open('log', 'a'), flush=True)"
    project.write("a.md", f"{{{{< include part.md >}}}}\n\n```{{python}}\n{code}\n```\n")
    server = serve("a.md")
    assert "wrote" in next(server.stdout)
    time.sleep(1)  # for a third build, if there were to be one
    assert project.read("log") == "ran\n" * 2


def test_the_browser_reloads_where_it_was_and_shows_errors(project, serve, browser):
    project.write("a.yaml", project.spec.replace("First words.", f'"{LONG}"'.replace("\n", "\\n")))
    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.goto(f"http://127.0.0.1:{serve('a.yaml').port}/")
    page.evaluate("scrollTo({top: 2000, behavior: 'instant'})")
    project.save("cars.csv", "mpg,wt\n1,1\n2,3\n4,4\n3,7\n")
    page.get_by_text("on 2 degrees of freedom").first.wait_for()
    page.wait_for_function("scrollY === 2000")
    project.save("cars.csv", "mpg,<b>\n1,1\n2,3\n4,4\n")
    assert "a.yaml:4: " in page.locator("#reportgen-error").inner_text()
    assert page.get_by_text("Paragraph 199.").count() == 1


def test_no_error_is_shown_over_the_page_that_mends_it(project, monkeypatch):
    """The page is asked for in the moment after it is written, and before the build has ended."""
    project.write("a.md", "$\\nosuch$")
    server, build, pages = Server(Path("build"), 0), Builder.build, []
    server.port = server.server_port

    def mend(*_):
        pages.append(get(server, "/a.html")[1])
        project.write("a.md", "Mended.")
        return {os.path.abspath("a.md")}

    def build_and_look(*arguments):
        result = build(*arguments)
        if pages:
            pages.append(get(server, "/a.html")[1])
            raise KeyboardInterrupt
        return result

    monkeypatch.setattr(preview, "_listen", lambda *_: server)
    monkeypatch.setattr(Watcher, "wait", mend)
    monkeypatch.setattr(Builder, "build", build_and_look)
    preview.preview(Path("a.md"), Options(Path("build")), 0)
    server.shutdown()
    assert [("reportgen-error" in page, "Mended." in page) for page in pages] == [
        (True, False),
        (False, True),
    ]


def test_a_chapter_is_served_in_its_course(project, serve):
    project.write("course.yaml", "title: T\nchapters: [a/notes.md, b/notes.md]\n")
    project.write("a/notes.md", "```{python}\nopen('../log', 'a').write('ran')\n```\n\n$$y$$ {#eq-y}\n")
    project.write("b/notes.md", "Before.")
    server = serve("b/notes.md")
    assert server.address.endswith("/b/notes.html")
    assert get(server, "/a/notes.html")[0] == 200
    project.save("b/notes.md", "See @eq-y.")
    assert shows(project, server, "/b/notes.html", "../a/notes.html#eq-y")
    assert project.read("log") == "ran"


@pytest.mark.parametrize(("system", "reused"), [("win32", False), ("linux", True)])
def test_an_address_is_reused_only_where_that_cannot_share_a_port(tmp_path, monkeypatch, system, reused):
    monkeypatch.setattr(sys, "platform", system)
    with Server(tmp_path, 0) as server:
        assert bool(server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) == reused


def test_a_served_project_notices_a_new_document(project, serve):
    project.write("_quarto.yml", "project: {type: website}")
    project.write("index.qmd", "# Home\n\nWords.")
    server = serve("_quarto.yml")
    project.write("labs/week/one.qmd", "# First lab\n\nText.")
    shows(project, server, "/index.html", "First lab")
    assert shows(project, server, "/labs/week/one.html", "Text.")  # it may be written after the index


def test_a_file_that_cached_code_reads_is_watched(project, serve):
    project.write("note", "first note")
    code = 'print(open("no" + "te").read())\nopen("log", "a").write("x");'
    project.write("a.qmd", f"```{{python}}\n#| cache: true\n{code}\n```")
    server = serve("a.qmd")
    project.save("note", "second note")
    shows(project, server, "/a.html", "second note")
    time.sleep(0.5)
    assert project.read("log") == "xx"  # what the code itself writes starts no build


GATED = """\
# One

First words.

```{python}
#| echo: false
import os, time
time.sleep(0.4)
while not os.path.exists("open"):
    time.sleep(0.01)
print(open("open").read())
```
"""


@pytest.mark.parametrize("served", ["a.qmd", "course.yaml"])
def test_new_prose_is_shown_with_the_last_results_while_the_code_runs(project, serve, served):
    project.write("a.qmd", GATED)
    project.write("open", "old result")
    if served == "course.yaml":
        project.write(served, "title: Course\nchapters: [a.qmd]\n")
    server = serve(served)
    written = project.read("build/a.html")
    os.unlink("open")
    for words in "Second words", "Third words":  # the last is typed during the run
        project.save("a.qmd", GATED.replace("First words", words))
        shows(project, server, "/a.html", words)
        page = get(server, "/a.html")[1]
        assert "reportgen-running" in page
        assert page.startswith(written.replace("First words", words).rpartition("</body>")[0])
        assert project.read("build/a.html") == written

    project.save("open", "new result")
    seen = set()

    def is_final():
        seen.add(page := get(server, "/a.html")[1])
        return "reportgen-running" not in page and "new result" in page

    project.until(is_final)
    assert all("Third words" in page for page in seen)
    assert "Third words" in project.read("build/a.html")


def test_old_results_are_marked_while_new_data_are_run(project, serve):
    project.write("a.qmd", f"---\ndata: cars.csv\n---\n{GATED.rpartition('---')[2]}")
    project.write("open", "old result")
    server = serve("a.qmd")
    os.unlink("open")
    project.edit("cars.csv", "21", "22")
    assert shows(project, server, "/a.html", "reportgen-running")


def test_code_that_failed_runs_again_when_its_helper_is_mended_or_its_file_arrives(project, serve):
    project.write("a.md", "```{python}\nimport helper\nprint(open('late.txt').read())\n```\n")
    project.write("helper.py", "1 / 0")
    server = serve("a.md")
    assert "ZeroDivisionError" in get(server, "/a.html")[1]
    project.save("helper.py", "")
    assert shows(project, server, "/a.html", "FileNotFoundError")
    project.save("late.txt", "arrived")
    assert shows(project, server, "/a.html", "arrived")

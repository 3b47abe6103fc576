import os
import pty
import queue
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from reportgen.publish.workers import worker

STARTS_A_PROCESS = """\
import os, pathlib, subprocess, sys, tempfile
tempfile.mkdtemp()
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid}")
"""


@pytest.fixture(params=["fork", "spawn"])
def either_method(request, monkeypatch):
    monkeypatch.setenv("REPORTGEN_START_METHOD", request.param)


@pytest.fixture
def patient(monkeypatch):
    """No step times out until the one under test has begun, however slowly a busy machine gets there."""

    class Replies(queue.SimpleQueue):
        def get(self, timeout):
            while not (Path("pids").exists() and Path("pids").read_text()):
                with suppress(queue.Empty):
                    return super().get(timeout=timeout)
            return super().get(timeout=timeout)

    monkeypatch.setattr(worker, "queue", SimpleNamespace(SimpleQueue=Replies, Empty=queue.Empty))


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    """The system's temporary folder, empty."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def document(code, language="python", timeout=60):
    return f"---\ntimeout: {timeout}\n---\n\n```{{{language}}}\n{code}\n```\n"


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_all_end(project, *others):
    pids = [*map(int, project.read("pids").split()), *others]
    assert project.until(lambda: all(map(ended, pids)))


def test_no_state_passes_between_documents_and_sets_print_alike(project, either_method):
    code = "import os\nos.seen = getattr(os, 'seen', 0) + 1\nprint('seen', os.seen, {*'abcdefgh'})"
    names = [f"{n}.md" for n in range(4)]
    for name in names:
        project.write(name, document(code))
    project.build(*names, "--to", "md")
    printed = {
        line
        for name in names
        for line in project.read(f"build/{name}").splitlines()
        if line.startswith("seen")
    }
    assert len(printed) == 1
    assert printed.pop().startswith("seen 1 {")


def test_a_page_is_the_same_built_alone_or_among_many(project, monkeypatch):
    monkeypatch.setattr("reportgen.publish.workers.pool._MOST_WORKERS", 2)
    project.write("a.yaml", project.spec + "  - lesson: scatter\n")
    project.write("b.md", document("import numpy as np\nnp.random.rand(2)"))
    project.write("c.md", document("1 + 1"))
    for name in ["a.yaml", "b.md", "c.md"]:
        project.build(name, "-o", "alone")
    project.build("a.yaml", "b.md", "c.md", "--force")
    assert project.files() == project.files("alone")


def test_an_endless_loop_is_stopped_at_its_line(project, either_method, patient, temporary):
    project.write("loop.md", document(STARTS_A_PROCESS + "while True: pass", timeout=1))
    project.write("good.md", "Words.")
    said = project.build("loop.md", "good.md", status=1)
    assert said.startswith(("loop.md:5: this step timed out", "loop.md:6: this step timed out"))
    assert list(project.files()) == ["good.html"]
    assert not os.listdir(temporary)
    assert_all_end(project)


@pytest.mark.parametrize("end", ["os._exit(0)", "os.abort()"])
def test_a_crash_is_a_located_error(project, either_method, end):
    project.write("crash.md", document(STARTS_A_PROCESS + end))
    said = project.build("crash.md", status=1)
    assert said.startswith(("crash.md:5: the interpreter crashed", "crash.md:6: the interpreter crashed"))
    assert_all_end(project)


def test_low_level_input_and_output_cannot_disturb_a_worker(project):
    project.write("a.md", document("import os\nos.write(1, b'noise')\nprint('read', len(os.read(0, 9)))"))
    project.build("a.md", "--to", "md")
    assert "read 0" in project.read("build/a.md")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_build_leaves_no_process_and_no_folder(project, either_method, temporary, stop):
    project.write("loop.md", document(STARTS_A_PROCESS + "while True: pass"))
    build = project.start("build", "loop.md")
    project.until(lambda: Path("pids").exists() and project.read("pids"))
    descendants = [process.pid for process in build.children(recursive=True)]
    build.send_signal(stop)
    assert "Traceback" not in build.communicate()[1]
    assert build.returncode != 0
    assert_all_end(project, *descendants)
    assert not project.files()
    assert not os.listdir(temporary)


@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), 9)"])
def test_idle_workers_and_their_spare_r_leave_nothing(project, rscript, either_method, temporary, ending):
    project.write("a.Rmd", document("1 + 1", "r"))
    script = f"""import os, psutil, reportgen
reportgen.build("a.Rmd")
with open("pids", "w") as file:
    print(*[child.pid for child in psutil.Process().children(recursive=True)], file=file)
{ending}"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"REPORTGEN_RESIDENT": "1"}, check=False)
    assert project.read("pids").split()
    assert_all_end(project)
    assert not os.listdir(temporary)


def test_a_time_out_ends_r(project, rscript, patient, temporary):
    project.write("loop.Rmd", document('cat(Sys.getpid(), file = "pids")\nrepeat {}', "r", timeout=1))
    assert "timed out" in project.build("loop.Rmd", status=1)
    assert_all_end(project)
    assert not os.listdir(temporary)


@pytest.mark.parametrize("failure", [None, FileNotFoundError(), subprocess.TimeoutExpired("taskkill", 10)])
def test_a_time_out_ends_the_worker_though_taskkill_does_not(project, monkeypatch, patient, failure):
    def taskkill(command, **_):
        if failure:
            raise failure

    monkeypatch.setenv("REPORTGEN_START_METHOD", "spawn")
    monkeypatch.setattr("reportgen.system.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "run", taskkill)
    project.write(
        "a.md", document("import os\nopen('pids', 'w').write(str(os.getpid()))\nwhile 1: pass", timeout=1)
    )
    assert "timed out" in project.build("a.md", status=1)
    assert_all_end(project)


def test_a_document_without_data_loads_no_numerical_library(project):
    project.write("a.md", document("import sys\nprint('loaded', {'numpy', 'pandas'} & set(sys.modules))"))
    project.build("a.md", "--to", "md")
    assert "loaded set()" in project.read("build/a.md")


def test_a_long_build_names_the_running_line_at_a_terminal(project, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    project.write("a.md", "Words.\n\n```{python}\nimport time\ntime.sleep(60)\n```")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "reportgen", "build", "a.md"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"a.md:4" not in shown:
            shown += os.read(ours, 4096)  # fails once the command has ended
        process.terminate()
    os.close(ours)
    assert process.returncode == 130


def test_the_imports_that_a_worker_puts_off_still_work(project):
    code = "from numpy.testing import assert_equal\nimport numpy.f2py\nassert_equal(len(data), 32)\n"
    project.write(
        "a.md", f"---\ndata: cars.csv\n---\n```{{python}}\n{code}print(numpy.f2py.get_include())\n```"
    )
    project.build("a.md", "--to", "md")
    assert "f2py/src" in project.read("build/a.md")

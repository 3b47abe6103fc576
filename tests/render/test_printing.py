"""Printing a PDF, with small programs that stand in for browsers which misbehave."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from reportgen import build
from reportgen.errors import ReportError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are scripts")

START = """
import os, subprocess, sys, tempfile, time
pdf = open(next(word for word in sys.argv if word.startswith("--print-to-pdf=")).partition("=")[2], "wb", 0)
tempfile.mkdtemp()
helper = subprocess.Popen(["sleep", "100"])
with open(sys.argv[0] + ".new", "w") as file:
    print(os.getpid(), helper.pid, file=file)
os.rename(file.name, sys.argv[0] + ".pids")
pdf.write(b"%PDF-1.4 ")
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Installs a browser that goes on with the given code. Afterwards, nothing of it may be left."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("Some notes.")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setenv("REPORTGEN_BROWSER", "./browser")

    def install(code):
        (tmp_path / "browser").write_text(f"#!{sys.executable}{START}{code}")
        (tmp_path / "browser").chmod(0o755)

    yield install
    assert list((tmp_path / "temporary").iterdir()) == []
    started = (tmp_path / "browser.pids").read_text().split()
    wait_until(
        lambda: all(
            p.info["status"] == "zombie" for p in psutil.process_iter(["status"]) if str(p.pid) in started
        )
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_browser_that_never_exits_is_ended_once_its_file_is_whole(stand_in):
    stand_in("time.sleep(0.3); pdf.write(b'the rest %%EOF\\n'); time.sleep(1000)")
    (pdf,) = build("notes.md", to=["pdf"])
    assert pdf.read_bytes() == b"%PDF-1.4 the rest %%EOF\n"


def test_half_a_file_is_an_error(stand_in):
    stand_in("sys.exit('out of memory')")
    with pytest.raises(ReportError, match="did not print the page: out of memory"):
        build("notes.md", to=["pdf"])


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_leaves_no_browser_or_folder(stand_in, tmp_path, interruption):
    stand_in("time.sleep(1000)")
    with subprocess.Popen(
        [sys.executable, "-m", "reportgen", "build", "notes.md", "--to", "pdf"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as command:
        wait_until((tmp_path / "browser.pids").exists)
        command.send_signal(interruption)
        assert command.wait(60) != 0

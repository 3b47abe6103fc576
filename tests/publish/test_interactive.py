"""Workers that `reportgen.build` keeps for its next call."""

import sys
from pathlib import Path

import psutil
import pytest

import reportgen
from reportgen.publish import interactive

WHO = '```{python}\nimport os\nopen("worker", "w").write(str(os.getppid()))\nos.getenv("COURSE")\n```\n'


@pytest.fixture(autouse=True)
def script(project, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    project.write("who.qmd", WHO)
    yield
    interactive.end_kept_workers()


def worker():
    reportgen.build("who.qmd")
    return int(Path("worker").read_text())


def test_a_script_keeps_none():
    assert not psutil.pid_exists(worker())


def test_a_prompt_keeps_them_until_they_are_stale_or_idle(project, monkeypatch):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    first = worker()
    assert worker() == first

    monkeypatch.setenv("COURSE", "STAT-201")
    monkeypatch.setattr(interactive, "IDLE_SECONDS", 0.05)
    second = worker()
    assert second != first and not psutil.pid_exists(first)
    assert "STAT-201" in project.read("build/who.html")
    project.until(lambda: not psutil.pid_exists(second))

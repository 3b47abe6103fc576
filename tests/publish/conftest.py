import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from reportgen.cli.commands import commands
from reportgen.publish.workers.pool import Pool

SPEC = """\
title: Cars
data: cars.csv
models:
  line: mpg ~ wt
hypotheses:
  slope: wt = 0
sections:
  - text: First words.
  - lesson: summary
"""


class Project:
    """The current folder, as an author uses it."""

    spec = SPEC

    def __init__(self, folder):
        self.folder = folder
        self.runs = 0  # calls that went to a worker
        self.started = []

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def save(self, name, text):
        """Write a file in one step, so that a watcher never finds it half written."""
        self.write(".draft", text)
        os.replace(self.folder / ".draft", self.folder / name)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        """Change a file's content and put its time stamps back."""
        before = os.stat(name)
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))
        os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))

    def build(self, *arguments, status=0):
        self.runs = 0
        result = CliRunner().invoke(commands, ["build", *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    def start(self, *arguments):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores it
        command = [sys.executable, "-m", "reportgen", *arguments]
        self.started.append(psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return self.started[-1]

    def files(self, folder="build"):
        """The visible files of a folder, with their content."""
        paths = [path for path in sorted(Path(folder).rglob("[!.]*")) if path.is_file()]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    def lose_cache(self):
        shutil.rmtree(os.environ["REPORTGEN_CACHE"])

    @staticmethod
    def until(condition):
        for _ in range(3000):
            if result := condition():
                return result
            time.sleep(0.02)
        pytest.fail("the condition never held")


@pytest.fixture
def project(tmp_path, monkeypatch, root):
    monkeypatch.chdir(tmp_path)
    shutil.copy(root / "data" / "mtcars.csv", "cars.csv")
    project = Project(tmp_path)
    submit = Pool.submit

    def counted(*arguments):
        project.runs += 1
        return submit(*arguments)

    monkeypatch.setattr(Pool, "submit", counted)
    yield project
    for process in project.started:
        if process.poll() is None:
            process.kill()
        process.communicate()

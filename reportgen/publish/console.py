"""Prints a build's messages and, at a terminal, the progress of a long build."""

import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from reportgen.errors import Location, ReportError

if TYPE_CHECKING:
    from rich.progress import Progress

_LONG = 1.5  # seconds


class Console:
    def __init__(self, *, show_errors: bool = True, watching: bool = False) -> None:
        self.watching = watching  # under `serve`, unchanged documents are not mentioned
        self._show_errors = show_errors
        self._bar: Progress | None = None
        self.expect(0)

    def say(self, line: str, *notes: str) -> None:
        self._write("\n  ".join([line, *notes]), sys.stdout)

    def error(self, error: ReportError) -> None:
        if self._show_errors:
            self._write(str(error), sys.stderr)

    def expect(self, jobs: int) -> None:
        """Start counting towards `jobs` calls of `advance`."""
        self.close()
        self._jobs, self._done, self._since = jobs, 0, time.monotonic()

    def advance(self) -> None:
        self._done += 1
        self._show_progress()

    def running(self, places: Iterable[Location]) -> None:
        self._show_progress(description=", ".join(sorted(map(str, places))))

    def _show_progress(self, description: str | None = None) -> None:
        if (
            not self._bar
            and time.monotonic() - self._since > _LONG
            and sys.stdout.isatty()
            and sys.stderr.isatty()
        ):
            self._bar = _started_bar(self._jobs)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=description)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _write(self, text: str, stream: TextIO) -> None:
        encoding = getattr(stream, "encoding", None) or "utf-8"
        text = text.encode(encoding, "backslashreplace").decode(encoding)
        if self._bar:
            self._bar.console.out(text, highlight=False)
        else:
            with suppress(OSError):  # a closed pipe is no reason to stop building
                print(text, file=stream, flush=True)


def _started_bar(jobs: int) -> "Progress":
    from rich import console, progress

    counts = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(
        *(counts if jobs > 1 else (progress.SpinnerColumn("line"), progress.TimeElapsedColumn())),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(),  # rich's own would remember the resident process's first terminal
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=jobs)
    bar.start()
    return bar

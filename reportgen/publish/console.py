"""What a build says: plain lines, and a progress bar when there is a terminal and more than one job."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from reportgen.errors import ReportError

if TYPE_CHECKING:
    from rich.progress import Progress


class Console:
    def __init__(self, *, show_errors: bool = True, watching: bool = False) -> None:
        self.watching = watching  # then only what changed is worth a line
        self._show_errors = show_errors
        self._bar: Progress | None = None

    def say(self, line: str, *notes: str) -> None:
        self._write("\n  ".join([line, *notes]), sys.stdout)

    def error(self, error: ReportError) -> None:
        if self._show_errors:
            self._write(str(error), sys.stderr)

    def expect(self, jobs: int) -> None:
        """Start counting towards `jobs` calls of `advance`."""
        self.close()
        if jobs > 1 and sys.stdout.isatty() and sys.stderr.isatty():
            from rich import progress

            columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
            self._bar = progress.Progress(
                *columns, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._bar.add_task("", total=jobs)
            self._bar.start()

    def advance(self) -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])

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

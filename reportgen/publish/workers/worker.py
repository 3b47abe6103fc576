"""The parent's side of one worker: starting it, calling it, time-outs and crashes."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Set
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from reportgen.errors import Location, ReportError
from reportgen.publish.failures import debugging, explained
from reportgen.system import kill_tree

T = TypeVar("T")

_START_UP_SECONDS = 300
_START = """
import sys
sys.path[:] = sys.argv[3:]
from reportgen.publish.workers.process import main
main(forks=sys.argv[1] == "fork", temporary=sys.argv[2])
"""
_TEMPORARY = "TMPDIR", "TEMP", "TMP"
# The encoding of text, the order of a printed set and the rounding of a matrix product must not differ from
# build to build.
_REPEATABLE = {
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Worker:
    """One process of `process.main`, used by one thread at a time."""

    def __init__(self, forks: bool) -> None:
        self.where: Location | None = None  # of the step that it is running
        self._forks = forks
        # A process that is killed cannot tidy up, so its temporary files go in a folder that we remove.
        # The name is short because that of a socket in it may have only about 100 letters.
        self._temporary = tempfile.TemporaryDirectory(prefix="rg", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                _START,
                "fork" if self._forks else "spawn",
                self._temporary.name,
                *map(os.path.abspath, sys.path),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if debugging() else subprocess.DEVNULL,
            env=self._variables(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._running = False
        self._stands_by = False
        self._stopping = threading.Lock()
        self._stopped = False
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def usable(self) -> bool:
        return not self._stopped and self._process.poll() is None

    def preload(self, needs: Set[str], many: bool) -> None:
        self._send("preload", (needs, many))

    def stand_by(self, harmless: bool) -> None:
        """Start R for another call of this kind."""
        self._stands_by = True
        self._send("stand by", harmless)

    def call(self, function: Callable[..., T], where: Location, timeout: float, harmless: bool) -> T:
        """Call `function(progress=…)` in the worker.

        Each call of `progress` allows `timeout` more seconds.
        """
        self._running = True
        self._send("harmless call" if harmless else "call", pickle.dumps(function))
        results: list[T | ReportError] = []
        allowed = max(timeout, _START_UP_SECONDS)
        while True:
            self.where = where
            try:
                kind, value = self._replies.get(timeout=min(allowed, threading.TIMEOUT_MAX))
            except queue.Empty:
                self.stop()
                raise _timed_out(allowed, where) from None
            if kind == "step":
                where, allowed = value, timeout
            elif kind == "result":
                results.append(value)
            else:
                break
        self._running = False
        if kind == "closed":
            self.stop()
        if not results:
            raise _crashed(value, where)
        if isinstance(results[0], ReportError):
            raise explained(results[0], where)
        return results[0]

    def stop(self) -> None:
        with self._stopping:
            if self._stopped:
                return
            self._stopped = True
            if self._forks and (self._running or self._stands_by):
                # Only the worker knows its fork's process group, which it ends when its input closes.
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._requests.close()
                    self._process.wait(2)
            kill_tree(self._process.pid)
            self._process.kill()  # in case that failed
            # Something that it started may live on and hold the pipe open, so `_listen` may never say this.
            self._replies.put(("closed", self._process.wait()))
            with suppress(OSError):
                self._requests.close()
            self._temporary.cleanup()

    def _variables(self) -> dict[str, str]:
        return _REPEATABLE | dict(os.environ) | dict.fromkeys(_TEMPORARY, self._temporary.name)

    def _send(self, kind: str, request: object) -> None:
        """Send a request with our folder and variables, which each caller of the resident process changes."""
        message = pickle.dumps((kind, request, os.getcwd(), self._variables()))
        with suppress(OSError, ValueError):  # a worker that has ended says so through `_listen`
            self._requests.write(message)
            self._requests.flush()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as replies, suppress(Exception):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(("closed", self._process.wait()))


def _timed_out(seconds: float, where: Location) -> ReportError:
    return ReportError(
        f"this step timed out: it was still running after {seconds:g} s, and was stopped",
        "Look for an endless loop. If it needs longer, set `timeout:` to more seconds.",
        where,
    )


def _crashed(code: int, where: Location) -> ReportError:
    how = f"exit status {code}" if code >= 0 else signal.strsignal(-code)
    return ReportError(
        f"the interpreter crashed or exited while running this step ({how})",
        "It may have run out of memory, met a fault in a compiled library, or been ended by the code itself.",
        where,
    )

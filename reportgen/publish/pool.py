"""The parent's side of the workers: starting them, time-outs, crashes and running several at once."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from reportgen.errors import Location, ReportError
from reportgen.publish.failures import debugging, explained
from reportgen.publish.worker import kill_tree

T = TypeVar("T")

_MOST_WORKERS = 8  # each holds its own copy of the numerical libraries
_START_UP_SECONDS = 300
_START = """
import sys
sys.path[:] = sys.argv[2:]
from reportgen.publish.worker import main
main(forks=sys.argv[1] == "fork")
"""
# The order of a printed set and the rounding of a matrix product must not differ from build to build.
_REPEATABLE = {
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Worker:
    """One process of `worker.main`, used by one thread at a time."""

    def __init__(self, forks: bool) -> None:
        self._forks = forks
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                _START,
                "fork" if self._forks else "spawn",
                *map(os.path.abspath, sys.path),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if debugging() else subprocess.DEVNULL,
            env=_REPEATABLE | dict(os.environ),
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._running = False
        self._stopping = threading.Lock()
        self._stopped = False
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def usable(self) -> bool:
        return not self._stopped and self._process.poll() is None

    def preload(self, needs: Set[str], many: bool) -> None:
        self._send("preload", (needs, many))

    def call(self, function: Callable[..., T], where: Location, timeout: float, harmless: bool) -> T:
        """`function(progress=…)`, out of this process. Each call of `progress` allows `timeout` seconds."""
        self._running = True
        self._send("harmless call" if harmless else "call", pickle.dumps(function))
        results: list[T | ReportError] = []
        allowed = max(timeout, _START_UP_SECONDS)
        while True:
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
            if self._forks and self._running:
                # Only the worker knows its fork's process group, which it ends when its input closes.
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._requests.close()
                    self._process.wait(2)
            kill_tree(self._process.pid)
            self._process.wait()
            with suppress(OSError):
                self._requests.close()

    def _send(self, kind: str, request: object) -> None:
        with suppress(OSError, ValueError):  # a worker that has ended says so through `_listen`
            self._requests.write(pickle.dumps((kind, request)))
            self._requests.flush()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as replies, suppress(Exception):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(("closed", self._process.wait()))


class Pool:
    """Up to one worker a core, started when first needed. A `lasting` pool expects many calls."""

    def __init__(self, *, lasting: bool = False) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.size = min(cores or 1, _MOST_WORKERS)
        self.lasting = lasting
        # macOS's system libraries do not survive a fork.
        method = os.environ.get("REPORTGEN_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
        self._forks = method == "fork" and hasattr(os, "fork")
        self._many = lasting
        self._needs: frozenset[str] = frozenset()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(self.size)

    def prepare(self, needs: Set[str], calls: int) -> None:
        """Have workers import what about this many calls will need, while the caller does something else."""
        with self._lock:
            self._needs |= needs
            self._many |= self._forks and calls > self.size
            for worker in self._idle:
                worker.preload(self._needs, self._many)
            while len(self._idle) + len(self._busy) < min(calls, self.size):
                self._idle.insert(0, self._start())

    def submit(
        self, function: Callable[..., T], where: Location, timeout: float, harmless: bool = False
    ) -> Future[T]:
        """A `harmless` call changes nothing in its process, so it need not have a fresh one."""
        return self._threads.submit(self._call, function, where, timeout, harmless)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = [*self._idle, *self._busy]
        for worker in workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)

    def _start(self) -> Worker:
        worker = Worker(self._forks)
        worker.preload(self._needs, self._many)
        return worker

    def _call(self, function: Callable[..., T], where: Location, timeout: float, harmless: bool) -> T:
        with self._lock:
            if self._closed:
                raise ReportError("the build was stopped", where=where)
            self._idle = [worker for worker in self._idle if worker.usable]
            worker = self._idle.pop() if self._idle else self._start()
            self._busy.add(worker)
        try:
            return worker.call(function, where, timeout, harmless)
        finally:
            with self._lock:
                self._busy.remove(worker)
                if worker.usable:
                    self._idle.append(worker)
                elif self.lasting and not self._closed:
                    self._idle.append(self._start())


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

"""Running several calls at once, each in a worker."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Set
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from reportgen.errors import Location, ReportError
from reportgen.publish.workers.worker import Worker

T = TypeVar("T")

_MOST_WORKERS = 8  # each holds its own copy of the numerical libraries
_GLANCE = 0.04  # seconds; also, Windows delivers Ctrl-C only between waits


def first_finished(calls: Collection[Future[T]], meanwhile: Callable[[], None]) -> Future[T]:
    while not (done := wait(calls, _GLANCE, FIRST_COMPLETED).done):
        meanwhile()
    return next(call for call in calls if call in done)


class Pool:
    """Up to one worker a core, started when first needed. A `lasting` pool expects many calls."""

    def __init__(self, *, lasting: bool = False) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.size = min(cores or 1, _MOST_WORKERS)
        self._lasting = lasting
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
        self,
        function: Callable[..., T],
        where: Location,
        timeout: float,
        harmless: bool = False,
        uses_r: bool = False,
    ) -> Future[T]:
        """Call the function in a worker.

        A `harmless` call changes nothing in its process, so it needs no fresh one.

        After a call that `uses_r`, a lasting pool starts R for the next.
        """
        return self._threads.submit(self._call, function, where, timeout, harmless, uses_r)

    def places(self) -> list[Location]:
        """Return the locations of the steps that are running now."""
        with self._lock:
            return [worker.where for worker in self._busy if worker.where]

    def stop_calls(self) -> None:
        with self._lock:
            workers = list(self._busy)
        for worker in workers:
            worker.stop()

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

    def _call(
        self, function: Callable[..., T], where: Location, timeout: float, harmless: bool, uses_r: bool
    ) -> T:
        with self._lock:
            if self._closed:
                raise ReportError("the build was stopped", where=where)
            for ended in [worker for worker in self._idle if not worker.usable]:
                self._idle.remove(ended)
                ended.stop()
            worker = self._idle.pop() if self._idle else self._start()
            self._busy.add(worker)
        try:
            return worker.call(function, where, timeout, harmless)
        finally:
            with self._lock:
                self._busy.remove(worker)
                if worker.usable:
                    self._idle.append(worker)
                else:
                    worker.stop()
                    if self._lasting and not self._closed:
                        self._idle.append(self._start())
                if uses_r and self._lasting and not self._closed:
                    self._idle[-1].stand_by(harmless)

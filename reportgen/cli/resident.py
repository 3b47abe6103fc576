"""The process that `build` leaves behind. It builds as `serve` does, but when it is asked to.

One thread answers the socket, so that a caller hears at once that we are busy. The main thread builds.
"""

import gc
import json
import os
import queue
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, NoReturn, TextIO

from reportgen.cli import handover
from reportgen.cli.commands import run
from reportgen.publish.builder import IDLE_SECONDS, Standby
from reportgen.publish.cache.digests import installation_digest

_GLANCE = 1  # seconds between looks at the clock and at our address


def main(listening: int) -> NoReturn:
    identity = handover.identity()  # the same as that of the command that started us
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Standby() as standby:
            resident = _Resident(socket.socket(fileno=listening), identity, standby)
            try:
                resident.serve()
            finally:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                resident.give_up_address()
    finally:
        os._exit(0)  # closes the connections of those who wait for our end


class _Resident:
    def __init__(self, listener: socket.socket, identity: str, standby: Standby) -> None:
        self._listener = listener
        self._identity = identity
        self._standby = standby
        self._address = handover.address()
        self._inode = self._address.stat().st_ino
        self._callers: queue.SimpleQueue[tuple[socket.socket, list[int]]] = queue.SimpleQueue()
        self._busy = threading.Lock()
        self._ending = threading.Lock()
        self._waiting: list[socket.socket] = []  # the callers who wait for this process to end
        self._has_built = False

    def serve(self) -> None:
        threading.Thread(target=self._answer, daemon=True).start()
        last_used = time.time()  # this clock, unlike the monotonic one, runs while a laptop sleeps
        while time.time() - last_used < IDLE_SECONDS and self._has_address():
            with suppress(queue.Empty):
                if not self._attend(*self._callers.get(timeout=_GLANCE)):
                    return
                last_used = time.time()

    def give_up_address(self) -> None:
        if self._has_address():
            self._address.unlink(missing_ok=True)

    def _has_address(self) -> bool:
        """Whether the socket is still ours.

        It is not once the cache is deleted or another resident has started.
        """
        try:
            return self._address.stat().st_ino == self._inode
        except OSError:
            return False

    def _answer(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            kind, streams = b"", list[int]()
            with suppress(OSError):
                connection.settimeout(_GLANCE)
                kind, streams, *_ = socket.recv_fds(connection, 1, 2)
            if kind == handover.STOP:
                self._end(connection)
            elif kind == handover.BUILD and len(streams) == 2 and self._busy.acquire(blocking=False):
                self._callers.put((connection, streams))
            else:
                _close(streams)
                connection.close()

    def _end(self, waiting: socket.socket) -> None:
        """Interrupt the main thread, but not again while it tidies up."""
        self._waiting.append(waiting)
        if self._ending.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def _attend(self, connection: socket.socket, streams: list[int]) -> bool:
        """Serve one caller, and return whether this process can go on to serve another."""
        status = None
        with suppress(OSError, ValueError), connection.makefile("rb") as lines:  # the caller may have gone
            request = json.loads(lines.readline())
            if self._is_stale(request["identity"]):
                self.give_up_address()
                _close(streams)
                connection.sendall(handover.STALE)
                return False
            connection.sendall(handover.READY)
            connection.settimeout(None)
            if lines.read(1) == handover.GO:
                status = self._build(request, connection, streams)
        _close(streams)
        if status == handover.INTERRUPTED:
            return False
        self._busy.release()  # before the caller hears, as its next command may follow at once
        with connection, suppress(OSError):
            connection.sendall(b"" if status is None else b"%d\n" % status)
            connection.shutdown(socket.SHUT_RDWR)
        return True

    def _is_stale(self, identity: str) -> bool:
        return identity != self._identity or (
            self._has_built and installation_digest() != self._standby.installation
        )

    def _build(self, request: dict[str, Any], connection: socket.socket, streams: list[int]) -> int:
        finished = threading.Event()

        def end_with_caller() -> None:
            with suppress(OSError):
                connection.recv(1)
            if not finished.is_set():
                self._end(connection)

        self._has_built = True
        os.chdir(request["folder"])
        os.environ.clear()
        os.environ.update(request["variables"])
        threading.Thread(target=end_with_caller, daemon=True).start()
        try:
            with (
                _writer(streams[0]) as out,
                _writer(streams[1]) as err,
                redirect_stdout(out),
                redirect_stderr(err),
            ):
                return run(request["arguments"], self._standby)
        finally:
            finished.set()
            os.chdir("/")  # to keep no folder in use


@contextmanager
def _writer(stream: int) -> Iterator[TextIO]:
    writer = open(stream, "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    try:
        yield writer
    finally:
        with suppress(OSError):  # a closed pipe does not fail the build
            writer.close()


def _close(streams: list[int]) -> None:
    while streams:
        os.close(streams.pop())

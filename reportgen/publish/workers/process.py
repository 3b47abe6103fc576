"""The process that documents run in. It talks to its parent in pickles, over its standard streams.

It imports what it is told to. Then it forks a fresh copy of itself for each call or, where forking is
unsafe, makes one call itself and ends. A call that runs none of the author's code can leave nothing behind,
so the worker makes it itself and lives on. Whenever its input closes, it ends with all that it started,
and removes its temporary folder, since the parent may have been killed.

Told to stand by, it starts R for the next call, in the process that will make that call.
"""

import ctypes
import gc
import os
import pickle
import select
import shutil
import sys
import threading
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import BinaryIO, NoReturn, cast

from reportgen.errors import Location
from reportgen.kernels.r.spare import start_spare, stop_spare
from reportgen.publish.failures import explained
from reportgen.system import kill_tree

_UTF_8 = 65001  # as Windows numbers it
_NUMERICS = (
    "reportgen.runner.analysis",
    "reportgen.runner.lessons.runner",
    "reportgen.publish.cache.compiled_lessons",
)


def main(forks: bool, temporary: str) -> NoReturn:
    requests, replies = _take_streams()
    if sys.platform == "win32":  # the console is our own, and programs that a chunk starts write to suit it
        ctypes.windll.kernel32.SetConsoleOutputCP(_UTF_8)
    variables: dict[str, str] = {}
    waiting: _Fork | None = None
    try:
        while True:
            os.chdir(os.sep)  # an idle worker keeps no folder in use
            before = variables
            kind, request, folder, variables = pickle.load(requests)
            _move(folder, before, variables)
            if kind == "preload":
                _preload(*request)
            elif kind == "stand by":
                harmless = request
                if harmless or not forks:
                    start_spare(knitr=not harmless)
                else:
                    waiting = waiting or _Fork(requests, replies, variables, starts_r=True)
            elif kind == "harmless call" and sys.platform != "win32":
                _call_in_place(request, requests, replies, temporary)
                _send(replies, "ended", 0)
                _tidy()
            elif forks:
                fork, waiting = _if_alive(waiting) or _Fork(requests, replies, variables), None
                _send(replies, "ended", fork.call(request, folder, variables))
            else:
                threading.Thread(target=_end_with_parent, args=[requests, temporary], daemon=True).start()
                _call(request, replies)
                break
    except (EOFError, BrokenPipeError):
        if waiting:
            waiting.end()
        stop_spare()
        _abandon(temporary)
    finally:
        os._exit(0)  # the interpreter's teardown would take longer than a small document


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes out of reach, so that a document can neither read from them nor print into them."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return streams


def _move(folder: str, before: Mapping[str, str], variables: Mapping[str, str]) -> None:
    """Take the parent's folder and variables, but keep the variables that libraries set as they loaded."""
    with suppress(OSError):
        os.chdir(folder)
    for name in before.keys() - variables.keys():
        os.environ.pop(name, None)
    os.environ.update(variables.items() - before.items())


def _send(replies: BinaryIO, kind: str, value: object) -> None:
    replies.write(pickle.dumps((kind, value)))
    replies.flush()


def _preload(needs: Set[str], many: bool) -> None:
    """Import ahead of time. With `many` calls to come, also do what each would otherwise do on first use."""
    gc.disable()  # imports make much that lives for ever, and no garbage
    with suppress(Exception):  # the call meets the same fault, and has somewhere to report it
        _import("reportgen.runner", "reportgen.publish.workers.job")
        if many:
            import_module("reportgen.runner").warm_up()
        if "numerics" in needs:
            _put_off_unused_imports()
        if many and "libraries" in needs:
            _warm_up_libraries()
        elif "numerics" in needs:
            _import(*_NUMERICS)
        if many and "distributions" in needs:
            _import("scipy.stats")
    gc.freeze()
    gc.enable()


def _put_off_unused_imports() -> None:
    """Make two unused parts of numpy load on first use, since importing scipy would otherwise load them."""
    numpy = import_module("numpy")
    for name in "f2py", "testing":
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            module = sys.modules[spec.name] = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


@cache
def _warm_up_libraries() -> None:
    _import(*_NUMERICS, "jinja2.ext", "reportgen.kernels.python.frames")
    import_module("reportgen.kernels").warm_up()


def _import(*names: str) -> None:
    for name in names:
        import_module(name)


def _call(request: bytes, replies: BinaryIO) -> None:
    def progress(where: Location) -> None:
        _send(replies, "step", where)

    try:
        _send(replies, "result", pickle.loads(request)(progress=progress))
    except BaseException as error:
        _send(replies, "result", explained(error))


def _call_in_place(request: bytes, requests: BinaryIO, replies: BinaryIO, temporary: str) -> None:
    ended, running = os.pipe()

    def watch() -> None:
        if ended not in select.select([ended, requests.fileno()], [], [])[0]:
            _abandon(temporary)

    watcher = threading.Thread(target=watch)
    watcher.start()
    usual = gc.get_threshold()
    gc.set_threshold(200_000)  # a first call imports much, and `_tidy` follows each
    _call(request, replies)
    gc.set_threshold(*usual)
    os.close(running)
    watcher.join()  # no thread may be alive at a later fork
    os.close(ended)


def _tidy() -> None:
    """Collect garbage while nobody waits, and exempt what is left, mostly modules, from later collections."""
    gc.collect()
    gc.freeze()


class _Fork:
    """A copy of this process, which waits for one call, makes it and ends."""

    def __init__(
        self, requests: BinaryIO, replies: BinaryIO, variables: Mapping[str, str], starts_r: bool = False
    ) -> None:
        stop_spare()  # only the process that started R can use it
        self._requests = requests
        self._ended, alive = os.pipe()
        order, orders = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.setpgid(0, 0)
                os.register_at_fork(after_in_child=lambda: os.dup2(0, alive))  # its own forks may outlive it
                os.close(orders)
                os.chdir(os.sep)
                if starts_r:
                    start_spare(knitr=True)
                _call(_awaited(order, variables), replies)
            finally:
                os._exit(0)
        os.close(alive)
        os.close(order)
        self._orders = os.fdopen(orders, "wb")
        with suppress(OSError):
            os.setpgid(self._pid, self._pid)  # whichever of us gets there first

    @property
    def has_ended(self) -> bool:
        return bool(select.select([self._ended], [], [], 0)[0])

    def call(self, request: bytes, folder: str, variables: Mapping[str, str]) -> int:
        """The exit code of the process."""
        with suppress(OSError), self._orders:
            pickle.dump((request, folder, variables), self._orders)
        # The parent sends nothing during a call, so readable requests mean that it has gone or given up.
        select.select([self._ended, self._requests.fileno()], [], [])
        return self.end()

    def end(self) -> int:
        self._orders.close()
        os.close(self._ended)
        kill_tree(self._pid)
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def _if_alive(fork: _Fork | None) -> _Fork | None:
    if fork and fork.has_ended:
        fork.end()
        return None
    return fork


def _awaited(order: int, before: Mapping[str, str]) -> bytes:
    """The request, once it has come. If the worker ends first, so does this fork with its R."""
    with open(order, "rb") as pipe:
        if not pipe.peek():
            kill_tree(os.getpid())
        request, folder, variables = pickle.load(pipe)
    _move(folder, before, variables)
    return cast(bytes, request)


def _end_with_parent(requests: BinaryIO, temporary: str) -> None:
    os.read(requests.fileno(), 1)
    _abandon(temporary)


def _abandon(temporary: str) -> NoReturn:
    """Remove the temporary folder, and end this process with all that it started."""
    shutil.rmtree(temporary, ignore_errors=True)
    kill_tree(os.getpid())
    os._exit(1)

"""The process that documents run in. It talks to its parent in pickles, over its standard streams.

It imports what it is told to. Then it forks a fresh copy of itself for each call or, where forking is
unsafe, makes one call itself and ends. A call that runs none of the author's code can leave nothing behind,
so the worker makes it itself and lives on. Whenever its input closes, it ends with all that it started.
"""

import ctypes
import gc
import os
import pickle
import select
import sys
import threading
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import BinaryIO, NoReturn

from reportgen.errors import Location
from reportgen.publish.failures import explained
from reportgen.system import kill_tree

_UTF_8 = 65001  # as Windows numbers it
_NUMERICS = (
    "reportgen.runner.analysis",
    "reportgen.runner.lessons.runner",
    "reportgen.publish.cache.compiled_lessons",
)


def main(forks: bool) -> NoReturn:
    requests, replies = _take_streams()
    if sys.platform == "win32":  # the console is our own, and programs that a chunk starts write to suit it
        ctypes.windll.kernel32.SetConsoleOutputCP(_UTF_8)
    variables: dict[str, str] = {}
    try:
        while True:
            os.chdir(os.sep)  # an idle worker keeps no folder in use
            before = variables
            kind, request, folder, variables = pickle.load(requests)
            _move(folder, before, variables)
            if kind == "preload":
                _preload(*request)
            elif kind == "harmless call" and sys.platform != "win32":
                _call_in_place(request, requests, replies)
                _send(replies, "ended", 0)
                _tidy()
            elif forks:
                _send(replies, "ended", _call_in_fork(request, requests, replies))
            else:
                threading.Thread(target=_end_with_parent, args=[requests], daemon=True).start()
                _call(request, replies)
                break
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
    """Follow the parent, but keep the variables that libraries have set as they loaded."""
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
        if "numerics" in needs:
            _put_off_unused_imports()
        if many and "libraries" in needs:
            _warm_up()
        elif "numerics" in needs:
            _import(*_NUMERICS)
        if many and "distributions" in needs:
            _import("scipy.stats")
    gc.freeze()
    gc.enable()


def _put_off_unused_imports() -> None:
    """scipy takes every name that numpy has, which would load these. They now load on first use."""
    numpy = import_module("numpy")
    for name in "f2py", "testing":
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            module = sys.modules[spec.name] = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


@cache
def _warm_up() -> None:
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


def _call_in_place(request: bytes, requests: BinaryIO, replies: BinaryIO) -> None:
    ended, running = os.pipe()

    def watch() -> None:
        if ended not in select.select([ended, requests.fileno()], [], [])[0]:
            kill_tree(os.getpid())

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
    """While nobody waits. What is left is mostly modules, which later collections then need not search."""
    gc.collect()
    gc.freeze()


def _call_in_fork(request: bytes, requests: BinaryIO, replies: BinaryIO) -> int:
    """The exit code of the process that made the call."""
    ended, alive = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            os.register_at_fork(after_in_child=lambda: os.dup2(0, alive))  # its own forks may outlive it
            _call(request, replies)
        finally:
            os._exit(0)
    os.close(alive)
    with suppress(OSError):
        os.setpgid(child, child)  # whichever of us gets there first
    # The parent sends nothing during a call, so readable requests mean that it has gone or given up.
    select.select([ended, requests.fileno()], [], [])
    os.close(ended)
    kill_tree(child)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _end_with_parent(requests: BinaryIO) -> None:
    os.read(requests.fileno(), 1)
    kill_tree(os.getpid())
    os._exit(1)

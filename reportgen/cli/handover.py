"""Handing a build to the resident process, which an earlier build left behind with everything loaded.

The two talk over a Unix socket in a folder that only the user can enter. The command sends one byte with its
standard output and error attached, then a line of JSON. The resident answers with a line at a time.
"""

import json
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from reportgen.resources import cache_folder

BUILD, STOP, GO = b"b", b"s", b"g"
READY, STALE = b"ready\n", b"stale\n"
INTERRUPTED = 130

_IS_POSSIBLE = hasattr(socket, "send_fds")
_PATIENCE = 5  # seconds to wait for an answer, before building without the resident
# Shells and terminals change these all the time, and no library reads them as it loads.
_VOLATILE = ("_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "TERM_SESSION_ID", "TMUX_PANE")
_START = """
import sys
sys.path[:] = sys.argv[2:]
from reportgen.cli.resident import main
main(listening=int(sys.argv[1]))
"""


def is_wanted(arguments: Sequence[str]) -> bool:
    # /dev/stdin and its kin mean another file in another process.
    if not _IS_POSSIBLE or arguments[:1] != ["build"] or any("/dev/" in word for word in arguments):
        return False
    if os.environ.get("REPORTGEN_DEBUG"):
        return False
    if asked := os.environ.get("REPORTGEN_RESIDENT"):
        return asked == "1"
    return os.isatty(0) and os.isatty(1) and not os.environ.get("CI")


def address() -> Path:
    """Return the socket's path.

    It names the computer, as computers may share a home folder but not a socket.
    """
    return cache_folder() / "resident" / f"{socket.gethostname()[:60]}.socket"


def build(arguments: Sequence[str]) -> int | None:
    """Have the resident process build, and return the exit status, or None if the caller must build."""
    try:
        with suppress(FileNotFoundError, ConnectionRefusedError, _Stale):
            return _ask(arguments)
        _start()
        return _ask(arguments)
    except (OSError, _Stale):
        return None
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED


def stop() -> bool:
    """End the resident, and return whether there was one."""
    if not _IS_POSSIBLE:
        return False
    try:
        with _connected() as connection:
            connection.sendall(STOP)
            _wait_for_end(connection)
    except (FileNotFoundError, NotADirectoryError, PermissionError, ConnectionError):
        return False
    return True


class _Stale(Exception):
    """The resident process is out of date, and has given up its socket so that a new one can start."""


def identity() -> str:
    """Describe all that a process settles as it starts. The resident checks the libraries and our code."""
    import resource

    variables = sorted(pair for pair in os.environ.items() if pair[0] not in _VOLATILE)
    limits = [resource.getrlimit(getattr(resource, f"RLIMIT_{name}")) for name in ("AS", "FSIZE", "NOFILE")]
    os.umask(mask := os.umask(0))
    python = sys.executable, sys.version, _search_path()
    return ascii((python, variables, limits, mask, os.getgroups()))


def _search_path() -> list[str]:
    return [os.path.abspath(folder) for folder in sys.path]


def _ask(arguments: Sequence[str]) -> int | None:
    request = {
        "identity": identity(),
        "arguments": arguments,
        "folder": os.getcwd(),
        "variables": {**os.environ},
    }
    with _connected() as connection, connection.makefile("rb") as answers:
        socket.send_fds(connection, [BUILD], [1, 2])
        connection.sendall(json.dumps(request).encode() + b"\n")
        if (answer := answers.readline()) == STALE:
            raise _Stale
        if answer != READY:
            return None
        connection.settimeout(None)
        try:
            connection.sendall(GO)  # so a resident that answers too late builds nothing
            status = answers.readline()
        except KeyboardInterrupt:
            connection.shutdown(socket.SHUT_WR)
            with suppress(OSError):
                _wait_for_end(connection)
            raise
        return int(status) if status else None


def _wait_for_end(connection: socket.socket) -> None:
    connection.settimeout(4 * _PATIENCE)
    while connection.recv(64):
        pass


@contextmanager
def _connected() -> Iterator[socket.socket]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_PATIENCE)
        with _beside_socket() as name:
            connection.connect(name)
        yield connection


@contextmanager
def _beside_socket() -> Iterator[str]:
    """Enter the socket's folder and yield its name, since a socket's path may have only about 100 letters."""
    path = address()
    with chdir(path.parent):
        folder = os.stat(".")
        if folder.st_uid != os.getuid() or folder.st_mode & 0o077:
            raise PermissionError(f"others can reach {path.parent}")
        yield path.name


def _start() -> None:
    """Start a resident process. We open its socket for it, so that we need not wait until it is ready."""
    import subprocess

    for folder in cache_folder(), address().parent:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with _beside_socket() as name:
            Path(name).unlink(missing_ok=True)  # a resident that loses its address ends
            listener.bind(name)
            os.chmod(name, 0o600)
        listener.listen()
        subprocess.Popen(
            [sys.executable, "-c", _START, str(listener.fileno()), *_search_path()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )

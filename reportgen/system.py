"""What differs between operating systems and installers: ending a program, and installing a library."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_TASKKILL_SECONDS = 10


def kill_tree(pid: int) -> None:
    """End the leader of a process group, and everything that it started. On Windows this can fail."""
    if sys.platform == "win32":
        with suppress(OSError, subprocess.TimeoutExpired):
            nowhere = subprocess.DEVNULL
            command = ["taskkill", "/F", "/T", "/PID", str(pid)]
            subprocess.run(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=_TASKKILL_SECONDS)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def how_to_install(library: str) -> str:
    """Say how to install a library into this Python, since a bare `pip install` may belong to another."""
    python, home = _quoted(sys.executable), Path(sys.prefix)
    if (home / "pipx_metadata.json").exists():
        command = f"pipx inject {_quoted(home.name)} {library}"
    elif find_spec("pip") is None:  # as in all that uv makes
        command = f"uv pip install --python {python} {library}"
    else:
        needs_call_sign = sys.platform == "win32" and python != sys.executable
        command = f"{'& ' * needs_call_sign}{python} -m pip install {library}"
    return f"reportgen runs in the Python at {sys.executable}. To install {library} there, run:\n{command}"


def _quoted(word: str) -> str:
    """Quote one word of a command, for PowerShell on Windows and for `sh` elsewhere."""
    if sys.platform != "win32":
        return shlex.quote(word)
    is_plain = all(letter.isalnum() or letter in "\\:._-" for letter in word)
    return word if is_plain else "'" + word.replace("'", "''") + "'"

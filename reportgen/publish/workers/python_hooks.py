"""Reports what Python code reaches outside its process, as kernels/r/recording.R does for R.

The hooks cannot be removed, so they need a process that ends with the run.
"""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.util import source_from_cache
from typing import Any

from reportgen import resources
from reportgen.publish.cache.surroundings import EVERY_VARIABLE

_EVENTS = {
    **dict.fromkeys(["socket.connect", "socket.sendto", "socket.getaddrinfo"], "network"),
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"], "program"),
    **dict.fromkeys(["os.listdir", "os.scandir"], "listing"),
    "sqlite3.connect": "database",
    "open": "opening",
    "import": "import",
}


class PythonHooks:
    """Calls `note` with a kind of use and a name. `libraries` holds the folders of code that is installed."""

    def __init__(self, note: Callable[[str, str], None], libraries: tuple[str, ...]) -> None:
        self.is_on = True
        self._note = note
        self._libraries = libraries
        sys.addaudithook(self._on_event)
        for name in "stat", "lstat", "access":
            self._hook_probe(name)
        self._hook_variables()

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not (self.is_on and event in _EVENTS):
            return
        with suppress(TypeError, ValueError, OSError):  # such as a descriptor where a path may be
            match kind := _EVENTS[event]:
                case "network":
                    self._note(kind, "")
                case "program" if self._author_is_calling():
                    self._note(kind, "")
                case "listing" if self._author_is_calling():
                    self._note(kind, os.fsdecode(arguments[0] or "."))
                case "opening":
                    self._note_opening(os.fsdecode(arguments[0]), arguments[2])
                case "database":
                    path = os.fsdecode(arguments[0]).removeprefix("file:").partition("?")[0]
                    self._note("probe", path)
                    self._note("probe", f"{path}-wal")  # holds the latest rows while a writer has it open
                case "import" if self._is_authors(sys._getframe(1).f_code.co_filename):
                    # A module that is missing, or a library's, would give way to a new file of that name.
                    for folder in sys.path:
                        path = os.path.join(folder, *arguments[0].split("."))
                        self._note("probe", path)
                        self._note("probe", f"{path}.py")

    def _note_opening(self, path: str, flags: int) -> None:
        if "__pycache__" in path:
            self._note("read", source_from_cache(path))
            return
        if not flags & (os.O_TRUNC | os.O_EXCL):
            self._note("read", path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._note("write", path)

    def _hook_probe(self, name: str) -> None:
        """Wrap a function of `os` that asks about a file, since asking raises no audit event."""
        original = getattr(os, name)

        def probe(path: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_on and isinstance(path, str | os.PathLike):
                with suppress(OSError, ValueError):
                    self._note("probe", os.fsdecode(path))
            return original(path, *arguments, **options)

        for able in (
            os.supports_dir_fd,
            os.supports_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            able.update([probe] if original in able else [])
        setattr(os, name, probe)

    def _hook_variables(self) -> None:
        value_of, names_of = os._Environ.__getitem__, os._Environ.__iter__

        def look_up(variables: Any, name: Any) -> Any:
            if self.is_on and isinstance(name, str | bytes) and self._author_is_calling():
                self._note("variable", os.fsdecode(name))
            return value_of(variables, name)

        def go_through(variables: Any) -> Any:
            if self.is_on and self._author_is_calling():
                self._note("variable", EVERY_VARIABLE)
            return names_of(variables)

        os._Environ.__getitem__ = look_up  # type: ignore[method-assign]
        os._Environ.__iter__ = go_through  # type: ignore[method-assign]

    def _is_authors(self, file: str) -> bool:
        return file.startswith("<chunk") or (os.path.isabs(file) and not file.startswith(self._libraries))

    def _author_is_calling(self) -> bool:
        """Whether the author's code led to this call, and not our own or that of a library as it loads."""
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2))]
        for file in files:
            if file.startswith("<frozen importlib") or f"{os.sep}importlib{os.sep}" in file:
                return False
            if self._is_authors(file):
                return True
        ours = os.path.join(resources.PACKAGE, "")
        return not any(file.startswith(ours) for file in files)  # a thread that the author's code started

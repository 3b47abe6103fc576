"""Recording what an author's code reaches, so that its run can be reused while none of that changes.

Python tells us through its audit events, and R through kernels/r/recording.R. Neither sees what compiled code
opens, so a file that a string in the code names counts too. Recording cannot be undone: it needs a process
that ends with the run.
"""

import glob
import os
import re
import sys
import sysconfig
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.util import source_from_cache
from itertools import islice
from pathlib import Path
from typing import Any

from reportgen import resources
from reportgen.document import Document, Run
from reportgen.publish.cache.digests import file_digest, files_under, folder_digest
from reportgen.publish.cache.own_code import code_of, strings_in

_OBSTACLES = {"network": "uses the network", "program": "starts another program", "listing": "lists a folder"}
_EVENTS = {
    **dict.fromkeys(["socket.connect", "socket.sendto", "socket.getaddrinfo"], "network"),
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"], "program"),
    **dict.fromkeys(["os.listdir", "os.scandir"], "listing"),
    "sqlite3.connect": "probe",
    "open": "read",
}
# Modules that do such things in compiled code, where no event is raised.
_UNSEEN = {
    "network": re.compile(r"psycopg2?|pyodbc|pymssql|MySQLdb|oracledb|pycurl|curl_cffi|grpc"),
    "program": re.compile(r".*\.popen_\w+|rpy2"),
}
_ADDRESS = re.compile(r"(https?|ftps?|s3|gs|az|hf)://\S+")
_FILE_NAME = re.compile(r"[^*?<>|]*\.[A-Za-z]\w{0,7}")
_MOST_FILES = 2000  # in a folder that is hashed whole
_CODE_FILES = (".py", ".r", ".rmd", ".qmd")


class Recording:
    """Begins when it is created. `output` is the folder that the build writes."""

    def __init__(self, document: Document, output: Path) -> None:
        self._document = document
        self._output = _as_prefix(output)
        self._first_uses: dict[str, str] = {}  # of each path: "read", "write", or "probe" if it may be either
        self._written: set[str] = set()
        self._obstacles: set[str] = set()
        installed = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
        libraries: list[str | Path] = [
            *installed,
            sysconfig.get_path("stdlib"),
            resources.PACKAGE,
            resources.TEMPLATES,
        ]
        self._libraries = tuple(map(_as_prefix, libraries))  # whose versions are part of every key
        scratch: list[str | Path] = [tempfile.gettempdir(), resources.cache_folder(), "/dev", "/proc", "/sys"]
        self._ignored = (*self._libraries, *map(_as_prefix, scratch))
        handle, self._log = tempfile.mkstemp()
        self._began = os.fstat(handle).st_mtime_ns  # by the clock that stamps files
        os.close(handle)
        os.environ["REPORTGEN_RECORD"] = self._log
        self._is_on = True
        sys.addaudithook(self._hear)
        self._hear_of_stat()

    def finish(self, run: Run) -> Run:
        """The run with the files that it depends on, and whether those are all that it depends on."""
        self._is_on = False
        for line in Path(self._log).read_text("utf-8", "replace").splitlines():
            self._note(*line.split("\t", 1))
        os.unlink(self._log)
        folders = self._note_strings()
        self._obstacles |= {kind for kind, name in _UNSEEN.items() if any(map(name.fullmatch, sys.modules))}
        reasons = [reason for kind, reason in _OBSTACLES.items() if kind in self._obstacles]
        inputs: dict[str, str | None] = {}
        written: dict[str, str | None] = {}
        for folder, files in folders.items():
            if any(map(self._has_changed, [folder, *files])):
                written[folder] = "changed"
            elif not reasons:
                inputs[folder] = folder_digest(folder, Path(self._output))
        for path, use in self._first_uses.items():
            if path in run.inputs or os.path.isdir(path):
                continue
            seen = file_digest(path)
            if path.startswith(self._output):  # as an input, it could not be written
                reasons += ["uses a file in the output folder"] if seen else []
            elif use == "write":
                written[path] = seen
            elif path in self._written or (self._has_changed(path) and use == "probe"):
                written[path] = "changed"  # the next run may find something else there
            else:
                inputs[path] = "changed" if self._has_changed(path) else seen
        notices = [f"its code runs every time, in spite of `cache` or `freeze`: it {why}" for why in reasons]
        return replace(
            run,
            inputs={**inputs, **run.inputs},
            written=written,
            is_recorded=not reasons,
            notices=(*run.notices, *notices[:1]),
        )

    def _has_changed(self, path: str) -> bool:
        try:
            status = os.stat(path)
        except OSError:
            return False
        return (status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns) > self._began

    def _note(self, kind: str, path: str = "") -> None:
        if path and (path := os.path.abspath(path)) and (path + os.sep).startswith(self._ignored):
            return
        if kind in _OBSTACLES:
            self._obstacles.add(kind)
        elif path:
            if self._first_uses.setdefault(path, kind) == "probe" and kind == "read":
                self._first_uses[path] = kind
            if kind == "write":
                self._written.add(path)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not (self._is_on and (kind := _EVENTS.get(event))):
            return
        with suppress(TypeError, ValueError, OSError):  # such as a descriptor where a path may be
            if kind == "network":
                self._note(kind)
            elif kind in _OBSTACLES:
                if self._is_the_authors_doing():
                    self._note(kind, os.fsdecode(arguments[0] or ".") if kind == "listing" else "")
            elif event == "open":
                self._note_opening(os.fsdecode(arguments[0]), arguments[2])
            else:
                self._note(kind, os.fsdecode(arguments[0]))

    def _note_opening(self, path: str, flags: int) -> None:
        if "__pycache__" in path:
            self._note("read", source_from_cache(path))
            return
        if not flags & (os.O_TRUNC | os.O_EXCL):
            self._note("read", path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._note("write", path)

    def _hear_of_stat(self) -> None:
        """Asking whether a file exists raises no event."""
        original = os.stat

        def stat(path: Any, **options: Any) -> os.stat_result:
            if self._is_on and isinstance(path, str | os.PathLike):
                with suppress(OSError, ValueError):
                    self._note("probe", os.fsdecode(path))
            return original(path, **options)

        for supporting in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks:
            supporting.update([stat] if original in supporting else [])
        os.stat = stat

    def _is_the_authors_doing(self) -> bool:
        """As against ours, or that of a library as it loads."""
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2))]
        for file in files:
            if file.startswith("<frozen importlib") or f"{os.sep}importlib{os.sep}" in file:
                return False
            if file.startswith("<chunk") or (os.path.isabs(file) and not file.startswith(self._libraries)):
                return True
        return not any(file.startswith(_as_prefix(resources.PACKAGE)) for file in files)  # in a thread

    def _note_strings(self) -> dict[str, list[str]]:
        """Returns the named folders that may have been read whole, as a data set, with their files."""
        strings = strings_in("\n".join([*code_of(self._document), *self._code_read()]))
        if any(map(_ADDRESS.fullmatch, strings)):
            self._note("network")
        home = str(self._document.folder)
        folders = {home, *filter(os.path.isdir, _paths([home], strings))}
        for path in _paths(folders, strings):
            if os.path.isfile(path):
                self._note("probe", path)
        for path in _paths([home], filter(_FILE_NAME.fullmatch, strings)):
            self._note("probe", path)
        patterns = [text for text in strings if "*" in text and _FILE_NAME.fullmatch(text.replace("*", ""))]
        if any(next(glob.iglob(pattern, root_dir=home), None) for pattern in patterns):
            self._note("listing")
        return {
            folder: self._files_in(folder)
            for folder in map(os.path.abspath, folders)
            if self._is_unexplained(folder)
        }

    def _is_unexplained(self, folder: str) -> bool:
        """Whether we know of no file in the folder that the code wanted."""
        prefix = _as_prefix(folder)
        known = [str(self._document.path), _as_prefix(self._document.folder), *self._first_uses]
        return not prefix.startswith((*self._ignored, self._output)) and not any(
            path.startswith(prefix) for path in known
        )

    def _files_in(self, folder: str) -> list[str]:
        files = list(islice(files_under(folder, Path(self._output)), _MOST_FILES))
        if len(files) == _MOST_FILES:
            self._note("listing")
        return files

    def _code_read(self) -> Iterator[str]:
        for path, use in self._first_uses.items():
            if use == "read" and path.lower().endswith(_CODE_FILES):
                with suppress(OSError):
                    yield Path(path).read_text("utf-8", "replace")


def _paths(folders: Iterable[str], names: Iterable[str]) -> list[str]:
    # A "~" with no slash after it belongs to a formula.
    expanded = [os.path.expanduser(name) if name.startswith("~/") else name for name in names]
    return [os.path.join(folder, name) for name in expanded for folder in folders]


def _as_prefix(folder: str | Path) -> str:
    return os.path.join(os.path.abspath(folder), "")

"""Recording what an author's code reaches, so that its run can be reused while none of that changes.

The reports come from python_hooks.py and kernels/r/recording.R. Neither sees what compiled code opens, so the
files that strings in the code name count too.
"""

import os
import re
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from reportgen import resources
from reportgen.document import Document, Run
from reportgen.publish.cache.digests import file_digest, files_under, folder_digest
from reportgen.publish.cache.named_files import CODE_SUFFIXES, NamedFiles
from reportgen.publish.cache.own_code import code_of
from reportgen.publish.cache.surroundings import IS_FOLDER, MODIFIED, VARIABLE, surroundings_named_in
from reportgen.publish.workers.python_hooks import PythonHooks

_OBSTACLES = {"network": "uses the network", "program": "starts another program", "listing": "lists a folder"}
# Modules that do such things in compiled code, where no event is raised.
_UNSEEN = {
    "network": re.compile(r"psycopg2?|pyodbc|pymssql|MySQLdb|oracledb|pycurl|curl_cffi|grpc"),
    "program": re.compile(r".*\.popen_\w+|rpy2"),
}
_FILE_TIMES = re.compile(r"mtime|getctime|st_ctime|file[._]info")
_LARGEST_REWRITTEN = 20 * 10**6  # bytes
_MOST_FILES = 2000  # in a folder that is hashed whole


class Recording:
    """Records from the moment it is created. `output` is the folder that the build writes."""

    def __init__(self, document: Document, output: Path) -> None:
        self._document = document
        self._output = _as_prefix(output)
        self._first_uses: dict[str, str] = {}  # of each path: "read", "write", or "probe" if it may be either
        self._written: set[str] = set()
        self._obstacles: set[str] = set()
        self._surroundings: set[str] = set()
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
        self._before = self._digests_of_named_files()
        self._hooks = PythonHooks(self._note, self._libraries)

    def finish(self, run: Run) -> Run:
        """Return the run with everything that it depends on, and with whether it may be reused."""
        self._hooks.is_on = False
        for line in Path(self._log).read_text("utf-8", "replace").splitlines():
            self._note(*line.split("\t", 1))
        os.unlink(self._log)
        code = "\n".join([*code_of(self._document), *self._code_read()])
        folders = self._note_strings(code)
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
            if os.path.isdir(path):
                self._surroundings.update(
                    [] if (path + os.sep).startswith(self._output) else [IS_FOLDER + path]
                )
                continue
            if _FILE_TIMES.search(code):
                self._surroundings.add(MODIFIED + path)
            if path in run.inputs:
                continue
            seen = file_digest(path)
            if path.startswith(self._output):  # as an input, it could not be written
                reasons += ["uses a file in the output folder"] if seen else []
            elif use == "write":
                written[path] = seen
            elif path in self._written or (self._has_changed(path) and use == "probe"):
                # The code may have read what it replaced, so the run repeats only if the bytes are the same.
                written[path] = seen if seen == self._before.get(path) else "changed"
            else:
                inputs[path] = "changed" if self._has_changed(path) else seen
        notices = [f"its code runs every time, in spite of `cache` or `freeze`: it {why}" for why in reasons]
        return replace(
            run,
            inputs={**inputs, **run.inputs},
            written=written,
            surroundings=tuple(sorted(self._surroundings | surroundings_named_in(code))),
            is_recorded=not reasons,
            notices=(*run.notices, *notices[:1]),
        )

    def _has_changed(self, path: str) -> bool:
        try:
            status = os.stat(path)
        except OSError:
            return False
        return (status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns) > self._began

    def _digests_of_named_files(self) -> dict[str, str | None]:
        """Hash the small files that the code may be about to write again."""
        named = NamedFiles("\n".join(code_of(self._document)), str(self._document.folder))
        files = filter(os.path.isfile, named.in_full() | named.in_part())
        return {path: file_digest(path) for path in files if os.path.getsize(path) <= _LARGEST_REWRITTEN}

    def _note(self, kind: str, path: str = "") -> None:
        """Note one use. For the kind "variable", `path` is the name of an environment variable."""
        if kind == "variable":
            self._surroundings.add(VARIABLE + path)
            return
        if path and (path := os.path.abspath(path)) and (path + os.sep).startswith(self._ignored):
            return
        if kind in _OBSTACLES:
            self._obstacles.add(kind)
        elif path:
            if self._first_uses.setdefault(path, kind) == "probe" and kind == "read":
                self._first_uses[path] = kind
            if kind == "write":
                self._written.add(path)

    def _note_strings(self, code: str) -> dict[str, list[str]]:
        """Note what the code's strings name. Return the files of each folder that it may read whole."""
        named = NamedFiles(code, str(self._document.folder))
        if named.has_address:
            self._note("network")
        if named.has_pattern:
            self._note("listing")
        for path in named.in_full() | named.in_part(self._first_uses):
            self._note("probe", path)
        return {folder: self._files_in(folder) for folder in named.folders if self._is_unexplained(folder)}

    def _is_unexplained(self, folder: str) -> bool:
        """Whether the code names this folder without being seen to use any file in it."""
        prefix = _as_prefix(folder)
        known = [
            str(self._document.path),
            _as_prefix(self._document.folder),
            *filter(os.path.isfile, self._first_uses),
        ]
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
            if use == "read" and path.lower().endswith(CODE_SUFFIXES):
                with suppress(OSError):
                    yield Path(path).read_text("utf-8", "replace")


def _as_prefix(folder: str | Path) -> str:
    return os.path.join(os.path.abspath(folder), "")

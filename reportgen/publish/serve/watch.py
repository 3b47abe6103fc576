"""Waiting for a file to be saved.

We look at the few files that matter many times a second. Unlike a system's notifications, that works the same
for a file that is saved by renaming, that does not exist yet, or that is on a network drive.
"""

import os
import time
from collections.abc import Iterable, Set
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from reportgen import folders
from reportgen.publish.cache.digests import file_digest, files_under

Stamps: TypeAlias = dict[str, object]

_PAUSE = 0.02
_MOST_FILES = 2000  # in one watched folder


class Watcher:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._seen: Stamps = {}
        self._since = time.time_ns()
        self._rewritten: dict[str, str | None] = {}  # during the last build

    def wait(self, names: Iterable[str]) -> Set[str]:
        """Wait until some of these files and folders have changed since the last wait, and return those."""
        paths = [name for name in names if os.path.isabs(name)]
        now = self._stamps(paths)
        # A file that the last build was the first to name may have been saved again while it ran.
        seen = {path: self._seen.get(path, "edited" if self._is_newer(path) else now[path]) for path in paths}
        # A document's code may write one of its own inputs. The same bytes twice running are not an edit.
        rewritten = {path: file_digest(path) for path in paths if now[path] != seen[path]}
        seen |= {
            path: now[path] for path, new in rewritten.items() if new and self._rewritten.get(path) == new
        }
        self._rewritten = rewritten
        previous, pause = seen, _PAUSE
        while now == seen or now != previous:  # the second: an editor is still writing
            time.sleep(pause)
            start = time.monotonic()
            previous, now = now, self._stamps(paths)
            pause = max(_PAUSE, 10 * (time.monotonic() - start))  # a large folder must not keep a core busy
        self._seen, self._since = now, time.time_ns()
        return {path for path in paths if now[path] != seen[path]}

    def _is_newer(self, path: str) -> bool:
        # A file that is renamed into place keeps its time of modification, so its time of change counts too.
        times = (moment for _, stamp in self._stamp(path) if stamp for moment in stamp[:2])
        return any(self._since <= moment <= time.time_ns() for moment in times)

    def _stamps(self, paths: Iterable[str]) -> Stamps:
        return {path: self._stamp(path) for path in paths}

    def _stamp(self, path: str) -> list[tuple[str, tuple[int, ...] | None]]:
        files = islice(files_under(path, self._output), _MOST_FILES) if os.path.isdir(path) else [path]
        return [(file, _status(file)) for file in files]


def _status(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path.removesuffix(folders.LISTING))  # a folder changes with its list of files
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

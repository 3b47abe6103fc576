"""What we have written into an output folder, so that we never remove or mistake anything else.

A folder of keys, of variants or of a course carries its manifest, which so outlives the cache. Names are kept
as hashes: the folder may be published, and must not list the students. Other folders' manifests are cached.
"""

import json
import os
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from reportgen.publish.cache.digests import digest_of, file_digest
from reportgen.publish.cache.store import Cache

NAME = ".reportgen-files"


@dataclass(frozen=True)
class Entry:
    """The files of one document."""

    kind: Literal["document", "variants", "course"]
    solutions: bool
    edition: str  # the hash of what they were built from
    files: dict[str, str]  # the hash of each one's content, by the code of its name


def code(name: str) -> str:
    return digest_of(name)[:20]


class Manifest:
    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder = folder
        self._cache = cache
        self._key = "manifest", os.path.realpath(folder)
        self._carried = (folder / NAME).is_file()
        try:
            text = (folder / NAME).read_bytes() if self._carried else cache.load(self._key)
            self.entries = {stem: Entry(**entry) for stem, entry in json.loads(text).items()}
        except (OSError, ValueError, TypeError, AttributeError):
            self.entries = {}

    def enter(self, stem: str, entry: Entry) -> None:
        """A file belongs to the document that wrote it last."""
        for other in self.entries.values():
            for name in other.files.keys() & entry.files.keys():
                del other.files[name]
        self.entries[code(stem)] = entry

    def save(self, drafts: Path) -> None:
        text = json.dumps({stem: asdict(entry) for stem, entry in self.entries.items()}, sort_keys=True)
        if self._carried or any(
            entry.solutions or entry.kind != "document" for entry in self.entries.values()
        ):
            (drafts / NAME).write_text(text, encoding="ascii")
            (drafts / NAME).replace(self._folder / NAME)
        else:
            self._cache.store(self._key, text)

    def present(self, codes: Collection[str]) -> dict[str, Path]:
        """The files in the folder, or in one directly inside it, whose names have these codes."""
        if not codes:
            return {}
        paths = [*self._folder.glob("*"), *self._folder.glob("*/*")]
        by_code = {code(path.relative_to(self._folder).as_posix()): path for path in paths}
        return {name: path for name, path in by_code.items() if name in codes}

    def untouched(self, files: dict[str, str]) -> list[Path]:
        """Those of an entry's `files` that still hold the bytes we wrote."""
        return sorted(path for name, path in self.present(files).items() if file_digest(path) == files[name])

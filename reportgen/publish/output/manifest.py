"""The list of what we have written into an output folder, so that we replace and remove nothing else.

The folder may be published, and must name neither students nor sources, so the list holds only hashes.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal, TypeAlias

from reportgen.publish.cache.digests import digest_of
from reportgen.publish.names import INDEX, MANIFEST, is_course
from reportgen.render.site import SEARCH_INDEX

FORMAT = 2
_HINT = 2  # digits of a folder's hash: enough to steer a search, and too few to confirm a guess

Kind: TypeAlias = Literal["document", "variants", "course"]


@dataclass(frozen=True)
class ManifestEntry:
    """The files of one document."""

    kind: Kind
    solutions: bool
    made_from: str  # the hash of their inputs; empty for files that were found in a folder without a list
    files: dict[str, str]  # the hash of each one's content, by the hash of its name
    folders: list[str] = field(default_factory=list)  # the hashes of the subfolders that hold them
    source: list[str] = field(default_factory=list)  # see `Manifest.route_to`; empty where it is unknown
    profiles: str = ""  # the hash of the names given to --profile


def name_hash(name: str) -> str:
    """Return the short hash that the manifest holds in place of a name."""
    return digest_of(name)[:20]


def folder_hashes(names: Iterable[str]) -> list[str]:
    return sorted({name_hash(str(parent)) for name in names for parent in PurePosixPath(name).parents[:-1]})


@dataclass
class Manifest:
    folder: Path
    entries: dict[str, ManifestEntry]  # by the hash of each document's stem

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """Read a folder's manifest.

        Return None if it has none, or one that is damaged or of another format.
        """
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads((folder / MANIFEST).read_bytes())
            if stored["format"] == FORMAT:
                return cls(
                    folder, {stem: ManifestEntry(**entry) for stem, entry in stored["documents"].items()}
                )
        return None

    def content(self) -> bytes:
        documents = {stem: vars(entry) for stem, entry in self.entries.items()}
        return json.dumps({"format": FORMAT, "documents": documents}, sort_keys=True).encode() + b"\n"

    def owner(self, name: str) -> ManifestEntry | None:
        wanted = name_hash(name)
        return next((entry for entry in self.entries.values() if wanted in entry.files), None)

    def enter(self, stem: str, entry: ManifestEntry) -> None:
        """Record a document's files, and take them from any other document that wrote them before."""
        for key, other in list(self.entries.items()):
            if other.files.keys() & entry.files.keys():
                left = {name: seen for name, seen in other.files.items() if name not in entry.files}
                self.entries[key] = replace(other, files=left)
                if not left:
                    del self.entries[key]
        self.entries[name_hash(stem)] = entry

    def present(self, entry: ManifestEntry, without: Collection[str] = ()) -> list[str]:
        """List an entry's files that are still in the folder, except those whose hash is in `without`."""
        hashes = entry.files.keys() - without
        return (
            [name for name in self._names("", entry.folders) if name_hash(name) in hashes] if hashes else []
        )

    def _names(self, prefix: str, folders: Collection[str]) -> Iterator[str]:
        for name in (prefix + name for name in _listing(self.folder / prefix)):
            if name_hash(name) in folders:
                yield from self._names(f"{name}/", folders)
            else:
                yield name

    def course(self, near: Path) -> Path | None:
        """The course that the folder holds, if it can still be found."""
        # A course's own files go by the name of its search index where a chapter is its front page.
        entries = filter(None, (self.entries.get(name_hash(stem)) for stem in (SEARCH_INDEX, INDEX)))
        sources = (self.follow(entry.source, near) for entry in entries if entry.kind == "course")
        return next((source for source in sources if source and is_course(source)), None)

    def route_to(self, source: Path) -> list[str]:
        """Encode the path from the folder to a document: a short hash for each step, then the hash of the
        whole.

        It is relative, so it holds when a project is moved, and only the author's own disk can spell it out.
        """
        path = source.parent.resolve() / source.name
        with suppress(ValueError):  # Windows has no relative path to another drive
            path = Path(os.path.relpath(path, self.folder.resolve()))
        return [
            *(name_hash(step.as_posix())[:_HINT] for step in path.parents[-2::-1]),
            name_hash(path.as_posix()),
        ]

    def follow(self, route: Sequence[str], near: Path) -> Path | None:
        """Find the document that a route leads to, if it is still there.

        The drive of `near` is searched too.
        """
        start = self.folder.resolve()
        paths = [Path(), Path(near.resolve().anchor)]
        for hint in route:
            steps = (path / name for path in paths for name in ["..", *_listing(start / path)])
            paths = [step for step in steps if name_hash(step.as_posix()).startswith(hint)]
        return Path(os.path.normpath(start / paths[0])) if route and paths else None


def _listing(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []

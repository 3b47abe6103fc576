"""What a build may do in its output folder: replace and remove its own files, and nothing else."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.document.files import short_path
from reportgen.errors import ReportError
from reportgen.publish.cache.digests import file_digest
from reportgen.publish.cache.store import Cache
from reportgen.publish.names import MANIFEST, is_course, is_same_path
from reportgen.publish.output.bundle import Bundle
from reportgen.publish.output.manifest import Kind, Manifest, ManifestEntry, folder_hashes, name_hash
from reportgen.publish.output.swap import swapping

_ELSEWHERE = "Choose another folder with -o."
_OWN_FOLDER = "a --solutions build needs a folder of its own"
_MOST_NAMED = 4


@dataclass(frozen=True)
class Delivery:
    """A document's finished files, and what the manifest should say of them."""

    source: Path
    stem: str
    kind: Kind
    solutions: bool
    profiles: Sequence[str]
    made_from: str  # the hash of their inputs
    bundle: Bundle
    chapters: Collection[str] | None = None  # with a course's index: the stems of all its chapters


class OutputFolder:
    """Writes into the output folder.

    `inputs` names all that this build reads, and grows as the build goes on.
    """

    def __init__(self, folder: Path, cache: Cache, inputs: Collection[str]) -> None:
        self._folder = folder
        self._cache = cache
        self._inputs = inputs

    def manifest(self) -> Manifest:
        with self._explained():
            if found := Manifest.read(self._folder):
                return found
            if not self._folder.is_dir() or not any(self._folder.glob("[!.]*")):
                return Manifest(self._folder, {})
            from reportgen.publish.output.adoption import adopted

            return adopted(self._folder, self._cache)

    def check(self, delivery: Delivery) -> None:
        """Raise what `write` would refuse."""
        with self._explained():
            self._admitted(delivery, self.manifest())

    def write(self, delivery: Delivery) -> list[str]:
        """Write a document's files and remove those that they outdate. Returns the console's notes."""
        with self._explained(), swapping(self._folder) as swap:
            manifest = self.manifest()
            old, new = self._admitted(delivery, manifest)
            earlier = {name: old.files[name_hash(name)] for name in manifest.present(old, without=new.files)}
            outdated = dict(earlier) if old.made_from != new.made_from else {}
            outdated |= _drop_former_chapters(manifest, delivery, new)
            untouched = [name for name, seen in outdated.items() if file_digest(self._folder / name) == seen]
            inputs = self._inputs_among(untouched)
            removed = [name for name in untouched if name not in inputs]
            kept = {name: seen for name, seen in earlier.items() if name not in removed}
            files = new.files | {name_hash(name): seen for name, seen in kept.items()}
            folders = folder_hashes([*delivery.bundle.digests, *kept])
            manifest.enter(delivery.stem, replace(new, files=files, folders=folders))
            # In this order, a build that is killed at any point leaves no file that the manifest lacks.
            for name in removed:
                swap.remove(name)
            swap.write(MANIFEST, manifest.content())
            for name in delivery.bundle.digests:
                swap.write(name, delivery.bundle.content(name))
            swap.commit()
        notes = [f"removed {self._listed(removed)}, which {_was(removed)} out of date"] if removed else []
        if edited := [name for name in outdated if name not in untouched]:
            notes.append(f"left {self._listed(edited)}, which {_was(edited)} edited and may be out of date")
        if old.files and _is_another_document(old, new):
            notes.append("replaced the files of a document of this name that was built from another place")
        return notes

    def _admitted(self, delivery: Delivery, manifest: Manifest) -> tuple[ManifestEntry, ManifestEntry]:
        """Return the document's manifest entries before and after.

        Raise if writing would lose or leak something.
        """
        digests = delivery.bundle.digests
        files = {name_hash(name): seen for name, seen in digests.items()}
        route = manifest.route_to(delivery.source)
        profiles = name_hash(",".join(delivery.profiles)) if delivery.profiles else ""
        new = ManifestEntry(delivery.kind, delivery.solutions, delivery.made_from, files, [], route, profiles)
        old = manifest.entries.get(name_hash(delivery.stem), replace(new, files={}))
        owners = {name: manifest.owner(name) for name in digests if os.path.lexists(self._folder / name)}
        if found := self._inputs_among(owners):
            raise ReportError(
                f"writing {self._listed(found)} would overwrite an input of this build", _ELSEWHERE
            )
        if found := [name for name in owners if (self._folder / name).is_dir()]:
            raise ReportError(f"cannot write {self._listed(found)}: a folder has that name", _ELSEWHERE)
        self._refuse_mixing(manifest, old, new, owners)
        self._refuse_namesake(manifest, old, new, delivery.source)
        if is_course(delivery.source):
            self._refuse_second_course(manifest, delivery.source)
        changing = [name for name in owners if file_digest(self._folder / name) != digests[name]]
        if found := [name for name in changing if not owners[name]]:
            raise ReportError(
                f"this build would overwrite {self._listed(found)}, which reportgen has no record of writing",
                f"Move or delete {_it(found)}, or choose another folder with -o.",
            )
        # An adopted file has no `made_from`, and its owner is only a guess, so it may be replaced.
        for owner in filter(None, map(owners.get, changing)):
            if owner is not old and owner.made_from and not owner.kind == new.kind == "course":
                theirs = [name for name in changing if owners[name] is owner]
                raise self._taken(theirs, manifest.follow(owner.source, delivery.source))
        return old, new

    def _refuse_mixing(
        self,
        manifest: Manifest,
        old: ManifestEntry,
        new: ManifestEntry,
        owners: dict[str, ManifestEntry | None],
    ) -> None:
        """Refuse to share a name with a build for other readers, who would then get this one."""
        others = {name: owner for name, owner in owners.items() if owner and not _same_readers(owner, new)}
        if not _same_readers(old, new):
            others |= dict.fromkeys(manifest.present(old), old)
        for name, other in others.items():
            if other.solutions == new.solutions:
                why = "was built for other readers: each --profile needs a folder of its own"
            elif new.solutions:
                why = "is not part of this key, and students may see it: " + _OWN_FOLDER
            else:
                why = "is part of a key: " + _OWN_FOLDER
            fix = f"Choose another folder with -o, or delete {self._listed(list(others))}."
            raise ReportError(f"{self._folder / name} {why}", fix)

    def _refuse_namesake(
        self, manifest: Manifest, old: ManifestEntry, new: ManifestEntry, source: Path
    ) -> None:
        """Refuse to replace the files of another document with the same stem, unless that one is gone."""
        if not _is_another_document(old, new):
            return
        other = manifest.follow(old.source, source)
        if other and not is_same_path(other, source) and (found := manifest.present(old)):
            raise self._taken(found, other)

    def _refuse_second_course(self, manifest: Manifest, source: Path) -> None:
        if (other := manifest.course(source)) and not is_same_path(other, source):
            pages = [entry for entry in manifest.entries.values() if entry.kind == "course"]
            if found := [name for entry in pages for name in manifest.present(entry)]:
                raise self._taken(found, other)

    def _taken(self, names: Sequence[str], owner: Path | None) -> ReportError:
        whose = short_path(owner) if owner else "another document"
        return ReportError(
            f"this build would replace {self._listed(names)}, which {_was(names)} written for {whose}",
            f"Give each document a folder of its own with -o, or delete {_it(names)} first.",
        )

    def _inputs_among(self, names: Iterable[str]) -> list[str]:
        if not (existing := [name for name in names if (self._folder / name).is_file()]):
            return []
        inputs = {_file_id(path) for path in self._inputs if os.path.isfile(path)}
        return [name for name in existing if _file_id(self._folder / name) in inputs]

    def _listed(self, names: Sequence[str]) -> str:
        paths = [str(self._folder / name) for name in names]
        return (
            ", ".join(paths) if len(paths) <= _MOST_NAMED else f"{paths[0]} and {len(paths) - 1} more files"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            named = [Path(name) for name in (error.filename, error.filename2) if isinstance(name, str | Path)]
            files = [path for path in named if path.is_file() and path != self._folder]
            if file := next((path for path in files if not path.parent.name.startswith(".reportgen")), None):
                raise ReportError(
                    f"cannot replace {file}: {error.strerror}. No file of this document was changed",
                    "If it is open in another program, such as Excel, close it there and build again.",
                ) from error
            raise ReportError(
                f"cannot write into {self._folder}: {error.strerror}",
                "Check that it is a folder you may write in and that the disk has room, "
                "or choose another folder with -o.",
            ) from error


def _drop_former_chapters(manifest: Manifest, delivery: Delivery, index: ManifestEntry) -> dict[str, str]:
    """Take chapters that a course no longer lists out of the manifest, and return their files' hashes."""
    if delivery.chapters is None:
        return {}
    current = set(map(name_hash, [delivery.stem, *delivery.chapters]))
    former = [
        manifest.entries.pop(stem)
        for stem, entry in list(manifest.entries.items())
        if entry.kind == "course" and _same_readers(entry, index) and stem not in current
    ]
    return {
        name: entry.files[name_hash(name)]
        for entry in former
        for name in manifest.present(entry, index.files)
    }


def _is_another_document(old: ManifestEntry, new: ManifestEntry) -> bool:
    """Whether the old files came from another source.

    Within a course, the course decides who has which page.
    """
    elsewhere = old.source not in ([], new.source)
    return elsewhere and old.made_from != new.made_from and not old.kind == new.kind == "course"


def _same_readers(old: ManifestEntry, new: ManifestEntry) -> bool:
    """Whether both were built for the same readers.

    An adopted file has no known profile, so it matches any.
    """
    return old.solutions == new.solutions and (old.profiles == new.profiles or not old.made_from)


def _file_id(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _was(names: Sequence[str]) -> str:
    return "was" if len(names) == 1 else "were"


def _it(names: Sequence[str]) -> str:
    return "it" if len(names) == 1 else "them"

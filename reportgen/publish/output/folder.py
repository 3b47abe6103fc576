"""Writing a document's files: all of them or none, each one whole, and never over something precious."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from reportgen.errors import ReportError
from reportgen.publish.cache.digests import file_digest
from reportgen.publish.cache.store import Cache
from reportgen.publish.output.bundle import Bundle
from reportgen.publish.output.manifest import Entry, Manifest, code

_DRAFTS = ".reportgen-drafts-"
_ELSEWHERE = "Choose another folder with -o."


class OutputFolder:
    """`inputs` names everything that this build reads, and grows as the build learns more."""

    def __init__(self, folder: Path, cache: Cache, inputs: Collection[str]) -> None:
        self._folder = folder
        self._cache = cache
        self._inputs = inputs

    def write(self, stem: str, bundle: Bundle, entry: Entry, source: Path) -> list[Path]:
        """Write a document's files. Returns those of its earlier files that were out of date, and removed."""
        with self._opened() as (manifest, drafts):
            old = manifest.entries.get(code(stem), replace(entry, files={}))
            self._refuse_inputs(bundle.digests)
            self._refuse_mixing(manifest, old, entry, bundle.digests)
            self._refuse_sources(old, bundle.digests, source)
            for number, name in enumerate(bundle.digests):
                (drafts / str(number)).write_bytes(bundle.content(name))
            earlier = {name: seen for name, seen in old.files.items() if name not in entry.files}
            current = (old.edition, old.solutions) == (entry.edition, entry.solutions)
            # In this order, a build that is killed at any point leaves no file that the manifest lacks.
            removed = [] if current else self._remove(manifest.untouched(earlier))
            manifest.enter(stem, replace(entry, files=entry.files | (earlier if current else {})))
            manifest.save(drafts)
            for number, name in enumerate(bundle.digests):
                (self._folder / name).parent.mkdir(exist_ok=True)
                (drafts / str(number)).replace(self._folder / name)
            return removed

    def keep_only_chapters(self, stems: Iterable[str], solutions: bool) -> list[Path]:
        """Remove the files of a course's former chapters, and return them."""
        kept = set(map(code, stems))
        with self._opened() as (manifest, drafts):
            former = [
                stem
                for stem, entry in manifest.entries.items()
                if (entry.kind, entry.solutions) == ("course", solutions) and stem not in kept
            ]
            removed = self._remove(
                [path for stem in former for path in manifest.untouched(manifest.entries.pop(stem).files)]
            )
            manifest.save(drafts)
            return removed

    @contextmanager
    def _opened(self) -> Iterator[tuple[Manifest, Path]]:
        """The manifest and a folder for drafts, with other builds kept waiting."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with ExitStack() as stack:
                if _lock(self._folder, stack):
                    for abandoned in self._folder.glob(f"{_DRAFTS}*"):  # by a build that was killed
                        shutil.rmtree(abandoned, ignore_errors=True)
                drafts = stack.enter_context(tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=self._folder))
                yield Manifest(self._folder, self._cache), Path(drafts)
        except OSError as error:
            raise ReportError(
                f"cannot write {error.filename2 or f'into {self._folder}'}: {error.strerror}",
                "Check that it is a folder you may write in, that the disk has room and that no other "
                "program has the file open, or choose another folder with -o.",
            ) from error

    def _inputs_among(self, paths: Iterable[Path]) -> list[Path]:
        if not (existing := [path for path in paths if path.is_file()]):
            return []
        inputs = {_file_id(name) for name in self._inputs if os.path.isfile(name)}
        return [path for path in existing if _file_id(path) in inputs]

    def _refuse_inputs(self, names: Collection[str]) -> None:
        paths = [self._folder / name for name in names]
        if found := self._inputs_among(paths):
            raise ReportError(f"writing {found[0]} would overwrite an input of this build", _ELSEWHERE)
        if found := [path for path in paths if path.is_dir()]:
            raise ReportError(f"cannot write {found[0]}: a folder has that name", _ELSEWHERE)

    def _refuse_mixing(self, manifest: Manifest, old: Entry, new: Entry, names: Collection[str]) -> None:
        """A key and a student build never share a name, so publishing one cannot publish the other."""
        taken = [name for name in names if (self._folder / name).exists()]
        if new.solutions:
            # Student builds may have left no manifest, so a key replaces only what is known to be its own.
            own = old.files if old.solutions else {}
            found = [self._folder / name for name in taken if code(name) not in own]
        else:
            keys = {name for entry in manifest.entries.values() if entry.solutions for name in entry.files}
            found = [self._folder / name for name in taken if code(name) in keys]
        if old.solutions != new.solutions:
            found += manifest.present(old.files).values()
        if found:
            what = "is not part of this key, and students may see it" if new.solutions else "is part of a key"
            raise ReportError(
                f"{found[0]} {what}: a --solutions build needs a folder of its own",
                "Choose another folder with -o, or delete that file.",
            )

    def _refuse_sources(self, old: Entry, digests: Mapping[str, str], source: Path) -> None:
        """Beside a document, a script or table of the same name may be the author's, and read by its code."""
        if not self._folder.samefile(source.parent):
            return
        for name, new in digests.items():
            path = self._folder / name
            printed = path.suffix in (".html", ".pdf")
            if not printed and code(name) not in old.files and file_digest(path) not in (None, new):
                raise ReportError(
                    f"writing {path} would overwrite a file beside the document that may be your own",
                    "Choose another folder with -o, or delete that file.",
                )

    def _remove(self, paths: list[Path]) -> list[Path]:
        inputs = self._inputs_among(paths)
        removed = [path for path in paths if path not in inputs]
        for path in removed:
            path.unlink(missing_ok=True)
            if path.parent != self._folder:
                with suppress(OSError):
                    path.parent.rmdir()
        return removed


def _file_id(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Hold the folder until `stack` closes. Windows and some network drives cannot; files stay whole."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
            return True
    return False

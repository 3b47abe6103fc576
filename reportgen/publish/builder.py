"""The start of every build. It skips what is unchanged before anything slow is imported."""

import os
from collections.abc import Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reportgen.errors import Location, ReportError
from reportgen.publish.cache import Cache
from reportgen.publish.console import Console
from reportgen.publish.digests import environment
from reportgen.publish.options import Options, Outcome
from reportgen.publish.records import Record, Records

if TYPE_CHECKING:
    from reportgen.publish.pool import Pool

INDEX = "index"


class Builder:
    """Builds documents, as often as asked. One that is `lasting` keeps its workers ready in between."""

    def __init__(self, options: Options, console: Console, *, lasting: bool = False) -> None:
        self._options = options
        self._console = console
        self._lasting = lasting
        self._cache = Cache()
        self._environment = environment()
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()
        self._console.close()

    def build(self, paths: Sequence[Path], edited: Set[str] | None = None) -> Outcome:
        # A watcher's first build skips nothing, so that it leaves everything loaded for the first edit.
        first_watch = self._lasting and edited is None
        records = Records(self._options, self._cache, self._environment, edited, distrust=first_watch)
        paths = list({os.path.abspath(path): path for path in paths}.values())
        refused = clashes(paths)
        fresh = {path: record for path in paths if path not in refused and (record := records.fresh(path))}
        stale = [path for path in paths if path not in refused and path not in fresh]
        tally = Tally(self._options, self._console)
        for path, error in refused.items():
            tally.failed(path, error)
        for path, record in fresh.items():
            tally.unchanged(path, record)
        if stale:
            pool = self._start_pool(stale)
            from reportgen.publish.batch import Batch
            from reportgen.publish.stale import build_stale

            build_stale(stale, Batch(records, pool, tally))
            self._cache.trim()
        self._console.close()
        return tally.outcome

    def _start_pool(self, paths: Sequence[Path]) -> "Pool":
        from reportgen.publish.pool import Pool

        self._pool = self._pool or Pool(lasting=self._lasting)
        # Workers import while we are still parsing. A spec, unlike a literate file, nearly always has data.
        specs = any(path.suffix.lower() in (".yaml", ".yml") and stem_of(path) != INDEX for path in paths)
        self._pool.prepare({"numerics"} if specs else set(), len(paths))
        return self._pool


class Tally:
    """Notes what became of each document, on the console and in the outcome."""

    def __init__(self, options: Options, console: Console) -> None:
        self.outcome = Outcome()
        self.console = console
        self.writers: dict[str, Path] = {}  # the document that each output name, case-folded, is taken by
        self._folder = options.folder

    def failed(self, path: Path, error: ReportError) -> None:
        self.outcome.errors[path] = error
        self.outcome.inputs.add(os.path.abspath(path))
        self.console.error(error)

    def unchanged(self, path: Path, record: Record) -> None:
        self._add(path, record)
        if not self.console.watching:
            self.console.say(f"{path}: up to date")

    def built(self, path: Path, record: Record, notes: Sequence[str]) -> None:
        self._add(path, record)
        names = [str(self._folder / name) for name in record.outputs]
        listed = ", ".join(names) if len(names) <= 6 else f"{names[0]} and {len(names) - 1} more files"
        self.console.say(f"{path}: wrote {listed}" if names else f"{path}: done", *notes)

    def _add(self, path: Path, record: Record) -> None:
        self.outcome.inputs.update(record.inputs)
        self.outcome.files += [self._folder / name for name in record.outputs]
        self.writers.update((name.casefold(), path) for name in record.outputs)


def is_course(path: Path) -> bool:
    return path.name.lower() in ("course.yaml", "course.yml")


def stem_of(path: Path) -> str:
    """The name of a document's page."""
    return INDEX if is_course(path) else path.stem


def clashes(paths: Sequence[Path]) -> dict[Path, ReportError]:
    """An error for each document whose page has another's name, as a case-blind file system sees it."""
    sharing: dict[str, list[Path]] = {}
    for path in paths:
        sharing.setdefault(stem_of(path).casefold(), []).append(path)
    return {
        path: same_file(path, group[path == group[0]], f"{stem_of(path)}.*")
        for group in sharing.values()
        for path in group
        if len(group) > 1
    }


def same_file(path: Path, other: Path, name: str) -> ReportError:
    if os.path.abspath(path) == os.path.abspath(other):
        fix = "Name it once. Building a course builds its chapters."
        return ReportError(f"this document would write the same file twice, {name}", fix, Location(str(path)))
    return ReportError(
        f"{path} and {other} would both write the same file, {name}",
        "Rename one of them, or build them into different folders with -o.",
        Location(str(path)),
    )

"""The start of every build. It skips what is unchanged before anything slow is imported."""

import os
from collections.abc import Sequence, Set
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reportgen.publish.cache.digests import installation_digest
from reportgen.publish.cache.history import History
from reportgen.publish.cache.store import Cache
from reportgen.publish.console import Console
from reportgen.publish.names import INDEX, clashes, stem_of
from reportgen.publish.options import BuildResult, Options
from reportgen.publish.tally import Tally

if TYPE_CHECKING:
    from reportgen.publish.drafts import Drafts
    from reportgen.publish.workers.pool import Pool

IDLE_SECONDS = 600  # after which workers that were kept for another build end


class Standby:
    """The workers, started when first needed. If `lasting`, they are kept ready for many builds."""

    def __init__(self, *, lasting: bool = True) -> None:
        self.installation = installation_digest()  # the one that they were started from
        self._lasting = lasting
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def pool(self) -> "Pool":
        from reportgen.publish.workers.pool import Pool

        self._pool = self._pool or Pool(lasting=self._lasting)
        return self._pool

    def rest(self) -> None:
        """Stop any documents that are still running after a failed build."""
        if self._pool:
            self._pool.stop_calls()


class Builder:
    """Builds documents, as often as asked. Without a `standby`, it has workers of its own."""

    def __init__(self, options: Options, console: Console, standby: Standby | None = None) -> None:
        self._options = options
        self._console = console
        self._cache = Cache()
        self._cleanup = ExitStack()
        self._cleanup.callback(console.close)
        self._standby = standby or self._cleanup.enter_context(Standby(lasting=False))
        self._cleanup.callback(self._standby.rest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def build(
        self, paths: Sequence[Path], edited: Set[str] | None = None, drafts: "Drafts | None" = None
    ) -> BuildResult:
        # A watcher's first build skips nothing, so that it leaves everything loaded for the first edit.
        first_watch = self._console.watching and edited is None
        history = History(self._options, self._cache, self._standby.installation, edited, first_watch)
        paths = list({os.path.abspath(path): path for path in paths}.values())
        refused = clashes(paths)
        fresh = {path: built for path in paths if path not in refused and (built := history.fresh(path))}
        if len(fresh) < len(paths):  # a course's chapters share its index, so they are built together
            fresh = {path: built for path, built in fresh.items() if not built.alone}
        stale = [path for path in paths if path not in refused and path not in fresh]
        tally = Tally(self._options, self._console)
        for path, error in refused.items():
            tally.failed(path, error)
        for path, built in fresh.items():
            tally.unchanged(path, built)
        if stale:
            pool = self._start_pool(stale)
            from reportgen.publish.batch import Batch
            from reportgen.publish.stale import build_stale

            build_stale(stale, paths, Batch(history, pool, tally, drafts))
            self._cache.trim()
        self._console.close()
        return tally.result

    def _start_pool(self, paths: Sequence[Path]) -> "Pool":
        pool = self._standby.pool()
        # Workers import while we are still parsing. A spec, unlike a literate file, nearly always has data.
        specs = any(path.suffix.lower() in (".yaml", ".yml") and stem_of(path) != INDEX for path in paths)
        pool.prepare({"numerics"} if specs else set(), len(paths))
        return pool

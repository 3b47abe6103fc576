"""Pages that join new prose to the last results, for a preview to show while the code runs again.

A draft is only ever in memory: its results may be stale.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.document import Document, Run, assemble
from reportgen.errors import ReportError
from reportgen.publish.cache.digests import Inputs, file_digest
from reportgen.report import Report

PageFiles = Mapping[str, bytes]

_SLOW = 0.3  # seconds; after a quicker run a draft would only make the page flicker


@dataclass
class _Page:
    """A document's last good run, and how its page was made from that."""

    steps: str  # the digest of those that were run
    run: Run
    seconds: float
    sources: Inputs
    render: Callable[[Report], PageFiles] | None = None


@dataclass
class _Running:
    since: float
    sources: Inputs  # as last looked at
    read_again: Callable[[], Document]


class Drafts:
    def __init__(self, show: Callable[[PageFiles], None]) -> None:
        """Call `show` with the files of all the drafts whenever there is a new draft."""
        self._show = show
        self._pages: dict[Path, _Page] = {}
        self._running: dict[Path, _Running] = {}
        self._drafts: dict[Path, PageFiles] = {}

    def started(self, document: Document, read_again: Callable[[], Document]) -> None:
        self._running[document.path] = _Running(time.monotonic(), document.inputs, read_again)
        page = self._pages.get(document.path)
        if page and page.seconds > _SLOW:
            self._draft(document)

    def follow_edits(self) -> None:
        """Make a new draft of any running document that was saved again. Call it often during a run."""
        for path, running in self._running.items():
            if time.monotonic() - running.since < _SLOW and path not in self._drafts:
                continue
            if (now := _present(running.sources)) != running.sources:
                running.sources = now
                with suppress(ReportError):  # the next build reports it
                    self._draft(running.read_again())

    def finished(self, document: Document, run: Run | ReportError) -> None:
        running, last = self._running.pop(document.path, None), self._pages.get(document.path)
        if not isinstance(run, ReportError):
            seconds = time.monotonic() - running.since if running else last.seconds if last else 0
            self._pages[document.path] = _Page(
                document.steps_digest(run.solutions), run, seconds, document.inputs
            )

    def rendered(self, path: Path, render: Callable[[Report], PageFiles]) -> None:
        if page := self._pages.get(path):
            page.render = render

    def end_build(self, failed: bool) -> PageFiles:
        """Return the drafts to keep showing, because their prose is newer than what the build wrote."""
        built = {} if failed else {path: self._pages[path].sources for path in self._drafts}
        self._drafts = {path: self._drafts[path] for path, read in built.items() if _present(read) != read}
        self._running = {}
        return self._files()

    def _draft(self, document: Document) -> None:
        page = self._pages.get(document.path)
        if page and page.render and page.steps == document.steps_digest(page.run.solutions):
            with suppress(ReportError):
                self._drafts[document.path] = page.render(assemble(document, page.run))
                self._show(self._files())

    def _files(self) -> PageFiles:
        return {name: content for files in self._drafts.values() for name, content in files.items()}


def _present(sources: Inputs) -> Inputs:
    return {name: file_digest(name) for name in sources}

"""Building some chapters of a course without the rest.

The other chapters are known from their last builds. They run only when one of ours refers to a label that
is not known, and are written only when a link would otherwise be dead or a number wrong.
"""

import pickle
from collections.abc import Mapping
from pathlib import Path

from reportgen.document import Course
from reportgen.errors import ReportError
from reportgen.publish.batch import Batch
from reportgen.publish.cache.digests import Inputs, merged
from reportgen.publish.cache.history import PastBuild
from reportgen.publish.courses.chapters import Chapter, Chapters
from reportgen.publish.courses.published import Published
from reportgen.publish.names import is_same_path
from reportgen.render import render
from reportgen.render.site import Site


class ChaptersAlone:
    """Reads the `named` chapters when it is created.

    Each comes with the paths where its course was looked for.
    """

    def __init__(self, path: Path, course: Course, named: Mapping[Path, Inputs], batch: Batch) -> None:
        self.path = path
        self._batch = batch
        self._named = named
        self._chapters = chapters = Chapters(self.path, course, batch)
        for chapter in chapters.all:
            chapter.asked_for = any(is_same_path(chapter.path, name) for name in named)
        self._ours = [chapter for chapter in chapters.all if chapter.asked_for]
        self._others = [chapter for chapter in chapters.all if not chapter.asked_for]
        self._published = Published(chapters, batch)
        for chapter in self._ours:
            chapters.read(chapter)

    def build(self) -> None:
        chapters, html = self._chapters, "html" in self._batch.options.formats
        chapters.run(self._ours)
        for chapter in self._published.chapters:
            if not chapter.ran:
                past = self._published.recall(chapter)
                chapter.built = None if chapter.asked_for else past
        # A preview is for following links too, so it fills a folder that does not hold the course yet.
        linked = (self._batch.tally.console.watching and not self._published.chapters) or bool(self._faults())
        if linked:
            self._learn_labels()
            for chapter, error in self._faults().items():
                chapter.ran = None
                self._batch.tally.failed(chapter.path, error)
        if not any(chapter.ran for chapter in self._ours):
            return
        index = None
        if self._published.chapters or (html and linked):
            index = self._write_site(html)
        else:  # a page for a course platform, or a PDF
            for chapter in self._ours:
                chapters.write(chapter, chapters.site() if linked else None, "document")
        self._remember(index)

    def _faults(self) -> dict[Chapter, ReportError]:
        """What keeps each of our chapters from being rendered, with the labels that are known so far."""
        site, faults = self._chapters.site(), {}
        for chapter in self._ours:
            try:
                if chapter.ran:
                    render(chapter.ran[1], "json", Path(chapter.stem).name, site.seen_from(chapter.stem))
            except ReportError as error:
                faults[chapter] = error
        return faults

    def _learn_labels(self) -> None:
        """Run the other chapters that have changed or were never built, and remember their pages."""
        history, unknown = self._batch.history, []
        for chapter in self._others:
            past = history.latest(chapter.path, self.path, written=False)
            if past and chapter.has_its_number(past) and history.digests.match(past.inputs):
                chapter.built = past
                chapter.recall(past)
            else:
                unknown.append(chapter)
        self._chapters.redo(unknown)
        for chapter in unknown:
            if chapter.job and chapter.ran:
                inputs = chapter.job.inputs(chapter.ran[0])
                chapter.built = PastBuild(inputs, {}, complete=False, page=pickle.dumps(chapter.page))
                history.keep_latest(chapter.path, chapter.built, self.path)

    def _write_site(self, html: bool) -> PastBuild:
        chapters = self._chapters
        joining = self._needing_a_page(chapters.site()) if html else []
        chapters.redo([chapter for chapter in joining if not chapter.ran])
        writing = [chapter for chapter in chapters.all if chapter.ran and chapter in self._ours + joining]
        self._published.keep_searchable(chapter for chapter in chapters.all if chapter not in writing)
        site = chapters.site()
        index = chapters.write_site(site, writing, index=html or self._published.has_index, prune=False)
        fingerprint = site.fingerprint()
        if any(not each.built or each.built.site != fingerprint for each in self._published.chapters):
            self._batch.tally.console.say(
                f"  other chapters may show old titles or numbers until you build {self.path}"
            )
        return index

    def _needing_a_page(self, site: Site) -> list[Chapter]:
        """Other chapters that the site links to but the folder lacks, or whose pages show old numbers."""
        missing = [each for each in self._others if each.page and each not in self._published.chapters]
        if any(chapter.page and not (chapter.built or chapter.ran) for chapter in self._chapters.all):
            return missing  # some labels are unknown, so no other page could be rendered
        fingerprint, match = site.fingerprint(), self._batch.history.digests.match
        return missing + [
            chapter
            for chapter in self._others
            if (past := chapter.built) and past.outputs and chapter not in missing
            if past.site != fingerprint and match(past.inputs)
        ]

    def _remember(self, index: PastBuild | None) -> None:
        """Record the build under each named path, so that the same command is skipped early next time."""
        shared = self._chapters.inputs()
        for path, course_candidates in self._named.items():
            for chapter in self._ours:
                if (built := chapter.built) and is_same_path(chapter.path, path):
                    outputs = {**built.outputs, **(index.outputs if index else {})}
                    inputs = merged([shared, course_candidates, index.inputs if index else {}])
                    self._batch.history.keep(path, PastBuild(inputs, outputs, built.complete, alone=True))

"""What an output folder already holds of a course, whether or not the cache remembers it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from reportgen.document.assembly import report_without_running
from reportgen.errors import Faults, ReportError
from reportgen.markup.nodes import Text
from reportgen.publish.batch import Batch
from reportgen.publish.cache.history import PastBuild
from reportgen.publish.courses.chapters import Chapter, Chapters
from reportgen.publish.names import is_same_path
from reportgen.publish.output.manifest import name_hash
from reportgen.render.site import SEARCH_INDEX, searchable_text
from reportgen.report import Report


class Published:
    def __init__(self, chapters: Chapters, batch: Batch) -> None:
        self._course = chapters
        self._batch = batch
        self._search_index = batch.options.folder / SEARCH_INDEX
        manifest = batch.output.manifest()
        is_ours = is_same_path(manifest.course(chapters.path) or chapters.path, chapters.path)
        self.has_index = is_ours and bool(manifest.owner(SEARCH_INDEX)) and self._search_index.is_file()
        self.chapters = [
            chapter
            for chapter in chapters.all
            if is_ours and (entry := manifest.entries.get(name_hash(chapter.stem)))
            if entry.kind == "course" and manifest.present(entry)
        ]

    def recall(self, chapter: Chapter) -> PastBuild | None:
        """Give a chapter the page of its last build, which is returned, or else a page without labels."""
        past = self._batch.history.latest(chapter.path, self._course.path, written=True)
        chapter.recall(past)
        if not past:
            report = Report(chapter.place.where, (Text(chapter.path.stem),), ())
            with suppress(ReportError):
                report = report_without_running(
                    self._batch.read_collecting(Faults(), chapter.path, self._course.course).document
                )
            # Without a run, the numbers of its equations and figures could be wrong.
            chapter.describe(chapter.numbered(replace(report, blocks=())))
        return past

    def keep_searchable(self, unwritten: Iterable[Chapter]) -> None:
        """Keep the search entries of pages that are not rewritten, so that the search matches the folder."""
        text = searchable_text(self._search_index.read_bytes()) if self.has_index else {}
        for chapter in unwritten:
            if chapter.page:
                chapter.page = replace(chapter.page, entries=text.get(chapter.stem, ()))

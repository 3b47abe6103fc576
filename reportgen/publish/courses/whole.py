"""Building a whole course: every chapter that has changed, or that shows something that has."""

from dataclasses import replace
from pathlib import Path

from reportgen.document import read_course
from reportgen.publish.batch import Batch
from reportgen.publish.courses.chapters import Chapters
from reportgen.publish.courses.published import Published


class WholeCourse:
    """Creating one reads the course and its stale chapters; `build` does the rest."""

    def __init__(self, path: Path, batch: Batch) -> None:
        self.path = path
        self._batch = batch
        self._chapters = Chapters(path, read_course(path, batch.options.profiles), batch)
        for chapter in self._chapters.all:
            if (fresh := batch.history.fresh(chapter.path, path)) and chapter.has_its_number(fresh):
                chapter.built = fresh
                chapter.recall(fresh)
                batch.tally.result.inputs.update(fresh.inputs)
            else:
                self._chapters.read(chapter)

    def build(self) -> None:
        batch, chapters = self._batch, self._chapters
        chapters.run(chapters.all)
        if failed := [chapter for chapter in chapters.all if not chapter.page]:
            published = Published(chapters, batch)
            for chapter in failed:
                if chapter in published.chapters:
                    published.recall(chapter)
            published.keep_searchable(failed)
        site = chapters.site()
        if not site.pages:
            return
        # An unchanged chapter still shows the others' titles and numbers.
        fingerprint = site.fingerprint()
        chapters.redo([each for each in chapters.all if each.built and each.built.site != fingerprint])
        for chapter in chapters.all:
            if chapter.built:
                batch.tally.unchanged(chapter.path, chapter.built)
        index = chapters.write_site(site, chapters.all, index="html" in batch.options.formats, prune=True)
        builds = [chapter.built for chapter in chapters.all if chapter.built]
        if len(builds) == len(chapters.all):
            outputs = {name: seen for built in [*builds, index] for name, seen in built.outputs.items()}
            complete = all(built.complete for built in builds)
            batch.history.keep(self.path, replace(index, outputs=outputs, complete=complete))

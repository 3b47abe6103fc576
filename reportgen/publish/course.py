"""A course as a site: every chapter runs, then all are numbered together, then each is rendered."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.document import Run, assemble, read_course
from reportgen.document.files import Files, shown
from reportgen.document.pages import CoursePage
from reportgen.errors import Faults, ReportError, located
from reportgen.publish.batch import Batch, removals, succeeded
from reportgen.publish.cache.digests import Inputs, merged
from reportgen.publish.cache.history import PastBuild
from reportgen.publish.names import INDEX, clashes
from reportgen.publish.output.bundle import bundled
from reportgen.publish.workers.job import Job
from reportgen.render.numbering import Target
from reportgen.render.site import SEARCH_INDEX, Page, Site, search_index, site_files, summarise
from reportgen.report import Report, Text


@dataclass
class Chapter:
    """A chapter or an appendix, and how far its build has come."""

    path: Path
    place: CoursePage
    built: PastBuild | None = None  # once it is known to be up to date, or has been written
    job: Job | None = None  # once it has been read
    ran: tuple[Run, Report] | None = None


class CourseBuild:
    """Creating one reads the course and its stale chapters; `build` does the rest."""

    def __init__(self, path: Path, batch: Batch) -> None:
        self.path = path
        self._batch = batch
        self._course = course = read_course(path, batch.options.profiles)
        batch.tally.result.inputs.update(course.inputs, course.page_inputs)
        self._chapters = [Chapter(Path(shown(page.path)), page) for page in course.pages]
        faults = Faults()
        for error in clashes(
            [chapter.path for chapter in self._chapters], [page.name for page in course.pages]
        ).values():
            faults.add(error)
        faults.raise_any()
        for chapter in self._chapters:
            chapter.built = batch.history.fresh(chapter.path, path)
            # A chapter before it may have lost or gained its number.
            if chapter.built and pickle.loads(chapter.built.page).number != chapter.place.prefix:
                chapter.built = None
            if chapter.built:
                batch.tally.result.inputs.update(chapter.built.inputs)
            else:
                self._read(chapter)

    def build(self) -> None:
        self._run(self._chapters)
        pages = {chapter.path: page for chapter in self._chapters if (page := self._page(chapter))}
        failed = [str(chapter.path) for chapter in self._chapters if not (chapter.ran or chapter.built)]
        course = self._course
        site = Site(course.title, tuple(pages.values()), tuple(failed), course.subtitle, course.is_book)
        fingerprint = site.fingerprint()
        # An unchanged chapter still shows the others' titles and numbers.
        outdated = [
            chapter for chapter in self._chapters if chapter.built and chapter.built.site != fingerprint
        ]
        for chapter in outdated:
            chapter.built = None
            self._read(chapter)
        self._run(outdated)
        for chapter in self._chapters:
            if chapter.built:
                self._batch.tally.unchanged(chapter.path, chapter.built)
            elif chapter.job and chapter.ran:
                with self._batch.attempting(chapter.path):
                    chapter.built = self._write(chapter.job, *chapter.ran, site, pages[chapter.path])
        self._write_index(site)

    def _read(self, chapter: Chapter) -> None:
        with self._batch.attempting(chapter.path):
            if not chapter.path.exists():
                with located(chapter.place.where):
                    Files().content(chapter.path.absolute())  # raises, with the nearest name
            job = self._batch.read(chapter.path, self._course)
            if job.document.settings.variants:
                raise ReportError(
                    "a document with variants has a page for each student, so it cannot be a chapter",
                    f"Take it out of {self.path.name}, and build it on its own.",
                    job.document.where("variants"),
                )
            chapter.job = job

    def _run(self, chapters: Iterable[Chapter]) -> None:
        by_path = {chapter.path: chapter for chapter in chapters}
        for job, run in self._batch.run([chapter.job for chapter in by_path.values() if chapter.job]):
            chapter = by_path[job.path]
            with self._batch.attempting(job.path):
                report = assemble(job.document, succeeded(run))
                place = chapter.place
                chapter.ran = succeeded(run), replace(report, chapter=place.number, appendix=place.letter)

    def _page(self, chapter: Chapter) -> Page | None:
        """What the site shows of a chapter. One that failed keeps its place, by its last good page."""
        if chapter.ran:
            with self._batch.attempting(chapter.path):
                return _placed(summarise(chapter.ran[1], chapter.place.name), chapter.place)
            chapter.ran = None
        built = chapter.built or self._batch.history.last(chapter.path, self.path)
        return _placed(pickle.loads(built.page), chapter.place) if built else None

    def _write(self, job: Job, run: Run, report: Report, site: Site, page: Page) -> PastBuild:
        batch = self._batch
        with bundled() as bundle:
            batch.render(bundle, report, page.stem, site)
            removed = batch.write(job.path, bundle, job.inputs(run), "course", page.stem)
        built = replace(
            batch.past_build(job, job.inputs(run), bundle), site=site.fingerprint(), page=pickle.dumps(page)
        )
        batch.history.keep(job.path, built, self.path)
        batch.tally.wrote(job.path, built, [*batch.notes(job, run), *removed])
        return built

    def _front(self) -> tuple[Report, Inputs]:
        """The index's title, authors and style. Chapters inherit the same keys, and report their faults."""
        job = self._batch.read_despite(Faults(), self.path, self._course)
        bare = replace(job.document, title=(), subtitle=(), date=(), blocks=())
        title, subtitle = (
            (Text(text),) if text else () for text in (self._course.title, self._course.subtitle)
        )
        nothing = Run((), solutions=self._batch.options.solutions)
        front = replace(assemble(bare, nothing), title=title, subtitle=subtitle, appendix=None, downloads=())
        return front, job.inputs(nothing)

    def _write_index(self, site: Site) -> None:
        batch = self._batch
        if not site.pages:
            return
        builds = [chapter.built for chapter in self._chapters if chapter.built]
        front, front_inputs = self._front()
        inputs = merged(
            [self._course.inputs, self._course.page_inputs, front_inputs, *(built.inputs for built in builds)]
        )
        has_front_page = any(
            chapter.built or batch.history.last(chapter.path, self.path)
            for chapter in self._chapters
            if chapter.place.name == INDEX
        )
        own = SEARCH_INDEX if has_front_page else INDEX
        with bundled() as bundle:
            if "html" in batch.options.formats:
                bundle.add(search_index(site) if has_front_page else site_files(site, front))
            removed = batch.write(self.path, bundle, inputs, "course", own)
        stems = [own, *(chapter.place.name for chapter in self._chapters)]
        removed += removals(batch.output.keep_only_chapters(stems, batch.options.solutions))
        batch.tally.wrote(
            self.path, PastBuild(inputs, bundle.digests, complete=False), [*self._course.notices, *removed]
        )
        if len(builds) == len(self._chapters):
            outputs = {name: seen for built in builds for name, seen in built.outputs.items()}
            complete = all(built.complete for built in builds)
            batch.history.keep(self.path, PastBuild(inputs, outputs | bundle.digests, complete))


def _placed(page: Page, place: CoursePage) -> Page:
    """The page with what its course says of it."""
    targets = dict(page.targets)
    if place.label:
        name = (
            f"{'Appendix' if place.is_appendix else 'Chapter'} {place.prefix}" if place.prefix else page.title
        )
        targets[place.label] = Target(name, place.prefix or page.title, ":main")
    return replace(
        page,
        title=place.text or page.title,
        is_appendix=place.is_appendix,
        targets=targets,
        entries=page.entries if place.searched else (),
        source=str(place.path),
        part=place.part,
        in_sidebar=place.in_sidebar,
    )

"""The steps of a course's build: chapters run, then all are numbered together, then each is rendered."""

import pickle
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from reportgen.document import Course, Run, assemble
from reportgen.document.files import Files, short_path
from reportgen.document.projects.pages import CoursePage
from reportgen.errors import Faults, ReportError, located
from reportgen.markup.linking import slug
from reportgen.markup.nodes import Text
from reportgen.markup.steps import steps_in
from reportgen.publish.batch import Batch, succeeded
from reportgen.publish.cache.digests import Inputs, merged
from reportgen.publish.cache.history import PastBuild
from reportgen.publish.courses.linked_files import linked_files
from reportgen.publish.names import INDEX, clashes
from reportgen.publish.output.bundle import bundled
from reportgen.publish.output.manifest import Kind
from reportgen.publish.workers.job import Job
from reportgen.render.html.index import site_files
from reportgen.render.numbering import label_key
from reportgen.render.places import Target
from reportgen.render.site import SEARCH_INDEX, Page, Site, search_index, summarise
from reportgen.report import Report


@dataclass(eq=False)
class Chapter:
    """A chapter or an appendix, and how far its build has come."""

    path: Path
    place: CoursePage
    asked_for: bool = True  # if not, its faults do not fail the build
    built: PastBuild | None = None  # once it is known to be up to date, or has been written
    job: Job | None = None  # once it has been read
    ran: tuple[Run, Report] | None = None
    page: Page | None = None  # what the site shows of it

    @property
    def stem(self) -> str:
        return self.place.name

    def numbered(self, report: Report) -> Report:
        return replace(report, chapter=self.place.number, appendix=self.place.letter)

    def recall(self, past: PastBuild | None) -> None:
        self.page = _placed(pickle.loads(past.page), self.place) if past else None

    def describe(self, report: Report) -> None:
        self.page = _placed(summarise(report, self.stem), self.place)

    def has_its_number(self, past: PastBuild) -> bool:
        """Whether the chapter has the same number as in that build.

        An earlier chapter may have come or gone.
        """
        return bool(pickle.loads(past.page).number == self.place.prefix)


class Chapters:
    """A course's chapters, and each step that can be taken with them."""

    def __init__(self, path: Path, course: Course, batch: Batch) -> None:
        self.path = path
        self.course = course
        self._batch = batch
        batch.tally.result.inputs.update(course.inputs, course.page_inputs)
        self.all = [Chapter(Path(short_path(page.path)), page) for page in course.pages]
        faults = Faults()
        for error in clashes([each.path for each in self.all], [each.stem for each in self.all]).values():
            faults.add(error)
        faults.raise_any()

    def attempting(self, chapter: Chapter) -> AbstractContextManager[None]:
        return self._batch.attempting(chapter.path, fatal=chapter.asked_for)

    def read(self, chapter: Chapter) -> None:
        with self.attempting(chapter):
            if not chapter.path.exists():
                with located(chapter.place.where):
                    Files().content(chapter.path.absolute())  # raises, with the nearest name
            job = self._batch.read(chapter.path, self.course)
            if job.document.settings.variants:
                raise ReportError(
                    "a document with variants has a page for each student, so it cannot be a chapter",
                    f"Take it out of {self.path.name}, and build it on its own.",
                    job.document.where("variants"),
                )
            chapter.job = job

    def run(self, chapters: Iterable[Chapter]) -> None:
        """Run those that have been read, and give each that succeeds its new page."""
        by_path = {chapter.path: chapter for chapter in chapters}
        for job, run in self._batch.run([chapter.job for chapter in by_path.values() if chapter.job]):
            chapter = by_path[job.path]
            with self.attempting(chapter):
                report = chapter.numbered(assemble(job.document, succeeded(run)))
                chapter.describe(report)
                chapter.ran = succeeded(run), report

    def redo(self, chapters: list[Chapter]) -> None:
        for chapter in chapters:
            chapter.built = None
            self.read(chapter)
        self.run(chapters)

    def site(self) -> Site:
        """Describe the site as far as it is known.

        A chapter that failed is represented by its last good page.
        """
        pages = tuple(chapter.page for chapter in self.all if chapter.page)
        failed = tuple(str(chapter.path) for chapter in self.all if not (chapter.ran or chapter.built))
        # The course itself knows the label and number of a chapter that has never built.
        pages += tuple(
            replace(_placed(Page(each.stem, each.stem, "", False, {}, ()), each.place), in_sidebar=False)
            for each in self.all
            if pages and not each.page and each.place.label and each.place.prefix and each.stem != INDEX
        )
        course = self.course
        return Site(course.title, pages, failed, course.subtitle, course.is_book, course.is_project)

    def inputs(self) -> Inputs:
        """Merge the inputs of the course and of each chapter whose build is known."""
        known = (chapter.built.inputs for chapter in self.all if chapter.built)
        return merged([self.course.inputs, self.course.page_inputs, *known])

    def write(self, chapter: Chapter, site: Site | None, kind: Kind = "course") -> None:
        """Write a chapter, if it has run."""
        if not (chapter.job and chapter.ran):
            return
        batch, job, (run, report) = self._batch, chapter.job, chapter.ran
        stem = chapter.stem if site else chapter.path.stem  # a page on its own needs no subfolder
        unresolved: set[str] = set()
        # The build fails in any case if a chapter that was asked for did, so this one need not fail too.
        if site and all(each.asked_for for each in self.all if str(each.path) in site.failed):
            site = replace(site, unresolved=unresolved)
        with self.attempting(chapter), bundled() as bundle:
            batch.render(bundle, report, stem, site)
            batch.keep_for_drafts(job, report, stem, site)
            notes = batch.write(batch.delivery(job.path, stem, kind, bundle, job.inputs(run)))
            if site and unresolved:
                labels, failed = ", ".join(sorted(unresolved)), " and ".join(site.failed)
                notes.append(f"shows a question mark for {labels}, as {failed} did not build")
            chapter.built = replace(
                batch.past_build(job, job.inputs(run), bundle),
                site=site.fingerprint() if site and not unresolved else "",  # "" has it built again
                page=pickle.dumps(chapter.page),
            )
            batch.history.keep(job.path, chapter.built, self.path)
            batch.history.keep_latest(job.path, chapter.built, self.path)
            batch.tally.wrote(job.path, chapter.built, [*batch.notes(job, run), *notes])

    def write_site(self, site: Site, chapters: Iterable[Chapter], *, index: bool, prune: bool) -> PastBuild:
        """Write these chapters and then the index, which without `index` has no files.

        With `prune`, chapters that the course no longer lists are removed. Returns the index's build.
        """
        batch = self._batch
        front, job = self._front()
        resources = Files()
        has_front_page = any(page.stem == INDEX for page in site.pages)
        stem = SEARCH_INDEX if has_front_page else INDEX
        with bundled() as bundle:
            if index:
                bundle.add(search_index(site) if has_front_page else site_files(site, front))
            # No chapter is written into a folder that will not take the index.
            batch.output.check(batch.delivery(self.path, stem, "course", bundle, {}))
            for chapter in chapters:
                self.write(chapter, site)
            if index and site.mirrors_sources:
                ours = {name for chapter in self.all if chapter.built for name in chapter.built.outputs}
                for name, content in linked_files(site, self.course.path.parent, resources):
                    if name not in ours and name not in bundle.digests:
                        bundle.add({name: content})
            inputs = merged([job.inputs(Run(())), resources.checksums, self.inputs()])
            delivery = batch.delivery(self.path, stem, "course", bundle, inputs)
            notes = batch.write(replace(delivery, chapters=[c.stem for c in self.all] if prune else None))
        built = PastBuild(inputs, bundle.digests, complete=False)
        passed_over = [notice for notice in job.document.notices if notice.startswith("passed over")]
        batch.tally.wrote(self.path, built, [*self.course.notices, *passed_over, *notes])
        return built

    def _front(self) -> tuple[Report, Job]:
        """Return the index's title, authors and style.

        Faults in these keys are reported by the chapters, which inherit them.
        """
        job = self._batch.read_collecting(Faults(), self.path, self.course)
        authors = tuple(each for each in job.document.authors if not steps_in(chain(*each)))  # nothing is run
        bare = replace(job.document, title=(), subtitle=(), date=(), authors=authors, blocks=())
        title, subtitle = (
            (Text(text),) if text else () for text in (self.course.title, self.course.subtitle)
        )
        nothing = Run((), solutions=self._batch.options.solutions)
        front = replace(assemble(bare, nothing), title=title, subtitle=subtitle, appendix=None, downloads=())
        return front, job


def _placed(page: Page, place: CoursePage) -> Page:
    """Give a page the title, label and part that its course assigns to it."""
    targets = dict(page.targets)
    if label := place.label or (slug(page.title) if place.path.suffix.lower() == ".rmd" else ""):
        kind = "appendix" if place.is_appendix else "chapter"
        name = page.phrases.cited(kind, place.prefix) if place.prefix else page.title
        targets[label_key(label)] = Target(name, place.prefix or page.title, ":main")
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

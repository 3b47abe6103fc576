"""The steps that every stale document goes through: read, run, render, write, remember."""

import os
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from reportgen.document import Course, Document, Run
from reportgen.document.assembly import report_without_running
from reportgen.document.gathering import ReadOptions
from reportgen.document.reader import read_collecting
from reportgen.errors import Faults, Location, ReportError, ReportErrors
from reportgen.publish.cache.digests import Inputs, digest_of
from reportgen.publish.cache.history import History, PastBuild
from reportgen.publish.cache.implicit_inputs import implicit_inputs_of
from reportgen.publish.cache.named_files import NamedFiles
from reportgen.publish.cache.own_code import code_of
from reportgen.publish.changes import Results, changes
from reportgen.publish.drafts import Drafts, PageFiles
from reportgen.publish.failures import explained
from reportgen.publish.names import same_file
from reportgen.publish.output.bundle import Bundle
from reportgen.publish.output.folder import Delivery, OutputFolder
from reportgen.publish.output.manifest import Kind
from reportgen.publish.runs import run_all
from reportgen.publish.tally import Tally
from reportgen.publish.workers.books import run_together, sharing_a_session
from reportgen.publish.workers.job import Job
from reportgen.publish.workers.needs import needs_of
from reportgen.publish.workers.pool import Pool
from reportgen.render import QUIZZES, render
from reportgen.report import Report

if TYPE_CHECKING:
    from reportgen.render.site import Site


class Batch:
    """Holds what the documents of one build share, and takes each of them through the steps."""

    def __init__(self, history: History, pool: Pool, tally: Tally, drafts: Drafts | None = None) -> None:
        self._drafts = drafts
        self._courses: dict[Path, Course | None] = {}  # of each document that has been read
        self.options = history.options
        self.history = history
        self.pool = pool
        self.tally = tally
        self.output = OutputFolder(self.options.folder, history.cache, tally.result.inputs)

    @contextmanager
    def attempting(self, path: Path, *, fatal: bool = True) -> Iterator[None]:
        """Catch a fault inside, so that it fails only this document.

        If it is not `fatal`, only mention it.
        """
        try:
            yield
        except Exception as error:
            fault = explained(error, Location(str(path)))
            if fatal:
                self.tally.failed(path, fault)
            else:
                self.tally.result.inputs.add(os.path.abspath(path))
                self.tally.console.say(f"{path}: left as it was", str(fault).partition("\n")[0])

    def inputs(self, names: Iterable[str]) -> Inputs:
        """Hash these inputs as they are now, and add them to those that `serve` watches."""
        found = {name: self.history.digests[name] for name in names}
        self.tally.result.inputs.update(found)
        return found

    def read(self, path: Path, course: Course | None = None) -> Job:
        faults = Faults()  # raised last, so that a watcher learns of the files that were missing too
        job = self.read_collecting(faults, path, course)
        if faults.errors and not course:
            raise with_faults_of_text(job, *faults.errors)
        faults.raise_any()
        if self.tally.console.watching:
            self.pool.prepare(needs_of(job.document), 1)
        return job

    def read_collecting(self, faults: Faults, path: Path, course: Course | None = None) -> Job:
        request = ReadOptions(self.options.params, self.options.profiles, self.options.formats)
        document = read_collecting(faults, path, request, course)
        self._courses[document.path] = course
        self.tally.result.inputs.update(document.inputs, document.data_origins)
        if document.settings.variants and document.settings.variants.roster:
            self.tally.result.inputs.add(document.settings.variants.roster)
        return Job(path, document, self.inputs(implicit_inputs_of(document)))

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Run | ReportError]]:
        self.tally.console.expect(len(jobs))
        books = sharing_a_session(jobs)
        apart = [job for job in jobs if not any(job is other for book in books for other in book)]

        def earlier(path: Path) -> Document:
            return self.read_collecting(Faults(), path).document

        together = (
            run_together(book, earlier, self.options.solutions, self.pool, self._started, self._meanwhile)
            for book in books
        )
        for job, run in chain(
            run_all(apart, self.history, self.pool, self._started, self._meanwhile), *together
        ):
            if self._drafts and job.variant is None:
                self._drafts.finished(job.document, run)
            if self.tally.console.watching and isinstance(run, ReportError):
                self._watch_likely_faults(job.document)
            yield job, run
            self.tally.console.advance()

    def _watch_likely_faults(self, document: Document) -> None:
        """Guess which files to watch, since a run that failed does not say which it read."""
        named = NamedFiles("\n".join(code_of(document)), str(document.folder)).likely_faults()
        output = self.options.folder.absolute()
        self.tally.result.inputs.update(path for path in named if not Path(path).is_relative_to(output))

    def _started(self, job: Job) -> None:
        def read_again() -> Document:
            faults = Faults()
            document = self.read_collecting(faults, job.path, self._courses[job.document.path]).document
            faults.raise_any()
            return document

        if self._drafts and job.variant is None:
            self._drafts.started(job.document, read_again)

    def _meanwhile(self) -> None:
        self.tally.console.running(self.pool.places())
        if self._drafts:
            self._drafts.follow_edits()

    def render(self, bundle: Bundle, report: Report, name: str, site: "Site | None" = None) -> None:
        """Add the report's files in every format to the bundle.

        `name` is the page's, and may start with folders.
        """
        for files in self._rendered(report, name, site):
            bundle.add(files)

    def keep_for_drafts(self, job: Job, report: Report, name: str, site: "Site | None" = None) -> None:
        """Remember how this page was rendered, so that a draft of it has the same place and number."""

        def draft(new: Report) -> PageFiles:
            new = replace(new, chapter=report.chapter, appendix=report.appendix if site else new.appendix)
            return dict(ChainMap(*self._rendered(new, name, site)))

        if self._drafts:
            self._drafts.rendered(job.document.path, draft)

    def _rendered(self, report: Report, name: str, site: "Site | None") -> Iterator[dict[str, bytes]]:
        page = PurePosixPath(name)
        for format in self.options.formats_for(report.is_deck, site is not None):
            if format in QUIZZES and report.variant is not None:
                continue  # the variants share one file
            files = render(report, format, page.name, site and site.seen_from(name))
            yield {str(page.parent / file): content for file, content in files.items()}

    def delivery(self, path: Path, stem: str, kind: Kind, bundle: Bundle, inputs: Inputs) -> Delivery:
        self.tally.result.inputs.update(inputs)
        made_from = digest_of(sorted(filter(None, inputs.values())), sorted(self.options.params.items()))
        return Delivery(path, stem, kind, self.options.solutions, self.options.profiles, made_from, bundle)

    def write(self, delivery: Delivery) -> list[str]:
        """Write a document's files, and return the console's notes on any others that this affected."""
        for name in delivery.bundle.digests:
            if other := self.tally.writers.get(name.casefold()):
                raise same_file(delivery.source, other, name)
        return self.output.write(delivery)

    def past_build(self, job: Job, inputs: Inputs, bundle: Bundle) -> PastBuild:
        complete = job.document.program_digest(self.options.solutions) is not None
        return PastBuild({**job.course_candidates, **inputs}, bundle.digests, complete)

    def notes(self, job: Job, run: Run) -> list[str]:
        """What the author should hear about a document that has been written."""
        changed = changes(self.exchange_results(job, run.results), run.results)
        return [*changed, *job.document.notices, *run.notices]

    def exchange_results(self, job: Job, results: Results) -> Results:
        """Remember a finished build's results, and return those of the build before."""
        key = "results", str(job.document.path), self.options.solutions, bool(job.document.settings.variants)
        before = self.history.cache.load(key)
        self.history.cache.store(key, results)
        return before or {}


def with_faults_of_text(job: Job, *errors: ReportError) -> ReportError:
    """Combine these errors with the bad formulas and references that rendering would find next."""
    faults = Faults()
    for error in errors:
        faults.add(error)
    with faults.at(job.document.where()):
        render(report_without_running(job.document), "json", job.path.stem)
    return ReportErrors(sorted(faults.errors, key=lambda error: astuple(error.where or job.document.where())))


def succeeded(run: Run | ReportError) -> Run:
    if isinstance(run, ReportError):
        raise run
    return run

"""The steps that every stale document goes through: read, run, render, write, remember."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal

from reportgen.document import Course, Run
from reportgen.document.gathering import Request
from reportgen.document.model import sketch
from reportgen.document.reader import read_despite
from reportgen.errors import Faults, Location, ReportError, ReportErrors
from reportgen.publish.cache.digests import R_INSTALLATION, Inputs, digest_of
from reportgen.publish.cache.history import History, PastBuild
from reportgen.publish.changes import Results, changes
from reportgen.publish.failures import explained
from reportgen.publish.names import same_file, stem_of
from reportgen.publish.output.bundle import Bundle
from reportgen.publish.output.folder import OutputFolder
from reportgen.publish.output.manifest import Entry, code
from reportgen.publish.runs import run_all
from reportgen.publish.tally import Tally
from reportgen.publish.workers.job import Job
from reportgen.publish.workers.needs import needs_of
from reportgen.publish.workers.pool import Pool
from reportgen.render import render
from reportgen.report import Report

if TYPE_CHECKING:
    from reportgen.render.site import Site


class Batch:
    def __init__(self, history: History, pool: Pool, tally: Tally) -> None:
        self.options = history.options
        self.history = history
        self.pool = pool
        self.tally = tally
        self.output = OutputFolder(self.options.folder, history.cache, tally.result.inputs)

    @contextmanager
    def attempting(self, path: Path) -> Iterator[None]:
        """A fault inside fails this document and no other."""
        try:
            yield
        except Exception as error:
            self.tally.failed(path, explained(error, Location(str(path))))

    def read(self, path: Path, course: Course | None = None) -> Job:
        faults = Faults()  # raised last, so that a watcher learns of the files that were missing too
        job = self.read_despite(faults, path, course)
        if faults.errors and not course:
            raise with_faults_of_text(job, *faults.errors)
        faults.raise_any()
        if self.pool.lasting:
            self.pool.prepare(needs_of(job.document), 1)
        return job

    def read_despite(self, faults: Faults, path: Path, course: Course | None = None) -> Job:
        request = Request(self.options.params, self.options.profiles, self.options.formats)
        document = read_despite(faults, path, request, course)
        tools = [str(document.template_folder)] if document.template_folder else []
        tools += [R_INSTALLATION] if "r" in document.needs else []
        self.tally.result.inputs.update(document.inputs, document.data_origins, tools)
        if document.settings.variants and document.settings.variants.roster:
            self.tally.result.inputs.add(document.settings.variants.roster)
        return Job(path, document, {name: self.history.digests[name] for name in tools})

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Run | ReportError]]:
        self.tally.console.expect(len(jobs))
        for job, run in run_all(jobs, self.history, self.pool):
            yield job, run
            self.tally.console.advance()

    def render(self, bundle: Bundle, report: Report, name: str, site: "Site | None" = None) -> None:
        """`name` is the page's, and may start with folders."""
        page = PurePosixPath(name)
        for format in self.options.formats:
            files = render(report, format, page.name, site and site.seen_from(name))
            bundle.add({str(page.parent / file): content for file, content in files.items()})

    def write(
        self,
        path: Path,
        bundle: Bundle,
        inputs: Inputs,
        kind: Literal["document", "variants", "course"],
        stem: str = "",
    ) -> list[str]:
        """Write a document's files, and return the console's notes on any that were removed."""
        for name in bundle.digests:
            if other := self.tally.writers.get(name.casefold()):
                raise same_file(path, other, name)
        self.tally.result.inputs.update(inputs)
        edition = digest_of(sorted(filter(None, inputs.values())), sorted(self.options.params.items()))
        files = {code(name): seen for name, seen in bundle.digests.items()}
        entry = Entry(kind, self.options.solutions, edition, files)
        return removals(self.output.write(stem or stem_of(path), bundle, entry, path))

    def past_build(self, job: Job, inputs: Inputs, bundle: Bundle) -> PastBuild:
        return PastBuild(inputs, bundle.digests, job.document.program(self.options.solutions) is not None)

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


def removals(paths: Sequence[Path]) -> list[str]:
    if len(paths) > 4:
        return [f"removed {paths[0]} and {len(paths) - 1} more files, which were out of date"]
    return [f"removed {path}, which was out of date" for path in paths]


def with_faults_of_text(job: Job, *errors: ReportError) -> ReportError:
    """These errors, and the bad formulas and references that rendering would have found after them."""
    faults = Faults()
    for error in errors:
        faults.add(error)
    with faults.at(job.document.where()):
        render(sketch(job.document), "json", job.path.stem)
    return ReportErrors(sorted(faults.errors, key=lambda error: astuple(error.where or job.document.where())))


def succeeded(run: Run | ReportError) -> Run:
    if isinstance(run, ReportError):
        raise run
    return run

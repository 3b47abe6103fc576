"""Gets the Runs of chapters that share a session, as those of a bookdown book do, in one pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from reportgen.document import Document, Run
from reportgen.errors import Location, ReportError
from reportgen.publish.failures import explained
from reportgen.publish.workers.job import Job
from reportgen.publish.workers.needs import needs_of
from reportgen.publish.workers.pool import Pool, first_finished


def sharing_a_session(jobs: Sequence[Job]) -> list[list[Job]]:
    """The jobs of each book, with the latest chapter last."""
    books: dict[Path, list[Job]] = {}
    for job in sorted(jobs, key=lambda job: len(job.document.context.earlier)):
        if job.variant is None:
            books.setdefault((*job.document.context.earlier, job.document.path)[0], []).append(job)
    return [book for book in books.values() if book[-1].document.context.earlier]


def run_together(
    jobs: Sequence[Job],
    read: Callable[[Path], Document],
    solutions: bool,
    pool: Pool,
    started: Callable[[Job], None],
    meanwhile: Callable[[], None],
) -> Iterator[tuple[Job, Run | ReportError]]:
    """Run a book's chapters in one worker. `read` reads an earlier chapter that is not among the jobs."""
    known, last = {job.document.path: job.document for job in jobs}, jobs[-1].document
    try:
        chapters = [known.get(path) or read(path) for path in (*last.context.earlier, last.path)]
        pool.prepare(set().union(*map(needs_of, chapters)), 1)
        timeout = max(chapter.settings.timeout for chapter in chapters)
        call, where = partial(_run_book, chapters, solutions), Location(str(jobs[-1].path))
        future = pool.submit(call, where, timeout, False, "r" in last.needs)
        for job in jobs:
            started(job)
        first_finished([future], meanwhile)
        runs = {chapter.path: run for chapter, run in zip(chapters, future.result(), strict=True)}
    except ReportError as error:
        runs = dict.fromkeys(known, error)
    for job in jobs:
        run = runs[job.document.path]
        yield job, explained(run, Location(str(job.path))) if isinstance(run, ReportError) else run


def _run_book(
    chapters: Sequence[Document], solutions: bool, progress: Callable[[Location], None]
) -> list[Run | ReportError]:
    from reportgen.runner.book import run_book

    return run_book(chapters, solutions, progress)

"""Getting each document's Run: from the cache when it is provably the same, otherwise from a worker."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from reportgen import render
from reportgen.document import Document, Run
from reportgen.errors import Location, ReportError
from reportgen.publish.cache import Cache
from reportgen.publish.digests import Inputs, digest_of
from reportgen.publish.needs import needs_of
from reportgen.publish.pool import Pool
from reportgen.publish.records import Records


@dataclass(frozen=True)
class Job:
    path: Path  # as the user named it
    document: Document
    tools: Inputs = field(default_factory=dict)  # the user's templates and R, which shape what runs
    variant: str | None = None

    def inputs(self, run: Run) -> Inputs:
        return {**self.document.inputs, **self.tools, **run.inputs}


def run_all(jobs: Sequence[Job], records: Records, pool: Pool) -> Iterator[tuple[Job, Run | ReportError]]:
    """Each job with its Run or its error, as they finish. Only a few are under way, so memory stays flat."""
    pending: dict[Future[Run], Job] = {}
    try:
        for done, job in enumerate(jobs):
            if run := _cached(job, records):
                yield job, run
                continue
            if not pending:
                documents = {job.path: job.document for job in jobs[done:]}.values()
                pool.prepare(set().union(*map(needs_of, documents)), len(jobs) - done)
            call = partial(_run, job, records.options.solutions, records.cache, records.environment)
            harmless = _program(job, records) is not None
            pending[pool.submit(call, Location(str(job.path)), job.document.settings.timeout, harmless)] = job
            if len(pending) > 2 * pool.size:
                yield _next_finished(pending, records)
        while pending:
            yield _next_finished(pending, records)
    finally:
        for future in pending:
            future.cancel()


def _run(
    job: Job, solutions: bool, store: Cache, environment: str, progress: Callable[[Location], None]
) -> Run:
    """In a worker."""
    from reportgen.runner import run

    if "numerics" in job.document.needs:
        from reportgen.publish.compiled import reuse_compiled_lessons

        reuse_compiled_lessons(job.document, store, environment)
    return run(job.document, solutions=solutions, variant=job.variant, progress=progress)


@cache
def _load_renderer() -> None:
    """Spend the wait for the first Run on what rendering it will need."""
    render.warm_up()


def _next_finished(pending: dict[Future[Run], Job], records: Records) -> tuple[Job, Run | ReportError]:
    if "html" in records.options.formats:
        _load_renderer()
    # Windows delivers Ctrl-C only between waits.
    while not (done := wait(pending, 0.5, FIRST_COMPLETED).done):
        pass
    future = next(future for future in pending if future in done)
    job = pending.pop(future)
    try:
        run = future.result()
    except ReportError as error:
        return job, error
    if program := _program(job, records):
        records.cache.store(_key(job, records), (program, run))
    return job, run


def _cached(job: Job, records: Records) -> Run | None:
    if records.options.force or not (program := _program(job, records)):
        return None
    stored, run = records.cache.load(_key(job, records)) or (None, None)
    return run if run and stored == program and records.digests.match(run.inputs) else None


def _program(job: Job, records: Records) -> str | None:
    program = job.document.program(records.options.solutions)
    return program and digest_of(program, job.tools, job.document.data_origins)


def _key(job: Job, records: Records) -> object:
    return "run", records.environment, str(job.document.path), records.options.solutions, job.variant

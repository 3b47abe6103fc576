"""Getting each document's Run: from the cache when it is provably the same, otherwise from a worker."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import cache, partial

from reportgen import render
from reportgen.document import Document, Run
from reportgen.errors import Location, ReportError
from reportgen.markup.steps import LessonCall
from reportgen.publish.cache.digests import digest_of
from reportgen.publish.cache.history import History
from reportgen.publish.cache.own_code import may_reuse, own_program
from reportgen.publish.cache.surroundings import surroundings_digest
from reportgen.publish.workers.job import Job, run_job
from reportgen.publish.workers.needs import needs_of
from reportgen.publish.workers.pool import Pool, first_finished


def run_all(
    jobs: Sequence[Job],
    history: History,
    pool: Pool,
    started: Callable[[Job], None],
    meanwhile: Callable[[], None],
) -> Iterator[tuple[Job, Run | ReportError]]:
    """Each job with its Run or its error, as they finish. Only a few are under way, so memory stays flat.

    `started` hears of each job that has to be run, and `meanwhile` is called often while we wait.
    """
    pending: dict[Future[Run], Job] = {}
    try:
        for done, job in enumerate(jobs):
            if run := _cached(job, history):
                yield job, run
                continue
            if not pending:
                documents = {job.path: job.document for job in jobs[done:]}.values()
                pool.prepare(set().union(*map(needs_of, documents)), len(jobs) - done)
            downloads = history.digests.download(job.document.data_origins)
            solutions, output = history.options.solutions, history.options.folder.absolute()
            call = partial(run_job, job, solutions, downloads, history.cache, history.installation, output)
            harmless = job.document.program_digest(solutions) is not None
            where, timeout = Location(str(job.path)), job.document.settings.timeout
            pending[pool.submit(call, where, timeout, harmless, "r" in job.document.needs)] = job
            started(job)
            if len(pending) == 1:
                _compile_lessons(job.document, history)
            if len(pending) > 2 * pool.size:
                yield _next_finished(pending, history, meanwhile)
        while pending:
            yield _next_finished(pending, history, meanwhile)
    finally:
        for future in pending:
            future.cancel()


def _compile_lessons(document: Document, history: History) -> None:
    """Compile the document's lessons while the worker is still importing its libraries."""
    names = sorted({step.name for step in document.steps() if isinstance(step, LessonCall)})
    key = "compiled", history.installation, document.settings.language, names
    if names and not document.template_folder and not history.cache.load(key):
        from reportgen.publish.cache.compiled_lessons import compile_ahead

        compile_ahead(document, names, history.cache, history.installation)
        history.cache.store(key, True)


@cache
def _load_renderer() -> None:
    """Load the renderer while the first document is still running."""
    render.warm_up()


def _next_finished(
    pending: dict[Future[Run], Job], history: History, meanwhile: Callable[[], None]
) -> tuple[Job, Run | ReportError]:
    if "html" in history.options.formats:
        _load_renderer()
    future = first_finished(pending, meanwhile)
    job = pending.pop(future)
    try:
        run = future.result()
    except ReportError as error:
        return job, error
    if program := _program(job, history):
        is_complete = run.is_recorded or job.document.program_digest(history.options.solutions)
        stored = program, surroundings_digest(run.surroundings), run
        history.cache.store(_key(job, history), stored if is_complete else None)
    return job, run


def _cached(job: Job, history: History) -> Run | None:
    if history.options.force or not (program := _program(job, history)):
        return None
    history.digests.download(job.document.data_origins)
    its_program, its_surroundings, run = history.cache.load(_key(job, history)) or (None, None, None)
    if not run or its_program != program or its_surroundings != surroundings_digest(run.surroundings):
        return None
    return run if history.digests.match({**run.inputs, **run.written}) else None


def _program(job: Job, history: History) -> str | None:
    program = job.document.program_digest(history.options.solutions)
    if not program and may_reuse(job.document):
        program = own_program(job.document, history.options.solutions)
    return program and digest_of(program, job.implicit_inputs, job.document.data_origins)


def _key(job: Job, history: History) -> object:
    return "run", history.installation, str(job.document.path), history.options.solutions, job.variant

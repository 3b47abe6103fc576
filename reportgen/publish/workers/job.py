"""A document to be run, and the function that a worker calls to run it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.document import Document, Run
from reportgen.errors import Location
from reportgen.publish.cache.digests import Inputs
from reportgen.publish.cache.own_code import may_reuse
from reportgen.publish.cache.store import Cache
from reportgen.publish.workers.recording import Recording
from reportgen.tables.fetch import Downloads


@dataclass(frozen=True)
class Job:
    path: Path  # as the user named it
    document: Document
    implicit_inputs: Inputs = field(default_factory=dict)  # the user's templates and R, which shape what runs
    variant: str | None = None
    course_candidates: Inputs = field(default_factory=dict)  # where a course that lists it was looked for

    def inputs(self, run: Run) -> Inputs:
        return {**self.document.inputs, **self.implicit_inputs, **run.inputs}


def run_job(
    job: Job,
    solutions: bool,
    downloads: Downloads,
    store: Cache,
    installation: str,
    output: Path,
    progress: Callable[[Location], None],
) -> Run:
    from reportgen.runner import run

    if "numerics" in job.document.needs:
        from reportgen.publish.cache.compiled_lessons import reuse_compiled_lessons

        reuse_compiled_lessons(job.document, store, installation)
    is_recorded = job.document.program_digest(solutions) is None and may_reuse(job.document)
    recording = Recording(job.document, output) if is_recorded else None
    done = run(job.document, solutions=solutions, variant=job.variant, downloads=downloads, progress=progress)
    return recording.finish(done) if recording else done

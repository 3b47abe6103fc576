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
    tools: Inputs = field(default_factory=dict)  # the user's templates and R, which shape what runs
    variant: str | None = None
    sought: Inputs = field(default_factory=dict)  # where a course that listed it would be

    def inputs(self, run: Run) -> Inputs:
        return {**self.document.inputs, **self.tools, **run.inputs}


def run_job(
    job: Job,
    solutions: bool,
    downloads: Downloads,
    store: Cache,
    environment: str,
    output: Path,
    progress: Callable[[Location], None],
) -> Run:
    from reportgen.runner import run

    if "numerics" in job.document.needs:
        from reportgen.publish.cache.compiled_lessons import reuse_compiled_lessons

        reuse_compiled_lessons(job.document, store, environment)
    is_recorded = job.document.program(solutions) is None and may_reuse(job.document)
    recording = Recording(job.document, output) if is_recorded else None
    done = run(job.document, solutions=solutions, variant=job.variant, downloads=downloads, progress=progress)
    return recording.finish(done) if recording else done

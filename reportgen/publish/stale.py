"""Building whatever was not up to date."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.document import Run, assemble
from reportgen.errors import ReportError
from reportgen.publish.batch import Batch, with_faults_of_text
from reportgen.publish.names import is_course
from reportgen.publish.output.bundle import bundled
from reportgen.publish.workers.job import Job


def build_stale(paths: Sequence[Path], batch: Batch) -> None:
    # Everything is read before anything is written, so that no output can replace another's input.
    jobs: list[Job] = []
    courses = []
    for path in paths:
        with batch.attempting(path):
            if is_course(path):
                from reportgen.publish.course import CourseBuild

                courses.append(CourseBuild(path, batch))
            else:
                jobs.append(batch.read(path))

    for course in courses:
        with batch.attempting(course.path):
            course.build()
    single = [job for job in jobs if not job.document.settings.variants]
    for job, run in batch.run(single):
        with batch.attempting(job.path):
            if isinstance(run, ReportError):
                raise with_faults_of_text(job, run)
            _finish(job, run, batch)
    for job in jobs:
        if job.document.settings.variants:
            from reportgen.publish.variants import build_variants

            with batch.attempting(job.path):
                build_variants(job, job.document.settings.variants, batch)


def _finish(job: Job, run: Run, batch: Batch) -> None:
    with bundled() as bundle:
        batch.render(bundle, assemble(job.document, run), job.path.stem)
        removed = batch.write(job.path, bundle, job.inputs(run), "document")
    built = batch.past_build(job, job.inputs(run), bundle)
    batch.history.keep(job.path, built)
    batch.tally.wrote(job.path, built, [*batch.notes(job, run), *removed])

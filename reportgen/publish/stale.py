"""Building whatever was not up to date."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.document import Course, Run, assemble
from reportgen.document.files import short_path
from reportgen.errors import ReportError
from reportgen.publish.batch import Batch, with_faults_of_text
from reportgen.publish.cache.digests import Inputs
from reportgen.publish.courses.membership import Membership
from reportgen.publish.names import is_course, is_same_path
from reportgen.publish.output.bundle import bundled
from reportgen.publish.workers.job import Job


def build_stale(paths: Sequence[Path], named: Sequence[Path], batch: Batch) -> None:
    """Build the documents at `paths`. `named` holds all that the user named, up to date or not."""
    # Everything is read before anything is written, so that no output can replace another's input.
    jobs: list[Job] = []
    courses: list[tuple[Path, Callable[[], None]]] = []
    chapters: dict[Path, tuple[Course, dict[Path, Inputs]]] = {}
    membership = Membership(batch.options)
    for path in paths:
        with batch.attempting(path):
            if is_course(path):
                from reportgen.publish.courses.whole import WholeCourse

                courses.append((path, WholeCourse(path, batch).build))
                continue
            course_candidates = batch.inputs(map(str, membership.candidates(path)))
            if not (course := membership.course_of(path)):
                jobs.append(replace(batch.read(path), course_candidates=course_candidates))
            elif not any(is_same_path(course.path, other) for other in named):
                chapters.setdefault(course.path, (course, {}))[1][path] = course_candidates
    for course, listed in chapters.values():
        from reportgen.publish.courses.alone import ChaptersAlone

        with batch.attempting(path := Path(short_path(course.path))):
            courses.append((path, ChaptersAlone(path, course, listed, batch).build))

    for path, build_course in courses:
        with batch.attempting(path):
            build_course()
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
        report = assemble(job.document, run)
        batch.render(bundle, report, job.path.stem)
        batch.keep_for_drafts(job, report, job.path.stem)
        notes = batch.write(batch.delivery(job.path, job.path.stem, "document", bundle, job.inputs(run)))
    built = batch.past_build(job, job.inputs(run), bundle)
    batch.history.keep(job.path, built)
    batch.tally.wrote(job.path, built, [*batch.notes(job, run), *notes])

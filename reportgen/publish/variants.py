"""A page for each student. The set is written whole or not at all, so pages and answers always agree."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.document import assemble
from reportgen.document.settings import Variants
from reportgen.errors import Location, ReportError, ReportErrors, located
from reportgen.publish.answers import answers_csv
from reportgen.publish.batch import Batch
from reportgen.publish.cache.digests import digest, file_digest, merged
from reportgen.publish.changes import Results, changes, flips
from reportgen.publish.names import ANSWERS
from reportgen.publish.output.bundle import bundled
from reportgen.publish.workers.job import Job
from reportgen.render import answers_of, render_quiz
from reportgen.render.quiz.building import add_key
from reportgen.render.quiz.model import Quiz

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')  # in a file name, on some system
_LONGEST_ID = 100
_MOST_NOTES = 8


def build_variants(job: Job, variants: Variants, batch: Batch) -> None:
    inputs = {variants.roster: file_digest(variants.roster)} if variants.roster else {}
    jobs = [replace(job, variant=student) for student in _students(job, variants, batch)]
    results: dict[str, Results] = {str(each.variant): {} for each in jobs}
    answers: dict[str, dict[str, float | str]] = {}
    quiz = Quiz()
    data: set[tuple[str, ...]] = set()  # the checksums of each variant's tables
    notices = dict.fromkeys(job.document.notices)
    with bundled() as bundle:
        for each, run in batch.run(jobs):
            if isinstance(run, ReportError):
                whole = ReportError(
                    f"that was in variant {each.variant}, so no variant was written",
                    where=job.document.where("variants"),
                )
                raise ReportErrors([run, whole])
            report = assemble(job.document, run)
            batch.render(bundle, report, f"{job.path.stem}-{each.variant}")
            if batch.options.solutions:
                answers[str(each.variant)] = answers_of(
                    report, batch.options.formats_for(report.is_deck, False)[0]
                )
            if batch.options.quizzes:
                add_key(quiz, report, run.files)
            bundle.add(run.files)
            data.add(tuple(map(digest, run.files.values())))
            inputs = merged([inputs, job.inputs(run)])
            results[str(each.variant)] = run.results
            notices.update(dict.fromkeys(run.notices))
        if batch.options.solutions:
            bundle.add({ANSWERS: answers_csv(results, answers)})
        for format in batch.options.quizzes:
            bundle.add(render_quiz(quiz.in_order(list(results)), format, job.path.stem))
        if len(jobs) > 1 and len(data) == 1 and any(data):
            notices["every variant has the same data; `sample: 25` under `data` draws each its own rows"] = (
                None
            )
        notes = batch.write(batch.delivery(job.path, job.path.stem, "variants", bundle, inputs))
    built = batch.past_build(job, inputs, bundle)
    batch.history.keep(job.path, built)
    changed = _changes(batch.exchange_results(job, results), results)
    batch.tally.wrote(job.path, built, [*changed, *_first(list(notices), "notices"), *notes])


def _students(job: Job, variants: Variants, batch: Batch) -> list[str]:
    if not variants.roster:
        return [str(number) for number in range(1, (variants.count or 0) + 1)]
    where = job.document.where("variants")
    batch.pool.prepare(job.document.needs, 1)
    call = partial(_roster_column, Path(variants.roster), str(variants.id))
    with located(where):
        return checked_ids(batch.pool.submit(call, where, job.document.settings.timeout).result())


def _roster_column(roster: Path, column: str, progress: Callable[[Location], None]) -> list[str]:
    from reportgen.tables import text_column

    return text_column(roster, column)


def checked_ids(typed: Sequence[str]) -> list[str]:
    """Check that each ID of a roster can be part of a file's name.

    None is altered, since it decides the student's numbers.
    """
    seen: dict[str, int] = {}
    ids = [unicodedata.normalize("NFC", student.strip()) for student in typed]
    if not ids:
        raise ReportError("the roster lists no students", "Give it a row for each, under the header.")
    for row, student in enumerate(ids, 1):
        if not student:
            raise ReportError(f"student {row} of the roster has no ID", "Fill it in, or remove the row.")
        if _UNSAFE.search(student) or len(student.encode()) > _LONGEST_ID:
            raise ReportError(
                f"the ID {student!r} (student {row} of the roster) cannot be part of a file's name",
                f'Use IDs of up to {_LONGEST_ID} letters, without < > : " / \\ | ? or *.',
            )
        if (first := seen.setdefault(student.casefold(), row)) != row:
            raise ReportError(
                f"students {first} and {row} of the roster have the same ID, '{student}'",
                "IDs name files, so they must differ in more than letter case.",
            )
    return ids


def _changes(before: Mapping[str, Results], after: Mapping[str, Results]) -> list[str]:
    both = [(student, before[student], results) for student, results in after.items() if student in before]
    flipped = [f"variant {student}: {line}" for student, old, new in both for line in flips(old, new)]
    moved = sum(bool(changes(old, new)) for _, old, new in both)
    return [
        *_first(flipped, "flips"),
        *([f"results changed in {moved} of {len(after)} variants"] if moved else []),
    ]


def _first(lines: list[str], plural: str) -> list[str]:
    more = len(lines) - _MOST_NOTES
    return [*lines[:_MOST_NOTES], f"and {more} more {plural}"] if more > 1 else lines

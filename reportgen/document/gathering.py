"""Gathers a document's keys from its own file, its course and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.document.course import Course
from reportgen.document.files import Files
from reportgen.document.spec import Spec
from reportgen.errors import Faults, ReportError


def gather(
    front_matter: str,
    path: Path,
    files: Files,
    faults: Faults,
    overrides: Mapping[str, str],
    course: Course | None,
    profiles: Sequence[str],
) -> Spec:
    spec = Spec.parse(front_matter, path, faults)
    spec.context = replace(spec.context, profiles=frozenset(profiles))
    if course:
        spec.inherit(course.defaults)
    for name, value in overrides.items():
        try:
            spec.override(name, value)
        except ReportError as error:
            # In a course, a parameter may well belong to another chapter.
            if course:
                spec.notices.append(error.message)
            else:
                faults.add(error)
    return spec

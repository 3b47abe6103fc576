"""A course: its documents in order, and the keys that are defaults for all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.document.files import Files, beside, shown
from reportgen.document.settings import Settings, Texts
from reportgen.document.spec import Spec
from reportgen.document.validation import validate
from reportgen.errors import Faults, Location, ReportError, located

_OWN_KEYS = ("title", "subtitle", "abstract", "chapters", "appendices")


class CourseSettings(Settings):
    chapters: Texts = []
    appendices: Texts = []


@dataclass(frozen=True)
class Course:
    path: Path
    title: str
    subtitle: str
    chapters: tuple[Path, ...]
    appendices: tuple[Path, ...]
    defaults: Spec
    inputs: Mapping[str, str | None]


def read_course(path: Path) -> Course:
    files, faults = Files(), Faults()
    path = beside(Path.cwd() / "-", str(path))
    with located(Location(shown(path))):
        spec = Spec.parse(files.text(path), path, faults)
    faults.raise_any()
    settings = validate(CourseSettings, spec.keys, spec.places)
    if not settings.chapters and not settings.appendices:
        raise ReportError("the course has no documents", "List them under `chapters:`.", spec.places.start)
    if len(settings.appendices) > 26:
        raise ReportError("there are more appendices than letters", "", spec.places.of("appendices"))
    return Course(
        path,
        settings.title or path.parent.name,
        settings.subtitle,
        tuple(beside(path, name) for name in settings.chapters),
        tuple(beside(path, name) for name in settings.appendices),
        replace(spec, keys={key: value for key, value in spec.keys.items() if key not in _OWN_KEYS}),
        files.checksums,
    )

"""Finds lessons, reads what they say of themselves, and checks the options that a document gives them.

A lesson is a folder, NAME/, with lesson.yaml, its words and its code; or one file, NAME.md.jinja, with front
matter and inline chunks. A user's folder may hold only some of the files of a built-in lesson.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from reportgen.document import yaml_text
from reportgen.document.files import Files, short_path
from reportgen.document.parts import Part, leaves_out, mistakes
from reportgen.document.settings import FamilyName, Keys, PartChoices, TestName
from reportgen.document.validation import keys_of, validate
from reportgen.document.yaml_text import KeyLocations, split_front_matter, typed
from reportgen.errors import Faults, Location, ReportError, suggest
from reportgen.resources import TEMPLATES

SUFFIX = ".md.jinja"
TEXT, ABOUT = f"text{SUFFIX}", "lesson.yaml"

_PART = re.compile(r"""<%-?\s*(part|include)\s+["']([^"']+)["'](?:[^%]*?\bkind\s*=\s*["']([\w-]+))?""")

_TYPES: dict[str, Any] = {"integer": int, "number": int | float, "boolean": bool, "mapping": dict}


class LessonOption(Keys):
    description: str
    type: Literal["text", "integer", "number", "boolean", "list", "mapping"] = "text"
    default: Annotated[Any, BeforeValidator(typed)] = None
    choices: Annotated[list[Any], BeforeValidator(typed)] = []
    min: float | None = None
    max: float | None = None

    def accept(self, name: str, given: Any) -> Any:
        """Convert a value that a document gives to this option's type, and check its limits."""
        if self.type == "list":
            items = given if isinstance(given, list) else str(given).split(",")
            return [str(item).strip() for item in items]
        value = str(given) if self.type == "text" and isinstance(given, str) else typed(given)
        if not isinstance(value, _TYPES.get(self.type, str)) or isinstance(value, bool) != (
            self.type == "boolean"
        ):
            raise ReportError(f"'{name}' should be of type {self.type}, not '{given}'", self.description)
        if self.choices and value not in self.choices:
            raise ReportError(f"'{name}' cannot be '{value}'", suggest(str(value), map(str, self.choices)))
        if self.min is not None and value < self.min:
            raise ReportError(f"'{name}' should be at least {self.min:g}, not {value}")
        if self.max is not None and value > self.max:
            raise ReportError(f"'{name}' should be at most {self.max:g}, not {value}")
        return value


def _families(given: Any) -> Any:
    """Expand the words `any` and `generalized` to the lists of families that they stand for."""
    names = list(get_args(FamilyName))
    return {"any": names, "generalized": [name for name in names if name != "gaussian"]}.get(
        str(given), given
    )


class Lesson(Keys):
    """What a lesson says of itself in lesson.yaml or in its front matter."""

    name: str
    title: str = ""
    summary: str = ""
    families: Annotated[list[FamilyName], BeforeValidator(_families)] = Field(
        default=["gaussian"], min_length=1
    )
    supports: list[Literal["links", "vcov", "instruments"]] = []
    prefers: Literal["vcov", "instruments"] | None = None  # by default it takes the first model with this
    model: Literal["required", "optional", "none"] = "required"
    tests: list[Literal["t", "F", "z", "chisq"] | TestName] = []  # the kinds of hypothesis that it can show
    options: dict[str, LessonOption] = {}
    facts: str = ""  # its class, under reportgen.lessons
    template: str  # its text, as the loader names it
    parts: tuple[Part, ...] = ()

    def choices(self, options: Mapping[str, Any], places: KeyLocations) -> PartChoices:
        """Pick `show`, `hide` and the like out of the options given, unless the lesson has one so named."""
        given = {key: options[key] for key in keys_of(PartChoices) if key in options.keys() - self.options}
        return validate(PartChoices, given, places)

    def accept(self, given: Mapping[str, Any], places: KeyLocations) -> dict[str, Any]:
        """Check the options that a document gives, and fill in the defaults of the others."""
        faults = Faults()
        values = {name: option.default for name, option in self.options.items()}
        for name, value in given.items():
            with faults.at(places.of(name)):
                if name in self.options:
                    values[name] = self.options[name].accept(name, value)
                elif name not in keys_of(PartChoices):
                    fix = suggest(name, [*self.options, *keys_of(PartChoices)], "options")
                    raise ReportError(f"the lesson '{self.name}' has no option '{name}'", fix)
        with faults.at(places.start):
            choices = self.choices(given, places)
            values |= choices.model_dump(by_alias=True, exclude_unset=True)
            if leaves_out(choices) and not self.parts:
                fix = "Mark its parts with <% part %>, or leave out 'show', 'hide' and 'replace'."
                raise ReportError(f"the lesson '{self.name}' has no parts to choose among", fix)
            for key, error in mistakes(
                choices, [part.name for part in self.parts], f"the lesson '{self.name}'"
            ):
                error.where = places.of(key)
                faults.add(error)
        faults.raise_any()
        return values


def lesson_folders(folder: Path | None) -> list[Path]:
    return [*([folder / "lessons", folder] if folder else []), TEMPLATES / "lessons"]


def lesson_file(name: str, folder: Path | None) -> Path | None:
    """A file of the lessons, by its path from their folder: the user's if there is one, or else ours."""
    return next((path for home in lesson_folders(folder) if (path := home / name).is_file()), None)


def lesson_source(name: str, folder: Path | None) -> str:
    """The text of such a file, or nothing if there is none. A user's may be edited during a preview."""
    return _source(name, folder) if folder else _built_in_source(name)


def _source(name: str, folder: Path | None) -> str:
    path = lesson_file(name, folder)
    return Files().text(path) if path else ""


@cache
def _built_in_source(name: str) -> str:
    return _source(name, None)


def _templates(folder: Path | None) -> dict[str, str]:
    """Each lesson's text, by the lesson's name. Names that start with an underscore are shared files."""
    templates: dict[str, str] = {}
    for home in reversed(lesson_folders(folder)):
        templates |= {path.name.removesuffix(SUFFIX): path.name for path in home.glob(f"[!_]*{SUFFIX}")}
        templates |= {path.parent.name: f"{path.parent.name}/{TEXT}" for path in home.glob(f"[!_]*/{TEXT}")}
    return dict(sorted(templates.items()))


def find_lesson(name: str, folder: Path | None) -> Lesson:
    """Find a lesson by name. A user's lessons are read afresh, since they may be edited during a preview."""
    return _found(name, folder) if folder else _built_in(name)


@cache
def _built_in(name: str) -> Lesson:
    return _found(name, None)


def _found(name: str, folder: Path | None) -> Lesson:
    templates = _templates(folder)
    if name not in templates:
        raise ReportError(f"there is no lesson '{name}'", suggest(name, templates, "lessons"))
    template = templates[name]
    in_folder = template.endswith(f"/{TEXT}")
    about = lesson_file(f"{name}/{ABOUT}" if in_folder else template, folder)
    text = Files().text(about) if about else ""
    parts = tuple(dict.fromkeys(_parts(template, folder, [])))
    return _read(
        name,
        text if in_folder else split_front_matter(text)[0],
        short_path(about) if about else name,
        template,
        parts,
    )


def _parts(template: str, folder: Path | None, seen: list[str]) -> Iterator[Part]:
    """The parts of a text, and of the texts that it includes."""
    path = lesson_file(template, folder)
    if path and template not in seen:
        for tag, name, kind in _PART.findall(Files().text(path)):
            yield from (
                [Part(name, kind or name)] if tag == "part" else _parts(name, folder, [*seen, template])
            )


def lesson_catalog(folder: Path | None = None) -> dict[str, Lesson]:
    return {name: find_lesson(name, folder) for name in _templates(folder)}


@cache
def _read(name: str, about: str, file: str, template: str, parts: tuple[Part, ...]) -> Lesson:
    keys, places = yaml_text.load(about, Location(file))
    keys = keys if isinstance(keys, dict) else {}
    common = {"model": {"description": "The model; by default the first that suits."}}
    if keys.get("model") == "none":
        common = {}
    if keys.get("tests"):
        common["hypothesis"] = {"description": "The hypothesis; by default the first that suits."}
    options = keys.get("options") or {}
    options = common | options if isinstance(options, dict) else options
    return validate(
        Lesson, keys | {"name": name, "options": options, "template": template, "parts": parts}, places
    )

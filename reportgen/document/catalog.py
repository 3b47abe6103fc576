"""Finds lessons, reads their front matter, and checks the options that a document gives them."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.document import yaml_text
from reportgen.document.files import Files, shown
from reportgen.document.settings import FamilyName, Keys
from reportgen.document.validation import validate
from reportgen.document.yaml_text import Places, typed
from reportgen.errors import Faults, Location, ReportError, suggest
from reportgen.resources import TEMPLATES

SUFFIX = ".md.jinja"

_TYPES: dict[str, Any] = {"integer": int, "number": int | float, "boolean": bool, "mapping": dict}


class Option(Keys):
    description: str
    type: Literal["text", "integer", "number", "boolean", "list", "mapping"] = "text"
    default: Annotated[Any, BeforeValidator(typed)] = None
    choices: Annotated[list[Any], BeforeValidator(typed)] = []
    min: float | None = None
    max: float | None = None

    def accept(self, name: str, given: Any) -> Any:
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


class Lesson(Keys):
    name: str
    title: str = ""
    summary: str = ""
    families: list[FamilyName] = Field(["gaussian"], min_length=1)
    supports: list[Literal["links", "vcov", "instruments"]] = []
    model: Literal["required", "optional"] = "required"
    tests: list[Literal["t", "F", "z", "chisq"]] = []  # the kinds of hypothesis that it can show
    options: dict[str, Option] = {}

    def accept(self, given: Mapping[str, Any], places: Places) -> dict[str, Any]:
        """A value for every option."""
        faults = Faults()
        values = {name: option.default for name, option in self.options.items()}
        for name, value in given.items():
            with faults.at(places.of(name)):
                if name not in self.options:
                    fix = suggest(name, self.options, "options")
                    raise ReportError(f"the lesson '{self.name}' has no option '{name}'", fix)
                values[name] = self.options[name].accept(name, value)
        faults.raise_any()
        return values


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, and the rest. Blank lines keep both on their line numbers."""
    if comment := re.match(r"(?s)\s*<!--(?>.*?-->)(?=\s*\n---\n\w)", text):
        text = "\n" * comment[0].count("\n") + text[comment.end() :]
    lines = text.split("\n")
    first = next((i for i, line in enumerate(lines) if line.strip()), 0)
    if lines[first].strip() != "---":
        return "", text
    last = next((i for i in range(first + 1, len(lines)) if lines[i].rstrip() in ("---", "...")), None)
    if last is None:
        raise ReportError("the front matter is never closed", "End it with a line of three dashes: ---")
    return "\n" * (first + 1) + "\n".join(lines[first + 1 : last]), "\n" * (last + 1) + "\n".join(
        lines[last + 1 :]
    )


def lesson_folders(folder: Path | None) -> list[Path]:
    return [*([folder / "lessons", folder] if folder else []), TEMPLATES / "lessons"]


def _lesson_files(folder: Path | None) -> dict[str, Path]:
    """By name. A file whose name starts with an underscore is a shared part, not a lesson."""
    paths = (
        path for home in reversed(lesson_folders(folder)) for path in sorted(home.glob(f"[!_]*{SUFFIX}"))
    )
    return {path.name.removesuffix(SUFFIX): path for path in paths}


def find_lesson(name: str, folder: Path | None) -> Lesson:
    """A user's lessons are read afresh, since they may be edited during a preview."""
    return _found(name, folder) if folder else _built_in(name)


@cache
def _built_in(name: str) -> Lesson:
    return _found(name, None)


def _found(name: str, folder: Path | None) -> Lesson:
    paths = _lesson_files(folder)
    if name not in paths:
        raise ReportError(f"there is no lesson '{name}'", suggest(name, paths, "lessons"))
    return _read(name, split_front_matter(Files().text(paths[name]))[0], shown(paths[name]))


def lesson_catalog(folder: Path | None = None) -> dict[str, Lesson]:
    return {name: find_lesson(name, folder) for name in _lesson_files(folder)}


@cache
def _read(name: str, front_matter: str, file: str) -> Lesson:
    keys, places = yaml_text.load(front_matter, Location(file))
    keys = keys if isinstance(keys, dict) else {}
    common = {"model": {"description": "The model; by default the first that suits."}}
    if keys.get("tests"):
        common["hypothesis"] = {"description": "The hypothesis; by default the first that suits."}
    options = keys.get("options") or {}
    return validate(
        Lesson,
        keys | {"name": name, "options": common | options if isinstance(options, dict) else options},
        places,
    )

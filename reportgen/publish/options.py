"""What a build was asked for, and what came of it."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import ReportError, suggest
from reportgen.render import FORMATS, QUIZZES


@dataclass(frozen=True)
class Options:
    folder: Path
    formats: tuple[str, ...] = ("html",)
    params: Mapping[str, str] = field(default_factory=dict)
    solutions: bool = False
    force: bool = False
    profiles: tuple[str, ...] = ()  # Quarto's, as asked for
    formats_asked: bool = True  # if not, a document that was written as slides gives slides

    def __post_init__(self) -> None:
        if self.quizzes and not self.solutions:
            raise ReportError(f"--to {self.quizzes[0]} writes the answers too", "Add --solutions.")

    @property
    def quizzes(self) -> list[str]:
        return [format for format in self.formats if format in QUIZZES]

    def formats_for(self, is_deck: bool, in_course: bool) -> tuple[str, ...]:
        """Return the formats to write. In a course a deck also has a page, for the sidebar and the search."""
        if self.formats_asked or not is_deck:
            return self.formats
        return (*self.formats, "slides") if in_course else ("slides",)


@dataclass
class BuildResult:
    files: list[Path] = field(default_factory=list)  # written or up to date
    errors: dict[Path, ReportError] = field(default_factory=dict)  # by document
    inputs: set[str] = field(default_factory=set)  # of every document, failed ones too


def output_folder(
    given: str | os.PathLike[str] | None, solutions: bool, profiles: Iterable[str] = ()
) -> Path:
    if given is None:
        return Path("-".join(["build", *profiles, *["solutions"] * solutions]))
    return Path(given).expanduser()


def profiles_in(lists: Iterable[str]) -> tuple[str, ...]:
    """The profiles that comma-separated lists name, once each."""
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ReportError(
                f"'{name}' cannot name a profile", "Use letters, digits, hyphens and underscores."
            )
    return tuple(dict.fromkeys(names))


def formats_in(lists: Iterable[str]) -> tuple[str, ...]:
    """The formats that comma-separated lists name, once each."""
    names = [name.strip().lower() for names in lists for name in names.split(",") if name.strip()]
    for name in names or [""]:
        if name not in FORMATS:
            raise ReportError(f"there is no format '{name}'", suggest(name, FORMATS, "formats"))
    return tuple(name for name in FORMATS if name in names)

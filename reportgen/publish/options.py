"""What a build was asked for, and what came of it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import ReportError, suggest
from reportgen.render import FORMATS


@dataclass(frozen=True)
class Options:
    folder: Path
    formats: tuple[str, ...] = ("html",)
    params: Mapping[str, str] = field(default_factory=dict)
    solutions: bool = False
    force: bool = False


@dataclass
class BuildResult:
    files: list[Path] = field(default_factory=list)  # written or up to date
    errors: dict[Path, ReportError] = field(default_factory=dict)  # by document
    inputs: set[str] = field(default_factory=set)  # of every document, failed ones too


def output_folder(given: str | os.PathLike[str] | None, solutions: bool) -> Path:
    if given is None:
        return Path("build-solutions" if solutions else "build")
    return Path(given).expanduser()


def formats_in(lists: Iterable[str]) -> tuple[str, ...]:
    """The formats that comma-separated lists name, once each."""
    names = [name.strip().lower() for names in lists for name in names.split(",") if name.strip()]
    for name in names or [""]:
        if name not in FORMATS:
            raise ReportError(f"there is no format '{name}'", suggest(name, FORMATS, "formats"))
    return tuple(name for name in FORMATS if name in names)

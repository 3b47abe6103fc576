"""The names that documents take in the output folder, and what to say when two want the same one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import Location, ReportError

INDEX = "index"
MANIFEST = ".reportgen-files"
ANSWERS = "answers.csv"
COURSE_FILES = [stem + suffix for stem in ("course", "_quarto", "_bookdown") for suffix in (".yaml", ".yml")]


def is_course(path: Path) -> bool:
    return path.name.lower() in COURSE_FILES


def is_same_path(one: Path, other: Path) -> bool:
    """Whether two paths name one document. Two links to one file do not, as each reads the data beside it."""
    with suppress(OSError):
        same_name = one.name.casefold() == other.name.casefold()
        return same_name and one.samefile(other) and one.parent.samefile(other.parent)
    return os.path.abspath(one) == os.path.abspath(other)


def stem_of(path: Path) -> str:
    """The name of a document's page."""
    return INDEX if is_course(path) else path.stem


def clashes(paths: Sequence[Path], names: Sequence[str] = ()) -> dict[Path, ReportError]:
    """An error for each document whose page has another's name, as a case-blind file system sees it."""
    sharing: dict[str, list[Path]] = {}
    for path, name in zip(paths, names or map(stem_of, paths), strict=True):
        sharing.setdefault(name.casefold(), []).append(path)
    return {
        path: same_file(path, group[path == group[0]], f"{stem_of(path)}.*")
        for group in sharing.values()
        for path in group
        if len(group) > 1
    }


def same_file(path: Path, other: Path, name: str) -> ReportError:
    if os.path.abspath(path) == os.path.abspath(other):
        fix = "Name it once. Building a course builds its chapters."
        return ReportError(f"this document would write the same file twice, {name}", fix, Location(str(path)))
    return ReportError(
        f"{path} and {other} would both write the same file, {name}",
        "Rename one of them, or build them into different folders with -o.",
        Location(str(path)),
    )

"""The inputs that a document does not name itself: what its templates include, and what R reads at start."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from reportgen.document import Document
from reportgen.document.catalog import lesson_folders
from reportgen.publish.cache.digests import R_INSTALLATION, files_under
from reportgen.resources import R_START_UP

_STATEMENT = re.compile(r"[{<]%[-+]?\s*(\w+)(.*?)%[}>]", re.DOTALL)  # of a page's template, or a lesson's
_QUOTED = re.compile(r"""["']([^"'\n\0]{1,250})["']""")
_SOURCED = re.compile(r"\bsource\(\s*(?:file\s*=\s*)?" + _QUOTED.pattern)


def implicit_inputs_of(document: Document) -> list[str]:
    """List the implicit inputs. Absent files are included, since it is a change when one appears."""
    inputs = _templates(document.template_folder) if document.template_folder else []
    if "r" in document.needs:
        inputs += [R_INSTALLATION, *_r_start_up(document.folder)]
    return inputs


def _templates(folder: Path) -> list[str]:
    """List the templates' folder and the files that they include, which may be hidden or lie outside it."""
    roots = [folder, *(lessons for lessons in lesson_folders(folder) if lessons.is_relative_to(folder))]

    def included(text: str) -> Iterator[Path]:
        for keyword, rest in _STATEMENT.findall(text):
            # A name may reach `include` through a variable, so any text that names a file counts.
            paths = (root / name for name in _QUOTED.findall(rest) for root in roots)
            yield from (path for path in paths if keyword == "include" or os.path.isfile(path))

    templates = [name for name in files_under(folder) if name.endswith(".jinja")]
    return [str(folder), *sorted(_reached(templates, included).difference(templates))]


def _r_start_up(folder: Path) -> list[str]:
    homes = [folder, Path.home(), Path.home() / "Documents"]  # the last is R's home on Windows
    files = [home / name for home in homes for name in R_START_UP]
    files += [folder / os.path.expanduser(name) for name in map(os.getenv, R_START_UP.values()) if name]

    def sourced(text: str) -> Iterator[Path]:
        return (folder / os.path.expanduser(name) for name in _SOURCED.findall(text))

    return sorted(_reached(files, sourced))


def _reached(files: Iterable[str | Path], named_in: Callable[[str], Iterable[Path]]) -> set[str]:
    """Collect these files, the files that they name, and so on."""
    waiting, seen = list(files), set()
    while waiting:
        path = os.path.abspath(waiting.pop())
        if path not in seen and not os.path.isdir(path):
            seen.add(path)
            if os.path.isfile(path) and os.access(path, os.R_OK):
                waiting += named_in(Path(path).read_text("utf-8", "replace"))
    return seen

"""Finds a named chunk in a lesson's code files, and renders it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment

from reportgen.document.catalog import lesson_folders, lesson_source
from reportgen.errors import ReportError, suggest
from reportgen.lessons.facts import Facts
from reportgen.lessons.writing.tags import DIVIDER, macro_name
from reportgen.lessons.writing.templating import FACTS
from reportgen.report import Language

_EXTENSIONS = {"python": "py", "r": "R"}
_CHUNK = re.compile(r"""<%-?\s*chunk\s+["']([\w-]+)""")


@dataclass
class NamedChunk:
    """A named chunk, rendered for one model."""

    name: str
    file: str
    calculation: str = ""
    printing: str = ""  # left out when the chunk runs only because later code needs it
    needs: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)  # stages whose code it holds
    options: dict[str, Any] = field(default_factory=dict)
    overwrites: bool = False  # it gives the variables of the stages other values


class NamedChunks:
    """A lesson's own chunks, and the shared ones. A shared chunk that another needs is a *stage*."""

    def __init__(self, env: Environment, lesson: str, folder: Path | None, language: Language) -> None:
        self._env = env
        own = f"{lesson}/code.{_EXTENSIONS[language]}.jinja"
        self._own = _chunks_in([own], folder)
        self._files = (_shared(folder, language) if folder else _built_in(language)) | self._own

    def is_own(self, name: str) -> bool:
        return name in self._own

    def render(
        self, name: str, facts: Facts[Any], for_stages: Facts[Any], is_done: Callable[[str], bool]
    ) -> NamedChunk:
        if name not in self._files:
            raise ReportError(
                f"there is no chunk or set-up stage '{name}'", suggest(name, self._files, "names")
            )
        named = NamedChunk(name, self._files[name])

        def declare(
            _: str, needs: Any = (), size: Any = None, overwrites: bool = False, **options: Any
        ) -> None:
            named.needs += filter(None, [needs] if isinstance(needs, str) else needs or ())
            named.options = options | dict(zip(("fig-width", "fig-height"), size or (), strict=False))
            named.overwrites = overwrites

        def stage(included: str) -> str:
            inner = self.render(included, facts if self.is_own(included) else for_stages, for_stages, is_done)
            named.needs += [need for need in inner.needs if need not in named.includes]
            named.includes += [*inner.includes, included]
            return inner.calculation

        names = {FACTS: facts, "_chunk": declare, "stage": stage}
        names["ensure"] = lambda included: "" if is_done(included) else stage(included)
        module = self._env.get_template(named.file).make_module(names)
        calculation, _, printing = getattr(module, macro_name(name))().partition(DIVIDER)
        named.calculation, named.printing = calculation.strip("\n"), printing.rstrip()
        return named


def _chunks_in(files: Iterable[str], folder: Path | None) -> dict[str, str]:
    return {name: file for file in files for name in _CHUNK.findall(lesson_source(file, folder))}


def _shared(folder: Path | None, language: Language) -> dict[str, str]:
    pattern = f"_shared/*.{_EXTENSIONS[language]}.jinja"
    files = (
        f"_shared/{path.name}"
        for home in reversed(lesson_folders(folder))
        for path in sorted(home.glob(pattern))
    )
    return _chunks_in(dict.fromkeys(files), folder)


@cache
def _built_in(language: Language) -> dict[str, str]:
    return _shared(None, language)

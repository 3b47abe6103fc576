"""What became of each document of a build."""

import os
from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import ReportError
from reportgen.publish.cache.history import PastBuild
from reportgen.publish.console import Console
from reportgen.publish.options import BuildResult, Options


class Tally:
    """Notes what became of each document, on the console and in the result."""

    def __init__(self, options: Options, console: Console) -> None:
        self.result = BuildResult()
        self.console = console
        self.writers: dict[str, Path] = {}  # the document that each output name, case-folded, is taken by
        self._folder = options.folder

    def failed(self, path: Path, error: ReportError) -> None:
        # A fault in a course's own file is every chapter's, and is worth saying once.
        is_new = str(error) not in map(str, self.result.errors.values())
        self.result.errors[path] = error
        self.result.inputs.add(os.path.abspath(path))
        if is_new:
            self.console.error(error)

    def unchanged(self, path: Path, built: PastBuild) -> None:
        self._add(path, built)
        if not self.console.watching:
            self.console.say(f"{path}: up to date")

    def wrote(self, path: Path, built: PastBuild, notes: Sequence[str]) -> None:
        self._add(path, built)
        names = [str(self._folder / name) for name in built.outputs]
        listed = ", ".join(names) if len(names) <= 6 else f"{names[0]} and {len(names) - 1} more files"
        self.console.say(f"{path}: wrote {listed}" if names else f"{path}: done", *notes)

    def _add(self, path: Path, built: PastBuild) -> None:
        self.result.inputs.update(built.inputs)
        self.result.files += [self._folder / n for n in built.outputs if n.casefold() not in self.writers]
        self.writers.update((name.casefold(), path) for name in built.outputs)

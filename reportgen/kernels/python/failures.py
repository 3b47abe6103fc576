"""An exception as the author should see it: their own file, lines and frames, and the likely fix."""

import builtins
import linecache
import re
import sys
import traceback
from contextlib import ExitStack
from pathlib import Path
from types import FrameType

from reportgen.errors import Location, ReportError, suggest
from reportgen.kernels.kernel import NO_EXIT, NO_INPUT, WHERE_FILES_ARE, nearest
from reportgen.kernels.python.imports import is_a
from reportgen.system import how_to_install

MOST_FRAMES = 8

_USUAL_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "sns": "import seaborn as sns",
    "stats": "from scipy import stats",
    **{name: f"from reportgen import {name}" for name in ("anova", "glm", "lm", "read_table")},
}
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml", "IPython": "ipython"}


class InputWanted(BaseException):
    """Raised by input().

    It is not an Exception, so that a loop which asks again after any error still ends.
    """


def refuse_input(*arguments: object, **keywords: object) -> str:
    raise InputWanted


class ChunkSources:
    """Knows where each piece of compiled code was typed."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self._folder = folder
        self._cleanup = cleanup
        self._places: dict[str, Location | None] = {}

    def register(self, code: str, where: Location | None) -> str:
        """Return a file name to compile `code` under, by which `inspect.getsource` can find it too."""
        name = f"<chunk {len(self._places) + 1}>"
        self._places[name] = where
        linecache.cache[name] = (len(code), None, [f"{line}\n" for line in code.split("\n")], name)
        self._cleanup.callback(linecache.cache.pop, name, None)
        return name

    def explain(self, error: BaseException, where: Location | None) -> ReportError:
        """`error`, placed at the innermost line of the document that led to it, or else at `where`."""
        if isinstance(error, SyntaxError) and (start := self._places.get(error.filename or "")):
            return _syntax_error(error, start)
        frames = list(traceback.walk_tb(error.__traceback__))
        trail: dict[str, None] = {}
        for frame, line in frames:
            file = frame.f_code.co_filename
            if start := self._places.get(file):
                where = place = start.below(line - 1)
            elif module := self._module_beside_document(frame):
                place = Location(module, line)
            else:
                continue
            inside = "" if frame.f_code.co_name.startswith("<") else f", in {frame.f_code.co_name}"
            trail[f"{place}{inside}: {linecache.getline(file, line).strip()}"] = None
        if isinstance(error, ReportError):
            for fault in (error, *getattr(error, "errors", ())):
                fault.where = fault.where or where
            return error
        message, fix = _diagnosis(error, [frame for frame, _ in frames])
        lines = [f"at {entry}" for entry in list(trail)[-MOST_FRAMES:]]
        return ReportError(message, "\n".join(filter(None, [fix, *lines])), where)

    def _module_beside_document(self, frame: FrameType) -> str | None:
        """The frame's file from the document's folder, if it was imported from there."""
        file = Path(frame.f_code.co_filename)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "reportgen" or not file.is_relative_to(self._folder):
            return None
        relative = file.relative_to(self._folder)
        return relative.as_posix() if relative.parts[0].removesuffix(".py") == package else None


def _syntax_error(error: SyntaxError, start: Location) -> ReportError:
    lines = linecache.getlines(error.filename or "")[: error.lineno or 1]  # it may point past the end
    where, line = start.below(len(lines) - 1), lines[-1].strip()
    if re.match(r"(\w+\s*=\s*)?(%%?|!)\w|\?|[\w.]+\?+$", line):
        fix = (
            "Remove the line: figures appear without it."
            if "matplotlib" in line
            else "Remove the line, or write it in Python."
        )
        return ReportError(f"'{line}' is a notebook command (a magic), not Python", fix, where)
    message = re.sub(r"(?<=line )\d+", lambda found: str(start.line + int(found[0]) - 1), error.msg)
    return ReportError(f"{type(error).__name__}: {message}", f"at {where}: {line}", where)


def _diagnosis(error: BaseException, frames: list[FrameType]) -> tuple[str, str]:
    """The message and, where one is known, the fix."""
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    fix = ""
    match error:
        case InputWanted():
            return "the code asks for keyboard input, as input() does", NO_INPUT
        case SystemExit():
            return "the code calls sys.exit(), which would end the build", NO_EXIT
        case NameError(name=str(name)):
            fix = _name_fix(name, [*frames[-1].f_locals, *frames[-1].f_globals])
        case AttributeError(name=str(name), obj=owner):
            columns = list(owner.columns) if is_a(owner, "pandas", "DataFrame") else []  # type: ignore[attr-defined]
            fix = nearest(name, [*(known for known in dir(owner) if known[0] != "_"), *columns])
        case KeyError(args=[key]):
            fix = _key_fix(str(key), frames)
        case ModuleNotFoundError(name=str(name)) if "." not in name:
            fix = f"Check the spelling. {how_to_install(_DISTRIBUTIONS.get(name, name))}"
        case FileNotFoundError():
            fix = WHERE_FILES_ARE
    return message, fix


def _name_fix(name: str, known: list[str]) -> str:
    if name in _USUAL_IMPORTS:
        return f"Add `{_USUAL_IMPORTS[name]}` above."
    if name in sys.stdlib_module_names:
        return f"Add `import {name}` above."
    return (
        nearest(name, known) or nearest(name, dir(builtins)) or "Define it in this chunk or an earlier one."
    )


def _key_fix(key: str, frames: list[FrameType]) -> str:
    """The nearest label of the table that was indexed, or the nearest key of a dict that the code names."""
    if listed := re.search(r"\['(.*?)'[],]", key):  # pandas' message for a list of columns
        key = listed[1]
    for frame in frames:
        owner = frame.f_locals.get("self")
        if is_a(owner, "pandas", "DataFrame"):
            return suggest(key, map(str, owner.columns), "columns")  # type: ignore[union-attr]
        if is_a(owner, "pandas", "Series", "Index"):
            return suggest(key, map(str, getattr(owner, "index", owner)[:1000]), "labels")  # type: ignore[index]
    variables = {**frames[-1].f_globals, **frames[-1].f_locals}
    named = [variables.get(name) for name in (*frames[-1].f_code.co_names, *frames[-1].f_code.co_varnames)]
    keys = [str(known) for item in named if isinstance(item, dict) and len(item) <= 1000 for known in item]
    return suggest(key, keys, "keys") if keys and key not in keys else ""

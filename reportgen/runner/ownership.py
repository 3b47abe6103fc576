"""Keeps lessons from overwriting the author's variables.

Authors may use what a lesson has computed, so the two share one namespace. Where a lesson assigns a name
that the author has assigned, such as `n` or `X`, the author's value is set aside and put back for their
next code. The lines that do so are folded on the page if its listings assign the variable,
and otherwise are only in the script.
"""

import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from reportgen.errors import Location
from reportgen.kernels import Kernel
from reportgen.report import Block, Code
from reportgen.runner.chunks.cells import script_only, set_up

T = TypeVar("T")

_ASSIGNED = re.compile(r"^(\w+)\s*(?:<-|=(?!=))", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|#.*""")
_FORMULA = re.compile(r"[\w.]+\s*~[^,)\n]*|\baes\([^()]*\)")  # in R these name columns, not variables
_CHANGED_IN_PLACE = r"[.\[$].*(\s(<-|[-+*/]?=)\s|inplace)"
_OF_FORMULAS = ("C", "I", "Sum")  # which statsmodels looks for among the variables first
_LOOP_VARIABLE = re.compile(r"\bfor\s*\(?\s*(\w+)")


def _braced(string: str) -> str:
    """What an f-string would evaluate."""
    return " ".join(re.findall(r"\{([^{}:!=]*)", string)) if string[0] != "#" else ""


def without_comments(code: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", code)


def uses(code: str, name: str, followed_by: str = "") -> bool:
    return name in code and bool(re.search(rf"(?<![\w.$]){name}\b{followed_by}", code))


def entries_used(code: str, mapping: str, names: Iterable[str]) -> list[str]:
    """List the entries of `mapping` that the code names, or all if it uses the whole.

    The others may be a solution's.
    """
    entry = r"""(?:\[+["']|\.get\(["']|\$`?)"""
    if uses(code, mapping, f"(?!{entry})"):
        return list(names)
    return [name for name in names if re.search(rf"{mapping}{entry}{re.escape(name)}(?!\w)", code)]


class Ownership:
    def __init__(self, kernel: Kernel, where: Location, tables: Iterable[str], library: str) -> None:
        self._kernel = kernel
        self._formula_names = _OF_FORMULAS if (kernel.language, library) == ("python", "statsmodels") else ()
        self._where = where
        self._tables = set(tables)  # the variables that hold tables
        self._own: set[str] = set()
        self._listed: set[str] = set()  # the author's variables that code on the page assigns
        self._aside: list[str] = []
        self._replays: list[str] = []  # of the live values since the last chunk

    def simulated(self, code: str) -> None:
        """Count the variables that a table's simulation assigns as the author's."""
        self._own |= set(_ASSIGNED.findall(code)) - self._tables

    def foreign_names(self, code: str) -> set[str]:
        """The names that an author's code seems to read, and that none of their code assigns."""
        code = _FORMULA.sub("", _STRING_OR_COMMENT.sub(lambda found: _braced(found[0]), code))
        names = set(re.findall(r"(?<![\w.$])[A-Za-z_]\w*(?![\w(]|\s*=(?!=))", code))
        return names - self._own - set(_ASSIGNED.findall(code)) - set(_LOOP_VARIABLE.findall(code))

    def lesson(self, teach: Callable[[], Sequence[T]]) -> tuple[Block | T, ...]:
        """Run a lesson, and set aside the author's variables that it assigns."""
        for name in self._formula_names:
            if name not in self._own and name in self._kernel.snapshot():  # an earlier lesson's
                self._own.add(name)
                self._listed.add(name)
        if not self._own:
            return tuple(teach())
        self._own &= set(self._kernel.snapshot())
        exposed = self._own.difference(self._aside)
        masking = sorted(exposed & vars(builtins).keys()) if self._kernel.language == "python" else []
        self._run(self._code("from builtins import {0}", masking))
        shadowing = sorted(exposed.intersection(self._formula_names))
        self._run(self._code("from patsy.builtins import {0}", shadowing))
        blocks = teach()
        taken = sorted(exposed.intersection(self._kernel.changed()))
        for name in taken:
            self._kernel.recover(name, f"own_{name}")
        self._aside += taken
        saving = self._cells("own_{0} = {0}  # the lesson uses this name too", taken)
        unmasking = self._cells("from builtins import {0}", masking)
        return (*saving, *unmasking, *self._cells("from patsy.builtins import {0}", shadowing), *blocks)

    def chunk(self, code: str, run: Callable[[], tuple[Block, ...]], listed: bool) -> tuple[Block, ...]:
        """Put the author's variables back, run their chunk, and note which variables it assigns."""
        self._run(self._code("{0} = own_{0}", self._aside))
        replays = self._script("\n".join(filter(None, self._replays)))
        before = (*self._cells("{0} = own_{0}", self._aside), *replays)
        self._aside, self._replays = [], []
        if not self._tables:  # and so no lessons
            return (*before, *run())
        self._kernel.snapshot()
        blocks = run()
        # Neither a change in place nor an assignment of the value that a name had shows as a change.
        code = without_comments(code)
        tables = [name for name in self._tables if uses(code, name)]
        assigned = {*self._kernel.changed(), *_ASSIGNED.findall(code)}
        self._own.update(assigned, tables)
        if listed:
            self._listed.update(assigned, (name for name in tables if uses(code, name, _CHANGED_IN_PLACE)))
        return (*before, *blocks)

    @contextmanager
    def expression(self, replay: str = "") -> Iterator[None]:
        """Put the author's variables back while a live value or a claim runs."""
        swap = self._code("own_spare = {0}; {0} = own_{0}; own_{0} = own_spare", self._aside)
        self._run(swap)
        yield
        self._replays.append(replay)
        self._run(swap)

    def _code(self, line: str, names: list[str]) -> str:
        return "\n".join(map(line.format, names))

    def _run(self, code: str) -> str:
        if code:
            self._kernel.run(code, self._where)
        return code

    def _cells(self, line: str, names: list[str]) -> tuple[Block, ...]:
        shown = self._code(line, [name for name in names if name in self._listed])
        fold = [set_up([Code(self._kernel.language, shown, shown)], self._where)] if shown else []
        return (*fold, *self._script(self._code(line, [name for name in names if name not in self._listed])))

    def _script(self, code: str) -> tuple[Block, ...]:
        return script_only(self._kernel.language, code, self._where)

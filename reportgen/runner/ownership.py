"""Keeps an author's variables their own.

Authors may use what a lesson has computed, so the two share one namespace. Where a lesson assigns a name
that the author has assigned, such as `n` or `X`, the author's value is set aside and put back for their
next code. The lines that do so are part of the script, but not of the page.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reportgen.errors import Location
from reportgen.kernels import Kernel
from reportgen.report import Block, Cell, Code

_ASSIGNED = re.compile(r"^(\w+)\s*(?:<-|=(?!=))", re.MULTILINE)


class Ownership:
    def __init__(self, kernel: Kernel, where: Location) -> None:
        self._kernel = kernel
        self._where = where
        self._own: set[str] = set()
        self._aside: list[str] = []

    def lesson(self, teach: Callable[[], tuple[Block, ...]]) -> tuple[Block, ...]:
        if not self._own:
            return teach()
        self._kernel.snapshot()
        blocks = teach()
        taken = sorted(self._own.intersection(self._kernel.changed()).difference(self._aside))
        for name in taken:
            self._kernel.recover(name, f"own_{name}")
        self._aside += taken
        return (*self._script(self._code("own_{0} = {0}", taken)), *blocks)

    def chunk(self, code: str, run: Callable[[], tuple[Block, ...]]) -> tuple[Block, ...]:
        restoring = self._code("{0} = own_{0}", self._aside)
        if restoring:
            self._kernel.run(restoring, self._where)
        self._aside = []
        self._kernel.snapshot()
        blocks = run()
        # An assignment of the value that a name had already does not show as a change.
        self._own.update(self._kernel.changed(), _ASSIGNED.findall(code))
        return (*self._script(restoring), *blocks)

    @contextmanager
    def expression(self) -> Iterator[None]:
        """The author's values for a live value or a claim, and then the lessons' again."""
        swap = self._code("own_spare = {0}; {0} = own_{0}; own_{0} = own_spare", self._aside)
        if swap:
            self._kernel.run(swap, self._where)
        yield
        if swap:
            self._kernel.run(swap, self._where)

    def _code(self, line: str, names: list[str]) -> str:
        return "\n".join(map(line.format, names))

    def _script(self, code: str) -> tuple[Block, ...]:
        return (Cell((Code(self._kernel.language, code, code, shown=False),), self._where),) if code else ()

"""Code in both languages, and the table that it has made so far.

Python is only ever run from the text that the page shows, so the two cannot differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import Node
from reportgen.expressions.quoting import python_string, r_name, r_string
from reportgen.report import Language
from reportgen.tables.source import Source
from reportgen.tables.spec import Label

# Stand-ins for the table's variable and for its file. Quoting escapes control characters,
# so no text of the user's can be taken for one, nor for a place where a long line may break.
DATA, FILE, _SPACE = "\x01", "\x02", "\x03"
WIDTH = 88


class Raw(str):
    """An argument that is already code."""


def python(value: Any) -> str:
    """`value` as a Python literal."""
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        return python_string(value)
    if isinstance(value, range):
        return f"range({value.start}, {value.stop})" if value.start else f"range({value.stop})"
    if isinstance(value, Mapping):
        return "{" + f",{_SPACE}".join(f"{python(k)}: {python(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + f",{_SPACE}".join(map(python, value)) + "]"
    return str(value).replace("inf", "np.inf")


def r(value: Any) -> str:
    """`value` as an R literal."""
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        # Outside a UTF-8 locale, R garbles a literal that has both escapes and bare accents.
        literal = r_string(value)
        return literal if value.isprintable() else "".join(map(_ascii, literal))
    if isinstance(value, range):
        return f"{value.start}:{value.stop - 1}"
    if isinstance(value, Sequence):
        return r(value[0]) if len(value) == 1 else "c(" + f",{_SPACE}".join(map(r, value)) + ")"
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return "NULL" if value is None else str(value).removesuffix(".0").replace("inf", "Inf")


def _ascii(character: str) -> str:
    return character if character.isascii() else rf"\U{{{ord(character):x}}}"


def span(numbers: Sequence[int]) -> Sequence[int]:
    """Rising `numbers`, as a range if they have no gaps."""
    whole = range(numbers[0], numbers[-1] + 1)
    return whole if len(whole) == len(numbers) > 2 else numbers


def python_call(function: str, first: str, arguments: Mapping[str, Any]) -> str:
    rest = (f",{_SPACE}{key}={python(value)}" for key, value in arguments.items())
    return f"{function}({first}{''.join(rest)})"


def r_call(function: str, first: str, arguments: Mapping[str, Any]) -> str:
    rest = (f",{_SPACE}{key} = {r(value)}" for key, value in arguments.items())
    return f"{function}({first}{''.join(rest)})"


def python_column(name: str) -> str:
    return f"{DATA}[{python(name)}]"


def r_column(name: str) -> str:
    return f"{DATA}${name}" if name.isascii() and r_name(name) == name else f"{DATA}[[{r(name)}]]"


def require(library: str, purpose: str) -> None:
    if find_spec(library) is None:
        raise ReportError(f"reading {purpose} needs the library {library}", f"Run: pip install {library}")


@dataclass
class Script:
    name: str  # of the table's variable
    frame: Any = None
    source: Source | None = None
    python: list[str] = field(default_factory=list)
    r: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the file was read, a phrase each
    labels: dict[str, Label] = field(default_factory=dict)  # those that the file brought
    derived: dict[str, Node] = field(default_factory=dict)  # what `derive` made, and from what
    needs_utf8: bool = False  # whether R must convert text that is not ASCII
    _local: set[Language] = field(default_factory=set)

    def run(self, python_code: str, r_code: str = "") -> None:
        """Run and keep Python statements, and keep the R that does the same."""
        self.frame = self.attempt(python_code)
        self.show(python_code, r_code)

    def attempt(self, python_code: str) -> Any:
        """The table after `python_code`, which is not kept."""
        names = {"np": np, "pd": pd, "table": self.frame, "file": self.source and str(self.source.file)}
        exec(python_code.replace(DATA, "table").replace(FILE, "file").replace(_SPACE, " "), names)
        return names["table"]

    def show(self, python_code: str = "", r_code: str = "") -> None:
        self.python += python_code.split("\n") if python_code else []
        self.r += r_code.split("\n") if r_code else []

    def assign(self, column: str, python_value: str, r_value: str = "") -> None:
        self.run(f"{python_column(column)} = {python_value}", r_value and f"{r_column(column)} <- {r_value}")

    def download(self, *languages: Language) -> None:
        """From here on the code in `languages` reads a local copy, for a reader that takes no URL."""
        assert self.source
        if not self.source.remote:
            return
        url = self.source.shown_as
        if "python" in languages:
            self.show(f"from urllib.request import urlretrieve\n\nfile = urlretrieve({python(url)})[0]")
            self._local.add("python")
        if "r" in languages:
            fetch = r_call("download.file", f"{r(url)},{_SPACE}file", {"mode": "wb", "quiet": True})
            self.show(r_code=f"file <- tempfile()\n{fetch}")
            self._local.add("r")

    def code(self) -> dict[Language, str]:
        name = self.name
        path = self.source.shown_as if self.source else ""
        python_file = "file" if "python" in self._local else python(path)
        r_file = "file" if "r" in self._local else r(path)
        return {
            "python": _finished(self.python, name, python_file, "    "),
            "r": _finished(self.r, r_name(name) if name.isidentifier() else name, r_file, "  "),
        }


def _finished(statements: Sequence[str], name: str, file: str, indent: str) -> str:
    lines: list[str] = []
    for statement in statements:
        first, *pieces = statement.replace(DATA, name).replace(FILE, file).split(_SPACE)
        lines.append(first)
        for piece in pieces:
            if len(lines[-1]) + len(piece) < WIDTH:
                lines[-1] += f" {piece}"
            else:
                lines.append(indent + piece)
    return "\n".join(lines)

"""Code in both languages, and the table that it has made so far.

Python is only ever run from the text that the page shows, so the two cannot differ.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import Node
from reportgen.expressions.quoting import python_string, r_name, r_string
from reportgen.report import Language
from reportgen.system import how_to_install
from reportgen.tables.fetch import is_url
from reportgen.tables.sources.files import SourceFile
from reportgen.tables.spec import Label

# Stand-ins for the table's variable and for its file. Quoting escapes control characters,
# so no text of the user's can be taken for one, nor for a place where a long line may break.
DATA, FILE, _SPACE = "\x01", "\x02", "\x03"
WIDTH = 88
_DOWNLOAD = {
    "python": "from urllib.request import urlretrieve\n\nfile = urlretrieve({})[0]",
    "r": f'file <- tempfile()\ndownload.file({{}},{_SPACE}file, mode = "wb", quiet = TRUE)',
}


class RawCode(str):
    """An argument that is already code."""


def python(value: Any) -> str:
    """`value` as a Python literal."""
    if isinstance(value, RawCode):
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
    if isinstance(value, RawCode):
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
        raise ReportError(f"reading {purpose} needs the library {library}", how_to_install(library))


class _Line(NamedTuple):
    language: Language
    text: str
    column: str | None  # the only one that it changes


@dataclass
class TableScript:
    name: str  # what the code calls the table
    frame: Any = None
    source: SourceFile | None = None
    lines: list[_Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the file was read, a phrase each
    labels: dict[str, Label] = field(default_factory=dict)  # those that the file brought
    derived: dict[str, Node] = field(default_factory=dict)  # what `derive` made, and from what
    needs_utf8: bool = False  # whether R must convert text that is not ASCII
    columns_read: set[str] = field(default_factory=set)  # by the expressions of `derive` and `where`
    _downloads: set[Language] = field(default_factory=set)
    _column: str | None = None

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
        codes: dict[Language, str] = {"python": python_code, "r": r_code}
        for language, code in codes.items():
            self.lines += [_Line(language, line, self._column) for line in code.split("\n")] if code else []

    @contextmanager
    def changing(self, column: str) -> Iterator[None]:
        """The code added inside changes this column alone, so a page that never uses it can do without."""
        outer, self._column = self._column, column
        yield
        self._column = outer

    def assign(self, column: str, python_value: str, r_value: str = "") -> None:
        with self.changing(column):
            theirs = r_value and f"{r_column(column)} <- {r_value}"
            self.run(f"{python_column(column)} = {python_value}", theirs)

    def download(self, *languages: Language) -> None:
        """The readers in `languages` take no URL, so their code must begin by saving a copy."""
        self._downloads.update(languages)

    def code(self, language: Language, columns: Container[str] | None = None, file: str | None = None) -> str:
        """The code, as far as `columns` need it. It reads the local `file`, or else the source's address."""
        lines = [
            line.text
            for line in self.lines
            if line.language == language
            and (columns is None or line.column is None or line.column in columns)
        ]
        address = file or (self.source.address if self.source else "")
        literal = python(address) if language == "python" else r(address)
        if is_url(address) and language in self._downloads:
            lines, literal = [*_DOWNLOAD[language].format(literal).split("\n"), *lines], "file"
        if language == "python":
            return _finished(lines, self.name, literal, "    ")
        return _finished(lines, r_name(self.name) if self.name.isidentifier() else self.name, literal, "  ")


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

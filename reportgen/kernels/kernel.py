"""What the Python and R kernels have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from reportgen.errors import Location, suggest
from reportgen.kernels.wording import say
from reportgen.numbers import Value
from reportgen.report import Language, Output

if TYPE_CHECKING:
    from numpy.typing import NDArray

RASTER_DPI = 150

# Fixes that hold in either language.
NO_INPUT = "Nobody is at the keyboard during a build. Write the value in the code, or put it under `params`."
NO_EXIT = "Remove the call. To leave code out, give its chunk the option `eval: false`."
WHERE_FILES_ARE = "Every chunk starts in the document's folder, so give the path from there."


class Kernel(ABC):
    """One document's interpreter. Leaving its `with` block undoes what it did to this process."""

    language: Language

    def __init__(self) -> None:
        self._folder = Path.cwd()
        self.working_folder = self._folder  # in which each chunk starts
        self.last_value_only = False  # as in Jupyter, where a chunk's other values are not shown
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @abstractmethod
    def run(
        self,
        code: str,
        where: Location,
        *,
        digits: int | None = None,
        fig_width: float | None = None,
        fig_height: float | None = None,
        allow_error: bool = False,
        asis: bool = False,
        tables: bool = False,
    ) -> tuple[Output, ...]:
        """Run a chunk whose first line is at `where`.

        The Code records cover the source, split after each statement that gave output. An exception
        is a located ReportError or, with `allow_error`, a Message after which the chunk goes on.
        With `asis`, printed text is Markdown. With `tables`, R gives a data frame or a matrix as a Table,
        as Python always does a DataFrame.
        """

    @abstractmethod
    def value(self, expression: str, where: Location) -> Value:
        """The value as plain Python: a matrix is a list of rows, and a missing value is NaN."""

    @abstractmethod
    def explain(self, expression: str) -> list[tuple[str, Value]]:
        """The source and value of each operand of a condition, to show why it is false."""

    @abstractmethod
    def numbers(self, expression: str) -> "NDArray[Any]":
        """The value as an array of floats, at full precision and in its own shape."""

    @abstractmethod
    def define(self, name: str, value: Any) -> None:
        """Give later code a variable."""

    @abstractmethod
    def snapshot(self) -> list[str]:
        """Remember what each variable holds now, and return their names."""

    @abstractmethod
    def changed(self) -> list[str]:
        """The variables that have been given another value since the snapshot."""

    @abstractmethod
    def recover(self, name: str, into: str) -> None:
        """Give the variable `into` what `name` held at the snapshot."""

    @abstractmethod
    def keeping_random_state(self) -> AbstractContextManager[None]:
        """Random draws inside the block shift none that come after it."""

    @abstractmethod
    def versions(self) -> dict[str, str]:
        """The version of the language, and of each library that the code has asked for."""

    @property
    @abstractmethod
    def preamble(self) -> str:
        """The first lines of a script that is to behave as the code run so far did."""


def describe_plot(titles: list[str], axes: list[tuple[str, str]]) -> str:
    """Alt text from a figure's titles and the (x, y) labels of its panels."""
    pairs = dict.fromkeys(say("against", x=x, y=y) if x and y else x or y for x, y in axes if x or y)
    parts = [*dict.fromkeys(filter(None, titles)), say("plot-of", subject="; ".join(pairs)) if pairs else ""]
    return " ".join(". ".join(part.rstrip(".") for part in parts if part).split()) or say("plot")


def nearest(name: str, known: Iterable[object]) -> str:
    """Suggest the nearest known name, or nothing if none is near, since there are too many to list."""
    fix = suggest(name, map(str, known))
    return fix if fix.startswith("Did you mean") else ""

"""What the parser needs from the document whose text it reads."""

from typing import Protocol

from reportgen.errors import Faults, Location
from reportgen.markup.context import Context
from reportgen.report import Figure, Node


class TextSource(Protocol):
    context: Context
    faults: Faults
    passed_over: set[str]  # what is left out as it means nothing here, for the console
    written: bool  # whether code wrote the text, in which case a box may be closed in a later text

    def respell(self, tex: str, /) -> str:
        """A formula in the document's notation."""

    def fence(self, info: str, lines: list[str], where: Location) -> tuple[Node, ...]:
        """What a fenced block that opens at `where` stands for."""

    def shortcode(self, name: str, arguments: str, where: Location) -> tuple[Node, ...]:
        """What a shortcode on a line of its own stands for."""

    def is_metadata(self, text: str, where: Location) -> bool:
        """Whether the text between two rules is a further block of front matter."""

    def expanded(self, text: str, includes: bool = False) -> str:
        """The text with `var` and `meta` written out and, for a listing or a formula, its includes."""

    def image(self, name: str) -> Figure:
        """The picture in a file."""

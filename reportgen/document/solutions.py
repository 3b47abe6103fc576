"""What marks a solution. A mark that is misspelt, or stands where it hides nothing, is an error."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from reportgen.errors import ReportError

_NAME = re.compile(r"(callout-)?(solutions?|sols?|solns?|answers?|ans|answer[-_]?key)")
_SIGN = re.compile(r"(?<![a-z])(solution|answer|solns?\b|sols?\b)")


def names_a_solution(classes: Iterable[str]) -> bool:
    return any(_NAME.fullmatch(name.lower()) for name in classes)


def resembles_a_solution(name: str) -> bool:
    name = name.lower()
    return bool(_SIGN.search(name) or get_close_matches(name, ["solution", "answer"], cutoff=0.75))


def stray_solution() -> ReportError:
    fix = "Put `::: solution` on a line of its own before it, and `:::` after it."
    return ReportError("a solution marked in this way would be shown to students", fix)


def refuse_marks(attributes: str) -> None:
    """For the attributes of anything but a block, which alone can be a solution."""
    if names_a_solution(re.findall(r"(?<![\w/])\.([\w-]+)", attributes)) or "#sol-" in attributes:
        raise stray_solution()
    for classes in re.findall(r"""class\s*=\s*("[^"]*"|'[^']*'|\S+)""", attributes):
        if names_a_solution(re.findall(r"[\w-]+", classes)):
            raise stray_solution()

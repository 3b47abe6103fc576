"""What marks a solution or a claim. A mark that is misspelt, or stands where it does nothing, is an error."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from reportgen.errors import Location, ReportError
from reportgen.markup.attributes import Attributes
from reportgen.markup.nodes import Box
from reportgen.report import Node

HOW_TO_CLAIM = """Write [The sentence.]{claim="condition"}, with 'single quotes' inside the condition."""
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


def unless_solution(flag: object, step: Node, where: Location) -> Node:
    """Return the chunk or lesson, inside a solution block if `flag` is true."""
    if str(flag).lower() in ("false", "no"):
        return step
    if str(flag).lower() not in ("true", "yes"):
        raise ReportError(f"'solution' should be true or false, not '{flag}'")
    return Box((step,), "solution", where)


def refuse_marks(attributes: str) -> None:
    """Refuse a solution's class or label on anything but a `:::` block, where it would hide nothing."""
    if names_a_solution(re.findall(r"(?<![\w/])\.([\w-]+)", attributes)) or "#sol-" in attributes:
        raise stray_solution()
    for classes in re.findall(r"""class\s*=\s*("[^"]*"|'[^']*'|\S+)""", attributes):
        if names_a_solution(re.findall(r"[\w-]+", classes)):
            raise stray_solution()


def refuse_claims(attributes: Attributes) -> None:
    """Refuse a claim that is misspelt or is not on a sentence, since it would never be tested."""
    for name in attributes.values:
        if is_near(name, "claim"):
            raise ReportError(f"'{name}' here makes no claim that can be tested", HOW_TO_CLAIM)


def is_near(word: str, ours: str) -> bool:
    return bool(get_close_matches(word.lower(), [ours], cutoff=0.8))

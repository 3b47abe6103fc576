"""The parts of a lesson, and which of them an instructor has chosen."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.settings import PartChoices
from reportgen.errors import ReportError, suggest

USUAL_KINDS = ("theory", "by-hand", "library", "plot", "conclusion")
KINDS = (*USUAL_KINDS, "derivation", "exercises")


@dataclass(frozen=True)
class Part:
    name: str
    kind: str


def is_shown(part: Part, choices: Sequence[PartChoices]) -> bool:
    """Whether the part is shown.

    Later choices override earlier ones, and a part's name overrides its kind.
    """
    for choice in reversed(choices):
        for word in (part.name, part.kind):
            if word in choice.hide:
                return False
            if word in choice.add or word in (choice.show or ()):
                return True
        if choice.show is not None:
            return False
    return part.kind in USUAL_KINDS or any(part.name in choice.replace for choice in choices)


def leaves_out(choice: PartChoices) -> bool:
    return choice.show is not None or bool(choice.hide or choice.replace)


def mistakes(choice: PartChoices, parts: Collection[str], owner: str) -> Iterator[tuple[str, ReportError]]:
    """Each key that names something other than a kind or one of `parts`, with the error to give."""
    for key, words in (("show", choice.show or ()), ("hide", choice.hide), ("add", choice.add)):
        for word in words:
            if word not in KINDS and word not in parts:
                fix = suggest(word, dict.fromkeys([*KINDS, *parts]), "kinds and parts")
                yield key, ReportError(f"'{word}' is neither a kind nor a part of {owner}", fix)
    for word in choice.replace:
        if word not in parts:
            yield "replace", ReportError(f"'{word}' is not a part of {owner}", suggest(word, parts, "parts"))

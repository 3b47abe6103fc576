"""The attributes that hide things, such as Quarto's `content-visible` and `content-hidden`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import ReportError, suggest
from reportgen.markup.attributes import Attributes

CONDITIONS = [f"{word}-{what}" for word in ("when", "unless") for what in ("format", "profile", "meta")]
# The signs of Markdown that may hide something, for text that code writes.
HIDES = re.compile(
    r":::|<!--|^\s*-->\s*$|\{comment\}|content-(?:hidden|visible)|\{\s*\.hidden|class=\W*(?:hidden|solution|answer)"
    r"|\]\{[^{}]*(?:\.answer|correct)"
)
_PAGE = {"html", "html4", "html5", "html:js"}
# Quarto's names for each of our formats. The others are copies of the page, and show what it shows.
_FORMAT_NAMES = {
    "pdf": {"pdf", "latex"},
    "md": _PAGE | {"markdown", "md", "gfm", "commonmark"},
    "ipynb": _PAGE | {"ipynb"},
    "slides": _PAGE | {"slides", "revealjs", "beamer"},
    "docx": {"docx"},
}


@dataclass(frozen=True)
class Audience:
    """Whom a copy of the document is for."""

    solutions: bool = False
    profiles: frozenset[str] = frozenset()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    format: str | None = None  # None before the run, which all formats share
    copy: str = ""  # tells one student's copy from another's, and so settles the order of choices

    def misses(self, attributes: Attributes) -> bool:
        """Whether a node with these attributes is hidden from this reader.

        Before the run, it must be hidden in every format.
        """
        classes = {word.lower() for word in attributes.words}
        if _is_never_shown(classes) or attributes.values.get("visibility") == "hidden":
            return True
        if not classes & {"content-hidden", "content-visible"}:
            return False
        if self.format is None and depends_on_format(attributes):
            return False
        given = [(name, value) for name, value in attributes.values.items() if name in CONDITIONS]
        holds = all(self._is(name, value) == name.startswith("when") for name, value in given)
        return ("content-hidden" if holds else "content-visible") in classes

    def _is(self, condition: str, value: str) -> bool:
        if condition.endswith("format"):
            return value.lower() in _FORMAT_NAMES.get(self.format or "", _PAGE)
        if condition.endswith("profile"):
            return value in self.profiles
        return look_up(self.metadata, value) is True


def look_up(values: Any, dotted: str) -> Any:
    """The entry with a name such as `params.key` or `authors.1`, or None."""
    for name in dotted.split("."):
        if isinstance(values, list):
            values = {str(number): item for number, item in enumerate(values, 1)}
        values = values.get(name) if isinstance(values, Mapping) else None
    return values


def depends_on_format(attributes: Attributes) -> bool:
    return any(name.endswith("-format") for name in attributes.values)


def may_hide(attributes: Attributes) -> bool:
    classes = {word.lower() for word in attributes.words}
    conditional = bool(classes & {"content-hidden", "content-visible"}) or "visibility" in attributes.values
    return conditional or _is_never_shown(classes)


def _is_never_shown(classes: set[str]) -> bool:
    """Whether the classes always hide.

    Bootstrap's `d-none` does, unless one such as `d-md-block` undoes it.
    """
    return "hidden" in classes or {name for name in classes if name.startswith("d-")} == {"d-none"}


def check_conditions(attributes: Attributes) -> None:
    """Refuse a condition that is misspelt or incomplete, since it would hide nothing."""
    for word in map(str.lower, attributes.words):
        near = re.fullmatch(r"content[-_.]?(?:hid|vis|invis)\w*|(?:hidden|visible)[-_]content", word)
        if near and word not in ("content-hidden", "content-visible"):
            raise ReportError(f"'{word}' hides nothing", "Write .content-hidden or .content-visible.")
    for name in [*attributes.values, *attributes.words]:
        if not re.match(r"(?:when|unless)[-_.]", name, re.IGNORECASE):
            continue
        if name not in CONDITIONS:
            raise ReportError(f"unknown condition '{name}'", suggest(name, CONDITIONS, "conditions"))
        if name not in attributes.values or not may_hide(attributes):
            fix = f'Write {{.content-visible {name}="…"}} or {{.content-hidden {name}="…"}}.'
            raise ReportError(f"the condition '{name}' is incomplete, so it hides nothing", fix)

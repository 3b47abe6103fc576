"""What a `:::` block is, going by its classes and label."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from reportgen.document.attributes import Attributes
from reportgen.document.solutions import names_a_solution, resembles_a_solution
from reportgen.document.spans import DEFINER
from reportgen.document.steps import Chunk, Draft, DraftMath, DraftProse
from reportgen.errors import ReportError, suggest

_BY_LABEL = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
}
_CALLOUTS = [f"callout-{kind}" for kind in ("note", "tip", "warning", "caution", "important")]
TITLED = {*_CALLOUTS, *_BY_LABEL.values(), "proof", "remark"}


def box_kind(attributes: Attributes) -> str | None:
    """None for a block that is hidden from web pages. Any sign of a solution makes it one."""
    classes = [name.lower() for name in attributes.words]
    by_label = _BY_LABEL.get((attributes.label or "").partition("-")[0])
    if names_a_solution([*classes, by_label or "", attributes.label or ""]):
        return "solution"
    for name in classes:
        if resembles_a_solution(name):
            raise ReportError(f"unknown block '{name}', which students would see", "Did you mean 'solution'?")
        if name.startswith("callout-") and name not in _CALLOUTS:
            raise ReportError(f"unknown block '{name}'", suggest(name, _CALLOUTS, "callouts"))
    if "hidden" in classes:
        return None
    if {"content-hidden", "content-visible"} & set(classes):
        return "div" if _condition_holds(attributes) == ("content-visible" in classes) else None
    if "callout" in classes:
        classes.append("callout-note")
    return next((name for name in classes if name in TITLED), by_label or next(iter(classes), "div"))


def unseen(blocks: Iterable[Draft]) -> Iterator[Draft]:
    """What is left of a hidden block: as in Quarto, its chunks run and its LaTeX definitions hold."""
    for block in blocks:
        if isinstance(block, Chunk):
            yield replace(block, options={**block.options, "include": False})
        elif isinstance(block, DraftProse):
            formulas = (span for span in block.spans if isinstance(span, DraftMath))
            if kept := tuple(math for math in formulas if re.match(rf"\s*{DEFINER}", str(math.parts[0]))):
                yield replace(block, spans=kept)


def box_fold(attributes: Attributes) -> Literal["closed", "open"] | None:
    collapse = attributes.values.get("collapse")
    return None if collapse is None else "closed" if collapse.lower() == "true" else "open"


def _condition_holds(attributes: Attributes) -> bool:
    if other := attributes.values.keys() - {"when-format", "unless-format"}:
        fix = "For content that only the key shows, write `::: solution`."
        raise ReportError(f"the condition '{min(other)}' cannot be honoured", fix)
    values = attributes.values
    return "html" in values.get("when-format", "html") and "html" not in values.get("unless-format", "")

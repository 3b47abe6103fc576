"""A guess at what a document will import. A wrong guess costs time, and changes no result."""

import re
from collections.abc import Iterator
from functools import cache

from reportgen.document import Document
from reportgen.markup.steps import Chunk, LessonCall, Mark
from reportgen.resources import TEMPLATES

_SIGNS = {
    "libraries": re.compile(r"(import|from) +(numpy|pandas|scipy|matplotlib|reportgen|seaborn|statsmodels)"),
    "distributions": re.compile(r"scipy import stats|\bstats\.|seaborn|statsmodels"),
}


def needs_of(document: Document) -> frozenset[str]:
    """The document's own needs, and those of `_SIGNS` that its code shows."""
    if document.program(solutions=True):
        return document.needs  # it shares a worker, which keeps whatever the first such document imports
    code = "\n".join(_code(document))
    return document.needs | {need for need, sign in _SIGNS.items() if sign.search(code)}


def _code(document: Document) -> Iterator[str]:
    for step in document.steps():
        if isinstance(step, Chunk):
            yield step.code
        elif isinstance(step, LessonCall):
            yield _built_in(step.name)
        elif isinstance(step, Mark) and step.kind == "outline" and document.settings.models:
            yield _built_in("t-test")


@cache
def _built_in(lesson: str) -> str:
    path = TEMPLATES / "lessons" / lesson / "code.py.jinja"
    return path.read_text(encoding="utf-8") if path.is_file() else ""

"""A guess at what a document will import. A wrong guess costs time, and changes no result."""

import re
from collections.abc import Iterator

from reportgen.document import Document
from reportgen.document.catalog import lesson_source
from reportgen.markup.steps import Chunk, LessonCall, Mark

_SIGNS = {
    "libraries": re.compile(r"(import|from) +(numpy|pandas|scipy|matplotlib|reportgen|seaborn|statsmodels)"),
    "distributions": re.compile(r"scipy import stats|\bstats\.|seaborn|statsmodels"),
}


def needs_of(document: Document) -> frozenset[str]:
    """The document's own needs, and those of `_SIGNS` that its code shows."""
    if document.program_digest(solutions=True):
        return document.needs  # it shares a worker, which keeps whatever the first such document imports
    code = "\n".join(_code(document))
    return document.needs | {need for need, sign in _SIGNS.items() if sign.search(code)}


def _code(document: Document) -> Iterator[str]:
    for step in document.steps():
        if isinstance(step, Chunk):
            yield step.code
        elif isinstance(step, LessonCall):
            yield lesson_source(f"{step.name}/code.py.jinja", None)
        elif isinstance(step, Mark) and step.kind == "outline" and document.settings.models:
            yield lesson_source("t-test/code.py.jinja", None)

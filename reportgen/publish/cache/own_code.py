"""Whether the author lets us reuse a run of their own code, and what in its text such a run depends on."""

import re
from collections.abc import Iterable, Iterator, Mapping

from reportgen.document import Document
from reportgen.markup.select import select
from reportgen.markup.steps import Chunk, Claim, LessonCall, Live, steps_in
from reportgen.publish.cache.digests import digest_of
from reportgen.publish.cache.surroundings import CLOCK

_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")
_SETS_DEFAULT = re.compile(r"opts_chunk\$set\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?\bcache\s*=\s*(?:T|[123])")
_TIME_OF_DAY = re.compile(r"%[HIMSTRXc]|\A\s*(Sys\.time|date|[\w.:]*now)\(\)\s*\Z")


def may_reuse(document: Document) -> bool:
    """Whether the author allows reuse.

    One `cache: true` allows it for the whole document, and one `cache: false` on a chunk forbids it.
    """
    settings, steps = document.settings, document.steps()
    if any(isinstance(step, Live) and _shows_the_time(step.code) for step in steps):
        return False
    chunks = [step for step in steps if isinstance(step, Chunk)]
    # knitr asks for `cache=FALSE` on the chunk that sets its options, whatever the author wants.
    said = {_is_true(c.foreign["cache"]) for c in chunks if "cache" in c.foreign and "opts_" not in c.code}
    said |= {True for chunk in chunks if _SETS_DEFAULT.search(_COMMENT.sub(r"\1", chunk.code))}
    said |= {False for chunk in chunks if "cache" in chunk.computed}  # only a run could tell
    by_default = settings.cache or settings.freeze or _is_true(settings.knitr.opts_chunk.get("cache"))
    return all(said) and (by_default or bool(said))


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1", "2", "3")


def _shows_the_time(code: str) -> bool:
    return bool(CLOCK.search(code) and _TIME_OF_DAY.search(code))


def own_program(document: Document, solutions: bool) -> str:
    """Hash everything but the files that decides what the author's code gives."""
    settings, context, code = document.settings, document.context, "\n".join(code_of(document))
    steps = document.steps(solutions)
    shown = set(map(id, steps_in(select(document.tree(solutions), document.audience(solutions, "html")))))
    return digest_of(
        document.steps_digest(solutions),
        [id(step) in shown for step in steps],
        settings.model_dump(include={"knitr", "enabled", "ignore"}),
        sorted(context.profiles),
        dict(context.environment),
        context.book,
        "metadata" in code and context.metadata,
    )


def code_of(document: Document) -> Iterator[str]:
    """All the author's code, and the values that it is given, as code would write them."""
    settings = document.settings
    yield from (data.code for data in settings.tables.values() if data.code)
    yield from _written([settings.params, settings.knitr.opts_knit, settings.lessons.replace])
    for step in document.steps():
        if isinstance(step, Chunk):
            yield from (step.code, *step.computed.values(), *_written(step.foreign))
        elif isinstance(step, Live):
            yield step.code
        elif isinstance(step, Claim):
            yield step.condition
        elif isinstance(step, LessonCall):
            yield from _written(step.options.get("replace"))


def _written(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield f'"{value}"'
    elif isinstance(value, Iterable):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _written(item)

"""The words that a kernel adds to what the code gave, in the language of the document that is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from reportgen.phrases import Phrases

_LANG = ContextVar("lang", default="en")


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    token = _LANG.set(lang)
    try:
        yield
    finally:
        _LANG.reset(token)


def say(key: str, **values: object) -> str:
    """Give a phrase of the catalogue. A count among its values gets the language's mark for thousands."""
    phrases = Phrases(_LANG.get())
    counts = {
        name: f"{value:,}".replace(",", phrases("thousands"))
        for name, value in values.items()
        if isinstance(value, int)
    }
    return phrases(key, **values | counts)

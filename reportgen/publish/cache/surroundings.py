"""What an author's code can depend on besides the content of files: variables, the date, and so on.

Each has a name, such as `variable:TZ`. A worker lists the names, and the building process looks up their
values, since it is that process's variables that the next build will be compared with.
"""

import os
import re
from collections.abc import Iterable
from datetime import date

from reportgen.publish.cache.digests import digest_of
from reportgen.publish.cache.named_files import strings_in

VARIABLE, IS_FOLDER, MODIFIED, TODAY = "variable:", "folder:", "modified:", "today:"
EVERY_VARIABLE = "*"  # in place of a name, for code that lists them; kernels/r/recording.R writes it too
CLOCK = re.compile(r"Sys\.(Date|time)|\b(today|now|date|strftime|localtime|ctime)\b")
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z\d_]+")
# The C library reads these, to format dates and numbers and to sort text.
_LOCALE = (
    "TZ",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_COLLATE",
    "LC_CTYPE",
    "LC_MONETARY",
    "LC_NUMERIC",
    "LC_TIME",
)


def surroundings_named_in(code: str) -> set[str]:
    """List what the code may ask about without being seen to: the date, and variables that libraries read."""
    names = [*_LOCALE, *filter(_VARIABLE_NAME.fullmatch, strings_in(code))]
    return {VARIABLE + name for name in names} | ({TODAY} if CLOCK.search(code) else set())


def surroundings_digest(names: Iterable[str]) -> str:
    """Hash their present values."""
    return digest_of([(name, _value(name)) for name in names])


def _value(name: str) -> object:
    if name == VARIABLE + EVERY_VARIABLE:
        return sorted(os.environ.items())
    if name.startswith(VARIABLE):
        return os.environ.get(name.removeprefix(VARIABLE))
    if name.startswith(IS_FOLDER):
        return os.path.isdir(name.removeprefix(IS_FOLDER))
    if name.startswith(MODIFIED):
        path = name.removeprefix(MODIFIED)
        return os.path.exists(path) and os.path.getmtime(path)
    return date.today()

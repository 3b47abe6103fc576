"""The page templates: the user's folder first, then ours, which `builtin/NAME` always reaches."""

import re
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)
from markupsafe import Markup

from reportgen.errors import Location, ReportError
from reportgen.resources import TEMPLATES


def render_template(name: str, folder: str | None, **values: Any) -> str:
    """Render a template. A fault in the user's own is an error at its line."""
    if folder is None:
        return _environment(None).get_template(name).render(values)
    try:
        return _environment.__wrapped__(folder).get_template(name).render(values)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
        where = Location(own[-1].filename, own[-1].lineno or 1) if own else Location(str(Path(folder, name)))
        message = error.message if isinstance(error, TemplateSyntaxError) else str(error)
        if isinstance(error, TemplateNotFound):
            message = f"there is no template '{error.name}'"
        extends_wrongly = isinstance(error, TemplateNotFound | RecursionError)
        fix = f'To change the built-in one, start with {{% extends "builtin/{name}" %}}.' * extends_wrongly
        raise ReportError(f"this template fails: {message}", fix, where) from None


@cache
def _environment(folder: str | None) -> Environment:
    builtin = FileSystemLoader(TEMPLATES)
    own = [FileSystemLoader(folder, encoding="utf-8-sig")] if folder else []
    environment = Environment(
        loader=ChoiceLoader([*own, builtin, PrefixLoader({"builtin": builtin})]),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["lean"] = _lean
    return environment


def _lean(source: str) -> Markup:
    """A style sheet or a script without its indents, or the comments that have a line to themselves."""
    return Markup(re.sub(r"(?m)^ *(?://.*\n|/\*[^*\n]*\*/\n)|^ +", "", source))

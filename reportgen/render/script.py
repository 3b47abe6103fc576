"""The report's code as one Python or R script."""

import re

from reportgen.markup.nodes import Box, Heading
from reportgen.phrases import Phrases
from reportgen.render.edition import Edition
from reportgen.report import Cell, Code, Gap

LANGUAGE_NAMES = {"python": "Python", "r": "R"}
_SUFFIXES = {"python": "py", "r": "R"}


def files(edition: Edition, data_beside: bool = False) -> dict[str, bytes]:
    report = edition.report
    # Python takes "coding: x" on the first two lines for the file's encoding.
    title = re.sub(r"coding(?=[:=])", "coding ", " — ".join([edition.plain_title, *edition.labels]))
    parts = [_comment(title), report.preamble.get(report.language, "")]
    for place in edition.order:
        match node := place.node:
            case Heading():
                parts.append(_comment(f"{place.number} {edition.plain(node.children)} ----"))
            case Box(kind="exercise" | "solution"):
                parts.append(_comment(place.name))
            case Cell():
                codes = [code for code in node.outputs if isinstance(code, Code) and code.script]
                own = [
                    code.runnable(False, data_beside).removesuffix("\n")
                    for code in codes
                    if code.language == report.language
                ]
                parts.append("\n".join(own))
                if len(own) < len(codes):
                    other = next(code.language for code in codes if code.language != report.language)
                    parts.append(_comment(f"({edition.say('other-code', language=LANGUAGE_NAMES[other])})"))
                if Gap() in node.outputs and next(filter(None, reversed(parts))) != gap(edition.say):
                    parts.append(gap(edition.say))
    script = "\n\n".join(part.strip("\n") for part in parts if part.strip())
    return {f"{edition.stem}.{_SUFFIXES[report.language]}": f"{script}\n".encode()}


def listings(edition: Edition) -> str:
    """The code that the page shows, as a script for a student's folder; nothing if it is one listing."""
    report = edition.report
    cells = [place.node for place in edition.order if isinstance(place.node, Cell)]
    parts = list(filter(None, (_shown_code(cell, report.language) for cell in cells)))
    preamble = report.preamble.get(report.language, "")
    return "\n\n".join([preamble.strip(), *parts]).lstrip() + "\n" if len(parts) > 1 else ""


def gap(say: Phrases) -> str:
    """The comment that stands for hidden code."""
    return _comment(f"({say('hidden-code')})")


def _shown_code(cell: Cell, language: str) -> str:
    codes = [code for code in cell.outputs if isinstance(code, Code) and code.language == language]
    if not all(code.shown for code in codes) and not all(code.script for code in codes):
        # Under knitr's `echo=1:2`, the script of the first lines holds the hidden ones too.
        return "\n".join(code.source.strip("\n") for code in codes if code.shown)
    return "\n".join(code.runnable(False, True).strip("\n") for code in codes if code.shown and code.script)


def _comment(text: str) -> str:
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())

"""Reading LaTeX source: commands, arguments and what stands outside every group."""

import re
from collections.abc import Iterator

from reportgen.errors import ReportError

COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^}]*\}|\\[a-zA-Z]+|\\?.", re.S)
_SPACE = re.compile(r"\s*")
_OPTIONAL = re.compile(r"\s*\[((?:\{[^{}]*\}|[^\]])*)\]")
_ENDS_IN_WORD = re.compile(r"\\[a-zA-Z]+\Z")


def tokens(tex: str, start: int = 0) -> Iterator[tuple[re.Match[str], int]]:
    """Each token with its depth. A brace, `\\begin` or `\\end` has the depth of what surrounds it."""
    depth = 0
    for match in _TOKEN.finditer(tex, start):
        token = match[0]
        depth -= token == "}" or (token.startswith(r"\end") and token.endswith("}"))
        yield match, depth
        depth += token == "{" or (token.startswith(r"\begin") and token.endswith("}"))


def argument(tex: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, without its braces, and where it ends."""
    start = _SPACE.match(tex, start).end()  # type: ignore[union-attr]
    if start == len(tex) or tex[start] == "}":
        raise ReportError("a command in this formula lacks an argument")
    if tex[start] != "{":
        end = command.end() if (command := COMMAND.match(tex, start)) else start + 1
        return tex[start:end], end
    depth = 0
    for match in _TOKEN.finditer(tex, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return tex[start + 1 : match.start()], match.end()
    raise ReportError("a '{' in this formula is never closed", "Add the missing '}'.")


def optional(tex: str, start: int) -> tuple[str | None, int]:
    """The `[…]` argument at `start`, if there is one, and where it ends."""
    match = _OPTIONAL.match(tex, start)
    return (match[1], match.end()) if match else (None, start)


def split(tex: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside every group and environment."""
    if separator not in tex:
        return [tex]
    parts, start = [], 0
    for match, depth in tokens(tex):
        if depth == 0 and match[0] == separator:
            parts.append(tex[start : match.start()])
            start = match.end()
    return [*parts, tex[start:]]


def join(*parts: str) -> str:
    """Concatenate, with a space wherever a letter would otherwise lengthen a command's name."""
    joined = ""
    for part in parts:
        glued = part[:1].isalpha() and _ENDS_IN_WORD.search(joined[-40:])
        joined += " " + part if glued else part
    return joined


def line_breaks(removed: str) -> str:
    """Return the line breaks of removed source, which stay so that later errors keep their line numbers."""
    return "\n" * removed.count("\n")

"""Reads `include-in-header` and similar keys, which give LaTeX definitions and text around the body."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.document.files import Files, beside, short_path
from reportgen.document.layers import Layer
from reportgen.document.projects.known_keys import hyphenated
from reportgen.errors import Faults, Location

_POSITIONS = {
    **dict.fromkeys(["header-includes", "include-in-header", "in-header"], "header"),
    **dict.fromkeys(["include-before-body", "before-body"], "before"),
    **dict.fromkeys(["include-after-body", "after-body"], "after"),
}
KEYS = frozenset([*_POSITIONS, "includes"])

_DEFINES = re.compile(r"\\(?:(?:new|renew|provide)command|Declare[A-Z]\w+|def|let)(?![a-zA-Z])")
_NOT_TEXT = re.compile(
    r"<!--.*?-->|<(script|style|noscript)\b.*?</\1\s*>|<(?:link|meta)\b[^>]*>", re.S | re.I
)
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_MATHJAX_MACROS = re.compile(rf"\b[mM]acros[\"']?\s*:\s*\{{((?:{_STRING}|//.*|[^}}])*+)")
_MATHJAX_MACRO = re.compile(
    rf"//.*|(\w+)[\"']?\s*:\s*(?:({_STRING})|\[\s*({_STRING})\s*(?:,\s*(\d)\s*(?:,\s*({_STRING}))?)?)"
)


@dataclass
class Includes:
    definitions: list[str] = field(default_factory=list)  # LaTeX, in which all else is passed over
    before: list[tuple[str, Location]] = field(default_factory=list)  # Markdown or HTML
    after: list[tuple[str, Location]] = field(default_factory=list)

    def take(self, layer: Layer, root: Path | None, files: Files, faults: Faults) -> None:
        """Add a layer's includes. A path that starts with a slash starts from `root`."""
        for source in (layer, layer.part("includes")):
            for key in source.keys:
                if position := _POSITIONS.get(hyphenated(key)):
                    with faults.at(source.places.of(key)):
                        for text, where in _texts(source, key, root, files):
                            self._add(text, where, position)

    def _add(self, text: str, where: Location, position: str) -> None:
        self.definitions += _mathjax_definitions(text)
        text = _NOT_TEXT.sub(lambda found: "\n" * found[0].count("\n"), text)
        is_latex = where.file.endswith((".tex", ".sty")) or text.lstrip().startswith(("\\", "%"))
        if _DEFINES.search(text):
            self.definitions.append(text)
        elif position != "header" and not is_latex and re.sub(r"<[^>]*>|[\s$]", "", text):
            (self.before if position == "before" else self.after).append((text, where))


def _texts(layer: Layer, key: str, root: Path | None, files: Files) -> Iterator[tuple[str, Location]]:
    item: Any
    for item in layer.items(key):
        if isinstance(item, dict) and "file" not in item:
            yield str(item.get("text", "")), layer.places.of(key)
        elif hyphenated(key) == "header-includes":
            yield str(item), layer.places.of(key)
        else:
            file = beside(layer.path, str(item["file"] if isinstance(item, dict) else item), root)
            yield files.text(file), Location(short_path(file))


def _mathjax_definitions(text: str) -> Iterator[str]:
    """The `macros: {name: "…", other: ["…", 2]}` of a script that configures MathJax, as LaTeX."""

    def unquoted(string: str) -> str:
        return re.sub(r"""\\([\\"'])""", r"\1", string[1:-1])

    for block in _MATHJAX_MACROS.findall(text):
        for name, plain, body, count, default in _MATHJAX_MACRO.findall(block):
            if name:
                arguments = f"[{count}]" * bool(count) + f"[{unquoted(default)}]" * bool(default)
                yield rf"\newcommand{{\{name}}}{arguments}{{{unquoted(plain or body)}}}"

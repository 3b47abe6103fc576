"""Pandoc's `{#label .class key="value"}`, and the same syntax in shortcodes."""

import re
from dataclasses import dataclass, field

from reportgen.errors import ReportError

QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”"""
BRACES = rf"""\{{(?:[^{{}}"'“]|{QUOTED})*\}}"""

_ITEM = re.compile(
    rf"""[\s,]*(?:(?P<key>[\w.-]+)\s*=\s*(?P<value>{QUOTED}|{BRACES}|\[[^\]]*\]|\S+)|(?P<word>{QUOTED}|[^\s=,]+))"""
)


@dataclass
class Attributes:
    label: str | None = None
    words: list[str] = field(default_factory=list)  # classes, without their dots
    values: dict[str, str] = field(default_factory=dict)


def parse_attributes(text: str) -> Attributes:
    text = text.strip()
    text = text[1:-1].strip() if text.startswith("{") and text.endswith("}") else text
    found = Attributes()
    position = 0
    while position < len(text):
        item = _ITEM.match(text, position)
        if not item:
            raise ReportError(
                f"cannot read '{text[position:].strip()}'", 'Write each option as name="value".'
            )
        position = item.end()
        if item["key"] == "class":
            found.words += unquote(item["value"]).split()
        elif item["key"] == "id":
            found.label = unquote(item["value"])
        elif item["key"]:
            found.values[item["key"]] = unquote(item["value"])
        elif item["word"].startswith("#"):
            found.label = item["word"][1:]
        else:
            found.words.append(unquote(item["word"]).removeprefix("."))
    return found


def unquote(text: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", text[1:-1]) if re.fullmatch(QUOTED, text, re.DOTALL) else text


def css_length(width: str | None) -> str | None:
    length = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(%|px|in|cm|mm|pt|em)?", width or "")
    return f"{length[1]}{length[2] or 'px'}" if length else None

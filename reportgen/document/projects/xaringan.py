"""The marks of xaringan's slides, rewritten as pandoc's Markdown with every line in its place."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.markup.parsing.lines import FENCE

_PROPERTY = re.compile(r"(class|name|layout|template|count|exclude|background-[a-z]+): *(.*)")


def is_xaringan(metadata: Mapping[str, Any]) -> bool:
    return "moon_reader" in str(metadata.get("output"))


def as_markdown(text: str) -> str:
    """Rewrite xaringan's marks. A presenter's notes become `::: notes`, and an excluded slide is hidden."""
    return "\n".join(_rewritten(text.split("\n")))


def _rewritten(lines: list[str]) -> Iterator[str]:
    fence, at_top, in_block = "", True, False
    for line in lines:
        mark = line.rstrip()
        if fence:
            fence = "" if mark.strip().startswith(fence) and not mark.strip(" " + fence[0]) else fence
        elif opening := FENCE.fullmatch(mark.strip()):
            fence, at_top = opening[1], False
        elif mark == "---":
            line, at_top, in_block = ":::" if in_block else "***", True, False
        elif mark == "--":  # a pause
            line = ""
        elif mark == "???":
            line, at_top, in_block = "" if in_block else "::: notes", False, True
        elif at_top and (found := _PROPERTY.fullmatch(mark)):
            excludes = found[1] == "exclude" and found[2] != "false" and not in_block
            line, in_block = "::: hidden" * excludes, in_block or excludes
        elif mark:
            at_top = False
        yield line
    if in_block:
        yield ":::"

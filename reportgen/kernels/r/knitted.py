"""Finds a chunk's results again in the Markdown that knitr and the author's hooks have made of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from reportgen.report import Code, Figure, Language, Message, Output, Printed, Verbatim

# knitr.R writes a result as \x01 KIND \x02 TEXT \x03.
_MARK = re.compile(r"\x01\w*\x02|\x03")
_PIECE = re.compile(
    r"""\x01record\x02(?P<record>\d+)\x03
    | \x01(?P<kind>source|output|message|warning|error)\x02\n*(?P<ticks>`{3,})\w*\n
        (?P<text>[^\x01\x03]*?)\n(?P=ticks)\n*\x03
    | ^(?P<fence>`{3,})[^`\n]*\n(?P<listing>[^\x01\x03]*?)\n(?P=fence)$
    | (?:!\[[^\n]*?\]\(<?|<img\b[^>]*?)[^\n"'<>]*?
        (?P<figure>figure-\d+\.\w+)(?:>?\)(?:\{[^}\n]*\})?|["'][^>]*>)
    | (?P<comment><!--.*?-->)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DIV = re.compile(r"<div\b[^<>]*>|</div>")
_HIDING_TAG = re.compile(r"""["'\s](?:(?P<solution>solution|answer)|hidden|d-none)["'\s>]|display:\s*none""")


def filled_lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip(" \t")]


@dataclass
class ChunkRecords:
    """What one chunk's code gave, before knitr saw it."""

    language: Language
    records: list[Output] = field(default_factory=list)  # its code, tables and HTML
    figures: dict[str, Figure] = field(default_factory=dict)  # by the names of their files

    @property
    def code(self) -> list[Code]:
        return [record for record in self.records if isinstance(record, Code)]

    def outputs(self, knitted: str) -> tuple[Output, ...]:
        """Recover the outputs from knitr's Markdown.

        Code that a hook has edited has no script, and code that it dropped is left out.
        """
        found: list[Output] = []
        waiting = self.code
        done = 0
        for piece in _PIECE.finditer(knitted):
            if (outputs := self._read(piece, waiting)) is None:
                continue
            found += _markdown(knitted[done : piece.start()])
            done = piece.end()
            before = found[-1] if found else None
            if piece["kind"] == "source" and isinstance(before, Code) and not before.shown:
                found[-1:] = _shown_in_part(before, piece["text"])
            else:
                found += outputs
        return tuple(_with_hiding_blocks([*found, *_markdown(knitted[done:])]))

    def _read(self, piece: re.Match[str], waiting: list[Code]) -> list[Output] | None:
        """Return the outputs that one match stands for, or None if it is to stay Markdown."""
        if piece["record"]:
            record = self.records[int(piece["record"])]
            return [replace(record, shown=False) if isinstance(record, Code) else record]
        if piece["figure"]:
            return [self.figures[piece["figure"]]] if piece["figure"] in self.figures else None
        if piece["comment"]:
            return [] if _MARK.search(piece[0]) else None
        match piece["kind"]:
            case None:
                return _take(waiting, piece["listing"]) or None
            case "source":
                return _take(waiting, piece["text"]) or [Code(self.language, piece["text"], "")]
            case "message" | "warning" | "error" as kind:
                return [Message(kind, piece["text"])]
        return [Printed(piece["text"])]


def _markdown(text: str) -> list[Output]:
    return [Verbatim(part) for part in _MARK.split(text) if part.strip()]


def _with_hiding_blocks(outputs: list[Output]) -> Iterator[Output]:
    """Turn a `<div>` that hides into a `:::` block, which unlike a tag may close in later Markdown."""
    hides: list[bool] = []  # for each div that is open

    def convert(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return "\n\n:::\n\n" if hides and hides.pop() else tag[0]
        hiding = _HIDING_TAG.search(tag[0])
        hides.append(bool(hiding))
        return f"\n\n::: {hiding['solution'] or 'hidden'}\n\n" if hiding else tag[0]

    for output in outputs:
        if isinstance(output, Verbatim) and (text := output.markdown).count("<div") != text.count("</div"):
            output = Verbatim(_DIV.sub(convert, text))
        yield output


def _take(waiting: list[Code], text: str) -> list[Output]:
    """Takes out the records that together are `text`, if any are."""
    rest, taken = filled_lines(text), []
    for code in waiting:
        lines = filled_lines(code.source)
        if rest[: len(lines)] == lines:
            taken.append(code)
            rest = rest[len(lines) :]
    if rest:
        return []
    for code in taken:
        waiting.remove(code)
    return list(taken)


def _shown_in_part(code: Code, shown: str) -> Iterator[Code]:
    """The code in runs of lines that are, and are not, in `shown`. The first run has the whole script."""
    rest = [line.rstrip() for line in shown.split("\n")]

    def is_shown(line: str) -> bool:
        if found := rest[:1] == [line.rstrip()]:
            del rest[0]
        return found

    for number, (visible, lines) in enumerate(groupby(code.source.split("\n"), is_shown)):
        yield Code(code.language, "\n".join(lines), "" if number else code.script, visible)

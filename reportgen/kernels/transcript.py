"""A chunk's records in the order they happened, in bounded memory however much the code prints."""

import html
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from reportgen.errors import ReportError
from reportgen.kernels.wording import say
from reportgen.report import Code, Language, Message, Output, Printed, Verbatim

Stream = Literal["stdout", "stderr"]

KEPT_LINES, KEPT_CHARACTERS = 150, 20_000  # at each end of a long text
MOST_RECORDS = 1_000  # from one statement
MOST_MARKDOWN = 10_000_000  # characters

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ADDRESS = re.compile(r"(?: at|(?:(?<=<environment)|(?<=<bytecode)|(?<=<pointer)):) 0x[0-9a-fA-F]+(?=>)")


class _Text:
    """Text of which only the two ends are kept."""

    def __init__(self) -> None:
        self.kept = ""
        self.dropped_lines = 0

    def write(self, text: str) -> None:
        self.kept += text
        if len(self.kept) > 4 * KEPT_CHARACTERS:
            self.dropped_lines += self.kept.count("\n", KEPT_CHARACTERS, -2 * KEPT_CHARACTERS)
            self.kept = self.kept[:KEPT_CHARACTERS] + self.kept[-2 * KEPT_CHARACTERS :]

    def __str__(self) -> str:
        lines = self.kept.removesuffix("\n").split("\n")
        if len(lines) <= 2 * KEPT_LINES + 10 and len(self.kept) <= 2 * KEPT_CHARACTERS:
            return _as_on_a_terminal(self.kept)
        head = "\n".join(lines[:KEPT_LINES])[:KEPT_CHARACTERS]
        tail = "\n".join(lines[-KEPT_LINES:])[-KEPT_CHARACTERS:]
        missing = self.dropped_lines + len(lines) - head.count("\n") - tail.count("\n") - 2
        gap = say("lines-left-out", count=missing) if missing > 1 else say("text-left-out")
        return _as_on_a_terminal(f"{head}\n[… {gap} …]\n{tail}\n")


def _as_on_a_terminal(text: str) -> str:
    """Drop colours and memory addresses, and keep only the last state of a progress bar."""
    lines = _ADDRESS.sub("", _TERMINAL_CODES.sub("", text)).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def without_paths(text: str, folder: Path) -> str:
    """`text` with paths under `folder` made relative, and this computer's other paths cut to a name."""
    if folder.name:
        text = re.sub(re.escape(str(folder)) + r"[/\\]+", "", text)
        text = re.sub(re.escape(str(folder)) + r"(?![\w-])", ".", text)
    temporary = Path(tempfile.gettempdir())  # in a worker, a folder of its own inside the system's
    roots = (sys.prefix, sys.base_prefix, temporary, temporary.parent, Path.home(), Path(__file__).parents[2])
    start = "|".join(re.escape(str(root)) for root in roots if Path(root).name)
    return re.sub(rf"(?<![\w.:/])(?:{start})[/\\](?:[^\s'\"/\\]+[/\\])*", "", text)


def html_as_text(markup: str) -> str:
    """The words of some HTML, with a line for each row of a table and a bar between its cells."""
    markup = " ".join(re.sub(r"(?s)<(style|script)\b.*?</\1>", "", markup).split())
    markup = re.sub(r"</t[dh]> ?(?=<t[dh]\b)", " | ", re.sub(r"</(tr|caption|p|div)>", "\n", markup))
    lines = (" ".join(line.split()) for line in html.unescape(re.sub(r"<[^>]*>", "", markup)).split("\n"))
    return "\n".join(line for line in lines if line.strip("| "))


class Transcript:
    """Output is gathered as it happens, then `close_statement` puts its code in front of it."""

    def __init__(self, language: Language, folder: Path, asis: bool = False) -> None:
        self._language: Language = language
        self._folder = folder
        self._asis = asis
        self._records: list[Output] = []
        self._code: list[tuple[str, str]] = []  # source and script of statements that gave nothing
        self._pending: list[Output] = []
        self._left_out = 0
        self._stream: Stream = "stdout"
        self._text = _Text()
        self._markdown: list[str] = []
        self._markdown_size = 0

    def write(self, stream: Stream, text: str) -> None:
        if stream != self._stream:
            self._end_text()
            self._stream = stream
        if not self._asis or stream == "stderr":
            self._text.write(text)
            return
        self._markdown.append(text)
        self._markdown_size += len(text)
        if self._markdown_size > MOST_MARKDOWN:
            raise ReportError(f"the chunk wrote over {MOST_MARKDOWN:,} characters of Markdown", "Print less.")

    def add(self, record: Output) -> None:
        self._end_text()
        self._keep(record)

    def withdraw(self, record: Output) -> None:
        """Take back a picture that later statements have added to."""
        for records in (self._records, self._pending):
            records[:] = [kept for kept in records if kept is not record]

    def close_statement(self, source: str, script: str) -> None:
        self._end_text()
        self._code.append((source, script))
        if self._pending:
            self._flush()

    def finish(self) -> tuple[Output, ...]:
        self._end_text()
        self._flush()
        return tuple(_joined(self._records))

    def _keep(self, record: Output) -> None:
        if isinstance(record, Message):
            record = Message(record.kind, without_paths(record.text, self._folder).rstrip())
            if not record.text or (record.kind == "warning" and record in self._pending):
                return
        if len(self._pending) < MOST_RECORDS:
            self._pending.append(record)
        else:
            self._left_out += 1

    def _end_text(self) -> None:
        if self._markdown:
            self._keep(Verbatim("".join(self._markdown)))
            self._markdown.clear()
        if self._text.kept:
            text, self._text = str(self._text), _Text()
            self._keep(Printed(text) if self._stream == "stdout" else Message("message", text))

    def _flush(self) -> None:
        if self._code:
            sources, scripts = zip(*self._code, strict=True)
            self._records.append(Code(self._language, "".join(sources), "".join(scripts)))
        self._records += self._pending
        if self._left_out:
            self._records.append(Printed(f"[… {say('outputs-left-out', count=self._left_out)} …]"))
        self._code, self._pending, self._left_out = [], [], 0


def _joined(records: Sequence[Output]) -> list[Output]:
    """Drop blank output, join code that has nothing between it, and strip newlines from the ends."""
    joined: list[Output] = []
    for record in records:
        if isinstance(record, Code) and joined and isinstance(before := joined[-1], Code):
            joined[-1] = Code(record.language, before.source + record.source, before.script + record.script)
        elif not isinstance(record, Printed):
            joined.append(record)
        elif record.text.strip():
            joined.append(Printed(record.text.rstrip("\n")))
    return [
        Code(record.language, record.source.strip("\n"), record.script.strip("\n"))
        if isinstance(record, Code)
        else record
        for record in joined
        if not isinstance(record, Code) or record.source.strip()
    ]

"""Runs R in a process of its own, and turns what happened there into records."""

import mimetypes
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import Location, ReportError, located
from reportgen.kernels.kernel import (
    NO_EXIT,
    NO_INPUT,
    RASTER_DPI,
    WHERE_FILES_ARE,
    Kernel,
    describe_plot,
    nearest,
)
from reportgen.kernels.r.cairo import shortened
from reportgen.kernels.r.spare import r_process
from reportgen.kernels.r.tables import event_as_table
from reportgen.kernels.svg import compact
from reportgen.kernels.transcript import Transcript, html_as_text, without_paths
from reportgen.kernels.wording import say
from reportgen.numbers import Value
from reportgen.report import Figure, Html, Message, Output, Verbatim

if TYPE_CHECKING:
    from numpy.typing import NDArray

# R Markdown's size in inches. In a smaller one, a handout's grid of plots may not fit its margins.
WIDTH, HEIGHT = 7, 5
_R_PAGE = (7.0, 7.0)  # of the file that Rscript draws in
_R_DIGITS = 7
_MOST_DIGITS = 22  # that R accepts


class RKernel(Kernel):
    language = "r"

    def __init__(self, seed: int, digits: int) -> None:
        super().__init__()
        self._seed = seed % (2**31 - 1)
        self._digits = min(digits, _MOST_DIGITS)
        self._page = _R_PAGE  # one on which each figure so far would fit
        self._chunks: list[tuple[Location, list[str]]] = []
        self.process = r_process(self._cleanup)
        self.process.tell("begin", seed=self._seed, digits=self._digits)

    def run(
        self,
        code: str,
        where: Location,
        *,
        digits: int | None = None,
        fig_width: float | None = None,
        fig_height: float | None = None,
        allow_error: bool = False,
        asis: bool = False,
        tables: bool = False,
    ) -> tuple[Output, ...]:
        lines = re.split(r"\r\n?|\n", code.rstrip("\r\n"))
        self._chunks.append((where, lines))
        size = {"width": fig_width or WIDTH, "height": fig_height or HEIGHT, "dpi": RASTER_DPI}
        self._page = max(self._page[0], fig_width or 0), max(self._page[1], fig_height or 0)
        chunk = {"lines": lines, "id": len(self._chunks) - 1, "allow_error": allow_error}
        digits = digits and min(digits, _MOST_DIGITS)
        steps = self.ask(where, "run_chunk", **chunk, size=size, digits=digits, tables=tables)
        transcript = Transcript("r", self._folder, asis)
        done = 0
        for step in steps:
            here = where.below(step["first"] - 1)
            source = script = "".join(f"{line}\n" for line in lines[done : step["last"]])
            done = step["last"]
            for event in step["events"]:
                if event["kind"] == "error":
                    if not allow_error or event["refused"]:
                        # R often gives the cause in a warning, as when it cannot open a file.
                        warnings = [other["text"] for other in step["events"] if other["kind"] == "warning"]
                        raise self._error(event, here, warnings[-2:])
                    script = f"try({{\n{source}}})\n" if step["parsed"] else ""
                with located(here):
                    self._record(event, transcript)
            transcript.close_statement(source, script + step["epilogue"])
        return transcript.finish()

    def value(self, expression: str, where: Location) -> Value:
        return self.ask(where, "value_of", code=expression)

    def explain(self, expression: str) -> list[tuple[str, Value]]:
        return [(source, value) for source, value in self.ask(None, "explain", code=expression)]

    def numbers(self, expression: str) -> "NDArray[Any]":
        import numpy as np

        file = self.process.folder / "numbers"
        shape = self.ask(None, "write_numbers", code=expression, file=file)
        return np.fromfile(file).reshape(shape, order="F")

    def define(self, name: str, value: Any) -> None:
        self.process.tell("define", name=name, value=value)

    def snapshot(self) -> list[str]:
        return list(self.ask(None, "snapshot"))

    def changed(self) -> list[str]:
        return list(self.ask(None, "changed"))

    def recover(self, name: str, into: str) -> None:
        self.process.tell("recover_variable", name=name, into=into)

    @contextmanager
    def keeping_random_state(self) -> Iterator[None]:
        self.process.tell("save_random_state")
        try:
            yield
        finally:
            self.process.tell("restore_random_state")

    def versions(self) -> dict[str, str]:
        return dict(self.ask(None, "versions"))

    @property
    def preamble(self) -> str:
        digits = f"\noptions(digits = {self._digits})" if self._digits != _R_DIGITS else ""
        page = "\npdf.options(width = {:g}, height = {:g})".format(*self._page)
        return f"set.seed({self._seed}){digits}{page if self._page != _R_PAGE else ''}"

    def ask(self, where: Location | None, function: str, **arguments: object) -> Any:
        """The value of one of our R functions. An error is placed at `where`."""
        try:
            reply = self.process.ask(function, **arguments)
        except ReportError as error:
            error.where = error.where or (where and where.below(self.process.line - 1))
            raise
        if "error" in reply:
            raise self._error(reply["error"], where)
        return reply["value"]

    def _record(self, event: dict[str, Any], transcript: Transcript) -> None:
        match event["kind"]:
            case "text":
                transcript.write("stdout", event["text"])
            case "message":
                transcript.write("stderr", event["text"])
            case "warning" | "error" as kind:
                transcript.add(Message(kind, event["text"]))
            case "markdown":
                transcript.add(Verbatim(event["text"]))
            case "table":
                transcript.add(event_as_table(event))
            case "html":
                transcript.add(Html(event["text"], html_as_text(event["text"])))
            case "widget":
                transcript.add(Html(event["text"], say("interactive")))
            case "image":
                transcript.add(_image(Path(event["file"])))
            case "plot":
                transcript.add(_plot(event))

    def _error(self, event: dict[str, Any], where: Location | None, notes: Sequence[str] = ()) -> ReportError:
        """Make an error of R's event, placed at the innermost line of the document that led to it."""
        trail = {}
        for chunk, line in event["frames"]:
            start, lines = self._chunks[chunk]
            trail[start.below(line - 1)] = lines[line - 1].strip()
        message, fix = _diagnosis(event)
        frames = [f"at {place}: {source}" for place, source in trail.items()][-8:]
        where = next(reversed(trail), where)
        message, *notes = (without_paths(text, self._folder) for text in (message, *notes))
        return ReportError(message, "\n".join(filter(None, [*notes, fix, *frames])), where)


def _diagnosis(event: dict[str, Any]) -> tuple[str, str]:
    text = event["text"]
    if event["refused"]:
        return text, NO_EXIT if "quit()" in text else NO_INPUT
    if package := re.search(r"there is no package called [‘'](.+?)[’']", text):
        fix = f'Check the spelling, or install it in R: install.packages("{package[1]}")'
        return f"the R package '{package[1]}' is not installed", fix
    if name := re.search(r"object '(.+?)' not found", text):
        return text, nearest(name[1], event["names"]) or "Define it in this chunk or an earlier one."
    if name := re.search(r'could not find function "(.+?)"', text):
        return (
            text,
            f"{nearest(name[1], event['names'])} If it is in a package, load that with library().".strip(),
        )
    if re.search(r"cannot open.*'(https?|ftp)://", text):
        return text, "Check the address and your connection, or keep a copy of the file beside the document."
    return text, WHERE_FILES_ARE if re.search(
        "cannot open|cannot change working|Cannot find the file", text
    ) else ""


def _image(file: Path) -> Figure:
    media_type = mimetypes.guess_type(file.name)[0] or ""
    if not media_type.startswith("image/") or not file.is_file():
        raise ReportError(
            f"'{file.name}' is not a local image", "Give the path of a PNG, JPEG, GIF or SVG file."
        )
    return Figure(media_type, file.read_bytes(), file.stem)


def _plot(event: dict[str, Any]) -> Figure:
    file = Path(event["file"])
    alt = describe_plot([title for title, _, _ in event["labels"]], [(x, y) for _, x, y in event["labels"]])
    if file.suffix == ".svg":
        return Figure("image/svg+xml", compact(shortened(file.read_text("utf-8"))), alt)
    return Figure("image/png", file.read_bytes(), alt, width=f"{event['width']:g}in")

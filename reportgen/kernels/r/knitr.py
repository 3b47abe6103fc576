"""Lets knitr decide which code an author's chunk runs, and what is shown of it. knitr.R is the other half."""

import mimetypes
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from reportgen.errors import Location, Pinned
from reportgen.kernels.r.kernel import RKernel
from reportgen.kernels.r.knitted import ChunkRecords, filled_lines
from reportgen.numbers import Value
from reportgen.report import Code, Figure, Html, Language, Message, Output, Printed, Verbatim

RSource = Mapping[str, str]
"""Options by knitr's names, each as the R code that gives its value."""


@dataclass(frozen=True)
class CodeRequest:
    """Code that knitr wants run."""

    language: Language
    code: str
    options: Mapping[str, Any]
    folder: Path


@dataclass(frozen=True)
class Knitted:
    outputs: tuple[Output, ...]  # with, as Code that is not shown, what `echo` has hidden
    ran: tuple[Code, ...]
    options: Mapping[str, Any]  # those that differ from knitr's defaults
    conditional: bool  # something is hidden, and by no constant that the author typed
    hooks: tuple[str, ...]  # the names of the author's hooks
    folder: Path  # in which the chunk's paths start


class Knitr:
    def __init__(self, kernel: RKernel, run: Callable[[CodeRequest], tuple[Output, ...]]) -> None:
        self.ended = False  # by knitr::knit_exit()
        self._kernel = kernel
        self._run = run
        self._results = ChunkRecords("r")
        self._numbers = count(1)
        kernel.process.answer = self._answer

    def start(self, document: str, defaults: RSource, settings: RSource, where: Location) -> bool:
        """Set knitr up for the document, and return False if it is not installed."""
        return bool(self._ask(where, "start_knitr", document=document, defaults=defaults, settings=settings))

    def give_metadata(self, metadata: Mapping[str, Any]) -> None:
        self._kernel.process.tell("give_metadata", metadata=metadata)

    def know(self, label: str, code: str, options: RSource) -> None:
        lines = re.split(r"\r\n?|\n", code)
        self._kernel.process.tell("know_chunk", label=label, code=lines, options=options)

    def forget(self, labels: Iterable[str]) -> None:
        self._kernel.process.tell("forget_chunks", labels=list(labels))

    def knit(self, label: str, language: Language, options: RSource, where: Location) -> Knitted:
        """Knit the chunk that is known by `label`."""
        self._results = results = ChunkRecords(language)
        reply = self._ask(where, "knit_chunk", label=label, options=options)
        self.ended = reply["ended"]
        return Knitted(
            results.outputs(reply["text"]),
            tuple(results.code),
            dict(reply["options"]),
            bool(reply["conditional"]),
            tuple(reply["hooks"]),
            Path(reply["folder"]),
        )

    def value(self, expression: str, where: Location) -> Value | Verbatim:
        """Evaluate inline R code. The value is Markdown if the code or the author's hook says that it is."""
        reply = self._ask(where, "knit_value", code=expression)
        self.ended = reply["ended"]
        value: Value = reply["value"]
        return Verbatim(value) if reply["markdown"] and isinstance(value, str) else value

    def read_by_author(self, options: Iterable[str], where: Location) -> list[str]:
        """List those of the options that the author's hooks and engines look at."""
        return list(self._ask(where, "read_by_author", names=list(options)))

    def enter_child(self, folder: Path, options: RSource, where: Location) -> None:
        self._ask(where, "enter_child", folder=folder.as_posix(), options=options)

    def leave_child(self, where: Location) -> None:
        self.ended = self._ask(where, "leave_child")

    def _ask(self, where: Location, function: str, **arguments: object) -> Any:
        return self._kernel.ask(Pinned(where.file, where.line), function, **arguments)

    def _answer(self, question: Mapping[str, Any]) -> list[dict[str, Any]]:
        language = question["engine"]
        outputs = self._run(
            CodeRequest(language, question["code"], dict(question["options"]), Path(question["folder"]))
        )
        # What the author's own code knits comes back to that code as plain Markdown.
        results = self._results if question["marked"] else ChunkRecords(language)
        return [self._for_r(output, results) for output in outputs]

    def _for_r(self, output: Output, results: ChunkRecords) -> dict[str, Any]:
        match output:
            case Printed():
                return {"kind": "output", "text": f"{output.text}\n"}
            case Verbatim():
                return {"kind": "markdown", "text": output.markdown}
            case Message():
                return {"kind": output.kind, "text": output.text}
            case Figure():
                name = f"figure-{next(self._numbers)}{mimetypes.guess_extension(output.media_type)}"
                (file := self._kernel.process.folder / name).write_bytes(output.data)
                results.figures[name] = output
                return {"kind": "figure", "text": file.as_posix(), "id": len(results.figures)}
        results.records.append(output)
        record = {"kind": "record", "id": len(results.records) - 1}
        if isinstance(output, Code):
            lines = sum(len(filled_lines(code.source)) for code in results.code)
            return record | {"kind": "code", "text": "", "ends_at": lines}
        if isinstance(output, Html) and results is not self._results:
            return record | {"text": f"\n\n{output.html}\n\n"}
        return record | {"text": ""}

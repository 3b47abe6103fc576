"""A Jupyter notebook (nbformat 4.5) with the outputs of the build, which runs from top to bottom."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable
from itertools import groupby, takewhile
from typing import Any

from reportgen.markup.nodes import Box, Heading, ItemList
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.html.table import table_html
from reportgen.render.markdown.writer import MarkdownWriter, escape_markdown, pipe_table
from reportgen.render.places import Place
from reportgen.render.script import gap
from reportgen.report import Cell, Code, Figure, Gap, Html, Message, Node, Output, Printed, Table, walk

Json = dict[str, Any]

_KERNELS = {
    "python": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "r": {"name": "ir", "display_name": "R", "language": "R"},
}


class _JupyterWriter(MarkdownWriter):
    """Writes Markdown for Jupyter.

    It has no footnotes or alerts, protects math itself, and attaches images to their cells.
    """

    suffix = "ipynb"
    alerts = False

    def __init__(self, edition: Edition) -> None:
        super().__init__(edition, Resources(edition.stem, embedded=True))
        self.attachments: Json = {}

    def image(self, figure: Figure, alt: str) -> str:
        name = hashlib.sha256(figure.data).hexdigest()[:12]
        self.attachments[name] = {figure.media_type: b64encode(figure.data).decode()}
        return f"![{alt}](attachment:{name})"

    def footnote_mark(self, place: Place) -> str:
        return f"<sup>{place.number}</sup>"

    def math(self, tex: str, display: bool) -> str:
        return f"$$\n{tex}\n$$" if display else f"${tex}$"


class _Notebook:
    def __init__(self, edition: Edition, data_beside: bool) -> None:
        self.report, self.data_beside = edition.report, data_beside
        self.writer = _JupyterWriter(edition)
        self.cells: list[Json] = []
        self.text: list[str] = []  # for the next Markdown cell
        self.runs = 0

    def markdown(self, text: str) -> None:
        if text.strip():
            cell: Json = {"cell_type": "markdown", "metadata": {}, "source": text}
            if self.writer.attachments:
                cell["attachments"], self.writer.attachments = self.writer.attachments, {}
            self.cells.append(cell)

    def code(self, source: str, outputs: list[Json], raises: bool = False) -> None:
        self.runs += 1
        self.cells.append(
            {
                "cell_type": "code",
                "execution_count": self.runs,
                "metadata": {"tags": ["raises-exception"]} if raises else {},
                "source": source,
                "outputs": outputs,
            }
        )

    def flow(self, nodes: Iterable[Node]) -> None:
        """Cut the text at each heading and at each chunk, and open whatever holds a chunk."""
        for is_cut, run in groupby(nodes, lambda node: isinstance(node, Heading) or self._holds_code(node)):
            if is_cut:
                for node in run:
                    self._open(node)
            else:
                self.text.append(self.writer.blocks(run))

    def end_text(self) -> None:
        self.markdown("\n\n".join(filter(None, self.text)))
        self.text = []

    def _holds_code(self, node: Node) -> bool:
        return any(
            isinstance(part, Gap)
            or (isinstance(part, Code) and part.script and part.language == self.report.language)
            for part in walk([node])
        )

    def _open(self, node: Node) -> None:
        match node:
            case Heading():
                self.end_text()
                self.text.append(self.writer.node(node))
            case Cell():
                self.end_text()
                self._chunk(node)
                captions = (
                    self.writer.caption(out) for out in node.outputs if isinstance(out, Figure | Table)
                )
                self.markdown("\n\n".join(filter(None, captions)))
            case Box():
                self.end_text()
                self.markdown(self.writer.box_title(node))
                self.flow(node.children)
                self.end_text()
            case ItemList():
                for index, item in enumerate(node.children):
                    blocks = tuple(item.inside())
                    first = tuple(takewhile(lambda block: not self._holds_code(block), blocks))
                    self.text.append(self.writer.item(node, index, first))
                    self.flow(blocks[len(first) :])
            case _:
                self.flow(node.inside())

    def _chunk(self, cell: Cell) -> None:
        """Add a cell for each statement that gave output, since Jupyter shows only a cell's last value."""
        groups: list[tuple[list[str], list[Output]]] = []
        for output in cell.outputs:
            if not groups or (isinstance(output, Code | Gap) and groups[-1][1]):
                groups.append(([], []))
            if isinstance(output, Gap):
                groups[-1][0].append(gap(self.report.phrases))
            elif isinstance(output, Code):
                groups[-1][0].append(output.runnable(True, self.data_beside).removesuffix("\n"))
            else:
                groups[-1][1].append(output)
        for sources, outputs in groups:
            raises = any(isinstance(output, Message) and output.kind == "error" for output in outputs)
            self.code("\n".join(sources).strip("\n"), [_output(output) for output in outputs], raises)


def files(edition: Edition, data_beside: bool = False) -> dict[str, bytes]:
    report, notebook = edition.report, _Notebook(edition, data_beside)
    writer = notebook.writer
    byline = [*map(escape_markdown, edition.labels), *map(writer.inline, edition.authors)]
    byline += map(escape_markdown, [report.date, edition.total])
    head = [f"# {writer.inline(edition.title)}", writer.inline(edition.subtitle)]
    notebook.markdown("\n\n".join(filter(None, [*head, " · ".join(filter(None, byline))])))
    if preamble := report.preamble.get(report.language, "").strip():
        notebook.code(preamble, [])
    notebook.flow(edition.body)
    notebook.end_text()
    notebook.markdown(
        "\n\n".join(f"{writer.footnote_mark(n)} {writer.blocks(n.node.inside())}" for n in edition.footnotes)
    )
    kernel = _KERNELS[report.language]
    content = {
        "cells": [{"id": f"cell-{index}", **cell} for index, cell in enumerate(notebook.cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": kernel["language"]}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return {f"{edition.stem}.ipynb": f"{json.dumps(content, indent=1, ensure_ascii=False)}\n".encode()}


def _output(output: Output) -> Json:
    match output:
        case Printed() | Message():
            name = "stdout" if isinstance(output, Printed) else "stderr"
            return {"output_type": "stream", "name": name, "text": output.text.removesuffix("\n") + "\n"}
        case Table():
            data = {"text/html": table_html(output), "text/plain": pipe_table(output)}
        case Html():
            data = {"text/html": output.html, "text/plain": output.text}
        case Figure():
            is_text = output.media_type == "image/svg+xml"
            content = output.data if is_text else b64encode(output.data)
            data = {output.media_type: content.decode(), "text/plain": output.alt}
        case _:
            raise TypeError(f"a finished report holds no {type(output).__name__}")
    return {"output_type": "display_data", "metadata": {}, "data": data}

"""A Word file. Pandoc reads our HTML into its tree, which we mend, and writes that as Word."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reportgen.errors import ReportError, located
from reportgen.render.edition import Edition
from reportgen.render.pandoc.program import find_pandoc, pandoc
from reportgen.render.pandoc.word_html import LIST, NOTE, PAGE_BREAK, WordWriter
from reportgen.render.pandoc.word_math import equations
from reportgen.render.pandoc.word_package import finished
from reportgen.system import how_to_install

_PAGE_BREAK = '<w:r><w:br w:type="page"/></w:r>'


def files(edition: Edition) -> dict[str, bytes]:
    report = edition.report
    with located(report.where):
        program = find_pandoc("a Word file")
        if not find_spec("resvg_py"):
            raise ReportError("resvg-py is needed for the figures of a Word file", how_to_install("resvg-py"))
        # The sandbox keeps pandoc from fetching what an author's <iframe> names.
        html = WordWriter(edition, equations(program, edition.order)).whole()
        tree = json.loads(pandoc(program, ["--sandbox", "--from=html", "--to=json"], html))
        title, subtitle, authors, notes = (block["c"][1] for block in tree["blocks"][:4])
        mender = _Mender([note["c"][1] for note in notes])
        meta = {
            "title": _words(mender.mended(title)),
            "subtitle": _words(mender.mended(subtitle)),
            "author": {"t": "MetaList", "c": [_words([author]) for author in mender.mended(authors)]},
            "date": _string(report.date),
            "lang": _string(report.lang),
        }
        tree |= {
            "meta": {key: value for key, value in meta.items() if value["c"]},
            "blocks": mender.mended(tree["blocks"][4:]),
        }
        style = {"style.docx": Path(report.reference_doc).read_bytes()} if report.reference_doc else {}
        arguments = ["--from=json", "--to=docx", "--output=-", *(f"--reference-doc={name}" for name in style)]
        word = pandoc(program, arguments, json.dumps(tree), style)
    return {f"{edition.stem}.docx": finished(word, edition)}


class _Mender:
    """Adds to pandoc's tree what HTML cannot tell it: footnotes, page breaks and the brackets of `(a)`."""

    def __init__(self, notes: list[Any]) -> None:
        self.notes = notes

    def mended(self, element: Any) -> Any:
        match element:
            case list():
                return [self.mended(each) for each in element]
            case {"t": "Span", "c": [[_, [name], [[_, index]]], _]} if name == NOTE:
                return {"t": "Note", "c": self.mended(self.notes[int(index)])}
            case {"t": "Span", "c": [[_, [name], _], _]} if name == PAGE_BREAK:
                return {"t": "RawInline", "c": ["openxml", _PAGE_BREAK]}
            case {"t": "Div", "c": [[_, [name], [[_, mark]]], [{"c": [counting, items]}]]} if name == LIST:
                return {"t": "OrderedList", "c": [[*counting[:2], {"t": mark}], self.mended(items)]}
            case {"t": "Image", "c": [_, words, [address, _]]} if not address.startswith("data:"):
                return {"t": "Span", "c": [["", [], []], words]}  # which pandoc would fetch
            case {"t": kind, "c": content}:
                return {"t": kind, "c": self.mended(content)}
        return element


def _words(blocks: list[Any]) -> dict[str, Any]:
    return {"t": "MetaInlines", "c": blocks[0]["c"] if blocks else []}


def _string(text: str) -> dict[str, Any]:
    return {"t": "MetaString", "c": text}

"""Asks pandoc how a style sets citations and their sources, and turns its answer into our nodes."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from reportgen.errors import Location, ReportError
from reportgen.markup import nodes as n
from reportgen.markup.attributes import Attributes
from reportgen.render.pandoc.program import find_pandoc, pandoc
from reportgen.report import Bibliography, Inline, Node

_READERS = {".bib": "biblatex", ".bibtex": "bibtex", ".json": "csljson"}  # any other is YAML
_TAGS = {
    "Emph": "em",
    "Strong": "strong",
    "Underline": "u",
    "Strikeout": "del",
    "Superscript": "sup",
    "Subscript": "sub",
}


def keys_in(bibliography: Bibliography) -> set[str]:
    program = find_pandoc("citations")
    in_files = (key for name, text in bibliography.files for key in _keys(program, name, text))
    return {*in_files, *(str(source.get("id")) for source in bibliography.references)}


@lru_cache(maxsize=16)
def _keys(program: str, name: str, text: str) -> list[str]:
    reader = _READERS.get(PurePath(name).suffix.lower(), "markdown")
    if reader == "markdown" and not text.startswith("---"):
        text = f"---\n{text.strip()}\n---\n"
    try:
        sources = json.loads(pandoc(program, ["--sandbox", f"--from={reader}", "--to=csljson"], text))
    except ReportError as error:
        line = re.search(r"line (\d+)", error.message)
        where = Location(name, int(line[1]) if line and reader != "markdown" else 1)
        raise ReportError(
            "this bibliography cannot be read", f"Pandoc says: {error.message}", where
        ) from None
    return [str(source.get("id")) for source in sources]


def format_citations(
    citations: Sequence[str], also: str, bibliography: Bibliography, lang: str, where: Location
) -> tuple[list[Inline], dict[str, Inline]]:
    """The words of each citation, and each source's entry by its anchor. `also` cites without a mark."""
    metadata = {
        "lang": "en-US" if lang == "en" else lang,
        "link-citations": True,
        "nocite": also,
        "references": list(bibliography.references),
    }
    text = "\n\n".join([f"---\n{json.dumps(metadata, ensure_ascii=False)}\n---", *citations])
    blocks = _cite(find_pandoc("citations"), text, bibliography.files, bibliography.style)
    words = [tuple(_nodes(block["c"], where)) for block in blocks[: len(citations)]]
    entries = [entry["c"] for block in blocks[len(citations) :] for entry in block["c"][1]]
    return words, {names[0]: tuple(_nodes(content, where)) for names, content in entries}


@lru_cache(maxsize=64)
def _cite(program: str, text: str, sources: tuple[tuple[str, str], ...], style: str) -> list[Any]:
    files = {
        f"{i}{PurePath(name).suffix.lower()}": content.encode() for i, (name, content) in enumerate(sources)
    }
    arguments = ["--from=markdown-example_lists", "--to=json", "--citeproc"]
    arguments += [f"--bibliography={name}" for name in files]
    if style:
        files["style.csl"] = style.encode()
        arguments.append("--csl=style.csl")
    try:
        return list(json.loads(pandoc(program, arguments, text, files))["blocks"])
    except ReportError as error:
        fix = f"Check the bibliography and the `csl` style. Pandoc says: {error.message}"
        raise ReportError("the citations cannot be set", fix) from None


def _nodes(elements: Sequence[Any], where: Location) -> Iterator[Node]:
    """Convert pandoc's elements to nodes, without raw HTML or TeX, or links that would run a script."""
    for element in elements:
        kind, content = element["t"], element.get("c")
        match kind:
            case "Str":
                yield n.Text(content)
            case "Space" | "SoftBreak" | "LineBreak":
                yield n.Text(" ", " ")
            case "Code":
                yield n.InlineCode(content[1])
            case "Math":
                yield n.Math(content[1], False, where)
            case "Quoted":
                opening, closing = "“”" if content[0]["t"] == "DoubleQuote" else "‘’"
                yield from (n.Text(opening), *_nodes(content[1], where), n.Text(closing))
            case "SmallCaps":
                yield n.Span(tuple(_nodes(content, where)), Attributes(None, ["smallcaps"]))
            case "Link" if re.match(r"#|(?:https?|ftp)://", address := content[2][0]):
                address = address.replace(":", "-") if address.startswith("#") else address
                yield n.Link(tuple(_nodes(content[1], where)), (n.Text(address),))
            case "Span" if {"csl-block", "csl-indent"} & set(content[0][1]):
                yield from (n.Text(" ", " "), *_nodes(content[1], where), n.Text(" ", " "))
            case "Span" | "Cite" | "Link":
                yield from _nodes(content[1], where)
            case "Para" | "Plain":
                yield from _nodes(content, where)
            case "Note":
                yield n.Footnote((n.Paragraph(tuple(_nodes(content, where)), where),), where)
            case _ if kind in _TAGS:
                yield n.Styled(tuple(_nodes(content, where)), _TAGS[kind])

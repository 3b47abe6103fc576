"""The pages of a course, and the `chapters:` and `appendices:` that list them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.document.files import beside
from reportgen.document.layers import Layer
from reportgen.document.yaml_text import KeyPath
from reportgen.errors import Location, ReportError


@dataclass(frozen=True)
class CoursePage:
    """A document's place in its course."""

    path: Path
    where: Location  # the line that lists it
    part: str = ""
    is_appendix: bool = False
    numbered: bool = True
    in_sidebar: bool = True
    searched: bool = True
    text: str = ""  # what the sidebar calls it, if not by its title
    label: str = ""  # by which references name the whole chapter
    name: str = ""  # of its files in the output folder, without a suffix: `weeks/one`
    number: int | None = None
    letter: str | None = None

    @property
    def prefix(self) -> str:
        """What the numbers of its sections start with."""
        return self.letter or str(self.number or "")


def listed_pages(layer: Layer) -> Iterator[CoursePage]:
    for key in ("chapters", "appendices"):
        for index, item in enumerate(layer.items(key)):
            yield from _pages(item, layer, (key, index), "")


def is_document(name: str) -> bool:
    return name.lower().endswith((".qmd", ".rmd", ".md", ".markdown", ".yaml", ".yml", ".ipynb"))


def _pages(item: Any, layer: Layer, at: KeyPath, part: str) -> Iterator[CoursePage]:
    """Yield the pages of one item of `chapters`.

    A part is named by a title, or by the document that opens it.
    """
    where, is_appendix = layer.places.of(*at), at[0] == "appendices"
    item = item if isinstance(item, dict) else {"file": item}
    name = item.get("file", item.get("href"))
    if "part" in item and not item.keys() - {"part", "chapters", "text", "href"}:
        part = str(item["part"] or "")
        if name := name or (is_document(part) and part):
            yield CoursePage(beside(layer.path, name), where, part, is_appendix, numbered=False)
        chapters = item.get("chapters") or []
        for index, chapter in enumerate(chapters if isinstance(chapters, list) else [chapters]):
            yield from _pages(chapter, layer, (*at, "chapters", index), part)
    elif isinstance(name, str):
        if name.strip("-") and "://" not in name:  # not a rule or a link in Quarto's sidebar
            yield CoursePage(beside(layer.path, name), where, part, is_appendix, text=item.get("text") or "")
    elif item.keys() != {"text"}:
        fix = "Write a file's name, or `part: TITLE` with its own `chapters:` below it."
        raise ReportError("this is neither a document nor a part", fix, where)

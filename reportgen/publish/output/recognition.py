"""Telling from a file's own content that reportgen made it, for a folder that has no manifest.

A script bears no mark, and one that imports reportgen may well be the author's, so none is recognised.
"""

import csv
import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.phrases import Phrases, in_every_language
from reportgen.publish.cache.digests import file_digest
from reportgen.publish.names import ANSWERS, INDEX
from reportgen.publish.output.manifest import Kind
from reportgen.render.pandoc import WORD_MARK
from reportgen.render.site import SEARCH_INDEX, searchable_text
from reportgen.render.slides import ENDING

_HEAD = 4096  # bytes; enough to pass over most other people's files without reading them whole
_GENERATOR = b'<meta name="generator" content="reportgen">'
_SLIDES = b'<meta name="format" content="slides">'


@dataclass(frozen=True)
class Origin:
    """The build that a file came from."""

    stem: str
    kind: Kind
    solutions: bool


def recognised_in(folder: Path) -> dict[str, Origin]:
    """Our files, by name. A course's search index tells which pages are its chapters."""
    search = folder / SEARCH_INDEX
    chapters = searchable_text(search.read_bytes()) if search.is_file() else {}
    pages = [folder / f"{stem}{suffix}" for stem in chapters if ".." not in stem for suffix in _READERS]
    found: dict[Path, Origin] = {}
    for path in sorted({*folder.glob("[!.]*"), *(page for page in pages if page.is_relative_to(folder))}):
        if (labels := _labels(path)) is not None:
            stem = path.relative_to(folder).with_suffix("").as_posix()
            stem = stem.removesuffix(ENDING) if _SLIDES in _head(path) else stem
            found[path] = origin = _origin(stem, labels, bool(chapters) and stem in (INDEX, *chapters))
            found |= dict.fromkeys(_companions(path, origin), origin)
    if chapters:
        found[search] = found.get(folder / f"{INDEX}.html", Origin(INDEX, "course", False))
    keys = {origin for origin in found.values() if origin.kind == "variants" and origin.solutions}
    if len(keys) == 1 and _is_answers(folder / ANSWERS):
        found[folder / ANSWERS] = keys.pop()
    return {path.relative_to(folder).as_posix(): origin for path, origin in found.items()}


def _origin(stem: str, labels: list[str], in_course: bool) -> Origin:
    is_key = not in_every_language("solutions-key").isdisjoint(labels)
    for label in labels:
        word, _, variant = label.partition(" ")
        if word in in_every_language("variant") and stem.endswith(ending := f"-{variant}"):
            return Origin(stem.removesuffix(ending), "variants", is_key)
    return Origin(stem, "course" if in_course else "document", is_key)


def _companions(path: Path, origin: Origin) -> list[Path]:
    """List a page's images, whose names are their hashes, and a variant's data, whose hash it shows."""
    images = path.with_name(f"{path.stem}_files").glob("*")
    found = [image for image in images if (file_digest(image) or "")[:12] == image.stem]
    data = path.with_suffix(".csv")
    if origin.kind == "variants" and (seen := file_digest(data)) and seen.encode() in path.read_bytes():
        found.append(data)
    return found


def _is_answers(path: Path) -> bool:
    """Whether the file is the graders' table as we wrote it, with no column added."""
    if not _head(path).startswith("\ufeffid".encode()):
        return False
    header = next(csv.reader(path.read_text("utf-8-sig", "replace").splitlines()))
    return header[0] == "id" and all("." in column for column in header[1:])


def _labels(path: Path) -> list[str] | None:
    """Return the labels beside the title of a file of ours, such as "Variant 3". Others give None."""
    with suppress(OSError, ValueError, KeyError, TypeError, IndexError):
        if (read := _READERS.get(path.suffix)) and (line := read(path)) is not None:
            return line.split(" · ")
    return None


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD)


def _page(path: Path) -> str | None:
    if _GENERATOR not in (head := _head(path).partition(b"<body")[0]):
        return None
    title = re.search(r"<title>.*? · (.*)</title>", head.decode(errors="replace"))
    return html.unescape(title[1]) if title else ""


def _markdown(path: Path) -> str | None:
    text = path.read_text("utf-8") if _head(path).startswith(b"# ") else ""
    endings = tuple(f"**{word}.** reportgen " for word in in_every_language("versions"))
    without_figures = re.sub(r"(?m)^\[image-\d+\]: \S+$", "", text)  # they are embedded after the last line
    if not without_figures.rstrip().rpartition("\n")[2].startswith(endings):
        return None
    labels = re.search(r"^\*\*(.*)\*\*$", "\n".join(text.split("\n")[:5]), re.MULTILINE)
    return labels[1].replace("\\", "") if labels else ""


def _results(path: Path) -> str | None:
    results = json.loads(path.read_bytes()) if re.match(rb'\{\s*"format": \d', _head(path)) else {}
    if "reportgen" not in results["versions"]:
        return None
    say = Phrases()
    key = say("solutions-key") if results.get("solutions") else ""
    return f"{key} · {say.numbered('variant', results.get('variant'))}"


def _notebook(path: Path) -> str | None:
    """Return the labels of a notebook as we saved it.

    Jupyter gives cells other IDs, and saves a source as a list of lines.
    """
    cells = json.loads(path.read_bytes())["cells"] if b'"id": "cell-1"' in _head(path) else []
    if any((cell["id"], type(cell["source"])) != (f"cell-{n}", str) for n, cell in enumerate(cells, 1)):
        return None
    return str(cells[0]["source"].rpartition("\n")[2].replace("\\", ""))


def _pdf(path: Path) -> str | None:
    """Return the labels of a PDF that we printed, which has blanks where its dates were.

    A reader's notes would add a second %%EOF.
    """
    head = _head(path)
    if not re.search(rb"/Producer \(Skia/PDF[^)]*\)\n {20,}", head) or path.read_bytes().count(b"%%EOF") > 1:
        return None
    title = re.search(rb"/Title <([0-9A-F]+)>", head)
    return bytes.fromhex(title[1].decode()).decode("utf-16").partition(" · ")[2] if title else ""


def _word(path: Path) -> str | None:
    _, mark, labels = path.read_bytes()[-_HEAD:].rpartition(WORD_MARK.encode())
    return labels.decode() if mark else None


_READERS: dict[str, Callable[[Path], str | None]] = {
    ".html": _page,
    ".md": _markdown,
    ".json": _results,
    ".ipynb": _notebook,
    ".pdf": _pdf,
    ".docx": _word,
}

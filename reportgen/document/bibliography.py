"""Reads the sources and the style that a document's citations need."""

from pathlib import Path

from reportgen.document.files import Files, beside, short_path
from reportgen.document.settings import Settings
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Faults, ReportError
from reportgen.report import Bibliography

_SUFFIXES = (".bib", ".bibtex", ".json", ".yaml", ".yml")
_LARGEST = 50_000_000  # bytes; a whole library may be exported


def read_bibliography(
    path: Path, settings: Settings, places: KeyLocations, files: Files, faults: Faults, in_book: bool = False
) -> Bibliography | None:
    """Read the files under `bibliography` and `csl`.

    In a book a file may be absent, since the book's code may still write it, as `knitr::write_bib()` does.
    """
    if not (settings.bibliography or settings.references):
        return None
    sources, style = [], ""
    for file in (beside(path, name) for name in settings.bibliography):
        with faults.at(places.of("bibliography")):
            if file.suffix.lower() not in _SUFFIXES:
                fix = "Export it as BibTeX or BibLaTeX (.bib), or as CSL (.json or .yaml)."
                raise ReportError(f"{short_path(file)} is not a kind of bibliography that can be read", fix)
            if files.exists(file) or not in_book:
                sources.append((short_path(file), files.text(file, _LARGEST)))
    with faults.at(places.of("csl")):
        style = _style(beside(path, settings.csl), files) if settings.csl else ""
    title = None if settings.suppress_bibliography else settings.reference_section_title
    return Bibliography(tuple(sources), style, tuple(settings.references), " ".join(settings.nocite), title)


def _style(file: Path, files: Files) -> str:
    style = files.text(file if file.suffix else file.with_suffix(".csl"))
    if "independent-parent" in style:  # which pandoc would fetch
        fix = "Download the style that its 'independent-parent' link names, and use that."
        raise ReportError(f"{short_path(file)} only points to another style", fix)
    return style

"""Picks the format under `format:` or `output:` that applies to a build, and gathers its options."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.document.files import Files
from reportgen.document.layers import Layer
from reportgen.document.projects.known_keys import hyphenated
from reportgen.document.yaml_text import KeyLocations, typed
from reportgen.errors import ReportError

# What the other tools call each of our formats.
_NAMES = {
    "html": "html|gitbook|bs4_book|rmdformats::|distill",
    "pdf": "pdf|typst|latex|beamer|tufte_handout",
    "md": "gfm|commonmark|markdown$|^md$|md_document|github_document",
    "ipynb": "ipynb",
    "slides": "revealjs|beamer|ioslides|slidy",
    "docx": "docx|word_document",
}
_QUARTO_NAME = re.compile(
    r"(?:(.+)-)?(html|pdf|typst|revealjs|beamer|docx|pptx|epub|gfm|dashboard)(?:[+-].*)?"
)
_HIDE_CODE = ("revealjs", "beamer", "pptx", "dashboard")
_HIDING = ("echo", "eval", "include", "output", "warning", "message", "results", "enabled", "fig-show")
# Only one format reads each of these keys, so they can apply beside the options of another format.
_OF_ONE_FORMAT = {
    "slides": ("slide-level", "slide_level", "incremental"),
    "docx": ("reference-doc", "reference_docx"),
}
_GROUPS = ("format", "output")


def resolve(layers: Sequence[Layer], wanted: Sequence[str], files: Files) -> tuple[list[Layer], list[str]]:
    """Return the layers, each followed by its options for the chosen format, and the names of the other
    formats.

    One run serves all the `wanted` formats, so these have to agree about what chunks show.
    """
    names = _declared(layers)
    matches = {ours: _matching(names, ours) for ours in wanted}
    usual = _matching(names, "html") or next(iter(names), "")
    chosen = {name or usual: ours for ours, name in matches.items() if ours in _NAMES} or {usual: "html"}
    (first, ours), *others = chosen.items()
    resolved = list(_with_options(layers, first, files))
    for name, other in others:
        theirs = list(_with_options(layers, name, files))
        resolved += [layer.only(_OF_ONE_FORMAT.get(other, ())) for layer in theirs]
        hidden = _hiding(theirs).items() ^ _hiding(resolved).items()
        if hidden:
            key = min(hidden)[0]
            where = next(
                layer.places.of(top) for layer in layers[::-1] for top in _GROUPS if top in layer.keys
            )
            fix = f"Build them one after the other: --to {ours}, then --to {other}."
            raise ReportError(f"the formats '{first}' and '{name}' differ in '{key}'", fix, where)
    return resolved, [name for name in names if name != first]


def is_deck(layers: Sequence[Layer]) -> bool:
    """Whether the document was written as slides and nothing else."""
    names = _declared(layers)
    return bool(names) and all(re.search(_NAMES["slides"], name) for name in names)


def _declared(layers: Sequence[Layer]) -> list[str]:
    """The formats of the nearest layer that names any."""
    for layer in reversed(layers):
        names = [
            str(name)
            for top in _GROUPS
            for item in layer.items(top)
            for name in (item if isinstance(item, dict) else [item])
            if not _is_chunk_option(top, item)
        ]
        if names:
            return names
    return []


def _is_chunk_option(key: str, value: object) -> bool:
    """Whether this is Quarto's chunk option `output: false`, and not R Markdown's list of formats."""
    return key == "output" and isinstance(value, str) and value.lower() in ("true", "false", "asis")


def _matching(names: Sequence[str], ours: str) -> str:
    return next((name for name in names if ours in _NAMES and re.search(_NAMES[ours], name)), "")


def _with_options(layers: Sequence[Layer], name: str, files: Files) -> Iterator[Layer]:
    extension, base = parts.groups() if (parts := _QUARTO_NAME.fullmatch(name)) else (None, name)
    if base in _HIDE_CODE:
        yield replace(
            layers[-1], keys={"echo": False, "warning": False}, places=KeyLocations(layers[-1].places.start)
        )
    if re.search(_NAMES["slides"], name):
        usual = {"number-sections": False, "slide-level": 2}
        yield replace(layers[-1], keys=usual, places=KeyLocations(layers[-1].places.start))
    if extension:
        yield from _extension(extension, str(base), layers, files)
    for layer in layers:
        groups = [top for top in _GROUPS if top in layer.keys and not _is_chunk_option(top, layer.keys[top])]
        yield layer.without(groups)
        for top in groups:
            for spelling in dict.fromkeys([str(base), name]):
                yield replace(layer.part(top, spelling), arguments=top == "output")
                for index, item in enumerate(layer.items(top) if isinstance(layer.keys[top], list) else []):
                    if isinstance(item, dict):
                        listed = replace(layer, keys=item, places=layer.places.under(top, index))
                        yield replace(listed.part(spelling), arguments=top == "output")


def _extension(name: str, base: str, layers: Sequence[Layer], files: Files) -> Iterator[Layer]:
    """The options that a custom format, such as `handout-html`, gets from its extension."""
    document: Path = layers[-1].path
    patterns = (f"_extensions/{name}/_extension.y*ml", f"_extensions/*/{name}/_extension.y*ml")
    found = [file for folder in document.parents for pattern in patterns for file in folder.glob(pattern)]
    if not found:
        where = next(layer.places.of("format") for layer in layers[::-1] if "format" in layer.keys)
        fix = f"Its options may hide content. Put it under _extensions/, or write `format: {base}`."
        raise ReportError(f"there is no extension for the format '{name}-{base}'", fix, where)
    contributed = replace(Layer.read(found[0], files), shared=True).part("contributes", "formats")
    yield from (contributed.part("common"), contributed.part(base))


def _hiding(layers: Sequence[Layer]) -> dict[str, str]:
    """The options that decide what chunks show, where they are not as by default."""
    options = {
        hyphenated(key): str(typed(value))
        for layer in layers
        for part in (layer, layer.part("execute"), layer.part("knitr", "opts_chunk"))
        for key, value in part.keys.items()
    }
    return {key: value for key, value in options.items() if key in _HIDING and value != "True"}

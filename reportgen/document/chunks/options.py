"""Sorts the chunk options of Quarto and knitr into ours, knitr's, those passed over and those refused."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from reportgen.document.settings import ChunkOptions
from reportgen.document.validation import keys_of
from reportgen.errors import Faults, Location, ReportError, suggest
from reportgen.markup.solutions import names_a_solution, resembles_a_solution, stray_solution
from reportgen.markup.steps import Chunk

OURS = frozenset(keys_of(ChunkOptions))

# None of these can change what is shown or computed: only how it looks, or where files are kept.
_COSMETIC_NAMES = """
    autodep background cache cache-comments cache-extra cache-globals cache-lazy cache-path cache-rebuild
    cache-vars cap-location code-annotations code-copy code-line-numbers code-overflow collapse cols-print
    column comment crop dependson dev dev-args df-print dpi external fig-align fig-cap-location fig-column
    fig-dpi fig-env fig-ext fig-format fig-fullwidth fig-link fig-lp fig-margin fig-ncol fig-path fig-pos
    fig-retina fig-scap fig-sep fig-showtext fig-subcap filename highlight html-table-processing layout
    layout-align layout-ncol layout-nrow layout-valign lightbox linewidth max-print out-extra out-height
    output-location paged-print prompt resize-height resize-width rows-print sanitize size source-line-numbers
    split strip-white tbl-cap-location tbl-column tbl-colwidths tbl-pos tbl-subcap tidy tidy-opts
"""
COSMETIC = frozenset(_COSMETIC_NAMES.split())

_KNITRS_NAMES = """
    R-options child code engine engine-opts engine-path fig-beforecode fig-keep file lang opts-label
    output-var ref-label type
"""
KNITRS = frozenset(_KNITRS_NAMES.split())
"""knitr itself honours these, so they work only in a document that runs R."""

_CLASS_OPTION = re.compile(r"classes|(?:class|attr)-(?:source|output|message|warning|error|chunk)")
_HIDING_CLASS = re.compile(
    r"(?<![\w-])(?:(?:content-|visually-)?hidden|hide|invisible|d-none|sr-only|display:\s*none)(?![\w-])"
)
_HIDDEN_BY_CLASS: dict[str, dict[str, Any]] = {
    "classes": {"include": False, "purl": False},
    "chunk": {"include": False, "purl": False},
    "source": {"echo": False, "purl": False},
    "output": {"results": "hide"},
    "message": {"message": False},
    "warning": {"warning": False},
}
_RESULTS = {"false": "hide", "true": "markup", "show": "markup", "markdown": "markup"}


def our_name(name: str) -> str:
    key = name.replace(".", "-")
    return key.removesuffix("s") if key in ("warnings", "messages") else key


def translate_options(options: Mapping[str, Any], passed_over: set[str]) -> dict[str, Any]:
    """Rename the options to ours, and keep unknown ones.

    Those that change nothing are added to `passed_over`.
    """
    ours: dict[str, Any] = {}
    overriding: dict[str, Any] = {}
    for name, value in options.items():
        key = our_name(name)
        if _CLASS_OPTION.fullmatch(key):
            overriding |= (meaning := _meaning_of_classes(key, str(value)))
            passed_over.update([] if meaning else [name])
        elif key == "cache":
            continue  # it decides whether the document runs at all
        elif key in COSMETIC or _is_slip_for_a_size(name):
            passed_over.add(name)
        elif key == "fig-keep" and value in ("none", "high"):
            overriding |= {"fig-show": "hide"} if value == "none" else {}
        elif key == "fig-dim" and isinstance(value, list) and len(value) == 2:
            overriding["fig-width"], overriding["fig-height"] = value
        elif key == "results" and str(value).lower() in _RESULTS:
            ours[key] = _RESULTS[str(value).lower()]
        elif key == "fig-show" and str(value).lower() in ("true", "show", "markup"):
            ours[key] = "asis"
        elif key == "echo" and value == "fenced":
            ours[key] = True
        elif value is not None:
            ours[key] = value
    return ours | overriding


def _meaning_of_classes(key: str, classes: str) -> Mapping[str, Any]:
    if names_a_solution(re.findall(r"[\w-]+", classes)):
        raise stray_solution()
    hidden = _HIDDEN_BY_CLASS.get(key.rpartition("-")[2])
    hides = _HIDING_CLASS.search(classes)
    if re.search(r"content-visible|\b(when|unless)-", classes) or (hides and not hidden):
        fix = "Put the whole chunk in a `:::` block that has these classes."
        raise ReportError(f"the chunk option '{key}' cannot hide a part of a chunk in this way", fix)
    if hides and hidden:
        return hidden
    fold = re.search(r"\bfold-(hide|show)\b", classes)
    return {"code-fold": fold[1] == "hide" or "show"} if fold else {}


def _is_slip_for_a_size(name: str) -> bool:
    """Whether the name is a misspelt figure option, such as `fig.hieght`, which knitr silently ignores."""
    key = our_name(name)
    if not name.startswith(("fig.", "out.")) or key in OURS | KNITRS | {"fig-dim"}:
        return False
    nearest = get_close_matches(key, OURS | KNITRS | COSMETIC, n=1)
    return bool(nearest) and nearest[0] in COSMETIC | {"fig-width", "fig-height", "out-width"}


def unknown_among(options: Mapping[str, Any]) -> list[str]:
    """List the options that only knitr, or a hook of the author's, could honour."""
    return [name for name in options if translate_options({name: options[name]}, set()).keys() - OURS]


def refuse_options(names: Iterable[str], chunk: Chunk, ignore: Iterable[str], passed_over: set[str]) -> None:
    """Raise an error for each of these options, except those that the author lists under `ignore`."""
    faults = Faults()
    ignored = set(map(our_name, ignore))
    for name in sorted(names):
        if our_name(name) in ignored:
            passed_over.add(name)
        else:
            faults.add(_refusal(name, chunk.places.get(our_name(name), chunk.where.below(-1))))
    faults.raise_any()


def _refusal(name: str, where: Location) -> ReportError:
    key = our_name(name)
    do_without = f"To do without it, add `ignore: [{name}]` to the front matter."
    if key in KNITRS:
        fix = 'It needs a document with R code, and knitr: install.packages("knitr")'
        return ReportError(f"the chunk option '{name}' cannot be honoured", f"{fix}\n{do_without}", where)
    if key == "solution":  # as a default that R code has set
        return ReportError(stray_solution().message, stray_solution().fix, where)
    if resembles_a_solution(key):
        return ReportError(
            f"unknown key '{name}'", "To keep a chunk for the key, write `solution: true`.", where
        )
    near = suggest(key, sorted(OURS | COSMETIC))
    fix = near if near.startswith("Did you mean") else suggest(key, keys_of(ChunkOptions), "options")
    return ReportError(f"unknown key '{name}'", f"{fix}\n{do_without}", where)

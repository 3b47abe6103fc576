"""Front matter written for Quarto or R Markdown: takes what means something here, and names the rest."""

from collections.abc import Iterator
from typing import Any

from reportgen.document.settings import listed
from reportgen.document.yaml_text import KeyPath, Places
from reportgen.errors import Faults, ReportError

_MEANINGLESS = """
    abstract always_allow_html anchor-sections author-meta cache cap-location categories citation classoption
    code-copy code-line-numbers code-link code-overflow code-tools colorlinks comments crossref date-format
    date-modified description df-print documentclass draft editor editor_options email engine fig-align
    fig-cap-location fig-dpi fig-format filters fontfamily fontsize freeze geometry header-includes
    highlight-style html-math-method image include-after-body include-before-body include-in-header institute
    jupyter keep-md keep-tex keywords knit license linestretch link-citations linkcolor lightbox mainfont
    number-depth order page-layout pagetitle papersize reference-location self-contained site smooth-scroll
    tags tbl-cap-location theme title-block-banner title-block-style toc-depth toc-expand toc-location
    toc-title urlcolor vignette
"""
_PASSED_OVER = frozenset(_MEANINGLESS.split())
_CHUNK_KEYS = {"echo", "eval", "warning", "message", "error", "fig-width", "fig-height", "code-summary"}
_PAGE_KEYS = {"toc", "number-sections", "code-fold", "embed-resources", "css"}
_FOLDING = {"hide": True, "show": "show", "none": False}
_AUTHOR_DETAILS = {"email", "url", "orcid", "corresponding", "roles", "degrees", "id"}


def adopt(spec: dict[str, Any], places: Places, faults: Faults) -> list[str]:
    """Rewrite `spec` in our keys. Returns the keys passed over."""
    passed = [key for key in spec if key in _PASSED_OVER]
    for key in passed:
        del spec[key]
    for key in spec.keys() & {"bibliography", "csl", "references", "nocite"}:
        del spec[key]
        fix = f"Remove '{key}' and write the references out. An @word in the text stays as typed."
        faults.add(ReportError("bibliographies are not built yet", fix, places.of(key)))

    def move(key: str, value: Any, old: KeyPath) -> None:
        if key in _PAGE_KEYS or key == "timeout":
            spec[key] = value
            places.keys[(key,)] = places.of(*old)
        elif key in _CHUNK_KEYS and isinstance(spec.setdefault("execute", {}), dict):
            spec["execute"].setdefault(key, value)
            places.keys.setdefault(("execute", key), places.of(*old))
        elif key == "code-folding":
            move("code-fold", _FOLDING.get(str(value), value), old)
        else:
            passed.append(str(old[-1]))

    for path, value in list(_nested_options(spec, passed)):
        move(str(path[-1]).replace("_", "-").replace(".", "-"), value, path)
    if "author" in spec:
        spec["author"] = [_author(author, passed) for author in listed(spec["author"])]
    if isinstance(params := spec.get("params"), dict):
        spec["params"] = {
            k: v["value"] if isinstance(v, dict) and "value" in v else v for k, v in params.items()
        }
    return list(dict.fromkeys(passed))


def _nested_options(spec: dict[str, Any], passed: list[str]) -> Iterator[tuple[KeyPath, Any]]:
    """Takes out the options that the other tools keep in other places than we do."""
    for key in spec.keys() & _CHUNK_KEYS:
        yield (key,), spec.pop(key)
    if isinstance(execute := spec.get("execute"), dict):
        for key in sorted(execute.keys() & {"timeout", "cache", "freeze", "daemon", "enabled", "keep-md"}):
            yield ("execute", key), execute.pop(key)
    for top in ("format", "output", "knitr"):
        groups = spec.pop(top, None) or {}
        if not isinstance(groups, dict):
            passed.append(top)
            continue
        for name, options in groups.items():
            if "html" not in name and name != "opts_chunk":
                passed.append(name)
            elif isinstance(options, dict):
                yield from (((top, name, key), value) for key, value in options.items())


def _author(author: Any, passed: list[str]) -> Any:
    if not isinstance(author, dict):
        return author
    passed += sorted(author.keys() & _AUTHOR_DETAILS)
    kept = {key: value for key, value in author.items() if key not in _AUTHOR_DETAILS}
    if places := kept.pop("affiliations", kept.get("affiliation")):
        names = (place.get("name", "") if isinstance(place, dict) else place for place in listed(places))
        kept["affiliation"] = "; ".join(map(str, names))
    return kept

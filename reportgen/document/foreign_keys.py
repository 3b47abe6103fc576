"""Front matter written for Quarto or R Markdown: takes what means something here, and names the rest."""

import re
from collections.abc import Iterator
from typing import Any

from reportgen.document.chunks import honoured
from reportgen.document.settings import listed
from reportgen.document.spans import DEFINER
from reportgen.document.yaml_text import Bare, KeyPath, Places, RCode
from reportgen.errors import Faults, ReportError

_MEANINGLESS = """
    aliases always-allow-html anchor-sections aspectratio author-meta biblio-style cache cap-location
    categories citation citation-location citecolor classoption code-annotations code-block-bg code-copy
    code-download code-line-numbers code-link code-overflow code-tools colorlinks colortheme comments
    crossref date-format date-modified description df-print documentclass draft editor editor-options email
    engine fig-align fig-asp fig-cap-location fig-caption fig-dpi fig-format filters fontfamily fontsize
    fonttheme footer format-links freeze geometry header-includes highlight highlight-style html-math-method
    image include-after-body include-before-body include-in-header institute jupyter jupytext keep-md keep-tex
    kernelspec keywords knit layout license lightbox linestretch link-citations link-external-newwindow
    linkcolor lof logo lot mainfont mathjax monofont number-depth order output-file page-layout pagetitle
    papersize pdf-engine published-title reference-location resource-files resources self-contained
    self-contained-math sidebar site slug smooth-scroll tags tbl-cap-location thanks theme title-block-banner
    title-block-style toc-depth toc-expand toc-float toc-location toc-title urlcolor vignette
"""
_PASSED_OVER = frozenset(_MEANINGLESS.split())
_CHUNK_KEYS = {"echo", "eval", "warning", "message", "error", "fig-width", "fig-height", "code-summary"}
_PAGE_KEYS = {"toc", "number-sections", "code-fold", "embed-resources", "css"}
_FOLDING = {"hide": True, "show": "show", "none": False}
TRUTH = {"yes": True, "on": True, "no": False, "off": False}
_AUTHOR_DETAILS = {"email", "url", "orcid", "corresponding", "roles", "degrees", "id"}


def adopt(spec: dict[str, Any], places: Places, faults: Faults, r_markdown: bool) -> list[str]:
    """Rewrite `spec` in our keys. Returns the keys passed over."""
    preamble = "\n".join(map(str, listed(spec.get("header-includes", []))))
    if "macros" not in spec and re.search(DEFINER, preamble):
        spec["macros"], places.keys[("macros",)] = preamble, places.of("header-includes")
        del spec["header-includes"]
    passed = [key for key in spec if key.replace("_", "-") in _PASSED_OVER]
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
    if isinstance(spec.get("execute"), dict):
        idle: set[str] = set()
        with faults.at(places.of("execute")):
            spec["execute"] = honoured(spec["execute"], idle)
        passed += sorted(idle)
    if isinstance(spec.get("date"), RCode):
        spec["date"] = f"`r {spec['date']}`"
    if "authors" in spec and "author" not in spec:
        spec["author"] = spec.pop("authors")
    if "author" in spec:
        spec["author"] = [_author(author, passed) for author in listed(spec["author"])]
    if isinstance(params := spec.get("params"), dict):
        spec["params"] = {name: _parameter(value, r_markdown) for name, value in params.items()}
    return list(dict.fromkeys(passed))


def _parameter(value: Any, r_markdown: bool) -> Any:
    """R Markdown reads the older YAML, in which yes and no are truth values."""
    value = value["value"] if isinstance(value, dict) and "value" in value else value
    return TRUTH.get(value.lower(), value) if r_markdown and isinstance(value, Bare) else value


def _nested_options(spec: dict[str, Any], passed: list[str]) -> Iterator[tuple[KeyPath, Any]]:
    """Takes out the options that the other tools keep in other places than we do."""
    for key in sorted(
        spec.keys() & {*_CHUNK_KEYS, "fig_width", "fig_height", "number_sections", "code_folding"}
    ):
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
    if isinstance(name := kept.get("name"), dict):
        kept["name"] = " ".join(map(str, name.values()))
    if places := kept.pop("affiliations", kept.get("affiliation")):
        names = (place.get("name", "") if isinstance(place, dict) else place for place in listed(places))
        kept["affiliation"] = "; ".join(map(str, names))
    return kept

"""A chunk's options, from Quarto's `#|` lines and knitr's headers."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.attributes import QUOTED, unquote
from reportgen.document.settings import ChunkOptions
from reportgen.document.solutions import names_a_solution, stray_solution
from reportgen.document.steps import Chunk
from reportgen.document.validation import keys_of, validate
from reportgen.document.yaml_text import Bare, Places, RCode
from reportgen.errors import Location, ReportError
from reportgen.report import Language

_COSMETIC = """
    attr-output attr-source autodep background cache cache-extra cache-lazy cache-path class-output
    class-source classes code-annotations code-copy code-line-numbers code-overflow collapse cols-print column
    comment crop dependson dev dev-args df-print dpi fig-align fig-asp fig-cap-location fig-dpi fig-env
    fig-ext fig-format fig-keep fig-link fig-lp fig-ncol fig-path fig-pos fig-retina fig-scap fig-showtext
    fig-subcap filename highlight layout layout-align layout-ncol layout-nrow layout-valign linewidth
    max-print out-extra out-height paged-print prompt purl rows-print size strip-white tbl-cap-location
    tbl-colwidths tbl-subcap tidy tidy-opts
"""
_PASSED_OVER = frozenset(_COSMETIC.split())
_UNSUPPORTED = {"child", "code", "engine", "file", "ref-label", "opts-label"}
_RESULTS = {"false": "hide", "true": "markup", "show": "markup", "markdown": "markup"}
_R_CONSTANTS = {
    **dict.fromkeys(["TRUE", "T", "True", "true"], True),
    **dict.fromkeys(["FALSE", "F", "False", "false"], False),
    **dict.fromkeys(["NULL", "NA"], None),
}
_COMPUTABLE = {*keys_of(ChunkOptions), "fig-dim"}
_OPTION_LINE = re.compile(r" *#\s?\|\s?(.*)")
_LATE_MARK = re.compile(r" *#\s?\|\s*solution\b")


def read_chunk(
    language: Language,
    header: str,
    lines: list[str],
    where: Location,
    passed_over: set[str],
) -> Chunk:
    """The chunk whose first line inside the fence is at `where`. `header` follows the language's name."""
    first = next((i for i, line in enumerate(lines) if line.strip()), 0)
    end = next((i for i in range(first, len(lines)) if not _OPTION_LINE.match(lines[i])), len(lines))
    text = "\n".join(_OPTION_LINE.sub(r"\1", line, count=1) for line in lines[:end])
    options: dict[str, Any] = {}
    places = Places(where.below(-1))
    if re.match(r"\s*[\w.]+\s*=", text):
        header += f", {text}"
    elif text.strip():
        options, places = yaml_text.load(text, where)
        if not isinstance(options, dict):
            raise ReportError("cannot read the chunk's options", "Write each as `#| name: value`.", where)
    for name, source in _knitr_options(header):
        places.keys[(_our_name(name),)] = where.below(-1)
        options.setdefault(name, _r_value(source))
    if any(_LATE_MARK.match(line) for line in lines[end:]):
        raise stray_solution()
    classes = " ".join(str(v) for name, v in options.items() if name.startswith("class"))
    if names_a_solution(
        re.findall(r"[\w-]+", classes) + re.findall(r"\.([\w-]+)", str(options.get("label")))
    ):
        options["solution"] = True
    ours = honoured(options, passed_over)
    computed = {key: str(v) for key, v in ours.items() if isinstance(v, RCode) and key in _COMPUTABLE}
    ours = {key: value for key, value in ours.items() if key not in computed}
    validate(ChunkOptions, {key: value for key, value in ours.items() if key != "solution"}, places)
    start = end if text.strip() else 0
    return Chunk(language, "\n".join(lines[start:]), ours, where.below(start), computed=computed)


def _r_value(source: str) -> Any:
    if source in _R_CONSTANTS:
        return _R_CONSTANTS[source]
    if re.fullmatch(QUOTED, source):
        return unquote(source)
    return Bare(source) if re.fullmatch(r"[\d.]+", source) else RCode(source)


def honoured(options: Mapping[str, Any], passed_over: set[str]) -> dict[str, Any]:
    """The options under our names. Those that change nothing here are added to `passed_over`."""
    ours: dict[str, Any] = {}
    for name, value in options.items():
        key = _our_name(name)
        if key in _UNSUPPORTED:
            fix = "Write the code in the chunk, or bring in a file with {{< include FILE >}}."
            raise ReportError(f"the chunk option '{name}' cannot be honoured", fix)
        if key == "fig-keep" and value == "none":
            ours["fig-show"] = "hide"
        elif key in _PASSED_OVER:
            passed_over.add(name)
        elif key == "fig-dim" and isinstance(value, list) and len(value) == 2:
            ours["fig-width"], ours["fig-height"] = value
        elif key == "results" and str(value).lower() in _RESULTS:
            ours[key] = _RESULTS[str(value).lower()]
        elif key == "echo" and value == "fenced":
            ours[key] = True
        elif value is not None:
            ours[key] = value
    return ours


def honoured_defaults(options: Mapping[str, Any], passed_over: set[str]) -> dict[str, Any]:
    """Likewise for what R code has set, where any name is valid and so none is a misspelling."""
    ours = honoured(options, passed_over)
    unknown = ours.keys() - set(keys_of(ChunkOptions))
    if names_a_solution(unknown):
        raise stray_solution()
    passed_over |= unknown
    return {key: value for key, value in ours.items() if key not in unknown}


def _our_name(name: str) -> str:
    key = name.replace(".", "-")
    return key.removesuffix("s") if key in ("warnings", "messages") else key


def _knitr_options(header: str) -> Iterator[tuple[str, str]]:
    """Each option's name and R source. A first word without a name is the label."""
    for argument in _arguments(header):
        named = re.fullmatch(r"(?:([^\s=]+)\s+)??([\w.-]+)\s*=(?!=)\s*(.*)", argument, re.DOTALL)
        label = named[1] if named else argument
        if label:
            yield "label", '"' + label.strip("\"'") + '"'
        if named:
            yield named[2], named[3]


def _arguments(header: str) -> list[str]:
    arguments, depth = [""], 0
    for piece in re.findall(rf"{QUOTED}|.", header, re.DOTALL):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += piece
    return [argument.strip() for argument in arguments]

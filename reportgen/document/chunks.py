"""A chunk's options, from Quarto's `#|` lines and knitr's headers."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.attributes import QUOTED, unquote
from reportgen.document.settings import ChunkOptions
from reportgen.document.steps import Chunk
from reportgen.document.validation import keys_of, validate
from reportgen.document.yaml_text import Bare, Places
from reportgen.errors import Location, ReportError
from reportgen.report import Language

_COSMETIC = """
    autodep background cache cache-lazy cache-path class-output class-source classes code-line-numbers
    code-overflow collapse column comment dependson dev dev-args dpi fig-align fig-asp fig-cap-location
    fig-dpi fig-env fig-ext fig-format fig-keep fig-ncol fig-path fig-pos fig-retina fig-scap fig-subcap
    filename highlight layout layout-ncol layout-nrow linewidth out-extra out-height paged-print prompt purl
    size strip-white tbl-cap-location tbl-colwidths tidy tidy-opts
"""
_PASSED_OVER = frozenset(_COSMETIC.split())
_UNSUPPORTED = {"child", "code", "engine", "file", "ref-label", "opts-label"}
_R_CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None, "NA": None}
_OPTION_LINE = re.compile(r"#\s?\|\s?(.*)")


def read_chunk(
    language: Language, header: str, lines: list[str], where: Location, indent: int, passed_over: set[str]
) -> Chunk:
    """The chunk whose first line inside the fence is at `where`. `header` follows the language's name."""
    count = next((i for i, line in enumerate(lines) if not _OPTION_LINE.match(line)), len(lines))
    text = "\n".join(_OPTION_LINE.sub(r"\1", line, count=1) for line in lines[:count])
    options: dict[str, Any] = {}
    places = Places(where.below(-1))
    if re.match(r"[\w.]+\s*=", text):
        header += f", {text}"
    elif text.strip():
        options, places = yaml_text.load(text, where)
        if not isinstance(options, dict):
            raise ReportError("cannot read the chunk's options", "Write each as `#| name: value`.", where)
    computed = {}
    for name, source in _knitr_options(header):
        places.keys[(_our_name(name),)] = where.below(-1)
        if source in _R_CONSTANTS:
            options.setdefault(name, _R_CONSTANTS[source])
        elif re.fullmatch(QUOTED, source):
            options.setdefault(name, unquote(source))
        elif re.fullmatch(r"[\d.]+", source):
            options.setdefault(name, Bare(source))
        elif _our_name(name) in _PASSED_OVER:
            passed_over.add(name)
        else:
            computed[name] = source
    options = honoured(options, passed_over)
    validate(ChunkOptions, {key: value for key, value in options.items() if key != "solution"}, places)
    return Chunk(language, "\n".join(lines[count:]), options, where.below(count), indent, computed)


def honoured(options: Mapping[str, Any], passed_over: set[str]) -> dict[str, Any]:
    """The options under our names. Those that change nothing here are added to `passed_over`."""
    ours = {}
    for name, value in options.items():
        key = _our_name(name)
        if key in _UNSUPPORTED:
            fix = "Write the code in the chunk, or bring in a file with {{< include FILE >}}."
            raise ReportError(f"the chunk option '{name}' cannot be honoured", fix)
        if key in _PASSED_OVER:
            passed_over.add(name)
        elif key == "fig-dim" and isinstance(value, list) and len(value) == 2:
            ours["fig-width"], ours["fig-height"] = value
        elif key == "results" and yaml_text.typed(value) is False:
            ours[key] = "hide"
        elif key == "echo" and value == "fenced":
            ours[key] = True
        elif value is not None:
            ours[key] = value
    return ours


def honoured_defaults(options: Mapping[str, Any], passed_over: set[str]) -> dict[str, Any]:
    """Likewise for what R code has set, where any name is valid and so none is a misspelling."""
    ours = honoured(options, passed_over)
    unknown = ours.keys() - set(keys_of(ChunkOptions))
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

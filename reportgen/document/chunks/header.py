"""A chunk's options, from Quarto's `#|` lines and knitr's headers."""

import re
from collections.abc import Iterator
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.chunks.options import OURS, our_name, translate_options
from reportgen.document.settings import ChunkOptions, as_list
from reportgen.document.validation import validate
from reportgen.document.yaml_text import Bare, KeyLocations, RCode
from reportgen.errors import Location, ReportError
from reportgen.markup.attributes import QUOTED, unquote
from reportgen.markup.solutions import names_a_solution, stray_solution
from reportgen.markup.steps import Chunk
from reportgen.report import Language

_R_CONSTANTS = {
    **dict.fromkeys(["TRUE", "T", "True", "true"], True),
    **dict.fromkeys(["FALSE", "F", "False", "false"], False),
    **dict.fromkeys(["NULL", "NA"], None),
}
_INDEXED = ("echo", "eval", "warning", "message")  # in knitr, numbers pick some of the statements or outputs
_OPTION_LINE = re.compile(r" *#\s?\|\s?(.*)")
_LATE_MARK = re.compile(r" *#\s?\|\s*solution\b")


def read_chunk(
    language: Language,
    header: str,
    lines: list[str],
    where: Location,
    passed_over: set[str],
    engine: str | None = None,
) -> Chunk:
    """The chunk whose first line inside the fence is at `where`. `header` follows the language's name.

    `engine` names one of knitr's, such as `asis`, for a chunk that holds neither Python nor R.
    """
    first = next((i for i, line in enumerate(lines) if line.strip()), 0)
    end = next((i for i in range(first, len(lines)) if not _OPTION_LINE.match(lines[i])), len(lines))
    text = "\n".join(_OPTION_LINE.sub(r"\1", line, count=1) for line in lines[:end])
    options: dict[str, Any] = {}
    places = KeyLocations(where.below(-1))
    if re.match(r"\s*[\w.]+\s*=", text):
        header += f", {text}"
    elif text.strip():
        options, places = yaml_text.load(text, where)
        if not isinstance(options, dict):
            raise ReportError("cannot read the chunk's options", "Write each as `#| name: value`.", where)
    for name, source in _knitr_options(header):
        places.keys.setdefault((name,), where.below(-1))
        options.setdefault(name, _r_value("FALSE" if source == "NA" and name in _INDEXED else source))
    if any(_LATE_MARK.match(line) for line in lines[end:]):
        raise stray_solution()
    classes = " ".join(str(v) for name, v in options.items() if name.startswith("class"))
    if names_a_solution(
        re.findall(r"[\w-]+", classes) + re.findall(r"\.([\w-]+)", str(options.get("label")))
    ):
        options["solution"] = True
        options = {name: value for name, value in options.items() if not name.startswith("class")}
    if engine:
        options["engine"] = engine
    if language == "r":
        options |= {name: _indices(options[name]) for name in _INDEXED if name in options}
    lines_of = {our_name(name): places.of(name) for name in options}
    computed = {name: str(v) for name, v in options.items() if isinstance(v, RCode) and name != "solution"}
    constants = {name: value for name, value in options.items() if name not in computed}
    understood = translate_options(constants, passed_over)
    ours = {key: value for key, value in understood.items() if key in OURS}
    validate(ChunkOptions, ours, KeyLocations(places.start, {(key,): line for key, line in lines_of.items()}))
    foreign = {name: v for name, v in constants.items() if our_name(name) not in {*OURS, "solution"}}
    ours |= {"solution": options["solution"]} if "solution" in options else {}
    start = end if text.strip() else 0
    code = "\n".join(lines[start:])
    return Chunk(
        language, code, ours, where.below(start), computed=computed, foreign=foreign, places=lines_of
    )


def _indices(value: Any) -> Any:
    """Turn a list of numbers, as in `echo: [1, 3]`, into R code. Any other value is returned unchanged."""
    items = [str(item) for item in as_list(value)]
    are_numbers = all(re.fullmatch(r"-?\d+", item) for item in items)
    return RCode(f"c({', '.join(items)})") if are_numbers else value


def _r_value(source: str) -> Any:
    if source in _R_CONSTANTS:
        return _R_CONSTANTS[source]
    if re.fullmatch(QUOTED, source):
        return unquote(source)
    return Bare(source) if re.fullmatch(r"\d*\.?\d+", source) else RCode(source)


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

"""Decides what a fenced block is: a chunk, a listing, raw HTML, or one of bookdown's theorems."""

import json
import re
from dataclasses import replace

from reportgen.document.chunks.header import read_chunk
from reportgen.errors import Location, ReportError
from reportgen.markup.attributes import QUOTED, Attributes, parse_attributes, unquote
from reportgen.markup.boxes import THEOREMS, make_box
from reportgen.markup.conditions import check_conditions, may_hide
from reportgen.markup.nodes import Box, HtmlBlock, Listing, Paragraph, Raw
from reportgen.markup.parsing.blocks import read_blocks
from reportgen.markup.parsing.inline import read_attributes, read_inline, without_html_comments
from reportgen.markup.parsing.source import TextSource
from reportgen.markup.parsing.tokens import PRINT_ONLY
from reportgen.markup.questions import layout_command
from reportgen.markup.solutions import refuse_marks, stray_solution, unless_solution
from reportgen.markup.steps import Chunk
from reportgen.report import Language, Node

_ENGINE = re.compile(r"\{ *([A-Za-z]\w*+)([\s,].*)?\}")
_CONDITION = re.compile(
    rf"(?<![^\s,])(?:\.(?:content-[\w-]+|hidden\b)|(?:when|unless)-\w+\s*=\s*(?:{QUOTED}|[^\s,]+))|{QUOTED}"
)
_CLASSES = re.compile(r"^#\| *classes: *(.*)", re.MULTILINE)
_NOT_RUN = re.compile(r"\beval\s*=\s*F|^#\| *eval: *false", re.MULTILINE)
_NOT_SHOWN = re.compile(r"\b(echo|include)\s*=\s*(?!T|\s)|^#\| *(echo|include): *false", re.MULTILINE)
_OWN_OPTIONS = re.compile(rf"\bname\s*=\s*(?:{QUOTED})")
_KNITRS = ("asis", "block", "block2")
_PROGRAMS = ("bash", "sh", "sql", "stan", "julia", "sas", "stata", "rcpp", "tikz", "perl", "ruby")
_ELEMENTS = {"css": "style", "js": "script"}


def read_fence(
    info: str, lines: list[str], where: Location, source: TextSource, passed_over: set[str]
) -> tuple[Node, ...]:
    """Return the nodes for a fenced block that opens at `where`. `info` is the text after its backticks."""
    if engine := _ENGINE.fullmatch(info):
        header, attributes = _conditions(engine[2] or "", lines)
        nodes = _by_engine(engine[1].lower(), header, lines, where, source, passed_over)
    elif info in ("{=latex}", "{=tex}"):  # only its page breaks and spaces mean anything here
        layout = [
            node for found in re.findall(PRINT_ONLY, "\n".join(lines)) for node in layout_command(found)
        ]
        return (Paragraph(tuple(layout), where),) if layout else ()
    elif info.startswith("{="):
        return (
            (HtmlBlock((Raw(without_html_comments("\n".join(lines))),), where),) if info == "{=html}" else ()
        )
    else:
        braces = re.search(r"(?<!\{)\{(?!\{).*\}", info)
        attributes = read_attributes(braces[0]) if braces else Attributes()
        named = re.match(r"\{*\.?([\w+#-]*)", info)
        code = source.expanded("\n".join(lines), includes=True)
        nodes = (Listing(named[1] if named else "", code, where),)
    return (Box(nodes, "div", where, attributes=attributes),) if may_hide(attributes) else nodes


def chunk_node(chunk: Chunk) -> Node:
    """Return the chunk, inside a solution block if it has the option `solution`."""
    options = dict(chunk.options)
    solution = options.pop("solution", False)
    return unless_solution(solution, replace(chunk, options=options), chunk.where)


def _conditions(header: str, lines: list[str]) -> tuple[str, Attributes]:
    """Split a chunk's header into its ordinary options and the classes and conditions that may hide it."""
    marks = [mark for mark in _CONDITION.findall(header) if not re.fullmatch(QUOTED, mark)]
    rest = _CONDITION.sub(lambda match: "" if match[0] in marks else match[0], header)
    classes = re.findall(r"[\w-]+", " ".join(_CLASSES.findall("\n".join(lines))))
    attributes = parse_attributes(" ".join(marks + classes))
    check_conditions(attributes)
    return rest, attributes


def _by_engine(
    name: str, header: str, lines: list[str], where: Location, source: TextSource, passed_over: set[str]
) -> tuple[Node, ...]:
    def chunk(engine: str | None, header: str, lines: list[str]) -> tuple[Node, ...]:
        language: Language = "python" if name == "python" else "r"
        return (chunk_node(read_chunk(language, header, lines, where.below(1), passed_over, engine)),)

    if name in ("python", "r"):
        return chunk(None, header, lines)
    code, with_header = "\n".join(lines), "\n".join([header, *lines])
    if name in (*THEOREMS, "proof", "remark", "solution"):
        attributes = _theorem(name, header)
        if not _NOT_SHOWN.search(header):
            children = read_blocks(code, where.below(1), source)
            return (make_box(attributes, children, where, lambda title: read_inline(title, where, source)),)
        # Whether it is shown is for knitr to say.
        label, title = f" #{attributes.label}" * bool(attributes.label), json.dumps(attributes.values["name"])
        return chunk(
            "asis", _OWN_OPTIONS.sub("", header), [f"::: {{.{name}{label} name={title}}}", *lines, ":::"]
        )
    if name in _KNITRS:
        return chunk(name, header, lines)
    refuse_marks(header)
    is_shown_only = name in ("verbatim", "comment") or _NOT_RUN.search(with_header)
    if not (is_shown_only or name in _ELEMENTS):
        if where.file.lower().endswith(".rmd") and name not in _PROGRAMS:  # the author may have defined it
            return chunk(name, header, lines)
        fix = f"Chunks are {{python}} or {{r}}. To only show code, write ```{name}."
        raise ReportError(f"cannot run {name} code", fix)
    if "solution" in "\n".join([header, *(line for line in lines if line.startswith("#|"))]):
        raise stray_solution()
    if not is_shown_only:
        return (HtmlBlock((Raw(f"<{_ELEMENTS[name]}>\n{code}\n</{_ELEMENTS[name]}>"),), where),)
    return () if name == "comment" or _NOT_SHOWN.search(with_header) else (Listing(name, code, where),)


def _theorem(kind: str, header: str) -> Attributes:
    """Read a theorem's label and title from bookdown's header, as in ```{theorem, label, name="Title"}."""
    values = {key: unquote(value) for key, value in re.findall(rf"(\w+)\s*=\s*({QUOTED})", header)}
    label = re.match(r"""[\s,]*["']?([\w/-]+)["']?\s*(?:,|$)""", header)
    return Attributes(
        values.get("label") or (label[1] if label else None), [kind], {"name": values.get("name", "")}
    )

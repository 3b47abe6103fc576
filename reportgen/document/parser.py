"""The one parser of Markdown blocks, for authors' documents, `text:` sections and lessons alike."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.attributes import BRACES, parse_attributes, unquote
from reportgen.document.boxes import TITLED, box_fold, box_kind, unseen
from reportgen.document.catalog import find_lesson, split_front_matter
from reportgen.document.chunks import read_chunk
from reportgen.document.files import Files, beside, shown
from reportgen.document.solutions import refuse_marks, stray_solution
from reportgen.document.spans import SpanReader, refuse_claims
from reportgen.document.steps import Chunk, Draft, DraftBox, DraftHeading, DraftInline, DraftProse, LessonCall
from reportgen.document.yaml_text import Bare, Places
from reportgen.errors import Faults, Location, ReportError, suggest
from reportgen.report import Language, Markup

MAX_INCLUDES = 1000
MAX_NESTING = 30

_FENCE = re.compile(
    r"(?P<marker>\s*(?:[-*+]|\(?\w{1,3}[.)])\s+)?\s*(?P<fence>`{3,}(?=[^`]*$|\s*\{)|~{3,})\s*(?P<info>.*)"
)
_ENGINE = re.compile(r"\{ *([A-Za-z]\w*+)([\s,].*)?\}")
_SHORTCODE = re.compile(r"\{\{<\s*+(?!pagebreak)([^\s>]++)(.*)>\}\}")
_HEADING = re.compile(r" {0,3}(#{1,6})\s++(.*?)(?:\s#++)?")
_HEADING_ATTRIBUTES = re.compile(rf"(?=\{{\s*(?:[#.-]|[\w-]+=[\"']))({BRACES})$")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LIST_ITEM = re.compile(r"\s*(?:[-*+:]|\(?\w{1,4}[.)]|\[\^[^\]]+\]:)\s")
_NOT_RUN = re.compile(r"\beval\s*=\s*F|^#\| *eval: *false", re.MULTILINE)
_NOT_SHOWN = re.compile(r"\b(echo|include)\s*=\s*(?!T|\s)|^#\| *(echo|include): *false", re.MULTILINE)
_CODE_OR_COMMENT = re.compile(r"(`+).+?\1|<!--.*?-->|(?P<open><!--)")


@dataclass
class Parser:
    """Reads text that stands in the file `path`. Errors go to `faults`, so that one pass finds them all."""

    path: Path
    templates: Path | None = None
    files: Files = field(default_factory=Files)
    faults: Faults = field(default_factory=Faults)
    passed_over: set[str] = field(default_factory=set)
    respell: Callable[[str], str] = str  # applied to each formula
    including: tuple[Path, ...] = ()
    included: list[Path] = field(default_factory=list)

    def blocks(self, text: str, start: Location) -> tuple[Draft, ...]:
        return _Scanner(self, text, start).blocks()

    def inline(self, text: str, start: Location) -> DraftInline:
        return SpanReader(self.path, self.files, self.faults, self.respell).read(text, start)

    def heading(self, level: int, text: str, where: Location) -> DraftHeading:
        braces = _HEADING_ATTRIBUTES.search(text)
        attributes = parse_attributes(braces[1] if braces else "")
        refuse_marks(braces[1] if braces else "")
        refuse_claims(attributes)
        spans = self.inline(text[: braces.start()].rstrip() if braces else text, where)
        return DraftHeading(
            level, spans, where, attributes.label, not {"-", "unnumbered"} & set(attributes.words)
        )

    def chunk(self, chunk: Chunk) -> Draft:
        options = dict(chunk.options)
        return _unless_solution(options.pop("solution", False), replace(chunk, options=options))

    def lesson(self, name: str, given: Mapping[str, Any], places: Places, indent: int = 0) -> Draft:
        options = dict(given)
        solution = options.pop("solution", False)
        accepted = find_lesson(name, self.templates).accept(options, places)
        return _unless_solution(solution, LessonCall(name, accepted, places.start, indent))

    def include(self, name: str, indent: int = 0) -> tuple[Draft, ...]:
        path = beside(self.path, name)
        chain = (*self.including, self.path)
        if path.resolve() in [link.resolve() for link in chain]:
            cycle = " → ".join(link.name for link in (*chain, path))
            raise ReportError(f"the includes form a cycle: {cycle}", "Remove one of them.")
        self.included.append(path)
        if len(self.included) > MAX_INCLUDES or len(chain) > MAX_NESTING:
            raise ReportError(f"the limit is {MAX_INCLUDES:,} includes, {MAX_NESTING} deep")
        body = split_front_matter(self.files.text(path))[1]
        indented = "\n".join(" " * indent + line for line in body.split("\n"))
        return replace(self, path=path, including=chain).blocks(indented, Location(shown(path)))


def _unless_solution(flag: Any, step: Chunk | LessonCall) -> Draft:
    if str(flag).lower() in ("false", "no"):
        return step
    if str(flag).lower() not in ("true", "yes"):
        raise ReportError(f"'solution' should be true or false, not '{flag}'")
    return DraftBox("solution", (replace(step, indent=0),), step.where, indent=step.indent)


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _dedent(line: str, by: int) -> str:
    return " " * max(_indent(line) - by, 0) + line.lstrip() if by else line


class _Scanner:
    """One pass over the lines of a text."""

    def __init__(self, parser: Parser, text: str, start: Location) -> None:
        self.parser = parser
        self.lines = text.split("\n")
        self.start = start
        self.next = 0

    def blocks(self, opened: Location | None = None, margin: int = 0, depth: int = 0) -> tuple[Draft, ...]:
        """The blocks up to the end of the text or, inside a box `opened` at some line, its closing colons."""
        found: list[Draft] = []
        prose = _Paragraphs(self.parser, found)
        while self.next < len(self.lines):
            where = self.start.below(self.next)
            line = _dedent(self._take(), margin)
            text, indent = line.strip(), _indent(line)
            with self.parser.faults.at(where):
                if fence := _FENCE.fullmatch(line.rstrip()):
                    self._fenced(fence, line, where, margin, prose)
                elif (colons := text.startswith(":::")) and (braces := text.strip(": \t")):
                    prose.then(self._box(braces, where, margin, indent, depth))
                elif colons and opened:
                    prose.then(())
                    return tuple(found)
                elif colons:
                    raise ReportError("these colons close no block", "Remove them, or open the block above.")
                elif shortcode := _SHORTCODE.fullmatch(text):
                    prose.then(self._shortcode(shortcode[1], shortcode[2].strip(), where, indent))
                elif heading := _HEADING.fullmatch(line.rstrip()):
                    prose.then([self.parser.heading(len(heading[1]), heading[2].rstrip(), where)])
                elif text and not indent and prose.after_blank and self._underlined():
                    prose.then([self.parser.heading(1 if "=" in self._take() else 2, text, where)])
                else:
                    prose.add(self._with_comment(line), where)
        prose.then(())
        if opened:
            self.parser.faults.add(
                ReportError("this block is never closed", "End it with a line `:::`.", opened)
            )
        return tuple(found)

    def _take(self) -> str:
        self.next += 1
        return self.lines[self.next - 1]

    def _underlined(self) -> bool:
        return self.next < len(self.lines) and bool(_UNDERLINE.fullmatch(self.lines[self.next].rstrip()))

    def _with_comment(self, line: str) -> str:
        """The line and, if it opens a comment, all the lines to its end: nothing in them is a block."""
        lines = [line]
        if "<!--" in line and any(match["open"] for match in _CODE_OR_COMMENT.finditer(line)):
            while len(lines) == 1 or "-->" not in lines[-1]:
                if self.next == len(self.lines):
                    raise ReportError("this comment is never closed", "End it with -->.")
                lines.append(self._take())
        return "\n".join(lines)

    def _fenced(
        self, fence: re.Match[str], line: str, where: Location, margin: int, prose: "_Paragraphs"
    ) -> None:
        indent = len(line[: fence.start("fence")].expandtabs(4))
        marks = fence["fence"]
        body = self._through_fence(marks, indent, margin)
        code = [_dedent(inner, indent) for inner in body[:-1]]
        engine = _ENGINE.fullmatch(fence["info"])
        name, header = (engine[1].lower(), engine[2] or "") if engine else ("", "")
        if name in ("python", "r"):
            if fence["marker"]:
                prose.add(fence["marker"] + "&#8203;", where)
            language: Language = "r" if name == "r" else "python"
            chunk = read_chunk(language, header, code, where.below(1), self.parser.passed_over)
            prose.then([self.parser.chunk(replace(chunk, indent=indent))])
            return
        refuse_marks(fence["info"])
        if name and "solution" in "\n".join([header, *(row for row in code if row.startswith("#|"))]):
            raise stray_solution()
        if name == "css":
            prose.add_verbatim("\n".join(["", "<style>", *code, "</style>", ""]), where)
        elif name and not _NOT_RUN.search("\n".join([header, *code])):
            fix = f"Chunks are {{python}} or {{r}}. To only show code, write {marks}{name}."
            raise ReportError(f"cannot run {name} code", fix)
        elif fence["info"] == "{=html}":
            prose.add_verbatim("\n".join(["", *code, ""]), where)
        elif not fence["info"].startswith("{=") and not (
            name and _NOT_SHOWN.search("\n".join([header, *code]))
        ):
            prose.add_verbatim("\n".join([line, *body]), where)

    def _through_fence(self, marks: str, indent: int, margin: int) -> list[str]:
        """The lines of a code block, its closing fence included."""
        body: list[str] = []
        while self.next < len(self.lines):
            body.append(_dedent(self._take(), margin))
            text = body[-1].strip()
            if text.startswith(marks) and not text.strip(marks[0]):
                return body
            # Were another block's opening taken for code, so would be any solution above it.
            if text.startswith(marks) and marks[0] not in text[len(marks) :] and _indent(body[-1]) <= indent:
                self.next -= 1
                break
        raise ReportError("this code block is never closed", f"End it with a line {marks}.")

    def _box(self, braces: str, where: Location, margin: int, indent: int, depth: int) -> tuple[Draft, ...]:
        if depth > MAX_NESTING:
            raise ReportError(f"blocks are nested more than {MAX_NESTING} deep", "Close each with `:::`.")
        blocks = self.blocks(where, margin + indent, depth + 1)
        attributes = parse_attributes(re.sub(r"^([\w.-]+)\s*\{", r"{\1 ", braces))
        refuse_claims(attributes)
        kind = box_kind(attributes)
        title = self.parser.inline(attributes.values.get("title") or attributes.values.get("name", ""), where)
        if kind in TITLED and not title and blocks and isinstance(blocks[0], DraftHeading):
            title, blocks = blocks[0].spans, blocks[1:]
        if not kind:
            return tuple(unseen(blocks))
        return (DraftBox(kind, blocks, where, title, attributes.label, box_fold(attributes), indent),)

    def _shortcode(self, name: str, arguments: str, where: Location, indent: int) -> tuple[Draft, ...]:
        if name == "include":
            return self.parser.include(unquote(arguments), indent)
        if name != "lesson":
            raise ReportError(
                f"unknown shortcode '{name}'", suggest(name, ["lesson", "include"], "shortcodes")
            )
        attributes = parse_attributes(arguments)
        if len(attributes.words) != 1:
            raise ReportError(
                "name one lesson, then its options", "For example: {{< lesson t-test hypothesis=h >}}"
            )
        options = {
            key: yaml_text.load(value, where)[0] if value.startswith(("{", "[")) else Bare(value)
            for key, value in attributes.values.items()
        }
        return (self.parser.lesson(attributes.words[0], options, Places(where), indent),)


class _Paragraphs:
    """Gathers the lines between other blocks into prose."""

    def __init__(self, parser: Parser, found: list[Draft]) -> None:
        self.parser = parser
        self.found = found
        self.runs: list[tuple[bool, Location, list[str]]] = []
        self.after_blank = True
        self.in_list = self.in_code = False

    def add(self, line: str, where: Location) -> None:
        if line.strip():
            deep = _indent(line) >= 4
            self.in_code = deep and (
                self.in_code or (self.after_blank and not self.in_list and bool(self.runs))
            )
            if not self.in_code and _LIST_ITEM.match(line):
                self.in_list = True
            elif self.after_blank and not _indent(line):
                self.in_list = False
        self._append(self.in_code, line, where)
        self.after_blank = not line.strip()

    def add_verbatim(self, text: str, where: Location) -> None:
        self._append(True, text, where)
        self.after_blank = True

    def _append(self, verbatim: bool, text: str, where: Location) -> None:
        if self.runs and self.runs[-1][0] == verbatim:
            self.runs[-1][2].append(text)
        elif self.runs or text.strip():
            self.runs.append((verbatim, where, [text]))

    def then(self, blocks: "tuple[Draft, ...] | list[Draft]") -> None:
        """End the prose so far, and put `blocks` after it."""
        spans = tuple(span for run in self._read_runs() for span in run)
        if any(not isinstance(span, Markup) or span.text.strip() for span in spans):
            self.found.append(DraftProse(spans, self.runs[0][1]))
        self.found += blocks
        self.runs, self.after_blank, self.in_code = [], True, False

    def _read_runs(self) -> Iterator[DraftInline]:
        for verbatim, where, lines in self.runs:
            text = "\n".join(lines) + "\n"
            yield (Markup(text),) if verbatim else self.parser.inline(text, where)

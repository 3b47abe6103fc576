"""Reads the Markdown of documents, `text:` sections and lessons alike, with the files that it names."""

import mimetypes
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote as unquote_address

from reportgen.document import yaml_text
from reportgen.document.catalog import find_lesson
from reportgen.document.chunks.fences import read_fence
from reportgen.document.files import Files, beside, path_in, short_path
from reportgen.document.projects.known_keys import is_harmless
from reportgen.document.yaml_text import Bare, KeyLocations, split_front_matter
from reportgen.errors import Faults, Location, ReportError, suggest
from reportgen.markup.attributes import parse_attributes, unquote
from reportgen.markup.conditions import look_up
from reportgen.markup.context import Context
from reportgen.markup.nodes import Heading
from reportgen.markup.parsing.blocks import read_blocks, read_heading
from reportgen.markup.parsing.inline import read_inline
from reportgen.markup.parsing.lines import MAX_NESTING
from reportgen.markup.solutions import unless_solution
from reportgen.markup.steps import LessonCall
from reportgen.report import Figure, Inline, Node

MAX_INCLUDES = 1000

_HIDING_KEY = re.compile(r"^(execute|knitr|echo|eval|include|filters) *:", re.MULTILINE)
_WRITTEN_OUT = re.compile(
    r"\{\{\{<(?P<escaped>[^{}\n]*)>\}\}\}|\{\{<\s*(?P<kind>var|meta)\s+(?P<name>[^\s>]+)\s*>\}\}"
    r"|^[ \t]*\{\{<\s*include\s+(?P<file>[^>\n]+?)\s*>\}\}[ \t]*$",
    re.MULTILINE,
)


@dataclass
class Parser:
    """Reads text that stands in the file `path`. Errors go to `faults`, so that one pass finds them all."""

    path: Path
    templates: Path | None = None
    files: Files = field(default_factory=Files)
    faults: Faults = field(default_factory=Faults)
    context: Context = field(default_factory=Context)
    passed_over: set[str] = field(default_factory=set)
    respell: Callable[[str], str] = str  # applied to each formula
    written: bool = False  # whether code wrote the text
    including: tuple[Path, ...] = ()
    included: list[Path] = field(default_factory=list)

    def blocks(self, text: str, start: Location) -> tuple[Node, ...]:
        return read_blocks(text, start, self)

    def inline(self, text: str, start: Location) -> Inline:
        return read_inline(text, start, self)

    def heading(self, level: int, text: str, where: Location) -> Heading:
        return read_heading(level, text, where, self)

    def lesson(self, name: str, given: Mapping[str, Any], places: KeyLocations) -> Node:
        options = dict(given)
        solution = options.pop("solution", False)
        accepted = find_lesson(name, self.templates).accept(options, places)
        return unless_solution(solution, LessonCall(name, accepted, places.start), places.start)

    def include(self, name: str) -> tuple[Node, ...]:
        path = self._file(name)
        chain = (*self.including, self.path)
        if path.resolve() in [link.resolve() for link in chain]:
            cycle = " → ".join(link.name for link in (*chain, path))
            raise ReportError(f"the includes form a cycle: {cycle}", "Remove one of them.")
        self.included.append(path)
        if len(self.included) > MAX_INCLUDES or len(chain) > MAX_NESTING:
            raise ReportError(f"the limit is {MAX_INCLUDES:,} includes, {MAX_NESTING} deep")
        front, body = split_front_matter(self.files.text(path))
        if self.context.project and (key := _HIDING_KEY.search(front or "")):  # Quarto would apply it
            fix = "Move it to the front matter of the main document, or give each chunk its options."
            raise ReportError(f"'{key[1]}' in the front matter of {name} would have no effect", fix)
        return replace(self, path=path, including=chain).blocks(body, Location(short_path(path)))

    def fence(self, info: str, lines: list[str], where: Location) -> tuple[Node, ...]:
        return read_fence(info, lines, where, self, self.passed_over)

    def shortcode(self, name: str, arguments: str, where: Location) -> tuple[Node, ...]:
        if name == "include":
            return self.include(unquote(arguments))
        if name != "lesson":
            fix = suggest(name, ["lesson", "include", "var", "meta", "pagebreak"], "shortcodes")
            raise ReportError(f"unknown shortcode '{name}'", fix)
        attributes = parse_attributes(arguments)
        if len(attributes.words) != 1:
            raise ReportError(
                "name one lesson, then its options", "For example: {{< lesson t-test hypothesis=h >}}"
            )
        options = {
            key: yaml_text.load(value, where)[0] if value.startswith(("{", "[")) else Bare(value)
            for key, value in attributes.values.items()
        }
        return (self.lesson(attributes.words[0], options, KeyLocations(where)),)

    def is_metadata(self, text: str, where: Location) -> bool:
        try:
            keys = yaml_text.load(text, where)[0]
        except ReportError:
            return False
        if not isinstance(keys, dict):
            return False
        if mattering := [key for key in keys if not is_harmless(key)]:
            fix = "Move it to the top. If it is text, put a blank line after the `---` above."
            self.faults.add(
                ReportError(f"'{mattering[0]}' stands in a second block of front matter", fix, where)
            )
        self.passed_over.update(keys)
        return True

    def expanded(self, text: str, includes: bool = False) -> str:
        def written_out(match: re.Match[str]) -> str:
            if match["escaped"]:  # the joiner, which is invisible, keeps it from being read again
                return f"{{{{<{match['escaped']}>}}}}" if includes else f"{{\u2060{{<{match['escaped']}>}}}}"
            if match["file"]:
                return self.files.text(self._file(unquote(match["file"]))).rstrip() if includes else match[0]
            values = self.context.variables if match["kind"] == "var" else self.context.metadata
            value = look_up(values, unquote(match["name"]))
            return match[0] if value is None or isinstance(value, Mapping) else _words(value)

        return _WRITTEN_OUT.sub(written_out, text) if "{{<" in text else text

    def image(self, name: str) -> Figure:
        path = self._file(unquote_address(name))
        if not path.suffix:
            path = path.with_suffix(f".{self.context.metadata.get('default-image-extension', 'png')}")
        media_type = mimetypes.guess_type(path.name)[0] or ""
        if not media_type.startswith("image/"):
            raise ReportError(f"a page cannot show '{name}' as an image", "Save it as PNG, JPEG or SVG.")
        return Figure(media_type, self.files.content(path), path.stem)

    def _file(self, name: str) -> Path:
        """Find a file that the text names.

        In Quarto, an included file's paths start from the main document, and `/` is the project's folder.
        """
        if not (project := self.context.project):
            # bookdown joins its chapters in the book's folder.
            return path_in(self.context.folder or self.path.parent, name)
        if name.startswith("/"):
            return path_in(project, name.lstrip("/"))
        return beside((*self.including, self.path)[0], name)


def _words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(
            _words(item.get("name", "") if isinstance(item, Mapping) else item) for item in value
        )
    return str(value).lower() if isinstance(value, bool) else " ".join(str(value).split("\n")).strip()

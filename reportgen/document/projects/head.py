"""What a course must know of a document before building it: its front matter and its first headings."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.document.files import Files
from reportgen.document.layers import Layer
from reportgen.document.yaml_text import split_front_matter
from reportgen.errors import ReportError
from reportgen.markup.attributes import Attributes
from reportgen.markup.conditions import may_hide
from reportgen.markup.solutions import names_a_solution

# A chapter's heading stands at the margin, so only comments and fenced code can look like one.
_HEADING = re.compile(
    r"<!--(?s:.*?)-->|^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)^[ \t]*(?P=fence)[`~]*[ \t]*$"
    r"|^:{3,}+(?P<block>.*)"
    r"|^#[ \t]+(?P<text>.*?)(?:[ \t]+#+)?[ \t]*"
    r"(?:\{(?P<attributes>[ \t]*(?:[#.-]|[\w-]+=)[^{}\n]*)\})?[ \t]*$",
    re.MULTILINE,
)
_DIVIDER = re.compile(r"\((PART|APPENDIX)(?:\\?\*)?\)\s*(.*)")


@dataclass(frozen=True)
class TopHeading:
    text: str
    attributes: tuple[str, ...]
    line: int
    opens_the_text: bool  # nothing but code and comments stands before it

    @property
    def numbered(self) -> bool:
        return not {"-", ".unnumbered"} & set(self.attributes)

    @property
    def label(self) -> str:
        return next((word[1:] for word in self.attributes if word.startswith("#")), "")

    @property
    def divider(self) -> tuple[str, str] | None:
        """Return the keyword and the name of bookdown's `# (PART) Name {-}` or `# (APPENDIX) Name {-}`."""
        found = _DIVIDER.fullmatch(self.text)
        return (found[1], found[2]) if found else None


def top_headings(body: str) -> list[TopHeading]:
    """List the top-level headings that nothing could hide: neither a `:::` block nor a class of their own."""
    headings, depth, end, is_first = [], 0, 0, True
    for found in _HEADING.finditer(body):
        is_first, end = is_first and not body[end : found.start()].strip(), found.end()
        if found["block"] is not None:
            depth = depth + 1 if found["block"].strip() else max(depth - 1, 0)
        elif found["text"] is not None and not depth:
            words = (found["attributes"] or "").split()
            classes = [word[1:] for word in words if word[0] == "."]
            if not names_a_solution(classes) and not may_hide(Attributes(None, classes)):
                line = body.count("\n", 0, found.start()) + 1
                headings.append(TopHeading(found["text"], tuple(words), line, is_first))
    return headings


@dataclass(frozen=True)
class DocumentHead:
    front_matter: Layer
    headings: list[TopHeading]

    @classmethod
    def read(cls, path: Path, files: Files) -> "DocumentHead":
        """Read a document's head.

        It is empty if the document cannot be read, since its own build reports why.
        """
        with suppress(ReportError):
            front_matter, body = split_front_matter(files.text(path))
            return cls(Layer.parse(front_matter, path), top_headings(body))
        return cls(Layer.parse("", path), [])

    @property
    def chapter(self) -> TopHeading | None:
        return next((heading for heading in self.headings if not heading.divider), None)

    @property
    def title(self) -> str:
        heading = self.chapter.text if self.chapter else self.front_matter.path.stem
        return str(self.front_matter.at("title") or heading)

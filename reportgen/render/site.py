"""A course: what each page must know of the others, and the search index."""

import hashlib
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from reportgen.errors import Faults
from reportgen.markup.nodes import Heading, Link, Listing, PartEdge
from reportgen.markup.select import is_key_only
from reportgen.phrases import Phrases
from reportgen.render.numbering import Numbering
from reportgen.render.places import Target
from reportgen.render.plain import RUNNING_TEXT, characters_of, plain_text
from reportgen.report import Code, Node, Report, walk

SEARCH_INDEX = "search-index.js"


class SearchEntry(NamedTuple):
    """A section, for the search; the text before the first heading has no anchor."""

    anchor: str
    heading: str
    text: str
    lessons: str = ""  # the names of those that it holds, which its words may never use: "t-test"


@dataclass(frozen=True)
class Page:
    stem: str  # with any folders before it: `weeks/one`
    title: str
    number: str  # "3", "C", or ""
    is_appendix: bool
    targets: Mapping[str, Target]
    entries: tuple[SearchEntry, ...]
    source: str = ""  # the document's absolute path
    part: str = ""
    in_sidebar: bool = True
    links: tuple[str, ...] = ()  # the addresses of the local files that it links to
    cited: tuple[str, ...] = ()  # the keys of its sources
    phrases: Phrases = field(default_factory=Phrases)


@dataclass(frozen=True)
class Site:
    title: str
    pages: tuple[Page, ...]
    failed: tuple[str, ...] = ()  # the documents that did not build, whose present labels are unknown
    subtitle: str = ""
    is_book: bool = True  # a website's front page keeps its own title, and lists no pages
    mirrors_sources: bool = False  # its folders are those of the documents, as in a Quarto project
    # If given, it collects the labels that only a failed chapter could have, in place of an error for each.
    unresolved: set[str] | None = None
    root: str = ""  # the way to the site's top folder: `../`

    def fingerprint(self) -> str:
        """Changes only with something that one page shows of another."""
        shared = [
            replace(page, entries=(), links=(), targets=dict(sorted(page.targets.items())))
            for page in self.pages
        ]
        return hashlib.sha256(repr((self.title, self.subtitle, self.is_book, shared)).encode()).hexdigest()

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(key for page in self.pages for key in page.cited))

    def seen_from(self, stem: str) -> "Site":
        """With every page's stem spelt from the folder of this one."""
        folder = posixpath.dirname(f"/{stem}")
        pages = tuple(replace(page, stem=posixpath.relpath(f"/{page.stem}", folder)) for page in self.pages)
        return replace(self, pages=pages, root="../" * stem.count("/"))

    def parts(self, appendices: str) -> list[tuple[str, list[Page]]]:
        """The sidebar's pages in runs, each with its heading or "". `appendices` heads those."""
        listed = [page for page in self.pages if page.in_sidebar]
        runs = groupby(listed, lambda page: page.part or appendices * page.is_appendix)
        return [(heading, list(pages)) for heading, pages in runs]

    def neighbours(self, stem: str) -> tuple[Page | None, Page | None]:
        """The pages before and after one."""
        padded = [None, *(page for page in self.pages if page.in_sidebar), None]
        for index, page in enumerate(filter(None, padded)):
            if page.stem == stem:
                return padded[index], padded[index + 2]
        return None, None


def summarise(report: Report, stem: str) -> Page:
    """What the site needs of one report. Solutions are left out, and faults are left for `render`."""
    numbering = Numbering(report, "html", Faults())
    title = plain_text(numbering.title, numbering)
    addresses = (
        plain_text(node.address, numbering) for node in walk(numbering.body) if isinstance(node, Link)
    )
    links = tuple(address for address in addresses if not re.match(r"[\w+.-]+:|//|[#?]|$", address))
    targets = numbering.sections | numbering.targets
    if report.solutions:  # not even a key's search finds an answer
        numbering = Numbering(replace(report, solutions=False), "html", Faults())
    page = Page(stem, title, numbering.prefix, bool(report.appendix), targets, _entries(numbering))
    return replace(page, links=links, cited=numbering.cited, phrases=numbering.say)


def _entries(numbering: Numbering) -> tuple[SearchEntry, ...]:
    sections: list[tuple[str, str, list[str]]] = [("", "", [])]
    lessons: defaultdict[str, set[str]] = defaultdict(set)  # by anchor

    def read(nodes: Iterable[Node]) -> None:
        for node in nodes:
            if isinstance(node, Heading):
                heading = f"{numbering[node].number} {plain_text(node.children, numbering)}"
                sections.append((numbering[node].anchor, heading.strip(), []))
            elif isinstance(node, PartEdge) and node.lesson:
                lessons[sections[-1][0]].add(node.lesson)
            elif isinstance(node, Listing) or (isinstance(node, Code) and node.shown):
                sections[-1][2].append(f" {node.source} ")
            elif not node.branches:
                sections[-1][2].append(characters_of(node, numbering))
            elif not is_key_only(node):
                gap = "" if isinstance(node, RUNNING_TEXT) else " "
                for branch in ("children",) if isinstance(node, Link) else node.branches:
                    sections[-1][2].append(gap)
                    read(getattr(node, branch))
                sections[-1][2].append(gap)

    read(numbering.body)
    return tuple(
        SearchEntry(anchor, heading, " ".join("".join(text).split()), " ".join(sorted(lessons[anchor])))
        for anchor, heading, text in sections
    )


def searchable_text(search_index: bytes) -> dict[str, tuple[SearchEntry, ...]]:
    """What a search index holds of each page, by stem. Nothing, if it is not one of ours."""
    try:
        records = json.loads(search_index.removeprefix(b"window.searchIndex = ").rstrip().removesuffix(b";"))
        return {
            r["page"].removesuffix(".html"): tuple(SearchEntry(*s) for s in r["sections"]) for r in records
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        return {}


def search_index(site: Site) -> dict[str, bytes]:
    records = [
        {
            "page": f"{page.stem}.html",
            "title": f"{page.number} {page.title}".strip(),
            "sections": page.entries,
        }
        for page in site.pages
        if page.entries
    ]
    # A script, since a page opened from a file may load one but may not fetch JSON.
    index = f"window.searchIndex = {json.dumps(records, separators=(',', ':'))};\n"
    return {SEARCH_INDEX: index.encode()}

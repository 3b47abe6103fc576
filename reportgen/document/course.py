"""A course: its pages in order, read from a course.yaml, a _quarto.yml or a _bookdown.yml."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from pydantic import Field

from reportgen.document.files import Files, beside, path_in, short_path
from reportgen.document.layers import Layer
from reportgen.document.parser import Parser
from reportgen.document.projects import website
from reportgen.document.projects.bookdown import OF_THE_BOOK, Book
from reportgen.document.projects.head import DocumentHead
from reportgen.document.projects.pages import CoursePage, is_document, listed_pages
from reportgen.document.projects.quarto import QuartoProject
from reportgen.document.settings import Settings
from reportgen.document.spec import Spec
from reportgen.document.validation import validate
from reportgen.document.yaml_text import typed
from reportgen.errors import Faults, Location, ReportError, located
from reportgen.markup.context import Context

_LISTS = ("chapters", "appendices")
_OWN_KEYS = ("title", "subtitle", "abstract")


class CourseSettings(Settings):
    chapters: list[Any] | str = Field([], description="Documents, or parts: {part: TITLE, chapters: […]}.")
    appendices: list[Any] | str = Field([], description="The same, lettered.")


@dataclass(frozen=True)
class Course:
    path: Path
    front: Layer  # the title, authors and date of the whole
    pages: tuple[CoursePage, ...]
    defaults: Layer | None  # from a course.yaml; a document reads a project's defaults itself
    inputs: Mapping[str, str | None]  # what every page depends on
    page_inputs: Mapping[str, str | None]  # what else decided which pages there are, and their numbers
    is_book: bool = True
    notices: tuple[str, ...] = ()

    @property
    def is_project(self) -> bool:
        """Whether the course is a Quarto or bookdown project, and not a course.yaml."""
        return self.defaults is None

    @property
    def title(self) -> str:
        return str(self.front.at("title") or self.path.parent.name)

    @property
    def subtitle(self) -> str:
        return str(self.front.at("subtitle") or "")


def read_course(path: Path, profiles: Sequence[str] = ()) -> Course:
    path = path_in(Path.cwd(), str(path))
    files, page_files = Files(), Files()
    with located(Location(short_path(path))):
        files.text(path)  # a project's other files may be absent, but not this one
        if path.stem == "_quarto":
            project = QuartoProject.read(path, profiles, files)
            site = project.config.part("book" if project.is_book else "website")
            front, defaults, is_book = site.only(OF_THE_BOOK), None, project.is_book
            context = Context(metadata=typed(project.config.keys), variables=project.variables(files).keys)
            expanded = Parser(path, context=context).expanded
            worded = {key: expanded(str(text)) for key, text in front.keys.items() if text and "title" in key}
            front = replace(front, keys=front.keys | worded)
            pages = [
                replace(page, part=expanded(page.part), text=expanded(page.text))
                for page in _quarto_pages(project, page_files)
            ]
        elif path.stem == "_bookdown":
            book = Book.read(path, page_files)
            front, defaults, is_book = book.front_matter.only(OF_THE_BOOK), None, True
            pages = [_by_its_heading(page, page_files) for page in book.pages(page_files)]
        else:
            whole = _checked(Layer.read(path, files))
            front, defaults, is_book = whole.only(_OWN_KEYS), whole.without(_OWN_KEYS + _LISTS), True
            pages = list(listed_pages(whole))
    notebooks = [page for page in pages if page.path.suffix == ".ipynb"]
    notices = [
        f"left out {short_path(page.path)}: `quarto convert` turns a notebook into a .qmd"
        for page in notebooks
    ]
    if not (pages := [page for page in pages if page not in notebooks]):
        fix = "List them under `chapters:`." if is_book else "Add a .qmd file, or look at `project: render:`."
        raise ReportError("the course has no documents", fix, Location(short_path(path)))
    titles = {
        part: DocumentHead.read(beside(path, part), page_files).title
        for page in pages
        if is_document(part := page.part)
    }
    pages = [replace(page, part=titles.get(page.part, page.part)) for page in pages]
    named = _numbered(_named(pages, path.parent, flat=defaults is not None))
    return Course(
        path, front, tuple(named), defaults, files.checksums, page_files.checksums, is_book, tuple(notices)
    )


def _checked(layer: Layer) -> Layer:
    faults = Faults()
    spec = Spec.of([layer], Files(), faults)
    faults.raise_any()
    validate(CourseSettings, spec.keys, spec.places)
    return layer


def _quarto_pages(project: QuartoProject, files: Files) -> Iterator[CoursePage]:
    pages = listed_pages(project.config.part("book")) if project.is_book else website.pages(project, files)
    for page in pages:
        mode = website.draft_mode(project, page.path, files)
        if mode != "gone":
            searched = (
                mode == "visible"
                and typed(website.metadata_of(project, page.path, files).at("search")) is not False
            )
            page = replace(page, searched=searched, in_sidebar=page.in_sidebar and mode == "visible")
            yield _by_its_heading(page, files) if project.is_book else page


def _by_its_heading(page: CoursePage, files: Files) -> CoursePage:
    """Take a book chapter's label, and whether it is numbered, from its first heading."""
    head = DocumentHead.read(page.path, files)
    if heading := head.chapter:
        return replace(page, numbered=page.numbered and heading.numbered, label=heading.label)
    return replace(
        page, numbered=page.numbered and page.path.stem != "index" and bool(head.front_matter.at("title"))
    )


def _named(pages: Sequence[CoursePage], root: Path, flat: bool) -> Iterator[CoursePage]:
    """Name each page's output files.

    A project's pages keep their folders; those of a course.yaml do so only where two share a name.
    """
    stems = Counter(["index", *(page.path.stem.casefold() for page in pages)])
    for page in pages:
        keeps_folder = page.path.is_relative_to(root) and (not flat or stems[page.path.stem.casefold()] > 1)
        name = page.path.relative_to(root).with_suffix("").as_posix() if keeps_folder else page.path.stem
        yield replace(page, name=name, numbered=page.numbered and not (flat and name == "index"))


def _numbered(pages: Iterator[CoursePage]) -> Iterator[CoursePage]:
    number, letters = 0, iter(ascii_uppercase)
    for page in pages:
        if not page.numbered:
            yield page
        elif not page.is_appendix:
            yield replace(page, number=(number := number + 1))
        elif letter := next(letters, None):
            yield replace(page, letter=letter)
        else:
            raise ReportError("there are more appendices than letters", "", page.where)

"""Gathers a document's keys and text from its own file, its project, its course and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.document.course import Course
from reportgen.document.files import Files, short_path
from reportgen.document.layers import Layer
from reportgen.document.projects.bookdown import OF_THE_BOOK, Book, output_defaults
from reportgen.document.projects.formats import is_deck
from reportgen.document.projects.head import top_headings
from reportgen.document.projects.listing import listings_as_markdown
from reportgen.document.projects.quarto import QuartoProject, project_file, with_metadata_files
from reportgen.document.spec import Spec
from reportgen.document.yaml_text import split_front_matter, typed
from reportgen.errors import Faults, Location, Pinned, ReportError, located
from reportgen.markup.context import Context

SPEC_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class ReadOptions:
    """What the command line asks of a document."""

    params: Mapping[str, str] = field(default_factory=dict)
    profiles: Sequence[str] = ()
    formats: Sequence[str] = ("html",)


def gather(path: Path, request: ReadOptions, course: Course | None, files: Files, faults: Faults) -> Spec:
    """Merge the keys of the document at `path` with its defaults, and collect the Markdown of its body."""
    start = Location(short_path(path))
    with located(start):
        text = files.text(path)
        is_spec = path.suffix.lower() in SPEC_SUFFIXES
        front_matter, body = (text, "") if is_spec else split_front_matter(text)
        is_front = course is not None and path == course.path
        own = replace(course.front, path=path) if course and is_front else Layer.parse(front_matter, path)
        book = Book.around(path, files) if path.suffix.lower() in (".rmd", ".md") else None
        project = (
            None if book or (is_spec and path.stem != "_quarto") else _project(path, request, course, files)
        )
        root = project.root if project else None
        own = with_metadata_files(replace(own, in_project=bool(book or project)), files, root)
        layers = [*_defaults(path, book, project, course, files), _in_its_book(own, book, project)]
        spec = Spec.of(layers, files, faults, request.formats, root)
        cites = bool(spec.keys.get("bibliography") or spec.keys.get("references"))
        context = _context(spec, request, project, book, files)
        spec.context = replace(context, cites=cites, is_deck=is_deck(layers))
    if (book or project) and body:
        body = _without_title(body, spec, keep_title=not book and "title" in own.keys)
    spec.texts = [*spec.includes.before, (body, start)]
    if project and "listing" not in spec.ignored:
        with faults.at(where := own.places.of("listing")):
            spec.texts += [
                (text, Pinned(where.file, where.line)) for text in listings_as_markdown(own, project, files)
            ]
    spec.texts += spec.includes.after
    if book:
        before, after = (book.scripts(f"{when}_chapter_script", files) for when in ("before", "after"))
        spec.texts = [*before, *spec.texts, *after]
    for name, value in request.params.items():
        try:
            spec.override(name, value)
        except ReportError as error:
            # In a course, a parameter may well belong to another chapter.
            if course:
                spec.notices.append(error.message)
            else:
                faults.add(error)
    if course and not is_front:  # the course names its own keys, once
        spec.passed_over = [key for key in spec.passed_over if key not in spec.passed_over_in_defaults]
    if request.params and "params" in spec.keys:  # `when-meta="params.key"` follows -P
        metadata = {**spec.context.metadata, "params": typed(spec.keys["params"])}
        spec.context = replace(spec.context, metadata=metadata)
    if spec.context.folder:
        spec.read_data_from(spec.context.folder)
    return spec


def _project(path: Path, request: ReadOptions, course: Course | None, files: Files) -> QuartoProject | None:
    file = project_file(path, files) or (course.path if course and course.path.stem == "_quarto" else None)
    return QuartoProject.read(file, request.profiles, files) if file else None


def _defaults(
    path: Path, book: Book | None, project: QuartoProject | None, course: Course | None, files: Files
) -> list[Layer]:
    layers: list[Layer] = []
    if book:
        layers += book.defaults(files)
    elif project:
        layers += project.defaults(path, files)
    elif path.suffix.lower() == ".rmd":
        layers += output_defaults(path.parent, files)
    return layers + ([course.defaults] if course and course.defaults else [])


def _in_its_book(own: Layer, book: Book | None, project: QuartoProject | None) -> Layer:
    """Adjust a chapter's front matter: a book's first page shows the authors and date of the whole book."""
    if book:
        is_first = own.path == book.chapters[0]
        return (
            replace(own.only(OF_THE_BOOK).without(["subtitle"]), shared=True)
            if is_first
            else own.without(["output"])
        )
    if project and project.is_book and own.path.with_suffix("") == project.root / "index":
        front = project.config.part("book").only(["author", "date", "abstract"])
        return replace(own, keys={}).beneath(front, own)
    return own


def _context(
    spec: Spec, request: ReadOptions, project: QuartoProject | None, book: Book | None, files: Files
) -> Context:
    profiles = project.profiles if project else request.profiles
    environment = {"QUARTO_PROFILE": ",".join(profiles)} if profiles else {}
    context = Context(frozenset(profiles), typed(spec.metadata), environment=environment)
    if book:
        return replace(
            context, book=True, folder=book.config.path.parent, earlier=book.earlier(spec.path, files)
        )
    if not project:
        return context
    return replace(
        context,
        variables=typed(project.variables(files).keys),
        project=project.root,
        book=project.is_book,
        folder=project.root if project.config.at("project", "execute-dir") == "project" else None,
        environment=project.environment(files) | environment,
    )


def _without_title(body: str, spec: Spec, keep_title: bool) -> str:
    """Make a chapter's first heading, or the only top heading of a page that opens with it, its title."""
    headings = top_headings(body)
    taken = [heading for heading in headings if heading.divider]
    others = [heading for heading in headings if not heading.divider]
    if others and not keep_title and (spec.context.book or (len(others) == 1 and others[0].opens_the_text)):
        taken.append(first := others[0])
        spec.keys["title"] = first.text
        spec.places.keys[("title",)] = spec.places.texts[("title",)] = spec.places.start.below(first.line - 1)
        if spec.context.book and not first.numbered:
            spec.keys["number-sections"] = False
    lines = body.split("\n")
    for heading in taken:
        lines[heading.line - 1] = ""
    return "\n".join(lines)

"""Reads a spec or a literate file into a Document."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.document.bibliography import read_bibliography
from reportgen.document.catalog import find_lesson, lesson_catalog
from reportgen.document.chunks.fences import chunk_node
from reportgen.document.chunks.header import read_chunk
from reportgen.document.chunks.options import refuse_options, translate_options, unknown_among
from reportgen.document.course import Course
from reportgen.document.files import Files, beside, path_in, short_path
from reportgen.document.gathering import SPEC_SUFFIXES, ReadOptions, gather
from reportgen.document.model import Document
from reportgen.document.parser import Parser
from reportgen.document.parts import mistakes
from reportgen.document.projects.xaringan import as_markdown, is_xaringan
from reportgen.document.settings import ChunkOptions, PartChoices, Section, Settings
from reportgen.document.spec import read_macros
from reportgen.document.validation import keys_of, validate
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Faults, Location, ReportError, located, suggest
from reportgen.markup.conditions import HIDES, may_hide
from reportgen.markup.nodes import Box, BoxEdge, Heading, Text
from reportgen.markup.steps import Chunk, LessonCall, Live, Mark
from reportgen.report import Node, walk

_LITERATE = (".md", ".qmd", ".rmd", ".markdown")
_DATES = dict.fromkeys(
    ["today", "now", "last-modified", r"\today"], "`{python} __import__('datetime').date.today()`"
)


def read(
    path: Path,
    overrides: Mapping[str, str] | None = None,
    course: Course | None = None,
    profiles: Sequence[str] = (),
) -> Document:
    """Read a document, and raise together all the faults that can be found without running anything."""
    faults = Faults()
    document = read_collecting(faults, path, ReadOptions(overrides or {}, profiles), course)
    faults.raise_any()
    return document


def read_collecting(faults: Faults, path: Path, request: ReadOptions, course: Course | None) -> Document:
    """Read as much of the document as possible, and add what is wrong in it to `faults`."""
    path = path_in(Path.cwd(), str(path))
    start = Location(short_path(path))
    files = Files()
    with located(start):
        if path.suffix.lower() not in SPEC_SUFFIXES + _LITERATE:
            fix = "Give a .yaml, .md, .qmd or .Rmd file. `reportgen new DATA` writes a spec for a data file."
            raise ReportError("this is not a spec or a literate document", fix)
    spec = gather(path, request, course, files, faults)
    notices = spec.notices
    settings, places = spec.settings(faults), spec.places
    parser = Parser(path, _template_folder(settings, path, places, faults), files, faults, spec.context)

    blocks = [
        block for i, section in enumerate(settings.sections) for block in _section(section, i, places, parser)
    ]
    for text, where in spec.texts:
        blocks += parser.blocks(as_markdown(text) if is_xaringan(spec.metadata) else text, where)
    if (
        not blocks
        and not settings.tables
        and not (faults.errors or course or spec.context.project or spec.context.book)
    ):
        raise ReportError("there is nothing to build", "Add `data:` and `models:`, or some text.", start)
    title = parser.inline(settings.title, places.of_text("title")) if settings.title else (Text(path.stem),)
    subtitle = parser.inline(settings.subtitle, places.of_text("subtitle"))
    date = parser.inline(_DATES.get(settings.date, settings.date), places.of("date"))
    authors = tuple(
        (
            parser.inline(author.name, places.of("author")),
            parser.inline(author.affiliation, places.of("author")),
        )
        for author in settings.author
    )
    css = macros = ""
    with faults.at(places.of("css")):
        css = "\n".join(files.text(beside(path, name)) for name in settings.css)
    with faults.at(places.of("macros")):
        macros = read_macros(settings.macros, path, files)
    read_bibliography(path, settings, places, files, faults, spec.context.book)
    if settings.reference_doc and "docx" in request.formats:
        with faults.at(places.of("reference-doc")):
            if b"word/styles.xml" not in files.content(beside(path, settings.reference_doc)):
                raise ReportError("'reference-doc' names no Word file", "Save it from Word as a .docx.")
    abstract = parser.blocks(settings.abstract, places.of_text("abstract"))
    if passed_over := [*spec.passed_over, *sorted(parser.passed_over)]:
        notices.append(f"passed over, as they mean nothing here: {', '.join(passed_over)}")
    if (variants := settings.variants) and variants.roster:
        variants = variants.model_copy(update={"roster": str(beside(path, variants.roster))})
        settings = settings.model_copy(update={"variants": variants})
    if not blocks and settings.tables:
        blocks = [Mark("outline", places.of("models"))]
    _check_part_names(settings.lessons, parser, places)
    arranged = _arranged(blocks, parser)
    inputs = {**(course.inputs if course else {}), **files.checksums}
    document = Document(
        path=path,
        settings=settings,
        places=places,
        title=title,
        subtitle=subtitle,
        date=date,
        authors=authors,
        blocks=(*abstract, *arranged),
        css=css,
        macros=macros,
        template_folder=parser.templates,
        inputs=inputs,
        notices=tuple(notices),
        context=spec.context,
    )
    if not document.has_own_r_code():  # only a knitr hook could give an unknown option a meaning
        for chunk in document.steps():
            if isinstance(chunk, Chunk):
                with faults.at(chunk.where):
                    refuse_options(unknown_among(chunk.foreign), chunk, settings.ignore, set())
    return document


def _check_part_names(choice: PartChoices, parser: Parser, places: KeyLocations) -> None:
    """Check the names under `lessons`.

    The catalog is slow to read, so it is read only for a word that is not a kind of part.
    """
    if any(mistakes(choice, (), "")):
        names = [part.name for lesson in lesson_catalog(parser.templates).values() for part in lesson.parts]
        for key, error in mistakes(choice, dict.fromkeys(names), "any lesson"):
            error.where = places.of("lessons", key)
            parser.faults.add(error)


def _template_folder(settings: Settings, path: Path, places: KeyLocations, faults: Faults) -> Path | None:
    folder = beside(path, settings.templates) if settings.templates else None
    if folder and not folder.is_dir():
        fix = "The path is relative to the file that names it."
        faults.add(ReportError(f"there is no folder {short_path(folder)}", fix, places.of("templates")))
    return folder


def _section(section: Section, index: int, all_places: KeyLocations, parser: Parser) -> list[Node]:
    """The blocks of one item of `sections`, in the order its keys were typed."""
    here = ("sections", index)
    extra = (section.model_extra or {}) | ({"level": section.level} if section.level_is_option else {})
    places = KeyLocations(
        all_places.of(*here, "lesson"), {(key,): all_places.of(*here, key) for key in extra}
    )
    blocks: list[Node] = []
    if not section.lesson and not section.code:
        for key in extra:
            fix = suggest(key, keys_of(Section), "keys")
            parser.faults.add(ReportError(f"unknown key '{key}'", fix, places.of(key)))
    kinds = [kind for kind in ("heading", "text", "code", "lesson", "include") if getattr(section, kind)]
    for kind in sorted(kinds, key=lambda kind: all_places.of(*here, kind).line):
        value, where = getattr(section, kind), all_places.of_text(*here, kind)
        with parser.faults.at(where):
            if kind == "heading":
                blocks.append(parser.heading(section.depth, re.sub(r"\s+", " ", value.strip()), where))
            elif kind == "text":
                blocks += parser.blocks(value, where)
            elif kind == "include":
                blocks += parser.include(value)
            elif kind == "lesson":
                blocks.append(parser.lesson(value, extra, places))
            else:
                options = {} if section.lesson else translate_options(extra, parser.passed_over)
                validate(ChunkOptions, options, places)
                chunk = read_chunk("python", "", value.rstrip("\n").split("\n"), where, parser.passed_over)
                blocks.append(chunk_node(replace(chunk, options={**options, **chunk.options})))
    return [Box(tuple(blocks), "solution", all_places.of(*here))] if section.solution else blocks


def _arranged(blocks: list[Node], parser: Parser) -> tuple[Node, ...]:
    """Insert the prologue's mark before the first code. If there are only lessons, give each a heading."""

    def headed(block: Node) -> Iterator[Node]:
        if isinstance(block, LessonCall) and (title := find_lesson(block.name, parser.templates).title):
            yield parser.heading(1, title, block.where)
        yield block

    if all(isinstance(block, LessonCall) for block in blocks):
        blocks = [part for block in blocks for part in headed(block)]
    first = next((i for i, block in enumerate(blocks) if any(map(_needs_prologue, walk([block])))), 0)
    return (*blocks[:first], Mark("prologue", Location(short_path(parser.path))), *blocks[first:])


def _needs_prologue(node: Node) -> bool:
    """Whether the prologue must come before this node, because it is code or could hide what follows."""
    if isinstance(node, Live):
        return bool(HIDES.search(node.code))
    return isinstance(node, Chunk | LessonCall | Mark | Box | BoxEdge) or (
        isinstance(node, Heading) and may_hide(node.attributes)
    )

"""Reads the files around an R Markdown document: _output.yml, _site.yml and _bookdown.yml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.document.files import Files, beside, short_path
from reportgen.document.layers import Layer
from reportgen.document.projects.head import DocumentHead
from reportgen.document.projects.pages import CoursePage
from reportgen.document.projects.quarto import either
from reportgen.document.yaml_text import KeyLocations
from reportgen.errors import Location, located

OF_THE_BOOK = ("title", "subtitle", "author", "date", "abstract")


def output_defaults(folder: Path, files: Files) -> Iterator[Layer]:
    """The options for output formats that R Markdown reads from beside a document."""
    if site := either(folder, "_site", files):
        yield replace(Layer.read(site, files).only(["output"]), shared=True)
    if output := either(folder, "_output", files):
        formats = Layer.read(output, files)
        places = {("output", *path): where for path, where in formats.places.keys.items()}
        yield Layer(output, {"output": formats.keys}, KeyLocations(formats.places.start, places), shared=True)


@dataclass(frozen=True)
class Book:
    config: Layer
    chapters: tuple[Path, ...]
    front_matter: Layer  # of the first file, which speaks for the whole book

    @classmethod
    def read(cls, path: Path, files: Files) -> "Book":
        config = Layer.read(path, files)
        chapters = _chapters(config, files)
        first = DocumentHead.read(chapters[0], files).front_matter if chapters else Layer.parse("", path)
        return cls(config, chapters, replace(first, shared=True))

    @classmethod
    def around(cls, document: Path, files: Files) -> "Book | None":
        """The book that has this document as a chapter."""
        path = next(filter(None, (either(folder, "_bookdown", files) for folder in document.parents)), None)
        book = cls.read(path, files) if path else None
        return book if book and document in book.chapters else None

    def defaults(self, files: Files) -> Iterator[Layer]:
        yield from output_defaults(self.config.path.parent, files)
        yield self.front_matter.without(OF_THE_BOOK)

    def earlier(self, chapter: Path, files: Files) -> tuple[Path, ...]:
        """List the chapters that run before this one in its R session, and note them as its inputs."""
        if str(self.config.at("new_session")).lower() in ("true", "yes"):
            return ()
        paths = tuple(filter(files.exists, self.chapters[: self.chapters.index(chapter)]))
        for path in paths:
            files.content(path)
        return paths

    def scripts(self, key: str, files: Files) -> Iterator[tuple[str, Location]]:
        """A hidden chunk for each script under `before_chapter_script` or `after_chapter_script`."""
        for name in self.config.items(key):
            with located(self.config.places.of(key)):
                path = beside(self.config.path, str(name))
                code = files.text(path)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            yield (
                f"{fence}{{r, include=FALSE}}\n{code}\n{fence}",
                Location(short_path(path), 0),
            )  # its first line is the fence

    def pages(self, files: Files) -> Iterator[CoursePage]:
        """Yield the book's pages.

        `# (PART) …` and `# (APPENDIX) …` may stand before a chapter, after one, or in a file alone.
        """
        page = CoursePage(self.config.path, self.config.places.of("rmd_files"))
        for path in self.chapters:
            head = DocumentHead.read(path, files)
            if not head.headings:
                yield replace(page, path=path, numbered=False)
            for heading in head.headings:
                if heading is head.chapter:
                    yield replace(page, path=path)
                elif heading.divider:
                    kind, name = heading.divider
                    page = (
                        replace(page, part=name)
                        if kind == "PART"
                        else replace(page, part="", is_appendix=True)
                    )


def _chapters(config: Layer, files: Files) -> tuple[Path, ...]:
    """List the files under `rmd_files`, or else the folder's .Rmd files by name. The index comes first."""
    root = config.path.parent
    names = (
        config.items("rmd_files", "html")
        if isinstance(config.at("rmd_files"), dict)
        else config.items("rmd_files")
    )
    paths = [beside(config.path, str(name)) for name in names]
    given = [str(name) for name in config.items("rmd_subdir") if str(name).lower() not in ("false", "no")]
    everywhere = any(name.lower() in ("true", "yes") for name in given)
    found = [] if names else files.documents_in(root)
    for folder in [] if names and everywhere else [root] if everywhere else [root / name for name in given]:
        found += files.documents_under(folder)
    merged = Path(str(config.at("book_filename") or "_main")).stem  # what an interrupted bookdown leaves
    paths += [path for path in found if path.suffix.lower() == ".rmd" and path.stem != merged]
    return tuple(sorted(dict.fromkeys(paths), key=lambda path: path.with_suffix("") != root / "index"))

"""Writes a Report as files. Each format is a module with a `files` function, loaded when first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.render.quiz.model import Quiz
    from reportgen.render.site import Site
    from reportgen.report import Report

_WRITERS = {
    "html": "html.page",
    "md": "markdown.page",
    "json": "results",
    "script": "script",
    "ipynb": "markdown.notebook",
    "pdf": "pdf",
    "slides": "slides.page",
    "docx": "pandoc.word",
    "moodle": "quiz.moodle",
    "qti": "quiz.qti",
}
FORMATS = tuple(_WRITERS)
QUIZZES = ("moodle", "qti")  # each is one file for all the variants, and holds their answers


def render(report: "Report", format: str, stem: str, site: "Site | None" = None) -> dict[str, bytes]:
    """All the files of one format, by relative name.

    Bad math, duplicate labels and dangling references are raised together, whatever the format.
    """
    from reportgen.render.edition import make_edition

    if format in QUIZZES:
        from reportgen.render.quiz.building import quiz_of

        quiz = quiz_of(make_edition(report, stem, site))
        # In a course, a chapter without exercises is no error.
        return render_quiz(quiz, format, stem) if quiz.exercises or not site else {}
    return import_module(f"{__name__}.{_WRITERS[format]}").files(make_edition(report, stem, site, format))


def render_quiz(quiz: "Quiz", format: str, stem: str) -> dict[str, bytes]:
    return import_module(f"{__name__}.{_WRITERS[format]}").files(quiz, stem)


def answers_of(report: "Report", format: str) -> dict[str, float | str]:
    """The answers in that format of a key, by name."""
    from reportgen.errors import Faults
    from reportgen.render.marking import answers_in
    from reportgen.render.numbering import Numbering

    numbering = Numbering(report, format, Faults())
    return answers_in(numbering.body, numbering)


def warm_up() -> None:
    """Load and compile what a page needs, so that processes forked from this one need not."""
    from reportgen.errors import Location
    from reportgen.markup.nodes import Math, Paragraph
    from reportgen.report import Cell, Code, Report

    where = Location("")
    prose = Paragraph((Math("x", False, where),), where)
    cell = Cell((Code("python", "x", ""), Code("r", "x", "")), where)
    render(Report(where, (), (prose, cell)), "html", "")

"""Joins a document's prose to the results of its run, which gives the report."""

import itertools
from typing import Any

from reportgen.document.bibliography import read_bibliography
from reportgen.document.files import Files
from reportgen.document.model import Document, Run
from reportgen.errors import Faults
from reportgen.markup.boxes import paired
from reportgen.markup.nodes import Footnote, Styled, Text
from reportgen.markup.questions import RightMark
from reportgen.markup.select import select
from reportgen.markup.steps import Chunk, Live, Step, Verdict
from reportgen.markup.weave import Weaver
from reportgen.report import (
    Author,
    Cell,
    Figure,
    Inline,
    Report,
    Table,
)


def assemble(document: Document, run: Run) -> Report:
    """Join the document's prose to a run of the same program."""
    outcomes = iter(run.outcomes)
    weaver = Weaver(lambda _: next(outcomes))
    blocks = paired(weaver.filled(document.body(run.solutions)))
    title, subtitle, date, *credits = (weaver.filled(each.inside()) for each in document.front(run.solutions))

    def plain(words: Inline) -> str:
        return _text_of(select(words, document.audience(run.solutions, "html")))

    def author(name: Inline, affiliation: Inline) -> Author:
        words = (*name, Text(", "), Styled(affiliation, "em")) if affiliation else name
        return Author(plain(name), plain(affiliation), words)

    settings = document.settings
    chunk_languages = {step.language for step in document.steps(run.solutions) if isinstance(step, Chunk)}
    only_r = chunk_languages == {"r"} and not run.checks
    return Report(
        where=document.where(),
        title=title,
        subtitle=subtitle,
        blocks=blocks,
        authors=tuple(map(author, credits[::2], credits[1::2])),
        date=plain(date),
        lang=settings.lang,
        appendix=settings.appendix and settings.appendix.upper(),
        toc=settings.toc,
        number_sections=settings.number_sections,
        embed_resources=settings.embed_resources,
        css=document.css,
        templates=str(document.template_folder) if document.template_folder else None,
        macros=document.macros,
        # Read again, since the run may have written it. Its faults were found the first time.
        bibliography=read_bibliography(document.path, settings, document.places, Files(), Faults()),
        reference_doc=settings.reference_doc,
        slide_level=settings.slide_level,
        incremental=settings.incremental,
        is_deck=document.context.is_deck,
        in_project=bool(document.context.project or document.context.book),
        profiles=document.context.profiles,
        metadata=document.context.metadata,
        language="r" if only_r else settings.language,
        preamble=run.preamble,
        downloads=tuple(
            dict.fromkeys([*settings.downloads, *["data"] * any(s.content for s in run.sources)])
        ),
        seed=settings.seed,
        paper=settings.paper,
        name_line=settings.name_line,
        solutions=run.solutions,
        variant=run.variant,
        checks=run.checks,
        shows_checks=settings.checks,
        sources=run.sources,
        versions=run.versions,
        results=run.results,
    )


def _text_of(words: Inline) -> str:
    """Join the text of the nodes, without footnotes or the addresses of links."""
    return "".join(
        node.text if isinstance(node, Text) else _text_of(getattr(node, "children", ()))
        for node in words
        if not isinstance(node, Footnote)
    )


def report_without_running(document: Document) -> Report:
    """The report with stand-ins for whatever has to be run: enough to check its formulas and references."""
    count = itertools.count()

    def stand_in(step: Step) -> Any:
        label = str(step.options.get("label", "")) if isinstance(step, Chunk) else ""
        if label.startswith(("fig-", "tbl-")) or (label and isinstance(step, Chunk) and step.language == "r"):
            figure = Figure("image/svg+xml", b"<svg/>", label=f"fig-{label.removeprefix('fig-')}")
            table = Table((), (), (), label=label if label.startswith("tbl-") else f"tab-{label}")
            return (Cell((figure, table), step.where),)
        if isinstance(step, Verdict):
            return (RightMark(),)
        return f"1{next(count):03}" if isinstance(step, Live) else ()  # no two choices may read the same

    return assemble(document, Run(tuple(map(stand_in, document.steps())), solutions=True))

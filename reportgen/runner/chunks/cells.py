"""Runs a chunk, and shows of it what its options say."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reportgen.document.settings import ChunkOptions
from reportgen.errors import Location
from reportgen.kernels import Kernel
from reportgen.markup.attributes import css_length
from reportgen.markup.nodes import InlineCode, Math, Text
from reportgen.markup.parsing.inline import formulas_in
from reportgen.markup.steps import Chunk
from reportgen.report import (
    Block,
    Cell,
    Code,
    Figure,
    Gap,
    Html,
    Inline,
    Language,
    Message,
    Output,
    Table,
    Verbatim,
    walk,
)
from reportgen.runner.chunks.html_tables import has_caption, in_table_block, tables_apart

_CAPTION_LINE = re.compile(r"^(Table)?: .*", re.MULTILINE)


def execute(
    chunk: Chunk, options: ChunkOptions, kernel: Kernel, digits: int | None = None
) -> tuple[Output, ...]:
    if not options.eval:
        return (Code(chunk.language, chunk.code, ""),)
    return kernel.run(
        chunk.code,
        chunk.where,
        digits=digits,
        fig_width=options.fig_width,
        fig_height=options.fig_height,
        allow_error=options.error,
        asis="asis" in (options.output, options.results),
        tables=bool(options.tbl_cap),
    )


def set_up(code: Sequence[Code], where: Location) -> Cell:
    """Return a closed fold for code that the listings below it rely on."""
    return Cell(tuple(code), where, "closed", holds="set-up")


def script_only(language: Language, code: str, where: Location) -> tuple[Block, ...]:
    return (Cell((Code(language, code, code, shown=False),), where),) if code else ()


def display(
    outputs: tuple[Output, ...],
    chunk: Chunk,
    options: ChunkOptions,
    inline: Callable[[str], Inline],
    markdown: Callable[[str], tuple[Block, ...]],
) -> tuple[Block, ...]:
    """Arrange a chunk's outputs as cells, with any Markdown that the code wrote between them.

    `inline` and `markdown` parse text.
    """
    echo = options.echo and options.include
    kept = [
        replace(out, shown=out.shown and echo) if isinstance(out, Code) else out
        for out in outputs
        if wanted(out, options)
    ]
    if options.results == "hold" or options.fig_show == "hold":
        kept.sort(key=lambda out: not isinstance(out, Code))
    blocks: list[Block] = []
    for is_markdown, run in groupby(
        _captioned(kept, chunk, options, inline), lambda out: isinstance(out, Verbatim)
    ):
        if is_markdown:
            text = "\n".join(out.markdown for out in run if isinstance(out, Verbatim))
            blocks += markdown(text)
        else:
            cell = Cell(tuple(run), chunk.where, summary=options.code_summary)
            blocks.append(
                replace(cell, fold="open" if options.code_fold == "show" else "closed")
                if options.code_fold
                else cell
            )
    return tuple(blocks)


def wanted(output: Output, options: ChunkOptions) -> bool:
    if isinstance(output, Code | Gap):
        return True
    if not (options.include and options.output):
        return False
    if isinstance(output, Message):
        return {"warning": options.warning, "message": options.message}.get(output.kind, True)
    return options.fig_show != "hide" if isinstance(output, Figure) else options.results != "hide"


def _captioned(
    outputs: list[Output], chunk: Chunk, options: ChunkOptions, inline: Callable[[str], Inline]
) -> Iterator[Output]:
    """Give the captions to figures and tables in order, and the label to the first of its kind."""
    outputs = [part for output in outputs for part in tables_apart(output)]
    label = options.label or ""
    captions, alts, titles = iter(options.fig_cap), iter(options.fig_alt), iter(options.tbl_cap)
    # For bookdown's \@ref(fig:NAME), an R chunk's name labels whatever in it has a caption.
    named = bool(label) and chunk.language == "r" and not label.startswith(("fig-", "tbl-"))
    own_caption = any(isinstance(out, Verbatim) and _CAPTION_LINE.search(out.markdown) for out in outputs)
    own_caption |= any(map(has_caption, outputs))
    figure_label = iter([f"fig-{label}"] if named and options.fig_cap else [label] * label.startswith("fig-"))
    table_label = iter([f"tab-{label}"] if named and own_caption else [label] * label.startswith("tbl-"))
    for output in outputs:
        if isinstance(output, Figure):
            yield replace(
                output,
                caption=inline(next(captions, "")),
                alt=_plain(inline(next(alts, ""))) or output.alt,
                label=next(figure_label, None),
                width=css_length(options.out_width) or output.width,
            )
        elif isinstance(output, Table):
            yield replace(output, caption=inline(next(titles, "")), label=next(table_label, None))
        elif isinstance(output, Verbatim) and re.search(r"^\|[-:| ]+$", output.markdown, re.MULTILINE):
            yield Verbatim(_with_caption(output.markdown, next(titles, ""), next(table_label, "")))
        elif isinstance(output, Html):
            is_table = "<table" in output.html and (has_caption(output) or not named)
            parts = (
                in_table_block(output, next(titles, ""), next(table_label, None)) if is_table else [output]
            )
            for part in parts:
                yield (
                    replace(part, content=formulas_in(part.html, chunk.where))
                    if isinstance(part, Html)
                    else part
                )
        else:
            yield output


def _with_caption(table: str, caption: str, label: str) -> str:
    own = _CAPTION_LINE.search(table)
    caption = caption or (own[0].partition(": ")[2] if own else "")
    line = f"\n\nTable: {caption}{f' {{#{label}}}' if label else ''}" if caption or label else ""
    return f"\n{_CAPTION_LINE.sub('', table).strip()}{line}\n"


def _plain(words: Inline) -> str:
    nodes = (node for node in walk(words) if isinstance(node, InlineCode | Math | Text))
    return "".join(node.tex if isinstance(node, Math) else node.text for node in nodes)

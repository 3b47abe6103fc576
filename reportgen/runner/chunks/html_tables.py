"""Gives a number and a label to a table that code has made as HTML, as kableExtra, gt and stargazer do."""

import re
from collections.abc import Iterator

from reportgen.kernels.transcript import html_as_text
from reportgen.report import Html, Output, Verbatim
from reportgen.runner.chunks.latex_tables import with_tables_as_html

_CAPTION = re.compile(r"<caption\b[^>]*>(.*?)</caption>", re.DOTALL)
_BOOKDOWN_LABEL = re.compile(r"\(\\?#tab:([\w/-]+)\)")
_PRINTED_TABLE = re.compile(r"<table\b.*?</table>(?:\s*<caption\b.*?</caption>)?", re.DOTALL)
_MARKDOWN = re.compile(r"`|\*\*\w|\]\(|\n\n|\\@ref|(?s:.)<table")


def tables_apart(output: Output) -> Iterator[Output]:
    """Split printed HTML tables out of Markdown, where the stars of two cells would be read as emphasis."""
    if not isinstance(output, Verbatim):
        yield output
        return
    markdown, done = with_tables_as_html(output.markdown), 0
    for table in _PRINTED_TABLE.finditer(markdown):
        if not _MARKDOWN.search(table[0]):
            yield Verbatim(markdown[done : table.start()])
            yield Html(table[0], html_as_text(table[0]))
            done = table.end()
    yield Verbatim(markdown[done:])


def has_caption(output: Output) -> bool:
    return isinstance(output, Html) and bool(_CAPTION.search(output.html))


def in_table_block(table: Html, caption: str, label: str | None) -> Iterator[Output]:
    """A table with a label, in a `:::` block that ends with `caption` or else with the table's own.

    In bookdown, `(#tab:name)` in the caption is a label too.
    """
    own = found[1] if (found := _CAPTION.search(table.html)) else ""
    label = f"tab-{typed[1]}" if (typed := _BOOKDOWN_LABEL.search(own)) else label
    if not label:
        yield table
        return
    words = re.sub(r"</?(?:p|strong)\b[^>]*>", "", _BOOKDOWN_LABEL.sub("", caption or own))
    bare = _CAPTION.sub("", table.html, count=1)
    yield Verbatim(f"\n\n::: {{#{label} .table}}\n\n")
    yield Html(bare, html_as_text(bare) if own else table.text)
    yield Verbatim(f"\n\n{' '.join(words.split())}\n\n:::\n\n")

"""Gives a number and a label to a table that code has made as HTML, as kableExtra, gt and stargazer do."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reportgen.report import Html, Output, Verbatim

_CAPTION = re.compile(r"<caption\b[^>]*>(.*?)</caption>", re.DOTALL)
_BOOKDOWN_LABEL = re.compile(r"\(\\?#tab:([\w/-]+)\)")


def has_caption(output: Output) -> bool:
    return isinstance(output, Html) and bool(_CAPTION.search(output.html))


def in_table_block(table: Html, caption: str, label: str | None) -> Iterator[Output]:
    """The table in a `:::` block that ends with `caption`, or else with the table's own."""
    own = _CAPTION.search(table.html)
    if not label:
        yield table
        return
    yield Verbatim(_opening(label))
    yield replace(table, html=_CAPTION.sub("", table.html, count=1))
    yield Verbatim(_closing(caption or (own[1] if own else "")))


def with_printed_tables_labelled(markdown: str) -> str:
    """In bookdown, `(#tab:name)` in a caption labels its table. The caption may follow the table."""

    def labelled(found: re.Match[str]) -> str:
        caption = _CAPTION.search(found[0])
        if not (caption and (label := _BOOKDOWN_LABEL.search(caption[1]))):
            return found[0]
        return _opening(f"tab-{label[1]}") + _CAPTION.sub("", found[0]).strip() + _closing(caption[1])

    return re.sub(r"(?s)<table\b.*?</table>(?:\s*<caption\b.*?</caption>)?", labelled, markdown)


def _opening(label: str) -> str:
    return f"\n\n::: {{#{label} .table}}\n\n"


def _closing(caption: str) -> str:
    words = re.sub(r"</?(?:p|strong)\b[^>]*>", "", _BOOKDOWN_LABEL.sub("", caption))
    return f"\n\n{' '.join(words.split())}\n\n:::\n\n"

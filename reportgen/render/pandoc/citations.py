"""Sets the citations that one format's reader meets, and lists their sources and no others."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reportgen.errors import Faults, ReportError, suggest
from reportgen.markup.attributes import Attributes
from reportgen.markup.nodes import Box, Citation, Footnote, Heading, Paragraph, Text
from reportgen.markup.select import is_key_only
from reportgen.render.pandoc.citeproc import format_citations, keys_in
from reportgen.report import Inline, Node, Report, walk

_LIST_TITLE = re.compile(r"references|bibliography|works cited", re.IGNORECASE)


class _Met(NamedTuple):
    citation: Citation
    in_note: bool
    in_solution: bool


def with_citations(
    tree: tuple[Node, ...], report: Report, in_course: Collection[str], faults: Faults
) -> tuple[tuple[Node, ...], tuple[str, ...]]:
    """Set the citations in a tree that starts with the title.

    Return it, and the keys cited outside solutions.

    A page that is only a place for the list gets the sources that are cited `in_course`.
    """
    assert report.bibliography
    # Those of solutions come last, so that a key numbers its sources as the handout does.
    met = sorted({id(each.citation): each for each in _met(tree)}.values(), key=lambda each: each.in_solution)
    also = report.bibliography.nocite
    if not met and (any(map(_is_list, walk(tree))) or _is_titled_as_list(tree, report)):
        also += "".join(f" @{{{key}}}" for key in in_course)
    words: dict[int, Inline] = {}
    entries: dict[str, Inline] = {}
    if met or also:
        with faults.at(met[0].citation.where if met else report.where):
            met = list(_known(met, keys_in(report.bibliography), faults))
            texts = [f"^[{each.citation.typed}]" if each.in_note else each.citation.typed for each in met]
            answers, entries = format_citations(texts, also, report.bibliography, report.lang, report.where)
            for each, answer in zip(met, answers, strict=True):
                # The style is told that it is in a footnote, or it might make another.
                words[id(each.citation)] = (
                    tuple(next(answer[0].inside()).inside()) if each.in_note else answer
                )
    tree = tuple(_Setter(words).among(tree))
    if entries and report.bibliography.title is not None:
        tree = _with_list(tree, entries, report.bibliography.title or report.phrases("references"), report)
    return tree, tuple(sorted({key for each in met if not each.in_solution for key in each.citation.keys}))


def _met(nodes: Iterable[Node], in_note: bool = False, in_solution: bool = False) -> Iterator[_Met]:
    for node in nodes:
        if isinstance(node, Citation):
            yield _Met(node, in_note, in_solution)
        elif node.branches:
            yield from _met(
                node.inside(), in_note or isinstance(node, Footnote), in_solution or is_key_only(node)
            )


def _known(met: Iterable[_Met], keys: Collection[str], faults: Faults) -> Iterator[_Met]:
    """Yield the citations whose keys are known.

    An unknown key is an error in brackets; elsewhere it may be someone's @name, and stays text.
    """
    for each in met:
        unknown = [key for key in each.citation.keys if key not in keys]
        if not unknown:
            yield each
        elif each.citation.typed.startswith("["):
            for key in unknown:
                fix = suggest(key, sorted(keys), "keys")
                faults.add(ReportError(f"the bibliography has no source '{key}'", fix, each.citation.where))


class _Setter:
    def __init__(self, words: dict[int, Inline]) -> None:
        self.words = words
        self.notes: dict[int, Node] = {}  # a footnote that is cited twice has to stay one object

    def among(self, nodes: Iterable[Node]) -> Iterator[Node]:
        for node in nodes:
            if isinstance(node, Citation):
                yield from self.words.get(id(node), node.children)
            elif isinstance(node, Footnote):
                yield self.notes.setdefault(id(node), node.map(self.among))
            else:
                yield node.map(self.among)


def _with_list(
    tree: tuple[Node, ...], entries: dict[str, Inline], title: str, report: Report
) -> tuple[Node, ...]:
    """Put the sources in the block `#refs`, or else at the end, under a heading if there is none."""
    where = report.where
    sources = tuple(
        Box((Paragraph(words, where),), "csl-entry", where, label=anchor) for anchor, words in entries.items()
    )

    def filled(nodes: Iterable[Node]) -> Iterator[Node]:
        for node in nodes:
            if isinstance(node, Box) and _is_list(node):
                yield from (replace(node, label=None), *sources) if node.children else sources
            else:
                yield node if is_key_only(node) else node.map(filled)

    placed = tuple(filled(tree))
    if any(node is sources[0] for node in walk(placed)):
        return placed
    if isinstance(tree[-1], Heading) or _is_titled_as_list(tree, report):
        return (*tree, *sources)
    level = min((node.level for node in tree if isinstance(node, Heading)), default=2)
    return (*tree, Heading((Text(title),), level, where, Attributes(None, ["-"])), *sources)


def _is_list(node: Node) -> bool:
    return isinstance(node, Box) and node.label == "refs"


def _is_titled_as_list(tree: Sequence[Node], report: Report) -> bool:
    title = "".join(node.text for node in walk(tree[:1]) if isinstance(node, Text))
    return bool(_LIST_TITLE.fullmatch(title.strip())) or title.strip() == report.phrases("references")

"""Turns drafts into a report's blocks, asking for the result of each step in reading order.

The same walk lists the steps, runs them, and later joins edited prose to the results of an earlier run.
It is also the one place where a solution is left out.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from reportgen.document.steps import (
    Claim,
    Draft,
    DraftBox,
    DraftFigure,
    DraftHeading,
    DraftInline,
    DraftMath,
    DraftProse,
    Live,
    Mark,
    Step,
)
from reportgen.report import Block, Box, Heading, Inline, Math, Prose, Span, Text

_TAKE_ONE_TOKEN = ("^", "_", r"\sqrt", r"\frac")


@dataclass(frozen=True)
class Weaver:
    perform: Callable[[Step], Any]  # gives text for a live value, and blocks (or none) for any other step
    solutions: bool = False

    def blocks(self, drafts: Iterable[Draft]) -> tuple[Block, ...]:
        return tuple(block for draft in drafts for block in self._block(draft))

    def inline(self, drafts: DraftInline) -> Inline:
        return tuple(self._spans(drafts))

    def _block(self, draft: Draft) -> Iterator[Block]:
        match draft:
            case DraftProse():
                yield Prose(self.inline(draft.spans), draft.where)
            case DraftHeading():
                yield Heading(draft.level, self.inline(draft.spans), draft.where, draft.label, draft.numbered)
            case DraftBox(kind="solution"):
                yield from self.perform(Mark("solution", draft.where, draft.indent))
                if self.solutions:
                    yield self._box(draft)
                yield from self.perform(Mark("end of solution", draft.where, draft.indent))
            case DraftBox():
                yield self._box(draft)
            case _:
                yield from self.perform(draft)

    def _box(self, draft: DraftBox) -> Box:
        title = self.inline(draft.title)
        return Box(
            draft.kind, self.blocks(draft.blocks), draft.where, title, draft.label, draft.fold, draft.indent
        )

    def _tex(self, parts: tuple[str | Live, ...]) -> Iterator[str]:
        """A value stays one operand: x^12 and -2^2 would say something else."""
        for before, part, after in zip(("", *parts), parts, (*parts[1:], ""), strict=False):
            if isinstance(part, str):
                yield part
                continue
            value = self.perform(part)
            if str(after).lstrip().startswith("^") and re.match(r"-|[\d.]+ \\times", value):
                value = f"({value})"
            yield f"{{{value}}}" if str(before).rstrip().endswith(_TAKE_ONE_TOKEN) else value

    def _spans(self, drafts: DraftInline) -> Iterator[Span]:
        for draft in drafts:
            match draft:
                case Live():
                    yield Text(self.perform(draft))
                case Claim():
                    self.perform(draft)
                case DraftMath():
                    yield Math("".join(self._tex(draft.parts)), draft.display, draft.where, draft.label)
                case DraftFigure():
                    yield replace(draft.figure, caption=self.inline(draft.caption))
                case _:
                    yield draft

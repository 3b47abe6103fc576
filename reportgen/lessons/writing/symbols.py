"""Defines each symbol where it first appears on the page, whichever lessons and parts are shown.

`_shared/symbols.md.jinja` gives each symbol its one meaning, in a line that begins with the symbol.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from reportgen.lessons.writing.notation import NEW

_FORMULA = re.compile(r"(`+).+?\1|\$\$(.+?)\$\$|\$(.+?)\$", re.DOTALL)
_WORDS = re.compile(r"\\(text|operatorname|begin|end)\{(?:\\.|\{[^{}]*\}|[^{}\\])*\}")
_SYMBOL = re.compile(
    rf"(?P<new>{NEW.pattern})?"
    r"(?P<letter>(?:\\(?:hat|bar|tilde)(?![a-z]) ?\{?)?"
    r"(?:\\(?:vv|mm|mathrm)\{[^{}]+\}|\\[A-Za-z]+|\\.|[A-Za-z]))\}?"
    r"(?P<subscript>_(?:\{[^{}]*\}|\\?\w))?(?P<mark>\^[2*])?"
)
# These commands of the notation are written out with n and p.
_MADE_OF = {r"\rank": "p", r"\Rank": "p", r"\dfm": "p", r"\dfe": "np"}
_MATRICES = re.compile(r"\\(mm|X|T|y|e|yhat|bvec|bhat)(?![A-Za-z])")
_PARAGRAPH_END = re.compile(r"(?<=\n)(?=\n|:::|```)")
_EXERCISE = re.compile(r"(?m)^::: *\{?\.?exercise")
_SOLUTION = re.compile(r"(?ms)^(::: *solution\n.*?)^:::$")
_SENTENCE_END = re.compile(r"[.?](\s*\\end\{\w+\})?\s*(\$\$)?[)*]?$")


@dataclass(frozen=True)
class SymbolUse:
    """One appearance of a symbol: its spellings from the most particular, and whether it is defined there."""

    spellings: tuple[str, ...]
    defined_here: bool


def _formulas(markdown: str) -> Iterator[str]:
    return (_WORDS.sub(" ", found[2] or found[3] or "") for found in _FORMULA.finditer(markdown))


def has_matrices(markdown: str) -> bool:
    return any(map(_MATRICES.search, _formulas(markdown)))


def uses_in(markdown: str) -> Iterator[SymbolUse]:
    return (use for formula in _formulas(markdown) for use in _uses_in_formula(formula))


@lru_cache(4096)
def _uses_in_formula(formula: str) -> list[SymbolUse]:
    uses: list[SymbolUse] = []
    for found in _SYMBOL.finditer(formula):
        letter, subscript, mark = (
            re.sub(r"[{} ]", "", found[key] or "") for key in ("letter", "subscript", "mark")
        )
        if letter in _MADE_OF:
            uses += [SymbolUse((each,), bool(found["new"]) and each == "p") for each in _MADE_OF[letter]]
            continue
        # A meaning given for h_i or β_j holds for any other subscript.
        general = [f"{letter}_{index}" for index in ("i", "j", "ij") if subscript]
        particular = [letter + subscript + mark, letter + subscript, *[letter + mark] * bool(mark)]
        uses.append(SymbolUse((*particular, *general, letter), bool(found["new"])))
    return uses


def read_meanings(text: str) -> dict[str, str]:
    """Each symbol's line, by the symbol."""
    return {next(uses_in(line)).spellings[0]: line for line in text.splitlines() if line.startswith("$")}


@dataclass
class Glossary:
    meanings: Mapping[str, str]
    defined: set[str]  # on the page so far
    render: Callable[[str], str]  # a line of `meanings`, for this model
    sentence: Callable[[list[str]], str]  # joins some rendered lines

    def explained(self, markdown: str) -> str:
        """The text, with a sentence after each paragraph that uses symbols which the page has not defined."""
        return "".join(self._exercises(markdown)) if _EXERCISE.search(markdown) else self._prose(markdown)

    def _exercises(self, markdown: str) -> Iterator[str]:
        """An exercise defines its symbols at its end. What a solution defines, students have not read."""
        for at, piece in enumerate(_SOLUTION.split(markdown)):
            if at % 2:
                yield f"{replace(self, defined=set(self.defined))._prose(piece)}:::"
            else:
                end = piece.rfind("\n:::") + 1 or len(piece)
                yield f"{piece[:end]}\n{self._definitions(piece)}{piece[end:]}"

    def _prose(self, markdown: str) -> str:
        pieces, waiting = [], ""
        for paragraph in _PARAGRAPH_END.split(markdown):
            pieces.append(paragraph)
            waiting += paragraph
            if _SENTENCE_END.search(paragraph.rstrip()):
                pieces.append(self._definitions(waiting))
                waiting = ""
        return "".join(pieces) + self._definitions(waiting)

    def _definitions(self, markdown: str) -> str:
        lines = list(self._lines(markdown))
        return f"{self.sentence(lines).strip()}\n" if lines else ""

    def _lines(self, markdown: str) -> Iterator[str]:
        uses = [(key, use) for use in uses_in(markdown) if (key := self._key(use))]
        self.defined.update(key for key, use in uses if use.defined_here)
        for key, _ in uses:
            if key not in self.defined:
                self.defined.add(key)
                line = self.render(self.meanings[key])
                yield line
                yield from self._lines(line)

    def _key(self, use: SymbolUse) -> str | None:
        return next((spelling for spelling in use.spellings if spelling in self.meanings), None)

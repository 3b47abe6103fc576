"""Split text into tokens, forgiving what word processors do to quotes, spaces and minus signs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPELLINGS = {
    "**": "^", "ˆ": "^", "&&": "&", "||": "|", "−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-",
    "×": "*", "∗": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "∼": "~", "˜": "~", "～": "~",
}  # fmt: skip
_SPACE = r"\s\u200b\ufeff"
_SIGNS = "".join(sign for sign in _SPELLINGS if not sign.isascii())
_LETTER = rf"(?:[A-Za-z._]|[^\x00-\x7f{_SPACE}{_SIGNS}“”„‘’])"
_WORD = rf"{_LETTER}(?:{_LETTER}|[0-9])*"
_TOKEN = re.compile(
    rf"""(?P<space>[{_SPACE}]+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?L?)
    |(?P<word>{_WORD}(?:::{_WORD})?)
    |(?P<backticked>`(?:[^`\\]|\\.)+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[“”„][^“”"]*[“”"]|[‘’][^‘’']*[‘’'])
    |(?P<sign>%in%|%/%|%%|\*\*|&&|\|\||[=!<>]=|[-+*/^:~=<>&|!(),{_SIGNS}])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[nrt\\"'`])""")


class Token(NamedTuple):
    """One piece of an expression's text.

    `kind` is number, word, backticked, string, sign, stray or end; `text` is without quotes.
    """

    kind: str
    text: str
    start: int


def tokenize(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        kind, typed = str(found.lastgroup), found.group()
        if kind in ("string", "backticked"):
            yield Token(kind, _ESCAPE.sub(_unescaped, typed[1:-1]), found.start())
        elif kind == "number":
            yield Token(kind, typed.replace("−", "-").removesuffix("L"), found.start())
        elif kind != "space":
            yield Token(kind, _SPELLINGS.get(typed, typed), found.start())
    yield Token("end", "", len(text))


def _unescaped(escape: re.Match[str]) -> str:
    code = escape.group(1)
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)

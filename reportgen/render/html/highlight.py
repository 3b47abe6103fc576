"""Turns code into HTML with a few classes, which the style sheet colours."""

from functools import cache, lru_cache
from html import escape
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType

_SURE_TO_FIT = 70  # characters in a line
_CLASSES = [
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword.Constant, "n"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Function, "f"),
    (Name.Builtin, "f"),
]


@lru_cache(maxsize=1024)  # the pages of a course, and the builds of a preview, show much the same code
def highlight(source: str, language: str) -> str:
    lexer = _lexer(language.lower())
    if lexer is None:
        return escape(source, quote=False)
    lines: list[list[tuple[str, str]]] = [[]]
    for name, run in groupby(lexer.get_tokens(source), key=lambda token: _class(token[0])):
        first, *others = "".join(text for _, text in run).split("\n")
        lines[-1].append((name, first))
        lines += [[(name, text)] for text in others]
    return "\n".join(map(_line, lines)).removesuffix("\n")


def _line(pieces: list[tuple[str, str]]) -> str:
    """Write one line from its pieces' classes and texts. A long line also gets the indent of its wraps."""
    html = "".join(
        f'<span class="{name}">{escape(text, quote=False)}</span>' if name else escape(text, quote=False)
        for name, text in pieces
        if text
    )
    line = "".join(text for _, text in pieces)
    if len(line) <= _SURE_TO_FIT:
        return html
    return f'<span class="long" style="--hang:{len(line) - len(line.lstrip()) + 4}ch">{html}</span>'


@cache
def _lexer(language: str) -> Lexer | None:
    # Asking for an unknown name would make Pygments search every installed package for plugins.
    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language) if known else None


@cache
def _class(token: _TokenType) -> str:
    return next((name for kind, name in _CLASSES if token in kind), "")

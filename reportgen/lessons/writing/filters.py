"""How a lesson writes numbers, and names from the data, into prose, formulas and code."""

import numbers
import re
from collections.abc import Callable, Iterable
from typing import Any

from reportgen.codegen.literals import literal
from reportgen.expressions.quoting import python_string, r_name, tex_text
from reportgen.lessons.writing.arithmetic import Rounded
from reportgen.numbers import bracketed_matrix, counted, number, p_value
from reportgen.report import Language

PROSE_DIGITS = 4
MOST_LISTED = 8


def markdown_text(text: object) -> str:
    """Escape text so that Markdown, and our own syntax, leave it as it is."""
    line = " ".join(str(text).split())
    special = (
        r"""[\\`*\[\]{}<>&$@#|~^"'!]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]|(?<=[-.:])[-./:]|(?<=\d)[.)](?= )"""
    )
    return re.sub(special, lambda match: f"&#{ord(match[0])};", line)


def code_span(text: object) -> str:
    """Text as inline code, which is never taken for a live value."""
    line = " ".join(str(text).split())
    if "`" not in line and not re.match(r"r |\{", line):
        return f"`{line}`"
    ticks = "`" * (1 + max(map(len, re.findall("`+", line)), default=1))
    return f"{ticks} {line} {ticks}"


def _plain_number(x: Any) -> float:
    return int(x) if isinstance(x, numbers.Integral) else float(x)


def tex_number(x: Any, digits: int = PROSE_DIGITS) -> str:
    return x.tex if isinstance(x, Rounded) else number(_plain_number(x), digits, tex=True)


def tex_factor(x: Any, digits: int = PROSE_DIGITS) -> str:
    """A number that can follow a minus sign or a division sign."""
    text = tex_number(x, digits)
    return f"({text})" if x < 0 or "times" in text else text


def tex_p_value(p: float, alpha: float = 0.05) -> str:
    """A p-value with its = or <, and with digits enough to show on which side of `alpha` it lies."""
    digits = next((d for d in range(3, 15) if number(float(p), d) != number(alpha, d)), 3)
    return p_value(float(p), digits, tex=True)


def p_value_in_words(p: float, alpha: float = 0.05) -> str:
    """What can follow "the p-value is": a formula, or "less than" and a formula."""
    relation, _, value = tex_p_value(p, alpha).partition(" ")
    return f"{'less than ' * (relation == '<')}${value}$"


def tex_sum(multipliers: Iterable[float], symbols: Iterable[str], digits: int = PROSE_DIGITS) -> list[str]:
    """The terms of a linear combination, each but the first with its sign. An empty symbol is a constant."""
    terms = []
    for multiplier, symbol in zip(multipliers, symbols, strict=True):
        if multiplier:
            size = tex_number(abs(multiplier), digits)
            term = symbol if symbol and size == "1" else rf"{size}\,{symbol}".removesuffix(r"\,")
            terms.append(f"{'-' if multiplier < 0 else '+'} {term}")
    return (
        [terms[0].removeprefix("+ ").replace("- ", "-", terms[0].startswith("-")), *terms[1:]]
        if terms
        else ["0"]
    )


def tex_matrix(rows: Iterable[Iterable[float]], digits: int = PROSE_DIGITS) -> str:
    return bracketed_matrix((tex_number(x, digits) for x in row) for row in rows)


def in_words(items: Iterable[object], last: str = "and", most: int = MOST_LISTED) -> str:
    """Join items as "a, b and c". A long list is cut to its first few."""
    words = list(map(str, items))
    if len(words) > most:
        words = [*words[: most - 2], f"{len(words) - most + 2} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float, digits: int = 3) -> str:
    """A share as a percentage, with as many more digits as it takes not to round a part up to 100%."""
    while share < 1 and number(100 * float(share), digits) == "100" and digits < 10:
        digits += 1
    return f"{number(100 * float(share), digits)}%"


def filters(language: Language) -> dict[str, Callable[..., Any]]:
    def plot_label(text: object) -> str:
        """A string for an axis or a legend, where matplotlib would read dollar signs as math."""
        return python_string(str(text) if language == "r" else str(text).replace("$", r"\$"))

    return {
        "md": markdown_text,
        "code": code_span,
        "tex": lambda text: rf"\text{{{tex_text(str(text))}}}",
        "literal": lambda value: literal(value, language),
        "r_name": r_name,
        "label": plot_label,
        "num": tex_number,
        "factor": tex_factor,
        "terms": tex_sum,
        "matrix": tex_matrix,
        "pvalue": tex_p_value,
        "p_in_words": p_value_in_words,
        "capital": lambda text: text[:1].upper() + text[1:],
        "plain": lambda x, digits=PROSE_DIGITS: number(_plain_number(x), digits),
        "tick": lambda is_right: "[x]" if is_right else "[ ]",
        "percent": percent,
        "words": in_words,
        "counted": counted,
    }

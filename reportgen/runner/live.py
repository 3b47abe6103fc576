"""Live values as text or as mathematics, and claims."""

import re

from reportgen.errors import ReportError
from reportgen.expressions.quoting import tex_text
from reportgen.kernels import Kernel
from reportgen.markup.steps import Claim, Verdict
from reportgen.numbers import Value, bracketed_matrix, number
from reportgen.report import Language

MOST_VALUES = 2500

_NO_VERDICT = {
    "python": ("True nor False", "For a whole column, end it with .all() or .any()."),
    "r": ("TRUE nor FALSE", "For a whole column, put it in all() or any(). A missing value gives NA."),
}
_SCIENTIFIC = re.compile(r"(?<=\d)[eE]([-+]?)0*(\d+)")


def format_value(value: Value, digits: int, in_math: bool, language: Language = "python") -> str:
    if value is None:
        return ""
    if isinstance(value, bool) and language == "r":
        value = str(value).upper()
    if isinstance(value, bool | str):
        return _string_in_math(str(value)) if in_math else str(value)
    if isinstance(value, int | float):
        return number(value, digits, tex=in_math)
    rows = [row for row in value if isinstance(row, list | tuple)]
    if len(value) + sum(map(len, rows)) > MOST_VALUES:
        raise ReportError(
            f"this value has more than {MOST_VALUES:,} entries", "Show a part of it, or use a chunk."
        )
    if not (in_math and rows and len(rows) == len(value)):
        return ("; " if rows else ", ").join(format_value(item, digits, in_math, language) for item in value)
    return bracketed_matrix((format_value(item, digits, True) for item in row) for row in rows)


def _string_in_math(text: str) -> str:
    """Set a string in a formula.

    Formatted numbers become mathematics, LaTeX stays as it is, and anything else is set as text.
    """
    if re.fullmatch(r"[-+\d.,()\[\]<>=%\s]*", _SCIENTIFIC.sub("", text)):
        powers = _SCIENTIFIC.sub(lambda power: rf" \times 10^{{{power[1].lstrip('+')}{power[2]}}}", text)
        return re.sub(r"(?<=\d),(?=\d{3})", "{,}", powers).replace("%", r"\%")
    return text if re.search(r"\\[A-Za-z]{2}", text) else rf"\text{{{tex_text(text)}}}"


def holds(claim: Claim, kernel: Kernel) -> bool:
    verdict = kernel.value(claim.condition, claim.where)
    if not isinstance(verdict, bool):
        neither, for_a_column = _NO_VERDICT[claim.language]
        fix = f"Write a comparison, such as x < 0. {for_a_column}"
        whose = "choice" if isinstance(claim, Verdict) else "claim"
        raise ReportError(
            f"the {whose}'s condition is neither {neither}: {claim.condition}", fix, claim.where
        )
    return verdict


def verify(claim: Claim, kernel: Kernel, digits: int) -> None:
    if holds(claim, kernel):
        return
    operands = [(source, value) for source, value in kernel.explain(claim.condition) if value is not None]
    lines = [
        f"{claim.condition} is false",
        *(f"  {source} = {_briefly(value, digits, claim.language)}" for source, value in operands),
    ]
    fix = "\n".join([*lines, "Rewrite the sentence for the data as they are now."])
    raise ReportError(f'this is no longer true: "{claim.sentence}"', fix, claim.where)


def _briefly(value: Value, digits: int, language: Language) -> str:
    if isinstance(value, list):
        items = [_briefly(item, digits, language) for item in value[:8]]
        return f"[{', '.join(items)}{', …' * (len(value) > 8)}]"
    return format_value(value, digits, False, language)

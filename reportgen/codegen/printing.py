"""Statements that print a few numbers under their names."""

from collections.abc import Iterable, Mapping

from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import python_string
from reportgen.numbers import SMALLEST_P
from reportgen.report import Language

R_DIGITS = 7

Shown = Iterable[str | Mapping[str, str]]


def show_code(shown: Shown, language: Language, digits: int) -> str:
    codes = {
        label: code
        for item in shown
        for label, code in ({item: item} if isinstance(item, str) else item).items()
    }
    if language == "python":
        pairs = [f"{python_string(label)}: {code}" for label, code in codes.items()]
        return wrapped("pd.DataFrame([{", pairs, "}])", fill=True)
    pairs = [
        f"{label if label.isidentifier() else python_string(label)} = {code}" for label, code in codes.items()
    ]
    # In a vector, R would give all the numbers the decimals of the smallest.
    code = wrapped(
        "data.frame(",
        [*pairs, *["check.names = FALSE"] * (not all(map(str.isidentifier, codes)))],
        ")",
        fill=True,
    )
    return code if digits >= R_DIGITS else f"signif({code}, {digits})"


def show_p_code(p_value: float, shown: Shown, language: Language, digits: int) -> str:
    if not p_value < SMALLEST_P:
        return show_code([*shown, "p_value"], language, digits)
    if language == "r":
        last = 'if (p_value < 1e-300) cat("p_value < 1e-300\\n") else c(p_value = p_value)'
    else:
        last = 'print("p_value < 1e-300" if p_value < 1e-300 else f"{p_value = }")'
    return f"{show_code(shown, language, digits)}\n{last}" if shown else last

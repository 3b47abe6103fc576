"""Values, columns and powers written as Python or R code."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.expressions.quoting import python_string, r_name
from reportgen.report import Language


def mapping_code(codes: Mapping[str, str], language: Language) -> str:
    """A named list or a dict, from the code of each value."""
    if language == "r":
        return f"list({', '.join(f'{r_name(key)} = {code}' for key, code in codes.items())})"
    return f"{{{', '.join(f'{python_string(key)}: {code}' for key, code in codes.items())}}}"


def literal(value: Any, language: Language) -> str:
    """A string, number, truth value, list or mapping as code."""
    r = language == "r"
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        return python_string(value)
    if isinstance(value, dict):
        return mapping_code({str(key): literal(item, language) for key, item in value.items()}, language)
    if isinstance(value, Sequence):
        items = ", ".join(literal(item, language) for item in value)
        nested = any(isinstance(item, dict | list | tuple) for item in value)
        return f"{'list' if nested else 'c'}({items})" if r else f"[{items}]"
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value] if r else repr(value)
    text = repr(value).removesuffix(".0")
    if text.lstrip("-") in ("nan", "inf"):
        return {"nan": "NA"}.get(text, text.replace("inf", "Inf")) if r else f'float("{text}")'
    return text


def antilog_code(code: str, base: float, language: Language) -> str:
    """Code for `base` raised to the power `code`."""
    if base == math.e:
        return f"{'exp' if language == 'r' else 'np.exp'}({code})"
    operand = f"({code})" if " " in code else code
    return f"{literal(base, 'r')}^{operand}" if language == "r" else f"{base} ** {operand}"


def column_code(source: str, name: str, language: Language) -> str:
    return f"{source}${r_name(name)}" if language == "r" else f"{source}[{literal(name, 'python')}]"

"""Each function's counterpart in numpy and pandas."""

from dataclasses import replace
from functools import reduce

import numpy as np

from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.factors import breaks_of, chosen_levels
from reportgen.expressions.evaluation.values import Value, is_number
from reportgen.expressions.quoting import level_text
from reportgen.expressions.signatures import ELEMENTWISE, SUMMARIES, function_of
from reportgen.expressions.writing.python_syntax import (
    ATOM,
    PREFIX,
    PythonCode,
    infix,
    python_list,
    python_literal,
)


def constant(value: Value) -> PythonCode:
    """A number, a string or a list, written out."""
    items = [np.nan if item is None and value.is_numeric else item for item in value.items()]
    if not value.is_scalar:
        return PythonCode(python_list(items), value)
    text = python_literal(float(items[0]) if value.kind == "number" else items[0])
    return PythonCode(text, value, PREFIX if text[0] == "-" else ATOM, exact=not text.lstrip("-").isdigit())


def is_finite_scalar(value: Value) -> bool:
    """Whether a constant is one finite number.

    Others are written as their result, since Python raises at 1/0, where R gives Inf.
    """
    return value.is_scalar and bool(np.isfinite(value.data[0]))


def is_nullable(code: PythonCode) -> bool:
    """Whether a logical's code has pandas' boolean dtype, which holds NA."""
    return code.exact and bool(np.isnan(code.value.data).any())


def condition(code: PythonCode) -> PythonCode:
    """Plain booleans: true where `code` is, and false where it is NA."""
    if code.value.kind != "logical":
        return infix("!=", code.then("fillna(0)"), PythonCode("0", code.value), code.value)
    return code.then("fillna(False).astype(bool)") if is_nullable(code) else code


def call_code(a: Arguments, given: dict[str, PythonCode], value: Value, frame_name: str) -> PythonCode:
    function = function_of(a.call)
    if function == "I":
        return replace(given["x"], value=value)
    if function in (*SUMMARIES, "quantile") and a["x"].rows is not None:
        method = f"quantile({given['probs'].text})" if "probs" in a else f"{SUMMARIES[function]}()"
        x = given["x"].as_float() if function in ("min", "max", "sum") else given["x"].as_operand()
        return PythonCode(x.then(method).text + ".tolist()" * (not value.is_scalar), value)
    if function == "c" and all(
        part.value.is_scalar and part.value.kind == value.kind for part in given.values()
    ):
        if not value.is_scalar:
            return PythonCode(f"[{', '.join(part.text for part in given.values())}]", value)
        return replace(given["0"], value=value)
    if function in (*ELEMENTWISE, "log") and (value.rows is not None or is_finite_scalar(value)):
        return _elementwise(function, a, given, value)
    if value.rows is None:
        return constant(value)
    if function == "ifelse":
        return _ifelse(given, value, frame_name)
    if function in ("pmin", "pmax"):
        pick = "np.minimum" if function == "pmin" else "np.maximum"
        parts = [part.as_operand() for part in given.values()]
        text = reduce(lambda first, second: f"{pick}({first}, {second})", [part.text for part in parts])
        return PythonCode(
            text, value, ATOM if len(parts) > 1 else parts[0].strength, any(p.exact for p in parts)
        )
    return replace(_of_column(function, a, given, value), value=value)


def _elementwise(function: str, a: Arguments, given: dict[str, PythonCode], value: Value) -> PythonCode:
    x = given["x"].as_operand()
    name = ELEMENTWISE.get(function, "log")
    if "base" in a and a.number("base") in (2, 10):
        name = f"log{a.number('base'):.0f}"
    elif "base" in a:
        return infix(
            "/",
            PythonCode(f"np.log({x.text})", value),
            PythonCode(f"np.log({given['base'].text})", value),
            value,
        )
    keeps_integers = name in ("abs", "sign", "floor", "ceil", "trunc")
    return PythonCode(f"np.{name}({x.text})", value, exact=x.exact or not keeps_integers)


def _of_column(function: str, a: Arguments, given: dict[str, PythonCode], value: Value) -> PythonCode:
    x = given["x"]
    match function:
        case "is.na":
            return x.then("isna()")
        case "round":
            return _round(x.as_float(), int(a.number("digits")) if "digits" in a else 0, value)
        case "scale":
            return _scale(a, given, value)
        case "as.character":
            return as_text(x)
        case "as.numeric" | "as.integer":
            if x.value.is_numeric or (x.value.kind == "text" and all(map(is_number, x.value.levels))):
                numbers = x.as_float()
                return PythonCode(f"np.trunc({numbers.text})", value) if function == "as.integer" else numbers
            return _mapped(x, {level: code for code, level in enumerate(x.value.levels, 1)}).then(
                "astype(float)"
            )
        case "cut":
            return _cut(a, given, value)
    if "labels" in a:
        x = _mapped(x, dict(zip(chosen_levels(a), map(level_text, a["labels"].items()), strict=True)))
    return _categorical(x, value)


def _round(x: PythonCode, digits: int, value: Value) -> PythonCode:
    if np.array_equal(x.value.data.round(digits), value.data, equal_nan=True):
        return x.then(f"round({digits or ''})")
    # numpy rounds 0.15 up, though the double is nearer to 0.1, which R gives.
    neighbours = f"(f(x * {10**digits}) / {10**digits} for f in (np.rint, np.floor, np.ceil))"
    return x.then(f"map(lambda x: min({neighbours}, key=lambda near: abs(near - x)))")


def _mapped(x: PythonCode, new: dict[object, object]) -> PythonCode:
    return x.then(
        f"map({{{', '.join(f'{python_literal(old)}: {python_literal(to)}' for old, to in new.items())}}})"
    )


def _categorical(x: PythonCode, value: Value) -> PythonCode:
    order = f", ordered={value.ordered}" if value.ordered or x.value.ordered else ""
    return x.then(f'astype("category").cat.set_categories({python_list(value.levels)}{order})')


def as_text(x: PythonCode) -> PythonCode:
    if x.value.kind == "text":
        return x
    levels = x.value.as_factor().levels
    if not all(isinstance(level, str) for level in levels):
        x = _mapped(x, {level: level_text(level) for level in levels})
    return x.then("astype(str)")


def _scale(a: Arguments, given: dict[str, PythonCode], value: Value) -> PythonCode:
    x = centred = given["x"].as_operand()
    if "center" in a and a["center"].kind == "number":
        centred = infix("-", x.as_float(), given["center"], value)
        spread = None
    elif a.flag("center", True):
        centred, spread = infix("-", x, x.then("mean()"), value), x.then("std()")
    else:
        centred, spread = x.as_float(), None
    if "scale" in a and a["scale"].kind == "number":
        spread = given["scale"]
    elif not a.flag("scale", True):
        return centred
    root_mean_square = f"np.sqrt(({centred.within(ATOM)} ** 2).sum() / ({x.then('count()').text} - 1))"
    return infix("/", centred, spread or PythonCode(root_mean_square, value), value)


def _cut(a: Arguments, given: dict[str, PythonCode], value: Value) -> PythonCode:
    breaks, right = breaks_of(a).tolist(), a.flag("right", True)
    labels = list(map(level_text, a["labels"].items())) if "labels" in a else value.levels
    options = "" if right else ", right=False"
    if a.flag("include.lowest") and right:
        options = ", include_lowest=True"
    elif a.flag("include.lowest"):
        breaks[-1] = float(np.nextafter(breaks[-1], np.inf))
    text = (
        f"pd.cut({given['x'].as_operand().text}, {python_list(breaks)}, labels={python_list(labels)}{options}"
    )
    return PythonCode(f"{text}, ordered=False)", value).then(
        f"cat.set_categories({python_list(value.levels)})"
    )


def _ifelse(given: dict[str, PythonCode], value: Value, frame_name: str) -> PythonCode:
    def branch(code: PythonCode) -> str:
        if value.kind != "text":
            return (
                code.as_float().text
                if code.value.kind == "logical" and code.value.rows is not None
                else code.text
            )
        if code.value.rows is not None:
            return as_text(code).text
        item = code.value.items()[0]
        return python_literal(None if item is None else level_text(item))

    test = given["test"]
    truth, unknown = test.apart or (condition(test).text, test.then("isna()").text)
    chosen = f"np.where({truth}, {branch(given['yes'])}, {branch(given['no'])})"
    dtype = "str" if value.kind == "text" else "float"
    code = PythonCode(f"pd.Series({chosen}, index={frame_name}.index, dtype={dtype})", value)
    if np.isnan(test.value.data).any():
        code = code.then(f"mask({unknown})")
    if value.kind == "logical":
        return code.then('astype("boolean")' if np.isnan(value.data).any() else "astype(bool)")
    return code

"""The functions that an expression may call, and R's matching of arguments to their parameters."""

from collections.abc import Sequence
from typing import TypeVar

from reportgen.errors import ReportError, suggest
from reportgen.expressions.deparse import deparse
from reportgen.expressions.nodes import Call

T = TypeVar("T")

# R's name → numpy's.
ELEMENTWISE = {
    "abs": "abs", "sqrt": "sqrt", "exp": "exp", "expm1": "expm1", "log2": "log2", "log10": "log10",
    "log1p": "log1p", "sin": "sin", "cos": "cos", "tan": "tan", "asin": "arcsin", "acos": "arccos",
    "atan": "arctan", "floor": "floor", "ceiling": "ceil", "trunc": "trunc", "sign": "sign",
}  # fmt: skip
# R's name → pandas'.
SUMMARIES = {
    "mean": "mean", "median": "median", "sd": "std", "var": "var", "min": "min", "max": "max", "sum": "sum"
}  # fmt: skip
FACTOR_MAKERS = ("factor", "as.factor", "ordered", "relevel")
# These give a model several columns or a special one, so they stand only as a whole term.
BASES = ("poly", "ns", "bs")
MODEL_ONLY = (*BASES, "offset", "cbind")

# As in Python: `?` marks an optional parameter, those after `*` must be named, and `...` takes any number.
_PARAMETERS = {
    **dict.fromkeys(ELEMENTWISE, "x"),
    **dict.fromkeys(SUMMARIES, "x * na.rm?"),
    **dict.fromkeys(["I", "is.na", "as.numeric", "as.integer", "as.character", "as.factor"], "x"),
    "quantile": "x probs na.rm?",
    "log": "x base?",
    "round": "x digits?",
    "pmin": "...",
    "pmax": "...",
    "c": "...",
    "ifelse": "test yes no",
    "scale": "x center? scale?",
    "factor": "x levels? labels? * ordered?",
    "ordered": "x levels? labels?",
    "relevel": "x ref",
    "cut": "x breaks labels? include.lowest? right?",
    "poly": "x degree? * raw?",
    "ns": "x df? knots? intercept? Boundary.knots?",
    "bs": "x df? knots? degree? intercept? Boundary.knots?",
    "offset": "object",
    "cbind": "successes failures",
}
_OTHER_SPELLINGS = {"ln": "log", "C": "factor", "power": "I(x^2)", "pow": "I(x^2)", "std": "sd", "cr": "ns"}


def function_of(call: Call) -> str:
    """The listed function that `call` names, without its package."""
    package, _, name = call.function.rpartition("::")
    if name in _PARAMETERS and package in ("", _package(name)):
        return name
    bare = name.removeprefix("np.").removeprefix("math.")
    known = _OTHER_SPELLINGS.get(bare, bare if bare in _PARAMETERS else "")
    fix = f"Write {known} instead." if known else suggest(name, sorted(_PARAMETERS), "functions")
    raise ReportError(
        f"'{call.function}' is not a function that an expression can call",
        f"{fix}\nIf {deparse(call)} is the name of a column, put it in backticks.",
    )


def _package(name: str) -> str:
    if name in ("ns", "bs"):
        return "splines"
    return "stats" if name in ("poly", "offset", "relevel", "sd", "var", "median", "quantile") else "base"


def bind(call: Call, parts: Sequence[T]) -> dict[str, T]:
    """Each parameter's argument, where `parts` stand for the call's children.

    The arguments of `...` are numbered.
    """
    function = function_of(call)
    signature = _PARAMETERS[function]
    if signature == "...":
        if call.keywords or not parts:
            raise ReportError(f"in {deparse(call)}, {function}() takes one or more unnamed values")
        return {str(position): part for position, part in enumerate(parts)}
    names = signature.replace("?", "").replace("* ", "").split()
    bound: dict[str, T] = {}
    for (typed, _), part in zip(call.keywords, parts[len(call.args) :], strict=True):
        matches = [typed] if typed in names else [name for name in names if name.startswith(typed)]
        if len(matches) != 1:
            fix = (
                "To compare, write ==." if function in ("I", "ifelse") else suggest(typed, names, "arguments")
            )
            raise ReportError(f"in {deparse(call)}, {function}() has no argument '{typed}'", fix)
        if matches[0] in bound:
            raise ReportError(f"in {deparse(call)}, '{matches[0]}' is given twice")
        bound[matches[0]] = part
    free = [name for name in signature.partition("*")[0].replace("?", "").split() if name not in bound]
    shown = [name if name in signature.split() else f"{name} = …" for name in names]
    usage = f"It is called as {function}({', '.join(shown)})."
    if len(call.args) > len(free):
        raise ReportError(f"{deparse(call)} has too many unnamed arguments", usage)
    bound |= zip(free, parts[: len(call.args)], strict=False)
    if absent := [name for name in names if name in signature.split() and name not in bound]:
        raise ReportError(f"{deparse(call)} lacks its argument '{absent[0]}'", usage)
    return bound

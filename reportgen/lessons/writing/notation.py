"""A course's notation. Lessons write their formulas with a few commands of ours, spelled out here."""

import re
from collections.abc import Callable

from reportgen.document.settings import NotationSettings

NEW = re.compile(r"\\new(?![A-Za-z]) ?")  # stands before a symbol that the text defines there
_TRANSPOSES = {"top": r"^{\top}", "T": "^{T}", "prime": r"^{\prime}"}
_COMMAND = re.compile(r"\\\\|\\(vv|mm)\{([^{}]+)\}|\\([A-Za-z]+)")
_ESTIMATE = re.compile(r"\\hat\\beta(?![A-Za-z])|(\\hat\\sigma(?![A-Za-z]))(_\{[^{}]*\}|_\w)?(\^2)?")
_ENDS_IN_COMMAND = re.compile(r"\\([A-Za-z]+|vv\{\\\w+\}|mm\{\\\w+\})$")


def speller(notation: NotationSettings, intercept: bool) -> Callable[[str], str]:
    """A function that rewrites a lesson's formula in `notation`, for a model with or without an intercept."""

    def vector(symbol: str) -> str:
        if notation.vectors == "underline":
            return rf"\underline{{{symbol}}}"
        return matrix(symbol)

    def matrix(symbol: str) -> str:
        if notation.vectors != "bold":
            return symbol
        return rf"\boldsymbol{{{symbol}}}" if symbol.startswith("\\") else rf"\mathbf{{{symbol}}}"

    beta = vector(r"\beta")
    apart = counts_intercept_apart(notation, intercept)
    commands = {
        "T": _TRANSPOSES[notation.transpose],
        "X": matrix("X"),
        "y": vector("y"),
        "e": vector("e"),
        "yhat": rf"\hat{{{vector('y')}}}",
        "bvec": beta,
        "bhat": vector("b") if notation.estimates == "b" else rf"\hat{{{beta}}}",
        "RSS": rf"\mathrm{{{notation.residual_ss}}}",
        "RegSS": rf"\mathrm{{{notation.regression_ss}}}",
        "TSS": rf"\mathrm{{{notation.total_ss}}}",
        "rank": "p + 1" if apart else "p",
        "Rank": "(p + 1)" if apart else "p",
        "dfe": "n - p - 1" if apart else "n - p",
        "dfm": "p - 1" if intercept and not apart else "p",
    }

    def estimate(match: re.Match[str]) -> str:
        subscript, squared = match[2] or "", match[3] or ""
        if not match[1]:
            return " b" if notation.estimates == "b" else match[0]
        if notation.error_variance == "MSE":
            return rf"\mathrm{{MSE}}{subscript}" if squared else rf"\sqrt{{\mathrm{{MSE}}{subscript}}}"
        return f" s{subscript}{squared}" if notation.error_variance == "s" else match[0]

    def spell(match: re.Match[str]) -> str:
        if match[1]:
            spelled = (vector if match[1] == "vv" else matrix)(match[2])
        else:
            spelled = commands.get(match[3] or "", match[0])
        # A space keeps a letter from running into the name of a command before it.
        before, after = match.string[max(match.start() - 20, 0) : match.start()], match.string[match.end() :]
        left = spelled[0].isalpha() and _ENDS_IN_COMMAND.search(before)
        right = after[:1].isalpha() and _ENDS_IN_COMMAND.search(spelled)
        return " " * bool(left) + spelled + " " * bool(right)

    return lambda tex: _COMMAND.sub(spell, _ESTIMATE.sub(estimate, NEW.sub("", tex)))


def counts_intercept_apart(notation: NotationSettings, intercept: bool) -> bool:
    """Whether the model has p + 1 coefficients, and not p."""
    return intercept and not notation.p_counts_intercept

"""Plain LaTeX → MathML that browsers set well."""

import re

from math_core import LatexError, LatexToMathML

from reportgen.errors import Location, ReportError

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def to_mathml(tex: str, display: bool, where: Location) -> str:
    try:
        return _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise ReportError(f"this formula cannot be set: {error}", "", where) from None

"""Reading a statement such as `a = b = 0, 2*c - d = 1` into linear equations, in exact arithmetic.

Coefficient names may look like anything (`poly(wt, 3)2`, `age18-25`, `dose<5`), so a general tokenizer
cannot find their ends. The parser instead takes the longest stretch of text that names one.
"""

import re
from fractions import Fraction
from itertools import pairwise

from reportgen.errors import ReportError
from reportgen.stats.inference.coefficient_names import CoefficientNames, Columns

# Σ multiplier · coefficient (or term), with no zero multipliers; the key CONSTANT stands for the number 1.
Linear = dict[Columns, Fraction]
CONSTANT: Columns = ()

LONGEST_STATEMENT = 20_000
DEEPEST_NESTING = 50

_NUMBER = re.compile(r"(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+−]?\d{1,3})?(?![\d.])")
_AFTER_NAME = re.compile(r"(?<=\S)(?=\s*(?:[-−+*/=,)<>≤≥≠!]|$))")
_EXAMPLE = "Write linear equations in the coefficients, such as 'a = 0', 'a = b = 0' or 'a = 2*b, c = 1'."


def combine(a: Linear, b: Linear, multiplier: Fraction | int) -> Linear:
    """a + multiplier · b."""
    return {key: total for key in a | b if (total := a.get(key, 0) + multiplier * b.get(key, Fraction()))}


def _is_number(form: Linear) -> bool:
    return form.keys() <= {CONSTANT}


class _StatementParser:
    def __init__(self, text: str, names: CoefficientNames) -> None:
        self.text = text
        self.names = names
        self.at = 0
        self.depth = 0

    def take(self, pattern: str) -> str:
        """Pass any spaces, and then the pattern if it is next."""
        match = re.compile(rf"\s*({pattern})?").match(self.text, self.at)
        assert match
        self.at = match.end()
        return match[1] or ""

    def fault(self, problem: str, fix: str = _EXAMPLE) -> ReportError:
        return ReportError(f"the statement '{self.text}' {problem}", fix)

    def unexpected(self) -> ReportError:
        rest = self.text[self.at :]
        if re.match("[<>≤≥≠]|!=", rest):
            return self.fault(
                "is an inequality, but a null hypothesis is an equation",
                "Write it with =, and set alternative to less, greater or two-sided.",
            )
        return self.fault(f"cannot be read from '{rest}' on" if rest else "ends too soon")

    def statement(self) -> list[Linear]:
        equations = self.chain()
        while self.take(","):
            equations += self.chain()
        if self.at < len(self.text):
            raise self.unexpected()
        return equations

    def chain(self) -> list[Linear]:
        """Sides joined by =, as forms that equal 0. Each side is set against the number, if there is one."""
        sides = [self.sum()]
        while self.take("==?"):
            sides.append(self.sum())
        if len(sides) == 1:
            if self.text[self.at : self.at + 1] not in ("", ","):
                raise self.unexpected()
            if _is_number(sides[0]):
                raise self.fault("has a number on its own", "Write decimals with a point, as in 0.5.")
            raise self.fault("lacks an =")
        if value := [side for side in sides if _is_number(side)]:
            return [combine(side, value[0], -1) for side in sides if side is not value[0]]
        return [combine(left, right, -1) for left, right in pairwise(sides)]

    def sum(self) -> Linear:
        total = self.product()
        while sign := self.take("[-−+]"):
            total = combine(total, self.product(), 1 if sign == "+" else -1)
        return total

    def product(self) -> Linear:
        left = self.signed()
        # As in a textbook, a number may stand directly before what it multiplies.
        while (operator := self.take("[*/]")) or (_is_number(left) and self.at_factor()):
            right = self.signed()
            if operator != "/" and _is_number(left):
                left, right = right, left
            if not _is_number(right):
                raise self.fault(
                    "is not linear: it multiplies or divides by a coefficient",
                    "Write a ratio a/b = 2 as a = 2*b, and an interaction as a:b.",
                )
            number = right.get(CONSTANT, Fraction())
            if operator == "/" and not number:
                raise self.fault("divides by zero")
            left = combine({}, left, 1 / number if operator == "/" else number)
        return left

    def at_factor(self) -> bool:
        """Whether a name or parenthesis touches what came before. After a space, a comma may be missing."""
        return bool(re.match(r"\S([^\W\d]|[`(])", self.text[self.at - 1 : self.at + 1]))

    def signed(self) -> Linear:
        signs = self.take(r"[-−+][-−+\s]*")
        return combine({}, self.atom(), (-1) ** len(re.findall("[-−]", signs)))

    def atom(self) -> Linear:
        number = _NUMBER.match(self.text, self.at)
        start, reach = self.at, 2 * self.names.longest + 100  # a name may be typed with extra spaces
        candidates = [
            self.text[start : end.start()]
            for end in _AFTER_NAME.finditer(self.text, start, start + reach)
            if (number.end() if number else start) < end.start() < start + reach
        ]
        candidates = [name for name in candidates if name.count("`") % 2 == 0]
        for name in reversed(candidates):
            if columns := self.names.find(name):
                self.at += len(name)
                return {columns: Fraction(1)}
        if number:
            self.at = number.end()
            return combine({}, {CONSTANT: Fraction(number[0].replace("−", "-"))}, 1)
        if self.take(r"\("):
            return self.group()
        balanced = [name for name in candidates if name.count("(") == name.count(")")]
        if balanced and re.match(r"[\w`.]", balanced[0]):
            raise self.names.unknown(balanced[0])
        raise self.unexpected()

    def group(self) -> Linear:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise self.fault(f"nests more than {DEEPEST_NESTING} parentheses")
        inner = self.sum()
        if not self.take(r"\)"):
            raise self.unexpected()
        self.depth -= 1
        return inner


def read_equations(text: str, names: CoefficientNames) -> list[Linear]:
    """The linear forms that the statement sets to zero."""
    if len(text) > LONGEST_STATEMENT:
        raise ReportError(f"a statement may have at most {LONGEST_STATEMENT:,} characters", _EXAMPLE)
    if not text.strip():
        raise ReportError("the statement is empty", _EXAMPLE)
    return _StatementParser(text.strip(), names).statement()

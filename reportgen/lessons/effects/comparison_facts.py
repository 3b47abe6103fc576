"""The facts of a lesson that works out comparisons as combinations of the coefficients."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.codegen.wrapping import wrapped
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.effects.comparisons import Comparison
from reportgen.lessons.effects.drawing_code import DrawingCodeFacts
from reportgen.lessons.facts import F
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import tex_factor, tex_number
from reportgen.stats.effects import Combination
from reportgen.stats.fitting.compensated import Array

MOST_TERMS_WORKED = 4
_SPACE, _TIMES = r"\,", r" \times "


@dataclass(frozen=True)
class Working:
    """A combination in symbols, with the numbers put in, and its value. The first two may be empty."""

    symbols: str
    numbers: str
    result: float

    @property
    def equation(self) -> str:
        return " = ".join(filter(None, [self.symbols, self.numbers, tex_number(self.result)]))


def row_label(comparison: Comparison) -> str:
    start, step = comparison.start, f"{comparison.step:g}"
    moves = {"step": f" + {step}", "factor": f" x {step}", "slope": f" + {step} near {start.text}"}
    move = moves.get(comparison.kind, f": {start.text} to {comparison.end.text}")
    where = ", ".join(f"{each.name} = {each.text}" for each in comparison.where)
    return f"{comparison.name}{move}" + f" ({where})" * bool(where)


class ComparisonFacts(DrawingCodeFacts[F]):
    @property
    def comparisons(self) -> list[Comparison]:
        raise NotImplementedError

    @property
    def has_intervals(self) -> bool:
        return self.fit.dispersion > 0

    @property
    def multipliers(self) -> Array:
        return np.array([each.change.weights for each in self.comparisons])

    @property
    def constants(self) -> Array:
        """What an offset adds to each comparison."""
        return np.array([each.change.constant for each in self.comparisons])

    @property
    def table(self) -> Array:
        changes = [each.change for each in self.comparisons]
        rows = np.array([[each.value, each.std_error, each.lower, each.upper] for each in changes])
        rows[:, 2:] = np.where(rows[:, 1:2] == 0, rows[:, :1], rows[:, 2:])
        return rows if self.has_intervals else rows[:, :1]

    def multipliers_code(self, row: Array) -> tuple[str, str]:
        """The positions of a row's multipliers that are not 0, and those multipliers."""
        used = np.flatnonzero(row) if row.any() else np.array([0])
        values = [float(f"{x:.15g}") for x in row[used]]
        if len(used) == 1:
            return self.at(int(used[0])), literal(values[0], self.language)
        return self.at(used.tolist()), literal(values, self.language)

    @property
    def slope_multiples(self) -> list[float]:
        return [float(f"{x:.15g}") for x in self.multipliers[:, -1]]

    @cached_property
    def group_pairs(self) -> list[list[int]]:
        """With one factor, the groups that the comparisons go from, and those that they go to."""
        (factor,) = self.design.variables.values()
        groups = self.design.X[np.unique(factor.values, return_index=True)[1]]
        ends = [
            [each.setting | {each.name: end.value} for end in (each.start, each.end)]
            for each in self.comparisons
        ]
        rows = np.array([[self.effects.rows(end)[0, :-1] for end in pair] for pair in ends])
        return np.abs(rows[:, :, None] - groups).sum(axis=3).argmin(axis=2).T.tolist()

    @property
    def errors_by_qr(self) -> bool:
        return self.linear and self.precision.qr and not self.fit.vcov

    @property
    def changes_needs(self) -> str:
        """The stage that the table of changes needs."""
        if self.by_sums or (self.linear and not self.fit.vcov and self.errors_by_qr and self.has_intervals):
            return self.route("variance")
        return "covariance" if self.has_intervals else "estimate" if self.linear else "irls"

    def involved_in(self, comparisons: list[Comparison]) -> list[int]:
        """The coefficients that their workings name."""
        rows = [each.change.weights for each in comparisons if self.working(each.change).symbols]
        return np.flatnonzero(np.any(rows, axis=0)).tolist() if rows else []

    def working(self, change: Combination) -> Working:
        used = np.flatnonzero(change.weights).tolist()
        if not 0 < len(used) <= MOST_TERMS_WORKED:
            return Working("", "", change.value)
        operands = {f"a{j}": change.weights[j] for j in used} | {f"b{j}": self.fit.beta[j] for j in used}
        # Multipliers that are short already, such as 2 × 12345, are not rounded.
        exact = {key: x for key, x in operands.items() if key[0] == "a" and float(f"{x:.7g}") == x}

        def total(constant: float, **rounded: float) -> float:
            both = rounded | exact
            return sum(both[f"a{j}"] * both[f"b{j}"] for j in used) + constant

        shown = vars(worked(total, constant=change.constant, **operands)) | exact
        symbols: list[str] = []
        numbers: list[str] = []
        for j in used:
            a, b = shown[f"a{j}"], shown[f"b{j}"]
            sign, size = "-" if a < 0 else "+", tex_number(a, 7).removeprefix("-")
            symbols.append(f"{sign} {'' if size == '1' else size + _SPACE}{self.beta(j, hat=True)}")
            operand = tex_number(b) if a == 1 and not numbers else tex_factor(b)
            numbers.append(f"{sign} {'' if size == '1' else size + _TIMES}{operand}")
        if change.constant:
            constant = (
                f"{'-' if change.constant < 0 else '+'} {tex_number(shown['constant']).removeprefix('-')}"
            )
            symbols.append(constant)
            numbers.append(constant)
        is_bare = symbols == [f"+ {self.beta(used[0], hat=True)}"]
        in_symbols, in_numbers = (" ".join(each).removeprefix("+ ") for each in (symbols, numbers))
        return Working(in_symbols, "" if is_bare else in_numbers, shown["result"])

    def scale_of(self, multipliers: Array) -> Array:
        return np.abs(multipliers) @ np.maximum(self.precision.beta_scale, np.abs(self.fit.beta))

    def lost_in(self, multipliers: Array) -> int:
        """The digits that the terms of a variance may cancel."""
        if not self.has_intervals:
            return 0
        errors = self.fit.std_error_of(multipliers)
        apart = np.abs(multipliers) @ np.sqrt(np.diag(self.fit.covariance))
        return int(2 * np.log10(np.max(apart[errors > 0] / errors[errors > 0], initial=1)))

    def labels_shown(self, comparisons: list[Comparison]) -> list[float]:
        """The numbers in the labels of a table's rows."""
        held = [each for row in comparisons for each in (row.start, row.end, *row.where)]
        return [*(each.value for each in held if not each.is_level), *(row.step for row in comparisons)]

    def row_labels(self, comparisons: list[Comparison], start: str) -> str:
        labels = [literal(row_label(each), self.language) for each in comparisons]
        opening, closing = ("c(", ")") if self.language == "r" else ("[", "]")
        return wrapped(start + opening, labels, closing, fill=True)

    def table_checks(self, name: str, table: Array, scale: Any, rows: list[Comparison], lost: int) -> Checks:
        yield Close(f"do.call(cbind, {name})" if self.language == "r" else name, table, scale, lost=lost)
        # R prints the labels of the rows among the results. In an exact fit, a 0 prints as rounding error.
        noise = 0.0 if self.has_intervals else float(np.max(scale))
        yield Prints("the table", [table, self.labels_shown(rows)], scale=noise, lost=lost)

    def check_changes(self) -> Checks:
        scale = self.scale_of(self.multipliers)[:, None] + np.zeros_like(self.table)
        scale[:, 1:2] = 0
        yield from self.table_checks(
            "changes", self.table, scale, self.comparisons, self.lost_in(self.multipliers)
        )

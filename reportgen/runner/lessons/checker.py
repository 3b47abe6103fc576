"""Runs a lesson's checks, and makes sure that its code displays only values that were checked."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from reportgen.lessons.checking import agreement
from reportgen.lessons.checking.agreement import Disagreement
from reportgen.lessons.checking.checks import Close, Equal, Holds, Prints, PValue, Requirement
from reportgen.lessons.checking.displayed import CheckedValues, DisplayedNumber, every_number, numbers_shown
from reportgen.numbers import SMALLEST_P
from reportgen.report import Check, Output
from reportgen.runner.lessons.context import LessonContext
from reportgen.runner.ownership import uses
from reportgen.stats.fitting.precision import ENOUGH_DIGITS

ITERATED_DIGITS = 3


def _joined(arrays: Sequence[Any]) -> Any:
    """Join the arrays into one vector. An undefined number can vouch for nothing, so it becomes 0."""
    values = np.concatenate([[], *(np.ravel(np.asarray(each, dtype=float)) for each in arrays)])
    return np.where(np.isfinite(values), values, 0)


class Checker:
    def __init__(self, context: LessonContext) -> None:
        self._context, self._facts, self._kernel = context, context.facts, context.kernel
        self._vouched: list[CheckedValues] = []  # in this lesson so far

    def verify(
        self, requirements: Iterable[Requirement], outputs: Sequence[Output] | None
    ) -> tuple[str, ...]:
        """Run a chunk's checks and return their labels.

        They must cover every number that the chunk displays.
        """
        shown = list(numbers_shown(outputs or (), self._labels))
        wanted = [each for each in requirements if outputs is not None or not isinstance(each, Prints)]
        labels = tuple(self.meet(requirement, shown, outputs or ()) for requirement in wanted)
        if labels and (stray := self._unchecked(shown)):
            raise Disagreement(f"the code displays {stray[0].text}, which is not a value that was checked")
        return labels

    def covers(self, outputs: Sequence[Output], checked: Sequence[str]) -> bool:
        """Whether all that an inline chunk displays was checked.

        Unlike a named chunk, it may display more.
        """
        shown = list(numbers_shown(outputs, self._labels))
        stray = self._unchecked(shown)
        for statement in dict.fromkeys(number.statement for number in stray):
            all_stray = all(number in stray for number in shown if number.statement == statement)
            if all_stray and any(name.isidentifier() and uses(statement, name) for name in checked):
                raise Disagreement(f"`{statement}` displays something other than the value that is checked")
        return not stray

    def _unchecked(self, shown: list[DisplayedNumber]) -> list[DisplayedNumber]:
        return [
            number for number in shown if not any(each.covers(number) for each in reversed(self._vouched))
        ]

    @cached_property
    def _labels(self) -> str:
        """The text that output may quote."""
        situation = self._facts.situation
        designs = [fit.design for fit in situation.models.values()]
        levels = [
            level
            for design in designs
            for v in design.variables.values()
            if v.kind == "factor"
            for level in v.levels
        ]
        texts = [
            text for design in designs for text in (design.formula, design.subset_text, design.weights_text)
        ]
        index = situation.dataset.frame.index
        rows = [] if index.dtype.kind in "iu" else map(str, index)
        statements = [test.statement for test in situation.hypotheses.values()]
        return " ".join(filter(None, [*texts, *levels, *statements, *rows, *self._facts.quoted]))

    def meet(
        self, requirement: Requirement, shown: Sequence[DisplayedNumber] = (), outputs: Sequence[Output] = ()
    ) -> str:
        """Raise Disagreement, or list the check and return its label."""
        match requirement:
            case Holds(label, true):
                if not true:
                    raise Disagreement(f"it is not true that {label}")
                rule = "holds"
            case Prints(label):
                rule = self._printed(requirement, shown, outputs)
            case _:
                label = requirement.expression
                rule = self._compare(requirement)
        subject = self._facts.hypothesis or self._facts.model or self._context.table.name
        self._context.shared.checks.append(Check(label, self._context.lesson.name, subject, rule))
        return label

    def _compare(self, check: Close | Equal | PValue) -> str:
        got = self._kernel.numbers(check.expression)
        self._vouched.append(CheckedValues(got))
        try:
            if isinstance(check, Equal):
                return agreement.exactly(got, check.expected)
            if isinstance(check, PValue):
                return agreement.on_log_scale(got, check.log_p, self._digits(check))
            return agreement.to_digits(got, check.expected, self._digits(check), check.scale)
        except Disagreement as disagreement:
            raise Disagreement(f"{check.expression} {disagreement}") from None

    def _printed(self, check: Prints, shown: Sequence[DisplayedNumber], outputs: Sequence[Output]) -> str:
        scales = check.scale if isinstance(check.scale, list) else [check.scale] * len(check.values)
        pairs = zip(check.values, scales, strict=True)
        scale = _joined([np.broadcast_to(scale, np.shape(value)) for value, scale in pairs])
        values, p = _joined(check.values), _joined(check.p_values)
        sizes = [np.maximum(np.abs(values), scale), 3 * p * (1 - np.log(np.maximum(p, SMALLEST_P)))]
        vouched = CheckedValues(
            np.concatenate([values, p]), 10.0 ** -self._library_digits(check) * np.concatenate(sizes)
        )
        self._vouched.append(vouched)
        if shown and not any(map(vouched.covers, chain(shown, every_number(outputs)))):
            raise Disagreement(f"the code displays {shown[0].text}, which is not a value of the engine's")
        return "to the digits printed"

    def _library_digits(self, check: Prints) -> int:
        """Return the digits that a library should match.

        It does not centre the data, and it stops iterating sooner than the engine.
        """
        facts, digits = self._facts, self._digits(check)
        if facts.has_model and not facts.linear:
            return min(digits, ITERATED_DIGITS)
        return min(digits, max(1, facts.precision.uncentred_digits)) if facts.has_model else digits

    def _digits(self, check: Close | PValue | Prints) -> int:
        kept = self._facts.precision.digits if self._facts.has_model else ENOUGH_DIGITS
        wanted = max(self._facts.situation.settings.digits, ENOUGH_DIGITS)
        return min(max(1, min(kept - check.lost, wanted)), check.digits or 15)

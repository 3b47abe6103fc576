"""What one coefficient measures, and so what a test of it is a test of."""

from collections import Counter
from dataclasses import dataclass

from reportgen.stats.effects import shapes
from reportgen.stats.effects.surface import Surface
from reportgen.stats.formula.model_matrix import ModelTerm


@dataclass(frozen=True)
class Condition:
    """Where a coefficient applies: `subject` is 0, is at a `level`, or is averaged evenly over its levels."""

    subject: str  # a variable, or an expression such as log(x) or x - 5
    level: str | None = None
    is_averaged: bool = False

    @property
    def is_zero(self) -> bool:
        return self.level is None and not self.is_averaged


@dataclass(frozen=True)
class TermMeaning:
    """What a term's coefficients measure.

    At most one of `stands_alone`, `is_conditional`, `is_curvature` and `is_interaction` holds. If none does,
    say nothing about the term on its own, and describe its `variables` instead.
    """

    term: ModelTerm
    variables: tuple[str, ...]  # of the data
    stands_alone: bool  # no other term moves with it, so its test asks whether it matters at all
    conditions: tuple[Condition, ...]  # a lower term is a slope or difference only where all these hold
    lower: tuple[str, ...]  # the labels of the terms of which this one is a power or a product
    is_curvature: bool  # the highest power of its one variable, beside a lower one
    is_product: bool  # of several variables, whether written with a colon, inside I() or stored
    is_interaction: bool  # such a product that is beside a lower term, and in no higher one

    @property
    def is_conditional(self) -> bool:
        return bool(self.conditions)

    @property
    def averaged_over(self) -> list[str]:
        return [each.subject for each in self.conditions if each.is_averaged]


def term_meaning(surface: Surface, term: ModelTerm) -> TermMeaning:
    design = surface.fit.design

    def read_by(labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for label in labels for name in surface.reads[label]))

    variables, own = read_by(term.variables), _factors(surface, term)
    sharing = [t for t in design.terms if t != term and set(read_by(t.variables)) & set(variables)]
    in_offset = bool(set(read_by(design.offset_labels)) & set(variables))
    higher = [t for t in sharing if _factors(surface, t) > own]
    lower = [t for t in sharing if _factors(surface, t) < own]
    is_top = not higher and not in_offset and bool(lower)
    conditions = [] if in_offset or len(variables) > 1 else _conditions(surface, term, sharing)
    return TermMeaning(
        term,
        variables,
        stands_alone=not sharing and not in_offset,
        conditions=tuple(conditions),
        lower=tuple(t.label for t in lower),
        is_curvature=is_top and len(variables) == 1 and len(lower) == len(sharing),
        is_product=len(own) > 1 and len(variables) > 1,
        is_interaction=is_top and len(own) > 1 and len(variables) > 1,
    )


def _factors(surface: Surface, term: ModelTerm) -> Counter[str]:
    return sum((shapes.factors(surface.nodes[label]) for label in term.variables), Counter())


def _conditions(surface: Surface, term: ModelTerm, sharing: list[ModelTerm]) -> list[Condition]:
    """What makes every other term that moves with this one drop out, or nothing if nothing does."""
    design, own = surface.fit.design, _factors(surface, term)
    found: dict[str, Condition] = {}
    if own.total() > 1:
        return []
    for other in sorted(sharing, key=lambda other: _factors(surface, other).total()):
        extra = _factors(surface, other) - own
        if not extra:
            return []
        if set(extra) & set(found):
            continue
        if not _factors(surface, other) > own:
            return []
        labels = {next(iter(shapes.factors(surface.nodes[label])), ""): label for label in other.variables}
        for subject in extra:
            variable = design.variables[labels[subject]] if subject in labels else None
            if variable is None or variable.kind == "numeric":
                found[subject] = Condition(subject)
            elif variable.kind == "basis" or not other.contrasted[other.variables.index(variable.label)]:
                return []
            elif variable.ordered or variable.contrasts == "sum":
                found[subject] = Condition(subject, is_averaged=True)
            else:
                found[subject] = Condition(subject, level=variable.levels[0])
    return list(found.values())

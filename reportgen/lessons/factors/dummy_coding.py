"""How a factor is coded, and what its coefficients say about its levels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.codegen.r_matrices import defeats_r_poly
from reportgen.lessons.basics.equation import tidy_estimates
from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.factors.group_facts import GroupFacts
from reportgen.lessons.subject import refusing
from reportgen.stats.effects import TermMeaning
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import ModelTerm, Variable
from reportgen.stats.inference.option_names import factor_term, factor_terms
from reportgen.stats.inference.term_sums import same_model, sum_coded

MOST_READ = 6


@dataclass(frozen=True)
class Coding:
    variable: Variable
    scheme: str  # treatment, sum, polynomial or cells
    matrix: Array  # a row for each level
    names: list[str]  # of its columns
    counts: list[int]
    means: Array  # weighted, and less any offset; NaN for a level whose rows all have weight 0
    partners: list[Variable]  # the variables that it interacts with
    columns: list[int]  # in fit.names; empty if aliasing leaves any coefficient without its meaning
    effects: Array | None  # the matrix times the coefficients
    adjusted: Array | None  # the mean fitted value if every row had that level; None with partners


def coding(fit: LinearFit, term: ModelTerm) -> Coding:
    design = fit.design
    variable = design.variables[term.variables[0]]
    size, level = len(variable.levels), variable.values
    if term.contrasted[0] and variable.coding is not None:
        scheme, matrix = "polynomial" if variable.ordered else design.contrasts, variable.coding.to_numpy()
    else:
        scheme, matrix = "cells", np.eye(size)
    w = np.ones(fit.n) if design.weights is None else design.weights
    y = design.y if design.offset is None else design.y - design.offset
    totals = np.bincount(level, w, size)
    together = (other.variables for other in design.terms if variable.label in other.variables)
    partners = dict.fromkeys(label for labels in together for label in labels if label != variable.label)

    columns, effects, adjusted = [], None, None
    if fit.estimable(np.eye(len(design.names))[list(term.columns)]).all():
        columns = [fit.kept.index(j) for j in term.columns]
        effects = matrix @ fit.beta[columns]
    if columns and not partners:
        typical = np.tile(np.average(design.X, axis=0, weights=w)[list(fit.kept)], (size, 1))
        typical[:, columns] = matrix
        adjusted = typical @ fit.beta
    return Coding(
        variable=variable,
        scheme=scheme,
        matrix=matrix,
        names=[design.names[j] for j in term.columns],
        counts=np.bincount(level, minlength=size).tolist(),
        means=np.bincount(level, w * y, size) / np.where(totals > 0, totals, np.nan),
        partners=[design.variables[label] for label in partners],
        columns=columns,
        effects=effects,
        adjusted=adjusted,
    )


@dataclass(frozen=True)
class Coefficient:
    position: int  # its position in fit.names
    value: float  # exactly 0 if it is only rounding error
    level: str  # the level that it is about, unless the coding is polynomial
    degree: int  # of its polynomial, if the coding is polynomial


class DummyCoding(GroupFacts, LinearFacts):
    def require(self) -> None:
        with refusing():
            named = self.options["term"]
            first = factor_terms(self.design)[:1]
            self.term = first[0] if first and not named else factor_term(self.design, named)

    @cached_property
    def found(self) -> Coding:
        return coding(self.fit, self.term)

    @property
    def grouped(self) -> list[Variable]:
        return [self.found.variable]

    @property
    def scheme(self) -> str:
        return self.found.scheme

    @property
    def levels(self) -> list[str]:
        return list(self.found.variable.levels)

    @property
    def is_alone(self) -> bool:
        """Whether the factor is the model's only term."""
        return len(self.design.terms) == 1

    @cached_property
    def meaning(self) -> TermMeaning:
        return self.effects.of_term(self.term)

    @property
    def compares_outside_the_data(self) -> bool:
        """Whether the coefficients apply where some variable is 0, and its values all have one sign."""
        at_zero = (
            self.design.variables.get(each.subject) for each in self.meaning.conditions if each.is_zero
        )
        return any(each and (each.values.min() > 0 or each.values.max() < 0) for each in at_zero)

    @property
    def has_adjusted_means(self) -> bool:
        return self.found.adjusted is not None and self.meaning.stands_alone and not self.is_alone

    @property
    def means_are_fitted(self) -> bool:
        return self.is_alone and self.found.adjusted is not None

    @property
    def can_be_read(self) -> bool:
        """Whether each coefficient compares levels, everywhere or under conditions that can be stated."""
        if self.scheme == "cells":
            return bool(self.found.columns)
        return bool(self.found.columns) and (self.meaning.stands_alone or self.meaning.is_conditional)

    @property
    def coefficients(self) -> list[Coefficient]:
        beta = tidy_estimates(self)
        levels = self.levels[self.scheme == "treatment" :]
        return [
            Coefficient(j, beta[j], levels[i], i + 1) for i, j in enumerate(self.found.columns[:MOST_READ])
        ]

    @property
    def reads_only_some(self) -> bool:
        return len(self.found.columns) > MOST_READ

    @property
    def fit_is_free_of_the_coding(self) -> bool:
        """Whether the fit is the same under any coding.

        An interaction without the terms within it can make the fit depend on the coding.
        """
        return not self.found.partners or same_model(sum_coded(self.fit), self.fit)

    @property
    def coding_code(self) -> str:
        g = len(self.levels)
        if self.language == "r":
            polynomial = "trends" if defeats_r_poly(self.design, self.found.variable) else "contr.poly"
            names = {"cells": "diag", "treatment": "contr.treatment", "sum": "contr.sum"}
            return f"{names.get(self.scheme, polynomial)}({g})"
        return {
            "cells": f"np.eye({g})",
            "treatment": f"np.eye({g})[:, 1:]",
            "sum": f"np.vstack([np.eye({g - 1}), -np.ones({g - 1})])",
            "polynomial": f"orthogonal_poly(np.arange({g}), {g - 1})",
        }[self.scheme]

    def check_coding(self) -> Checks:
        yield Close("coding", self.found.matrix, 1, digits=5)

    def check_effects(self) -> Checks:
        found = self.found
        scale = self.precision.beta_scale[found.columns].sum()
        yield Close("effect", found.effects, scale)
        if self.means_are_fitted or self.has_adjusted_means:
            column = "fitted" if self.is_alone else "adjusted"
            yield Close(f'by_level["{column}"]', found.adjusted, np.abs(self.design.y).max() + scale)

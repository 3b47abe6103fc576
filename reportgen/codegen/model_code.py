"""All the code that a lesson can ask for about one model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.codegen.matrices import clusters_code, instruments_code, lm_code, matrix_code, r_vcov_code
from reportgen.codegen.new_rows import NewRowCode
from reportgen.codegen.r_matrices import RMatrices, r_libraries
from reportgen.codegen.statsmodels_fit import StatsmodelsFit
from reportgen.codegen.variables import variable_code, variables_code
from reportgen.expressions import deparse
from reportgen.report import Language
from reportgen.stats import Fit
from reportgen.stats.formula.design import ModelTerm, Variable


@dataclass(frozen=True)
class ModelCode:
    fit: Fit
    language: Language
    source: str  # the table's name in the code
    by_statsmodels: bool

    @property
    def matrices(self) -> str:
        """Code that defines `rows`, `X` and `y`; `w` and `offset` if the model has them; and in Python
        `names`.
        """
        return matrix_code(self.fit.design, self.fit.kept, self.language, self.source).strip()

    @property
    def instruments(self) -> str:
        """Code that defines `Z`, after `matrices`."""
        return instruments_code(self.fit, self.language, self.source)

    @property
    def variables(self) -> str:
        """Code that defines `rows`, `y`, `w` and `offset` and, for a lone predictor, `x` or `group`."""
        return variables_code(self.fit.design, self.language, self.source)

    def variable(self, variable: Variable) -> str:
        """An expression for one variable on the rows used: its numbers, or positions among its levels."""
        return variable_code(self.fit.design, variable, self.language, self.source)

    def spells_as_typed(self, term: ModelTerm) -> bool:
        """Whether the library's formula in R holds this term under its own label."""
        writer = RMatrices(self.fit.design, self.source)
        return all(deparse(writer.in_formula(label, True), exact=True) == label for label in term.variables)

    @property
    def clusters(self) -> str:
        """An expression for the cluster of each row used."""
        return clusters_code(self.fit, self.language, self.source)

    def r_vcov(self, name: str) -> str:
        """R's expression for the covariance matrix of the library's fit of that name, under any `vcov`."""
        return r_vcov_code(self.fit, name, self.source)

    def new_rows(self, rows: Any) -> NewRowCode:
        return NewRowCode(self.fit.design, self.fit.kept, self.language, self.source, rows)

    @cached_property
    def statsmodels(self) -> StatsmodelsFit:
        return StatsmodelsFit(self.fit, self.source)

    @property
    def _r_suspects_separation(self) -> bool:
        """Whether glm() would warn of a fitted mean at the end of its range.

        The engine has ruled separation out.
        """
        family, mu = self.fit.family, self.fit.fitted
        return not family.estimates_dispersion and any(abs(mu - end).min() < 1e-13 for end in family.means)

    def library_fit(self, name: str = "fit") -> str:
        """Statements that fit the model with the usual call, and give it that name."""
        if self.by_statsmodels:
            return self.statsmodels.code(name)
        call = lm_code(self.fit, self.language, self.source)
        if self.language == "python":
            return f"from reportgen import {call.partition('(')[0]}\n\n{name} = {call}"
        line = f"{name} <- {call}"
        if self._r_suspects_separation:
            note = "# R warns that some fitted values are numerically 0 or 1, but these estimates are finite."
            line = f"{note}\n{name} <- suppressWarnings({call})"
        designs = filter(None, [self.fit.design, self.fit.design.instruments])
        return "\n".join(filter(None, [*dict.fromkeys(map(r_libraries, designs)), line]))

"""The least-squares estimates, with matrices."""

from dataclasses import dataclass

import numpy as np

from reportgen.lessons.basics.equation import linear_predictor_tex, tidy_estimates
from reportgen.lessons.basics.linear_facts import LinearFacts
from reportgen.lessons.checking.checks import Checks, Close
from reportgen.lessons.writing.filters import tex_sum
from reportgen.stats.fitting.precision import ENOUGH_DIGITS
from reportgen.stats.formula.design import Variable


@dataclass(frozen=True)
class CodedFactor:
    label: str
    levels: tuple[str, ...]
    coding: str  # "each level", "in products", "polynomial", "sum" or "treatment"


class LeastSquares(LinearFacts):
    @property
    def factors(self) -> list[CodedFactor]:
        variables = (each for each in self.design.variables.values() if each.kind == "factor")
        return [CodedFactor(each.label, each.levels, self._coding(each)) for each in variables]

    def _coding(self, factor: Variable) -> str:
        width = next((len(t.columns) for t in self.design.terms if t.variables == (factor.label,)), 0)
        if width in (0, len(factor.levels)):
            return "each level" if width else "in products"
        return "polynomial" if factor.ordered and self.design.contrasts != "sum" else self.design.contrasts

    @property
    def aliased_columns(self) -> list[tuple[str, str]]:
        """Each aliased column, with the equation that gives it from the other columns."""
        sums = {name: tex_sum(of.values(), map(self.column_tex, of)) for name, of in self.fit.aliased.items()}
        return [(name, f"{self.column_tex(name)} = {' '.join(terms)}") for name, terms in sums.items()]

    @property
    def keeps_few_digits(self) -> bool:
        return self.precision.digits < ENOUGH_DIGITS

    @property
    def fits_on_one_line(self) -> bool:
        return sum(max(len(name), 11) + 2 for name in self.fit.names) < 70

    @property
    def has_rounding_residue(self) -> bool:
        return not tidy_estimates(self).all()

    @property
    def right_side(self) -> str:
        return linear_predictor_tex(self)

    @property
    def fits_only_a_mean(self) -> bool:
        return self.intercept and not self.fit.df_model and not self.has_offset

    @property
    def fits_group_means(self) -> bool:
        kinds = [variable.kind for variable in self.design.variables.values()]
        return kinds == ["factor"] and not (self.has_offset or self.weighted)

    def check_model_matrix(self) -> Checks:
        sizes = np.abs(self.fit.X[:1000]).max(axis=0)
        yield Close("head(X, 3)" if self.language == "r" else "X[:3]", self.fit.X[:3], sizes)

    def check_cross_products(self) -> Checks:
        XtX = self.fit.R.T @ self.fit.R
        yield Close("XtX", XtX, np.sqrt(np.outer(np.diag(XtX), np.diag(XtX))))

    def check_estimates(self) -> Checks:
        yield Close("beta_hat", self.fit.beta, self.precision.beta_scale)

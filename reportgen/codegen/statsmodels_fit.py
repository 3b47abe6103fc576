"""A model as a statsmodels user would fit it.

Its formula interface is used where that gives the columns of our own design matrix, in whatever order.
Otherwise the model is fitted to arrays.
"""

import keyword
import re
from functools import cached_property
from textwrap import indent

import numpy as np

from reportgen.codegen.matrices import clusters_code, instruments_code, matrix_code
from reportgen.codegen.python_matrices import PythonMatrices
from reportgen.codegen.rows import rows_used
from reportgen.codegen.wrapping import wrapped
from reportgen.errors import ReportError
from reportgen.expressions import Call, Name, Node, columns_in, deparse, python_string
from reportgen.expressions.nodes import walk
from reportgen.stats import Fit, GeneralizedFit
from reportgen.stats.formula.design import Variable

_NUMPY_FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
_FAMILIES = {
    "gaussian": "Gaussian",
    "binomial": "Binomial",
    "quasibinomial": "Binomial",
    "poisson": "Poisson",
    "quasipoisson": "Poisson",
    "gamma": "Gamma",
}
_LINKS = {
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "log": "Log",
    "identity": "Identity",
    "inverse": "InversePower",
}
_QUIET = """\
import warnings

warnings.filterwarnings("ignore", "The .* link function")  # every fitted mean is in range here"""

_WITH_ROBUST_ERRORS = """\
iv = IV2SLS(y, X, Z).fit()
# IV2SLS has no robust errors, so we borrow those of a fit with the same estimates and residuals.
return sm.OLS(iv.exog_hat @ iv.params + iv.resid, pd.DataFrame(iv.exog_hat, columns=names))"""


class _NoFormula(Exception):
    """The formula interface cannot express this model."""


class StatsmodelsFit:
    def __init__(self, fit: Fit, source: str) -> None:
        self._fit, self._design, self._source = fit, fit.design, source

    @cached_property
    def _by_formula(self) -> tuple[str, list[str], list[int]] | None:
        """The formula, the library's name for each of our columns, and the position that it gives each."""
        try:
            from statsmodels.formula.api import ols
        except ImportError:
            raise ReportError(
                "`library: statsmodels` needs statsmodels", "Install the extra `statsmodels`."
            ) from None
        design, sample = self._design, self._sample()
        try:
            formula = self._formula()
            theirs = ols(formula, design.data.iloc[design.rows[sample]], eval_env=0)
        except Exception:  # besides _NoFormula, each formula library has errors of its own
            return None
        ours = design.X[sample]
        if (
            self._fit.aliased
            or theirs.exog.shape != ours.shape
            or not np.allclose(theirs.endog, design.y[sample])
        ):
            return None
        same = [[np.allclose(column, other, 1e-12, 0) for other in theirs.exog.T] for column in ours.T]
        positions = [row.index(True) for row in same if any(row)]
        if sorted(positions) != list(range(self._fit.rank)):
            return None
        return formula, [theirs.exog_names[j] for j in positions], positions

    def _sample(self) -> np.ndarray:
        """Enough rows to tell the columns apart: the first few hundred, and one of each level."""
        factors = (variable for variable in self._design.variables.values() if variable.kind == "factor")
        firsts = [np.unique(factor.values, return_index=True)[1] for factor in factors]
        return np.unique(np.concatenate([np.arange(min(self._fit.n, 500)), *firsts]))

    @property
    def formula(self) -> str | None:
        """The formula in statsmodels' syntax, or None if the model is fitted to arrays."""
        return self._by_formula[0] if self._by_formula else None

    @property
    def names(self) -> list[str]:
        """What the library calls each of `fit.names`."""
        return self._by_formula[1] if self._by_formula else list(self._fit.names)

    @property
    def order(self) -> list[int]:
        """Positions in `fit.names`, in the order that the library lists its coefficients."""
        positions = self._by_formula[2] if self._by_formula else range(self._fit.rank)
        return np.argsort(positions).tolist()

    def code(self, name: str) -> str:
        if not self.is_possible:
            raise ReportError(
                f"statsmodels' usual calls have no {self._fit.vcov} errors for this kind of model",
                "Hide the library parts with `hide: [library]`, or set `library: reportgen`.",
            )
        fit = self._fit
        if isinstance(fit, GeneralizedFit) and fit.likelihood.can_leave_range:
            return f"{_QUIET}\n{self._fitting(name)}"
        return self._fitting(name)

    def _fitting(self, name: str) -> str:
        design, linear = self._design, self._fit.linear
        weighted, offset = design.weights is not None, design.offset is not None
        kind = "glm" if not linear else "wls" if weighted else "ols"
        options = [] if linear else [f"family={self._family}"]
        options += ["weights=w" if linear else "var_weights=w"] * weighted
        options += ["offset=offset"] * (offset and not linear)
        if self._fit.instrumented:
            return self._two_stages(name)
        if self.formula is None:
            # In a function, so that the X and y of the calculations by hand stay as they are.
            arrays = [
                "y - offset" if offset and linear else "y",
                "pd.DataFrame(X, index=rows.index, columns=names)",
            ]
            call = wrapped(f"return sm.{kind.upper()}(", arrays + options, ")")
            body = f"{matrix_code(design, self._fit.kept, 'python', self._source)}\n{call}"
            method = ", ".join(['method="qr"'] * linear + self._fit_options)
            rows = PythonMatrices(design, self._source).rows(rows_used(design)) * bool(self._fit.clusters)
            function = f"def build_model():\n{indent(body, '    ')}\n"
            return "\n".join([function, *rows, f"{name} = build_model().fit({method})"])
        writer, lines, table = PythonMatrices(design, self._source), [], self._source
        if writer.drops_rows or weighted or offset or self._fit.clusters:
            vectors = [line for line in writer.vectors() if not line.startswith("y = ")]
            lines, table = [*writer.rows(rows_used(design)), *vectors], "rows"
        call = wrapped(
            f"{name} = smf.{kind}(",
            [python_string(self.formula), table, *options],
            f").fit({', '.join(self._fit_options)})",
        )
        return "\n".join([*lines, call])

    def _two_stages(self, name: str) -> str:
        design, vcov = self._design, self._fit.vcov
        lines = [matrix_code(design, self._fit.kept, "python", self._source)]
        lines.append(instruments_code(self._fit, "python", self._source))
        lines += ["y = y - offset"] * (design.offset is not None)
        if design.weights is not None:
            lines += ["root = np.sqrt(w)", "y, X, Z = y * root, X * root[:, None], Z * root[:, None]"]
        lines.append(_WITH_ROBUST_ERRORS if vcov else "return IV2SLS(y, pd.DataFrame(X, columns=names), Z)")
        function = "def build_model():\n" + indent("\n".join(lines), "    ")
        rows = PythonMatrices(design, self._source).rows(rows_used(design)) * bool(self._fit.clusters)
        call = f"{name} = build_model().fit({', '.join(self._fit_options)})"
        return "\n".join(["from statsmodels.sandbox.regression.gmm import IV2SLS", function, "", *rows, call])

    @property
    def _family(self) -> str:
        family, link = self._fit.family, self._fit.link
        argument = "" if link == family.links[0] else f"sm.families.links.{_LINKS[link]}()"
        return f"sm.families.{_FAMILIES[family]}({argument})"

    @property
    def _fit_options(self) -> list[str]:
        fit, vcov = self._fit, self._fit.vcov
        options = ['scale="X2"'] * (not fit.linear and fit.family.estimates_dispersion)
        if vcov and vcov.kind == "cluster":
            groups = f"pd.factorize({clusters_code(fit, 'python', self._source)})[0]"
            options += ['cov_type="cluster"', f'cov_kwds={{"groups": {groups}}}']
        elif vcov and vcov.kind == "lags":
            options += ['cov_type="HAC"', f'cov_kwds={{"maxlags": {vcov.lags}, "use_correction": True}}']
        elif vcov:
            options.append(f'cov_type="{vcov.kind}"')
        return options + ["use_t=True"] * (bool(options) and fit.letter == "t") + self._start

    @property
    def _start(self) -> list[str]:
        """The option for starting values, if they are needed.

        statsmodels never halves a step, so from its own start it can settle on impossible means.
        """
        fit = self._fit
        if not isinstance(fit, GeneralizedFit):
            return []
        if not (fit.likelihood.can_leave_range or fit.where_r_stops.beyond_r):
            return []
        return [f"start_params=[{', '.join(f'{value:.6g}' for value in fit.beta[self.order])}]"]

    @property
    def is_possible(self) -> bool:
        """Whether statsmodels has this model and its standard errors.

        For a generalized model it takes HC1 to HC3 for HC0, and its sandwich uses the observed information.
        With instruments it lacks the leverages that HC2 and HC3 need.
        """
        fit = self._fit
        if fit.linear or not fit.vcov:
            return not (fit.instrumented and fit.vcov and fit.vcov.kind in ("HC2", "HC3"))
        is_plain = fit.link == fit.family.links[0] and not fit.family.estimates_dispersion
        return is_plain and fit.design.weights is None and fit.vcov.kind in ("HC0", "cluster", "lags")

    def _formula(self) -> str:
        design = self._design
        if self._fit.instrumented or (design.offset is not None and self._fit.linear):
            raise _NoFormula
        terms = [
            ":".join(self._variable(design.variables[label]) for label in term.variables)
            for term in design.terms
        ]
        right = " + ".join(["0"] * (not design.intercept) + terms) or "1"
        return f"{_numeric(design.response_node)} ~ {right}"

    def _variable(self, variable: Variable) -> str:
        if variable.kind == "numeric":
            return _numeric(variable.node)
        if variable.kind != "factor" or len(variable.columns) != 1:
            raise _NoFormula
        column = self._design.data[variable.columns[0]]
        arguments = [_numeric(Name(variable.columns[0])), *["Sum"] * (self._design.contrasts == "sum")]
        levels = list(variable.source.levels)
        usual = (
            column.cat.categories
            if column.dtype == "category"
            else sorted(column.iloc[variable.rows].unique())
        )
        if levels != list(usual):
            arguments.append(f"levels={levels!r}")
        return f"C({', '.join(arguments)})"


def _numeric(node: Node) -> str:
    """The formula library evaluates this as Python, so it holds only plain names and a few functions."""
    plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in columns_in(node))
    calls = {each.function for each in walk(node) if isinstance(each, Call)}
    text = deparse(node, exact=True)
    if not plain or not calls <= {"I", *_NUMPY_FUNCTIONS} or re.search(r"[^\w\s.()+*/^-]", text):
        raise _NoFormula
    text = re.sub(rf"\b(?=({'|'.join(_NUMPY_FUNCTIONS)})\()", "np.", text).replace("^", "**")
    return text if isinstance(node, Name | Call) else f"I({text})"

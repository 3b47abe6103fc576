"""anova(): the terms of one model in sequence, or several nested models side by side."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import Name
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference import term_sums
from reportgen.stats.inference.nesting import as_restrictions, on_shared_rows, require_nested
from reportgen.stats.printing.r_tables import Printout, anova_lines, wrap_call
from reportgen.stats.printing.summary import vcov_lines


class Anova(Printout):
    """An analysis of variance or deviance.

    It prints as in R, and `table` holds the numbers under R's column names.
    """

    def __init__(self, heading: Sequence[str], table: pd.DataFrame) -> None:
        super().__init__([*heading, *anova_lines(table)])
        self.table = table


def improvement(small: Fit, large: Fit) -> float:
    """The fall in deviance or RSS; the latter as |e₀ − e₁|², since RSS₀ − RSS₁ would cancel digits."""
    if small.rank == large.rank:
        return 0.0
    if isinstance(small, LinearFit) and isinstance(large, LinearFit):
        return float(np.sum((small.e - large.e) ** 2))
    return max(small.deviance - large.deviance, 0.0)


def _with_tests(table: pd.DataFrame, fit: Fit, ratios: Sequence[float]) -> pd.DataFrame:
    """Adds each row's F and p-value; where the dispersion is known, the deviance is the statistic."""
    p_values = list(map(fit.f_p_value, ratios, table["Df"].abs()))
    if fit.letter == "t":
        return table.assign(**{"F": ratios, "Pr(>F)": p_values})
    if fit.tests_by_wald:
        return table.assign(**{"Chisq": table["Df"].abs() * ratios, "Pr(>Chisq)": p_values})
    return table.assign(**{"Pr(>Chi)": p_values})


def _sequential_deviance(fit: GeneralizedFit) -> Anova:
    rows, ratios = [(math.nan, math.nan, fit.df_null, fit.null_deviance)], [math.nan]
    for term in fit.design.terms:
        _, _, df_before, before = rows[-1]
        first, df = fit.n - df_before, len(set(term.columns) & set(fit.kept))
        deviance = fit.leading_deviance(first + df) if first + df else before
        fall = max(before - deviance, 0)
        rows.append((df, fall, df_before - df, deviance))
        by_wald = fit.tests_by_wald and df
        ratios.append(fit.wald(fit.R[first : first + df]) / df if by_wald else fit.f_ratio(fall, df))
    heading = [
        "Analysis of Deviance Table\n",
        f"Model: {fit.family.r_name}, link: {fit.link}\n",
        f"{_response(fit)}\n",
        *vcov_lines(fit),
        "Terms added sequentially (first to last)\n\n",
    ]
    labels = ["NULL", *(term.label for term in fit.design.terms)]
    table = pd.DataFrame(rows, labels, ["Df", "Deviance", "Resid. Df", "Resid. Dev"])
    return Anova(heading, _with_tests(table, fit, ratios))


def _response(fit: Fit) -> str:
    """The line that names the response. R puts no backticks around a name that stands alone."""
    node = fit.design.response_node
    return f"Response: {node.name if isinstance(node, Name) else fit.design.response}"


def _comparison(given: Sequence[Fit]) -> Anova:
    fits, refitted = on_shared_rows(given)
    largest = max(fits, key=lambda fit: fit.rank)
    for fit in fits:
        require_nested(fit, largest)
    steps, ratios = [(math.nan, math.nan)], [math.nan]
    for before, after in pairwise(fits):
        small, large = sorted((before, after), key=lambda fit: fit.rank)
        require_nested(small, large)
        df = after.rank - before.rank
        steps.append((df, math.copysign(improvement(small, large), df)))
        if largest.tests_by_wald and df:
            h0 = as_restrictions(small, large)
            ratios.append(large.with_vcov(largest.vcov).wald(h0.L, h0.c) / abs(df))
        else:
            ratios.append(largest.f_ratio(steps[-1][1], df))
    rows = [(fit.df_residual, fit.deviance, *step) for fit, step in zip(fits, steps, strict=True)]
    labels = [str(position) for position in range(1, len(fits) + 1)]
    if largest.linear:
        title, columns = "Analysis of Variance Table\n", ["Res.Df", "RSS", "Df", "Sum of Sq"]
    else:
        title, columns = "Analysis of Deviance Table\n", ["Resid. Df", "Resid. Dev", "Df", "Deviance"]
    table = pd.DataFrame(rows, labels, columns)
    if largest.tests_by_wald:
        title, table = "Wald test\n", table[[columns[0], "Df"]]
    width = len(labels[-1])
    models = [
        f"Model {label:>{width}}: {wrap_call(fit.design.expanded)}"
        for label, fit in zip(labels, fits, strict=True)
    ]
    note = [f"Refitted on the {largest.n} rows that all the models can use."] if refitted else []
    return Anova([title, *models, *note, *vcov_lines(largest)], _with_tests(table, largest, ratios))


def _adjusted(fit: LinearFit, kind: int) -> Anova:
    lines = term_sums.sums_by_term(term_sums.coded_for(fit, kind), kind)
    rows = [
        (line.df, line.sum_sq, line.sum_sq / line.df, line.statistic, math.exp(line.log_p)) for line in lines
    ]
    table = pd.DataFrame(
        [*rows, (fit.df_residual, fit.rss, fit.dispersion, math.nan, math.nan)],
        [*(line.label for line in lines), "Residuals"],
        ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"],
    )
    return Anova([f"Analysis of Variance Table (Type {'I' * kind})\n", _response(fit)], table)


def anova(fit: Fit, *others: Fit, type: int = 1) -> Anova:
    """R's anova(). Several models must be nested; they are compared on the rows that all can use.

    With `type` 2 or 3, it is car's Anova() of one linear model, under sum coding for type 3.
    """
    if not all(isinstance(model, Fit) for model in (fit, *others)):
        raise ReportError("anova() takes fitted models", 'For example, anova(lm("y ~ x", data)).')
    if type not in (1, 2, 3):
        raise ReportError(f"there is no anova() of type {type!r}", "Give 1, 2 or 3.")
    if type > 1:
        if others or not isinstance(fit, LinearFit) or fit.tests_by_wald:
            raise ReportError(
                f"a type {type} table needs one linear model, without `vcov` or instruments",
                "Test each term with hypothesis().",
            )
        return _adjusted(fit, type)
    if others:
        return _comparison([fit, *others])
    if isinstance(fit, GeneralizedFit):
        return _sequential_deviance(fit)
    assert isinstance(fit, LinearFit)
    return Anova(["Analysis of Variance Table\n", _response(fit), *vcov_lines(fit)], fit.sequential())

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
from reportgen.stats.inference.distributions import chisq_log_p
from reportgen.stats.inference.nesting import on_shared_rows, require_nested
from reportgen.stats.printing.r_tables import Printout, anova_lines, wrap_call


class Anova(Printout):
    """Prints as in R; `table` holds the numbers under R's column names."""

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


def _chisq_p(chisq: float, df: float) -> float:
    return math.exp(chisq_log_p(abs(chisq), abs(df)))


def _sequential_deviance(fit: GeneralizedFit) -> Anova:
    rows = [(math.nan, math.nan, fit.df_null, fit.null_deviance, math.nan)]
    for term in fit.design.terms:
        _, _, df_before, before, _ = rows[-1]
        df = len(set(term.columns) & set(fit.kept))
        deviance = fit.leading_deviance(fit.n - df_before + df)
        fall = max(before - deviance, 0)
        rows.append((df, fall, df_before - df, deviance, _chisq_p(fall, df)))
    heading = [
        "Analysis of Deviance Table\n",
        f"Model: {fit.family}, link: {fit.likelihood.family.link_name}\n",
        f"{_response(fit)}\n",
        "Terms added sequentially (first to last)\n\n",
    ]
    labels = ["NULL", *(term.label for term in fit.design.terms)]
    return Anova(
        heading, pd.DataFrame(rows, labels, ["Df", "Deviance", "Resid. Df", "Resid. Dev", "Pr(>Chi)"])
    )


def _response(fit: Fit) -> str:
    """R puts no backticks around a name that stands alone."""
    node = fit.design.response_node
    return f"Response: {node.name if isinstance(node, Name) else fit.design.response}"


def _comparison(given: Sequence[Fit]) -> Anova:
    fits, refitted = on_shared_rows(given)
    largest = max(fits, key=lambda fit: fit.rank)
    for fit in fits:
        require_nested(fit, largest)
    steps = [(math.nan, math.nan)]
    for before, after in pairwise(fits):
        small, large = sorted((before, after), key=lambda fit: fit.rank)
        require_nested(small, large)
        df = after.rank - before.rank
        steps.append((df, math.copysign(improvement(small, large), df)))
    rows = [(fit.df_residual, fit.deviance, *step) for fit, step in zip(fits, steps, strict=True)]
    labels = [str(position) for position in range(1, len(fits) + 1)]
    if isinstance(largest, LinearFit):
        title = "Analysis of Variance Table\n"
        table = pd.DataFrame(rows, labels, ["Res.Df", "RSS", "Df", "Sum of Sq"])
        table["F"] = [largest.f_ratio(fall, df) for df, fall in steps]
        table["Pr(>F)"] = list(map(largest.f_p_value, table["F"], table["Df"].abs()))
    else:
        title = "Analysis of Deviance Table\n"
        table = pd.DataFrame(rows, labels, ["Resid. Df", "Resid. Dev", "Df", "Deviance"])
        table["Pr(>Chi)"] = [_chisq_p(fall, df) for df, fall in steps]
    width = len(labels[-1])
    models = [
        f"Model {label:>{width}}: {wrap_call(fit.design.expanded)}"
        for label, fit in zip(labels, fits, strict=True)
    ]
    note = [f"Refitted on the {largest.n} rows that all the models can use."] if refitted else []
    return Anova([title, *models, *note], table)


def anova(fit: Fit, *others: Fit) -> Anova:
    """R's anova(). Several models must be nested; they are compared on the rows that all can use."""
    if not all(isinstance(model, Fit) for model in (fit, *others)):
        raise ReportError("anova() takes fitted models", 'For example, anova(lm("y ~ x", data)).')
    if others:
        return _comparison([fit, *others])
    if isinstance(fit, GeneralizedFit):
        return _sequential_deviance(fit)
    assert isinstance(fit, LinearFit)
    return Anova(["Analysis of Variance Table\n", _response(fit)], fit.sequential())

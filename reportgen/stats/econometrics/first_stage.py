"""How well the instruments predict an endogenous column."""

from dataclasses import replace

import numpy as np

from reportgen.errors import ReportError, suggest
from reportgen.stats.econometrics.auxiliary import regress
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.instrumental import InstrumentalFit
from reportgen.stats.fitting.least_squares import dependencies, triangulate
from reportgen.stats.inference.hypotheses import Hypothesis, hypothesis


def exogenous_columns(fit: InstrumentalFit) -> list[int]:
    """The positions in `fit.names` of the columns that are their own instruments."""
    return [j for j, name in enumerate(fit.names) if name not in fit.endogenous]


def excluded_columns(fit: InstrumentalFit) -> list[int]:
    """The instruments that add to the exogenous columns, as positions in `fit.reduced_form.names`."""
    own = exogenous_columns(fit)
    triangle = triangulate([fit.X[:, own], fit.reduced_form.X], None, False)
    return [j - len(own) for j in dependencies(triangle)[0] if j >= len(own)]


def first_stage_test(fit: Fit, name: str) -> Hypothesis:
    """The F-test that the excluded instruments tell nothing about that column, under the fit's `vcov`."""
    if not isinstance(fit, InstrumentalFit):
        raise ReportError("this model has no instruments", "List them after a |, as in y ~ x + w | z + w.")
    if name not in fit.endogenous:
        raise ReportError(f"'{name}' is not an endogenous column", suggest(name, fit.endogenous, "columns"))
    own, added, reduced = exogenous_columns(fit), excluded_columns(fit), fit.reduced_form
    X, Z = fit.design.X[:, fit.kept], reduced.design.X[:, reduced.kept]
    names = [f"z{j}" for j in range(len(own) + len(added))]
    columns = np.column_stack([X[:, own], Z[:, added]])
    stage = regress(fit, X[:, fit.names.index(name)], columns, names, fit.design.intercept and 0 in own)
    test = hypothesis(stage.with_vcov(fit.vcov), [f"{each} = 0" for each in names[len(own) :]])
    if test.kind == "t":
        F, critical = test.statistic**2, test.critical**2
        test = replace(test, kind="F", statistic=F, df=(1, *test.df), critical=critical)
    return replace(test, statement=f"the instruments do not predict {name}")

"""The engine: formula → design → fit → tests, with R's answers and R's print layout."""

from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design, build_design
from reportgen.stats.inference.anova_tables import Anova, anova
from reportgen.stats.inference.hypotheses import Hypothesis, compare, hypothesis
from reportgen.stats.inference.tukey import tukey_hsd
from reportgen.stats.models import fit_design, glm, lm

__all__ = [
    "Anova",
    "Design",
    "Fit",
    "GeneralizedFit",
    "Hypothesis",
    "LinearFit",
    "anova",
    "build_design",
    "compare",
    "fit_design",
    "glm",
    "hypothesis",
    "lm",
    "tukey_hsd",
]

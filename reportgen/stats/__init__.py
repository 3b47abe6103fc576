"""The engine: formula → design → fit → tests, with R's answers and R's print layout."""

from reportgen.stats.anova_tables import Anova, anova
from reportgen.stats.design import Design, build_design
from reportgen.stats.fit import Fit
from reportgen.stats.generalized import GeneralizedFit, fit_design, glm
from reportgen.stats.hypotheses import Hypothesis, compare, hypothesis
from reportgen.stats.linear import LinearFit, lm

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
]

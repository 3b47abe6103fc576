"""Checked, self-contained statistics handouts.

The public names load on first use, so that the command starts without the numerical libraries.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "ReportError": "reportgen.errors",
    "added_variable": "reportgen.stats.diagnostics.partial_regression",
    "anova": "reportgen.stats",
    "box_cox": "reportgen.stats.diagnostics.box_cox",
    "ar1": "reportgen.stats.econometrics.autocorrelation",
    "build": "reportgen.publish",
    "chi_square_test": "reportgen.stats.samples",
    "compare": "reportgen.stats",
    "correlation_test": "reportgen.stats.samples",
    "cross_validate": "reportgen.stats.choosing.cross_validation",
    "durbin_watson": "reportgen.stats.econometrics.autocorrelation",
    "first_stage_test": "reportgen.stats.econometrics.first_stage",
    "glm": "reportgen.stats",
    "hypothesis": "reportgen.stats",
    "influence": "reportgen.stats.diagnostics.measures",
    "lasso": "reportgen.stats.choosing.lasso_regression",
    "lm": "reportgen.stats",
    "one_sample_test": "reportgen.stats.samples",
    "paired_test": "reportgen.stats.samples",
    "proportion_test": "reportgen.stats.samples",
    "read_table": "reportgen.tables",
    "regression_table": "reportgen.stats.printing.regression_table",
    "reweighted": "reportgen.stats.econometrics.weights",
    "ridge": "reportgen.stats.choosing.ridge_regression",
    "step": "reportgen.stats.choosing.search",
    "tukey_hsd": "reportgen.stats",
    "two_sample_test": "reportgen.stats.samples",
    "vif": "reportgen.stats.diagnostics.inflation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

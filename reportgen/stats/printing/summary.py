"""The pieces of summary(), as R prints them."""

import math

import numpy as np
import pandas as pd

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.printing.r_format import (
    format_c,
    format_number,
    format_numbers,
    format_p_values,
    vector_lines,
    zap_small,
)
from reportgen.stats.printing.r_tables import coefficient_lines, wrap_call

DIGITS = 4


def r_family(fit: Fit) -> str:
    """The `family` argument of R's glm()."""
    name = fit.family.r_name
    return name if fit.link == fit.family.links[0] else f'{name}(link = "{fit.link}")'


def call_lines(fit: Fit) -> list[str]:
    design = fit.design
    arguments = {
        "formula": design.formula,
        "family": None if fit.linear else r_family(fit),
        "subset": design.subset_text,
        "weights": design.weights_text,
    }
    given = ", ".join(f"{name} = {text}" for name, text in arguments.items() if text)
    function = "ivreg" if fit.instrumented else "lm" if fit.linear else "glm"
    return ["", "Call:", wrap_call(f"{function}({given})"), ""]


def residual_lines(fit: Fit, weighted_residuals: Array) -> list[str]:
    design = fit.design
    weighted = design.weights is not None and (design.zero_weight_rows or np.ptp(design.weights))
    title = "Weighted Residuals:" if weighted else "Residuals:"
    if fit.df_residual == 0:
        return [title, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!", ""]
    if fit.df_residual <= 5:
        return [title, *vector_lines(map(str, design.labels), weighted_residuals, DIGITS), ""]
    # R counts a row of weight 0 among the weighted residuals, as a 0.
    with_zeros = np.append(weighted_residuals, np.zeros(design.zero_weight_rows))
    quartiles = zap_small(np.quantile(with_zeros, [0, 0.25, 0.5, 0.75, 1]), DIGITS + 1)
    return [title, *vector_lines(["Min", "1Q", "Median", "3Q", "Max"], quartiles, DIGITS), ""]


def vcov_lines(fit: Fit) -> list[str]:
    """Which covariance the tests use, if not the usual one."""
    clusters = f" ({fit.clusters} clusters, {fit.df_test} degrees of freedom)" if fit.clusters else ""
    return [f"Standard errors: {fit.vcov}{clusters}"] if fit.vcov else []


def coefficient_table(fit: Fit, coef: pd.Series, std_error: pd.Series) -> list[str]:
    note = f" ({len(fit.dependent)} not defined because of singularities)" if fit.dependent else ""
    table = pd.DataFrame(
        np.transpose([coef, std_error, *fit.tests_of_zero(coef, std_error)]),
        fit.design.names,
        ["Estimate", "Std. Error", f"{fit.letter} value", f"Pr(>|{fit.letter}|)"],
    )
    return [f"Coefficients:{note}", *coefficient_lines(table, DIGITS), *vcov_lines(fit), ""]


def _missingness(fit: Fit) -> list[str]:
    count = fit.design.missing_rows
    return [f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)"] if count else []


def sigma_lines(fit: Fit, sigma: float) -> list[str]:
    shown = format_number(float(f"{sigma:.{DIGITS}g}"), 7)
    return [f"Residual standard error: {shown} on {fit.df_residual} degrees of freedom", *_missingness(fit)]


def r_squared_lines(fit: Fit, r_squared: float, adj_r_squared: float, f_statistic: float) -> list[str]:
    plain, adjusted, F = (format_c(x, DIGITS) for x in (r_squared, adj_r_squared, f_statistic))
    p_value = fit.f_p_value(f_statistic, fit.df_model)
    p = "NA" if math.isnan(p_value) else format_p_values([p_value], DIGITS)[0]
    test = "Wald test" if fit.tests_by_wald else "F-statistic"
    return [
        f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted} ",
        f"{test}: {F} on {fit.df_model} and {fit.df_test} DF,  p-value: {p}",
    ]


def deviance_lines(fit: Fit, dispersion: float, null_deviance: float, iterations: int) -> list[str]:
    null, residual = format_numbers([null_deviance, fit.deviance], DIGITS + 1)
    df_null = fit.n - int(fit.design.intercept)
    width = len(str(max(df_null, fit.df_residual)))
    return [
        f"(Dispersion parameter for {fit.family.r_name} family taken to be {format_number(dispersion, 7)})",
        "",
        f"    Null deviance: {null}  on {df_null:{width}}  degrees of freedom",
        f"Residual deviance: {residual}  on {fit.df_residual:{width}}  degrees of freedom",
        *_missingness(fit),
        f"AIC: {format_number(fit.aic, DIGITS + 1) if fit.family.has_likelihood else 'NA'}",
        "",
        f"Number of Fisher Scoring iterations: {iterations}",
        "",
    ]

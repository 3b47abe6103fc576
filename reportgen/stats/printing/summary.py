"""The text of summary(), as R prints it."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.least_squares import unscaled_errors
from reportgen.stats.printing.r_format import (
    format_c,
    format_number,
    format_numbers,
    format_p_values,
    vector_lines,
    zap_small,
)
from reportgen.stats.printing.r_tables import Printout, coefficient_lines, wrap_call

if TYPE_CHECKING:
    from reportgen.stats.fitting.generalized import GeneralizedFit
    from reportgen.stats.fitting.linear import LinearFit

DIGITS = 4


def _call(fit: Fit) -> list[str]:
    design, linear = fit.design, fit.family == "gaussian"
    arguments = {
        "formula": design.formula,
        "family": None if linear else fit.family,
        "subset": design.subset_text,
        "weights": design.weights_text,
    }
    given = ", ".join(f"{name} = {text}" for name, text in arguments.items() if text)
    return ["", "Call:", wrap_call(f"{'lm' if linear else 'glm'}({given})"), ""]


def _residuals(fit: "LinearFit") -> list[str]:
    design = fit.design
    weighted = design.weights is not None and (design.zero_weight_rows or np.ptp(design.weights))
    title = "Weighted Residuals:" if weighted else "Residuals:"
    if fit.df_residual == 0:
        return [title, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"]
    if fit.df_residual <= 5:
        return [title, *vector_lines(map(str, design.labels), fit.e, DIGITS)]
    # R counts a row of weight 0 among the weighted residuals, as a 0.
    quartiles = np.quantile(np.append(fit.e, np.zeros(design.zero_weight_rows)), [0, 0.25, 0.5, 0.75, 1])
    return [
        title,
        *vector_lines(["Min", "1Q", "Median", "3Q", "Max"], zap_small(quartiles, DIGITS + 1), DIGITS),
    ]


def _coefficients(fit: Fit, coef: pd.Series, std_error: pd.Series, letter: str) -> list[str]:
    note = f" ({len(fit.dependent)} not defined because of singularities)" if fit.dependent else ""
    table = pd.DataFrame(
        np.transpose([coef, std_error, *fit.tests_of_zero(coef, std_error)]),
        fit.design.names,
        ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"],
    )
    return [f"Coefficients:{note}", *coefficient_lines(table, DIGITS)]


def _missingness(fit: Fit) -> list[str]:
    count = fit.design.missing_rows
    return [f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)"] if count else []


def linear_summary(fit: "LinearFit") -> Printout:
    sigma = format_number(float(f"{fit.sigma:.{DIGITS}g}"), 7)
    lines = [
        *_call(fit),
        *_residuals(fit),
        "",
        *_coefficients(fit, fit.coef, fit.std_error, "t"),
        "",
        f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom",
        *_missingness(fit),
    ]
    if fit.df_model:
        plain, adjusted, F = (
            format_c(x, DIGITS) for x in (fit.r_squared, fit.adj_r_squared, fit.f_statistic)
        )
        p_value = fit.f_p_value(fit.f_statistic, fit.df_model)
        p = "NA" if fit.perfect else format_p_values([p_value], DIGITS)[0]
        lines += [
            f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted} ",
            f"F-statistic: {F} on {fit.df_model} and {fit.df_residual} DF,  p-value: {p}",
        ]
    return Printout([*lines, ""])


def generalized_summary(fit: "GeneralizedFit") -> Printout:
    stop = fit.where_r_stops
    coef, std_error = map(fit.over_all_names, (stop.beta, unscaled_errors(stop.R)))
    null, residual = format_numbers([fit.null_deviance, fit.deviance], DIGITS + 1)
    width = len(str(max(fit.df_null, fit.df_residual)))
    return Printout(
        [
            *_call(fit),
            *_coefficients(fit, coef, std_error, "z"),
            "",
            f"(Dispersion parameter for {fit.family} family taken to be 1)",
            "",
            f"    Null deviance: {null}  on {fit.df_null:{width}}  degrees of freedom",
            f"Residual deviance: {residual}  on {fit.df_residual:{width}}  degrees of freedom",
            *_missingness(fit),
            f"AIC: {format_number(fit.aic, DIGITS + 1)}",
            "",
            f"Number of Fisher Scoring iterations: {fit.iterations}",
            "",
        ]
    )

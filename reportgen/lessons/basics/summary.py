"""The library's summary of a fit, and how to read it."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.econometrics.error_facts import ErrorFacts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Fit, GeneralizedFit, LinearFit
from reportgen.stats.diagnostics.high_leverage import HighLeveragePoint, high_leverage_point


class Summary(ErrorFacts[Fit]):
    @property
    def _linear_fit(self) -> LinearFit:
        return cast(LinearFit, self.fit)

    @property
    def is_exact(self) -> bool:
        return self.linear and self._linear_fit.perfect

    @property
    def lacks_errors(self) -> bool:
        return self.is_exact or bool(self.errorless)

    @property
    def is_one_way_by_sums(self) -> bool:
        return self.by_sums and self.is_one_way

    @property
    def r_stops_too_soon(self) -> bool:
        return not self.linear and cast(GeneralizedFit, self.fit).where_r_stops.beyond_r

    @cached_property
    def spread(self) -> SimpleNamespace:
        rss, df = self.fit.deviance, self.fit.df_residual
        return worked(lambda rss, df: math.sqrt(rss / df), min(self.digits, 4), rss=rss, df=df)

    @property
    def significant(self) -> list[str]:
        return [name for name in self.sound_slopes if self.fit.p_value[name] < self.alpha]

    @property
    def insignificant(self) -> list[str]:
        return [name for name in self.sound_slopes if name not in self.significant]

    @property
    def has_one_slope(self) -> bool:
        return len(self.sound_slopes) == 1

    @property
    def has_several_slopes(self) -> bool:
        return len(self.slopes) > 1

    @property
    def several_are_insignificant(self) -> bool:
        return len(self.insignificant) > 1

    @property
    def coefficients_are_means(self) -> bool:
        return not self.intercept and [each.kind for each in self.design.variables.values()] == ["factor"]

    @property
    def shares_variables(self) -> bool:
        """Whether some variable has more than one coefficient."""
        return any(len(effect.coefficients) > 1 for effect in self.effects)

    @cached_property
    def median_miss(self) -> float:
        return float(self.fit.residuals.abs().median())

    @property
    def sigma_is_typical(self) -> bool:
        """Whether σ̂ is near the size of a usual miss.

        With normal errors the median miss is two thirds of σ.
        """
        return self.median_miss > 0.45 * self._linear_fit.sigma

    @cached_property
    def far_point(self) -> HighLeveragePoint | None:
        return high_leverage_point(self.fit)

    @property
    def _lost(self) -> int:
        return max(self.lost_in_sandwich(row[None]) for row in np.eye(self.fit.rank)) if self.fit.vcov else 0

    def check_library(self) -> Checks:
        fit, kept = self.fit, list(self.fit.kept)
        if self.lacks_errors:
            yield Prints("the library's estimates", [fit.beta], scale=[self.precision.beta_scale])
            return
        errors = fit.std_error.iloc[kept].to_numpy()
        pairs: list[tuple[Any, Any]] = [
            (fit.beta, self.precision.beta_scale),
            (errors, 0),
            (fit.statistic.iloc[kept], 1),
            (fit.wald_interval().iloc[kept], errors[:, None]),
            ([0.025, 0.975], 0),  # the headings of statsmodels' interval
        ]
        p_values: list[Any] = [fit.p_value]
        if isinstance(fit, LinearFit):
            quartiles = np.quantile(
                np.append(fit.e, np.zeros(self.design.zero_weight_rows)), np.arange(5) / 4
            )
            pairs += [(quartiles, fit.sigma), (fit.e[:100], fit.sigma), (fit.sigma, 0)]
            pairs += [([fit.r_squared, fit.adj_r_squared, fit.f_statistic], 1)]
            pairs += [([np.linalg.cond(fit.R), np.linalg.norm(fit.R, -2) ** 2], 0)]  # in statsmodels' notes
            p_values.append(fit.f_p_value(fit.f_statistic, fit.df_model))
        elif isinstance(fit, GeneralizedFit):
            residuals = fit.deviance_residuals
            pairs += [(np.quantile(residuals, np.arange(5) / 4), 1), (residuals[:100], 1)]
            # R counts a row of weight 0 among the residuals, as a 0.
            with_zeros = np.append(residuals, np.zeros(self.design.zero_weight_rows))
            pairs += [(np.quantile(with_zeros, np.arange(5) / 4), 1)]
            pairs += [([fit.null_deviance, fit.deviance, fit.aic], 1), (fit.dispersion, 0)]
        values, scales = map(list, zip(*pairs, strict=True))
        yield Prints("the library's summary", values, p_values, scales, self.library_digits, self._lost)

    def check_standard_errors(self) -> Checks:
        fit, kept = self.fit, list(self.fit.kept)
        yield Close("estimates" if self.by_sums else "beta_hat", fit.beta, self.precision.beta_scale)
        yield Close("std_errors", fit.std_error.iloc[kept], lost=self._lost)
        yield Close("t_values", fit.statistic.iloc[kept], 1, lost=self._lost)

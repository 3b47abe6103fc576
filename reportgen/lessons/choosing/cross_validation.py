"""The error of prediction, by leaving out single rows or folds."""

import math
from functools import cached_property
from types import SimpleNamespace
from typing import cast

import numpy as np

from reportgen.errors import ReportError
from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.choosing.fold_facts import FoldFacts
from reportgen.lessons.choosing.library_fits import library_digits, scoring_is_safe
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.subject import refuse, refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Fit, GeneralizedFit, LinearFit
from reportgen.stats.choosing import cross_validation
from reportgen.stats.choosing.cross_validation import HeldOut, HeldOutDeviance

SLIGHT_EXCESS = 0.05


class CrossValidation(FoldFacts[Fit]):
    singular = cross_validation.SINGULAR

    def require(self) -> None:
        if self.fit.perfect or not self.fit.df_residual:
            reason = f"the model '{self.model}' fits its data exactly, so it has no error to estimate"
            refuse(reason, "Choose a model that leaves residuals.")
        with refusing():
            _ = self.fold_count

    @property
    def is_one_a_fold(self) -> bool:
        return self.fold_count == self.fit.n

    @property
    def excess(self) -> float:
        """The share by which the error on unseen rows exceeds the error on the rows that were fitted."""
        return (self.loo.rmse if self.linear else self.held_out.mean) / self.in_sample - 1

    @property
    def overfits_little(self) -> bool:
        return self.excess < SLIGHT_EXCESS

    @cached_property
    def in_sample(self) -> float:
        """The error of the fit to all the rows, taken over the rows that cross-validation can predict."""
        if self.linear:
            return math.sqrt(np.mean(np.delete(self._linear.e, self.loo.unknown) ** 2))
        return float(np.mean(self._generalized.deviance_residuals[self.held_out.predicted] ** 2))

    # Least squares

    @property
    def _linear(self) -> LinearFit:
        return cast(LinearFit, self.fit)

    @cached_property
    def loo(self) -> HeldOut:
        return cross_validation.leave_one_out(self._linear)

    @cached_property
    def split(self) -> HeldOut:
        with refusing():
            return cross_validation.k_fold(self._linear, self.fold)

    def digits_of(self, held_out: HeldOut) -> int:
        return min(self.digits, max(self.precision.digits - self._lost(held_out), 1))

    def _lost(self, held_out: HeldOut) -> int:
        return self.precision.lost(held_out.magnification)

    @property
    def loo_rmse(self) -> SimpleNamespace:
        count, digits = self.fit.n - len(self.loo.unknown), min(4, self.digits_of(self.loo))
        return worked(lambda press, n: math.sqrt(press / n), digits, press=count * self.loo.rmse**2, n=count)

    @property
    def split_rmse(self) -> SimpleNamespace:
        count, digits = self.fit.n - len(self.split.unknown), min(4, self.digits_of(self.split))
        return worked(
            lambda total, n: math.sqrt(total / n), digits, total=count * self.split.rmse**2, n=count
        )

    @property
    def unpredictable(self) -> list[str]:
        return list(map(str, self.design.labels[self.loo.unknown]))

    @property
    def leverage_gap(self) -> float:
        """A leverage nearer than this to 1 is 1 but for rounding."""
        return 0.01 / self.loo.magnification

    @property
    def worst_label(self) -> str:
        return str(self.design.labels[self.loo.worst])

    @property
    def error_axis(self) -> str:
        unit = self.naming.unit(self.response)
        return "RMSE" + f" ({unit})" * bool(unit)

    @property
    def leans_on_one(self) -> bool:
        return self.loo.worst_share > max(0.2, 10 / self.fit.n)

    @cached_property
    def asked_error(self) -> SimpleNamespace:
        """An exercise on the third worst leave-one-out error. Other lessons ask about the worst."""
        fit, sizes = self._linear, np.nan_to_num(np.abs(self.loo.errors), nan=-1)
        i = np.argsort(-sizes, kind="stable")[min(2, fit.n - len(self.loo.unknown) - 1)]
        given = {"e": fit.e[i], "h": np.asarray(fit.leverage)[i]}
        return solved(self.loo.errors[i], lambda e, h: e / (1 - h), **given)

    @cached_property
    def asked_rmse(self) -> SimpleNamespace:
        known = np.delete(self.loo.errors, self.loo.unknown)
        return solved(
            self.loo.rmse, lambda press, n: math.sqrt(press / n), press=float(known @ known), n=len(known)
        )

    def check_leave_one_out(self) -> Checks:
        yield Close("loo_errors", self.loo.errors, self._linear.sigma, lost=self._lost(self.loo))
        yield Close("rmse_fit", self.in_sample)
        yield Close("rmse_loo", self.loo.rmse, lost=self._lost(self.loo))

    def check_refit(self) -> Checks:
        yield Close("by_refitting", self.loo.errors[self.loo.worst], lost=self._lost(self.loo))

    def check_k_fold(self) -> Checks:
        if self.linear:
            yield Close("fold_errors", self.split.errors, self._linear.sigma, lost=self._lost(self.split))
            yield Close("rmse_folds", self.split.rmse, lost=self._lost(self.split))
        else:
            scale = deviance_scale(self._generalized)
            yield Close("fold_deviances", list(self.held_out.deviances.values()), scale, digits=5)
            yield Close("deviance_folds", self.held_out.mean, scale / self.fit.n, digits=5)
            yield Close("deviance_fit", self.in_sample, scale / self.fit.n, digits=5)

    # Generalized models

    @property
    def _generalized(self) -> GeneralizedFit:
        return cast(GeneralizedFit, self.fit)

    @cached_property
    def held_out(self) -> HeldOutDeviance:
        with refusing():
            return cross_validation.k_fold_deviance(self._generalized, self.fold)

    @property
    def usable_folds(self) -> list[int]:
        return list(self.held_out.deviances)

    @property
    def failed_folds(self) -> int:
        return self.fold_count - len(self.usable_folds)

    @property
    def _stays_in_bounds(self) -> bool:
        low, high = self.irls_route.bounds or (-math.inf, math.inf)
        return low < self.held_out.reach[0] and self.held_out.reach[1] < high

    @property
    def fitting_stage(self) -> str:
        return "irls" if scoring_is_safe(self.fit) and self._stays_in_bounds else "guarded-irls"

    @property
    def mean_deviance(self) -> SimpleNamespace:
        total, count = sum(self.held_out.deviances.values()), int(self.held_out.predicted.sum())
        return worked(lambda total, n: total / n, min(4, self.digits), total=total, n=count)

    @property
    def is_binary(self) -> bool:
        return self.fit.family.of_trials and not self.weighted and not (self.design.y % 1).any()

    @property
    def misclassified(self) -> float:
        """The share of held-out outcomes that were given a probability of less than a half."""
        known = self.held_out.predicted
        return float(np.mean((self.fit.link.mean(self.held_out.eta[known]) > 0.5) != self.design.y[known]))

    @property
    def rarer_share(self) -> float:
        share = float(self.design.y[self.held_out.predicted].mean())
        return min(share, 1 - share)

    @cached_property
    def asked_deviance(self) -> SimpleNamespace | None:
        """An exercise on the held-out deviance, or None if every fold fails.

        The engine deals its own folds, so that a homework runs no code.
        """
        fold = cross_validation.folds_of(self.fit.n, self.fold_count, self.seed)
        try:
            held_out = cross_validation.k_fold_deviance(self._generalized, fold)
        except ReportError:
            return None
        given = {"total": sum(held_out.deviances.values()), "n": int(held_out.predicted.sum())}
        return solved(held_out.mean, lambda total, n: total / n, **given)

    @property
    def fits_with_each(self) -> int:
        """How many of the fits use any one observation."""
        return self.fold_count - 1

    # Both

    @property
    def has_library(self) -> bool:
        if self.uses_our_library:
            return True
        if self.linear:
            return not (self.statsmodels and (self.weighted or self.precision.qr))
        # Libraries round a probability near 0 or 1, and may need starting values.
        is_tame = self._stays_in_bounds and (not self.fit.family.of_trials or self._has_no_rounded_mean)
        return is_tame and not (self.held_out.is_beyond_r or self.precision.qr)

    @property
    def _has_no_rounded_mean(self) -> bool:
        low, high = sorted(self.fit.link.mean(np.array(self.held_out.reach)))
        return low > 1e-12 and high < 1 - 1e-12

    def check_library(self) -> Checks:
        digits = min(library_digits(self.fit), 7 if self.linear else 2)
        value, lost = (self.loo.rmse, self._lost(self.loo)) if self.linear else (self.held_out.mean, 0)
        yield Prints("the library's error of prediction", [value], digits=digits, lost=lost)

    def check_plot(self) -> Checks:
        if self.linear:
            errors = [self.split.errors[self.fold == k] for k in range(1, self.fold_count + 1)]
            each = [math.nan if np.isnan(e).all() else math.sqrt(np.nanmean(e**2)) for e in errors]
            yield Close("each_fold", each, self._linear.sigma, lost=self._lost(self.split))
        else:
            each = [total / np.sum(self.fold == k) for k, total in self.held_out.deviances.items()]
            yield Close(
                "each_fold", each, max(self.held_out.mean, deviance_scale(self._generalized)), digits=5
            )

"""The lasso."""

from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.choosing.fold_facts import FoldFacts
from reportgen.lessons.choosing.penalized import PenalizedFacts
from reportgen.lessons.subject import refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import LinearFit
from reportgen.stats.choosing import lasso_regression
from reportgen.stats.choosing.lasso_regression import Lasso, lasso
from reportgen.stats.choosing.standardized import Standardized, standardize

# The sweeps that plain coordinate descent takes grow with the condition number of Z'Z.
MOST_UPDATES, GLMNET_CONDITION = 8000, 1e5
CORRELATED = 0.7


class LassoRegression(PenalizedFacts, FoldFacts[LinearFit]):
    tolerance, jitter = lasso_regression.TOLERANCE, lasso_regression.JITTER

    def require(self) -> None:
        with refusing():
            _ = self._unvalidated, self.fold_count

    @cached_property
    def _unvalidated(self) -> Lasso:
        return lasso(self.fit, self.lambda_)

    @cached_property
    def result(self) -> Lasso:
        """The lasso, cross-validated with the folds that the page's code deals."""
        with refusing():
            result = lasso(self.fit, self.lambda_, folds=self.fold)
            _ = result.cv_error
        return result

    @cached_property
    def _training(self) -> list[Standardized]:
        return [standardize(self.fit, self.fold != k) for k in range(1, self.fold_count + 1)]

    @cached_property
    def _condition(self) -> float:
        """The worst condition number of Z'Z, over the data and each fit of the cross-validation."""
        if self.is_wide:
            return np.inf
        return max(float(np.linalg.cond(each.Z.T @ each.Z)) for each in [self.result.data, *self._training])

    @property
    def is_plain(self) -> bool:
        """Whether coordinate descent with no shortcut is quick enough."""
        return self._condition * len(self.slope_names) * self.fold_count / 10 < MOST_UPDATES

    @property
    def loses_a_column(self) -> bool:
        """Whether some column is constant once a fold is left out."""
        return any(np.isinf(each.scales).any() for each in self._training)

    @property
    def first_name(self) -> str:
        """The column most correlated with the response, which is the first to enter."""
        data = self.result.data
        return self.slope_names[int(np.abs(data.y @ data.Z).argmax())]

    @property
    def threshold(self) -> SimpleNamespace:
        least, error = self.result.cv_error[self.result.best], self.result.cv_std_error[self.result.best]
        return worked(lambda least, error: least + error, min(4, self.digits), least=least, error=error)

    @property
    def kept(self) -> list[str]:
        return [name for name, slope in zip(self.slope_names, self.result.slopes, strict=True) if slope]

    @property
    def dropped(self) -> list[str]:
        return [name for name, slope in zip(self.slope_names, self.result.slopes, strict=True) if not slope]

    @property
    def simplest_count(self) -> int:
        return int(np.count_nonzero(self.result.scaled_path[self.result.simplest]))

    @property
    def wants_no_penalty(self) -> bool:
        return self.result.best == len(self.result.penalties) - 1

    @cached_property
    def stand_in(self) -> tuple[str, str] | None:
        """A dropped column and a kept one that is much like it."""
        on, Z = self.result.slopes != 0, self.result.data.Z
        alike = np.abs(Z[:, ~on].T @ Z[:, on]) / self.fit.n
        if not alike.size or alike.max() < CORRELATED:
            return None
        dropped, kept = np.unravel_index(alike.argmax(), alike.shape)
        return self.dropped[dropped], self.kept[kept]

    @property
    def has_library(self) -> bool:
        """Whether the usual library can make this fit.

        glmnet needs two columns, and can stall. statsmodels never brings back a slope that was 0.
        """
        if self.language == "python":
            return not self.statsmodels
        return len(self.slope_names) > 1 and self.r_has("glmnet") and self._is_well_determined

    @property
    def _is_well_determined(self) -> bool:
        """Whether no other column could stand in for those in the fit."""
        result = self.result
        pulls = np.abs((result.data.y - result.data.Z @ result.slopes) @ result.data.Z) / self.fit.n
        Z = result.data.Z[:, pulls >= result.penalty * (1 - 1e-6)]
        return not Z.size or float(np.linalg.cond(Z.T @ Z)) < GLMNET_CONDITION

    @property
    def library_chooses(self) -> bool:
        return not self.is_given and (self.language == "python" or self._glmnet_validates)

    @property
    def _glmnet_validates(self) -> bool:
        """Whether cv.glmnet can choose the penalty.

        cv.glmnet wants three folds of three rows, a response that varies in each fit, and one solution.
        """
        is_enough = self.fold_count >= 3 and self.fit.n >= 3 * self.fold_count
        is_unique = self._condition < GLMNET_CONDITION or (self.is_wide and self._is_continuous)
        return is_enough and is_unique and all(np.ptp(each.y) > 0 for each in self._training)

    @property
    def _is_continuous(self) -> bool:
        Z = self.result.data.Z
        is_distinct = np.sum(np.abs(Z.T @ Z) > 0.999 * self.fit.n) == Z.shape[1]
        return bool(is_distinct) and all(len(np.unique(column)) > self.fit.n / 2 for column in Z.T)

    @property
    def _digits(self) -> int:
        return min(self.checked_digits - 1, 6 if self.is_plain else 4)

    @cached_property
    def asked_fit(self) -> Lasso:
        """The lasso for the exercises, at a round penalty that keeps some slope.

        It needs no folds, so a homework runs no code.
        """
        return lasso(self.fit, float(f"{self._unvalidated.largest / 3:.2g}"))

    @cached_property
    def asked_slopes(self) -> list[SimpleNamespace]:
        """The soft threshold of the column that pulls hardest and, if there is another, of the weakest."""
        fit, penalty = self.asked_fit, self.asked_fit.penalty
        pulls = (fit.data.y - fit.data.Z @ fit.slopes) @ fit.data.Z / self.fit.n + fit.slopes
        order = np.argsort(-np.abs(pulls), kind="stable")
        ends = zip(("strongest", "weakest"), [order[0], order[-1]][: len(order)], strict=False)

        def shrunk(pull: float) -> float:
            return float(np.sign(pull) * max(abs(pull) - penalty, 0) + 0.0)

        return [
            SimpleNamespace(
                name=name, j=j, column=fit.names[j + 1], slope=solved(fit.slopes[j], shrunk, pull=pulls[j])
            )
            for name, j in ends
        ]

    @property
    def asked_tolerance(self) -> float:
        """One absolute tolerance for all the slopes that are asked for, since one of them may be 0."""
        return float(np.abs(self.asked_fit.slopes).max()) / 100

    @cached_property
    def asked_in_units(self) -> SimpleNamespace:
        fit, j = self.asked_fit, self.asked_slopes[0].j
        given = {"slope": fit.slopes[j], "scale": fit.data.scales[j]}
        return solved(fit.coef.iloc[j + 1], lambda slope, scale: slope / scale, **given)

    def check_descent(self) -> Checks:
        yield Close("lambdas", self.result.penalties, digits=self._digits)
        yield Close("path", self.result.scaled_path, self.slope_scale, self._digits)

    def check_cross_validation(self) -> Checks:
        result = self.result
        yield Close("cv_error", result.cv_error, float(result.cv_error.max()), self._digits)
        yield Close("cv_se", result.cv_std_error, float(result.cv_error.max()), self._digits)
        yield Close("lambda_min", result.best_penalty, digits=self._digits)
        yield Close("lambda_1se", result.one_se_penalty, digits=self._digits)

    def check_coefficients(self) -> Checks:
        yield from self.check_least_squares()
        yield Close("beta_lasso", self.result.coef, self.beta_scale, self._digits)

    def check_library(self) -> Checks:
        result, digits = self.result, min(self._digits, 3 if self.language == "r" else 6)
        if self.language == "r" and self.library_chooses:
            yield Close("lasso_fit$cvm", result.cv_error, float(result.cv_error.max()), digits)
            # Where the errors are all but tied, glmnet may settle on a neighbouring penalty.
            result = lasso(self.fit, float(self.value("library", "lasso_fit$lambda.min")))
        yield Prints("the library's lasso", [result.coef], scale=[self.beta_scale], digits=digits)

    def check_plot(self) -> Checks:
        yield Equal("named", np.add(self.named, self.language == "r"))

"""What a lesson needs in order to follow a model's `vcov` or instruments."""

from functools import cached_property
from typing import Any

import numpy as np

from reportgen.errors import ReportError
from reportgen.lessons.facts import F, Facts
from reportgen.lessons.subject import refuse
from reportgen.stats import Fit, Hypothesis
from reportgen.stats.econometrics.first_stage import first_stage_test
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.instrumental import InstrumentalFit
from reportgen.stats.fitting.sandwich import clusters_of

# Staiger and Stock's rule of thumb for the first-stage F.
STRONG = 10


class ErrorFacts(Facts[F]):
    @property
    def by_wald(self) -> bool:
        """Whether tests come from the covariance matrix of the estimates, and not from sums of squares."""
        return self.fit.tests_by_wald

    @property
    def has_few_clusters(self) -> bool:
        return 0 < (self.fit.clusters or 0) < 30

    @cached_property
    def of_single_clusters(self) -> list[str]:
        """The slopes that fit a cluster by itself. Its residuals cancel, which fools the sandwich."""
        fit = self.fit
        if not (fit.clusters and fit.vcov):
            return []
        X, clusters = self.design.X[:, fit.kept], clusters_of(self.design, fit.vcov.cluster)
        firsts = X[np.unique(clusters, return_index=True)[1]]
        constant = np.all(np.isclose(X, firsts[clusters], 1e-9, 0), axis=0)
        fits_each = constant.sum() >= fit.clusters  # independent columns, so they span the clusters
        return [
            fit.names[j]
            for j in self.slopes
            if (fits_each and constant[j]) or np.ptp(clusters[X[:, j] != 0]) == 0
        ]

    @property
    def sound_slopes(self) -> list[str]:
        """The slopes whose standard errors can be trusted."""
        names = self.fit.names[self.intercept :]
        return [name for name in names if name not in self.of_single_clusters and self.fit.std_error[name]]

    @property
    def errorless(self) -> list[str]:
        """The coefficients whose sandwich variance is 0, as when one rests on a single row or cluster."""
        return [name for name in self.fit.names if self.fit.vcov and not self.fit.std_error[name]]

    def single_clusters_in(self, test: Hypothesis) -> list[str]:
        """The slopes in `of_single_clusters` that the test is about."""
        L, names = test.L, self.fit.names
        return [name for name in self.of_single_clusters if L is not None and L[:, names.index(name)].any()]

    @property
    def endogenous_names(self) -> list[str]:
        return list(self.fit.endogenous) if isinstance(self.fit, InstrumentalFit) else []

    @cached_property
    def strengths(self) -> list[Hypothesis]:
        """The first-stage test of each endogenous column.

        It uses the model's `vcov` unless that cannot test the instruments, as with too few clusters.
        """
        try:
            return [first_stage_test(self.fit, name) for name in self.endogenous_names]
        except ReportError:
            return [first_stage_test(self.fit.with_vcov(None), name) for name in self.endogenous_names]

    @property
    def weak(self) -> list[str]:
        """The endogenous columns whose instruments are weak."""
        pairs = zip(self.endogenous_names, self.strengths, strict=True)
        return [name for name, test in pairs if test.statistic < STRONG]

    @property
    def allows_for_correlation(self) -> bool:
        vcov = self.fit.vcov
        return bool(vcov and (vcov.cluster or vcov.lags))

    @property
    def regressors_tex(self) -> str:
        return r"\hat{\X}" if self.fit.instrumented else r"\X"

    @property
    def library_subject(self) -> Fit:
        """The fit that the library part shows."""
        return self.fit

    @property
    def r_packages(self) -> list[str]:
        """The R packages that the library part needs."""
        fit = self.library_subject
        return ["AER"] * fit.instrumented + ["sandwich", "lmtest"] * bool(fit.vcov)

    @cached_property
    def library_fault(self) -> str:
        """Why the usual calls cannot show this model, or nothing if they can."""
        fit = self.library_subject
        if self.statsmodels and not self.code_of(fit).statsmodels.is_possible:
            return f"statsmodels has no {fit.vcov} errors for this kind of model"
        if self.language != "r":
            return ""
        if absent := [name for name in self.r_packages if not self.r_has(name)]:
            return f"it needs R packages that are not installed: {', '.join(absent)}"
        if fit.instrumented and self.has_offset:
            return "AER::ivreg() leaves an offset in its residuals"
        return ""

    @property
    def has_library(self) -> bool:
        return not self.library_fault

    def offers_library(self, by_hand: bool) -> bool:
        """Whether there is a library part. It may be left out only where the page has the result by hand."""
        return self.has_library or not by_hand

    def require_library(self) -> str:
        if self.library_fault:
            refuse(
                f"the library part cannot be shown: {self.library_fault}",
                "Install what is missing, or show the by-hand parts, which need no library.",
            )
        return ""

    @property
    def library_digits(self) -> int | None:
        """The digits to check in a library's robust errors.

        Libraries multiply a sandwich out as written, which costs digits when X is ill-conditioned.
        """
        return max(1, 16 - self.precision.lost(self.fit.condition**3)) if self.library_subject.vcov else None

    def lost_in_sandwich(self, L: Array, fit: Fit | None = None) -> int:
        """The digits that it may cost to form the covariance matrix of Lβ̂ from that of β̂, and invert it."""
        fit = fit or self.fit
        if not fit.tests_by_wald:
            return 0
        errors = np.fmax(fit.std_error_of(np.eye(fit.rank)), np.sqrt(fit.dispersion * np.diag(fit.V)))
        sizes = np.abs(L) @ errors
        least = np.linalg.eigvalsh(fit.covariance_of(L) / np.outer(sizes, sizes))[0]
        # The page's digits already allow for some cancellation.
        return max(0, self.precision.lost(1 / max(least, 1e-16)) - (14 - self.precision.digits))

    def table_values(self, fit: Fit) -> tuple[list[Any], list[Any], list[Any]]:
        """The values, p-values and scales of a library's table of coefficients, as `Prints` takes them."""
        kept = list(fit.kept)
        values = [fit.beta, fit.std_error.iloc[kept], fit.statistic.iloc[kept]]
        return values, [fit.p_value], [self.precision.beta_scale, 0, 1]

"""Models side by side, ranked by information criteria."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.choosing.library_fits import library_digits, library_fit, statsmodels_has_aic
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.generalized.irls_route import deviance_scale
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse, refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import in_hundredths, solved_in_hundredths
from reportgen.stats import Fit, GeneralizedFit, LinearFit
from reportgen.stats.choosing.search import NEARLY_AS_GOOD, require_aic
from reportgen.stats.fitting.precision import precision_of
from reportgen.stats.inference.nesting import on_shared_rows

BASELINE = "intercept only"
MOST_ASKED = 3


def obstacle(a: Fit, b: Fit) -> str | None:
    """What keeps two models' likelihoods from being compared, if anything."""
    one, two = a.design, b.design
    same = {
        "data": one.data is two.data,
        "response": one.response == two.response,
        "family": a.family == b.family,
        "subset": one.subset_text == two.subset_text,
        "weights": one.weights_text == two.weights_text,
    }
    return next((what for what, agrees in same.items() if not agrees), None)


def _intercept_only(fit: Fit) -> Fit:
    design = replace(fit.design, parsed=replace(fit.design.parsed, intercept=True))
    return fit.refit(design.with_terms([]))


@dataclass(frozen=True)
class Ranking:
    """The models from best to worst by one criterion."""

    order: list[str]
    behind: dict[str, float]

    @property
    def best(self) -> str:
        return self.order[0]

    @property
    def second(self) -> str:
        return self.order[1]

    @property
    def lead(self) -> float:
        return self.behind[self.second]

    @property
    def close(self) -> list[str]:
        """The best, and the others that are about as good."""
        return [name for name in self.order if self.behind[name] < NEARLY_AS_GOOD]


def side_by_side(models: Mapping[str, Fit]) -> tuple[dict[str, Fit], bool]:
    """The models on the rows that all can use, and whether any was refitted.

    A lone one is joined by the model with only an intercept.
    """
    shared, refitted = on_shared_rows(list(models.values()), any_link=True)
    fits = dict(zip(models, shared, strict=True))
    if len(fits) == 1:
        fits = {"baseline" if BASELINE in fits else BASELINE: _intercept_only(shared[0]), **fits}
    return fits, refitted


class Compare(Facts[Fit]):
    models = Option[list[str] | None]()

    @cached_property
    def _given(self) -> dict[str, Fit]:
        alike = [
            name
            for name, fit in self.situation.models.items()
            if not (obstacle(self.fit, fit) or fit.vcov or fit.instrumented)
        ]
        names = [str(self.model), *self.models] if self.models else alike
        return {name: self.use_model(name) for name in names}

    def require(self) -> None:
        for name, fit in self._given.items():
            if what := obstacle(self.fit, fit):
                refuse(
                    f"'{self.model}' and '{name}' differ in their {what}, so AIC cannot compare them",
                    f"Give both the same {what}, leave one out of 'models', or use 'regression-table'.",
                )
        if len(self._given) == 1 and not self.fit.df_model:
            reason = f"the model '{self.model}' has no predictor, and there is no other to compare it with"
            refuse(reason, "Add a model of the same response.")
        with refusing():
            for fit in self.fits.values():
                require_aic(fit)

    @cached_property
    def _side_by_side(self) -> tuple[dict[str, Fit], bool]:
        return side_by_side(self._given)

    @property
    def fits(self) -> dict[str, Fit]:
        return self._side_by_side[0]

    @property
    def ignores_overdispersion(self) -> bool:
        """Whether the lesson's own model fits most closely, and is still overdispersed."""
        if self.linear or any(fit.deviance < self.fit.deviance for fit in self.fits.values()):
            return False
        return GeneralizedFacts(self.situation).ignores_overdispersion

    @property
    def refitted(self) -> bool:
        return self._side_by_side[1]

    @property
    def first(self) -> Fit:
        return next(iter(self.fits.values()))

    @property
    def all_linear(self) -> bool:
        return all(self._column("linear"))

    @property
    def links_differ(self) -> bool:
        return len(set(self._column("link"))) > 1

    @property
    def has_adjusted(self) -> bool:
        """Whether every model has an R², and each is a share of the same sum of squares about the mean."""
        designs = [fit.design for fit in self.fits.values()]
        return self.all_linear and all(design.intercept and design.offset is None for design in designs)

    @property
    def bic_charge(self) -> float:
        return float(np.log(self.first.n))

    def _column(self, attribute: str) -> list[float]:
        return [getattr(fit, attribute) for fit in self.fits.values()]

    def _ranking(self, criterion: str) -> Ranking:
        """The models from best to worst by one criterion.

        Models that differ only by rounding keep their order.
        """
        values = self._column(criterion)
        behind = {name: round(value - min(values), 8) for name, value in zip(self.fits, values, strict=True)}
        return Ranking(sorted(behind, key=behind.__getitem__), behind)

    @property
    def aic(self) -> Ranking:
        return self._ranking("aic")

    @property
    def bic(self) -> Ranking:
        return self._ranking("bic")

    @property
    def bic_picks_fewer(self) -> bool:
        return self.fits[self.bic.best].parameters < self.fits[self.aic.best].parameters

    @property
    def example(self) -> str:
        return list(self.fits)[-1]

    @cached_property
    def example_aic(self) -> SimpleNamespace:
        fit = self.fits[self.example]
        digits = min(self._digits, max(5, len(str(int(abs(fit.aic)))) + 1))
        return worked(
            lambda misfit, m: misfit + 2 * m, digits, misfit=-2 * fit.log_likelihood, m=fit.parameters
        )

    @cached_property
    def asked_models(self) -> list[SimpleNamespace]:
        """The first few, each with its criteria to two decimal places."""
        fits = dict(list(self.fits.items())[:MOST_ASKED])
        least = min(fit.aic for fit in fits.values())

        def criterion(fit: Fit, expected: float, charge: float) -> SimpleNamespace:
            given = {"misfit": in_hundredths(-2 * fit.log_likelihood), "m": fit.parameters}
            return solved_in_hundredths(expected, lambda misfit, m: misfit + m * charge, **given)

        return [
            SimpleNamespace(
                name=name,
                aic_name=f"aic-{place}",
                bic_name=f"bic-{place}",
                formula=fit.design.formula,
                link=fit.link,
                aic=criterion(fit, fit.aic, 2),
                bic=criterion(fit, fit.bic, self.bic_charge),
                is_best=fit.aic - least < 1e-6,
            )
            for place, (name, fit) in enumerate(fits.items(), 1)
        ]

    @property
    def has_library(self) -> bool:
        if self.language == "r":  # its BIC() counts a generalized model's rows of weight 0
            return all(fit.linear or not fit.design.zero_weight_rows for fit in self.fits.values())
        return not self.statsmodels or all(map(statsmodels_has_aic, self.fits.values()))

    @property
    def fitting(self) -> str:
        entry = "fits[[{}]]" if self.language == "r" else "fits[{}]"
        return "\n".join(
            library_fit(self, fit, entry.format(literal(name, self.language)))
            for name, fit in self.fits.items()
        )

    @property
    def likelihood_needs_rows(self) -> bool:
        """Whether −2ℓ depends on more than the deviance and the number of rows."""
        return self.weighted or not (self.fit.family == "gaussian" or self.fit.family.of_trials)

    @property
    def _digits(self) -> int:
        return min(map(library_digits, self.fits.values()))

    @property
    def _scale(self) -> float:
        first = self.first
        return max(first.n, 100 * deviance_scale(first) if isinstance(first, GeneralizedFit) else 0)

    def check_criteria(self) -> Checks:
        yield Equal("m", self._column("parameters"))
        scale = 0 if self.all_linear else self._scale / self.first.n
        yield Close("deviances", self._column("deviance"), scale, self._digits)
        for name in "AIC", "BIC":
            yield Close(f'criteria["{name}"]', self._column(name.lower()), self._scale, self._digits)
        if self.has_adjusted:
            yield Close('criteria["adj_R2"]', self._column("adj_r_squared"), 1, self._digits)

    def check_library(self) -> Checks:
        uncounted = self.statsmodels and isinstance(self.first, LinearFit)  # it does not count σ²
        aic, bic = np.array(self._column("aic")), np.array(self._column("bic"))
        values = [aic - 2 * uncounted, bic - self.bic_charge * uncounted]
        yield Prints("the library's AIC and BIC", values, scale=self._scale, digits=self._digits)

    def check_coefficients(self) -> Checks:
        scales = [precision_of(fit).beta_scale for fit in self.fits.values()]
        digits = self._digits if self.all_linear else min(self._digits, 3)
        yield Prints("the coefficients", self._column("beta"), scale=scales, digits=digits)

    def check_plot(self) -> Checks:
        behind = [list(ranking.behind.values()) for ranking in (self.aic, self.bic)]
        yield Close("excess", np.transpose(behind), self._scale + abs(self.first.aic), self._digits - 1)

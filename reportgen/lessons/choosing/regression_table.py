"""Any models side by side, as a paper prints them."""

import re
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.codegen.wrapping import wrapped
from reportgen.expressions import python_string
from reportgen.lessons.checking.checks import Checks, Close, Prints, PValue
from reportgen.lessons.choosing.library_fits import library_digits, library_fit, statsmodels_has_aic
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Fit
from reportgen.stats.formula.design import ModelTerm
from reportgen.stats.printing.regression_table import MEASURES, STARS, descriptions, measures_of

_R_MEASURES = {
    "n": "nobs({})",
    "R²": "summary({})$r.squared",
    "Adjusted R²": "summary({})$adj.r.squared",
    "Residual SE": "summary({})$sigma",
    "Deviance": "deviance({})",
    "AIC": "AIC({})",
}
_STATSMODELS_MEASURES = {
    "n": "int({}.nobs)",
    "R²": "{}.rsquared",
    "Adjusted R²": "{}.rsquared_adj",
    "Residual SE": "{}.scale**0.5",
    "Deviance": "{}.deviance",
    "AIC": "{}.aic",
}
_POWERS = {"2": "squared", "3": "cubed"}


class RegressionTable(Facts[Fit]):
    models = Option[list[str] | None]()
    stars = Option[bool]()
    error_digits = Option[int]()
    levels = STARS

    def require(self) -> None:
        for name, fit in self.fits.items():
            if fit.perfect or not (fit.std_error.dropna() > 0).all():
                reason = f"the model '{name}' has no standard error for some coefficient"
                refuse(reason, "Leave it out of 'models', or give it fewer terms.")
            if self.statsmodels and not self.code_of(fit).statsmodels.is_possible:
                reason = f"statsmodels' usual calls cannot give the standard errors of the model '{name}'"
                refuse(reason, "Leave it out of 'models', or set `library: reportgen`.")

    @cached_property
    def fits(self) -> dict[str, Fit]:
        names = [str(self.model), *self.models] if self.models else self.situation.models
        return {name: self.use_model(name) for name in names}

    # Words for the names

    @cached_property
    def _foreign(self) -> set[str]:
        """The variables of models on other tables, to which these labels need not apply."""
        designs = [
            fit.design for name, fit in self.fits.items() if self.situation.sources[name] != self.source
        ]
        return {label for design in designs for label in (design.response, *design.variables)}

    def _words(self, expression: str) -> str:
        if expression in self._foreign:
            return expression
        power = re.fullmatch(r"I\((.+)\^([23])\)", expression)
        if power and self.naming.axis(power[1]) != power[1]:
            return f"{self.naming.without_unit(power[1])} {_POWERS[power[2]]}"
        return self.naming.axis(expression)

    def _label(self, fit: Fit, term: ModelTerm, name: str) -> str:
        """A level follows its factor after a colon, and the parts of an interaction are joined by ×."""
        found = re.fullmatch(":".join(f"{re.escape(label)}(.*)" for label in term.variables), name)
        if not found:
            return name
        pieces = []
        for label, suffix in zip(term.variables, found.groups(), strict=True):
            words = re.sub(r"^factor\((\w+)\)$", r"\1", self._words(label))
            is_level = fit.design.variables[label].kind == "factor" and fit.design.contrasts == "treatment"
            pieces.append(f"{words}: {suffix}" if is_level else f"{words} {suffix}" if suffix else words)
        return " × ".join(pieces)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels of the coefficients and responses that have better words than their names.

        No label is used twice.
        """
        labels = {
            fit.design.names[j]: self._label(fit, term, fit.design.names[j])
            for fit in self.fits.values()
            for term in fit.design.terms
            for j in term.columns
            if j in fit.kept
        }
        taken = list(labels.values())
        labels = {name: label for name, label in labels.items() if taken.count(label) == 1}
        responses = {fit.design.response: self._words(fit.design.response) for fit in self.fits.values()}
        return {name: label for name, label in (responses | labels).items() if label != name}

    # What to tell the reader

    def _differ(self, values: list[object]) -> bool:
        return len(set(values)) > 1

    @property
    def scales_differ(self) -> bool:
        """Whether the models' coefficients are in different units."""
        return self._differ([(fit.design.response, fit.link) for fit in self.fits.values()])

    @property
    def rows_differ(self) -> bool:
        return self._differ([(id(fit.design.data), fit.design.rows.tobytes()) for fit in self.fits.values()])

    @property
    def has_reference_levels(self) -> bool:
        designs = [fit.design for fit in self.fits.values() if fit.design.contrasts == "treatment"]
        return any(any(term.contrasted) for design in designs for term in design.terms)

    @property
    def ignores_overdispersion(self) -> bool:
        """Whether the lesson's own model is in the table, and is overdispersed."""
        is_listed = not self.linear and self.model in self.fits
        return is_listed and GeneralizedFacts(self.situation).ignores_overdispersion

    @cached_property
    def entry(self) -> SimpleNamespace:
        """The entry that the lesson works through: the first slope of the last model on its table."""
        model = [name for name in self.fits if self.situation.sources[name] == self.source][-1]
        fit = self.fits[model]
        position = min(int(fit.design.intercept), fit.rank - 1)
        name = fit.names[position]
        estimate, error = float(fit.coef[name]), float(fit.std_error[name])
        ratio = worked(lambda estimate, error: estimate / error, 3, estimate=estimate, error=error)
        p_value, margin = float(fit.p_value[name]), -fit.quantile(self.alpha / 2) * error
        return SimpleNamespace(
            model=model,
            fit=fit,
            position=position,
            name=name,
            ratio=ratio,
            p_value=p_value,
            stars=sum(p_value < level for level in STARS),
            low=estimate - margin,
            high=estimate + margin,
        )

    @property
    def level(self) -> float:
        return 1 - self.alpha

    @cached_property
    def asked_ratio(self) -> SimpleNamespace:
        fit, name = self.entry.fit, self.entry.name
        given = {"estimate": fit.coef[name], "error": fit.std_error[name]}
        return solved(fit.statistic[name], lambda estimate, error: estimate / error, **given)

    @property
    def critical_values(self) -> list[float]:
        """The critical values for one, two and three stars."""
        return sorted(-self.entry.fit.quantile(level / 2) for level in STARS)

    # Code

    def fit_named(self, name: str) -> str:
        return ("fits[[{}]]" if self.language == "r" else "fits[{}]").format(python_string(name))

    @property
    def fitting(self) -> str:
        sources = self.situation.sources
        return "\n".join(
            library_fit(self, fit, self.fit_named(name), sources[name]) for name, fit in self.fits.items()
        )

    def covariance(self, name: str) -> str:
        return self.code_of(self.fits[name], self.situation.sources[name]).r_vcov(self.fit_named(name))

    def degrees(self, name: str) -> str:
        """Code for the degrees of freedom of that model's tests."""
        return literal(self.fits[name].df_test, self.language)

    def _mapping(self, codes: dict[str, str]) -> str:
        if self.language == "r":
            return wrapped(
                "c(", [f"{python_string(key)} = {code}" for key, code in codes.items()], ")", fill=True
            )
        return wrapped("{", [f"{python_string(key)}: {code}" for key, code in codes.items()], "}", fill=True)

    @property
    def labels_code(self) -> str:
        return self._mapping({name: python_string(label) for name, label in self.labels.items()})

    def _measures(self, fit: Fit) -> list[str]:
        lacks_aic = self.statsmodels and not statsmodels_has_aic(fit)
        return [label for label in measures_of(fit) if not (label == "AIC" and lacks_aic)]

    def measures_code(self, name: str) -> str:
        calls = _R_MEASURES if self.language == "r" else _STATSMODELS_MEASURES
        return self._mapping(
            {label: calls[label].format("each") for label in self._measures(self.fits[name])}
        )

    @property
    def formats_code(self) -> str:
        used = {label for fit in self.fits.values() for label in self._measures(fit)}
        return self._mapping(
            {label: f'"%{style}"' for label, (_, style) in MEASURES.items() if label in used}
        )

    @property
    def described(self) -> dict[str, list[str]]:
        return descriptions(self.fits, self.labels)

    def statsmodels_names(self, name: str) -> list[str]:
        """Our names for that model's coefficients, in statsmodels' order."""
        fit = self.fits[name]
        return [fit.names[j] for j in self._order(name)]

    def _order(self, name: str) -> list[int]:
        fit = self.fits[name]
        if not self.statsmodels:
            return list(range(fit.rank))
        return self.code_of(fit, self.situation.sources[name]).statsmodels.order

    @property
    def entry_position(self) -> str:
        return self.at(self._order(self.entry.model).index(self.entry.position))

    # Checks

    def _digits(self, fit: Fit) -> int:
        """The digits to check in a library's fit. Libraries stop iterating sooner than the engine."""
        return library_digits(fit) if fit.linear else 2

    def _check_numbers(self, name: str, fit: Fit) -> Checks:
        order, digits, key = self._order(name), self._digits(fit), python_string(name)
        errors = fit.std_error.dropna().to_numpy()[order]
        column = f"columns[[{key}]]$" if self.language == "r" else f"columns[{key}]."
        yield Close(f"{column}estimate", fit.beta[order], errors, digits)
        yield Close(f"{column}std_error", errors, digits=digits)
        yield PValue(f"{column}p_value", [fit.log_p(ratio) for ratio in fit.beta[order] / errors], digits, 1)

    def check_table(self) -> Checks:
        fits = self.fits.values()
        if self.language == "r" or self.statsmodels:
            for name, fit in self.fits.items():
                yield from self._check_numbers(name, fit)
        measures = [getattr(fit, MEASURES[label][0]) for fit in fits for label in self._measures(fit)]
        errors = np.concatenate([fit.std_error.dropna() for fit in fits])
        values = [np.concatenate([fit.beta for fit in fits]), errors, measures]
        yield Prints("the table", values, scale=[errors, 0, 0], digits=min(map(self._digits, fits)))

    def check_entry(self) -> Checks:
        entry = self.entry
        fit, digits = entry.fit, self._digits(entry.fit)
        error, ratio = float(fit.std_error[entry.name]), float(fit.statistic[entry.name])
        yield Close("estimate", fit.coef[entry.name], error, digits)
        yield Close("std_error", error, digits=digits)
        yield Close("ratio", ratio, 1, digits)
        yield PValue("p_value", fit.log_p(ratio), digits, 1)

"""What the lessons on intervals share."""

from functools import cached_property

from reportgen.codegen.literals import literal
from reportgen.lessons.facts import F, Facts
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.stats.effects import Effects
from reportgen.stats.inference.intervals import confidence_level, digits_apart


class IntervalFacts(Facts[F]):
    digits_apart = staticmethod(digits_apart)

    @cached_property
    def level(self) -> float:
        return confidence_level(self.options["level"], self.alpha)

    @property
    def miss_rate(self) -> float:
        return round(1 - self.level, 15)

    @cached_property
    def effects(self) -> Effects:
        return self.situation.effects_of(self.fit, self.level)

    @property
    def is_classical(self) -> bool:
        """Whether the fit is least squares with the usual standard errors, whose intervals are exact if
        errors are normal.
        """
        return self.linear and not self.fit.vcov

    @property
    def star(self) -> str:
        """The critical value in a formula."""
        return f"{self.fit.letter}^*"

    @property
    def critical(self) -> str:
        """The name of the variable that holds the critical value in the page's code."""
        return f"{self.fit.letter}_star"

    def quantile_code(self, p: str, df: str = "") -> str:
        if self.uses_t:
            return f"{'qt' if self.language == 'r' else 'stats.t.ppf'}({p}, {df or self.df_code})"
        return f"{'qnorm' if self.language == 'r' else 'stats.norm.ppf'}({p})"

    @property
    def level_argument(self) -> str:
        """What follows the other arguments of a library's call."""
        if self.level == 0.95:
            return ""
        if self.statsmodels:
            return f"alpha={literal(self.miss_rate, 'python')}"
        return f"level{' = ' if self.language == 'r' else '='}{literal(self.level, self.language)}"

    @property
    def variance_stage(self) -> str:
        return self.route("variance") if self.is_classical else "covariance"

    @cached_property
    def generalized(self) -> GeneralizedFacts:
        return GeneralizedFacts(self.situation)

    @property
    def ignores_overdispersion(self) -> bool:
        return not self.linear and self.generalized.ignores_overdispersion

    @property
    def library_finds_the_fit(self) -> bool:
        return self.linear or self.generalized.library_agrees

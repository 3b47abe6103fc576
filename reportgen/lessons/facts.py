"""What every lesson knows about its document and its model. A lesson's own class adds to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

import numpy as np

from reportgen.codegen.families import FamilyCode, family_code
from reportgen.codegen.literals import literal
from reportgen.codegen.model_code import ModelCode
from reportgen.codegen.printing import show_code, show_p_code
from reportgen.document.catalog import Lesson
from reportgen.errors import ReportError
from reportgen.expressions import Name, tex_text, to_tex
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.generalized.irls_route import IrlsRoute, simplest_route
from reportgen.lessons.situation import Situation
from reportgen.lessons.writing.filters import markdown_text
from reportgen.lessons.writing.naming import Naming
from reportgen.lessons.writing.notation import counts_intercept_apart
from reportgen.stats import Design, Fit, GeneralizedFit
from reportgen.stats.effects import Effects
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.precision import ENOUGH_DIGITS, Precision, precision_of

F = TypeVar("F", bound=Fit)
T = TypeVar("T")


class Option(Generic[T]):
    """Declares an option of lesson.yaml as a typed attribute: `rows = Option[int]()`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = name.rstrip("_").replace("_", "-")

    def __get__(self, facts: "Facts[Any]", owner: type | None = None) -> T:
        return cast(T, self if facts is None else facts.options[self._key])


class Facts(Generic[F]):
    """What a lesson's templates can ask about the document and the model.

    Each attribute is a name in the lesson's text and code. A method `check_NAME` checks the chunk NAME.
    """

    def __init__(self, situation: Situation) -> None:
        settings, subject = situation.settings, situation.subject
        self.situation = situation
        self.options = situation.options
        self.language = settings.language
        self.alpha, self.seed, self.notation = settings.alpha, settings.seed, settings.notation
        self.RSS, self.RegSS = self.notation.residual_ss, self.notation.regression_ss
        self.TSS = self.notation.total_ss
        self.statsmodels = settings.library == "statsmodels" and self.language == "python"
        self.uses_our_library = self.language == "python" and not self.statsmodels
        self.dataset, self.source, self.simulated = situation.dataset, situation.source, situation.simulated
        self.naming = Naming(self.dataset.labels)
        self.observation, self.observations = map(markdown_text, self.dataset.observation)
        self.model, self.hypothesis, self.h = subject.model, subject.hypothesis, subject.test
        self.has_model = subject.fit is not None
        self.fit = cast(F, subject.fit)  # None only in a lesson whose model is optional
        self.use_model = situation.use_model

    def require(self) -> None:
        """Call `refuse` if the lesson cannot apply to this model or these options."""

    def value(self, chunk: str, expression: str) -> Any:
        """A number or an array that the code has computed by the end of `chunk`."""
        return self.situation.computed(chunk, expression)

    def r_has(self, package: str) -> bool:
        """Whether the lesson is in R, and R has this package."""
        return self.language == "r" and self.situation.r_has(package)

    @property
    def quoted(self) -> list[str]:
        """Text from the data that the code's output quotes. A number within it is not a result to check."""
        return []

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def linear(self) -> bool:
        return self.fit.linear

    @property
    def uses_t(self) -> bool:
        return self.fit.letter == "t"

    @property
    def df_test(self) -> int:
        return int(self.fit.df_test)

    @property
    def df_code(self) -> str:
        """Code for the degrees of freedom of a test, after the stage `covariance`."""
        return "G - 1" if self.fit.clusters else "df_residual"

    @property
    def intercept(self) -> bool:
        return self.design.intercept

    @property
    def weighted(self) -> bool:
        return self.design.weights is not None

    @property
    def has_offset(self) -> bool:
        return self.design.offset is not None

    @property
    def response(self) -> str:
        node = self.design.response_node
        return node.name if isinstance(node, Name) else self.design.response

    @property
    def response_tex(self) -> str:
        return to_tex(self.design.response_node)

    @property
    def slopes(self) -> list[int]:
        """The positions of the slopes in `fit.names`."""
        return list(range(self.intercept, self.fit.rank))

    def _has_one_variable(self, kind: str) -> bool:
        kinds = [variable.kind for variable in self.design.variables.values()]
        return self.linear and self.intercept and kinds == [kind] and self.fit.rank > 1

    @property
    def is_line(self) -> bool:
        """Whether this is a linear model with an intercept and one numeric predictor."""
        return self._has_one_variable("numeric")

    @property
    def is_one_way(self) -> bool:
        """Whether this is a linear model with an intercept and one factor."""
        return self._has_one_variable("factor")

    def in_group_means(self, multipliers: Array) -> Array:
        """With one factor, a combination of the coefficients as one of the groups' means."""
        (factor,) = self.design.variables.values()
        firsts = np.unique(factor.values, return_index=True)[1]
        rows = self.design.X[firsts][:, list(self.fit.kept)]
        return np.linalg.solve(rows.T, multipliers).round(14).astype(float) + 0.0

    @property
    def by_sums(self) -> bool:
        """Whether the course does without matrices, and this model allows it."""
        plain = self.has_model and not (
            self.weighted or self.has_offset or self.fit.vcov or self.fit.instrumented
        )
        return not self.notation.matrices and plain and (self.is_line or self.is_one_way)

    def route(self, stage: str) -> str:
        """The stage `residuals`, `totals` or `variance`, or its twin that uses sums and means."""
        return f"sums-{stage}" if self.by_sums else stage

    @property
    def b0(self) -> str:
        """The variable that holds the intercept in the stage `line`."""
        return "b0" if self.notation.estimates == "b" else "intercept"

    @property
    def b1(self) -> str:
        return "b1" if self.notation.estimates == "b" else "slope"

    @property
    def sigma(self) -> str:
        """Code for the estimate of σ, after the stage `route("variance")`."""
        spellings = {"s": "s", "MSE": "sqrt(MSE)" if self.language == "r" else "np.sqrt(MSE)"}
        return spellings.get(self.notation.error_variance, "sigma_hat") if self.by_sums else "sigma_hat"

    @cached_property
    def effects(self) -> Effects:
        """What each variable does to the response."""
        return self.situation.effects_of(self.fit, round(1 - self.alpha, 15))

    def reading(self, variable: str) -> Reading:
        """What `describe`, in _shared/effects.md.jinja, says about one of `effects.variables`."""
        return Reading(self.effects, variable)

    @cached_property
    def precision(self) -> Precision:
        found = precision_of(self.fit)
        # The code for sums and means does not take out a large mean first.
        return replace(found, digits=found.uncentred_digits) if self.by_sums and found.centred else found

    @property
    def digits(self) -> int:
        """How many digits the code prints."""
        wanted = self.situation.settings.digits
        return min(wanted, self.precision.digits) if self.has_model else wanted

    @property
    def shortcuts(self) -> bool:
        """Whether formulas that subtract from y'y keep the digits that are printed."""
        return self.precision.shortcut_digits >= max(self.digits, ENOUGH_DIGITS)

    @property
    def apart(self) -> bool:
        """Whether the model has p + 1 coefficients, and not p."""
        return counts_intercept_apart(self.notation, self.intercept)

    @property
    def k(self) -> str:
        """Code for the number of coefficients."""
        return "(p + 1)" if self.apart else "p"

    @property
    def y(self) -> str:
        """The variable that the estimates are computed from."""
        return "y_c" if self.precision.centred else "y"

    @property
    def regressors(self) -> str:
        """The matrix that least squares is run on: with instruments, the first stage's fitted X."""
        return "X_hat" if self.fit.instrumented else "X"

    def beta(self, j: int, hat: bool = False) -> str:
        return (r"\hat\beta" if hat else r"\beta") + f"_{{{j + (not self.intercept)}}}"

    def column_tex(self, name: str) -> str:
        """A column of X in a formula: nothing for the intercept, mathematics for plain numeric terms."""
        design = self.design
        if design.intercept and name == design.names[0]:
            return ""
        term = next((term for term in design.terms if term.label == name), None)
        if term and all(design.variables[label].kind == "numeric" for label in term.variables):
            return r" \cdot ".join(to_tex(design.variables[label].node) for label in term.variables)
        return rf"\text{{{tex_text(name)}}}"

    @cached_property
    def model_code(self) -> ModelCode:
        return self.code_of(self.fit)

    @property
    def family_name(self) -> str:
        """The family as a sentence spells it, such as "quasi-Poisson"."""
        name = re.sub("^quasi", "quasi-", self.fit.family)
        return re.sub("poisson|gaussian", lambda found: found[0].capitalize(), name)

    @cached_property
    def family_code(self) -> FamilyCode:
        """The link, mean, variance and deviance of the model, as expressions in the lesson's language."""
        return family_code(self.fit, self.language)

    @cached_property
    def family_tex(self) -> FamilyCode:
        """The link, mean, variance and deviance of the model, as TeX."""
        return family_code(self.fit, "tex")

    @cached_property
    def irls_route(self) -> IrlsRoute:
        """The form that the stage `irls` takes for this generalized model."""
        return simplest_route(cast(GeneralizedFit, self.fit))

    def code_of(self, fit: Fit, source: str = "") -> ModelCode:
        """Code about another model, by default on the same table."""
        return ModelCode(fit, self.language, source or self.source, self.statsmodels)

    def show(self, *expressions: str | Mapping[str, str], digits: int | None = None) -> str:
        """One statement that prints numbers, each under its expression or, from a mapping, under a label."""
        return show_code(expressions, self.language, digits or self.digits)

    def show_p(self, p_value: float, *expressions: str | Mapping[str, str]) -> str:
        """Code that prints these numbers and then the variable `p_value`, which is never shown as 0."""
        return show_p_code(p_value, expressions, self.language, self.digits)

    def at(self, positions: Sequence[int] | int) -> str:
        """Code for these positions, which count from 0, as the lesson's language counts them."""
        return literal(np.asarray(positions, dtype=int) + (self.language == "r"), self.language)


def facts_of(lesson: Lesson, situation: Situation) -> Facts[Any]:
    if not lesson.facts:
        return Facts(situation)
    module, _, name = lesson.facts.rpartition(".")
    try:
        kind = getattr(import_module(f"reportgen.lessons.{module}"), name)
    except (ModuleNotFoundError, AttributeError):
        fix = "Copy the line `facts` from the built-in lesson, or leave it out."
        raise ReportError(
            f"the lesson '{lesson.name}' names facts that do not exist: {lesson.facts}", fix
        ) from None
    return kind(situation)

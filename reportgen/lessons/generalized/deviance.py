"""What a generalized fit says: odds or rate ratios, dispersion, and each hypothesis tested two ways."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.least_squares import triangulate
from reportgen.stats.formula.design import Term
from reportgen.stats.inference.distributions import chisq_log_p, normal_log_p
from reportgen.stats.inference.hypotheses import Hypothesis, hypothesis
from reportgen.stats.inference.nesting import shared_columns
from reportgen.stats.inference.restrictions import all_slopes, read_restrictions

LARGEST_EXPONENT = 200
# With many rows, a dispersion too small to matter is still significant.
NOTABLE_DISPERSION = 1.25


def is_grouped(fit: GeneralizedFit) -> bool:
    """Whether a binomial response is a proportion of several trials."""
    trials = fit.design.trials
    several = (trials > 1).any() if trials is not None else not np.isin(fit.design.y, (0, 1)).all()
    return fit.family == "binomial" and bool(several)


def deviance_scale(fit: GeneralizedFit) -> float:
    """The size against which a deviance's digits are counted: large counts cancel some."""
    return max(1.0, 1e-7 * float(fit.likelihood.weights @ fit.likelihood.y))


@dataclass(frozen=True)
class Ratios:
    """exp(β̂) and its Wald limits, a row for each of the coefficients at the positions `shown`."""

    shown: list[int]
    table: Array
    out_of_range: list[str]
    excluding_one: list[str]
    example: int | None  # a row that can be read alone
    example_factor: str | None  # the factor of which that row is a level


def _stands_alone(fit: GeneralizedFit, term: Term) -> bool:
    """Whether each of its coefficients is just one unit, or one level against the reference."""
    design = fit.design
    own = design.variables[term.variables[0]]
    others = (design.variables[label] for other in design.terms if other != term for label in other.variables)
    if len(term.variables) > 1 or any(set(own.columns) & set(other.columns) for other in others):
        return False
    if not fit.estimable(np.eye(len(design.names))[list(term.columns)]).all():
        return False
    treatment = own.kind == "factor" and term.contrasted[0] and not own.ordered and own.contrasts != "sum"
    return own.kind == "numeric" or treatment


def ratios(fit: GeneralizedFit, alpha: float) -> Ratios:
    """For the slopes or, if there are none, the intercept."""
    limits = np.column_stack([fit.beta, fit.wald_interval(1 - alpha).to_numpy()[list(fit.kept)]])
    wanted = range(fit.rank - fit.df_model, fit.rank) or range(1)
    shown = [j for j in wanted if np.abs(limits[j]).max() < LARGEST_EXPONENT]
    alone = {j: term.label for term in fit.design.terms if _stands_alone(fit, term) for j in term.columns}
    example = next((row for row, j in enumerate(shown) if fit.kept[j] in alone), None)
    label = None if example is None else alone[fit.kept[shown[example]]]
    return Ratios(
        shown,
        np.exp(limits[shown]),
        out_of_range=[fit.names[j] for j in wanted if j not in shown],
        excluding_one=[fit.names[j] for j in shown if limits[j, 1] > 0 or limits[j, 2] < 0],
        example=example,
        example_factor=label if label and fit.design.variables[label].kind == "factor" else None,
    )


@dataclass(frozen=True)
class Dispersion:
    """Pearson's statistic over its degrees of freedom."""

    estimate: float
    excessive: bool


def dispersion(fit: GeneralizedFit, alpha: float) -> Dispersion | None:
    """None where the data cannot show it: single trials, a saturated model, or weights of unknown meaning."""
    design = fit.design
    weights_are_trials = is_grouped(fit) and design.trials is None
    single_trials = fit.family == "binomial" and not is_grouped(fit)
    if single_trials or not fit.df_residual or (design.weights_node and not weights_are_trials):
        return None
    variance = fit.family.variance_at(fit.linear_predictor.to_numpy(), fit.link)
    squares = fit.likelihood.weights * fit.residuals.to_numpy() ** 2
    pearson = float(np.sum(squares / np.maximum(variance, 1e-15)))
    estimate = pearson / fit.df_residual
    significant = chisq_log_p(pearson, fit.df_residual) < math.log(alpha)
    return Dispersion(estimate, significant and estimate > NOTABLE_DISPERSION)


def default_test(fit: GeneralizedFit, alpha: float) -> Hypothesis:
    """That the first slope which the data determine is 0; failing one, all slopes, or else the intercept."""
    determined = fit.estimable(np.eye(len(fit.design.names))[list(fit.kept)])
    candidates = range(fit.rank - fit.df_model, fit.rank) or range(1)
    statement = next((f"{fit.names[j]} = 0" for j in candidates if determined[j] or not fit.df_model), None)
    return hypothesis(fit, statement or "all slopes", alpha=alpha)


@dataclass(frozen=True)
class Outcome:
    statistic: float
    log_p: float

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)


@dataclass(frozen=True)
class BothTests:
    """H₀ fixes the coefficients at `solved`, given those at `free`.

    `L`, `c` and `wald` are None for a nested model that is not just some of the full one's columns.
    `likelihood_ratio` is None if a single equation is so far from the data that no fit under it converges.
    """

    q: int
    likelihood_ratio: Outcome | None
    wald: Outcome | None = None
    L: Array | None = None
    c: Array | None = None
    solved: tuple[int, ...] = ()
    free: tuple[int, ...] = ()

    @property
    def fixes_values(self) -> bool:
        """Whether H₀ just gives a value to each of some coefficients."""
        return (
            self.L is not None
            and np.array_equal(self.L[:, self.solved], np.eye(self.q))
            and (not self.L[:, self.free].any())
        )


def both_tests(h: Hypothesis) -> BothTests:
    """Wald's test is z for one equation, and χ² otherwise. A one-sided ratio test uses the signed root."""
    fit = h.fit
    assert isinstance(fit, GeneralizedFit)
    own = Outcome(h.statistic, h.log_p)
    if h.against:
        free = shared_columns(h.against, fit)
        if free is None:
            return BothTests(h.df[0], own)
        L, c = np.delete(np.eye(fit.rank), free, axis=0), np.zeros(h.df[0])
    else:
        h0 = all_slopes(fit) if h.form == "all slopes" else read_restrictions(fit, [h.statement])
        L, c, free = h0.L, h0.c, h0.free
    layout = L, c, tuple(j for j in range(fit.rank) if j not in free), tuple(free)
    if h.kind == "z":
        try:
            rise = max(fit.restricted_deviance(h0.origin, h0.directions) - fit.deviance, 0.0)
        except ReportError:
            return BothTests(1, None, own, *layout)
        root = math.copysign(math.sqrt(rise), h.statistic)
        return BothTests(1, Outcome(rise, normal_log_p(root, h.alternative)), own, *layout)
    # The triangular factor T of R⁻ᵀL' has T'T = LVL', without squaring its condition number.
    root_of_variance = triangulate([solve_triangular(fit.R, L.T, trans="T")], None, intercept=False)
    wald = float(np.sum(np.linalg.solve(root_of_variance.T, L @ fit.beta - c) ** 2))
    return BothTests(len(L), own, Outcome(wald, chisq_log_p(wald, len(L))), *layout)

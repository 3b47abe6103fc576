"""Each family's and link's formulas, as a student would write them in Python, R and TeX.

Every family and link has its own entry, so a new one fails here at once and never borrows another's code.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.stats.fitting.families import Family
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.links import LinkFunction


class Written(NamedTuple):
    """One formula in each language. MU, ETA and Y stand for its arguments."""

    python: str
    r: str
    tex: str
    imports: str = ""  # the line that the Python needs, beyond numpy


@dataclass(frozen=True)
class LinkFormulas:
    link: Written
    mean: Written
    slope: Written


@dataclass(frozen=True)
class FamilyFormulas:
    variance: Written
    unit_deviance: Written
    start: Written  # a first guess at μ, which every link of the family can take
    canonical_link: str  # under which dμ/dη is the variance


_NORMAL = "from scipy import stats"
_LINKS = {
    "logit": LinkFormulas(
        Written("np.log(MU / (1 - MU))", "log(MU / (1 - MU))", r"\log \frac{MU}{1 - MU}"),
        Written("1 / (1 + np.exp(-ETA))", "1 / (1 + exp(-ETA))", r"\frac{1}{1 + e^{-ETA}}"),
        Written(
            "np.exp(-ETA) / (1 + np.exp(-ETA)) ** 2",
            "exp(-ETA) / (1 + exp(-ETA))^2",
            r"\frac{e^{-ETA}}{(1 + e^{-ETA})^2}",
        ),
    ),
    "probit": LinkFormulas(
        Written("stats.norm.ppf(MU)", "qnorm(MU)", r"\Phi^{-1}(MU)", _NORMAL),
        Written("stats.norm.cdf(ETA)", "pnorm(ETA)", r"\Phi(ETA)", _NORMAL),
        Written("stats.norm.pdf(ETA)", "dnorm(ETA)", r"\Phi'(ETA)", _NORMAL),
    ),
    "cloglog": LinkFormulas(
        Written("np.log(-np.log(1 - MU))", "log(-log(1 - MU))", r"\log(-\log(1 - MU))"),
        Written("1 - np.exp(-np.exp(ETA))", "1 - exp(-exp(ETA))", r"1 - \exp(-e^{ETA})"),
        Written("np.exp(ETA - np.exp(ETA))", "exp(ETA - exp(ETA))", r"\exp(ETA - e^{ETA})"),
    ),
    "log": LinkFormulas(
        Written("np.log(MU)", "log(MU)", r"\log MU"),
        Written("np.exp(ETA)", "exp(ETA)", "e^{ETA}"),
        Written("np.exp(ETA)", "exp(ETA)", "e^{ETA}"),
    ),
    "identity": LinkFormulas(
        Written("MU", "MU", "MU"),
        Written("ETA", "ETA", "ETA"),
        Written("np.ones_like(ETA)", "rep(1, length(ETA))", "1"),
    ),
    "inverse": LinkFormulas(
        Written("1 / MU", "1 / MU", r"\frac{1}{MU}"),
        Written("1 / ETA", "1 / ETA", r"\frac{1}{ETA}"),
        Written("-1 / ETA**2", "-1 / ETA^2", r"-\frac{1}{ETA^2}"),
    ),
}

# log μ and log(1 − μ), for the links under which a probability can round to 0 or 1.
_TAILS = {
    "logit": (
        Written("-np.logaddexp(0, -ETA)", "plogis(ETA, log.p = TRUE)", ""),
        Written("-np.logaddexp(0, ETA)", "plogis(-ETA, log.p = TRUE)", ""),
    ),
    "probit": (
        Written("stats.norm.logcdf(ETA)", "pnorm(ETA, log.p = TRUE)", ""),
        Written("stats.norm.logcdf(-ETA)", "pnorm(-ETA, log.p = TRUE)", ""),
    ),
    "cloglog": (
        Written("np.log(-np.expm1(-np.exp(ETA)))", "log(-expm1(-exp(ETA)))", ""),
        Written("-np.exp(ETA)", "-exp(ETA)", ""),
    ),
}

_REL_ENTR = "from scipy.special import rel_entr  # a * log(a / b), or 0 if a is 0"
_BINOMIAL = FamilyFormulas(
    Written("MU * (1 - MU)", "MU * (1 - MU)", "MU (1 - MU)"),
    Written(
        "2 * (rel_entr(Y, MU) + rel_entr(1 - Y, 1 - MU))",
        "2 * (log((Y / MU)^Y) + log(((1 - Y) / (1 - MU))^(1 - Y)))",
        r"2 \left[ Y \log \frac{Y}{MU} + (1 - Y) \log \frac{1 - Y}{1 - MU} \right]",
        _REL_ENTR,
    ),
    Written("(Y + 0.5) / 2", "(Y + 0.5) / 2", "(Y + 0.5) / 2"),
    "logit",
)
_POISSON = FamilyFormulas(
    Written("MU", "MU", "MU"),
    Written(
        "2 * (rel_entr(Y, MU) - (Y - MU))",
        "2 * (ifelse(Y > 0, Y * log(Y / MU), 0) - (Y - MU))",
        r"2 \left[ Y \log \frac{Y}{MU} - (Y - MU) \right]",
        _REL_ENTR,
    ),
    Written("Y + 0.1", "Y + 0.1", "Y + 0.1"),
    "log",
)
_FAMILIES = {
    "gaussian": FamilyFormulas(
        Written("np.ones_like(MU)", "rep(1, length(MU))", "1"),
        Written("(Y - MU) ** 2", "(Y - MU)^2", "(Y - MU)^2"),
        Written("Y", "Y", "Y"),
        "identity",
    ),
    "binomial": _BINOMIAL,
    "quasibinomial": _BINOMIAL,
    "poisson": _POISSON,
    "quasipoisson": _POISSON,
    "gamma": FamilyFormulas(
        Written("MU**2", "MU^2", "MU^2"),
        Written(
            "2 * ((Y - MU) / MU - np.log(Y / MU))",
            "2 * ((Y - MU) / MU - log(Y / MU))",
            r"2 \left[ \frac{Y - MU}{MU} - \log \frac{Y}{MU} \right]",
        ),
        Written("Y", "Y", "Y"),
        "",  # the inverse link's slope is minus the variance
    ),
}


@dataclass(frozen=True)
class FamilyCode:
    """Expressions in "python", "r" or "tex". An argument must be a name, a call or in parentheses."""

    family_name: Family
    link_name: LinkFunction
    language: str

    def _write(self, formula: Written, **arguments: str) -> str:
        return re.sub(r"\b(MU|ETA|Y)\b", lambda found: arguments[found[0]], getattr(formula, self.language))

    def link(self, mu: str) -> str:
        return self._write(_LINKS[self.link_name].link, MU=mu)

    def mean(self, eta: str) -> str:
        return self._write(_LINKS[self.link_name].mean, ETA=eta)

    def slope(self, eta: str) -> str:
        """dμ/dη."""
        return self._write(_LINKS[self.link_name].slope, ETA=eta)

    def log_tails(self, eta: str) -> list[str]:
        """log μ and log(1 − μ), in forms that keep their digits."""
        return [self._write(formula, ETA=eta) for formula in _TAILS[self.link_name]]

    def variance(self, mu: str) -> str:
        return self._write(_FAMILIES[self.family_name].variance, MU=mu)

    def unit_deviance(self, y: str, mu: str) -> str:
        """Each row's share of the deviance, before its weight."""
        return self._write(_FAMILIES[self.family_name].unit_deviance, Y=y, MU=mu)

    def working_weight(self, eta: str, variance: str, weight: str = "") -> str:
        """Code for (dμ/dη)² over the `variance`, times the prior `weight` if there is one."""
        square = "^2" if self.language == "r" else " ** 2"
        ratio = variance if self.slope_is_variance else f"({self.slope(eta)}){square} / {variance}"
        return f"{weight} * {ratio}" if weight else ratio

    def score(self, y: str, mu: str, eta: str, variance: str, weight: str = "") -> str:
        """Code for each row's derivative of the log-likelihood by η, were the dispersion 1."""
        miss = f"({y} - {mu})" if weight or not self.slope_is_variance else f"{y} - {mu}"
        ratio = "" if self.slope_is_variance else f" * ({self.slope(eta)}) / {variance}"
        return f"{weight} * " * bool(weight) + miss + ratio

    def start(self, y: str) -> str:
        return self._write(_FAMILIES[self.family_name].start, Y=y)

    @property
    def slope_is_variance(self) -> bool:
        return self.link_name == _FAMILIES[self.family_name].canonical_link

    @property
    def imports(self) -> str:
        """The lines that these expressions need before them."""
        lines = _LINKS[self.link_name].mean.imports, _FAMILIES[self.family_name].unit_deviance.imports
        return "\n".join(filter(None, lines)) if self.language == "python" else ""


def family_code(fit: Fit, language: str) -> FamilyCode:
    return FamilyCode(fit.family, fit.link, language)

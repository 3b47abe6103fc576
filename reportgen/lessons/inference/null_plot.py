"""What the figure of a test's null distribution shows."""

from dataclasses import dataclass

from reportgen.lessons.checking.checks import Close
from reportgen.numbers import number

_SCIPY_NAMES = {"t": "t", "z": "norm", "F": "f", "chisq": "chi2"}
_R_NAMES = {"t": "t", "z": "norm", "F": "f", "chisq": "chisq"}


@dataclass(frozen=True)
class NullPlot:
    kind: str  # t, z, F or chisq
    df: tuple[float, ...]
    statistic: float
    critical: float
    alternative: str
    alpha: float
    is_approximate: bool = False  # the distribution holds only in large samples

    @property
    def scipy_name(self) -> str:
        return _SCIPY_NAMES[self.kind]

    @property
    def r_name(self) -> str:
        return _R_NAMES[self.kind]

    @property
    def symbol(self) -> str:
        return "χ²" if self.kind == "chisq" else self.kind

    @property
    def degrees(self) -> list[str]:
        return [number(df, 4) for df in self.df]

    @property
    def _symmetric(self) -> bool:
        return self.kind in ("t", "z")

    @property
    def _two_tailed(self) -> bool:
        return self._symmetric and self.alternative == "two-sided"

    @property
    def _near(self) -> float:
        """How far the plot must reach to show the density and the shaded region."""
        return max(4 * self._symmetric, 1.6 * abs(self.critical))

    @property
    def is_off_the_scale(self) -> bool:
        return abs(self.statistic) > 1.7 * self._near

    @property
    def ends(self) -> tuple[str, str]:
        edge = self._near if self.is_off_the_scale else max(self._near, 1.15 * abs(self.statistic))
        return number(-edge if self._symmetric else edge / 100, 2), number(edge, 2)

    @property
    def level(self) -> str:
        """Code for the probability whose quantile is the critical value."""
        return f"{'1 - ' * (self.alternative != 'less')}{self.alpha}{' / 2' * self._two_tailed}"

    @property
    def region(self) -> str:
        """Code for the points of the grid at which the test rejects."""
        return (
            "abs(grid) >= critical"
            if self._two_tailed
            else f"grid {'<' if self.alternative == 'less' else '>'}= critical"
        )

    def checks(self) -> list[Close]:
        return [Close("critical", self.critical, 1), Close("observed", self.statistic, 1, digits=6)]

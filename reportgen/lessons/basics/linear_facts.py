"""What the lessons on fitting a linear model share."""

from reportgen.lessons.checking.checks import Checks, Prints
from reportgen.lessons.facts import Facts
from reportgen.stats import LinearFit


class LinearFacts(Facts[LinearFit]):
    @property
    def df_regression(self) -> str:
        """Code for the degrees of freedom of the regression."""
        if self.by_sums:
            return "1" if self.is_line else "length(means) - 1" if self.language == "r" else "len(means) - 1"
        return "p - 1" if self.intercept and not self.apart else "p"

    @property
    def df_model_tex(self) -> str:
        """The degrees of freedom of the regression for a formula, in brackets if they are a difference."""
        if self.by_sums:
            return str(self.fit.df_model)
        return r"(\dfm)" if self.intercept and not self.apart else r"\dfm"

    @property
    def df_residual_tex(self) -> str:
        return f"n - {self.fit.rank}" if self.by_sums else r"\dfe"

    @property
    def correction(self) -> str:
        """The sum of squares that the mean alone accounts for."""
        return r"\bar y^2 \sum w_i" if self.weighted else r"n\bar y^2"

    def check_coefficients(self) -> Checks:
        yield Prints("the library's estimates", [self.fit.beta], scale=[self.precision.beta_scale])

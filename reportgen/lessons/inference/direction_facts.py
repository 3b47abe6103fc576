"""On which side of the value in H₀ the estimate and the alternative lie, in any lesson that shows a test."""

from reportgen.codegen.literals import literal
from reportgen.lessons.facts import F, Facts
from reportgen.stats.inference.decision import Decision


class DirectionFacts(Facts[F]):
    h: Decision  # type: ignore[assignment]

    @property
    def null_value(self) -> float:
        """The value that H₀ gives to what is estimated."""
        raise NotImplementedError

    @property
    def relation(self) -> str:
        """The sign in H₁."""
        return {"less": "<", "greater": ">"}.get(self.h.alternative, r"\ne")

    @property
    def estimate_is_below(self) -> bool:
        return self.h.statistic < 0

    @property
    def points_the_other_way(self) -> bool:
        """Whether the test is one-sided, and the estimate is on the side of H₀."""
        return {"less": self.h.statistic > 0, "greater": self.h.statistic < 0}.get(self.h.alternative, False)

    @property
    def distance(self) -> str:
        """Code for the estimate less the value in H₀."""
        size, sign = literal(abs(self.null_value), self.language), "+" if self.null_value < 0 else "-"
        return f"(estimate {sign} {size})" if self.null_value else "estimate"

"""The lesson `data`: the table's columns and first rows, and the rows that the model uses."""

from functools import cached_property

from reportgen.lessons.checking.checks import Checks, Equal, Prints
from reportgen.lessons.facts import Facts, Option
from reportgen.stats import Fit
from reportgen.stats.diagnostics.high_leverage import HighLeveragePoint, high_leverage_point


class Data(Facts[Fit]):
    rows = Option[int]()
    columns = Option[list[str] | None]()

    @cached_property
    def shown_columns(self) -> list[str]:
        return self.dataset.columns_to_show(self.columns)

    @property
    def shows_all_columns(self) -> bool:
        return self.shown_columns == list(self.dataset.frame.columns)

    @property
    def labelled_columns(self) -> list[str]:
        return [column for column in self.shown_columns if column in self.dataset.labels]

    @property
    def size(self) -> int:
        return len(self.dataset.frame)

    @property
    def shows_all_rows(self) -> bool:
        return self.size <= self.rows

    @property
    def filtered_out(self) -> int:
        return dict(self.dataset.dropped).get("where", 0)

    @property
    def sampled_out(self) -> int:
        return dict(self.dataset.dropped).get("sample", 0)

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.effects.variables

    @property
    def uses_every_row(self) -> bool:
        return self.fit.n == self.size

    @cached_property
    def far_point(self) -> HighLeveragePoint | None:
        return high_leverage_point(self.fit)

    def check_first_rows(self) -> Checks:
        yield Equal(f"{'nrow' if self.language == 'r' else 'len'}({self.source})", self.size)
        head = self.dataset.frame[self.shown_columns].head(self.rows)
        yield Prints("the first rows", [head.select_dtypes("number").to_numpy(float, na_value=0)], digits=6)

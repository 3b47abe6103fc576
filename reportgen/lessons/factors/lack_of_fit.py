"""The residual sum of squares, split by groups of replicates into pure error and lack of fit."""

import math
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.errors import ReportError
from reportgen.expressions import deparse, r_name
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.effects.drawing_code import DrawingCodeFacts
from reportgen.lessons.facts import Facts
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.filters import in_words
from reportgen.stats import LinearFit, lm
from reportgen.stats.inference.distributions import f_log_p

MOST_DOTS = 5000
FEW_DEGREES = 10
# The library's test fits a column for each combination of values.
MOST_COLUMNS = 100


@dataclass(frozen=True)
class ResidualSplit:
    columns: list[str]  # the columns in which replicates agree
    groups: int
    replicated: int  # the groups of more than one row
    df_lack: int
    df_pure: int
    ss_lack: float
    ss_pure: float

    @property
    def statistic(self) -> float:
        return (self.ss_lack / self.df_lack) / (self.ss_pure / self.df_pure)

    @property
    def log_p(self) -> float:
        return f_log_p(self.statistic, self.df_lack, self.df_pure)

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)


def split_residuals(fit: LinearFit) -> ResidualSplit:
    """Split the residual sum of squares into pure error and lack of fit.

    Replicates share a fitted value, so the split can be made from the residuals alone.
    """
    design = fit.design
    columns = list(dict.fromkeys(name for each in design.variables.values() for name in each.columns))
    group = np.zeros(fit.n, dtype=np.intp)
    if columns:
        table = design.data[columns].iloc[design.rows].reset_index(drop=True)
        group = table.groupby(columns, dropna=False, observed=True, sort=False).ngroup().to_numpy()
    w = np.ones(fit.n) if design.weights is None else design.weights
    residuals, sizes = fit.residuals.to_numpy(), np.bincount(group)
    mean = (np.bincount(group, w * residuals) / np.bincount(group, w))[group]
    return ResidualSplit(
        columns=columns,
        groups=len(sizes),
        replicated=int(np.count_nonzero(sizes > 1)),
        df_lack=len(sizes) - fit.rank,
        df_pure=fit.n - len(sizes),
        ss_lack=float(w @ mean**2),
        ss_pure=float(w @ (residuals - mean) ** 2),
    )


class LackOfFit(Facts[LinearFit]):
    def require(self) -> None:
        split, model = self.split, self.model
        if not split.columns:
            refuse(f"the model '{model}' has no predictor to group the rows by", "Add one.")
        if not split.df_pure:
            refuse(
                f"no two rows have the same {in_words(split.columns)}, so there is no pure error to test the "
                f"model '{model}' against",
                "The test needs replicates. Without them, test the model against a larger one, or use the "
                "lesson 'diagnostics'.",
            )
        if split.df_lack < 1:
            refuse(
                f"the model '{model}' already has a coefficient for each of its {split.groups} groups of "
                "replicates, so it cannot lack fit",
                "Test a simpler model, such as a straight line or one without interactions.",
            )
        if not self.fit.perfect and split.ss_pure <= 1e-20 * self.fit.rss:
            refuse(
                f"rows with the same {in_words(split.columns)} always have the same response, "
                "so the pure error is 0",
                "Replicates must be separate measurements. Look for duplicated rows.",
            )

    @cached_property
    def split(self) -> ResidualSplit:
        return split_residuals(self.fit)

    @property
    def w(self) -> str:
        return "w_i " * self.weighted

    @property
    def count_tex(self) -> str:
        """The number of coefficients, ready to be subtracted."""
        return str(self.fit.rank) if self.by_sums else r"\Rank"

    @cached_property
    def F(self) -> SimpleNamespace:
        split = self.split
        return worked(
            lambda lack, pure: (lack / split.df_lack) / (pure / split.df_pure),
            min(self.digits, 4),
            lack=split.ss_lack,
            pure=split.ss_pure,
        )

    @property
    def pure_sigma(self) -> float:
        return math.sqrt(self.split.ss_pure / self.split.df_pure)

    @property
    def has_little_pure_error(self) -> bool:
        return self.split.df_pure < FEW_DEGREES

    @property
    def given(self) -> str:
        """The variable that holds the responses, before any weighting."""
        return "y_given" if self.weighted else "y"

    @property
    def is_centred(self) -> bool:
        return self.precision.centred and not self.by_sums

    @cached_property
    def full(self) -> LinearFit | None:
        """The model with a mean for each group of replicates, if it is small and has the same rows."""
        design, columns = self.design, self.split.columns
        cells = math.prod(design.data[name].iloc[design.rows].nunique() for name in columns)
        if cells > MOST_COLUMNS or cells * self.fit.n > 2e6 or self.precision.qr or self.precision.centred:
            return None
        terms = [":".join(f"factor({r_name(name)})" for name in columns), *design.offset_labels]
        formula = f"{deparse(design.response_node, exact=True)} ~ {' + '.join(terms)}"
        try:
            full = lm(
                formula, design.data, weights=design.weights_text or None, subset=design.subset_text or None
            )
        except ReportError:
            return None  # a column has a single value, or the like
        return full if (full.n, full.rank) == (self.fit.n, self.split.groups) else None

    @cached_property
    def plotted_column(self) -> str | None:
        """The one numeric variable that the replicates are plotted against, if there is one."""
        variables = self.effects.variables
        is_number = len(variables) == 1 and self.design.data[variables[0]].dtype.kind in "iuf"
        return variables[0] if is_number else None

    @property
    def across(self) -> str:
        """Code for the values of `plotted_column`."""
        assert self.plotted_column
        return DrawingCodeFacts(self.situation).numbers_code(self.plotted_column)

    @property
    def on_log_axis(self) -> bool:
        return bool(self.plotted_column and self.effects[self.plotted_column].suits_log_axis)

    @property
    def is_dense(self) -> bool:
        return self.fit.n > MOST_DOTS

    @property
    def response_axis(self) -> str:
        return self.naming.axis(self.response) + " less the offset" * self.has_offset

    @property
    def _lost(self) -> int:
        return self.precision.lost(math.sqrt(self.fit.rss / self.split.ss_pure))

    def check_split(self) -> Checks:
        split, fit = self.split, self.fit
        sums = np.array([split.ss_lack, split.ss_pure, fit.rss])
        df = [split.df_lack, split.df_pure, fit.df_residual]
        yield Close("ss_pure", split.ss_pure, lost=self._lost)
        yield Equal('table["df"]', df)
        yield Close('table["SS"]', sums, fit.rss)
        yield Close('table["MS"]', sums / df, fit.rss)

    def check_statistic(self) -> Checks:
        yield Close("F_stat", self.split.statistic, 1, lost=self._lost)
        yield PValue("p_value", self.split.log_p, lost=self._lost)

    def check_library(self) -> Checks:
        split, rss = self.split, self.fit.rss
        values = [
            [split.ss_lack, split.ss_pure, rss],
            split.statistic,
            [split.df_pure, self.fit.df_residual, split.df_lack],
        ]
        yield Prints("the library's test", values, [split.p_value], [rss, 1, 0], lost=self._lost)

    def check_plot(self) -> Checks:
        yield Close("model_mean", self.fit.fitted - self._taken_out, np.abs(self.design.y).max())

    @property
    def _taken_out(self) -> np.ndarray | float:
        """What the code has subtracted from the responses."""
        offset = 0.0 if self.design.offset is None else self.design.offset
        return offset + (self.fit.y.mean() if self.is_centred else 0.0)

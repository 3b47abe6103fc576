"""Summaries and pictures of each column, in all or by group."""

import math
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import TypeAlias

import numpy as np

from reportgen.codegen.literals import column_code, literal
from reportgen.codegen.samples import categories_code
from reportgen.expressions import Binary, Name, columns_in
from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.first_course.shape import SampleShape
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.exercises import solved
from reportgen.stats import Fit
from reportgen.stats.samples.sample import Categories, Sample
from reportgen.tables.cells.codes import refuse_codes
from reportgen.tables.counts import refuse_counts

MOST_CATEGORIES = 20
MOST_PANELS = 12
MOST_REMARKS = 6
MOST_ROWS_FOR_OUTLIERS = 5000


@dataclass(frozen=True, eq=False)
class MeasuredColumn:
    name: str
    shape: SampleShape
    by_group: dict[str, SampleShape]  # only of the groups that have a value

    @property
    def extremes(self) -> list[tuple[str, float]]:
        """The groups with the lowest and the highest median, or nothing if all have the same."""
        medians = sorted(((name, each.median) for name, each in self.by_group.items()), key=lambda m: m[1])
        return [medians[0], medians[-1]] if medians[0][1] < medians[-1][1] else []


@dataclass(frozen=True, eq=False)
class CategoricalColumn:
    name: str
    categories: Categories
    counts: np.ndarray  # with a row for each group, if there are groups

    @property
    def commonest(self) -> list[str]:
        counts = self.categories.counts
        return [
            name for name, count in zip(self.categories.names, counts, strict=True) if count == counts.max()
        ]

    @property
    def is_even(self) -> bool:
        return len(self.commonest) == len(self.categories.levels)

    @property
    def greatest_share(self) -> float:
        return float(self.categories.counts.max() / len(self.categories.codes))


Variables: TypeAlias = list[MeasuredColumn] | list[CategoricalColumn]


class Describe(Facts[Fit]):
    columns = Option[list[str] | None]()
    by = Option[str | None]()

    def require(self) -> None:
        if self.by and not 1 <= (count := len(self.groups.levels)) <= MOST_CATEGORIES:
            refuse(
                f"{self.by} has {count:,} different values, but 'by' takes 1 to {MOST_CATEGORIES} groups",
                "Name a column of categories, or make one under `derive` with cut().",
            )
        for sample in self._samples.values():
            refuse_codes(self.situation.origin, sample.columns, sample.rows)
        if self.categoricals:
            refuse_counts(self.situation.origin, [each.name for each in self.categoricals])

    @cached_property
    def groups(self) -> Categories:
        (name,) = self.dataset.columns_to_show([self.by or ""])
        return Sample(self.dataset.frame, [Name(name)]).categories(0)

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        """Each column, on the rows that have it and have a group. An infinite value rules it out."""
        frame, grouping = self.dataset.frame, [Name(self.by)] if self.by else []
        finite = (name for name in self._asked if not frame[name].isin([np.inf, -np.inf]).any())
        return {name: Sample(frame, [Name(name), *grouping]) for name in finite}

    @property
    def _asked(self) -> list[str]:
        return [name for name in self.dataset.columns_to_show(self.columns) if name != self.by]

    @cached_property
    def _codes(self) -> set[str]:
        """The columns that a test or a model takes as categories, even if they hold numbers."""
        nodes = []
        for test in self.situation.sample_tests.values():
            if test.sample.data is self.dataset.frame:
                start = {"chi-square": 0, "proportion": 0, "two-sample": 1}.get(test.method, 2)
                nodes += [
                    n.left if isinstance(n, Binary) and n.op == "==" else n for n in test.sample.nodes[start:]
                ]
        names = {node.name for node in nodes if isinstance(node, Name)}
        for fit in self.situation.models.values():
            factors = [each for each in fit.design.variables.values() if each.label.startswith("factor(")]
            names.update(
                name
                for each in factors
                if fit.design.data is self.dataset.frame
                for name in columns_in(each.node)
            )
        return names

    def _is_measured(self, name: str) -> bool:
        value = self._samples[name].values[0]
        is_code = name in self._codes and len(np.unique(value.data)) <= MOST_CATEGORIES
        return value.kind == "number" and not (is_code or np.isin(value.data, (0, 1)).all())

    def _group_codes(self, sample: Sample) -> np.ndarray:
        return sample.values[1].with_levels(self.groups.levels).data.astype(int)

    @cached_property
    def measurements(self) -> list[MeasuredColumn]:
        found = []
        for name in filter(self._is_measured, self._samples):
            x = self._samples[name].numbers(0)
            codes = self._group_codes(self._samples[name]) if self.by else np.zeros(0, int)
            by_group = {self.groups.names[code]: SampleShape(x[codes == code]) for code in np.unique(codes)}
            found.append(MeasuredColumn(name, SampleShape(x), by_group))
        return found

    @cached_property
    def categoricals(self) -> list[CategoricalColumn]:
        found = []
        for name, sample in self._samples.items():
            if self._is_measured(name) or sample.values[0].kind == "date":
                continue
            factor = sample.values[0].as_factor()
            size = len(factor.levels)
            # A column in which nearly every value is different names its rows.
            if 0 < size <= MOST_CATEGORIES and (size <= 5 or size < 0.9 * sample.n):
                categories = Categories(factor.levels, factor.data.astype(int))
                counts = categories.counts
                if self.by:
                    counts = np.zeros((len(self.groups.levels), size), int)
                    np.add.at(counts, (self._group_codes(sample), categories.codes), 1)
                found.append(CategoricalColumn(name, categories, counts))
        return found

    @property
    def measured_names(self) -> list[str]:
        return [each.name for each in self.measurements]

    @property
    def passed_over(self) -> list[str]:
        described = {*self.measured_names, *(each.name for each in self.categoricals)}
        return [name for name in self._asked if name not in described]

    @property
    def incomplete(self) -> list[str]:
        names = [*(name for name in self._samples if name not in self.passed_over), *filter(None, [self.by])]
        return [name for name in names if self.dataset.frame[name].hasnans]

    @property
    def quoted(self) -> list[str]:
        levels = [each.categories for each in self.categoricals] + ([self.groups] if self.by else [])
        return [*self._samples, *(name for each in levels for name in each.names)]

    @property
    def _shapes(self) -> list[SampleShape]:
        """The sample behind each row of the table of summaries."""
        return [shape for each in self.measurements for shape in each.by_group.values() or [each.shape]]

    @property
    def has_a_lone_value(self) -> bool:
        return any(shape.n == 1 for shape in self._shapes)

    @property
    def has_an_empty_group(self) -> bool:
        return bool(self.by) and any(
            len(each.by_group) < len(self.groups.levels) for each in self.measurements
        )

    @property
    def table_digits(self) -> int:
        return min(self.digits, max(shape.digits for shape in self._shapes))

    @property
    def marks_outliers(self) -> bool:
        return len(self.dataset.frame) <= MOST_ROWS_FOR_OUTLIERS

    def drawn(self, variables: Variables) -> Variables:
        return variables[:MOST_PANELS]

    def remarked(self, variables: Variables) -> Variables:
        """The columns that get a sentence each.

        None does if there are many, since the sentences would bury the tables.
        """
        return variables if len(variables) <= MOST_REMARKS else []

    def _names_in(self, variables: Variables) -> list[list[str]]:
        """The lists of names that stand along the panels' axes or in their legends."""
        drawn = [each.categories for each in self.drawn(variables) if isinstance(each, CategoricalColumn)]
        return [each.names for each in (*drawn, *([self.groups] if self.by else []))]

    def layout(self, variables: Variables) -> tuple[int, int]:
        """The rows and columns of panels. Names need room, and so does the legend of divided bars."""
        count, names = (
            len(self.drawn(variables)),
            [name for each in self._names_in(variables) for name in each],
        )
        if max(map(len, names), default=0) > 16 or (self.by and variables is self.categoricals):
            return count, 1
        across = min(count, 2 if names or count == 4 else 3)
        return math.ceil(count / across), across

    def figure_size(self, variables: Variables) -> tuple[float, float]:
        lines = max(map(len, self._names_in(variables)), default=0)
        return 6.4, min(45, self.layout(variables)[0] * max(2.2, 1.2 + 0.22 * lines))

    def categories_of(self, name: str, categories: Categories) -> str:
        column = column_code(self.source, name, self.language)
        return categories_code(column, categories.levels, self.language)

    @cached_property
    def asked_about(self) -> MeasuredColumn | None:
        """The first measurement that varies."""
        return next((each for each in self.measurements if not each.shape.is_constant), None)

    @cached_property
    def asked_numbers(self) -> SimpleNamespace:
        assert self.asked_about
        shape = self.asked_about.shape
        quartiles = {"q1": shape.q1, "q3": shape.q3}
        given = {"greatest": shape.greatest, "mean": shape.mean, "sd": shape.sd}
        score = (shape.values - shape.mean).max() / (shape.values - shape.mean).std(ddof=1)
        return SimpleNamespace(
            spread=solved(float(np.ptp(shape.five_numbers[[1, 3]])), lambda q1, q3: q3 - q1, **quartiles),
            score=solved(score, lambda greatest, mean, sd: (greatest - mean) / sd, **given),
        )

    @cached_property
    def asked_share(self) -> SimpleNamespace:
        """The percentage in the first category of the first classification."""
        categories = self.categoricals[0].categories
        given = {"count": int(categories.counts[0]), "n": len(categories.codes)}
        return solved(100 * float(np.mean(categories.codes == 0)), lambda count, n: 100 * count / n, **given)

    def check_summaries(self) -> Checks:
        shapes = self._shapes
        expected = [[each.n, each.mean, each.sd, *each.five_numbers] for each in shapes]
        # A mean or a spread near 0 is only as exact as the values that it comes from.
        scales = [[1e-6 * max(-each.least, each.greatest)] for each in shapes]
        in_r = "as.matrix(summaries[-(1:2)])" if self.by else "summaries"
        yield Close(in_r if self.language == "r" else "summaries", expected, scales)

    def check_frequencies(self) -> Checks:
        for each in self.categoricals:
            name = literal(each.name, self.language)
            table = f"unclass(frequencies[[{name}]])" if self.language == "r" else f"frequencies[{name}]"
            shares = 100 * each.counts / each.counts.sum()
            yield Close(table, each.counts if self.by else np.column_stack([each.counts, shares]))

    def check_library(self) -> Checks:
        values = [[each.n, each.mean, each.sd, *each.five_numbers] for each in self._shapes]
        scales = [1e-3 * max(-each.least, each.greatest) for each in self._shapes]
        yield Prints("the library's summaries", values, scale=scales, digits=3)

    @property
    def whole_numbered(self) -> list[str]:
        """The columns whose histograms have a bar for each value."""
        return [each.name for each in self.measurements[:MOST_PANELS] if each.shape.has_a_bar_for_each_value]

    def check_distributions(self) -> Checks:
        yield Equal("drawn", [each.shape.n for each in self.measurements[:MOST_PANELS]])

    def check_bars(self) -> Checks:
        yield Equal("drawn", [each.counts.sum() for each in self.categoricals[:MOST_PANELS]])

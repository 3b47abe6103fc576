"""A document's fits and tests."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from reportgen.document import Document
from reportgen.document.settings import ModelSettings
from reportgen.errors import Faults, located
from reportgen.numbers import counted, number
from reportgen.runner.tables import NamedTable
from reportgen.runner.usage import columns_used, narrowed
from reportgen.stats import Fit, Hypothesis, build_design, compare, fit_design, hypothesis
from reportgen.stats.diagnostics.high_leverage import high_leverage_point
from reportgen.stats.fitting.families import family_and_link
from reportgen.stats.samples import TESTS, SampleTest
from reportgen.tables.cells.codes import refuse_codes
from reportgen.tables.counts import refuse_counts, refuse_lost_category


@dataclass
class Analysis:
    tables: dict[str, NamedTable] = field(default_factory=dict)
    models: dict[str, Fit] = field(default_factory=dict)
    hypotheses: dict[str, Hypothesis | SampleTest] = field(default_factory=dict)
    table_of: dict[str, NamedTable] = field(default_factory=dict)  # by model
    tested: dict[str, str] = field(default_factory=dict)  # each hypothesis's full model
    sampled: dict[str, str] = field(default_factory=dict)  # the table of each test that needs no model

    @property
    def model_tests(self) -> dict[str, Hypothesis]:
        return {name: test for name, test in self.hypotheses.items() if isinstance(test, Hypothesis)}

    @property
    def sample_tests(self) -> dict[str, SampleTest]:
        return {name: test for name, test in self.hypotheses.items() if isinstance(test, SampleTest)}

    def results(self, models: Collection[str], hypotheses: Collection[str]) -> dict[str, Any]:
        return {
            "models": {name: fit.results() for name, fit in self.models.items() if name in models},
            "hypotheses": {
                name: test.results() for name, test in self.hypotheses.items() if name in hypotheses
            },
        }

    def notices(self) -> Iterator[str]:
        """Tell the author what was read, which rows were left out, and which look mistyped."""
        for table in self.tables.values():
            origin = table.origin
            made = f"read {origin.shown_as}" if origin.origin else "simulated"
            dropped = "".join(
                f"; `{key}` leaves out {counted(count, 'row')}" for key, count in origin.dropped
            )
            yield f"{made}: {origin.how}{dropped}"
            unused = [str(name) for name in table.dataset.frame if name not in table.dataset.used]
            if table.handed_out and table.dataset.used and unused and origin.spec.select is None:
                names = ", ".join(unused[:8]) + ", …" * (len(unused) > 8)
                yield f"the students' CSV also holds {names}; `select` lists the columns to keep"
        for name, fit in self.models.items():
            if remark := _rows_used(fit):
                yield f"the model '{name}' {remark}"
            if remark := _outlying_row(fit):
                yield f"in the model '{name}', {remark}"
        for name, test in self.sample_tests.items():
            sample = test.sample
            if remark := _left_out(sample.n, len(sample.data), sample.missing_rows, sample.excluded_rows):
                yield f"the test '{name}' {remark}"


def analyse(document: Document, tables: dict[str, NamedTable]) -> Analysis:
    """Fit the models and test the hypotheses. The faults of all of them are raised together."""
    settings, analysis, faults = document.settings, Analysis(tables), Faults()
    for name, model in settings.models.items():
        table = analysis.table_of[name] = analysis.tables[model.data or next(iter(analysis.tables))]
        with faults.at(document.where("models", name, "formula")):
            fit = _fit(model, table, partial(_at_model_key, document, name))
            refuse_codes(table.origin, columns_used([fit]), fit.design.rows)
            analysis.models[name] = fit
    for name, given in settings.hypotheses.items():
        if given.test:
            table = analysis.tables[given.data or next(iter(analysis.tables))]
            with faults.at(document.where("hypotheses", name, "of")):
                alpha = given.alpha or settings.alpha
                test = TESTS[given.test](given.of, table.dataset.frame, alpha=alpha, **given.arguments)
                refuse_codes(table.origin, test.sample.columns, test.sample.rows)
                _check_counts(test, table, shares_are_given=given.value is not None)
                analysis.hypotheses[name], analysis.sampled[name] = test, table.name
            continue
        names = settings.models_of(name)
        if not all(model in analysis.models for model in names):
            continue
        fits, alpha = [analysis.models[model] for model in names], given.alpha or settings.alpha
        with faults.at(document.where("hypotheses", name, "h0")):
            if given.h0 is None:
                analysis.hypotheses[name] = compare(fits[1], fits[0], alpha=alpha)
            else:
                analysis.hypotheses[name] = hypothesis(
                    fits[0], given.h0, alternative=given.alternative, alpha=alpha
                )
            analysis.tested[name] = max(names, key=lambda model: analysis.models[model].rank)
    faults.raise_any()
    _note_use(analysis, document)
    return analysis


def _check_counts(test: SampleTest, table: NamedTable, *, shares_are_given: bool) -> None:
    columns = test.sample.columns
    refuse_counts(table.origin, columns, measured=test.method not in ("chi-square", "proportion"))
    if test.method == "chi-square" and len(test.sample.nodes) == 1 and not shares_are_given:
        refuse_lost_category(table.origin, test.sample.labels[0].strip("`"))


def _note_use(analysis: Analysis, document: Document) -> None:
    for name, table in analysis.tables.items():
        models = [model for model, its in analysis.table_of.items() if its is table]
        used = columns_used(analysis.models[model] for model in models)
        used.update(
            *(t.sample.columns for key, t in analysis.sample_tests.items() if analysis.sampled[key] == name)
        )
        dataset, origin = (narrowed(each, used, document) for each in (table.dataset, table.origin))
        analysis.tables[name] = replace(table, dataset=dataset, origin=origin)
        analysis.table_of |= dict.fromkeys(models, analysis.tables[name])


def _fit(
    model: ModelSettings, table: NamedTable, blame: Callable[[str], AbstractContextManager[None]]
) -> Fit:
    with blame("link"):
        family, link = family_and_link(model.family, model.link)
    keys_given = model.model_dump(include={"weights", "subset", "contrasts"})
    design = build_design(
        model.formula,
        table.dataset.frame,
        binomial=family.of_trials,
        derived=table.origin.derived,
        blame=blame,
        **keys_given,
    )
    fit = fit_design(design, family, link)
    with blame("vcov"):
        return fit.with_vcov(model.vcov)


def _at_model_key(document: Document, model: str, key: str) -> AbstractContextManager[None]:
    return located(document.where("models", model, key))


def _rows_used(fit: Fit) -> str | None:
    design = fit.design
    return _left_out(
        fit.n, len(design.data), design.missing_rows, design.excluded_rows, design.zero_weight_rows
    )


def _left_out(n: int, size: int, missing: int, excluded: int, weightless: int = 0) -> str | None:
    reasons = {
        "with a missing value": missing,
        "outside the subset": excluded,
        "with a weight of zero": weightless,
    }
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    return f"uses {n:,} of {size:,} rows, leaving out {left_out}" if left_out else None


def _outlying_row(fit: Fit) -> str | None:
    if not (point := high_leverage_point(fit)):
        return None
    value = f" ({point.variable} = {number(point.value)})" if point.variable else ""
    return f"row {point.row}{value} has leverage {point.leverage:.2f}: is it recorded rightly?"

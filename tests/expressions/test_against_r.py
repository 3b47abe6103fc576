"""Each expression in answers/cases.txt gives R's stored answer: evaluated, as Python, and as R."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.expressions import (
    deparse,
    evaluate,
    filter_to_python,
    level_text,
    parse,
    row_filter,
    to_python,
    to_r,
)

FOLDER = Path(__file__).parent / "answers"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))
CONDITIONS = [r for r in ANSWERS if any(isinstance(value, bool) for value in r["values"])]
DOSE = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
PLAIN = pd.read_csv(FOLDER / "table.csv", dtype={"dose": DOSE}).set_axis(list("abcdef"))
# The same table as other readers hold it.
TABLES = {
    "plain": PLAIN,
    "nullable": PLAIN.convert_dtypes(),
    "compact": PLAIN.astype(
        {"k": "uint8", "big": "int32", "g": object, "hole": "category", "day": "datetime64[s]"}
    ),
}


def each(answers):
    return pytest.mark.parametrize("r", answers, ids=lambda r: r["text"])


@pytest.fixture(params=TABLES)
def data(request):
    return TABLES[request.param]


def assert_same(series, r):
    values = [None if pd.isna(value) else value for value in series.tolist()]
    if isinstance(series.dtype, pd.CategoricalDtype):
        assert list(map(level_text, series.cat.categories.tolist())) == r["levels"]
        values = [None if value is None else level_text(value) for value in values]
    assert values == [pytest.approx(x, rel=1e-14) if isinstance(x, float) else x for x in r["values"]]


@each(ANSWERS)
def test_deparse(r):
    node = parse(r["text"])
    assert deparse(node) == r["deparsed"]
    assert parse(deparse(node, exact=True)) == node


@each(ANSWERS)
def test_evaluate(r, data):
    assert_same(evaluate(parse(r["text"]), data), r)


@each(ANSWERS)
def test_python(r, data):
    node = parse(r["text"])
    with np.errstate(all="ignore"):
        series = eval(to_python(node, "table", data), {"np": np, "pd": pd, "table": data})
    assert_same(series, r)
    assert series.index.equals(data.index)
    assert series.dtype.kind == evaluate(node, data).dtype.kind


@each(CONDITIONS)
def test_a_filter_leaves_out_na(r, data):
    node, expected = parse(r["text"]), [value is True for value in r["values"]]
    assert row_filter(node, data).tolist() == expected
    assert (
        eval(filter_to_python(node, "table", data), {"np": np, "pd": pd, "table": data}).tolist() == expected
    )


def test_r_code_gives_the_same_on_factors_and_integers(rscript):
    script = 'source("table.R"); cat(as_json(lapply(readLines("stdin"), value_of, read_table())))'
    code = "".join(to_r(parse(r["text"]), PLAIN) + "\n" for r in ANSWERS)
    found = json.loads(subprocess.check_output([rscript, "-e", script], cwd=FOLDER, input=code, text=True))
    for r, ours in zip(ANSWERS, found, strict=True):
        assert (r["text"], ours["values"], ours["levels"]) == (r["text"], r["values"], r["levels"])

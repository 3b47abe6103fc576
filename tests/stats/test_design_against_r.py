"""Design matrices against R's, which design_answers/answers.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.stats.formula.design import build_design

FOLDER = Path(__file__).parent / "design_answers"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))
EACH_DESIGN = pytest.mark.parametrize("r", ANSWERS["designs"], ids=lambda r: "; ".join(r["case"].values()))


@pytest.fixture(scope="module")
def data():
    dose = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    return pd.read_csv(FOLDER / "table.csv", dtype={"dose": dose})


def design_of(data, family=None, **case):
    return build_design(data=data, binomial=family == "binomial", **case)


@EACH_DESIGN
def test_design_is_rs(data, r):
    design = design_of(data, **r["case"])
    assert design.formula == r["formula"]
    assert [term.label for term in design.terms] == r["terms"]
    assert list(design.names) == r["names"]
    assert [k for k, term in enumerate(design.terms, 1) for _ in term.columns] == r["assign"][
        design.intercept :
    ]
    assert (len(design.rows), design.missing_rows) == (r["n"], r["missing"])
    assert r["n"] + design.missing_rows + design.excluded_rows + design.zero_weight_rows == len(data)
    probe = np.sin(np.arange(1, r["n"] + 1))
    for name, default in {
        "X": None,
        "y": None,
        "weights": np.ones(r["n"]),
        "offset": np.zeros(r["n"]),
    }.items():
        ours = default if getattr(design, name) is None else getattr(design, name)
        assert np.all(np.abs(probe @ ours - r[name]) <= 1e-11 * np.abs(ours).sum(axis=0) + 1e-14), name


@EACH_DESIGN
def test_a_few_rows_as_new_data_give_the_same_rows_of_x(data, r):
    design = design_of(data, **r["case"])
    X, offset = design.matrix(data.iloc[design.rows[:2]].astype({"dose": str}))
    np.testing.assert_allclose(X, design.X[:2], rtol=1e-12, atol=1e-14)
    np.testing.assert_array_equal(offset, None if design.offset is None else design.offset[:2])


@pytest.mark.parametrize(("formula", "expected"), ANSWERS["beyond"].items())
def test_bases_continue_beyond_the_data_as_rs_do(data, formula, expected):
    design = build_design(formula, data)
    new = pd.DataFrame({"x": [-2, 0.5, 4, None, 9.5, 14], "g": "Banana", "k": 2, "dose": "high"})
    X, offset = design.matrix(new)
    beta = np.linalg.lstsq(design.X, design.y - (0 if offset is None else design.offset))[0]
    np.testing.assert_allclose(
        X @ beta + (0 if offset is None else offset), np.array(expected, float), rtol=1e-9
    )

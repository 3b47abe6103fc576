"""The generated Python and R are run, and must give the engine's matrices."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen import glm, lm
from reportgen.codegen.matrices import lm_code, matrix_code
from reportgen.codegen.r_matrices import r_libraries
from reportgen.stats import fit_design
from reportgen.stats.formula.design import build_design

FOLDER = Path(__file__).parent.parent / "stats" / "design_answers"
TABLE = csv.DictReader(
    (FOLDER / "cases.tsv").read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
)
CASES = [
    *({key: text for key, text in case.items() if text} for case in TABLE),
    # As typed, R would fail on these or answer otherwise.
    {"formula": "y ~ poly(gap, 2) * h", "subset": "k > 1"},
    {"formula": 'y ~ ifelse(k > 2, g, "other")'},
    {"formula": 'y ~ relevel(factor(ifelse(k > 2, g, "other")), "other")'},
    {"formula": "y ~ I(big * big) + g", "weights": "big + big"},
    {"formula": 'ifelse(z > 0, "a", "B") ~ x', "family": "binomial"},
    {"formula": "y ~ log(z)", "subset": "z > 0"},
    {"formula": "y ~ g + offset(1)", "weights": "2"},
    # Refits on the rows that another model uses.
    {"formula": "y ~ scale(x) + g", "rows": [row for row in range(36) if row not in (2, 16)]},
    {"formula": "y ~ gap", "subset": "k > 1 | flag", "rows": list(range(4, 36))},
]
EACH_CASE = pytest.mark.parametrize("case", range(len(CASES)), ids=[case["formula"] for case in CASES])
RUN_IN_R = """
source(file.path(commandArgs(TRUE)[1], "table.R"))
data <- read_table(commandArgs(TRUE)[1])
run <- function(job) tryCatch({
  place <- new.env()
  eval(parse(text = job$matrices), place)
  found <- mget(c("y", "X", "w", "offset"), place, ifnotfound = list(NULL))
  stopifnot(is.double(place$X), is.null(attributes(place$y)), !exists("data", place, inherits = FALSE))
  fit <- suppressWarnings(eval(str2lang(job$fit), new.env()))
  c(lapply(Filter(length, found), unclass), list(
    names = colnames(place$X), rows = as.integer(rownames(place$rows)) - 1,
    df = df.residual(fit), coef = coef(fit)
  ))
}, condition = function(problem) list(error = conditionMessage(problem)))
cat(jsonlite::toJSON(lapply(jsonlite::read_json("jobs.json"), run), digits = I(17), na = "null"))
"""


@pytest.fixture(scope="module")
def data():
    dose = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    return pd.read_csv(FOLDER / "table.csv", dtype={"dose": dose})


@pytest.fixture(scope="module")
def fits(data):
    def fit(family="gaussian", **case):
        return fit_design(build_design(data=data, binomial=family == "binomial", **case), family)

    return [fit(**case) for case in CASES]


@pytest.fixture(scope="module")
def from_r(fits, rscript, tmp_path_factory):
    jobs = [
        {
            "matrices": r_libraries(fit.design) + "\n" + matrix_code(fit.design, fit.kept, "r", "data"),
            "fit": lm_code(fit, "r", "data"),
        }
        for fit in fits
    ]
    folder = tmp_path_factory.mktemp("r")
    (folder / "jobs.json").write_text(json.dumps(jobs))
    (folder / "run.R").write_text(RUN_IN_R)
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    return json.loads(subprocess.check_output([rscript, "run.R", FOLDER], cwd=folder, env=environment))


def assert_same_matrices(found, fit):
    design = fit.design
    assert found["names"] == list(fit.names)
    for name, ours in {
        "X": design.X[:, fit.kept],
        "y": design.y,
        "w": design.weights,
        "offset": design.offset,
    }.items():
        if ours is None:
            assert name not in found
        else:
            assert np.shape(found[name]) == ours.shape
            assert np.all(np.abs(found[name] - ours) <= 1e-12 * np.abs(ours).max(axis=0)), name


@EACH_CASE
@pytest.mark.filterwarnings("error")
def test_python_gives_the_design(data, fits, case, capsys):
    fit, table = fits[case], data.copy()
    found = {"np": np, "pd": pd, "table": table}
    exec(matrix_code(fit.design, fit.kept, "python", "table"), found)
    assert_same_matrices(found, fit)
    assert found["X"].dtype == found["y"].dtype == float
    assert found["rows"].equals(data.iloc[fit.design.rows])
    assert table.equals(data)
    assert not capsys.readouterr().out
    again = eval(lm_code(fit, "python", "table"), {**found, "lm": lm, "glm": glm})
    assert again.coef.equals(fit.coef)


@EACH_CASE
def test_r_gives_the_design(fits, from_r, case):
    fit, found = fits[case], from_r[case]
    assert "error" not in found, found["error"]
    assert_same_matrices(found, fit)
    assert found["rows"] == fit.design.rows.tolist()
    assert found["df"] == [fit.df_residual]
    np.testing.assert_allclose(np.array(found["coef"], float), fit.coef, rtol=1e-6, atol=1e-12)


def test_a_simple_model_looks_simple(data):
    design = build_design("y ~ x", data)
    assert matrix_code(design, [0, 1], "python", "data").splitlines() == [
        "rows = data",
        'y = rows["y"].to_numpy(float)',
        'X = np.column_stack([np.ones(len(rows)), rows["x"]])',
        'names = ["(Intercept)", "x"]',
    ]
    assert matrix_code(design, [0, 1], "r", "data").splitlines() == [
        "rows <- data",
        "y <- rows$y",
        'X <- cbind("(Intercept)" = 1, x = rows$x)',
    ]
    assert lm_code(fit_design(design), "python", "data") == 'lm("y ~ x", data)'
    assert lm_code(fit_design(design), "r", "data") == "lm(y ~ x, data = data)"

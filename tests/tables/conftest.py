import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest

from reportgen.expressions import level_text, levels_of
from reportgen.tables import DataSpec, load_dataset

# Runs each case's code from the locale that R started in, and describes the table that it leaves.
DESCRIBE_IN_R = """
start <- Sys.getlocale("LC_CTYPE")
options(warn = 2)
described <- lapply(commandArgs(TRUE), function(case) tryCatch({
  Sys.setlocale("LC_CTYPE", start)
  place <- new.env()
  for (part in paste0(case, c("-reading.R", "-steps.R"))) withCallingHandlers(
    eval(parse(part), place),
    warning = function(w) if (grepl("incomplete final line", w$message)) invokeRestart("muffleWarning"))
  columns <- lapply(unname(as.list(place$data)), function(x) list(
    values = I(if (is.factor(x)) as.character(x) else as.vector(x)),
    levels = if (is.factor(x)) I(levels(x)), ordered = is.ordered(x)))
  table <- list(rows = I(rownames(place$data)), names = I(names(place$data)), columns = columns)
  jsonlite::toJSON(table, digits = NA, na = "null", null = "null", auto_unbox = TRUE)
}, error = function(e) jsonlite::toJSON(conditionMessage(e))))
writeLines(unlist(described), "described.json", useBytes = TRUE)
"""


@pytest.fixture
def read(tmp_path):
    """Loads a file with this content, and checks that the Python shown gives the same table."""

    def read(content, name="table.csv", seed=1, **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        dataset = load_dataset(DataSpec(name, **keys), tmp_path, seed)
        names = {"np": np, "pd": pd}
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path)
            exec(dataset.reading("python"), names)
        pd.testing.assert_frame_equal(names["data"], dataset.as_read, check_exact=True)
        exec(dataset.steps("python"), names)
        pd.testing.assert_frame_equal(names["data"], dataset.frame, check_dtype=False)
        return dataset

    return read


@pytest.fixture(scope="session")
def cells():
    """A table as plain lists by column, with None for what is missing."""
    return lambda frame: {name: [None if pd.isna(x) else x for x in frame[name].tolist()] for name in frame}


def describe(frame):
    columns = []
    for _, column in frame.items():
        factor = column.dtype == "str" or column.dtype == "category"
        convert = (
            level_text if factor else lambda x: x if isinstance(x, bool) else pytest.approx(x, rel=1e-14)
        )
        columns.append(
            {
                "values": [None if pd.isna(x) else convert(x) for x in column.tolist()],
                "levels": list(map(level_text, levels_of(column))) if factor else None,
                "ordered": bool(getattr(column.dtype, "ordered", False)),
            }
        )
    return {"rows": list(map(str, frame.index)), "names": list(frame.columns), "columns": columns}


@pytest.fixture
def assert_same_in_r(rscript, tmp_path):
    """Runs the R code of several datasets in one process for each locale."""

    def check(datasets, locales=("C.UTF-8", "en_US.UTF-8", "C")):
        (tmp_path / "describe.R").write_text(DESCRIBE_IN_R)
        for i, dataset in enumerate(datasets.values()):
            (tmp_path / f"{i}-reading.R").write_text(dataset.reading("r"), "utf-8")
            (tmp_path / f"{i}-steps.R").write_text(dataset.steps("r"), "utf-8")
        for locale in locales:
            command = [rscript, "describe.R", *map(str, range(len(datasets)))]
            subprocess.run(command, cwd=tmp_path, env=os.environ | {"LC_ALL": locale}, check=True)
            found = map(json.loads, (tmp_path / "described.json").read_text("utf-8").splitlines())
            wrong = [
                f"{name} in {locale}:\n{dataset.reading('r')}\n{dataset.steps('r')}\n{str(table)[:600]}"
                for (name, dataset), table in zip(datasets.items(), found, strict=True)
                if table != describe(dataset.frame)
            ]
            assert not wrong, "\n\n".join(wrong)

    return check

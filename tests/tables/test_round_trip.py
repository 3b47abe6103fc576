"""Random tables, written by R and by pandas in their usual ways, read back equal."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from reportgen.tables import DataSpec, dataset_from_frame
from reportgen.tables.handout import hand_out

LABELS = [
    ["low", "high", "control"],
    ["Section 1 of 3", "Section 2 of 3", "12 to 15 or 20"],
    ["Smith, J.", "Lee; K", "O'Neil", "a|b"],
    ['the "best" one', '5" nail', "plain"],
    ["5 mg", "10 mg", "no. 7 or #8"],
    ["pequeño", "größer", "été"],
]
NAMES = ["x", "y", "weight", "Body mass", "dose (mg)", "q1", "Week 2", "a.b", "rate, %"]
BY_PANDAS = {
    "plain": {"index": False},
    "index": {},
    "tabs": {"index": False, "sep": "\t", "na_rep": "NA"},
    "european": {"index": False, "sep": ";", "decimal": ","},
    "quoted": {"index": False, "quoting": 2},
}
BY_R = {
    "write.csv": "write.csv(d, file)",
    "no-names": "write.csv(d, file, row.names = FALSE)",
    "write.csv2": "write.csv2(d, file, row.names = FALSE)",
    "write.table": 'write.table(d, file, qmethod = "double")',
    "write.delim": 'write.table(d, file, sep = "\\t", row.names = FALSE, qmethod = "double")',
    "rds": "saveRDS(d, file)",
}


def random_table(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([4, 9, 30])
    kinds = [
        lambda: rng.normal(50, 30, size).round(rng.choice([1, 2, 5])),
        lambda: rng.integers(-20, 3000, size),
        lambda: rng.choice(LABELS[rng.integers(len(LABELS))], size),
        lambda: rng.choice(LABELS[rng.integers(len(LABELS))], size),
    ]
    chosen = rng.permutation([0, *rng.integers(len(kinds), size=rng.integers(1, 5))])
    names = rng.choice(NAMES, len(chosen), replace=False)
    table = pd.DataFrame({str(name): kinds[kind]() for name, kind in zip(names, chosen, strict=True)})
    if size > 4 and seed % 2:
        table.loc[rng.integers(size), rng.choice(table.columns)] = None
    return table


TABLES = [random_table(seed) for seed in range(30)]


@pytest.mark.parametrize("way", BY_PANDAS)
def test_what_pandas_writes(read, cells, way):
    for table in TABLES:
        content = table.to_csv(**BY_PANDAS[way])
        assert cells(read(content).frame) == cells(table), content


def test_what_r_writes(rscript, read, cells, tmp_path):
    for i, table in enumerate(TABLES):
        table.to_csv(tmp_path / f"{i}.csv", index=False)
    writers = "\n".join(f'file <- paste0(i, ".{way}"); {call}' for way, call in BY_R.items())
    (tmp_path / "write.R").write_text(
        'invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))\n'
        f"for (i in 0:{len(TABLES) - 1}) {{\n"
        f'd <- read.csv(paste0(i, ".csv"), check.names = FALSE, na.strings = "")\n{writers}\n}}'
    )
    subprocess.run([rscript, "write.R"], cwd=tmp_path, check=True)
    for i, table in enumerate(TABLES):
        for way in BY_R:
            assert cells(read(None, f"{i}.{way}").frame) == cells(table), (i, way)


def test_the_file_for_students_gives_back_the_table(cells, assert_same_in_r, tmp_path):
    awkward = pd.DataFrame(
        {
            "code": ["007", "1e3", "12"],
            "country": ["NA", "None", None],
            "1": ["# one", "Total", "1"],
            "ok": pd.array([True, None, False]),
            "size": pd.Categorical(["S", "L", "S"], ["S", "M", "L"], ordered=True),
            "cyl": pd.Categorical([8, 4, None], [8, 4]),
            "x": [1.018, 430, -99],
        },
        index=["01", "02", "03"],
    )
    datasets = {}
    for i, table in enumerate([awkward, *TABLES[:8]]):
        datasets[i] = hand_out(dataset_from_frame(table, DataSpec(), 1), tmp_path / f"out{i}.csv")
        assert cells(datasets[i].frame) == cells(table)
    assert list(datasets[0].frame.index) == ["01", "02", "03"]
    assert datasets[0].frame["size"].dtype == pd.CategoricalDtype(["S", "L"], ordered=True)
    assert list(datasets[0].frame["cyl"].cat.categories) == [8, 4]
    assert_same_in_r(datasets, ["C"])

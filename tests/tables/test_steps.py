from collections import Counter

import pandas as pd
import pytest

from reportgen.errors import Location, ReportError
from reportgen.tables import DataSpec, dataset_from_frame

PLANTS = "dose,cyl,ok,x\nlow,8,TRUE,1\nHigh,4,FALSE,2\nnone,6,TRUE,NA\nlow,4,,4\nélevé,8,FALSE,5\n"
NUMBERS = "x\n" + "\n".join(map(str, range(1, 501)))


def test_declared_levels_put_the_reference_first(read):
    frame = read(PLANTS, factors={"cyl": ["8", 4.0, 6], "ok": [True, False], "dose": None}).frame
    assert list(frame["cyl"].cat.categories) == [8, 4, 6]
    assert list(frame["ok"].cat.categories) == [True, False]
    assert list(frame["dose"].cat.categories) == ["élevé", "High", "low", "none"]


def test_derive_and_where_see_numbers_and_count_what_they_drop(read, cells):
    dataset = read(
        PLANTS, derive={"z": "x^2", "w": "z + cyl"}, where="w > 8 & cyl > 2", factors={"cyl": None}
    )
    assert cells(dataset.frame)["w"] == [9, 20, 33]
    assert list(dataset.frame.index) == [1, 4, 5]
    assert (dataset.rows_read, dataset.dropped) == (5, (("where", 2),))
    assert list(dataset.as_read.columns) == ["dose", "cyl", "ok", "x"]


@pytest.mark.parametrize(
    ("keys", "line", "message"),
    [
        ({"factors": {"cyl": [4, 6]}}, 2, "the value '8', which its levels"),
        ({"factors": {"dose": ["low", "high", "none", "élevé"]}}, 2, "Did you mean 'High'"),
        ({"factors": {"cyl": [5, 4, 6, 8]}}, 2, "reference level '5'"),
        ({"factors": {"cyl": [4, 4, 6, 8]}}, 2, "twice"),
        ({"factors": {"cly": None}}, 2, "Did you mean 'cyl'"),
        ({"derive": {"z": "log(dos)"}}, 3, "dose"),
        ({"where": "x > 9"}, 4, "no row has x > 9"),
        ({"sample": 6}, 5, "of 6 from 5 rows"),
    ],
)
def test_a_wrong_step_is_refused_at_its_line(read, keys, line, message):
    lines = {
        key: Location("spec.yaml", i) for i, key in enumerate(["factors", "derive.z", "where", "sample"], 2)
    }
    with pytest.raises(ReportError, match=f"(?s)spec.yaml:{line}: .*{message}"):
        read(PLANTS, lines=lines, **keys)


def test_a_sample_follows_the_seed_and_favours_no_row_or_pair():
    frame = pd.DataFrame({"x": range(5)})
    draws = [tuple(dataset_from_frame(frame, DataSpec(sample=2), seed).frame["x"]) for seed in range(600)]
    assert draws[7] == tuple(dataset_from_frame(frame, DataSpec(sample=2), 7).frame["x"])
    counts = Counter(draws)
    assert len(counts) == 10
    # 27.88 is the 0.999 quantile of chi-squared on 9 degrees of freedom.
    assert sum((count - 60) ** 2 / 60 for count in counts.values()) < 27.88


def test_a_table_from_code_is_numbered_from_one_and_left_unchanged():
    frame = pd.DataFrame({"x": [1.0, 2.0]})
    dataset = dataset_from_frame(frame, DataSpec(derive={"y": "2 * x"}), 1)
    assert dataset.frame["y"].to_dict() == {1: 2, 2: 4}
    assert (list(frame.columns), list(frame.index)) == (["x"], [0, 1])


def test_r_takes_the_same_steps_in_any_locale(read, assert_same_in_r):
    steps = {
        "factors": {
            "factors": {"cyl": [8, 4, 6], "ok": [True, False], "dose": ["none", "low", "High", "élevé"]}
        },
        "derive": {"derive": {"fat %": "x / 2", "size": 'ifelse(x > 2, "Big", dose)', "f": "factor(cyl)"}},
        "where": {"where": 'dose != "élevé" & x < 5', "factors": {"cyl": [8, 4]}},
        "where with missing values": {"where": "ok"},
        "sample": {"sample": 3, "factors": {"cyl": None}},
    }
    datasets = {name: read(PLANTS, **keys) for name, keys in steps.items()}
    datasets["large sample"] = read(NUMBERS, "numbers.csv", sample=300, where="x > 20")
    assert len(datasets["large sample"].frame) == 300
    assert_same_in_r(datasets)

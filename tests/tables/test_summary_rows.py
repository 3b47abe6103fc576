"""Rows that sum up a table are dropped or asked about, and observations are left alone."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportError

TABLE = pd.read_csv(
    io.StringIO(
        "name,site,x,y\nAda,a,3.1,41\nBo,a,7.4,88\nCy,a,5.2,67\nDi,a,1.9,30\n"
        "Ed,b,8.8,95\nFay,b,4.6,52\nGus,b,6.3,79\nHal,b,2.5,33\n"
    )
)
HEAD, *ROWS = TABLE.to_csv(index=False).splitlines()


def summary(label, statistic, rows=TABLE, site=""):
    return f"{label},{site},{rows['x'].agg(statistic):.2f},{rows['y'].agg(statistic):.2f}"


def text(*rows, head=HEAD):
    return "\n".join([head, *rows]) + "\n"


def numbers_alone(*rows):
    return text(*(row.split(",", 2)[2] for row in rows), head="x,y")


BLOCK = {"Mean": "mean", "Median": "median", "Std. Dev.": "std", "Min": "min", "Max": "max", "N": "count"}
DROPPED = {
    "total": text(*ROWS, summary("TOTAL:", "sum")),
    "a total of one column": text(*ROWS, "Sum,,,485"),
    "a rounded mean": text(*ROWS, "Class average,,5,61"),
    "a block": text(*ROWS, "", *(summary(*each) for each in BLOCK.items())),
    "quartiles": text(*ROWS, "Q1,,2.95,39", "3rd Qu.,,6.575,81.25"),
    "at the top": text(summary("Average", "mean"), *ROWS),
    "in the second column": text(*ROWS, summary("", "sum", site="Total")),
    "above a footnote": text(*ROWS, summary("Total", "sum"), "Source: our own survey"),
    "points possible": text("  Points Possible,,10,100", *ROWS),
    "read only": text("Points Possible,,(read only),100", *ROWS),
    "subtotals": text(
        *ROWS[:4],
        summary("Subtotal", "sum", TABLE[:4], "a"),
        *ROWS[4:],
        summary("Subtotal", "sum", TABLE[4:], "b"),
        summary("Grand Total", "sum"),
    ),
    "named subtotals": text(
        *ROWS[:4],
        summary("North total", "sum", TABLE[:4]),
        *ROWS[4:],
        summary("South total", "sum", TABLE[4:]),
    ),
    "means of groups": text(
        *ROWS[:4], summary("Mean", "mean", TABLE[:4], "a"), *ROWS[4:], summary("Mean", "mean", TABLE[4:], "b")
    ),
    "under IDs": text(
        *(f"{i},{row.split(',', 1)[1]}" for i, row in enumerate(ROWS)), summary("Total", "sum")
    ),
    "as a row name": text(*ROWS, summary("Mean", "mean"), head=",site,x,y"),
    "decimal commas": text(*ROWS, summary("Summe", "sum")).replace(",", ";").replace(".", ","),
}
ASKED = {
    "a stale total": (text(*ROWS, "Total,,30,400"), r"row 9 \('Total'\) is labelled.*drop-rows: \[Total\]"),
    "a stale mean inside": (text(*ROWS[:3], "Mean,a,9,9", *ROWS[3:]), r"row 4 \('Mean'\) is labelled"),
    "another word": (text(*ROWS, summary("World", "sum", site="c")), r"row 9 \('World'\) holds the sums"),
    "no label": (text(*ROWS, summary("", "mean")), r"row 9 holds the means.*keep-rows: \[9\]"),
    "maxima": (text(*ROWS, summary("", "max")), "row 9 holds the maxima"),
    "a subtotal": (text(*ROWS[:4], summary("", "sum", TABLE[:4], "a"), *ROWS[4:]), "row 5 holds the sums"),
    "sums of numbers": (numbers_alone(*ROWS, summary("", "sum")), "row 9 holds the sums"),
    "a block of numbers": (
        numbers_alone(*ROWS, summary("", "mean"), summary("", "std")),
        r"row 9 holds the means.*drop-rows: \[9, 10\]",
    ),
}
KEPT = {
    "extreme": text(*ROWS, "Ivy,b,400,9000"),
    "a student called Max": text(*ROWS[:4], "Max,a,8.8,95", *ROWS[4:]),
    "a title": text(*ROWS[:4], "Total Recall,b,4,50", *ROWS[4:]),
    "a rating": text(*(row.replace(",a,", ",Average,") for row in ROWS)),
    "a missing label": text(*ROWS, "Ivy,,5.5,70"),
    "a centre point": "time,heat,yield\n30,150,39.3\n30,160,40.0\n40,150,40.9\n40,160,41.5\n35,155,40.4\n",
    "a centre point on the plane": "a,b,y\n10.5,150,5\n10.5,170,7\n20.5,150,9\n20.5,170,11\n15.5,160,8\n",
}


@pytest.mark.parametrize("case", DROPPED)
def test_a_row_whose_label_and_values_agree_is_dropped(read, cells, case):
    dataset = read(DROPPED[case])
    assert cells(dataset.frame[["site", "x", "y"]]) == cells(TABLE[["site", "x", "y"]])
    assert "left out" in dataset.how


def test_r_drops_the_same_rows(read, assert_same_in_r):
    assert_same_in_r({case: read(DROPPED[case], f"{i}.csv") for i, case in enumerate(DROPPED)}, ["C"])


@pytest.mark.parametrize("case", ASKED)
def test_a_doubtful_row_is_asked_about_and_either_answer_settles_it(read, case):
    content, message = ASKED[case]
    with pytest.raises(ReportError, match=f"(?s){message}") as caught:
        read(content)
    listed = caught.value.fix.split("drop-rows: [")[1].split("]")[0].split(", ")
    assert read(content, drop_rows=listed).frame["y"].tolist() == TABLE["y"].tolist()
    assert len(read(content, keep_rows=listed).frame) == content.count("\n") - 1


@pytest.mark.parametrize("case", KEPT)
def test_an_observation_stays_in(read, case):
    assert len(read(KEPT[case]).frame) == KEPT[case].count("\n") - 1


def test_the_keys_overrule_and_must_name_a_row(read):
    assert len(read(DROPPED["total"], keep_rows=[9]).frame) == 9
    assert list(read(text(*ROWS), drop_rows=["bo", 8]).frame.index) == [1, 3, 4, 5, 6, 7]
    with pytest.raises(ReportError, match="Did you mean 'Fay'"):
        read(text(*ROWS), drop_rows=["Faye"])
    with pytest.raises(ReportError, match="both"):
        read(text(*ROWS), drop_rows=["Bo"], keep_rows=[2])


def test_no_summary_of_a_random_table_is_fitted(read):
    rng = np.random.default_rng(5)
    statistics = {"Total": "sum", "Mean": "mean", "SD": "std", "Median": "median", "Minimum": "min"}
    for (label, statistic), labelled, size in product(statistics.items(), (True, False), (6, 40, 3000)):
        table = pd.DataFrame(rng.gamma(4, 10, (size, 3)).round(1), columns=list("xyz"))
        table.insert(0, "id", [f"s{i}" for i in range(size)])
        last = ",".join([label * labelled, *(f"{x:.2f}" for x in table.iloc[:, 1:].agg(statistic))])
        content = table.to_csv(index=False)
        assert len(read(content).frame) == size
        if labelled:
            assert len(read(f"{content}{last}\n").frame) == size
        else:
            with pytest.raises(ReportError, match=f"row {size + 1} holds"):
                read(f"{content}{last}\n")

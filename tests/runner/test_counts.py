"""A table that already holds counts."""

from pathlib import Path

import pytest

from reportgen.errors import ReportError

CELLS = "diet,result,Freq\nold,ill,30\nold,well,10\nnew,ill,15\nnew,well,25\nnew,lost,0\n"
TESTS = {
    "table": {"test": "chi-square", "of": ["diet", "result"]},
    "share": {"test": "proportion", "of": 'result == "well" ~ diet'},
}


@pytest.fixture
def build(make):
    def build(table=CELLS, hypotheses=TESTS, keys=None, **spec):
        Path("cells.csv").write_text(table)
        return make({"data": {"path": "cells.csv", **(keys or {})}, "hypotheses": hypotheses, **spec})

    return build


def test_each_row_stands_for_its_count(build, language):
    built = build(keys={"counts": "Freq"}, language=language, sections=["data", "describe", "chi-square"])
    assert "holds counts, which add up to 80 observations" in built.prose
    assert "X^2 = 11.43" in built.prose  # 80 (30·25 − 10·15)² / (40·40·45·35)


def test_students_are_given_the_observations(build):
    prose = build(keys={"counts": "Freq"}, downloads=["data"], sections=["proportion"]).prose
    assert "25 out of 40" in prose


@pytest.mark.parametrize(
    ("table", "hypotheses"),
    [
        (CELLS, TESTS),
        (CELLS, {"margin": {"test": "proportion", "of": "diet"}}),
        (CELLS, {}),
        ("colour,n,percent\nred,30,75\nblue,10,25\n", {"h": {"test": "chi-square", "of": "colour"}}),
        ("colour,count\nred,30\nblue,10\n", {"h": {"test": "chi-square", "of": "count"}}),
        ("kicks,Freq\n0,109\n1,65\n2,22\n", {"h": {"test": "one-sample", "of": "kicks"}}),
    ],
)
def test_evident_counts_are_asked_about(build, table, hypotheses):
    with pytest.raises(ReportError, match="seems to hold counts"):
        build(table, hypotheses)


def test_a_count_that_was_measured_is_not(build):
    plots = "id,spray,count\n" + "".join(f"{i},{'ab'[i % 2]},{i * 7 % 11}\n" for i in range(12))
    tests = {
        "share": {"test": "proportion", "of": "count > 4 ~ spray"},
        "trend": {"test": "correlation", "of": ["id", "count"]},
    }
    assert "12 observations" in build(plots, tests).prose
    assert "5 observations" in build(keys={"counts": False}, sections=["chi-square"]).prose


@pytest.mark.parametrize(
    ("count", "message"),
    [("2.5", "count in row 2"), ("-1", "count in row 2"), ("NA", "count in row 2"), ("1e9", "add up to")],
)
def test_what_is_no_count_is_refused(build, count, message):
    with pytest.raises(ReportError, match=message):
        build(CELLS.replace("10", count), keys={"counts": "Freq"})


def test_a_category_that_was_never_seen_is_not_lost(build):
    test = {"test": "chi-square", "of": "result"}
    with pytest.raises(ReportError, match="count of 0 for 'lost'"):
        build(hypotheses={"h": test}, keys={"counts": "Freq"})
    named = {"h": test | {"value": {"ill": 1, "lost": 1, "well": 1}}}
    assert "2 degrees of freedom" in build(hypotheses=named, keys={"counts": "Freq"}).prose

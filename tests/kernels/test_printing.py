import random
from decimal import Decimal

import pytest

from reportgen.kernels.columns import aligned
from reportgen.phrases import Phrases
from reportgen.render.cells import table_note
from reportgen.report import Table


@pytest.fixture(autouse=True)
def libraries(py):
    py.run("import numpy as np, pandas as pd, collections")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("np.float64(2) / 3", "0.6666667"),
        ("0.1 + 0.2, [np.int64(2)], {'p': np.float64(1.85e-68)}", "(0.3, [2], {'p': 1.85e-68})"),
        ("(np.str_('a'),)", "('a',)"),
        ("np.array([[1234.56789, 1e-9], [np.nan, 2]])", "[[1234.568    1e-09]\n [     nan        2]]"),
        ("np.array([1.5, 2])", "[1.5 2.0]"),
        ("np.array([])", "[]"),
        ("np.array(1 / 3)", "0.3333333"),
        ("np.arange(1e6)", "[     0      1      2 ... 999997 999998 999999]"),
        ("collections.namedtuple('Test', 'p')(1 / 3)", "Test(p=0.3333333)"),
        ("print([np.float64(0.5)], np.array([1 / 3]))", "[0.5] [0.3333333]"),
        ("np.set_printoptions(precision=2)\nnp.array([1 / 3])", "[0.33]"),
    ],
)
def test_values_print_cleanly(py, code, text):
    assert py.printed(code) == text


def test_digits_for_one_run_beat_the_authors_options_and_do_not_last(py):
    py.run("pd.set_option('display.precision', 1)")
    assert py.outputs("pd.Series([2 / 3])", digits=3)[0].rows == (("0.667",),)
    assert py.outputs("pd.Series([2 / 3])")[0].rows == (("0.7",),)


def test_no_cell_has_too_many_digits_or_too_few():
    rng = random.Random(1)
    for _ in range(500):
        digits = rng.randint(1, 12)
        column = [
            round(rng.uniform(-1, 1), rng.randint(1, 15)) * 10.0 ** rng.randint(-8, 4) for _ in range(3)
        ]
        for x, cell in zip(column, aligned(column, digits), strict=True):
            if x != int(x):
                assert Decimal(cell) == Decimal(f"{x:.{digits - 1}e}")
                assert "." not in cell or len(Decimal(cell).as_tuple().digits) <= digits


def test_a_table(py):
    code = (
        "pd.DataFrame({'<b>': [1.5, 2, None], 'n': [1.0, 2, 3], 'p': [.5, 1e-70, 1], 's': ['a', None, 'c']})"
    )
    rows = (("1.5", "1", "0.5", "a"), ("2.0", "2", "1e-70", "NA"), ("NA", "3", "1", "c"))
    assert py.outputs(code) == [Table(("<b>", "n", "p", "s"), rows, (True, True, True, False))]


@pytest.mark.parametrize(
    ("code", "header", "first_row"),
    [
        ("pd.Series({'a': 1 / 3}, name='coef')", ("", "coef"), ("a", "0.3333333")),
        ("pd.DataFrame({'x': [5]}, index=[1])", ("", "x"), ("1", "5")),
        ("pd.DataFrame({'g': 'a', 'h': [1]}).value_counts()", ("g", "h", "count"), ("a", "1", "1")),
        ("pd.DataFrame({('y', 'mean'): [1], ('y', ''): 2})", ("y / mean", "y"), ("1", "2")),
        ("pd.crosstab(pd.Series(['u'], name='a'), pd.Series([4], name='b'))", ("a \\ b", "4"), ("u", "1")),
        ("pd.DataFrame([[True, 2]], columns=['x', 'x'])", ("x", "x"), ("True", "2")),
        ("pd.Series(pd.to_datetime(['2020-01-02']))", ("value",), ("2020-01-02",)),
        ("pd.Series([None, 1], dtype='Int64')", ("value",), ("NA",)),
        ("pd.Series([0.1], dtype='float32')", ("value",), ("0.1",)),
        ("pd.Series([[1, 2], 'a'])", ("value",), ("[1, 2]",)),
        ("pd.cut(pd.Series([1]), [0, 2])", ("value",), ("(0, 2]",)),
    ],
)
def test_labels_and_kinds_of_column(py, code, header, first_row):
    [table] = py.outputs(code)
    assert (table.header, table.rows[0]) == (header, first_row)


def test_only_large_tables_are_cut(py):
    whole, cut, empty = py.outputs(
        "pd.DataFrame(np.eye(60, 25))\npd.DataFrame(np.eye(2000, 40))\npd.DataFrame()"
    )
    assert (len(whole.rows), len(whole.header), whole.rows_shown) == (60, 25, None)
    assert table_note(cut, Phrases()) == "Showing 10 of 2,000 rows and 20 of 40 columns."
    assert {len(row) for row in cut.rows} == {len(cut.header)} == {len(cut.numeric)}
    assert table_note(empty, Phrases()) == "No rows."

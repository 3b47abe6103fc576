"""What shows only deep in a file, past the lines from which the layout is decided."""

import pytest

from reportgen.errors import ReportError

ROWS = 6000


def long_file(line, at=5000):
    lines = ["g,x,y", *(f"a,{i}.5,{i}" for i in range(1, ROWS + 1))]
    lines[at:at] = [line]
    return "\n".join(lines) + "\n"


NOT_DATA = [",,", "g,x,y", "# checked", "  "]
ODD_ROWS = {
    "b,?,1": ["b", None, 1],
    "b,1,N/A": ["b", 1, None],
    "b,1,": ["b", 1, None],
    "None,1,1": ["None", 1, 1],
    "N/A,N/A,1": ["N/A", None, 1],
    "b,None,1": ["b", "None", 1],
    " b ,1,1": ["b", 1, 1],
    "b,−1,1": ["b", -1, 1],
    "b,1,1,": ["b", 1, 1],
}


@pytest.mark.parametrize("line", NOT_DATA)
def test_a_row_that_is_not_data_is_left_out(read, line):
    assert read(long_file(line)).frame["y"].tolist() == list(range(1, ROWS + 1))


@pytest.mark.parametrize("line", ODD_ROWS)
def test_an_odd_cell_is_read_as_it_would_be_at_the_top(read, cells, line):
    frame = read(long_file(line)).frame
    assert [values[0] for values in cells(frame.loc[[5000]]).values()] == ODD_ROWS[line]
    assert len(frame) == ROWS + 1


@pytest.mark.parametrize("line", ["b,1", "b,1,2,3", '"b,1,2'])
def test_a_ragged_row_is_named(read, line):
    with pytest.raises(ReportError, match=r"table\.csv:5001"):
        read(long_file(line))


@pytest.mark.parametrize("line", ["Source: the lab, 2020", "Note: a, b, c", ",,", "Total,18006000,18003000"])
def test_a_footer_is_left_out(read, line):
    frame = read(long_file(line, ROWS + 1)).frame
    assert len(frame) == ROWS
    assert frame["y"].dtype == "int64"


@pytest.mark.parametrize("at", [1999, 2000, 4500, 7999, 11_000])
@pytest.mark.parametrize("line", ["b,1,1,", "b,1,1", ",,,", "# checked,,,", "g,x,y,"])
def test_no_line_is_overlooked_between_trailing_separators_and_a_footnote(read, line, at):
    lines = ["g,x,y,", *(f"a,{i}.5,{i}," for i in range(12_000)), "", "Source: the lab"]
    lines.insert(at, line)
    frame = read("\n".join(lines)).frame
    assert frame.shape == (12_000 + line.startswith("b"), 3)
    assert frame["y"].iloc[-1] == 11_999


def test_one_accent_in_the_last_row_decides_the_encoding(read):
    content = long_file("été,1,1", ROWS + 1).replace("\n", "\n" + "a,1,1\n" * 40)
    assert read(content.encode("cp1252")).frame["g"].iloc[-41] == "été"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("cell", "kind"), [("?", "float64"), ("oops", "str")])
def test_a_word_past_the_first_piece_that_pandas_types(read, cell, kind):
    row = ",".join(["1"] * 64) + "\n"
    content = ",".join(f"c{i}" for i in range(64)) + "\n" + row * 20_000 + cell + row[1:]
    assert read(content).frame["c0"].dtype == kind


def test_r_agrees(read, assert_same_in_r):
    lines = [*NOT_DATA, *(line for line in ODD_ROWS if line != "b,None,1")]
    assert_same_in_r({line: read(long_file(line), f"{i}.csv") for i, line in enumerate(lines)}, ["C"])

import datetime
import zipfile

import openpyxl
import pytest

from reportgen import lm
from reportgen.errors import ReportError

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

ROWS = [["g", "x", "y"], ["b", 1.5, 10], ["A", 2.5, 20], ["None", -3, 30]]
TABLE = {"g": ["b", "A", "None"], "x": [1.5, 2.5, -3], "y": [10, 20, 30]}
SAME_TABLE = {
    "clean": {"Data": ROWS},
    "titles and a footnote": {"Data": [["Trial"], [], *ROWS, [], ["Source: the lab"]]},
    "away from the corner": {"Data": [[], *([None, None, *row] for row in ROWS)]},
    "an empty column": {"Data": [[row[0], None, *row[1:]] for row in ROWS]},
    "blank rows and a second header": {"Data": [ROWS[0], [], ROWS[1], [], ROWS[0], *ROWS[2:]]},
    "beside notes": {"Read me": [["About"], ["Collected in 2020"]], "Data": ROWS, "Sheet3": []},
    "numbers as text": {"Data": [[" g ", "x", "y"], ["b ", "1,5", "10"], ["A", 2.5, 20], ROWS[3]]},
    "units": {"Data": [ROWS[0], [None, "(cm)", "(kg)"], *ROWS[1:]]},
    "a total": {"Data": [*ROWS, ["Total", 1, 60]]},
}
OTHER_TABLES = {
    "missing": (
        [["x", "t"], [1, True], ["?", None], ["NA", False]],
        {"x": [1, None, None], "t": [True, None, False]},
    ),
    "years": (
        [["g", 1990, 2000], ["a", 5, 6], ["b", 7, 8]],
        {"g": ["a", "b"], "1990": [5, 7], "2000": [6, 8]},
    ),
    "row names": ([[None, "x"], ["a", 1], ["b", 2]], {"x": [1, 2]}),
    "thousands as text": (
        [["x", "y"], ["1,5", "12.351"], ["2,5", 987]],
        {"x": [1.5, 2.5], "y": [12351, 987]},
    ),
    "a truth value among numbers": (
        [["x", "y"], [1, 0], [True, False], [9.62, 5], [None, 6]],
        {"x": ["1", "TRUE", "9.62", None], "y": ["0", "FALSE", "5", "6"]},
    ),
    "the same, away from the corner and with row names": (
        [
            [],
            [None, None, "x", None, "y"],
            [None, "a", 1, None, 2],
            [None, "b", 3, None, True],
            [None, "c", 4, None, 5],
        ],
        {"x": [1, 3, 4], "y": ["2", "TRUE", "5"]},
    ),
    "the same, with no header": (
        [[1, 2], [3, 4], [5, True], [6, 7]],
        {"V1": [1, 3, 5, 6], "V2": ["2", "4", "TRUE", "7"]},
    ),
    "no header": ([[1, 2], [3, 4]], {"V1": [1, 3], "V2": [2, 4]}),
    "mixed labels": ([["g", "x"], ["a", 1], [9.62, 2], ["c", 3]], {"g": ["a", "9.62", "c"], "x": [1, 2, 3]}),
}


@pytest.fixture
def workbook(read, tmp_path):
    def workbook(sheets, name="BOOK.XLSX", **keys):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return read(None, name, **keys)

    return workbook


@pytest.mark.parametrize("case", SAME_TABLE)
def test_the_same_table_however_it_was_laid_out(workbook, cells, case):
    assert cells(workbook(SAME_TABLE[case]).frame) == TABLE


@pytest.mark.parametrize("case", OTHER_TABLES)
def test_cells_and_names(workbook, cells, case):
    rows, expected = OTHER_TABLES[case]
    assert cells(workbook({"Data": rows}).frame) == expected


def test_dates_stay_dates(workbook):
    rows = [["day", "x"], [datetime.date(2020, 1, 2), 1], [datetime.date(2020, 1, 3), 2]]
    assert workbook({"Data": rows}).frame["day"].dt.day.tolist() == [2, 3]


def test_several_tables_need_a_sheet(workbook):
    sheets = {"Spring": ROWS, "Autumn": ROWS[:3]}
    with pytest.raises(ReportError, match=r"(?s)Spring, Autumn.*`sheet`"):
        workbook(sheets)
    with pytest.raises(ReportError, match="Did you mean 'Autumn'"):
        workbook(sheets, sheet="autum")
    assert len(workbook(sheets, sheet="Autumn").frame) == len(workbook(sheets, sheet=2).frame) == 2


def test_r_agrees(workbook, assert_same_in_r):
    cases = SAME_TABLE | {name: {"Data": rows} for name, (rows, _) in OTHER_TABLES.items()}
    assert_same_in_r({name: workbook(sheets, f"{name}.xlsx") for name, sheets in cases.items()}, ["C"])


def test_a_merged_cell_applies_to_every_row_that_it_spans(read, cells, assert_same_in_r, tmp_path):
    book = openpyxl.Workbook()
    rows = [["Trial"], [], ["plot", "dose", "y"], ["a", 5, 1], [None, None, 2], [None, None, 3], []]
    for row in [*rows, ["b", 10, 4], [None, None, 5], ["c", 20, 6]]:
        book.active.append(row)
    for merged in ("A1:C1", "A4:A6", "A8:A9", "B4:B5", "B8:B9"):
        book.active.merge_cells(merged)
    book.save(tmp_path / "merged.xlsx")
    dataset = read(None, "merged.xlsx")
    assert cells(dataset.frame) == {
        "plot": list("aaabbc"),
        "dose": [5, 5, None, 10, 10, 20],
        "y": [1, 2, 3, 4, 5, 6],
    }
    assert_same_in_r({"merged": dataset}, ["C"])


def test_merged_cells_of_an_ods_file(read, cells, tmp_path):
    def cell(value, more=""):
        kind = f'office:value-type="float" office:value="{value}"'
        kind = 'office:value-type="string"' if isinstance(value, str) else kind
        return f"<table:table-cell {kind} {more}><text:p>{value}</text:p></table:table-cell>"

    rows = [cell("y") + cell("g"), cell(1) + cell("a", 'table:number-rows-spanned="2"')]
    rows += [cell(5) + "<table:covered-table-cell/>", cell(3) + cell("b")]
    spaces = [
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text")
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "merged.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert cells(read(None, "merged.ods").frame) == {"y": [1, 5, 3], "g": ["a", "a", "b"]}


def test_a_model_does_not_take_true_among_numbers_for_1(workbook):
    table = workbook({"Data": [["x", "y"], [1, 2], [2, 3.5], [True, 4], [4, 7]]}).frame
    with pytest.raises(ReportError, match="row 3 has 'TRUE'"):
        lm("y ~ x", table)

"""Text files as people save them. The expected tables are what a person reads in each file."""

import gzip
import random

import pytest

from reportgen import read_table
from reportgen.errors import ReportError

CLEAN = "g,x,y\nb,1.5,10\nA,2.5,20\nb,-3.25,30\n"
TABLE = {"g": ["b", "A", "b"], "x": [1.5, 2.5, -3.25], "y": [10, 20, 30]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN[:6], CLEAN[6:]

SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  g     x   y\n  b   1.5  10\n  A   2.5  20  \n  b -3.25  30\n   \n",
    "aligned with decimal commas": EUROPEAN.replace(";", " "),
    "tabs and spaces mixed": "g\tx\ty\nb\t1.5  10\nA\t2.5  20\nb\t-3.25  30\n",
    "quoted decimal commas": 'g,x,y\nb,"1,5",10\nA,"2,5",20\nb,"-3,25",30\n',
    "all quoted": '"g","x","y"\n"b","1.5","10"\n"A","2.5","20"\n"b","-3.25","30"\n',
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR with a title": f"Trial\n\n{CLEAN}".replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with a comment": CLEAN.replace("A,", "# again\nA,").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": f"sep=;\n{EUROPEAN}",
    "title": f"Trial of 2020, second run\n\n{CLEAN}",
    "padded title": f"Trial,,\n,,\n{CLEAN}",
    "details above": f"Site:,North\nYear:,2020\n\n{CLEAN}",
    "comments": f"# from the lab, 2020, checked\n{HEADER}# first\n{BODY}#b,9\n",
    "commented header": "# g x y\n" + BODY.replace(",", " "),
    "units": f"{HEADER},(cm),(kg)\n{BODY}",
    "rule": "g x y\n--- --- ---\n" + BODY.replace(",", " "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n"),
    "rows of separators": CLEAN.replace("A,", ",,\nA,") + ",,\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + BODY.replace("\n", ",\n"),
    "trailing separators in header": f"g,x,y,,\n{BODY}",
    "trailing separators in one row": CLEAN.replace("30", "30,,"),
    "empty first column": ",g,x,y\n,b,1.5,10\n,A,2.5,20\n,b,-3.25,30\n",
    "footnotes": f"{CLEAN}\nSource: the lab, 2020\n* provisional\n",
    "padded footnote": f"{CLEAN}Note: provisional,,\n",
    "total": f"{CLEAN}Total,0.75,60\n",
    "end-of-file mark": f"{CLEAN}\x1a",
    "repeated header": CLEAN.replace("A,", f"{HEADER}A,"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "spaces around cells": CLEAN.replace(",", " , ").replace("\nA", "\n A"),
    "unicode minus": CLEAN.replace("-", "−"),
    "accountant's minus": CLEAN.replace("-3.25", "(3.25)"),
    "currency": "g,x,y\nb,$1.50,10 €\nA,$2.50,20 €\nb,-$3.25,30 €\n",
    "percent": CLEAN.replace("0\n", "0%\n"),
    "one decimal comma by mistake": CLEAN.replace("2.5", '"2,5"'),
    "full-width digits": CLEAN.replace("20", "２０"),
}

OTHER_TABLES = {
    "marks in numbers only": (
        "g,x\n?,1\nN/A,?\n.,.\nNone,*\nnull,#N/A\nNA,N/A\n,2\n",
        {"g": ["?", "N/A", ".", "None", "null", None, None], "x": [1, *[None] * 5, 2]},
    ),
    "padded marks": ("x,y\n1,? \n2,NA \n3,4\n", {"x": [1, 2, 3], "y": [None, None, 4]}),
    "stray word": ("x,y\n1,2\n2,None\n3,4\n", {"x": [1, 2, 3], "y": ["2", "None", "4"]}),
    "stray word among decimal commas": (
        "x;y\n1;2,5\n2;3,O\n3;4,5\n",
        {"x": [1, 2, 3], "y": ["2.5", "3.O", "4.5"]},
    ),
    "thousands": ('x,y\n1.5,"1,234"\n2.5,987\n', {"x": [1.5, 2.5], "y": [1234, 987]}),
    "millions": ('x,y\n1,"1,234"\n2,"1,000,000"\n', {"x": [1, 2], "y": [1234, 1000000]}),
    "thousands with points": ("x;y\n1,5;1.234\n2,5;12.000\n", {"x": [1.5, 2.5], "y": [1234, 12000]}),
    "thousands with spaces": ("x;y\n1;1\u202f234,5\n2;12 000\n", {"x": [1, 2], "y": [1234.5, 12000]}),
    "truth values": (
        "a,b,c,x\nTRUE,T,F,1\n,F,F,2\nFALSE,NA,F,3\n",
        {"a": [True, None, False], "b": [True, False, None], "c": ["F"] * 3, "x": [1, 2, 3]},
    ),
    "truth values from Python": (
        "a,b\nTrue,true\nFalse,\nTrue,false\n",
        {"a": [True, False, True], "b": [True, None, False]},
    ),
    "invisible character": ("g,x\né\u200da,1\nb,2\n", {"g": ["é\u200da", "b"], "x": [1, 2]}),
    "labels like numbers to R": ("g,x\n1i,1\n2i,2\n", {"g": ["1i", "2i"], "x": [1, 2]}),
    "ranges of money": ("g,x\n$10-$20,1\n<5,2\n", {"g": ["$10-$20", "<5"], "x": [1, 2]}),
    "years as names": (
        "land,1990,2000\nA,5,6\nB,7,8\n",
        {"land": ["A", "B"], "1990": [5, 7], "2000": [6, 8]},
    ),
    "only years": ("1990,2000\n5.5,6\n7,8\n", {"1990": [5.5, 7], "2000": [6, 8]}),
    "no header": ("1,2.5\n3,4.5\n", {"V1": [1, 3], "V2": [2.5, 4.5]}),
    "no header, with labels": (
        "a,1,\nb,2,5\nc,3,6\n",
        {"V1": list("abc"), "V2": [1, 2, 3], "V3": [None, 5, 6]},
    ),
    "repeated and empty names": ("x,,x\n1,2,3\n4,5,6\n", {"x": [1, 4], "V2": [2, 5], "x.1": [3, 6]}),
    "odd names": (
        'fat %,R&D,class,"a""b\\c","two\nlines"\n1,2,3,4,5\n',
        {"fat %": [1], "R&D": [2], "class": [3], 'a"b\\c': [4], "two lines": [5]},
    ),
    "number sign as a name": ("#,x\n1,5\n2,6\n", {"#": [1, 2], "x": [5, 6]}),
    "number sign in labels": ("g x\n#1 5\nO'Hara 6\n", {"g": ["#1", "O'Hara"], "x": [5, 6]}),
    "inches": ('g,x\n5" nail,1\n6" nail,2\n', {"g": ['5" nail', '6" nail'], "x": [1, 2]}),
    "inches beside quotes": ('g,x\n5" nail,1\n"a, b",2\n', {"g": ['5" nail', "a, b"], "x": [1, 2]}),
    "one column": ("Body weight\n1.5\n2\n", {"Body weight": [1.5, 2]}),
    "one column of decimal commas": ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
    "one column of labels": ("city\nNew York\nRome\n", {"city": ["New York", "Rome"]}),
    "one column with no header": ("4\n5\n", {"V1": [4, 5]}),
    "only labels": ("a;b\nx, y;u\nz;v\n", {"a": ["x, y", "z"], "b": ["u", "v"]}),
    "labels with spaces": ("g\tx\nGroup 1\t5\nGroup 2\t6\n", {"g": ["Group 1", "Group 2"], "x": [5, 6]}),
    "aligned labels with spaces": (
        "city       x\nNew York   5\nRome       6\nSan Jose   7\n",
        {"city": ["New York", "Rome", "San Jose"], "x": [5, 6, 7]},
    ),
    "remarks left off": ("x,note\n1\n2,late\n3\n", {"x": [1, 2, 3], "note": [None, "late", None]}),
    "last row all missing": ("g,x\na,1\nb,2\nc,\n", {"g": list("abc"), "x": [1, 2, None]}),
    "first row all missing": (
        "g,x,y\na,,\nb,2,3\nc,4,5\n",
        {"g": list("abc"), "x": [None, 2, 4], "y": [None, 3, 5]},
    ),
    "a level called Average": (
        "g,x\nAverage,2\nGood,2\nAverage,2\n",
        {"g": ["Average", "Good", "Average"], "x": [2, 2, 2]},
    ),
    "line break in a cell": ('g,x\n"a\nb",1\n,\nc,2\n', {"g": ["a\nb", "c"], "x": [1, 2]}),
    "Windows-1252": (
        "Variété;€\nÉté;1\nzèbre;2\neau;3\n".encode("cp1252"),
        {"Variété": ["Été", "zèbre", "eau"], "€": [1, 2, 3]},
    ),
    "look-alikes": ("e\u0301,x\ne\u0301 a,1\né\u00a0a,2\n", {"é": ["é a", "é a"], "x": [1, 2]}),
    "many labels": (
        "g,x\n" + "".join(f"{'aB_'[i % 3]}{i},1\n" for i in range(30)),
        {"g": [f"{'aB_'[i % 3]}{i}" for i in range(30)], "x": [1] * 30},
    ),
}

ROW_NAMES = {
    "empty first name": (",x\na,1\nb,2\n", ["a", "b"]),
    "short header": ("x y\na 1 2\nb 3 4\n", ["a", "b"]),
    "short header of one name": ('"x"\n"a" 1\n"b" 2\n', ["a", "b"]),
    "numbers": ('"","x"\n"3",1\n"7",2\n', ["3", "7"]),
    "decimals": (",x\n0.50,1\n1.0,2\n", ["0.50", "1.0"]),
    "decimals, short header": ("x y\n0.50 1 2\n1.0 3 4\n", ["0.50", "1.0"]),
    "repeated": (",x\na,1\na,2\n", ["a.1", "a.2"]),
    "repeated, short header": ("x y\na 1 2\na 3 4\n", ["a.1", "a.2"]),
    "one missing": (",x,y\na,1,2\n,3,4\n", ["a.1", "NA.2"]),
    "padded": (",x\na ,1\nb,2\n", ["a", "b"]),
    "trailing separators": (",x,y,\na,1,2,\nb,3,4,\n", ["a", "b"]),
    "under a title": ("Trial,,\n,x,y\na,1,2\nb,3,4\n", ["a", "b"]),
}

WITH_KEYS = {
    "decimal": ('x,y\n1,"1,234"\n2,"2,500"\n', {"decimal": ","}, {"x": [1, 2], "y": [1.234, 2.5]}),
    "thousands": ('x,y\n1,"1,234"\n2,"2,500"\n', {"decimal": "."}, {"x": [1, 2], "y": [1234, 2500]}),
    "sep": (CLEAN.replace(",", ":"), {"sep": ":"}, TABLE),
    "skip": (f"a,b,c\n1,2,3\n{CLEAN}", {"skip": 2}, TABLE),
    "columns": (BODY, {"columns": ["g", "x", "y"]}, TABLE),
    "columns for a header": (f"a,b,c\n{BODY}", {"columns": ["g", "x", "y"]}, TABLE),
    "skip and columns": (f"{HEADER}-,cm,kg\n{BODY}", {"skip": 2, "columns": ["g", "x", "y"]}, TABLE),
    "encoding": ("g,x\nŁódź,1\n".encode("cp1250"), {"encoding": "cp1250"}, {"g": ["Łódź"], "x": [1]}),
    "missing": (
        "g,x,y\nunknown,-99.0,-\na,1.5,-\n-99,unknown,2\nb,2,-\n",
        {"missing": [-99, "unknown", "-"]},
        {"g": [None, "a", None, "b"], "x": [None, 1.5, None, 2], "y": [None, None, 2, None]},
    ),
}

REFUSED = {
    "empty": (" \n\n", "is empty"),
    "header alone": (HEADER, "no rows of data"),
    "long row": (CLEAN.replace("2.5", "2,5"), r"table.csv:3: this row has 4 values, but the table has 3"),
    "short row": (CLEAN.replace("2.5,", "2.5"), "table.csv:3: this row has 2 values"),
    "cut short": (CLEAN[:-6], "table.csv:4: this row has 2 values"),
    "gap in aligned columns": ("x y z\n1 2 3\n4   6\n7 8 9\n", "table.csv:3"),
    "ambiguous comma": ('x,y\n1,"1,234"\n2,"2,500"\n', r"(?s)1,234.*`decimal"),
    "ambiguous point": ("x;y\n1;1.234\n2;987\n", r"(?s)1.234.*`decimal"),
    "both marks": ("x;y\n1;1,5\n2;2.5\n3;1,234\n", "1,234 is ambiguous"),
    "unquoted decimal commas": ("x,y\n1,2,5\n1,3,5\n2,4,5\n", "one name fewer"),
    "only unquoted decimal commas": ("x,y\n1,5,2,5\n3,5,4,5\n", "2 names, but the rows have 4"),
    "mixed units": ("x,y\n1,5%\n2,0.07\n", "mixes units"),
    "two headers": (f"{HEADER}name,cm,kg\n{BODY}", r"(?s)lines 1 and 2.*skip"),
    "open quotation": (CLEAN.replace("A", '"A'), "table.csv:3: a quotation mark"),
    "two open quotations": ('g,x,y\n"a,1,2\n"b",3,4\nc,5,6\n', "table.csv:2: a quotation mark"),
    "web page": ("\n<!DOCTYPE html>\n<html><body>1,2</body></html>", "web page"),
    "JSON": ('[{"x": 1, "y": 2}]', "not a table"),
    "binary": (bytes(range(256)) * 4, "not text|not a table"),
    "broken archive": (gzip.compress(CLEAN.encode())[:-12], "cannot unpack"),
    "broken workbook": (b"PK\3\4 and no more", "as a workbook"),
}


def test_a_clean_file_shows_the_bare_call(read):
    dataset = read("x,y\n1,NA\n2,3\n")
    assert {language: dataset.code(language) for language in ("python", "r")} == {
        "python": 'data = pd.read_csv("table.csv")\ndata.index += 1',
        "r": 'data <- read.csv("table.csv")',
    }
    assert dataset.how == "2 rows, 2 columns, separated by commas"


@pytest.mark.parametrize("case", SAME_TABLE)
def test_the_same_table_however_it_was_saved(read, cells, case):
    dataset = read(SAME_TABLE[case])
    assert cells(dataset.frame) == TABLE
    assert list(dataset.frame.index) == [1, 2, 3]


@pytest.mark.parametrize("case", OTHER_TABLES)
def test_cells_get_the_type_that_a_reader_would_give_them(read, cells, case):
    content, expected = OTHER_TABLES[case]
    assert cells(read(content).frame) == expected


@pytest.mark.parametrize("case", ROW_NAMES)
def test_row_names_label_rows_and_are_no_column(read, case):
    content, labels = ROW_NAMES[case]
    frame = read(content).frame
    assert list(map(str, frame.index)) == labels
    assert frame.columns[0] == "x"


@pytest.mark.parametrize("case", WITH_KEYS)
def test_keys_settle_the_reading(read, cells, case):
    content, keys, expected = WITH_KEYS[case]
    assert cells(read(content, **keys).frame) == expected


@pytest.mark.parametrize("case", REFUSED)
def test_a_broken_or_ambiguous_file_is_refused_with_the_cause(read, case):
    content, message = REFUSED[case]
    with pytest.raises(ReportError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sheet": "A"}, "`sheet` does not apply to a text file"),
        ({"encoding": "klingon"}, "no encoding called"),
        ({"encoding": "utf-8"}, "not in the encoding"),
        ({"sep": "::"}, "`sep` cannot be"),
        ({"decimal": ";"}, "`decimal` cannot be"),
        ({"skip": 9}, "empty after"),
        ({"columns": ["a"]}, "gives 1 name"),
        ({"columns": ["a", "a"]}, "twice"),
    ],
)
def test_a_wrong_key_is_refused(read, keys, message):
    with pytest.raises(ReportError, match=message):
        read("g,x\nété,1\n".encode("cp1252"), **keys)


def test_the_console_line_tells_what_was_left_out_or_changed(read):
    how = read("Trial\ng;x\nab;5,5%\nAB;?\nSource: lab\n").how
    for phrase in (
        "semicolons",
        "starting at line 2",
        "line 5 left out",
        "5,5% in x read as 5.5",
        "'ab' and 'AB'",
    ):
        assert phrase in how


def test_r_reads_every_case_alike_in_any_locale(read, assert_same_in_r):
    cases = {name: (content, {}) for name, content in SAME_TABLE.items()}
    cases |= {f"table: {name}": (case[0], {}) for name, case in OTHER_TABLES.items()}
    cases |= {f"rows: {name}": (case[0], {}) for name, case in ROW_NAMES.items()}
    cases |= {f"keys: {name}": case[:2] for name, case in WITH_KEYS.items()}
    assert_same_in_r(
        {name: read(content, f"{i}.csv", **keys) for i, (name, (content, keys)) in enumerate(cases.items())}
    )


def saved_at_random(draw):
    """A random table, and a file of it with a random mixture of habits."""
    sep = draw.choice([",", ";", "\t", "|", " "])
    comma = sep != "," and draw.random() < 0.5
    n = draw.randint(4, 9)
    makers = [
        lambda: draw.randint(-50, 5000),
        lambda: draw.randint(-500, 500) + draw.choice([0.5, 0.25]),
        lambda: draw.choice(["low", "High", "None", "été", "a, b", "x;y", "New York"]),
    ]
    kinds = [1, *draw.choices(range(3), k=draw.randint(1, 4))]
    draw.shuffle(kinds)
    table = {f"c{j}": [makers[kind]() for _ in range(n)] for j, kind in enumerate(kinds)}
    for values in table.values():
        values[draw.randrange(n)] = None if draw.random() < 0.3 else values[0] or 1.5 * (values[0] == 0)

    def typed(value):
        if value is None:
            return draw.choice(["NA"] if sep == " " or len(kinds) == 2 else ["NA", ""])
        if isinstance(value, str):
            return f'"{value}"' if sep in value else value
        return str(value).replace(".", "," if comma else ".")

    rows = [list(table), *([typed(value) for value in row] for row in zip(*table.values(), strict=True))]
    padding = draw.choice(["", "", sep])
    lines = [sep.join(row) + padding for row in rows]
    for extra in draw.sample(["", sep * (len(kinds) - 1), "# checked", lines[0]], draw.randint(0, 2)):
        lines.insert(draw.randint(2, len(lines)), extra)
    lines[:0] = draw.choice([[], [], ["Results"], ["Results of the trial, 2020", ""]])
    lines += draw.choice([[], [], ["", "Source: our own survey"]])
    end = draw.choice(["\n", "\r\n", "\r"])
    return table, (end.join(lines) + end).encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def test_random_mixtures_of_habits(read, cells, assert_same_in_r):
    datasets = {}
    for seed in range(120):
        table, content = saved_at_random(random.Random(seed))
        datasets[content] = read(content, f"{seed}.csv")
        assert cells(datasets[content].frame) == table, content
    assert_same_in_r(datasets, ["C"])


@pytest.mark.parametrize("sep", [",", "\t"])
def test_a_point_beside_hundreds_needs_the_decimal_key(read, sep):
    content = "x,y\n2.125,1\n640,4\n1.500,2\n".replace(",", sep)
    with pytest.raises(ReportError, match=r"(?s)2\.125.*decimal"):
        read(content)
    assert read(content, decimal=",").frame["x"].tolist() == [2125, 640, 1500]
    assert read(content, decimal=".").frame["x"].tolist() == [2.125, 640, 1.5]
    assert read(content.replace("4\n", "4.5\n")).frame["x"].tolist() == [2.125, 640, 1.5]


def test_two_tables_in_one_file_raise_a_question(tmp_path):
    file = tmp_path / "two.csv"
    file.write_text("a,b\n1,1\n3,2\n5,4\n\nx,y\n1,2\n2,3\n4,5\n7,1\n", encoding="utf-8")
    with pytest.raises(ReportError, match=r"(?s)a second table starts here.*skip: 5"):
        read_table(file)
    assert list(read_table(file, skip=5).columns) == ["x", "y"]

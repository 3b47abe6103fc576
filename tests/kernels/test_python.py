import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import Location
from reportgen.kernels import start
from reportgen.report import Figure, Html, Message, Printed, Verbatim


def in_fresh_python(code):
    command = [sys.executable, "-X", "utf8", "-"]
    done = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def test_output_follows_its_statement(py):
    records = py.run("x = 1\n# why\nx + 1  # two\n\ny = 3\nprint(y)\nz = 4\n# end")
    assert [getattr(record, "source", None) or record.text for record in records] == [
        *("x = 1\n# why\nx + 1  # two", "2"),
        *("y = 3\nprint(y)", "3"),
        "z = 4\n# end",
    ]
    assert records[0].script == "x = 1\n# why\nprint(x + 1)  # two"


@pytest.mark.parametrize("code", ["None", "1 + 1;", "1 ;  # quiet", '"""A note."""\nx = 1', "...", "# only"])
def test_silent_statements(py, code):
    assert py.kinds(code) == "Code"


def test_an_empty_chunk_has_no_records(py):
    assert py.run("\n\n") == ()


@pytest.mark.parametrize(
    "code",
    [
        "é = 'ü'; len(é)",
        "1, 2",
        "(1), (2)",
        "(1, 2)",
        "(1 +  # one\n 2)",
        "1 + \\\n  2",
        "(n := 3)",
        "x = '''a\nb'''; len(x)",
        "x = 1\r\nx\r\n",
        "if 1: x = 1; y = 2\ny",
        "import functools\n@functools.cache\ndef f(): return 1\nf()",
        "from __future__ import annotations; x = 2\ndef f(a: Unknown): return x\nf(1)",
        "display('shown')",
        "import random\nrandom.randrange(10**9)",
        "import numpy as np\nnp.random.randint(10**6), np.random.default_rng().integers(10**6)",
        "from numpy.random import default_rng\n[default_rng().integers(10**6) for _ in range(3)]",
        "import numpy as np, scipy.stats\nnp.random.default_rng().integers(10**6)",
        "import pandas as pd\nprint(pd.DataFrame([[1 / 3e5] * 25]).sample(1))",
        "import os\nos.makedirs('a', exist_ok=True)\nos.chdir('a')\n1",
    ],
)
def test_the_script_prints_what_the_page_shows(py, code):
    page = [py.printed(chunk) for chunk in ("0", code, "import os\nos.path.basename(os.getcwd())")]
    assert page[1]
    assert in_fresh_python(py.script()) == "\n".join(page)


def test_the_preamble_holds_only_what_was_needed(py):
    py.run("1 + 1")
    assert py.kernel.preamble == ""
    py.run("import random\nrandom.random()")
    assert py.kernel.preamble == "import random\n\nrandom.seed(1)"


def test_libraries_load_only_when_the_code_imports_them_and_are_then_set_up(folder):
    driver = """
import sys
from reportgen.errors import Location
from reportgen.kernels import start
with start("python", seed=1, digits=4) as kernel:
    kernel.run("1 / 3", Location("a"))
    loaded = {"numpy", "pandas", "matplotlib"} & set(sys.modules)
    code = "import pandas as pd\\npd.Series(range(1000)).sample(1).index[0]\\npd.Series([1, 2]).plot()"
    _, drawn, _, figure = kernel.run(code, Location("a"), fig_width=5)
print(loaded, drawn.text, b"#0072b2" in figure.data, b'width="360pt"' in figure.data)
"""
    assert in_fresh_python(driver) == f"set() {np.random.RandomState(1).permutation(1000)[0]} True True"


def test_a_library_that_is_already_loaded_gives_the_same_draws(py):
    import scipy.stats  # noqa: F401  # it calls default_rng() as it loads

    page = py.printed(
        "from numpy import random as r\nimport scipy.stats\nr.randint(999), r.default_rng().bytes(4)"
    )
    assert in_fresh_python(py.script()) == page


def test_streams_keep_their_order(py):
    code = """
import subprocess, sys, warnings
def f():
    print("a")
    subprocess.run([sys.executable, "-c", "print('b')"])
    print("c", file=sys.stderr)
    warnings.warn("d")
    display(0.5)
f()"""
    assert py.outputs(code) == [
        Printed("a\nb"),
        Message("message", "c"),
        Message("warning", "UserWarning: d"),
        Printed("0.5"),
    ]


def test_logging_and_warning_filters_last_between_chunks(py):
    py.run("import logging, warnings\nlog = logging.Logger('a')\nlog.addHandler(logging.StreamHandler())")
    py.run("warnings.simplefilter('ignore')")
    assert py.outputs("log.error('late')\nwarnings.warn('no')") == [Message("message", "late")]


def test_long_output_is_cut_in_the_middle_in_bounded_memory(py):
    tracemalloc.start()
    lines = py.printed("for i in range(3000): print(i, 'x' * 99 + '\\n' + ('y' * 99 + '\\n') * 98)").split(
        "\n"
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6  # the code printed 30 MB
    assert lines[0].startswith("0 ") and lines[-99].startswith("2999 ")
    assert lines[150] == "[… 299,700 lines left out …]"


def test_colours_and_progress_bars_are_tidied(py):
    assert py.printed(r"print('10%\r\x1b[1m100%\x1b[0m')") == "100%"


def test_asis_text_is_markdown(py):
    assert py.outputs("for i in (1, 2): print('#', i)", asis=True) == [Verbatim("# 1\n# 2\n")]


@pytest.mark.parametrize(
    ("method", "content", "record"),
    [
        ("html", "<b>x</b>", Html("<b>x</b>", "<__main__.A object>")),
        ("markdown", "*x*", Verbatim("\n\n*x*\n\n")),
        ("latex", "$x$", Verbatim("\n\n$x$\n\n")),
        ("svg", "<svg/>", Figure("image/svg+xml", b"<svg/>", "Image")),
        ("png", (b"\x89PNG", {}), Figure("image/png", b"\x89PNG", "Image")),
        ("html", None, Printed("<__main__.A object>")),
    ],
)
def test_notebook_representations(py, method, content, record):
    outputs = py.outputs(f"class A:\n  def _repr_{method}_(self): return {content!r}\nA()\nA")
    assert outputs == [record, Printed("<class '__main__.A'>")]


def test_ipython_display_reaches_the_page(py):
    code = "from IPython.display import Markdown, display\ndisplay(Markdown('*x*'))"
    assert py.outputs(code) == [Verbatim("\n\n*x*\n\n")]


def test_classes_pickle_and_modules_beside_the_document_import(py, folder):
    (folder / "course_tools.py").write_text("THIRD = 1 / 3")
    py.run("import dataclasses, pickle, course_tools\n@dataclasses.dataclass\nclass P:\n  x: 'float'")
    assert py.printed("pickle.loads(pickle.dumps(P(course_tools.THIRD)))") == "P(x=0.3333333)"
    assert os.listdir(folder) == ["course_tools.py"]


def test_draws_inside_a_kept_state_shift_nothing(folder):
    here = Location("a")
    draws = (
        "[random.random(), np.random.rand(), rng.random(), np.random.default_rng().random(), own.random()]"
    )

    def after(solution):
        with start("python", seed=5, digits=7) as kernel:
            kernel.run(
                "import random, numpy as np\nrng = np.random.default_rng(); own = random.Random(2)", here
            )
            with kernel.keeping_random_state():
                kernel.run(solution, here)
            return kernel.value(draws, here)

    assert after(draws) == after("")


def test_leaving_restores_the_process(folder):
    import matplotlib as mpl

    def state():
        options = (np.get_printoptions(), pd.get_option("display.float_format"), mpl.rcParams["font.size"])
        return options, np.random.default_rng, list(sys.path), list(sys.meta_path), sys.stdout, os.getcwd()

    before = state()
    with start("python", seed=1, digits=3) as kernel:
        kernel.run("import matplotlib, os\nmatplotlib.rc('font', size=30)\nos.chdir('..')", Location("a"))
    assert state() == before


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.float64(0.5)", 0.5),
        ("np.int64(3)", 3),
        ("np.True_", True),
        (" np.eye(2)  # identity", [[1.0, 0.0], [0.0, 1.0]]),
        ("np.ones((1, 1))", 1.0),
        ("pd.Series({'a': 1, 'b': 2})", [1, 2]),
        ("pd.DataFrame({'a': [1], 'b': ['x']})", [[1, "x"]]),
        ("pd.Timestamp('2020-01-02')", "2020-01-02"),
        ("np.datetime64('2020-01-02', 'ns')", "2020-01-02"),
        ("pd.NA", float("nan")),
        ("{'b', 'a'}", ["a", "b"]),
    ],
)
def test_values_are_plain(py, expression, expected):
    py.run("import numpy as np, pandas as pd")
    assert repr(py.value(expression)) == repr(expected)


def test_numbers_keep_shape_and_every_digit(py):
    matrix = np.random.default_rng(1).normal(size=(3, 2))
    py.kernel.define("table", pd.DataFrame(matrix))
    assert np.array_equal(py.kernel.numbers("table"), matrix)


@pytest.mark.parametrize(
    ("condition", "operands"),
    [
        ("b['x'] < 0", [("b['x']", 2)]),
        ("not -1 < abs(a) < b['x']", [("abs(a)", 1), ("b['x']", 2)]),
        ("a < 0 and b['absent']", [("a", 1)]),
        ("all(v < 0 for v in (a, 3))", [("[v < 0 for v in (a, 3)]", [False, False])]),
    ],
)
def test_a_false_condition_is_explained(py, condition, operands):
    py.run("a = 1; b = {'x': 2}")
    assert py.kernel.explain(condition) == operands


def test_an_allowed_error_is_shown_and_the_script_runs_past_it(py, folder):
    code = "import os\nx = '''a\n b'''; open(os.path.abspath('no.csv'))\nreturn 1\nx"
    first, second, printed = py.outputs(code, allow_error=True)
    assert first == Message("error", "FileNotFoundError: [Errno 2] No such file or directory: 'no.csv'")
    assert second.text.startswith("SyntaxError") and printed == Printed("a\n b")
    assert py.kinds("1 +", allow_error=True) == "Code error"
    assert in_fresh_python(py.script()).endswith("\na\n b")


def test_a_chunk_may_move_to_a_folder_that_has_no_path_back(py, monkeypatch, folder):
    def on_another_drive(*paths):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", on_another_drive)
        py.run("import os\nos.chdir(os.sep)")
    assert py.printed("os.path.basename(os.getcwd())") == in_fresh_python(py.script()) == folder.name
    assert folder.name not in py.script()

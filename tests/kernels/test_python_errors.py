import pytest

from reportgen.errors import Location, ReportError


def test_only_the_authors_frames_are_shown(py, folder):
    (folder / "parsing_tools.py").write_text("import json\ndef parse(text):\n    return json.loads(text)")
    py.run("import parsing_tools\ndef f():\n    return parsing_tools.parse('{')")
    error = py.error("x = 1\nf()")
    assert error.where == Location("doc.md", 12)
    assert error.message.startswith("JSONDecodeError")
    assert error.fix.splitlines() == [
        "at doc.md:111: f()",
        "at doc.md:12, in f: return parsing_tools.parse('{')",
        "at parsing_tools.py:3, in parse: return json.loads(text)",
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("wieght", "Did you mean 'weight'?"),
        ("np.ones(2)", "import numpy as np"),
        ("math.pi", "import math"),
        ("cars['mgp']", "Did you mean 'mpg'?"),
        ("cars[['disp', 'mgp']]", "Did you mean 'mpg'?"),
        ("cars.groupby('dsip')", "Did you mean 'disp'?"),
        ("cars.mean()['mgp']", "Did you mean 'mpg'?"),
        ("cars.dsip", "Did you mean 'disp'?"),
        ("cars.descibe()", "Did you mean 'describe'?"),
        ("models['ful']", "Did you mean 'full'?"),
        ("import no_such_library", "pip install no_such_library"),
        ("input('x? ')", "keyboard"),
        ("import sys; sys.exit(0)", "sys.exit"),
        ("%matplotlib inline", "magic"),
        ("!ls", "magic"),
        ("x = 'open", "detected at line 111"),
        ("(lambda f: f(f))(lambda f: f(f))", "RecursionError"),
    ],
)
def test_an_error_has_its_line_and_a_fix(py, code, expected):
    py.run(
        "import pandas as pd\nweight = 1; models = {'full': 1}; cars = pd.DataFrame({'mpg': [1], 'disp': 2})"
    )
    error = py.error(f"1\n{code}\n2")
    assert error.where == Location("doc.md", 111)
    assert expected in str(error)
    assert len(str(error).splitlines()) <= 3 + ("install" in str(error))  # a command has its own line


def test_our_own_error_keeps_its_words(py):
    error = py.error("from reportgen import ReportError\nraise ReportError('wrong', 'Mend it.')")
    assert str(error) == "doc.md:11: wrong\n  Mend it."


def test_asking_again_and_again_for_input_ends(py):
    code = "while True:\n  try: input()\n  except Exception: pass"
    assert "keyboard" in py.error(code, allow_error=True).message


def test_a_value_that_cannot_be_printed_fails_at_its_line(py):
    error = py.error("class A:\n  def __repr__(self): return 1\nA()")
    assert error.where.line == 12


@pytest.mark.parametrize(
    ("expression", "expected"), [("nope", "NameError"), ("1 +", "Syntax"), ("'a'.upper", "()")]
)
def test_a_bad_live_value_is_located(py, expression, expected):
    with pytest.raises(ReportError) as caught:
        py.value(expression)
    assert caught.value.where == Location("doc.md", 5)
    assert expected in str(caught.value)

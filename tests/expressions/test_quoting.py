import ast
import html
import re
import subprocess
import sys

import pytest
from math_core import LatexToMathML

from reportgen.expressions import Name, String, parse, python_string, r_name, r_string, tex_text, to_tex

NAMES = ["fat %", "R&D", "$10-$20", "class", "<b>", 'a"b\\c', "a_b#{c}|d", "NG/m²", "it's", "TRUE", "📈"]


@pytest.mark.parametrize("name", [*NAMES, "a`b", "two\nlines", "no\u00a0break", "\\n"])
def test_names_come_back_from_code(name):
    assert ast.literal_eval(python_string(name)) == name
    assert parse(r_string(name)) == String(name)
    assert parse(r_name(name)) == Name(name)


@pytest.mark.parametrize("name", NAMES)
def test_tex_shows_a_name_as_it_is(name):
    tex = rf"\text{{{tex_text(name)}}}"
    assert not re.search(r"(?<!\\)\$|[|`<]", tex)
    mathml = LatexToMathML().convert_with_local_state(tex, displaystyle=False)
    # As in TeX, straight quotes are typeset as curly ones.
    assert html.unescape(re.sub("<[^>]*>", "", mathml)).translate(str.maketrans("\u00a0”’", " \"'")) == name


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("I(x^2)", r"{\text{x}}^{2}"),
        ("I(x - 1)", r"(\text{x} - 1)"),
        ("log(x)^(1/2)", r"(\log(\text{x}))^{1 / 2}"),
        ("x/2e12", r"\text{x} / (2 \times 10^{12})"),
        ("sqrt(x) >= 1e-8", r"\sqrt{\text{x}} \ge 10^{-8}"),
        ("poly(x, degree = 2)", r"\text{poly}(\text{x}, \text{degree} = 2)"),
    ],
)
def test_tex(text, tex):
    assert to_tex(parse(text)) == tex
    assert LatexToMathML().convert_with_local_state(tex, displaystyle=False).startswith("<math")


def test_quoting_loads_no_numerical_library():
    code = "import sys, reportgen.expressions.quoting; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

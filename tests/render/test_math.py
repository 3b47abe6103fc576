import random
import re
from html import unescape

import pytest

from reportgen.errors import ReportError
from reportgen.render import FORMATS

PREAMBLE = r"""
\documentclass{article} % \newcommand{\commented}{x}
\usepackage[margin=1in]{geometry}
\newcommand{\bX}{\mathbf{X}}
\newcommand*\E[1]{\mathbb{E}\left[%
  #1\right]}
\newcommand{\norm}[2][2]{\lVert #2\rVert_#1}
\renewcommand{\beta}{b}
\providecommand{\bX}{Z}
\def\pair#1#2{(#1,#2)}
\def\upto#1;{#1}
\DeclareMathOperator*{\argmin}{argmin}
\let\oldhat\hat
\renewcommand{\hat}[1]{\oldhat{\mathbf{#1}}}
\newcommand{\picture}{\includegraphics{a.png}}
\newcommand{\two}{ab}
\makeatletter\def\@maketitle{\null}\makeatother
\newcommand{\broken}{\frac{
"""


@pytest.fixture
def mathml(make):
    def convert(tex, **fields):
        return re.search("<math.*</math>", make.body(f"$${tex}$$", **fields))[0]

    return convert


def glyphs(mathml):
    return re.sub("[\u2061-\u2064\ufe00]", "", unescape(re.sub("<[^>]*>", "", mathml))).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"95% CI", "95%CI"),
        (r"100(1-\alpha)% \text{ CI}", "100(1−α)% CI"),
        ("a % a comment\n+ b", "a+b"),
        ("\n95% + b\n", "95%+b"),
        (r"\text{fat \% and R&D of my_x}", "fat % and R&D of my_x"),
        (r"\text{if $x>0$ or \(y\)}", "if x>0 or y"),
        (r"\text{from \$5 to \$6}", "from $5 to $6"),
        (r"\mbox{Var}\pmb\beta{\bf X}{\cal N}{\rm d}", "Var𝜷𝐗𝒩d"),
        (r"\left<x\right> \mbox{\boldmath$\beta$} {\boldmath \mu}", "⟨x⟩𝜷𝝁"),
        (r"\operatorname{\mathbb{E}} \mathop{\mathrm{argmin}}\limits_\beta", "𝔼argminβ"),
        (r"\require{cancel}\cancelto{0}{x}", "x0"),
        (r"\text{\bf a}", "a"),
        ("a \\\n+ b", "a +b"),
        (r"\sum_{\substack{i\\j}}", "∑ij"),
        (r"\begin{array}{@{}*{2}{r}@{}}1&2\end{array}", "12"),
        (r"\begin{pmatrix*}[r]1\end{pmatrix*}", "(1)"),
        (r"\begin{equation*}\begin{split}a&=b\\[2mm]&=c\end{split}\end{equation*}", "a=b=c"),
        (r"\begin{alignat*}{2}a&=b\\c&=d\end{alignat*}", "a=bc=d"),
        (r"\begin{eqnarray*}a&=&b\\&<&c\\\end{eqnarray*}", "a=b<c"),
    ],
)
def test_nothing_typed_is_lost_or_added(mathml, typed, shown):
    assert glyphs(mathml(typed)) == shown


@pytest.mark.parametrize(
    ("typed", "marked_up"),
    [
        (r"\widehat{\text{fat}}", "<mover><mtext>fat</mtext><mo>ˆ</mo></mover>"),
        (r"\overline{x}", "<mover><mi>x</mi><mo>‾</mo></mover>"),
        (r"\underline{y}", "<munder><mi>y</mi><mo>_</mo></munder>"),
        (r"\boxed{x}", "<menclose><mi>x</mi></menclose>"),
    ],
)
def test_a_screen_reader_is_told_of_every_mark(mathml, typed, marked_up):
    assert re.sub(r' \w+="[^"]*"', "", mathml(typed)) == f"<math>{marked_up}</math>"


def test_colours_of_css(mathml):
    html = mathml(r"\overset{\color{steelblue}a}{\textcolor{#1b9e77}{b}}")
    assert re.findall("color:(.*?);", html) == ["#1b9e77", "steelblue"]
    assert "color:color-mix(in srgb, red 30%, white)" in mathml(r"\color{red!30}a")


def test_a_line_break_outside_any_environment_breaks_the_line(mathml):
    assert mathml(r"a = 1 \\ b = 2").count("<mtr>") == 2


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\bX'\bX", r"\mathbf{X}'\mathbf{X}"),
        (r"\E{\E y}", r"\mathbb{E}\left[\mathbb{E}\left[y\right]\right]"),
        (r"\norm{x} \norm[1]{x}", r"\lVert x\rVert_2 \lVert x\rVert_1"),
        (r"\alpha\beta", r"\alpha b"),
        (r"\pair a{\bX}", r"(a,\mathbf{X})"),
        (r"\argmin_b", r"\operatorname*{argmin}_b"),
        (r"\hat y", r"\hat{\mathbf{y}}"),
        (r"x_\two", r"x_{ab}"),
    ],
)
def test_macros_of_a_course_preamble(make, mathml, typed, plain):
    assert mathml(typed, macros=PREAMBLE) == mathml(plain)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (r"\commented", r"\commented"),
        (r"\picture", r"\includegraphics"),
        (r"\broken", r"definition of \broken"),
        (r"\upto a;", r"definition of \upto"),
        (r"\def\a{x\a}\a", "never stops"),
        (r"\def\a#1{\a{#1#1}}\a x", "never stops"),
        (r"\pair a", "lacks an argument"),
        (r"\frac{1}{2", "closing"),
        (r"\begin{tabular}a\end{tabular}", "tabular"),
        (r"\eqref{nowhere}", "nowhere"),
        ("\beta", "control character"),
        ("a & b", "bad LaTeX"),
    ],
)
def test_what_cannot_be_set_is_an_error_at_its_line(make, typed, cause):
    with pytest.raises(ReportError, match=f"(?s)^notes.md:2: .*{re.escape(cause)}"):
        make.body(f"Text\n$${typed}$$", macros=PREAMBLE)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_reports_all_faults_with_the_line_inside_a_formula(make, format):
    text = "$$\n\\begin{align}\na &= b \\label{x} % why\n\\\\ c &= \\alpah\n\\end{align}\n$$\n@fig-none"
    with pytest.raises(ReportError) as caught:
        make.text(format, text)
    assert [error.where.line for error in caught.value.errors] == [4, 7]
    assert r"Did you mean '\alpha'?" in str(caught.value)


def test_a_definition_holds_for_later_formulas_and_shows_nothing(make):
    blocks = (r"$$\newcommand{\y}{\mathbf{y}}$$", r"$\y$")
    assert make.body(*blocks) == "<p><math><mi>𝐲</mi></math></p>"
    assert make.text("md", *blocks).endswith("\n$\\mathbf{y}$\n")
    with pytest.raises(ReportError, match="unknown LaTeX command"):
        make.body(r"$\y$")


def test_equations_are_counted_as_latex_counts_them(make):
    body = make.body(
        r"$$\begin{align}a&=1\label{eq:a}\\b&=2\nonumber\\c&=3\tag{$\star$}\\d&=4\end{align}$$",
        r"$$e$$ $$f \label{f}$$ $$g \tag{7}$$ $$\begin{align}h&=1\\i&=2\end{align}$$ {#eq-h}",
        r"See \eqref{f}, $\eqref{eq:a}$ and @eq-h.",
    )
    assert re.findall(r"\((.)\)", body) == ["1", "⋆", "2", "3", "7", "4", "3", "1"]
    assert 'href="#eq-h">Equation 4<' in body


def test_wrapping_a_long_formula_keeps_every_symbol_in_order(mathml):
    generator = random.Random(1)
    terms = {"x_1": "x1", "(a+b)^2": "(a+b)2", r"\frac{u}{v}": "uv", r"\underline{y}": "y_", r"\quad z": "z"}
    for _ in range(30):
        chosen = [(generator.choice("+=<"), generator.choice(list(terms))) for _ in range(15)]
        html = mathml("y" + "".join(sign + term for sign, term in chosen))
        assert 'class="parts"' in html
        assert glyphs(html) == "y" + "".join(sign + terms[term] for sign, term in chosen)


def test_punctuation_stays_on_the_line_of_its_formula(make):
    assert '<span class="unbroken">(<math><mi>x</mi></math>),</span> so' in make.body("If ($x$), so")


def test_only_a_page_with_math_carries_the_font(make):
    assert "font/woff2" in make.text("html", "$x$")
    assert "font/woff2" not in make.text("html", "x")


def test_a_page_carries_the_whole_font_only_for_a_rare_symbol(make):
    usual = r"$$\hat{\boldsymbol\beta} = (\mathbf{X}'\mathbf{X})^{-1}, \sqrt{\sum \sigma^2} < \chi^2$$"
    small, whole = (len(make.text("html", usual, rare)) for rare in ("", r"$\mathcal{N}$"))
    assert small < 100_000 < 150_000 < whole

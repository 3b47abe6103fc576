from dataclasses import replace
from pathlib import Path

import pytest

from reportgen.document.parser import Parser
from reportgen.errors import Location
from reportgen.markup.attributes import Attributes
from reportgen.markup.nodes import Box, Heading, Item, ItemList, Text
from reportgen.render import render
from reportgen.report import (
    Author,
    Cell,
    Check,
    Code,
    Figure,
    Message,
    Printed,
    Report,
    Table,
    TableCredit,
)

WHERE = Location("notes.md")
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="120"><path d="M20 5v100h370" fill="none" '
    'stroke="#222"/><path d="M30 20 380 90" stroke="{}" stroke-width="2"/></svg>'
)


class Make:
    """Builds reports from Markdown and finished nodes, so that these tests run no code."""

    where = WHERE

    def _read(self, method, text):
        parser = Parser(Path(WHERE.file))
        nodes = getattr(parser, method)(text, WHERE)
        parser.faults.raise_any()
        return nodes

    def spans(self, text):
        return self._read("inline", text)

    def blocks(self, blocks):
        return tuple(n for b in blocks for n in (self._read("blocks", b) if isinstance(b, str) else [b]))

    def heading(self, text, level=2, label=None, numbered=True):
        return Heading(self.spans(text), level, WHERE, Attributes(label, [] if numbered else ["-"]))

    def box(self, kind, *blocks, title="", **fields):
        return Box(self.blocks(blocks), kind, WHERE, self.spans(title), **fields)

    def items(self, style, *items):
        return ItemList(tuple(Item(self.blocks(item), WHERE) for item in items), style, WHERE, tight=False)

    def cell(self, *outputs, **fields):
        return Cell(
            tuple(Code("python", o, o) if isinstance(o, str) else o for o in outputs), WHERE, **fields
        )

    def figure(self, caption="", label=None, colour="#1f77b4"):
        caption = self.spans(caption) if caption else ()
        return Figure("image/svg+xml", SVG.format(colour).encode(), "A falling line", caption, label)

    def report(self, *blocks, title="Notes", **fields):
        return Report(WHERE, self.spans(title), self.blocks(blocks), **fields)

    def text(self, format, *blocks, **fields):
        return next(iter(render(self.report(*blocks, **fields), format, "notes").values())).decode()

    def body(self, *blocks, **fields):
        """The page's HTML after its header, on one line."""
        page = self.text("html", *blocks, toc=False, **fields)
        return page.partition("</header>")[2].partition("</main>")[0].replace("\n", "")


@pytest.fixture(scope="session")
def make():
    return Make()


@pytest.fixture(scope="session")
def specimen(make):
    """A report with one of everything, and some of it too wide for a phone or for paper."""
    wide = Table(
        ("", *(f"column{i}" for i in range(1, 15))),
        (("Mazda RX4", *["1234.567"] * 14),),
        (False, *[True] * 14),
        1,
    )
    anova = Table(
        ("", "Df", "Sum Sq", "F value"),
        (("disp", "1", "808.89", "76.51"), ("Residuals", "30", "317.16", "")),
        (False, True, True, True),
        stub=1,
        caption=make.spans(r"Analysis of variance for $\hat\beta_1$."),
        label="tbl-anova",
    )
    terms = " + ".join(rf"0.{i}2345\,\text{{Predictor{i}}}" for i in range(1, 12))
    report = make.report(
        make.heading(r"Least squares and $\hat{\boldsymbol\beta}$", label="sec-fit"),
        r"""The "normal equations" give $\hat{\boldsymbol\beta}$, the means $\bar x$ and $\bar y$, and
residuals $e_i = y_i - \hat y_i$ --- see @eq-beta, @fig-line and @tbl-anova.[^why] With `np.linalg.solve` and
$\underline{y} = \mathbf{X}'\underline{\beta} + \underline{\varepsilon}$, a $95% \text{ interval}$ follows.

$$\hat{\boldsymbol\beta} = (\mathbf{X}'\mathbf{X})^{-1}\mathbf{X}^\top\mathbf{y}
= \begin{bmatrix} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{bmatrix}^{-1}
\begin{pmatrix} 29.59985 \\ -0.04121512 \end{pmatrix}$$ {#eq-beta}

$$\hat y\ \hat Y\ \hat\sigma^2\ \hat\beta_1\ \widehat{y}\ \widehat{\text{Var}}(\hat\beta_j)\ \bar X
\ \bar{y}_{i\cdot}
\ \overline{xy}\ \overline{Y}\ \vec x\ \tilde\beta\ \widetilde{X}\ \widetilde{abc}
\ \dot x\ f'(x)\ X''\ \hat\beta'
\ \hat{\underline\beta}\ \underline{\hat\beta}\ \boxed{t = 2}\ \cancel{x}\ {\cal N}\ {\bf Xy}\ \mathbb{R}^p$$

$$\begin{align} \text{TSS} &= \sum_{i=1}^n (y_i - \bar y)^2 \label{eq:tss} \\
&= \underbrace{\sum_i (\hat y_i - \bar y)^2}_{\text{RegSS}} + \text{RSS} \notag \\
t &= \frac{\hat\beta_j - 0}{\hat\sigma\sqrt{v_{jj}}} = \left(\frac{-0.148}{\sqrt{\frac{1}{n}}}\right)
\end{align}$$

$$d_i = \begin{cases} 1 & \text{if $x_i > 0$} \\ 0 & \text{otherwise} \end{cases}
\qquad \color{blue}{e^{x^2_i}}$$

"""
        rf"$$\widehat{{\text{{bodyfat}}}} = {terms}$$"
        "\n\n[^why]: Because the columns are *independent*.",
        make.cell(
            "# Solve rather than invert\nbeta_hat = np.linalg.solve(X.T @ X, X.T @ y)\n"
            'print("slope", 1.5, None)',
            Printed("slope -0.04121512\n" + "wide " * 30 + "lastprinted"),
            Message("warning", "RuntimeWarning: divide by zero"),
            checked=("beta_hat",),
        ),
        make.cell("for x in data:\n    plot(x, " + "argument, " * 14 + "lastargument)", fold="closed"),
        make.cell(make.figure("Fuel use falls with displacement.", "fig-line"), anova, wide),
        make.heading("Exercises"),
        make.heading("$R^2$", 3),
        make.box("exercise", "a. Find $R^2$.\n  - in one line\nb. Use [the notes](https://example.org)."),
        make.box("solution", "It is $0.72$.", make.cell("r_squared", Printed("0.72"))),
        make.box("callout-warning", "Unfolded on paper.", title="Extrapolation", fold="closed"),
        make.box("callout-note", "A note with `code`.", make.cell("x = 'text'  # comment")),
        make.box("theorem", "Least squares is best among linear unbiased estimators.", title="Gauss–Markov"),
        "| | $|t|$ |\n|:--|--:|\n| Weight | 7.11 |\n\n> A quotation.",
        title="Matrix identities",
    )
    return replace(
        report,
        subtitle=make.spans("Regression by hand"),
        authors=(Author("A. Lecturer", "Statistics", (Text("A. Lecturer, Statistics"),)),),
        date="Spring term",
        appendix="C",
        solutions=True,
        downloads=("script", "notebook"),
        checks=tuple(Check(name, "least-squares", "full", "to 7 digits") for name in ("beta_hat", "rss")),
        sources=(TableCredit("../data/cars.csv", "ab12" * 16, "cars.csv"),),
        versions={"Python": "3.11.2", "numpy": "2.1.0"},
    )

"""The expected readings of math are pandoc's, from the rules in its manual."""

import random
from pathlib import Path

import pytest

from reportgen.document.parser import Parser
from reportgen.errors import Location
from reportgen.markup.nodes import Box, Heading, Math, Paragraph, Reference, Text
from reportgen.markup.steps import Chunk, Claim, Live, LiveMath, Mark
from reportgen.report import walk


def spans(text, kind):
    parser = Parser(Path("doc.md"))
    found = walk(parser.blocks(text, Location("doc.md")))
    parser.faults.raise_any()
    return [span for span in found if isinstance(span, kind)]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("from $500 to $700", []),
        ("$5-$10", []),
        ("$ x $", []),
        (r"\$x\$", []),
        ("`$x$` and `data$y`", []),
        ("$a\n\nb$", []),
        ("costs $5, and $x$ more", ["x"]),
        ("$a$ and $b_1\n+ c$", ["a", "b_1\n+ c"]),
        (r"so \(a\), \[b\] and $$c$$", ["a", "b", "c"]),
        (r"\[a \\[2pt] b\]", [r"a \\[2pt] b"]),
        (r"$a \text{ if $b$ holds}$", [r"a \text{ if $b$ holds}"]),
        (r"$\$5$", [r"\$5"]),
        ("| $P(a|b)$ | c |", ["P(a|b)"]),
        ("\\begin{align*}a &= b\\end{align*}", ["\\begin{align*}a &= b\\end{align*}"]),
        ("<!-- $x$ -->", []),
        ("[link](http://x.org/$a$)", []),
    ],
)
def test_math_by_pandocs_rules(text, formulas):
    assert [math.tex for math in spans(text, Math)] == formulas


def test_live_values_in_prose_and_math():
    assert [(live.language, live.code) for live in spans("`r d$x` `{python} x` `rx` `` r x ``", Live)] == [
        ("r", "d$x"),
        ("python", "x"),
    ]
    (math,) = spans("one\n$b = `r fit$coef`$", LiveMath)
    assert (math.children[1].code, math.children[1].in_math, math.where.line) == ("fit$coef", True, 2)


def test_claims_and_references():
    (claim,) = spans(
        """[It is in $[0, 1)$ and [near](a.html) `{python} x[0]`.]{claim="a['b'] < {1: 2}[1]"}""", Claim
    )
    assert claim.condition == "a['b'] < {1: 2}[1]"
    text = "See @eq-one, [@Fig-two] and @sec-a-b. Ask @ann or me@sec-x.org."
    assert [reference.label for reference in spans(text, Reference)] == ["eq-one", "fig-two", "sec-a-b"]


def test_text_without_our_syntax_comes_through_whole():
    draw = random.Random(1)
    for _ in range(300):
        text = "".join(draw.choices(["a", " ", "\n", "]", "(", "&", "5", "é", "<", "%"], k=40))
        assert "".join("".join(span.text for span in spans(text, Text)).split()) == "".join(text.split())


def body(read, text):
    return [block for block in read(text, "doc.md").blocks if not isinstance(block, Mark | Paragraph)]


def test_blocks_know_their_lines(read):
    heading, setext, steps, box = body(
        read,
        """
        ---
        title: A
        ---
        ## Start {#sec-start .unnumbered}

        Next
        ====
        1. Step

           ```{python}
           #| echo: false
           if True:
               x = 1
           ```
        ::: {.callout-tip collapse="true"}
        ## Hint
        {{< lesson data rows=3 >}}
        :::
        """,
    )
    assert (heading.level, heading.attributes.label, heading.where.line) == (2, "sec-start", 4)
    _, chunk = steps.children[0].children
    assert isinstance(setext, Heading)
    assert (chunk.code, chunk.where.line) == ("if True:\n    x = 1", 12)
    assert (box.kind, box.fold, box.title) == ("callout-tip", "closed", (Text("Hint"),))
    (lesson,) = box.children
    assert (lesson.name, lesson.options["rows"], lesson.where.line) == ("data", 3, 17)


def test_nothing_runs_in_comments_or_listings(read):
    text = "Text\n\n<!--\n```{python}\n1\n```\n-->\n\n"
    text += "````markdown\n```{python}\n2\n```\n::: solution\n````\n\n    $$ `r 3`\n"
    assert [type(step).__name__ for step in read(text, "doc.md").steps()] == ["Mark"]


def test_as_in_knitr_a_chunk_ends_where_the_next_one_starts(read):
    steps = read("```{r}\na\n```{r}\nb\n```", "a.Rmd").steps()
    assert [step.code for step in steps if isinstance(step, Chunk)] == ["a", "b"]


def test_knitr_headers(read):
    doc = read(
        "```{r first-plot, echo=F, fig.cap='A, b', fig.dim=c(4, 3), dpi=96, results='hide'}\nx\n```",
        "a.Rmd",
    )
    (chunk,) = [step for step in doc.steps() if isinstance(step, Chunk)]
    assert chunk.options == {"label": "first-plot", "echo": False, "fig-cap": "A, b", "results": "hide"}
    assert chunk.computed == {"fig.dim": "c(4, 3)"}
    assert "dpi" in doc.notices[0]


@pytest.mark.parametrize(
    "opening",
    [
        "::: solution",
        ":::solution",
        "::: {.solution}",
        ":::: Solution ::::",
        "::: {.callout-tip .solution}",
        "::: {#sol-a}",
        "::: answer",
        "::: {.answer-key}",
        '::: {class="note solution"}',
        '::: {id="sol-a"}',
        '::: solution {title="Part a"}',
    ],
)
def test_every_spelling_of_a_solution_is_one(read, opening):
    (box,) = body(read, f"{opening}\nSecret\n:::\n")
    assert isinstance(box, Box)
    assert box.kind == "solution"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("A\n\n::: solution\nB", 3, "never closed"),
        ("A\n\n::: solutoin\nB\n:::", 3, "Did you mean 'solution'"),
        ("A\n\n- ::: solution\n  B\n", 3, "never closed"),
        ('A\n\n<div class="solution">B</div>', 3, "shown to students"),
        ("A\n\n[42]{.solution}", 3, "shown to students"),
        ("A\n\n## B {.solution}", 3, "shown to students"),
        ('A\n\n::: {.content-visible when-profil="key"}\nB\n:::', 3, "Did you mean 'when-profile'"),
        ("A\n\n::: anwser\nB\n:::", 3, "Did you mean 'solution'"),
        ("A\n\n:: solution\nB\n::", 3, "shown to students"),
        ("A\n\n<details class='big answer'>B</details>", 3, "shown to students"),
        ("A\n\n```{.python .solution}\nB\n```", 3, "shown to students"),
        ("A\n\n```{python}\nB\n#| solution: true\n```", 3, "shown to students"),
        ("A\n\n```{r, solution=params$key}\nB\n```", 3, "true or false"),
        ("A\n\n```{python, answer=TRUE}\nB\n```", 3, "unknown key 'answer'"),
        ("A\n\n# B {#sol-1}", 3, "shown to students"),
        ("A\n\n```python\nx\n\n::: solution\nB\n:::\n\n```python\ny\n```", 3, "never closed"),
        ('A\n\n[B]{clam="x"}', 3, "no claim"),
        ('A\n\n::: {claim="x"}\nB\n:::', 3, "no claim"),
        ("A\n\n`{pyhton} 1`", 3, "Did you mean `{python}"),
        ("<!-- A -->\n---\ntitel: B\n---", 3, "Did you mean 'title'"),
        ("A\n\n:::", 3, "close no block"),
        ("A\n\n```{python}\nx", 3, "never closed"),
        ("A\n\n```{bash}\nls\n```", 3, "cannot run bash"),
        ("```{python}\n#| echo: false\n#| fig-cpa: A\n```", 3, "Did you mean 'fig-cap'"),
        ("A\n\n```{python, child='b.Rmd'}\n```", 3, "'child' cannot be honoured"),
        ("A\n\n{{< leson data >}}", 3, "Did you mean 'lesson'"),
        ("A\n\nB {{< lesson data >}}", 3, "line of its own"),
        ("A\n\n![B](absent.png)", 3, "no file absent.png"),
        ('A\n\n[B]{claim="a["b"] < 0}', 3, "claim"),
        ("A\n\n{{< include doc.md >}}", 3, "cycle: doc.md → doc.md"),
        ("---\ntitle: A\n\nText", 1, "never closed"),
    ],
)
def test_faults(fault, text, line, words):
    message = fault(text, "doc.md")
    assert message.startswith(f"doc.md:{line}: ")
    assert words in message


@pytest.mark.parametrize(
    "opening", ["{python .solution}", "{python}\n\n#| solution: true", "{r, class.source='solution'}"]
)
def test_every_spelling_of_a_solution_chunk_is_one(read, opening):
    (box,) = body(read, f"```{opening}\n1\n```")
    assert box.kind == "solution"


@pytest.mark.parametrize("unit", [r"\(", r"\[", r"\begin{align}", "{{<", ":", "<a ", " "])
@pytest.mark.parametrize("start", ["", "# a", "::: a", "{{< a"])
def test_long_odd_lines_are_read_to_their_end(start, unit):
    """Any pattern that searched afresh from each unit would take minutes here."""
    parser = Parser(Path("doc.md"))
    parser.blocks(f"{start} {unit * (100_000 // len(unit))}b\n\n![](absent.png)", Location("doc.md"))
    assert Location("doc.md", 3) in [error.where for error in parser.faults.errors]


def test_an_include_has_its_own_folder_and_lines(read, fault, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/dot.svg").write_text("<svg/>")
    (tmp_path / "parts/a.md").write_text("![A dot](dot.svg)\n")
    assert str(tmp_path / "parts/dot.svg") in read("{{< include parts/a.md >}}", "doc.md").inputs
    (tmp_path / "parts/a.md").write_text("One\n\n{{< include ../doc.md >}}\n")
    assert fault("{{< include parts/a.md >}}", "doc.md").replace("\\", "/").startswith("parts/a.md:3: ")

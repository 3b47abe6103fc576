"""A handout in the style of real ones, built by us and by knitr."""

import re
import subprocess
import sys

import pytest

from reportgen.errors import ReportError

HANDOUT = r"""
---
title: "Lab 4: Stopping distances"
author: "A. Teacher"
date: "`r format(as.Date('2027-01-04'), '%Y')`"
output:
  html_document:
    toc: true
    theme: flatly
params:
  show: false
---

```{r setup, include=FALSE}
knitr::opts_chunk$set(echo = TRUE, warning = FALSE, fig.width = 5, fig.align = "center")
rm(list = setdiff(ls(), "params"))
set.seed(4)
```

## The fit

```{r fit}
fit <- lm(dist ~ speed, data = cars)
summary(fit)
for (k in 1:2) print(round(rnorm(2), 3))
sqrt(-1)
```

The slope is $\hat\beta_1 = `r round(coef(fit)[2], 2)`$ on `r nrow(cars)` cars.

1. Plot it.

    ```{r line, echo=FALSE, fig.cap=paste("All", nrow(cars), "cars")}
    plot(cars); abline(fit)
    ```

2. Tabulate it.

```{r, results='hide', message=FALSE}
message("quiet"); print("unseen")
```

```{r, results='asis'}
cat("### Part", 1 + 1, "\n\nSome **bold** text.\n")
```

```{r, eval=params$show}
stop("not run")
```

```{r, error=TRUE}
log("a")
nrow(cars)
```

```{r}
knitr::kable(head(cars, 2), caption = "Two cars")
```
"""


def test_a_handout_gives_what_knitr_gives(make, rscript):
    built = make(HANDOUT, "lab.Rmd")
    knit = 'params <- list(show = FALSE); knitr::knit("lab.Rmd", "knitr.md", quiet = TRUE)'
    subprocess.run([rscript, "-e", knit], check=True, capture_output=True)
    with open("knitr.md", encoding="utf-8") as file:
        theirs = [
            line[3:].rstrip()
            for line in file
            if line.startswith("## ") and not re.match("## (The|Error)", line)
        ]
    ours = [line.rstrip() for line in built.printed.splitlines()]
    quotes = str.maketrans("‘’", "''")
    assert [line.translate(quotes) for line in ours if line] == [
        line.translate(quotes) for line in theirs if line
    ]
    assert [condition.kind for condition in built.outputs("Message")] == ["error"]
    page = built.text("html")
    assert all(
        words in page for words in ("All 50 cars", "Part 2", "<strong>bold</strong>", "Two cars", "<table")
    )
    assert r"$\hat\beta_1 = 3.93$ on 50 cars" in built.prose
    assert (built.report.language, built.report.date) == ("r", "2027")
    assert "fig.align" in built.run.notices[0]


BOOKDOWN = r"""
---
authors: [{name: {given: Ann, family: Lee}}]
code_folding: hide
toc_float: true
execute: {fig-align: center}
params: {k: !r 1:3, key: no}
---
`r sum(params$k)` and `r !params$key`: Figure \@ref(fig:a), Table \@ref(tab:b).

```{r a, fig.cap=paste("Of", n), results="show"}
n <- 4; plot(n)
```
```{r b}
knitr::kable(cars[1, ], caption = "One")
```
```{r}
#| eval: !expr params$key
stop()
```
"""


def test_bookdowns_references_and_options_given_as_r_code(make, rscript):
    page = make(BOOKDOWN, "a.Rmd").prose
    assert "6 and TRUE: Figure [1](#fig-a), Table [1](#tab-b)." in page
    assert all(words in page for words in ("Ann Lee", "Of 4"))


def test_r_code_gets_the_data_and_its_errors_are_located(make, rscript):
    front = "---\ndata: {path: mtcars.csv, where: cyl == 4}\nparams: {k: [1, 2]}\n---\n"
    assert "11 and 3" in make(front + "`r nrow(data)` and `r sum(params$k)`", "a.Rmd").prose
    with pytest.raises(ReportError, match=r"a\.Rmd:7: .*'dta' not found"):
        make(front + "```{r}\nx <- 1\nnrow(dta)\n```", "a.Rmd")


def test_a_handout_without_lessons_loads_no_numerical_library(rscript, tmp_path):
    (tmp_path / "a.Rmd").write_text("```{r}\n1 + 1\n```\n`r 2`")
    code = (
        "import sys, pathlib; from reportgen import document, runner;"
        "runner.run(document.read(pathlib.Path('a.Rmd')));"
        "print(sorted({'numpy', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "[]"


HTML_TABLES = r"""
Tables \@ref(tab:a), \@ref(tab:b) and @tbl-c; Figure \@ref(fig:d).\index{cars!\emph{all}}

(ref:long) The $\beta$ of *all* cars (ref:long)

```{r a}
knitr::kable(cars[1, ], "html", caption = "First (ref:long)")
```
```{r, results="asis", echo=FALSE}
cat("<table><tr><td>a$x<sup>**</sup></td><td>a$y<sup>**</sup></td></tr></table>\n")
cat("<caption><p>(#tab:b) Second</p></caption>")
```
```{r}
#| label: tbl-c
#| tbl-cap: Third
knitr::kable(cars[1, ], "html")
```
```{r d, fig.cap="(ref:long)", echo=FALSE}
plot(1)
```
"""


def test_html_tables_are_numbered_and_named_texts_stand_in_captions(make, rscript):
    built = make(HTML_TABLES, "a.Rmd")
    assert "Tables [1](#tab-a), [2](#tab-b) and [Table 3](#tbl-c); Figure [1](#fig-d)." in built.prose
    page = built.text("html")
    captions = re.findall(r"<figcaption>(.*?)</figcaption>", page, re.DOTALL)
    assert [" ".join(re.sub(r"(?s)<math.*</math>|<.*?>", "", text).split()) for text in captions] == [
        "Table 1. First The of all cars",
        "Table 2. Second",
        "Table 3. Third",
        "Figure 1. The of all cars",
    ]
    assert "<td>a$x<sup>**</sup></td><td>a$y<sup>**</sup></td>" in page and "a$x** | a$y**" in built.prose
    assert page.count("<em>all</em>") == 2 and "<caption" not in page and "cars!" not in page


LATEX_TABLE = r"""
```{python}
#| output: asis
#| echo: false
print(r'''% Made by a package
\begin{table}[!htbp] \centering
  \caption{Costs \& sizes} \label{tab:costs}
\begin{tabular}{@{\extracolsep{5pt}}lcr}
\\[-1.8ex]\hline
 & \multicolumn{2}{c}{\textit{Response}} \\
\cline{2-3}
 a\_b & $-$0.5$^{***}$ & \$5 \\
 $\hat\beta$ & p$<$0.1 & 5\% \\
\hline
\end{tabular}
\end{table}''')
```
See Table \@ref(tab:costs).
"""


def test_a_printed_latex_table_is_shown_or_refused(make):
    built = make(LATEX_TABLE, "a.Rmd")
    assert "a_b | −0.5*** | $5" in built.prose and "| p<0.1 | 5%" in built.prose
    page = built.text("html")
    assert '<td colspan="2" style="text-align:center"><i>Response</i></td>' in page
    assert "Costs &amp; sizes" in page and "<mover" in page and "Made by" not in page
    with pytest.raises(ReportError, match="cannot show"):
        make(LATEX_TABLE.replace("textit", "rotatebox"), "a.Rmd").text()

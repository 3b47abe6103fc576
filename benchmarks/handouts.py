"""The documents that speed.py times: the same handout for each tool, and the larger jobs."""

import random
from pathlib import Path

SPEC = """\
title: Fuel economy and weight
data: cars.csv
models:
  line: mpg ~ wt
sections:
  - text: A first draft.
  - lesson: scatter
  - lesson: least-squares
  - lesson: sums-of-squares
  - lesson: summary
"""

_LITERATE = r"""---
title: Fuel economy and weight
%(format)s
---

# The fitted line

A first draft. The normal equations are $X^\top X b = X^\top y$.

```{%(language)s}
%(plot)s
```

```{%(language)s}
%(solve)s
```

The total sum of squares splits in two:

$$\sum_i (y_i - \bar y)^2 = \sum_i (\hat y_i - \bar y)^2 + \sum_i e_i^2$$

```{%(language)s}
%(tables)s
```
"""
_R = {
    "language": "r",
    "plot": 'cars <- read.csv("cars.csv")\nfit <- lm(mpg ~ wt, cars)\nplot(mpg ~ wt, cars)\nabline(fit)',
    "solve": "X <- model.matrix(fit)\nhead(X)\nsolve(t(X) %*% X, t(X) %*% cars$mpg)",
    "tables": "anova(fit)\nsummary(fit)",
}
_PYTHON = {
    "language": "python",
    "plot": """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
%s

cars = pd.read_csv("cars.csv")
fit = %s
plt.plot(cars.wt, cars.mpg, "o", cars.wt, %s, "-")
plt.show()""",
    "solve": "X = np.c_[np.ones(len(cars)), cars.wt]\nnp.linalg.solve(X.T @ X, X.T @ cars.mpg)",
}
_STATSMODELS = _PYTHON | {
    "plot": _PYTHON["plot"]
    % ("import statsmodels.api as sm", 'sm.formula.ols("mpg ~ wt", cars).fit()', "fit.fittedvalues"),
    "tables": "print(sm.stats.anova_lm(fit))\nprint(fit.summary())",
}
_OURS = _PYTHON | {
    "plot": _PYTHON["plot"] % ("from reportgen import anova, lm", 'lm("mpg ~ wt", cars)', "fit.fitted"),
    "tables": "print(anova(fit))\nprint(fit.summary())",
}
_QUARTO = {"format": "format:\n  html:\n    embed-resources: true\n    html-math-method: mathml"}

HANDOUTS = {
    "handout.yaml": SPEC,
    "chunks.qmd": _LITERATE % (_OURS | {"format": "toc: true"}),
    "litedown.Rmd": _LITERATE % (_R | {"format": ""}),
    "rmarkdown.Rmd": _LITERATE % (_R | {"format": "output: html_document"}),
    "quarto-r.qmd": _LITERATE % (_R | _QUARTO),
    "quarto-python.qmd": _LITERATE % (_STATSMODELS | _QUARTO),
}

SLOW = (
    HANDOUTS["rmarkdown.Rmd"]
    + """
```{r bootstrap}
slopes <- replicate(3000, coef(lm(mpg ~ wt, cars[sample(nrow(cars), replace = TRUE), ]))[2])
hist(slopes)
```
"""
)
CACHED = SLOW.replace("{r bootstrap}", "{r bootstrap, cache=TRUE}")

LARGE_SPEC = "data: large.csv\nmodels:\n  all: y ~ .\n"
LARGE_LITEDOWN = """\
```{r}
large <- read.csv("large.csv")
fit <- lm(y ~ ., large)
summary(fit)
anova(fit)
X <- model.matrix(fit)
solve(crossprod(X), crossprod(X, large$y))
plot(fitted(fit), resid(fit))
```
"""


def write_large_table(path: Path, rows: int, predictors: int = 20) -> None:
    draw = random.Random(1).gauss
    with path.open("w") as file:
        print("y", *(f"x{j}" for j in range(1, predictors + 1)), sep=",", file=file)
        for _ in range(rows):
            x = [draw() for _ in range(predictors)]
            print(",".join(f"{value:.6f}" for value in [sum(x) + draw(), *x]), file=file)


def long_document(chunks: int) -> str:
    """Ten formulas for each chunk."""
    parts = []
    for i in range(chunks):
        formulas = ", ".join(rf"$\hat\beta_{{{i}}} = \frac{{{j}}}{{n - {i}}}$" for j in range(10))
        parts.append(f"## Step {i}\n\nWe have {formulas}.\n\n```{{python}}\nx = {i} ** 2\nprint(x)\n```\n")
    return "\n".join(parts)

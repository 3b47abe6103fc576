"""The stage `covariance`, and the libraries' own robust errors, agree with the engine on linear models."""

from pathlib import Path

LESSON = """\
---
title: Errors
supports: [vcov]
---
<< setup("covariance") >>
<< check("cov_beta", fit.covariance) >>

```{python}
import statsmodels.formula.api as smf
<< model_code.library_fit() >>
errors = np.sort(fit.bse)
```

```{r}
<< model_code.library_fit() >>
errors <- sort(sqrt(diag(<< model_code.r_vcov("fit") >>)))
```
<< check("errors", fit.std_error|sort) >>
"""
VCOVS = {"HC0": "HC0", "HC1": "HC1", "HC2": "HC2", "HC3": "HC3", "G": {"cluster": "carb"}, "L": {"lags": 2}}


def test_every_vcov_by_hand_and_by_library(make, cars, language):
    Path("lessons").mkdir()
    Path("lessons/errors.md.jinja").write_text(LESSON, encoding="utf-8")
    # Rows are missing, and some have no weight.
    model = {"formula": "mpg ~ holes + factor(am)", "weights": "hp * (qsec > 16)"}
    spec = {
        "data": cars,
        "language": language,
        "library": "statsmodels",
        "templates": ".",
        "models": {name: model | {"vcov": vcov} for name, vcov in VCOVS.items()},
        "sections": [{"lesson": "errors", "model": name} for name in VCOVS],
    }
    checks = [(check.subject, check.label) for check in make(spec).report.checks]
    assert checks == [(name, label) for name in VCOVS for label in ("cov_beta", "errors")]

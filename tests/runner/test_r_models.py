"""Models and claims in an author's R code. Expected numbers are R 4.2's, from lm() and glm() on mtcars."""

import subprocess

import pytest

from reportgen.errors import ReportError

FRONT = """---
data: mtcars.csv
models:
  m: mpg ~ wt
  few cars: {formula: mpg ~ wt, subset: cyl == 4, weights: 1 / hp}
  manual: {formula: am ~ wt, family: binomial}
  unused: qsec ~ drat
---
"""


def test_models_are_rs_own_objects_on_the_page_and_in_the_script(make, rscript, tmp_path):
    code = "class(models$manual)\nround(coef(models$manual), 3)\nnobs(models[['few cars']])"
    built = make(f"{FRONT}Slope `r round(coef(models$m)[2], 3)`.\n\n```{{r}}\n{code}\n```", "a.Rmd")
    assert "Slope -5.344." in built.prose.replace("−", "-")
    assert " ".join(built.printed.split()) == '[1] "glm" "lm" (Intercept) wt 12.040 -4.024 [1] 11'
    (tmp_path / "a.R").write_text(script := built.text("script"))
    assert subprocess.check_output([rscript, "a.R"], text=True).split() == built.printed.split()
    assert "qsec" not in script


def test_an_author_may_have_a_list_of_their_own_called_models(make, rscript):
    built = make(f"{FRONT}```{{r}}\nmodels <- list(1)\nlength(models)\n```", "a.Rmd")
    assert built.printed == "[1] 1" and "lm(" not in built.text("script")


def test_a_claim_in_r_holds_or_shows_its_operands(make, rscript):
    claim = (
        FRONT.replace("{", "{{").replace("}", "}}")
        + '```{{r}}\nk <- 2\n```\n\n[It falls.]{{claim="{}" language=r}}\n'
    )
    assert "It falls." in make(claim.format("coef(models$m)[k] < 0"), "a.Rmd").prose
    with pytest.raises(ReportError) as caught:
        make(claim.format("k > 1 && (coef(models$m)[k] > -1 || all(data$cyl > 4)) && absent"), "a.Rmd")
    assert str(caught.value).startswith('a.Rmd:13: this is no longer true: "It falls."')
    assert [line.strip().replace("−", "-") for line in caught.value.fix.splitlines()[1:-1]] == [
        "k = 2",
        "coef(models$m)[k] = -5.344472",
        "data$cyl = [6, 6, 4, 6, 8, 6, 8, 4, …]",
    ]
    for undecided in ("data$cyl > 4", "NA > 1", "k"):
        with pytest.raises(ReportError, match="neither TRUE nor FALSE"):
            make(claim.format(undecided), "a.Rmd")


def test_a_claim_is_in_python_or_r(make):
    with pytest.raises(ReportError, match=r"a\.md:1: a claim cannot be in 'julia'"):
        make('[So.]{claim="1 < 2" language=julia}', "a.md")

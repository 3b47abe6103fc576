"""The two bundled appendices. Expected numbers are R 4.2's, from lm(), anova(), pt() and pf()."""

import re
import subprocess
import sys

import pytest

from reportgen.render import render

NUMBERS = {
    "bodyfat": "-36.6147 -0.1307606 -0.1270307 0.9515631 17578.99 12676.04 0.7210902 4.446343 0.0240232 "
    "-5.443097 1.257085e-07 213.7255 1.852035e-68 140.7976 317.0273 4.68",
    "matrix-identities": "29.59985 -0.04121512 13725.15 317.1587 14042.31 808.8885 1126.047 76.513 0.7183433",
}


@pytest.fixture
def appendix(make, root):
    def build(name, **options):
        text = (root / f"specs/{name}.yaml").read_text(encoding="utf-8")
        return make(text.replace("../data/", ""), **options)

    return build


@pytest.mark.parametrize("name", NUMBERS)
def test_page_and_script_give_rs_numbers(appendix, name, language, tmp_path):
    built = appendix(name, language=language)
    (tmp_path / "script").write_text(built.text("script"), encoding="utf-8")
    command = ["Rscript"] if language == "r" else [sys.executable, "-X", "utf8"]
    done = subprocess.run([*command, "script"], capture_output=True, encoding="utf-8", check=True)
    for text in (built.text(), done.stdout):
        found = [float(x) for x in re.findall(r"-?\d+\.\d+(?:e-\d+)?", re.sub(r"data:image\S+", "", text))]
        for wanted in NUMBERS[name].replace(" 4.68", " 4.68e-69").split():
            digits = len(wanted.split("e")[0].replace("-", "").replace(".", "").lstrip("0"))
            assert any(x == pytest.approx(float(wanted), rel=10.0 ** (1 - digits), abs=0) for x in found), (
                wanted
            )
    assert all(line.strip() in done.stdout for line in built.printed.splitlines())


@pytest.mark.parametrize("name", NUMBERS)
def test_page_is_small_repeatable_and_free_of_local_paths(appendix, name, language, tmp_path):
    page = appendix(name, language=language).text("html")
    assert len(page.encode()) < 400_000
    assert page == appendix(name, language=language).text("html")
    assert str(tmp_path) not in page


def test_notation_changes_formulas_and_variables_together(appendix):
    prose = appendix("matrix-identities").prose
    assert r"\hat{\underline{\beta}} = (X^{T} X)^{-1}X^{T}\underline{y}" in prose
    assert r"SS}(\hat\beta_{1} \mid \hat\beta_0)" in prose
    assert "SSE = e @ e df_residual = n - p " in prose
    assert not re.search(r"RSS|TSS|RegSS|n - p - 1", prose)


@pytest.mark.parametrize(("name", "most"), [("bodyfat", 8), ("matrix-identities", 5)])
def test_it_prints_on_a_few_pages_without_its_folds(appendix, chromium, name, most, tmp_path):
    (tmp_path / "page.pdf").write_bytes(render(appendix(name).report, "pdf", "page")["page.pdf"])
    text = subprocess.run(
        ["pdftotext", "page.pdf", "-"], capture_output=True, encoding="utf-8", check=True
    ).stdout
    assert text.count("\f") <= most
    assert "np.linalg.solve" in text
    assert not re.search(r"plt\.|Set-up|Code for the figure", text)

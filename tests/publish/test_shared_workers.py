"""Documents without code of the author's share a worker, which must change no page."""

import pytest

from reportgen import build

SPEC = (
    "data: mtcars.csv\nmodels: {{m: mpg ~ {}}}\ndigits: {}\nsections: [scatter, least-squares, bootstrap]\n"
)
OWN = "```{python}\nimport numpy as np, pandas as pd\n"
OWN += "np.random.normal(), pd.get_option('display.precision')\n```\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_page_is_the_same_alone_and_after_others(make, tmp_path, monkeypatch, method):
    monkeypatch.setenv("REPORTGEN_START_METHOD", method)
    names = [f"{x}.yaml" for x in ("wt", "hp", "qsec", "drat")] + ["own.md"]
    for digits, name in enumerate(names, 3):
        (tmp_path / name).write_text(OWN if name == "own.md" else SPEC.format(name[:-5], digits))
    build(*names, output="together")
    for name in names[-2:]:
        (page,) = build(name, output="alone", force=True)
        assert page.read_bytes() == (tmp_path / "together" / page.name).read_bytes()


def test_a_process_that_has_shown_a_lesson_sees_a_new_file_override_it(make, tmp_path):
    (tmp_path / "templates").mkdir()
    spec = "data: mtcars.csv\ntemplates: templates\nmodels: {m: mpg ~ wt}\nsections: [r-squared]\n"
    assert "My own words." not in make(spec).prose
    (tmp_path / "templates/lessons").mkdir()
    (tmp_path / "templates/lessons/r-squared.md.jinja").write_text("---\ntitle: Fit\n---\nMy own words.\n")
    assert "My own words." in make(spec).prose

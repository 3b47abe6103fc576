"""A lesson can ask whether R has a package, and the page goes stale when the answer changes."""

from reportgen.publish.cache.digests import Digests

LESSON = '---\ntitle: Ask\nsummary: Asks.\n---\nThe answer is << r_has("newcomer") >>.\n'


def test_installing_a_package_changes_the_page(make, rscript, tmp_path, monkeypatch):
    library = tmp_path / "library"  # which does not exist until the first package is installed
    monkeypatch.setenv("R_LIBS_USER", str(library))
    (tmp_path / "own").mkdir()
    (tmp_path / "own/ask.md.jinja").write_text(LESSON, encoding="utf-8")
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "language": "r", "templates": "own"}
    before = make(spec | {"sections": ["ask"]})
    assert "The answer is False" in before.prose
    assert Digests(tmp_path / "build").match(before.run.inputs)

    (library / "newcomer").mkdir(parents=True)
    (library / "newcomer/DESCRIPTION").write_text("Package: newcomer\nVersion: 1.0\n", encoding="utf-8")
    assert not Digests(tmp_path / "build").match(before.run.inputs)
    after = make(spec | {"sections": ["ask"]})
    assert "The answer is True" in after.prose
    assert Digests(tmp_path / "build").match(after.run.inputs)

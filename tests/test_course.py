import re

from reportgen.document import lesson_catalog


def test_the_course_uses_every_lesson_and_keeps_its_solutions_for_the_key(root, bundled):
    course = root / "specs/course/course.yaml"
    site, key = (
        {path.name: path.read_text("utf-8") for path in (bundled / name).glob("[!.]*")}
        for name in ("site", "key")
    )
    assert len(site) == 18
    assert set(site) == {name for name in key if "-slides" not in name}
    assert max(len(page.encode()) for page in [*site.values(), *key.values()]) < 400_000
    assert "Appendix B" in site["bodyfat.html"]
    assert "overstates the evidence too" in key["counts.html"]
    assert not any("overstates the evidence too" in page for page in site.values())
    sources = "".join(path.read_text("utf-8") for path in course.parent.glob("*.qmd"))
    assert set(re.findall(r"\{\{< lesson (\S+)", sources)) == set(lesson_catalog())

import re

from reportgen import build
from reportgen.document import lesson_catalog


def test_the_course_uses_every_lesson_and_keeps_its_solutions_for_the_key(root, tmp_path):
    course = root / "specs/course/course.yaml"
    site = {path.name: path.read_text("utf-8") for path in build(course, output=tmp_path / "site")}
    key = {
        path.name: path.read_text("utf-8") for path in build(course, output=tmp_path / "key", solutions=True)
    }
    assert len(site) == len(key) == 18
    assert "Appendix B" in site["bodyfat.html"]
    assert "overstates the evidence too" in key["counts.html"]
    assert not any("overstates the evidence too" in page for page in site.values())
    sources = "".join(path.read_text("utf-8") for path in course.parent.glob("*.qmd"))
    assert set(re.findall(r"\{\{< lesson (\S+)", sources)) == set(lesson_catalog())

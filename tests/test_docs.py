import re
import runpy

import pytest

from reportgen.document import lesson_catalog
from reportgen.document.settings import ChunkOptions, Settings
from reportgen.document.validation import keys_of


def fenced(page, language):
    return re.findall(rf"(?ms)^(`{{3,}}){language}\n(.*?)^\1$", page.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def reference(root):
    return runpy.run_path(str(root / "docs/make_lesson_reference.py"))


def test_the_list_of_lessons_is_current_and_whole(root, reference):
    text = (root / "docs/lessons.md").read_text(encoding="utf-8")
    assert text == reference["page_with_list"](), "Run python docs/make_lesson_reference.py"
    pages = [page.stem for page in (root / "docs/lessons").iterdir()]
    assert sorted(re.findall(r"\(lessons/(.*?)\.md\)", text)) == sorted(pages) == sorted(lesson_catalog())


@pytest.mark.parametrize("lesson", lesson_catalog())
def test_the_page_of_a_lesson_shows_what_it_gives(root, reference, lesson):
    text = (root / f"docs/lessons/{lesson}.md").read_text(encoding="utf-8")
    fix = f"Run python docs/make_lesson_reference.py {lesson}, and read the difference."
    assert text == reference["lesson_page"](lesson), fix


def test_every_key_and_option_is_described(root):
    manual = "".join(
        (root / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("spec", "documents", "r")
    )
    assert not [
        key for key in keys_of(Settings) + keys_of(ChunkOptions) if f"`{key}" not in manual.replace(".", "-")
    ]


def prose_of(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere(root):
    for page in [root / "README.md", root / "CHANGELOG.md", *(root / "docs").rglob("*.md")]:
        text = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {file}#{anchor}"


def test_the_readme_lists_every_page_of_the_manual(root):
    text = (root / "README.md").read_text(encoding="utf-8")
    assert not [page.name for page in (root / "docs").glob("*.md") if f"(docs/{page.name})" not in text]


def test_the_architecture_names_every_package_and_only_files_that_exist(root):
    text, package = (root / "docs/architecture.md").read_text(encoding="utf-8"), root / "reportgen"
    folders = {path.parent for path in package.rglob("*/__init__.py")}
    subjects = {folder for folder in folders if folder.parent == package / "lessons"}
    assert not [folder for folder in folders - subjects if f"`{folder.name}/`" not in text]
    assert not [path for path in package.glob("[!_]*.py") if f"`{path.stem}`" not in text]
    assert not [name for name in re.findall(r"`([\w/]+\.py)`", text) if not (package / name).exists()]


def test_the_readme_s_ten_lines_give_a_handout_and_homework(make, root):
    handout, homework = (text for _, text in fenced(root / "README.md", "yaml"))
    assert len((handout + homework).splitlines()) == 10
    assert "t_stat" in make(handout).text("slides")
    assert "Solution" not in make(homework, variant="1").prose
    assert "Solution" in make(homework, variant="1", solutions=True).prose


def test_the_tutorial_builds(make, root):
    spec, sections, homework, _course = (text for _, text in fenced(root / "docs/tutorial.md", "yaml"))
    assert "F_stat" not in make(spec + sections).text()
    assert "F_stat" in make(spec + sections, solutions=True).text()
    assert "Total: " in make(homework, variant="1").text()


def test_the_example_document_builds(make, root):
    ((_, text),) = fenced(root / "docs/documents.md", "markdown")
    assert "Fiat 128" in make(text, "doc.md", solutions=True).printed  # R: which.max(abs(resid(fit)))


def test_the_example_exercises_build(make, root):
    ((_, text),) = fenced(root / "docs/assessment.md", "markdown")
    assert "Weight matters **✓" in make(text, "doc.md", solutions=True).text()


def test_the_example_homework_builds(make, root):
    text = (root / "specs/homework.yaml").read_text(encoding="utf-8").replace("../data/", "")
    assert "Total: " in make(text, variant="1").text()


def test_the_example_lesson_builds(make, root, tmp_path, language):
    ((_, text),) = fenced(root / "docs/writing-lessons.md", "markdown")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/rmse.md.jinja").write_text(text, encoding="utf-8")
    spec = {"data": "mtcars.csv", "models": {"m": "mpg ~ wt"}, "templates": "mine", "sections": ["rmse"]}
    assert "is $2.949$" in make(spec, language=language).prose  # R: sqrt(mean(resid(fit)^2))


def test_the_lab_builds_with_and_without_its_key(make, root):
    text = (root / "specs/lab.qmd").read_text(encoding="utf-8").replace("../data/", "")
    assert "standing in for" not in make(text, "lab.qmd").text("html")
    assert "standing in for" in make(text, "lab.qmd", solutions=True).text("html")

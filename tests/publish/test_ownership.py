"""A build replaces only its own document's files, and all of them or none."""

import errno
import os
import random
import shutil
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest

from reportgen.publish.output import swap
from reportgen.publish.output.manifest import Manifest


def everything(folder):
    """Hidden files and empty folders too."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("format", "name"), [("html", "a.html"), ("md", "a.md"), ("script", "a.py"), ("ipynb", "a.ipynb")]
)
def test_a_file_that_we_did_not_write_is_never_replaced(project, listed, format, name):
    project.write("a.qmd", "Words.")
    project.write("b.qmd", "Words.")
    if listed:
        project.build("b.qmd", "-o", "out")
    project.write(f"out/{name}", "# a\n\nimport reportgen  # made with reportgen 0.1.0\n")
    before = everything("out")
    said = project.build("a.qmd", "-o", "out", "--to", f"json,{format}", "--force", status=1)
    assert name in said
    assert "Move or delete it" in said
    assert everything("out") == before


def test_a_listed_file_is_rewritten_even_if_edited_but_a_copy_of_one_is_the_authors(project):
    project.write("a.md", "One.")
    project.write("b.md", "Two.")
    project.build("a.md")
    shutil.copy("build/a.html", "build/b.html")
    project.write("build/a.html", "Edited.")
    project.lose_cache()
    assert "no record" in project.build("a.md", "b.md", status=1)
    assert project.read("build/a.html") == project.read("build/b.html")


def test_markdown_that_ends_with_embedded_figures_is_known_without_the_list(project):
    project.write("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    project.write("a.md", "One. ![A dot](dot.svg)")
    project.build("a.md", "--to", "md")
    assert "data:image" in project.read("build/a.md").splitlines()[-1]
    os.remove("build/.reportgen-files")
    project.edit("a.md", "One", "Two")
    project.build("a.md", "--to", "md")
    assert "Two." in project.read("build/a.md")


@pytest.mark.parametrize("lose", [os.remove, lambda name: Path(name).write_text("<<<<<<< ours")])
def test_a_lost_list_is_made_again_from_the_files(project, lose):
    for name in "ab":
        project.write(f"{name}.md", "One.")
    project.build("a.md", "b.md", "--to", "html,md,json,ipynb,script")
    lose("build/.reportgen-files")
    for name in "ab":
        project.write(f"{name}.md", "Two.")
        project.build(f"{name}.md", "--to", "html,script")
    assert set(project.files()) == {"a.html", "a.py", "b.html", "b.py"}


@pytest.mark.parametrize("second", ["w2/spec.md", "w1/spec.qmd", "spec.md"])
@pytest.mark.parametrize("format", ["html", "md"])
def test_a_document_does_not_take_the_place_of_its_namesake(project, second, format):
    project.write("w1/spec.md", "Week one.")
    project.write(second, "Week two.")
    project.build("w1/spec.md")
    project.lose_cache()
    said = project.build(second, "--to", format, "--force", status=1)
    assert f"written for {Path('w1/spec.md')}" in said
    assert "Week one." in project.read("build/spec.html")
    os.remove("build/spec.html")
    project.build(second, "--to", format)


def test_a_document_that_was_moved_keeps_its_page(project):
    project.write("w1/spec.md", "Before.")
    project.build("w1/spec.md")
    os.rename("w1", "week1")
    project.write("week1/spec.md", "After.")
    assert "another place" in project.build("week1/spec.md")
    assert "After." in project.read("build/spec.html")


def test_a_route_leads_back_to_its_document(tmp_path):
    generator = random.Random(1)

    def place():
        return tmp_path.joinpath(*generator.choices(["a", "b", "é 1", ".c"], k=generator.randrange(4)))

    for _ in range(50):
        manifest, source = Manifest(place(), {}), place() / "spec.md"
        for folder in manifest.folder, source.parent:
            folder.mkdir(parents=True, exist_ok=True)
        source.touch()
        assert manifest.follow(manifest.route_to(source), tmp_path) == source.resolve()


def test_the_list_names_nobody_and_is_the_same_on_another_computer(project):
    project.write("here/secret-exam/final.md", "---\nvariants: {roster: class.csv, id: login}\n---\nWords.")
    project.write("here/secret-exam/class.csv", "login\nzuleika\n")
    shutil.copytree("here", "there")
    for place in "here", "there":
        project.build(f"{place}/secret-exam/final.md", "-o", f"{place}/out", "--solutions")
    text = project.read("here/out/.reportgen-files")
    assert text == project.read("there/out/.reportgen-files")
    assert not [word for word in ["secret", "final", "zuleika", "here", "html", "/"] if word in text]


def test_two_keys_do_not_share_one_table_of_answers(project):
    for name, count in [("hw1.md", 1), ("hw2.md", 2)]:
        project.write(name, f"---\nvariants: {{count: {count}}}\n---\nWords.")
    project.build("hw1.md", "--solutions")
    before = everything("build-solutions")
    assert "answers.csv, which was written for hw1.md" in project.build("hw2.md", "--solutions", status=1)
    assert everything("build-solutions") == before


def test_two_courses_do_not_share_a_folder(project):
    for name in "ab":
        project.write(f"{name}/course.yaml", f"title: {name}\nchapters: [{name}.md]\n")
        project.write(f"{name}/{name}.md", "Words.")
    project.build("a/course.yaml")
    before = everything("build")
    assert "written for a" in project.build("b/course.yaml", status=1)
    assert everything("build") == before


def test_two_profiles_do_not_share_names(project):
    project.write("a.md", "Words.")
    project.build("a.md", "-o", "out", "--profile", "teacher")
    assert "each --profile" in project.build("a.md", "-o", "out", "--to", "md", status=1)


@pytest.fixture
def pictured(project):
    """A document that is built, and then changed so that files are to be replaced, added and removed."""
    for name in "old", "new":
        project.write(f"{name}.svg", f'<svg xmlns="http://www.w3.org/2000/svg" id="{name}"/>')
    project.write("a.md", "---\nembed-resources: false\n---\nOld. ![A dot](old.svg)\n")
    project.build("a.md", "--to", "html,md,ipynb")
    project.edit("a.md", "Old. ![A dot](old", "New. ![A dot](new")
    return project


def test_a_failure_or_ctrl_c_at_any_step_changes_nothing(pictured, monkeypatch):
    before, replace = everything("build"), os.replace
    for failing in range(7):  # two removals, the list, and four files
        for error in PermissionError(errno.EACCES, "Access is denied"), KeyboardInterrupt():
            steps = iter([*[None] * failing, error])

            def failing_replace(source, target, steps=steps):
                if "build" in Path(target).parts and (fault := next(steps, None)):
                    raise fault
                replace(source, target)

            monkeypatch.setattr(os, "replace", failing_replace)
            pictured.build("a.md", "--to", "html,md,json", status=1)
            assert everything("build") == before, failing


@pytest.mark.parametrize("name", ["a.md", "a.ipynb"])
def test_a_file_that_is_open_in_another_program_is_named(pictured, monkeypatch, name):
    before, replace = everything("build"), os.replace

    def as_on_windows(source, target):
        if Path("build", name) in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        said = pictured.build("a.md", "--to", "html,md", status=1)
    assert f"cannot replace {Path('build', name)}" in said
    assert "close it" in said
    assert everything("build") == before

    pictured.build("a.md", "--to", "html,md,ipynb")
    monkeypatch.setattr(os, "replace", as_on_windows)
    pictured.build("a.md", "--to", "html,md,ipynb", "--force")  # the open file needs no change


def test_drafts_have_the_rights_of_their_folder(tmp_path):
    """On Windows, a file keeps the rights of the folder that it was made in."""
    with swap.swapping(tmp_path / "out"):
        (drafts,) = (tmp_path / "out").iterdir()
        assert stat.S_IMODE(drafts.stat().st_mode) == stat.S_IMODE(drafts.parent.stat().st_mode)


def test_on_windows_a_build_waits_for_the_one_that_holds_the_folder(tmp_path, monkeypatch):
    lock, waits = tmp_path / ".reportgen-lock", []
    lock.touch()
    monkeypatch.setattr(swap, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(swap, "time", SimpleNamespace(sleep=lambda _: waits.append(lock.unlink())))
    monkeypatch.setattr(os, "O_TEMPORARY", 0, raising=False)
    with swap.swapping(tmp_path):
        assert waits
        assert lock.exists()

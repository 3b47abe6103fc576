import errno
import os
from pathlib import Path

import pytest

EXERCISE = "Question.\n\n::: solution\nThe secret.\n:::\n"


def test_a_failure_stops_no_other_document_and_keeps_the_last_good_page(project):
    project.write("a.md", "Good.")
    project.build("a.md")
    project.write("a.md", "$\\nosuchcommand$")
    project.write("b.md", "Also good.")
    said = project.build("a.md", "absent.md", "b.md", status=1)
    assert "a.md:1: " in said
    assert "absent.md:1: " in said
    assert "Good." in project.read("build/a.html")
    assert "Also good." in project.read("build/b.html")


def test_two_documents_with_one_name_are_both_refused(project):
    for name in ["one/lab.md", "two/Lab.qmd", "other.md"]:
        project.write(name, "Words.")
    assert "same file" in project.build("one/lab.md", "two/Lab.qmd", "other.md", status=1)
    assert list(project.files()) == ["other.html"]
    project.build("other.md", "./other.md", "one/../other.md")


@pytest.mark.parametrize(
    ("arguments", "precious"),
    [
        (["a.md", "-o", "."], "a.md"),
        (["part.qmd", "a.md", "-o", "parts"], "parts/part.md"),
        (["part.qmd", "a.md", "-o", "link"], "parts/part.md"),
        (["notes.qmd", "-o", "."], "notes.md"),
    ],
)
def test_no_source_is_overwritten(project, arguments, precious):
    project.write("a.md", "{{< include parts/part.md >}}")
    for name in ["parts/part.md", "part.qmd", "notes.qmd", "notes.md"]:
        project.write(name, f"The text of {name}.")
    os.symlink("parts", "link")
    before = project.read(precious)
    assert "would overwrite" in project.build(*arguments, "--to", "md", status=1)
    assert project.read(precious) == before


@pytest.mark.parametrize(("first", "second"), [([], ["--solutions"]), (["--solutions"], [])])
def test_a_key_and_a_student_build_never_share_names(project, first, second):
    project.write("a.md", EXERCISE)
    project.build("a.md", "-o", "out", *first)
    before = project.files("out")
    assert "folder of its own" in project.build("a.md", "-o", "out", "--to", "md", *second, status=1)
    project.lose_cache()
    assert "folder of its own" in project.build("a.md", "-o", "out", *second, status=1)
    assert project.files("out") == before
    project.build("a.md", "-o", "out", *first)


def test_hiding_an_answer_leaves_it_in_no_earlier_file(project):
    project.write("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" id="secret"/>')
    front, answer = "---\nembed-resources: false\n---\n", "The secret. ![A dot](dot.svg)\n"
    project.write("a.md", front + answer)
    project.build("a.md", "--to", "md,ipynb")
    earlier = project.files()
    assert any(name.endswith(".svg") for name in earlier)
    project.build("a.md", "--to", "json")
    assert earlier.items() <= project.files().items()

    project.write("build/mine.txt", "Mine.")
    project.write("a.md", f"{front}::: solution\n{answer}:::\n")
    assert "removed" in project.build("a.md")
    assert sorted(os.listdir("build")) == [".reportgen-files", "a.html", "mine.txt"]


def test_an_earlier_file_that_the_user_edited_is_not_removed(project):
    project.write("a.md", "One.")
    project.build("a.md", "--to", "md")
    project.write("build/a.md", "My own now.")
    project.write("a.md", "Two.")
    project.build("a.md")
    assert project.read("build/a.md") == "My own now."


def test_a_full_disk_leaves_every_old_file(project, monkeypatch):
    project.write("a.md", "One.")
    project.build("a.md", "--to", "html,md")
    before = project.files()
    write_bytes = Path.write_bytes

    def filling(path, content):
        write_bytes(path, content[:5] if path.name == "1" else content)
        if path.name == "1":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", filling)
    project.write("a.md", "Two.")
    assert os.strerror(errno.ENOSPC) in project.build("a.md", "--to", "html,md", status=1)
    assert project.files() == before
    assert sorted(os.listdir("build")) == [".reportgen-files", "a.html", "a.md"]


def test_the_drafts_of_a_killed_build_are_cleared(project):
    project.write("build/.reportgen-drafts-abc/0", "half a page")
    project.write("a.md", "One.")
    project.build("a.md")
    assert sorted(os.listdir("build")) == [".reportgen-files", "a.html"]


def test_a_file_in_place_of_the_folder_is_explained(project):
    project.write("a.md", "One.")
    assert project.build("a.md", "-o", "cars.csv", status=1).startswith("a.md:1: cannot write into cars.csv")


def test_builds_at_once_leave_whole_files(project):
    project.write("a.md", EXERCISE)
    project.build("a.md", "--solutions", "--to", "html,md", "-o", "alone")
    builds = [project.start("build", "a.md", "--solutions", "--to", "html,md", "--force") for _ in range(3)]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert project.files("build-solutions") == project.files("alone")
    assert sorted(os.listdir("build-solutions")) == sorted(os.listdir("alone"))

"""Output folders that version 0.1.0 wrote on another computer, as `format-1.sh` made them."""

import json
import os
import tarfile
from pathlib import Path

import pytest

from reportgen.publish.cache.digests import file_digest
from reportgen.publish.cache.store import Cache
from reportgen.publish.output.manifest import name_hash

BUILDS = {
    "plain": ["lab.md"],
    "variants": ["hw.md"],
    "key": ["lab.md", "hw.md", "--solutions"],
    "site": ["course.yaml"],
}
FORMATS = "html,md,json,script,ipynb"


@pytest.fixture
def old(project):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(filter="data")
    return project


@pytest.fixture(params=["with its list", "without"])
def any_old(old, request):
    if request.param == "without":
        for path in Path().glob("*/.reportgen-files"):
            path.unlink()
    return old


@pytest.mark.parametrize("folder", BUILDS)
def test_every_file_is_rewritten_or_removed_once_it_is_out_of_date(any_old, folder):
    any_old.write(f"{folder}/mine.html", "Mine.")
    for name in "lab.md", "hw.md", "one.md":
        any_old.edit(name, "Aardvarks.", "Badgers.")
    any_old.edit("lab.md", " ![A dot](dot.svg)", "")
    any_old.edit("hw.md", "4}\nvariants: {count: 2", "5}\nvariants: {count: 1")
    any_old.edit("course.yaml", ", two.md", "")
    listed = Path(folder, ".reportgen-files").exists()
    if not listed:  # a script bears no mark
        for script in Path(folder).glob("*.py"):
            script.unlink()
    any_old.build(*BUILDS[folder], "--to", FORMATS, "-o", folder)
    any_old.build(*BUILDS[folder], "--to", FORMATS, "-o", "new")
    assert any_old.files(folder) == {**any_old.files("new"), "mine.html": b"Mine."}


@pytest.mark.parametrize("folder", ["variants", "key", "site"])
def test_the_other_formats_of_an_unchanged_document_stay(old, folder):
    before = old.files(folder)
    old.build(*BUILDS[folder], "-o", folder)
    assert old.files(folder).keys() >= {name for name in before if "_files" not in name}


def test_a_key_and_a_student_build_are_still_told_apart(any_old):
    assert "folder of its own" in any_old.build("lab.md", "-o", "key", status=1)
    assert "folder of its own" in any_old.build("hw.md", "-o", "variants", "--solutions", status=1)


def test_a_chapter_built_alone_keeps_its_place(any_old):
    any_old.edit("one.md", "Aardvarks", "Badgers")
    any_old.build("one.md", "-o", "site")
    assert 'href="two.html"' in any_old.read("site/one.html")
    assert "Quaggas" in any_old.read("site/search-index.js")
    assert "Aardvarks" not in any_old.read("site/search-index.js")


def test_an_unlisted_script_is_ours_only_with_the_bytes_that_we_would_write(old):
    old.build("lab.md", "--to", "script", "-o", "new")
    old.write("plain/lab.py", old.read("new/lab.py") + "mine = 1\n")
    assert "Move or delete it" in old.build("lab.md", "--to", "script", "-o", "plain", status=1)
    old.write("plain/lab.py", old.read("new/lab.py"))
    old.build("lab.md", "--to", "script", "-o", "plain")


def test_a_list_in_the_cache_vouches_for_a_script_that_is_as_it_was(old):
    old.write("plain/lab.py", "# as an older lesson had it\n")
    files = {name_hash("lab.py"): file_digest("plain/lab.py")}
    listed = {name_hash("lab"): {"kind": "document", "solutions": False, "edition": "0", "files": files}}
    Cache().store(("ledger", os.path.realpath("plain")), json.dumps(listed))
    old.edit("plain/lab.py", "older", "other")
    old.build("lab.md", "--to", "script", "-o", "plain", status=1)
    old.edit("plain/lab.py", "other", "older")
    old.build("lab.md", "--to", "script", "-o", "plain")


def test_a_notebook_that_was_saved_from_jupyter_and_a_pdf_with_notes_are_the_authors(old):
    notebook = json.loads(old.read("plain/lab.ipynb"))
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].splitlines(keepends=True)
    old.write("plain/lab.ipynb", json.dumps(notebook, indent=1))
    with open("plain/lab.pdf", "ab") as pdf:
        pdf.write(b"\n99 0 obj\n<</Type /Annot>>\nendobj\n%%EOF\n")
    old.build("lab.md", "-o", "plain")
    assert {"lab.ipynb", "lab.pdf"} <= old.files("plain").keys()

import gc
import json
import os
import re
import shutil
import tempfile
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# As in a build's workers. The idle threads of a matrix library would otherwise spin on every other core.
os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
gc.set_threshold(100_000)


def pytest_collection_finish():
    """Later searches for garbage pass over the modules and the tests, which live to the end."""
    gc.freeze()


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def own_cache(caches, monkeypatch):
    """No test reads or fills the user's cache."""
    monkeypatch.setenv("REPORTGEN_CACHE", tempfile.mkdtemp(dir=caches))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def rscript():
    return shutil.which("Rscript") or pytest.skip("R is not installed")


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or pytest.skip("Chromium is not installed")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        new_page = browser.new_page

        def patient_page(**options):
            page = new_page(**options)
            page.set_default_timeout(300_000)  # a busy machine can take longer than the usual 30 s
            return page

        browser.new_page = patient_page
        yield browser


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    """The course as `site/` and `key/`, and the other documents' keys in `alone/`. Keys have slides too.

    The first process of the test run that asks builds them for all the others.
    """
    from filelock import FileLock

    from reportgen import build

    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder, course = shared / "bundled", ROOT / "specs/course/course.yaml"
    with FileLock(shared / "bundled.lock"), pytest.MonkeyPatch.context() as patch:
        if not (folder / "whole").exists():
            patch.setenv("REPORTGEN_CACHE", str(folder / "cache"))
            alone = [ROOT / "specs" / name for name in ("bodyfat.yaml", "matrix-identities.yaml", "lab.qmd")]
            build(course, output=folder / "site")
            build(course, output=folder / "key", to="html,slides", solutions=True)
            build(*alone, output=folder / "alone", to="html,slides", solutions=True)
            (folder / "whole").touch()
    return folder


class Built:
    """A document built in this process."""

    def __init__(self, path, solutions=False, variant=None, **overrides):
        from reportgen import document, runner

        self.document = document.read(path, overrides)
        self.run = runner.run(self.document, solutions=solutions, variant=variant)
        self.report = document.assemble(self.document, self.run)

    def text(self, format="md"):
        from reportgen.render import render

        return b"".join(render(self.report, format, "page").values()).decode()

    @property
    def prose(self):
        """The Markdown on one line, without its figures."""
        return " ".join(re.sub(r"data:image\S+", "", self.text()).split())

    def outputs(self, kind):
        from reportgen import report

        wanted = getattr(report, kind)
        cells = [block for block in report.walk(self.report.blocks) if isinstance(block, report.Cell)]
        return [output for cell in cells for output in cell.outputs if type(output) is wanted]

    @property
    def printed(self):
        return "\n".join(output.text for output in self.outputs("Printed"))


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Builds a spec, given as text or a dict, or a literate file, in a folder that holds the bundled data."""
    monkeypatch.chdir(tmp_path)
    for table in (ROOT / "data").glob("*.csv"):
        shutil.copy(table, tmp_path)

    def build(source, name="doc.yaml", **options):
        text = (
            textwrap.dedent(source).lstrip("\n") if isinstance(source, str) else json.dumps(source, indent=1)
        )
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Built(tmp_path / name, **options)

    return build


@pytest.fixture(params=["python", "r"])
def language(request):
    if request.param == "r":
        request.getfixturevalue("rscript")
    return request.param

"""What a student copies from each bundled page runs in a folder that holds only the data."""

import base64
import html
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen import build

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(path.stem for path in (ROOT / "specs/course").glob("*.qmd"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_CACHE", str(folder / "cache"))
        build(ROOT / "specs/course/course.yaml", output=folder / "site")
        build(ROOT / "specs/lab.qmd", output=folder / "site")
    for table in (ROOT / "data").glob("*.csv"):
        shutil.copy(table, folder)
    return folder


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_the_code_of_every_bundled_page_runs_and_prints_the_pages_output(folder):
    for name in [*CHAPTERS, "bodyfat", "matrix-identities", "lab"]:
        page = (folder / f"site/{name}.html").read_text(encoding="utf-8")
        script = text_of(re.search(r'(?s)<template id=":all-code">(.*?)</template>', page)[1])
        for file, content in re.findall(r'download="([^"]+\.csv)" href="[^",]+,([^"]+)"', page):
            (folder / file).write_bytes(base64.b64decode(content))
        # The script is the listings, in order, with a print round each value that they display.
        lines = iter(script.splitlines())
        listings = "\n".join(map(text_of, re.findall(r'(?s)<div class="listing.*?<code>(.*?)</code>', page)))
        for line in filter(str.strip, listings.splitlines()):
            assert any(line.strip(" ;") in other for other in lines), (name, line)
        command = [
            sys.executable,
            "-X",
            "utf8",
            "-c",
            "import matplotlib; matplotlib.use('agg'); exec(open(0).read())",
        ]
        done = subprocess.run(command, input=script, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, (name, done.stderr)
        printed = [float(x) for x in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", done.stdout)]
        for cell in re.findall(r'<td class="num"[^>]*>([-−]?\d+\.\d{4,})<', page):
            assert any(x == pytest.approx(float(cell.replace("−", "-")), rel=1e-3) for x in printed), (
                name,
                cell,
            )

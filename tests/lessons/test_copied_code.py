"""What a student copies from each bundled page runs in a folder that holds only the data."""

import base64
import html
import json
import re
import shutil
import subprocess
import sys

import pytest

# One process runs them all, each with variables of its own, since starting takes longer than most of them do.
RUN_EACH = """
import contextlib, io, json, sys
import matplotlib
matplotlib.use("agg")
printed = {}
for name, script in json.load(sys.stdin).items():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(script, name, "exec"), {"__name__": "__main__"})
    printed[name] = output.getvalue()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
print(json.dumps(printed))
"""


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_the_code_of_every_bundled_page_runs_and_prints_the_pages_output(root, bundled, tmp_path):
    shutil.copytree(root / "data", tmp_path, dirs_exist_ok=True)
    files = [*(bundled / "site").glob("*.html"), bundled / "alone/lab.html"]
    pages = {file.stem: file.read_text(encoding="utf-8") for file in files if file.stem != "index"}
    assert len(pages) > 15
    scripts = {}
    for name, page in pages.items():
        scripts[name] = text_of(re.search(r'(?s)<template id=":all-code">(.*?)</template>', page)[1])
        for file, content in re.findall(r'download="([^"]+\.csv)" href="[^",]+,([^"]+)"', page):
            (tmp_path / file).write_bytes(base64.b64decode(content))
        # The script is the listings, in order, with a print round each value that they display.
        lines = iter(scripts[name].splitlines())
        listings = "\n".join(map(text_of, re.findall(r'(?s)<div class="listing.*?<code>(.*?)</code>', page)))
        for line in filter(str.strip, listings.splitlines()):
            assert any(line.strip(" ;") in other for other in lines), (name, line)
    command = [sys.executable, "-X", "utf8", "-c", RUN_EACH]
    done = subprocess.run(command, input=json.dumps(scripts), cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, output in json.loads(done.stdout).items():
        printed = [float(x) for x in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", output)]
        for cell, decimals in re.findall(r'<td class="num"[^>]*>([-−]?\d+\.(\d{4,}))<', pages[name]):
            shown = pytest.approx(float(cell.replace("−", "-")), rel=1e-6, abs=10.0 ** -len(decimals))
            assert shown in printed, (name, cell)

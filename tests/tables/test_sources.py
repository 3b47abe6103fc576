import gzip
import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from reportgen import ReportError, read_table
from reportgen.tables import DataSpec, fetch, load_dataset, text_column

CSV = b"x;y\n1;2,5\n3;4,5\n"


@pytest.fixture
def server(monkeypatch):
    """A loopback server with `files` to serve, which notes its `requests`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            if self.path == "/slow":
                finished.wait(5)
            elif self.path not in served.files:
                self.send_error(404)
            else:
                body = served.files[self.path]
                self.send_response(200)
                self.send_header("Content-Length", str(len(body) + 9 * (self.path == "/cut")))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.requests, served.files = [], {"/a.csv": CSV, "/cut": CSV}
    served.url = f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,)).start()
    yield served
    finished.set()
    served.shutdown()
    served.server_close()


def test_a_url_is_downloaded_once(server, tmp_path):
    dataset = load_dataset(DataSpec(f"{server.url}/a.csv"), tmp_path, 1)
    assert dataset.frame["y"].tolist() == [2.5, 4.5]
    assert dataset.file_name == "a.csv"
    assert dataset.sha256 == hashlib.sha256(CSV).hexdigest()
    assert server.requests == ["/a.csv"]


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_the_code_for_a_url_runs_in_both_languages(server, read, assert_same_in_r, tmp_path):
    import pyreadstat

    table = pd.DataFrame({"y": [2.5, 4.5]})
    table.to_excel(tmp_path / "book.xlsx", index=False)
    pyreadstat.write_sav(table, tmp_path / "study.sav")
    server.files |= {
        "/my%20data.csv": CSV,
        "/a.csv.gz?raw=1": gzip.compress(CSV),
        "/export": (tmp_path / "book.xlsx").read_bytes(),
        "/study.sav": (tmp_path / "study.sav").read_bytes(),
    }
    paths = ["/my data.csv", "/a.csv.gz?raw=1", "/export", "/study.sav"]
    datasets = {path: read(None, server.url + path) for path in paths}
    assert [dataset.frame["y"].tolist() for dataset in datasets.values()] == [[2.5, 4.5]] * 4
    assert_same_in_r(datasets, ["C"])


@pytest.mark.parametrize(
    ("path", "message"), [("/none", "404"), ("/slow", "timed out"), ("/cut", "cut short")]
)
def test_a_failed_download_says_why(server, monkeypatch, path, message):
    monkeypatch.setattr(fetch, "SILENCE_SECONDS", 0.3 if path == "/slow" else 30)
    with pytest.raises(ReportError, match=message):
        read_table(server.url + path)


def test_a_download_past_the_limit_is_refused(server, monkeypatch):
    monkeypatch.setattr(fetch, "MOST_BYTES", 10)
    with pytest.raises(ReportError, match="larger than the limit"):
        read_table(f"{server.url}/a.csv")


@pytest.mark.parametrize(
    ("path", "message"),
    [("car.csv", "Did you mean 'Cars.csv'"), ("old/Cars.csv", "There is no folder"), (".", "is a folder")],
)
def test_a_missing_file_suggests_the_nearest(read, tmp_path, path, message):
    (tmp_path / "Cars.csv").write_bytes(CSV)
    with pytest.raises(ReportError, match=message):
        read(None, path)


@pytest.mark.parametrize(
    ("name", "content"),
    [("A.CSV.GZ", gzip.compress(CSV)), ("a.csv.gz", CSV), ("a.xls", CSV), ("données d'été.DAT", CSV)],
)
def test_content_counts_for_more_than_the_extension(read, name, content):
    assert read(content, name).frame["y"].tolist() == [2.5, 4.5]


def test_ids_stay_as_typed(tmp_path):
    (tmp_path / "roster.csv").write_text("Class of 2020\nName;ID\nAda;007\n;\nBo;1e3\nCy;NA\n")
    assert text_column(tmp_path / "roster.csv", "id") == ["007", "1e3", "NA"]
    pd.DataFrame({"id": ["007", 12]}).to_excel(tmp_path / "roster.xlsx", index=False)
    assert text_column(tmp_path / "roster.xlsx", "id") == ["007", "12"]
    with pytest.raises(ReportError, match="Did you mean 'Name'"):
        text_column(tmp_path / "roster.csv", "names")


def test_read_table_takes_the_data_keys(root):
    frame = read_table(root / "data" / "mtcars.csv", factors=["cyl"], where="am == 1")
    assert (len(frame), list(frame["cyl"].cat.categories)) == (13, [4, 6, 8])
    with pytest.raises(ReportError, match="Did you mean 'sheet'"):
        read_table("a.xlsx", sheets=1)


def test_nothing_heavy_loads_before_it_is_needed(root):
    program = """
import sys, reportgen.tables.fetch, reportgen.tables.spec
assert not {"numpy", "pandas"} & set(sys.modules)
reportgen.read_table("data/mtcars.csv")
print({"charset_normalizer", "python_calamine", "rdata", "pyreadstat", "scipy"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=root, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"

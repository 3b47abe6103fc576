"""Data at a URL: fetched once a build, and with its secrets in no file."""

import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reportgen.tables.fetch import without_secrets


@pytest.fixture
def server(project, monkeypatch):
    """Serves the project's cars.csv at any path but /gone, and notes its `requests`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self)
            self.send_response(404 if self.path.startswith("/gone") else 200)
            self.end_headers()
            self.wfile.write((project.folder / "cars.csv").read_bytes())

        def log_message(self, *_):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.requests, served.host = [], f"127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,)).start()
    yield served
    served.shutdown()
    served.server_close()


def test_variants_share_one_download(project, server):
    spec = project.spec.replace("cars.csv", f"http://{server.host}/cars.csv")
    project.write("a.yaml", spec + "variants: {count: 3}\n")
    project.build("a.yaml")
    assert len(server.requests) == 1
    assert server.requests[0].headers["User-Agent"].startswith("reportgen/")
    project.edit("cars.csv", "21,6,160", "25,6,160")
    assert "results changed" in project.build("a.yaml")
    assert len(server.requests) == 2


def test_a_password_or_token_is_sent_but_never_written(project, server, language):
    address = f"http://ann:SECRET%40@{server.host}/cars.csv?token=SECRET"
    project.write("a.yaml", project.spec.replace("cars.csv", address) + f"language: {language}\n")
    formats = ["--to", "html", "--to", "md", "--to", "json", "--to", "script", "--to", "ipynb"]
    said = project.build("a.yaml", *formats)
    [request] = server.requests
    assert request.path == "/cars.csv?token=SECRET"
    assert request.headers["Authorization"] == f"Basic {base64.b64encode(b'ann:SECRET@').decode()}"
    assert '("cars.csv"' in project.read("build/a.md")

    said += project.build("a.yaml", *formats)
    assert (project.runs, len(server.requests)) == (0, 2)
    project.edit("cars.csv", "21,6,160", "25,6,160")
    said += project.build("a.yaml", *formats)
    assert project.runs == 1
    files = project.files() | project.files(os.environ["REPORTGEN_CACHE"])
    assert [name for name, content in files.items() if b"SECRET" in content] == []

    project.edit("a.yaml", "/cars.csv", "/gone.csv")
    said += project.build("a.yaml", status=1)
    assert "a.yaml:2: cannot download" in said
    assert "SECRET" not in said


def test_a_token_in_the_path_is_never_written(project, server):
    project.write(
        "a.yaml", project.spec.replace("cars.csv", f"http://{server.host}/s/x9Kq2LmZ7pW4vTb8/cars.csv")
    )
    said = project.build("a.yaml", "--to", "html,md,json,script,ipynb")
    assert server.requests[0].path == "/s/x9Kq2LmZ7pW4vTb8/cars.csv"
    assert "x9Kq2" not in said
    assert [name for name, content in project.files("build").items() if b"x9Kq2" in content] == []


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("d/3f2b8c1e-9a4d-4e7b-b6c2-5d1f0a8e7c93/a.csv", "d/…/a.csv"),
        ("token/opensesame/a.csv", "…/a.csv"),
        ("files/1BxiMVs0XRA5nFMdKvBdBZjgm.csv", "files/….csv"),
        ("stat501/NHANES_2017_2018_demographics_v2.csv", None),
        ("AmesHousingPricesWithAllTheColumns/BodyFat2019Data2020.csv", None),
        ("key/a.csv", None),
    ],
)
def test_tokens_are_told_from_names(path, shown):
    assert without_secrets(f"https://example.org/{path}") == f"https://example.org/{shown or path}"

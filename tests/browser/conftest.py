"""Chromium, Firefox and WebKit behind one small interface, for tests of how a page is laid out.

Playwright drives only its own builds of Firefox and WebKit, so Debian's are spoken to directly. A page is
shown in a frame, because no desktop window can be as narrow as a phone.
"""

import base64
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

WIDTH, HEIGHT = 1400, 900
PATIENCE = 300  # seconds, for a busy machine
_TIMEOUTS = {"script": 1000 * PATIENCE}
_SHOW = """async (html, width) => {
    document.body.innerHTML = `<iframe style="position: fixed; inset: 0; border: 0; height: 100%">`;
    const frame = document.querySelector("iframe");
    frame.style.width = `${width}px`;
    await new Promise(loaded => Object.assign(frame, {onload: loaded, srcdoc: html}));
    frame.contentDocument.documentElement.style.overflow = "hidden";  // a phone's scroll bar takes no room
    await Promise.all([...frame.contentDocument.fonts].map(font => font.load()));
}"""
_RESIZE = """async width => {
    document.querySelector("iframe").style.width = `${width}px`;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""
_TINT = "colour => { document.body.style.background = colour; return outerHeight - innerHeight; }"


class Window:
    """`call(function, arguments)` awaits a JavaScript function, and `capture()` gives a picture."""

    def __init__(self, call, capture):
        self._call, self._capture = call, capture

    def show(self, html, width):
        self._call(_SHOW, [html, width])
        self.resize(width)

    def resize(self, width):
        """Returns once the page has been drawn at that width."""
        self._call(_RESIZE, [width])

    def evaluate(self, expression):
        return self._call("code => frames[0].eval(code)", [expression])

    def layout_faults(self):
        return self.evaluate(Path(__file__).with_name("layout_faults.js").read_text())

    def ink(self):
        """Whether each pixel is dark, by row and column."""
        return np.asarray(self._capture().convert("L")) < 190


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def window(request):
    if request.param == "chromium":
        with _chromium(request.getfixturevalue("browser")) as window:
            yield window
    else:
        window = request.getfixturevalue(request.param)
        yield window
        window.show("", WIDTH)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = (
        shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    )
    with _firefox(program, tmp_path_factory.mktemp("firefox")) as window:
        yield window


@pytest.fixture(scope="session")
def webkit(tmp_path_factory):
    driver = shutil.which("Xvfb") and shutil.which("WebKitWebDriver")
    home = tmp_path_factory.mktemp("webkit")
    with _webkit(driver or pytest.skip("WebKitWebDriver or Xvfb is not installed"), home) as window:
        yield window


@contextmanager
def _chromium(browser):
    with browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}) as page:
        yield Window(
            lambda code, given: page.evaluate(f"given => ({code})(...given)", given),
            lambda: _picture(page.screenshot()),
        )


@contextmanager
def _firefox(program, profile):
    """Through Marionette, whose messages are JSON after their length and a colon."""
    port = _free_port()
    (profile / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [program, "--headless", "--marionette", "--profile", profile]
    size = {"MOZ_HEADLESS_WIDTH": str(WIDTH), "MOZ_HEADLESS_HEIGHT": str(HEIGHT)}
    with (
        _running(command, profile, **size),
        _connect(port) as connection,
        connection.makefile("rb") as replies,
    ):

        def receive():
            return json.loads(replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":")))))

        def send(command, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            _, _, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # its greeting
        send("NewSession")
        send("SetTimeouts", **_TIMEOUTS)
        send("SetWindowRect", width=WIDTH, height=HEIGHT)
        send("Navigate", url=_blank_page(profile))
        yield Window(
            lambda code, given: send("ExecuteScript", script=f"return ({code})(...arguments)", args=given),
            lambda: _picture(base64.b64decode(send("TakeScreenshot", full=False))),
        )


@contextmanager
def _webkit(driver, home):
    """Through WebDriver, on a screen of its own."""
    port = _free_port()

    def send(path, method="POST", **parameters):
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request(method, path, json.dumps(parameters) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    def call(code, given):
        return send(f"{session}/execute/sync", script=f"return ({code})(...arguments)", args=given)

    def capture():
        """From the screen, since the driver's own screenshots often never arrive. A new colour dates it."""
        colour = (next(shades), 0, 255)
        top = call(_TINT, [f"rgb{colour}"])
        for _ in range(20 * PATIENCE):
            screen = ImageGrab.grab(xdisplay=display)
            if screen.getpixel((WIDTH - 40, top + 40)) == colour:
                return screen.crop((0, top, *screen.size))
            time.sleep(0.05)
        raise TimeoutError("the page was not drawn")

    shades = cycle(range(256))
    with _running(
        ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"], home, subprocess.PIPE
    ) as x:
        display = f":{int(x.stdout.readline())}"
        with _running([driver, f"--port={port}"], home, DISPLAY=display, WEBKIT_DISABLE_COMPOSITING_MODE="1"):
            _connect(port).close()
            session = "/session/" + send("/session", capabilities={})["sessionId"]
            send(f"{session}/timeouts", **_TIMEOUTS)
            send(f"{session}/window/rect", width=WIDTH, height=HEIGHT)
            send(f"{session}/url", url=_blank_page(home))
            yield Window(call, capture)


def _picture(png):
    return Image.open(io.BytesIO(png))


@contextmanager
def _running(command, home, stdout=subprocess.DEVNULL, **variables):
    environment = os.environ | variables | {"HOME": str(home), "TMPDIR": str(home)}
    quiet = {"stdout": stdout, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, start_new_session=True, **quiet) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _connect(port):
    for _ in range(10 * PATIENCE):
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        except ConnectionRefusedError:
            time.sleep(0.1)
    raise TimeoutError("the browser did not start")


def _blank_page(folder):
    (folder / "blank.html").write_text("<!doctype html>")
    return (folder / "blank.html").as_uri()

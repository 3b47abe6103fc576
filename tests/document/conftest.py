import textwrap

import pytest

from reportgen import document
from reportgen.errors import ReportError


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def reading(text, name="doc.yaml", **overrides):
        content = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        (tmp_path / name).write_bytes(content)
        return document.read(tmp_path / name, overrides)

    return reading


@pytest.fixture
def fault(read):
    def message(*arguments, **overrides):
        with pytest.raises(ReportError) as caught:
            read(*arguments, **overrides)
        return str(caught.value)

    return message

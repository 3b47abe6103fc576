import pytest

from reportgen.errors import Location, ReportError
from reportgen.kernels import start
from reportgen.report import Code, Figure, Printed


class Document:
    """Runs chunks that start at lines 10, 110, 210, … of doc.md, and keeps their script."""

    def __init__(self, kernel):
        self.kernel = kernel
        self.records = []
        self.line = -90

    def run(self, code, **options):
        self.line += 100
        records = self.kernel.run(code, Location("doc.md", self.line), **options)
        self.records += records
        return records

    def outputs(self, code, **options):
        return [record for record in self.run(code, **options) if not isinstance(record, Code)]

    def kinds(self, code, **options):
        return " ".join(
            getattr(record, "kind", type(record).__name__) for record in self.run(code, **options)
        )

    def printed(self, code, **options):
        return "\n".join(record.text for record in self.run(code, **options) if isinstance(record, Printed))

    def figures(self, code, **options):
        return [record for record in self.run(code, **options) if isinstance(record, Figure)]

    def error(self, code, **options):
        with pytest.raises(ReportError) as caught:
            self.run(code, **options)
        return caught.value

    def value(self, expression):
        return self.kernel.value(expression, Location("doc.md", 5))

    def script(self):
        return "\n".join([self.kernel.preamble, *(r.script for r in self.records if isinstance(r, Code))])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def py(folder):
    with start("python", seed=1, digits=7) as kernel:
        yield Document(kernel)


@pytest.fixture
def r(folder, rscript):
    with start("r", seed=1, digits=7) as kernel:
        yield Document(kernel)

"""Time a rebuild of each feature, small and large, through the command, `serve` and Python.

    python benchmarks/features.py [FEATURE ...]

Each time is given with its ratio to that of the small handout through the command. Needs Linux or macOS.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Bench

MODEL = "data: {data}\nmodels: {{m: y ~ a + b + group}}\nhypotheses: {{h: a = 0}}\n"
HOMEWORK = "lessons: {show: [exercises]}\n"
PROSE = """
## Part {i} {{#sec-{i}}}

As @sec-{i} says, *this* is **a paragraph** with $\\hat\\beta_{{{i}}}$, a [link](#sec-{i}) and
a note.^[The note.]

> 1. A list in a quotation.
> 2. Its second item, with $$y = {i} x$$

| Term | Value |
|---|--:|
| a | {i} |

::: solution
An answer.
:::
"""

Edit = Callable[[int], None]
"""Writes a feature's files, with a number in them that differs from call to call."""


@dataclass(frozen=True)
class Feature:
    file: str
    unit: str  # what the sizes count
    sizes: tuple[int, int]
    prepare: Callable[[Path, int], Edit]
    to: str = "html"
    solutions: bool = False


def table(rows: int) -> pd.DataFrame:
    draw = np.random.default_rng(rows)
    frame = pd.DataFrame({"a": draw.gamma(3, size=rows), "b": draw.normal(size=rows)})
    frame["group"] = draw.choice(["north", "south", "west"], rows)
    return frame.assign(y=5 + frame.a + draw.normal(size=rows)).round(3)


def spec(keys: str = "", data: str = "table.csv") -> Callable[[Path, int], Edit]:
    """The default outline of one model. An edit changes the data."""

    def prepare(folder: Path, rows: int) -> Edit:
        (folder / "spec.yaml").write_text(MODEL.format(data=data) + keys)
        frame = table(rows)

        def edit(n: int) -> None:
            frame.loc[0, "y"] = 5 + n / 8
            draft = folder / f"draft-{data}"
            save = {".csv": frame.to_csv, ".xlsx": frame.to_excel}.get(draft.suffix)
            save(draft, index=False) if save else frame.to_stata(draft, write_index=False)
            draft.replace(folder / data)

        return edit

    return prepare


def variants(folder: Path, count: int) -> Edit:
    edit = spec(f"{HOMEWORK}variants: {{count: {count}}}\n")(folder, 200)
    text = (folder / "spec.yaml").read_text()
    (folder / "spec.yaml").write_text(text.replace("table.csv", "{path: table.csv, sample: 40}"))
    return edit


def words(parts: int, n: int = 0) -> str:
    return f"Draft {n}.\n" + "".join(PROSE.format(i=i) for i in range(parts))


def text(folder: Path, parts: int) -> Edit:
    return lambda n: _write(folder / "text.qmd", words(parts, n))


def citations(folder: Path, count: int) -> Edit:
    entry = "@book{{k{0}, author={{Author{0}, A.}}, title={{Title {0}}}, year=2020}}\n"
    (folder / "sources.bib").write_text("".join(map(entry.format, range(count))))
    cited = "".join(f"See [@k{i}].\n\n" for i in range(0, count, 5))
    return lambda n: _write(
        folder / "text.qmd", f"---\nbibliography: sources.bib\n---\nDraft {n}.\n\n{cited}"
    )


def book(folder: Path, count: int) -> Edit:
    """An edit changes one chapter."""
    names = ["index.qmd", *(f"chapter{i}.qmd" for i in range(1, count))]
    (folder / "_quarto.yml").write_text(
        f"project: {{type: book}}\nbook: {{title: A book, chapters: {names}}}\n"
    )

    def chapter(i: int, n: int = 0) -> None:
        _write(folder / names[i], f"# Chapter {i}\n\n" + words(10, n).replace("sec-", f"sec-{i}-"))

    for i in range(count):
        chapter(i)
    return lambda n: chapter(1, n)


def _write(path: Path, content: str) -> None:
    path.write_text(content, encoding="utf-8")


ROWS = (200, 100_000)
FEATURES = {
    "handout": Feature("spec.yaml", "rows", ROWS, spec()),
    "in-r": Feature("spec.yaml", "rows", ROWS, spec("language: r\n")),
    "statsmodels": Feature("spec.yaml", "rows", ROWS, spec("library: statsmodels\n")),
    "workbook": Feature("spec.yaml", "rows", ROWS, spec(data="table.xlsx")),
    "stata": Feature("spec.yaml", "rows", ROWS, spec(data="table.dta")),
    "homework": Feature("spec.yaml", "rows", ROWS, spec(HOMEWORK)),
    "key": Feature("spec.yaml", "rows", ROWS, spec(HOMEWORK), solutions=True),
    "quizzes": Feature("spec.yaml", "variants", (3, 30), variants, "moodle,qti", solutions=True),
    "text": Feature("text.qmd", "parts", (10, 500), text),
    "slides": Feature("text.qmd", "parts", (10, 500), text, "slides"),
    "markdown": Feature("text.qmd", "parts", (10, 500), text, "md,ipynb"),
    "word": Feature("text.qmd", "parts", (10, 500), text, "docx"),
    "pdf": Feature("text.qmd", "parts", (10, 500), text, "pdf"),
    "citations": Feature("text.qmd", "sources", (20, 2000), citations),
    "book": Feature("_quarto.yml", "chapters", (3, 60), book),
}


def timings(feature: Feature, size: int) -> list[float | None]:
    """Through the command, `serve` and Python. `serve` writes only pages."""
    with tempfile.TemporaryDirectory() as scratch:
        bench, numbers = Bench(Path(scratch), 3, None), iter(range(1000))
        write = feature.prepare(bench.folder, size)

        def edit() -> None:
            write(next(numbers))

        key = ["--solutions"] * feature.solutions
        command = bench.reportgen(feature.file, "--to", feature.to, *key, before=edit, resident=True)
        python = bench.from_python(feature.file, edit, to=feature.to, solutions=feature.solutions)
        if feature.to != "html":
            return [command.seconds, None, python.seconds]
        with bench.serving(feature.file, *key) as timed:
            return [command.seconds, timed(edit).seconds, python.seconds]


def main(*names: str) -> None:
    print("| Feature | Size | `build` | `serve` | Python |\n|---|---|--:|--:|--:|")
    unit = None
    for name in dict.fromkeys(["handout", *(names or FEATURES)]):
        feature = FEATURES[name]
        for size in feature.sizes:
            times = timings(feature, size)
            unit = unit or times[0] or 1
            cells = [f"{time:.2f} s, {time / unit:.1f}x" if time else "" for time in times]
            print(f"| {name} | {size:,} {feature.unit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Time reportgen beside litedown, R Markdown and Quarto, and print a Markdown table. Needs Linux or macOS.

    python benchmarks/speed.py [JOB ...] [--peers FOLDER] [--repeats N]

Peers are looked for in FOLDER, then on PATH; a row whose peer is absent says so. Quarto with Python needs
jupyter, matplotlib and statsmodels in the interpreter that QUARTO_PYTHON names.
"""

import argparse
import os
import platform
import shutil
import tempfile
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path

import handouts
from timing import Bench, Cost, Missing

from reportgen import resources

COPIES = 30


class Jobs:
    """Each `job_` method prints its rows."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        shutil.copy(resources.EXAMPLE_DATA, bench.folder / "cars.csv")
        for name, text in handouts.HANDOUTS.items():
            self.write(name, text)
        self.copies = [self.write(f"copy{n}.yaml", handouts.SPEC) for n in range(COPIES)]

    def write(self, name: str, text: str) -> str:
        (self.bench.folder / name).write_text(text, encoding="utf-8")
        return name

    def edit_prose(self, name: str) -> None:
        self.write(name, (self.bench.folder / name).read_text().replace("first draft", "first draft again"))

    def edit_data(self) -> None:
        text = (self.bench.folder / "cars.csv").read_text()
        self.write("cars.csv", text + text.splitlines()[-1].replace("Volvo", "Volvo again") + "\n")

    @cached_property
    def litedown(self) -> Cost:
        return self.bench.r("litedown", 'litedown::fuse("litedown.Rmd")')

    @cached_property
    def quarto_r(self) -> Cost:
        return self.bench.quarto("quarto-r.qmd")

    def job_data(self) -> None:
        ours = self.bench.reportgen("handout.yaml", before=self.edit_data, resident=True)
        faster("`build`, data changed", ours, "litedown", lambda: self.litedown)
        ours = self.bench.reportgen("handout.yaml", before=self.edit_data)
        faster("The same, with no resident process", ours, "litedown", lambda: self.litedown)
        ours = self.bench.from_python("handout.yaml", self.edit_data)
        faster("The same, from a notebook", ours, "litedown", lambda: self.litedown)
        in_r = self.write("in-r.yaml", f"{handouts.SPEC}language: r\n")
        ours = self.bench.reportgen(in_r, before=self.edit_data, resident=True)
        faster("The same, with the lessons in R", ours, "litedown", lambda: self.litedown)

    def job_many(self) -> None:
        for n in range(COPIES):
            self.write(f"copy{n}.Rmd", handouts.HANDOUTS["rmarkdown.Rmd"])
            self.write(f"lite{n}.Rmd", handouts.HANDOUTS["litedown.Rmd"])
        job = f"{COPIES} handouts, data changed"
        ours = self.bench.reportgen(*self.copies, before=self.edit_data, resident=True)
        fuse = 'for (file in Sys.glob("lite*.Rmd")) litedown::fuse(file)'
        faster(job, ours, "litedown, one process", lambda: self.bench.r("litedown", fuse))
        render = 'for (file in Sys.glob("copy*.Rmd")) rmarkdown::render(file)'
        faster(job, ours, "R Markdown, one process", lambda: self.bench.r("rmarkdown", render, once=True))

    def job_cached(self) -> None:
        edit = partial(self.edit_prose, self.write("cached.Rmd", handouts.CACHED))
        theirs = cache(lambda: self.bench.r("rmarkdown", 'rmarkdown::render("cached.Rmd")', before=edit))
        ours = self.bench.reportgen("cached.Rmd", before=edit, resident=True)
        faster("Prose edit in an .Rmd with `cache=TRUE`", ours, "R Markdown", theirs)
        ours = self.bench.reportgen("cached.Rmd", before=edit)
        faster("The same, with no resident process", ours, "R Markdown", theirs)

    def job_unchanged(self) -> None:
        ours = self.bench.reportgen("handout.yaml")
        faster("Nothing changed, one handout", ours, "litedown", lambda: self.litedown)
        self.write("course.yaml", f"title: Regression\nchapters: [{', '.join(self.copies)}]\n")
        ours = self.bench.reportgen("course.yaml", "-o", "site")
        faster(f"Nothing changed, {COPIES}-page course", ours, "litedown, one page", lambda: self.litedown)

    def job_serve(self) -> None:
        with self.bench.serving("handout.yaml") as timed:
            prose, data = timed(lambda: self.edit_prose("handout.yaml")), timed(self.edit_data)
        with self.bench.serving("chunks.qmd") as timed:
            chunks = timed(lambda: self.edit_prose("chunks.qmd"))
        with self.bench.serving(self.write("slow.Rmd", handouts.SLOW), drafts=True) as timed:
            slow = timed(lambda: self.edit_prose("slow.Rmd"))
        faster("`serve`, prose edit", prose, "litedown", lambda: self.litedown)
        faster("`serve`, data edit", data, "litedown", lambda: self.litedown)
        faster("`serve`, the author's own chunks", chunks, "litedown", lambda: self.litedown)
        fuse = 'litedown::fuse("slow.Rmd")'
        faster(
            "`serve`, new prose beside slow code", slow, "litedown", lambda: self.bench.r("litedown", fuse)
        )

    def job_first(self) -> None:
        ours = self.bench.reportgen("handout.yaml", before=self.bench.forget)
        faster("First build", ours, "Quarto, Python", lambda: self.bench.quarto("quarto-python.qmd"))
        faster("First build", ours, "Quarto, R", lambda: self.quarto_r)
        faster("First build", ours, "litedown", lambda: self.litedown)

    def job_rmd(self) -> None:
        theirs = cache(lambda: self.bench.r("rmarkdown", 'rmarkdown::render("rmarkdown.Rmd")'))
        job = "An .Rmd with no lessons, data changed"
        ours = self.bench.reportgen("rmarkdown.Rmd", before=self.edit_data, resident=True)
        faster(job, ours, "litedown", lambda: self.litedown)
        faster(job, ours, "R Markdown", theirs)
        faster(job, ours, "Quarto, R", lambda: self.quarto_r)
        ours = self.bench.reportgen("rmarkdown.Rmd", before=self.edit_data)
        faster("The same, with no resident process", ours, "R Markdown", theirs)

    def job_variants(self) -> None:
        def build(count: int) -> Cost:
            spec = handouts.SPEC.replace("cars.csv", "{path: cars.csv, sample: 25}")
            return self.bench.reportgen(
                self.write("each.yaml", f"{spec}variants: {{count: {count}}}\n"), "--force", once=True
            )

        growth("300 variants", build(300), "30 variants", build(30))

    def job_long(self) -> None:
        def build(chunks: int) -> Cost:
            return self.bench.reportgen(self.write("long.qmd", handouts.long_document(chunks)))

        growth("300 chunks, 3,000 formulas", build(300), "a tenth of that", build(30))

    def job_large(self) -> None:
        def build(rows: int) -> Cost:
            handouts.write_large_table(self.bench.folder / "large.csv", rows)
            return self.bench.reportgen(self.write("large.yaml", handouts.LARGE_SPEC), once=True)

        tenth, whole = build(100_000), build(1_000_000)
        kilobytes = (self.bench.folder / "build" / "large.html").stat().st_size / 1000
        job = f"1,000,000 rows, 20 predictors ({kilobytes:.0f} kB page)"
        growth(job, whole, "a tenth of the rows", tenth)
        fuse = f'litedown::fuse("{self.write("large.Rmd", handouts.LARGE_LITEDOWN)}")'
        faster(job, whole, "litedown", lambda: self.bench.r("litedown", fuse, once=True))


def faster(job: str, ours: Cost, peer: str, measure: Callable[[], Cost]) -> None:
    try:
        theirs = measure().seconds
    except Missing as absent:
        row(job, f"{ours.seconds:.2f} s", peer, f"no {absent}", "")
        return
    ratio = theirs / ours.seconds
    row(job, f"{ours.seconds:.2f} s", peer, f"{theirs:.2f} s", f"{ratio:.2f}x as fast")


def growth(job: str, whole: Cost, smaller: str, tenth: Cost) -> None:
    ratio = whole.seconds / tenth.seconds
    costs = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (whole, tenth)]
    ratios = f"{ratio:.1f}x the time, {whole.megabytes / tenth.megabytes:.1f}x the memory"
    row(job, costs[0], smaller, costs[1], ratios)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    names = [name.removeprefix("job_") for name in vars(Jobs) if name.startswith("job_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(names)} (default: all)")
    parser.add_argument("--peers", type=Path, metavar="FOLDER", help="the folder of Rscript and quarto")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(names):
        parser.error(f"there is no job {unknown.pop()}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    row("Job", "reportgen", "Against", "Which took", "Ratio")
    row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as folder:
        jobs = Jobs(Bench(Path(folder), arguments.repeats, arguments.peers and arguments.peers.absolute()))
        for name in arguments.jobs or names:
            getattr(jobs, f"job_{name}")()


if __name__ == "__main__":
    main()

"""Time each lesson on a small and a large table, slowest first, as multiples of `least-squares`.

python benchmarks/lessons.py [python|r]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen import document, runner

SIZES = (250, 100_000)
MODELS = {
    "simple-regression": "y ~ a",
    "lack-of-fit": "y ~ dose + group",
    "interaction": "y ~ a * group",
    "instruments": "y ~ a + group | b + c + group",
    "irls": {"formula": "event ~ a + b + c + group", "family": "binomial"},
    "classification": {"formula": "event ~ a + b + c + group", "family": "binomial"},
    "overdispersion": {"formula": "dose ~ a + b + c + group", "family": "poisson"},
    "deviance": {"formula": "event ~ a + b + c + group", "family": "binomial"},
}
TESTS = {
    "one-sample": "y",
    "two-sample": "y ~ event",
    "paired": ["a", "b"],
    "proportion": "event ~ a > 0",
    "chi-square": ["group", "dose"],
    "correlation": ["a", "y"],
}


def write_table(path: Path, rows: int) -> None:
    draw = np.random.default_rng(1)
    table = pd.DataFrame(draw.normal(size=(rows, 3)), columns=list("abc"))
    table["group"] = draw.choice(list("pqr"), rows)
    table["dose"] = draw.integers(1, 5, rows)
    table["y"] = 20 + table.a + draw.normal(size=rows)
    table["event"] = (table.a + draw.logistic(size=rows) > 0).astype(int)
    table.round(4).to_csv(path, index=False)


def seconds(folder: Path, lesson: str, rows: int, language: str) -> float:
    """The quicker of two runs, so that imports do not count."""
    models = {"m": MODELS.get(lesson, "y ~ a + b + c + group")}
    keys = (
        {"hypotheses": {"h": {"test": lesson, "of": TESTS[lesson]}}}
        if lesson in TESTS
        else {"models": models}
    )
    spec = folder / "spec.yaml"
    spec.write_text(json.dumps({"data": f"{rows}.csv", **keys, "sections": [lesson]}))
    times = []
    for _ in range(2):
        start = time.perf_counter()
        runner.run(document.read(spec, {"language": language}))
        times.append(time.perf_counter() - start)
    return min(times)


def main(language: str = "python") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for rows in SIZES:
            write_table(folder / f"{rows}.csv", rows)
        times = {
            lesson: np.array([seconds(folder, lesson, rows, language) for rows in SIZES])
            for lesson in document.lesson_catalog()
        }
    print(f"| Lesson | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|---|--:|--:|")
    for lesson in sorted(times, key=lambda lesson: -times[lesson][-1]):
        pairs = zip(times[lesson], times[lesson] / times["least-squares"], strict=True)
        print(f"| {lesson} | {' | '.join(f'{time:.2f} s, {ratio:.0f}x' for time, ratio in pairs)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])

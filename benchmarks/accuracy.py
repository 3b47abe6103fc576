"""Correct digits of reportgen, R and statsmodels on NIST's Statistical Reference Datasets.

Usage: python benchmarks/accuracy.py FOLDER

FOLDER holds the sets as NAME.csv, with columns y and x (x1 to x6 for Longley, group for the one-way sets).
Sets that are absent are passed over. The certified values are worked out here, in rational arithmetic on
the decimal text of the files.
"""

import argparse
import csv
import math
import subprocess
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
import statsmodels.api as sm

from reportgen import lm, read_table

Row = dict[str, Fraction]
Model = tuple[str, Callable[[Row], list[Fraction]]]  # a formula, and one row of its design
Answer = tuple[Sequence[float | Fraction], ...]  # coefficients, their standard errors, and [F]


def polynomial(degree: int) -> Model:
    terms = ["x", *(f"I(x^{power})" for power in range(2, degree + 1))]
    return f"y ~ {' + '.join(terms)}", lambda row: [row["x"] ** power for power in range(degree + 1)]


def one_way(groups: int) -> Model:
    return "y ~ factor(group)", lambda row: [Fraction(g in (1, row["group"])) for g in range(1, groups + 1)]


THROUGH_ORIGIN: Model = "y ~ 0 + x", lambda row: [row["x"]]
SIX = [f"x{j}" for j in range(1, 7)]
REGRESSIONS: dict[str, Model] = {
    "Norris": polynomial(1),
    "Pontius": polynomial(2),
    "NoInt1": THROUGH_ORIGIN,
    "NoInt2": THROUGH_ORIGIN,
    "Filip": polynomial(10),
    "Longley": (f"y ~ {' + '.join(SIX)}", lambda row: [Fraction(1), *(row[name] for name in SIX)]),
    **{f"Wampler{number}": polynomial(5) for number in range(1, 6)},
}
ONE_WAY = {"SiRstv": one_way(5), "AtmWtAg": one_way(2), **{f"SmLs0{i}": one_way(9) for i in range(1, 10)}}


def exact(X: np.ndarray, y: np.ndarray, intercept: bool) -> Answer:
    """Gauss-Jordan elimination on [X'X | X'y | I], where the entries are Fractions."""
    n, k = X.shape
    work = np.column_stack([X.T @ X, X.T @ y, np.eye(k, dtype=int)])
    for j in range(k):
        pivot_row = work[j] / work[j, j]
        work -= np.outer(work[:, j], pivot_row)
        work[j] = pivot_row
    beta = work[:, k]
    rss = y @ y - y @ X @ beta
    variance = rss / (n - k)
    reg_ss = y @ y - intercept * y.sum() ** 2 / n - rss
    F = reg_ss / (k - intercept) / variance if rss else math.inf
    return beta, [math.sqrt(variance * v) for v in work[:, k + 1 :].diagonal()], [F]


def from_reportgen(path: Path, formula: str) -> Answer:
    fit = lm(formula, read_table(path))
    return fit.coef.tolist(), fit.std_error.tolist(), [fit.f_statistic]


def from_r(path: Path, formula: str) -> Answer:
    program = (
        "a <- commandArgs(TRUE); m <- lm(as.formula(a[2]), read.csv(a[1])); "
        "for (v in list(coef(m), sqrt(diag(vcov(m))), summary(m)$fstatistic[1])) "
        "cat(sprintf('%.17g', v), fill = 1000)"
    )
    done = subprocess.run(["Rscript", "-e", program, path, formula], capture_output=True, check=True)
    lines = done.stdout.replace(b"NA", b"nan").splitlines()
    return tuple([float(word) for word in line.split()] for line in lines)


def from_statsmodels(X: np.ndarray, y: np.ndarray) -> Answer:
    with warnings.catch_warnings(action="ignore"):
        fit = sm.OLS(y.astype(float), X.astype(float)).fit()
        return fit.params, fit.bse, [fit.fvalue]


def correct_digits(got: Sequence[float | Fraction], certified: Sequence[float | Fraction]) -> float:
    """The log relative error of the worst entry (absolute, where the truth is 0), between 0 and 15."""
    if not all(map(math.isfinite, got)):
        return 0
    error = max(abs(Fraction(a) - Fraction(b)) / (abs(b) or 1) for a, b in zip(got, certified, strict=True))
    return max(0, -math.log10(max(error, 1e-15)))


def answers(path: Path, model: Model) -> list[Answer]:
    """The certified answer, the exact one for the data as doubles, and each program's."""
    formula, design_row = model
    with path.open(newline="", encoding="utf-8") as file:
        rows = [{name: Fraction(text) for name, text in row.items()} for row in csv.DictReader(file)]
    X, y = np.array([design_row(row) for row in rows]), np.array([row["y"] for row in rows])
    as_double = np.vectorize(lambda value: Fraction(float(value)), otypes=[object])
    X_read = np.array([design_row(dict(zip(row, as_double([*row.values()]), strict=True))) for row in rows])
    intercept = model is not THROUGH_ORIGIN
    return [
        exact(X, y, intercept),
        exact(as_double(X_read), as_double(y), intercept),
        from_reportgen(path, formula),
        from_r(path, formula),
        from_statsmodels(X_read, y),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    results = {
        name: answers(path, model)
        for name, model in (REGRESSIONS | ONE_WAY).items()
        if (path := folder / f"{name}.csv").exists()
    }
    if not results:
        parser.error(f"{folder} holds none of the sets, such as Norris.csv")
    tables = {"Coefficients": REGRESSIONS, "Standard errors": REGRESSIONS, "F statistic": ONE_WAY}
    for part, (title, sets) in enumerate(tables.items()):
        print(f"| {title} | Limit | reportgen | R | statsmodels |\n|---|--:|--:|--:|--:|")
        for name, (certified, *others) in results.items():
            if name in sets:
                digits = (f"{correct_digits(other[part], certified[part]):.1f}" for other in others)
                print("|", " | ".join([name, *digits]), "|")
        print()


if __name__ == "__main__":
    main()

"""`reportgen new`: a first spec, fitted to the user's own columns so that it builds at once."""

import io
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from reportgen import resources
from reportgen.errors import Location, ReportError, located
from reportgen.expressions.quoting import r_name
from reportgen.tables import read_table

SPEC = Path("spec.yaml")
_MOST_PREDICTORS = 3
_MOST_LEVELS = 10
_MOST_LISTED = 20
_IDENTIFIER = re.compile(r"(.*[ ._])?(id|index|obs|case|row|rownames|subject|no)|unnamed.*", re.IGNORECASE)
_RESPONSE = re.compile(r"y|response|outcome|target", re.IGNORECASE)
_EXAMPLE_LABELS = {"mpg": ("fuel economy", "mpg"), "wt": ("weight", "1000 lb"), "hp": ("power", "hp")}

_GUESS = """
# This one is a guess: put your own response before the ~, and its predictors after it.
# The columns are {columns}"""
_TEXT = """\
# Build with `reportgen build spec.yaml`, or see each edit at once with `reportgen serve spec.yaml`.
title: A first regression

data:
  {path}
  # Sentences, axes and captions use these words. Say what one row is: car, or [person, people].
  observation: {observation}
  labels:
    {labels}

# Write formulas as in R: log(x), I(x^2), factor(g) and x:g all work.{guess}
models:
  {model}

# Each null hypothesis is an equation in the model's coefficients, or `all slopes`.
hypotheses:
  {hypotheses}

# For code in R, which must be installed:
# language: r

# For homework in place of the handout. Build it with --solutions for the key.
# lessons: {{show: [exercises]}}

# The outline follows from the models and hypotheses. To choose your own, see `reportgen lessons`.
# sections:
#   - text: Markdown, with math such as $\\hat\\beta$.
#   - lesson: least-squares
"""


def write_starter(source: str | None) -> list[Path]:
    """Write spec.yaml in the current folder, with the example data if there is no `source`."""
    _refuse_existing(SPEC)
    written = []
    if source is None:
        example = Path(resources.EXAMPLE_DATA.name)
        if not (example.is_file() and example.read_bytes() == resources.EXAMPLE_DATA.read_bytes()):
            _refuse_existing(example)
            written.append(Path(shutil.copyfile(resources.EXAMPLE_DATA, example)))
        text = _spec(example.name, "mpg", ["wt", "hp"])
    else:
        with located(Location(source)):
            data = read_table(source)
            text = _spec(source, *choose_variables(data), columns=list(data))
    with SPEC.open("x", encoding="utf-8") as file:
        file.write(text)
    return [SPEC, *written]


def _refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise ReportError(
            f"{path} already exists, and was left as it is", "Rename it, or start in another folder."
        )


def choose_variables(data: pd.DataFrame) -> tuple[str, list[str]]:
    """A response, and a few predictors whose coefficients can all be estimated."""
    numbers = data.select_dtypes("number").astype(float)
    varying = [name for name in numbers if numbers[name].nunique() > 1 and not np.isinf(numbers[name]).any()]
    if not varying:
        raise ReportError(
            "no column of this table holds numbers that vary, so there is no response to model",
            "Check the file, or run `reportgen new` alone and edit its spec.",
        )
    names = [name for name in varying if not _IDENTIFIER.fullmatch(name)] or varying
    response = next(filter(_RESPONSE.fullmatch, names), None) or _likely_response(numbers[names])
    predictors: list[str] = []
    for name in names:
        if (
            name != response
            and len(predictors) < _MOST_PREDICTORS
            and _estimable(numbers[[response, *predictors, name]])
        ):
            predictors.append(name)
    groups = data.loc[numbers[response].notna()].select_dtypes(exclude=["number", "datetime", "datetimetz"])
    few = [
        name for name in groups if 1 < groups[name].nunique() <= min(_MOST_LEVELS, groups[name].count() / 2)
    ]
    return response, predictors or few[:1]


def _likely_response(numbers: pd.DataFrame) -> str:
    """Tables put it first or last among the measurements: take the one more related to the other columns."""
    measured = [name for name in numbers if numbers[name].nunique() > 5 and not _counts_rows(numbers[name])]
    names = measured or list(numbers)
    return max(names[-1], names[0], key=lambda name: (numbers.corr()[name] ** 2).sum().round(9))


def _counts_rows(column: pd.Series) -> bool:
    return bool((column.diff().iloc[1:] == 1).all())


def _estimable(columns: pd.DataFrame) -> bool:
    """Whether most rows are complete, and on those no column follows from the others."""
    rows = columns.dropna()
    if len(rows) < max(columns.shape[1] + 1, columns.iloc[:, 0].count() / 2) or (rows.nunique() < 2).any():
        return False
    return bool(np.linalg.cond(rows.corr()) < 1e10)


def _spec(source: str, response: str, predictors: list[str], columns: Sequence[str] = ()) -> str:
    """`columns` are given for the user's own table, whose model is a guess."""
    guessed = bool(columns)
    terms = [r_name(name) for name in predictors]
    hypotheses = {"effect": f"{terms[0]} = 0"} if terms else {"mean": "(Intercept) = 0"}
    if len(terms) > 1:
        hypotheses["overall"] = "all slopes"
    return _TEXT.format(
        path=_line("path", source),
        observation="observation" if guessed else "car",
        labels="\n    ".join(_label_line(name, guessed) for name in (response, *predictors)),
        guess=_GUESS.format(columns=_as_comment(columns)) * guessed,
        model=_line("main", f"{r_name(response)} ~ {' + '.join(terms) or 1}"),
        hypotheses="\n  ".join(_line(name, statement) for name, statement in hypotheses.items()),
    )


def _as_comment(columns: Sequence[str]) -> str:
    """The columns' names as a formula spells them."""
    names = ", ".join(r_name(name) for name in columns[:_MOST_LISTED] if name.isprintable())
    return names + ", …" * (len(columns) > _MOST_LISTED)


def _label_line(column: str, blank: bool) -> str:
    label, unit = ("", "") if blank else _EXAMPLE_LABELS[column]
    key = column if column.isidentifier() else json.dumps(column, ensure_ascii=False)
    return f'{key}: {{label: "{label}", unit: "{unit}"}}'


def _line(key: str, value: str) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.dump({key: value}, text)
    return text.getvalue().rstrip()

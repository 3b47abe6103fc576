"""The data's own words: what its columns measure, and what one row is."""

import re
from collections.abc import Collection, Mapping, Sequence

from reportgen.errors import ReportError, suggest
from reportgen.tables.spec import DataSpec, Label

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "mouse": "mice"}
_IRREGULAR |= {"leaf": "leaves", "calf": "calves", "tooth": "teeth", "wife": "wives", "quiz": "quizzes"}
_IRREGULAR |= {word: word for word in ("fish", "sheep", "deer", "species", "series", "aircraft")}


def labels_of(spec: DataSpec, columns: Collection[str], saved: Mapping[str, Label]) -> dict[str, Label]:
    """The labels that the file brought (`saved`), with those of the key `labels` laid over them."""
    for name in spec.labels:
        if name not in columns:
            with spec.at(f"labels.{name}"):
                fix = suggest(name, map(str, columns), "columns")
                raise ReportError(f"`labels` names '{name}', which is not a column", fix)
    labels = dict(saved)
    for name, (text, unit) in spec.labels.items():
        if text or unit:
            labels[name] = Label(text or labels.get(name, Label(name)).text, unit)
    return labels


def observation_of(given: Sequence[str] | None) -> tuple[str, str]:
    """What one row is called, and what several are."""
    singular, *plural = [word for word in given or () if word.strip()] or ["observation"]
    return singular, plural[0] if plural else _plural(singular)


def _plural(phrase: str) -> str:
    """The English plural of a noun, or of a phrase such as "guinea pig" or "loaf of bread"."""
    head, of, rest = phrase.partition(" of ")
    start, space, noun = head.rpartition(" ")
    if noun in _IRREGULAR:
        noun = _IRREGULAR[noun]
    elif re.search("[^aeiou]y$", noun):
        noun = f"{noun[:-1]}ies"
    else:
        noun += "es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s"
    return f"{start}{space}{noun}{of}{rest}"

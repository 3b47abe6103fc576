"""The fixed words of every format, such as "Figure" and "Contents", in a document's language."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from reportgen.resources import TEMPLATES

_FOLDER = TEMPLATES / "phrases"
# What Quarto's `crossref` keys call each phrase: `fig-title` and `fig-prefix` are those of a figure.
_CROSSREF = {
    "fig": "figure",
    "tbl": "table",
    "eq": "equation",
    "sec": "section",
    "ch": "chapter",
    "apx": "appendix",
    "appendix": "appendix",
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "alg": "algorithm",
    "sol": "solution",
    "rem": "remark",
}


@dataclass(frozen=True)
class Phrases:
    """A document's fixed words. Call it with a key of `templates/phrases/en.toml` and the phrase's values."""

    lang: str = "en"
    titles: Mapping[str, str] = field(default_factory=dict)  # the author's own words
    prefixes: Mapping[str, str] = field(default_factory=dict)  # the same, for references

    @classmethod
    def of(cls, lang: str, metadata: Mapping[str, Any]) -> "Phrases":
        """Return the phrases of a language, with any titles that the document's keys give."""
        titles = {"contents": str(metadata["toc-title"])} if metadata.get("toc-title") else {}
        prefixes: dict[str, str] = {}
        crossref = metadata.get("crossref")
        for key, given in crossref.items() if isinstance(crossref, Mapping) else ():
            start, _, use = str(key).partition("-")
            word = next(iter(given), None) if isinstance(given, list) else given  # a singular and a plural
            if start in _CROSSREF and use in ("title", "prefix") and word is not None:
                (titles if use == "title" else prefixes)[_CROSSREF[start]] = str(word)
        return cls(lang, titles, prefixes)

    def __call__(self, key: str, /, **values: object) -> str:
        return self.titles[key] if key in self.titles else _catalogue(self.lang)[key].format(**values)

    def numbered(self, kind: str, number: object) -> str:
        """Name a numbered thing in a caption or a title: "Figure 2"."""
        return f"{self(kind)} {number}".strip()

    def cited(self, kind: str, number: object) -> str:
        """Name a numbered thing in a reference, which the author may want shorter: "Fig. 2"."""
        return f"{self.prefixes.get(kind, self(kind))} {number}".strip()

    def points(self, count: float) -> str:
        return self("one-point") if count == 1 else self("points", count=f"{count:g}")


def in_every_language(key: str) -> set[str]:
    return {_catalogue(language)[key] for language in languages()}


@cache
def languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def _catalogue(lang: str) -> dict[str, str]:
    """Load a language's phrases. `fr-CA` falls back on French, and a language that we lack on English."""
    tag = lang.lower().replace("_", "-")
    name = next(name for name in (tag, tag.partition("-")[0], "en") if name in languages())
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))

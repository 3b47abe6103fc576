"""Keys written for Quarto or R Markdown, rewritten as ours.

A key is honoured, refused, or known to change no content. In those tools' own files, any other key is
metadata, unless it looks like a slip for one that matters.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from reportgen.document.chunks.options import translate_options
from reportgen.document.layers import Layer
from reportgen.document.projects import includes
from reportgen.document.projects.known_keys import (
    OF_A_PROJECT,
    REFUSED,
    hyphenated,
    is_as_here,
    is_harmless,
)
from reportgen.document.settings import ChunkOptions, Settings, as_list
from reportgen.document.validation import keys_of
from reportgen.document.yaml_text import TRUTH, Bare, KeyLocations, KeyPath, RCode, typed
from reportgen.errors import Faults, ReportError

_REUSE = ("cache", "freeze")
_FOLDING = {"hide": True, "show": "show", "none": False}
_OF_ONE_CHUNK = {"label", "fig-cap", "fig-alt", "tbl-cap"}
_FILTERS_OF_LOOKS = {"quarto", "lightbox", "citeproc"}
_AUTHOR_DETAILS = {"email", "url", "orcid", "corresponding", "roles", "degrees", "id"}
_READ_ELSEWHERE = {*includes.KEYS, *OF_A_PROJECT, "listing", "default-image-extension", "strip-comments"}
_READ_ELSEWHERE |= {"crossref", "toc-title"}
_USUAL_METADATA = {"section", "lesson", "variant", "dates", "reference"}  # each is near one of our keys


@dataclass
class Translation:
    """Translates the keys of one layer to our names, as soon as it is created."""

    layer: Layer
    ignored: Collection[str]
    faults: Faults
    keys: dict[str, Any] = field(default_factory=dict)
    places: KeyLocations = field(init=False)
    passed_over: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        typed_at = self.layer.places
        self.places = KeyLocations(typed_at.start, dict(typed_at.keys), dict(typed_at.texts))
        self._foreign = self.layer.is_foreign
        self._ours = keys_of(Settings)
        self._chunk_keys = set(keys_of(ChunkOptions)) - _OF_ONE_CHUNK
        # `execute` is taken last, since an option under it overrides the same one at the top level.
        for key in sorted(self.layer.keys, key=lambda key: key == "execute"):
            with self.faults.at(typed_at.of(key)):
                self._take(key, self.layer.keys[key])

    def _take(self, key: str, value: Any) -> None:
        name = hyphenated(key)
        if name in _READ_ELSEWHERE and name not in self._ours:
            if name == "project":
                for script in ("pre-render", "post-render"):
                    with self.faults.at(self.layer.places.of(key, script)):
                        self._refuse(script, self.layer.at(key, script))
        elif name == "execute":
            self._take_execute(value)
        elif name in _REUSE:
            self._take_reuse(name, value, (key,))
        elif name == "engine" and value == "markdown":
            self._set("enabled", False, (key,))
        elif name == "code-folding":
            self._set("code-fold", _FOLDING.get(str(value), value), (key,))
        elif name == "reference-docx":
            self._set("reference-doc", None if value == "default" else value, (key,))
        elif name == "csl" and "://" in str(value):  # a build fetches no style
            self.passed_over.append(str(value))
        elif name in ("author", "authors"):
            self._set("author", [self._author(author) for author in as_list(value) if author], (key,))
        elif name in self._ours and not self._means_another_thing(name, value):
            self._set(name, self._value(name, value), (key,))
        elif name in self._chunk_keys:
            self._take_chunk_option(name, value, (key,))
        elif name in REFUSED:
            self._refuse(key, value)
        elif name in self._ours or is_harmless(key) or self._is_ignored(key):
            self.passed_over.append(key)
        elif self.layer.arguments:
            raise ReportError(f"the option '{key}' cannot be honoured", _doing_without(key))
        elif not self._foreign:
            self.keys[key] = value  # for the schema to refuse
        elif meant := self._slip_for(name, value):
            fix = f"Did you mean '{meant}'? If it is metadata of your own, add `ignore: [{key}]`."
            raise ReportError(f"unknown key '{key}'", fix)

    def _set(self, name: str, value: Any, typed_as: KeyPath) -> None:
        if value is not None:
            self.keys[name] = value
            self.places.keys[(name,)] = self.layer.places.of(*typed_as)

    def _is_ignored(self, key: str) -> bool:
        return hyphenated(key) in map(hyphenated, self.ignored)

    def _means_another_thing(self, name: str, value: Any) -> bool:
        """Whether one of our keys has another meaning here, as Quarto's `language` has, or is ignored."""
        translations = name == "language" and str(value).lower() not in ("r", "python")
        return self._foreign and (translations or (self._is_ignored(name) and name != "ignore"))

    def _value(self, name: str, value: Any) -> Any:
        if name == "date" and isinstance(value, RCode):
            return f"`r {value}`"
        if name == "params" and isinstance(value, dict):
            r_markdown = self.layer.path.suffix.lower() == ".rmd"
            return {key: _parameter(item, r_markdown) for key, item in value.items()}
        if name == "css" and self._foreign:
            sheets = [str(sheet) for sheet in as_list(value) if sheet]
            # A page makes no request, and R Markdown's themes name their own sheets without a suffix.
            usable = [sheet for sheet in sheets if sheet.lower().endswith(".css") and "//" not in sheet]
            self.passed_over += [sheet for sheet in sheets if sheet not in usable]
            return usable
        return value

    def _take_execute(self, options: Any) -> None:
        if isinstance(typed(options), bool):
            options = {"enabled": options}
        if not isinstance(options, dict):
            return self._set("execute", options, ("execute",))
        for key, value in options.items():
            name, path = hyphenated(key), ("execute", key)
            if name in ("timeout", "enabled"):
                self._set(name, value, path)
            elif name in _REUSE:
                self._take_reuse(name, value, path)
            elif self._is_ignored(key) or name.startswith(("cache", "daemon", "keep-md", "debug")):
                self.passed_over.append(key)
            else:
                with self.faults.at(self.layer.places.of(*path)):
                    self._take_chunk_option(key, value, path)
        return None

    def _take_reuse(self, name: str, value: Any, typed_as: KeyPath) -> None:
        self._set(name, {"auto": True, "refresh": False}.get(str(value), value), typed_as)

    def _take_chunk_option(self, key: str, value: Any, typed_as: KeyPath) -> None:
        idle: set[str] = set()
        for name, item in translate_options({key: value}, idle).items():
            self.keys.setdefault("execute", {})[name] = item
            self.places.keys[("execute", name)] = self.layer.places.of(*typed_as)
        self.passed_over += sorted(idle)

    def _refuse(self, key: str, value: Any) -> None:
        name = hyphenated(key)
        if not value or is_as_here(name, str(value)):
            return
        if self._is_ignored(key):
            self.passed_over.append(key)
        elif name == "filters":
            names = [
                str(item.get("path")) if isinstance(item, dict) else str(item) for item in as_list(value)
            ]
            if unknown := [f for f in names if f not in _FILTERS_OF_LOOKS and not self._is_ignored(f)]:
                fix = f"{REFUSED[name]} {_doing_without(key)}"
                raise ReportError(f"the filter '{unknown[0]}' cannot be honoured", fix)
            self.passed_over += names
        else:
            raise ReportError(f"'{key}' cannot be honoured", f"{REFUSED[name]} {_doing_without(key)}")

    def _slip_for(self, name: str, value: Any) -> str | None:
        if name in _USUAL_METADATA and not isinstance(value, dict | list):
            return None
        matter = [*self._ours, "echo", "eval", "include", "output", "format", "filters", "draft"]
        return next((key for key in matter if _is_slip(name.lower(), key)), None)

    def _author(self, author: Any) -> Any:
        if not isinstance(author, dict):
            return author
        ours = {"name", "affiliation", "affiliations"}
        details = author.keys() - ours if self._foreign else author.keys() & _AUTHOR_DETAILS
        self.passed_over += sorted(details)
        kept = {key: value for key, value in author.items() if key not in details and value is not None}
        if isinstance(name := kept.get("name"), dict):
            kept["name"] = " ".join(map(str, name.values()))
        if "name" not in kept and self._foreign and author:  # `- Name: Ann`, or `- Ann Lee, University: Hill`
            kept["name"] = ", ".join(f"{key}: {value}" for key, value in author.items())
        if places := kept.pop("affiliations", kept.get("affiliation")):
            names = (place.get("name", "") if isinstance(place, dict) else place for place in as_list(places))
            kept["affiliation"] = "; ".join(map(str, names))
        return kept


def _is_slip(name: str, key: str) -> bool:
    """Whether `name` is a typing slip for `key`.

    One letter after the first may be added, lost, changed or swapped, and a long word may differ more.
    """
    same = next((i for i, letter in enumerate(name) if key[i : i + 1] != letter), len(name))
    if not same or name[-1].isdigit():
        return False
    typed, meant = name[same:], key[same:]
    swapped = meant[1::-1] + meant[2:]
    is_near = len(key) > 7 and SequenceMatcher(None, name, key).ratio() > 0.83
    return is_near or typed[1:] in (meant, meant[1:]) or typed in (meant[1:], swapped)


def _doing_without(key: str) -> str:
    return f"If it hides nothing and you can do without it, add `ignore: [{key}]`."


def _parameter(value: Any, r_markdown: bool) -> Any:
    """Return a parameter's value. R Markdown reads YAML 1.1, in which yes and no are truth values."""
    value = value["value"] if isinstance(value, dict) and "value" in value else value
    return TRUTH.get(value.lower(), value) if r_markdown and isinstance(value, Bare) else value

"""The keys of one file as they were typed. A document's keys are several such layers, one over another."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.files import Files, short_path
from reportgen.document.yaml_text import KeyLocations, KeyPath
from reportgen.errors import Location, ReportError, located


@dataclass(frozen=True)
class Layer:
    path: Path  # the paths that its keys name start from this file's folder
    keys: dict[str, Any]
    places: KeyLocations
    shared: bool = False  # whether it holds the defaults of a Quarto or bookdown project
    in_project: bool = False  # whether it is the front matter of a document in such a project
    arguments: bool = False  # whether its keys are the arguments of an R Markdown format

    @classmethod
    def parse(cls, text: str, path: Path) -> "Layer":
        keys, places = yaml_text.load(text, Location(short_path(path)))
        if not isinstance(keys, dict | None):
            fix = "Write `key: value` lines, with a space after the colon. `reportgen new` writes a spec."
            raise ReportError("this is not a spec", fix, places.start)
        return cls(path, keys or {}, places)

    @classmethod
    def read(cls, path: Path, files: Files) -> "Layer":
        """Read a YAML file. The layer is empty if there is no such file."""
        with located(Location(short_path(path))):
            return cls.parse(files.text(path) if files.exists(path) else "", path)

    @property
    def is_foreign(self) -> bool:
        """Whether it was written for Quarto or R Markdown, which take any key as metadata."""
        return self.shared or self.in_project or self.path.suffix.lower() in (".qmd", ".rmd")

    def at(self, *path: str) -> Any:
        """The value of a nested key, or None."""
        value: Any = self.keys
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def items(self, *path: str) -> list[Any]:
        """The value of a nested key that holds one item or a list."""
        value = self.at(*path)
        return [item for item in (value if isinstance(value, list) else [value]) if item is not None]

    def part(self, *path: str) -> "Layer":
        """The keys under one key."""
        keys = self.at(*path)
        return replace(self, keys=keys if isinstance(keys, dict) else {}, places=self.places.under(*path))

    def only(self, keys: Collection[str]) -> "Layer":
        return replace(self, keys={key: value for key, value in self.keys.items() if key in keys})

    def without(self, keys: Iterable[str]) -> "Layer":
        return self.only(self.keys.keys() - set(keys))

    def beneath(self, *others: "Layer") -> "Layer":
        """Merge other layers over this one as Quarto does: mappings key by key, and lists end to end."""
        keys, places = (
            self.keys,
            KeyLocations(self.places.start, dict(self.places.keys), dict(self.places.texts)),
        )
        for other in others:
            keys = _merged(keys, other.keys, (), (), places, other.places)
        return replace(self, keys=keys, places=places)


def _merged(
    low: Any, high: Any, path: KeyPath, high_path: KeyPath, places: KeyLocations, high_places: KeyLocations
) -> Any:
    """Merge the value `high` over `low`, and record in `places` where each of its keys was typed."""
    if path:
        places.keys[path], places.texts[path] = high_places.of(*high_path), high_places.of_text(*high_path)

    def inner(below: Any, key: str | int, high_key: str | int) -> Any:
        return _merged(below, high[high_key], (*path, key), (*high_path, high_key), places, high_places)

    if isinstance(high, dict):
        low = low if isinstance(low, dict) else {}
        return low | {key: inner(low.get(key), key, key) for key in high}
    if isinstance(high, list):
        items = list(low) if isinstance(low, list) else []
        for index, item in enumerate(high):
            if not isinstance(low, list) or item not in low:
                items.append(inner(None, len(items), index))
        return items
    return low if high in (None, "default") and isinstance(low, dict) else high

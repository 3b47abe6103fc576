"""A Quarto project's configuration: _quarto.yml, its profiles, and the files that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.document.files import Files, beside
from reportgen.document.layers import Layer
from reportgen.document.settings import as_list
from reportgen.errors import located

_OPTIONS = ("execute", "format", "knitr")


@dataclass(frozen=True)
class QuartoProject:
    config: Layer  # with the active profiles merged in
    profiles: tuple[str, ...]

    @classmethod
    def read(cls, path: Path, asked: Sequence[str], files: Files) -> "QuartoProject":
        config = with_metadata_files(replace(Layer.read(path, files), shared=True), files)
        local = Layer.read(path.with_name(f"{path.name}.local"), files)
        profiles = _active_profiles(config.beneath(local).part("profile"), asked)
        # The first profile overrides the others, so it is merged last.
        own = [_read_either(path.parent, f"_quarto-{name}", files) for name in reversed(profiles)]
        return cls(config.beneath(*(with_metadata_files(layer, files) for layer in own), local), profiles)

    @property
    def root(self) -> Path:
        return self.config.path.parent

    @property
    def is_book(self) -> bool:
        return self.config.at("project", "type") == "book"

    def defaults(self, document: Path, files: Files) -> Iterator[Layer]:
        """The project's keys, then the _metadata.yml of each folder on the way down to a document."""
        if not self.is_book:
            yield replace(self.config, keys={"number-sections": False})
        yield self.config
        for folder in reversed(document.parents):
            if folder.is_relative_to(self.root):
                yield with_metadata_files(_read_either(folder, "_metadata", files), files)

    def variables(self, files: Files) -> Layer:
        return _read_either(self.root, "_variables", files)

    def environment(self, files: Files) -> dict[str, str]:
        """The variables that Quarto sets for a document's code."""
        variables = dict.fromkeys(["QUARTO_PROJECT_DIR", "QUARTO_PROJECT_ROOT"], str(self.root))
        for suffix in ["", *(f"-{name}" for name in reversed(self.profiles)), ".local"]:
            if files.exists(file := self.root / f"_environment{suffix}"):
                pairs = (
                    line.strip().removeprefix("export ").split("=", 1)
                    for line in files.text(file).split("\n")
                )
                variables |= {
                    pair[0].strip(): pair[1].strip().strip("\"'")
                    for pair in pairs
                    if len(pair) == 2 and pair[0].strip().isidentifier()
                }
        return variables


def project_file(document: Path, files: Files) -> Path | None:
    """The nearest _quarto.yml above a document. The places where there is none count as inputs."""
    return next(filter(None, (either(folder, "_quarto", files) for folder in document.parents)), None)


def either(folder: Path, stem: str, files: Files) -> Path | None:
    """Find STEM.yml or STEM.yaml in the folder."""
    paths = (folder / f"{stem}{suffix}" for suffix in (".yml", ".yaml"))
    return next(filter(files.exists, paths), None)


def _read_either(folder: Path, stem: str, files: Files) -> Layer:
    return replace(Layer.read(either(folder, stem, files) or folder / f"{stem}.yml", files), shared=True)


def with_metadata_files(layer: Layer, files: Files, root: Path | None = None) -> Layer:
    """Merge in the files under `metadata-files`.

    As in Quarto they override the layer, except for a document's own metadata.
    """
    included = []
    for key in ("metadata-file", "metadata-files"):
        for name in layer.items(key):
            with located(layer.places.of(key)):
                path = beside(layer.path, str(name), root)
                included.append(Layer.parse(files.text(path), path))
    if layer.shared or not included:
        return layer.beneath(*included)
    empty = replace(layer, keys={})
    return empty.beneath(*included, layer, *(other.only(_OPTIONS) for other in included))


def _active_profiles(choices: Layer, asked: Sequence[str]) -> tuple[str, ...]:
    """Return the profiles asked for, or the defaults, and the first of each group with none active."""
    active = list(asked) or [
        name.strip() for item in choices.items("default") for name in str(item).split(",")
    ]
    groups = choices.items("group")
    for group in groups if any(isinstance(group, list) for group in groups) else [groups]:
        names = [str(name) for name in as_list(group)]
        if not set(names) & set(active):
            active += names[:1]
    return tuple(dict.fromkeys(active))

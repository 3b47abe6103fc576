"""What the text of a document can ask about its surroundings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Context:
    profiles: frozenset[str] = frozenset()  # the active ones, for `when-profile`
    # The front matter over its project's defaults, for `when-meta` and {{< meta >}}. Bare `true` is True.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    variables: Mapping[str, Any] = field(default_factory=dict)  # of _variables.yml, for {{< var >}}
    project: Path | None = None  # the folder of the _quarto.yml in force
    book: bool = False  # a chapter of a Quarto or bookdown book, whose first heading is its title
    cites: bool = False  # whether it has a bibliography
    is_deck: bool = False  # whether it names no format but slides
    folder: Path | None = None  # where its code runs, if not in its own folder
    environment: Mapping[str, str] = field(default_factory=dict)  # the variables that are set for its code
    earlier: tuple[Path, ...] = ()  # the chapters whose code runs before its own, in the same session

    @property
    def latex_brackets(self) -> bool:
        r"""Whether \( and \[ open formulas. In Quarto they do so only on request."""
        return self.project is None or "+tex_math_single_backslash" in str(self.metadata.get("from"))

    @property
    def last_value_only(self) -> bool:
        """Whether it is written for Quarto's Jupyter engine, which shows only a chunk's last value."""
        if asked := self.metadata.get("ipynb-shell-interactivity"):
            return bool(asked == "last_expr")
        usual = "jupyter" if self.project or "jupyter" in self.metadata else None
        return bool(self.metadata.get("engine", usual) == "jupyter")

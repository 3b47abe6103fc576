"""Guesses from the strings in an author's code which files it reads, since compiled code is not seen."""

import glob
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

CODE_SUFFIXES = (".py", ".r", ".rmd", ".qmd")
_STRING = re.compile(r"""(?=(["'])((?:(?!\1).){1,250})\1)""")  # overlapping, so a stray quote hides none
_IMPORTED = re.compile(r"^\s*(?:import|from) +(\w+)", re.MULTILINE)
_ADDRESS = re.compile(r"(https?|ftps?|s3|gs|az|hf)://\S+")
_FILE_NAME = re.compile(r"[^*?<>|]*\.[A-Za-z]\w{0,7}")
_BEFORE_THE_ENDING = re.compile(r".*(?:[}/\\]|%[\d.]*[a-z])")  # a folder, or a place for a value


class NamedFiles:
    """What the strings of some code could name, when it runs in the folder `home`."""

    def __init__(self, code: str, home: str) -> None:
        self._strings = strings_in(code)
        self._modules = set(_IMPORTED.findall(code))
        self._home = home
        self.folders = {home, *filter(os.path.isdir, _paths([home], self._strings))}

    @property
    def has_address(self) -> bool:
        return any(map(_ADDRESS.fullmatch, self._strings))

    @property
    def has_pattern(self) -> bool:
        """Whether a string such as "*.csv" matches any file."""
        patterns = (s for s in self._strings if "*" in s and _FILE_NAME.fullmatch(s.replace("*", "")))
        return any(next(glob.iglob(pattern, root_dir=self._home), None) for pattern in patterns)

    def in_full(self) -> set[str]:
        """The files that a string names, including absent ones if the string looks like a file's name."""
        present = filter(os.path.isfile, _paths(self.folders, self._strings))
        return {*present, *_paths([self._home], filter(_FILE_NAME.fullmatch, self._strings))}

    def likely_faults(self) -> set[str]:
        """The files whose arrival or mending could make failed code run: absent ones, and helpers."""
        named = {p for p in self.in_full() if not os.path.exists(p) or p.lower().endswith((".py", ".r"))}
        return named.union(_paths([self._home], (f"{name}.py" for name in self._modules)))

    def in_part(self, seen: Collection[str] = ()) -> set[str]:
        """The files that a name built from pieces could be, such as every .dta file for f"{year}.dta".

        A piece is passed over if it accounts for one of the files that the code was `seen` to use.
        """
        in_full = self.in_full()
        computed = [path for path in seen if path not in in_full and os.path.isfile(path)]
        endings = {
            _BEFORE_THE_ENDING.sub("", text)
            for text in filter(_FILE_NAME.fullmatch, self._strings)
            if not any(map(os.path.isfile, _paths(self.folders, [text])))
        }
        open_endings = tuple(
            ending
            for ending in endings
            if not ending.lower().endswith(CODE_SUFFIXES) and not any(p.endswith(ending) for p in computed)
        )
        parents = _paths([self._home], map(os.path.dirname, self._strings))
        found: set[str] = set()
        for folder in self.folders.union(parents) if open_endings else ():
            with suppress(OSError):
                found.update(_paths([folder], (n for n in os.listdir(folder) if n.endswith(open_endings))))
        return found


def strings_in(code: str) -> set[str]:
    return {match[2].replace("\\\\", "\\") for match in _STRING.finditer(code) if "\0" not in match[2]}


def _paths(folders: Collection[str], names: Iterable[str]) -> list[str]:
    # A "~" with no slash after it belongs to a formula.
    expanded = [os.path.expanduser(name) if name.startswith("~/") else name for name in names]
    return [os.path.abspath(os.path.join(folder, name)) for name in expanded for folder in folders]

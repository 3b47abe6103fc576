"""Deal with libraries that the author may import, by whatever route, without importing them ourselves."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from reportgen.resources import PACKAGE

Action = Callable[[Any], None]

_INSTALLED = (os.path.dirname(os.__file__), str(PACKAGE))


class _Finder:
    def __init__(self, actions: Mapping[str, Action]) -> None:
        self._actions = actions

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._actions else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_then_act(module: ModuleType) -> None:
            execute(module)
            package, _, child = name.rpartition(".")
            if package:  # as the import system is about to do; the library's own code counts on it
                setattr(sys.modules[package], child, module)
            self._actions[name](module)

        spec.loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec


@contextmanager
def on_import(actions: Mapping[str, Action]) -> Iterator[None]:
    """Call each action with its module: now if that is loaded, or else as soon as it is."""
    for name in [name for name in actions if name in sys.modules]:
        actions[name](sys.modules[name])
    finder = _Finder(actions)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


@contextmanager
def forgetting_own_modules(path: Sequence[str]) -> Iterator[None]:
    """Unload what was imported from folders that only `path` has, so that its state reaches no later run."""
    before = set(sys.modules)
    try:
        yield
    finally:
        folders = {os.path.abspath(os.path.join(path[0], folder)) for folder in path}
        folders -= {os.path.abspath(folder) for folder in sys.path if folder} - {path[0]}
        new = sys.modules.keys() - before
        own = {name for name in new if "." not in name and _is_source_in(folders, name)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]


def ignoring_own_bytecode() -> AbstractContextManager[None]:
    """Compile the author's modules anew, since Python trusts a .pyc file if size and time are unchanged."""
    original = SourceFileLoader.path_stats

    def path_stats(loader: SourceFileLoader, path: str) -> Mapping[str, Any]:
        if not (path.startswith(_INSTALLED) or "-packages" in path):
            raise OSError  # which tells Python to use no bytecode
        return original(loader, path)

    return replaced(SourceFileLoader, "path_stats", path_stats)


def _is_source_in(folders: set[str], name: str) -> bool:
    file = getattr(sys.modules[name], "__file__", None) or ""
    endings = (f"{name}.py", os.path.join(name, "__init__.py"))
    return any(os.path.abspath(file) == os.path.join(folder, end) for folder in folders for end in endings)


def library_version(name: str) -> object:
    """Return a library's version, the same whether or not this process has imported it."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__version__", None)
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError, ValueError):
        return metadata.version(name)
    return None


def is_a(value: object, module: str, *classes: str) -> bool:
    """`isinstance` for classes of a library that may not have been imported."""
    return module in sys.modules and any(isinstance(value, getattr(sys.modules[module], c)) for c in classes)


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)
